//! The class files of a plan.

use super::body::Body;
use super::plan::{MethodPlan, Plan};
use super::world::{BROKEN, Callee, Draw, Field, INT, INTERFACES, OBJECT, RUN, Type, World};
use crate::Kind;
use crate::classfile::Instruction::*;
use crate::classfile::write::ClassBuilder;
use crate::classfile::{BinaryOp, Condition, Flags, InvokeKind, StackOp};

const MAIN: &str = "Main";
const CLASS: Flags = Flags(Flags::PUBLIC.0 | Flags::SUPER.0);
const PUBLIC_STATIC: Flags = Flags(Flags::PUBLIC.0 | Flags::STATIC.0);

/// The steps that the main thread may take, and that one call of another method may.
const MAIN_BUDGET: u32 = 1200;
const METHOD_BUDGET: u32 = 120;

/// Every generated class, by name.
pub fn write(plan: &Plan) -> Vec<(String, ClassBuilder)> {
    let mut world = World::new(plan);
    let mut classes = Vec::new();
    for number in 0..plan.classes.len() {
        let (class, cost) = node(plan, &world, number);
        // A call may reach any version, and each may call the one above it.
        world.act.cost += cost;
        classes.push((Type::Node(number).class_name(), class));
    }
    let last = world.classes.iter().filter_map(|class| class.interface).max();
    classes.extend(last.into_iter().flat_map(|last| 0..=last).map(|at| (INTERFACES[at].into(), interface(&world, at))));
    let main = main(plan, &mut world);
    if main.pool.iter().any(|constant| constant.bytes == BROKEN.as_bytes()) {
        classes.push((BROKEN.into(), broken(&world)));
    }
    classes.insert(0, (MAIN.into(), main));
    classes
}

/// Adds a method that has no steps.
fn fixed(
    world: &World,
    class: &mut ClassBuilder,
    head: (Flags, &str, &str),
    locals: &[Type],
    write: impl FnOnce(&mut Body),
) {
    let mut body = Body::new(world, class, 0, locals);
    write(&mut body);
    let code = body.finish();
    class.add_method(head.0, head.1, head.2, Some(code));
}

fn constructor(world: &World, class: &mut ClassBuilder, parent: &str, field: Option<&Field>) {
    let parameter = field.map(|field| field.declared);
    let descriptor = format!("({})V", parameter.map(Type::descriptor).unwrap_or_default());
    let locals: Vec<_> = [Type::Object].into_iter().chain(parameter).collect();
    fixed(world, class, (Flags::PUBLIC, "<init>", &descriptor), &locals, |body| {
        // The field is written first, while `this` is still uninitialised.
        if let Some(field) = field {
            let field = body.field_ref(field);
            body.variables.clone().into_iter().for_each(|variable| body.load(variable));
            body.op(PutField(field), 2, None);
        }
        body.load(body.variables[0]);
        body.invoke(InvokeKind::Special, [parent, "<init>", "()V"], 1, None);
        body.emit(Return(None));
    });
}

/// Adds a generated method, and returns its cost. `start` sets its scope, and may write what comes first.
fn generated(
    (world, class): (&World, &mut ClassBuilder),
    (callee, plan): (&Callee, &MethodPlan),
    this: Option<Type>,
    start: impl FnOnce(&mut Body),
) -> u32 {
    let locals: Vec<_> = this.into_iter().chain(callee.parameters.iter().copied()).chain([Type::Named(RUN)]).collect();
    let mut body = Body::new(world, class, plan.dice, &locals);
    (body.result, body.budget) = (callee.result, METHOD_BUDGET);
    (body.scope.may_throw, body.scope.may_use_statics) = (callee.may_throw, callee.uses_statics);
    start(&mut body);
    body.block(&plan.body);
    if body.draw.chance(70) {
        body.conform(callee.result.as_slice());
    }
    body.return_();
    let is_synchronized = body.draw.chance(12) && !matches!(this, Some(Type::Named(_)));
    let flags = if this.is_some() { Flags::PUBLIC } else { PUBLIC_STATIC };
    let flags = Flags(flags.0 | if is_synchronized { Flags::SYNCHRONIZED.0 } else { 0 });
    let (cost, code) = (body.cost + 1, body.finish());
    class.add_method(flags, &callee.name, &callee.descriptor(), Some(code));
    cost
}

