//! What a program is made from. Every plan is valid, so any part may be cut from one.

use arbitrary::{Arbitrary, Result, Unstructured};

/// Decides the details of one part of a plan. Each part has its own, so cutting one leaves the others as they were.
pub(super) type Dice = u16;

/// Steps, one after the other.
pub(super) type Block = Vec<Step>;

/// A few instructions, and the blocks between them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Step {
    pub action: Action,
    pub dice: Dice,
    pub blocks: Vec<Block>,
}

macro_rules! actions {
    ($($name:ident $weight:literal $blocks:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Action { $($name),* }

        /// Each action, how often it is drawn, and how many blocks it has.
        const ACTIONS: &[(Action, u32, usize)] = &[$((Action::$name, $weight, $blocks)),*];
    };
}

actions! {
    Push 40 0, Declare 50 0, Assign 50 0, Increment 14 0, Sink 30 0, Shuffle 50 0,
    Arithmetic 90 0, Convert 30 0, Compare 10 0, Library 8 0,
    Branch 36 2, Switch 8 3, Loop 26 1, Leave 12 0, Subroutine 12 1, Deep 3 1,
    Try 14 2, Throw 8 0, Call 40 0, Dispatch 26 0,
    New 26 1, NewArray 20 0, Nest 8 0, GetField 36 0, PutField 50 0, Link 16 0, GetStatic 14 0, PutStatic 18 0,
    ArrayLoad 30 0, ArrayStore 44 0, Copy 12 0, TypeTest 10 0,
    Monitor 8 1, Intern 6 0, Hash 12 0, Weak 2 1, Direct 1 1, Churn 14 0, Collect 2 0,
    Threads 3 1, Checkpoint 8 0, FailToInitialize 2 0, Overflow 1 0,
}

/// How deep blocks nest.
const NESTING: u32 = 4;

/// The code of a method.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct MethodPlan {
    pub dice: Dice,
    pub body: Block,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct ClassPlan {
    pub dice: Dice,
    pub fields: Vec<Dice>,
    pub initializer: Option<MethodPlan>,
    /// Its own version of the one virtual method.
    pub act: Option<MethodPlan>,
}

/// The outline of a program, which [`Plan::program`] turns into class files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    /// The major version of its class files.
    pub(super) version: u16,
    /// Whether it ends by printing which opcodes it has executed.
    pub(super) is_probed: bool,
    pub(super) dice: Dice,
    pub(super) classes: Vec<ClassPlan>,
    /// Each may call those before it.
    pub(super) methods: Vec<MethodPlan>,
    /// What the other threads run.
    pub(super) work: MethodPlan,
    pub(super) main: MethodPlan,
}

impl<'a> Arbitrary<'a> for Plan {
    fn arbitrary(input: &mut Unstructured<'a>) -> Result<Plan> {
        let class = |input: &mut Unstructured<'a>| {
            Ok(ClassPlan {
                dice: input.arbitrary()?,
                fields: several(input, 1, 6, Unstructured::arbitrary)?,
                initializer: input.ratio(1u8, 3)?.then(|| method(input, 5)).transpose()?,
                act: input.ratio(2u8, 3)?.then(|| method(input, 8)).transpose()?,
            })
        };
        Ok(Plan {
            version: *input.choose(&[52, 52, 50, 49, 49])?,
            is_probed: input.int_in_range(0..=15u8)? == 15,
            dice: input.arbitrary()?,
            main: method(input, 70)?,
            classes: several(input, 1, 3, class)?,
            methods: several(input, 1, 3, |input| method(input, 16))?,
            work: method(input, 14)?,
        })
    }
}

fn several<'a, T>(
    input: &mut Unstructured<'a>,
    least: u8,
    most: u8,
    mut one: impl FnMut(&mut Unstructured<'a>) -> Result<T>,
) -> Result<Vec<T>> {
    (0..input.int_in_range(least..=most)?).map(|_| one(input)).collect()
}

fn method(input: &mut Unstructured<'_>, most: u32) -> Result<MethodPlan> {
    let (dice, steps) = (input.arbitrary()?, input.int_in_range(most / 2..=most)?);
    Ok(MethodPlan { dice, body: block(input, steps, NESTING)? })
}

/// A block of `left` steps, with the nested ones.
fn block(input: &mut Unstructured<'_>, mut left: u32, nesting: u32) -> Result<Block> {
    let mut steps = Block::new();
    while left > 0 && !input.is_empty() {
        let (action, count) = action(input)?;
        let mut step = Step { action, dice: input.arbitrary()?, blocks: Vec::new() };
        left -= 1;
        for _ in 0..count {
            let most = if matches!(action, Action::Loop | Action::Try) { 10 } else { 4 };
            let inner = if nesting == 0 { 0 } else { input.int_in_range(0..=left.min(most))? };
            step.blocks.push(block(input, inner, nesting.saturating_sub(1))?);
            left -= inner;
        }
        steps.push(step);
    }
    Ok(steps)
}

fn action(input: &mut Unstructured<'_>) -> Result<(Action, usize)> {
    let mut drawn = input.int_in_range(0..=ACTIONS.iter().map(|row| row.1).sum::<u32>() - 1)?;
    for &(action, weight, blocks) in ACTIONS {
        match drawn.checked_sub(weight) {
            Some(rest) => drawn = rest,
            None => return Ok((action, blocks)),
        }
    }
    unreachable!("the number is below the sum of the weights")
}
