//! The selection rules for floats.
//!
//! A register holds an `f32` in the format of an `f64`. No instruction moves bits between the two
//! classes of register, so they go through the frame.

use cortado_ir::{BinaryOp, Condition, Conversion, Storage, Type, UnaryOp, Value};

use super::PowerPc;
use super::inst::{Bit, Compare, FloatBinary, FloatUnary, Inst, Memory, Test, Unsigned};
use crate::codegen::{Constant, Reg, Selector};

/// The high word of 2^52, whose low word is then a plain unsigned integer.
const TWO_TO_THE_52: i64 = 0x4330_0000;

impl Selector<'_, PowerPc> {
    pub(super) fn float_unary(&mut self, op: UnaryOp, dst: Reg, x: Value) -> Option<Inst> {
        let op = match op {
            UnaryOp::Negate => FloatUnary::Negate,
            UnaryOp::Absolute => FloatUnary::Absolute,
            _ => return None,
        };
        Some(Inst::FloatUnary { op, dst, src: self.reg(x) })
    }

    pub(super) fn float_binary(&mut self, op: BinaryOp, ty: Type, dst: Reg, x: Value, y: Value) -> Option<Inst> {
        let op = match op {
            BinaryOp::Add => FloatBinary::Add,
            BinaryOp::Subtract => FloatBinary::Subtract,
            BinaryOp::Multiply => FloatBinary::Multiply,
            BinaryOp::FloatDivide => FloatBinary::Divide,
            _ => return None,
        };
        Some(Inst::FloatBinary { op, ty, dst, lhs: self.reg(x), rhs: self.reg(y) })
    }

    pub(super) fn float_test(&mut self, condition: Condition, x: Value, y: Value) -> Test {
        let or_equal = match condition {
            Condition::LessOrEqual => Some(Bit::Less),
            Condition::GreaterOrEqual => Some(Bit::Greater),
            _ => None,
        };
        let compare = Compare::Floats { lhs: self.reg(x), rhs: self.reg(y), or_equal };
        Test { compare, flag: or_equal.map_or(condition.into(), |bit| bit.is(true)) }
    }

    pub(super) fn convert(&mut self, conversion: Conversion, ty: Type, dst: Reg, x: Value) -> Option<Inst> {
        let src = self.reg(x);
        Some(match (conversion, ty) {
            (Conversion::FloatToFloat, Type::F32) => Inst::FloatUnary { op: FloatUnary::RoundToSingle, dst, src },
            (Conversion::FloatToFloat, _) => Inst::FloatUnary { op: FloatUnary::Move, dst, src },
            (Conversion::Bitcast, _) => self.through_memory(&[(self.type_of(x), src)], ty, dst, 0),
            (Conversion::IntToFloat, Type::F64) => self.int_to_double(dst, src),
            (Conversion::IntToFloat, _) => {
                let src = self.emit_new(Type::F64, |this, dst| this.int_to_double(dst, src));
                Inst::FloatUnary { op: FloatUnary::RoundToSingle, dst, src }
            }
            (Conversion::FloatToInt, _) => {
                // The instruction saturates, but gives the least integer for NaN.
                let bits = self.emit_new(Type::F64, |_, dst| Inst::FloatUnary { op: FloatUnary::Truncate, dst, src });
                let otherwise = self.emit_new(ty, |this, dst| this.through_memory(&[(Type::F64, bits)], ty, dst, 4));
                let test = Test {
                    compare: Compare::Floats { lhs: src, rhs: src, or_equal: None },
                    flag: Bit::Overflow.is(true),
                };
                Inst::Select { test, dst, then: self.materialize(Constant::Bits(ty, 0)), otherwise }
            }
            _ => return None,
        })
    }

    /// Builds the bits of 2^52 + 2^31 + `src`, and takes the first two terms away, which is exact.
    fn int_to_double(&mut self, dst: Reg, src: Reg) -> Inst {
        let high = self.materialize(Constant::Bits(Type::I32, TWO_TO_THE_52));
        let low = self.compute(|dst| Inst::Unsigned { op: Unsigned::XorShifted, dst, src, value: 0x8000 });
        let words = [(Type::I32, high), (Type::I32, low)];
        let lhs = self.emit_new(Type::F64, |this, dst| this.through_memory(&words, Type::F64, dst, 0));
        let rhs = self.materialize(Constant::Bits(Type::F64, TWO_TO_THE_52 << 32 | 1 << 31));
        Inst::FloatBinary { op: FloatBinary::Subtract, ty: Type::F64, dst, lhs, rhs }
    }

    pub(super) fn split_float(&mut self, x: Value, low: Value, high: Value) {
        let src = self.reg(x);
        let load_high = self.through_memory(&[(Type::F64, src)], Type::I32, self.result(high), 0);
        let load_low = self.through_memory(&[], Type::I32, self.result(low), 4);
        self.emit(load_high);
        self.emit(load_low);
    }

    /// Stores `parts` in the scratch slot, four bytes apart, and gives the load from `offset` in it.
    pub(super) fn through_memory(&mut self, parts: &[(Type, Reg)], ty: Type, dst: Reg, offset: i32) -> Inst {
        let slot = self.scratch_slot();
        for (&(ty, src), offset) in parts.iter().zip([0, 4]) {
            self.emit(Inst::Store { storage: Storage::Whole(ty), src, to: Memory::Slot(slot, offset) });
        }
        Inst::Load { storage: Storage::Whole(ty), dst, from: Memory::Slot(slot, offset) }
    }

    fn emit_new(&mut self, ty: Type, rule: impl FnOnce(&mut Self, Reg) -> Inst) -> Reg {
        let dst = self.temporary(ty);
        let inst = rule(self, dst);
        self.emit(inst);
        dst
    }
}
