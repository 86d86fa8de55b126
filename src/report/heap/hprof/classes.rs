//! The classes of a dump, and how many objects each has.

use std::sync::Arc;

use foldhash::HashMap;

use super::records::RawClass;
use super::{Damage, width};
use crate::Kind;
use crate::classfile::{Text, descriptor};
use crate::layout::Format;

/// An index into [`Dump::classes`](super::Dump::classes). A superclass comes before its subclasses.
pub type ClassId = usize;

/// No JVM loads a deeper hierarchy on a default stack.
const MAX_DEPTH: usize = 4096;

/// The largest object alignment. An array that is this much longer has the same padding.
const PERIOD: usize = 256;

/// A number of objects of one class: enough to give their size under any layout.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub count: u64,
    /// The sum of the arrays' lengths.
    pub elements: u64,
    /// How many arrays there are for each length modulo [`PERIOD`].
    remainders: Vec<u64>,
}

impl Tally {
    #[inline]
    pub fn add_array(&mut self, length: u32) {
        if self.remainders.is_empty() {
            self.remainders = vec![0; PERIOD];
        }
        self.count += 1;
        self.elements += u64::from(length);
        self.remainders[length as usize % PERIOD] += 1;
    }

    pub(super) fn merge(&mut self, other: &Tally) {
        self.count += other.count;
        self.elements += other.elements;
        self.remainders.resize(self.remainders.len().max(other.remainders.len()), 0);
        self.remainders.iter_mut().zip(&other.remainders).for_each(|(own, other)| *own += other);
    }

    /// The bytes after the last elements of the arrays.
    pub fn array_padding(&self, format: Format, kind: Kind) -> u64 {
        let padding = |length| (format.array_size(kind, length) - format.element_offset(kind, length)) as u64;
        self.remainders.iter().zip(0..).map(|(count, length)| count * padding(length)).sum()
    }
}

#[derive(Clone)]
pub struct Field {
    pub name: Arc<str>,
    pub kind: Kind,
}

/// A static field, or something else that a class holds, whose name is then in angle brackets.
pub struct Static {
    pub name: Arc<str>,
    pub kind: Kind,
    pub bits: u64,
}

#[derive(Default)]
pub struct Class {
    /// That of its `Class` object, or 0 if that is not among the objects.
    pub id: u64,
    /// As `Class.getName` gives it.
    pub name: String,
    pub superclass: Option<ClassId>,
    pub loader: u64,
    /// The kind of an array's elements.
    pub element: Option<Kind>,
    pub fields: Vec<Field>,
    pub statics: Vec<Static>,
    /// Its instances. Classes that the dump describes are not among those of `java.lang.Class`.
    pub tally: Tally,
    /// The bytes that the fields of an instance take in the dump.
    pub data_length: usize,
    depth: usize,
}

impl Class {
    /// A class that the dump has objects of, and does not describe.
    pub(super) fn undescribed(name: String, element: Option<Kind>) -> Class {
        Class { name, element, ..Class::default() }
    }

    /// The name as Java source spells it: `int[]`.
    pub fn source_name(&self) -> String {
        let element = self.name.trim_start_matches('[');
        match element.strip_prefix('L').and_then(|name| name.strip_suffix(';')) {
            _ if self.element.is_none() => self.name.clone(),
            Some(name) => name.to_owned() + &"[]".repeat(self.name.len() - element.len()),
            None => descriptor::source_name(Text::from_bytes(self.name.as_bytes())),
        }
    }

    /// The source name without the numbers that a run gives to hidden classes.
    pub fn stable_name(&self) -> String {
        let name = self.source_name();
        let Some((stem, suffix)) = name.rsplit_once('/') else { return name };
        let stem = stem.rfind("$$Lambda$").map_or(stem, |at| &stem[..at + "$$Lambda".len()]);
        stem.to_owned() + suffix.find('[').map_or("", |at| &suffix[at..])
    }

