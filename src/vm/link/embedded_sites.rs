//! Links string concatenations and lambdas for the embedded library, which has no `java.lang.invoke`.
//!
//! Each call site gets a hidden class, as it does on a JDK. That class is verified like any other.

use super::Definition;
use super::resolve::file_of;
use crate::Kind;
use crate::classfile::write::{Assembler, ClassBuilder};
use crate::classfile::{CallSite, ClassFile, Constant, Flags, HandleKind, Instruction, InvokeKind, StackOp, Text};
use crate::classfile::{TextBuf, descriptor};
use crate::vm::meta::{ClassRef, MethodRef};
use crate::vm::runtime::{Env, Result, WRAPPERS, raise};

const OBJECT: &str = "java/lang/Object";
const BUILDER: &str = "java/lang/StringBuilder";
/// The static method that a site calls. Its last parameter is the appendix, which is null.
const INVOKER: &str = "invoker";

/// A method's parameter and result types, as descriptors.
struct Signature {
    parameters: Vec<String>,
    result: String,
}

impl Signature {
    fn of(method: Text<'_>) -> Signature {
        let parameters = descriptor::parameters(method).map(|(_, parameter)| parameter.to_string()).collect();
        Signature { parameters, result: descriptor::return_type(method).to_string() }
    }

    /// The instruction that loads each parameter, if the first is in local `first`.
    fn loads(&self, first: u16) -> impl Iterator<Item = (Instruction<'static>, &str)> {
        self.parameters.iter().scan(first, |local, parameter| {
            let kind = kind_of(parameter)?;
            *local += kind.slots();
            Some((Instruction::Load(kind.computational(), *local - kind.slots()), parameter.as_str()))
        })
    }
}

fn kind_of(field: &str) -> Option<Kind> {
    Kind::from_descriptor(*field.as_bytes().first()?)
}

impl Env {
    /// The invoker for a call site, or `None` if its bootstrap method is one that needs a JDK.
    pub(super) fn embedded_invoker(&mut self, from: ClassRef, site: CallSite<'_>) -> Result<Option<MethodRef>> {
        let Some(bytes) = Writer::class_for(file_of(from), site) else { return Ok(None) };
        let (definition, host) = (Definition::new(from.loader, None, bytes.into()), self.nest_host(from)?);
        let class = self.define_class(Definition { hidden: true, ..definition })?;
        class.nest_host.set(Some(host));
        self.initialize(class)?;
        let invoker = class.methods().iter().find(|method| method.is_static());
        invoker.ok_or_else(|| raise("InternalError", "a call site has no invoker")).map(Some)
    }
}

/// Writes one class, a method at a time.
struct Writer {
    name: String,
    class: ClassBuilder,
    code: Assembler,
    /// How many values the call site passes.
    captures: u16,
}

impl Writer {
    fn class_for(file: &ClassFile, site: CallSite<'_>) -> Option<Vec<u8>> {
        let bootstrap = file.bootstrap_method(site.bootstrap)?;
        let Constant::MethodHandle { reference, .. } = file.constant(bootstrap.handle)? else { return None };
        let (factory, signature) = (file.member_ref(reference)?, Signature::of(site.descriptor));
        let arguments: Vec<_> = bootstrap.arguments().map(|index| file.constant(index)).collect::<Option<_>>()?;
        let name = format!("{}$$Lambda", file.name());
        let class = ClassBuilder::new(55, Flags::FINAL | Flags::SUPER | Flags::SYNTHETIC, &name, OBJECT);
        let mut writer =
            Writer { name, class, code: Assembler::default(), captures: signature.parameters.len() as u16 };
        match (factory.class.as_str()?, factory.name.as_str()?, &arguments[..]) {
            (
                "java/lang/invoke/StringConcatFactory",
                "makeConcatWithConstants",
                [Constant::String(recipe), constants @ ..],
            ) => writer.concatenation(&signature, *recipe, constants)?,
            (
                "java/lang/invoke/LambdaMetafactory",
                "metafactory",
                &[
                    Constant::MethodType(erased),
                    Constant::MethodHandle { kind, reference },
                    Constant::MethodType(exact),
                ],
            ) => {
                writer.lambda_method(&signature, (site.name, erased, exact), file, (kind, reference))?;
                writer.lambda_factory(&signature)?
            }
            _ => return None,
        }
        writer.code.emit(Instruction::Return(Some(Kind::Reference)));
        writer.end_method(
            Flags::STATIC,
            INVOKER,
            &format!("({}L{OBJECT};){}", signature.parameters.concat(), signature.result),
        )?;
        Some(writer.class.to_bytes())
    }

