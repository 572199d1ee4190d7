//! Replaces calls by the bodies of their callees, where that is worth the size.
//!
//! The pipeline works from the bottom of the call graph, in [waves](Survey::waves), and cleans up
//! each function before its callers weigh it. Calls that inlining brings in wait for the next run
//! of the pass, so recursion cannot make it go on for ever.

mod splice;
mod survey;

use std::cmp::Reverse;

pub(super) use survey::Survey;

use super::{Context, Level, size};
use crate::{Attributes, Block, ControlFlow, Dominators, Function, Inlining, InstData, Loops, Op, Symbol};

/// The largest callee that is inlined for speed, by the depth of loops around the call.
const LARGEST_CALLEE: [u32; 3] = [28, 100, 160];
/// What a constant argument is expected to save.
const CONSTANT_BONUS: u32 = 8;
const LARGEST_SOLE_CALLEE: u32 = 600;
/// Beyond this a caller takes only the callees that do not make it larger.
const LARGEST_CALLER: u32 = 2500;

// When size is the aim. A large function costs spills and long branches.
const SMALL_BYTES: u32 = 40;
const LARGEST_ABSORBED_BYTES: u32 = 1000;
const LARGEST_CALLER_BYTES: u32 = 4000;
/// What it costs to keep values alive across a call.
const SAVED_AROUND_CALL: u32 = 4;

/// Gives the changed function, if any call in it was worth inlining.
pub(super) fn by_benefit(function: &Function, context: &Context, survey: &Survey) -> Option<Function> {
    inline(function, context, survey, Policy::Benefit)
}

/// The same for the callees whose copies are smaller than their calls and themselves together.
///
/// It is a pass of its own because the copying of small callees changes how many calls the others have.
pub(super) fn absorb(function: &Function, context: &Context, survey: &Survey) -> Option<Function> {
    inline(function, context, survey, Policy::Absorb)
}

/// The same for the callees that ask for it, such as the allocators that have just become calls.
pub(super) fn on_request(function: &Function, context: &Context, survey: &Survey) -> Option<Function> {
    inline(function, context, survey, Policy::OnRequest)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Policy {
    Benefit,
    Absorb,
    OnRequest,
}

impl Policy {
    /// A call that locks stays whole until `locks` has seen it.
    fn considers(self, callee: Attributes) -> bool {
        if self == Policy::OnRequest { callee.inlining == Inlining::Always } else { callee.locking.is_none() }
    }
}

struct Site {
    block: Block,
    index: usize,
    callee: Symbol,
    loop_depth: u32,
}

fn inline(function: &Function, context: &Context, survey: &Survey, policy: Policy) -> Option<Function> {
    let mut sites = Vec::new();
    for &block in &function.order {
        for (index, &inst) in function.blocks[block].insts.iter().enumerate() {
            if let Op::Call(callee) = function.insts[inst].op
                && survey.size(callee).is_some()
                && policy.considers(context.module.symbols[callee].attributes)
            {
                sites.push(Site { block, index, callee, loop_depth: 0 });
            }
        }
    }
    if sites.is_empty() {
        return None;
    }
    let flow = ControlFlow::new(function);
    let loops = Loops::new(&flow, &Dominators::new(&flow));
    sites.iter_mut().for_each(|site| site.loop_depth = loops.depth(site.block));
    sites.sort_by_key(|site| (Reverse(site.loop_depth), survey.size(site.callee)));
    let mut judge = Judge { function, context, survey, policy, size: survey.size_of(function) };
    sites.retain(|site| judge.accepts(site));
    if sites.is_empty() {
        return None;
    }
    let mut changed = function.clone();
    // Later calls go first, so that splitting a block moves no call that is still to come.
    sites.sort_by_key(|site| Reverse((site.block, site.index)));
    let has_stack_check = super::stack_checks::checks_on_entry(function);
    for site in sites {
        splice::splice(&mut changed, site.block, site.index, &context.module.functions[&site.callee], has_stack_check);
    }
    Some(changed)
}

struct Judge<'a> {
    function: &'a Function,
    context: &'a Context<'a>,
    survey: &'a Survey,
    policy: Policy,
    /// The size of the caller with the callees accepted so far.
    size: u32,
}

impl Judge<'_> {
    fn accepts(&mut self, site: &Site) -> bool {
        let call = &self.function.insts[self.function.blocks[site.block].insts[site.index]];
        let for_size = self.context.level == Level::Size;
        let removed =
            if for_size { size::bytes_of_inst(self.function, call) + SAVED_AROUND_CALL } else { size::of_inst(call) };
        let growth = self.survey.size(site.callee).unwrap_or(u32::MAX).saturating_sub(removed);
        let accepted = match self.policy {
            Policy::Absorb => for_size && self.is_absorbed(site, call, growth),
            _ => growth == 0 || !for_size && self.is_worth(site, call, growth),
        };
        self.size += if accepted { growth } else { 0 };
        accepted
    }

    fn is_absorbed(&self, site: &Site, call: &InstData, growth: u32) -> bool {
        let Some((calls, size)) = self.survey.only_calls(site.callee).zip(self.survey.size(site.callee)) else {
            return false;
        };
        // Under a handler each of the body's calls may need a landing pad.
        let largest = if call.unwind.is_some() { SMALL_BYTES } else { LARGEST_ABSORBED_BYTES };
        let has_room = growth <= SMALL_BYTES || growth <= largest && self.size + growth <= LARGEST_CALLER_BYTES;
        has_room && calls.saturating_mul(growth) <= size + size::FUNCTION_BYTES / 2
    }

    fn is_worth(&self, site: &Site, call: &InstData, growth: u32) -> bool {
        let has_room = self.size + growth <= LARGEST_CALLER;
        let is_sole = self.survey.has_one_use(site.callee) && growth <= LARGEST_SOLE_CALLEE;
        let attributes = self.context.module.symbols[site.callee].attributes;
        if self.function.blocks[site.block].cold || attributes.cold {
            return false;
        }
        if attributes.inlining == Inlining::Always {
            return self.size + growth <= 4 * LARGEST_CALLER;
        }
        let is_constant =
            |&&value: &&_| matches!(self.function.defining_op(value), Some(Op::Constant(_) | Op::Address { .. }));
        let bonus = CONSTANT_BONUS * call.operands.iter().filter(is_constant).count() as u32;
        let largest = LARGEST_CALLEE[(site.loop_depth as usize).min(LARGEST_CALLEE.len() - 1)] + bonus;
        // A small caller should stay small enough to be inlined itself.
        let may_swell =
            self.survey.has_one_use(self.context.symbol) || self.size > LARGEST_CALLEE[1] || site.loop_depth > 0;
        // Under a handler every check would end a block, and none could leave a loop.
        has_room && (growth <= largest || (is_sole && may_swell && call.unwind.is_none()))
    }
}
