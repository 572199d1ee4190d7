//! The selection rules for floats.
//!
//! The FPU has the legacy NaNs, whose quiet bit is the reverse of IEEE 754-2008's. Its `neg` and `abs`
//! count as arithmetic, so they may replace a NaN instead of changing its sign bit.

use cortado_ir::{BinaryOp, Condition, Conversion, Op, Type, UnaryOp, Value};

use super::Mips;
use super::inst::{Inst, Operation};
use super::opcodes::Opcode::*;
use super::registers::ZERO;
use crate::codegen::{Constant, Reg, Selector};

impl Selector<'_, Mips> {
    pub(super) fn float_unary(&mut self, op: UnaryOp, ty: Type, x: Value) -> Option<Operation> {
        if op == UnaryOp::SquareRoot {
            return Some(FloatSqrt.on([self.number(x)]).of(ty));
        }
        let x = self.reg(x);
        let signed_word = self.evaluate(if ty == Type::F64 { Mfhc1 } else { Mfc1 }.on([x]));
        let changed = match op {
            UnaryOp::Negate => Xor.on([signed_word, self.least_integer()]),
            UnaryOp::Absolute => Ext.run(signed_word, i32::MAX as u32),
            _ => return None,
        };
        let changed = self.evaluate(changed);
        Some(if ty == Type::F64 { Mthc1.on([changed]).keeping(x) } else { Mtc1.on([changed]) })
    }

    /// `madd` and `msub` round their products, so they give what two instructions would.
    pub(super) fn float_binary(&mut self, op: BinaryOp, x: Value, y: Value) -> Option<Operation> {
        let [x_factors, y_factors] = [x, y].map(|term| self.binary(term, BinaryOp::Multiply));
        let (opcode, operands) = match (op, x_factors, y_factors) {
            (BinaryOp::Add, _, Some((a, b))) => (FloatMadd, [Some(a), Some(b), Some(x)]),
            (BinaryOp::Add, Some((a, b)), _) => (FloatMadd, [Some(a), Some(b), Some(y)]),
            (BinaryOp::Subtract, Some((a, b)), _) => (FloatMsub, [Some(a), Some(b), Some(y)]),
            (BinaryOp::Add, ..) => (FloatAdd, [Some(x), Some(y), None]),
            (BinaryOp::Subtract, ..) => (FloatSub, [Some(x), Some(y), None]),
            (BinaryOp::Multiply, ..) => (FloatMul, [Some(x), Some(y), None]),
            (BinaryOp::FloatDivide, ..) => (FloatDiv, [Some(x), Some(y), None]),
            _ => return None,
        };
        Some(opcode.on(operands.map(|operand| operand.map_or(ZERO, |operand| self.number(operand)))))
    }

    /// Sets the FPU's flag if the condition holds. For `NotEqual`, sets it if that does not.
    pub(super) fn compare_floats(&mut self, condition: Condition, x: Value, y: Value) -> Operation {
        let (ty, x, y) = (self.type_of(x), self.number(x), self.number(y));
        let compare = match condition {
            Condition::Less => COlt.on([x, y]),
            Condition::LessOrEqual => COle.on([x, y]),
            Condition::Greater => COlt.on([y, x]),
            Condition::GreaterOrEqual => COle.on([y, x]),
            _ => CEq.on([x, y]),
        };
        compare.of(ty)
    }

    pub(super) fn convert(&mut self, conversion: Conversion, ty: Type, x: Value) -> Option<Inst> {
        let operation = match (conversion, ty) {
            (Conversion::FloatToFloat, Type::F32) => CvtSD.on([self.number(x)]),
            (Conversion::FloatToFloat, _) => CvtDS.on([self.number(x)]),
            (Conversion::Bitcast, Type::F32) => Mtc1.on([self.source(x)]),
            (Conversion::Bitcast, _) => Mfc1.on([self.reg(x)]),
            (Conversion::IntToFloat, _) => {
                let x = self.source(x);
                if ty == Type::F32 { CvtSW } else { CvtDW }.on([self.evaluate(Mtc1.on([x]))])
            }
            (Conversion::FloatToInt, _) => return Some(self.truncate(x)),
            _ => return None,
        };
        Some(operation.into())
    }

    /// The instruction gives the greatest integer for whatever is out of range, and for NaN.
    fn truncate(&mut self, x: Value) -> Inst {
        let (ty, x) = (self.type_of(x), self.number(x));
        let truncated = self.evaluate(TruncW.on([x]).of(ty));
        let in_range = self.evaluate(Mfc1.on([truncated]));
        let bits = if ty == Type::F64 {
            f64::from(i32::MIN).to_bits().cast_signed()
        } else {
            (i32::MIN as f32).to_bits().cast_signed().into()
        };
        let is_too_low = COlt.on([x, self.materialize(Constant::Bits(ty, bits))]).of(ty);
        let saturate = Movt.on([self.least_integer()]).keeping(in_range);
        let saturated = self.evaluate(Inst::Chained(is_too_low, saturate));
        Inst::Chained(CUn.on([x, x]).of(ty), Movt.on([ZERO]).keeping(saturated))
    }

    /// A register with `value`, for a use to which all NaNs are alike.
    fn number(&mut self, value: Value) -> Reg {
        let (opcode, x) = match self.coverable(value) {
            Some((Op::Unary(UnaryOp::Negate), &[x])) => (FloatNeg, x),
            Some((Op::Unary(UnaryOp::Absolute), &[x])) => (FloatAbs, x),
            _ => return self.reg(value),
        };
        let operation = opcode.on([self.reg(x)]).of(self.type_of(x));
        self.evaluate(operation)
    }

    fn least_integer(&mut self) -> Reg {
        self.materialize(Constant::Bits(Type::I32, i32::MIN.into()))
    }
}
