//! Lowers expressions.

use cortado_ir::Type::{F32, F64, I32, I64, Ref};
use cortado_ir::{BinaryOp, Condition, Conversion, Op, PairOp, Test, Type, UnaryOp, Value};

use super::plan::{Expression, Pick};
use super::routine::Lowering;

const INTEGER_BINARY: &[BinaryOp] = {
    use BinaryOp::*;
    &[
        Add,
        Subtract,
        And,
        Or,
        Xor,
        Multiply,
        Add,
        Subtract,
        Add,
        MultiplyHigh,
        MultiplyHighUnsigned,
        Divide,
        Remainder,
        DivideUnsigned,
        RemainderUnsigned,
        ShiftLeft,
        ShiftRight,
        ShiftRightUnsigned,
        RotateLeft,
    ]
};
const BITWISE: &[BinaryOp] = {
    use BinaryOp::*;
    &[And, Or, Xor, And, Or, Xor, ShiftLeft, ShiftRight, ShiftRightUnsigned, RotateLeft]
};
const FLOAT_BINARY: &[BinaryOp] = {
    use BinaryOp::*;
    &[Add, Subtract, Multiply, FloatDivide, Add, Subtract, Multiply, FloatDivide, FloatRemainder]
};
const INTEGER_UNARY: &[UnaryOp] = {
    use UnaryOp::*;
    &[Negate, LeadingZeros, TrailingZeros, CountOnes, SwapBytes]
};

/// References have the first two, and floats the first six.
const CONDITIONS: &[Condition] = {
    use Condition::*;
    &[Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual, Below, BelowOrEqual, Above, AboveOrEqual]
};

/// The operations that give `ty`, each with the type of its first operand.
fn operations(ty: Type, has_pairs: bool) -> Vec<(Op, Type)> {
    use Conversion::*;
    use UnaryOp::{Absolute, Negate, SignExtend8, SignExtend16, SquareRoot};
    let (binary, unary, conversions): (_, &[_], &[_]) = match ty {
        I32 => {
            (INTEGER_BINARY, INTEGER_UNARY, &[(Truncate, I64), (FloatToInt, F32), (FloatToInt, F64), (Bitcast, F32)])
        }
        I64 => (
            INTEGER_BINARY,
            INTEGER_UNARY,
            &[(SignExtend, I32), (ZeroExtend, I32), (FloatToInt, F32), (FloatToInt, F64), (Bitcast, F64)],
        ),
        F32 => (
            FLOAT_BINARY,
            &[Negate, Absolute, SquareRoot],
            &[(IntToFloat, I32), (IntToFloat, I64), (FloatToFloat, F64), (Bitcast, I32)],
        ),
        F64 => (
            FLOAT_BINARY,
            &[Negate, Absolute, SquareRoot],
            &[(IntToFloat, I32), (IntToFloat, I64), (FloatToFloat, F32), (Bitcast, I64)],
        ),
        _ => return vec![(Op::WordToRef, Ref)],
    };
    let mut all: Vec<_> = binary.iter().map(|&op| (Op::Binary(op), ty)).collect();
    all.extend(unary.iter().map(|&op| (Op::Unary(op), ty)));
    all.extend(conversions.iter().map(|&(conversion, from)| (Op::Convert(conversion), from)));
    if ty == I32 {
        all.extend([(Op::Unary(SignExtend8), ty), (Op::Unary(SignExtend16), ty), (Op::StackPointer, ty)]);
    }
    let pairs: &[_] = match ty {
        I32 if has_pairs => &[(PairOp::Split, I64), (PairOp::Split, F64)],
        I64 if has_pairs => &[(PairOp::Join, I32), (PairOp::Add, I64), (PairOp::Subtract, I64)],
        F64 if has_pairs => &[(PairOp::Join, I32)],
        _ => &[],
    };
    all.extend(pairs.iter().map(|&(op, from)| (Op::Pair(op), from)));
    all
}

