//! Which texts are legal as UTF-8, names and descriptors (JVMS §4.2, §4.3, §4.4.7).

use super::text::first_unit;

/// Whether `bytes` is modified UTF-8. Up to version 47 a character may take more bytes than it needs.
pub(super) fn is_utf8(mut bytes: &[u8], major: u16) -> bool {
    while let Some((unit, length)) = first_unit(bytes) {
        let legal = match length {
            1 => (1..0x80).contains(&unit),
            2 => unit == 0 || unit >= 0x80 || major <= 47,
            _ => unit >= 0x800 || major <= 47,
        };
        if !legal {
            return false;
        }
        bytes = &bytes[length..];
    }
    true
}

/// The grammar of names in one class file.
#[derive(Clone, Copy)]
pub(super) struct Grammar {
    /// Before version 49, names are Java identifiers.
    pub identifiers_only: bool,
    /// JDK 17 lets such a class name end in `/`.
    pub trailing_slash: bool,
}

impl Grammar {
    pub fn is_class_name(self, name: &[u8]) -> bool {
        match name {
            [b'[', ..] => self.is_field_descriptor(name),
            _ if self.identifiers_only && !self.trailing_slash && name.ends_with(b"/") => false,
            _ => self.class_name_length(name) == Some(name.len()),
        }
    }

    pub fn is_field_name(self, name: &[u8]) -> bool {
        if self.identifiers_only {
            return identifier_length(name, false) == Some(name.len());
        }
        !name.is_empty() && !name.iter().any(|byte| matches!(byte, b'.' | b';' | b'[' | b'/'))
    }

    pub fn is_method_name(self, name: &[u8]) -> bool {
        name == b"<init>"
            || name == b"<clinit>"
            || (self.is_field_name(name) && !name.iter().any(|byte| matches!(byte, b'<' | b'>')))
    }

    pub fn is_field_descriptor(self, descriptor: &[u8]) -> bool {
        self.after_field_type(descriptor).is_some_and(<[u8]>::is_empty)
    }

    /// The slots that the parameters take, if `descriptor` is a method descriptor.
    pub fn method_descriptor(self, descriptor: &[u8]) -> Option<usize> {
        let mut rest = descriptor.strip_prefix(b"(")?;
        let mut slots = 0;
        loop {
            match rest {
                [b')', result @ ..] => return (result == b"V" || self.is_field_descriptor(result)).then_some(slots),
                [b'J' | b'D', ..] => slots += 2,
                _ => slots += 1,
            }
            rest = self.after_field_type(rest)?;
        }
    }

    #[inline]
    fn after_field_type(self, mut rest: &[u8]) -> Option<&[u8]> {
        for _dimensions in 0..=255 {
            match *rest.split_off_first()? {
                b'Z' | b'B' | b'C' | b'S' | b'I' | b'F' | b'J' | b'D' => return Some(rest),
                b'L' => return rest[self.class_name_length(rest)?..].strip_prefix(b";"),
                b'[' => {}
                _ => break,
            }
        }
        None
    }

    /// The length of the class name that `bytes` starts with.
    #[inline]
    fn class_name_length(self, bytes: &[u8]) -> Option<usize> {
        if self.identifiers_only {
            return identifier_length(bytes, true);
        }
        let length = bytes.iter().position(|byte| matches!(byte, b'.' | b';' | b'[')).unwrap_or(bytes.len());
        bytes[..length].split(|&byte| byte == b'/').all(|part| !part.is_empty()).then_some(length)
    }
}

/// The length of the Java identifier that `bytes` starts with.
fn identifier_length(bytes: &[u8], slashes: bool) -> Option<usize> {
    let mut at = 0;
    while let Some((unit, mut length)) = first_unit(&bytes[at..]) {
        let low = first_unit(&bytes[at + length..]).map_or(0, |(low, _)| low);
        let Some(Ok(character)) = char::decode_utf16([unit, low]).next() else { break };
        length *= character.len_utf16();
        let legal = match character {
            '/' if length == 1 && slashes && bytes[..at].ends_with(b"/") => return None,
            '/' if length == 1 => slashes,
            _ => starts_identifier(character) || (at > 0 && continues_identifier(character, length > 1)),
        };
        if !legal {
            break;
        }
        at += length;
    }
    (at > 0).then_some(at)
}

/// Letters, currency signs and connectors.
fn starts_identifier(character: char) -> bool {
    character.is_alphabetic()
        || matches!(character, '$' | '_' | '¢'..='¥' | '\u{20A0}'..='\u{20C0}' | '\u{203F}' | '\u{2040}' | '\u{FF3F}')
}

/// Digits and, if they are not written in one byte, combining marks and the characters that Java ignores.
fn continues_identifier(character: char, multibyte: bool) -> bool {
    match character {
        '\0'..='\x08' | '\x0E'..='\x1B' | '\x7F'..='\u{9F}' | '\u{AD}' | '\u{300}'..='\u{36F}' => multibyte,
        '\u{200B}'..='\u{200F}' | '\u{FEFF}' => true,
        '\u{B2}'..='\u{BE}' => false,
        _ => character.is_numeric(),
    }
}
