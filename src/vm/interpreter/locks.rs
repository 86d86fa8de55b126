//! The monitors that a thread owns.

use crate::memory::Ref;

/// One entry into a monitor.
#[derive(Clone, Copy, Debug)]
pub struct Held {
    pub object: Ref,
    /// The depth of the frame that entered.
    pub depth: u32,
    /// Whether the thread owned the monitor already, so that leaving does not release it.
    pub again: bool,
}

/// Every entry that a thread has not yet left, oldest first.
///
/// This is the only record of who owns a monitor and how often. The mark word says just that someone does.
#[derive(Debug, Default)]
pub struct LockStack(pub Vec<Held>);

impl LockStack {
    #[inline(always)]
    pub fn owns(&self, object: Ref) -> bool {
        self.0.iter().rev().any(|held| held.object == object)
    }

    /// The entries of the frame at this depth, if it is the top one, newest first.
    #[inline(always)]
    pub fn of_frame(&self, depth: usize) -> impl Iterator<Item = &Held> {
        self.0.iter().rev().take_while(move |held| held.depth as usize >= depth)
    }
}
