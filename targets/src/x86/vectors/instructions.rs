//! The instructions of SSE2 and AVX2, behind one set of operations. Sizes are in bytes.
//!
//! A list of registers starts with the result. In SSE2 that may be the first input too, but no other.

use std::ops::Range;

use cortado_ir::{BinaryOp, Condition, Type};

use crate::codegen::{Assembler, PhysReg};
use crate::x86::X86;
use crate::x86::format::{Opcode, Scalar};
use crate::x86::inst::Width::{Bits32, Bits64};
use crate::x86::inst::{Arithmetic, Memory, Place};
use crate::x86::registers::{code, xmm};

/// Any operation may overwrite it.
pub(super) const SCRATCH: PhysReg = xmm(0);
/// Only a multiplication overwrites it.
pub(super) const WORK: PhysReg = xmm(1);

const LOAD: Opcode = Opcode::new(0x0f10);
const STORE: Opcode = Opcode::new(0x0f11);
const LOAD_HALF: Opcode = Opcode::new(0x0f7e).after(0xf3);
const STORE_HALF: Opcode = Opcode::packed(0xd6);
const AND: Opcode = Opcode::packed(0xdb);
const AND_NOT: Opcode = Opcode::packed(0xdf);
const OR: Opcode = Opcode::packed(0xeb);
const XOR: Opcode = Opcode::packed(0xef);
const MULTIPLY_EVEN: Opcode = Opcode::packed(0xf4);
const PACK_SIGNED_WORDS: Opcode = Opcode::packed(0x6b);
const PACK_SIGNED_HALVES: Opcode = Opcode::packed(0x63);
const TAKE_SIGNS: Opcode = Opcode::packed(0xd7);
const SHUFFLE_QUARTERS: Opcode = Opcode::new(0x3a00).after(0x66);
const TAKE_HALF: Opcode = Opcode::new(0x3a39).after(0x66);
const CLEAR_UPPER_HALVES: [u8; 3] = [0xc5, 0xf8, 0x77];

// The last bytes of opcodes, for elements of 1, 2, 4 and 8 bytes. Those of the last two lists follow `0F 38`.
const ADD: &[u8] = &[0xfc, 0xfd, 0xfe, 0xd4];
const SUBTRACT: &[u8] = &[0xf8, 0xf9, 0xfa, 0xfb];
const EQUAL: &[u8] = &[0x74, 0x75, 0x76];
const GREATER: &[u8] = &[0x64, 0x65, 0x66];
const INTERLEAVE_LOW: &[u8] = &[0x60, 0x61, 0x62];
const BROADCAST: &[u8] = &[0x78, 0x79, 0x58, 0x59];
const EXTEND_SIGN: &[u8] = &[0x20, 0x23, 0x25];

/// What turns the opcode of an extension with signs into that of one with zeros.
const WITH_ZEROS: u8 = 0x10;
/// As the order of a shuffle, brings elements 0 and 2 to the front.
const EVEN_FIRST: u8 = 0b00_00_10_00;

fn sized(opcodes: &[u8], bytes: u32) -> u8 {
    opcodes[bytes.ilog2() as usize]
}

