//! All that a collector asks of its runtime.

use super::{Collection, Ref, Scope, ShapeId};
use crate::Checked;

/// The references that a runtime keeps outside the heap, those of all its threads.
///
/// A collector calls these only while every other mutator is stopped, from the thread that asked for the
/// collection. They must not call into the heap. Every `strong` and `owner` call comes before the one `weak` call.
pub trait Roots {
    /// Replaces each root `r` that is not null by `visit(r)`. A collector may ask more than once.
    ///
    /// In a [`Scope::Young`] collection, roots to objects that were requested as long-lived may be left out.
    fn strong(&self, scope: Scope, visit: &mut dyn FnMut(Ref) -> Ref) -> Checked<()>;

    /// The long-lived object that any live object of this shape keeps alive (its class), or null.
    fn owner(&self, _shape: ShapeId) -> Ref {
        Ref::NULL
    }

    /// Replaces each weak root `r` by `survivor(r)`, and forgets it if that is `None`.
    fn weak(&self, _scope: Scope, _survivor: &mut dyn FnMut(Ref) -> Option<Ref>) {}

    /// Ends a collection. `pending` are the live reference objects whose referent was cleared or is now due for
    /// finalization, at their new places; the runtime must root those it wants.
    fn finished(&self, _collection: &Collection, _pending: &[Ref]) {}
}
