//! Verifying a class (JVMS §4.10): which verifier judges it, and the state that both work on.

use foldhash::HashMap;

use super::Classes;
use super::fault::{Checked, Fault};
use super::frame::Frame;
use super::operands::Signature;
use super::stack_map::StackMap;
use super::types::{Names, Reference, Type};
use crate::classfile::{ClassFile, Code, CodeFault, Instruction, LinkageError, Method, Text, descriptor, opcode};

/// How many slots may be compared or copied for one class: about a second's work.
const WORK_LIMIT: usize = 1 << 29;
/// Keeping a slot counts as this many, which bounds the memory to 128 MiB.
pub(super) const COST_OF_KEEPING: usize = 32;

/// Verifies the methods of a loaded class, whose class file is `file`. Supertypes are the caller's to verify first.
pub fn verify<C: Classes>(file: &ClassFile, class: C::Class, classes: &mut C) -> Result<(), C::Error> {
    let Some((method, code)) = file.methods().find_map(|method| Some((method, method.code()?))) else { return Ok(()) };
    let mut verifier = Verifier::new(file, class, classes, method, code);
    let major = file.version().major;
    let mut outcome = verifier.all_methods(major < 50);
    if let Err((first, false)) = &outcome
        && major == 50
    {
        // The inference verifier's verdict stands, but the type checker says better what is wrong.
        outcome = verifier
            .all_methods(true)
            .map_err(|(second, _)| (if second.kind == first.kind { first.clone() } else { second }, true));
    }
    outcome.map_err(|(error, _)| verifier.load_error.take().unwrap_or_else(|| error.into()))
}

/// What starts at a pc.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Start {
    Nothing,
    Instruction,
    New,
}

pub(super) struct Verifier<'a, C: Classes> {
    pub file: &'a ClassFile,
    pub class: C::Class,
    pub classes: &'a mut C,
    pub this: Reference,
    pub names: Names<'a>,
    /// Whether this is the inference verifier, whose rules differ a little.
    pub inferring: bool,
    /// By pool index, one more than the place in `signatures`; 0 if it has not been needed.
    pub resolved: Vec<u16>,
    pub signatures: Vec<Signature>,
    pub parameters: Vec<Type>,
    /// The classes loaded so far.
    pub loaded: HashMap<Reference, C::Class>,
    /// Why a class could not be loaded. It takes the place of the fault that is then on its way out.
    pub load_error: Option<C::Error>,
    work: usize,

    pub method: Method<'a>,
    pub code: Code<'a>,
    /// `Top` if the method is void.
    pub result: Type,
    pub starts: Vec<Start>,
    pub stack_map: StackMap,
    pub pc: Option<u32>,
    pub frame: Frame,
    /// Changes whenever the locals of `frame` do.
    pub locals_version: u64,
    /// A pc at which to keep the frame for a message, and that frame.
    watched: Option<u32>,
    snapshot: Option<Frame>,
}

impl<'a, C: Classes> Verifier<'a, C> {
    fn new(file: &'a ClassFile, class: C::Class, classes: &'a mut C, method: Method<'a>, code: Code<'a>) -> Self {
        let constants = usize::from(file.constant_count());
        let mut names = Names::with_capacity(constants / 6);
        // A hidden class is not the class that its name stands for. No name in the pool has a dot.
        let this = match file.hidden {
            true => names.copied_class(Text::from_bytes(&[file.name().as_bytes(), b".hidden"].concat())),
            false => names.class(file.name()),
        };
        Verifier {
            file,
            class,
            classes,
            this,
            names,
            inferring: false,
            resolved: vec![0; constants],
            signatures: Vec::with_capacity(constants / 3),
            parameters: Vec::with_capacity(constants / 4),
            loaded: HashMap::default(),
            load_error: None,
            work: 0,
            method,
            code,
            result: Type::Top,
            starts: Vec::new(),
            stack_map: StackMap::default(),
            pc: None,
            frame: Frame::default(),
            locals_version: 0,
            watched: None,
            snapshot: None,
        }
    }

