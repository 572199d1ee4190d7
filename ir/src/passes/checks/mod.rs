//! Removes the checks, comparisons and branches whose outcome follows from what dominates them.
//!
//! A walk of the dominator tree learns from checks, assumptions, branches and definitions. A check
//! proves nothing along its own exception edge. A block parameter gets what holds for every
//! argument. For a loop's back edges that comes from a first walk, which also finds the parameters
//! that never fall or never rise, and so are bounded by their first values.
//!
//! Works best: after `simplify`, and before loops are rotated, while their tests dominate their bodies.
//! Keeps: which exception is thrown first, since it removes only checks that cannot fail.

mod facts;
mod range;

use cranelift_entity::{EntitySet, SecondaryMap};
use facts::Facts;
use range::Range;
use rustc_hash::FxHashMap;

use super::Context;
use crate::{Block, Condition, ControlFlow, Conversion, Dominators, Function, Inst, Op, Terminator, Test, Value, ssa};

pub(super) fn run(function: &mut Function, _: &Context) {
    let flow = ControlFlow::new(function);
    let dominators = Dominators::new(&flow);
    let mut walk = Walk::new(function, &flow, &dominators, None);
    walk.run();
    if !walk.from_back_edges.is_empty() {
        walk = Walk::new(function, &flow, &dominators, Some(walk.from_back_edges));
        walk.run();
    }
    let Findings { redundant, simpler, settled } = walk.findings;
    for (inst, op) in simpler {
        function.insts[inst].op = op;
        if let Op::Constant(_) = op {
            function.insts[inst].operands.clear();
        }
    }
    for (block, index) in settled {
        function.blocks[block].terminator.settle(index);
    }
    for &block in &function.order {
        function.blocks[block].insts.retain(|&inst| !redundant.contains(inst));
    }
    ssa::remove_unreachable_blocks(function);
}

#[derive(Default)]
struct Findings {
    redundant: EntitySet<Inst>,
    simpler: Vec<(Inst, Op)>,
    /// Blocks that always leave by the edge at this index.
    settled: Vec<(Block, usize)>,
}

/// What holds for all the arguments that some edges pass to a parameter.
#[derive(Clone, Copy)]
struct Summary {
    range: Range,
    not_zero: bool,
    /// How the arguments on back edges compare with the parameter.
    never_falls: bool,
    never_rises: bool,
}

impl Default for Summary {
    fn default() -> Self {
        Self { range: Range::EMPTY, not_zero: true, never_falls: true, never_rises: true }
    }
}

type Summaries = FxHashMap<Value, Summary>;

struct Walk<'a> {
    function: &'a Function,
    flow: &'a ControlFlow,
    dominators: &'a Dominators,
    facts: Facts<'a>,
    /// For each block, how many edges into it have been summarised, and the last of them.
    entries: SecondaryMap<Block, (usize, Option<(Block, usize)>)>,
    from_entries: Summaries,
    from_back_edges: Summaries,
    /// What the first walk found on back edges.
    earlier: Option<Summaries>,
    /// The stack check that dominates the current block, if any, is in this one.
    stack_checked: Option<(Block, Test)>,
    findings: Findings,
}

impl<'a> Walk<'a> {
    fn new(
        function: &'a Function,
        flow: &'a ControlFlow,
        dominators: &'a Dominators,
        earlier: Option<Summaries>,
    ) -> Self {
        Self {
            function,
            flow,
            dominators,
            facts: Facts::new(function),
            entries: SecondaryMap::new(),
            from_entries: Summaries::default(),
            from_back_edges: Summaries::default(),
            earlier,
            stack_checked: None,
            findings: Findings::default(),
        }
    }

    fn run(&mut self) {
        let mut path: Vec<(Block, usize)> = Vec::new();
        for &block in self.dominators.preorder() {
            while let Some((_, mark)) = path.pop_if(|(above, _)| !self.dominators.dominates(*above, block)) {
                self.facts.forget(mark);
            }
            path.push((block, self.facts.mark()));
            self.enter(block);
            for &inst in &self.function.blocks[block].insts {
                self.visit(block, inst);
            }
            self.leave(block);
        }
    }

    fn enter(&mut self, block: Block) {
        let sources = self.flow.predecessors(block);
        let back_edges = sources.iter().filter(|&&source| self.dominators.dominates(block, source)).count();
        let (count, Some((source, index))) = self.entries[block] else { return };
        // In a cycle with two entries, some edges are yet to be seen.
        if count + back_edges < sources.len() {
            return;
        }
        if count == 1 {
            self.learn_from_edge(source, index);
        }
        for (position, &parameter) in self.function.blocks[block].parameters.iter().enumerate() {
            let first = self.from_entries[&parameter];
            let later = match &self.earlier {
                _ if back_edges == 0 => Summary::default(),
                Some(earlier) => earlier[&parameter],
                None => continue,
            };
            let hull = first.range.hull(later.range);
            let low = if later.never_falls { first.range.low } else { hull.low };
            self.facts
                .learn_range(parameter, Range::new(low, if later.never_rises { first.range.high } else { hull.high }));
            if first.not_zero && later.not_zero {
                self.facts.learn_not_zero(parameter);
            }
            if count == 1 && self.function.type_of(parameter).is_integer() && (later.never_falls || later.never_rises) {
                let condition = if later.never_falls { Condition::GreaterOrEqual } else { Condition::LessOrEqual };
                self.facts.learn(condition, parameter, self.function.edge(source, index).arguments[position]);
            }
        }
    }

