//! Format checking (JVMS §4.8), with HotSpot's checks in HotSpot's order.

/// Fails with a `ClassFormatError` unless the condition holds. " in class file NAME" ends the message.
macro_rules! require {
    ($parser:expr, $condition:expr, $section:literal, $($message:tt)+) => {
        if !$condition {
            return Err($parser.malformed($section, format_args!($($message)+)));
        }
    };
}

mod attributes;
mod class_attributes;
mod code;
mod members;
mod module;
mod pool;

use std::fmt;

use bytes::Bytes;

pub use module::exported_packages;

use super::names::Grammar;
use super::pool::{Entry, tag};
use super::reader::Reader;
use super::{ClassFile, ErrorKind, Flags, LinkageError, Text, Version};

/// The newest Java release whose class files are understood.
pub const LATEST_RELEASE: u16 = 25;

/// How to parse.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ParseOptions {
    /// Skip the checks of UTF-8, names, descriptors, flags, duplicates and debug tables, as HotSpot does for boot
    /// classes. Lengths and pool indices are still checked.
    pub trusted: bool,
    /// The Java release to behave as. It accepts class files up to version `44 + release`.
    pub release: u16,
    /// Accept class files that use this release's preview features.
    pub preview: bool,
}

impl ParseOptions {
    /// Every check of the latest release.
    pub const CHECKED: ParseOptions = ParseOptions { trusted: false, release: LATEST_RELEASE, preview: false };
    /// For the classes of a JDK.
    pub const TRUSTED: ParseOptions = ParseOptions { trusted: true, release: LATEST_RELEASE, preview: true };
}

impl Default for ParseOptions {
    fn default() -> Self {
        ParseOptions::CHECKED
    }
}

type Parsed<T = ()> = Result<T, Box<LinkageError>>;

impl ClassFile {
    /// Parses and format-checks a class file.
    pub fn parse(bytes: impl Into<Bytes>, options: ParseOptions) -> Result<ClassFile, LinkageError> {
        ClassFile::parse_with(bytes.into(), None, options, |_, _| Ok(()))
    }

    /// Parses a class file that must declare the name `expected`. HotSpot loads each superinterface as soon as it has
    /// read its name, so that is when `on_interface` gets the names of the class and of the interface.
    pub fn parse_with<E: From<LinkageError>>(
        bytes: Bytes,
        expected: Option<Text<'_>>,
        options: ParseOptions,
        mut on_interface: impl FnMut(Text<'_>, Text<'_>) -> Result<(), E>,
    ) -> Result<ClassFile, E> {
        let unbox = |error: Box<LinkageError>| E::from(*error);
        let mut parser = Parser::new(&bytes, expected, options);
        for _ in 0..parser.header().map_err(unbox)? {
            let interface = parser.interface().map_err(unbox)?;
            on_interface(parser.name.unwrap_or_default(), interface)?;
        }
        parser.body().map_err(unbox)?;
        let mut file = parser.file;
        file.bytes = bytes;
        Ok(file)
    }
}

struct Parser<'a> {
    bytes: &'a [u8],
    reader: Reader<'a>,
    options: ParseOptions,
    grammar: Grammar,
    /// The name expected or else, once it has been read, the name declared.
    name: Option<Text<'a>>,
    /// What has been read so far. It gets its bytes at the end.
    file: ClassFile,
    /// How many bootstrap methods the pool needs.
    bootstrap_count: usize,
    /// Room for finding duplicates.
    keys: Vec<u64>,
}

impl<'a> Parser<'a> {
    fn new(bytes: &'a [u8], name: Option<Text<'a>>, options: ParseOptions) -> Self {
        let grammar = Grammar { identifiers_only: false, trailing_slash: options.release <= 17 };
        let file = ClassFile { release: options.release, ..ClassFile::default() };
        Parser { bytes, reader: Reader(bytes), options, grammar, name, file, bootstrap_count: 0, keys: Vec::new() }
    }

