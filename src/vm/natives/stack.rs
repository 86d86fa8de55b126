//! Stack traces, `StackWalker`, and who the caller is.

use foldhash::HashMap;
use parking_lot::Mutex;

use super::{invoke, nothing, null_pointer, yes};
use crate::vm::meta::{ClassRef, MethodId, MethodRef};
use crate::vm::runtime::{
    Activation, Backtrace, Env, NativeClass, Obj, Result, Value, class, field, method, native, raise,
};

const THROWABLE: &str = "java/lang/Throwable";
const ELEMENT: &str = "java/lang/StackTraceElement";
const WALKER: &str = "java/lang/StackStreamFactory$AbstractStackWalker";
const FRAME: &str = "java/lang/StackFrameInfo";
const CLASS_FRAME: &str = "java/lang/ClassFrameInfo";
const RESOLVED_METHOD: &str = "java/lang/invoke/ResolvedMethodName";

/// The modes of a walk.
const CLASSES_ONLY: i64 = 0x2;
const SHOW_HIDDEN: i64 = 0x20;

pub const NATIVES: &[NativeClass] = &[
    NativeClass(THROWABLE, &[native!("fillInStackTrace", fill_in_stack_trace)]),
    NativeClass("java/lang/NullPointerException", &[native!("getExtendedNPEMessage", null_pointer_message)]),
    NativeClass(
        ELEMENT,
        &[native!("initStackTraceElements", init_elements), native!("initStackTraceElement", init_element)],
    ),
    NativeClass("java/lang/Thread", &[native!("getStackTrace0", thread_trace), native!("dumpThreads", dump_threads)]),
    NativeClass(
        "jdk/internal/reflect/Reflection",
        &[native!("getCallerClass", |env: &mut Env| Ok(callers(env, 2).next()))],
    ),
    NativeClass("java/lang/SecurityManager", &[native!("getClassContext", class_context)]),
    NativeClass("jdk/internal/misc/VM", &[native!("latestUserDefinedLoader0", latest_user_defined_loader)]),
    NativeClass("java/lang/StackStreamFactory", &[native!("checkStackWalkModes", yes)]),
    NativeClass(
        WALKER,
        &[
            crate::vm::runtime::Native { names: "callStackWalk", function: begin_walk },
            crate::vm::runtime::Native { names: "fetchStackFrames", function: continue_walk },
            native!("setContinuation", nothing),
        ],
    ),
    NativeClass(FRAME, &[native!("expandStackFrameInfo", expand_frame)]),
];

/// The trace starts where the exception was made, not in its constructors.
fn fill_in_stack_trace(env: &mut Env, this: Obj) -> Result<Obj> {
    let class = env.class_of(this)?;
    let is_own =
        |name: &'static str| move |at: &Activation| at.method.name() == name && class.is_subclass_of(at.method.class());
    let activations = env.stacks.activations().skip_while(is_own("fillInStackTrace")).skip_while(is_own("<init>"));
    let trace = Backtrace::of(activations);
    env.set_backtrace(this, &trace).map(|()| this)
}

fn null_pointer_message(env: &mut Env, this: Obj) -> Result<Option<String>> {
    let Some(stored) = env.get(this, field!(THROWABLE, "backtrace"))? else { return Ok(None) };
    let trace = env.load_backtrace(stored)?;
    // The instruction at the top of the trace only called the one that failed.
    let top = trace.activations.first().filter(|_| !trace.starts_hidden);
    Ok(top.and_then(|top| null_pointer::message(top.method, top.pc)))
}

/// `source` is the throwable on JDK 17, and its backtrace after that.
fn init_elements(env: &mut Env, elements: Obj, source: Obj) -> Result<()> {
    let stored = if env.vm.release() == 17 { env.get(source, field!(THROWABLE, "backtrace"))? } else { Some(source) };
    let Some(stored) = stored else { return Ok(()) };
    for (index, at) in (0..env.length(elements)?).zip(env.load_backtrace(stored)?.activations) {
        env.scope(|env| env.element(elements, index).and_then(|element| describe(env, element, at)))?;
    }
    Ok(())
}

