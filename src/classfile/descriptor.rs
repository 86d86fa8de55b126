//! Field and method descriptors (JVMS §4.3). On an ill-formed one these give nonsense, but never panic.

use super::Text;
use crate::Kind;

/// The kind of a field descriptor. `V` has none.
#[inline]
pub fn kind(field: Text<'_>) -> Option<Kind> {
    Kind::from_descriptor(*field.as_bytes().first()?)
}

/// The parameters of a method descriptor, each as its kind and field descriptor.
#[inline]
pub fn parameters(method: Text<'_>) -> Parameters<'_> {
    Parameters(method.as_bytes().get(1..).unwrap_or_default())
}

/// What a method returns: a field descriptor or `V`.
#[inline]
pub fn return_type(method: Text<'_>) -> Text<'_> {
    parameters(method).return_type()
}

/// The kind that a method returns, or `None` if it is void.
#[inline]
pub fn return_kind(method: Text<'_>) -> Option<Kind> {
    kind(return_type(method))
}

/// How many local variables the parameters take, without `this`.
#[inline]
pub fn argument_slots(method: Text<'_>) -> usize {
    parameters(method).map(|(kind, _)| usize::from(kind.slots())).sum()
}

/// The class that a field descriptor names, as a `CONSTANT_Class` would: `p/C` for `Lp/C;`, and `[I` for `[I`.
#[inline]
pub fn class_name(field: Text<'_>) -> Option<Text<'_>> {
    match field.as_bytes() {
        [b'L', name @ .., b';'] => Some(Text::from_bytes(name)),
        [b'[', ..] => Some(field),
        _ => None,
    }
}

/// The descriptor of the components of an array type, or `None` if it is no array.
#[inline]
pub fn component(array: Text<'_>) -> Option<Text<'_>> {
    array.as_bytes().strip_prefix(b"[").map(Text::from_bytes)
}

/// How many `[` a descriptor or class name starts with.
#[inline]
pub fn dimensions(field: Text<'_>) -> usize {
    field.as_bytes().iter().take_while(|&&byte| byte == b'[').count()
}

/// A field descriptor or `V` as Java source spells it: `java.lang.String[]`.
pub fn source_name(field: Text<'_>) -> String {
    let dimensions = dimensions(field);
    let element = Text::from_bytes(&field.as_bytes()[dimensions..]);
    let name = class_name(element).map_or_else(|| kind(element).map_or("void", Kind::name).into(), Text::dotted);
    name + &"[]".repeat(dimensions)
}

/// See [`parameters`].
#[derive(Clone, Debug)]
pub struct Parameters<'a>(&'a [u8]);

impl<'a> Parameters<'a> {
    /// Skips the remaining parameters. A class name may hold a `)`, so there is no shorter way.
    #[inline]
    pub fn return_type(mut self) -> Text<'a> {
        while self.next().is_some() {}
        Text::from_bytes(self.0.get(1..).unwrap_or_default())
    }
}

impl<'a> Iterator for Parameters<'a> {
    type Item = (Kind, Text<'a>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let kind = Kind::from_descriptor(*self.0.first()?)?;
        let mut last = dimensions(Text::from_bytes(self.0));
        if *self.0.get(last)? == b'L' {
            last += self.0[last..].iter().position(|&byte| byte == b';')?;
        }
        Some((kind, Text::from_bytes(self.0.split_off(..=last)?)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_parenthesis_in_a_class_name_does_not_end_the_parameters() {
        let method = Text::new("(J[[La)b;[D)Lc)d;");
        let names: Vec<_> = parameters(method).map(|(_, field)| source_name(field)).collect();
        assert_eq!(names, ["long", "a)b[][]", "double[]"]);
        assert_eq!(return_type(method), "Lc)d;");
        assert_eq!(argument_slots(method), 4);
    }
}
