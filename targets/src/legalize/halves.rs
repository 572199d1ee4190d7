//! Does 64-bit integer operations on 32-bit halves, low half first.
//!
//! Each rule splits its operands and joins its result. A split of a join folds away, so the joins are dead
//! unless a call or a return takes one.

use cortado_ir::BinaryOp::{self, *};
use cortado_ir::{Access, Condition, Conversion, Endian, Op, Order, PairOp, Storage, Type, UnaryOp, Value, Values};
use smallvec::smallvec;

use super::emitter::Emitter;

type Halves = [Value; 2];

impl Emitter<'_, '_> {
    pub(super) fn halve(&mut self, op: Op, operands: &[Value], types: &[Type]) -> Values {
        let result = match (op, operands) {
            (Op::Store(access), &[value, ref address @ ..]) => {
                self.store_halves(access, value, address);
                return Values::new();
            }
            (Op::Compare(condition), &[x, y]) => self.compare_halves(condition, x, y),
            (Op::Convert(conversion), &[x]) => self.convert_halves(conversion, x, types[0]),
            (Op::Binary(op), &[x, y]) if op.divides_integers() => self.divide(op, x, y),
            (Op::Binary(MultiplyHigh), &[x, y]) => self.multiply_high(x, y),
            (Op::Binary(MultiplyHighUnsigned), &[x, y]) => self.multiply_high_unsigned(x, y),
            _ => {
                let halves = self.halves_of_result(op, operands);
                self.join(Type::I64, halves)
            }
        };
        smallvec![result]
    }

    fn halves_of_result(&mut self, op: Op, operands: &[Value]) -> Halves {
        match (op, operands) {
            (Op::Constant(bits), _) => [bits, bits >> 32].map(|half| self.constant(Type::I32, half)),
            (Op::Load(access), _) => self.load_halves(access, operands),
            (Op::Select, &[condition, x, y]) => {
                let (x, y) = (self.split(x), self.split(y));
                self.select_halves(condition, x, y)
            }
            (Op::Unary(op), &[x]) => {
                let x = self.split(x);
                self.unary_on_halves(op, x)
            }
            (Op::Binary(op), &[x, count]) if op.is_shift() => {
                let x = self.split(x);
                self.shift_halves(op, x, count)
            }
            (Op::Binary(op), &[x, y]) => {
                let (x, y) = (self.split(x), self.split(y));
                self.binary_on_halves(op, x, y)
            }
            _ => unreachable!("the pipeline leaves no {op:?} on an i64"),
        }
    }

    fn select_halves(&mut self, condition: Value, x: Halves, y: Halves) -> Halves {
        [0, 1].map(|half| self.select(condition, x[half], y[half]))
    }

    fn is_zero(&self, value: Value) -> bool {
        self.known(value) == Some(0)
    }

    pub(super) fn is_sign_extended(&self, [low, high]: Halves) -> bool {
        match self.operands_of(high, Op::Binary(ShiftRight)) {
            Some(&[shifted, count]) => shifted == low && self.known(count) == Some(31),
            _ => self.known(low).is_some_and(|low| self.known(high) == Some(low >> 31)),
        }
    }

    fn unary_on_halves(&mut self, op: UnaryOp, [low, high]: Halves) -> Halves {
        let zero = self.constant(Type::I32, 0);
        match op {
            UnaryOp::Negate => self.binary_on_halves(Subtract, [zero; 2], [low, high]),
            UnaryOp::SwapBytes => [high, low].map(|half| self.unary(op, half)),
            UnaryOp::CountOnes => {
                let [low, high] = [low, high].map(|half| self.unary(op, half));
                [self.binary(Add, low, high), zero]
            }
            UnaryOp::LeadingZeros | UnaryOp::TrailingZeros => {
                let (first, second) = if op == UnaryOp::LeadingZeros { (high, low) } else { (low, high) };
                let [in_first, in_second] = [first, second].map(|half| self.unary(op, half));
                let in_both = self.with(Add, in_second, 32);
                [self.select(first, in_first, in_both), zero]
            }
            _ => unreachable!("{op:?} takes no i64"),
        }
    }

