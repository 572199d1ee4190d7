//! Floats on the x87, with the results that IEEE 754 gives: their instructions, rules and encodings.
//!
//! The unit's registers have more range than a double, so each result is stored at once, and the allocator's
//! float "registers" are places in the frame. Start-up has the unit round to 53 bits. That gives every
//! result rightly, even if it is rounded again to a single, except a product or quotient that is a subnormal double.
//! Those are scaled down, to be rounded where the unit's own subnormals are, and then scaled back up.

use cortado_ir::{BinaryOp, Conversion, Op, Type, UnaryOp, Value};

use super::X86;
use super::cpu::Cpu;
use super::format::Opcode;
use super::frame::{POP, PUSH};
use super::inst::Width::Bits32;
use super::inst::{Arithmetic, Base, Inst, Memory, Place, Source};
use super::registers::{AX, SP, is_float};
use crate::codegen::{Assembler, Instruction, Operands, Reg, Selector};

/// An opcode, and the extension that says what it does with its operand in memory.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Access(u16, u8);

impl Access {
    const LOAD_EXTENDED: Self = Self(0xdb, 5);
    const LOAD_CONTROL: Self = Self(0xd9, 5);
    const STORE_CONTROL: Self = Self(0xd9, 7);

    fn of(ty: Type, single: Self, double: Self) -> Self {
        if ty == Type::F32 { single } else { double }
    }

    pub(super) fn push(ty: Type) -> Self {
        Self::of(ty, Self(0xd9, 0), Self(0xdd, 0))
    }

    pub(super) fn pop(ty: Type) -> Self {
        Self::of(ty, Self(0xd9, 3), Self(0xdd, 3))
    }

    /// Takes the bits of a float of this type for an integer, which keeps even those of a signalling NaN.
    fn push_integer(ty: Type) -> Self {
        Self::of(ty, Self(0xdb, 0), Self(0xdf, 5))
    }

    fn pop_integer(ty: Type) -> Self {
        Self::of(ty, Self(0xdb, 3), Self(0xdf, 7))
    }

    fn operate(operation: Operation, ty: Type) -> Self {
        Self::of(ty, Self(0xd8, operation as u8), Self(0xdc, operation as u8))
    }
}

/// The operations on the top of the stack and a float in memory, by their extension.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Operation {
    Add = 0,
    Multiply = 1,
    CompareAndPop = 3,
    Subtract = 4,
    Divide = 6,
}

const SQUARE_ROOT: [u8; 2] = [0xd9, 0xfa];
const MULTIPLY_AND_POP: [u8; 2] = [0xde, 0xc9];
const COMPARE_INTO_FLAGS_AND_POP: [u8; 2] = [0xdf, 0xe9];
const STATUS_INTO_AX: [u8; 2] = [0xdf, 0xe0];
const AH_INTO_FLAGS: [u8; 1] = [0x9e];
pub(super) const DISCARD: [u8; 2] = [0xdd, 0xd8];

/// Control words with every exception masked, and 53 bits of precision.
const TO_NEAREST: i64 = 0x27f;
const TOWARDS_ZERO: i64 = 0xe7f;

const EXTENDED_BIAS: i32 = 16383;
/// How much lower the least exponent is in the unit than in a double.
const EXTRA_RANGE: i32 = EXTENDED_BIAS - 1023;

#[derive(Clone, Copy, Debug)]
pub(crate) enum X87 {
    Load {
        ty: Type,
        dst: Reg,
        from: Memory,
    },
    Store {
        ty: Type,
        to: Memory,
        src: Place,
    },
    Binary {
        operation: Operation,
        ty: Type,
        dst: Reg,
        lhs: Place,
        rhs: Place,
    },
    /// A conversion from an `i32` or a float, or a square root.
    Unary {
        push: Access,
        takes_root: bool,
        ty: Type,
        dst: Reg,
        src: Place,
    },
    /// Flips or clears the sign bit.
    Sign {
        flips: bool,
        ty: Type,
        dst: Reg,
        src: Reg,
    },
    /// It gives the least integer for whatever is out of range.
    Truncate {
        ty: Type,
        dst: Reg,
        src: Place,
        scratch: Reg,
    },
    /// The bits at this offset in a float.
    Word {
        dst: Reg,
        src: Reg,
        offset: i32,
    },
    Join {
        dst: Reg,
        low: Source,
        high: Option<Source>,
    },
}

