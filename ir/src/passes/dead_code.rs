//! Removes the instructions and parameters that nothing observable depends on.
//!
//! Values are dead until a use proves them live, so cycles of dead parameters go too. A store into
//! a new object matters only if the object is live, so an object that is never read or passed on
//! vanishes with its stores.

use cranelift_entity::{EntitySet, SecondaryMap};
use smallvec::SmallVec;

use super::Context;
use crate::{Function, InstData, Op, Order, Test, Value, ssa};

/// What keeps an instruction.
enum Reason {
    Always,
    ItsResults,
    /// It only fills or describes this new object.
    Object(Value),
}

fn reason(function: &Function, inst: &InstData) -> Reason {
    let about = |object| if function.is_allocation(object) { Reason::Object(object) } else { Reason::Always };
    match inst.op {
        Op::Load(access) | Op::Store(access) if access.order != Order::Plain => Reason::Always,
        Op::Store(_) | Op::AssumeStored(_) => about(inst.operands[1]),
        Op::Assume(Test::NotNull) => about(inst.operands[0]),
        Op::Call(_) | Op::CallIndirect | Op::Check { .. } | Op::Assume(_) | Op::Poll { .. } => Reason::Always,
        Op::StoreContext(_) | Op::SetContext | Op::Fence(_) | Op::CompareAndSwap => Reason::Always,
        _ => Reason::ItsResults,
    }
}

pub(super) fn run(function: &mut Function, _: &Context) {
    ssa::remove_unreachable_blocks(function);
    let live = live_values(function);
    for index in 0..function.order.len() {
        let block = function.order[index];
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        insts.retain(|&inst| match reason(function, &function.insts[inst]) {
            Reason::Always => true,
            Reason::ItsResults => function.insts[inst].results.iter().any(|&result| live.contains(result)),
            Reason::Object(object) => live.contains(object),
        });
        function.blocks[block].insts = insts;
    }
    ssa::retain_parameters(function, |parameter| live.contains(parameter));
    // A dead allocation takes its exception edge with it.
    ssa::remove_unreachable_blocks(function);
}

fn live_values(function: &Function) -> EntitySet<Value> {
    // What a value needs besides its operands: a parameter's arguments, and what is stored in an object.
    let mut needs: SecondaryMap<Value, SmallVec<[Value; 4]>> = SecondaryMap::new();
    let mut pending: Vec<Value> = Vec::new();
    for &block in &function.order {
        for inst in function.blocks[block].insts.iter().map(|&inst| &function.insts[inst]) {
            match reason(function, inst) {
                Reason::Always => pending.extend(&inst.operands),
                Reason::Object(object) => needs[object].extend_from_slice(&inst.operands),
                Reason::ItsResults => {}
            }
        }
        pending.extend(function.blocks[block].terminator.operand());
        for edge in function.edges(block) {
            for (&parameter, &argument) in function.blocks[edge.target].parameters.iter().zip(&edge.arguments) {
                needs[parameter].push(argument);
            }
        }
    }
    let mut live = EntitySet::with_capacity(function.values.len());
    while let Some(value) = pending.pop() {
        if live.insert(value) {
            pending.extend(&needs[value]);
            pending.extend(function.defining_inst(value).iter().flat_map(|inst| &inst.operands));
        }
    }
    live
}
