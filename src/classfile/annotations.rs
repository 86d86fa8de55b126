//! The few annotations that the VM itself reads (JVMS §4.7.16). Their bytes are not checked, so reading may stop early.

use super::reader::Reader;
use super::{ClassFile, Text};

/// The type of each annotation in an attribute's body, with a reader at its count of elements.
pub(super) fn each<'a>(file: &'a ClassFile, body: Option<&'a [u8]>) -> impl Iterator<Item = (Text<'a>, Reader<'a>)> {
    let mut reader = Reader(body.unwrap_or_default());
    (0..reader.u16().unwrap_or(0)).map_while(move |_| {
        let annotation = (file.utf8(reader.u16()?)?, reader);
        skip_elements(&mut reader)?;
        Some(annotation)
    })
}

/// The pool index of the group's name in `@Contended`, or 0 if it names none.
pub(super) fn contended_group(file: &ClassFile, body: Option<&[u8]>) -> Option<u16> {
    let names = ["Ljdk/internal/vm/annotation/Contended;", "Lsun/misc/Contended;"].map(Text::new);
    let (_, mut elements) = each(file, body).find(|(found, _)| names.contains(found))?;
    let mut group = || {
        let is_value = elements.u16()? == 1 && file.utf8(elements.u16()?)? == "value" && elements.u8()? == b's';
        let index = elements.u16()?;
        (is_value && !file.utf8(index)?.is_empty()).then_some(index)
    };
    Some(group().unwrap_or(0))
}

fn skip_elements(reader: &mut Reader<'_>) -> Option<()> {
    // How many values are left at each level of nesting, and whether each has a name before it.
    let mut open = smallvec::SmallVec::<[(u16, bool); 8]>::new();
    open.push((reader.u16()?, true));
    while let Some((left, named)) = open.pop() {
        if left == 0 {
            continue;
        }
        open.push((left - 1, named));
        reader.take(if named { 2 } else { 0 })?;
        let (tag, operand) = (reader.u8()?, reader.u16()?);
        match tag {
            b'B' | b'C' | b'D' | b'F' | b'I' | b'J' | b'S' | b'Z' | b's' | b'c' => {}
            b'e' => _ = reader.u16()?,
            b'[' => open.push((operand, false)),
            b'@' => open.push((reader.u16()?, true)),
            _ => return None,
        }
    }
    Some(())
}
