//! The layout of a dumped heap, which hprof does not record, and the sizes that follow from it.

use std::ops::{Add, Mul};

use super::hprof::{Class, ClassId, Dump};
use crate::Kind;
use crate::layout::{
    ClassFields, ClassLayout, Contention, DeclaredField, FlagError, Flags, Format, Group, Header, Origin, Release,
};

/// Bytes by their use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Split {
    /// Mark words, class pointers and array lengths.
    pub header: u64,
    /// Fields and elements.
    pub fields: u64,
    /// Gaps and padding.
    pub padding: u64,
}

impl Split {
    /// All the bytes.
    #[inline]
    pub fn size(self) -> u64 {
        self.header + self.fields + self.padding
    }
}

impl Add for Split {
    type Output = Split;

    fn add(self, other: Split) -> Split {
        let Split { header, fields, padding } = self;
        Split { header: header + other.header, fields: fields + other.fields, padding: padding + other.padding }
    }
}

impl Mul<u64> for Split {
    type Output = Split;

    fn mul(self, count: u64) -> Split {
        Split { header: self.header * count, fields: self.fields * count, padding: self.padding * count }
    }
}

/// The size of an instance of each class under one layout.
pub struct Sizes {
    pub format: Format,
    pub contention: Contention,
    layouts: Vec<ClassLayout>,
    instances: Vec<Split>,
    mirrors: Vec<Split>,
}

impl Sizes {
    pub fn new(dump: &Dump, format: Format, contention: Contention) -> Sizes {
        let (mut layouts, mut instances) = (Vec::<ClassLayout>::new(), Vec::<Split>::new());
        let header = u64::from(format.header_size());
        let bytes = |kind| u64::from(format.size_of(kind));
        for class in &dump.classes {
            let superclass = class.superclass.map(|id| &layouts[id]);
            let name = class.name.replace('.', "/");
            let layout = ClassLayout::new(format, contention, superclass, &class_fields(class, name.as_bytes()));
            let kinds =
                class.fields.iter().map(|field| field.kind).chain(layout.added().iter().map(|field| field.kind));
            let fields = class.superclass.map_or(0, |id| instances[id].fields) + kinds.map(bytes).sum::<u64>();
            instances.push(Split { header, fields, padding: u64::from(layout.size()).saturating_sub(header + fields) });
            layouts.push(layout);
        }
        // A `Class` object ends with the static fields: references, then primitives by falling size.
        let fixed = dump.find("java.lang.Class").map_or(Split { header, fields: 0, padding: 0 }, |id| instances[id]);
        let mirror = |class: &Class| {
            let kinds = || class.statics.iter().filter(|field| !field.name.starts_with('<')).map(|field| field.kind);
            let references: u64 = kinds().filter(|&kind| kind == Kind::Reference).map(bytes).sum();
            let primitives = || kinds().filter(|&kind| kind != Kind::Reference).map(bytes);
            let start = (fixed.size() + references).next_multiple_of(primitives().max().unwrap_or(1));
            let size = format.align((start + primitives().sum::<u64>()) as usize) as u64;
            let fields = fixed.fields + references + primitives().sum::<u64>();
            Split { header, fields, padding: size - header - fields }
        };
        let mirrors = dump.classes.iter().map(mirror).collect();
        Sizes { format, contention, layouts, instances, mirrors }
    }

    #[inline]
    pub fn instance(&self, class: ClassId) -> Split {
        self.instances[class]
    }

    /// The `Class` object of a class.
    #[inline]
    pub fn mirror(&self, class: ClassId) -> Split {
        self.mirrors[class]
    }

    /// Those of the fields that a class itself declares.
    pub fn offsets(&self, class: ClassId) -> &[u32] {
        self.layouts[class].offsets()
    }

    /// The number and the bytes of the objects of each class.
    pub fn totals(&self, dump: &Dump) -> Vec<(u64, Split)> {
        let total = |(id, Class { tally, element, .. }): (ClassId, &Class)| {
            let Some(kind) = *element else { return (tally.count, self.instance(id) * tally.count) };
            let header = self.format.header_size() + 4;
            let gaps = u64::from(self.format.array_base(kind) - header) * tally.count;
            let fields = tally.elements * u64::from(self.format.size_of(kind));
            let padding = gaps + tally.array_padding(self.format, kind);
            (tally.count, Split { header: u64::from(header) * tally.count, fields, padding })
        };
        let mut totals: Vec<_> = dump.classes.iter().enumerate().map(total).collect();
        for (id, _) in dump.classes.iter().enumerate().filter(|(_, class)| class.id != 0) {
            let (count, bytes) = &mut totals[dump.class_class];
            (*count, *bytes) = (*count + 1, *bytes + self.mirror(id));
        }
        totals
    }
}

