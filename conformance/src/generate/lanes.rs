//! Lowers the long, plain loops over arrays that can become vector code.
//!
//! Elements of each size have a row of their own. A row nearly repeats itself, so that a search for a difference runs
//! for a while. Floats come from constants and small integers, and so never make a NaN.

use cortado_ir::BinaryOp::{
    Add, And, FloatDivide, Multiply, Or, ShiftLeft, ShiftRight, ShiftRightUnsigned, Subtract, Xor,
};
use cortado_ir::Storage::{I8, I16, U8, U16, Whole};
use cortado_ir::Type::{F32, F64, I32, I64};
use cortado_ir::{Access, Alias, Condition, Conversion, Data, DataLayout, Storage, Test, Type, UnaryOp, Value};

use super::memory::{Class, MARK};
use super::plan::{Cell, Lane, LaneStep, Lanes, Pick};
use super::routine::Lowering;

pub(super) const ROWS: &str = "rows";
pub(super) const REALS: &str = "reals";
/// How far an element may be ahead of the counter. Most distances are within a vector, or just beyond one.
pub(super) const LEADS: &[u8] = &[0, 0, 0, 1, 3, 7, 8, PERIOD, PERIOD, 31, 32, 33];

const PERIOD: u8 = 24;
const ROW_LENGTH: u32 = 136;

/// What one loop loads and stores.
const MIXES: &[&[Storage]] = &[
    &[Whole(I32)],
    &[I8],
    &[U8, I8],
    &[U16],
    &[I16, U16, I8],
    &[Whole(I32), U8, I8, I16, U16],
    &[Whole(I64), Whole(I32)],
    &[Whole(F32)],
    &[Whole(F64)],
    &[Whole(F64), Whole(F32), Whole(I32), I16],
];

/// The contents of [`ROWS`] and [`REALS`].
pub(super) fn data(layout: DataLayout, seed: u64) -> [Data; 2] {
    let mut contents = [(); 2].map(|()| vec![0; row_start(16) as usize]);
    for (size, index) in [1, 2, 4, 8].into_iter().flat_map(|size| (0..ROW_LENGTH).map(move |index| (size, index))) {
        let key = if u64::from(index) == seed % 149 { 0 } else { 1 + index % u32::from(PERIOD) };
        let bits = (seed | 1).wrapping_add(key.into()).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32);
        let real = f64::from(bits as i16) / 7.0;
        let real = if size == 4 { (real as f32).to_bits().into() } else { real.to_bits() };
        for (bytes, bits) in contents.iter_mut().zip([bits, real]) {
            layout.write(&mut bytes[(row_start(size) + size * index) as usize..][..size as usize], bits);
        }
    }
    let [mut rows, reals] = contents.map(|bytes| Data::constant(bytes, 8));
    rows.writable = true;
    [rows, reals]
}

fn row_start(element_bytes: u32) -> u32 {
    (element_bytes - 1) * ROW_LENGTH
}

/// What the steps of a loop share.
struct Iteration<'a> {
    mix: &'a [Storage],
    counter: Value,
    /// The rows' address, and the same from memory.
    bases: [Value; 2],
    length: Option<Value>,
    /// An `i32` and an `i64` that the loop does not change, for each pick.
    invariants: Vec<[Value; 2]>,
}

