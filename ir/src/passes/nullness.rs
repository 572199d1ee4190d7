//! Tells whether a reference is null along one edge, from the straight path that leads there.

use crate::{Alias, Block, Condition, ControlFlow, Function, InstData, Op, Terminator, Test, Value};

/// How many blocks are searched.
const DEPTH: usize = 6;

/// Whether `value` is null when control leaves `source` by its edge at `index`, if that is known.
pub(super) fn is_null_along(
    function: &Function,
    flow: &ControlFlow,
    (mut source, mut index): (Block, usize),
    value: Value,
) -> Option<bool> {
    if function.constant(value).is_some() || function.is_never_null(value) {
        return Some(!function.is_never_null(value));
    }
    for _ in 0..DEPTH {
        let data = &function.blocks[source];
        if let Terminator::Branch { condition, .. } = data.terminator
            && let Some((condition, x, y)) = function.as_compare(condition)
            && x == value
            && function.constant(y) == Some(0)
        {
            return Some((condition == Condition::Equal) == (index == 0));
        }
        let completes = |inst: &&InstData| inst.unwind.is_none() || index == 0;
        if data.insts.iter().map(|&inst| &function.insts[inst]).filter(completes).any(|inst| needs_object(inst, value))
        {
            return Some(false);
        }
        let &[earlier] = flow.predecessors(source) else { return None };
        (source, index) = (earlier, function.edges(earlier).position(|edge| edge.target == source)?);
    }
    None
}

fn needs_object(inst: &InstData, value: Value) -> bool {
    match inst.op {
        Op::Check { test: Test::NotNull, .. } | Op::Assume(Test::NotNull) => inst.operands[0] == value,
        Op::Load(access) => access.alias != Alias::Any && inst.operands[..] == [value],
        _ => false,
    }
}
