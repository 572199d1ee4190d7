//! Inserts operations that need not be legal, and makes them so on the way.
//!
//! Each one is folded if it can be, shared with an equal one, or lowered further. So a rule can be written
//! for the general case in any operations, and still gives tight code when, say, a high half is zero.

use cortado_ir::{
    BinaryOp, Block, Condition, ControlFlow, Conversion, Dominators, Function, Module, Op, PairOp, Rewriter, Symbol,
    Type, UnaryOp, Value, Values, evaluate,
};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::routines::Routines;
use super::{Cpu, Treatment};

/// What has been inserted into one function.
pub(super) struct Memo {
    dominators: Dominators,
    /// Pure operations are shared only within a block, because a longer life would cost more than they do.
    pure: FxHashMap<(Block, Op, Values, Type), Values>,
    /// The latest call of each routine with each list of arguments.
    calls: FxHashMap<(Symbol, Vec<Argument>), (Block, Value)>,
}

/// An argument, such that equal constants in different blocks compare equal.
#[derive(PartialEq, Eq, Hash)]
enum Argument {
    Constant(i64),
    Computed(Value),
}

impl Memo {
    pub(super) fn new(function: &Function) -> Self {
        let dominators = Dominators::new(&ControlFlow::new(function));
        Self { dominators, pure: FxHashMap::default(), calls: FxHashMap::default() }
    }
}

pub(super) struct Emitter<'a, 'f> {
    pub(super) rewriter: &'a mut Rewriter<'f>,
    pub(super) cpu: Cpu,
    pub(super) module: &'a mut Module,
    pub(super) routines: &'a mut Routines,
    pub(super) memo: &'a mut Memo,
}

impl Emitter<'_, '_> {
    /// Inserts legal code for an operation that is not legal, and gives its results.
    pub(super) fn lower(&mut self, op: Op, operands: &[Value], types: &[Type]) -> Option<Values> {
        let involves_i64 = types.contains(&Type::I64) || operands.iter().any(|&x| self.type_of(x) == Type::I64);
        Some(match (self.cpu.treatment(op, involves_i64)?, op) {
            (Treatment::Halve, _) => self.halve(op, operands, types),
            (Treatment::Expand, Op::Pair(op)) => self.pair_as_whole(op, operands, types),
            (Treatment::Expand, _) => smallvec![self.expand(op, operands, types[0])],
        })
    }

    fn expand(&mut self, op: Op, operands: &[Value], ty: Type) -> Value {
        match (op, operands) {
            (Op::Unary(UnaryOp::CountOnes), &[x]) => self.count_ones(x),
            (Op::Unary(UnaryOp::LeadingZeros), &[x]) => self.leading_zeros(x),
            (Op::Unary(UnaryOp::TrailingZeros), &[x]) => self.trailing_zeros(x),
            (Op::Unary(UnaryOp::SwapBytes), &[x]) => self.swap_bytes(x),
            (Op::Unary(UnaryOp::SquareRoot), _) => self.call_on_doubles("square_root_f64", operands),
            (Op::Binary(BinaryOp::RotateLeft), &[x, count]) => self.rotate_left(x, count),
            (Op::Binary(BinaryOp::MultiplyHigh), &[x, y]) => self.multiply_high(x, y),
            (Op::Binary(BinaryOp::MultiplyHighUnsigned), &[x, y]) => self.multiply_high_unsigned(x, y),
            (Op::Binary(op), &[x, y]) if op.divides_integers() => self.divide(op, x, y),
            (Op::Binary(BinaryOp::FloatRemainder), _) => self.call_on_doubles("remainder_f64", operands),
            (Op::Convert(Conversion::FloatToInt), &[x]) => self.saturate(x, ty),
            _ => unreachable!("{op:?} is not optional"),
        }
    }

    /// Inserts a pure operation or an integer division.
    pub(super) fn emit(&mut self, op: Op, operands: &[Value], types: &[Type]) -> Values {
        if let Some(results) = self.fold(op, operands, types) {
            return results;
        }
        let key = (self.rewriter.block(), op, Values::from(operands), types[0]);
        if let Some(results) = self.memo.pure.get(&key) {
            return results.clone();
        }
        let results = self.lower(op, operands, types).unwrap_or_else(|| self.rewriter.insert(op, operands, types));
        self.memo.pure.insert(key, results.clone());
        results
    }

    fn fold(&mut self, op: Op, operands: &[Value], types: &[Type]) -> Option<Values> {
        let first = *operands.first()?;
        let known: Option<SmallVec<[i64; 4]>> = operands.iter().map(|&operand| self.known(operand)).collect();
        // An `i64` constant is itself made by a join.
        let known = known.filter(|_| op != Op::Pair(PairOp::Join));
        if let Some(bits) = known.and_then(|known| evaluate(op, self.type_of(first), types[0], &known)) {
            return Some(types.iter().zip([bits, bits >> 32]).map(|(&ty, bits)| self.constant(ty, bits)).collect());
        }
        match (op, operands) {
            (Op::Pair(PairOp::Split), _) => self.operands_of(first, Op::Pair(PairOp::Join)).map(Values::from),
            (Op::Binary(op), &[x, y]) if types[0].is_integer() => Some(smallvec![self.identity(op, x, y)?]),
            (Op::Select, &[_, x, y]) if x == y => Some(smallvec![x]),
            (Op::Select, &[condition, x, y]) => Some(smallvec![if self.known(condition)? == 0 { y } else { x }]),
            _ => None,
        }
    }