/// An instruction that only AVX2 has here.
fn newer(last: u8) -> Opcode {
    Opcode::new(0x3800 | u16::from(last)).after(0x66)
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extension {
    Sse2,
    Avx2,
}

impl Extension {
    pub(super) fn bytes(self) -> u32 {
        if self == Self::Sse2 { 16 } else { 32 }
    }
}

pub(super) struct Vectors<'a, 'b> {
    pub(super) assembler: &'a mut Assembler<'b, X86>,
    pub(super) extension: Extension,
}

impl Vectors<'_, '_> {
    /// Those that values may have, the last to be used first.
    pub(super) fn registers(&self) -> Vec<PhysReg> {
        (2..if self.assembler.backend().cpu.is_64_bit() { 16 } else { 8 }).rev().map(xmm).collect()
    }

    /// Code in SSE2 is slow while the upper halves are in use.
    pub(super) fn leave(&mut self) {
        if self.has_avx2() {
            self.assembler.put(&CLEAR_UPPER_HALVES);
        }
    }

    /// Fills the low end of a register, and clears the rest.
    pub(super) fn load(&mut self, dst: PhysReg, from: Memory, bytes: u32) -> Option<()> {
        self.transfer([Opcode::TO_XMM, LOAD_HALF, LOAD], dst, from, bytes)
    }

    pub(super) fn store(&mut self, src: PhysReg, to: Memory, bytes: u32) -> Option<()> {
        self.transfer([Opcode::FROM_XMM, STORE_HALF, STORE], src, to, bytes)
    }

    /// Gives every element the first bytes of a cell.
    pub(super) fn broadcast(&mut self, dst: PhysReg, from: Memory, bytes: u32) {
        if self.has_avx2() {
            return self.unary(newer(sized(BROADCAST, bytes)), dst, from, &[]);
        }
        self.unary(if bytes == 8 { LOAD_HALF } else { Opcode::TO_XMM }, dst, from, &[]);
        for size in [1, 2].into_iter().filter(|&size| size >= bytes) {
            self.binary(Opcode::packed(sized(INTERLEAVE_LOW, size)), [dst; 3]);
        }
        self.unary(Opcode::SHUFFLE_WORDS, dst, dst, &[if bytes == 8 { 0b01_00_01_00 } else { 0 }]);
    }

    pub(super) fn copy(&mut self, dst: PhysReg, src: PhysReg) {
        if dst != src {
            self.unary(Opcode::MOVE_PACKED, dst, src, &[]);
        }
    }

    pub(super) fn clear(&mut self, dst: PhysReg) {
        self.binary(XOR, [dst; 3]);
    }

    pub(super) fn fill_with_ones(&mut self, dst: PhysReg) {
        self.binary(Opcode::packed(sized(EQUAL, 4)), [dst; 3]);
    }

    pub(super) fn integer(&mut self, op: BinaryOp, bytes: u32, registers: [PhysReg; 3]) -> Option<()> {
        let opcode = match (op, bytes) {
            (BinaryOp::Add, _) => Opcode::packed(sized(ADD, bytes)),
            (BinaryOp::Subtract, _) => Opcode::packed(sized(SUBTRACT, bytes)),
            (BinaryOp::And, _) => AND,
            (BinaryOp::Or, _) => OR,
            (BinaryOp::Xor, _) => XOR,
            (BinaryOp::Multiply, 2) => Opcode::packed(0xd5),
            (BinaryOp::Multiply, 4) if self.has_avx2() => newer(0x40),
            (BinaryOp::Multiply, 4) => {
                self.multiply_in_pairs(registers);
                return Some(());
            }
            _ => return None,
        };
        self.binary(opcode, registers);
        Some(())
    }

    /// SSE2 multiplies only elements 0 and 2.
    fn multiply_in_pairs(&mut self, [dst, x, y]: [PhysReg; 3]) {
        for (odd, factor) in [(SCRATCH, x), (WORK, y)] {
            self.unary(Opcode::SHUFFLE_WORDS, odd, factor, &[0b11_11_01_01]);
        }
        for registers in [[dst, x, y], [SCRATCH, SCRATCH, WORK]] {
            self.binary(MULTIPLY_EVEN, registers);
            self.unary(Opcode::SHUFFLE_WORDS, registers[0], registers[0], &[EVEN_FIRST]);
        }
        self.binary(Opcode::packed(sized(INTERLEAVE_LOW, 4)), [dst, dst, SCRATCH]);
    }

    pub(super) fn shift(&mut self, op: BinaryOp, bytes: u32, registers: [PhysReg; 2], count: u32) -> Option<()> {
        let kind = match (op, bytes) {
            (BinaryOp::ShiftLeft, 2..) => 6,
            (BinaryOp::ShiftRight, 2 | 4) => 4,
            (BinaryOp::ShiftRightUnsigned, 2..) => 2,
            _ => return None,
        };
        self.shift_by_kind(kind, bytes, registers, count);
        Some(())
    }

    fn shift_by_kind(&mut self, kind: u8, bytes: u32, [dst, mut src]: [PhysReg; 2], count: u32) {
        let mut opcode = Opcode::packed(0x70 + bytes.ilog2() as u8);
        if self.has_avx2() {
            opcode = opcode.with_vex(code(dst), true);
        } else {
            self.copy(dst, std::mem::replace(&mut src, dst));
        }
        self.assembler.group(opcode, kind, Bits32, src, &[count as u8]);
    }

    /// Extends the sign of the lower size through elements of the upper one.
    pub(super) fn extend_sign(&mut self, sizes: Range<u32>, [dst, src]: [PhysReg; 2]) -> Option<()> {
        if sizes.is_empty() {
            self.copy(dst, src);
            return Some(());
        }
        let count = 8 * sizes.len() as u32;
        self.shift(BinaryOp::ShiftLeft, sizes.end, [dst, src], count)?;
        self.shift(BinaryOp::ShiftRight, sizes.end, [dst, dst], count)
    }

    /// Spreads the elements at the low end from the lower size to the upper.
    pub(super) fn widen(&mut self, register: PhysReg, is_signed: bool, sizes: Range<u32>) {
        for size in [1, 2, 4].into_iter().filter(|size| sizes.contains(size)) {
            if self.has_avx2() {
                let last = sized(EXTEND_SIGN, size) + if is_signed { 0 } else { WITH_ZEROS };
                self.unary(newer(last), register, register, &[]);
                continue;
            }
            self.clear(SCRATCH);
            if is_signed {
                self.binary(Opcode::packed(sized(GREATER, size)), [SCRATCH, SCRATCH, register]);
            }
            self.binary(Opcode::packed(sized(INTERLEAVE_LOW, size)), [register, register, SCRATCH]);
        }
    }

    /// Cuts the elements from the upper size to the lower, and packs them into the low end.
    pub(super) fn narrow(&mut self, register: PhysReg, sizes: Range<u32>) {
        for size in [4, 2, 1].into_iter().filter(|size| sizes.contains(size)) {
            if size == 4 {
                self.unary(Opcode::SHUFFLE_WORDS, register, register, &[EVEN_FIRST]);
            } else {
                // Packing saturates, so the elements must fit already.
                self.extend_sign(size..2 * size, [register; 2]).expect("both sizes can be shifted");
                self.binary(if size == 2 { PACK_SIGNED_WORDS } else { PACK_SIGNED_HALVES }, [register; 3]);
            }
            // Each half of the register has packed its own.
            if self.has_avx2() {
                let (opcode, width) = (SHUFFLE_QUARTERS.with_vex(0, true), Bits64);
                self.assembler.reg_rm_immediate(opcode, width, register.into(), register.into(), &[EVEN_FIRST]);
            }
        }
    }

    /// Brings to the low end what is so many bytes above it.
    pub(super) fn move_down(&mut self, [dst, src]: [PhysReg; 2], bytes: u32) {
        if bytes == 16 {
            self.assembler.reg_rm_immediate(TAKE_HALF.with_vex(0, true), Bits32, src.into(), dst.into(), &[1]);
        } else {
            self.unary(Opcode::SHUFFLE_WORDS, dst, src, &[if bytes == 8 { 0b11_10 } else { 1 }]);
        }
    }

    /// Gives ones in the elements for which it holds.
    pub(super) fn compare(&mut self, condition: Condition, bytes: u32, [dst, x, y]: [PhysReg; 3]) -> Option<()> {
        let (opcodes, registers) = match condition {
            Condition::Equal => (EQUAL, [dst, x, y]),
            Condition::Greater => (GREATER, [dst, x, y]),
            Condition::Less => (GREATER, [dst, y, x]),
            _ => return None,
        };
        self.binary(Opcode::packed(sized(opcodes, bytes)), registers);
        Some(())
    }

    pub(super) fn select(&mut self, dst: PhysReg, mask: PhysReg, [then, otherwise]: [PhysReg; 2]) {
        self.binary(AND, [dst, mask, then]);
        self.binary(AND_NOT, [SCRATCH, mask, otherwise]);
        self.binary(OR, [dst, dst, SCRATCH]);
    }

    /// Gives `found` a bit for each byte of `mask` that has ones, or that has none. The flags tell if it is zero.
    pub(super) fn find(&mut self, found: PhysReg, mask: PhysReg, wants_ones: bool) {
        self.unary(TAKE_SIGNS, found, mask, &[]);
        let all = u32::MAX >> (32 - self.extension.bytes());
        self.assembler.immediate(Arithmetic::Xor, Bits32, found, if wants_ones { 0 } else { all.cast_signed() });
    }

    pub(super) fn float(&mut self, op: Scalar, ty: Type, registers: [PhysReg; 3]) {
        self.binary(Opcode::floats(op, ty), registers);
    }

    pub(super) fn square_root(&mut self, ty: Type, [dst, src]: [PhysReg; 2]) {
        self.unary(Opcode::floats(Scalar::SquareRoot, ty), dst, src, &[]);
    }

    pub(super) fn convert(&mut self, [to, from]: [Type; 2], [dst, src]: [PhysReg; 2]) -> Option<()> {
        let opcode = match (to, from) {
            (Type::F32, Type::I32) => Opcode::new(0x0f5b),
            (Type::F64, Type::I32) => Opcode::new(0x0fe6).after(0xf3),
            (_, Type::F32 | Type::F64) if to != from => Opcode::floats(Scalar::ToOtherWidth, from),
            _ => return None,
        };
        self.unary(opcode, dst, src, &[]);
        Some(())
    }

    /// The opcodes move 4 bytes, 8, and a whole register.
    fn transfer(&mut self, opcodes: [Opcode; 3], register: PhysReg, memory: Memory, bytes: u32) -> Option<()> {
        let opcode = opcodes[(bytes.ilog2().checked_sub(2)? as usize).min(2)];
        let opcode = if self.has_avx2() { opcode.with_vex(0, bytes == 32) } else { opcode };
        self.assembler.reg_rm(opcode, Bits32, register, memory);
        Some(())
    }

    fn unary(&mut self, opcode: Opcode, dst: PhysReg, src: impl Into<Place>, immediate: &[u8]) {
        let opcode = if self.has_avx2() { opcode.with_vex(0, true) } else { opcode };
        self.assembler.reg_rm_immediate(opcode, Bits32, dst.into(), src.into(), immediate);
    }

    fn binary(&mut self, mut opcode: Opcode, [dst, x, y]: [PhysReg; 3]) {
        if self.has_avx2() {
            opcode = opcode.with_vex(code(x), true);
        } else {
            self.copy(dst, x);
        }
        self.assembler.reg_rm(opcode, Bits32, dst, y);
    }

    fn has_avx2(&self) -> bool {
        self.extension == Extension::Avx2
    }
}
