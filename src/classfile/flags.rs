//! Access flags (JVMS §4.1, §4.5, §4.6) and which of them go together.

/// The access flags of a class, field or method. Some bits mean different things on each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(pub u16);

macro_rules! flags {
    ($($name:ident $test:ident $bit:literal,)*) => {
        impl Flags {$(
            #[doc = concat!("`ACC_", stringify!($name), "`.")]
            pub const $name: Flags = Flags($bit);

            #[doc = concat!("Whether `ACC_", stringify!($name), "` is set.")]
            #[inline]
            pub const fn $test(self) -> bool {
                self.0 & $bit != 0
            }
        )*}
    };
}

flags! {
    PUBLIC is_public 0x0001,
    PRIVATE is_private 0x0002,
    PROTECTED is_protected 0x0004,
    STATIC is_static 0x0008,
    FINAL is_final 0x0010,
    SUPER is_super 0x0020,
    SYNCHRONIZED is_synchronized 0x0020,
    VOLATILE is_volatile 0x0040,
    BRIDGE is_bridge 0x0040,
    TRANSIENT is_transient 0x0080,
    VARARGS is_varargs 0x0080,
    NATIVE is_native 0x0100,
    INTERFACE is_interface 0x0200,
    ABSTRACT is_abstract 0x0400,
    STRICT is_strict 0x0800,
    SYNTHETIC is_synthetic 0x1000,
    ANNOTATION is_annotation 0x2000,
    ENUM is_enum 0x4000,
    MODULE is_module 0x8000,
}

impl std::ops::BitOr for Flags {
    type Output = Flags;

    #[inline]
    fn bitor(self, other: Flags) -> Flags {
        Flags(self.0 | other.0)
    }
}

impl Flags {
    /// The bits that have a meaning on a class. The others are dropped unseen.
    pub(super) const OF_CLASS: u16 = 0x7631;
    pub(super) const OF_INNER_CLASS: u16 = Flags::OF_CLASS | 0x000E;
    pub(super) const OF_FIELD: u16 = 0x50DF;
    pub(super) const OF_METHOD: u16 = 0x1DFF;

    /// Whether any flag of `others` is set.
    #[inline]
    pub const fn any(self, others: Flags) -> bool {
        self.0 & others.0 != 0
    }

    /// Before version 50 an interface is abstract whether or not it says so.
    pub(super) fn with_implied(self, major: u16) -> Flags {
        if self.is_interface() && major < 50 { self | Flags::ABSTRACT } else { self }
    }

    fn has_one_visibility(self) -> bool {
        (self.0 & 7).count_ones() <= 1
    }

    pub(super) fn suit_class(self, major: u16) -> bool {
        let kind_fits = if self.is_interface() {
            self.is_abstract() && (major < 49 || !self.any(Flags::SUPER | Flags::ENUM))
        } else {
            major < 49 || !self.is_annotation()
        };
        kind_fits && !(self.is_abstract() && self.is_final())
    }

    pub(super) fn suit_field(self, in_interface: bool, major: u16) -> bool {
        if in_interface {
            self.0 & 0xFF == (Flags::PUBLIC | Flags::STATIC | Flags::FINAL).0 && (major < 49 || !self.is_enum())
        } else {
            self.has_one_visibility() && !(self.is_final() && self.is_volatile())
        }
    }

    pub(super) fn suit_method(self, in_interface: bool, is_constructor: bool, major: u16) -> bool {
        let never_abstract = Flags::STATIC | Flags::FINAL | Flags::NATIVE;
        let since_49 = |flags: Flags| major >= 49 && self.any(flags);
        let abstract_fits = !(self.any(never_abstract | Flags::PRIVATE)
            || since_49(Flags::SYNCHRONIZED)
            || (since_49(Flags::STRICT) && major < 61));
        if in_interface && major >= 52 {
            self.is_public() != self.is_private()
                && !self.any(Flags::NATIVE | Flags::PROTECTED | Flags::FINAL | Flags::SYNCHRONIZED)
                && (!self.is_abstract() || abstract_fits)
        } else if in_interface {
            self.is_public()
                && self.is_abstract()
                && !self.any(never_abstract)
                && !since_49(Flags::PRIVATE | Flags::PROTECTED | Flags::SYNCHRONIZED | Flags::STRICT)
        } else if is_constructor {
            self.has_one_visibility()
                && !self.any(never_abstract | Flags::SYNCHRONIZED | Flags::ABSTRACT)
                && !since_49(Flags::BRIDGE)
        } else {
            self.has_one_visibility() && (!self.is_abstract() || abstract_fits)
        }
    }
}
