//! Which allocation sites of a method make objects that cannot outlive its call.
//!
//! The method is interpreted with a set of [`Sites`] in each slot, and so is each callee that is given one of their
//! objects. What the objects' fields hold is recorded for the whole call, whatever the order. Rounds are repeated
//! until one learns nothing. Callees may be unverified: if they are wrong they never run.

use std::rc::Rc;

use foldhash::HashMap;

use super::sites::Sites;
use super::targets::{self, Known, Unknown};
use crate::Kind;
use crate::classfile::{Instruction, InvokeKind, Text};
use crate::vm::meta::{ClassRef, MethodId, MethodRef};
use crate::vm::runtime::Env;
use crate::vm::translate::Graph;

/// How many calls deep an object is followed.
const MAX_DEPTH: usize = 8;
/// The most bytes of code, and the most exception handlers, of a method that is looked into.
const MAX_CODE: usize = 8000;
const MAX_HANDLERS: usize = 64;
/// The work of one analysis: a unit for each instruction or edge, and for every `SLOTS_PER_UNIT` slots that it copies.
const BUDGET: usize = 100_000;
const SLOTS_PER_UNIT: usize = 32;

/// What to assume of a class that is not loaded yet.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unloaded {
    /// Sound: whatever escapes, the findings say so.
    LetsEscape,
    /// Finds the sites that will escape whatever is loaded later.
    IsHarmless,
}

pub struct Findings {
    pub escaping: Sites,
    /// For each site, those whose objects may be stored in its own.
    pub holds: Vec<Sites>,
    /// Whether it met a class that is not loaded.
    pub is_provisional: bool,
}

/// The pcs and instructions of a method's allocation sites.
pub fn sites_of(method: MethodRef) -> impl Iterator<Item = (u32, Instruction<'static>)> {
    let allocates = |(_, instruction): &(u32, Instruction<'_>)| {
        matches!(instruction, Instruction::New(_) | Instruction::NewArray(_) | Instruction::NewReferenceArray(_))
    };
    method.declared.code().into_iter().flat_map(|code| code.instructions()).filter(allocates).take(Sites::LIMIT)
}

/// Analyses a method, given that some of its sites escape.
pub fn analyse(env: &mut Env, method: MethodRef, escaping: Sites, unloaded: Unloaded) -> Findings {
    let (sites, fields, graphs, results) = Default::default();
    let (is_provisional, has_learnt, budget) = (false, true, BUDGET);
    let mut analysis =
        Analysis { env, unloaded, is_provisional, sites, escaping, fields, has_learnt, graphs, results, budget };
    for (pc, instruction) in sites_of(method) {
        analysis.add_site(method.class(), pc, instruction);
    }
    if analysis.settle(method).is_none() {
        analysis.escaping = Sites::ALL;
    }
    let mut holds = vec![Sites::NONE; analysis.sites.len()];
    analysis.fields.iter().for_each(|(&(site, _), &held)| holds[site] |= held & Sites::ALL);
    Findings { escaping: analysis.escaping, holds, is_provisional: analysis.is_provisional }
}

struct Site {
    pc: u32,
    /// The class of an instance.
    class: Known<ClassRef>,
}

/// A field by its name alone. All the elements of an array count as one field.
type Field = Option<Text<'static>>;

/// Each method that gives an `Option` gives `None` once the budget is spent.
struct Analysis<'a> {
    env: &'a mut Env,
    unloaded: Unloaded,
    is_provisional: bool,
    sites: Vec<Site>,
    escaping: Sites,
    fields: HashMap<(usize, Field), Sites>,
    /// Whether this round has added to `escaping` or `fields`.
    has_learnt: bool,
    graphs: HashMap<u64, Option<Rc<Graph<'static>>>>,
    /// What the calls of this round return, by method, depth and arguments.
    results: HashMap<(u64, usize, Vec<Sites>), Sites>,
    budget: usize,
}