    fn visit(&mut self, block: Block, inst: Inst) {
        let data = &self.function.insts[inst];
        let not_negative = |index: usize| self.facts.range(data.operands[index]).low >= 0;
        let simpler = match data.op {
            Op::Check { test, .. } | Op::Assume(test) => return self.visit_test(block, inst, test),
            Op::Compare(_) => self.facts.decide(data.results[0]).map(|holds| Op::Constant(holds.into())),
            Op::Binary(op) => op.unsigned_division().filter(|_| not_negative(0) && not_negative(1)).map(Op::Binary),
            Op::Convert(Conversion::SignExtend) if not_negative(0) => Some(Op::Convert(Conversion::ZeroExtend)),
            _ => None,
        };
        self.findings.simpler.extend(simpler.map(|op| (inst, op)));
        if let Op::Binary(_) | Op::Select | Op::Convert(_) = data.op {
            self.facts.learn_range(data.results[0], self.facts.range(data.results[0]));
        }
    }

    fn visit_test(&mut self, block: Block, inst: Inst, test: Test) {
        let data = &self.function.insts[inst];
        if test == Test::InBounds {
            self.facts.learn_range(data.operands[1], Range::NOT_NEGATIVE);
        }
        let repeated =
            self.stack_checked.is_some_and(|(home, done)| done == test && self.dominators.dominates(home, block));
        if repeated || self.facts.proves_test(test, &data.operands) {
            self.findings.redundant.insert(inst);
        } else if let (Test::StackRoom(_), Op::Check { .. }, None) = (test, data.op, &data.unwind) {
            self.stack_checked = Some((block, test));
        }
        if data.unwind.is_none() {
            self.facts.learn_test(test, &data.operands);
        }
    }

    fn leave(&mut self, block: Block) {
        let terminator = &self.function.blocks[block].terminator;
        let outcome = match *terminator {
            Terminator::Branch { condition, .. } => self.facts.decide(condition).map(i64::from),
            Terminator::Switch { value, .. } => self.facts.range(value).only(),
            _ => None,
        };
        self.findings.settled.extend(outcome.map(|bits| (block, terminator.chosen_edge(bits))));
        for (index, edge) in self.function.edges(block).enumerate() {
            let is_back_edge = self.dominators.dominates(edge.target, block);
            if !is_back_edge {
                self.entries[edge.target] = (self.entries[edge.target].0 + 1, Some((block, index)));
            }
            if edge.arguments.is_empty() || (is_back_edge && self.earlier.is_some()) {
                continue;
            }
            let mark = self.facts.mark();
            self.learn_from_edge(block, index);
            for (&parameter, &argument) in self.function.blocks[edge.target].parameters.iter().zip(&edge.arguments) {
                self.summarise(parameter, argument, is_back_edge);
            }
            self.facts.forget(mark);
        }
    }

    fn summarise(&mut self, parameter: Value, argument: Value, is_back_edge: bool) {
        let summaries = if is_back_edge { &mut self.from_back_edges } else { &mut self.from_entries };
        let summary = summaries.entry(parameter).or_default();
        if argument != parameter {
            summary.range = summary.range.hull(self.facts.range(argument));
            summary.not_zero &= self.facts.is_not_zero(argument);
            let is_ordered = is_back_edge && self.function.type_of(parameter).is_integer();
            summary.never_falls &= is_ordered && self.facts.proves(Condition::LessOrEqual, parameter, argument);
            summary.never_rises &= is_ordered && self.facts.proves(Condition::LessOrEqual, argument, parameter);
        }
    }

    /// Learns what holds because control left `source` by its edge at `index`.
    fn learn_from_edge(&mut self, source: Block, index: usize) {
        let data = &self.function.blocks[source];
        match &data.terminator {
            Terminator::Branch { condition, .. } => self.facts.learn_outcome(*condition, index == 0),
            Terminator::Switch { value, keys, .. } if let Some(&key) = keys.get(index) => {
                self.facts.learn_range(*value, Range::new(key.into(), key.into()));
            }
            Terminator::Jump(_) if index == 0 => {
                if let Some(last) = data.insts.last().map(|&last| &self.function.insts[last])
                    && let (Op::Check { test, .. }, Some(_)) = (last.op, &last.unwind)
                {
                    self.facts.learn_test(test, &last.operands);
                }
            }
            _ => {}
        }
    }
}
