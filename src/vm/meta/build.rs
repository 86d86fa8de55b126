//! Prepares a class: lays out its instances and its statics, and sizes its dispatch table (JVMS §5.4.2).

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU32};

use foldhash::HashSet;

use super::class::Implemented;
use super::pool::Constants;
use super::table::{Link, Part};
use super::{Class, ClassRef, Field, Method, MirrorCell, Place, Selector};
use crate::Kind;
use crate::areas::LoaderId;
use crate::classfile::{ClassFile, Flags, Text, TextBuf};
use crate::layout::{ClassLayout, Contention, Format, Origin};
use crate::memory::{self, Referent, Shape, ShapeId, Strength};

/// What a class is made from.
pub enum ClassSource {
    File(Box<FromFile>),
    /// With `Object`, then `Cloneable` and `Serializable`.
    Array {
        component: ClassRef,
        supertypes: [ClassRef; 3],
    },
    /// `None` is `void`.
    Primitive(Option<Kind>),
}

/// A class file with its supertypes loaded.
pub struct FromFile {
    pub file: ClassFile,
    pub loader: LoaderId,
    pub origin: Origin,
    pub superclass: Option<ClassRef>,
    pub interfaces: Vec<ClassRef>,
    /// The number that makes a hidden class's name unique.
    pub hidden: Option<u64>,
    pub privileged: bool,
    pub is_accessor: bool,
}

/// Makes classes for one heap.
pub struct Builder {
    format: Format,
    contention: Contention,
    /// The instance fields of `java.lang.Class`, which every `Class` object starts with, and their size.
    mirror_fields: Vec<(TextBuf, memory::Field)>,
    mirror_size: u32,
}

const ARRAY_FLAGS: Flags = Flags(Flags::ABSTRACT.0 | Flags::FINAL.0);

impl Builder {
    /// `class_file` is that of `java.lang.Class`, whose layout is needed before any class can be loaded.
    pub fn new(format: Format, contention: Contention, class_file: &ClassFile) -> Builder {
        let layout =
            ClassLayout::new(format, contention, None, &class_file.layout_fields(Origin::Boot, format.release));
        let declared = class_file.fields().filter(|field| !field.flags().is_static()).zip(layout.offsets());
        let declared = declared.map(|(field, &offset)| (field.name().to_buf(), field.kind(), offset));
        let added = layout.added().iter().map(|field| (field.name.into(), field.kind, field.offset));
        let mut mirror_fields: Vec<_> =
            declared.chain(added).map(|(name, kind, offset)| (name, memory::Field { offset, kind })).collect();
        mirror_fields.sort_by_key(|(_, field)| field.offset);
        Builder { format, contention, mirror_fields, mirror_size: layout.size() }
    }

    /// An instance field of `java.lang.Class`, if this release has it.
    pub fn mirror_field(&self, name: &str) -> Option<memory::Field> {
        self.mirror_fields.iter().find(|(known, _)| known.as_text() == name).map(|&(_, field)| field)
    }

    /// `define` tells the heap of a shape. `None` if there are too many classes, or an instance is too large.
    pub fn build(&self, source: ClassSource, define: &mut dyn FnMut(Shape) -> Option<ShapeId>) -> Option<Class> {
        let mut class = match source {
            ClassSource::File(source) => self.ordinary(*source)?,
            ClassSource::Array { component, supertypes } => self.array(component, supertypes),
            ClassSource::Primitive(kind) => {
                let mut class = self.blank(kind.map_or("void", Kind::name).into(), None);
                (class.primitive, class.flags) = (Some(kind), ARRAY_FLAGS | Flags::PUBLIC);
                class
            }
        };
        class.id = define(self.shape(&class))?;
        class.set_mirror_shape(define(self.mirror_shape(&class))?);
        let inherited = class.superclass.map_or(&[][..], |superclass| &superclass.ancestors);
        class.ancestors = [inherited, &[class.id]].concat().into();
        add_methods(&mut class);
        Some(class)
    }

