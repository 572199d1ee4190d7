//! Hands most iterations of a simple loop over arrays to a *kernel*: a function with the attribute `lanes`, which a
//! back end may run many iterations at a time.
//!
//! A kernel is ordinary IR, so no other pass needs to know of vectors. The loop stays, and runs whatever the kernel has
//! not: at least its last iteration, any that would fail a check, and the one that ends a search. So an exception comes
//! exactly when it did before.
//!
//! Works best: after `version-loops` and `selects`, and before `unroll-loops`.

mod kernel;
mod plan;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::kernel::Kernel;
use self::plan::{Hazard, Plan, VECTOR_BYTES};
use super::counted::Counted;
use super::linear::Indices;
use super::{Nest, add_preheader, homes};
use crate::passes::copy::Duplicator;
use crate::passes::{Context, Level, dead_code, simplify, simplify_cfg};
use crate::{
    Access, Alias, BinaryOp, Block, Condition, Conversion, DataLayout, Edge, Function, Module, Op, Rewriter, SlotData,
    Storage, Symbol, Terminator, Type, Value,
};

/// Fewer iterations would not win back the call. No kernel has more lanes.
const FEWEST_TRIPS: i64 = 32;
/// Most searches end early, so this many of their iterations run first.
const PROBES: i64 = 16;

/// For the loops that run to their limit.
pub(in crate::passes) fn run(module: &mut Module) {
    vectorize(module, false);
}

/// For those that may stop at some element.
pub(in crate::passes) fn run_on_searches(module: &mut Module) {
    vectorize(module, true);
}

fn vectorize(module: &mut Module, searches: bool) {
    let Module { functions, symbols, layout, .. } = &mut *module;
    let candidates = functions.par_iter_mut().filter(|(symbol, _)| symbols[**symbol].attributes.lanes == 0);
    let found = candidates.filter_map(|(&symbol, function)| Some((symbol, plans(function, *layout, searches)?)));
    let mut kernels: FxHashMap<Kernel, Symbol> = FxHashMap::default();
    for (symbol, plans) in found.collect::<Vec<_>>() {
        let mut function = module.functions.remove(&symbol).expect("it has loops");
        let mut to_probe = Vec::new();
        for (counted, blocks, plan) in plans {
            let callee = *kernels.entry(plan.kernel.clone()).or_insert_with_key(|kernel| kernel.define(module));
            let mut entered = counted;
            if searches {
                entered.preheader = add_preheader(&mut function, counted.header, &[counted.preheader]);
                entered.start = function.edge(entered.preheader, 0).arguments[counted.counter];
                to_probe.push((counted, blocks, entered.preheader));
            }
            call_kernel(&mut function, entered, &plan, callee, module.layout);
        }
        let mut duplicator = Duplicator::default();
        for (counted, blocks, rest) in to_probe {
            probe_first(&mut function, &mut duplicator, counted, &blocks, rest);
        }
        duplicator.finish(&mut function);
        for pass in [simplify::run, dead_code::run, simplify_cfg::run] {
            pass(&mut function, &Context { module, level: Level::Speed, symbol });
        }
        module.functions.insert(symbol, function);
    }
}

/// The loops that suit, each with its blocks. Gives nothing if there are none.
fn plans(function: &mut Function, layout: DataLayout, searches: bool) -> Option<Vec<(Counted, Vec<Block>, Plan)>> {
    let nest = Nest::prepare(function)?;
    let (function, homes) = (&*function, &homes(function));
    let plan = |counted: Counted| {
        let is_long = counted.trips(function).is_none_or(|trips| trips > FEWEST_TRIPS as u64);
        let plan = Plan::of(&Indices { function, nest: &nest, homes, counted: &counted }, layout)?;
        (is_long && plan.kernel.exit.is_some() == searches)
            .then(|| (counted, nest.loops.blocks(counted.id).to_vec(), plan))
    };
    Some(Counted::all(function, &nest, homes).into_iter().filter_map(plan).collect::<Vec<_>>())
        .filter(|plans| !plans.is_empty())
}

