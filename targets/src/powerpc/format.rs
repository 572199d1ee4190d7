//! The instruction formats (PowerPC User Instruction Set Architecture, section 1.7).
//!
//! This is the only place that knows how a symbol's address is formed.

use cortado_ir::{Storage, Symbol, Type};

use super::PowerPc;
use super::inst::{Arithmetic, Count, Flag, Mask, Memory};
use super::registers::{R0, R12, SP};
use crate::Referent;
use crate::codegen::{Assembler, PhysReg, Reg};

pub(super) const ADDRESS_32: u32 = 1;
pub(super) const ADDRESS_LOW: u32 = 4;
pub(super) const ADDRESS_HIGH_ADJUSTED: u32 = 6;
pub(super) const RELATIVE_24: u32 = 10;
pub(super) const RELATIVE_32: u32 = 26;
const RELATIVE_LOW: u32 = 250;
const RELATIVE_HIGH_ADJUSTED: u32 = 252;

/// `bcl 20, 31, .+4`, which CPUs know for a way to read the program counter, and not for a call.
const LINK_TO_NEXT: u32 = 0x429f_0005;

const ADD_IMMEDIATE: u32 = 14;
const ADD_IMMEDIATE_SHIFTED: u32 = 15;
/// The lowest bit of a branch asks for the return address. In most other instructions it asks for
/// the result to be compared with zero.
pub(super) const LINK: u32 = 1;
pub(super) const RECORD: u32 = 1;

/// What fills a five-bit field.
pub(super) trait Field {
    fn bits(self) -> u32;
}

impl Field for PhysReg {
    fn bits(self) -> u32 {
        u32::from(self.number()) % 32
    }
}

impl Field for Reg {
    fn bits(self) -> u32 {
        self.physical().bits()
    }
}

impl Field for Count {
    fn bits(self) -> u32 {
        self.get()
    }
}

/// A field that is unused, or that names condition register field 0.
pub(super) const NONE: Count = Count::wrapping(0);

/// opcode(6) RT(5) RA(5) immediate(16).
pub(super) fn d_form(opcode: u32, rt: impl Field, ra: impl Field, immediate: u16) -> u32 {
    opcode << 26 | rt.bits() << 21 | ra.bits() << 16 | u32::from(immediate)
}

/// opcode(6) RT(5) RA(5) RB(5) extended opcode(10) Rc(1). The XO and XL forms fit it too.
pub(super) fn x_form(opcode: u32, rt: impl Field, ra: impl Field, rb: impl Field, extended: u32) -> u32 {
    d_form(opcode, rt, ra, 0) | rb.bits() << 11 | extended << 1
}

/// opcode(6) FRT(5) FRA(5) FRB(5) FRC(5) extended opcode(5) Rc(1).
pub(super) fn a_form(opcode: u32, [frt, fra, frb, frc]: [Reg; 4], extended: u32) -> u32 {
    x_form(opcode, frt, fra, frb, frc.bits() << 5 | extended)
}

/// opcode(6) RS(5) RA(5) SH or RB(5) MB(5) ME(5) Rc(1).
pub(super) fn m_form(opcode: u32, rs: impl Field, ra: impl Field, count: impl Field, mask: Mask) -> u32 {
    let (first, last) = mask.bounds();
    x_form(opcode, rs, ra, count, first << 5 | last)
}

/// opcode(6) BO(5) BI(5) displacement(14) AA(1) LK(1).
pub(super) fn b_form(flag: Flag, distance: i16) -> u32 {
    16 << 26 | condition(Some(flag)) | u32::from(distance.cast_unsigned())
}

/// opcode(6) displacement(24) AA(1) LK(1).
pub(super) fn i_form(distance: i32) -> u32 {
    18 << 26 | distance.cast_unsigned() & 0x03ff_fffc
}

/// The registers that a branch can go through, by their numbers.
#[derive(Clone, Copy)]
pub(super) enum Special {
    Link = 8,
    Count = 9,
}

/// `bclr` or `bcctr`.
pub(super) fn branch_through(register: Special, flag: Option<Flag>) -> u32 {
    x_form(19, NONE, NONE, NONE, if let Special::Link = register { 16 } else { 528 }) | condition(flag)
}

pub(super) fn move_to_special(to: Special, from: impl Field) -> u32 {
    x_form(31, from, Count::wrapping(to as u32), NONE, 467)
}

pub(super) fn move_from_link(to: PhysReg) -> u32 {
    x_form(31, to, Count::wrapping(Special::Link as u32), NONE, 339)
}

/// The BO and BI fields.
fn condition(flag: Option<Flag>) -> u32 {
    flag.map_or(20 << 21, |flag| if flag.set { 12 } else { 4 } << 21 | (flag.bit as u32) << 16)
}

/// What `addis` and then a signed 16-bit offset must hold to add `value`.
pub(super) fn halves(value: i32) -> (i16, i16) {
    ((value.wrapping_add(0x8000) >> 16) as i16, value as i16)
}