    /// An error comes with whether it is final.
    fn all_methods(&mut self, inferring: bool) -> Result<(), (LinkageError, bool)> {
        self.inferring = inferring;
        // HotSpot orders methods by the addresses of their names, which puts initializers first, and infers backwards.
        let mut methods: Vec<_> = self.file.methods().collect();
        methods.sort_by_cached_key(|method| !method.name().starts_with("<"));
        if inferring {
            methods.reverse();
        }
        for method in methods {
            let Some(code) = method.code() else { continue };
            (self.method, self.code) = (method, code);
            if let Err(fault) = self.one_method() {
                let is_final = fault.is_final;
                return Err((self.explain(*fault), is_final));
            }
        }
        Ok(())
    }

    fn one_method(&mut self) -> Checked {
        self.enter_method()?;
        if self.inferring { self.infer() } else { self.type_check() }
    }

    /// Sets up the first frame, and finds where the instructions start.
    fn enter_method(&mut self) -> Checked {
        let frame = &mut self.frame;
        frame.locals.clear();
        frame.stack.clear();
        frame.this_uninitialized = self.method.name() == "<init>" && self.this != Reference::OBJECT;
        if !self.method.flags().is_static() {
            frame.locals.push(if frame.this_uninitialized { Type::UninitializedThis } else { Type::Object(self.this) });
        }
        let mut parameters = descriptor::parameters(self.method.descriptor());
        for (_, parameter) in &mut parameters {
            frame.locals.extend(self.names.field_type(parameter).slots());
        }
        self.result = self.names.field_type(parameters.return_type());

        self.starts.clear();
        self.starts.resize(self.code.bytecode.len(), Start::Nothing);
        for (pc, instruction) in self.code.instructions() {
            self.starts[pc as usize] = match instruction {
                Instruction::New(_) => Start::New,
                // HotSpot finds a bad array type only when it gets there.
                Instruction::Illegal(opcode) if opcode != opcode::NEWARRAY => {
                    self.pc = Some(pc);
                    return Err(Fault::new("4.9.1", "Bad instruction"));
                }
                _ => Start::Instruction,
            };
        }
        self.pc = None;
        self.spend(self.method.descriptor().len())
    }

    pub fn starts_instruction(&self, pc: u32) -> bool {
        self.starts.get(pc as usize).is_some_and(|&start| start != Start::Nothing)
    }

    /// Whether a range of code may end at `pc`.
    pub fn ends_instruction(&self, pc: u32) -> bool {
        pc as usize == self.starts.len() || self.starts_instruction(pc)
    }

    /// Moves on to the instruction at `pc`.
    #[inline]
    pub fn arrive(&mut self, pc: u32) {
        self.pc = Some(pc);
        if self.watched == self.pc {
            self.snapshot = Some(self.frame.clone());
        }
    }

    /// Counts work that the size of the class file does not bound.
    #[inline]
    pub fn spend(&mut self, work: usize) -> Checked {
        self.work += work;
        if self.work > WORK_LIMIT {
            return Err(
                Fault::new("", "Class is too complex to verify: the limit on the verifier's work is reached").finally()
            );
        }
        Ok(())
    }

    #[cold]
    fn explain(&mut self, fault: Fault) -> LinkageError {
        let pc = self.pc;
        if pc.is_some() && !fault.is_final {
            // The instruction has changed the frame by now. Going through again spares valid code a copy at each step.
            let work = std::mem::take(&mut self.work);
            self.watched = pc;
            let _ = self.one_method();
            (self.watched, self.work) = (None, work);
        }
        let pcs: Vec<u32> = self.code.instructions().map(|(pc, _)| pc).collect();
        let around =
            pc.and_then(|pc| pcs.binary_search(&pc).ok()).map(|at| at.saturating_sub(3)..pcs.len().min(at + 3));
        let listing =
            pcs[around.unwrap_or(0..0)].iter().map(|&pc| (pc, self.file.instruction_text(self.code.bytecode, pc)));
        let code = CodeFault {
            method: format!("{}.{}{}", self.file.name(), self.method.name(), self.method.descriptor()),
            pc,
            reason: fault.reason,
            listing: listing.collect(),
            found: self.snapshot.take().map(|frame| frame.show(&self.names)),
            expected: fault.expected.map(|frame| frame.show(&self.names)),
        };
        LinkageError {
            code: Some(Box::new(code)),
            ..LinkageError::new(fault.kind, fault.message).citing(fault.section)
        }
    }
}
