//! Near-valid classes: a real class with a fault or two put in, so that checking gets past the first bytes.

mod code;

use arbitrary::{Result, Unstructured};

use crate::classfile::write::{Attribute, Body, ClassBuilder, MemberBuilder};
use crate::classfile::{ClassFile, Version};

#[rustfmt::skip]
const ATTRIBUTES: &[&str] = &[
    "Code", "ConstantValue", "Exceptions", "StackMapTable", "LineNumberTable", "LocalVariableTable",
    "LocalVariableTypeTable", "Signature", "SourceFile", "SourceDebugExtension", "InnerClasses", "EnclosingMethod",
    "Synthetic", "Deprecated", "MethodParameters", "AnnotationDefault", "RuntimeVisibleAnnotations",
    "RuntimeInvisibleAnnotations", "RuntimeVisibleParameterAnnotations", "RuntimeVisibleTypeAnnotations",
    "BootstrapMethods", "NestHost", "NestMembers", "Record", "PermittedSubclasses", "Unheard",
];

#[rustfmt::skip]
const TEXTS: &[&str] = &[
    "", "<init>", "<clinit>", "()V", "()I", "(J)V", "I", "J", "V", "[I", "[[J", "Ljava/lang/Object;", "[Ljava/lang/String;",
    "java/lang/Object", "java/lang/String", "java/lang/Cloneable", "java/lang/Runnable", "java/lang/Thread",
    "java/lang/Throwable", "java/lang/AbstractStringBuilder", "java/lang/constant/ConstantDesc", "java/util/AbstractList",
    "jdk/internal/misc/VM", "java/x/Y", "no/Such", "clone", "finalize", "getClass",
];

/// The bytes of `file` after one to three changes, which `choices` decides.
pub fn mutate(file: &ClassFile, choices: &mut Unstructured<'_>) -> Vec<u8> {
    let mut class = ClassBuilder::from(file);
    // A change that finds nothing to work on, or runs out of choices, is left out.
    let _ = change_several(&mut class, choices);
    let mut bytes = class.to_bytes();
    if choices.int_in_range(0..=24) == Ok(24) {
        let _ = damage(&mut bytes, choices);
    }
    bytes
}

fn change_several(class: &mut ClassBuilder, u: &mut Unstructured<'_>) -> Result<()> {
    // Old versions bring in the inference verifier, and version 50 the fail-over to it.
    if u.ratio(1, 4)? {
        class.version = Version { major: *u.choose(&[45, 48, 49, 49, 50, 50])?, minor: 0 };
    }
    // Room for the constants that a change adds.
    for _ in 0..*u.choose(&[1, 1, 1, 1, 2, 3])? * usize::from(class.pool.len() < 65_000) {
        let _ = change(class, u);
    }
    Ok(())
}

fn change(class: &mut ClassBuilder, u: &mut Unstructured<'_>) -> Result<()> {
    match u.int_in_range(0..=23)? {
        0 => class.version = Version { major: u.int_in_range(44..=70)?, minor: *u.choose(&[0, 0, 0, 3, 65535])? },
        1 => class.flags.0 ^= 1 << u.int_in_range(0..=15)?,
        2 | 3 => member(class, u)?.flags.0 ^= 1 << u.int_in_range(0..=15)?,
        4 | 5 => change_constant(class, u)?,
        6 | 7 => change_text(class, u)?,
        8 => {
            let index = if u.arbitrary()? { class.class(u.choose(TEXTS)?) } else { like(class, class.this_class, u)? };
            match u.int_in_range(0..=4)? {
                0 => class.this_class = index,
                1 | 2 => class.super_class = index,
                _ => class.interfaces.push(index),
            }
        }
        9 => {
            let text = class.utf8(*u.choose(TEXTS)?);
            let other = member(class, u)?.clone();
            match (u.int_in_range(0..=3)?, member(class, u)?) {
                (0, member) => member.name = text,
                (1, member) => member.descriptor = text,
                (2, member) => member.name = other.name,
                (_, member) => member.descriptor = other.descriptor,
            }
        }
        10..=12 => change_attribute(class, u)?,
        _ => code::change(class, u)?,
    }
    Ok(())
}

fn pick<'a, T>(items: &'a mut [T], u: &mut Unstructured<'_>) -> Result<&'a mut T> {
    Ok(&mut items[u.choose_index(items.len())?])
}

fn member<'a>(class: &'a mut ClassBuilder, u: &mut Unstructured<'_>) -> Result<&'a mut MemberBuilder> {
    pick(if !class.fields.is_empty() && u.ratio(1, 3)? { &mut class.fields } else { &mut class.methods }, u)
}