impl Instruction for X87 {
    fn operands(&mut self, operands: &mut Operands) {
        match self {
            X87::Load { from, .. } => from.operands(operands),
            X87::Store { to, src, .. } => {
                to.operands(operands);
                return src.operands(operands);
            }
            X87::Binary { lhs, rhs, .. } => [lhs, rhs].into_iter().for_each(|place| place.operands(operands)),
            X87::Unary { src, .. } => src.operands(operands),
            X87::Sign { dst, src, .. } => return operands.tied(dst, src),
            X87::Truncate { src, scratch, .. } => {
                src.operands(operands);
                operands.early_output(scratch);
            }
            X87::Word { src, .. } => operands.input_anywhere(src),
            X87::Join { low, high, .. } => [low].into_iter().chain(high).for_each(|word| word.operands(operands)),
        }
        if let X87::Load { dst, .. }
        | X87::Binary { dst, .. }
        | X87::Unary { dst, .. }
        | X87::Truncate { dst, .. }
        | X87::Word { dst, .. }
        | X87::Join { dst, .. } = self
        {
            operands.output(dst);
        }
    }
}

impl Selector<'_, X86> {
    /// An arithmetic operation or a conversion that takes or gives a float.
    pub(super) fn x87(&mut self, op: Op, operands: &[Value], result: Value) -> Option<X87> {
        let (dst, ty, from) = (self.result(result), self.type_of(result), self.type_of(operands[0]));
        Some(match (op, operands) {
            (Op::Binary(op), &[x, y]) => {
                let operation = match op {
                    BinaryOp::Add => Operation::Add,
                    BinaryOp::Subtract => Operation::Subtract,
                    BinaryOp::Multiply => Operation::Multiply,
                    BinaryOp::FloatDivide => Operation::Divide,
                    _ => return None,
                };
                X87::Binary { operation, ty, dst, lhs: self.place(x), rhs: self.place(y) }
            }
            (Op::Unary(op @ (UnaryOp::Negate | UnaryOp::Absolute)), &[x]) => {
                X87::Sign { flips: op == UnaryOp::Negate, ty, dst, src: self.reg(x) }
            }
            (Op::Unary(UnaryOp::SquareRoot) | Op::Convert(Conversion::FloatToFloat | Conversion::IntToFloat), &[x]) => {
                let push = if from.is_float() { Access::push(from) } else { Access::push_integer(Type::F32) };
                X87::Unary { push, takes_root: from == ty, ty, dst, src: self.place(x) }
            }
            (Op::Convert(Conversion::FloatToInt), &[x]) => {
                X87::Truncate { ty: from, dst, src: self.place(x), scratch: self.temporary(Type::F64) }
            }
            (Op::Convert(Conversion::Bitcast), &[x]) if ty.is_float() => {
                X87::Join { dst, low: self.source(x), high: None }
            }
            (Op::Convert(Conversion::Bitcast), &[x]) => X87::Word { dst, src: self.reg(x), offset: 0 },
            _ => return None,
        })
    }
}