/// A class of objects, and the cost of its version of the virtual method.
fn node(plan: &Plan, world: &World, number: usize) -> (ClassBuilder, u32) {
    let (this, facts, plan) = (Type::Node(number), &world.classes[number], &plan.classes[number]);
    let parent = facts.parent.map_or(Type::Object, Type::Node).class_name();
    let mut class = ClassBuilder::new(world.version, CLASS, &this.class_name(), &parent);
    facts.interface.into_iter().for_each(|interface| class.add_interface(INTERFACES[interface]));
    for field in &facts.fields {
        class.add_field(field.flags, &field.name, &field.declared.descriptor());
    }
    constructor(world, &mut class, &parent, None);
    if let Some(field) = world.first_field(number) {
        constructor(world, &mut class, &parent, Some(field));
        let (name, descriptor) = (format!("get{number}"), format!("(){}", field.declared.descriptor()));
        fixed(world, &mut class, (Flags::PUBLIC, &name, &descriptor), &[this], |body| {
            let index = body.field_ref(field);
            body.load(body.variables[0]);
            body.op(GetField(index), 1, field.declared);
            body.emit(Return(Some(field.declared.kind())));
        });
    }
    if facts.parent.is_none() {
        class.add_interface("java/lang/Cloneable");
        fixed(world, &mut class, (Flags::PUBLIC, "clone", "()Ljava/lang/Object;"), &[this], |body| {
            body.load(body.variables[0]);
            body.invoke(InvokeKind::Special, [OBJECT, "clone", "()Ljava/lang/Object;"], 1, Some(Type::Object));
            body.emit(Return(Some(Kind::Reference)));
        });
    }
    if let Some(initializer) = &plan.initializer {
        fixed(world, &mut class, (Flags::STATIC, "<clinit>", "()V"), &[], |body| initialize(body, number, initializer));
    }
    let inherits = facts.parent.is_some() || facts.interface == Some(1) && world.has_defaults();
    let Some(act) = plan.act.clone().or_else(|| (!inherits).then(MethodPlan::default)) else { return (class, 1) };
    let cost = generated((world, &mut class), (&world.act, &act), Some(this), |body| {
        if facts.parent.is_some() && body.draw.chance(50) {
            let above = Callee { cost: 0, ..world.act.clone() };
            body.call_with(&above, InvokeKind::Special, &parent, |body| body.load(body.variables[0]));
        }
    });
    (class, cost)
}

/// An initialiser calls nothing and uses no later class, so that threads that meet in one cannot deadlock.
fn initialize(body: &mut Body, class: usize, plan: &MethodPlan) {
    body.create(Type::Named(MAIN));
    let run = body.add_variable(Some(Type::Named(RUN)), false, 0);
    body.store(run);
    (body.scope.classes, body.scope.initializes, body.budget) = (class + 1, Some(class), METHOD_BUDGET);
    body.draw = Draw::new(plan.dice);
    body.block(&plan.body);
    for field in body.world.statics().filter(|field| field.class == class) {
        let index = body.field_ref(field);
        body.need(&[field.declared]);
        body.op(PutStatic(index), 1, None);
    }
    body.emit(Return(None));
}

fn interface(world: &World, number: usize) -> ClassBuilder {
    let flags = Flags(Flags::PUBLIC.0 | Flags::INTERFACE.0 | Flags::ABSTRACT.0);
    let mut class = ClassBuilder::new(world.version, flags, INTERFACES[number], OBJECT);
    if number == 0 {
        class.add_method(Flags(Flags::PUBLIC.0 | Flags::ABSTRACT.0), &world.act.name, &world.act.descriptor(), None);
        return class;
    }
    class.add_interface(INTERFACES[0]);
    if world.has_defaults() {
        let this = Some(Type::Named(INTERFACES[number]));
        generated((world, &mut class), (&world.act, &MethodPlan::default()), this, |_| {});
    }
    class
}