    /// Whether this is the boot class of that name.
    pub fn is(&self, name: &str) -> bool {
        self.loader == 0 && self.name == name
    }

    pub fn static_value(&self, name: &str) -> Option<u64> {
        self.statics.iter().find(|field| &*field.name == name).map(|field| field.bits)
    }
}

/// The name that `Class.getName` gives to the class that a dump calls `internal`.
pub(super) fn java_name(internal: &str) -> String {
    // A hidden class ends in `+0x` and an address, and a lambda's class before JDK 15 in `/` and a number.
    let is_number = |rest: &str| rest.trim_end_matches(';').bytes().all(|byte| byte.is_ascii_hexdigit());
    let hidden = internal.rfind("+0x").filter(|&at| is_number(&internal[at + 3..]));
    let anonymous = internal.rfind('/').filter(|&at| internal[..at].contains('$') && is_number(&internal[at + 1..]));
    let mut name = internal.replace('/', ".");
    if let Some(at) = hidden.or(anonymous) {
        name.replace_range(at..=at, "/");
    }
    name
}

/// Gives the classes their names, and puts each after its superclass.
pub(super) fn link(
    raw: &[RawClass],
    names: &HashMap<u64, u64>,
    text: &mut impl FnMut(u64) -> Option<Arc<str>>,
) -> Result<(Vec<Class>, HashMap<u64, ClassId>), Damage> {
    let described: HashMap<u64, &RawClass> = raw.iter().map(|class| (class.id, class)).collect();
    let (mut classes, mut by_id) = (Vec::<Class>::new(), HashMap::default());
    for first in raw {
        let too_deep =
            || Damage::new(first.offset, format!("a class has over {MAX_DEPTH} superclasses, or is its own"));
        let (mut chain, mut next) = (Vec::<&RawClass>::new(), first.id);
        while next != 0 && !by_id.contains_key(&next) {
            let missing = || Damage::new(first.offset, format!("the superclass 0x{next:x} is not in the dump"));
            let class = described.get(&next).ok_or_else(missing)?;
            chain.push(class);
            next = class.superclass;
            if chain.len() > MAX_DEPTH {
                return Err(too_deep());
            }
        }
        for raw in chain.into_iter().rev() {
            let mut text = |id| text(id).ok_or_else(|| Damage::new(raw.offset, "a class or its field has no name"));
            let name = java_name(&text(names.get(&raw.id).copied().unwrap_or(0))?);
            let superclass = by_id.get(&raw.superclass).copied();
            let above = superclass.map(|id: ClassId| &classes[id]);
            let fields = raw.fields.iter().map(|&(name, kind)| Ok(Field { name: text(name)?, kind }));
            let fields: Vec<_> = fields.collect::<Result<_, Damage>>()?;
            let statics = raw.statics.iter().map(|&(name, (kind, bits))| Ok(Static { name: text(name)?, kind, bits }));
            let mut statics: Vec<_> = statics.collect::<Result<_, Damage>>()?;
            let held = [raw.loader, raw.superclass, raw.signers, raw.domain];
            let held = ["<loader>", "<superclass>", "<signers>", "<protection_domain>"].into_iter().zip(held);
            let held = held.filter(|&(_, id)| id != 0);
            statics.extend(held.map(|(name, bits)| Static { name: name.into(), kind: Kind::Reference, bits }));
            let own_length: usize = fields.iter().map(|field| width(field.kind)).sum();
            let class = Class {
                id: raw.id,
                element: name.strip_prefix('[').and_then(|rest| Kind::from_descriptor(rest.bytes().next()?)),
                name,
                superclass,
                loader: raw.loader,
                data_length: own_length + above.map_or(0, |above| above.data_length),
                depth: above.map_or(0, |above| above.depth + 1),
                fields,
                statics,
                tally: Tally::default(),
            };
            if class.depth > MAX_DEPTH {
                return Err(too_deep());
            }
            by_id.insert(raw.id, classes.len());
            classes.push(class);
        }
    }
    Ok((classes, by_id))
}