    fn blank(&self, name: TextBuf, file: Option<ClassFile>) -> Class {
        let (mirror, file) = (Part::new(Box::<MirrorCell>::default()), file.map(|file| Part::new(Box::new(file))));
        let reference = self.format.size_of(Kind::Reference);
        Class {
            id: ShapeId(0),
            base_size: self.format.align(self.format.header_size() as usize) as u32,
            element_size: 0,
            element: None,
            has_finalizer: false,
            flags: Flags::default(),
            dispatch: Box::default(),
            ancestors: Box::default(),
            implemented: Box::default(),
            component: None,
            mirror: mirror.get(),
            name,
            loader: LoaderId::BOOT,
            superclass: None,
            interfaces: Box::default(),
            primitive: None,
            hidden: false,
            privileged: false,
            trusted: true,
            is_accessor: false,
            strength: None,
            layout: None,
            virtual_count: 0,
            constants: Constants::new(file.as_ref().map(Part::get), mirror.get(), self.mirror_size, reference),
            kept: Default::default(),
            fields: Box::default(),
            methods: Part::new(Box::default()),
            file,
            _mirror: mirror,
            mirror_shape: AtomicU32::new(0),
            immortal: AtomicBool::new(false),
            linked: AtomicBool::new(false),
            initialized: AtomicBool::new(false),
            link_failure: OnceLock::new(),
            initialization_failure: OnceLock::new(),
            array_class: Link::default(),
            nest_host: Link::default(),
        }
    }

    fn array(&self, component: ClassRef, [object, cloneable, serializable]: [ClassRef; 3]) -> Class {
        let element = component.kind().unwrap_or(Kind::Reference);
        let mut class = self.blank(TextBuf::from_bytes([b"[", &component.descriptor()[..]].concat()), None);
        class.base_size = self.format.array_base(element);
        class.element_size = self.format.size_of(element) as u8;
        (class.element, class.component, class.loader) = (Some(element), Some(component), component.loader);
        class.flags = ARRAY_FLAGS | Flags(component.flags.0 & Flags::PUBLIC.0);
        (class.superclass, class.interfaces) = (Some(object), [cloneable, serializable].into());
        class
    }

    fn ordinary(&self, source: FromFile) -> Option<Class> {
        let FromFile { file, loader, origin, superclass, interfaces, hidden, privileged, is_accessor } = source;
        let suffix = hidden.map(|number| format!("+{number:#018x}")).unwrap_or_default();
        let name = TextBuf::from_bytes([file.name().as_bytes(), suffix.as_bytes()].concat());
        let mut class = self.blank(name, Some(file));
        let file = class.file()?;
        let inherited = superclass.and_then(|superclass| superclass.layout.as_ref());
        let layout =
            ClassLayout::new(self.format, self.contention, inherited, &file.layout_fields(origin, self.format.release));
        class.base_size = Some(layout.size()).filter(|&size| size < ClassLayout::TOO_LARGE)?;
        class.fields = self.fields(&class, file, &layout);
        class.layout = Some(layout);
        (class.flags, class.loader, class.superclass) = (file.flags(), loader, superclass);
        (class.interfaces, class.hidden) = (interfaces.into(), hidden.is_some());
        (class.privileged, class.is_accessor) = (privileged, is_accessor);
        class.trusted = origin == Origin::Boot || is_accessor;
        class.strength = superclass.and_then(|superclass| strength(&class, superclass));
        let finalizer = file.find_method(Text::new("finalize"), Text::new("()V")).filter(|m| !m.flags().is_static());
        class.has_finalizer = match finalizer {
            Some(method) => method.code().is_none_or(|code| code.bytecode.len() > 1),
            None => superclass.is_some_and(|superclass| superclass.has_finalizer),
        };
        Some(class)
    }

    /// Statics follow the resolved constants in the `Class` object, the widest first.
    fn fields(&self, class: &Class, file: &'static ClassFile, layout: &ClassLayout) -> Box<[Field]> {
        let field = |declared, name, flags, kind, offset| {
            let place = Place { mirror: class.mirror, offset };
            Field { class: Link::default(), declared, name, flags, kind, place }
        };
        let mut offsets = layout.offsets().iter().copied();
        let declared = file.fields().map(|declared| {
            let offset = if declared.flags().is_static() { None } else { offsets.next() };
            field(Some(declared), declared.name(), declared.flags(), declared.kind(), offset.unwrap_or(0))
        });
        let added = layout.added().iter().map(|a| field(None, Text::new(a.name), Flags::PRIVATE, a.kind, a.offset));
        let mut fields: Box<[Field]> = declared.chain(added).collect();

        let mut end = self.constants_end(class).next_multiple_of(8);
        for size in [8, 4, 2, 1] {
            for field in fields.iter_mut().filter(|f| f.flags.is_static() && self.format.size_of(f.kind) == size) {
                field.place.offset = end;
                end += size;
            }
        }
        fields
    }

