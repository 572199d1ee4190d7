//! The registers, and the System V calling convention.
//!
//! General registers have their hardware numbers, and `f0` to `f31` follow them, as in DWARF.

use super::format::ADDRESS_32;
use crate::codegen::{Abi, Machine, PhysReg};

/// Scratch. It is never allocated, because an address reads it as zero.
pub(super) const R0: PhysReg = gpr(0);
pub(super) const SP: PhysReg = gpr(1);
/// Scratch, for the upper half of an address.
pub(super) const R12: PhysReg = gpr(12);
/// The thread's context. It is the lowest callee-saved register, so that `lmw` leaves it alone.
pub(super) const CONTEXT: PhysReg = gpr(14);
/// The DWARF number of the link register.
pub(super) const LINK_REGISTER: u16 = 65;

pub(super) const fn gpr(number: u8) -> PhysReg {
    PhysReg::new(number)
}

pub(super) const fn fpr(number: u8) -> PhysReg {
    PhysReg::new(32 + number)
}

pub(super) fn is_float(register: PhysReg) -> bool {
    register >= fpr(0)
}

pub(super) fn system_v(has_float_unit: bool) -> Abi {
    let exists = |&register: &PhysReg| has_float_unit || !is_float(register);
    // Callee-saved registers are taken from the top down, because `stmw` saves up to r31.
    let integers: Vec<PhysReg> = (3..=11).chain((15..=31).rev()).map(gpr).collect();
    let floats: Vec<PhysReg> = (0..=13).chain((14..=31).rev()).map(fpr).filter(exists).collect();
    let callee_saved: Vec<PhysReg> = (15..=31).map(gpr).chain((14..=31).map(fpr)).filter(exists).collect();
    Abi {
        machine: Machine::new(&integers, &floats, callee_saved.iter().copied().collect()),
        stack_pointer: SP,
        callee_saved,
        allocated_link: None,
        integer_arguments: (3..=10).map(gpr).collect(),
        float_arguments: (1..=8).map(fpr).collect(),
        integer_results: [gpr(3), gpr(4)],
        float_result: fpr(1),
        wide_alignment: 8,
        stack_alignment: 16,
        linkage_bytes: 8,
        return_address: 4,
        fast_alignment: 4,
        table_relocation: ADDRESS_32,
    }
}
