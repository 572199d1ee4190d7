//! The pass table and the pipeline.

use super::inline::Survey;
use super::loops::{hoist, peel, polls, rotate, unroll, vectorize, version};
use super::{
    Context, Level, Options, attributes, barriers, checks, dead_code, dead_stores, division, expand, inline, loads,
    locks, merge, outline, parameters, scalars, selects, signed_loads, simplify, simplify_cfg, sink, stack_checks,
    thread_jumps, unused, watermarks,
};
use crate::{Function, Module};

/// A step of the pipeline, which options can name.
pub struct Pass {
    /// Its name in options, dumps and timings.
    pub name: &'static str,
    /// What it does, in one line.
    pub summary: &'static str,
    pub(super) need: Need,
    pub(super) run: Run,
}

impl Pass {
    /// Whether back ends depend on it, so that it runs at every level and cannot be disabled.
    pub fn is_required(&self) -> bool {
        self.need == Need::Required
    }

    fn runs_with(&self, &Options { level, vectors, read_ahead, .. }: &Options) -> bool {
        match self.need {
            Need::Required => true,
            Need::Optional => level != Level::None,
            Need::ForSpeed => level == Level::Speed,
            Need::ForSize => level == Level::Size,
            Need::ForVectors => level == Level::Speed && vectors,
            Need::ForSearches => level == Level::Speed && vectors && read_ahead,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Need {
    Required,
    Optional,
    /// Optional, and it may make code larger.
    ForSpeed,
    /// Optional, and it may make code slower.
    ForSize,
    /// For speed, on a CPU with vectors.
    ForVectors,
    /// The same, if loops may read ahead.
    ForSearches,
}

pub(super) enum Run {
    Function(fn(&mut Function, &Context)),
    Module(fn(&mut Module)),
    /// Runs on callees before callers. The function passes that follow it in the pipeline run on
    /// each function that it changes, before that function's callers have their turn.
    BottomUp(Inliner),
}

pub(super) type Inliner = fn(&Function, &Context, &Survey) -> Option<Function>;

macro_rules! passes {
    ($($id:ident $name:literal $need:ident $scope:ident($run:path) $summary:literal,)*) => {
        $(const $id: &Pass = &Pass { name: $name, summary: $summary, need: Need::$need, run: Run::$scope($run) };)*

        /// Every pass.
        pub const PASSES: &[&Pass] = &[$($id),*];
    };
}

passes! {
    UNUSED "unused-symbols" Required Module(unused::run)
        "Drops the functions and data that no exported symbol reaches",
    SIMPLIFY "simplify" Optional Function(simplify::run)
        "Folds constants and branches, applies algebraic rules, and numbers values",
    CFG "simplify-cfg" Optional Function(simplify_cfg::run)
        "Removes empty and unreachable blocks, and joins straight lines",
    THREAD "thread-jumps" Optional Function(thread_jumps::run)
        "Leads an edge past a branch that its arguments decide",
    LOADS "loads" Optional Function(loads::run)
        "Replaces a load by the value last stored or loaded there",
    PARAMETERS "parameters" Optional Function(parameters::run)
        "Merges block parameters that always hold the same value",
    CHECKS "checks" Optional Function(checks::run)
        "Removes the checks and branches whose outcome is known",
    DEAD_CODE "dead-code" Optional Function(dead_code::run)
        "Removes unused instructions, parameters and objects",
    SCALARS "scalars" Optional Function(scalars::run)
        "Keeps the fields of objects that never leave a function in values",
    DEAD_STORES "dead-stores" Optional Function(dead_stores::run)
        "Removes the stores that are overwritten, or that put zero in a new object",
    ATTRIBUTES "attributes" Optional Module(attributes::run)
        "Finds the functions that never return, only throw, or are leaves",
    INLINE "inline" Optional BottomUp(inline::by_benefit)
        "Replaces calls by bodies, by size and benefit",
    ABSORB "absorb" ForSize BottomUp(inline::absorb)
        "Inlines the callees whose copies take less room than they and their calls",
    LOCKS "locks" Optional Module(locks::run)
        "Removes the locking of objects that no other thread can reach",
    STACK_CHECKS "stack-checks" Optional Module(stack_checks::run)
        "Keeps stack checks only on cycles and long chains of calls",
    DELAY_STACK_CHECKS "delay-stack-checks" ForSpeed Module(stack_checks::delay)
        "Keeps a stack check off the paths that make no deep call",
    DIVISION "division" ForSpeed Function(division::run)
        "Divides by constants with multiplications",
    ROTATE "rotate-loops" ForSpeed Function(rotate::run)
        "Moves the test of a loop to its bottom",
    HOIST "hoist" ForSpeed Function(hoist::run)
        "Moves invariant instructions out of loops",
    PEEL "peel-loops" ForSpeed Function(peel::run)
        "Runs the first iteration of a small loop ahead of it",
    POLLS "polls" ForSpeed Function(polls::run)
        "Removes the polls of inner loops that count to a limit",
    VERSION "version-loops" ForSpeed Function(version::run)
        "Replaces the bounds checks of a counted loop by tests ahead of it",
    BARRIERS "barriers" Required Function(barriers::run)
        "Calls the write barrier of each store that needs it",
    OUTLINE "outline" ForSize Module(outline::run)
        "Replaces a run of instructions that occurs many times by calls of one copy",
    MERGE "merge-functions" ForSize Module(merge::run)
        "Lets one function stand for others that have the same body",
    EXPAND_ALLOCATIONS "expand-allocations" Required Function(expand::allocations)
        "Turns allocations into calls",
    INLINE_ALLOCATORS "inline-allocators" ForSpeed BottomUp(inline::on_request)
        "Inlines the callees that ask for it, allocators above all",
    SELECTS "selects" Optional Function(selects::run)
        "Turns a branch between two values into a select",
    VECTORIZE "vectorize-loops" ForVectors Module(vectorize::run)
        "Hands most iterations of a simple loop over arrays to a kernel",
    VECTORIZE_SEARCHES "vectorize-searches" ForSearches Module(vectorize::run_on_searches)
        "Does the same for a loop that stops at some element",
    UNROLL "unroll-loops" ForSpeed Function(unroll::run)
        "Repeats the body of a small counted loop",
    SIGNED_LOADS "signed-loads" Optional Function(signed_loads::run)
        "Joins a load and its sign extension",
    EXPAND_CHECKS "expand-checks" Required Function(expand::checks)
        "Turns checks and polls into branches to cold calls, and drops assumptions",
    SINK "sink" ForSpeed Function(sink::run)
        "Moves into a cold block the arithmetic that only it needs",
    WATERMARKS "watermarks" Required Module(watermarks::run)
        "Tests the stack's watermark before the returns that need it",
}

/// `loads` needs equal addresses to be equal values, and `checks` needs that of what was loaded.
const CLEAN_UP: &[&Pass] = &[SIMPLIFY, CFG, THREAD, LOADS, PARAMETERS, SIMPLIFY, CHECKS, DEAD_CODE, SCALARS, CFG];

/// Neighbouring function passes run on one function after another, while it is in the cache.
pub(super) fn pipeline(options: &Options) -> impl Iterator<Item = &'static Pass> {
    let middle = if options.level == Level::Size { SHRINKING } else { &[] };
    [OPENING, middle, CLOSING].into_iter().flatten().copied().flatten().copied().filter(|pass| pass.runs_with(options))
}

const OPENING: &[&[&Pass]] = &[
    &[UNUSED, ATTRIBUTES],
    CLEAN_UP,
    &[UNUSED, ATTRIBUTES, INLINE],
    CLEAN_UP,
    // The second round sees the calls that have become direct, and the callees that now have one caller.
    &[UNUSED, INLINE],
    CLEAN_UP,
];

/// A function that is called from cold code may not have had its turn before its caller, so there are two rounds.
const SHRINKING: &[&[&Pass]] = &[&[UNUSED, ABSORB], CLEAN_UP, &[UNUSED, ABSORB], CLEAN_UP];

const CLOSING: &[&[&Pass]] = &[
    &[LOCKS],
    // A function can be a leaf only once its stack check is gone.
    &[UNUSED, STACK_CHECKS, ATTRIBUTES, DELAY_STACK_CHECKS],
    // Bounds checks have been judged by now, while each loop's test still dominated its body.
    &[DIVISION, ROTATE, SIMPLIFY, CFG, HOIST, PEEL, SIMPLIFY, LOADS],
    CLEAN_UP,
    &[HOIST, POLLS, VERSION, DEAD_STORES, BARRIERS, MERGE, OUTLINE, EXPAND_ALLOCATIONS],
    // Allocators write raw memory, which would have kept every load in place.
    &[INLINE_ALLOCATORS, CFG, SIMPLIFY],
    &[UNUSED, CFG, SELECTS, SIMPLIFY, DEAD_CODE, CFG, VECTORIZE, VECTORIZE_SEARCHES],
    &[UNROLL, SIGNED_LOADS, EXPAND_CHECKS, CFG, SINK],
    &[WATERMARKS, UNUSED],
];
