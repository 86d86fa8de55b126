//! Turns a snapshot back into a heap, so that dumps and snapshots have one analysis.
//!
//! Folded objects come back with their classes and lengths, and with no values.

use foldhash::HashMap;

use super::parse::kind_named;
use super::values::{extend, labels, split, units_of};
use super::{ALL_ROOTS, ClassEntry, Fact, Snapshot};
use crate::Kind;
use crate::report::heap::hprof::{ClassDump, Dump, Root, RootKind, Writer, width};
use crate::report::heap::sizes::note;
use crate::report::heap::{Heap, Overrides};

/// The most that a snapshot may come to as a dump.
const MAX_BYTES: u64 = 8 << 30;

/// The id of no object: it stands for a reference that is set, and leads out of what is written.
const ELSEWHERE: u64 = 1;

/// The id of `Object` where the snapshot does not list it.
const OBJECT: u64 = 8;

struct Class {
    id: u64,
    element: Option<Kind>,
    /// In the order of a dump, each with its step.
    fields: Vec<(String, Kind)>,
}

struct Restorer<'a> {
    out: Writer,
    classes: HashMap<&'a str, Class>,
    last_id: u64,
    bytes: u64,
}

/// What is known of the references between the written objects.
#[derive(Default)]
struct Links {
    ids: HashMap<String, u64>,
    /// By holder, then by step.
    targets: HashMap<u64, HashMap<String, u64>>,
    folded: HashMap<u64, Vec<u64>>,
    roots: Vec<Root>,
}

impl Snapshot {
    /// The snapshot as a heap, to inspect or to compare. It fails if the parts of an edited text do not fit together.
    pub fn heap(&self, overrides: Overrides) -> Result<Heap, String> {
        let out = Writer::new(&note(self.format));
        let mut restorer = Restorer { out, classes: HashMap::default(), last_id: OBJECT, bytes: 0 };
        restorer.write_classes(&self.classes)?;
        let (links, ids) = restorer.link(self)?;
        for (entry, &id) in self.entries.iter().zip(&ids) {
            restorer.write_object(id, &entry.fact, links.targets.get(&id))?;
        }
        let mut dump = Dump::read(restorer.out.finish().into()).map_err(|damage| damage.cause)?;
        dump.classes.iter_mut().for_each(|class| class.id = 0);
        (dump.roots, dump.folded) = (links.roots, links.folded);
        let objects: u64 = dump.classes.iter().map(|class| class.tally.count).sum();
        if objects != self.total.objects {
            return Err(format!(
                "the snapshot's total is {} objects, and its lines have {objects}",
                self.total.objects
            ));
        }
        let holds = self.entries.iter().map(|entry| if let Fact::Holds { count, .. } = entry.fact { count } else { 0 });
        Ok(Heap { folded: holds.sum(), sites: Some(self.sites.clone()), ..Heap::new(dump, overrides)? })
    }
}

/// The name of a class in a dump, and the kind of its elements.
fn internal_name(name: &str) -> (String, Option<Kind>) {
    let element = name.trim_end_matches("[]");
    let dimensions = "[".repeat((name.len() - element.len()) / 2);
    match kind_named(element).filter(|&kind| kind != Kind::Reference) {
        _ if dimensions.is_empty() => (name.replace('.', "/"), None),
        Some(kind) if dimensions == "[" => (format!("[{}", kind.descriptor() as char), Some(kind)),
        Some(kind) => (format!("{dimensions}{}", kind.descriptor() as char), Some(Kind::Reference)),
        None => (format!("{dimensions}L{};", element.replace('.', "/")), Some(Kind::Reference)),
    }
}

impl<'a> Restorer<'a> {
    fn new_id(&mut self) -> u64 {
        self.last_id += 8;
        self.last_id
    }

    fn class(&self, name: &str) -> Result<&Class, String> {
        self.classes.get(name).ok_or_else(|| format!("the snapshot does not list the class {name}"))
    }

