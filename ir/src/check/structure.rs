//! The rules of the graph: edges, exception edges, and definitions that dominate their uses.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::{Site, Verdict, require};
use crate::{Block, ControlFlow, Definition, Dominators, Edge, Function, Terminator, Value};

pub(super) fn check_graph(function: &Function) -> Verdict {
    require(!function.order.is_empty(), Site::Whole, "it has no blocks")?;
    let (mut blocks, mut insts) = (EntitySet::new(), EntitySet::new());
    require(function.order.iter().all(|&block| blocks.insert(block)), Site::Whole, "a block is in the order twice")?;
    for slot in function.slots.values() {
        require(matches!(slot.alignment, 1 | 2 | 4 | 8), Site::Whole, "a slot's alignment is not 1, 2, 4 or 8")?;
    }
    let check_edge = |edge: &Edge, site| {
        require(blocks.contains(edge.target), site, "the target is not in the function")?;
        require(edge.target != function.entry(), site, "no edge may lead to the entry")?;
        let [arguments, parameters] = [&edge.arguments[..], &function.blocks[edge.target].parameters]
            .map(|values| values.iter().map(|&value| function.type_of(value)));
        require(arguments.eq(parameters), site, "the arguments do not match the target's parameters")
    };
    let defined_by = |values: &[Value], owner| values.iter().all(|&value| function.values[value].definition == owner);
    for &block in &function.order {
        let (data, end) = (&function.blocks[block], Site::Terminator(block));
        require(defined_by(&data.parameters, Definition::Parameter(block)), end, "a parameter has another owner")?;
        for &inst in &data.insts {
            let (inst_data, site) = (&function.insts[inst], Site::Inst(inst));
            require(insts.insert(inst), site, "the instruction is placed twice")?;
            require(defined_by(&inst_data.results, Definition::Result(inst)), site, "a result has another owner")?;
            if let Some(edge) = &inst_data.unwind {
                require(inst_data.op.may_unwind(), site, "this operation cannot have an exception edge")?;
                let before_jump = data.insts.last() == Some(&inst) && matches!(data.terminator, Terminator::Jump(_));
                require(before_jump, site, "only a jump may follow an instruction that has an exception edge")?;
                check_edge(edge, site)?;
            }
        }
        data.terminator.edges().iter().try_for_each(|edge| check_edge(edge, end))?;
        if let Terminator::Switch { keys, edges, .. } = &data.terminator {
            require(edges.len() == keys.len() + 1, end, "a switch needs an edge for each key, and a default")?;
            require(keys.is_sorted_by(|low, high| low < high), end, "the keys do not rise")?;
        }
    }
    Ok(())
}

/// A place in a block: 0 for its parameters, and `n` just after its `n`th instruction.
type Point = (Block, usize);

pub(super) fn check_dominance(function: &Function, flow: &ControlFlow) -> Verdict {
    let dominators = Dominators::new(flow);
    let mut definitions: SecondaryMap<Value, Option<Point>> = SecondaryMap::new();
    for &block in flow.reverse_post_order() {
        let data = &function.blocks[block];
        let results = data.insts.iter().map(|&inst| &function.insts[inst].results[..]);
        for (index, values) in std::iter::once(&data.parameters[..]).chain(results).enumerate() {
            values.iter().for_each(|&value| definitions[value] = Some((block, index)));
        }
    }
    let is_available = |value: Value, (block, index): Point| match definitions[value] {
        None => false,
        Some((home, defined)) if home == block => defined <= index,
        Some((home, _)) if function.defining_inst(value).is_some_and(|inst| inst.unwind.is_some()) => {
            let onward = function.blocks[home].terminator.edges()[0].target;
            let mut entries = flow.predecessors(onward).iter().filter(|&&source| !dominators.dominates(onward, source));
            entries.next() == Some(&home) && entries.next().is_none() && dominators.dominates(onward, block)
        }
        Some((home, _)) => dominators.dominates(home, block),
    };
    let message = "an operand is not defined on every path to here";
    for &block in flow.reverse_post_order() {
        let data = &function.blocks[block];
        for (index, &inst) in data.insts.iter().enumerate() {
            let available = function.insts[inst].uses().all(|value| is_available(value, (block, index)));
            require(available, Site::Inst(inst), message)?;
        }
        let available = data.terminator.uses().all(|value| is_available(value, (block, data.insts.len())));
        require(available, Site::Terminator(block), message)?;
    }
    Ok(())
}
