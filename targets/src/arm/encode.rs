//! Encodes instructions as A32. Only comparisons and carries write the flags.

use cortado_ir::{Storage, Symbol, Type};

use super::Arm;
use super::cpu::{Architecture, Vfp};
use super::format::{self, Direction, FLOAT_LITERAL, SETS_FLAGS, WORD_LITERAL, when};
use super::inst::{Compare, Data, FloatUnary, Inst, Opcode, Test};
use super::operand::{FloatImmediate, Immediate, Mode, Operand, Predicate};
use super::registers::{PC, SP, is_float};
use super::transfer::Run;
use crate::Referent;
use crate::codegen::{Assembler, Constant, Literal, PhysReg, Reg, RegSet};

/// What the last instruction lets the next one save.
#[derive(Clone, Copy)]
pub(crate) enum Note {
    /// This data-processing instruction could also compare its result with zero, or be the write-back of an access.
    Computed(Reg, Data),
    /// The flags still answer this test, and its opposite.
    Tested(Test),
    /// It loaded or stored these words, and could take the next too.
    Transferred(Run),
    /// It popped the return address and these registers, and could return too.
    Popped(RegSet),
}

impl Assembler<'_, Arm> {
    pub(super) fn inst(&mut self, inst: Inst) {
        let word = match inst {
            Inst::Data { dst, data } => return self.data(dst, data),
            Inst::Carrying { dst, data } => format::data(Some(dst), data) | SETS_FLAGS,
            Inst::Unary { op, dst, src } => format::unary(op, dst, src),
            Inst::Multiply { dst, factors, accumulator } => format::multiply(dst, factors, accumulator),
            Inst::MultiplyLong { signed, dst, factors, plus } => {
                format::multiply_long(signed, plus.is_some(), dst, factors)
            }
            Inst::Divide { signed, dst, lhs, rhs } => format::divide(signed, dst, lhs, rhs),
            Inst::Select { test, dst, then, otherwise } => {
                self.compare(&test);
                for (predicate, arm) in [(test.holds, then), (!test.holds, otherwise)] {
                    if arm != Data::copy(dst) {
                        self.word(when(predicate, format::data(Some(dst), arm)));
                    }
                }
                if !test.compare.reads(dst) {
                    self.note(Note::Tested(test));
                }
                return;
            }
            Inst::FloatSelect { test, dst, then, .. } => {
                self.compare(&test);
                when(test.holds, format::float_unary(FloatUnary::Move, Type::F64, dst, then))
            }
            Inst::FloatBinary { op, ty, dst, lhs, rhs } => format::float_binary(op, ty, dst, lhs, rhs),
            Inst::FloatAccumulate { op, ty, dst, lhs, rhs, .. } => format::float_accumulate(op, ty, dst, lhs, rhs),
            Inst::FloatUnary { op, ty, dst, src } => format::float_unary(op, ty, dst, src),
            Inst::MoveSingle { dst, src } if is_float(dst.physical()) => {
                format::move_single(Direction::Store, src, dst)
            }
            Inst::MoveSingle { dst, src } => format::move_single(Direction::Load, dst, src),
            Inst::SplitDouble { dst, src } => format::move_double(Direction::Load, dst, src),
            Inst::JoinDouble { dst, src } => format::move_double(Direction::Store, src, dst),
            Inst::JoinSingles { dst, upper, .. } => {
                format::float_unary(FloatUnary::Move, Type::F32, dst, upper) | format::TO_UPPER_HALF
            }
            Inst::UpperSingle { dst, src } => {
                format::float_unary(FloatUnary::Move, Type::F32, dst, src) | format::FROM_UPPER_HALF
            }
            Inst::Load { storage, dst, from, plain } => {
                return self.transfer(Direction::Load, storage, dst.physical(), from, plain);
            }
            Inst::Store { storage, src, to, plain } => {
                return self.transfer(Direction::Store, storage, src.physical(), to, plain);
            }
            Inst::Atomic(atomic) => return self.atomic(atomic),
            Inst::TableAddress { dst, table } => {
                return self.address(dst.physical(), Referent::Constants, table as i32);
            }
            Inst::JumpThrough { entry } => {
                return self.transfer(Direction::Load, Storage::Whole(Type::I32), PC, entry, false);
            }
        };
        self.word(word);
    }

    pub(super) fn compare(&mut self, test: &Test) {
        let against_zero =
            |reg| Compare::Integers(Data::new(Opcode::Compare, reg, Operand::Immediate(Immediate::byte(0))));
        match (test.compare, self.last_note()) {
            (compare, Some(Note::Tested(last)))
                if compare == last.compare && [last.holds, !last.holds].contains(&test.holds) => {}
            (compare, Some(Note::Computed(result, data)))
                if compare == against_zero(result) && test.holds.is_about_result() =>
            {
                self.replace_last(format::data(Some(result), data) | SETS_FLAGS);
            }
            (Compare::Integers(data), _) => self.word(format::data(None, data)),
            (Compare::UnsignedPairs { high, low }, _) => {
                self.word(format::data(None, high));
                self.word(when(Predicate::EQUAL, format::data(None, low)));
            }
            (Compare::SignedPairs { low, high, difference }, _) => {
                self.word(format::data(None, low));
                self.word(format::data(Some(difference), high) | SETS_FLAGS);
            }
            (Compare::Floats { ty, lhs, rhs }, _) => {
                self.word(format::float_compare(ty, lhs, rhs));
                self.word(format::TAKE_FLOAT_FLAGS);
            }
        }
    }

    pub(super) fn constant(&mut self, to: PhysReg, constant: Constant) {
        let cpu = self.backend().cpu;
        match constant {
            Constant::Bits(ty, bits) if ty.is_float() => match FloatImmediate::new(ty, bits) {
                Some(value) if cpu.vfp == Some(Vfp::V3) => self.word(format::float_immediate(ty, to, value)),
                _ => self.load_literal(ty, to, Literal::Bits(ty, bits)),
            },
            Constant::Bits(_, bits) => self.integer(to, bits as u32),
            Constant::Address(symbol, offset) => self.address(to, Referent::Symbol(symbol), offset),
            Constant::Slot(slot) => self.stack_address(to, self.frame().slot(slot)),
        }
    }

    pub(super) fn integer(&mut self, to: PhysReg, value: u32) {
        if let Some(data) = Data::constant(value) {
            self.data(to, data);
        } else if self.backend().cpu.architecture >= Architecture::V7 {
            self.word(format::move_half(false, to, value as u16));
            if value >> 16 != 0 {
                self.word(format::move_half(true, to, (value >> 16) as u16));
            }
        } else {
            self.load_literal(Type::I32, to, Literal::Bits(Type::I32, value.into()));
        }
    }

    fn address(&mut self, to: PhysReg, target: Referent, offset: i32) {
        // In an object file, the immediates of `movw` and `movt` must each hold the whole addend.
        if self.backend().cpu.architecture < Architecture::V7 || i16::try_from(offset).is_err() {
            return self.load_literal(Type::I32, to, Literal::Address(target, offset));
        }
        for (high, kind) in [(false, format::MOVE_LOW), (true, format::MOVE_HIGH)] {
            self.relocate(0, kind, target, offset.into());
            self.word(format::move_half(high, to, 0));
        }
    }

    fn load_literal(&mut self, ty: Type, to: PhysReg, literal: Literal) {
        self.refer_to_literal(literal, if ty.is_float() { FLOAT_LITERAL } else { WORD_LITERAL });
        let storage = Storage::Whole(ty);
        self.word(format::transfer_at(Direction::Load, storage, to, PC, Mode::of(storage).split(0).0));
    }

    /// The address this far above the stack pointer, made with no other register.
    pub(super) fn stack_address(&mut self, to: PhysReg, offset: u32) {
        let mut pieces = Immediate::pieces(offset).map(Operand::Immediate);
        self.data(to, pieces.next().map_or(Data::copy(SP), |first| Data::new(Opcode::Add, SP, first)));
        pieces.for_each(|piece| self.data(to, Data::new(Opcode::Add, to, piece)));
    }

    pub(super) fn copy(&mut self, to: PhysReg, from: PhysReg) {
        if is_float(to) {
            self.word(format::float_unary(FloatUnary::Move, Type::F64, to.into(), from.into()));
        } else {
            self.data(to, Data::copy(from));
        }
    }

    pub(super) fn call_symbol(&mut self, symbol: Symbol) {
        self.relocate(0, format::CALL, Referent::Symbol(symbol), (-format::PC_AHEAD).into());
        self.word(format::BRANCH_AND_LINK);
    }

    pub(super) fn data(&mut self, dst: impl Into<Reg>, data: Data) {
        let dst = dst.into();
        self.word(format::data(Some(dst), data));
        self.note(Note::Computed(dst, data));
    }

    pub(super) fn replace_last(&mut self, word: u32) {
        self.retract(4);
        self.word(word);
    }

    pub(super) fn word(&mut self, word: u32) {
        self.put(&word.to_le_bytes());
    }
}