    fn write_classes(&mut self, entries: &'a [ClassEntry]) -> Result<(), String> {
        let by_name: HashMap<_, _> = entries.iter().map(|entry| (&*entry.name, (entry, self.new_id()))).collect();
        let object = by_name.get("java.lang.Object").map_or(OBJECT, |&(_, id)| id);
        if object == OBJECT {
            self.out.class(&ClassDump { id: OBJECT, name: b"java/lang/Object", ..ClassDump::default() });
        }
        for entry in entries {
            let above = |entry: &ClassEntry| by_name.get(entry.superclass.as_deref()?).copied();
            let lineage = std::iter::successors(Some(entry), |entry| above(entry).map(|(above, _)| above));
            let lineage: Vec<_> = lineage.take(entries.len()).collect();
            if lineage.last().is_some_and(|top| top.superclass.is_some()) || entry.fields.len() > u16::MAX.into() {
                return Err(format!(
                    "the snapshot's class {} has no proper superclass, or too many fields",
                    entry.name
                ));
            }
            let names: Vec<_> =
                lineage.iter().rev().flat_map(|class| &class.fields).map(|field| field.2.clone()).collect();
            let (mut labels, mut fields) = (labels(&names), Vec::new());
            for class in &lineage {
                let own = labels.split_off(labels.len() - class.fields.len());
                fields.extend(own.iter().zip(&class.fields).map(|(label, field)| (format!(".{label}"), field.1)));
            }
            self.spend(1, 32 * fields.len() as u64)?;
            let ((name, element), id) = (internal_name(&entry.name), by_name[&*entry.name].1);
            self.out.class(&ClassDump {
                id,
                name: crate::classfile::TextBuf::from(&*name).as_bytes(),
                superclass: above(entry).map_or(if id == object { 0 } else { object }, |(_, id)| id),
                loader: if entry.boot || element.is_some() { 0 } else { ELSEWHERE },
                fields: entry.fields.iter().map(|(_, kind, name)| (name.as_bytes(), *kind)).collect(),
                ..ClassDump::default()
            });
            self.classes.insert(&entry.name, Class { id, element, fields });
        }
        Ok(())
    }

    /// Counts objects with so many bytes of data each against the limit.
    fn spend(&mut self, objects: u64, data: u64) -> Result<(), String> {
        self.bytes = self.bytes.saturating_add(objects.saturating_mul(data + 32));
        if self.bytes <= MAX_BYTES {
            Ok(())
        } else {
            Err(format!("the snapshot comes to over {} GiB", MAX_BYTES >> 30))
        }
    }

    /// Gives each entry an id, finds out what refers to what, and writes the folded objects.
    fn link(&mut self, snapshot: &Snapshot) -> Result<(Links, Vec<u64>), String> {
        let (mut links, mut ids) = (Links::default(), Vec::new());
        for entry in &snapshot.entries {
            // The id after a string's is that of its array.
            let (id, array) = (self.new_id(), self.new_id());
            ids.push(id);
            if let Fact::Instance { .. } | Fact::Array { .. } | Fact::Text { .. } = entry.fact {
                links.ids.insert(entry.path.clone(), id);
            }
            if let Fact::Text { array: Some(_), .. } = entry.fact {
                links.ids.insert(extend(&entry.path, entry.is_root, ".value"), array);
                links.targets.entry(id).or_default().insert(".value".into(), array);
            }
        }
        for (entry, &id) in snapshot.entries.iter().zip(&ids) {
            let find =
                |path: &str| links.ids.get(path).copied().ok_or_else(|| format!("the snapshot has no object {path}"));
            let (targets, is_folded) = match &entry.fact {
                Fact::Same(path) => (vec![find(path)?], false),
                Fact::Jdk(_) => (vec![ELSEWHERE], false),
                Fact::Reaches(path) => (vec![find(path)?], true),
                Fact::Holds { class, count, lengths } if lengths.is_empty() => {
                    (self.write_blank(class, *count, 0)?, true)
                }
                Fact::Holds { class, lengths, .. } => {
                    let arrays = lengths.iter().map(|(&length, &count)| self.write_blank(class, count, length));
                    (arrays.collect::<Result<Vec<_>, _>>()?.concat(), true)
                }
                _ => (vec![id], false),
            };
            if entry.is_root {
                let name = Some(if entry.path == ALL_ROOTS { "<folded>" } else { &entry.path }.to_owned());
                let root = |id| Root { id, kind: RootKind::Vm, thread: 0, detail: 0, name: name.clone() };
                links.roots.extend(targets.into_iter().map(root));
            } else if is_folded {
                links.folded.entry(find(&entry.path)?).or_default().extend(targets);
            } else {
                let (holder, step) = split(&entry.path).ok_or_else(|| format!("{} is no path", entry.path))?;
                links.targets.entry(find(&holder)?).or_default().insert(step.into(), targets[0]);
            }
        }
        Ok((links, ids))
    }

