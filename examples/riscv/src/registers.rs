//! The registers, and their roles in the ILP32 calling convention (RISC-V ELF psABI, chapters 1 and 2).

use cortado::ir::Type;
use cortado::targets::codegen::{Abi, Argument, Arguments, Machine, PhysReg};

use crate::relocations::ADDRESS_32;

pub(crate) const ZERO: PhysReg = PhysReg::new(0);
pub(crate) const RA: PhysReg = PhysReg::new(1);
pub(crate) const SP: PhysReg = PhysReg::new(2);
/// `tp` holds the thread's context.
pub(crate) const CONTEXT: PhysReg = PhysReg::new(4);
/// `t0` is kept for the encoder.
pub(crate) const SCRATCH: PhysReg = PhysReg::new(5);

pub(crate) const NAMES: [&str; 32] = [
    "zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1", "a0", "a1", "a2", "a3", "a4", "a5", "a6", "a7", "s2",
    "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6",
];

/// `a0` to `a7`.
pub(crate) const fn a(index: u8) -> PhysReg {
    PhysReg::new(10 + index)
}

pub(crate) fn ilp32() -> Abi {
    let integer_arguments: Vec<PhysReg> = (0..8).map(a).collect();
    let temporaries = [6, 7, 28, 29, 30, 31].map(PhysReg::new);
    let callee_saved: Vec<PhysReg> = (8..=9).chain(18..=27).map(PhysReg::new).collect();
    let allocated = [&integer_arguments[..], &temporaries, &callee_saved].concat();
    Abi {
        machine: Machine::new(&allocated, &[], callee_saved.iter().copied().collect()),
        stack_pointer: SP,
        callee_saved,
        allocated_link: None,
        integer_arguments,
        float_arguments: Vec::new(),
        integer_results: [a(0), a(1)],
        float_result: a(0),
        wide_alignment: 8,
        stack_alignment: 16,
        linkage_bytes: 0,
        return_address: -4,
        fast_alignment: 4,
        table_relocation: ADDRESS_32,
    }
}

/// An `i64` takes any two registers, or the last one and the stack. It is aligned only if all of it is on the stack.
pub(crate) fn place_arguments(abi: &Abi, types: &[Type]) -> Arguments {
    let (mut free, mut arguments) = (abi.integer_arguments.iter(), Arguments::default());
    for &ty in types {
        let words = if ty == Type::I64 { 2 } else { 1 };
        if free.len() == 0 {
            arguments.stack_bytes = arguments.stack_bytes.next_multiple_of(4 * words);
        }
        for _ in 0..words {
            let register = free.next().copied();
            arguments.places.push(register.map_or(Argument::Stack(arguments.stack_bytes), Argument::Register));
            arguments.stack_bytes += if register.is_none() { 4 } else { 0 };
        }
    }
    arguments
}