    fn binary_on_halves(&mut self, op: BinaryOp, x: Halves, y: Halves) -> Halves {
        match op {
            Add if !self.is_zero(x[0]) && !self.is_zero(y[0]) => self.pair(PairOp::Add, [x, y].as_flattened()),
            Subtract if !self.is_zero(y[0]) => self.pair(PairOp::Subtract, [x, y].as_flattened()),
            Multiply if self.is_sign_extended(x) && self.is_sign_extended(y) => {
                [Multiply, MultiplyHigh].map(|op| self.binary(op, x[0], y[0]))
            }
            Multiply => {
                let [low, carry] = [Multiply, MultiplyHighUnsigned].map(|op| self.binary(op, x[0], y[0]));
                let partial = self.multiply_add(x[0], y[1], carry);
                [low, self.multiply_add(x[1], y[0], partial)]
            }
            // Nothing carries from one half to the other.
            _ => [0, 1].map(|half| self.binary(op, x[half], y[half])),
        }
    }

    /// A division or remainder of either width, which the CPU cannot do itself.
    pub(super) fn divide(&mut self, op: BinaryOp, x: Value, y: Value) -> Value {
        match op {
            Remainder | RemainderUnsigned => {
                let quotient = self.binary(if op == Remainder { Divide } else { DivideUnsigned }, x, y);
                let taken = self.binary(Multiply, quotient, y);
                self.binary(Subtract, x, taken)
            }
            _ if self.type_of(x) == Type::I64 => self.divide_halves(op, x, y),
            _ => self.call(if op == Divide { "divide_i32" } else { "divide_u32" }, &[x, y], Type::I32),
        }
    }

    fn divide_halves(&mut self, op: BinaryOp, x: Value, y: Value) -> Value {
        let ([x_low, x_high], [y_low, y_high]) = (self.split(x), self.split(y));
        if self.is_zero(x_high) && self.is_zero(y_high) {
            let quotient = self.binary(DivideUnsigned, x_low, y_low);
            return self.join(Type::I64, [quotient, x_high]);
        }
        let is_signed = self.constant(Type::I32, i64::from(op == Divide));
        self.call("divide_i64", &[x, y, is_signed], Type::I64)
    }

    /// Shifts by the count's low five bits, and then by a whole half if its next bit is set.
    fn shift_halves(&mut self, op: BinaryOp, [low, high]: Halves, count: Value) -> Halves {
        let by_half = self.with(And, count, 32);
        let count = self.known(count).map_or(count, |count| self.constant(Type::I32, count & 31));
        let zero = self.constant(Type::I32, 0);
        let (near, far) = match op {
            RotateLeft => {
                let near = [(low, high), (high, low)].map(|(half, other)| self.funnel(ShiftLeft, half, other, count));
                (near, [near[1], near[0]])
            }
            ShiftLeft => {
                let near = [self.binary(op, low, count), self.funnel(op, high, low, count)];
                (near, [zero, near[0]])
            }
            _ => {
                let near = [self.funnel(ShiftRightUnsigned, low, high, count), self.binary(op, high, count)];
                (near, [near[1], if op == ShiftRight { self.with(op, high, 31) } else { zero }])
            }
        };
        self.select_halves(by_half, far, near)
    }

    /// Shifts `half` by less than 32, bringing in the bits that the same shift pushes out of `neighbour`.
    fn funnel(&mut self, op: BinaryOp, half: Value, neighbour: Value, count: Value) -> Value {
        let opposite = if op == ShiftLeft { ShiftRightUnsigned } else { ShiftLeft };
        let incoming = match self.known(count) {
            Some(0) => return half,
            Some(count) => self.with(opposite, neighbour, 32 - count),
            None => {
                // Two steps, because a shift by 32 would do nothing.
                let (by_one, rest) = (self.with(opposite, neighbour, 1), self.with(Xor, count, 31));
                self.binary(opposite, by_one, rest)
            }
        };
        let shifted = self.binary(op, half, count);
        self.binary(Or, shifted, incoming)
    }

