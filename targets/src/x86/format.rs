//! The instruction formats (Intel's manual, volume 2, chapter 2), and the opcodes that fill them.
//!
//! This is the only place that knows how a symbol's address is formed.

use cortado_ir::{Symbol, Type};

use super::X86;
use super::frame::{POP, PUSH};
use super::inst::{Arithmetic, Base, Flags, Memory, Place, Width};
use super::registers::{AX, CX, SP, code};
use crate::Referent;
use crate::codegen::{Assembler, PhysReg, Reg};

/// Both modes give these kinds of relocation the same numbers.
pub(super) const ABSOLUTE_WORD: u32 = 1;
pub(super) const RELATIVE_32: u32 = 2;

/// The other kinds, which all fill 32 bits.
pub(super) struct Relocations {
    pub(super) absolute: u32,
    sign_extended: u32,
    call: u32,
}

impl Relocations {
    pub(super) const OF_32_BITS: Self =
        Self { absolute: ABSOLUTE_WORD, sign_extended: ABSOLUTE_WORD, call: RELATIVE_32 };
    pub(super) const OF_64_BITS: Self = Self { absolute: 10, sign_extended: 11, call: 4 };
}

pub(super) const UNDEFINED: u16 = 0x0f0b;

const OPERAND_SIZE_PREFIX: u8 = 0x66;
const FS_PREFIX: u8 = 0x64;
const GS_PREFIX: u8 = 0x65;
/// In the r/m field, says that a SIB byte follows. As that byte's index, says that there is none.
const NO_INDEX: u8 = 4;
/// As a base with mode 0, says that there is only a 32-bit displacement.
const NO_BASE: u8 = 5;

/// An opcode of one byte, or of `0F` and one byte. For `Bits8` its lowest bit is cleared.
///
/// With a VEX prefix, the first of two bytes may also be the `38` or `3A` that would follow `0F`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Opcode {
    prefix: Option<u8>,
    code: u16,
    /// Whether r/m is a byte whatever the width.
    reads_byte: bool,
    /// For a VEX prefix: the number of the extra register, or 0, and whether the operands have 256 bits.
    vex: Option<(u8, bool)>,
}

impl Opcode {
    pub(super) const LOAD: Self = Self::new(0x8b);
    pub(super) const STORE: Self = Self::new(0x89);
    pub(super) const LOAD_ADDRESS: Self = Self::new(0x8d);
    pub(super) const MULTIPLY: Self = Self::new(0x0faf);
    pub(super) const COMPARE_AND_EXCHANGE: Self = Self::new(0x0fb1);
    pub(super) const COUNT_ONES: Self = Self::new(0x0fb8).after(0xf3);
    pub(super) const TRAILING_ZEROS: Self = Self::new(0x0fbc).after(0xf3);
    pub(super) const LEADING_ZEROS: Self = Self::new(0x0fbd).after(0xf3);
    pub(super) const ZERO_EXTEND_8: Self = Self { reads_byte: true, ..Self::new(0x0fb6) };
    pub(super) const ZERO_EXTEND_16: Self = Self::new(0x0fb7);
    pub(super) const SIGN_EXTEND_8: Self = Self { reads_byte: true, ..Self::new(0x0fbe) };
    pub(super) const SIGN_EXTEND_16: Self = Self::new(0x0fbf);
    pub(super) const SIGN_EXTEND_32: Self = Self::new(0x63);
    pub(super) const MOVE_PACKED: Self = Self::new(0x0f28);
    pub(super) const INTERLEAVE_LOW: Self = Self::new(0x0f14);
    pub(super) const SHUFFLE_WORDS: Self = Self::new(0x0f70).after(OPERAND_SIZE_PREFIX);
    pub(super) const AND_PACKED: Self = Self::new(0x0f54);
    pub(super) const XOR_PACKED: Self = Self::new(0x0f57);
    pub(super) const TO_XMM: Self = Self::new(0x0f6e).after(OPERAND_SIZE_PREFIX);
    pub(super) const FROM_XMM: Self = Self::new(0x0f7e).after(OPERAND_SIZE_PREFIX);

    pub(super) const fn new(code: u16) -> Self {
        Self { prefix: None, code, reads_byte: false, vex: None }
    }

    pub(super) const fn after(self, prefix: u8) -> Self {
        Self { prefix: Some(prefix), ..self }
    }

