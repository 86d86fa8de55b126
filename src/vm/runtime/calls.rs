//! Calls from the VM into Java, and from Java into natives.

use smallvec::SmallVec;

use super::{Abrupt, Env, FromJava, MethodKey, Obj, Result, ThreadFrames, Value, raise};
use crate::Kind;
use crate::classfile::descriptor;
use crate::vm::interpreter::Frames;
use crate::vm::meta::{Binding, Method, MethodRef, Slot};
use crate::vm::translate::{Untranslatable, translate};

impl Env {
    /// Calls a boot method as `invokestatic` or `invokevirtual` would. Any receiver is the first argument.
    pub fn call<T: FromJava>(&mut self, key: &MethodKey, arguments: &[Value]) -> Result<T> {
        let mut method = self.method(key)?;
        if method.is_static() {
            self.initialize(method.class())?;
        } else {
            let receiver = self.convert(arguments[0])?;
            let class = self.class_of(receiver)?;
            method = self.select(class, method)?;
        }
        let result = self.invoke(method, arguments)?;
        T::from_java(self, result)
    }

    /// Makes an object of a boot class with one of its constructors.
    pub fn construct(&mut self, key: &MethodKey, arguments: &[Value]) -> Result<Obj> {
        let constructor = self.method(key)?;
        self.construct_with(constructor, arguments)
    }

    pub fn construct_with(&mut self, constructor: MethodRef, arguments: &[Value]) -> Result<Obj> {
        self.initialize(constructor.class())?;
        let object = self.new_instance(constructor.class())?;
        let arguments: SmallVec<[Value; 8]> = [object.into()].into_iter().chain(arguments.iter().copied()).collect();
        self.invoke(constructor, &arguments)?;
        Ok(object)
    }

    /// Runs this very method, on arguments of the classes that it expects.
    pub fn invoke(&mut self, method: MethodRef, arguments: &[Value]) -> Result<Value> {
        self.check_host_stack()?;
        self.prepare(method)?;
        if !method.argument_kinds().map(|kind| Some(kind.computational())).eq(arguments.iter().map(|a| a.kind())) {
            return Err(raise("InternalError", format_args!("jvmem called {} with {arguments:?}", method.signature())));
        }
        let bits = match method.binding.get() {
            Some(binding) => self.in_native_frame(method, |env| env.run_native(method, binding, arguments))?,
            None => self.call_java(method, arguments)?,
        };
        Ok(descriptor::return_kind(method.descriptor()).map_or(Value::Void, |kind| self.value(kind, bits)))
    }

    fn call_java(&mut self, method: MethodRef, arguments: &[Value]) -> Result<u64> {
        let slot = |(kind, &value): (Kind, &Value)| Ok((kind.computational(), self.bits(value)?));
        let slots: SmallVec<[_; 8]> = method.argument_kinds().zip(arguments).map(slot).collect::<Result<_>>()?;
        let depth = self.stacks.frames().depth();
        self.stacks.frames_mut().push_entry(method, &slots)??;
        self.stacks.native.begin_call(depth);
        let result = self.interpret();
        if result.as_ref().err().is_none_or(Abrupt::is_exception) {
            let depth = self.stacks.frames().depth();
            self.stacks.native.end_call(depth)?;
            self.restore_pc();
        }
        result
    }