/// A pool index, mostly of the same kind of constant as `index`.
fn like(class: &ClassBuilder, index: u16, u: &mut Unstructured<'_>) -> Result<u16> {
    let tag = |index: u16| class.pool.get(usize::from(index)).map(|constant| constant.tag);
    let any = u.ratio(1, 4)?;
    let candidates: Vec<_> = (0..=class.pool.len() as u16).filter(|&other| any || tag(other) == tag(index)).collect();
    u.choose(&candidates).copied()
}

fn change_constant(class: &mut ClassBuilder, u: &mut Unstructured<'_>) -> Result<()> {
    let linked: Vec<_> = (0..class.pool.len()).filter(|&index| class.pool[index].tag >= 7).collect();
    let index = *u.choose(&linked)?;
    let mut constant = class.pool[index].clone();
    match (u.int_in_range(0..=3)?, constant.bytes.len()) {
        (0, 2) => constant.tag = *u.choose(&[7, 8, 16, 19])?,
        (0, 3) => constant.bytes[0] = u.int_in_range(0..=10)?,
        (0, _) => constant.tag = *u.choose(&[3, 9, 10, 11, 12, 17, 18])?,
        _ => {
            let operand = pick(constant.bytes.as_rchunks_mut().1, u)?;
            *operand = like(class, u16::from_be_bytes(*operand), u)?.to_be_bytes();
        }
    }
    class.pool[index] = constant;
    Ok(())
}

fn change_text(class: &mut ClassBuilder, u: &mut Unstructured<'_>) -> Result<()> {
    const PIECES: &[&[u8]] = &[
        b"/",
        b".",
        b";",
        b"[",
        b"<",
        b">",
        b"(",
        b")",
        b"L",
        b"J",
        b"I",
        b"V",
        b"-",
        b"1",
        b"\0",
        b"\xC0\x80",
        b"\xC1\x81",
        b"\xC3\xA9",
        b"\xED\xA0\x80",
        b"\xF0",
        &[b'['; 255],
        &[b'J'; 127],
        b"",
    ];
    let texts: Vec<_> = (0..class.pool.len()).filter(|&index| class.pool[index].tag == 1).collect();
    let text = &mut class.pool[*u.choose(&texts)?].bytes;
    if u.ratio(1, 4)? {
        *text = u.choose(TEXTS)?.as_bytes().into();
    } else {
        let start =
            *[0, 1.min(text.len()), text.len()].get(u.int_in_range(0..=5)?).unwrap_or(&u.int_in_range(0..=text.len())?);
        let end = text.len().min(start + u.int_in_range(0..=1)?);
        text.splice(start..end, u.choose(PIECES)?.iter().copied());
    }
    Ok(())
}

fn change_attribute(class: &mut ClassBuilder, u: &mut Unstructured<'_>) -> Result<()> {
    let name = class.utf8(*u.choose(ATTRIBUTES)?);
    let [high, low] = like(class, if u.arbitrary()? { class.this_class } else { name }, u)?.to_be_bytes();
    let table = match u.int_in_range(0..=2)? {
        0 => &mut class.attributes,
        1 => &mut member(class, u)?.attributes,
        _ => &mut code::of(class, u)?.attributes,
    };
    let chosen = u.choose_index(table.len());
    match u.int_in_range(0..=6)? {
        0 => _ = table.remove(chosen?),
        1 => table.push(table[chosen?].clone()),
        2 => table[chosen?].name = name,
        3 => {
            let bodies: [&[u8]; 6] = [&[], &[0], &[0, 0], &[high, low], &[0, 1, high, low], &[high, low, 0, 0]];
            table.push(Attribute { name, body: Body::Bytes(u.choose(&bodies)?.to_vec()) });
        }
        _ => {
            if let Body::Bytes(bytes) = &mut table[chosen?].body {
                damage(bytes, u)?;
            }
        }
    }
    Ok(())
}

/// Changes a few bytes, with no regard to what they mean.
fn damage(bytes: &mut Vec<u8>, u: &mut Unstructured<'_>) -> Result<()> {
    let at = u.choose_index(bytes.len())?;
    match u.int_in_range(0..=9)? {
        0 => bytes.truncate(at),
        1 => bytes.push(0),
        2 => bytes[at] = u.arbitrary()?,
        3..=5 => bytes[at] = u.int_in_range(0..=8)?,
        6 => bytes[at] = bytes[u.choose_index(bytes.len())?],
        _ => bytes[at] = bytes[at].wrapping_add_signed(*u.choose(&[-2, -1, 1, 2])?),
    }
    Ok(())
}