    /// The operand that an integer operation leaves as it is.
    fn identity(&self, op: BinaryOp, x: Value, y: Value) -> Option<Value> {
        use BinaryOp::*;
        match (op, self.known(x), self.known(y)) {
            (Add | Subtract | Or | Xor, _, Some(0)) | (And, _, Some(-1)) | (Multiply, _, Some(1)) => Some(x),
            (And | Multiply | MultiplyHigh | MultiplyHighUnsigned, Some(0), _) | (Or, Some(-1), _) => Some(x),
            (_, Some(0), _) | (_, _, Some(0)) if op.is_shift() => Some(x),
            (And | Multiply | MultiplyHigh | MultiplyHighUnsigned, _, Some(0)) | (Or, _, Some(-1)) => Some(y),
            (Add | Or | Xor, Some(0), _) | (And, Some(-1), _) | (Multiply, Some(1), _) => Some(y),
            _ => None,
        }
    }

    /// Calls a support routine, unless a dominating call has the answer: a quotient serves its remainder too.
    pub(super) fn call(&mut self, routine: &str, arguments: &[Value], result: Type) -> Value {
        let routine = self.routines.symbol(routine, self.module);
        let describe = |&value: &Value| self.known(value).map_or(Argument::Computed(value), Argument::Constant);
        let (key, block) = ((routine, arguments.iter().map(describe).collect()), self.rewriter.block());
        match self.memo.calls.get(&key) {
            Some(&(earlier, value)) if self.memo.dominators.dominates(earlier, block) => value,
            _ => {
                let value = self.rewriter.compute(Op::Call(routine), arguments, result);
                self.memo.calls.insert(key, (block, value));
                value
            }
        }
    }

    pub(super) fn type_of(&self, value: Value) -> Type {
        self.rewriter.function.type_of(value)
    }

    /// The number of bits in `value`.
    pub(super) fn width(&self, value: Value) -> i64 {
        8 * i64::from(self.module.layout.bytes(self.type_of(value)))
    }

    /// The bits of a constant, or of a join of constants.
    pub(super) fn known(&self, value: Value) -> Option<i64> {
        let function = &*self.rewriter.function;
        match self.operands_of(value, Op::Pair(PairOp::Join)) {
            Some(&[low, high]) => Some(function.constant(high)? << 32 | function.constant(low)? & 0xffff_ffff),
            _ => function.constant(value),
        }
    }

    /// The operands of `op`, if that is what defines `value`.
    pub(super) fn operands_of(&self, value: Value, op: Op) -> Option<&[Value]> {
        self.rewriter.function.defining_inst(value).filter(|inst| inst.op == op).map(|inst| &inst.operands[..])
    }

    pub(super) fn constant(&mut self, ty: Type, bits: i64) -> Value {
        self.emit(Op::Constant(ty.wrap(bits)), &[], &[ty])[0]
    }

    pub(super) fn unary(&mut self, op: UnaryOp, x: Value) -> Value {
        self.emit(Op::Unary(op), &[x], &[self.type_of(x)])[0]
    }

    pub(super) fn binary(&mut self, op: BinaryOp, x: Value, y: Value) -> Value {
        self.emit(Op::Binary(op), &[x, y], &[self.type_of(x)])[0]
    }

    /// A binary operation whose second operand is a constant with these bits.
    pub(super) fn with(&mut self, op: BinaryOp, x: Value, bits: i64) -> Value {
        let y = self.constant(if op.is_shift() { Type::I32 } else { self.type_of(x) }, bits);
        self.binary(op, x, y)
    }

    pub(super) fn compare(&mut self, condition: Condition, x: Value, y: Value) -> Value {
        self.emit(Op::Compare(condition), &[x, y], &[Type::I32])[0]
    }

    /// A comparison with a constant that has these bits.
    pub(super) fn compare_with(&mut self, condition: Condition, x: Value, bits: i64) -> Value {
        let y = self.constant(self.type_of(x), bits);
        self.compare(condition, x, y)
    }

    pub(super) fn select(&mut self, condition: Value, x: Value, y: Value) -> Value {
        self.emit(Op::Select, &[condition, x, y], &[self.type_of(x)])[0]
    }

    pub(super) fn convert(&mut self, conversion: Conversion, ty: Type, x: Value) -> Value {
        self.emit(Op::Convert(conversion), &[x], &[ty])[0]
    }

    /// The low and high halves of an `i64` or `f64`.
    pub(super) fn split(&mut self, x: Value) -> [Value; 2] {
        self.pair(PairOp::Split, &[x])
    }

    pub(super) fn join(&mut self, ty: Type, halves: [Value; 2]) -> Value {
        self.emit(Op::Pair(PairOp::Join), &halves, &[ty])[0]
    }

    /// A pair operation that gives two halves.
    pub(super) fn pair(&mut self, op: PairOp, operands: &[Value]) -> [Value; 2] {
        let halves = self.emit(Op::Pair(op), operands, &[Type::I32; 2]);
        [halves[0], halves[1]]
    }
}