/// Enters a copy of the loop that stops after [`PROBES`] iterations, and then goes on to `rest`.
fn probe_first(function: &mut Function, duplicator: &mut Duplicator, counted: Counted, blocks: &[Block], rest: Block) {
    let copies = duplicator.duplicate_all(function, blocks);
    let (header, latch) = (copies.blocks[&counted.header], copies.blocks[&counted.latch]);
    function.edge_mut(counted.preheader, 0).target = header;
    let mut rewriter = Rewriter::at_end(function, counted.preheader, function.blocks[counted.preheader].position);
    let soon = rewriter.binary_with(BinaryOp::Add, counted.start, PROBES);
    let bound = least(&mut rewriter, soon, counted.limit);

    let again = Edge { target: header, ..function.edge(latch, counted.back_edge).clone() };
    let after = function.split_block(latch, function.blocks[latch].insts.len());
    function.edge_mut(after, counted.back_edge).target = rest;
    let mut rewriter = Rewriter::at_end(function, latch, function.blocks[latch].position);
    let condition = rewriter.compare(counted.condition, again.arguments[counted.counter], bound);
    function.blocks[latch].terminator = Terminator::Branch { condition, edges: [again, after.into()] };
}

/// Calls the kernel on the way into the loop, if that is long and safe. No block is marked cold, since
/// the tests may fold, and then the mark would spread to all that follows.
fn call_kernel(function: &mut Function, mut counted: Counted, plan: &Plan, callee: Symbol, layout: DataLayout) {
    let position = function.blocks[counted.preheader].position.map(|position| function.positions.bare(position));
    let mut rewriter = Rewriter::at_end(function, counted.preheader, position);
    let (repeats, mut conditions) = counted.repeats(&mut rewriter);
    // A hash must first compute the powers of its factor.
    let is_long =
        is_at_least(&mut rewriter, repeats, if plan.kernel.hashes() { 2 * FEWEST_TRIPS } else { FEWEST_TRIPS });
    [counted.preheader, _] = counted.guard(function, &[is_long], counted.header);

    let mut rewriter = Rewriter::at_end(function, counted.preheader, position);
    let count = safe_count(&mut rewriter, plan, repeats, &mut conditions);
    let pointers = pointers(&mut rewriter, plan, count, layout, &mut conditions);
    for &(value, storage) in &plan.exact {
        let range = 1 << (8 * storage.bytes(layout));
        let lowest = if storage == storage.unsigned() { 0 } else { -range / 2 };
        let raised = rewriter.binary_with(BinaryOp::Subtract, value, lowest);
        let values = rewriter.constant(Type::I32, range);
        conditions.push(rewriter.compare(Condition::Below, raised, values));
    }
    let [entry, _] = counted.guard(function, &conditions, counted.header);

    let mut arguments = function.edge(entry, 0).arguments.clone();
    let parameters = function.blocks[counted.header].parameters.clone();
    let at_start = |value: &Value| parameters.iter().position(|it| it == value).map_or(*value, |at| arguments[at]);
    let cells: Vec<Value> = [count].into_iter().chain(pointers).chain(plan.inputs.iter().map(at_start)).collect();
    let slot = function.slots.push(SlotData { size: Kernel::offset(cells.len()) as u32, alignment: 8, traced: false });
    let mut rewriter = Rewriter::at_end(function, entry, position);
    let block = rewriter.compute(Op::SlotAddress(slot), &[], layout.word());
    let cell = |index, ty| Access::new(Storage::Whole(ty), Kernel::offset(index), Alias::Any);
    for (index, &value) in cells.iter().enumerate() {
        rewriter.insert(Op::Store(cell(index, rewriter.function.type_of(value))), &[value, block], &[]);
    }
    let done = rewriter.compute(Op::Call(callee), &[block], Type::I32);
    for (argument, &parameter) in arguments.iter_mut().zip(&parameters) {
        let ty = rewriter.function.type_of(parameter);
        *argument = match plan.counters.get(&parameter) {
            Some(&step) => {
                let gain = rewriter.binary_with(BinaryOp::Multiply, done, step.into());
                rewriter.binary(BinaryOp::Add, *argument, gain)
            }
            None => {
                let input = plan.inputs.iter().position(|&input| input == parameter).expect("it is a total");
                rewriter.compute(Op::Load(cell(plan.kernel.cell_of(input), ty)), &[block], ty)
            }
        };
    }
    function.edge_mut(entry, 0).arguments = arguments;
}

