//! The selection rules. Legalisation has left only 32-bit integers, and the operations that RV32IMA has.

use cortado::ir::{BinaryOp, Condition, InstData, Op, PairOp, Storage, Type, UnaryOp, Value};
use cortado::targets::codegen::{Address, Base, Comparison, Constant, Reg, Selector};

use crate::RiscV;
use crate::inst::{Inst, Test};
use crate::opcodes::*;
use crate::registers::{CONTEXT, SP, ZERO};

pub(crate) struct Rules<'s, 'a>(pub(crate) &'s mut Selector<'a, RiscV>);

impl Rules<'_, '_> {
    pub(crate) fn select(&mut self, inst: &InstData) {
        match (inst.op, &inst.operands[..], &inst.results[..]) {
            (Op::Pair(op @ (PairOp::Add | PairOp::Subtract)), &[a, b, c, d], &[low, high]) => {
                let [a, b, c, d] = [a, b, c, d].map(|half| self.source(half));
                let halves = self.carrying(if op == PairOp::Add { ADD } else { SUB }, [a, b], [c, d]);
                for (result, half) in [low, high].into_iter().zip(halves) {
                    self.0.alias(self.0.result(result), half);
                }
            }
            (Op::Fence(_), ..) => self.0.emit(Inst::Fence),
            (Op::SetContext, &[address], _) => {
                let x = self.source(address);
                self.0.emit(Inst::Immediate { opcode: ADDI, to: CONTEXT.into(), x, number: 0 });
            }
            (_, &[value, ..], []) if let Some((storage, address)) = self.0.access(inst) => {
                let (from, (base, offset)) = (self.source(value), self.memory(address));
                self.0.emit(Inst::Store { opcode: transfers(storage).1, from, base, offset });
            }
            (_, _, &[result]) if let Some(chosen) = self.value(inst, self.0.result(result)) => self.0.emit(chosen),
            _ => self.0.reject(inst),
        }
    }

    /// Emits all that computes `to` but the last instruction, and gives that.
    fn value(&mut self, inst: &InstData, to: Reg) -> Option<Inst> {
        Some(match (inst.op, &inst.operands[..]) {
            (Op::Unary(UnaryOp::Negate), &[x]) => {
                Inst::Registers { opcode: SUB, to, x: ZERO.into(), y: self.source(x) }
            }
            (Op::Unary(op @ (UnaryOp::SignExtend8 | UnaryOp::SignExtend16)), &[x]) => {
                let (x, number) = (self.source(x), if op == UnaryOp::SignExtend8 { 24 } else { 16 });
                Inst::Immediate { opcode: SRAI, to, x: self.immediate(SLLI, x, number), number }
            }
            (Op::Binary(op), &[x, y]) => self.binary(op, to, x, y)?,
            (Op::Interior, &[x, y]) => self.binary(BinaryOp::Add, to, x, y)?,
            (Op::Compare(condition), &[x, y]) => {
                let [x, y] = [x, y].map(|side| self.source(side));
                self.truth(condition, to, x, y)
            }
            (Op::Pair(PairOp::Compare(condition)), &[a, b, c, d]) => {
                let [a, b, c, d] = [a, b, c, d].map(|half| self.source(half));
                let then = self.compute(|this, to| this.truth(unsigned(condition), to, a, c));
                let otherwise = self.compute(|this, to| this.truth(condition, to, b, d));
                Inst::Select { to, test: Test { opcode: BEQ, x: b, y: d }, then, otherwise }
            }
            // A tied operand is overwritten, so it cannot be the zero register.
            (Op::Select, &[condition, x, y]) => {
                Inst::Select { to, test: self.test(condition), then: self.0.reg(x), otherwise: self.source(y) }
            }
            (Op::CompareAndSwap, &[address, expected, new]) => {
                let [address, expected, new] = [address, expected, new].map(|operand| self.source(operand));
                Inst::CompareAndSwap { to, address, expected, new }
            }
            (Op::StackPointer, _) => Inst::Immediate { opcode: ADDI, to, x: SP.into(), number: 0 },
            _ => {
                let (storage, address) = self.0.access(inst)?;
                let (base, offset) = self.memory(address);
                Inst::Load { opcode: transfers(storage).0, to, base, offset }
            }
        })
    }

    fn binary(&mut self, op: BinaryOp, to: Reg, x: Value, y: Value) -> Option<Inst> {
        let (opcode, with_number) = match op {
            BinaryOp::Add => (ADD, Some(ADDI)),
            BinaryOp::And => (AND, Some(ANDI)),
            BinaryOp::Or => (OR, Some(ORI)),
            BinaryOp::Xor => (XOR, Some(XORI)),
            BinaryOp::ShiftLeft => (SLL, Some(SLLI)),
            BinaryOp::ShiftRight => (SRA, Some(SRAI)),
            BinaryOp::ShiftRightUnsigned => (SRL, Some(SRLI)),
            BinaryOp::Subtract => (SUB, None),
            BinaryOp::Multiply => (MUL, None),
            BinaryOp::MultiplyHigh => (MULH, None),
            BinaryOp::MultiplyHighUnsigned => (MULHU, None),
            BinaryOp::Divide => (DIV, None),
            BinaryOp::DivideUnsigned => (DIVU, None),
            BinaryOp::Remainder => (REM, None),
            BinaryOp::RemainderUnsigned => (REMU, None),
            _ => return None,
        };
        // A shift's field keeps the low five bits of any count, which is what the IR asks for.
        let number = self.0.constant::<i32>(y).filter(|&number| op.is_shift() || split(number).0 == 0);
        Some(match with_number.zip(number) {
            Some((opcode, number)) => Inst::Immediate { opcode, to, x: self.source(x), number },
            None => Inst::Registers { opcode, to, x: self.source(x), y: self.source(y) },
        })
    }