impl Lowering<'_> {
    pub(super) fn lanes(&mut self, plan: &Lanes) {
        let [start, trips] = plan.bounds.each_ref().map(|bound| self.value(I32, bound));
        let (start, trips) = (self.with(And, start, 3), self.with(And, trips, 63));
        let limit = self.with(Xor, trips, 32);
        let limit = self.with(Add, limit, 36);
        let shortfall = plan.shortfall.as_ref().map(|shortfall| self.value(I32, shortfall));
        let length = shortfall.map(|shortfall| self.with(And, shortfall, 127));
        let bases = [self.address(ROWS, 0), self.hidden_address(self.symbol(ROWS))];
        let invariants: Vec<_> = plan.invariants.iter().map(|&it| [I32, I64].map(|ty| self.variable(ty, it))).collect();
        let mix = plan.mix.of(MIXES);
        let wide = mix.iter().any(|storage| storage.bytes(self.module.layout) == 8) && self.word() == I64;
        let types = plan.steps.iter().map(|_| if wide { I64 } else { I32 });
        let totals: Vec<_> = types.map(|ty| self.builder.add_variable(ty)).collect();
        totals.iter().for_each(|&total| self.builder.assign(total, invariants[0][usize::from(wide)]));
        let counter = self.builder.add_variable(I32);
        self.builder.assign(counter, start);

        let [body, after] = self.blocks();
        self.builder.jump(body);
        self.builder.switch_to(body);
        let iteration = Iteration { mix, counter: self.builder.read(counter), bases, length, invariants };
        for (step, &total) in plan.steps.iter().zip(&totals) {
            match step {
                LaneStep::Store(cell, lane) => {
                    let value = self.lane(&iteration, cell.storage.of(mix).value_type(), lane);
                    let (access, address) = self.cell(&iteration, cell, true);
                    self.builder.store(access, value, &address);
                }
                LaneStep::Gather(op, lane) => {
                    let old = self.builder.read(total);
                    let value = self.lane(&iteration, self.type_of(old), lane);
                    let new = match op.of(&[
                        Some(Add),
                        Some(Add),
                        Some(Subtract),
                        Some(And),
                        Some(Or),
                        Some(Xor),
                        None,
                        None,
                    ]) {
                        Some(combining @ (Add | Subtract)) if op.0 & 0x100 != 0 => {
                            let factor = Pick(op.0 >> 9).of(&[
                                &Lane::Constant(31),
                                &Lane::Constant(6),
                                &Lane::Invariant(Pick(1)),
                                lane,
                            ]);
                            let factor = self.lane(&iteration, self.type_of(old), factor);
                            let product = self.builder.binary(Multiply, old, factor);
                            self.builder.binary(combining, product, value)
                        }
                        Some(op) => self.builder.binary(op, old, value),
                        None => self.either(Pick(op.0 >> 3), [old, value], [value, old]),
                    };
                    self.builder.assign(total, new);
                }
                LaneStep::Stop(relation, lanes) => {
                    let [x, y] = lanes.each_ref().map(|lane| self.lane(&iteration, I32, lane));
                    let (test, [onward]) = (self.builder.compare(relation.of(RELATIONS), x, y), self.blocks());
                    self.builder.branch(test, after, onward);
                    self.builder.switch_to(onward);
                }
            }
        }
        let next = self.advance(counter, 1);
        let relation = if plan.includes_limit { Condition::LessOrEqual } else { Condition::Less };
        let goes_on = self.builder.compare(relation, next, limit);
        self.builder.branch(goes_on, body, after);
        self.builder.switch_to(after);
        for (position, variable) in [counter].into_iter().chain(totals).enumerate() {
            let value = self.builder.read(variable);
            self.store_result(MARK - position, value);
        }
    }

    fn cell(&mut self, iteration: &Iteration, cell: &Cell, writes: bool) -> (Access, [Value; 2]) {
        let storage = cell.storage.of(iteration.mix);
        let size = storage.bytes(self.module.layout);
        let mut index = self.with(Add, iteration.counter, cell.lead.into());
        if let Some(length) = iteration.length {
            self.check(Test::InBounds, &[index, length, index]);
        }
        if self.word() == I64 {
            index =
                self.builder.convert(cell.storage.of(&[Conversion::ZeroExtend, Conversion::SignExtend]), I64, index);
        }
        let (base, alias) = match storage.value_type().is_float() && !writes {
            true => (self.address(REALS, 0), Alias::Constant),
            false => (iteration.bases[usize::from(cell.is_hidden)], Alias::Class(Class::Rows as u32 + size.ilog2())),
        };
        (Access::new(storage, row_start(size) as i32, alias).scaled(size.ilog2() as u8), [base, index])
    }

    fn lane(&mut self, iteration: &Iteration, ty: Type, lane: &Lane) -> Value {
        let value = match lane {
            Lane::Load(cell) => {
                let (access, address) = self.cell(iteration, cell, false);
                self.builder.load(access, &address)
            }
            Lane::Invariant(pick) => pick.of(&iteration.invariants)[usize::from(ty == I64)],
            &Lane::Constant(byte) => self.builder.constant(I32, byte.into()),
            Lane::Counter => iteration.counter,
            Lane::Operation(op, operands) => {
                let [x, y] = operands.each_ref().map(|lane| self.lane(iteration, ty, lane));
                if ty.is_float() { self.on_floats(*op, x, y) } else { self.on_integers(*op, x, y) }
            }
        };
        self.changed_to(ty, value)
    }

    fn changed_to(&mut self, ty: Type, mut value: Value) -> Value {
        let conversion = match (self.type_of(value), ty) {
            (from, _) if from == ty => return value,
            (I32, I64) if value.as_u32().is_multiple_of(2) => Conversion::ZeroExtend,
            (I32, I64) => Conversion::SignExtend,
            (I64, I32) => Conversion::Truncate,
            (F32 | F64, F32 | F64) => Conversion::FloatToFloat,
            (_, F32 | F64) => {
                let narrow = self.changed_to(I32, value);
                value = self.builder.unary(UnaryOp::SignExtend16, narrow);
                Conversion::IntToFloat
            }
            (from, _) => {
                let bits = self.builder.convert(Conversion::Bitcast, if from == F32 { I32 } else { I64 }, value);
                return self.changed_to(ty, bits);
            }
        };
        self.builder.convert(conversion, ty, value)
    }

    fn on_integers(&mut self, op: Pick, x: Value, y: Value) -> Value {
        let detail = Pick(op.0 >> 4);
        match op.0 % 16 {
            0..10 => self.builder.binary(detail.of(&[Add, Add, Subtract, Multiply, And, Or, Xor]), x, y),
            10..13 => self.with(op.of(&[ShiftLeft, ShiftRight, ShiftRightUnsigned]), x, detail.below(40) as i64),
            13 if self.type_of(x) == I32 => {
                self.builder.unary(detail.of(&[UnaryOp::SignExtend8, UnaryOp::SignExtend16]), x)
            }
            13 | 14 => self.builder.unary(UnaryOp::Negate, x),
            _ => self.either(detail, [x, y], [y, x]),
        }
    }

    fn on_floats(&mut self, op: Pick, x: Value, y: Value) -> Value {
        let magnitude = self.builder.unary(UnaryOp::Absolute, y);
        match op.below(6) {
            choice @ 0..3 => self.builder.binary([Add, Subtract, Multiply][choice], x, y),
            3 => self.builder.unary(UnaryOp::Negate, x),
            4 => self.builder.unary(UnaryOp::SquareRoot, magnitude),
            _ => {
                let one = self.builder.constant(I32, 1);
                let one = self.changed_to(self.type_of(y), one);
                let divisor = self.builder.binary(Add, magnitude, one);
                self.builder.binary(FloatDivide, x, divisor)
            }
        }
    }

    fn either(&mut self, relation: Pick, [x, y]: [Value; 2], [then, otherwise]: [Value; 2]) -> Value {
        let test = self.builder.compare(relation.of(RELATIONS), x, y);
        self.builder.select(test, then, otherwise)
    }
}

const RELATIONS: &[Condition] = &[
    Condition::NotEqual,
    Condition::Equal,
    Condition::Less,
    Condition::NotEqual,
    Condition::Equal,
    Condition::GreaterOrEqual,
    Condition::Greater,
    Condition::LessOrEqual,
];
