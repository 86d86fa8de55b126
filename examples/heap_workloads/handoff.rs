//! Objects die on another thread than made them.
//!
//! Threads form a circle: each sends linked batches to the next and consumes those of the one before, four batches
//! behind. One thread feeds itself.

use std::sync::Mutex;
use std::sync::mpsc::{Receiver, Sender, channel};

use jvmem::gc::managed::{Global, Thread};

use crate::harness::{Result, Workload, next};

const BATCH: i32 = 4096;
const LAG: i32 = 4;

jvmem::record! {
    pub struct Message { next: Message, value: i64 }
}

type Batch = Global<Message>;

pub struct Handoff {
    batches: i32,
    queues: Vec<(Sender<Batch>, Mutex<Receiver<Batch>>)>,
}

impl Handoff {
    pub fn new(messages: i32, threads: usize) -> Handoff {
        let queues = (0..threads).map(|_| channel()).map(|(sender, inbox)| (sender, Mutex::new(inbox))).collect();
        Handoff { batches: LAG.max(messages / BATCH), queues }
    }
}

fn produce(thread: &mut Thread<'_>, seed: u64) -> Result<Batch> {
    let (messages, list) = (thread.class(), thread.root());
    for index in 0..BATCH {
        let message = thread.allocate(messages)?;
        message.set(Message::next, list.get(message.view()));
        message.set(Message::value, (seed as i64).wrapping_add(index.into()));
        list.set(Some(message));
    }
    Ok(Global::new(list.get(thread.view()).unwrap()))
}

fn consume(thread: &Thread<'_>, batch: Batch) -> i64 {
    let messages = std::iter::successors(Some(batch.get(thread.view())), |message| message.get(Message::next));
    messages.fold(0, |sum, message| sum.wrapping_add(message.get(Message::value)))
}

impl Workload for Handoff {
    /// The thread's number and its seed.
    type State<'t> = (usize, u64);

    fn start(&self, _: &mut Thread<'_>, number: usize) -> Result<(usize, u64)> {
        Ok((number, number as u64 + 1))
    }

    fn round(&self, thread: &mut Thread<'_>, (number, seed): &mut (usize, u64)) -> Result<i64> {
        let (target, inbox) =
            (&self.queues[(*number + 1) % self.queues.len()].0, self.queues[*number].1.lock().unwrap());
        let mut sum = 0i64;
        for step in 0..self.batches + LAG {
            if step < self.batches {
                *seed = next(*seed);
                target.send(produce(thread, *seed)?).unwrap();
            }
            if step >= LAG {
                let batch = inbox.try_recv().unwrap_or_else(|_| thread.blocking(|| inbox.recv().unwrap()));
                sum = sum.wrapping_mul(31).wrapping_add(consume(thread, batch));
            }
        }
        Ok(sum)
    }
}
