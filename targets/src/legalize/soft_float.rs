//! Floats for a CPU that has none: each becomes the integer with the same bits, and arithmetic becomes calls.

use cortado_ir::BinaryOp::{self, And, Xor};
use cortado_ir::{Condition, Conversion, Function, Inst, Module, Op, Storage, SymbolKind, Type, UnaryOp, Value};
use rustc_hash::FxHashMap;

use super::emitter::Emitter;

/// The types that an operation on floats had: its first operand's, and its result's.
pub(super) type FormerTypes = FxHashMap<Inst, (Type, Type)>;

fn bits_of(ty: Type) -> Type {
    match ty {
        Type::F32 => Type::I32,
        Type::F64 => Type::I64,
        _ => ty,
    }
}

pub(super) fn retype_signatures(module: &mut Module) {
    for declaration in module.symbols.values_mut() {
        if let SymbolKind::Function(signature) = &mut declaration.kind {
            signature.parameters.iter_mut().chain(&mut signature.result).for_each(|ty| *ty = bits_of(*ty));
        }
    }
}

/// Makes every float an integer. That is all that most instructions need; the others are listed for `soften`.
pub(super) fn retype(function: &mut Function) -> FormerTypes {
    let mut former = FormerTypes::default();
    for inst in function.placed_insts().collect::<Vec<_>>() {
        let data = &mut function.insts[inst];
        match &mut data.op {
            Op::Load(access) | Op::Store(access) => {
                if let Storage::Whole(ty) = &mut access.storage {
                    *ty = bits_of(*ty);
                }
            }
            Op::Unary(_) | Op::Binary(_) | Op::Compare(_) | Op::Convert(_) => {
                let [from, to] = [data.operands[0], data.results[0]].map(|value| function.values[value].ty);
                if from.is_float() || to.is_float() {
                    former.insert(inst, (from, to));
                }
            }
            _ => {}
        }
    }
    function.values.values_mut().for_each(|value| value.ty = bits_of(value.ty));
    former
}

impl Emitter<'_, '_> {
    /// Does an operation that was from type `from` to type `to`.
    pub(super) fn soften(&mut self, op: Op, operands: &[Value], (from, to): (Type, Type)) -> Value {
        let sign = 1 << (self.width(operands[0]) - 1);
        match (op, operands) {
            (Op::Unary(UnaryOp::Negate), &[x]) => self.with(Xor, x, sign),
            (Op::Unary(UnaryOp::Absolute), &[x]) => self.with(And, x, !sign),
            (Op::Unary(UnaryOp::SquareRoot), _) => self.soft_call_on_doubles("soft_square_root_f64", operands, to),
            (Op::Binary(BinaryOp::FloatRemainder), _) => self.soft_call_on_doubles("remainder_f64", operands, to),
            (Op::Binary(BinaryOp::Add), _) => self.call(&format!("add_{to}"), operands, bits_of(to)),
            (Op::Binary(BinaryOp::Multiply), _) => self.call(&format!("multiply_{to}"), operands, bits_of(to)),
            (Op::Binary(BinaryOp::FloatDivide), _) => self.call(&format!("divide_{to}"), operands, bits_of(to)),
            (Op::Binary(BinaryOp::Subtract), &[x, y]) => {
                let opposite = self.with(Xor, y, sign);
                self.soften(Op::Binary(BinaryOp::Add), &[x, opposite], (from, to))
            }
            (Op::Compare(condition), &[x, y]) => self.soft_compare(condition, x, y, from),
            (Op::Convert(Conversion::Bitcast), &[x]) => x,
            (Op::Convert(_), &[x]) => self.soft_convert(x, from, to),
            _ => unreachable!("{op:?} takes no float"),
        }
    }

    fn soft_call_on_doubles(&mut self, routine: &str, operands: &[Value], ty: Type) -> Value {
        let doubles: Vec<_> = operands.iter().map(|&x| self.soft_convert(x, ty, Type::F64)).collect();
        let result = self.call(routine, &doubles, Type::I64);
        self.soft_convert(result, Type::F64, ty)
    }

    fn soft_convert(&mut self, x: Value, from: Type, to: Type) -> Value {
        match (from, to) {
            _ if from == to => x,
            (Type::F32, Type::I64) => {
                let double = self.soft_convert(x, from, Type::F64);
                self.soft_convert(double, Type::F64, to)
            }
            _ => self.call(&format!("{from}_to_{to}"), &[x], bits_of(to)),
        }
    }

    fn soft_compare(&mut self, condition: Condition, x: Value, y: Value, ty: Type) -> Value {
        if x == y && condition.is_equality() {
            let infinity = if ty == Type::F32 { f32::INFINITY.to_bits().into() } else { f64::INFINITY.to_bits() };
            let size = self.soften(Op::Unary(UnaryOp::Absolute), &[x], (ty, ty));
            let test = if condition == Condition::Equal { Condition::LessOrEqual } else { Condition::Greater };
            return self.compare_with(test, size, infinity.cast_signed());
        }
        // The order is 2 if either is NaN.
        let order = self.call(&format!("compare_{ty}"), &[x, y], Type::I32);
        match condition {
            Condition::Greater => self.compare_with(Condition::Equal, order, 1),
            Condition::GreaterOrEqual => self.compare_with(Condition::BelowOrEqual, order, 1),
            _ => self.compare_with(condition, order, 0),
        }
    }
}
