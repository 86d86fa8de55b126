//! The one table from operations to the code that runs them.
//!
//! Each entry specialises a function of `semantics` for its constants. A machine decides, through [`Dispatch`], how
//! that code is entered: from a loop, or by a tail call from the operation before.
#![allow(unsafe_code)]

use super::semantics::{self as does};
use super::{Exit, HandleFields, Intrinsic, IntrinsicCall, Machine, Next, Operation, Shuffle, Source, Step};
use crate::Kind;
use crate::classfile::{BinaryOp, Condition};
use crate::vm::meta::{CallSite, Class, ExpectedCall, Handler, InterfaceCall, Method, Op, Place, Selector};

/// The code of one entry of the table.
pub trait Perform {
    fn perform<M: Machine>(m: &mut M, op: &Op) -> Step<Next>;
}

/// How a machine enters an operation's code.
pub trait Dispatch {
    fn function<P: Perform>() -> usize;
}

/// Makes an entry. `with` names a reference that the operation's word carries to the code.
macro_rules! entry {
    (|$m:ident, $op:ident| $body:expr) => {
        entry!(word 0, |$m, $op| $body)
    };
    (with $name:ident: $type:ty, |$m:ident, $op:ident| $body:expr) => {
        entry!(word std::ptr::from_ref::<$type>($name).expose_provenance() as u64, |$m, $op| {
            // SAFETY: the word is this reference, stored before the function. What an instruction is linked to
            // lives as long as the instruction's class (see `meta::table`).
            let $name: &'static $type = unsafe { &*std::ptr::with_exposed_provenance($op.word() as usize) };
            $body
        })
    };
    (word $word:expr, |$m:ident, $op:ident| $body:expr) => {{
        struct Entry;
        impl Perform for Entry {
            #[inline(always)]
            fn perform<M: Machine>($m: &mut M, $op: &Op) -> Step<Next> {
                $body
            }
        }
        Handler { function: D::function::<Entry>(), word: $word }
    }};
}

/// Repeats `body` with `NAME` as a constant for each value that `value` can have.
macro_rules! each {
    ($name:ident = $value:expr, bool, $body:expr) => {
        each!(@ $name: bool = $value, [false, true], $body)
    };
    ($name:ident = $value:expr, every kind, $body:expr) => {
        each!($name = $value, Kind[Boolean, Byte, Char, Short, Int, Float, Long, Double, Reference], $body)
    };
    ($name:ident = $value:expr, frame kind, $body:expr) => {
        each!($name = $value.computational(), Kind[Int, Float, Long, Double, Reference], $body)
    };
    ($name:ident = $value:expr, $type:ident[$($variant:ident),*], $body:expr) => {
        each!(@ $name: $type = $value, [$($type::$variant),*], $body)
    };
    (@ $name:ident: $type:ty = $value:expr, [$($constant:expr),*], $body:expr) => {
        match $value {
            $(value if value == $constant => {
                const $name: $type = $constant;
                $body
            })*
            other => unreachable!("the translator makes no operation on {other:?}"),
        }
    };
}

impl Source {
    fn is_constant(self) -> bool {
        self != Source::Slot
    }

    fn word(self) -> u64 {
        if let Source::Constant(bits) = self { bits } else { 0 }
    }
}

impl HandleFields {
    fn word(self) -> u64 {
        u64::from(self.form) | u64::from(self.entry) << 16 | u64::from(self.target) << 32
    }

    #[inline(always)]
    fn of(op: &Op) -> HandleFields {
        HandleFields { form: op.word() as u16, entry: (op.word() >> 16) as u16, target: (op.word() >> 32) as u16 }
    }
}

