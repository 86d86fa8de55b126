//! HotSpot's `-XX:` options that change a layout, and how it reconciles them.

use super::{Contention, Format, Header, Release};

/// A layout option that HotSpot would refuse, or whose effect is not modelled.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FlagError {
    /// The value is missing, of the wrong type or out of range.
    #[error("Improperly specified VM option '{option}': {expected}")]
    Improper {
        /// As given, without `-XX:`.
        option: String,
        /// What would be accepted.
        expected: String,
    },
    /// The release is older than the option.
    #[error("Unrecognized VM option 'UseCompactObjectHeaders': it needs JDK 25, and this is JDK {}", .0.feature())]
    NoCompactHeaders(Release),
    /// The option picks a placement that is not modelled.
    #[error("VM option '{0}' is not supported: only HotSpot's default field order is modelled")]
    Unsupported(String),
}

/// The layout options given so far. The last of each counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags {
    /// `-XX:±UseCompressedOops`.
    pub compressed_references: Option<bool>,
    /// `-XX:±UseCompressedClassPointers`.
    pub compressed_class_pointers: Option<bool>,
    /// `-XX:±UseCompactObjectHeaders`.
    pub compact_headers: Option<bool>,
    /// `-XX:ObjectAlignmentInBytes`: a power of two from 8 to 256.
    pub alignment: Option<u32>,
    contention: Contention,
}

/// What a VM ends up using.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    /// Headers, references and alignment.
    pub format: Format,
    /// The treatment of `@Contended`.
    pub contention: Contention,
    /// A sentence for each option that was overruled.
    pub warnings: Vec<&'static str>,
}

impl Flags {
    /// Takes one option, such as `-XX:-UseCompressedOops`, and says whether it was a layout flag.
    pub fn parse(&mut self, option: &str) -> Result<bool, FlagError> {
        let Some(option) = option.strip_prefix("-XX:") else { return Ok(false) };
        let unsigned = option.strip_prefix(['+', '-']).unwrap_or(option);
        let name = unsigned.split_once('=').map_or(unsigned, |(name, _)| name);
        let improper = |expected: String| FlagError::Improper { option: option.to_owned(), expected };
        let switch = || match option.strip_suffix(name) {
            Some("+") => Ok(true),
            Some("-") => Ok(false),
            _ => Err(improper(format!("write -XX:+{name} or -XX:-{name}"))),
        };
        let number = |valid: fn(u32) -> bool, what: &str| {
            let value = option.strip_prefix(name).and_then(|rest| rest.strip_prefix('=')).and_then(parse_size);
            let value = value.and_then(|value| u32::try_from(value).ok()).filter(|&value| valid(value));
            value.ok_or_else(|| improper(format!("write -XX:{name}=N, with N {what}")))
        };
        match name {
            "UseCompressedOops" => self.compressed_references = Some(switch()?),
            "UseCompressedClassPointers" => self.compressed_class_pointers = Some(switch()?),
            "UseCompactObjectHeaders" => self.compact_headers = Some(switch()?),
            "EnableContended" => self.contention.enabled = switch()?,
            "RestrictContended" => self.contention.restricted = switch()?,
            "ObjectAlignmentInBytes" => {
                let valid = |n: u32| n.is_power_of_two() && (8..=256).contains(&n);
                self.alignment = Some(number(valid, "a power of two from 8 to 256")?);
            }
            "ContendedPaddingWidth" => {
                self.contention.padding = number(|n| n % 8 == 0 && n <= 8192, "a multiple of 8 from 0 to 8192")?;
            }
            "CompactFields" | "UseEmptySlotsInSupers" if switch()? => {}
            "FieldsAllocationStyle" if number(|n| n <= 2, "0, 1 or 2")? == 1 => {}
            "CompactFields" | "UseEmptySlotsInSupers" | "FieldsAllocationStyle" => {
                return Err(FlagError::Unsupported(option.to_owned()));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Reconciles the options as a release does, given `-Xmx` in bytes if there was one.
    pub fn finish(&self, release: Release, max_heap: Option<u64>) -> Result<Settings, FlagError> {
        if self.compact_headers.is_some() && release < Release::Jdk25 {
            return Err(FlagError::NoCompactHeaders(release));
        }
        let mut warnings = Vec::new();
        let alignment = self.alignment.unwrap_or(8);

        // 32 bits reach this far. The default collector keeps one region of its largest size below the heap.
        let reach = (u64::from(alignment) << 32) - (32 << 20);
        let within_reach = max_heap.is_none_or(|bytes| bytes <= reach);
        if !within_reach && self.compressed_references == Some(true) {
            warnings.push("Max heap size too large for Compressed Oops");
        }
        let compressed_references = within_reach && self.compressed_references != Some(false);

        let can_compress_class = compressed_references || release >= Release::Jdk17;
        if !can_compress_class && self.compressed_class_pointers == Some(true) {
            warnings.push("UseCompressedClassPointers requires UseCompressedOops");
        }
        let compressed_class = can_compress_class && self.compressed_class_pointers != Some(false);
        let header = match (compressed_class, self.compact_headers == Some(true)) {
            (true, true) => Header::Compact,
            (true, false) => Header::Compressed,
            (false, compact) => {
                if compact {
                    warnings.push("Compact object headers need compressed class pointers, and are turned off");
                }
                Header::Uncompressed
            }
        };
        let format = Format { release, header, compressed_references, alignment };
        Ok(Settings { format, contention: self.contention, warnings })
    }
}

/// Reads a number as HotSpot's options take it: decimal or `0x`, with an optional `k`, `m`, `g` or `t`.
pub fn parse_size(text: &str) -> Option<u64> {
    let unit = text.bytes().last().and_then(|last| b"kmgt".iter().position(|&u| u == last.to_ascii_lowercase()));
    let (digits, shift) = unit.map_or((text, 0), |unit| (&text[..text.len() - 1], 10 * (unit + 1)));
    let hexadecimal = digits.strip_prefix("0x").or_else(|| digits.strip_prefix("0X"));
    let (digits, radix) = hexadecimal.map_or((digits, 10), |digits| (digits, 16));
    u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?.checked_mul(1 << shift)
}
