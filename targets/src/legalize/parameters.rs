//! Passes 64-bit integers between blocks as halves: split before each edge, and joined after it.

use cortado_ir::{Block, Function, Op, PairOp, Substitution, Type, Value, Values};

/// Leaves no `i64` parameter outside the entry block.
pub(super) fn halve(function: &mut Function) {
    for block in function.order.clone() {
        // A result that exists only along the jump cannot be split before it.
        if let (Some(_), Some(&call)) = (function.unwind_edge(block), function.blocks[block].insts.last()) {
            let is_wide_result =
                |x: &Value| function.insts[call].results.contains(x) && function.type_of(*x) == Type::I64;
            if function.blocks[block].terminator.edges().iter().flat_map(|edge| &edge.arguments).any(is_wide_result) {
                function.split_edge(block, 0);
            }
        }
    }
    let mut substitution = Substitution::default();
    for block in function.order.clone() {
        split_arguments(function, block);
        if block != function.entry() {
            join_parameters(function, block, &mut substitution);
        }
    }
    substitution.apply(function);
}

fn split_arguments(function: &mut Function, block: Block) {
    let mut lists: Vec<Values> = function.edges_mut(block).map(|edge| std::mem::take(&mut edge.arguments)).collect();
    for arguments in &mut lists {
        for argument in std::mem::take(arguments) {
            if function.type_of(argument) == Type::I64 {
                let position = function.blocks[block].position;
                let split = function.create_inst(Op::Pair(PairOp::Split), &[argument], &[Type::I32; 2], position);
                function.insert_before_exit(block, split);
                arguments.extend_from_slice(&function.insts[split].results);
            } else {
                arguments.push(argument);
            }
        }
    }
    for (edge, arguments) in function.edges_mut(block).zip(lists) {
        edge.arguments = arguments;
    }
}

fn join_parameters(function: &mut Function, block: Block, substitution: &mut Substitution) {
    let mut joins = Vec::new();
    for parameter in std::mem::take(&mut function.blocks[block].parameters) {
        if function.type_of(parameter) == Type::I64 {
            let halves = [Type::I32; 2].map(|ty| function.add_parameter(block, ty));
            let join = function.create_inst(Op::Pair(PairOp::Join), &halves, &[Type::I64], None);
            substitution.insert(parameter, function.insts[join].results[0]);
            joins.push(join);
        } else {
            function.blocks[block].parameters.push(parameter);
        }
    }
    function.blocks[block].insts.splice(..0, joins);
}
