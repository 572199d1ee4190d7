//! Leaves a test for null to the access that follows it, which faults. [`crate::null_traps`] then sends control where
//! the branch would have gone.
//!
//! The branch stays until the code is written, so the allocator sees both its edges. It is dropped only if the access is
//! the very next instruction: a fault then finds every register as the branch would have left it.

use cortado_ir::{Block, Condition, Function, Module, Op, Order, Terminator, Type, Value};
use cortado_regalloc::Block as MachineBlock;

use super::machine::{Action, MachineFunction};
use super::matching::has_side_effect;
use super::selector::own_register;
use super::{Backend, Reg};

/// Linux maps nothing in the first page. An access of eight bytes at one of these offsets is within it.
const FAULTING_OFFSETS: std::ops::RangeInclusive<i32> = 0..=4096 - 8;

/// A branch that leads to a throw if a reference is null.
struct NullTest {
    object: Value,
    /// The index of the other edge.
    passed: usize,
}

impl NullTest {
    fn ending(block: Block, function: &Function, module: &Module) -> Option<Self> {
        let Terminator::Branch { condition, edges } = &function.blocks[block].terminator else { return None };
        let comparison = function.defining_inst(*condition)?;
        let (Op::Compare(relation), &[object, other]) = (comparison.op, &comparison.operands[..]) else { return None };
        let passed = [Condition::NotEqual, Condition::Equal].into_iter().position(|it| it == relation)?;
        let is_for_null = function.type_of(object) == Type::Ref && function.constant(other) == Some(0);
        // A fault takes microseconds, which only a throw is rare enough to afford.
        (is_for_null && only_throws(edges[1 - passed].target, function, module)).then_some(Self { object, passed })
    }
}

fn only_throws(mut block: Block, function: &Function, module: &Module) -> bool {
    // An edge that has been split.
    if let (Terminator::Jump(edge), []) = (&function.blocks[block].terminator, &function.blocks[block].insts[..]) {
        block = edge.target;
    }
    let first_effect =
        function.blocks[block].insts.iter().map(|&inst| function.insts[inst].op).find(|&op| has_side_effect(op));
    matches!(first_effect, Some(Op::Call(callee)) if module.symbols[callee].attributes.no_return)
}

/// Moves a load from each tested object to just after its test.
pub(super) fn bring_loads_forward(function: &mut Function, module: &Module) {
    for block in function.order.clone() {
        let Some(NullTest { object, passed }) = NullTest::ending(block, function, module) else { continue };
        let next = function.blocks[block].terminator.edges()[passed].target;
        let insts = function.blocks[next].insts.iter().map(|&inst| &function.insts[inst]);
        let load = insts.take_while(|inst| !has_side_effect(inst.op)).position(|inst| {
            matches!(inst.op, Op::Load(access) if access.order == Order::Plain) && inst.operands[..] == [object]
        });
        if let Some(index @ 1..) = load {
            function.blocks[next].insts[..=index].rotate_right(1);
            function.displace(function.blocks[next].insts[0]);
        }
    }
}

/// Marks the branches whose next instruction accesses the object. Registers must not be allocated yet.
pub(super) fn mark<B: Backend>(backend: &B, function: &Function, module: &Module, machine: &mut MachineFunction<B>) {
    for (&block, index) in function.order.iter().zip(machine.blocks.keys().collect::<Vec<MachineBlock>>()) {
        let Some(NullTest { object, passed }) = NullTest::ending(block, function, module) else { continue };
        let next = machine.blocks[index].successors[passed];
        let access = match &machine.steps[machine.blocks[next].steps.start].action {
            Action::Own(inst) => backend.first_access(inst),
            Action::Branch(test) => backend.first_access_of_test(test),
            _ => None,
        };
        let faults = |(base, offset)| base == Reg::Virtual(own_register(object)) && FAULTING_OFFSETS.contains(&offset);
        machine.blocks[index].faults_in = access.is_some_and(faults).then_some(passed);
    }
}
