//! Keeps a counter in one register through `a[i++]` and the like, where its old value and its new one would overlap.
//!
//! A *step* adds a small constant to a value. Each is put off until its result is needed, by when the old value may be
//! dead. One that leads to the next iteration then starts from the latest value of its counter, and not from the first.

use cortado_ir::{BinaryOp, Block, Function, Inst, Op, Type, Value};
use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;

use super::indexing::{Uses, plus_constant};
use super::layout::Graph;

/// Just before the instruction of a block that has this index.
type Place = (Block, usize);

pub(super) fn shorten_overlaps(function: &mut Function, graph: &Graph) {
    if graph.loops.iter().next().is_some() {
        let uses = Uses::new(function);
        put_off_steps(function, graph, &uses);
        restart_steps(function, graph, &uses);
    }
}

/// The old value and the constant, if `value` is a step that no address will absorb.
fn as_step(function: &Function, uses: &Uses, value: Value) -> Option<(Value, i64)> {
    let is_small = |&(_, step): &(Value, i64)| (-64..=64).contains(&step);
    plus_constant(function, value)
        .filter(is_small)
        .filter(|_| function.type_of(value) == Type::I32 && uses.is_needed(value))
}

fn put_off_steps(function: &mut Function, graph: &Graph, uses: &Uses) {
    let end_of =
        |block: Block| (block, function.blocks[block].insts.len() - usize::from(function.unwind_edge(block).is_some()));
    let before_both = |mut first: Place, second: Place| {
        while !graph.dominators.dominates(first.0, second.0) {
            let parent = graph.dominators.parent(first.0).expect("the entry dominates all");
            first = if parent == second.0 { second } else { end_of(parent) };
        }
        if first.0 == second.0 { first.min(second) } else { first }
    };
    let may_move = |value| as_step(function, uses, value).is_some_and(|(old, _)| uses.all(old) > 1);
    let mut first_uses: SecondaryMap<Value, Option<Place>> = SecondaryMap::new();
    let note = |first_uses: &mut SecondaryMap<Value, Option<Place>>, value, place| {
        if may_move(value) {
            first_uses[value] = Some(first_uses[value].map_or(place, |known| before_both(known, place)));
        }
    };
    let (mut moved, mut arrivals) = (EntitySet::new(), FxHashMap::<Place, Vec<Inst>>::default());
    for &block in graph.flow.reverse_post_order().iter().rev() {
        let (data, own_loop) = (&function.blocks[block], graph.loops.innermost(block));
        data.terminator.uses().for_each(|value| note(&mut first_uses, value, end_of(block)));
        for (index, &inst) in data.insts.iter().enumerate().rev() {
            let first_use = function.insts[inst].results.first().and_then(|&result| first_uses[result]);
            let is_in_loop = |place: &Place| own_loop.is_some() && graph.loops.innermost(place.0) == own_loop;
            let later = first_use.filter(|place| is_in_loop(place) && *place != (block, index + 1));
            if let Some(later) = later {
                moved.insert(inst);
                arrivals.entry(later).or_default().push(inst);
            }
            let place = later.unwrap_or((block, index));
            function.insts[inst].uses().for_each(|value| note(&mut first_uses, value, place));
        }
    }
    for block in function.order.clone() {
        let old = std::mem::take(&mut function.blocks[block].insts);
        for index in 0..=old.len() {
            for inst in arrivals.remove(&(block, index)).into_iter().flatten().rev() {
                function.displace(inst);
                function.blocks[block].insts.push(inst);
            }
            function.blocks[block].insts.extend(old.get(index).filter(|&&inst| !moved.contains(inst)));
        }
    }
}

fn restart_steps(function: &mut Function, graph: &Graph, uses: &Uses) {
    let mut passed = EntitySet::new();
    passed.extend(function.order.iter().flat_map(|&block| function.edges(block)).flat_map(|it| it.arguments.clone()));
    // For each counter, its values that the path here has compared, with their distances from it.
    let mut latest: FxHashMap<Value, Vec<(Block, Value, i64)>> = FxHashMap::default();
    for &block in graph.dominators.preorder() {
        for inst in std::mem::take(&mut function.blocks[block].insts) {
            let data = &function.insts[inst];
            if let Op::Compare(_) = data.op {
                let (counter, distance) = as_step(function, uses, data.operands[0]).unwrap_or((data.operands[0], 0));
                latest.entry(counter).or_default().push((block, data.operands[0], distance));
            } else if let Some(&result) = data.results.first().filter(|&&result| passed.contains(result))
                && let Some((counter, step)) = as_step(function, uses, result)
                && let Some(compared) = latest.get_mut(&counter)
            {
                while compared.pop_if(|last| !graph.dominators.dominates(last.0, block)).is_some() {}
                if let Some(&(_, value, distance)) = compared.last().filter(|last| last.1 != counter) {
                    let rest = function.create_inst(Op::Constant(step - distance), &[], &[Type::I32], None);
                    function.blocks[block].insts.push(rest);
                    function.insts[inst].operands = [value, function.insts[rest].results[0]][..].into();
                    function.insts[inst].op = Op::Binary(BinaryOp::Add);
                }
            }
            function.blocks[block].insts.push(inst);
        }
    }
}