    fn compare_halves(&mut self, condition: Condition, x: Value, y: Value) -> Value {
        use Condition::*;
        let (x, y) = (self.split(x), self.split(y));
        if self.is_sign_extended(x) && self.is_sign_extended(y) {
            return self.compare(condition, x[0], y[0]);
        }
        let have_same_high = x[1] == y[1] || self.known(x[1]).is_some_and(|high| self.known(y[1]) == Some(high));
        match (condition, self.known(y[0])) {
            (Less, _) if have_same_high => self.compare(Below, x[0], y[0]),
            (LessOrEqual, _) if have_same_high => self.compare(BelowOrEqual, x[0], y[0]),
            (Greater, _) if have_same_high => self.compare(Above, x[0], y[0]),
            (GreaterOrEqual, _) if have_same_high => self.compare(AboveOrEqual, x[0], y[0]),
            _ if have_same_high => self.compare(condition, x[0], y[0]),
            (Equal | NotEqual, _) => {
                let [low, high] = self.binary_on_halves(Xor, x, y);
                let differences = self.binary(Or, low, high);
                self.compare_with(condition, differences, 0)
            }
            // No low half is below the least, or above the greatest.
            (Less | GreaterOrEqual | Below | AboveOrEqual, Some(0))
            | (Greater | LessOrEqual | Above | BelowOrEqual, Some(-1)) => self.compare(condition, x[1], y[1]),
            _ => self.emit(Op::Pair(PairOp::Compare(condition)), [x, y].as_flattened(), &[Type::I32])[0],
        }
    }

    fn convert_halves(&mut self, conversion: Conversion, x: Value, ty: Type) -> Value {
        let halves = match conversion {
            Conversion::SignExtend => [x, self.with(ShiftRight, x, 31)],
            Conversion::ZeroExtend => [x, self.constant(Type::I32, 0)],
            Conversion::FloatToInt => return self.float_to_halves(x),
            _ => self.split(x),
        };
        match conversion {
            Conversion::Truncate => halves[0],
            Conversion::IntToFloat => self.halves_to_float(halves, ty),
            _ => self.join(ty, halves),
        }
    }

    /// The accesses of the low and the high half.
    fn half_accesses(&self, access: Access) -> [Access; 2] {
        let offsets = if self.module.layout.endian() == Endian::Little { [0, 4] } else { [4, 0] };
        offsets.map(|offset| part_of(access, Type::I32, offset))
    }

    /// A volatile access goes through a float register if there is one, so that no other thread sees half of it.
    fn moves_whole(&self, access: Access) -> bool {
        access.order != Order::Plain && self.cpu.has.float
    }

    fn load_halves(&mut self, access: Access, address: &[Value]) -> Halves {
        if !self.moves_whole(access) {
            return self.half_accesses(access).map(|half| self.rewriter.compute(Op::Load(half), address, Type::I32));
        }
        let whole = self.rewriter.compute(Op::Load(part_of(access, Type::F64, 0)), address, Type::F64);
        self.split(whole)
    }

    fn store_halves(&mut self, access: Access, value: Value, address: &[Value]) {
        let halves = self.split(value);
        let stores: smallvec::SmallVec<[_; 2]> = if self.moves_whole(access) {
            smallvec![(part_of(access, Type::F64, 0), self.join(Type::F64, halves))]
        } else {
            self.half_accesses(access).into_iter().zip(halves).collect()
        };
        for (access, value) in stores {
            let operands: Values = [value].iter().chain(address).copied().collect();
            self.rewriter.insert(Op::Store(access), &operands, &[]);
        }
    }
}

/// An access of type `ty`, `offset` bytes into `access`.
fn part_of(mut access: Access, ty: Type, offset: i32) -> Access {
    access.storage = Storage::Whole(ty);
    access.offset = access.offset.wrapping_add(offset);
    access
}
