//! Access control (JVMS §5.4.4) and loading constraints (JVMS §5.3.4).

use crate::areas::LoaderId;
use crate::classfile::{Flags, Text, TextBuf, descriptor};
use crate::vm::meta::ClassRef;
use crate::vm::runtime::{Env, Obj, Result, method, raise};

const MODULE: &str = "java/lang/Module";

impl Env {
    pub fn check_class_access(&mut self, from: ClassRef, class: ClassRef) -> Result<()> {
        let class = class.element_class();
        if from.is_accessor || class.primitive.is_some() || from.shares_package(class) {
            return Ok(());
        }
        if !class.flags.is_public() {
            let places = self.describe_places(class, from)?;
            let message = format_args!("failed to access class {class} from class {from} ({places})");
            return Err(raise("IllegalAccessError", message));
        }
        // The boot classes were compiled against these very modules.
        if from.is_boot() || self.is_visible(from.loader, from.name().package(), class)? {
            return Ok(());
        }
        let name = |class| self.module_name(class).map_or("unnamed module".into(), |name| format!("module {name}"));
        let (own, other, package) = (name(from), name(class), class.name().package().dotted());
        let why = format!("because {other} does not export {package} to {own}, or {own} does not read it");
        Err(raise(
            "IllegalAccessError",
            format_args!("class {from} (in {own}) cannot access class {class} (in {other}) {why}"),
        ))
    }

    /// Whether the modules let a package of a loader see a public class. The library keeps the module graph.
    pub(super) fn is_visible(&mut self, loader: LoaderId, package: Text<'_>, class: ClassRef) -> Result<bool> {
        let (own, other) = {
            let loaders = self.vm.loaders.lock();
            (loaders.module_of(loader, package), loaders.module_of(class.loader, class.name().package()))
        };
        let obvious = match (&own, &other) {
            (Some((_, own)), Some((_, other))) if own == other => true,
            (_, Some((name, _))) if class.is_boot() && &**name == "java.base" => class.name().starts_with("java/"),
            (own, other) => own.is_none() && other.is_none(),
        };
        if obvious {
            return Ok(true);
        }
        self.scope(|env| {
            let (own, other): (Option<Obj>, _) = (env.module_of_package(loader, package)?, env.module_of(class)?);
            let package = crate::vm::runtime::IntoJava::into_java(class.name().package().dotted(), env)?;
            let is_exported = method!(MODULE, "isExported", "(Ljava/lang/String;Ljava/lang/Module;)Z");
            Ok(env.call(method!(MODULE, "canRead"), &[own.into(), other.into()])?
                && env.call(is_exported, &[other.into(), package, own.into()])?)
        })
    }

    /// Whether `from` may use a member of `declaring` that it has named through `named`.
    pub fn may_access(&mut self, from: ClassRef, named: ClassRef, declaring: ClassRef, flags: Flags) -> Result<bool> {
        if flags.is_public() || from == declaring || from.is_accessor {
            return Ok(true);
        }
        if flags.is_private() {
            return Ok(self.nest_host(from)? == self.nest_host(declaring)?);
        }
        let related =
            flags.is_static() || named == declaring || named.is_subclass_of(from) || from.is_subclass_of(named);
        Ok(from.shares_package(declaring) || flags.is_protected() && from.is_subclass_of(declaring) && related)
    }

    /// The host of a class's nest: the class itself, unless the one that it names agrees to be.
    pub fn nest_host(&mut self, class: ClassRef) -> Result<ClassRef> {
        if let Some(host) = class.nest_host.get() {
            return Ok(host);
        }
        let claimed = class.file().filter(|_| !class.hidden).and_then(|file| file.nest_host());
        let host = match claimed.map(|name| self.load_class(class.loader, name)).transpose() {
            Ok(host) => host,
            Err(abrupt) => self.linkage_failure(abrupt).map(|_| None)?,
        };
        let lists =
            |host: &ClassRef| host.file().is_some_and(|file| file.nest_members().any(|name| name == class.name()));
        let host = host.filter(|host| host.shares_package(class)).filter(lists).unwrap_or(class);
        class.nest_host.set(Some(host));
        Ok(host)
    }

    /// Requires two loaders to agree on every class in a field or method descriptor. The result is the name on
    /// which they do not.
    pub(super) fn constrain(&mut self, signature: Text<'_>, a: LoaderId, b: LoaderId) -> Result<Option<TextBuf>> {
        if a == b {
            return Ok(None);
        }
        let is_method = signature.starts_with("(");
        let parameters = is_method.then(|| descriptor::parameters(signature)).into_iter().flatten().map(|(_, p)| p);
        for field in parameters.chain([if is_method { descriptor::return_type(signature) } else { signature }]) {
            let element = Text::from_bytes(&field.as_bytes()[descriptor::dimensions(field)..]);
            // Only the JDK's own loaders can define a class in a `java` package.
            if let Some(name) = descriptor::class_name(element).filter(|name| !name.starts_with("java/"))
                && self.vm.method_area.lock().constrain(name.as_bytes(), a, b)?.is_err()
            {
                return Ok(Some(name.to_buf()));
            }
        }
        Ok(None)
    }

    /// Imposes those constraints for each method of a class that overrides one of another loader (JVMS §5.4.2).
    pub(super) fn constrain_overrides(&mut self, class: ClassRef) -> Result<()> {
        if class.is_interface() {
            return Ok(());
        }
        let supertypes = class.lineage().chain(class.implemented.iter().map(|implemented| implemented.interface));
        for supertype in supertypes.filter(|supertype| supertype.loader != class.loader) {
            for method in
                class.methods().iter().filter(|m| !m.is_static() && !m.flags.is_private() && !m.is_constructor())
            {
                let Some(above) = supertype.declared_method(method.name(), method.descriptor()) else { continue };
                if !above.is_static() && (above.flags.is_public() || above.flags.is_protected()) {
                    let action = || format!("selecting overriding method '{}'", method.signature());
                    self.check_constraints((class, supertype), method.descriptor(), action)?;
                }
            }
        }
        Ok(())
    }

    /// Imposes those constraints for a member that `from` uses or overrides.
    pub(super) fn check_constraints(
        &mut self,
        (from, declaring): (ClassRef, ClassRef),
        signature: Text<'_>,
        action: impl FnOnce() -> String,
    ) -> Result<()> {
        let Some(name) = self.constrain(signature, from.loader, declaring.loader)? else { return Ok(()) };
        let (own, other) = (self.describe_loader(from.loader)?, self.describe_loader(declaring.loader)?);
        Err(raise(
            "LinkageError",
            format_args!(
                "loader constraint violation: when {} the class loader {own} of {from}, and the class loader {other} of \
                 {declaring}, have different Class objects for the type {name} used in the signature",
                action()
            ),
        ))
    }
}
