//! Instructions and constants as text, much as `javap` prints them.

use super::{ClassFile, Constant, Instruction, decode, opcode};

impl ClassFile {
    /// The instruction at `pc` of `bytecode`, such as `getfield Point.x:I`.
    pub fn instruction_text(&self, bytecode: &[u8], pc: u32) -> String {
        use Instruction::*;
        let (instruction, next) = decode(bytecode, pc);
        let (first, suffix) = match bytecode.get(pc as usize..next as usize).unwrap_or_default() {
            [opcode::WIDE, widened, ..] => (*widened, "_w"),
            bytes => (bytes.first().copied().unwrap_or(u8::MAX), ""),
        };
        let operands = match instruction {
            Illegal(byte) => return format!("illegal 0x{byte:02x}"),
            _ if next == pc + 1 => String::new(),
            Int(value) => value.to_string(),
            Load(_, local) | Store(_, local) | Ret(local) => local.to_string(),
            Increment(local, amount) => format!("{local}, {amount}"),
            Constant(index) | WideConstant(index) | Invoke(_, index) => self.constant_text(index),
            GetStatic(index) | PutStatic(index) | GetField(index) | PutField(index) => self.constant_text(index),
            New(index) | NewReferenceArray(index) | CheckCast(index) | InstanceOf(index) => self.constant_text(index),
            NewMultiArray(index, dimensions) => format!("{}, {dimensions}", self.constant_text(index)),
            NewArray(kind) => kind.to_string(),
            Switch(switch) => {
                let cases: String = switch.cases().map(|(key, target)| format!("{key}: {}, ", target as i32)).collect();
                format!("{{ {cases}default: {} }}", switch.default() as i32)
            }
            branch => branch.targets().map(|target| (target as i32).to_string()).collect(),
        };
        let space = if operands.is_empty() { "" } else { " " };
        format!("{}{suffix}{space}{operands}", opcode::mnemonic(first).unwrap_or_default())
    }

    /// The constant at `index`, or `#index` if there is none.
    pub fn constant_text(&self, index: u16) -> String {
        use Constant::*;
        match self.constant(index) {
            None => format!("#{index}"),
            Some(Utf8(text) | Class(text) | MethodType(text)) => text.to_string(),
            Some(String(text)) => format!("{text:?}"),
            Some(Integer(value)) => value.to_string(),
            Some(Float(value)) => format!("{value:?}f"),
            Some(Long(value)) => format!("{value}L"),
            Some(Double(value)) => format!("{value:?}d"),
            Some(Fieldref(member) | Methodref(member) | InterfaceMethodref(member)) => {
                format!("{}.{}:{}", member.class, member.name, member.descriptor)
            }
            Some(NameAndType { name, descriptor }) => format!("{name}:{descriptor}"),
            Some(MethodHandle { kind, reference }) => format!("{kind:?} {}", self.constant_text(reference)),
            Some(Dynamic(site) | InvokeDynamic(site)) => {
                format!("#{}:{}:{}", site.bootstrap, site.name, site.descriptor)
            }
        }
    }
}
