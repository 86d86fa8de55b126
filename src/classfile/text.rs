//! Java text in modified UTF-8 (JVMS §4.4.7), which unlike `str` can hold lone surrogates.

use std::borrow::Borrow;
use std::fmt::{self, Write};

/// Borrowed modified UTF-8. Ill-formed bytes are harmless: each reads as the character of that value.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Text<'a>(&'a [u8]);

impl<'a> Text<'a> {
    /// Text from a string that is ASCII and has no NUL. For any other, use [`TextBuf`].
    pub const fn new(ascii: &'a str) -> Self {
        Text(ascii.as_bytes())
    }

    /// Text from bytes that are already modified UTF-8.
    #[inline]
    pub const fn from_bytes(bytes: &'a [u8]) -> Self {
        Text(bytes)
    }

    /// The encoded bytes.
    #[inline]
    pub const fn as_bytes(self) -> &'a [u8] {
        self.0
    }

    /// The text as a `str`, if it holds no NUL and no surrogate.
    pub fn as_str(self) -> Option<&'a str> {
        str::from_utf8(self.0).ok()
    }

    /// The length in bytes.
    #[inline]
    pub const fn len(self) -> usize {
        self.0.len()
    }

    /// Whether there are no characters.
    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    /// Whether the text starts with an ASCII prefix.
    #[inline]
    pub fn starts_with(self, prefix: &str) -> bool {
        self.0.starts_with(prefix.as_bytes())
    }

    /// The UTF-16 code units, as a Java string holds them.
    pub fn utf16(self) -> impl Iterator<Item = u16> + Clone + 'a {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let (unit, length) = first_unit(rest)?;
            rest = &rest[length..];
            Some(unit)
        })
    }

    /// The package of a class name: all before the last `/`.
    pub fn package(self) -> Text<'a> {
        Text(&self.0[..self.0.iter().rposition(|&byte| byte == b'/').unwrap_or(0)])
    }

    /// A class name with dots for slashes, for messages.
    pub fn dotted(self) -> String {
        self.to_string().replace('/', ".")
    }

    /// An owned copy.
    pub fn to_buf(self) -> TextBuf {
        TextBuf(self.0.into())
    }
}

/// The first code unit of `bytes`, and how many bytes it takes.
#[inline]
pub(super) fn first_unit(bytes: &[u8]) -> Option<(u16, usize)> {
    let bits = |byte: u8, mask: u8| u16::from(byte & mask);
    Some(match *bytes {
        [] => return None,
        [a @ 0xC0..=0xDF, b @ 0x80..=0xBF, ..] => (bits(a, 0x1F) << 6 | bits(b, 0x3F), 2),
        [a @ 0xE0..=0xEF, b @ 0x80..=0xBF, c @ 0x80..=0xBF, ..] => {
            (bits(a, 0x0F) << 12 | bits(b, 0x3F) << 6 | bits(c, 0x3F), 3)
        }
        [a, ..] => (a.into(), 1),
    })
}

/// Prints a lone surrogate as `\uD800`.
impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(plain) = self.as_str() {
            return f.pad(plain);
        }
        let mut text = String::new();
        for decoded in char::decode_utf16(self.utf16()) {
            match decoded {
                Ok(character) => text.push(character),
                Err(lone) => write!(text, "\\u{:04X}", lone.unpaired_surrogate())?,
            }
        }
        f.pad(&text)
    }
}

impl fmt::Debug for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_string().fmt(f)
    }
}

impl PartialEq<str> for Text<'_> {
    #[inline]
    fn eq(&self, other: &str) -> bool {
        // The encodings differ only in NUL and supplementary characters, where ours is longer.
        self.0 == other.as_bytes()
            || (self.len() > other.len() && !is_plain(other) && self.utf16().eq(other.encode_utf16()))
    }
}

impl PartialEq<&str> for Text<'_> {
    #[inline]
    fn eq(&self, other: &&str) -> bool {
        *self == **other
    }
}

/// Whether UTF-8 and modified UTF-8 encode `text` alike.
#[inline]
fn is_plain(text: &str) -> bool {
    text.bytes().all(|byte| byte != 0 && byte < 0xF0)
}

/// Owned modified UTF-8. As the key of a map it is looked up by [`Text::as_bytes`].
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TextBuf(Box<[u8]>);

impl TextBuf {
    /// Encodes the code units of a Java string.
    pub fn from_utf16(units: impl IntoIterator<Item = u16>) -> Self {
        let units = units.into_iter();
        let mut bytes = Vec::with_capacity(units.size_hint().0);
        for unit in units {
            let tail = |shift: u32| 0x80 | (unit >> shift) as u8 & 0x3F;
            match unit {
                1..0x80 => bytes.push(unit as u8),
                0 | 0x80..0x800 => bytes.extend([0xC0 | (unit >> 6) as u8, tail(0)]),
                _ => bytes.extend([0xE0 | (unit >> 12) as u8, tail(6), tail(0)]),
            }
        }
        TextBuf(bytes.into())
    }

    /// Takes bytes that are already modified UTF-8.
    pub fn from_bytes(bytes: impl Into<Box<[u8]>>) -> Self {
        TextBuf(bytes.into())
    }

    /// The borrowed form.
    #[inline]
    pub fn as_text(&self) -> Text<'_> {
        Text(&self.0)
    }

    /// The encoded bytes.
    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }
}

impl From<&str> for TextBuf {
    fn from(text: &str) -> Self {
        if is_plain(text) { TextBuf::from_bytes(text.as_bytes()) } else { TextBuf::from_utf16(text.encode_utf16()) }
    }
}

impl From<Text<'_>> for TextBuf {
    fn from(text: Text<'_>) -> Self {
        text.to_buf()
    }
}

impl Borrow<[u8]> for TextBuf {
    fn borrow(&self) -> &[u8] {
        &self.0
    }
}

impl fmt::Display for TextBuf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.as_text(), f)
    }
}

impl fmt::Debug for TextBuf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.as_text(), f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_code_unit_survives_encoding() {
        let text = TextBuf::from_utf16(0..=u16::MAX);
        assert!(text.as_text().utf16().eq(0..=u16::MAX));
        assert!(!text.as_bytes().contains(&0));
    }

    #[test]
    fn text_equals_the_string_it_was_made_from() {
        for string in ["", "plain", "é", "a\0b", "\u{1F600}"] {
            let text = TextBuf::from(string);
            assert_eq!(text.as_text(), string);
            assert_eq!(text.to_string(), string);
        }
        assert_eq!(TextBuf::from_utf16([0xD800]).to_string(), "\\uD800");
    }
}
