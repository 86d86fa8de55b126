//! The types of objects and of their fields. They exist only at compile time, so an access checks no shape.

use std::marker::PhantomData;

use super::{Backend, Gc, View};
use crate::Kind;
use crate::layout::{Format, Release};
use crate::memory::{self, Ref, Shape};

pub(super) const FORMAT: Format = Format::of(Release::Jdk25);

/// What a reference can point at: a [`Record`], an [`Array`] or [`Any`].
pub trait Type: 'static {}

/// An object of any type. [`Gc::downcast`] finds out which.
pub enum Any {}
impl Type for Any {}

/// An array of `V`.
pub struct Array<V>(PhantomData<V>);
impl<V: Value> Type for Array<V> {}

/// A type with named fields. Declare one with [`record!`](crate::record).
///
/// # Safety
/// `KINDS` is what every [`Field`] of the type was made from.
pub unsafe trait Record: Type {
    /// The kind of each field, in the order of declaration.
    const KINDS: &'static [Kind];
}

mod sealed {
    pub trait Value {}
    pub trait Concrete {
        fn shape() -> crate::memory::Shape;
    }
}

/// A type that objects can be made of: a [`Record`] or an [`Array`].
pub trait Concrete: Type + sealed::Concrete {}
impl<T: Type + sealed::Concrete> Concrete for T {}

impl<V: Value> sealed::Concrete for Array<V> {
    fn shape() -> Shape {
        Shape::Array(V::KIND)
    }
}

impl<T: Record> sealed::Concrete for T {
    fn shape() -> Shape {
        let field = |(index, &kind)| memory::Field { offset: place(T::KINDS, index), kind };
        let mut fields: Vec<_> = T::KINDS.iter().enumerate().map(field).collect();
        fields.sort_by_key(|field| field.offset);
        Shape::Instance { size: size_of_record::<T>() as u32, fields, referent: None }
    }
}

pub(super) fn shape_of<T: Concrete>() -> Shape {
    T::shape()
}

/// The bytes of an instance.
pub(super) const fn size_of_record<T: Record>() -> usize {
    FORMAT.align(place(T::KINDS, T::KINDS.len()) as usize)
}

/// The offset of a field, or the end of all for an index past them. Wide fields go first, so none needs padding.
const fn place(kinds: &[Kind], index: usize) -> u32 {
    let (mut after_header, mut end, mut width) = (FORMAT.header_size(), 16, 8);
    while width > 0 {
        let mut field = 0;
        while field < kinds.len() {
            if FORMAT.size_of(kinds[field]) == width {
                let next = if after_header + width <= 16 { &mut after_header } else { &mut end };
                if field == index {
                    return *next;
                }
                *next += width;
            }
            field += 1;
        }
        width /= 2;
    }
    end
}

/// A field of `T` that holds a `V`.
pub struct Field<T, V> {
    pub(super) offset: usize,
    owner: PhantomData<fn(T) -> T>,
    value: PhantomData<fn(V) -> V>,
}

impl<T: Record, V: Value> Field<T, V> {
    /// # Safety
    /// `T::KINDS[index]` is `V::KIND`, and this field is never given another `V`.
    #[doc(hidden)]
    pub const unsafe fn nth(index: usize) -> Self {
        Field { offset: place(T::KINDS, index) as usize, owner: PhantomData, value: PhantomData }
    }
}

impl<T, V> Copy for Field<T, V> {}
impl<T, V> Clone for Field<T, V> {
    fn clone(&self) -> Self {
        *self
    }
}

/// What a field or an element can hold: a number, a `bool`, or a reference to a [`Type`], which may be null.
pub trait Value: sealed::Value + 'static {
    /// How the heap stores it.
    const KIND: Kind;
    /// How Rust sees it: the number itself, or an `Option<Gc>`.
    type In<'a, M: Backend>;

    /// # Safety
    /// The bits are those of a value of this type that was loaded under `view`.
    #[doc(hidden)]
    unsafe fn from_bits<'a, M: Backend>(bits: u64, view: View<'a, M>) -> Self::In<'a, M>;

    #[doc(hidden)]
    fn to_bits<M: Backend>(value: Self::In<'_, M>, view: View<'_, M>) -> u64;
}

