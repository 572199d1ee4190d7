//! Encodes instructions. All are ones that the PowerPC 750 has.

use cortado_ir::{Storage, Type};

use super::PowerPc;
use super::format::{
    LINK, NONE, RECORD, Special, Transfer, a_form, branch_through, d_form, halves, m_form, move_to_special, x_form,
};
use super::inst::{
    Arithmetic, Bit, Carrying, Comparand, Compare, Count, Flag, FloatBinary, FloatUnary, Inst, Logical, Mask, Memory,
    Signed, Test, Unsigned,
};
use super::registers::{R0, is_float};
use crate::codegen::{Assembler, Constant, PhysReg, Reg};

/// The last instruction's result, and the *record form* of that instruction: the one that also
/// compares the result with zero.
#[derive(Clone, Copy)]
pub(crate) struct Recordable {
    result: Reg,
    record_form: u32,
    /// What it added to the register, if that is all it did. The *update form* of an access can do so instead.
    step: Option<i16>,
}

impl Assembler<'_, PowerPc> {
    pub(super) fn inst(&mut self, inst: Inst) {
        match inst {
            Inst::Signed { op, dst, src, value } => self.signed(op, dst, src, value),
            Inst::Unsigned { op, dst, src, value } => {
                let word = d_form(op as u32, src, dst, value);
                self.word(word);
                if let Unsigned::And | Unsigned::AndShifted = op {
                    self.note(Recordable { result: dst, record_form: word, step: None });
                }
            }
            Inst::Arithmetic { op, dst, lhs, rhs } => self.arithmetic(op, dst, lhs, rhs),
            Inst::Logical { op, dst, lhs, rhs } => self.recordable(dst, x_form(31, lhs, dst, rhs, op as u32)),
            Inst::ShiftRight { dst, src, count } => self.recordable(dst, x_form(31, src, dst, count, 824)),
            Inst::Extract { dst, src, count, mask } => self.recordable(dst, m_form(21, src, dst, count, mask)),
            Inst::Insert { dst, src, count, mask, .. } => self.recordable(dst, m_form(20, src, dst, count, mask)),
            Inst::Rotate { dst, src, count } => self.recordable(dst, m_form(23, src, dst, count, Mask::ALL)),
            Inst::GuardedDivide { dst, lhs, rhs } => {
                self.compare_integers(rhs, Comparand::SignedImmediate(-1));
                self.either(
                    Bit::Equal.is(true),
                    |this| this.arithmetic(Arithmetic::Negate, dst, lhs, R0.into()),
                    |this| this.arithmetic(Arithmetic::Divide, dst, lhs, rhs),
                );
            }
            Inst::CarryChain { dst: [low_dst, high_dst], low, high } => {
                let is_needed = matches!(high, Carrying::Registers(_, lhs, rhs) if lhs == low_dst || rhs == low_dst);
                self.carrying(if is_needed { R0.into() } else { low_dst }, low);
                self.carrying(high_dst, high);
                if is_needed {
                    self.copy(low_dst.physical(), R0);
                }
            }
            Inst::FloatBinary { op, ty, dst, lhs, rhs } => {
                let none = R0.into();
                let fields = if op == FloatBinary::Multiply { [dst, lhs, none, rhs] } else { [dst, lhs, rhs, none] };
                self.word(a_form(if ty == Type::F32 { 59 } else { 63 }, fields, op as u32));
            }
            Inst::FloatUnary { op, dst, src } => self.word(x_form(63, dst, NONE, src, op as u32)),
            Inst::Load { storage, dst, from } => self.access(Transfer::load(storage), dst, from),
            Inst::Store { storage, src, to } => self.access(Transfer::store(storage), src, to),
            Inst::Set { test, dst } => {
                self.compare(&test);
                self.word(x_form(31, dst, NONE, NONE, 19));
                self.inst(Inst::Extract {
                    dst,
                    src: dst,
                    count: Count::wrapping(test.flag.bit as u32 + 1),
                    mask: Mask::low(1),
                });
                if !test.flag.set {
                    self.inst(Inst::Unsigned { op: Unsigned::Xor, dst, src: dst, value: 1 });
                }
            }
            Inst::Select { test, dst, then, otherwise } => {
                self.compare(&test);
                let (flag, then, otherwise) =
                    if dst == then { (!test.flag, otherwise, then) } else { (test.flag, then, otherwise) };
                if dst != otherwise {
                    self.copy(dst.physical(), otherwise.physical());
                }
                self.unless(!flag, |this| this.copy(dst.physical(), then.physical()));
            }
            Inst::Fence => self.fence(),
            Inst::CompareAndSwap { old, inputs } => self.compare_and_swap(old, inputs),
            Inst::JumpIndirect { target } => self.go_through(target.physical(), 0),
        }
    }

    fn access(&mut self, transfer: Transfer, reg: Reg, memory: Memory) {
        match (memory, self.last_note()) {
            (Memory::Offset(base, 0), Some(Recordable { result, step: Some(step), .. }))
                if result == base && reg != base =>
            {
                self.retract(4);
                self.transfer(transfer.updating(), reg, Memory::Offset(base, step.into()));
            }
            _ => self.transfer(transfer, reg, memory),
        }
    }

    pub(super) fn compare(&mut self, test: &Test) {
        match test.compare {
            Compare::Integers(lhs, rhs) => self.compare_integers(lhs, rhs),
            Compare::Pairs { high, low } => {
                self.compare_integers(high.0, high.1);
                self.unless(Bit::Equal.is(false), |this| this.compare_integers(low.0, low.1));
            }
            Compare::Floats { lhs, rhs, or_equal } => {
                self.word(x_form(63, NONE, lhs, rhs, 0));
                if let Some(bit) = or_equal {
                    let [bit, equal] = [bit, Bit::Equal].map(|bit| Count::wrapping(bit as u32));
                    self.word(x_form(19, bit, bit, equal, 449));
                }
            }
        }
    }

    pub(super) fn compare_integers(&mut self, lhs: Reg, rhs: Comparand) {
        let word = match rhs {
            Comparand::SignedImmediate(0) if let Some(last) = self.last_note().filter(|last| last.result == lhs) => {
                self.retract(4);
                last.record_form
            }
            Comparand::SignedImmediate(rhs) => d_form(11, NONE, lhs, rhs as u16),
            Comparand::UnsignedImmediate(rhs) => d_form(10, NONE, lhs, rhs),
            Comparand::Signed(rhs) => x_form(31, NONE, lhs, rhs, 0),
            Comparand::Unsigned(rhs) => x_form(31, NONE, lhs, rhs, 32),
        };
        self.word(word);
    }

    fn carrying(&mut self, dst: Reg, half: Carrying) {
        match half {
            Carrying::Immediate(op, src, value) => self.signed(op, dst, src, value),
            Carrying::Registers(op, lhs, rhs) => self.arithmetic(op, dst, lhs, rhs),
        }
    }

    /// Runs `then` if the flag holds, and `otherwise` by the shorter path.
    fn either(&mut self, flag: Flag, then: impl FnOnce(&mut Self), otherwise: impl FnOnce(&mut Self)) {
        let done = self.new_label();
        self.unless(!flag, |this| {
            then(this);
            this.jump(done);
        });
        otherwise(self);
        self.bind(done);
    }

    pub(super) fn constant(&mut self, to: PhysReg, constant: Constant) {
        match constant {
            Constant::Bits(ty, bits) if ty.is_float() => {
                self.transfer(Transfer::load(Storage::Whole(ty)), to, Memory::Pooled(ty, bits));
            }
            Constant::Bits(_, bits) => self.integer(to, bits as i32),
            Constant::Address(symbol, offset) => self.transfer(Transfer::ADDRESS, to, Memory::Symbol(symbol, offset)),
            Constant::Slot(slot) => self.transfer(Transfer::ADDRESS, to, Memory::Slot(slot, 0)),
        }
    }

    pub(super) fn integer(&mut self, to: PhysReg, value: i32) {
        if let (0, low) = halves(value) {
            return self.word(d_form(Signed::Add as u32, to, R0, low as u16));
        }
        self.word(d_form(Signed::AddShifted as u32, to, R0, (value >> 16) as u16));
        if value as u16 != 0 {
            self.word(d_form(Unsigned::Or as u32, to, to, value as u16));
        }
    }

    pub(super) fn copy(&mut self, to: PhysReg, from: PhysReg) {
        let (dst, src) = (to.into(), from.into());
        self.inst(if is_float(to) {
            Inst::FloatUnary { op: FloatUnary::Move, dst, src }
        } else {
            Inst::Logical { op: Logical::Or, dst, lhs: src, rhs: src }
        });
    }

    pub(super) fn load(&mut self, ty: Type, to: PhysReg, base: PhysReg, offset: u32) {
        self.transfer(Transfer::load(Storage::Whole(ty)), to, Memory::Offset(base.into(), offset as i32));
    }

    pub(super) fn store(&mut self, ty: Type, from: PhysReg, base: PhysReg, offset: u32) {
        self.transfer(Transfer::store(Storage::Whole(ty)), from, Memory::Offset(base.into(), offset as i32));
    }

    pub(super) fn call_indirect(&mut self, target: PhysReg) {
        self.go_through(target, LINK);
    }

    fn go_through(&mut self, target: PhysReg, link: u32) {
        self.word(move_to_special(Special::Count, target));
        self.word(branch_through(Special::Count, None) | link);
    }

    fn signed(&mut self, op: Signed, dst: Reg, src: Reg, value: i16) {
        self.word(d_form(op as u32, dst, src, value as u16));
        if op == Signed::Add {
            self.note(Recordable {
                result: dst,
                record_form: d_form(Signed::AddRecording as u32, dst, src, value as u16),
                step: (dst == src).then_some(value),
            });
        }
    }

    fn arithmetic(&mut self, op: Arithmetic, dst: Reg, lhs: Reg, rhs: Reg) {
        self.recordable(dst, x_form(31, dst, lhs, rhs, op as u32));
    }

    fn recordable(&mut self, result: Reg, word: u32) {
        self.word(word);
        self.note(Recordable { result, record_form: word | RECORD, step: None });
    }
}
