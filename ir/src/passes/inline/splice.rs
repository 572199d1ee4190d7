//! Puts a copy of a callee's body in the place of one call.

use cranelift_entity::PrimaryMap;

use crate::bindings::Importer;
use crate::passes::copy::copy_blocks;
use crate::passes::stack_checks::is_stack_check;
use crate::{BindingData, Block, ControlFlow, Definition, Edge, Function, Holder, Op, Slot, Terminator};

/// Inlines the call at `index` in `block`.
///
/// The callee's stack check is dropped if the caller has one of its own, since they now share a frame.
pub(super) fn splice(caller: &mut Function, block: Block, index: usize, callee: &Function, has_stack_check: bool) {
    let after = caller.split_block(block, index + 1);
    let call = caller.blocks[block].insts.pop().map(|call| caller.insts[call].clone()).expect("the call is there");
    for &result in &call.results {
        caller.values[result].definition = Definition::Parameter(after);
        caller.blocks[after].parameters.push(result);
    }

    let slots: PrimaryMap<Slot, Slot> = callee.slots.values().map(|&slot| caller.slots.push(slot)).collect();

    let flow = ControlFlow::new(callee);
    let copies = copy_blocks(caller, callee, flow.reverse_post_order());
    let mut positions = Importer::new(callee, call.position, |caller: &mut Function, _, binding: BindingData| {
        let holder = match callee.simplest_holder(binding.holder) {
            Holder::Value(value) => copies.copy_of(value).map_or(Holder::Lost, Holder::Value),
            Holder::Slot(slot) => Holder::Slot(slots[slot]),
            holder => holder,
        };
        caller.bindings.add(binding.local, holder)
    });
    let is_cold = caller.blocks[block].cold;
    for copy in flow.reverse_post_order().iter().map(|block| copies.blocks[block]) {
        positions.block(caller, copy);
        let data = &mut caller.blocks[copy];
        data.cold |= is_cold;
        data.insts.retain(|&inst| !(has_stack_check && is_stack_check(&caller.insts[inst])));
        for &inst in &data.insts {
            if let Op::SlotAddress(slot) = &mut caller.insts[inst].op {
                *slot = slots[*slot];
            }
        }
        if let Terminator::Return(result) = data.terminator {
            data.terminator = Terminator::Jump(Edge { target: after, arguments: result.into_iter().collect() });
        }
        if let Some(handler) = &call.unwind {
            guard(caller, copy, handler);
        }
    }
    let target = copies.blocks[&callee.entry()];
    caller.blocks[block].terminator = Terminator::Jump(Edge { target, arguments: call.operands });
    caller.blocks[block].position = call.position;
}

/// Gives `handler` to each instruction of `block` that would unwind out of the function.
fn guard(function: &mut Function, block: Block, handler: &Edge) {
    for index in (0..function.blocks[block].insts.len()).rev() {
        let inst = &mut function.insts[function.blocks[block].insts[index]];
        if inst.op.may_unwind() && inst.unwind.is_none() {
            inst.unwind = Some(Box::new(handler.clone()));
            function.split_block(block, index + 1);
        }
    }
}