/// The handler that makes machine `D` do an operation.
#[rustfmt::skip]
pub fn compile<D: Dispatch>(operation: Operation) -> Handler {
    match operation {
        Operation::Nop => entry!(|_m, _op| Ok(Next::Following)),
        Operation::Unlinked => entry!(|_m, _op| Err(Exit::Link)),
        Operation::Leave => entry!(|_m, _op| Err(Exit::Return)),
        Operation::Stop => entry!(|_m, _op| Err(Exit::Stop)),
        Operation::Move(kind) => each!(K = kind, frame kind, entry!(|m, op| does::copy(m, op, K))),
        Operation::MoveTwo => entry!(|m, op| does::copy_two(m, op)),
        Operation::Constant(kind, bits) => {
            each!(K = kind, frame kind, entry!(word bits, |m, op| m.produce(op, K, op.word())))
        }
        Operation::ReturnAddress(pc) => {
            entry!(word pc.into(), |m, op| m.set_return_address(op.a, op.word() as u32).map(|()| Next::Following))
        }
        Operation::Shuffle(Shuffle::Swap) => entry!(|m, op| does::shuffle(m, op, Shuffle::Swap)),
        Operation::Shuffle(Shuffle::Dup { count, under }) => each!(@ COUNT: u8 = count, [1, 2],
            each!(@ UNDER: u8 = under, [0, 1, 2],
                entry!(|m, op| does::shuffle(m, op, Shuffle::Dup { count: COUNT, under: UNDER })))),

        Operation::Binary(operator, kind @ (Kind::Int | Kind::Long), right) => each!(K = kind, Kind[Int, Long],
            each!(O = operator, BinaryOp[Add, Sub, Mul, Div, Rem, And, Or, Xor, Shl, Shr, Ushr],
                each!(C = right.is_constant(), bool, entry!(word right.word(), |m, op| does::binary(m, op, O, K, C))))),
        Operation::Binary(operator, kind, right) => each!(K = kind, Kind[Float, Double],
            each!(O = operator, BinaryOp[Add, Sub, Mul, Div, Rem],
                each!(C = right.is_constant(), bool, entry!(word right.word(), |m, op| does::binary(m, op, O, K, C))))),
        Operation::Negate(kind) => {
            each!(K = kind, Kind[Int, Long, Float, Double], entry!(|m, op| does::negate(m, op, K)))
        }
        Operation::Convert { from: Kind::Int, to } => each!(TO = to, Kind[Byte, Char, Short, Long, Float, Double],
            entry!(|m, op| does::convert(m, op, Kind::Int, TO))),
        Operation::Convert { from, to } => each!(FROM = from, Kind[Long, Float, Double],
            each!(TO = to, Kind[Int, Long, Float, Double], entry!(|m, op| does::convert(m, op, FROM, TO)))),
        Operation::Compare { kind, nan_greater } => each!(K = kind, Kind[Long, Float, Double],
            each!(G = nan_greater, bool, entry!(|m, op| does::compare(m, op, K, G)))),

        Operation::If { condition, kind: Kind::Reference, right, .. } => each!(IF = condition, Condition[Eq, Ne],
            each!(C = right.is_constant(), bool,
                entry!(word right.word(), |m, op| does::branch(m, op, (IF, Kind::Reference, true), C)))),
        Operation::If { condition, kind: kind @ (Kind::Int | Kind::Long), right, .. } => each!(K = kind, Kind[Int, Long],
            each!(IF = condition, Condition[Eq, Ne, Lt, Ge, Gt, Le], each!(C = right.is_constant(), bool,
                entry!(word right.word(), |m, op| does::branch(m, op, (IF, K, true), C))))),
        Operation::If { condition, kind, nan_greater, .. } => each!(K = kind, Kind[Float, Double],
            each!(IF = condition, Condition[Eq, Ne, Lt, Ge, Gt, Le], each!(G = nan_greater, bool,
                entry!(|m, op| does::branch(m, op, (IF, K, G), false))))),
        Operation::Goto => entry!(|m, op| does::jump(m, op.branch())),
        Operation::TableSwitch { low, count } => {
            entry!(word u64::from(low as u32) | u64::from(count) << 32, |m, op| does::table_switch(m, op))
        }
        Operation::LookupSwitch { count } => entry!(word count.into(), |m, op| does::lookup_switch(m, op)),
        Operation::Case(key) => entry!(word u64::from(key as u32), |_m, _op| unreachable!("a case is data")),

        Operation::ArrayLength => entry!(|m, op| does::array_length(m, op)),
        Operation::ArrayLoad(kind) => each!(K = kind, every kind, entry!(|m, op| does::array_load(m, op, K))),
        Operation::ArrayStore(kind) => each!(K = kind, every kind, entry!(|m, op| does::array_store(m, op, K))),
        Operation::GetField { kind, offset, volatile } => each!(K = kind, every kind, each!(V = volatile, bool,
            entry!(word offset.into(), |m, op| does::get_field(m, op, K, V)))),
        Operation::PutField { kind, offset, volatile } => each!(K = kind, every kind, each!(V = volatile, bool,
            entry!(word offset.into(), |m, op| does::put_field(m, op, K, V)))),
        Operation::GetStatic { kind, place, volatile } => each!(K = kind, every kind, each!(V = volatile, bool,
            entry!(with place: Place, |m, op| does::get_static(m, op, place, K, V)))),
        Operation::PutStatic { kind, place, volatile } => each!(K = kind, every kind, each!(V = volatile, bool,
            entry!(with place: Place, |m, op| does::put_static(m, op, place, K, V)))),

        Operation::Mirror(class) => {
            entry!(with class: Class, |m, op| m.produce(op, Kind::Reference, class.mirror.get().0.into()))
        }
        Operation::New(class) => entry!(with class: Class, |m, op| does::new_instance(m, op, class)),
        Operation::NewArray(class) => entry!(with class: Class, |m, op| does::new_array(m, op, class)),
        Operation::SlowAllocate => entry!(|_m, _op| Err(Exit::Allocate)),
        Operation::FrameAllocate => entry!(|_m, _op| Err(Exit::AllocateInFrame)),
        Operation::CheckCast(class) => entry!(with class: Class, |m, op| does::check_cast(m, op, class)),
        Operation::InstanceOf(class) => entry!(with class: Class, |m, op| does::instance_of(m, op, class)),
        Operation::NotAnInstance => entry!(|m, op| m.produce(op, Kind::Int, 0)),

        Operation::InvokeStatic(method) => entry!(with method: Method, |m, op| m.call(op, method)),
        Operation::InvokeDirect(method) => entry!(with method: Method, |m, op| does::invoke_direct(m, op, method)),
        Operation::InvokeVirtual(method) => {
            entry!(with method: Method, |m, op| does::invoke_selected(m, op, method, Selector::Virtual))
        }
        Operation::InvokeInterface(method) => {
            entry!(with method: Method, |m, op| does::invoke_selected(m, op, method, Selector::Interface))
        }
        Operation::InvokeExpected(call) => each!(S = call.resolved.selector, Selector[Virtual, Interface],
            entry!(with call: ExpectedCall, |m, op| does::invoke_expected(m, op, call, S))),
        Operation::InvokeInherited(call) => {
            entry!(with call: InterfaceCall, |m, op| does::invoke_inherited(m, op, call))
        }
        Operation::InitObject => entry!(|m, op| does::init_object(m, op)),
        Operation::InvokeSite(site) => entry!(with site: CallSite, |m, op| does::invoke_site(m, op, site)),
        Operation::InvokeBasic(fields) => {
            entry!(word fields.word(), |m, op| does::invoke_basic(m, op, HandleFields::of(op)))
        }
        Operation::LinkTo { fields, select } => each!(SELECT = select, bool,
            entry!(word fields.word(), |m, op| does::link_to(m, op, HandleFields::of(op), SELECT))),
        Operation::Intrinsic(intrinsic, call) => each!(@ I: Intrinsic = intrinsic, [
                Intrinsic::SquareRoot,
                Intrinsic::GetClass,
                Intrinsic::IdentityHash,
                Intrinsic::CurrentThread,
                Intrinsic::ArrayCopy,
                Intrinsic::Minimum,
                Intrinsic::Maximum,
                Intrinsic::CheckIndex,
                Intrinsic::RequireNonNull,
                Intrinsic::StringLength,
                Intrinsic::StringCharAt,
                Intrinsic::BytesEqual,
                Intrinsic::UnsafeGet(Kind::Byte),
                Intrinsic::UnsafeGet(Kind::Int),
                Intrinsic::UnsafeGet(Kind::Long),
                Intrinsic::UnsafeGet(Kind::Reference),
                Intrinsic::UnsafePut { kind: Kind::Byte, volatile: false },
                Intrinsic::UnsafePut { kind: Kind::Int, volatile: false },
                Intrinsic::UnsafePut { kind: Kind::Reference, volatile: false },
                Intrinsic::UnsafePut { kind: Kind::Reference, volatile: true },
                Intrinsic::UnsafeCompareAndSet(Kind::Int),
                Intrinsic::UnsafeCompareAndSet(Kind::Long),
                Intrinsic::UnsafeCompareAndSet(Kind::Reference)
            ], entry!(with call: IntrinsicCall, |m, op| m.intrinsic(op, I, call))),

        Operation::Return(None) => entry!(|m, _op| m.finish(None)),
        Operation::Return(Some((kind, source))) => each!(K = kind, every kind, each!(C = source.is_constant(), bool,
            entry!(word source.word(), |m, op| does::return_value(m, op, K, C)))),
        Operation::Throw => entry!(|m, op| m.object(op.b).and(Err(Exit::Throw))),
        Operation::MonitorEnter => entry!(|m, op| m.object(op.b).and_then(|object| does::monitor_enter(m, object))),
        Operation::MonitorEnterClass(class) => {
            entry!(with class: Class, |m, op| does::monitor_enter(m, class.mirror.get()))
        }
        Operation::MonitorExit => entry!(|m, op| does::monitor_exit(m, op)),
        Operation::BeforeReturn { synchronized } => {
            each!(S = synchronized, bool, entry!(|m, _op| does::before_return(m, S)))
        }
    }
}
