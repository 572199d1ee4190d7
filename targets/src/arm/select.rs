//! The selection rules for integer arithmetic.

use cortado_ir::{BinaryOp, InstData, Op, PairOp, Type, UnaryOp, Value};

use super::Arm;
use super::atomic::{Action, Atomic};
use super::cpu::Architecture::{self, V6, V7};
use super::format::InstructionSet;
use super::inst::{Accumulator, Data, Factors, Inst, Opcode, Unary};
use super::operand::{BitField, Immediate, Operand, Shift, ShiftKind};
use super::registers::{CONTEXT, SP};
use crate::codegen::{Constant, Reg, Selector};

const ZERO: Operand = Operand::Immediate(Immediate::byte(0));

impl Selector<'_, Arm> {
    pub(super) fn rules(&mut self, inst: &InstData) {
        let involves_floats = inst.operands.iter().chain(&inst.results).any(|&value| self.type_of(value).is_float());
        let chosen = match (inst.op, &inst.operands[..], &inst.results[..]) {
            (Op::Pair(op @ (PairOp::Add | PairOp::Subtract)), &[a, b, c, d], &[low, high]) => {
                Some(self.carry_chain(op, [low, high].map(|half| self.result(half)), [a, b], [c, d]))
            }
            (Op::Pair(PairOp::Split), &[x], &[low, high]) => {
                Some(Inst::SplitDouble { dst: [low, high].map(|half| self.result(half)), src: self.reg(x) })
            }
            (Op::SetContext, &[address], _) => {
                Some(Inst::Data { dst: CONTEXT.into(), data: Data::copy(self.reg(address)) })
            }
            (Op::Fence(fence), ..) => Some(self.atomic(Action::Fence(fence))),
            (Op::CompareAndSwap, &[a, b, c], &[old]) => {
                let inputs = [a, b, c].map(|input| self.reg(input));
                Some(self.atomic(Action::CompareAndSwap { old: self.result(old), inputs }))
            }
            (Op::Load(_) | Op::Store(_) | Op::LoadContext(_) | Op::StoreContext(_), ..) => self.load_or_store(inst),
            (Op::Compare(_) | Op::Pair(PairOp::Compare(_)), _, &[result]) => Some(self.truth(result)),
            (Op::Select, &[condition, x, y], &[result]) => Some(self.choice(result, condition, x, y)),
            (op, operands, &[result]) if involves_floats => self.float(op, operands, result),
            (op, operands, &[result]) => self.integer(self.result(result), op, operands),
            _ => None,
        };
        match chosen {
            Some(chosen) => self.emit(chosen),
            None => self.reject(inst),
        }
    }

    fn atomic(&self, action: Action) -> Inst {
        Inst::Atomic(Atomic {
            architecture: self.backend().cpu.architecture,
            is_bare_metal: self.is_bare_metal(),
            action,
        })
    }

    /// The last instruction of an operation on integers, with any others emitted.
    pub(super) fn integer(&mut self, dst: Reg, op: Op, operands: &[Value]) -> Option<Inst> {
        match (op, operands) {
            (Op::Unary(op), &[x]) => self.unary(op, dst, x),
            (Op::Binary(op), &[x, y]) if op.is_commutative() && self.word(x).is_some() => self.binary_op(op, dst, y, x),
            (Op::Binary(op), &[x, y]) => self.binary_op(op, dst, x, y),
            (Op::Interior, &[x, y]) => self.binary_op(BinaryOp::Add, dst, x, y),
            (Op::StackPointer, _) => Some(Inst::Data { dst, data: Data::copy(SP) }),
            _ => None,
        }
    }

    fn unary(&mut self, op: UnaryOp, dst: Reg, x: Value) -> Option<Inst> {
        let src = self.reg(x);
        let (op, src) = match op {
            UnaryOp::Negate => return Some(Inst::Data { dst, data: Data::new(Opcode::SubtractFrom, src, ZERO) }),
            UnaryOp::LeadingZeros => (Unary::LeadingZeros, src),
            UnaryOp::TrailingZeros if self.has(V7) => {
                let reversed = self.temporary(Type::I32);
                self.emit(Inst::Unary { op: Unary::ReverseBits, dst: reversed, src });
                (Unary::LeadingZeros, reversed)
            }
            UnaryOp::SwapBytes if self.has(V6) => (Unary::SwapBytes, src),
            UnaryOp::SwapBytes => return Some(Inst::Data { dst, data: self.swap_bytes(src) }),
            UnaryOp::SignExtend8 if self.has(V6) => (Unary::SignExtend8, src),
            UnaryOp::SignExtend16 if self.has(V6) => (Unary::SignExtend16, src),
            UnaryOp::SignExtend8 => return Some(self.two_shifts(dst, src, 24, ShiftKind::Right, 24)),
            UnaryOp::SignExtend16 => return Some(self.two_shifts(dst, src, 16, ShiftKind::Right, 16)),
            _ => return None,
        };
        Some(Inst::Unary { op, dst, src })
    }

    /// Rotating by one byte puts two of the four in place. The other two then trade places by their difference.
    fn swap_bytes(&mut self, src: Reg) -> Data {
        let rotated = |count| Operand::Shifted(src, Shift::new(ShiftKind::RotateRight, count));
        let differences = self.compute(Data::new(Opcode::Xor, src, rotated(16)));
        let wanted = self.with_constant(Opcode::AndNot, differences, 0x00ff_0000);
        let wanted = self.compute(wanted);
        let nearly = self.compute(Data::copy(rotated(8)));
        Data::new(Opcode::Xor, nearly, Operand::Shifted(wanted, Shift::new(ShiftKind::RightUnsigned, 8)))
    }

    fn binary_op(&mut self, op: BinaryOp, dst: Reg, x: Value, y: Value) -> Option<Inst> {
        let data = match (op, self.word(y)) {
            (BinaryOp::Add, Some(addend)) if let Some(data) = self.plus_immediate(x, addend) => data,
            (BinaryOp::Subtract, Some(addend)) if let Some(data) = self.plus_immediate(x, addend.wrapping_neg()) => {
                data
            }
            (BinaryOp::Add, _) if let Some(inst) = self.accumulate(dst, x, y, Accumulator::Plus) => return Some(inst),
            (BinaryOp::Add, _) if let Some(inst) = self.accumulate(dst, y, x, Accumulator::Plus) => return Some(inst),
            (BinaryOp::Add, _) => self.operation(Opcode::Add, x, y),
            (BinaryOp::Subtract, _)
                if self.has(V7)
                    && let Some(inst) = self.accumulate(dst, x, y, Accumulator::Minus) =>
            {
                return Some(inst);
            }
            (BinaryOp::Subtract, _) => self.operation(Opcode::Subtract, x, y),
            (BinaryOp::Multiply, Some(factor)) if let Some((op, shift)) = as_shift(factor) => {
                let src = self.reg(x);
                Data { op, lhs: (op != Opcode::Move).then_some(src), rhs: Operand::Shifted(src, shift) }
            }
            (BinaryOp::Multiply, _) => {
                return Some(Inst::Multiply { dst, factors: self.factors(x, y), accumulator: Accumulator::None });
            }
            (BinaryOp::MultiplyHigh | BinaryOp::MultiplyHighUnsigned, _) => {
                let multiply = Op::Binary(BinaryOp::Multiply);
                let low =
                    self.take_over_previous(multiply, &[x, y]).or_else(|| self.take_over_previous(multiply, &[y, x]));
                let (dst, signed) =
                    ([low.unwrap_or_else(|| self.temporary(Type::I32)), dst], op == BinaryOp::MultiplyHigh);
                return Some(Inst::MultiplyLong { signed, dst, factors: self.factors(x, y), plus: None });
            }
            _ if op.divides_integers() => return self.backend().cpu.divides.then(|| self.divide(op, dst, x, y)),
            (BinaryOp::And, Some(_)) if let Some(load) = self.unsigned_load(dst, x, y) => return Some(load),
            (BinaryOp::And, Some(mask)) => return Some(self.mask(dst, x, mask)),
            (BinaryOp::And, _) => match (self.complemented(x), self.complemented(y)) {
                (_, Some(y)) => self.operation(Opcode::AndNot, x, y),
                (Some(x), _) => self.operation(Opcode::AndNot, y, x),
                _ => self.operation(Opcode::And, x, y),
            },
            (BinaryOp::Or, _) => self.operation(Opcode::Or, x, y),
            (BinaryOp::Xor, Some(u32::MAX)) => Data { op: Opcode::MoveNot, lhs: None, rhs: self.operand(x) },
            (BinaryOp::Xor, _) => self.operation(Opcode::Xor, x, y),
            _ if op.is_shift() => Data::copy(self.shifted(op, x, y)),
            _ => return None,
        };
        Some(Inst::Data { dst, data })
    }

    /// `x + addend`, if one instruction that need not set the flags can do that.
    fn plus_immediate(&mut self, x: Value, addend: u32) -> Option<Data> {
        let mut choices = [(Opcode::Add, addend), (Opcode::Subtract, addend.wrapping_neg())];
        choices.sort_by_key(|&(_, value)| value);
        let (op, value) =
            choices.into_iter().find_map(|(op, value)| Some((op, Immediate::addend(self.set(), value)?)))?;
        Some(Data::new(op, self.reg(x), Operand::Immediate(value)))
    }

    /// `x op y`, with a constant or a shift on whichever side has one.
    pub(super) fn operation(&mut self, op: Opcode, x: Value, y: Value) -> Data {
        let (op, x, y) = match op.reversed(self.set()) {
            Some(reversed) if self.flexibility(x) > self.flexibility(y) => (reversed, y, x),
            _ => (op, x, y),
        };
        let lhs = self.reg(x);
        match self.word(y) {
            Some(constant) => self.with_constant(op, lhs, constant),
            None => Data::new(op, lhs, self.operand(y)),
        }
    }

    pub(super) fn with_constant(&mut self, op: Opcode, lhs: Reg, constant: u32) -> Data {
        match op.with_immediate(self.set(), constant) {
            Some((op, rhs)) => Data::new(op, lhs, rhs),
            None => Data::new(op, lhs, self.materialize(Constant::Bits(Type::I32, constant.cast_signed().into()))),
        }
    }

    /// How much is saved by making `value` the second input.
    pub(super) fn flexibility(&self, value: Value) -> u8 {
        match self.as_shifted(value) {
            Some(_) if self.coverable(value).is_some() => 2,
            Some(_) => 1,
            None => 3 * u8::from(self.word(value).is_some()),
        }
    }

    /// `value` as a second input, which takes in a shift.
    pub(super) fn operand(&mut self, value: Value) -> Operand {
        match self.as_shifted(value) {
            Some((op, x, count)) => self.shifted(op, x, count),
            // Thumb has the stack pointer only as a first input.
            None if self.set() == InstructionSet::Thumb => self.reg(value).into(),
            None => self.compared_reg(value).into(),
        }
    }

    /// A shift by a constant is free, so it is repeated at each use.
    pub(super) fn as_shifted(&self, value: Value) -> Option<(BinaryOp, Value, Value)> {
        let (Op::Binary(op), &[x, count]) = self.definition(value)? else { return None };
        let by_register = self.set() == InstructionSet::A32 && self.coverable(value).is_some();
        (op.is_shift() && (self.word(count).is_some() || by_register)).then_some((op, x, count))
    }

    fn shifted(&mut self, op: BinaryOp, x: Value, count: Value) -> Operand {
        let kind = match op {
            BinaryOp::ShiftLeft => ShiftKind::Left,
            BinaryOp::ShiftRight => ShiftKind::Right,
            BinaryOp::ShiftRightUnsigned => ShiftKind::RightUnsigned,
            _ => ShiftKind::RotateRight,
        };
        let (src, rotates) = (self.reg(x), kind == ShiftKind::RotateRight);
        let count = match (self.word(count), self.definition(count)) {
            (Some(count), _) => {
                return Operand::Shifted(src, Shift::new(kind, if rotates { count.wrapping_neg() } else { count }));
            }
            (_, Some((Op::Unary(UnaryOp::Negate), &[to_the_right]))) if rotates => self.reg(to_the_right),
            _ if rotates => self.compute_with(Opcode::SubtractFrom, count, 0),
            _ if self.possible_bits(count) & 0xe0 == 0 => self.reg(count),
            _ => self.compute_with(Opcode::And, count, 31),
        };
        Operand::ShiftedBy(src, kind, count)
    }

    fn mask(&mut self, dst: Reg, x: Value, mask: u32) -> Inst {
        let is_low = mask != 0 && mask.leading_zeros() + mask.trailing_ones() == 32;
        let is_cheap =
            Opcode::And.with_immediate(self.set(), mask).is_some() || (self.hoists_constants() && !self.has(V7));
        // The bits that `mask` keeps, where they lay before a shift to the right.
        let shifted_field = match self.coverable(x) {
            Some((Op::Binary(op @ (BinaryOp::ShiftRight | BinaryOp::ShiftRightUnsigned)), &[src, count])) => {
                let count = self.word(count).map(|count| count % 32);
                let count = count.filter(|&count| op == BinaryOp::ShiftRightUnsigned || count <= mask.leading_zeros());
                count.and_then(|count| Some((src, BitField::new(mask << count)?)))
            }
            _ => None,
        };
        let field = shifted_field.or_else(|| Some((x, BitField::new(mask).filter(|_| !is_cheap)?)));
        match field.filter(|_| is_low) {
            Some((src, field)) if self.has(V7) => Inst::Unary { op: Unary::Extract(field), dst, src: self.reg(src) },
            _ if mask == 0xffff && self.has(V6) => Inst::Unary { op: Unary::ZeroExtend16, dst, src: self.reg(x) },
            Some((src, field)) if !is_cheap => {
                let (src, above) = (self.reg(src), 32 - field.width());
                self.two_shifts(dst, src, above - field.lowest(), ShiftKind::RightUnsigned, above)
            }
            _ => {
                let src = self.reg(x);
                Inst::Data { dst, data: self.with_constant(Opcode::And, src, mask) }
            }
        }
    }

    fn two_shifts(&mut self, dst: Reg, src: Reg, left: u32, kind: ShiftKind, right: u32) -> Inst {
        let raised = self.compute(Data::copy(Operand::Shifted(src, Shift::new(ShiftKind::Left, left))));
        Inst::Data { dst, data: Data::copy(Operand::Shifted(raised, Shift::new(kind, right))) }
    }

    /// What `value` is the complement of.
    fn complemented(&self, value: Value) -> Option<Value> {
        let (Op::Binary(BinaryOp::Xor), &[x, ones]) = self.definition(value)? else { return None };
        (self.word(ones) == Some(u32::MAX)).then_some(x)
    }

    fn factors(&mut self, x: Value, y: Value) -> Factors {
        let (x, y) = if self.is_last_use(y) && self.word(y).is_none() { (y, x) } else { (x, y) };
        Factors { lhs: self.reg(x), rhs: self.reg(y), keeps_rhs: !self.has(V6) }
    }

    /// Covers `product`, if it is one, along with what is done to it and `other`.
    fn accumulate(&mut self, dst: Reg, other: Value, product: Value, how: fn(Reg) -> Accumulator) -> Option<Inst> {
        let (x, y) = self.binary(product, BinaryOp::Multiply)?;
        let is_immediate =
            self.word(other).is_some_and(|constant| Opcode::Add.with_immediate(self.set(), constant).is_some());
        let is_better_apart = is_immediate || self.word(y).and_then(as_shift).is_some();
        (!is_better_apart).then(|| Inst::Multiply {
            dst,
            factors: self.factors(x, y),
            accumulator: how(self.reg(other)),
        })
    }

    /// The least integer divided by -1 gives itself, as the IR wants.
    fn divide(&mut self, op: BinaryOp, dst: Reg, x: Value, y: Value) -> Inst {
        let (lhs, rhs, signed) = (self.reg(x), self.reg(y), matches!(op, BinaryOp::Divide | BinaryOp::Remainder));
        if let BinaryOp::Divide | BinaryOp::DivideUnsigned = op {
            return Inst::Divide { signed, dst, lhs, rhs };
        }
        let quotient = self.temporary(Type::I32);
        self.emit(Inst::Divide { signed, dst: quotient, lhs, rhs });
        Inst::Multiply {
            dst,
            factors: Factors { lhs: quotient, rhs, keeps_rhs: false },
            accumulator: Accumulator::Minus(lhs),
        }
    }

    fn carry_chain(&mut self, op: PairOp, dst: [Reg; 2], x: [Value; 2], y: [Value; 2]) -> Inst {
        let ops = if op == PairOp::Subtract {
            [Opcode::Subtract, Opcode::SubtractWithCarry]
        } else if let Some(inst) = self.accumulate_long(dst, x, y).or_else(|| self.accumulate_long(dst, y, x)) {
            return inst;
        } else {
            [Opcode::Add, Opcode::AddWithCarry]
        };
        let [low, high] = [0, 1].map(|half| self.operation(ops[half], x[half], y[half]));
        self.emit(Inst::Carrying { dst: dst[0], data: low });
        Inst::Data { dst: dst[1], data: high }
    }

    /// Covers `[low, high]`, if they are the halves of one product.
    fn accumulate_long(&mut self, dst: [Reg; 2], other: [Value; 2], [low, high]: [Value; 2]) -> Option<Inst> {
        let (x, y) = self.binary(low, BinaryOp::Multiply)?;
        let is_high = |op| self.binary(high, op) == Some((x, y));
        let signed = is_high(BinaryOp::MultiplyHigh);
        (signed || is_high(BinaryOp::MultiplyHighUnsigned)).then(|| Inst::MultiplyLong {
            signed,
            dst,
            factors: self.factors(x, y),
            plus: Some(other.map(|half| self.reg(half))),
        })
    }

    /// The bits of an integer constant, or of null.
    pub(super) fn word(&self, value: Value) -> Option<u32> {
        self.constant::<i32>(value).map(i32::cast_unsigned)
    }

    pub(super) fn compute(&mut self, data: Data) -> Reg {
        let dst = self.temporary(Type::I32);
        self.emit(Inst::Data { dst, data });
        dst
    }

    fn compute_with(&mut self, op: Opcode, x: Value, constant: u8) -> Reg {
        let lhs = self.reg(x);
        self.compute(Data::new(op, lhs, Operand::Immediate(Immediate::byte(constant))))
    }

    pub(super) fn set(&self) -> InstructionSet {
        self.backend().set
    }

    fn has(&self, architecture: Architecture) -> bool {
        self.backend().cpu.architecture >= architecture
    }
}

/// How one instruction multiplies by `factor`: by combining its input with a shifted copy.
fn as_shift(factor: u32) -> Option<(Opcode, Shift)> {
    let choices = [
        (Opcode::Move, factor),
        (Opcode::Add, factor.wrapping_sub(1)),
        (Opcode::SubtractFrom, factor.wrapping_add(1)),
        (Opcode::Subtract, 1_u32.wrapping_sub(factor)),
    ];
    let (op, power) = choices.into_iter().find(|(_, power)| power.is_power_of_two())?;
    Some((op, Shift::new(ShiftKind::Left, power.ilog2())))
}
