//! The selection rules for VFP.

use cortado_ir::{BinaryOp, Conversion, Op, PairOp, Type, UnaryOp, Value};

use super::Arm;
use super::inst::{FloatAccumulate, FloatBinary, FloatUnary, Inst};
use crate::codegen::{Reg, Selector};

impl Selector<'_, Arm> {
    pub(super) fn float(&mut self, op: Op, operands: &[Value], result: Value) -> Option<Inst> {
        let (dst, ty) = (self.result(result), self.type_of(result));
        match (op, operands) {
            (Op::Unary(op), &[x]) => {
                let op = match op {
                    UnaryOp::Negate => FloatUnary::Negate,
                    UnaryOp::Absolute => FloatUnary::Absolute,
                    UnaryOp::SquareRoot => FloatUnary::SquareRoot,
                    _ => return None,
                };
                Some(Inst::FloatUnary { op, ty, dst, src: self.reg(x) })
            }
            (Op::Binary(op), &[x, y]) => self.float_binary(op, ty, dst, x, y),
            (Op::Convert(conversion), &[x]) => self.convert(conversion, ty, dst, x),
            (Op::Pair(PairOp::Join), &[low, high]) => {
                Some(Inst::JoinDouble { dst, src: [self.reg(low), self.reg(high)] })
            }
            _ => None,
        }
    }

    fn float_binary(&mut self, op: BinaryOp, ty: Type, dst: Reg, x: Value, y: Value) -> Option<Inst> {
        let (op, with_product) = match op {
            BinaryOp::Add => (FloatBinary::Add, Some([FloatAccumulate::Add; 2])),
            BinaryOp::Subtract => {
                (FloatBinary::Subtract, Some([FloatAccumulate::SubtractProduct, FloatAccumulate::SubtractFromProduct]))
            }
            BinaryOp::Multiply => (FloatBinary::Multiply, None),
            BinaryOp::FloatDivide => (FloatBinary::Divide, None),
            _ => return None,
        };
        for (op, (other, product)) in with_product.into_iter().flatten().zip([(x, y), (y, x)]) {
            if let Some((a, b)) = self.binary(product, BinaryOp::Multiply) {
                let [accumulator, lhs, rhs] = [other, a, b].map(|value| self.reg(value));
                return Some(Inst::FloatAccumulate { op, ty, dst, accumulator, lhs, rhs });
            }
        }
        Some(Inst::FloatBinary { op, ty, dst, lhs: self.reg(x), rhs: self.reg(y) })
    }

    fn convert(&mut self, conversion: Conversion, ty: Type, dst: Reg, x: Value) -> Option<Inst> {
        let (src, from) = (self.reg(x), self.type_of(x));
        Some(match conversion {
            Conversion::Bitcast => Inst::MoveSingle { dst, src },
            Conversion::FloatToFloat => Inst::FloatUnary { op: FloatUnary::Resize, ty: from, dst, src },
            Conversion::IntToFloat => {
                let integer = self.temporary(Type::F32);
                self.emit(Inst::MoveSingle { dst: integer, src });
                Inst::FloatUnary { op: FloatUnary::FromInteger, ty, dst, src: integer }
            }
            Conversion::FloatToInt => {
                let integer = self.temporary(Type::F32);
                self.emit(Inst::FloatUnary { op: FloatUnary::ToInteger, ty: from, dst: integer, src });
                Inst::MoveSingle { dst, src: integer }
            }
            _ => return None,
        })
    }
}
