//! The areas that each thread has for itself.

use super::assert_breaks;
use crate::areas::{Local, NativeStack, PcRegister, SimpleMethod, Slot, StackOverflowError, VmStack};
use crate::memory::Ref;
use crate::{Kind, Rule};

const MAIN: SimpleMethod = SimpleMethod::new("main", 3, 4, &[0, 3]);
const CALLEE: SimpleMethod = SimpleMethod::new("callee", 3, 1, &[0]);
const NATIVE: SimpleMethod = SimpleMethod::native("native");

fn in_main(arguments: &[Slot]) -> VmStack<SimpleMethod<'static>> {
    let mut stack = VmStack::new(200);
    stack.push_entry_frame(MAIN, arguments).unwrap().unwrap();
    stack
}

#[test]
fn the_pc_is_at_an_instruction_of_the_current_method() {
    let mut pc = PcRegister::new();
    assert_eq!((pc.check(None), pc.check(Some(NATIVE))), (Ok(()), Ok(())));
    assert_breaks!(Rule::PcInCurrentMethod, pc.check(Some(MAIN)));
    pc.set(MAIN, 1);
    assert_breaks!(Rule::PcAtInstruction, pc.check(Some(MAIN)));
    assert_breaks!(Rule::PcInCurrentMethod, pc.check(Some(CALLEE)));
    assert_breaks!(Rule::PcUndefinedInNative, pc.check(Some(NATIVE)));
}

#[test]
fn arguments_move_into_the_callee() {
    let mut stack = in_main(&[Slot::Float(1.5)]);
    [Slot::Int(1), Slot::Long(-2), Slot::Reference(Ref(3))].into_iter().for_each(|value| stack.push(value).unwrap());
    assert_breaks!(Rule::VmStackArguments, stack.push_frame(CALLEE, 5, 2, 9));
    assert_breaks!(Rule::VmStackArguments, stack.push_frame(CALLEE, 3, 4, 9));
    assert_breaks!(Rule::VmStackFramePerCall, stack.push_frame(NATIVE, 6, 1, 9));
    stack.push_frame(CALLEE, 4, 3, 9).unwrap().unwrap();
    insta::assert_snapshot!(stack, @r"
    VM stack: 136 of 200 bytes
      callee: locals [long -2, @3], operands []
      main: locals [float 1.5, unset, unset], operands [int 1]
    ");
    assert_eq!((stack.pop_frame(), stack.depth()), (Ok(Some(9)), 1));
    assert_breaks!(Rule::VmStackSetBeforeUse, stack.read(6, Kind::Reference));
    assert_eq!(stack.pop_frame(), Ok(None));
    assert_breaks!(Rule::VmStackFramePerCall, stack.pop_frame());
}

#[test]
fn slots_keep_their_types_and_bounds() {
    let mut stack = in_main(&[Slot::Int(-1)]);
    assert_eq!(stack.read(0, Kind::Byte), Ok(0xffff_ffff));
    assert_breaks!(Rule::VmStackTyped, stack.read(0, Kind::Reference));
    assert_breaks!(Rule::VmStackBounds, stack.read(7, Kind::Int));
    assert_breaks!(Rule::VmStackBounds, stack.write(2, Kind::Long, 0));
    assert_breaks!(Rule::VmStackBounds, stack.pop(Kind::Int));
    assert_breaks!(Rule::VmStackBounds, stack.set_depth(5));
    stack.set_local(1, Slot::ReturnAddress(2)).unwrap();
    assert_breaks!(Rule::VmStackReturnAddress, stack.check());
}

#[test]
fn overwriting_a_half_spoils_the_other() {
    for (written, spoilt) in [(0, 1), (1, 0)] {
        let mut stack = in_main(&[Slot::Long(1)]);
        assert_breaks!(Rule::VmStackTwoSlots, stack.read(1, Kind::Int));
        stack.write(written, Kind::Int, 0).unwrap();
        assert_eq!((stack.slot(spoilt), stack.check()), (Ok(Slot::Unset), Ok(())));
    }
    let mut stack = in_main(&[]);
    stack.push(Slot::Double(1.0)).unwrap();
    assert_breaks!(Rule::VmStackTwoSlots, stack.set_depth(1));
    stack.set_slot(4, Slot::Int(0)).unwrap();
    assert_breaks!(Rule::VmStackTwoSlots, stack.check());
}

#[test]
fn a_root_map_moves_what_it_names_and_kills_the_rest() {
    let mut stack = in_main(&[Slot::Reference(Ref(1)), Slot::Reference(Ref(2)), Slot::Int(0)]);
    stack.visit_frame(0, |slot| slot == 0, &mut |object| Ref(object.0 + 10)).unwrap();
    assert_eq!(stack.read(0, Kind::Reference), Ok(11));
    assert_breaks!(Rule::VmStackSetBeforeUse, stack.read(1, Kind::Reference));
    assert_breaks!(Rule::VmStackRootMap, stack.visit_frame(0, |slot| slot == 2, &mut |object| object));
}

#[test]
fn frames_of_both_sorts_count_against_a_merged_stack() {
    let mut stack = in_main(&[]);
    assert_eq!((stack.charge_native(121), stack.charge_native(120)), (Err(StackOverflowError), Ok(())));
    assert_eq!((stack.push_entry_frame(CALLEE, &[]), stack.check()), (Ok(Err(StackOverflowError)), Ok(())));
    stack.set_limit(199);
    assert_breaks!(Rule::VmStackLimit, stack.check());
}

#[test]
fn a_separate_native_stack_has_its_own_limit() {
    let mut stack = NativeStack::separate(64);
    assert_eq!((stack.push_frame(NATIVE, 0), stack.push_frame(NATIVE, 0)), (Ok(()), Err(StackOverflowError)));
    assert_eq!((stack.merged_bytes(), stack.check(0)), (0, Ok(())));
    stack.set_limit(63);
    assert_breaks!(Rule::NativeStackLimit, stack.check(0));
}

#[test]
fn native_calls_and_calls_back_nest() {
    let mut stack = NativeStack::merged();
    let outer = stack.mark();
    stack.root(Ref(1));
    stack.push_frame(NATIVE, 1).unwrap();
    assert_breaks!(Rule::NativeStackNested, stack.release(outer));
    assert_breaks!(Rule::NativeStackNested, stack.check(2));
    stack.begin_call(1);
    assert_eq!((stack.check(2), stack.current_method(2), stack.current_method(1)), (Ok(()), None, Some(NATIVE)));
    assert_breaks!(Rule::NativeStackNested, stack.pop_frame());
    assert_breaks!(Rule::NativeStackNested, stack.end_call(2));
    assert_eq!((stack.end_call(1), stack.pop_frame(), stack.release(outer)), (Ok(()), Ok(()), Ok(())));
    stack.push_frame(MAIN, 1).unwrap();
    assert_breaks!(Rule::NativeStackNativeOnly, stack.check(1));
}

#[test]
fn a_released_local_is_caught_even_when_its_place_is_taken() {
    let mut stack = NativeStack::<SimpleMethod>::merged();
    let (scope, stale) = (stack.mark(), stack.root(Ref(1)));
    stack.release(scope).unwrap();
    let fresh = stack.root(Ref(2));
    assert_breaks!(Rule::NativeStackLiveLocal, stack.get(stale));
    assert_eq!((stack.get(fresh), stack.get(Local::NULL)), (Ok(Ref(2)), Ok(Ref::NULL)));
}