    /// Gives a method its translated code or its native, unless it has one.
    pub fn prepare(&mut self, method: MethodRef) -> Result<()> {
        if method.code().is_some() || method.binding.get().is_some() {
            return Ok(());
        }
        let class = method.class();
        self.link(class)?;
        if let Some(native) = class.privileged.then(|| self.vm.natives.find(method)).flatten() {
            let (arguments, result) = (method.argument_kinds().collect(), descriptor::return_kind(method.descriptor()));
            _ = method.binding.set(Box::new(Binding { native, arguments, result }));
            return Ok(());
        }
        if method.flags.is_native() {
            return Err(self.unsatisfied(method));
        }
        if method.flags.is_abstract() {
            return Err(raise("AbstractMethodError", format_args!("'{}'", method.signature())));
        }
        let stops = self.vm.observer.clone().map(|observer| observer.stops(self, method)).unwrap_or_default();
        let code = translate(method, self.vm.engine, &stops).map_err(|error| match error {
            Untranslatable::FrameTooLarge => Abrupt::StackOverflow,
            _ => raise("InternalError", format_args!("jvmem cannot run '{}': {error}", method.signature())),
        })?;
        // A call never fails for want of Metaspace on HotSpot, so code that does not fit goes uncounted.
        _ = self.vm.method_area.lock().charge(class.id, code.footprint())?;
        method.install(code);
        Ok(())
    }

    /// The error for a native that jvmem lacks, thrown as if from inside it.
    fn unsatisfied(&mut self, method: &'static Method) -> Abrupt {
        let error = raise("UnsatisfiedLinkError", format_args!("'{}'", method.signature()));
        self.in_native_frame(method, |_| Err::<(), _>(error)).err().unwrap_or(Abrupt::Thrown)
    }

    /// Calls a native on the slots of the top frame from `first` up.
    #[inline]
    pub(super) fn call_native(&mut self, method: MethodRef, binding: &Binding, first: Slot) -> Result<u64> {
        self.in_native_frame(method, |env| {
            let (mut values, mut slot) = (SmallVec::<[Value; 8]>::new(), first);
            for kind in binding.arguments.iter().map(|kind| kind.computational()) {
                let bits = env.stacks.frames().get(slot, kind)?;
                values.push(env.value(kind, bits));
                slot += kind.slots();
            }
            env.run_native(method, binding, &values)
        })
    }

    #[inline]
    fn run_native(&mut self, method: MethodRef, binding: &Binding, arguments: &[Value]) -> Result<u64> {
        let function = self.vm.natives.get(binding.native).function;
        let result = if method.flags.is_synchronized() {
            let lock = if method.is_static() { self.mirror(method.class()) } else { self.convert(arguments[0])? };
            self.synchronized(lock, |env| function(env, arguments))?
        } else {
            function(self, arguments)?
        };
        match binding.result {
            None => Ok(0),
            Some(kind) if result.kind() == Some(kind.computational()) => self.bits(result),
            Some(kind) => Err(result.mismatch(kind)),
        }
    }

    #[inline]
    fn in_native_frame<T>(&mut self, method: MethodRef, body: impl FnOnce(&mut Env) -> Result<T>) -> Result<T> {
        let stacks = &mut *self.stacks;
        stacks.native.push_frame(method, stacks.frames().depth())?;
        let merged = stacks.native.merged_bytes();
        let frames = stacks.frames_mut();
        let charged =
            frames.charge_native(merged, false).or_else(|_| frames.charge_native(merged, frames.may_use_reserve()));
        let result = match charged {
            Ok(()) => {
                self.restore_pc();
                // An exception is made while the frame is there, so that its trace has the native method on top.
                body(self).map_err(|abrupt| self.make_pending(abrupt))
            }
            Err(overflow) => Err(overflow.into()),
        };
        if result.as_ref().err().is_none_or(Abrupt::is_exception) {
            self.stacks.native.pop_frame()?;
            let merged = self.stacks.native.merged_bytes();
            self.stacks.frames_mut().charge_native(merged, false)?;
            self.restore_pc();
        }
        result
    }

    /// Points the model's pc register at the current instruction, or undefines it in a native method.
    #[inline]
    pub(super) fn restore_pc(&mut self) {
        let stacks = &mut *self.stacks;
        if let ThreadFrames::Model(frames) = &mut stacks.frames {
            match frames.position(frames.depth()).filter(|_| stacks.native.current_method(frames.depth()).is_none()) {
                Some(position) => frames.pc.set(position.method, position.site().pc.into()),
                None => frames.pc.undefine(),
            }
        }
    }
}
