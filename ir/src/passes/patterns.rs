//! Questions about how a value is computed and used, for rules to match on.

use cranelift_entity::SecondaryMap;

use crate::{BinaryOp, Condition, Conversion, Function, Op, Storage, Symbol, Type, UnaryOp, Value};

impl Function {
    pub(super) fn defining_op(&self, value: Value) -> Option<Op> {
        self.defining_inst(value).map(|inst| inst.op)
    }

    /// The operands of the instruction that defines `value`, if it does `op`.
    pub(super) fn operands_of<const COUNT: usize>(&self, op: Op, value: Value) -> Option<[Value; COUNT]> {
        self.defining_inst(value).filter(|inst| inst.op == op)?.operands[..].try_into().ok()
    }

    pub(super) fn as_binary(&self, value: Value) -> Option<(BinaryOp, Value, Value)> {
        let inst = self.defining_inst(value)?;
        if let Op::Binary(op) = inst.op { Some((op, inst.operands[0], inst.operands[1])) } else { None }
    }

    /// `x` and `constant`, if `value` is `x op constant`.
    pub(super) fn with_constant(&self, op: BinaryOp, value: Value) -> Option<(Value, i64)> {
        let [x, y] = self.operands_of(Op::Binary(op), value)?;
        Some((x, self.constant(y)?))
    }

    pub(super) fn as_compare(&self, value: Value) -> Option<(Condition, Value, Value)> {
        let inst = self.defining_inst(value)?;
        if let Op::Compare(condition) = inst.op { Some((condition, inst.operands[0], inst.operands[1])) } else { None }
    }

    pub(super) fn as_address(&self, value: Value) -> Option<(Symbol, i32)> {
        if let Op::Address { symbol, offset } = self.defining_op(value)? { Some((symbol, offset)) } else { None }
    }

    pub(super) fn is_allocation(&self, value: Value) -> bool {
        matches!(self.defining_op(value), Some(Op::Allocate(_)))
    }

    pub(super) fn is_never_null(&self, value: Value) -> bool {
        matches!(self.defining_op(value), Some(Op::Address { .. } | Op::SlotAddress(_) | Op::Allocate(_)))
    }

    /// The bits of an integer that are not known to be zero.
    pub(super) fn possible_ones(&self, value: Value) -> u64 {
        self.possible_ones_within(value, 4)
    }

    pub(super) fn is_non_negative(&self, value: Value) -> bool {
        self.possible_ones(value) >> (self.type_of(value).bits() - 1) == 0
    }

    fn possible_ones_within(&self, value: Value, depth: u32) -> u64 {
        let ty = self.type_of(value);
        let all = ty.unsigned(-1);
        let Some(inst) = self.defining_inst(value) else { return all };
        let ones = |index: usize| self.possible_ones_within(inst.operands[index], depth - 1);
        let count = || self.constant(inst.operands[1]).map(|count| count as u32 % ty.bits());
        all & match inst.op {
            Op::Constant(bits) => bits as u64,
            Op::Compare(_) => 1,
            Op::Load(access) if access.storage == Storage::U8 => 0xff,
            Op::Load(access) if access.storage == Storage::U16 => 0xffff,
            Op::Unary(UnaryOp::LeadingZeros | UnaryOp::TrailingZeros | UnaryOp::CountOnes) => 0x7f,
            _ if depth == 0 => all,
            Op::Binary(BinaryOp::And) => ones(0) & ones(1),
            Op::Binary(BinaryOp::Or | BinaryOp::Xor) => ones(0) | ones(1),
            Op::Binary(BinaryOp::ShiftLeft) => count().map_or(all, |count| ones(0) << count),
            Op::Binary(BinaryOp::ShiftRightUnsigned) => count().map_or(all, |count| ones(0) >> count),
            Op::Binary(BinaryOp::DivideUnsigned) => ones_up_to(ones(0)),
            Op::Binary(BinaryOp::RemainderUnsigned) => ones_up_to(ones(0).min(ones(1))),
            Op::Select => ones(1) | ones(2),
            Op::Convert(Conversion::ZeroExtend | Conversion::Truncate) => ones(0),
            _ => all,
        }
    }

    /// Whether `value` is an `i32` that is 0 or 1.
    pub(super) fn is_boolean(&self, value: Value) -> bool {
        self.type_of(value) == Type::I32 && self.possible_ones(value) <= 1
    }

    /// Whether any block but the entry has parameters.
    pub(super) fn has_inner_parameters(&self) -> bool {
        self.order[1..].iter().any(|&block| !self.blocks[block].parameters.is_empty())
    }

    pub(super) fn use_counts(&self) -> SecondaryMap<Value, u32> {
        let mut counts = SecondaryMap::new();
        counts.resize(self.values.len());
        for &block in &self.order {
            let data = &self.blocks[block];
            data.insts.iter().flat_map(|&inst| self.insts[inst].uses()).for_each(|value| counts[value] += 1);
            data.terminator.uses().for_each(|value| counts[value] += 1);
        }
        counts
    }
}

/// The bits that a number no greater than `limit` can have.
pub(super) fn ones_up_to(limit: u64) -> u64 {
    u64::MAX.checked_shr(limit.leading_zeros()).unwrap_or(0)
}