impl<T: Type> sealed::Value for T {}
impl<T: Type> Value for T {
    const KIND: Kind = Kind::Reference;
    type In<'a, M: Backend> = Option<Gc<'a, T, M>>;

    #[inline(always)]
    unsafe fn from_bits<'a, M: Backend>(bits: u64, view: View<'a, M>) -> Option<Gc<'a, T, M>> {
        // SAFETY: the caller has just loaded it from a place of this type.
        unsafe { Gc::from_raw(Ref(bits as u32), view) }
    }

    #[inline(always)]
    fn to_bits<M: Backend>(value: Option<Gc<'_, T, M>>, view: View<'_, M>) -> u64 {
        value.map_or(0, |object| {
            assert!(object.view().access == view.access, "the reference belongs to another heap");
            object.raw().0.into()
        })
    }
}

macro_rules! primitives {
    ($($type:ty: $kind:ident, $from:expr, $to:expr;)*) => {$(
        impl sealed::Value for $type {}
        impl Value for $type {
            const KIND: Kind = Kind::$kind;
            type In<'a, M: Backend> = $type;

            #[inline(always)]
            unsafe fn from_bits<'a, M: Backend>(bits: u64, _: View<'a, M>) -> $type {
                $from(bits as _)
            }

            #[inline(always)]
            fn to_bits<M: Backend>(value: $type, _: View<'_, M>) -> u64 {
                $to(value).into()
            }
        }
    )*};
}

primitives! {
    bool: Boolean, |bits: u8| bits != 0, u8::from;
    u8: Byte, std::convert::identity::<u8>, std::convert::identity;
    i8: Byte, u8::cast_signed, i8::cast_unsigned;
    u16: Char, std::convert::identity::<u16>, std::convert::identity;
    i16: Short, u16::cast_signed, i16::cast_unsigned;
    u32: Int, std::convert::identity::<u32>, std::convert::identity;
    i32: Int, u32::cast_signed, i32::cast_unsigned;
    u64: Long, std::convert::identity::<u64>, std::convert::identity;
    i64: Long, u64::cast_signed, i64::cast_unsigned;
    f32: Float, f32::from_bits, f32::to_bits;
    f64: Double, f64::from_bits, f64::to_bits;
}

/// Declares types of objects for a [`Managed`](crate::gc::managed::Managed) heap.
///
/// A field whose type is a record, an `Array` or `Any` is a reference. Each field becomes a constant, as `Node::left`.
///
/// ```
/// use jvmem::gc::managed::Array;
///
/// jvmem::record! {
///     pub struct Node { weight: f64, left: Node, right: Node, name: Array<u8> }
/// }
/// ```
#[macro_export]
macro_rules! record {
    ($($(#[$meta:meta])* $visibility:vis struct $name:ident { $($field:ident: $value:ty),* $(,)? })*) => {$(
        $(#[$meta])*
        $visibility enum $name {}

        #[allow(non_camel_case_types, non_upper_case_globals, dead_code, missing_docs)]
        const _: () = {
            enum __Index { $($field),* }

            impl $crate::gc::managed::Type for $name {}

            // SAFETY: the kinds and the fields below come from one list.
            unsafe impl $crate::gc::managed::Record for $name {
                const KINDS: &'static [$crate::Kind] = &[$(<$value as $crate::gc::managed::Value>::KIND),*];
            }

            impl $name {$(
                pub const $field: $crate::gc::managed::Field<$name, $value> =
                    // SAFETY: each field has its own index in that list.
                    unsafe { $crate::gc::managed::Field::nth(__Index::$field as usize) };
            )*}
        };
    )*};
}
