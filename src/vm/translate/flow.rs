//! A method's control flow and stack depths. It loads no classes.

use super::subroutines::Subroutines;
use crate::Kind;
use crate::classfile::{ClassFile, Code, Constant, Handler, Instruction, InvokeKind, descriptor};

/// Why a method that has been verified, or is trusted, still cannot run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Untranslatable {
    #[error("its frame has more than 65,535 slots")]
    FrameTooLarge,
    #[error("its subroutines expand to more than {} instructions", Graph::MAX_NODES)]
    TooManySubroutines,
    #[error("its code is malformed")]
    Malformed,
}

/// What an instruction does to the operand stack, unless it is one of those that shuffle it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effect {
    /// In slots.
    pub pops: u16,
    pub push: Option<Kind>,
}

/// An instruction of the method.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub pc: u32,
    pub instruction: Instruction<'a>,
    pub effect: Effect,
}

impl Step<'_> {
    /// Whether it names any target. Few do, and asking for them costs more than this.
    #[inline]
    fn branches(&self) -> bool {
        use Instruction::*;
        matches!(self.instruction, If(..) | IfInts(..) | IfReferences(..) | IfNull(..) | Goto(_) | Jsr(_) | Switch(_))
    }
}

#[derive(Clone, Copy, Default)]
pub struct Node {
    /// The depth of the operand stack before it, if it can be reached.
    pub depth: Option<u16>,
    /// Whether control can come from anywhere but the node before it.
    pub is_target: bool,
}

/// The reachable instructions. Each call of a subroutine has its own copy of the code, so that `jsr` and `ret` are
/// plain jumps: node `n` is instruction `n % steps.len()` in copy `n / steps.len()`.
pub struct Graph<'a> {
    pub steps: Vec<Step<'a>>,
    pub nodes: Vec<Node>,
    /// With instruction numbers in place of pcs.
    pub handlers: Vec<Handler>,
    /// The deepest that the operand stack gets.
    pub max_depth: u16,
    step_at: Vec<u32>,
    subroutines: Option<Box<Subroutines>>,
}

const NO_STEP: u32 = u32::MAX;

impl<'a> Graph<'a> {
    pub const MAX_NODES: usize = 1 << 22;

    pub fn new(file: &'a ClassFile, code: &Code<'a>) -> Result<Graph<'a>, Untranslatable> {
        let mut step_at = vec![NO_STEP; code.bytecode.len() + 1];
        let mut steps = Vec::with_capacity(code.bytecode.len() / 2 + 1);
        for (pc, instruction) in code.instructions() {
            step_at[pc as usize] = steps.len() as u32;
            steps.push(Step { pc, instruction, effect: effect(file, instruction).ok_or(Untranslatable::Malformed)? });
        }
        step_at[code.bytecode.len()] = steps.len() as u32;
        let nodes = vec![Node::default(); steps.len()];
        let mut graph = Graph { steps, nodes, handlers: Vec::new(), max_depth: 0, step_at, subroutines: None };
        for Handler { start, end, target, catch_type } in code.handlers() {
            let (start, end, target) = (graph.number(start)?, graph.number(end)?, graph.number(target)?);
            graph.handlers.push(Handler { start, end, target, catch_type });
        }
        let mut has_subroutines = false;
        for step in graph.steps.iter().filter(|step| step.branches()) {
            step.instruction.targets().try_for_each(|pc| graph.number(pc).map(drop))?;
            has_subroutines |= matches!(step.instruction, Instruction::Jsr(_));
        }
        if has_subroutines {
            graph.subroutines = Some(Box::new(Subroutines::new(&graph)));
        }
        graph.find_depths()?;
        Ok(graph)
    }

    /// The number of the instruction at `pc`.
    pub fn number(&self, pc: u32) -> Result<u32, Untranslatable> {
        self.step_at.get(pc as usize).copied().filter(|&step| step != NO_STEP).ok_or(Untranslatable::Malformed)
    }

    #[inline]
    fn split(&self, node: u32) -> (u32, u32) {
        let count = self.steps.len() as u32;
        if node < count { (0, node) } else { (node / count, node % count) }
    }

    #[inline]
    pub fn step(&self, node: u32) -> &Step<'a> {
        &self.steps[self.split(node).1 as usize]
    }

    /// The node of instruction number `step`, when control comes from `from`.
    #[inline]
    pub fn node(&self, from: u32, step: u32) -> u32 {
        let copy = self.subroutines.as_ref().map_or(0, |subroutines| subroutines.owner(self.split(from).0, step));
        copy * self.steps.len() as u32 + step
    }

    /// Where a branch to `pc` leads from a node.
    pub fn target(&self, from: u32, pc: u32) -> u32 {
        self.node(from, self.step_at[pc as usize])
    }

    #[inline]
    pub fn next(&self, from: u32) -> u32 {
        self.node(from, self.split(from).1 + 1)
    }

    /// Where a `jsr` or `ret` leads.
    pub fn subroutine_target(&self, from: u32) -> u32 {
        self.subroutines.as_ref().map_or(0, |subroutines| subroutines.jump(from))
    }

    /// The nodes that a node jumps to.
    #[inline]
    pub fn jumps(&self, from: u32, mut visit: impl FnMut(u32)) {
        let step = self.step(from);
        match step.instruction {
            Instruction::Jsr(_) | Instruction::Ret(_) => visit(self.subroutine_target(from)),
            other if step.branches() => other.targets().for_each(|pc| visit(self.target(from, pc))),
            _ => {}
        }
    }

    /// The handlers that an exception at a node may reach.
    pub fn catchers(&self, from: u32) -> impl Iterator<Item = u32> {
        let step = self.split(from).1;
        self.handlers.iter().filter(move |handler| handler.covers(step)).map(move |h| self.node(from, h.target))
    }

    fn find_depths(&mut self) -> Result<(), Untranslatable> {
        let mut reached = vec![(0, 0, false, 0)];
        while let Some((node, depth, jumped, from)) = reached.pop() {
            let known = self.nodes.get_mut(node as usize).ok_or(Untranslatable::Malformed)?;
            known.is_target |= jumped;
            match known.depth.replace(depth) {
                Some(earlier) if earlier == depth => continue,
                Some(_) => return Err(Untranslatable::Malformed),
                None => {}
            }
            let Step { instruction, effect, .. } = *self.step(node);
            let (pops, pushes) = match instruction {
                Instruction::Stack(shuffle) => (shuffle.effect().0 as u16, shuffle.effect().1.len() as u16),
                _ => (effect.pops, effect.push.map_or(0, Kind::slots)),
            };
            let after = depth.checked_sub(pops).and_then(|d| d.checked_add(pushes)).ok_or(Untranslatable::Malformed)?;
            self.max_depth = self.max_depth.max(depth).max(after);
            if let Some(mut subroutines) = self.subroutines.take() {
                let copies = subroutines.visit(self, node, from, depth)?;
                self.nodes.resize(copies * self.steps.len(), Node::default());
                self.subroutines = Some(subroutines);
            }
            self.catchers(node).for_each(|handler| reached.push((handler, 1, true, node)));
            self.jumps(node, |target| reached.push((target, after, true, node)));
            if instruction.falls_through() {
                if self.split(node).1 as usize + 1 == self.steps.len() {
                    return Err(Untranslatable::Malformed);
                }
                let next = self.next(node);
                reached.push((next, after, next != node + 1, node));
            }
        }
        Ok(())
    }

    /// One more than the highest local that the code touches.
    pub fn used_locals(&self) -> usize {
        let end = |step: &Step<'_>| match step.instruction {
            Instruction::Load(kind, local) | Instruction::Store(kind, local) => {
                usize::from(local) + usize::from(kind.slots())
            }
            Instruction::Increment(local, _) | Instruction::Ret(local) => usize::from(local) + 1,
            _ => 0,
        };
        self.steps.iter().map(end).max().unwrap_or(0)
    }
}

