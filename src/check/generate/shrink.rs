//! Cuts a plan down to what a failure needs.

use super::plan::{Block, MethodPlan, Plan};

impl Plan {
    /// A plan for which `fails` still holds, and from which no one part can be cut.
    pub fn shrink(mut self, mut fails: impl FnMut(&Plan) -> bool) -> Plan {
        loop {
            let (mut number, mut has_shrunk) = (0, false);
            loop {
                let mut smaller = self.clone();
                if !smaller.cut(&mut Cuts { to_skip: number }) {
                    break;
                }
                if fails(&smaller) {
                    (self, has_shrunk) = (smaller, true);
                } else {
                    number += 1;
                }
            }
            if !has_shrunk {
                return self;
            }
        }
    }

    /// Makes one cut, if there are that many. The large ones come first.
    fn cut(&mut self, cuts: &mut Cuts) -> bool {
        let optional = |cuts: &mut Cuts, method: &mut Option<MethodPlan>| {
            method.take_if(|_| cuts.is_next()).is_some()
                || method.as_mut().is_some_and(|method| cuts.in_block(&mut method.body))
        };
        self.is_probed && cuts.is_next() && std::mem::take(&mut self.is_probed)
            || cuts.in_list(&mut self.methods)
            || cuts.in_list(&mut self.classes)
            || cuts.in_block(&mut self.work.body)
            || cuts.in_block(&mut self.main.body)
            || self.methods.iter_mut().any(|method| cuts.in_block(&mut method.body))
            || self.classes.iter_mut().any(|class| {
                optional(cuts, &mut class.initializer)
                    || optional(cuts, &mut class.act)
                    || cuts.in_list(&mut class.fields)
            })
    }
}

/// Counts through the possible cuts, and makes the chosen one.
struct Cuts {
    to_skip: usize,
}

impl Cuts {
    fn is_next(&mut self) -> bool {
        self.to_skip.checked_sub(1).map(|rest| self.to_skip = rest).is_none()
    }

    /// Cuts all of a list, a half, a quarter, and so on.
    fn in_list<T>(&mut self, list: &mut Vec<T>) -> bool {
        let length = list.len();
        let sizes = std::iter::successors(Some(length), |size| Some(size / 2)).take_while(|&size| size > 0);
        let mut runs = sizes.flat_map(|size| (0..length).step_by(size).rev().map(move |at| at..length.min(at + size)));
        runs.find(|_| self.is_next()).map(|run| list.drain(run)).is_some()
    }

    /// Cuts steps, or puts a step's blocks in its place.
    fn in_block(&mut self, block: &mut Block) -> bool {
        if self.in_list(block) {
            return true;
        }
        if let Some(at) = block.iter().position(|step| !step.blocks.is_empty() && self.is_next()) {
            let inner = block[at].blocks.concat();
            block.splice(at..=at, inner);
            return true;
        }
        block.iter_mut().flat_map(|step| &mut step.blocks).any(|inner| self.in_block(inner))
    }
}