impl Analysis<'_> {
    fn add_site(&mut self, from: ClassRef, pc: u32, instruction: Instruction<'_>) {
        let (own, mut class) = (Sites::of(self.sites.len()), Err(Unknown::Never));
        if let Instruction::New(index) = instruction {
            // The collector must be able to find an object with a finalizer or a referent.
            let is_plain = |class: ClassRef| !class.has_finalizer && class.strength.is_none();
            class = targets::class(self.env, from, index).and_then(|c| is_plain(c).then_some(c).ok_or(Unknown::Never));
            if let Err(unknown) = class {
                self.lose_track(own, unknown);
            }
        }
        self.sites.push(Site { pc, class });
    }

    fn settle(&mut self, method: MethodRef) -> Option<()> {
        let graph = self.graph(method)??;
        let slots = |kind: Kind| std::iter::repeat_n(from_elsewhere(kind), kind.slots().into());
        let arguments: Vec<_> = method.argument_kinds().flat_map(slots).collect();
        while std::mem::take(&mut self.has_learnt) {
            self.results.clear();
            let returned = self.interpret(method, &graph, &arguments, 0)?;
            self.escape(returned);
            let exposed = self.fields.iter().filter(|((site, _), _)| self.escaping.has(*site)).map(|(_, &held)| held);
            self.escape(exposed.collect());
        }
        Some(())
    }

    /// A method's flow graph, unless it has no code or is too involved to look into.
    fn graph(&mut self, method: MethodRef) -> Option<Option<Rc<Graph<'static>>>> {
        let MethodId(id) = method.id();
        if let Some(graph) = self.graphs.get(&id) {
            return Some(graph.clone());
        }
        let code = method.declared.code();
        let code = code.filter(|code| code.bytecode.len() <= MAX_CODE && code.handlers().len() <= MAX_HANDLERS);
        self.spend(code.as_ref().map_or(0, |code| code.bytecode.len()))?;
        // Subroutines can make a graph far larger than its code.
        let code = code.filter(|code| !code.instructions().any(|(_, i)| matches!(i, Instruction::Jsr(_))));
        let graph = code.and_then(|code| Graph::new(method.declared.class(), &code).ok()).map(Rc::new);
        self.graphs.insert(id, graph.clone());
        Some(graph)
    }

    /// Follows every path through a method, and gives what it may return.
    fn interpret(&mut self, method: MethodRef, graph: &Graph<'_>, arguments: &[Sites], depth: usize) -> Option<Sites> {
        self.spend(graph.nodes.len())?;
        if method.flags.is_synchronized() && !method.is_static() {
            self.escape(arguments.first().copied().unwrap_or_default());
        }
        let locals = graph.used_locals().max(arguments.len());
        let cost = 1 + (locals + usize::from(graph.max_depth)) / SLOTS_PER_UNIT;
        let mut entry = arguments.to_vec();
        entry.resize(locals, Sites::NONE);

        // A frame is its locals, then its operands.
        let mut before: Vec<Option<Vec<Sites>>> = vec![None; graph.nodes.len()];
        let (mut arriving, mut returned) = (vec![(0, entry)], Sites::NONE);
        while let Some((node, frame)) = arriving.pop() {
            let Some(mut frame) = merge(&mut before[node as usize], frame) else { continue };
            let waiting = arriving.len();
            let caught = || [&frame[..locals], &[Sites::ELSEWHERE]].concat();
            arriving.extend(graph.catchers(node).map(|handler| (handler, caught())));
            returned |= self.step(method, graph, node, &mut frame, depth)?;
            let mut next = Vec::new();
            graph.jumps(node, |target| next.push(target));
            next.extend(graph.step(node).instruction.falls_through().then(|| graph.next(node)));
            self.spend(cost * (1 + arriving.len() - waiting + next.len()))?;
            arriving.extend(next.into_iter().map(|target| (target, frame.clone())));
        }
        Some(returned)
    }

    /// Takes a frame past one instruction, and gives what that returns from the method.
    fn step(
        &mut self,
        method: MethodRef,
        graph: &Graph<'_>,
        node: u32,
        frame: &mut Vec<Sites>,
        depth: usize,
    ) -> Option<Sites> {
        use Instruction::*;
        let step = graph.step(node);
        if let Stack(shuffle) = step.instruction {
            let (pops, pushes) = shuffle.effect();
            let popped = frame.split_off(frame.len() - pops);
            frame.extend(pushes.iter().map(|&source| popped[source]));
            return Some(Sites::NONE);
        }
        let operands = frame.split_off(frame.len() - usize::from(step.effect.pops));
        let field = |index| method.declared.class().member_ref(index).map(|member| member.name);
        let mut result = Sites::ELSEWHERE;
        match step.instruction {
            Return(Some(Kind::Reference)) => return Some(operands[0]),
            Null => result = Sites::NONE,
            Load(_, local) => result = frame[usize::from(local)],
            Store(_, local) => frame[local.into()..][..operands.len()].copy_from_slice(&operands),
            CheckCast(_) => result = operands[0],
            New(_) | NewArray(_) | NewReferenceArray(_) if depth == 0 => {
                let site = self.sites.iter().position(|site| site.pc == step.pc);
                result = site.filter(|&site| !self.escaping.has(site)).map_or(result, Sites::of);
            }
            GetField(index) => result = self.load(operands[0], field(index)),
            ArrayLoad(_) => result = self.load(operands[0], None),
            PutField(index) => self.store(operands[0], field(index), operands[1]),
            ArrayStore(_) => self.store(operands[0], None, operands[2]),
            PutStatic(_) | Throw | MonitorEnter | MonitorExit => self.escape(operands[0]),
            Invoke(kind, index) => result = self.invoke(method.class(), (kind, index), operands, depth)?,
            _ => {}
        }
        if let Some(kind) = step.effect.push {
            let value = if kind == Kind::Reference { result } else { Sites::NONE };
            frame.extend(std::iter::repeat_n(value, kind.slots().into()));
        }
        Some(Sites::NONE)
    }

    fn load(&self, holders: Sites, field: Field) -> Sites {
        let held: Sites = holders.iter().filter_map(|site| self.fields.get(&(site, field)).copied()).collect();
        // Anyone may have stored anything in an object that has escaped.
        let is_open = (holders | held).meets(self.escaping | Sites::ELSEWHERE);
        (held - self.escaping) | if is_open { Sites::ELSEWHERE } else { Sites::NONE }
    }

    fn store(&mut self, holders: Sites, field: Field, value: Sites) {
        if holders.meets(Sites::ELSEWHERE) {
            self.escape(value);
        }
        for site in holders.iter() {
            let held = self.fields.entry((site, field)).or_default();
            self.has_learnt |= value - *held != Sites::NONE;
            *held |= value;
        }
    }

    /// Follows a call into the method that each of its possible receivers selects.
    fn invoke(
        &mut self,
        from: ClassRef,
        call: (InvokeKind, u16),
        arguments: Vec<Sites>,
        depth: usize,
    ) -> Option<Sites> {
        if !arguments.iter().any(|argument| argument.meets(Sites::ALL)) {
            return Some(Sites::ELSEWHERE);
        }
        if !matches!(call.0, InvokeKind::Virtual | InvokeKind::Interface) {
            let target = targets::method(self.env, from, call, None);
            return self.call(target, arguments, depth + 1);
        }
        let (receivers, mut result) = (arguments[0], Sites::NONE);
        for site in receivers.iter().map(Some).chain(receivers.meets(Sites::ELSEWHERE).then_some(None)) {
            let class = site.map(|site| self.sites[site].class).transpose();
            let target = class.and_then(|class| targets::method(self.env, from, call, class));
            let narrowed = [&[site.map_or(Sites::ELSEWHERE, Sites::of)], &arguments[1..]].concat();
            result |= self.call(target, narrowed, depth + 1)?;
        }
        Some(result)
    }

    fn call(&mut self, target: Known<MethodRef>, arguments: Vec<Sites>, depth: usize) -> Option<Sites> {
        self.spend(1)?;
        let graph = match target {
            Ok(method) if depth <= MAX_DEPTH => self.graph(method)?,
            _ => None,
        };
        let (Ok(method), Some(graph)) = (target, graph) else {
            return Some(self.lose_track(arguments.into_iter().collect(), target.err().unwrap_or(Unknown::Never)));
        };
        let key = (method.id().0, depth, arguments);
        if let Some(&result) = self.results.get(&key) {
            return Some(result);
        }
        let result = self.interpret(method, &graph, &key.2, depth)?;
        self.results.insert(key, result);
        Some(result)
    }

    /// Hands objects to code that is not known, and gives what that may return.
    fn lose_track(&mut self, objects: Sites, why: Unknown) -> Sites {
        self.is_provisional |= why == Unknown::NotYet;
        if why == Unknown::NotYet && self.unloaded == Unloaded::IsHarmless {
            return Sites::NONE;
        }
        self.escape(objects);
        Sites::ELSEWHERE
    }

    fn escape(&mut self, objects: Sites) {
        let new = (objects & Sites::ALL) - self.escaping;
        self.has_learnt |= new != Sites::NONE;
        self.escaping |= new;
    }

    fn spend(&mut self, work: usize) -> Option<()> {
        self.budget = self.budget.checked_sub(work)?;
        Some(())
    }
}

fn from_elsewhere(kind: Kind) -> Sites {
    if kind == Kind::Reference { Sites::ELSEWHERE } else { Sites::NONE }
}

/// Adds a frame to what is known before a node, and gives the sum if that is news.
fn merge(known: &mut Option<Vec<Sites>>, mut frame: Vec<Sites>) -> Option<Vec<Sites>> {
    if let Some(known) = known {
        frame.iter_mut().zip(&*known).for_each(|(slot, &earlier)| *slot |= earlier);
        if frame == *known {
            return None;
        }
    }
    Some(known.insert(frame).clone())
}
