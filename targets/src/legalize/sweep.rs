//! Removes what the rules made and nothing needs: joins, and halves that are never read.

use cortado_ir::{BinaryOp, Definition, Function, InstData, Op, Order, PairOp, Value, retain_parameters};
use cranelift_entity::{EntitySet, SecondaryMap};
use smallvec::{SmallVec, smallvec};

pub(super) fn run(function: &mut Function) {
    let needed = needed_values(function);
    retain_parameters(function, |parameter| needed.contains(parameter));
    for &block in &function.order {
        function.blocks[block].insts.retain(|&inst| {
            let inst = &mut function.insts[inst];
            if let Some(op) = on_low_halves(inst).filter(|_| !needed.contains(inst.results[1])) {
                (inst.op, inst.operands) = (Op::Binary(op), smallvec![inst.operands[0], inst.operands[2]]);
                inst.results.pop();
            }
            has_effect(inst) || inst.results.iter().any(|&result| needed.contains(result))
        });
    }
}

fn needed_values(function: &Function) -> EntitySet<Value> {
    let mut arguments: SecondaryMap<Value, SmallVec<[Value; 2]>> = SecondaryMap::new();
    let mut pending = Vec::new();
    for &block in &function.order {
        let insts = function.blocks[block].insts.iter().map(|&inst| &function.insts[inst]);
        pending.extend(insts.filter(|inst| has_effect(inst)).flat_map(|inst| &inst.operands));
        pending.extend(function.blocks[block].terminator.operand());
        for edge in function.edges(block) {
            for (&parameter, &argument) in function.blocks[edge.target].parameters.iter().zip(&edge.arguments) {
                arguments[parameter].push(argument);
            }
        }
    }
    let mut needed = EntitySet::new();
    while let Some(value) = pending.pop() {
        match function.values[value].definition {
            _ if !needed.insert(value) => {}
            Definition::Parameter(_) => pending.extend(&arguments[value]),
            Definition::Result(inst) => {
                let inst = &function.insts[inst];
                let is_low_half = on_low_halves(inst).is_some() && value == inst.results[0];
                pending.extend(inst.operands.iter().step_by(if is_low_half { 2 } else { 1 }));
            }
        }
    }
    needed
}

fn has_effect(inst: &InstData) -> bool {
    match inst.op {
        Op::Load(access) => access.order != Order::Plain,
        op => !op.is_pure(),
    }
}

/// The operation that gives a pair operation's low half from its operands' low halves.
fn on_low_halves(inst: &InstData) -> Option<BinaryOp> {
    match inst.op {
        Op::Pair(PairOp::Add) => Some(BinaryOp::Add),
        Op::Pair(PairOp::Subtract) => Some(BinaryOp::Subtract),
        _ => None,
    }
}