/// A dump has no annotations, so those of `java.base` are put back.
fn class_fields<'a>(class: &Class, name: &'a [u8]) -> ClassFields<'a> {
    let has = |name| class.fields.iter().any(|field| &*field.name == name);
    let short_name = class.name.trim_start_matches("java.util.concurrent.");
    let (contended, group): (bool, &[&str]) = match short_name {
        _ if class.loader != 0 => (false, &[]),
        "java.lang.Thread" if !has("holder") => {
            (false, &["threadLocalRandomSeed", "threadLocalRandomProbe", "threadLocalRandomSecondarySeed"])
        }
        // The fields tell the releases apart: 8, then 11, then 17, then 21 and later.
        "ForkJoinPool" if has("stealCounter") => (true, &[]),
        "ForkJoinPool" => (false, &["ctl", "parallelism"]),
        "ForkJoinPool$WorkQueue" if has("pool") => (true, &[]),
        "ForkJoinPool$WorkQueue" if has("access") => (false, &["top", "access", "phase", "source", "nsteals"]),
        "ForkJoinPool$WorkQueue" if has("parking") => {
            (false, &["top", "phase", "stackPred", "source", "nsteals", "parking"])
        }
        "ForkJoinPool$WorkQueue" => (false, &["top", "source", "nsteals"]),
        "SubmissionPublisher$BufferedSubscription" => (true, &["demand", "waiting"]),
        "Exchanger$Node" => (has("bound"), &[]),
        "Exchanger$Slot" | "atomic.Striped64$Cell" | "ConcurrentHashMap$CounterCell" => (true, &[]),
        _ => (false, &[]),
    };
    let fields = class.fields.iter().map(|field| DeclaredField {
        kind: field.kind,
        contended: group.contains(&&*field.name).then_some(Group::Named(1)),
    });
    let origin = if class.loader == 0 { Origin::Boot } else { Origin::Application };
    // The time fields of a Flight Recorder event are in the dump already.
    ClassFields { name, origin, fields: fields.collect(), contended, contended_static: false, untimed: true }
}

/// What the user says of the layout. The rest is worked out from the file.
#[derive(Clone, Copy, Debug, Default)]
pub struct Overrides {
    /// `--hotspot`.
    pub release: Option<Release>,
    /// The `-XX:` options.
    pub flags: Flags,
    /// `-Xmx`.
    pub max_heap: Option<u64>,
}

/// A format as snapshots and our own dumps write it.
pub fn note(format: Format) -> String {
    let Format { release, alignment, .. } = format;
    let (header, references) = (format.header_size(), format.size_of(Kind::Reference));
    format!("hotspot={} header={header} references={references} alignment={alignment}", release.feature())
}

pub fn parse_note(text: &str) -> Option<Format> {
    let mut numbers = text.split(' ').map(|word| word.split_once('=')?.1.parse::<u32>().ok());
    let mut next = || numbers.next().flatten();
    let release = Release::from_feature(next()?)?;
    let header = match next()? {
        8 => Header::Compact,
        12 => Header::Compressed,
        _ => Header::Uncompressed,
    };
    let format = Format { release, header, compressed_references: next()? == 4, alignment: next()? };
    Some(format)
        .filter(|_| note(format) == text && format.alignment.is_power_of_two())
        .filter(|format| (8..=256).contains(&format.alignment))
}

/// The layout that a dump was made under, and how it is known.
fn infer(dump: &Dump) -> (Format, &'static str) {
    if let Some(format) = dump.layout_note.as_deref().and_then(parse_note) {
        return (format, "recorded in the file");
    }
    let declares = |class, field| dump.find(class).and_then(|class| dump.field(class, field)).is_some();
    let release = match () {
        () if declares("java.lang.Class", "modifiers") => Release::Jdk25,
        () if declares("java.lang.Thread", "holder") => Release::Jdk21,
        () if declares("java.lang.Class", "classData") => Release::Jdk17,
        () if declares("java.lang.Class", "module") => Release::Jdk11,
        () => Release::Jdk8,
    };
    // The library asks the VM for these as it starts.
    let constant = |name| {
        let classes = ["jdk.internal.misc.Unsafe", "sun.misc.Unsafe"].into_iter().filter_map(|class| dump.find(class));
        classes.filter_map(|class| dump.classes[class].static_value(name)).find(|&value| value != 0)
    };
    let (Some(base), Some(reference)) = (constant("ARRAY_INT_BASE_OFFSET"), constant("ARRAY_OBJECT_INDEX_SCALE"))
    else {
        return (Format::of(release), "assumed, for the dump does not show it: pass the JVM's -XX options");
    };
    let header = match base {
        12 => Header::Compact,
        16 => Header::Compressed,
        _ => Header::Uncompressed,
    };
    let release = if header == Header::Compact { Release::Jdk25 } else { release };
    let alignment = 1 << dump.id_bits.trailing_zeros().clamp(3, 8);
    (Format { release, header, compressed_references: reference == 4, alignment }, "worked out from the dump")
}

/// The sizes in force, and a phrase that says where their layout comes from.
pub fn choose(dump: &Dump, overrides: Overrides) -> Result<(Sizes, String), FlagError> {
    let (found, how) = infer(dump);
    let Overrides { release, mut flags, max_heap } = overrides;
    let compact = flags.compact_headers == Some(true);
    let release = release.unwrap_or(if compact { Release::Jdk25 } else { found.release });
    flags.compressed_references.get_or_insert(found.compressed_references);
    flags.compressed_class_pointers.get_or_insert(compact || found.header != Header::Uncompressed);
    flags.alignment.get_or_insert(found.alignment);
    if found.header == Header::Compact && release == Release::Jdk25 {
        flags.compact_headers.get_or_insert(true);
    }
    let settings = flags.finish(release, max_heap)?;
    let source = match settings.format == found {
        true => how.to_owned(),
        false => format!("as the options ask, in place of {}", crate::report::layout::describe(found)),
    };
    Ok((Sizes::new(dump, settings.format, settings.contention), source))
}
