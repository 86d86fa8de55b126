//! A small runtime on the optimized heap: `cargo run --no-default-features --example calculator`.
//!
//! It takes derivatives of an expression. They are trees of heap objects that share their parts, and the old ones
//! become garbage. Pass `--stress` to collect before every allocation and check the heap each time.

use std::error::Error;

use jvmem::gc::Config;
use jvmem::gc::managed::{Any, Class, Gc, Managed, Root, Thread};
use jvmem::memory::AllocationError;

jvmem::record! {
    struct Number { value: f64 }
    struct Variable {}
    /// A sum or a product of two expressions.
    struct Operation { is_product: bool, left: Any, right: Any }
}

/// An expression that stays alive, wherever the collector moves it.
type Expression<'t> = Root<'t, Any>;

struct Calculator<'a, 't> {
    thread: &'a mut Thread<'t>,
    numbers: Class<'t, Number>,
    variables: Class<'t, Variable>,
    operations: Class<'t, Operation>,
}

impl<'t> Calculator<'_, 't> {
    fn number(&mut self, value: f64) -> Result<Expression<'t>, AllocationError> {
        let result = self.thread.root();
        let number = self.thread.allocate(self.numbers)?;
        number.set(Number::value, value);
        result.set(Some(number.erase()));
        Ok(result)
    }

    fn variable(&mut self) -> Result<Expression<'t>, AllocationError> {
        let result = self.thread.root();
        result.set(Some(self.thread.allocate(self.variables)?.erase()));
        Ok(result)
    }

    fn combine(&mut self, is_product: bool, parts: [&Expression; 2]) -> Result<Expression<'t>, AllocationError> {
        let result = self.thread.root();
        // This may move both parts, so they are read from their roots afterwards. Nothing else would compile.
        let operation = self.thread.allocate(self.operations)?;
        operation.set(Operation::is_product, is_product);
        operation.set(Operation::left, parts[0].get(operation.view()));
        operation.set(Operation::right, parts[1].get(operation.view()));
        result.set(Some(operation.erase()));
        Ok(result)
    }

    fn derive(&mut self, expression: &Expression) -> Result<Expression<'t>, AllocationError> {
        let object = expression.get(self.thread.view()).expect("an expression is not null");
        let Some(operation) = object.downcast(self.operations) else {
            return self.number(if object.downcast(self.variables).is_some() { 1.0 } else { 0.0 });
        };
        let (is_product, left, right) = (operation.get(Operation::is_product), self.thread.root(), self.thread.root());
        left.set(operation.get(Operation::left));
        right.set(operation.get(Operation::right));
        let (mut first, mut second) = (self.derive(&left)?, self.derive(&right)?);
        if is_product {
            (first, second) = (self.combine(true, [&first, &right])?, self.combine(true, [&left, &second])?);
        }
        self.combine(false, [&first, &second])
    }

    /// It allocates nothing, so it needs no roots.
    fn evaluate(&self, expression: Option<Gc<'_, Any>>, x: f64) -> f64 {
        let object = expression.expect("an expression is not null");
        let Some(operation) = object.downcast(self.operations) else {
            return object.downcast(self.numbers).map_or(x, |number| number.get(Number::value));
        };
        let [left, right] = [Operation::left, Operation::right].map(|part| self.evaluate(operation.get(part), x));
        if operation.get(Operation::is_product) { left * right } else { left + right }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let stress = std::env::args().any(|argument| argument == "--stress");
    let heap = Managed::new(Config { max: 128 << 10, verify: stress, ..Config::default() })?.with_stress(stress.into());
    heap.run(|thread| {
        let (numbers, variables, operations) = (thread.class(), thread.class(), thread.class());
        let mut calculator = Calculator { thread, numbers, variables, operations };
        let (x, mut expression) = (calculator.variable()?, calculator.number(1.0)?);
        for _ in 0..5 {
            expression = calculator.combine(true, [&expression, &x])?;
        }
        for order in 1..=4 {
            expression = calculator.derive(&expression)?;
            let value = calculator.evaluate(expression.get(calculator.thread.view()), 2.0);
            println!("derivative {order} of x^5 at 2 is {value}");
        }
        println!("{:?}", calculator.thread.usage());
        Ok(())
    })
}
