//! The static constraints on operands that decoding has left unchecked (JVMS 4.9.1).

use super::error::{Result, require};
use super::method::{MethodVerifier, Strategy};
use crate::{Constant, FieldType, Instruction, InvokeKind, MemberRef, MethodDescriptor};

const LDC2_W: u8 = 0x14;
const JAVA_5: u16 = 49;
const JAVA_7: u16 = 51;
const JAVA_8: u16 = 52;

impl MethodVerifier<'_> {
    pub(super) fn check_operands(&mut self) -> Result<()> {
        for (offset, instruction) in self.instructions {
            self.offset = *offset;
            self.check_instruction(instruction, &self.code.bytes[*offset as usize..])?;
        }
        if self.strategy == Strategy::Checking {
            for variable in &self.code.local_variables {
                self.offset = variable.start;
                let ends_well = variable.end as usize == self.code.bytes.len() || self.index_of(variable.end).is_some();
                let is_aligned = self.index_of(variable.start).is_some() && ends_well;
                require!(is_aligned, "4.7.13", "variable `{}` starts or ends within an instruction", variable.name);
            }
        }
        Ok(())
    }

    /// `bytes` start with the instruction's own.
    fn check_instruction(&self, instruction: &Instruction, bytes: &[u8]) -> Result<()> {
        let major = self.class.version.major;
        match instruction {
            Instruction::Constant(constant) if matches!(bytes[0], 0x12..=LDC2_W) => {
                let is_wide = match constant {
                    Constant::Dynamic(dynamic) => matches!(&*dynamic.descriptor, "J" | "D"),
                    _ => matches!(constant, Constant::Long(_) | Constant::Double(_)),
                };
                require!(is_wide == (bytes[0] == LDC2_W), "4.9.1", "the constant has the wrong width for this `ldc`");
                let is_too_new = matches!(constant, Constant::Class(_)) && major < JAVA_5;
                require!(!is_too_new, "4.9.1", "a class constant is loaded before version {JAVA_5}");
            }
            Instruction::Invoke(kind, member) => check_call(*kind, member, bytes, major)?,
            Instruction::InvokeDynamic(site) => {
                require!(bytes[3..5] == [0, 0], "4.9.1", "the last two bytes of `invokedynamic` are not zero");
                require!(!site.name.starts_with('<'), "4.9.1", "a call site is named `{}`", site.name);
            }
            Instruction::New(class) => require!(!class.starts_with('['), "4.9.1", "`new` makes an array"),
            Instruction::NewArray(component) => {
                let is_legal = FieldType::parse(&format!("[{component}")).is_ok();
                require!(is_legal, "4.9.1", "an array has more than 255 dimensions");
            }
            Instruction::GetField(member)
            | Instruction::PutField(member)
            | Instruction::GetStatic(member)
            | Instruction::PutStatic(member) => {
                require!(!member.class.starts_with('['), "4.9.1", "an array has no field `{}`", member.name);
            }
            Instruction::Switch { .. } if major < JAVA_7 => {
                let padding = &bytes[1..4 - self.offset as usize % 4];
                require!(padding.iter().all(|&byte| byte == 0), "4.9.1", "the padding of a switch is not zero");
            }
            Instruction::Jsr(_) | Instruction::Ret(_) => {
                require!(self.strategy == Strategy::Inference, "4.9.1", "subroutines ended with version 50");
            }
            _ => {}
        }
        Ok(())
    }
}

fn check_call(kind: InvokeKind, member: &MemberRef, bytes: &[u8], major: u16) -> Result<()> {
    let suits_holder = match kind {
        InvokeKind::Virtual => !member.in_interface,
        InvokeKind::Interface => member.in_interface,
        InvokeKind::Static | InvokeKind::Special => !member.in_interface || major >= JAVA_8,
    };
    require!(suits_holder, "4.9.1", "the call of `{}` mistakes a class for an interface, or the reverse", member.name);
    let is_callable = !member.name.starts_with('<') || &*member.name == "<init>" && kind == InvokeKind::Special;
    require!(is_callable, "4.9.1", "this instruction cannot call `{}`", member.name);
    if kind == InvokeKind::Interface {
        let parameters = MethodDescriptor::parse(&member.descriptor)?.parameters;
        let slots = 1 + parameters.iter().map(|ty| usize::from(ty.kind().slots())).sum::<usize>();
        let is_exact = usize::from(bytes[3]) == slots && bytes[4] == 0;
        require!(is_exact, "4.9.1", "the last two bytes of `invokeinterface` must be {slots} and 0");
    }
    Ok(())
}