/// Computes how many iterations the kernel gets: not the last, and none that fails a check.
fn safe_count(rewriter: &mut Rewriter, plan: &Plan, mut count: Value, conditions: &mut Vec<Value>) -> Value {
    for (index, length) in &plan.checks {
        let sum = index.terms.at_start(rewriter);
        let first = rewriter.binary_with(BinaryOp::Add, sum, index.offset.into());
        conditions.push(rewriter.compare(Condition::Below, first, *length));
        let room = rewriter.binary(BinaryOp::Subtract, *length, first);
        count = least(rewriter, count, room);
    }
    if !plan.checks.is_empty() {
        conditions.push(is_at_least(rewriter, count, FEWEST_TRIPS));
    }
    // A search may look at some elements twice, so its last vector can overlap the one before.
    let multiple = if plan.kernel.exit.is_some() { 1 } else { plan.kernel.lanes };
    rewriter.binary_with(BinaryOp::And, count, -i64::from(multiple))
}

/// Computes where each stream starts, and the conditions that no index wraps and no lane needs another's store.
fn pointers(
    rewriter: &mut Rewriter,
    plan: &Plan,
    count: Value,
    layout: DataLayout,
    conditions: &mut Vec<Value>,
) -> Vec<Value> {
    let (word, mut pointers) = (layout.word(), Vec::new());
    for stream in &plan.streams {
        let mut index = stream.terms.at_start(rewriter);
        if word == Type::I64 {
            let [lowest, highest] =
                stream.reach.map(|offset| rewriter.binary_with(BinaryOp::Add, index, offset.into()));
            let end = rewriter.binary(BinaryOp::Add, highest, count);
            let signs = [highest, end].into_iter().fold(lowest, |all, it| rewriter.binary(BinaryOp::Or, all, it));
            conditions.push(is_at_least(rewriter, signs, 0));
            // The sum of the terms alone may have wrapped.
            let lowest = rewriter.compute(Op::Convert(Conversion::SignExtend), &[lowest], word);
            index = rewriter.binary_with(BinaryOp::Subtract, lowest, stream.reach[0].into());
        }
        let is_object = rewriter.function.type_of(stream.base) == Type::Ref;
        let base = if is_object { rewriter.compute(Op::RefToWord, &[stream.base], word) } else { stream.base };
        let bytes = rewriter.binary_with(BinaryOp::ShiftLeft, index, stream.scale.into());
        pointers.push(rewriter.binary(BinaryOp::Add, base, bytes));
    }
    for &Hazard { earlier, later, distance } in &plan.hazards {
        let apart = rewriter.binary(BinaryOp::Subtract, pointers[later], pointers[earlier]);
        let ahead = rewriter.binary_with(BinaryOp::Add, apart, i64::from(distance) - 1);
        let vector = rewriter.constant(word, (VECTOR_BYTES - 1).into());
        conditions.push(rewriter.compare(Condition::AboveOrEqual, ahead, vector));
    }
    pointers
}

fn least(rewriter: &mut Rewriter, x: Value, y: Value) -> Value {
    let is_less = rewriter.compare(Condition::Less, x, y);
    rewriter.compute(Op::Select, &[is_less, x, y], Type::I32)
}

fn is_at_least(rewriter: &mut Rewriter, value: Value, least: i64) -> Value {
    let least = rewriter.constant(Type::I32, least);
    rewriter.compare(Condition::GreaterOrEqual, value, least)
}