fn describe(env: &mut Env, element: Obj, at: Activation) -> Result<()> {
    let class = at.method.class();
    env.set(element, field!(ELEMENT, "declaringClass"), class.java_name().as_text())?;
    env.set(element, field!(ELEMENT, "methodName"), at.method.name())?;
    env.set(element, field!(ELEMENT, "fileName"), at.method.declared.class().source_file())?;
    env.set(element, field!(ELEMENT, "lineNumber"), at.line())?;
    if env.vm.is_embedded() {
        return Ok(());
    }
    env.set(element, field!(ELEMENT, "declaringClassObject"), class)?;
    if let Some(loader) = env.loader_object(class.loader) {
        let name: Value = env.get(loader, field!("java/lang/ClassLoader", "name"))?;
        env.set(element, field!(ELEMENT, "classLoaderName"), name)?;
    }
    if let Some(module) = env.module_of(class)? {
        let name: Value = env.get(module, field!("java/lang/Module", "name"))?;
        env.set(element, field!(ELEMENT, "moduleName"), name)?;
    }
    let version = env.vm.loaders.lock().module_version(class.loader, class.name().package());
    env.set(element, field!(ELEMENT, "moduleVersion"), version.as_ref().map(|version| version.as_text()))
}

fn thread_trace(env: &mut Env, thread: Obj) -> Result<Option<Obj>> {
    let Some(thread) = env.thread_of(thread)? else { return Ok(None) };
    let trace = env.stop_world(|_, _| Backtrace::of(thread.stacks.lock().activations()))?;
    // Its classes must not be unloaded now that the thread goes on.
    env.store_backtrace(&trace)?;
    let class = env.class(class!(ELEMENT))?;
    env.initialize(class)?;
    let element =
        |env: &mut Env, at| env.new_instance(class).and_then(|element| describe(env, element, at).map(|()| element));
    env.array_from(class!("[Ljava/lang/StackTraceElement;"), trace.activations, element).map(Some)
}

fn dump_threads(env: &mut Env, threads: Obj) -> Result<Obj> {
    let threads: Vec<Obj> = env.elements(threads)?;
    env.array_from(class!("[[Ljava/lang/StackTraceElement;"), threads, thread_trace)
}

/// The classes of the methods under way below the `newest` ones, without those that only pass a call on. The newest are
/// counted first, for `Method.invoke` both passes calls on and asks who called it.
fn callers(env: &Env, newest: usize) -> impl Iterator<Item = ClassRef> {
    let passes_on = |method: MethodRef| {
        method.code().is_some_and(|code| code.annotations.lambda_form_compiled)
            || method.class().is("java/lang/reflect/Method") && method.name() == "invoke"
            || method.class().lineage().any(|class| class.is("jdk/internal/reflect/MethodAccessorImpl"))
    };
    env.stacks.activations().skip(newest).filter(move |at| !passes_on(at.method)).map(|at| at.method.class())
}

fn class_context(env: &mut Env) -> Result<Obj> {
    let classes: Vec<_> = callers(env, 1).collect();
    env.array_of(class!("[Ljava/lang/Class;"), classes)
}

fn latest_user_defined_loader(env: &mut Env) -> Result<Option<Obj>> {
    let class = callers(env, 1).find(|class| !class.privileged && !class.is_accessor);
    Ok(class.and_then(|class| env.loader_object(class.loader)))
}

/// The frames that each walk under way has yet to give out, oldest first. They stay on the stack until it ends.
#[derive(Default)]
struct Walks(Mutex<HashMap<i64, Vec<Activation>>>);

/// The parameters of both natives differ by release, but the mode comes first and the buffer last.
fn walk_parameters(env: &mut Env, arguments: &[Value]) -> Result<(i64, u32, Obj)> {
    let [_, mode, .., start, buffer] = *arguments else { return Err(raise("InternalError", "unknown StackWalker")) };
    Ok((mode.bits() as i64, start.bits() as u32, env.convert(buffer)?))
}

