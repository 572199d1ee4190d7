//! Integer operations that some CPUs lack, built from those that all have. Each works at either width.

use cortado_ir::BinaryOp::{self, *};
use cortado_ir::{Conversion, PairOp, Type, UnaryOp, Value, Values};
use smallvec::smallvec;

use super::emitter::Emitter;

/// Ones in the low `field` bits of every group of twice as many, such as 0x0f0f… for 4.
fn alternate_fields(field: i64) -> i64 {
    (u64::MAX / ((1 << field) + 1)).cast_signed()
}

impl Emitter<'_, '_> {
    /// Sums neighbouring fields of 1, 2 and 4 bits, and then all bytes with one multiplication.
    pub(super) fn count_ones(&mut self, x: Value) -> Value {
        let odd_bits = self.upper_fields(x, 1);
        let pairs = self.binary(Subtract, x, odd_bits);
        let (lower, upper) = (self.with(And, pairs, alternate_fields(2)), self.upper_fields(pairs, 2));
        let nibbles = self.binary(Add, lower, upper);
        let doubled = self.with_own_shift(Add, nibbles, 4);
        let bytes = self.with(And, doubled, alternate_fields(4));
        let sums = self.with(Multiply, bytes, 0x0101_0101_0101_0101);
        self.with(ShiftRightUnsigned, sums, self.width(x) - 8)
    }

    /// Copies the highest one into every bit below it, and counts the zeros that are left.
    pub(super) fn leading_zeros(&mut self, x: Value) -> Value {
        let smeared = (0..self.width(x).ilog2()).fold(x, |x, step| self.with_own_shift(Or, x, 1 << step));
        let zeros = self.with(Xor, smeared, -1);
        self.unary(UnaryOp::CountOnes, zeros)
    }

    /// Makes a mask of the trailing zeros, and measures it.
    pub(super) fn trailing_zeros(&mut self, x: Value) -> Value {
        let (inverse, borrowed) = (self.with(Xor, x, -1), self.with(Add, x, -1));
        let mask = self.binary(And, borrowed, inverse);
        if self.cpu.has.count_ones || !self.cpu.has.leading_zeros {
            return self.unary(UnaryOp::CountOnes, mask);
        }
        let (width, rest) = (self.constant(self.type_of(x), self.width(x)), self.unary(UnaryOp::LeadingZeros, mask));
        self.binary(Subtract, width, rest)
    }

    /// Exchanges neighbouring bytes, then ever larger fields.
    pub(super) fn swap_bytes(&mut self, mut x: Value) -> Value {
        let half = self.width(x) / 2;
        for field in [8, 16].into_iter().filter(|&field| field < half) {
            let lower = self.with(And, x, alternate_fields(field));
            let (raised, lowered) = (self.with(ShiftLeft, lower, field), self.upper_fields(x, field));
            x = self.binary(Or, raised, lowered);
        }
        self.with(RotateLeft, x, half)
    }

    pub(super) fn rotate_left(&mut self, x: Value, count: Value) -> Value {
        let rest = self.unary(UnaryOp::Negate, count);
        let (raised, wrapped) = (self.binary(ShiftLeft, x, count), self.binary(ShiftRightUnsigned, x, rest));
        self.binary(Or, raised, wrapped)
    }

    /// Long multiplication with two digits a side. No partial sum overflows.
    pub(super) fn multiply_high_unsigned(&mut self, x: Value, y: Value) -> Value {
        let ([x_low, x_high], [y_low, y_high]) = (self.digits(x), self.digits(y));
        let lowest = self.binary(Multiply, x_low, y_low);
        let [_, carry] = self.digits(lowest);
        let first = self.multiply_add(x_high, y_low, carry);
        let [middle, first_carry] = self.digits(first);
        let second = self.multiply_add(x_low, y_high, middle);
        let [_, second_carry] = self.digits(second);
        let highest = self.multiply_add(x_high, y_high, first_carry);
        self.binary(Add, highest, second_carry)
    }

    /// Reading a negative factor as unsigned adds the other factor to the upper half, so this takes it off again.
    pub(super) fn multiply_high(&mut self, x: Value, y: Value) -> Value {
        let unsigned = self.binary(MultiplyHighUnsigned, x, y);
        [(x, y), (y, x)].into_iter().fold(unsigned, |product, (factor, other)| {
            let sign = self.with(ShiftRight, factor, self.width(factor) - 1);
            let excess = self.binary(And, other, sign);
            self.binary(Subtract, product, excess)
        })
    }

    /// A pair operation, on a CPU whose words hold a whole pair.
    pub(super) fn pair_as_whole(&mut self, op: PairOp, operands: &[Value], types: &[Type]) -> Values {
        let reinterpret =
            |this: &mut Self, x, ty| if this.type_of(x) == ty { x } else { this.convert(Conversion::Bitcast, ty, x) };
        match (op, operands) {
            (PairOp::Split, &[x]) => {
                let low = reinterpret(self, x, Type::I64);
                let high = self.with(ShiftRightUnsigned, low, 32);
                [low, high].into_iter().map(|half| self.convert(Conversion::Truncate, Type::I32, half)).collect()
            }
            (PairOp::Join, &[low, high]) => {
                let [low, high] = [low, high].map(|half| self.convert(Conversion::ZeroExtend, Type::I64, half));
                let raised = self.with(ShiftLeft, high, 32);
                let whole = self.binary(Or, raised, low);
                smallvec![reinterpret(self, whole, types[0])]
            }
            _ => {
                let [x, y] = [0, 2].map(|low| self.join(Type::I64, [operands[low], operands[low + 1]]));
                if let PairOp::Compare(condition) = op {
                    return smallvec![self.compare(condition, x, y)];
                }
                let whole = self.binary(if op == PairOp::Add { Add } else { Subtract }, x, y);
                self.split(whole).into_iter().collect()
            }
        }
    }

    pub(super) fn multiply_add(&mut self, x: Value, y: Value, addend: Value) -> Value {
        let product = self.binary(Multiply, x, y);
        self.binary(Add, product, addend)
    }

    /// The lower and upper halves of `x`, as numbers of its own type.
    fn digits(&mut self, x: Value) -> [Value; 2] {
        let half = self.width(x) / 2;
        [self.with(And, x, (1 << half) - 1), self.with(ShiftRightUnsigned, x, half)]
    }

    /// The upper `field` bits of every group of twice as many, moved down.
    fn upper_fields(&mut self, x: Value, field: i64) -> Value {
        let lowered = self.with(ShiftRightUnsigned, x, field);
        self.with(And, lowered, alternate_fields(field))
    }

    /// `x op (x >>> count)`.
    fn with_own_shift(&mut self, op: BinaryOp, x: Value, count: i64) -> Value {
        let shifted = self.with(ShiftRightUnsigned, x, count);
        self.binary(op, x, shifted)
    }
}
