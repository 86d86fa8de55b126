//! Layouts for programs to read.

use std::fmt::Write;

use super::text::printable;
use super::{ObjectLayout, Part, Role};
use crate::layout::{Format, Header};

/// One line, without its end: the name, the size, and the offset of each declared field or of element 0.
pub fn tsv(object: &ObjectLayout) -> String {
    let mut offsets = String::new();
    for Part { offset, role, .. } in &object.parts {
        let comma = if offsets.is_empty() { "" } else { "," };
        _ = match role {
            Role::Field(field) if field.descriptor.is_some() => {
                write!(offsets, "{comma}{}.{}@{offset}", field.class, field.name)
            }
            Role::Elements(..) => write!(offsets, "base@{offset}"),
            _ => Ok(()),
        };
    }
    format!("{}\t{}\t{}", printable(&object.name), object.size, printable(&offsets))
}

/// The object, its format and all its parts, as JSON on one line.
pub fn json(object: &ObjectLayout) -> String {
    let Format { release, header, compressed_references, alignment } = object.format;
    let header = match header {
        Header::Compressed => "compressed",
        Header::Uncompressed => "uncompressed",
        Header::Compact => "compact",
    };
    let [header_bytes, data, unused] = object.split();
    let parts: Vec<String> = object.parts.iter().map(part).collect();
    format!(
        "{{\"name\":{},\"hotspot\":{},\"header\":\"{header}\",\"compressed_references\":{compressed_references},\
         \"alignment\":{alignment},\"size\":{},\"header_bytes\":{header_bytes},\"data_bytes\":{data},\
         \"unused_bytes\":{unused},\"parts\":[{}]}}",
        quoted(&object.name),
        release.feature(),
        object.size,
        parts.join(",")
    )
}

fn part(&Part { offset, size, role }: &Part) -> String {
    let details = match role {
        Role::Field(field) => {
            let [class, name, kind] = [field.class, &field.name.to_string(), &field.type_name()].map(quoted);
            format!(r#","class":{class},"name":{name},"type":{kind}"#)
        }
        Role::Elements(element, length) => format!(r#","type":{},"length":{length}"#, quoted(element)),
        _ => String::new(),
    };
    let role = match role {
        Role::Mark => "mark",
        Role::Class => "class",
        Role::Length => "length",
        Role::Field(field) if field.descriptor.is_none() => "vm-field",
        Role::Field(_) => "field",
        Role::Elements(..) => "elements",
        Role::Gap => "gap",
        Role::Contended => "contended",
        Role::Padding => "padding",
    };
    format!(r#"{{"offset":{offset},"size":{size},"role":"{role}"{details}}}"#)
}

fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            _ if c == '"' || c == '\\' || c.is_control() => _ = write!(quoted, "\\u{:04x}", u32::from(c)),
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}