    /// A sum or difference of pairs. There is no carry flag, so an unsigned comparison finds the carry.
    fn carrying(&mut self, opcode: Opcode, x: [Reg; 2], y: [Reg; 2]) -> [Reg; 2] {
        let [low, partial] = [0, 1].map(|half| self.registers(opcode, x[half], y[half]));
        let carry = self.registers(SLTU, if opcode == ADD { low } else { x[0] }, y[0]);
        [low, self.registers(opcode, partial, carry)]
    }

    pub(crate) fn test(&mut self, condition: Value) -> Test {
        let Comparison { condition, x, y } = self.0.comparison(condition);
        branch(condition, self.source(x), y.map_or(ZERO.into(), |y| self.source(y)))
    }

    fn truth(&mut self, condition: Condition, to: Reg, x: Reg, y: Reg) -> Inst {
        match branch(condition, x, y) {
            Test { opcode: BEQ, .. } => Inst::Immediate { opcode: SLTIU, to, x: self.registers(XOR, x, y), number: 1 },
            Test { opcode: BNE, .. } => {
                Inst::Registers { opcode: SLTU, to, x: ZERO.into(), y: self.registers(XOR, x, y) }
            }
            Test { opcode: BLT, x, y } => Inst::Registers { opcode: SLT, to, x, y },
            Test { opcode: BLTU, x, y } => Inst::Registers { opcode: SLTU, to, x, y },
            Test { opcode, x, y } => {
                let less = self.registers(if opcode == BGE { SLT } else { SLTU }, x, y);
                Inst::Immediate { opcode: XORI, to, x: less, number: 1 }
            }
        }
    }

    pub(crate) fn jump_table(&mut self, index: Value, table: u32) {
        let index = self.source(index);
        let offset = self.immediate(SLLI, index, 2);
        self.0.emit(Inst::JumpTable { table, offset });
    }

    fn memory(&mut self, Address { base, index, offset }: Address) -> (Reg, i32) {
        let mut base = match base {
            Base::Value(value) => self.source(value),
            Base::Symbol(symbol) => self.0.materialize(Constant::Address(symbol, 0)),
            Base::Slot(slot) => self.0.materialize(Constant::Slot(slot)),
            Base::Context => CONTEXT.into(),
        };
        if let Some((index, _)) = index {
            let index = self.source(index);
            base = self.registers(ADD, base, index);
        }
        (base, offset)
    }

    /// A register to read `value` from, which may be a reserved one.
    fn source(&mut self, value: Value) -> Reg {
        if self.0.constant(value) == Some(0) { ZERO.into() } else { self.0.compared_reg(value) }
    }

    /// Emits what `rule` gives, into a new register.
    fn compute(&mut self, rule: impl FnOnce(&mut Self, Reg) -> Inst) -> Reg {
        let to = self.0.temporary(Type::I32);
        let inst = rule(self, to);
        self.0.emit(inst);
        to
    }

    fn registers(&mut self, opcode: Opcode, x: Reg, y: Reg) -> Reg {
        self.compute(|_, to| Inst::Registers { opcode, to, x, y })
    }

    fn immediate(&mut self, opcode: Opcode, x: Reg, number: i32) -> Reg {
        self.compute(|_, to| Inst::Immediate { opcode, to, x, number })
    }
}

fn branch(condition: Condition, x: Reg, y: Reg) -> Test {
    let opcode = match condition {
        Condition::Equal => BEQ,
        Condition::NotEqual => BNE,
        Condition::Less => BLT,
        Condition::GreaterOrEqual => BGE,
        Condition::Below => BLTU,
        Condition::AboveOrEqual => BGEU,
        _ => return branch(condition.swapped(), y, x),
    };
    Test { opcode, x, y }
}

fn unsigned(condition: Condition) -> Condition {
    match condition {
        Condition::Less => Condition::Below,
        Condition::LessOrEqual => Condition::BelowOrEqual,
        Condition::Greater => Condition::Above,
        Condition::GreaterOrEqual => Condition::AboveOrEqual,
        _ => condition,
    }
}

/// The load and the store.
fn transfers(storage: Storage) -> (Opcode, Opcode) {
    match storage {
        Storage::I8 => (LB, SB),
        Storage::U8 => (LBU, SB),
        Storage::I16 => (LH, SH),
        Storage::U16 => (LHU, SH),
        Storage::Whole(_) => (LW, SW),
    }
}
