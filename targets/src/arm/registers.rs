//! The registers, and the Procedure Call Standard (AAPCS).
//!
//! Core registers have their hardware numbers, and `d0` to `d15` follow them. An `f32` takes a whole
//! one of those, and lies in its lower half. No register is kept for scratch.

use cortado_ir::{DataLayout, Type};

use super::format::{ABSOLUTE_32, InstructionSet};
use crate::codegen::{Abi, Argument, Arguments, Machine, PhysReg, RegSet};

/// The thread's context.
pub(super) const CONTEXT: PhysReg = core(9);
pub(super) const IP: PhysReg = core(12);
pub(super) const SP: PhysReg = core(13);
pub(super) const LR: PhysReg = core(14);
pub(super) const PC: PhysReg = core(15);

pub(super) const fn core(number: u8) -> PhysReg {
    PhysReg::new(number)
}

pub(super) const fn double(number: u8) -> PhysReg {
    PhysReg::new(16 + number)
}

pub(super) fn is_float(register: PhysReg) -> bool {
    register >= double(0)
}

pub(super) fn dwarf_number(register: PhysReg) -> u16 {
    const D0: u16 = 256;
    u16::from(register.number() % 16) + if is_float(register) { D0 } else { 0 }
}

/// The base standard, or its variant that passes floats in VFP registers.
pub(super) fn aapcs(set: InstructionSet, has_vfp: bool) -> Abi {
    let doubles = |numbers: std::ops::Range<u8>| numbers.filter(|_| has_vfp).map(double);
    let kept = [4, 5, 6, 7, 8, 10, 11].map(core);
    let mut integers: Vec<PhysReg> = (0..4).map(core).chain([IP, LR]).chain(kept).collect();
    // Few of Thumb's 16-bit instructions can name these.
    let dear: RegSet = (8..15).map(core).filter(|_| set == InstructionSet::Thumb).collect();
    integers.sort_by_key(|&register| dear.contains(register));
    let floats: Vec<PhysReg> = doubles(0..16).collect();
    // The core registers come last, so that one `push` takes them and the return address.
    let callee_saved: Vec<PhysReg> = doubles(8..16).chain(kept).collect();
    Abi {
        machine: Machine::new(&integers, &floats, callee_saved.iter().copied().chain([LR]).collect()).with_dear(dear),
        stack_pointer: SP,
        callee_saved,
        allocated_link: Some(LR),
        integer_arguments: (0..4).map(core).collect(),
        float_arguments: doubles(0..8).collect(),
        integer_results: [core(0), core(1)],
        float_result: double(0),
        wide_alignment: 8,
        stack_alignment: 8,
        linkage_bytes: 0,
        return_address: -4,
        fast_alignment: 4,
        table_relocation: ABSOLUTE_32,
    }
}

/// An `f32` *back-fills* the half that an earlier one left free, until a float has gone on the
/// stack (AAPCS, rules C.1.vfp and C.2.vfp). The other arguments are placed in order.
pub(super) fn arguments(abi: &Abi, layout: DataLayout, types: &[Type]) -> Arguments {
    let (mut registers, mut free_half) = (abi.float_arguments.iter().copied(), None);
    let (mut in_order, mut back_filled, mut place) = (Vec::new(), Vec::new(), 0);
    for &ty in types {
        if let Some(register) = free_half.take_if(|_| ty == Type::F32) {
            back_filled.push((place, Argument::UpperHalf(register)));
        } else {
            in_order.push(ty);
            if ty.is_float() {
                free_half = registers.next().and_then(|register| free_half.or((ty == Type::F32).then_some(register)));
            }
        }
        place += if ty == Type::I64 { 2 } else { 1 };
    }
    let mut arguments = abi.arguments_in_order(layout, &in_order);
    back_filled.into_iter().for_each(|(place, argument)| arguments.places.insert(place, argument));
    arguments
}

#[cfg(test)]
mod tests {
    use Argument::{Register, Stack, UpperHalf};
    use Type::{F32, F64, I32, I64};

    use super::*;

    fn places(types: &[Type]) -> Vec<Argument> {
        arguments(&aapcs(InstructionSet::A32, true), DataLayout::bits32(cortado_ir::Endian::Little), types).places
    }

    #[test]
    fn a_single_fills_the_half_that_a_double_skipped() {
        let [r0, r2, r3] = [0, 2, 3].map(|number| Register(core(number)));
        let [d0, d1, d2] = [0, 1, 2].map(|number| Register(double(number)));
        assert_eq!(places(&[F32, I32, F64, I64, F32, F32]), [d0, r0, d1, r2, r3, UpperHalf(double(0)), d2]);
    }

    #[test]
    fn back_filling_ends_once_a_float_is_on_the_stack() {
        assert_eq!(places(&[F32, F64, F64, F64, F64, F64, F64, F64, F32])[8..], [UpperHalf(double(0))]);
        assert_eq!(places(&[F32, F64, F64, F64, F64, F64, F64, F64, F64, F32])[8..], [Stack(0), Stack(8)]);
    }
}