    /// Reads up to the interfaces, and gives their number.
    fn header(&mut self) -> Parsed<u16> {
        require!(self, self.bytes.len() <= i32::MAX as usize, "4.1", "More than 2 GiB");
        let (magic, minor, major) = (self.u32()?, self.u16()?, self.u16()?);
        require!(self, magic == 0xCAFE_BABE, "4.1", "Incompatible magic value {magic}");
        self.file.version = Version { major, minor };
        self.grammar.identifiers_only = major < 49;
        self.check_version()?;
        let module_tag = self.constant_pool()?;

        let [flags, this_class, super_class, interfaces] = self.u16s()?;
        self.name = self.name.or(self.is(this_class, tag::CLASS).then(|| self.class_text(this_class)));
        self.file.flags = self.class_flags(flags, Flags::OF_CLASS)?;
        require!(self, module_tag == 0, "4.4.11", "Unknown constant tag {module_tag}");
        require!(
            self,
            self.is(this_class, tag::CLASS),
            "4.1",
            "Invalid this class index {this_class} in constant pool"
        );
        let name = self.class_text(this_class);
        require!(self, !name.starts_with("["), "4.1", "Bad class name");
        if let Some(expected) = self.name.filter(|&expected| expected != name) {
            return Err(self.error(ErrorKind::NoClassDefFound, "5.3.5", format!("{expected} (wrong name: {name})")));
        }

        let has_super = self.is(super_class, tag::CLASS);
        let is_root = super_class == 0 && name == "java/lang/Object";
        require!(self, has_super || is_root, "4.1", "Invalid superclass index {super_class}");
        require!(self, !self.class_text(super_class).starts_with("["), "4.1", "Bad superclass name");
        (self.file.this_class, self.file.super_class) = (this_class, super_class);
        self.file.interfaces = self.offset() - 2;
        Ok(interfaces)
    }

    fn check_version(&self) -> Parsed {
        let Version { major, minor } = self.file.version;
        let (name, highest) = (self.name_for_messages(), 44 + self.options.release);
        let message = if major < 45 {
            format!("{name} (class file version {major}.{minor}) was compiled with an invalid major version")
        } else if major > highest {
            format!(
                "{name} has been compiled by a more recent version of the Java Runtime (class file version \
                 {major}.{minor}), this version of the Java Runtime only recognizes class file versions up to {highest}.0"
            )
        } else if major < 56 || minor == 0 || (minor == u16::MAX && self.options.trusted) {
            return Ok(());
        } else if minor != u16::MAX {
            format!("{name} (class file version {major}.{minor}) was compiled with an invalid non-zero minor version")
        } else if major != highest {
            format!(
                "{name} (class file version {major}.{minor}) was compiled with preview features that are unsupported. \
                 This version of the Java Runtime only recognizes preview features for class file version {highest}.{minor}"
            )
        } else if self.options.preview {
            return Ok(());
        } else {
            format!(
                "Preview features are not enabled for {name} (class file version {major}.{minor}). \
                 Try running with '--enable-preview'"
            )
        };
        Err(self.error(ErrorKind::UnsupportedClassVersion, "4.1", message))
    }

    /// The flags of this class or of an inner one.
    fn class_flags(&self, raw: u16, meaningful: u16) -> Parsed<Flags> {
        let name = self.name_for_messages();
        if Flags(raw).is_module() && self.major() >= 53 {
            let message = format!("{name} is not a class because access_flag ACC_MODULE is set");
            return Err(self.error(ErrorKind::NoClassDefFound, "5.3.5", message));
        }
        let flags = Flags(raw & meaningful).with_implied(self.major());
        if !self.options.trusted && !flags.suit_class(self.major()) {
            let message = format!("Illegal class modifiers in class {name}: 0x{:X}", flags.0);
            return Err(self.error(ErrorKind::ClassFormat, "4.1", message));
        }
        Ok(flags)
    }

