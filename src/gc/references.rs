//! Deciding soft, weak, final and phantom references, once all that is strongly reachable is known.

use super::objects::slot_of;
use super::trace::Tracer;
use crate::memory::{Ref, Referent, Strength};

/// A live reference object with a referent that tracing did not follow.
#[derive(Clone, Copy)]
pub struct Discovered {
    pub object: Ref,
    pub referent: Referent,
}

impl Discovered {
    fn slot(self, offset: u32) -> usize {
        slot_of(self.object.0 as usize, offset)
    }
}

/// Returns the references that were cleared or are due for finalization.
///
/// `complete` reaches everything that the objects kept so far lead to.
pub fn process<'a, T: Tracer<'a>>(tracer: &mut T, mut complete: impl FnMut(&mut T)) -> Vec<Ref> {
    let (mut pending, mut phantoms) = (Vec::new(), Vec::new());
    // What is revived for a finalizer may hold more reference objects, hence the rounds.
    loop {
        complete(tracer);
        let mut due = Vec::new();
        for found in std::mem::take(tracer.discovered()) {
            match found.referent.strength {
                Strength::Soft | Strength::Weak => pending.extend(clear_if_dead(tracer, found)),
                Strength::Final { next } if !follow_if_alive(tracer, found) => due.push((found, next)),
                Strength::Final { .. } => {}
                Strength::Phantom => phantoms.push(found),
            }
        }
        if due.is_empty() {
            break;
        }
        for (found, next) in due {
            tracer.follow::<false>(found.slot(found.referent.offset));
            tracer.objects().set(found.slot(next), found.object);
            pending.push(found.object);
        }
    }
    pending.extend(phantoms.into_iter().filter_map(|found| clear_if_dead(tracer, found)));
    pending
}

/// Brings the referent field up to date if its target is alive, which keeps nothing new alive.
fn follow_if_alive<'a>(tracer: &mut impl Tracer<'a>, found: Discovered) -> bool {
    let slot = found.slot(found.referent.offset);
    let alive = tracer.survivor(tracer.objects().get(slot)).is_some();
    if alive {
        tracer.follow::<false>(slot);
    }
    alive
}

fn clear_if_dead<'a>(tracer: &mut impl Tracer<'a>, found: Discovered) -> Option<Ref> {
    (!follow_if_alive(tracer, found)).then(|| {
        tracer.objects().set(found.slot(found.referent.offset), Ref::NULL);
        found.object
    })
}
