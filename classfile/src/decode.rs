//! Decodes bytecode, and checks the static constraints that need no types (JVMS 4.9.1).
//!
//! The opcodes of a family are consecutive, so most arms index a table by the distance from the family's first.

use crate::instruction::*;
use crate::pool::ConstantPool;
use crate::reader::{FormatError, Reader, Result};
use crate::{Code, Constant, FieldType};

const KINDS: [Kind; 5] = [Kind::Int, Kind::Long, Kind::Float, Kind::Double, Kind::Reference];
const ELEMENTS: [ElementKind; 8] = {
    use ElementKind::*;
    [Int, Long, Float, Double, Reference, Byte, Char, Short]
};
const STACK_OPS: [StackOp; 9] = {
    use StackOp::*;
    [Pop, Pop2, Dup, DupX1, DupX2, Dup2, Dup2X1, Dup2X2, Swap]
};
const ARITHMETIC: [BinaryOp; 5] = {
    use BinaryOp::*;
    [Add, Subtract, Multiply, Divide, Remainder]
};
const BITWISE: [BinaryOp; 6] = {
    use BinaryOp::*;
    [ShiftLeft, ShiftRight, UnsignedShiftRight, And, Or, Xor]
};
const CONDITIONS: [Condition; 6] = {
    use Condition::*;
    [Equal, NotEqual, Less, GreaterOrEqual, Greater, LessOrEqual]
};
const INVOKE_KINDS: [InvokeKind; 3] = [InvokeKind::Virtual, InvokeKind::Special, InvokeKind::Static];

pub(crate) fn decode(code: &Code, pool: &ConstantPool) -> Result<Vec<(u32, Instruction)>> {
    let mut decoder = Decoder { code, pool, reader: Reader::new(&code.bytes), offset: 0 };
    let mut instructions = Vec::with_capacity(code.bytes.len() / 2);
    while decoder.reader.remaining() > 0 {
        let offset = (code.bytes.len() - decoder.reader.remaining()) as u32;
        decoder.offset = offset;
        let instruction = decoder.instruction().map_err(|error| at_offset(offset, error))?;
        instructions.push((offset, instruction));
    }
    check_targets(code, &instructions)?;
    Ok(instructions)
}

fn at_offset(offset: u32, problem: impl std::fmt::Display) -> FormatError {
    FormatError { message: problem.to_string(), offset: Some(offset) }
}

fn check_targets(code: &Code, instructions: &[(u32, Instruction)]) -> Result<()> {
    let is_start = |target: u32| instructions.binary_search_by_key(&target, |&(offset, _)| offset).is_ok();
    for (offset, instruction) in instructions {
        if !instruction.branch_targets().all(is_start) {
            return Err(at_offset(*offset, "a branch does not lead to the start of an instruction"));
        }
    }
    for row in &code.exception_table {
        let ends_well = row.start < row.end && (is_start(row.end) || row.end as usize == code.bytes.len());
        if !(is_start(row.start) && ends_well && is_start(row.handler)) {
            return Err(at_offset(row.start, "an exception handler is not aligned with the instructions"));
        }
    }
    Ok(())
}

struct Decoder<'a> {
    code: &'a Code,
    pool: &'a ConstantPool,
    reader: Reader<'a>,
    /// Where the current instruction starts.
    offset: u32,
}

