//! Encodes instructions, in either instruction set.
//!
//! Nothing here that the allocator may ask for changes the carry, so that can pass from one instruction to the next.

use cortado_ir::{Storage, Symbol, Type};

use super::branch::Guard;
use super::cpu::{Architecture, Vfp};
use super::format::{Access, Direction, Flags, Formats, InstructionSet};
use super::inst::{Compare, Data, FloatUnary, Inst, Opcode, Test};
use super::operand::{Displacement, FloatImmediate, Immediate, Operand, Predicate};
use super::registers::{PC, SP, is_float};
use super::transfer::Run;
use super::{Arm, a32, thumb, vfp};
use crate::Referent;
use crate::codegen::{Assembler, Constant, Label, Literal, PhysReg, Reg, RegSet};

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
        let formats = self.formats();
        let word = match inst {
            Inst::Data { dst, data } => return self.data(dst, data),
            Inst::Carrying { dst, data } => formats.data(Some(dst), data, Flags::Set),
            Inst::Unary { op, dst, src } => formats.unary(op, dst, src),
            Inst::Multiply { dst, factors, accumulator } => formats.multiply(dst, factors, accumulator),
            Inst::MultiplyLong { signed, dst, factors, plus } => {
                formats.multiply_long(signed, plus.is_some(), dst, factors)
            }
            Inst::Divide { signed, dst, lhs, rhs } => formats.divide(signed, dst, lhs, rhs),
            Inst::Select { test, dst, then, otherwise } => return self.select(&test, dst, then, otherwise),
            Inst::FloatSelect { test, dst, then, .. } => {
                self.compare(&test);
                return self.when(test.holds, vfp::unary(FloatUnary::Move, Type::F64, dst, then), None);
            }
            Inst::FloatBinary { op, ty, dst, lhs, rhs } => vfp::binary(op, ty, dst, lhs, rhs),
            Inst::FloatAccumulate { op, ty, dst, lhs, rhs, .. } => vfp::accumulate(op, ty, dst, lhs, rhs),
            Inst::FloatUnary { op, ty, dst, src } => vfp::unary(op, ty, dst, src),
            Inst::MoveSingle { dst, src } if is_float(dst.physical()) => vfp::move_single(Direction::Store, src, dst),
            Inst::MoveSingle { dst, src } => vfp::move_single(Direction::Load, dst, src),
            Inst::SplitDouble { dst, src } => vfp::move_double(Direction::Load, dst, src),
            Inst::JoinDouble { dst, src } => vfp::move_double(Direction::Store, src, dst),
            Inst::JoinSingles { dst, upper, .. } => {
                vfp::unary(FloatUnary::Move, Type::F32, dst, upper) | vfp::TO_UPPER_HALF
            }
            Inst::UpperSingle { dst, src } => vfp::unary(FloatUnary::Move, Type::F32, dst, src) | vfp::FROM_UPPER_HALF,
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
            Inst::JumpToSum { terms: [lhs, rhs] } => {
                formats.data(Some(PC.into()), Data::new(Opcode::Add, lhs, rhs), Flags::Keep)
            }
            Inst::JumpByTable { index, scratch, table, length } => {
                return self.jump_by_table(table, length, [index, scratch].map(Reg::physical));
            }
        };
        self.word(word);
    }

    fn select(&mut self, test: &Test, dst: Reg, then: Data, otherwise: Data) {
        let bits = [1, 0].map(|bit| Data::copy(Operand::Immediate(Immediate::byte(bit))));
        let is_narrow_truth = [then, otherwise] == bits && self.set() == InstructionSet::Thumb && thumb::is_low(dst);
        if is_narrow_truth && let Some(test) = test.by_carry() {
            self.compare(&test);
            let steps = if test.holds == Predicate::CARRY {
                [otherwise, Data::new(Opcode::AddWithCarry, dst, dst)]
            } else {
                [Data::new(Opcode::SubtractWithCarry, dst, dst), Data::new(Opcode::SubtractFrom, dst, otherwise.rhs)]
            };
            return steps.into_iter().for_each(|step| self.data(dst, step));
        }
        self.compare(test);
        let arm = |data| (data != Data::copy(dst)).then(|| self.formats().data(Some(dst), data, Flags::Free));
        match (arm(then), arm(otherwise)) {
            (Some(then), otherwise) => self.when(test.holds, then, otherwise),
            (None, Some(otherwise)) => self.when(!test.holds, otherwise, None),
            (None, None) => {}
        }
        if !test.compare.reads(dst) {
            self.note(Note::Tested(*test));
        }
    }

    /// Goes to `label` if the test's outcome is `outcome`.
    pub(super) fn test_and_branch(&mut self, test: &Test, outcome: bool, label: Label) {
        let predicate = if outcome { test.holds } else { !test.holds };
        let may_use_cbz = self.set() == InstructionSet::Thumb
            && [predicate, !predicate].contains(&Predicate::EQUAL)
            && !self.has_flags_for(test)
            && self.also_comparing(test).is_none_or(|word| self.set().length(word) > self.last_length());
        let compared = test.compare.with_zero().filter(|&reg| may_use_cbz && thumb::is_low(reg));
        if compared.is_none() {
            self.compare(test);
        }
        self.branch(Guard { predicate, compared: compared.map(Reg::physical) }, label);
    }

    fn has_flags_for(&self, test: &Test) -> bool {
        matches!(self.last_note(), Some(Note::Tested(last))
            if test.compare == last.compare && [last.holds, !last.holds].contains(&test.holds))
    }

    /// The last instruction, changed to make `test` too.
    fn also_comparing(&self, test: &Test) -> Option<u32> {
        let Note::Computed(result, data) = self.last_note()? else { return None };
        let can_set_flags = match data.rhs {
            Operand::Immediate(value) => Immediate::new(self.set(), value.value()).is_some(),
            rhs => self.set() == InstructionSet::A32 || rhs != SP.into(),
        };
        (test.compare.with_zero() == Some(result) && test.holds.is_about_result() && can_set_flags)
            .then(|| self.formats().data(Some(result), data, Flags::Set))
    }

    fn compare(&mut self, test: &Test) {
        match test.compare {
            _ if self.has_flags_for(test) => {}
            _ if let Some(word) = self.also_comparing(test) => self.replace_last(word),
            Compare::Integers(data) => self.set_flags(None, data),
            Compare::UnsignedPairs { high, low } => {
                self.set_flags(None, high);
                self.when(Predicate::EQUAL, self.formats().data(None, low, Flags::Set), None);
            }
            Compare::SignedPairs { low, high, difference } => {
                self.set_flags(None, low);
                self.set_flags(Some(difference), high);
            }
            Compare::Floats { ty, lhs, rhs } => {
                self.word(vfp::compare(ty, lhs, rhs));
                self.word(vfp::TAKE_FLAGS);
            }
        }
    }

    pub(super) fn set_flags(&mut self, dst: Option<Reg>, data: Data) {
        self.word(self.formats().data(dst, data, Flags::Set));
    }

    /// Runs `then` if `predicate` holds, and `otherwise` if not.
    pub(super) fn when(&mut self, predicate: Predicate, then: u32, otherwise: Option<u32>) {
        let is_thumb = self.set() == InstructionSet::Thumb;
        if is_thumb {
            self.word(thumb::if_then(predicate, otherwise.is_some()));
        }
        for (predicate, word) in [(predicate, then)].into_iter().chain(otherwise.map(|word| (!predicate, word))) {
            self.word(if is_thumb { word } else { a32::when(predicate, word) });
        }
    }

    pub(super) fn constant(&mut self, to: PhysReg, constant: Constant) {
        match constant {
            Constant::Bits(ty, bits) if ty.is_float() => match FloatImmediate::new(ty, bits) {
                Some(value) if self.backend().cpu.vfp == Some(Vfp::V3) => self.word(vfp::immediate(ty, to, value)),
                _ => {
                    self.refer_to_literal(Literal::Bits(ty, bits), self.formats().fixed().float_literal);
                    let access = Access { direction: Direction::Load, storage: Storage::Whole(ty), reg: to, base: PC };
                    self.word(vfp::transfer(access, Displacement::NONE));
                }
            },
            Constant::Bits(_, bits) => self.integer(to, bits as u32),
            Constant::Address(symbol, offset) => self.address(to, Referent::Symbol(symbol), offset),
            Constant::Slot(slot) => self.stack_address(to, self.frame().slot(slot)),
        }
    }

    pub(super) fn integer(&mut self, to: PhysReg, value: u32) {
        let literal = Literal::Bits(Type::I32, value.into());
        let is_half = value >> 16 == 0 && self.backend().cpu.architecture >= Architecture::V7;
        if let Some(data) = Data::constant(self.set(), value) {
            self.data(to, data);
        } else if is_half || !self.prefers_literal(to, literal) {
            self.word(self.formats().move_half(false, to, value as u16));
            if !is_half {
                self.word(self.formats().move_half(true, to, (value >> 16) as u16));
            }
        } else {
            self.load_literal(to, literal);
        }
    }

    pub(super) fn address(&mut self, to: PhysReg, target: Referent, offset: i32) {
        if self.backend().is_relative {
            return self.relative_address(to, target, offset);
        }
        let literal = Literal::Address(target, offset);
        // In an object file, the immediates of `movw` and `movt` must each hold the whole addend.
        if self.prefers_literal(to, literal) || i16::try_from(offset).is_err() {
            return self.load_literal(to, literal);
        }
        for (high, kind) in [false, true].into_iter().zip(self.formats().fixed().move_relocations) {
            self.relocate(0, kind, target, offset.into());
            self.word(self.formats().move_half(high, to, 0));
        }
    }

    fn relative_address(&mut self, to: PhysReg, target: Referent, offset: i32) {
        let (formats, addition) = (self.formats(), self.new_label());
        let (load, form) = formats.load_literal(to);
        self.refer_to_distance(addition, target, offset.wrapping_sub(formats.fixed().pc_ahead), form);
        self.word(load);
        self.bind(addition);
        self.word(formats.data(Some(to.into()), Data::new(Opcode::Add, to, PC), Flags::Keep));
    }

    /// Whether a load is better than `movw` and `movt`. In Thumb code it is, where it is shorter.
    fn prefers_literal(&self, to: PhysReg, literal: Literal) -> bool {
        match self.set() {
            InstructionSet::A32 => self.backend().cpu.architecture < Architecture::V7,
            InstructionSet::Thumb => thumb::is_low(to) || self.has_literal(literal),
        }
    }

    fn load_literal(&mut self, to: PhysReg, literal: Literal) {
        let (word, form) = self.formats().load_literal(to);
        self.refer_to_literal(literal, form);
        self.word(word);
    }

    /// The address this far above the stack pointer, made with no other register.
    pub(super) fn stack_address(&mut self, to: PhysReg, offset: u32) {
        let mut pieces = Immediate::pieces(self.set(), offset).map(Operand::Immediate);
        self.data(to, pieces.next().map_or(Data::copy(SP), |first| Data::new(Opcode::Add, SP, first)));
        for piece in pieces {
            self.word(self.formats().data(Some(to.into()), Data::new(Opcode::Add, to, piece), Flags::Keep));
        }
    }

    pub(super) fn copy(&mut self, to: PhysReg, from: PhysReg) {
        if is_float(to) {
            self.word(vfp::unary(FloatUnary::Move, Type::F64, to.into(), from.into()));
        } else {
            self.data(to, Data::copy(from));
        }
    }

    pub(super) fn call_symbol(&mut self, symbol: Symbol) {
        let fixed = self.formats().fixed();
        self.relocate(0, fixed.call_relocation, Referent::Symbol(symbol), (-fixed.pc_ahead).into());
        self.word(fixed.call);
    }

    pub(super) fn call_through(&mut self, target: PhysReg) {
        self.word(self.formats().branch_through(target, true));
    }

    pub(super) fn jump_through(&mut self, target: PhysReg) {
        self.word(self.formats().branch_through(target, false));
    }

    pub(super) fn data(&mut self, dst: impl Into<Reg>, data: Data) {
        let dst = dst.into();
        self.word(self.formats().data(Some(dst), data, Flags::Free));
        self.note(Note::Computed(dst, data));
    }

    pub(super) fn replace_last(&mut self, word: u32) {
        self.set().write(word, |bytes| self.rewrite(bytes));
    }

    pub(super) fn word(&mut self, word: u32) {
        self.set().write(word, |bytes| self.put(bytes));
    }

    pub(super) fn set(&self) -> InstructionSet {
        self.backend().set
    }

    pub(super) fn formats(&self) -> &'static dyn Formats {
        self.set().formats()
    }
}