fn broken(world: &World) -> ClassBuilder {
    let mut class = ClassBuilder::new(world.version, CLASS, BROKEN, OBJECT);
    class.add_field(Flags::STATIC, "never", "I");
    fixed(world, &mut class, (Flags::STATIC, "<clinit>", "()V"), &[], |body| {
        body.int(1);
        body.int(0);
        body.op(Binary(BinaryOp::Div, Kind::Int), 2, INT);
        body.emit(Return(None));
    });
    class
}

fn main(plan: &Plan, world: &mut World) -> ClassBuilder {
    let mut class = ClassBuilder::new(world.version, CLASS, MAIN, RUN);
    let calls = |body: &mut Body| (body.scope.may_call, body.scope.may_dispatch) = (true, true);
    for (number, method) in plan.methods.iter().enumerate() {
        let mut draw = Draw::new(!method.dice);
        let mut callee = Callee::new(format!("m{number}"), &mut draw, world.classes.len());
        callee.uses_statics = draw.chance(50);
        callee.cost = generated((world, &mut class), (&callee, method), None, calls);
        world.methods.push(callee);
    }
    let thread = |class: &mut ClassBuilder, world: &World, name, plan: &MethodPlan, is_main| {
        let mut cost = 0;
        fixed(world, class, (Flags::PUBLIC, name, "()V"), &[Type::Named(RUN)], |body| {
            calls(body);
            (body.draw, body.budget) = (Draw::new(plan.dice), if is_main { MAIN_BUDGET } else { METHOD_BUDGET });
            (body.scope.is_alone, body.scope.may_use_statics, body.scope.may_return) = (is_main, is_main, false);
            body.scope.may_throw = is_main && body.draw.chance(3);
            body.block(&plan.body);
            body.sink_to(0);
            body.emit(Return(None));
            cost = body.cost;
        });
        cost
    };
    world.work_cost = thread(&mut class, world, "work", &plan.work, false);
    thread(&mut class, world, "body", &plan.main, true);
    scaffolding(world, &mut class);
    class
}

/// What `Run` needs of its subclass, and the entry point.
fn scaffolding(world: &World, class: &mut ClassBuilder) {
    const RUN_ONLY: &[Type] = &[Type::Named(RUN)];
    constructor(world, class, RUN, None);
    fixed(world, class, (PUBLIC_STATIC, "main", "([Ljava/lang/String;)V"), &[Type::Object], |body| {
        body.create(Type::Named(MAIN));
        body.load(body.variables[0]);
        body.invoke(InvokeKind::Virtual, [RUN, "launch", "([Ljava/lang/String;)V"], 2, None);
        body.emit(Return(None));
    });
    fixed(world, class, (Flags::PUBLIC, "another", "()LRun;"), RUN_ONLY, |body| {
        body.create(Type::Named(MAIN));
        body.emit(Return(Some(Kind::Reference)));
    });
    fixed(world, class, (Flags::PUBLIC, "statics", "()V"), RUN_ONLY, |body| {
        for field in world.statics() {
            let index = body.field_ref(field);
            body.op(GetStatic(index), 0, field.declared);
            body.hand_over("mix", field.declared.as_read());
        }
        body.emit(Return(None));
    });
    fixed(world, class, (Flags::PUBLIC, "fields", "(Ljava/lang/Object;)V"), &[RUN_ONLY[0], Type::Object], |body| {
        for (number, facts) in world.classes.iter().enumerate() {
            let (other, class) = (body.code.label(), body.class.class(&Type::Node(number).class_name()));
            body.load(body.variables[1]);
            body.op(InstanceOf(class), 1, INT);
            body.op(If(Condition::Eq, other), 1, None);
            body.load(body.variables[1]);
            body.op(CheckCast(class), 1, Type::Node(number));
            for field in facts.fields.iter().filter(|field| !field.flags.is_static()) {
                let index = body.field_ref(field);
                body.shuffle(StackOp::Dup);
                body.op(GetField(index), 1, field.declared);
                body.hand_over("mix", field.declared.as_read());
            }
            body.shuffle(StackOp::Pop);
            body.place(other, &[]);
        }
        body.emit(Return(None));
    });
}