impl Decoder<'_> {
    fn instruction(&mut self) -> Result<Instruction> {
        use Instruction as I;
        let opcode = self.reader.u8()?;
        let from = |first: u8| usize::from(opcode - first);
        let pool = self.pool;
        Ok(match opcode {
            0x00 => I::Nop,
            0x01 => I::Null,
            0x02..=0x08 => I::Constant(Constant::Int(i32::from(opcode) - 0x03)),
            0x09..=0x0a => I::Constant(Constant::Long((opcode - 0x09).into())),
            0x0b..=0x0d => I::Constant(Constant::Float((opcode - 0x0b).into())),
            0x0e..=0x0f => I::Constant(Constant::Double((opcode - 0x0e).into())),
            0x10 => I::Constant(Constant::Int(self.reader.i8()?.into())),
            0x11 => I::Constant(Constant::Int(self.reader.i16()?.into())),
            0x12 => I::Constant(pool.constant(self.reader.u8()?.into())?),
            0x13..=0x14 => I::Constant(pool.constant(self.reader.u16()?)?),
            0x15..=0x19 | 0x36..=0x3a | 0x84 | 0xa9 => self.local_access(opcode, false)?,
            0x1a..=0x2d => self.local(I::Load, KINDS[from(0x1a) / 4], u16::from(opcode - 0x1a) % 4)?,
            0x2e..=0x35 => I::ArrayLoad(ELEMENTS[from(0x2e)]),
            0x3b..=0x4e => self.local(I::Store, KINDS[from(0x3b) / 4], u16::from(opcode - 0x3b) % 4)?,
            0x4f..=0x56 => I::ArrayStore(ELEMENTS[from(0x4f)]),
            0x57..=0x5f => I::Stack(STACK_OPS[from(0x57)]),
            0x60..=0x73 => I::Binary(KINDS[from(0x60) % 4], ARITHMETIC[from(0x60) / 4]),
            0x74..=0x77 => I::Negate(KINDS[from(0x74)]),
            0x78..=0x83 => I::Binary(KINDS[from(0x78) % 2], BITWISE[from(0x78) / 2]),
            0x85..=0x90 => {
                // Each of the four numeric kinds converts to the three others, in order.
                let (source, other) = (from(0x85) / 3, from(0x85) % 3);
                I::Convert(KINDS[source], KINDS[other + usize::from(other >= source)])
            }
            0x91..=0x93 => I::Narrow([ElementKind::Byte, ElementKind::Char, ElementKind::Short][from(0x91)]),
            0x94 => I::Compare { kind: Kind::Long, unordered: 0 },
            0x95..=0x96 => I::Compare { kind: Kind::Float, unordered: [-1, 1][from(0x95)] },
            0x97..=0x98 => I::Compare { kind: Kind::Double, unordered: [-1, 1][from(0x97)] },
            0x99..=0x9e => I::If(CONDITIONS[from(0x99)], self.near_target()?),
            0x9f..=0xa4 => I::IfCompare(Kind::Int, CONDITIONS[from(0x9f)], self.near_target()?),
            0xa5..=0xa6 => I::IfCompare(Kind::Reference, CONDITIONS[from(0xa5)], self.near_target()?),
            0xa7 => I::Goto(self.near_target()?),
            0xa8 => I::Jsr(self.near_target()?),
            0xaa => self.switch(Self::table_cases)?,
            0xab => self.switch(Self::lookup_cases)?,
            0xac..=0xb0 => I::Return(Some(KINDS[from(0xac)])),
            0xb1 => I::Return(None),
            0xb2 => I::GetStatic(pool.field(self.reader.u16()?)?),
            0xb3 => I::PutStatic(pool.field(self.reader.u16()?)?),
            0xb4 => I::GetField(pool.field(self.reader.u16()?)?),
            0xb5 => I::PutField(pool.field(self.reader.u16()?)?),
            0xb6..=0xb8 => I::Invoke(INVOKE_KINDS[from(0xb6)], pool.method(self.reader.u16()?)?),
            0xb9 => I::Invoke(InvokeKind::Interface, pool.method(self.padded_index()?)?),
            0xba => I::InvokeDynamic(pool.call_site(self.padded_index()?)?),
            0xbb => I::New(pool.class(self.reader.u16()?)?),
            0xbc => I::NewArray(primitive_component(self.reader.u8()?)?),
            0xbd => match pool.class(self.reader.u16()?)? {
                array if array.starts_with('[') => I::NewArray(FieldType::parse(&array)?),
                class => I::NewArray(FieldType::Object(class)),
            },
            0xbe => I::ArrayLength,
            0xbf => I::Throw,
            0xc0 => I::CheckCast(pool.class(self.reader.u16()?)?),
            0xc1 => I::InstanceOf(pool.class(self.reader.u16()?)?),
            0xc2 => I::MonitorEnter,
            0xc3 => I::MonitorExit,
            0xc4 => self.reader.u8().and_then(|opcode| self.local_access(opcode, true))?,
            0xc5 => self.multi_array()?,
            0xc6 => I::IfNull(self.near_target()?),
            0xc7 => I::IfNonNull(self.near_target()?),
            0xc8 => I::Goto(self.far_target()?),
            0xc9 => I::Jsr(self.far_target()?),
            0xca.. => return Err(FormatError::new(format!("{opcode:#04x} is not an opcode"))),
        })
    }

    /// The instructions that name a local in an operand, which `wide` can precede.
    fn local_access(&mut self, opcode: u8, wide: bool) -> Result<Instruction> {
        let slot = if wide { self.reader.u16()? } else { self.reader.u8()?.into() };
        match opcode {
            0x15..=0x19 => self.local(Instruction::Load, KINDS[usize::from(opcode - 0x15)], slot),
            0x36..=0x3a => self.local(Instruction::Store, KINDS[usize::from(opcode - 0x36)], slot),
            0x84 => {
                let step = if wide { self.reader.i16()? } else { self.reader.i8()?.into() };
                self.local(|_, slot| Instruction::Increment(slot, step), Kind::Int, slot)
            }
            0xa9 => self.local(|_, slot| Instruction::Ret(slot), Kind::Reference, slot),
            _ => Err(FormatError::new(format!("opcode {opcode:#04x} cannot be wide"))),
        }
    }

    fn local(&self, make: impl FnOnce(Kind, u16) -> Instruction, kind: Kind, slot: u16) -> Result<Instruction> {
        if self.code.max_locals.saturating_sub(slot) < kind.slots() {
            return Err(FormatError::new(format!("local variable {slot} is out of range")));
        }
        Ok(make(kind, slot))
    }

    /// A constant pool index that is followed by two redundant bytes.
    fn padded_index(&mut self) -> Result<u16> {
        Ok((self.reader.u32()? >> 16) as u16)
    }

    fn multi_array(&mut self) -> Result<Instruction> {
        let (array, lengths) = (self.pool.class(self.reader.u16()?)?, self.reader.u8()?);
        let dimensions = array.bytes().take_while(|&byte| byte == b'[').count();
        if !(1..=dimensions).contains(&lengths.into()) {
            return Err(FormatError::new(format!("`{array}` cannot be created with {lengths} dimensions")));
        }
        Ok(Instruction::NewMultiArray(array, lengths))
    }

    // A target before the method's start wraps to a huge offset, which `check_targets` refuses.
    fn near_target(&mut self) -> Result<u32> {
        Ok(self.offset.wrapping_add_signed(self.reader.i16()?.into()))
    }

    fn far_target(&mut self) -> Result<u32> {
        Ok(self.offset.wrapping_add_signed(self.reader.i32()?))
    }

    fn switch(&mut self, cases: fn(&mut Self) -> Result<Cases>) -> Result<Instruction> {
        self.reader.bytes(3 - self.offset as usize % 4)?;
        let default = self.far_target()?;
        Ok(Instruction::Switch { cases: cases(self)?, default })
    }

    fn table_cases(&mut self) -> Result<Cases> {
        let keys = self.reader.i32()?..=self.reader.i32()?;
        if keys.is_empty() {
            return Err(FormatError::new("a `tableswitch` has no cases"));
        }
        keys.map(|key| Ok((key, self.far_target()?))).collect()
    }

    fn lookup_cases(&mut self) -> Result<Cases> {
        let count = self.reader.u32()?;
        let cases: Cases = (0..count).map(|_| Ok((self.reader.i32()?, self.far_target()?))).collect::<Result<_>>()?;
        if !cases.is_sorted_by(|earlier, later| earlier.0 < later.0) {
            return Err(FormatError::new("the keys of a `lookupswitch` are not in increasing order"));
        }
        Ok(cases)
    }
}

type Cases = Box<[(i32, u32)]>;

fn primitive_component(code: u8) -> Result<FieldType> {
    use FieldType::*;
    match code {
        4..=11 => Ok([Boolean, Char, Float, Double, Byte, Short, Int, Long][usize::from(code - 4)].clone()),
        _ => Err(FormatError::new(format!("{code} is not a primitive array type"))),
    }
}
