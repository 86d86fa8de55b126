//! What a VM remembers of its collections, for a program that asks.

use std::time::Duration;

use parking_lot::Mutex;

use super::Vm;
use super::scheduler::Time;
use crate::memory::{Collection, Scope};

/// A value of [`Vm::state`].
#[derive(Default)]
pub struct History(pub Mutex<Collections>);

#[derive(Clone, Copy, Default)]
pub struct Collections {
    /// Young collections, then full ones.
    pub kinds: [Series; 2],
    /// The most bytes that the heap and the method area were seen to hold.
    pub peaks: [usize; 2],
    /// The bytes in the heap after the last collection.
    pub survived: usize,
}

#[derive(Clone, Copy, Default)]
pub struct Series {
    pub count: u64,
    pub time: Duration,
    /// With the time at which it ended.
    pub last: Option<(Collection, Time)>,
}

impl Vm {
    pub(super) fn remember(&self, mut collection: Collection) {
        // No time passes in the model's collections.
        collection.pause *= u32::from(!self.options.checked);
        let history = self.state::<History>();
        let mut history = history.0.lock();
        (history.peaks[0], history.survived) = (history.peaks[0].max(collection.before), collection.after);
        let series = &mut history.kinds[usize::from(collection.scope != Scope::Young)];
        let last = Some((collection, self.scheduler.now()));
        *series = Series { count: series.count + 1, time: series.time + collection.pause, last };
    }
}