    fn interface(&mut self) -> Parsed<Text<'a>> {
        let index = self.u16()?;
        require!(self, self.is(index, tag::CLASS), "4.1", "Interface name has bad constant pool index {index}");
        let name = self.class_text(index);
        require!(self, !name.starts_with("["), "4.1", "Bad interface name");
        Ok(name)
    }

    /// Reads all that follows the interfaces.
    fn body(&mut self) -> Parsed {
        let interfaces = super::reader::indices(&self.bytes[self.file.interfaces as usize..]);
        let count = interfaces.len();
        if !self.options.trusted && count > 1 {
            let mut names: Vec<_> = interfaces.map(|index| self.class_text(index)).collect();
            names.sort_unstable();
            for pair in names.windows(2) {
                require!(self, pair[0] != pair[1], "4.1", "Duplicate interface name \"{}\"", pair[0]);
            }
        }
        self.fields()?;
        self.methods()?;
        self.class_attributes()?;
        if !self.reader.0.is_empty() {
            let message = format!("Extra bytes at the end of class file {}", self.name_for_messages());
            return Err(self.error(ErrorKind::ClassFormat, "4.8", message));
        }
        let is_root = self.name_for_messages() == "java/lang/Object";
        require!(self, !is_root || count == 0, "4.1", "java.lang.Object cannot implement an interface");
        if self.file.flags.is_interface() && self.file.super_class != 0 {
            let extends_object = self.class_text(self.file.super_class) == "java/lang/Object";
            require!(self, extends_object, "4.1", "Interfaces must have java.lang.Object as superclass");
        }
        Ok(())
    }

    #[inline]
    fn major(&self) -> u16 {
        self.file.version.major
    }

    #[inline]
    fn offset(&self) -> u32 {
        (self.bytes.len() - self.reader.0.len()) as u32
    }

    #[inline]
    fn take(&mut self, count: usize) -> Parsed<&'a [u8]> {
        self.reader.take(count).ok_or_else(|| self.truncated())
    }

    #[inline]
    fn u16(&mut self) -> Parsed<u16> {
        self.reader.u16().ok_or_else(|| self.truncated())
    }

    #[inline]
    fn u16s<const N: usize>(&mut self) -> Parsed<[u16; N]> {
        let bytes = self.take(2 * N)?;
        Ok(std::array::from_fn(|index| u16::from_be_bytes([bytes[2 * index], bytes[2 * index + 1]])))
    }

    #[inline]
    fn u32(&mut self) -> Parsed<u32> {
        self.reader.u32().ok_or_else(|| self.truncated())
    }

    /// Reads a count and that many rows.
    #[inline]
    fn table<const WIDTH: usize>(&mut self) -> Parsed<&'a [[u8; WIDTH]]> {
        let count = usize::from(self.u16()?);
        Ok(self.take(count * WIDTH)?.as_chunks().0)
    }

    #[inline]
    fn entry(&self, index: u16) -> Entry {
        self.file.entry(index)
    }

    #[inline]
    fn is(&self, index: u16, tag: u8) -> bool {
        self.entry(index).tag == tag
    }

    #[inline]
    fn text(&self, index: u16) -> Text<'a> {
        Text::from_bytes(self.entry(index).text(self.bytes))
    }

    #[inline]
    fn class_text(&self, index: u16) -> Text<'a> {
        self.text(self.entry(index).first)
    }

    fn name_for_messages(&self) -> Text<'a> {
        self.name.unwrap_or(Text::new("<Unknown>"))
    }

    #[cold]
    fn truncated(&self) -> Box<LinkageError> {
        self.error(ErrorKind::ClassFormat, "4.8", "Truncated class file".into())
    }

    #[cold]
    fn malformed(&self, section: &'static str, message: fmt::Arguments<'_>) -> Box<LinkageError> {
        self.error(ErrorKind::ClassFormat, section, format!("{message} in class file {}", self.name_for_messages()))
    }

    #[cold]
    fn error(&self, kind: ErrorKind, section: &'static str, message: String) -> Box<LinkageError> {
        Box::new(LinkageError { offset: Some(self.offset()), ..LinkageError::new(kind, message).citing(section) })
    }
}
