//! Which texts are legal as UTF-8, names and descriptors (JVMS §4.2, §4.3, §4.4.7).

use super::text::first_unit;

const ONES: u64 = u64::from_le_bytes([1; 8]);
const HIGH_BITS: u64 = ONES << 7;

/// Whether the first `length` bytes are ASCII and not NUL. It reads whole words, and says no if the last is not there.
#[inline]
pub(super) fn starts_with_ascii(bytes: &[u8], length: usize) -> bool {
    let Some(words) = bytes.as_chunks::<16>().0.get(..=length / 16) else { return false };
    let faults = |word: &[u8; 16]| {
        let word = u128::from_le_bytes(*word);
        (word | word.wrapping_sub(u128::from_le_bytes([1; 16]))) & u128::from_le_bytes([0x80; 16])
    };
    let Some((last, whole)) = words.split_last() else { return false };
    whole.iter().fold(faults(last) & ((1 << (length % 16 * 8)) - 1), |all, word| all | faults(word)) == 0
}

/// The high bit of each byte of `word` that equals `byte`.
#[inline]
fn matches(word: u64, byte: u8) -> u64 {
    let differences = word ^ (ONES * u64::from(byte));
    !(((differences & !HIGH_BITS) + !HIGH_BITS) | differences) & HIGH_BITS
}

/// Up to eight bytes from `at` on, with `;` in place of those past the end.
#[inline]
fn word_at(bytes: &[u8], at: usize) -> u64 {
    const FILL: u64 = ONES * b';' as u64;
    let rest = &bytes[at..];
    match (rest.first_chunk(), bytes.last_chunk()) {
        (Some(&word), _) => u64::from_le_bytes(word),
        (None, Some(&last)) => {
            ((u128::from(FILL) << 64 | u128::from(u64::from_le_bytes(last))) >> (64 - 8 * rest.len())) as u64
        }
        (None, None) => rest.iter().rfold(FILL, |word, &byte| word << 8 | u64::from(byte)),
    }
}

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
        !name.is_empty() && forbidden_in(name) & 1 == 0
    }

    pub fn is_method_name(self, name: &[u8]) -> bool {
        match name {
            [b'<', ..] => name == b"<init>" || name == b"<clinit>",
            _ if self.identifiers_only => self.is_field_name(name),
            _ => !name.is_empty() && forbidden_in(name) == 0,
        }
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
        // Eight bytes at a time. No part is empty: neither a slash nor the end follows the start or a slash.
        let (mut at, mut carry) = (0, 0x80);
        loop {
            let word = word_at(bytes, at);
            let (slashes, ends) =
                (matches(word, b'/'), matches(word, b';') | matches(word, b'.') | matches(word, b'['));
            let up_to_end = ends ^ ends.wrapping_sub(1);
            if (slashes | ends) & (slashes << 8 | carry) & up_to_end != 0 {
                return None;
            }
            if ends != 0 {
                return Some(at + ends.trailing_zeros() as usize / 8);
            }
            (at, carry) = (at + 8, slashes >> 56);
        }
    }
}

/// Which of the bytes that names may not hold are in `name`: 1 for `.;[/`, 2 for `<>`.
#[inline]
fn forbidden_in(name: &[u8]) -> u8 {
    const FORBIDDEN: [u8; 256] = {
        let mut table = [0; 256];
        (table[b'.' as usize], table[b';' as usize], table[b'[' as usize], table[b'/' as usize]) = (1, 1, 1, 1);
        (table[b'<' as usize], table[b'>' as usize]) = (2, 2);
        table
    };
    name.iter().fold(0, |found, &byte| found | FORBIDDEN[usize::from(byte)])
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reading_by_words_agrees_with_reading_by_bytes() {
        let grammar = Grammar { identifiers_only: false, trailing_slash: false };
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..50_000 {
            let alphabet = b"aaaaaaaaaaaaaaaaaaaaaaaa0:///.;\0\x80\xAF";
            let bytes: Vec<u8> = (0..64).map(|_| *random.choice(alphabet).unwrap()).collect();
            let name = &bytes[..random.usize(..40)];
            let is_part = |part: &[u8]| !part.is_empty() && !part.iter().any(|byte| b".;[".contains(byte));
            assert_eq!(grammar.is_class_name(name), name.split(|&byte| byte == b'/').all(is_part), "{name:?}");
            assert_eq!(starts_with_ascii(&bytes, name.len()), name.is_ascii() && !name.contains(&0), "{name:?}");
        }
    }
}