    fn constants_end(&self, class: &Class) -> u32 {
        class.constants.first_offset + class.constants.field_count * self.format.size_of(Kind::Reference)
    }

    fn shape(&self, class: &Class) -> Shape {
        if let Some(element) = class.element {
            return Shape::Array(element);
        }
        let lineage = || std::iter::successors(Some(class), |class| class.superclass);
        let all = || lineage().flat_map(|class| class.fields()).filter(|field| !field.flags.is_static());
        let referent = class.strength.and_then(|strength| {
            let offset = all().filter(|field| field.name == "referent").last()?.place.offset;
            Some(Referent { offset, strength })
        });
        Shape::Instance { size: class.base_size, fields: sorted(all()), referent }
    }

    fn mirror_shape(&self, class: &Class) -> Shape {
        let constants = (0..class.constants.field_count).map(|number| class.constants.place(number).offset);
        let mut fields: Vec<_> = self.mirror_fields.iter().map(|&(_, field)| field).collect();
        fields.extend(constants.map(|offset| memory::Field { offset, kind: Kind::Reference }));
        fields.extend(sorted(class.fields().iter().filter(|field| field.flags.is_static())));
        Shape::Instance { size: class.mirror_size(self.format) as u32, fields, referent: None }
    }
}

fn sorted<'a>(fields: impl Iterator<Item = &'a Field>) -> Vec<memory::Field> {
    let mut fields: Vec<_> =
        fields.map(|field| memory::Field { offset: field.place.offset, kind: field.kind }).collect();
    fields.sort_unstable_by_key(|field| field.offset);
    fields
}

fn strength(class: &Class, superclass: ClassRef) -> Option<Strength> {
    if !superclass.is("java/lang/ref/Reference") || !class.is_boot() {
        return superclass.strength;
    }
    match class.name().as_bytes() {
        b"java/lang/ref/SoftReference" => Some(Strength::Soft),
        b"java/lang/ref/WeakReference" => Some(Strength::Weak),
        b"java/lang/ref/PhantomReference" => Some(Strength::Phantom),
        _ => superclass.field_named(Text::new("next")).map(|next| Strength::Final { next: next.place.offset }),
    }
}

/// Every method that can be overridden gets an entry of its own in the dispatch table of each class that inherits
/// it. Which method overrides which is left to the first call, so loading compares no names.
fn add_methods(class: &mut Class) {
    let mut count = class.superclass.filter(|_| !class.is_interface()).map_or(0, |superclass| superclass.virtual_count);
    let methods = class.file().into_iter().flat_map(ClassFile::methods).map(|declared| {
        let fixed = declared.flags().any(Flags::STATIC | Flags::PRIVATE | Flags::FINAL) || class.flags.is_final();
        if fixed || declared.name().starts_with("<") {
            return Method::new(declared, class.id, Selector::Direct, 0);
        }
        count += 1;
        Method::new(
            declared,
            class.id,
            if class.is_interface() { Selector::Interface } else { Selector::Virtual },
            count - 1,
        )
    });
    class.methods = Part::new(methods.collect());
    class.virtual_count = count;

    let inherited = class.superclass.iter().flat_map(|superclass| &superclass.implemented).map(|i| i.interface);
    let own = class.interfaces.iter().flat_map(|&i| i.implemented.iter().map(|i| i.interface).chain([i]));
    let mut seen = HashSet::default();
    let implemented = inherited.chain(own).filter(|interface| seen.insert(interface.id)).map(|interface| {
        count += interface.virtual_count;
        Implemented { id: interface.id, first: count - interface.virtual_count, interface }
    });
    class.implemented = implemented.collect();
    if class.is_array() || !class.flags.is_abstract() {
        class.dispatch = (0..count).map(|_| Link::default()).collect();
    }
}
