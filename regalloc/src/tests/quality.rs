//! Shapes of code that must come out well, not merely right.

use super::*;

/// Ends the loop that [`open_loop`] began with a latch, and adds an exit that reads `live_out`.
fn close_loop(program: &mut Program, counter: VirtualReg, live_out: &[VirtualReg]) {
    let next = program.integer();
    program.plain(&[read(counter), Operand::output(next, Constraint::Tied(0))]);
    let latch = program.blocks.len();
    program.branch(&[latch, latch + 1]);
    program.begin(99.0, &[]);
    program.jump(1, &[next]);
    program.begin(1.0, &[]);
    live_out.iter().for_each(|&value| _ = program.plain(&[read(value)]));
    program.plain(&[]);
}

/// Ends the entry block and starts block 1, a loop header. Returns the loop's counter.
fn open_loop(program: &mut Program) -> VirtualReg {
    let (first, counter) = (program.define(), program.integer());
    program.jump(1, &[first]);
    program.begin(100.0, &[counter]);
    counter
}

fn define_many(program: &mut Program, count: usize) -> Vec<VirtualReg> {
    (0..count).map(|_| program.define()).collect()
}

#[test]
fn values_that_a_loop_does_not_use_are_spilled_outside_it() {
    let mut program = Program::new();
    let invariant = program.define();
    let idle = define_many(&mut program, 5);
    let counter = open_loop(&mut program);
    program.plain(&[read(invariant)]);
    let temporaries = define_many(&mut program, 2);
    program.plain(&[read(temporaries[0]), read(temporaries[1])]);
    close_loop(&mut program, counter, &idle);
    let allocation = program.allocate_checked(&machine(4, 4));
    assert_eq!(program.edits_in(&allocation, 1..3), []);
}

#[test]
fn a_loop_with_a_call_gets_the_callee_saved_registers() {
    let (mut program, machine) = (Program::new(), machine(6, 4));
    let idle = define_many(&mut program, 2);
    program.call(&machine, &[]);
    let invariant = program.define();
    let counter = open_loop(&mut program);
    program.plain(&[read(invariant)]);
    program.call(&machine, &[]);
    close_loop(&mut program, counter, &idle);
    assert_eq!(program.edits_in(&program.allocate_checked(&machine), 1..3), []);
}

#[test]
fn a_cold_call_costs_the_hot_path_nothing() {
    let (mut program, machine) = (Program::new(), machine(6, 4));
    let invariant = program.define();
    let counter = open_loop(&mut program);
    program.plain(&[read(invariant)]);
    program.branch(&[2, 6]);
    program.begin(100.0, &[]);
    program.jump(3, &[]);
    program.begin(100.0, &[]);
    close_loop(&mut program, counter, &[]);
    program.begin(0.1, &[]);
    program.call(&machine, &[]);
    program.jump(3, &[]);
    let allocation = program.allocate_checked(&machine);
    assert_eq!(program.edits_in(&allocation, 0..6), []);
    assert_eq!(allocation.used_callee_saved(), RegSet::EMPTY);
}

#[test]
fn a_call_in_one_arm_leaves_the_other_arm_alone() {
    let (mut program, machine) = (Program::new(), machine(4, 4));
    let counter = open_loop(&mut program);
    program.branch(&[2, 3]);
    program.begin(30.0, &[]);
    program.call(&machine, &[]);
    program.jump(4, &[]);
    program.begin(70.0, &[]);
    program.jump(4, &[]);
    program.begin(100.0, &[]);
    close_loop(&mut program, counter, &[]);
    assert_eq!(program.edits_in(&program.allocate_checked(&machine), [1, 3, 4, 5]), []);
}

