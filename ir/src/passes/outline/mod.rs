//! Replaces a run of instructions that occurs many times by calls of one copy.
//!
//! A run lies in one block and one source line, and ends in a call. So it is such things as making and throwing an
//! exception, or a checked virtual call, and the extra call costs at most about as much again.
//!
//! Keeps: what a stack trace shows. The copy has an artificial origin, and keeps only the frames that were inlined
//! into the line. The line itself stays with the call.

mod pattern;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::BuildHasher;

use cranelift_entity::EntitySet;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use self::pattern::{Constants, Finder, Pattern, Run};
use crate::{Attributes, Block, Definition, Function, Inlining, Inst, Module, Op, OriginData, Symbol};

/// The most instructions in a run, not counting constants.
const LONGEST_RUN: usize = 12;

/// Where a run is. The numbers count the instructions of its block that are not constants.
#[derive(Clone, Copy)]
struct Place {
    function: Symbol,
    block: Block,
    start: u32,
    end: u32,
    constants: Constants,
}

pub(super) fn run(module: &mut Module) {
    // Promises would count as uses, and no later pass gains from them.
    for function in module.functions.values_mut() {
        let is_promise = |inst: Inst| matches!(function.insts[inst].op, Op::Assume(_) | Op::AssumeStored(_));
        function.blocks.values_mut().for_each(|block| block.insts.retain(|&inst| !is_promise(inst)));
    }
    let chosen = choose(module);
    if chosen.is_empty() {
        return;
    }
    let mut origin = OriginData::new("", "<outlined>", "<outlined>");
    origin.artificial = true;
    let origin = module.origins.push(origin);
    for (pattern, runs) in chosen {
        let names = (module.symbols.len()..).map(|number| format!("cortado.outlined#{number}"));
        let name = names.into_iter().find(|name| module.find(name).is_none()).expect("some name is free");
        let last = pattern.last_callee().map(|callee| module.symbols[callee].attributes).unwrap_or_default();
        let no_return = last.no_return && !pattern.has_result();
        let (cold, watermark) = (last.cold, pattern.watermark);
        let attributes = Attributes { no_return, cold, inlining: Inlining::Never, watermark, ..Attributes::default() };
        let symbol = module.declare_function(&name, pattern.signature(), attributes);
        module.functions.insert(symbol, pattern.to_function(origin, no_return));
        for (place, run) in runs {
            replace(module.functions.get_mut(&place.function).expect("the run is in it"), place.block, &run, symbol);
        }
    }
}

/// The patterns that are worth a function, the best first, each with runs that overlap no others.
fn choose(module: &Module) -> Vec<(Pattern, Vec<(Place, Run)>)> {
    let finders: FxHashMap<Symbol, Finder> =
        module.functions.par_iter().map(|(&symbol, _)| (symbol, Finder::new(module, symbol))).collect();
    let find = |place: Place| {
        finders[&place.function].find(place.block, place.start as usize..place.end as usize, place.constants)
    };
    let groups = groups(module, &finders);
    let mut queue: BinaryHeap<(i64, Reverse<usize>)> = BinaryHeap::new();
    for (index, places) in groups.iter().enumerate() {
        queue.extend(find(places[0]).map(|(pattern, _)| (pattern.saving(places.len()), Reverse(index))));
    }
    let mut taken: FxHashMap<Symbol, EntitySet<Inst>> = FxHashMap::default();
    let mut chosen = Vec::new();
    while let Some((expected, Reverse(index))) = queue.pop().filter(|&(saving, _)| saving > 0) {
        let (pattern, _) = find(groups[index][0]).expect("it was found before");
        let mut runs: Vec<(Place, Run)> = Vec::new();
        for &place in &groups[index] {
            let overlaps = |(last, _): &(Place, Run)| {
                (last.function, last.block) == (place.function, place.block) && last.end > place.start
            };
            let is_taken = |&inst: &Inst| taken.get(&place.function).is_some_and(|taken| taken.contains(inst));
            let insts = &finders[&place.function].insts(place.block)[place.start as usize..place.end as usize];
            if !runs.last().is_some_and(overlaps) && !insts.iter().any(is_taken) {
                // Hashes can collide.
                runs.extend(find(place).filter(|found| found.0 == pattern).map(|found| (place, found.1)));
            }
        }
        // Others have taken some of its runs, so it may no longer be the best.
        let saving = pattern.saving(runs.len());
        if saving < expected {
            queue.push((saving, Reverse(index)));
            continue;
        }
        runs.iter().for_each(|(place, run)| taken.entry(place.function).or_default().extend(run.insts.iter().copied()));
        chosen.push((pattern, runs));
    }
    chosen
}

/// The places of each pattern that occurs more than once, in the order of the module.
fn groups(module: &Module, finders: &FxHashMap<Symbol, Finder>) -> Vec<Vec<Place>> {
    let places_in = |(&function, body): (&Symbol, &Function)| {
        let (finder, mut found) = (&finders[&function], Vec::new());
        for &block in &body.order {
            for end in (1..=finder.insts(block).len()).filter(|&end| finder.may_end_in(finder.insts(block)[end - 1])) {
                for start in (end.saturating_sub(LONGEST_RUN)..end).rev() {
                    let mut hashes = Vec::new();
                    for constants in Constants::ALL {
                        let Some((pattern, _)) = finder.find(block, start..end, constants) else { break };
                        let hash = FxBuildHasher.hash_one(pattern);
                        if !hashes.contains(&hash) {
                            hashes.push(hash);
                            found.push((
                                hash,
                                Place { function, block, start: start as u32, end: end as u32, constants },
                            ));
                        }
                    }
                }
            }
        }
        found
    };
    let mut places: Vec<(u64, Place)> = module.functions.par_iter().flat_map_iter(places_in).collect();
    places.par_sort_by_key(|&(hash, _)| hash);
    let repeated = places.chunk_by(|first, second| first.0 == second.0).filter(|group| group.len() > 1);
    let mut groups: Vec<Vec<Place>> = repeated.map(|group| group.iter().map(|&(_, place)| place).collect()).collect();
    // A hash depends on the numbers of origins and symbols, and on the host.
    groups.sort_by_key(|group| (group[0].function, group[0].block, group[0].start, group[0].end, group[0].constants));
    groups
}

/// Puts a call in the place of a run's last instruction, which is after every constant that the run uses.
fn replace(function: &mut Function, block: Block, run: &Run, callee: Symbol) {
    let call = function.create_inst(Op::Call(callee), &run.arguments, &[], run.position);
    if let Some(result) = run.result {
        function.insts[call].results.push(result);
        function.values[result].definition = Definition::Result(call);
    }
    let insts = &mut function.blocks[block].insts;
    let last = insts.iter().position(|inst| Some(inst) == run.insts.last()).expect("runs do not overlap");
    insts[last] = call;
    insts.retain(|inst| !run.insts.contains(inst));
}
