//! The selection rules for integers, comparisons and memory.

use cortado_ir::{BinaryOp, Condition, InstData, Op, PairOp, Storage, Type, UnaryOp, Value};

use super::PowerPc;
use super::format::halves;
use super::inst::{Arithmetic, Carrying, Comparand, Compare, Count, Inst, Logical, Mask, Memory, Signed, Test};
use super::registers::{CONTEXT, R0, SP};
use crate::codegen::{Address, Base, Comparison, Constant, Reg, Selector};

/// The second input of an operation that has one.
const UNUSED: Reg = Reg::Physical(R0);

impl Selector<'_, PowerPc> {
    pub(super) fn rules(&mut self, inst: &InstData) {
        let chosen = match (inst.op, &inst.operands[..], &inst.results[..]) {
            (Op::Pair(op @ (PairOp::Add | PairOp::Subtract)), &[a, b, c, d], &[low, high]) => {
                Some(self.carry_chain(op, [low, high].map(|half| self.result(half)), [a, b], [c, d]))
            }
            (Op::Pair(PairOp::Split), &[x], &[low, high]) => return self.split_float(x, low, high),
            (Op::SetContext, &[address], _) => Some(copy(CONTEXT.into(), self.reg(address))),
            (Op::Fence(_), ..) => Some(Inst::Fence),
            (Op::CompareAndSwap, &[a, b, c], &[old]) => {
                Some(Inst::CompareAndSwap { old: self.result(old), inputs: [a, b, c].map(|input| self.reg(input)) })
            }
            (_, &[value, ..], []) => self.access(inst).map(|(storage, address)| {
                let src = self.reg(self.stored_part(storage, value));
                Inst::Store { storage, src, to: self.memory(address) }
            }),
            (_, _, &[result]) => self.value(inst, result),
            _ => None,
        };
        match chosen {
            Some(chosen) => self.emit(chosen),
            None => self.reject(inst),
        }
    }

    fn value(&mut self, inst: &InstData, result: Value) -> Option<Inst> {
        let (dst, ty) = (self.result(result), self.type_of(result));
        match (inst.op, &inst.operands[..]) {
            (Op::Unary(op), &[x]) if ty.is_float() => self.float_unary(op, dst, x),
            (Op::Unary(op), &[x]) => self.integer_unary(op, dst, x),
            (Op::Binary(op), &[x, y]) if ty.is_float() => self.float_binary(op, ty, dst, x, y),
            (Op::Binary(op), &[x, y]) => self.integer_binary(op, dst, x, y),
            (Op::Interior, &[x, y]) => self.integer_binary(BinaryOp::Add, dst, x, y),
            (Op::Compare(_) | Op::Pair(PairOp::Compare(_)), _) => Some(self.truth(dst, result)),
            (Op::Select, &[condition, x, y]) => {
                let (then, otherwise) = (self.reg(x), self.reg(y));
                Some(Inst::Select { test: self.test(condition), dst, then, otherwise })
            }
            (Op::Convert(conversion), &[x]) => self.convert(conversion, ty, dst, x),
            (Op::Pair(PairOp::Join), &[low, high]) => {
                let words = [self.reg(high), self.reg(low)];
                Some(self.through_memory(&words.map(|word| (Type::I32, word)), ty, dst, 0))
            }
            (Op::StackPointer, _) => Some(copy(dst, SP.into())),
            _ => self.access(inst).map(|(storage, address)| self.load_from(storage, dst, address)),
        }
    }

    pub(super) fn jump_table(&mut self, index: Value, table: u32) {
        let src = self.reg(index);
        let offset = self.compute(|dst| shift_left(dst, src, 2));
        let target = self.compute(|dst| Inst::Load {
            storage: Storage::Whole(Type::I32),
            dst,
            from: Memory::Table(table, offset),
        });
        self.emit(Inst::JumpIndirect { target });
    }

    fn integer_unary(&mut self, op: UnaryOp, dst: Reg, x: Value) -> Option<Inst> {
        let src = self.reg(x);
        Some(match op {
            UnaryOp::Negate => Inst::Arithmetic { op: Arithmetic::Negate, dst, lhs: src, rhs: UNUSED },
            UnaryOp::SignExtend8 => unary(Logical::SignExtend8, dst, src),
            UnaryOp::SignExtend16 => unary(Logical::SignExtend16, dst, src),
            UnaryOp::LeadingZeros => unary(Logical::LeadingZeros, dst, src),
            UnaryOp::TrailingZeros => {
                // `(x - 1) & !x` has ones just where `x` has trailing zeros.
                let less = self.compute(|dst| Inst::Signed { op: Signed::Add, dst, src, value: -1 });
                let ones = self.compute(|dst| Inst::Logical { op: Logical::AndComplement, dst, lhs: less, rhs: src });
                let others = self.compute(|dst| unary(Logical::LeadingZeros, dst, ones));
                Inst::Signed { op: Signed::SubtractFrom, dst, src: others, value: 32 }
            }
            UnaryOp::SwapBytes => self.swap_bytes(dst, src),
            _ => return None,
        })
    }

    fn integer_binary(&mut self, op: BinaryOp, dst: Reg, x: Value, y: Value) -> Option<Inst> {
        let commutes = matches!(op, BinaryOp::Add | BinaryOp::Multiply | BinaryOp::And | BinaryOp::Or | BinaryOp::Xor);
        let (x, y) = if commutes && self.constant::<i32>(x).is_some() { (y, x) } else { (x, y) };
        Some(match (op, self.constant::<i32>(y)) {
            (BinaryOp::Add, Some(value)) => self.add_constant(dst, x, value),
            (BinaryOp::Add, None) => self.arithmetic(Arithmetic::Add, dst, x, y),
            (BinaryOp::Subtract, Some(value)) => self.add_constant(dst, x, value.wrapping_neg()),
            (BinaryOp::Subtract, None) => match self.constant(x) {
                Some(value) => Inst::Signed { op: Signed::SubtractFrom, dst, src: self.reg(y), value },
                None => self.arithmetic(Arithmetic::SubtractFrom, dst, y, x),
            },
            (BinaryOp::Multiply, Some(factor)) if factor.count_ones() == 1 => {
                shift_left(dst, self.reg(x), factor.trailing_zeros())
            }
            (BinaryOp::Multiply, _) => match self.constant(y) {
                Some(value) => Inst::Signed { op: Signed::Multiply, dst, src: self.reg(x), value },
                None => self.arithmetic(Arithmetic::Multiply, dst, x, y),
            },
            (BinaryOp::MultiplyHigh, _) => self.arithmetic(Arithmetic::MultiplyHigh, dst, x, y),
            (BinaryOp::MultiplyHighUnsigned, _) => self.arithmetic(Arithmetic::MultiplyHighUnsigned, dst, x, y),
            (BinaryOp::Divide, None | Some(-1)) => Inst::GuardedDivide { dst, lhs: self.reg(x), rhs: self.reg(y) },
            (BinaryOp::Divide, Some(_)) => self.arithmetic(Arithmetic::Divide, dst, x, y),
            (BinaryOp::DivideUnsigned, _) => self.arithmetic(Arithmetic::DivideUnsigned, dst, x, y),
            (BinaryOp::Remainder | BinaryOp::RemainderUnsigned, _) => {
                let divide = if op == BinaryOp::Remainder { BinaryOp::Divide } else { BinaryOp::DivideUnsigned };
                let quotient = self.temporary(Type::I32);
                let division = self.integer_binary(divide, quotient, x, y)?;
                self.emit(division);
                let divisor = self.reg(y);
                let product =
                    self.compute(|dst| Inst::Arithmetic { op: Arithmetic::Multiply, dst, lhs: quotient, rhs: divisor });
                Inst::Arithmetic { op: Arithmetic::SubtractFrom, dst, lhs: product, rhs: self.reg(x) }
            }
            _ => return self.bitwise(op, dst, x, y),
        })
    }

    fn add_constant(&mut self, dst: Reg, x: Value, constant: i32) -> Inst {
        let src = self.reg(x);
        match halves(constant) {
            (0, value) => Inst::Signed { op: Signed::Add, dst, src, value },
            (value, 0) => Inst::Signed { op: Signed::AddShifted, dst, src, value },
            _ if self.hoists_constants() => {
                let rhs = self.materialize(Constant::Bits(Type::I32, constant.into()));
                Inst::Arithmetic { op: Arithmetic::Add, dst, lhs: src, rhs }
            }
            (high, value) => {
                let src = self.compute(|dst| Inst::Signed { op: Signed::AddShifted, dst, src, value: high });
                Inst::Signed { op: Signed::Add, dst, src, value }
            }
        }
    }

    fn arithmetic(&mut self, op: Arithmetic, dst: Reg, x: Value, y: Value) -> Inst {
        Inst::Arithmetic { op, dst, lhs: self.reg(x), rhs: self.reg(y) }
    }

    fn carry_chain(&mut self, op: PairOp, dst: [Reg; 2], x: [Value; 2], y: [Value; 2]) -> Inst {
        let (low, high) = if op == PairOp::Add {
            let [low, high] = [0, 1].map(|half| {
                if self.constant::<i32>(x[half]).is_some() { (y[half], x[half]) } else { (x[half], y[half]) }
            });
            let low = match self.constant(low.1) {
                Some(value) => Carrying::Immediate(Signed::AddCarrying, self.reg(low.0), value),
                None => Carrying::Registers(Arithmetic::AddCarrying, self.reg(low.0), self.reg(low.1)),
            };
            let high = match self.constant(high.1) {
                Some(0) => Carrying::Registers(Arithmetic::AddZeroExtended, self.reg(high.0), UNUSED),
                Some(-1) => Carrying::Registers(Arithmetic::AddMinusOneExtended, self.reg(high.0), UNUSED),
                _ => Carrying::Registers(Arithmetic::AddExtended, self.reg(high.0), self.reg(high.1)),
            };
            (low, high)
        } else {
            let low = match self.constant(x[0]) {
                Some(value) => Carrying::Immediate(Signed::SubtractFrom, self.reg(y[0]), value),
                None => Carrying::Registers(Arithmetic::SubtractFromCarrying, self.reg(y[0]), self.reg(x[0])),
            };
            let high = match (self.constant(x[1]), self.constant(y[1])) {
                (Some(0), _) => Carrying::Registers(Arithmetic::SubtractFromZeroExtended, self.reg(y[1]), UNUSED),
                (_, Some(0)) => Carrying::Registers(Arithmetic::AddMinusOneExtended, self.reg(x[1]), UNUSED),
                _ => Carrying::Registers(Arithmetic::SubtractFromExtended, self.reg(y[1]), self.reg(x[1])),
            };
            (low, high)
        };
        Inst::CarryChain { dst, low, high }
    }

    /// A comparison's result as 1 or 0.
    fn truth(&mut self, dst: Reg, condition: Value) -> Inst {
        let extract = |src, bit: u32| Inst::Extract { dst, src, count: Count::wrapping(32 - bit), mask: Mask::low(1) };
        match self.comparison(condition) {
            Comparison { condition: Condition::Less, x, y: None } => extract(self.reg(x), 31),
            Comparison { condition: Condition::Equal, x, y: None } => {
                let src = self.reg(x);
                extract(self.compute(|dst| unary(Logical::LeadingZeros, dst, src)), 5)
            }
            _ => Inst::Set { test: self.test(condition), dst },
        }
    }

    pub(super) fn test(&mut self, condition: Value) -> Test {
        if let Some((Op::Pair(PairOp::Compare(condition)), &[x_low, x_high, y_low, y_high])) =
            self.definition(condition)
        {
            let high = (self.reg(x_high), self.comparand(condition, Some(y_high)));
            let low = (self.reg(x_low), self.comparand(Condition::Below, Some(y_low)));
            return Test { compare: Compare::Pairs { high, low }, flag: condition.into() };
        }
        match self.comparison(condition) {
            Comparison { condition, x, y: Some(y) } if self.type_of(x).is_float() => self.float_test(condition, x, y),
            Comparison { condition, x, y } => Test {
                compare: Compare::Integers(self.compared_reg(x), self.comparand(condition, y)),
                flag: condition.into(),
            },
        }
    }

    fn comparand(&mut self, condition: Condition, y: Option<Value>) -> Comparand {
        use Condition::{Above, AboveOrEqual, Below, BelowOrEqual, Equal, NotEqual};
        let is_unsigned = matches!(condition, Below | BelowOrEqual | Above | AboveOrEqual);
        let Some(y) = y else {
            return if is_unsigned { Comparand::UnsignedImmediate(0) } else { Comparand::SignedImmediate(0) };
        };
        match (self.constant(y), self.constant(y)) {
            (Some(value), _) if !is_unsigned => Comparand::SignedImmediate(value),
            (_, Some(value)) if is_unsigned || matches!(condition, Equal | NotEqual) => {
                Comparand::UnsignedImmediate(value)
            }
            _ if is_unsigned => Comparand::Unsigned(self.compared_reg(y)),
            _ => Comparand::Signed(self.compared_reg(y)),
        }
    }

    fn load_from(&mut self, storage: Storage, dst: Reg, address: Address) -> Inst {
        let from = self.memory(address);
        match storage {
            Storage::I8 => unary(Logical::SignExtend8, dst, self.compute(|dst| Inst::Load { storage, dst, from })),
            _ => Inst::Load { storage, dst, from },
        }
    }

    pub(super) fn memory(&mut self, Address { base, index, offset }: Address) -> Memory {
        let (base, offset) = match base {
            Base::Value(base) => (self.reg(base), offset),
            Base::Context => (CONTEXT.into(), offset),
            Base::Slot(slot) if index.is_none() => return Memory::Slot(slot, offset),
            Base::Slot(slot) => (self.materialize(Constant::Slot(slot)), offset),
            Base::Symbol(symbol) if index.is_some() => (self.materialize(Constant::Address(symbol, offset)), 0),
            Base::Symbol(symbol) if self.hoists_constants() || self.backend().is_relative => {
                (self.materialize(Constant::Address(symbol, 0)), offset)
            }
            Base::Symbol(symbol) => return Memory::Symbol(symbol, offset),
        };
        match index.map(|(index, _)| self.reg(index)) {
            None => Memory::Offset(base, offset),
            Some(index) if offset == 0 => Memory::Indexed(base, index),
            Some(rhs) => Memory::Offset(
                self.compute(|dst| Inst::Arithmetic { op: Arithmetic::Add, dst, lhs: base, rhs }),
                offset,
            ),
        }
    }
}

fn unary(op: Logical, dst: Reg, src: Reg) -> Inst {
    Inst::Logical { op, dst, lhs: src, rhs: UNUSED }
}

fn copy(dst: Reg, src: Reg) -> Inst {
    Inst::Logical { op: Logical::Or, dst, lhs: src, rhs: src }
}

fn shift_left(dst: Reg, src: Reg, count: u32) -> Inst {
    Inst::Extract { dst, src, count: Count::wrapping(count), mask: Mask::low(32 - count).rotated(count) }
}
