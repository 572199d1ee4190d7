//! Decodes the instructions that name a class which only the interpreter can bring. Each is linked when it first runs.

use cortado_classfile::{Constant, FieldType, Instruction, InvokeKind, Kind, MemberRef, MethodDescriptor};

use super::Decoder;
use crate::code::emitter::Emitter;
use crate::code::{Literal, Register};
use crate::error::Result;
use crate::world::{Helper, parse_field_type, parse_method_type};

const fn trampoline(name: &'static str) -> Helper {
    Helper::new("vm/Trampolines", name)
}

// The JVM's opcodes. Those for fields follow the first, as do those for calls.
const GETSTATIC: i32 = 178;
const INVOKEVIRTUAL: i32 = 182;

fn holder_of(member: &MemberRef) -> FieldType {
    let array = parse_field_type(&member.class).ok().filter(|_| member.class.starts_with('['));
    array.unwrap_or_else(|| FieldType::Object(member.class.clone()))
}

impl Decoder<'_> {
    /// Tells whether the instruction is of a kind that can be linked late, and so has been decoded.
    pub(super) fn late_instruction(&mut self, instruction: &Instruction) -> Result<bool> {
        let value = match *instruction {
            Instruction::GetStatic(ref member) => return self.late_field(member, 0),
            Instruction::PutStatic(ref member) => return self.late_field(member, 1),
            Instruction::GetField(ref member) => return self.late_field(member, 2),
            Instruction::PutField(ref member) => return self.late_field(member, 3),
            Instruction::Invoke(kind, ref member) => {
                let kinds = [InvokeKind::Virtual, InvokeKind::Special, InvokeKind::Static];
                let opcode = INVOKEVIRTUAL + kinds.iter().position(|&it| it == kind).unwrap_or(kinds.len()) as i32;
                let ty = parse_method_type(&member.descriptor)?;
                return self.late_member(opcode, member, ty, kind != InvokeKind::Static);
            }
            Instruction::Constant(Constant::Class(ref name)) => self.emitter.late_class(name)?,
            Instruction::New(ref name) => {
                let class = self.emitter.late_class(name)?;
                self.emitter.helper_result(trampoline("allocate"), &[class])?
            }
            Instruction::NewArray(ref component) => self.late_arrays(&format!("[{component}"), 1)?,
            Instruction::NewMultiArray(ref name, levels) => self.late_arrays(name, levels)?,
            Instruction::CheckCast(ref name) => {
                let object = self.frames.pop(Kind::Reference)?;
                self.emitter.late_test("checkCast", object, name).map(|_| object)?
            }
            Instruction::InstanceOf(ref name) => {
                let answer = self.emitter.late_test("isInstance", self.frames.pop(Kind::Reference)?, name)?;
                self.frames.push(answer, Kind::Int);
                return Ok(true);
            }
            _ => return Ok(false),
        };
        self.frames.push(value, Kind::Reference);
        Ok(true)
    }

    /// Casts an instruction's operands, if the verifier had to assume the supertypes of a class that comes later.
    pub(super) fn check_operands(&mut self, instruction: &Instruction) -> Result<()> {
        let (frames, emitter) = (&mut self.frames, &mut self.emitter);
        let types = match instruction {
            _ if !emitter.world.is_trusting(emitter.world[emitter.method].class) => return Ok(()),
            Instruction::GetField(member) => vec![holder_of(member)],
            Instruction::PutField(member) => vec![holder_of(member), parse_field_type(&member.descriptor)?],
            Instruction::PutStatic(member) => vec![parse_field_type(&member.descriptor)?],
            Instruction::Invoke(kind, member) => {
                let receiver = (*kind != InvokeKind::Static).then(|| holder_of(member));
                receiver.into_iter().chain(parse_method_type(&member.descriptor)?.parameters).collect()
            }
            Instruction::InvokeDynamic(site) => parse_method_type(&site.descriptor)?.parameters,
            Instruction::Return(_) => emitter.world.java_signature(emitter.method)?.result.into_iter().collect(),
            Instruction::Throw => vec![FieldType::Object("java/lang/Throwable".into())],
            _ => return Ok(()),
        };
        for (operand, ty) in frames.pop_typed(emitter, &types)?.into_iter().zip(&types) {
            if ty.kind() == Kind::Reference && emitter.world.class_of_type(ty).is_ok() {
                emitter.cast(operand, ty)?;
            }
            frames.push(operand, ty.kind());
        }
        Ok(())
    }

    fn late_arrays(&mut self, name: &str, levels: u8) -> Result<Register> {
        let arguments = [self.emitter.late_class(name)?, self.pop_lengths(levels)?];
        self.emitter.helper_result(Helper::NEW_ARRAYS, &arguments)
    }

    fn late_field(&mut self, member: &MemberRef, variant: i32) -> Result<bool> {
        let (field, stores) = (parse_field_type(&member.descriptor)?, variant & 1 != 0);
        let mut ty = parse_method_type("()V")?;
        if stores {
            ty.parameters.push(field)
        } else {
            ty.result = Some(field)
        }
        self.late_member(GETSTATIC + variant, member, ty, variant >= 2)
    }

    fn late_member(
        &mut self,
        opcode: i32,
        member: &MemberRef,
        mut ty: MethodDescriptor,
        has_object: bool,
    ) -> Result<bool> {
        if has_object {
            ty.parameters.insert(0, holder_of(member));
        }
        let parameters: String = ty.parameters.iter().map(ToString::to_string).collect();
        let operands = format!("({parameters}){}", ty.result.as_ref().map_or("V".to_owned(), ToString::to_string));
        let routine = self.emitter.once(|emitter| {
            let mut arguments = vec![emitter.literal(Literal::Mirror(emitter.initialized)), emitter.int(opcode)];
            arguments
                .extend([&*member.class, &member.name, &member.descriptor, &operands].map(|it| emitter.string(it)));
            emitter.helper_result(trampoline("member"), &arguments)
        })?;
        let arguments = self.frames.pop_typed(&self.emitter, &ty.parameters)?;
        if let Some((value, ty)) = self.emitter.call_routine(routine, &ty, &arguments)?.zip(ty.result) {
            self.frames.push(value, ty.kind());
        }
        Ok(true)
    }
}

impl Emitter<'_> {
    /// Asks the runtime's `Trampolines` about an object and a class.
    pub(super) fn late_test(&mut self, test: &'static str, object: Register, class: &str) -> Result<Register> {
        let arguments = [object, self.literal(Literal::Mirror(self.initialized)), self.string(class)];
        self.helper_result(trampoline(test), &arguments)
    }

    fn late_class(&mut self, name: &str) -> Result<Register> {
        self.once(|emitter| {
            let arguments = [emitter.literal(Literal::Mirror(emitter.initialized)), emitter.string(name)];
            emitter.helper_result(trampoline("type"), &arguments)
        })
    }
}
