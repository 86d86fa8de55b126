//! Starts the class library, launches the program, and shuts down after it.

use std::sync::Arc;

use super::library::Library;
use super::link::Reference;
use super::meta::{ClassRef, MethodRef};
use super::natives;
use super::runtime::{Env, IntoJava, Obj, Observer, Result, Start, Status, Value, Vm, class, field, method};
use super::{Ending, Main, Options, RunError, StartError};
use crate::classfile::{Text, TextBuf};
use crate::classpath::Source;
use crate::layout::Origin;
use crate::memory::Ref;

const SYSTEM: &str = "java/lang/System";
const THREAD: &str = "java/lang/Thread";
const THREAD_GROUP: &str = "java/lang/ThreadGroup";
const LAUNCHER: &str = "sun/launcher/LauncherHelper";
const WITH_ARGUMENTS: &str = "([Ljava/lang/String;)V";

/// Runs a program to its end, and returns its exit status.
///
/// The program's threads stop running Java code before this returns, and the last of them to unwind frees the VM.
pub fn run(options: Options) -> Ending {
    run_observed(options, None)
}

pub fn run_observed(options: Options, observer: Option<Arc<dyn Observer>>) -> Ending {
    match &options.main {
        Main::Jar(jar) if !jar.is_file() => Err(StartError(format!("Unable to access jarfile {}", jar.display())))?,
        Main::Source(file) if !file.is_file() => Err(StartError(format!("file not found: {}", file.display())))?,
        Main::Source(file) if options.jdk.is_none() => Err(StartError(format!(
            "{} has to be compiled, which needs a JDK. Pass --jdk with its home.",
            file.display()
        )))?,
        Main::Module(name) if options.jdk.is_none() => {
            Err(StartError(format!("the module {name} needs a JDK. Pass --jdk with its home.")))?
        }
        _ => {}
    }
    let vm = Arc::new(Vm::new(options, observer, natives::all())?);
    let (name, stack, ending) = ("main".into(), vm.options.stack, vm.ending());
    let main = vm.admit(Start { name, object: Ref::NULL, daemon: false, housekeeping: false, stack });
    let started = main.and_then(|main| vm.spawn(&main, Env::live));
    started.map_err(|error| StartError(format!("cannot start the main thread: {error}")))?;
    drop(vm);
    ending.wait().clone()
}

impl Env {
    /// The life of the main thread.
    fn live(&mut self) -> Result<()> {
        let booted = self.scope(|env| if env.vm.is_embedded() { env.boot_embedded() } else { env.boot_jdk() });
        if let Err(abrupt) = booted {
            let exception = self.catch(abrupt)?;
            let description = self.describe_exception(exception)?;
            return Err(self.halt(Err(RunError::Boot(description))));
        }
        let this = self.current_thread().filter(|_| !self.vm.is_embedded());
        let group = this.map(|this| self.call(method!(THREAD, "getThreadGroup"), &[this.into()])).transpose()?;
        let outcome = self.scope(Env::launch);
        let status = i32::from(outcome.is_err());
        self.end_thread(outcome)?;
        self.await_other_threads()?;
        if let Err(abrupt) = self.shut_down(group) {
            self.catch(abrupt)?;
        }
        self.exit(status)
    }

    fn initialize_all(&mut self, names: &[&str]) -> Result<()> {
        names.iter().try_for_each(|name| self.boot_class(name).and_then(|class| self.initialize(class)))
    }

