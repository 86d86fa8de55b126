//! Numbers, names and values as the pictures write them.

use super::page::{Text, dim, notice, plain, pointer};
use crate::Kind;
use crate::report::areas::picture::{Gauge, Gist, Pointer, Target, Value, Variable};

/// `12,345`
pub fn number(value: usize) -> String {
    if value < 1000 { value.to_string() } else { format!("{},{:03}", number(value / 1000), value % 1000) }
}

/// `1 class`, `2 classes`
pub fn count(value: usize, noun: &str) -> String {
    let plural = if noun.ends_with('s') { "es" } else { "s" };
    format!("{} {noun}{}", number(value), if value == 1 { "" } else { plural })
}

/// `24 B`, `3.9 KiB`, `2 GiB`
pub fn size(bytes: usize) -> String {
    let power = bytes.max(1).ilog(1024).min(4);
    let tenths = format!("{:.1}", bytes as f64 / 1024f64.powi(power as i32));
    format!("{} {}", tenths.trim_end_matches(".0"), ["B", "KiB", "MiB", "GiB", "TiB"][power as usize])
}

/// Use against the limit, the option that sets it, and the error beyond it.
pub fn gauge(Gauge { used, limit }: Gauge, option: &str, error: &str) -> Text {
    let Some(limit) = limit else {
        return plain(size(used)) + dim(format!(", no limit ({option}); when full: {error}"));
    };
    let percent = used as u128 * 100 / limit.max(1) as u128;
    let share = match percent {
        0 => Text::default(),
        1..90 => plain(format!(", {percent}%")),
        _ => notice(format!(", {percent}%")),
    };
    plain(format!("{} of {}", size(used), size(limit))) + share + dim(format!(" ({option}); when full: {error}"))
}

/// The first `room` items, and a count of the rest.
pub fn some(items: impl ExactSizeIterator<Item = Text>, room: usize) -> Text {
    let rest = items.len().saturating_sub(room);
    Text::list(items.take(room)) + if rest > 0 { dim(format!(" and {} more", number(rest))) } else { Text::default() }
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(" ")
}

/// A class without its package.
pub fn simple(class: &str) -> &str {
    class.rsplit('.').next().unwrap_or(class)
}

/// A member with its class, without the package.
pub fn simple_member(member: &str) -> String {
    member.rsplit_once('.').map_or(member.into(), |(class, name)| format!("{}.{name}", simple(class)))
}

pub fn address(address: usize) -> Text {
    pointer(format!("{address:#06x}"))
}

pub fn reference(reference: Pointer) -> Text {
    match reference {
        Pointer::Direct(at) => address(at),
        Pointer::Handle(number) => pointer(format!("handle {number}")),
        Pointer::InFrame(number) => pointer(format!("stack #{number}")),
    }
}

/// `Node`, `int[3]`
pub fn type_of(target: &Target) -> String {
    let class = simple(&target.class);
    match target.gist {
        Some(Gist::Length(length)) => class.replacen("[]", &format!("[{length}]"), 1),
        _ => class.into(),
    }
}

/// ` "tea"`, ` Shop.class`
pub fn gist(target: &Target) -> String {
    match &target.gist {
        Some(Gist::Text(text, is_whole)) => format!(" {text:?}{}", if *is_whole { "" } else { "…" }),
        Some(Gist::Class(class)) => format!(" {}.class", simple(class)),
        _ => String::new(),
    }
}

/// A value's type and a space. Null has none.
fn type_prefix(value: &Value) -> Text {
    match value {
        Value::Primitive(kind, _) => dim(format!("{kind} ")),
        Value::DirectAddress(_) => dim("long "),
        Value::ReturnAddress(_) => dim("returnAddress "),
        Value::Reference(target) => dim(type_of(target) + " "),
        Value::Null => Text::default(),
    }
}

pub fn value(value: &Value) -> Text {
    match value {
        &Value::Primitive(kind, bits) => plain(match kind {
            Kind::Boolean => (bits != 0).to_string(),
            Kind::Byte => (bits as i8).to_string(),
            Kind::Char => char::from_u32(bits as u32).map_or(format!("'\\u{bits:04x}'"), |c| format!("{c:?}")),
            Kind::Short => (bits as i16).to_string(),
            Kind::Int => (bits as i32).to_string(),
            Kind::Float => format!("{:?}", f32::from_bits(bits as u32)),
            Kind::Double => format!("{:?}", f64::from_bits(bits)),
            Kind::Long | Kind::Reference => (bits as i64).to_string(),
        }),
        Value::DirectAddress(address) => pointer(format!("{address:#x}")) + dim(" in direct memory"),
        Value::ReturnAddress(offset) => plain(offset),
        Value::Null => plain("null"),
        Value::Reference(target) => match (target.pointer, gist(target)) {
            (Some(pointer), gist) => reference(pointer) + gist,
            (None, gist) if gist.is_empty() => dim("an object"),
            (None, gist) => plain(gist.trim_start()),
        },
    }
}

/// `int 3`
pub fn typed(held: &Value) -> Text {
    type_prefix(held) + value(held)
}

/// `int price`. The type is that of the value, and the declared one only for null.
pub fn declaration(Variable { name, declared, value }: &Variable) -> Text {
    let declared = declared.as_ref().filter(|_| *value == Value::Null);
    declared.map_or_else(|| type_prefix(value), |declared| dim(format!("{} ", simple(declared)))) + name
}

/// `int price = 3`
pub fn variable(variable: &Variable) -> Text {
    match &variable.value {
        Value::Reference(target) if target.pointer.is_none() && gist(target).is_empty() => declaration(variable),
        held => declaration(variable) + " = " + value(held),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_and_counts_read_as_people_write_them() {
        let sizes = [0, 1000, 1024, 4016, 10 << 20, 2 << 30].map(size);
        assert_eq!(sizes, ["0 B", "1000 B", "1 KiB", "3.9 KiB", "10 MiB", "2 GiB"]);
        assert_eq!([count(1, "class"), count(1_002_003, "class")], ["1 class", "1,002,003 classes"]);
    }
}