/// The D-form opcode of a load or store.
#[derive(Clone, Copy)]
pub(super) struct Transfer(u32);

impl Transfer {
    /// `addi`, which gives the address itself.
    pub(super) const ADDRESS: Self = Self(ADD_IMMEDIATE);
    pub(super) const STORE_AND_UPDATE: Self = Self(37);
    pub(super) const LOAD_MULTIPLE: Self = Self(46);
    pub(super) const STORE_MULTIPLE: Self = Self(47);

    pub(super) fn load(storage: Storage) -> Self {
        Self(match storage {
            Storage::I8 | Storage::U8 => 34,
            Storage::U16 => 40,
            Storage::I16 => 42,
            Storage::Whole(Type::F32) => 48,
            Storage::Whole(Type::F64) => 50,
            Storage::Whole(_) => 32,
        })
    }

    pub(super) fn store(storage: Storage) -> Self {
        Self(Self::load(if storage == Storage::I16 { Storage::U16 } else { storage }).0 + 4)
    }

    /// The form that also writes the address to the base register.
    pub(super) fn updating(self) -> Self {
        Self(self.0 + 1)
    }

    /// The extended opcode of the X-form that does the same.
    fn indexed(self) -> u32 {
        (self.0 - 32) << 5 | 23
    }
}

impl Assembler<'_, PowerPc> {
    pub(super) fn word(&mut self, word: u32) {
        self.put(&word.to_be_bytes());
    }

    pub(super) fn transfer(&mut self, Transfer(opcode): Transfer, rt: impl Into<Reg>, memory: Memory) {
        let rt = rt.into();
        match memory {
            Memory::Indexed(base, index) => self.word(x_form(31, rt, base, index, Transfer(opcode).indexed())),
            Memory::Offset(base, offset) => match halves(offset) {
                (0, low) => self.word(d_form(opcode, rt, base, low as u16)),
                (high, low) => {
                    self.word(d_form(ADD_IMMEDIATE_SHIFTED, R12, base, high as u16));
                    self.word(d_form(opcode, rt, R12, low as u16));
                }
            },
            Memory::Slot(slot, offset) => {
                self.transfer(Transfer(opcode), rt, Memory::Offset(SP.into(), self.frame().slot(slot) as i32 + offset));
            }
            Memory::Symbol(symbol, offset) => self.linked(opcode, rt, Referent::Symbol(symbol), offset),
            Memory::Pooled(ty, bits) => {
                let offset = self.pool(ty, bits);
                self.linked(opcode, rt, Referent::Constants, offset as i32);
            }
            // Each entry is the distance from itself to its target.
            Memory::Table(offset, index) if self.backend().is_relative => {
                self.linked(ADD_IMMEDIATE, R12.into(), Referent::Constants, offset as i32);
                self.word(x_form(31, R12, R12, index, Arithmetic::Add as u32));
                self.word(d_form(opcode, rt, R12, 0));
                self.word(x_form(31, rt, rt, R12, Arithmetic::Add as u32));
            }
            Memory::Table(offset, index) => self.absolute(opcode, rt, index, Referent::Constants, offset as i32),
        }
    }

    pub(super) fn call_symbol(&mut self, symbol: Symbol) {
        self.relocate(0, RELATIVE_24, Referent::Symbol(symbol), 0);
        self.word(i_form(0) | LINK);
    }

    /// A D-form instruction on an address that the linker fills in.
    fn linked(&mut self, opcode: u32, rt: Reg, referent: Referent, offset: i32) {
        if !self.backend().is_relative {
            return self.absolute(opcode, rt, R0.into(), referent, offset);
        }
        let keeps_link = !self.has_saved_link();
        if keeps_link {
            self.word(move_from_link(R0));
        }
        self.word(LINK_TO_NEXT);
        let anchor = self.fixed_bytes();
        self.word(move_from_link(R12));
        if keeps_link {
            self.word(move_to_special(Special::Link, R0));
        }
        for (kind, opcode, rt) in
            [(RELATIVE_HIGH_ADJUSTED, ADD_IMMEDIATE_SHIFTED, R12.into()), (RELATIVE_LOW, opcode, rt)]
        {
            self.relocate(2, kind, referent, offset.wrapping_add_unsigned(self.fixed_bytes() + 2 - anchor).into());
            self.word(d_form(opcode, rt, R12, 0));
        }
    }

    /// The same for an absolute address, plus `index`.
    fn absolute(&mut self, opcode: u32, rt: Reg, index: Reg, referent: Referent, offset: i32) {
        self.relocate(2, ADDRESS_HIGH_ADJUSTED, referent, offset.into());
        self.word(d_form(ADD_IMMEDIATE_SHIFTED, R12, index, 0));
        self.relocate(2, ADDRESS_LOW, referent, offset.into());
        self.word(d_form(opcode, rt, R12, 0));
    }
}
