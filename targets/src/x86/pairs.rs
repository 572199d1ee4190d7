//! 64-bit values in pairs of registers, for 32-bit mode: their instructions, rules and encodings.

use cortado_ir::{BinaryOp, Condition, Op, PairOp, Type, Value};

use super::X86;
use super::format::Opcode;
use super::inst::Width::Bits32;
use super::inst::{Arithmetic, Compare, Flags, Inst, Place, Single, Source, Test};
use super::registers::{AX, DX};
use super::x87::X87;
use crate::codegen::{Assembler, Instruction, Operands, Reg, Selector};

/// The second input of an arithmetic instruction.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Term {
    Immediate(i32),
    Place(Place),
}

/// The low half comes first in each array.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Pair {
    CarryChain {
        ops: [Arithmetic; 2],
        dst: [Reg; 2],
        lhs: [Reg; 2],
        rhs: [Term; 2],
    },
    /// Shifts `src`, bringing in the bits of `incoming`.
    Funnel {
        left: bool,
        dst: Reg,
        src: Reg,
        incoming: Reg,
        count: Source,
    },
    Divide {
        dst: Reg,
        lhs: [Reg; 2],
        rhs: Reg,
    },
    /// Brings the upper word of an SSE double down.
    UpperWord {
        dst: Reg,
        src: Reg,
    },
}

/// Compares two pairs. For an order, it subtracts them, which says nothing of their equality.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PairCompare {
    is_equality: bool,
    low: Reg,
    high: Term,
    rhs: [Term; 2],
    difference: Reg,
}

impl Instruction for Term {
    fn operands(&mut self, operands: &mut Operands) {
        if let Term::Place(place) = self {
            place.operands(operands);
        }
    }
}

impl Instruction for Pair {
    fn operands(&mut self, operands: &mut Operands) {
        match self {
            Pair::CarryChain { dst, lhs, rhs: [low, high], .. } => {
                dst.iter_mut().zip(lhs).for_each(|(dst, lhs)| operands.tied(dst, lhs));
                low.operands(operands);
                operands.late(high);
            }
            Pair::Funnel { dst, src, incoming, count, .. } => {
                operands.tied(dst, src);
                operands.input(incoming);
                count.shift_operands(operands);
            }
            Pair::Divide { dst, lhs: [low, high], rhs } => {
                operands.fixed_input(low, AX);
                operands.fixed_input(high, DX);
                operands.input_anywhere(rhs);
                operands.fixed_output(dst, AX);
                operands.clobber([DX]);
            }
            Pair::UpperWord { dst, src } => {
                operands.input(src);
                operands.output(dst);
            }
        }
    }
}

impl Instruction for PairCompare {
    fn operands(&mut self, operands: &mut Operands) {
        operands.input(&mut self.low);
        self.rhs.iter_mut().chain([&mut self.high]).for_each(|term| term.operands(operands));
        operands.early_output(&mut self.difference);
    }
}

