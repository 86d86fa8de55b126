//! What the layout engine needs to know of a class file.

use super::{ClassFile, annotations};
use crate::Kind;
use crate::layout::{ClassFields, DeclaredField, Group, Origin, Release};

impl ClassFile {
    /// The input of [`ClassLayout::new`](crate::layout::ClassLayout::new), whose offsets then go with the fields that
    /// are not static, in file order.
    pub fn layout_fields(&self, origin: Origin, release: Release) -> ClassFields<'_> {
        // The annotation changed its name after 8. The JDK's own classes always mean it, whoever's rules are applied.
        let known =
            if release == Release::Jdk8 { "Lsun/misc/Contended;" } else { "Ljdk/internal/vm/annotation/Contended;" };
        let counts =
            |body| origin != Origin::Application || annotations::each(self, body).any(|(name, _)| name == known);

        let mut class = ClassFields {
            name: self.name().as_bytes(),
            origin,
            fields: Vec::new(),
            contended: self.is_contended() && counts(self.annotations()),
            contended_static: false,
            untimed: self.flags().is_abstract(),
        };
        for field in self.fields() {
            let kind = field.kind();
            let group = field.contended_group().filter(|_| counts(field.annotations()));
            class.untimed |= kind == Kind::Long && matches!(field.name().as_bytes(), b"startTime" | b"duration");
            if field.flags().is_static() {
                class.contended_static |= group.is_some();
            } else {
                let contended = group.map(|name| if name == 0 { Group::Alone } else { Group::Named(name) });
                class.fields.push(DeclaredField { kind, contended });
            }
        }
        class
    }
}