    fn end_method(&mut self, flags: Flags, name: &str, descriptor: &str) -> Option<()> {
        let locals = descriptor::argument_slots(TextBuf::from(descriptor).as_text()) as u16 + 1;
        // Each value that is passed on may be widened, and a new object may lie under them.
        let operands = 2 * (locals + self.captures) + 4;
        let code = std::mem::take(&mut self.code).finish(&mut self.class, operands, locals).ok()?;
        self.class.add_method(flags | Flags::PUBLIC, name, descriptor, Some(code));
        Some(())
    }

    fn call(&mut self, kind: InvokeKind, class: &str, name: &str, descriptor: &str) {
        self.code.emit(Instruction::Invoke(kind, self.class.method_ref(class, name, descriptor)));
    }

    fn allocate(&mut self, class: &str) {
        self.code.emit_all([Instruction::New(self.class.class(class)), Instruction::Stack(StackOp::Dup)]);
    }

    /// In a recipe, U+0001 stands for the next argument and U+0002 for the next constant.
    fn concatenation(&mut self, signature: &Signature, recipe: Text<'_>, constants: &[Constant<'_>]) -> Option<()> {
        self.allocate(BUILDER);
        self.call(InvokeKind::Special, BUILDER, "<init>", "()V");
        let (mut arguments, mut constants) = (signature.loads(0), constants.iter());
        for piece in recipe.as_bytes().chunk_by(|a, b| *a > 2 && *b > 2) {
            let (load, field) = match piece {
                [1] => arguments.next()?,
                [2] => match constants.next()? {
                    Constant::String(text) => (Instruction::Constant(self.class.string(*text)), "L"),
                    _ => return None,
                },
                text => (Instruction::Constant(self.class.string(Text::from_bytes(text))), "L"),
            };
            let appended = match kind_of(field)? {
                Kind::Reference => "Ljava/lang/Object;",
                Kind::Byte | Kind::Short => "I",
                _ => field,
            };
            self.code.emit(load);
            self.call(InvokeKind::Virtual, BUILDER, "append", &format!("({appended})L{BUILDER};"));
        }
        self.call(InvokeKind::Virtual, BUILDER, "toString", "()Ljava/lang/String;");
        Some(())
    }

    fn captured(&mut self, number: usize, field: &str) -> u16 {
        self.class.field_ref(&self.name, &format!("arg${number}"), field)
    }

    /// The fields and the constructor, and the start of the invoker: a new object that holds what the site captures.
    fn lambda_factory(&mut self, site: &Signature) -> Option<()> {
        self.class.add_interface(site.result.strip_prefix('L')?.strip_suffix(';')?);
        self.code.emit(Instruction::Load(Kind::Reference, 0));
        self.call(InvokeKind::Special, OBJECT, "<init>", "()V");
        for (number, (load, field)) in site.loads(1).enumerate() {
            self.class.add_field(Flags::PRIVATE | Flags::FINAL, &format!("arg${number}"), field);
            let put = Instruction::PutField(self.captured(number, field));
            self.code.emit_all([Instruction::Load(Kind::Reference, 0), load, put]);
        }
        self.code.emit(Instruction::Return(None));
        let (name, constructor) = (self.name.clone(), format!("({})V", site.parameters.concat()));
        self.end_method(Flags::default(), "<init>", &constructor)?;

        self.allocate(&name);
        self.code.emit_all(site.loads(0).map(|(load, _)| load));
        self.call(InvokeKind::Special, &name, "<init>", &constructor);
        Some(())
    }

    /// The interface's method: it passes what was captured, then its own arguments, to the lambda's body.
    fn lambda_method(
        &mut self,
        site: &Signature,
        (name, erased, exact): (Text<'_>, Text<'_>, Text<'_>),
        file: &ClassFile,
        (kind, reference): (HandleKind, u16),
    ) -> Option<()> {
        let body = file.member_ref(reference)?;
        let (owner, mut target) = (body.class.to_string(), Signature::of(body.descriptor));
        let owner_type = if owner.starts_with('[') { owner.clone() } else { format!("L{owner};") };
        let in_interface = matches!(file.constant(reference)?, Constant::InterfaceMethodref(_));
        let invoke = match kind {
            HandleKind::InvokeStatic => InvokeKind::Static,
            HandleKind::NewInvokeSpecial => {
                self.allocate(&owner);
                target.result = owner_type;
                InvokeKind::Special
            }
            _ => {
                target.parameters.insert(0, owner_type);
                if in_interface { InvokeKind::Interface } else { InvokeKind::Virtual }
            }
        };
        for (number, field) in site.parameters.iter().enumerate() {
            let get = Instruction::GetField(self.captured(number, field));
            self.code.emit_all([Instruction::Load(Kind::Reference, 0), get]);
        }
        let (own, exact) = (Signature::of(erased), Signature::of(exact));
        let wanted = exact.parameters.iter().zip(target.parameters.get(site.parameters.len()..)?);
        for ((load, field), (exact, wanted)) in own.loads(1).zip(wanted) {
            self.code.emit(load);
            self.adapt(field, exact)?;
            self.adapt(exact, wanted)?;
        }
        let add = if in_interface { ClassBuilder::interface_method_ref } else { ClassBuilder::method_ref };
        let index = add(&mut self.class, &owner, &body.name.to_string(), &body.descriptor.to_string());
        self.code.emit(Instruction::Invoke(invoke, index));
        if own.result != "V" {
            self.adapt(&target.result, &exact.result)?;
        }
        self.code.emit(Instruction::Return(kind_of(&own.result).map(Kind::computational)));
        self.end_method(Flags::default(), &name.to_string(), &erased.to_string())
    }

    /// Casts, boxes, unboxes or widens the value on top of the stack.
    fn adapt(&mut self, from: &str, to: &str) -> Option<()> {
        let wrapped =
            |field: &str| WRAPPERS.iter().position(|wrapper| field == format!("L{wrapper};")).map(|at| Kind::ALL[at]);
        match (kind_of(from)?, kind_of(to)?) {
            _ if from == to => {}
            (Kind::Reference, Kind::Reference) => {
                let class =
                    self.class.class(to.strip_prefix('L').and_then(|name| name.strip_suffix(';')).unwrap_or(to));
                self.code.emit(Instruction::CheckCast(class));
            }
            (Kind::Reference, primitive) => {
                let kind = wrapped(from).unwrap_or(primitive);
                let (wrapper, letter) = (WRAPPERS[kind as usize], char::from(kind.descriptor()));
                self.adapt(from, &format!("L{wrapper};"))?;
                self.call(InvokeKind::Virtual, wrapper, &format!("{kind}Value"), &format!("(){letter}"));
                self.adapt(&letter.to_string(), to)?;
            }
            (primitive, Kind::Reference) => {
                let wrapper = WRAPPERS[primitive as usize];
                self.call(InvokeKind::Static, wrapper, "valueOf", &format!("({from})L{wrapper};"));
            }
            (from, to) if from.computational() == to.computational() => {}
            (from, to) => _ = self.code.emit(Instruction::Convert(from.computational(), to.computational())),
        }
        Some(())
    }
}