impl Lowering<'_> {
    pub(super) fn value(&mut self, ty: Type, expression: &Expression) -> Value {
        match expression {
            Expression::Variable(pick) => self.variable(ty, *pick),
            Expression::Constant(number) if ty == Ref && number.bits(ty) % 2 != 0 => self.root(),
            Expression::Constant(_) if ty == Ref => self.builder.constant(ty, 0),
            Expression::Constant(number) => self.builder.constant(ty, number.bits(ty)),
            Expression::Load(place) => self.load(ty, place),
            Expression::Replace(parts) => {
                let new = self.value(ty, &parts.1);
                self.replace(&parts.0, new)
            }
            Expression::Bits(pick, operands) if ty.is_integer() => {
                let x = self.value(ty, &operands[0]);
                self.binary(pick.of(BITWISE), x, &operands[1])
            }
            Expression::Operation(pick, operands) | Expression::Bits(pick, operands) => {
                let (op, from) = pick.of(&operations(ty, self.word() == I32));
                self.operation(op, from, ty, operands)
            }
            Expression::Compare(compared, relation, operands) => {
                let [x, y] = operands.each_ref().map(|x| self.value(if ty == I32 { *compared } else { ty }, x));
                let truth = self.compare(*relation, x, y);
                if ty == I32 { truth } else { self.builder.select(truth, x, y) }
            }
            Expression::Idiom(idiom) if ty == Ref => self.value(ty, &idiom.operands[0]),
            Expression::Idiom(idiom) => self.idiom(ty, idiom),
            Expression::Select(parts) => {
                let [x, y] = [&parts[1], &parts[2]].map(|part| self.value(ty, part));
                let condition = self.value(I32, &parts[0]);
                self.builder.select(condition, x, y)
            }
        }
    }

    /// Some variable of this type, or else something from memory.
    pub(super) fn variable(&mut self, ty: Type, pick: Pick) -> Value {
        // Counters are listed twice, since what is known of their ranges is what passes reason about.
        let all = self.variables.iter().chain(&self.counters).chain(&self.counters);
        match pick.among(all.filter(|variable| variable.1 == ty)) {
            Some(&(variable, _)) => self.builder.read(variable),
            None => self.load_any(ty, pick),
        }
    }

    fn operation(&mut self, op: Op, from: Type, ty: Type, [first, second]: &[Expression; 2]) -> Value {
        let x = self.value(from, first);
        match op {
            Op::Binary(op) => self.binary(op, x, second),
            Op::Convert(Conversion::Bitcast) => {
                let x = self.without_nan(x);
                self.builder.compute(op, &[x], ty)
            }
            Op::Pair(PairOp::Split) => {
                let x = self.without_nan(x);
                self.split(x)[usize::from(matches!(second, Expression::Constant(_)))]
            }
            Op::Pair(PairOp::Join) => {
                let high = self.value(I32, second);
                self.builder.compute(op, &[x, high], ty)
            }
            Op::Pair(_) => {
                let y = self.value(I64, second);
                let halves = [self.split(x), self.split(y)];
                let halves = self.builder.append(op, halves.as_flattened(), &[I32, I32]);
                self.builder.compute(Op::Pair(PairOp::Join), &halves, ty)
            }
            Op::StackPointer => {
                // All that is the same everywhere: it is aligned.
                let pointer = self.builder.compute(op, &[], self.word());
                let (low_bits, zero) = (self.with(BinaryOp::And, pointer, 3), self.builder.constant(self.word(), 0));
                let is_aligned = self.builder.compare(Condition::Equal, low_bits, zero);
                self.builder.binary(BinaryOp::Add, x, is_aligned)
            }
            Op::WordToRef => {
                let address = self.builder.compute(Op::RefToWord, &[x], self.word());
                self.builder.compute(op, &[address], ty)
            }
            _ => self.builder.compute(op, &[x], ty),
        }
    }

    fn binary(&mut self, op: BinaryOp, x: Value, second: &Expression) -> Value {
        let mut y = self.value(if op.is_shift() { I32 } else { self.type_of(x) }, second);
        if op.divides_integers() {
            y = self.divisor(y);
        }
        self.builder.binary(op, x, y)
    }

    /// The value if it is not zero. Zero throws, or is replaced.
    pub(super) fn divisor(&mut self, value: Value) -> Value {
        if self.builder.function().constant(value).is_some_and(|bits| bits != 0) {
            return value;
        }
        if self.checks() {
            let code = self.builder.constant(I32, -2);
            self.check(Test::NotZero, &[value, code]);
            return value;
        }
        let [zero, other] = [0, -1].map(|bits| self.builder.constant(self.type_of(value), bits));
        let is_zero = self.builder.compare(Condition::Equal, value, zero);
        let value = self.builder.select(is_zero, other, value);
        self.builder.append(Op::Assume(Test::NotZero), &[value], &[]);
        value
    }

    /// Whether an operand that may be bad is checked, rather than replaced.
    pub(super) fn checks(&self) -> bool {
        self.may_check || self.handler.is_some()
    }

    fn compare(&mut self, relation: Pick, x: Value, mut y: Value) -> Value {
        // Low halves matter only where the high ones are equal.
        if self.type_of(x) == I64 && relation.below(3) == 2 && self.builder.function().constant(y).is_none() {
            let difference = self.with(BinaryOp::And, y, u32::MAX.into());
            y = self.builder.binary(BinaryOp::Xor, x, difference);
        }
        match self.type_of(x) {
            Ref => self.builder.compare(relation.of(&CONDITIONS[..2]), x, y),
            F32 | F64 => self.builder.compare(relation.of(&CONDITIONS[..6]), x, y),
            I64 if self.word() == I32 && relation.below(7) == 6 => {
                let halves = [self.split(x), self.split(y)];
                self.builder.compute(Op::Pair(PairOp::Compare(relation.of(CONDITIONS))), halves.as_flattened(), I32)
            }
            _ => self.builder.compare(relation.of(CONDITIONS), x, y),
        }
    }

    fn split(&mut self, value: Value) -> [Value; 2] {
        let halves = self.builder.append(Op::Pair(PairOp::Split), &[value], &[I32, I32]);
        [halves[0], halves[1]]
    }

    /// The value, or zero in place of a NaN, whose bits differ between CPUs.
    pub(super) fn without_nan(&mut self, value: Value) -> Value {
        let ty = self.type_of(value);
        if !ty.is_float() {
            return value;
        }
        let (is_number, zero) = (self.builder.compare(Condition::Equal, value, value), self.builder.constant(ty, 0));
        self.builder.select(is_number, value, zero)
    }

    /// `x op constant`.
    pub(super) fn with(&mut self, op: BinaryOp, x: Value, constant: i64) -> Value {
        let y = self.builder.constant(if op.is_shift() { I32 } else { self.type_of(x) }, constant);
        self.builder.binary(op, x, y)
    }
}