    /// Writes objects of which nothing but the size is known, and returns their ids.
    fn write_blank(&mut self, class: &str, count: u64, length: u32) -> Result<Vec<u64>, String> {
        let &Class { id: class_id, element, ref fields } = self.class(class)?;
        let kinds: Vec<_> = fields.iter().map(|&(_, kind)| kind).collect();
        let data = element.map_or(kinds.iter().copied().map(width).sum(), |kind| width(kind) * length as usize);
        self.spend(count, data as u64)?;
        let ids: Vec<_> = (0..count).map(|_| self.new_id()).collect();
        for &id in &ids {
            match element {
                Some(kind) => self.out.array(id, None, (class_id, kind), (0..length).map(|_| ELSEWHERE)),
                None => self.out.instance(id, None, class_id, kinds.iter().map(|&kind| (kind, 0))),
            }
        }
        Ok(ids)
    }

    fn write_object(&mut self, id: u64, fact: &Fact, targets: Option<&HashMap<String, u64>>) -> Result<(), String> {
        let mut known = targets.cloned().unwrap_or_default();
        let class = match fact {
            Fact::Instance { class, values } => {
                // Only the counts of buffers matter, which are whole numbers.
                known.extend(values.iter().filter_map(|(name, value)| Some((format!(".{name}"), value.parse().ok()?))));
                class
            }
            Fact::Array { class, length, contents } => {
                let index = |step: &str| step.strip_prefix('[')?.strip_suffix(']')?.parse::<u32>().ok();
                let written: HashMap<_, _> = known.iter().filter_map(|(step, &id)| Some((index(step)?, id))).collect();
                let set = contents.strip_suffix(" set").and_then(|count| count.parse::<usize>().ok()).unwrap_or(0);
                let mut unwritten = 0..set.saturating_sub(written.len());
                let element = |index| written.get(&index).copied().or_else(|| unwritten.next().map(|_| ELSEWHERE));
                return self.write_array(id, class, *length, element);
            }
            Fact::Text { literal, array } => {
                let units = units_of(literal);
                if let Some((class, length)) = array {
                    let wide = class == "byte[]" && (units.iter().any(|&unit| unit > 0xff));
                    known.insert(".coder".into(), wide.into());
                    let element = |index: u32| match wide {
                        true => units.get(index as usize / 2).map(|unit| unit.to_le_bytes()[index as usize % 2].into()),
                        false => units.get(index as usize).map(|&unit| unit.into()),
                    };
                    self.write_array(id + 8, class, *length, element)?;
                } else {
                    known.insert(".coder".into(), units.iter().any(|&unit| unit > 0xff).into());
                }
                "java.lang.String"
            }
            _ => return Ok(()),
        };
        let Class { id: class, fields, .. } = self.class(class)?;
        let (class, value) = (*class, |(step, kind): &(String, Kind)| (*kind, known.get(step).copied().unwrap_or(0)));
        let values: Vec<_> = fields.iter().map(value).collect();
        self.spend(1, 8 * values.len() as u64)?;
        self.out.instance(id, None, class, values.into_iter());
        Ok(())
    }

    fn write_array(
        &mut self,
        id: u64,
        class: &str,
        length: u32,
        mut element: impl FnMut(u32) -> Option<u64>,
    ) -> Result<(), String> {
        let &Class { id: class_id, element: kind, .. } = self.class(class)?;
        let kind = kind.ok_or_else(|| format!("{class} is no array class"))?;
        self.spend(1, u64::from(length) * width(kind) as u64)?;
        self.out.array(id, None, (class_id, kind), (0..length).map(|index| element(index).unwrap_or(0)));
        Ok(())
    }
}
