//! The allocator rejects malformed functions, and the checker rejects spoiled allocations.

use super::*;

#[test]
fn a_use_that_its_definition_does_not_dominate_is_an_error() {
    let mut program = Program::new();
    program.branch(&[1, 2]);
    program.begin(1.0, &[]);
    let value = program.define();
    program.begin(1.0, &[]);
    program.plain(&[read(value)]);
    assert_eq!(allocate(&program, &machine(2, 2)).unwrap_err(), Error::NotSsa(value));
}

#[test]
fn a_critical_edge_is_an_error() {
    let mut program = Program::new();
    program.branch(&[1, 1]);
    program.begin(1.0, &[]);
    program.plain(&[]);
    assert!(matches!(allocate(&program, &machine(2, 2)), Err(Error::InvalidBlock(..))));
}

#[test]
fn more_operands_than_registers_are_an_error() {
    let mut program = Program::new();
    let operands = [(); 3].map(|()| read(program.define()));
    let inst = program.plain(&operands);
    assert_eq!(allocate(&program, &machine(2, 2)).unwrap_err(), Error::OutOfRegisters(inst));
}

#[test]
fn two_values_in_one_fixed_register_are_an_error() {
    let mut program = Program::new();
    let operands = [(); 2].map(|()| Operand::input(program.define(), Constraint::Fixed(reg(0))));
    program.plain(&operands);
    assert!(matches!(allocate(&program, &machine(2, 2)), Err(Error::InvalidInstruction(2, _))));
}

/// Spoils the allocation of a reference that is spilled across a call, and returns the checker's complaint.
fn complaint(spoil: impl FnOnce(&mut Allocation)) -> String {
    let (mut program, machine) = (Program::new(), machine(2, 2));
    let object = program.values.push((RegClass::Integer, true));
    program.plain(&[write(object)]);
    program.call(&machine, &[]);
    program.plain(&[read(object)]);
    let mut allocation = program.allocate_checked(&machine);
    spoil(&mut allocation);
    check(&program, &machine, &allocation).unwrap_err().to_string()
}

#[test]
fn the_checker_sees_a_reload_from_an_unlisted_slot() {
    let complaint = complaint(|allocation| {
        allocation.roots = crate::allocation::PerInst::new();
        allocation.roots.close_until(3);
    });
    assert_eq!(complaint, "at instruction 2: Register(r0) should hold v0, but holds []");
}

#[test]
fn the_checker_sees_a_root_in_a_clobbered_register() {
    let complaint = complaint(|allocation| allocation.roots.items[0].location = Location::Register(reg(0)));
    assert_eq!(complaint, "at instruction 1: Register(r0) should hold v0, but holds []");
}

#[test]
fn the_checker_sees_an_operand_in_the_wrong_register() {
    let complaint = complaint(|allocation| allocation.operands.items[1] = Location::Register(reg(1)));
    assert_eq!(complaint, "at instruction 2: Register(r1) should hold v0, but holds []");
}
