//! The registers, and their roles in the o32 calling convention.
//!
//! General registers have their hardware numbers, and `f0` to `f31` follow them, as in DWARF. Only
//! the even float registers are named, so the code is right whether the FPU pairs them or not.

use super::encode::ADDRESS_32;
use crate::codegen::{Abi, Machine, PhysReg, Reg};

/// Always zero. It also fills the operands that an instruction does not have.
pub(super) const ZERO: Reg = Reg::Physical(gpr(0));
/// Scratch, for the encoder.
pub(super) const AT: Reg = Reg::Physical(gpr(1));
pub(super) const V0: Reg = Reg::Physical(gpr(2));
pub(super) const A0: Reg = Reg::Physical(gpr(4));
pub(super) const A1: Reg = Reg::Physical(gpr(5));
pub(super) const A2: Reg = Reg::Physical(gpr(6));
pub(super) const A3: Reg = Reg::Physical(gpr(7));
/// Where position-independent C expects its own address.
pub(super) const T9: Reg = Reg::Physical(gpr(25));
pub(super) const SP: Reg = Reg::Physical(gpr(29));
/// The thread's context.
pub(super) const CONTEXT: Reg = Reg::Physical(gpr(30));
pub(super) const RA: Reg = Reg::Physical(gpr(31));

pub(super) const NAMES: [&str; 32] = [
    "zero", "at", "v0", "v1", "a0", "a1", "a2", "a3", "t0", "t1", "t2", "t3", "t4", "t5", "t6", "t7", "s0", "s1", "s2",
    "s3", "s4", "s5", "s6", "s7", "t8", "t9", "k0", "k1", "gp", "sp", "s8", "ra",
];

pub(super) const fn gpr(number: u8) -> PhysReg {
    PhysReg::new(number)
}

pub(super) const fn fpr(number: u8) -> PhysReg {
    PhysReg::new(32 + number)
}

pub(super) fn is_float(register: PhysReg) -> bool {
    register >= fpr(0)
}

pub(super) fn o32(has_fpu: bool) -> Abi {
    let floats = |numbers: &[u8]| numbers.iter().copied().filter(|_| has_fpu).map(fpr).collect::<Vec<_>>();
    // No call or return reads a temporary, so one is most often free to be written in a delay slot.
    let integers: Vec<PhysReg> = (8..=15).chain([24, 25, 3, 2, 7, 6, 5, 4]).chain(16..=23).map(gpr).collect();
    let saved_floats = floats(&[20, 22, 24, 26, 28, 30]);
    let all_floats = [floats(&[4, 6, 8, 10, 16, 18, 2, 0, 14, 12]), saved_floats.clone()].concat();
    let callee_saved: Vec<PhysReg> = (16..=23).map(gpr).chain(saved_floats).collect();
    Abi {
        machine: Machine::new(&integers, &all_floats, callee_saved.iter().copied().collect()),
        stack_pointer: SP.physical(),
        callee_saved,
        allocated_link: None,
        integer_arguments: (4..=7).map(gpr).collect(),
        float_arguments: floats(&[12, 14]),
        integer_results: [gpr(2), gpr(3)],
        float_result: fpr(0),
        wide_alignment: 8,
        stack_alignment: 8,
        linkage_bytes: 0,
        // The floats are saved just below it, and need their alignment.
        return_address: if has_fpu { -8 } else { -4 },
        fast_alignment: 4,
        table_relocation: ADDRESS_32,
    }
}
