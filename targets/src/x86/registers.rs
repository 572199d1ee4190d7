//! The registers, and the System V calling conventions.
//!
//! General registers have their hardware numbers, and `xmm0` to `xmm15` follow them.

use super::format::Relocations;
use crate::codegen::{Abi, Machine, PhysReg, RegSet};

pub(super) const AX: PhysReg = PhysReg::new(0);
pub(super) const CX: PhysReg = PhysReg::new(1);
pub(super) const DX: PhysReg = PhysReg::new(2);
pub(super) const BX: PhysReg = PhysReg::new(3);
pub(super) const SP: PhysReg = PhysReg::new(4);
pub(super) const BP: PhysReg = PhysReg::new(5);
pub(super) const SI: PhysReg = PhysReg::new(6);
pub(super) const DI: PhysReg = PhysReg::new(7);
pub(super) const R8: PhysReg = PhysReg::new(8);
pub(super) const R9: PhysReg = PhysReg::new(9);
pub(super) const R10: PhysReg = PhysReg::new(10);
pub(super) const R11: PhysReg = PhysReg::new(11);

/// Those whose low byte has a name in 32-bit mode.
pub(super) const BYTE_REGISTERS: RegSet = RegSet::EMPTY.with(AX).with(CX).with(DX).with(BX);

const FIRST_XMM: u8 = 16;

pub(super) const fn xmm(number: u8) -> PhysReg {
    PhysReg::new(FIRST_XMM + number)
}

pub(super) fn is_float(register: PhysReg) -> bool {
    register.number() >= FIRST_XMM
}

/// The four bits that name a register in an instruction.
pub(super) fn code(register: PhysReg) -> u8 {
    register.number() % FIRST_XMM
}

/// System V AMD64 ABI, figure 3.36.
pub(super) fn dwarf_number_64(register: PhysReg) -> u16 {
    match register.index() {
        number @ 0..8 => [0, 2, 1, 3, 7, 6, 4, 5][number],
        number => number as u16 + u16::from(is_float(register)),
    }
}

/// System V Intel386 ABI, table 2.14.
pub(super) fn dwarf_number_32(register: PhysReg) -> u16 {
    u16::from(code(register)) + if is_float(register) { 21 } else { 0 }
}

/// Every argument is on the stack.
pub(super) fn system_v_32() -> Abi {
    let floats: Vec<PhysReg> = (FIRST_XMM..FIRST_XMM + 8).map(PhysReg::new).collect();
    let callee_saved = vec![BX, BP, SI, DI];
    Abi {
        machine: Machine::new(&[AX, CX, DX, SI, DI, BX, BP], &floats, callee_saved.iter().copied().collect()),
        callee_saved,
        integer_arguments: Vec::new(),
        float_arguments: Vec::new(),
        wide_alignment: 4,
        return_address: -4,
        table_relocation: Relocations::OF_32_BITS.absolute,
        ..system_v_64()
    }
}

/// What gcc also gives to static functions: three registers for integers, and three for floats if they are real.
pub(super) fn private_32(has_sse: bool) -> Abi {
    let float_arguments = (FIRST_XMM..FIRST_XMM + 3).filter(|_| has_sse).map(PhysReg::new).collect();
    Abi { integer_arguments: vec![AX, DX, CX], float_arguments, ..system_v_32() }
}

pub(super) fn system_v_64() -> Abi {
    let [r12, r13, r14, r15] = [12, 13, 14, 15].map(PhysReg::new);
    // The first eight need no prefix. As bases, r12 and r13 cost a byte more than the others.
    let integers = [AX, CX, DX, SI, DI, R8, R9, R10, R11, BX, BP, r14, r15, r12, r13];
    let floats: Vec<PhysReg> = (FIRST_XMM..FIRST_XMM + 16).map(PhysReg::new).collect();
    let callee_saved = vec![BX, BP, r12, r13, r14, r15];
    Abi {
        machine: Machine::new(&integers, &floats, callee_saved.iter().copied().collect()),
        stack_pointer: SP,
        callee_saved,
        allocated_link: None,
        integer_arguments: vec![DI, SI, DX, CX, R8, R9],
        float_arguments: floats[..8].to_vec(),
        integer_results: [AX, DX],
        float_result: floats[0],
        wide_alignment: 8,
        stack_alignment: 16,
        linkage_bytes: 0,
        return_address: -8,
        fast_alignment: 16,
        table_relocation: Relocations::OF_64_BITS.absolute,
    }
}