impl Assembler<'_, X86> {
    pub(super) fn x87(&mut self, inst: X87) {
        match inst {
            X87::Load { ty, dst, from } => self.copy_float(ty, dst, from),
            X87::Store { ty, to, src } => self.copy_float(ty, to, src),
            X87::Binary {
                operation: operation @ (Operation::Multiply | Operation::Divide),
                ty: Type::F64,
                dst,
                lhs,
                rhs,
            } => {
                self.push_power_of_two(-EXTRA_RANGE);
                self.access(Access::operate(Operation::Multiply, Type::F64), lhs);
                self.access(Access::operate(operation, Type::F64), rhs);
                self.push_power_of_two(EXTRA_RANGE);
                self.put(&MULTIPLY_AND_POP);
                self.access(Access::pop(Type::F64), dst);
            }
            X87::Binary { operation, ty, dst, lhs, rhs } => {
                self.access(Access::push(ty), lhs);
                self.access(Access::operate(operation, ty), rhs);
                self.access(Access::pop(ty), dst);
            }
            X87::Unary { push, takes_root, ty, dst, mut src } => {
                if let Place::Reg(integer @ Reg::Physical(register)) = src
                    && !is_float(register)
                {
                    self.x87(X87::Join { dst, low: Source::Reg(integer), high: None });
                    src = dst.into();
                }
                self.access(push, src);
                if takes_root {
                    self.put(&SQUARE_ROOT);
                }
                self.access(Access::pop(ty), dst);
            }
            X87::Sign { flips, ty, dst, .. } => {
                let (op, mask) = if flips { (Arithmetic::Xor, i32::MIN) } else { (Arithmetic::And, i32::MAX) };
                self.immediate(op, Bits32, self.within(dst, if ty == Type::F32 { 0 } else { 4 }), mask);
            }
            X87::Truncate { ty, dst, src, scratch } => {
                self.access(Access::push(ty), src);
                self.access(Access::STORE_CONTROL, self.within(scratch, 4));
                self.access(Access::LOAD_CONTROL, Memory::of(Base::Pooled(Type::I32, TOWARDS_ZERO)));
                self.access(Access::pop_integer(Type::F32), scratch);
                self.access(Access::LOAD_CONTROL, self.within(scratch, 4));
                self.x87(X87::Word { dst, src: scratch, offset: 0 });
            }
            X87::Word { dst, src, offset } => self.load(Type::I32, dst.physical(), self.within(src, offset)),
            X87::Join { dst, low, high } => {
                for (src, offset) in [low].into_iter().chain(high).zip([0, 4]) {
                    self.inst(Inst::Store { op: None, width: Bits32, to: self.within(dst, offset), src });
                }
            }
        }
    }

    /// Sets the flags as SSE's comparison does.
    pub(super) fn compare_on_x87(&mut self, ty: Type, lhs: Reg, rhs: Place) {
        if self.backend().cpu >= Cpu::Pentium2 {
            self.access(Access::push(ty), rhs);
            self.access(Access::push(ty), lhs);
            return self.put([COMPARE_INTO_FLAGS_AND_POP, DISCARD].as_flattened());
        }
        self.access(Access::push(ty), lhs);
        self.access(Access::operate(Operation::CompareAndPop, ty), rhs);
        let size = self.frame().size;
        self.plus_reg(PUSH, Bits32, AX);
        self.set_depth(size + 4);
        self.put(&STATUS_INTO_AX);
        self.put(&AH_INTO_FLAGS);
        self.plus_reg(POP, Bits32, AX);
        self.set_depth(size);
    }

    /// It is one access on each side, and it leaves the flags alone.
    pub(super) fn copy_float(&mut self, ty: Type, to: impl Into<Place>, from: impl Into<Place>) {
        self.access(Access::push_integer(ty), from);
        self.access(Access::pop_integer(ty), to);
    }

    /// Linux starts a program with 64 bits of precision. A new thread takes that of its parent.
    pub(super) fn round_to_doubles(&mut self) {
        self.access(Access::LOAD_CONTROL, Memory::of(Base::Pooled(Type::I32, TO_NEAREST)));
    }

    pub(super) fn access(&mut self, Access(opcode, extension): Access, place: impl Into<Place>) {
        let memory = match place.into() {
            Place::Reg(reg) => self.within(reg, 0),
            Place::Memory(memory) => memory,
        };
        self.group(Opcode::new(opcode), extension, Bits32, memory, &[]);
    }

    fn push_power_of_two(&mut self, exponent: i32) {
        let offset = self.pool_sized(16, ((EXTENDED_BIAS + exponent) as u128) << 64 | 1 << 63);
        self.access(Access::LOAD_EXTENDED, Memory { offset: offset as i32, ..Memory::of(Base::Constants) });
    }

    /// The memory at this offset in a float register or a spill slot.
    fn within(&self, reg: Reg, offset: i32) -> Memory {
        let start = match reg {
            Reg::Spilled(slot) => self.frame().spill(slot),
            _ => self.frame().home(reg.physical()).expect("an x87 operand is in memory"),
        };
        Memory::at(SP, start as i32 + offset)
    }
}