/// `None` if the instruction names the wrong kind of constant.
fn effect(file: &ClassFile, instruction: Instruction<'_>) -> Option<Effect> {
    use Instruction::*;
    let field = |index| descriptor::kind(file.member_ref(index)?.descriptor);
    let (pops, push) = match instruction {
        Nop | Stack(_) | Increment(..) | Goto(_) | Ret(_) | Return(None) | Illegal(_) => (0, None),
        Null | New(_) => (0, Some(Kind::Reference)),
        // A return address is no reference to the collector.
        Int(_) | Jsr(_) => (0, Some(Kind::Int)),
        Long(_) => (0, Some(Kind::Long)),
        Float(_) => (0, Some(Kind::Float)),
        Double(_) => (0, Some(Kind::Double)),
        Constant(index) | WideConstant(index) => (0, Some(constant_kind(file.constant(index)?)?)),
        Load(kind, _) => (0, Some(kind)),
        Store(kind, _) | Return(Some(kind)) => (kind.slots(), None),
        ArrayLoad(kind) => (2, Some(kind)),
        ArrayStore(kind) => (2 + kind.slots(), None),
        Binary(operator, kind) => (kind.slots() + if operator.is_shift() { 1 } else { kind.slots() }, Some(kind)),
        Negate(kind) => (kind.slots(), Some(kind)),
        Convert(from, to) => (from.slots(), Some(to)),
        Compare(kind, _) => (2 * kind.slots(), Some(Kind::Int)),
        If(..) | IfNull(..) | Switch(_) | Throw | MonitorEnter | MonitorExit => (1, None),
        IfInts(..) | IfReferences(..) => (2, None),
        GetStatic(index) => (0, Some(field(index)?)),
        PutStatic(index) => (field(index)?.slots(), None),
        GetField(index) => (1, Some(field(index)?)),
        PutField(index) => (1 + field(index)?.slots(), None),
        Invoke(kind, index) => {
            let method = match file.constant(index)? {
                crate::classfile::Constant::InvokeDynamic(site) => site.descriptor,
                _ => file.member_ref(index)?.descriptor,
            };
            let receiver = !matches!(kind, InvokeKind::Static | InvokeKind::Dynamic);
            let mut parameters = descriptor::parameters(method);
            let slots: usize = parameters.by_ref().map(|(kind, _)| usize::from(kind.slots())).sum();
            (u16::try_from(slots + usize::from(receiver)).ok()?, descriptor::kind(parameters.return_type()))
        }
        NewArray(_) | NewReferenceArray(_) | CheckCast(_) => (1, Some(Kind::Reference)),
        NewMultiArray(_, dimensions) => (dimensions.into(), Some(Kind::Reference)),
        ArrayLength | InstanceOf(_) => (1, Some(Kind::Int)),
    };
    Some(Effect { pops, push: push.map(Kind::computational) })
}

fn constant_kind(constant: Constant<'_>) -> Option<Kind> {
    Some(match constant {
        Constant::Integer(_) => Kind::Int,
        Constant::Float(_) => Kind::Float,
        Constant::Long(_) => Kind::Long,
        Constant::Double(_) => Kind::Double,
        Constant::Dynamic(site) => descriptor::kind(site.descriptor)?,
        _ => Kind::Reference,
    })
}
