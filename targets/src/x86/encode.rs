//! Encodes instructions, each in its shortest form.

use cortado_ir::Type;

use super::X86;
use super::cpu::Cpu;
use super::format::{Opcode, Scalar};
use super::inst::Width::{Bits8, Bits32, Bits64};
use super::inst::{Arithmetic, Base, Compare, Flags, Inst, Memory, Place, Shift, Single, Source, Test, Width};
use super::registers::{AX, BYTE_REGISTERS, DX, SP, is_float};
use super::x87::{Access, DISCARD};
use crate::codegen::{Assembler, Constant, Label, PhysReg, Reg};

/// An opcode, its extension, and the opcode that needs no ModRM byte for the accumulator.
type ImmediateForms = (u16, u8, Option<u16>);

const LOCK: u8 = 0xf0;

const MOVE_IMMEDIATE: ImmediateForms = (0xc7, 0, None);
const TEST_IMMEDIATE: ImmediateForms = (0xf7, 0, Some(0xa9));

impl Assembler<'_, X86> {
    pub(super) fn inst(&mut self, inst: Inst) {
        match inst {
            Inst::Unary { opcode: opcode @ (Opcode::ZERO_EXTEND_8 | Opcode::SIGN_EXTEND_8), dst, src, .. }
                if !self.has_low_byte(src) =>
            {
                self.extend_unnamed_byte(opcode == Opcode::SIGN_EXTEND_8, dst, src);
            }
            Inst::Unary { opcode, width, dst, src } => self.reg_rm(opcode, width, dst, src),
            Inst::Merging { opcode, width, dst, src } => {
                if !matches!(src, Place::Reg(src) if src == dst) {
                    self.clear(dst.physical());
                }
                self.reg_rm(opcode, width, dst, src);
            }
            Inst::Binary { opcode, width, dst, rhs, .. } => {
                self.reg_rm(opcode, width, dst, rhs);
                let sets_flags =
                    [Arithmetic::Add, Arithmetic::Or, Arithmetic::And, Arithmetic::Subtract, Arithmetic::Xor];
                if sets_flags.map(Opcode::arithmetic).contains(&opcode) {
                    self.note((dst, width));
                }
            }
            Inst::Packed { opcode, dst, rhs, .. } => self.reg_rm(opcode, Bits32, dst, rhs),
            Inst::Immediate { op, width, dst, rhs, .. } => {
                self.immediate(op, width, dst, rhs);
                self.note((dst, width));
            }
            Inst::Add { width, dst, lhs, rhs } => self.add(width, dst, lhs, rhs),
            Inst::MultiplyImmediate { width, dst, lhs, rhs } => match i8::try_from(rhs) {
                Ok(rhs) => self.reg_rm_immediate(Opcode::new(0x6b), width, dst, lhs, &rhs.to_le_bytes()),
                Err(_) => self.reg_rm_immediate(Opcode::new(0x69), width, dst, lhs, &rhs.to_le_bytes()),
            },
            Inst::MultiplyHigh { op, width, rhs, .. } => self.single(op, width, rhs),
            Inst::Divide { op, guarded: false, width, rhs, .. } => self.divide(op, width, rhs),
            Inst::Divide { op, remainder, guarded: true, width, rhs, .. } => {
                let done = self.new_label();
                self.immediate(Arithmetic::Compare, width, rhs, -1);
                self.unless(!Flags::EQUAL, |this| {
                    if remainder {
                        this.clear(DX)
                    } else {
                        this.single(Single::Negate, width, AX)
                    }
                    this.jump(done);
                });
                self.divide(op, width, rhs);
                self.bind(done);
            }
            Inst::InPlace { op, width, dst, .. } => self.single(op, width, dst),
            Inst::Shift { op, width, dst, count, .. } => match (op, count) {
                (_, Source::Reg(_)) => self.group(Opcode::new(0xd3), op as u8, width, dst, &[]),
                (Shift::Left, Source::Immediate(1)) => self.add(width, dst, dst, Source::Reg(dst)),
                (_, Source::Immediate(1)) => self.group(Opcode::new(0xd1), op as u8, width, dst, &[]),
                (_, Source::Immediate(count)) => self.group(Opcode::new(0xc1), op as u8, width, dst, &[count as u8]),
            },
            Inst::SwapBytes { width, dst, .. } => self.plus_reg(0x0fc8, width, dst.physical()),
            Inst::CountZeros { leading, width, dst, src } => self.count_zeros(leading, width, dst, src),
            Inst::FloatBits { width, dst, src } => self.reg_rm(Opcode::FROM_XMM, width, src, dst),
            Inst::FloatToInt { ty, width, dst, src, zero } => self.float_to_int(ty, width, dst, src, zero),
            Inst::Store { op, width, to, src } => match (op, src) {
                (_, Source::Reg(src)) => self.reg_rm(op.map_or(Opcode::STORE, Opcode::update), width, src, to),
                (Some(op), Source::Immediate(value)) => self.immediate(op, width, to, value),
                (None, Source::Immediate(value)) => self.full_immediate(MOVE_IMMEDIATE, width, to.into(), value),
            },
            Inst::StoreByte { op, to, src } => self.inst(Inst::Store { op, width: Bits8, to, src: Source::Reg(src) }),
            Inst::StoreAddress { to, src } => self.group_with_address(Opcode::new(0xc7), 0, to.into(), src),
            Inst::StoreFloat { ty, to, src } => self.reg_rm(Opcode::scalar(Scalar::Store, ty), Bits32, src, to),
            Inst::Set { test, dst, .. } => {
                self.compare(&test);
                self.group(Opcode::set_if(test.flags), 0, Bits32, dst, &[]);
                self.reg_rm(Opcode::ZERO_EXTEND_8, Bits32, dst, dst);
                if let Some(outcome) = test.unordered_outcome() {
                    self.unless(!Flags::PARITY, |this| this.integer(dst.physical(), outcome.into()));
                }
            }
            Inst::Select { test, dst, then, .. } if is_float(dst.physical()) || self.backend().cpu < Cpu::Pentium2 => {
                let done = self.new_label();
                self.branch_on(&test, false, done);
                self.copy(dst.physical(), then.physical());
                self.bind(done);
            }
            Inst::Select { test, width, dst, then, .. } => {
                self.compare(&test);
                self.reg_rm(Opcode::move_if(test.flags), width, dst, then);
                if test.unordered_outcome().is_some() {
                    self.reg_rm(Opcode::move_if(Flags::PARITY), width, dst, then);
                }
            }
            Inst::FullFence => {
                // Every CPU has this, and it is quicker than `mfence`.
                self.put(&[LOCK]);
                self.immediate(Arithmetic::Or, Bits32, Memory::at(SP, 0), 0);
            }
            Inst::CompareAndSwap { width, at, new, .. } => {
                self.put(&[LOCK]);
                self.reg_rm(Opcode::COMPARE_AND_EXCHANGE, width, new, at);
            }
            Inst::JumpIndirect { target } => self.jump_indirect(target),
            Inst::SetContext { is_64_bit: true, .. } => self.set_context_64(),
            Inst::SetContext { is_64_bit: false, .. } => self.set_context_32(),
            Inst::StackResult { ty, src: Place::Reg(Reg::Physical(src)), scratch: Some(slot) } => {
                self.store(ty, src, Memory::of(Base::Slot(slot)));
                self.access(Access::push(ty), Memory::of(Base::Slot(slot)));
            }
            Inst::StackResult { ty, src, .. } => self.access(Access::push(ty), src),
            Inst::Pair(pair) => self.pair(pair),
            Inst::X87(inst) => self.x87(inst),
        }
    }

    pub(super) fn unstack_result(&mut self, ty: Type, to: Option<PhysReg>) {
        match to {
            None => self.put(&DISCARD),
            Some(to) if self.is_in_frame(to) => self.access(Access::pop(ty), to),
            Some(to) => {
                self.access(Access::pop(ty), Memory::at(SP, 0));
                self.load(ty, to, Memory::at(SP, 0));
            }
        }
    }

    fn has_low_byte(&self, place: Place) -> bool {
        let Place::Reg(Reg::Physical(register)) = place else { return true };
        self.backend().cpu.is_64_bit() || BYTE_REGISTERS.contains(register)
    }

    fn extend_unnamed_byte(&mut self, is_signed: bool, dst: Reg, src: Place) {
        if !matches!(src, Place::Reg(src) if src == dst) {
            self.reg_rm(Opcode::LOAD, Bits32, dst, src);
        }
        if !is_signed {
            return self.inst(Inst::Immediate { op: Arithmetic::And, width: Bits32, dst, lhs: dst, rhs: 0xff });
        }
        for op in [Shift::Left, Shift::Right] {
            self.inst(Inst::Shift { op, width: Bits32, dst, src: dst, count: Source::Immediate(24) });
        }
    }

    fn is_in_frame(&self, register: PhysReg) -> bool {
        is_float(register) && self.backend().cpu.uses_x87()
    }

    pub(super) fn branch_on(&mut self, test: &Test, outcome: bool, label: Label) {
        self.compare(test);
        let flags = if outcome { test.flags } else { !test.flags };
        match test.unordered_outcome() {
            None => self.branch(flags, label),
            Some(unordered) if unordered != outcome => self.unless(Flags::PARITY, |this| this.branch(flags, label)),
            Some(_) => [flags, Flags::PARITY].into_iter().for_each(|flags| self.branch(flags, label)),
        }
    }

    fn compare(&mut self, test: &Test) {
        match test.compare {
            Compare::Integers { width, lhs, rhs } => {
                self.reg_rm(Opcode::arithmetic(Arithmetic::Compare), width, lhs, rhs)
            }
            Compare::Immediate { width, lhs: Place::Reg(lhs @ Reg::Physical(_)), rhs: 0 } => {
                if !(test.flags.describes_result() && self.last_note() == Some((lhs, width))) {
                    self.reg_rm(Opcode::new(0x85), width, lhs, lhs);
                }
            }
            Compare::Immediate { width, lhs, rhs } => self.immediate(Arithmetic::Compare, width, lhs, rhs),
            Compare::Bits { width, lhs, rhs: Source::Reg(rhs) } => self.reg_rm(Opcode::new(0x85), width, rhs, lhs),
            Compare::Bits { width, lhs, rhs: Source::Immediate(mask) } => {
                let width = if (0..=0xff).contains(&mask) && self.has_low_byte(lhs) { Bits8 } else { width };
                self.full_immediate(TEST_IMMEDIATE, width, lhs, mask);
            }
            Compare::Address { lhs, rhs } => {
                self.group_with_address(Opcode::new(0x81), Arithmetic::Compare as u8, lhs, rhs)
            }
            Compare::Pairs(pairs) => self.compare_pairs(pairs),
            Compare::Floats { ty, lhs, rhs } if self.backend().cpu.uses_x87() => self.compare_on_x87(ty, lhs, rhs),
            Compare::Floats { ty, lhs, rhs } => self.reg_rm(Opcode::compare_floats(ty), Bits32, lhs, rhs),
        }
    }

    fn add(&mut self, width: Width, dst: Reg, lhs: Reg, rhs: Source) {
        let add = Opcode::arithmetic(Arithmetic::Add);
        match rhs {
            Source::Immediate(rhs) if dst == lhs => self.immediate(Arithmetic::Add, width, dst, rhs),
            Source::Reg(rhs) if dst == lhs => self.reg_rm(add, width, dst, rhs),
            Source::Reg(rhs) if dst == rhs => self.reg_rm(add, width, dst, lhs),
            Source::Immediate(rhs) => return self.reg_rm(Opcode::LOAD_ADDRESS, width, dst, Memory::at(lhs, rhs)),
            Source::Reg(rhs) => {
                let sum = Memory { index: Some((rhs, 0)), ..Memory::at(lhs, 0) };
                return self.reg_rm(Opcode::LOAD_ADDRESS, width, dst, sum);
            }
        }
        self.note((dst, width));
    }

    fn divide(&mut self, op: Single, width: Width, divisor: Reg) {
        if let Single::Divide = op {
            self.bare(0x99, width)
        } else {
            self.clear(DX)
        }
        self.single(op, width, divisor);
    }

    /// `bsr` and `bsf` give the number of a bit, and nothing for zero.
    fn count_zeros(&mut self, leading: bool, width: Width, dst: Reg, src: Reg) {
        let bits = width as i32;
        self.reg_rm(Opcode::new(if leading { 0x0fbd } else { 0x0fbc }), width, dst, src);
        let for_zero = if leading { 2 * bits - 1 } else { bits };
        self.unless(!Flags::EQUAL, |this| this.integer(dst.physical(), for_zero.into()));
        if leading {
            self.immediate(Arithmetic::Xor, Bits32, dst, bits - 1);
        }
    }

    /// The instruction gives the least integer for whatever is out of range.
    fn float_to_int(&mut self, ty: Type, width: Width, dst: Reg, src: Reg, zero: Reg) {
        self.reg_rm(Opcode::scalar(Scalar::Truncate, ty), width, dst, src);
        self.immediate(Arithmetic::Compare, width, dst, 1);
        self.unless(!Flags::OVERFLOW, |this| {
            // A positive number leaves a borrow, which wraps the least integer round to the greatest.
            this.clear(zero.physical());
            this.reg_rm(Opcode::compare_floats(ty), Bits32, zero, src);
            this.unless(!Flags::PARITY, |this| this.clear(dst.physical()));
            this.immediate(Arithmetic::SubtractWithBorrow, width, dst, 0);
        });
    }

    pub(super) fn constant(&mut self, to: PhysReg, constant: Constant) {
        match constant {
            Constant::Bits(_, 0) if !self.is_in_frame(to) => self.clear(to),
            Constant::Bits(ty @ (Type::F32 | Type::F64), bits) => self.load(ty, to, Memory::of(Base::Pooled(ty, bits))),
            Constant::Bits(Type::I32, bits) => self.integer(to, (bits as u32).into()),
            Constant::Bits(_, bits) => self.integer(to, bits),
            Constant::Address(symbol, offset) => self.symbol_address(to, symbol, offset),
            Constant::Slot(slot) => {
                self.reg_rm(Opcode::LOAD_ADDRESS, self.backend().word, to, Memory::of(Base::Slot(slot)));
            }
        }
    }

    /// Sets a whole register, and keeps the flags.
    pub(super) fn integer(&mut self, to: PhysReg, value: i64) {
        if let Ok(value) = u32::try_from(value) {
            self.plus_reg(0xb8, Bits32, to);
            self.put(&value.to_le_bytes());
        } else if let Ok(value) = i32::try_from(value) {
            self.full_immediate(MOVE_IMMEDIATE, Bits64, to.into(), value);
        } else {
            self.plus_reg(0xb8, Bits64, to);
            self.put(&value.to_le_bytes());
        }
    }

    pub(super) fn clear(&mut self, register: PhysReg) {
        let opcode = if is_float(register) { Opcode::XOR_PACKED } else { Opcode::arithmetic(Arithmetic::Xor) };
        self.reg_rm(opcode, Bits32, register, register);
    }

    pub(super) fn copy(&mut self, to: PhysReg, from: PhysReg) {
        if self.is_in_frame(to) {
            return self.copy_float(Type::F64, to, from);
        }
        let (opcode, width) =
            if is_float(to) { (Opcode::MOVE_PACKED, Bits32) } else { (Opcode::LOAD, self.backend().word) };
        self.reg_rm(opcode, width, to, from);
    }

    pub(super) fn load(&mut self, ty: Type, to: PhysReg, from: Memory) {
        if self.is_in_frame(to) {
            return self.copy_float(ty, to, from);
        }
        let opcode = if ty.is_float() { Opcode::scalar(Scalar::Load, ty) } else { Opcode::LOAD };
        self.reg_rm(opcode, self.backend().width(ty), to, from);
    }

    pub(super) fn store(&mut self, ty: Type, from: PhysReg, to: Memory) {
        if self.is_in_frame(from) {
            return self.copy_float(ty, to, from);
        }
        let opcode = if ty.is_float() { Opcode::scalar(Scalar::Store, ty) } else { Opcode::STORE };
        self.reg_rm(opcode, self.backend().width(ty), from, to);
    }

    pub(super) fn call_indirect(&mut self, target: impl Into<Place>) {
        self.group(Opcode::new(0xff), 2, Bits32, target, &[]);
    }

    pub(super) fn jump_indirect(&mut self, target: impl Into<Place>) {
        self.group(Opcode::new(0xff), 4, Bits32, target, &[]);
    }

    /// `place op= value`. The carry that an addition leaves is unspecified.
    pub(super) fn immediate(&mut self, op: Arithmetic, width: Width, place: impl Into<Place>, value: i32) {
        let decrements = u8::from(value < 0);
        match (op, value, place.into()) {
            (Arithmetic::Add, 1 | -1, Place::Reg(Reg::Physical(register))) if !self.backend().cpu.is_64_bit() => {
                self.plus_reg(0x40 | u16::from(decrements) << 3, width, register);
            }
            (Arithmetic::Add, 1 | -1, place) => self.group(Opcode::new(0xff), decrements, width, place, &[]),
            (.., place) => self.carrying_immediate(op, width, place, value),
        }
    }

    pub(super) fn carrying_immediate(&mut self, op: Arithmetic, width: Width, place: Place, value: i32) {
        match i8::try_from(value) {
            Ok(value) if width != Bits8 => self.group(Opcode::new(0x83), op as u8, width, place, &[value as u8]),
            _ => self.full_immediate((0x81, op as u8, Some((op as u16) << 3 | 5)), width, place, value),
        }
    }

    /// An instruction whose immediate is as wide as its operand, up to 32 bits.
    fn full_immediate(&mut self, (opcode, extension, for_ax): ImmediateForms, width: Width, place: Place, value: i32) {
        let immediate = &value.to_le_bytes()[..(width as usize / 8).min(4)];
        match (place, for_ax) {
            (Place::Reg(Reg::Physical(AX)), Some(opcode)) => {
                self.bare(opcode, width);
                self.put(immediate);
            }
            _ => self.group(Opcode::new(opcode), extension, width, place, immediate),
        }
    }

    pub(super) fn single(&mut self, op: Single, width: Width, place: impl Into<Place>) {
        self.group(Opcode::new(0xf7), op as u8, width, place, &[]);
    }
}
