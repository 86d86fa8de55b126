//! Subtyping. It loads classes, and which ones decides between success and `NoClassDefFoundError`, so each verifier
//! asks exactly what HotSpot's asks.

use super::fault::{Checked, Fault};
use super::types::{Reference, Type};
use super::verifier::{COST_OF_KEEPING, Verifier};
use super::{Classes, ancestry};

impl<C: Classes> Verifier<'_, C> {
    /// Whether a value of type `from` may be used as a `to` (JVMS §4.10.1.2).
    #[inline]
    pub fn is_assignable(&mut self, from: Type, to: Type) -> Checked<bool> {
        match (from, to) {
            (Type::Object(from), Type::Object(to)) if from == to || to == Reference::OBJECT => Ok(true),
            (Type::Object(from), Type::Object(to)) if self.inferring => Ok(self.join(from, to, true)? == to),
            (Type::Object(from), Type::Object(to)) => self.is_subtype(from, to),
            (_, Type::Top) | (Type::Null, Type::Object(_)) => Ok(true),
            _ => Ok(from == to),
        }
    }

    fn is_subtype(&mut self, from: Reference, to: Reference) -> Checked<bool> {
        if from == to || to == Reference::OBJECT {
            return Ok(true);
        }
        if to.is_array() {
            let (Some(from), Some(to)) = (from.component(), to.component()) else { return Ok(false) };
            return self.is_subtype(from, to);
        }
        let target = self.load(to)?;
        if self.is_interface(target) {
            // The instructions that use an interface check for it when they run.
            return Ok(!from.is_array() || to.is_array_interface());
        }
        if from.is_array() {
            return Ok(false);
        }
        let source = self.load(from)?;
        self.is_subclass(source, target)
    }

    /// The type of a slot that holds `new` on one path and `old` on another (JVMS §4.10.2.2).
    pub fn merge(&mut self, new: Type, old: Type) -> Checked<Type> {
        Ok(match (new, old) {
            _ if new == old => old,
            (Type::Null, Type::Object(_)) => old,
            (Type::Object(_), Type::Null) => new,
            (Type::Object(new), Type::Object(old)) => Type::Object(self.join(new, old, false)?),
            _ => Type::Top,
        })
    }

    /// A common supertype. When `assigning`, all that matters is whether it is `to`, which any interface is.
    fn join(&mut self, from: Reference, to: Reference, assigning: bool) -> Checked<Reference> {
        if from == to || to == Reference::OBJECT {
            return Ok(to);
        }
        if from == Reference::OBJECT && (!assigning || to.is_array()) {
            return Ok(from);
        }
        if from.is_array() || to.is_array() {
            return self.join_arrays(from, to, assigning);
        }
        let target = self.load(to)?;
        if self.is_interface(target) {
            return Ok(if assigning { to } else { Reference::OBJECT });
        }
        let source = self.load(from)?;
        if self.is_subclass(source, target)? {
            return Ok(to);
        }
        if assigning {
            return Ok(Reference::OBJECT);
        }
        let [ours, theirs] = [source, target].map(|class| ancestry(self.classes, Some(class)).collect::<Vec<_>>());
        self.spend(ours.len() + theirs.len())?;
        let common = ours.iter().rev().zip(theirs.iter().rev()).take_while(|(ours, theirs)| ours == theirs).last();
        Ok(match common {
            Some((&class, _)) => {
                self.spend(COST_OF_KEEPING)?;
                self.names.copied_class(self.classes.file(class).name())
            }
            None => Reference::OBJECT,
        })
    }

    fn join_arrays(&mut self, from: Reference, to: Reference, assigning: bool) -> Checked<Reference> {
        if let Some(interface) = [to, from].into_iter().find(|side| side.is_array_interface()) {
            return Ok(interface);
        }
        // An array of primitives is just an object.
        let [from, to] = [from, to].map(|side| match side.has_primitive_elements() {
            true => Reference::OBJECT.with_dimensions(side.dimensions().saturating_sub(1)),
            false => side,
        });
        let shallow = if from.dimensions() < to.dimensions() { from } else { to };
        let element = if from.dimensions() == to.dimensions() {
            self.join(from.with_dimensions(0), to.with_dimensions(0), assigning)?
        } else {
            Some(shallow.with_dimensions(0)).filter(|element| element.is_array_interface()).unwrap_or(Reference::OBJECT)
        };
        Ok(element.with_dimensions(shallow.dimensions()))
    }

    fn load(&mut self, name: Reference) -> Checked<C::Class> {
        if name == self.this {
            return Ok(self.class);
        }
        if let Some(&class) = self.loaded.get(&name) {
            return Ok(class);
        }
        match self.classes.load(self.names.text(name)) {
            Ok(class) => Ok(*self.loaded.entry(name).or_insert(class)),
            Err(error) => {
                self.load_error = Some(error);
                Err(Fault::new("5.3", "A class cannot be loaded").finally())
            }
        }
    }

    fn is_interface(&self, class: C::Class) -> bool {
        self.classes.file(class).flags().is_interface()
    }

    fn is_subclass(&mut self, source: C::Class, target: C::Class) -> Checked<bool> {
        let mut steps = 0;
        let found = ancestry(self.classes, Some(source)).inspect(|_| steps += 1).any(|class| class == target);
        self.spend(steps)?;
        Ok(found)
    }
}