#[test]
fn a_value_is_stored_once_and_its_slot_is_reused() {
    let (mut program, machine) = (Program::new(), machine(2, 2));
    for _ in 0..2 {
        let value = program.define();
        for _ in 0..3 {
            program.call(&machine, &[]);
            program.plain(&[read(value)]);
        }
    }
    let allocation = program.allocate_checked(&machine);
    let edits = program.edits_in(&allocation, [0]);
    assert_eq!(edits.iter().filter(|edit| matches!(edit, Edit::Spill { .. })).count(), 2);
    assert_eq!((edits.len(), allocation.slots().len()), (8, 1));
}

#[test]
fn a_constant_is_remade_instead_of_spilled() {
    let (mut program, machine) = (Program::new(), machine(2, 2));
    let value = program.integer();
    let inst = program.push(InstKind::Constant, &[write(value)], RegSet::EMPTY);
    program.call(&machine, &[]);
    program.call(&machine, &[Operand::input(value, Constraint::Fixed(reg(1)))]);
    let allocation = program.allocate_checked(&machine);
    assert!(allocation.is_omitted(inst));
    assert_eq!(program.edits_in(&allocation, [0]), [Edit::Rematerialize { inst, to: reg(1) }]);
}

#[test]
fn hints_carry_a_value_from_its_argument_register_to_the_result() {
    let mut program = Program::new();
    let [argument, copy, doubled] = std::array::from_fn(|_| program.integer());
    program.push(InstKind::Entry, &[Operand::output(argument, Constraint::Fixed(reg(2)))], RegSet::EMPTY);
    program.push(InstKind::Copy, &[write(copy), read(argument)], RegSet::EMPTY);
    program.plain(&[read(copy), read(copy), Operand::output(doubled, Constraint::Tied(0))]);
    program.plain(&[Operand::input(doubled, Constraint::Fixed(reg(2)))]);
    assert_eq!(program.edits_in(&program.allocate_checked(&machine(4, 4)), [0]), []);
}

#[test]
fn a_memory_operand_is_not_reloaded() {
    let (mut program, machine) = (Program::new(), machine(2, 2));
    let value = program.define();
    program.call(&machine, &[]);
    let user = program.plain(&[Operand::input(value, Constraint::Anywhere)]);
    assert!(matches!(program.allocate_checked(&machine).operands(user), [Location::Slot(_)]));
}

#[test]
fn edits_grow_in_proportion_to_a_long_function() {
    const CALLS: usize = 3000;
    let (mut program, machine) = (Program::new(), machine(4, 3));
    let values = define_many(&mut program, 6);
    for index in 0..CALLS {
        program.call(&machine, &[]);
        program.plain(&[read(values[index % values.len()])]);
    }
    let allocation = program.allocate_checked(&machine);
    assert!(program.edits_in(&allocation, [0]).len() <= CALLS + values.len());
}

#[test]
fn an_argument_that_is_kept_and_passed_on_moves_once() {
    let (mut program, machine) = (Program::new(), machine(4, 2));
    let argument = program.integer();
    program.push(InstKind::Entry, &[Operand::output(argument, Constraint::Fixed(reg(0)))], RegSet::EMPTY);
    program.plain(&[Operand::late_input(argument, Constraint::Subset(machine.callee_saved()))]);
    program.call(&machine, &[Operand::input(argument, Constraint::Fixed(reg(0)))]);
    program.plain(&[read(argument)]);
    assert_eq!(program.edits_in(&program.allocate_checked(&machine), [0]), [Edit::Move { from: reg(0), to: reg(2) }]);
}

#[test]
fn the_busiest_value_gets_the_cheap_callee_saved_register() {
    let (mut program, machine) = (Program::new(), machine(3, 1).with_dear(RegSet::EMPTY.with(reg(2))));
    let [idle, busy] = [(); 2].map(|()| program.define());
    program.call(&machine, &[]);
    let readers = [busy, busy, busy, idle].map(|value| program.plain(&[read(value)]));
    let allocation = program.allocate_checked(&machine);
    let places = readers.map(|inst| allocation.operands(inst)[0]);
    assert_eq!(places, [1, 1, 1, 2].map(|number| Location::Register(reg(number))));
}
