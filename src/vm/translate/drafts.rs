//! Operations that are still being written: their branches are open, and neighbours may be fused.

use crate::classfile::Condition;
use crate::vm::interpreter::Operation;
use crate::vm::meta::{Handler, Op, Site};

#[derive(Clone, Copy)]
pub enum Target {
    None,
    Node(u32),
    Op(usize),
}

#[derive(Clone, Copy)]
pub struct Draft {
    pub operation: Operation,
    pub fields: [u16; 4],
    pub target: Target,
    pub site: Site,
}

pub struct Drafts {
    drafts: Vec<Draft>,
    /// The first operation of each node that is a target.
    labels: Vec<u32>,
    /// Something jumps to this operation, so it cannot be fused with the one before.
    last_label: usize,
    fuse: bool,
}

/// How many operations before a loop's test may be copied to its end.
const LOOP_HEAD: usize = 4;

impl Drafts {
    pub fn new(nodes: usize, fuse: bool) -> Drafts {
        Drafts { drafts: Vec::with_capacity(nodes + 2), labels: vec![u32::MAX; nodes], last_label: 0, fuse }
    }

    pub fn label(&mut self, node: u32) {
        self.last_label = self.drafts.len();
        self.labels[node as usize] = self.last_label as u32;
    }

    pub fn label_of(&self, node: u32) -> u32 {
        self.labels[node as usize]
    }

    pub fn push(&mut self, draft: Draft) {
        let fusable = self.fuse && self.drafts.len() > self.last_label;
        match (self.drafts.last_mut(), draft.operation, draft.target) {
            (Some(last @ Draft { operation: Operation::Move(_), .. }), Operation::Move(_), _) if fusable => {
                last.operation = Operation::MoveTwo;
                last.fields[2..].copy_from_slice(&draft.fields[..2]);
            }
            (_, Operation::Goto, Target::Node(node)) if self.fuse => self.jump(draft, node),
            _ => self.drafts.push(draft),
        }
    }

    /// A jump back to a loop's test becomes a copy of the test, which saves an operation in every round.
    fn jump(&mut self, mut jump: Draft, node: u32) {
        let start = self.label_of(node) as usize;
        let head = self.drafts.get(start..).unwrap_or_default();
        let branches = |draft: &Draft| {
            !matches!(draft.target, Target::None) || matches!(draft.operation, Operation::Return(_) | Operation::Throw)
        };
        if let Some(length) = head.iter().take(LOOP_HEAD + 1).position(branches)
            && let mut test = head[length]
            && let (Operation::If { condition, .. }, Target::Node(_)) = (&mut test.operation, test.target)
        {
            *condition = opposite(*condition);
            jump.target = std::mem::replace(&mut test.target, Target::Op(start + length + 1));
            self.drafts.extend_from_within(start..start + length);
            self.drafts.push(test);
        }
        self.drafts.push(jump);
    }

    pub fn finish(self, compile: fn(Operation) -> Handler, site_of: impl Fn(u32) -> Site) -> (Box<[Op]>, Box<[Site]>) {
        let op = |(index, draft): (usize, &Draft)| {
            let mut fields = draft.fields;
            let target = match draft.target {
                Target::None => None,
                Target::Node(node) => Some(self.label_of(node) as usize),
                Target::Op(op) => Some(op),
            };
            if let Some(target) = target {
                fields[2..].copy_from_slice(&Op::branch_fields(target as i32 - index as i32));
            }
            Op::new(compile(draft.operation), fields)
        };
        // A jump changes no slot, so the frame is already as its target finds it. A copied test leaves no other site.
        let site = |draft: &Draft| match (draft.operation, draft.target) {
            (Operation::Goto, Target::Node(node)) if self.fuse => site_of(node),
            _ => draft.site,
        };
        (self.drafts.iter().enumerate().map(op).collect(), self.drafts.iter().map(site).collect())
    }
}

fn opposite(condition: Condition) -> Condition {
    match condition {
        Condition::Eq => Condition::Ne,
        Condition::Ne => Condition::Eq,
        Condition::Lt => Condition::Ge,
        Condition::Ge => Condition::Lt,
        Condition::Gt => Condition::Le,
        Condition::Le => Condition::Gt,
    }
}
