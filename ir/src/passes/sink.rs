//! Moves into a cold block the arithmetic that only that block needs.
//!
//! An operation moves only if it has one operand that is not a constant, so that no more values are live than before.

use cranelift_entity::SecondaryMap;

use super::Context;
use crate::{Block, ControlFlow, Function, Op, Value};

#[derive(Clone, Copy, Default, PartialEq)]
enum Users {
    #[default]
    None,
    Only(Block),
    Several,
}

pub(super) fn run(function: &mut Function, _: &Context) {
    if !function.order.iter().any(|&block| function.blocks[block].cold) {
        return;
    }
    let mut users: SecondaryMap<Value, Users> = SecondaryMap::new();
    let note = |users: &mut Users, block| {
        *users = if [Users::None, Users::Only(block)].contains(users) { Users::Only(block) } else { Users::Several };
    };
    // A value's uses are all in blocks that it dominates, and so come first in this walk.
    for &block in ControlFlow::new(function).reverse_post_order().iter().rev() {
        function.blocks[block].terminator.uses().for_each(|value| note(&mut users[value], block));
        let mut kept = Vec::with_capacity(function.blocks[block].insts.len());
        for inst in std::mem::take(&mut function.blocks[block].insts).into_iter().rev() {
            let data = &function.insts[inst];
            let is_light = data.op.is_pure()
                && matches!(data.op, Op::Unary(_) | Op::Binary(_) | Op::Convert(_))
                && data.operands[1..].iter().all(|&operand| function.constant(operand).is_some());
            let home = match data.results.first().map(|&result| users[result]) {
                Some(Users::Only(user)) if is_light && function.blocks[user].cold && !function.blocks[block].cold => {
                    user
                }
                _ => block,
            };
            data.uses().for_each(|value| note(&mut users[value], home));
            if home == block {
                kept.push(inst);
            } else {
                function.blocks[home].insts.insert(0, inst);
                function.displace(inst);
            }
        }
        kept.reverse();
        function.blocks[block].insts = kept;
    }
}