    /// Makes a `Thread` object for this thread. Its constructor expects it to be the current one already.
    pub(super) fn become_thread(&mut self, group: Option<Obj>, name: &str) -> Result<()> {
        let constructor = match group {
            Some(_) => self.method(method!(THREAD, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V"))?,
            None => self.method(method!(THREAD, "<init>", "(Ljava/lang/String;)V"))?,
        };
        self.initialize(constructor.class())?;
        let (thread, name) = (self.new_instance(constructor.class())?, name.into_java(self)?);
        self.adopt(thread)?;
        let arguments: Vec<_> = [thread].into_iter().chain(group).map(Value::from).chain([name]).collect();
        self.invoke(constructor, &arguments)?;
        self.set_status(Status::Runnable)
    }

    fn boot_embedded(&mut self) -> Result<()> {
        self.load_first_classes()?;
        self.initialize_all(&["java/lang/String", "java/lang/Class"])?;
        self.prepare_errors()?;
        self.become_thread(None, "main")?;
        let limit = self.vm.options.max_direct_memory.unwrap_or_else(|| self.vm.options.heap_limit());
        self.call(method!(SYSTEM, "initEmbedded"), &[(limit as i64).into()])
    }

    /// The order is HotSpot's, and the library relies on it.
    fn boot_jdk(&mut self) -> Result<()> {
        const CONSTANTS: &str = "jdk/internal/misc/UnsafeConstants";
        self.load_first_classes()?;
        self.initialize_all(&["java/lang/String", SYSTEM, "java/lang/Class", THREAD_GROUP, CONSTANTS])?;
        self.set_static(field!(CONSTANTS, "ADDRESS_SIZE0"), 8)?;
        self.set_static(field!(CONSTANTS, "PAGE_SIZE"), 4096)?;
        self.set_static(field!(CONSTANTS, "BIG_ENDIAN"), cfg!(target_endian = "big"))?;
        self.set_static(field!(CONSTANTS, "UNALIGNED_ACCESS"), true)?;

        let system_group = self.construct(method!(THREAD_GROUP, "<init>", "()V"), &[])?;
        let arguments = [system_group.into(), "main".into_java(self)?];
        let group = self
            .construct(method!(THREAD_GROUP, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V"), &arguments)?;
        self.become_thread(Some(group), "main")?;
        self.initialize_all(&["java/lang/Module", "java/lang/reflect/Method", "java/lang/ref/Finalizer"])?;
        self.prepare_errors()?;
        self.call::<()>(method!(SYSTEM, "initPhase1"), &[])?;
        // Their initialisers need each other, and could deadlock if two threads came to them first.
        self.initialize_all(&[
            "java/lang/invoke/MethodHandle",
            "java/lang/invoke/MemberName",
            "java/lang/invoke/MethodHandleNatives",
        ])?;
        if self.call::<i32>(method!(SYSTEM, "initPhase2"), &[true.into(), false.into()])? != 0 {
            return Err(self.halt(Ok(1)));
        }
        self.call(method!(SYSTEM, "initPhase3"), &[])
    }

    /// Runs the shutdown hooks. The main thread has ended, so the library must see another.
    fn shut_down(&mut self, group: Option<Obj>) -> Result<()> {
        if group.is_some() {
            self.become_thread(group, "DestroyJavaVM")?;
        }
        self.call(method!("java/lang/Shutdown", "shutdown"), &[])
    }

    fn launch(&mut self) -> Result<()> {
        let mut arguments = self.vm.options.arguments.clone();
        if let Main::Source(file) = &self.vm.options.main {
            arguments.insert(0, file.to_string_lossy().into_owned());
        }
        let (class, main) = if self.vm.is_embedded() { self.embedded_main()? } else { self.jdk_main()? };
        self.initialize(class)?;
        let mut values = Vec::new();
        let main = if main.is_static() {
            main
        } else {
            let constructor = self.main_member(class, "<init>", "()V")?;
            values.push(self.construct_with(constructor, &[])?.into());
            self.select(class, main)?
        };
        if main.descriptor() == WITH_ARGUMENTS {
            values.push(self.array_of(class!("[Ljava/lang/String;"), arguments)?.into());
        }
        self.invoke(main, &values).map(drop)
    }

    fn main_member(&mut self, class: ClassRef, name: &str, descriptor: &str) -> Result<MethodRef> {
        let reference = Reference { from: None, class, name: Text::new(name), descriptor: Text::new(descriptor) };
        self.find_method(reference, class.is_interface())
    }

    /// Leaves it to the JDK's launcher, which words its own errors and exits on them.
    fn jdk_main(&mut self) -> Result<(ClassRef, MethodRef)> {
        let release = self.vm.release();
        let (mode, what) = match &self.vm.options.main {
            Main::Class(name) => (1, name.clone()),
            Main::Jar(jar) => (2, jar.to_string_lossy().into_owned()),
            Main::Module(name) => (3, name.clone()),
            Main::Source(_) if release < 25 => (4, "jdk.compiler/com.sun.tools.javac.launcher.Main".into()),
            Main::Source(_) => (4, "jdk.compiler/com.sun.tools.javac.launcher.SourceLauncher".into()),
        };
        let what = what.into_java(self)?;
        let class = self.call(method!(LAUNCHER, "checkAndLoadMain"), &[true.into(), mode.into(), what])?;
        let takes_nothing = match release {
            17 => false,
            21 => self.field(field!(LAUNCHER, "mainType")).and_then(|kind| self.get_static::<i32>(kind))? & 2 != 0,
            _ => self.field(field!(LAUNCHER, "noArgMain")).and_then(|flag| self.get_static(flag))?,
        };
        Ok((class, self.main_member(class, "main", if takes_nothing { "()V" } else { WITH_ARGUMENTS })?))
    }

    /// Finds `main` as the JDK's launcher would, and fails in its words.
    fn embedded_main(&mut self) -> Result<(ClassRef, MethodRef)> {
        let name = match (&self.vm.options.main, &self.vm.library) {
            (Main::Class(name) | Main::Module(name), _) => Ok(name.clone()),
            (Main::Jar(path) | Main::Source(path), library) => {
                let manifest_entry = match library {
                    Library::Embedded(class_path) => class_path.sources().iter().find_map(main_class_of),
                    Library::Jdk(_) => None,
                };
                manifest_entry.ok_or_else(|| format!("no main manifest attribute, in {}", path.display()))
            }
        };
        let name = name.map_err(|message| self.refuse(message))?;
        let loader = self.add_application_loader();
        let internal = TextBuf::from(name.replace('.', "/").as_str());
        let class = match self.find_class(loader, internal.as_text()) {
            Ok(Some(class)) => class,
            Ok(None) => {
                let cause = format!("java.lang.ClassNotFoundException: {name}");
                return Err(self.refuse(format!("Error: Could not find or load main class {name}\nCaused by: {cause}")));
            }
            Err(abrupt) => {
                let cause = self.first_line_of(abrupt)?;
                return Err(self.refuse(match cause.starts_with("java.lang.NoClassDefFoundError") {
                    true => format!("Error: Could not find or load main class {name}\nCaused by: {cause}"),
                    false => format!("Error: LinkageError occurred while loading main class {name}\n\t{cause}"),
                }));
            }
        };
        if let Err(abrupt) = self.link(class) {
            let cause = self.first_line_of(abrupt)?;
            return Err(self.refuse(format!("Error: Unable to initialize main class {name}\nCaused by: {cause}")));
        }
        let declared = |descriptor| {
            class.lineage().find_map(|class| class.declared_method(Text::new("main"), Text::new(descriptor)))
        };
        let main = [WITH_ARGUMENTS, "()V"].into_iter().filter_map(declared).find(|main| !main.flags.is_private());
        let advice = "please define the main method as:\n   public static void main(String[] args)";
        Ok((class, main.ok_or_else(|| self.refuse(format!("Error: Main method not found in class {name}, {advice}")))?))
    }

    fn add_application_loader(&mut self) -> crate::areas::LoaderId {
        let id = self.vm.method_area.lock().add_loader();
        let mut loaders = self.vm.loaders.lock();
        loaders.add(id, super::runtime::Loader::without_object(Origin::Application));
        loaders.application = Some(id);
        id
    }

    /// An exception as its `toString` gives it.
    fn first_line_of(&mut self, abrupt: super::runtime::Abrupt) -> Result<String> {
        let exception = self.catch(abrupt)?;
        self.call(method!("java/lang/Throwable", "toString"), &[exception.into()])
    }

    fn refuse(&mut self, message: String) -> super::runtime::Abrupt {
        self.vm.options.console.say(message);
        self.halt(Ok(1))
    }
}

fn main_class_of(source: &Source) -> Option<String> {
    let Source::Jar(jar) = source else { return None };
    jar.manifest().get("Main-Class").map(str::to_owned)
}