fn begin_walk(env: &mut Env, arguments: &[Value]) -> Result<Value> {
    let ((mode, start, buffer), walker) = (walk_parameters(env, arguments)?, env.class(class!(WALKER))?);
    let is_walking =
        |at: &Activation| at.method.class().is_subclass_of(walker) || at.method.class().is("java/lang/StackWalker");
    let shown =
        env.stacks.activations().skip_while(is_walking).filter(|at| mode & SHOW_HIDDEN != 0 || !at.method.is_hidden());
    let mut frames: Vec<_> = shown.collect();
    frames.reverse();
    let anchor = i64::from(env.thread.id) << 32 | env.stacks.frames().depth() as i64;
    let walks = env.vm.state::<Walks>();
    walks.0.lock().insert(anchor, frames);
    let result = fill(env, anchor, mode, start, buffer).and_then(|count| {
        let [count, start, end] = [count, start, start + count].map(|number| Value::Int(number as i32));
        env.call(method!(WALKER, "doStackWalk"), &[arguments[0], anchor.into(), 0.into(), count, start, end])
    });
    walks.0.lock().remove(&anchor);
    result
}

fn continue_walk(env: &mut Env, arguments: &[Value]) -> Result<Value> {
    let (mode, start, buffer) = walk_parameters(env, arguments)?;
    let count = fill(env, arguments[2].bits() as i64, mode, start, buffer)?;
    Ok(Value::Int((if env.vm.release() < 25 { start + count } else { count }) as i32))
}

/// Describes the next frames of a walk in the buffer, and says how many.
fn fill(env: &mut Env, anchor: i64, mode: i64, start: u32, buffer: Obj) -> Result<u32> {
    let (walks, length) = (env.vm.state::<Walks>(), env.length(buffer)?);
    for index in start..length {
        let Some(at) = walks.0.lock().get_mut(&anchor).and_then(Vec::pop) else { return Ok(index - start) };
        env.scope(|env| match (env.vm.release(), mode & CLASSES_ONLY != 0) {
            (..25, true) => env.set_element(buffer, index, at.method.class()),
            (_, classes_only) => env.element(buffer, index).and_then(|frame| fill_frame(env, frame, at, classes_only)),
        })?;
    }
    Ok(length.saturating_sub(start))
}

fn fill_frame(env: &mut Env, frame: Obj, at: Activation, classes_only: bool) -> Result<()> {
    if env.vm.release() < 25 {
        let member_name = env.get(frame, field!(FRAME, "memberName"))?;
        invoke::bind_method(env, member_name, at.method, None)?;
    } else {
        const RETAINS_CLASS: i32 = 0x0800_0000;
        let flags = env.get::<i32>(frame, field!(CLASS_FRAME, "flags"))? & RETAINS_CLASS;
        env.set(frame, field!(CLASS_FRAME, "flags"), flags | invoke::method_flags(at.method))?;
        if classes_only {
            return env.set(frame, field!(CLASS_FRAME, "classOrMemberName"), at.method.class());
        }
        let class = env.class(class!(RESOLVED_METHOD))?;
        let resolved = env.new_instance(class)?;
        env.set(resolved, field!(RESOLVED_METHOD, "vmholder"), at.method.class())?;
        env.set(resolved, field!(RESOLVED_METHOD, "vmtarget"), at.method.id().0 as i64)?;
        env.set(frame, field!(CLASS_FRAME, "classOrMemberName"), resolved)?;
    }
    env.set(frame, field!(FRAME, "bci"), i32::from(at.pc))
}

fn activation_of(env: &mut Env, frame: Obj) -> Result<Activation> {
    let method = if env.vm.release() < 25 {
        env.get(frame, field!(FRAME, "memberName")).and_then(|member_name| env.member_target(member_name))?
    } else {
        let resolved = env.get(frame, field!(CLASS_FRAME, "classOrMemberName"))?;
        let id: i64 = env.get(resolved, field!(RESOLVED_METHOD, "vmtarget"))?;
        env.vm.classes.method(MethodId(id as u64))
    };
    let method = method.ok_or_else(|| raise("InternalError", "a stack frame has no method"))?;
    Ok(Activation { method, pc: env.get::<i32>(frame, field!(FRAME, "bci"))? as u16 })
}

fn init_element(env: &mut Env, element: Obj, frame: Obj) -> Result<()> {
    activation_of(env, frame).and_then(|at| describe(env, element, at))
}

fn expand_frame(env: &mut Env, frame: Obj) -> Result<()> {
    let method = activation_of(env, frame)?.method;
    env.set(frame, field!(FRAME, "name"), method.name())?;
    match env.get::<Option<Obj>>(frame, field!(FRAME, "type"))? {
        None => env.set(frame, field!(FRAME, "type"), method.descriptor()),
        Some(_) => Ok(()),
    }
}