impl Selector<'_, X86> {
    pub(super) fn carry_chain(&mut self, op: PairOp, results: [Value; 2], x: [Value; 2], y: [Value; 2]) {
        let is_sum = op == PairOp::Add;
        let ops = if is_sum {
            [Arithmetic::Add, Arithmetic::AddWithCarry]
        } else {
            [Arithmetic::Subtract, Arithmetic::SubtractWithBorrow]
        };
        let halves = [0, 1].map(|half| if is_sum { self.commuted(x[half], y[half]) } else { (x[half], y[half]) });
        let lhs = halves.map(|(x, _)| self.reg(x));
        let rhs = halves.map(|(_, y)| self.constant(y).map_or_else(|| Term::Place(self.place(y)), Term::Immediate));
        self.emit(Inst::Pair(Pair::CarryChain { ops, dst: results.map(|half| self.result(half)), lhs, rhs }));
    }

    /// No load is taken over, because a select might then need more registers than there are.
    pub(super) fn pair_test(&mut self, condition: Condition, x: [Value; 2], y: [Value; 2]) -> Test {
        use Condition::{Above, BelowOrEqual, Greater, LessOrEqual};
        let (condition, x, y) = match condition {
            Greater | LessOrEqual | Above | BelowOrEqual => (condition.swapped(), y, x),
            _ => (condition, x, y),
        };
        let mut term = |half| self.constant(half).map_or_else(|| Term::Place(self.reg(half).into()), Term::Immediate);
        let (high, rhs) = (term(x[1]), y.map(term));
        let (low, difference) = (self.reg(x[0]), self.temporary(Type::I32));
        let compare = PairCompare { is_equality: condition.is_equality(), low, high, rhs, difference };
        Test { compare: Compare::Pairs(compare), flags: condition.into() }
    }

    /// `shifted | incoming`, if that is one half of a 64-bit shift as legalisation spells it.
    pub(super) fn funnel(&mut self, dst: Reg, shifted: Value, incoming: Value) -> Option<Inst> {
        use BinaryOp::{ShiftLeft, ShiftRightUnsigned, Xor};
        let (Op::Binary(op @ (ShiftLeft | ShiftRightUnsigned)), &[src, count]) = self.coverable(shifted)? else {
            return None;
        };
        let opposite = if op == ShiftLeft { ShiftRightUnsigned } else { ShiftLeft };
        let (incoming, rest) = self.binary(incoming, opposite)?;
        let with_constant = |value, op, constant| match self.definition(value)? {
            (Op::Binary(found), &[x, y]) if found == op && self.constant(y) == Some(constant) => Some(x),
            _ => None,
        };
        let incoming = match self.constant::<i32>(count) {
            Some(count @ 1..32) => (self.constant(rest) == Some(32 - count)).then_some(incoming)?,
            Some(_) => return None,
            None => with_constant(incoming, opposite, 1).filter(|_| with_constant(rest, Xor, 31) == Some(count))?,
        };
        let (src, incoming, count) = (self.reg(src), self.reg(incoming), self.source(count));
        Some(Inst::Pair(Pair::Funnel { left: op == ShiftLeft, dst, src, incoming, count }))
    }

    pub(super) fn split_double(&mut self, halves: [Value; 2], x: Value) {
        let [low, high] = halves.map(|half| self.result(half));
        let src = self.reg(x);
        if self.backend().cpu.uses_x87() {
            self.emit(Inst::X87(X87::Word { dst: low, src, offset: 0 }));
            return self.emit(Inst::X87(X87::Word { dst: high, src, offset: 4 }));
        }
        let upper = self.temporary(Type::F64);
        self.emit(Inst::FloatBits { width: Bits32, dst: low, src });
        self.emit(Inst::Pair(Pair::UpperWord { dst: upper, src }));
        self.emit(Inst::FloatBits { width: Bits32, dst: high, src: upper });
    }

    pub(super) fn join_double(&mut self, dst: Reg, halves: [Value; 2]) -> Inst {
        if self.backend().cpu.uses_x87() {
            return Inst::X87(X87::Join { dst, low: self.source(halves[0]), high: Some(self.source(halves[1])) });
        }
        let [lhs, rhs] = halves.map(|half| {
            let (dst, src) = (self.temporary(Type::F32), self.place(half));
            self.emit(Inst::Unary { opcode: Opcode::TO_XMM, width: Bits32, dst, src });
            dst
        });
        Inst::Packed { opcode: Opcode::INTERLEAVE_LOW, dst, lhs, rhs }
    }
}

impl Assembler<'_, X86> {
    pub(super) fn pair(&mut self, inst: Pair) {
        match inst {
            Pair::CarryChain { ops, dst, rhs, .. } => {
                (0..2).for_each(|half| self.apply(ops[half], dst[half], rhs[half]))
            }
            Pair::Funnel { left, dst, incoming, count, .. } => {
                let opcode = if left { 0x0fa4 } else { 0x0fac };
                match count {
                    Source::Immediate(count) => {
                        self.reg_rm_immediate(Opcode::new(opcode), Bits32, incoming, dst.into(), &[count as u8]);
                    }
                    Source::Reg(_) => self.reg_rm(Opcode::new(opcode | 1), Bits32, incoming, dst),
                }
            }
            Pair::Divide { rhs, .. } => self.single(Single::DivideUnsigned, Bits32, rhs),
            Pair::UpperWord { dst, src } => self.reg_rm_immediate(Opcode::SHUFFLE_WORDS, Bits32, dst, src.into(), &[1]),
        }
    }

    pub(super) fn compare_pairs(&mut self, PairCompare { is_equality, low, high, rhs, difference }: PairCompare) {
        match high {
            Term::Immediate(value) => self.integer(difference.physical(), value.cast_unsigned().into()),
            Term::Place(place) => self.reg_rm(Opcode::LOAD, Bits32, difference, place),
        }
        self.apply(Arithmetic::Compare, low, rhs[0]);
        if is_equality {
            self.unless(!Flags::EQUAL, |this| this.apply(Arithmetic::Compare, difference, rhs[1]));
        } else {
            self.apply(Arithmetic::SubtractWithBorrow, difference, rhs[1]);
        }
    }

    fn apply(&mut self, op: Arithmetic, dst: Reg, term: Term) {
        match term {
            Term::Immediate(value) => self.carrying_immediate(op, Bits32, dst.into(), value),
            Term::Place(place) => self.reg_rm(Opcode::arithmetic(op), Bits32, dst, place),
        }
    }
}