    /// An operation of SSE2 on integers, by its last byte.
    pub(super) const fn packed(last: u8) -> Self {
        Self::new(0x0f00 | last as u16).after(OPERAND_SIZE_PREFIX)
    }

    /// The same operation as on one float, on all of a vector.
    pub(super) fn floats(op: Scalar, ty: Type) -> Self {
        Self { prefix: (ty == Type::F64).then_some(OPERAND_SIZE_PREFIX), ..Self::new(0x0f00 | op as u16) }
    }

    pub(super) fn with_vex(self, register: u8, is_long: bool) -> Self {
        Self { vex: Some((register, is_long)), ..self }
    }

    /// `reg op= r/m`.
    pub(super) fn arithmetic(op: Arithmetic) -> Self {
        Self::new((op as u16) << 3 | 3)
    }

    /// `r/m op= reg`.
    pub(super) fn update(op: Arithmetic) -> Self {
        Self::new((op as u16) << 3 | 1)
    }

    pub(super) fn scalar(op: Scalar, ty: Type) -> Self {
        Self::new(0x0f00 | op as u16).after(if ty == Type::F32 { 0xf3 } else { 0xf2 })
    }

    pub(super) fn compare_floats(ty: Type) -> Self {
        Self { prefix: (ty == Type::F64).then_some(OPERAND_SIZE_PREFIX), ..Self::new(0x0f2e) }
    }

    pub(super) fn set_if(flags: Flags) -> Self {
        Self { reads_byte: true, ..Self::new(0x0f90 | u16::from(flags.number())) }
    }

    pub(super) fn move_if(flags: Flags) -> Self {
        Self::new(0x0f40 | u16::from(flags.number()))
    }
}

/// The SSE operations on one float, by their last opcode byte.
#[derive(Clone, Copy)]
pub(super) enum Scalar {
    Load = 0x10,
    Store = 0x11,
    FromInteger = 0x2a,
    Truncate = 0x2c,
    SquareRoot = 0x51,
    Add = 0x58,
    Multiply = 0x59,
    ToOtherWidth = 0x5a,
    Subtract = 0x5c,
    Divide = 0x5e,
}

/// What the reg field of a ModRM byte holds.
#[derive(Clone, Copy)]
enum Field {
    Register(u8),
    Extension(u8),
}

