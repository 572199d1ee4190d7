//! Float operations that some CPUs lack.

use cortado_ir::BinaryOp::{Add, And, Or, Subtract, Xor};
use cortado_ir::{Condition, Conversion, Op, Type, UnaryOp, Value, Values};

use super::emitter::Emitter;

/// The high words of 2^52 and 2^84. Below them, the low word of an `f64` counts in units of 1 and of 2^32.
const UNITS: i64 = 0x4330_0000;
const UNITS_OF_2_TO_32: i64 = 0x4530_0000;

/// The `f64` 2^84 + 2^63 + 2^52: those two, and the bias that makes a high half unsigned.
const BIASES: i64 = 0x4530_0000_8010_0000;

impl Emitter<'_, '_> {
    /// Calls an `f64` routine for either type. Rounding twice harms neither a square root nor an exact result.
    pub(super) fn call_on_doubles(&mut self, routine: &str, operands: &[Value]) -> Value {
        let doubles: Values = operands.iter().map(|&x| self.resize(x, Type::F64)).collect();
        let result = self.call(routine, &doubles, Type::F64);
        self.resize(result, self.type_of(operands[0]))
    }

    /// Converts to an integer, trusting the CPU only within range.
    pub(super) fn saturate(&mut self, x: Value, ty: Type) -> Value {
        let converted = self.rewriter.compute(Op::Convert(Conversion::FloatToInt), &[x], ty);
        let least = i64::MIN >> (64 - self.width(converted));
        let limit = match self.type_of(x) {
            Type::F32 => i64::from((-(least as f32)).to_bits()),
            _ => (-(least as f64)).to_bits().cast_signed(),
        };
        let mut saturated = self.constant(ty, 0);
        for (side, bound) in [(Condition::Less, least), (Condition::Greater, !least)] {
            let (is_on_side, bound) = (self.compare_with(side, x, 0), self.constant(ty, bound));
            saturated = self.select(is_on_side, bound, saturated);
        }
        let magnitude = self.unary(UnaryOp::Absolute, x);
        let is_in_range = self.compare_with(Condition::Less, magnitude, limit);
        self.select(is_in_range, converted, saturated)
    }

    pub(super) fn float_to_halves(&mut self, x: Value) -> Value {
        let double = self.resize(x, Type::F64);
        self.call("f64_to_i64", &[double], Type::I64)
    }

    /// Each half becomes an exact `f64`, so only their sum is rounded.
    pub(super) fn halves_to_float(&mut self, [mut low, high]: [Value; 2], ty: Type) -> Value {
        if self.is_sign_extended([low, high]) {
            return self.convert(Conversion::IntToFloat, ty, low);
        }
        if ty == Type::F32 {
            low = self.round_to_odd([low, high]);
        }
        let unsigned_high = self.with(Xor, high, 1 << 31);
        let [low, high] = [(low, UNITS), (unsigned_high, UNITS_OF_2_TO_32)].map(|(half, exponent)| {
            let exponent = self.constant(Type::I32, exponent);
            self.join(Type::F64, [half, exponent])
        });
        let unbiased = self.with(Subtract, high, BIASES);
        let double = self.binary(Add, unbiased, low);
        self.resize(double, ty)
    }

    /// A new low half with which the number fits an `f64`, but rounds to the same `f32`. Beyond 53 bits, the
    /// lowest 11 collapse into the one above them.
    fn round_to_odd(&mut self, [low, high]: [Value; 2]) -> Value {
        const DROPPED: i64 = 0x7ff;
        let dropped = self.with(And, low, DROPPED);
        let carried = self.with(Add, dropped, DROPPED);
        let marked = self.binary(Or, low, carried);
        let rounded = self.with(And, marked, !DROPPED);
        let offset = self.with(Add, high, 1 << 21);
        let fits = self.compare_with(Condition::Below, offset, 1 << 22);
        self.select(fits, low, rounded)
    }

    fn resize(&mut self, x: Value, ty: Type) -> Value {
        if self.type_of(x) == ty { x } else { self.convert(Conversion::FloatToFloat, ty, x) }
    }
}
