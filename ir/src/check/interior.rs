//! No interior address may be live across a safepoint, where its object could move.

use rustc_hash::FxHashSet;

use super::{Site, Verdict, require};
use crate::passes::is_safepoint;
use crate::{Block, ControlFlow, Definition, Function, Module, Type, Value};

/// Walks back from each use of an interior address to its definition.
pub(super) fn check(module: &Module, function: &Function, flow: &ControlFlow) -> Verdict {
    let message = "an interior address is live across this safepoint";
    let is_interior = |value: &Value| function.type_of(*value) == Type::Interior;
    // Each value is live after that many instructions of the block.
    let mut pending: Vec<(Value, Block, usize)> = Vec::new();
    for &block in flow.reverse_post_order() {
        let data = &function.blocks[block];
        for (index, &inst) in data.insts.iter().enumerate() {
            let inst_data = &function.insts[inst];
            pending.extend(
                inst_data.operands.iter().filter(|value| is_interior(value)).map(|&value| (value, block, index)),
            );
            let passes_one = inst_data.unwind.as_ref().is_some_and(|edge| edge.arguments.iter().any(is_interior));
            require(!passes_one, Site::Inst(inst), message)?;
        }
        pending.extend(data.terminator.uses().filter(is_interior).map(|value| (value, block, data.insts.len())));
    }
    let mut live_in = FxHashSet::default();
    'walks: while let Some((value, block, count)) = pending.pop() {
        let definition = function.values[value].definition;
        for &inst in function.blocks[block].insts[..count].iter().rev() {
            if definition == Definition::Result(inst) {
                continue 'walks;
            }
            require(!is_safepoint(function.insts[inst].op, module), Site::Inst(inst), message)?;
        }
        if definition != Definition::Parameter(block) && live_in.insert((value, block)) {
            for &source in flow.predecessors(block) {
                let insts = &function.blocks[source].insts;
                if function.unwind_edge(source).is_some_and(|edge| edge.target == block) {
                    return Err((Site::Inst(insts[insts.len() - 1]), message.into()));
                }
                pending.push((value, source, insts.len()));
            }
        }
    }
    Ok(())
}