impl Assembler<'_, X86> {
    /// `opcode /r`.
    pub(super) fn reg_rm(&mut self, opcode: Opcode, width: Width, reg: impl Into<Reg>, rm: impl Into<Place>) {
        self.reg_rm_immediate(opcode, width, reg.into(), rm.into(), &[]);
    }

    /// `opcode /r immediate`.
    pub(super) fn reg_rm_immediate(&mut self, opcode: Opcode, width: Width, reg: Reg, rm: Place, immediate: &[u8]) {
        self.with_mod_rm(opcode, width, Field::Register(code(reg.physical())), rm, immediate);
    }

    /// `opcode /extension immediate`.
    pub(super) fn group(
        &mut self,
        opcode: Opcode,
        extension: u8,
        width: Width,
        rm: impl Into<Place>,
        immediate: &[u8],
    ) {
        self.with_mod_rm(opcode, width, Field::Extension(extension), rm.into(), immediate);
    }

    /// `opcode /extension immediate`, on a word, where the immediate is an address.
    pub(super) fn group_with_address(&mut self, opcode: Opcode, extension: u8, rm: Place, address: (Symbol, i32)) {
        self.group(opcode, extension, self.backend().word, rm, &[0; 4]);
        self.retract(4);
        self.field(self.relocations().sign_extended, Referent::Symbol(address.0), address.1.into());
    }

    /// `opcode+r`.
    pub(super) fn plus_reg(&mut self, opcode: u16, width: Width, register: PhysReg) {
        self.opcode(Opcode::new(opcode | u16::from(code(register) & 7)), width, [0, 0, code(register)], false);
    }

    /// An opcode whose operands are implied.
    pub(super) fn bare(&mut self, opcode: u16, width: Width) {
        self.opcode(Opcode::new(opcode), width, [0; 3], false);
    }

    pub(super) fn call_symbol(&mut self, symbol: Symbol) {
        self.put(&[0xe8]);
        self.field(self.relocations().call, Referent::Symbol(symbol), -4);
    }

    pub(super) fn symbol_address(&mut self, to: PhysReg, symbol: Symbol, offset: i32) {
        if self.backend().is_relative {
            return self.relative_address(to, symbol, offset);
        }
        // An image lies in the lowest 2 GB and not in the first page, but a far offset may leave them.
        if !self.backend().cpu.is_64_bit() || (-(1 << 12)..1 << 30).contains(&offset) {
            self.plus_reg(0xb8, Width::Bits32, to);
            self.field(self.relocations().absolute, Referent::Symbol(symbol), offset.into());
        } else {
            self.plus_reg(0xb8, Width::Bits64, to);
            self.relocate(0, ABSOLUTE_WORD, Referent::Symbol(symbol), offset.into());
            self.put(&[0; 8]);
        }
    }

    fn relative_address(&mut self, to: PhysReg, symbol: Symbol, offset: i32) {
        if !self.backend().cpu.is_64_bit() {
            let anchor = self.read_program_counter(to);
            self.opcode(Opcode::LOAD_ADDRESS, Width::Bits32, [0; 3], false);
            return self.anchored(code(to), (to, anchor), Referent::Symbol(symbol), offset);
        }
        // A far offset may be beyond the reach of a displacement from here.
        let near = if (-(1 << 24)..1 << 24).contains(&offset) { offset } else { 0 };
        self.reg_rm(
            Opcode::LOAD_ADDRESS,
            Width::Bits64,
            to,
            Memory { offset: near, ..Memory::of(Base::Symbol(symbol)) },
        );
        if near != offset {
            self.reg_rm(Opcode::LOAD_ADDRESS, Width::Bits64, to, Memory::at(to, offset));
        }
    }

    /// In 32-bit mode only a call reveals it. CPUs know that one to the next instruction will have no return.
    /// Gives the place in the code whose address `to` then has.
    fn read_program_counter(&mut self, to: PhysReg) -> u32 {
        self.put(&[0xe8, 0, 0, 0, 0]);
        let anchor = self.fixed_bytes();
        self.set_depth(self.depth() + 4);
        self.pop(to);
        anchor
    }

    fn pop(&mut self, to: PhysReg) {
        self.plus_reg(POP, Width::Bits32, to);
        self.set_depth(self.depth() - 4);
    }

    /// The ModRM byte and the displacement for an address, when `base` has that of the place `anchor` in the code.
    fn anchored(&mut self, reg: u8, (base, anchor): (PhysReg, u32), referent: Referent, offset: i32) {
        self.put(&[fields(2, reg, code(base))]);
        self.field(RELATIVE_32, referent, offset.wrapping_add_unsigned(self.fixed_bytes() - anchor).into());
    }

    fn with_mod_rm(&mut self, opcode: Opcode, width: Width, field: Field, rm: Place, immediate: &[u8]) {
        let (Field::Register(reg) | Field::Extension(reg)) = field;
        // Without a REX prefix, byte registers 4 to 7 are ah, ch, dh and bh.
        let is_low_byte = width == Width::Bits8 && matches!(field, Field::Register(4..));
        let memory = match rm {
            Place::Reg(Reg::Spilled(slot)) => Memory::at(SP, self.frame().spill(slot) as i32),
            Place::Memory(memory) => memory,
            Place::Reg(rm) => {
                let rm = code(rm.physical());
                let is_low_byte = is_low_byte || (rm >= 4 && (opcode.reads_byte || width == Width::Bits8));
                self.opcode(opcode, width, [reg, 0, rm], is_low_byte);
                self.put(&[fields(3, reg, rm)]);
                return self.put(immediate);
            }
        };
        let is_64_bit = self.backend().cpu.is_64_bit();
        let (base, referent, offset) = match memory.base {
            Base::Reg(base) => (Some(code(base.physical())), None, 0),
            Base::Slot(slot) => (Some(code(SP)), None, self.frame().slot(slot)),
            Base::Symbol(symbol) => (None, Some(Referent::Symbol(symbol)), 0),
            Base::Constants => (None, Some(Referent::Constants), 0),
            Base::Pooled(ty, bits) => (None, Some(Referent::Constants), self.pool(ty, bits)),
            Base::None => (None, None, 0),
            Base::Context => {
                self.put(&[if is_64_bit { GS_PREFIX } else { FS_PREFIX }]);
                (None, None, 0)
            }
        };
        let offset = memory.offset + offset as i32;
        if let Some(referent) = referent.filter(|_| self.backend().is_relative && !is_64_bit) {
            // Only the function's constants come here. No register is kept free, so one is borrowed.
            let base = if reg == code(AX) { CX } else { AX };
            self.plus_reg(PUSH, Width::Bits32, base);
            self.set_depth(self.depth() + 4);
            let anchor = self.read_program_counter(base);
            self.opcode(opcode, width, [0; 3], false);
            self.anchored(reg, (base, anchor), referent, offset);
            self.put(immediate);
            return self.pop(base);
        }
        let (index, scale) = memory.index.map_or((NO_INDEX, 0), |(index, scale)| (code(index.physical()), scale));
        self.opcode(opcode, width, [reg, index, base.unwrap_or(0)], is_low_byte);
        match (base, referent) {
            (Some(base), _) => {
                let (mode, length) = match i8::try_from(offset) {
                    Ok(0) if base & 7 != NO_BASE => (0, 0),
                    Ok(_) => (1, 1),
                    Err(_) => (2, 4),
                };
                if index != NO_INDEX || base & 7 == NO_INDEX {
                    self.put(&[fields(mode, reg, NO_INDEX), fields(scale, index, base)]);
                } else {
                    self.put(&[fields(mode, reg, base)]);
                }
                self.put(&offset.to_le_bytes()[..length]);
            }
            (None, Some(referent)) if index == NO_INDEX && is_64_bit => {
                // The displacement counts from the end of the instruction.
                self.put(&[fields(0, reg, NO_BASE)]);
                self.field(RELATIVE_32, referent, i64::from(offset) - 4 - immediate.len() as i64);
            }
            (None, _) => {
                if index == NO_INDEX && !is_64_bit {
                    self.put(&[fields(0, reg, NO_BASE)]);
                } else {
                    self.put(&[fields(0, reg, NO_INDEX), fields(scale, index, NO_BASE)]);
                }
                match referent {
                    Some(referent) => self.field(self.relocations().sign_extended, referent, offset.into()),
                    None => self.put(&offset.to_le_bytes()),
                }
            }
        }
        self.put(immediate);
    }

    /// The prefixes and the opcode. The registers are those of the reg, index and base fields.
    fn opcode(&mut self, opcode: Opcode, width: Width, [reg, index, base]: [u8; 3], needs_rex: bool) {
        let rex = u8::from(width == Width::Bits64) << 3 | (reg >> 3) << 2 | (index >> 3) << 1 | base >> 3;
        if let Some(vex) = opcode.vex {
            return self.vex_opcode(opcode, vex, rex);
        }
        self.put(opcode.prefix.or((width == Width::Bits16).then_some(OPERAND_SIZE_PREFIX)).as_slice());
        if rex != 0 || needs_rex {
            assert!(self.backend().cpu.is_64_bit(), "{opcode:?} needs a prefix that 32-bit mode lacks");
            self.put(&[0x40 | rex]);
        }
        let bytes = (opcode.code & !u16::from(width == Width::Bits8)).to_be_bytes();
        self.put(&bytes[usize::from(bytes[0] == 0)..]);
    }

    /// A VEX prefix stands for the others, and for the opcode's first bytes (section 2.3.5). Registers are inverted.
    fn vex_opcode(&mut self, opcode: Opcode, (register, is_long): (u8, bool), rex: u8) {
        let [escape, last] = opcode.code.to_be_bytes();
        let map = match escape {
            0x0f => 1,
            0x38 => 2,
            0x3a => 3,
            _ => unreachable!("{opcode:?} has no VEX form"),
        };
        let prefix = match opcode.prefix {
            None => 0,
            Some(OPERAND_SIZE_PREFIX) => 1,
            Some(0xf3) => 2,
            Some(_) => 3,
        };
        let tail = (!register & 15) << 3 | u8::from(is_long) << 2 | prefix;
        if map == 1 && rex & 0b1011 == 0 {
            self.put(&[0xc5, !rex << 5 & 0x80 | tail, last]);
        } else {
            self.put(&[0xc4, !rex << 5 | map, rex << 4 & 0x80 | tail, last]);
        }
    }

    fn relocations(&self) -> Relocations {
        if self.backend().cpu.is_64_bit() { Relocations::OF_64_BITS } else { Relocations::OF_32_BITS }
    }

    fn field(&mut self, kind: u32, referent: Referent, addend: i64) {
        self.relocate(0, kind, referent, addend);
        self.put(&[0; 4]);
    }
}

/// A ModRM or SIB byte.
fn fields(top: u8, middle: u8, bottom: u8) -> u8 {
    top << 6 | (middle & 7) << 3 | bottom & 7
}
