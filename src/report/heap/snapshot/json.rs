//! A snapshot as JSON. It says what the text says.

use serde_json::{Map, Value, json};

use super::parse::{kind_named, unknown_version};
use super::{ClassEntry, Entry, Fact, Snapshot, VERSION};
use crate::report::heap::inspection::{Amount, Finding};
use crate::report::heap::print::layout_json;
use crate::report::heap::sizes::parse_note;

const FORMAT: &str = "jvmem snapshot";

impl Snapshot {
    /// The snapshot as JSON.
    pub fn json(&self) -> String {
        let classes = self.classes.iter().map(|ClassEntry { name, boot, superclass, amount, fields }| {
            let fields = fields.iter().map(|(at, kind, name)| json!({"name": name, "type": kind.name(), "offset": at}));
            json!({
                "name": name, "boot": boot, "extends": superclass, "objects": amount.objects, "bytes": amount.bytes,
                "fields": Value::from_iter(fields),
            })
        });
        let sites = self.sites.iter().map(|Finding { what, amount, place }| {
            json!({"at": place, "class": what, "objects": amount.objects, "bytes": amount.bytes})
        });
        let snapshot = json!({
            "format": FORMAT, "version": VERSION, "at": self.point, "layout": layout_json(self.format),
            "total": self.total.json(), "classes": Value::from_iter(classes),
            "objects": Value::from_iter(self.entries.iter().map(write_entry)),
            "allocated": Value::from_iter(sites), "space": self.space,
        });
        format!("{snapshot:#}\n")
    }
}

fn write_entry(Entry { path, is_root: root, fact, notes }: &Entry) -> Value {
    let mut entry = match fact {
        Fact::Instance { class, values } => {
            let values: Map<_, _> = values.iter().map(|(name, value)| (name.clone(), json!(value))).collect();
            json!({"path": path, "root": root, "is": "instance", "class": class, "values": values})
        }
        Fact::Array { class, length, contents } => {
            json!({"path": path, "root": root, "is": "array", "class": class, "length": length, "contents": contents})
        }
        Fact::Text { literal, array } => {
            let array = array.as_ref().map(|(class, length)| json!({"class": class, "length": length}));
            json!({"path": path, "root": root, "is": "string", "literal": literal, "array": array})
        }
        Fact::Same(target) => json!({"path": path, "root": root, "is": "same", "target": target}),
        Fact::Jdk(target) => json!({"path": path, "root": root, "is": "jdk", "target": target}),
        Fact::Holds { class, count, lengths } => {
            json!({"path": path, "root": root, "is": "holds", "class": class, "objects": count, "lengths": lengths})
        }
        Fact::Reaches(target) => json!({"path": path, "root": root, "is": "reaches", "target": target}),
    };
    if !notes.is_empty() {
        entry["notes"] = json!(notes);
    }
    entry
}

fn text(value: &Value) -> Option<String> {
    value.as_str().map(String::from)
}

fn small(value: &Value) -> Option<u32> {
    value.as_u64()?.try_into().ok()
}

fn amount(value: &Value) -> Option<Amount> {
    Some(Amount { objects: value["objects"].as_u64()?, bytes: value["bytes"].as_u64()? })
}

fn list<T>(value: &Value, item: impl Fn(&Value) -> Option<T>) -> Option<Vec<T>> {
    value.as_array()?.iter().map(item).collect()
}

pub fn parse(json: &str) -> Result<Snapshot, String> {
    let all: Value = serde_json::from_str(json).map_err(|error| {
        let before: usize = json.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        format!("at offset {}: the JSON is damaged or cut off: {error}", before + error.column())
    })?;
    if all["format"] != FORMAT {
        return Err("at offset 0: this JSON is no jvmem snapshot".into());
    } else if all["version"] != VERSION {
        return Err(unknown_version(&all["version"]));
    }
    let layout = ["hotspot", "header", "references", "alignment"].map(|key| format!("{key}={}", all["layout"][key]));
    let site =
        |site: &Value| Some(Finding { what: text(&site["class"])?, amount: amount(site)?, place: text(&site["at"])? });
    let damaged = |key| format!("the snapshot's \"{key}\" is missing or malformed");
    Ok(Snapshot {
        point: text(&all["at"]).ok_or(damaged("at"))?,
        format: parse_note(&layout.join(" ")).ok_or(damaged("layout"))?,
        total: amount(&all["total"]).ok_or(damaged("total"))?,
        classes: list(&all["classes"], read_class).ok_or(damaged("classes"))?,
        entries: list(&all["objects"], read_entry).ok_or(damaged("objects"))?,
        sites: list(&all["allocated"], site).ok_or(damaged("allocated"))?,
        space: list(&all["space"], text).ok_or(damaged("space"))?,
    })
}

fn read_class(class: &Value) -> Option<ClassEntry> {
    let field = |f: &Value| Some((small(&f["offset"])?, kind_named(f["type"].as_str()?)?, text(&f["name"])?));
    let (name, boot, superclass) = (text(&class["name"])?, class["boot"].as_bool()?, text(&class["extends"]));
    Some(ClassEntry { name, boot, superclass, amount: amount(class)?, fields: list(&class["fields"], field)? })
}

fn read_entry(entry: &Value) -> Option<Entry> {
    let (class, target, array) = (text(&entry["class"]), text(&entry["target"]), &entry["array"]);
    let fact = match entry["is"].as_str()? {
        "instance" => {
            let values = entry["values"].as_object()?.iter().map(|(name, value)| Some((name.clone(), text(value)?)));
            Fact::Instance { class: class?, values: values.collect::<Option<_>>()? }
        }
        "array" => Fact::Array { class: class?, length: small(&entry["length"])?, contents: text(&entry["contents"])? },
        "string" => {
            Fact::Text { literal: text(&entry["literal"])?, array: text(&array["class"]).zip(small(&array["length"])) }
        }
        "same" => Fact::Same(target?),
        "jdk" => Fact::Jdk(target?),
        "holds" => {
            let lengths = entry["lengths"].as_object()?.iter().map(|(length, n)| length.parse().ok().zip(n.as_u64()));
            Fact::Holds { class: class?, count: entry["objects"].as_u64()?, lengths: lengths.collect::<Option<_>>()? }
        }
        "reaches" => Fact::Reaches(target?),
        _ => return None,
    };
    let notes = list(&entry["notes"], text).unwrap_or_default();
    Some(Entry { path: text(&entry["path"])?, is_root: entry["root"].as_bool()?, fact, notes })
}
