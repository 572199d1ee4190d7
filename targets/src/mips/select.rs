//! The selection rules for integer arithmetic and memory.
//!
//! A rule gives the last instruction of its sequence, and its caller says where the result goes.

use cortado_ir::{BinaryOp, InstData, Op, PairOp, Storage, Type, UnaryOp, Value};

use super::Mips;
use super::inst::{Displacement, Inst, Operation};
use super::opcodes::Opcode::{self, *};
use super::registers::{CONTEXT, SP, ZERO};
use crate::Referent;
use crate::codegen::{Address, Base, Constant, Reg, Selector};

impl Selector<'_, Mips> {
    pub(super) fn rules(&mut self, inst: &InstData) {
        match (inst.op, &inst.operands[..], &inst.results[..]) {
            (Op::Pair(PairOp::Add), &[a, b, c, d], &[low, high]) => self.add_pairs([low, high], [a, b], [c, d]),
            (Op::Pair(PairOp::Subtract), &[a, b, c, d], &[low, high]) => {
                self.subtract_pairs([low, high], [a, b], [c, d]);
            }
            (Op::Pair(PairOp::Split), &[x], &[low, high]) => {
                let double = self.reg(x);
                self.define(low, Mfc1.on([double]));
                self.define(high, Mfhc1.on([double]));
            }
            (Op::SetContext, &[address], _) => {
                let address = self.source(address);
                self.emit(Or.on([address]).to(CONTEXT).into());
            }
            (Op::Fence(_), ..) => self.emit(Sync.on([]).into()),
            (Op::CompareAndSwap, &[a, b, c], &[old]) => {
                let inputs = [a, b, c].map(|input| self.source(input));
                self.define(old, Inst::CompareAndSwap(Ll.on(inputs)));
            }
            (_, &[value, ..], []) if let Some((storage, address)) = self.access(inst) => {
                let value = self.stored_part(storage, value);
                let (storage, value) = match (storage, self.constant(value)) {
                    (Storage::Whole(Type::F32), Some(0)) => (Storage::Whole(Type::I32), ZERO),
                    _ => (storage, self.source(value)),
                };
                let (base, displacement) = self.memory(address);
                self.emit(Inst::Access(Operation::store(storage, value, base), displacement));
            }
            (_, _, &[result]) if let Some(chosen) = self.value(inst, result) => self.define(result, chosen),
            _ => self.reject(inst),
        }
    }

    fn value(&mut self, inst: &InstData, result: Value) -> Option<Inst> {
        let ty = self.type_of(result);
        Some(match (inst.op, &inst.operands[..]) {
            (Op::Unary(op), &[x]) if ty.is_float() => self.float_unary(op, ty, x)?.into(),
            (Op::Unary(op), &[x]) => self.integer_unary(op, x)?.into(),
            (Op::Binary(op), &[x, y]) if ty.is_float() => self.float_binary(op, x, y)?.of(ty).into(),
            (Op::Binary(op), &[x, y]) => self.integer_binary(op, x, y)?,
            (Op::Interior, &[x, y]) => self.add(x, y).into(),
            (Op::Compare(_) | Op::Pair(PairOp::Compare(_)), _) => self.truth(result),
            (Op::Select, &[condition, x, y]) => self.choose(condition, x, y),
            (Op::Convert(conversion), &[x]) => self.convert(conversion, ty, x)?,
            (Op::Pair(PairOp::Join), &[low, high]) => {
                let [low, high] = [low, high].map(|half| self.source(half));
                Mthc1.on([high]).keeping(self.evaluate(Mtc1.on([low]))).into()
            }
            (Op::StackPointer, _) => Or.on([SP]).into(),
            _ => self.access(inst).map(|(storage, address)| self.load_from(storage, address))?,
        })
    }

    pub(super) fn jump_table(&mut self, index: Value, table: u32) {
        let index = self.reg(index);
        let offset = self.evaluate(Sll.with(index, 2));
        let table = Displacement::Address(Referent::Constants, table as i32);
        let target = if self.backend().is_relative {
            // Each entry is the distance from itself to its target.
            let first = self.evaluate(Inst::Access(Addiu.on([ZERO]), table));
            let entry = self.evaluate(Addu.on([first, offset]));
            let distance = self.evaluate(Lw.on([entry]));
            self.evaluate(Addu.on([entry, distance]))
        } else {
            self.evaluate(Inst::Access(Lw.on([offset]), table))
        };
        self.emit(Jr.on([target]).into());
    }

    fn integer_unary(&mut self, op: UnaryOp, x: Value) -> Option<Operation> {
        let x = self.reg(x);
        Some(match (op, self.backend().cpu.has_release_2) {
            (UnaryOp::Negate, _) => Subu.on([ZERO, x]),
            (UnaryOp::LeadingZeros, _) => Clz.on([x]),
            (UnaryOp::SignExtend8, true) => Seb.on([x]),
            (UnaryOp::SignExtend16, true) => Seh.on([x]),
            (UnaryOp::SignExtend8, false) => Sra.with(self.evaluate(Sll.with(x, 24)), 24),
            (UnaryOp::SignExtend16, false) => Sra.with(self.evaluate(Sll.with(x, 16)), 16),
            (UnaryOp::SwapBytes, true) => Rotr.with(self.evaluate(Wsbh.on([x])), 16),
            _ => return None,
        })
    }

    fn integer_binary(&mut self, op: BinaryOp, x: Value, y: Value) -> Option<Inst> {
        let (x, y) = if op.is_commutative() { self.constant_last(x, y) } else { (x, y) };
        // A division never traps, and gives the least integer divided by -1 as the IR does.
        let (start, half) = match op {
            BinaryOp::Add => return Some(self.add(x, y).into()),
            BinaryOp::Subtract => return Some(self.subtract(x, y).into()),
            BinaryOp::Multiply => return Some(self.multiply(x, y).into()),
            BinaryOp::MultiplyHigh => (Mult, Mfhi),
            BinaryOp::MultiplyHighUnsigned => (Multu, Mfhi),
            BinaryOp::Divide => (Div, Mflo),
            BinaryOp::Remainder => (Div, Mfhi),
            BinaryOp::DivideUnsigned => (Divu, Mflo),
            BinaryOp::RemainderUnsigned => (Divu, Mfhi),
            _ => return self.bitwise(op, x, y),
        };
        let start = self.on_values(start, x, y);
        if !op.divides_integers()
            && let Some(low) = self.take_over_previous(Op::Binary(BinaryOp::Multiply), &[x, y])
        {
            self.emit(Inst::Chained(start, Mflo.on([]).to(low)));
        }
        Some(Inst::Chained(start, half.on([])))
    }

    fn add(&mut self, x: Value, y: Value) -> Operation {
        let (x, y) = self.constant_last(x, y);
        match self.constant::<i16>(y) {
            Some(value) => Addiu.with(self.source(x), value),
            None => self.on_values(Addu, x, y),
        }
    }

    pub(super) fn subtract(&mut self, x: Value, y: Value) -> Operation {
        match self.constant::<i32>(y).and_then(|value| i16::try_from(value.wrapping_neg()).ok()) {
            Some(value) => Addiu.with(self.source(x), value),
            None => self.on_values(Subu, x, y),
        }
    }

    fn multiply(&mut self, x: Value, y: Value) -> Operation {
        let Some(factor) = self.constant::<i32>(y) else { return self.on_values(Mul, x, y) };
        let shift = |power: i32| (power.count_ones() == 1).then(|| power.trailing_zeros() as i32);
        let neighbours = [(Addu, factor.wrapping_sub(1)), (Subu, factor.wrapping_add(1))];
        let near = neighbours.into_iter().find_map(|(opcode, power)| Some((opcode, shift(power)?)));
        match (shift(factor), near) {
            (Some(count), _) => Sll.with(self.reg(x), count),
            (None, Some((opcode, count))) => {
                let x = self.reg(x);
                opcode.on([self.evaluate(Sll.with(x, count)), x])
            }
            (None, None) => self.on_values(Mul, x, y),
        }
    }

    /// There is no carry flag, but a sum has carried exactly when it is below either of its terms.
    fn add_pairs(&mut self, [low, high]: [Value; 2], x: [Value; 2], y: [Value; 2]) {
        let sum = self.add(x[0], y[0]);
        self.define(low, sum);
        let carry = self.less(false, self.result(low), self.constant_last(x[0], y[0]).1);
        let carry = self.evaluate(carry);
        let (x, y) = self.constant_last(x[1], y[1]);
        let partial = self.unless_zero(Self::add, x, y);
        self.define(high, Addu.on([partial, carry]));
    }

    fn subtract_pairs(&mut self, [low, high]: [Value; 2], x: [Value; 2], y: [Value; 2]) {
        let minuend = self.source(x[0]);
        let borrow = self.less(false, minuend, y[0]);
        let (borrow, difference) = (self.evaluate(borrow), self.subtract(x[0], y[0]));
        self.define(low, difference);
        let partial = self.unless_zero(Self::subtract, x[1], y[1]);
        self.define(high, Subu.on([partial, borrow]));
    }

    /// A register with what `rule` makes of `x` and `y`, which is `x` itself if `y` is zero.
    pub(super) fn unless_zero(&mut self, rule: fn(&mut Self, Value, Value) -> Operation, x: Value, y: Value) -> Reg {
        if self.constant(y) == Some(0) {
            return self.source(x);
        }
        let operation = rule(self, x, y);
        self.evaluate(operation)
    }

    pub(super) fn load_from(&mut self, storage: Storage, address: Address) -> Inst {
        let (base, displacement) = self.memory(address);
        Inst::Access(Operation::load(storage, base), displacement)
    }

    fn memory(&mut self, Address { base, index, offset }: Address) -> (Reg, Displacement) {
        let (base, displacement) = match base {
            Base::Value(base) => (self.source(base), Displacement::Bytes(offset)),
            Base::Context => (CONTEXT, Displacement::Bytes(offset)),
            Base::Slot(slot) => (SP, Displacement::Slot(slot, offset)),
            Base::Symbol(symbol)
                if self.backend().is_relative || (self.hoists_constants() && i16::try_from(offset).is_ok()) =>
            {
                (self.materialize(Constant::Address(symbol, 0)), Displacement::Bytes(offset))
            }
            Base::Symbol(symbol) => (ZERO, Displacement::Address(Referent::Symbol(symbol), offset)),
        };
        match index.map(|(index, _)| self.reg(index)) {
            None => (base, displacement),
            Some(index) if base == ZERO => (index, displacement),
            Some(index) => (self.evaluate(Addu.on([base, index])), displacement),
        }
    }

    /// A register to read `value` from. It may be a reserved one, so it cannot be kept as an output.
    pub(super) fn source(&mut self, value: Value) -> Reg {
        if self.is_zero(value) { ZERO } else { self.compared_reg(value) }
    }

    pub(super) fn is_zero(&self, value: Value) -> bool {
        self.constant(value) == Some(0) && !self.type_of(value).is_float()
    }

    pub(super) fn on_values(&mut self, opcode: Opcode, x: Value, y: Value) -> Operation {
        opcode.on([self.source(x), self.source(y)])
    }

    pub(super) fn constant_last(&self, x: Value, y: Value) -> (Value, Value) {
        if self.constant::<i32>(x).is_some() { (y, x) } else { (x, y) }
    }

    /// Emits an instruction into a new register.
    pub(super) fn evaluate(&mut self, inst: impl Into<Inst>) -> Reg {
        let mut inst = inst.into();
        let output = self.temporary(if inst.last().opcode.gives_float() { Type::F64 } else { Type::I32 });
        inst.last().output = output;
        self.emit(inst);
        output
    }

    fn define(&mut self, result: Value, inst: impl Into<Inst>) {
        let mut inst = inst.into();
        inst.last().output = self.result(result);
        self.emit(inst);
    }
}
