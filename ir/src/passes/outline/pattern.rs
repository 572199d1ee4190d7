//! Describes a run of instructions without what ties it to its place, so that equal runs can be found.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::passes::{is_safepoint, size};
use crate::{
    Access, Alias, Block, Function, Inst, Module, Op, Order, Origin, Position, Rewriter, Signature, Symbol, Terminator,
    Test, Type, Value, Values, Watermark,
};

/// No CPU passes more in registers.
const MOST_PARAMETERS: usize = 4;

/// Which constants are part of a pattern. The others are its arguments.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Constants {
    All,
    /// Those of everything but calls, such as the class of an allocation.
    OutsideCalls,
}

impl Constants {
    pub(super) const ALL: [Self; 2] = [Self::All, Self::OutsideCalls];
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    Parameter(u8),
    /// The result of an earlier step.
    Step(u8),
    Constant(Op, Type),
}

#[derive(PartialEq, Eq, Hash)]
struct Step {
    op: Op,
    operands: SmallVec<[Source; 4]>,
    result: Option<Type>,
    /// The frames that were inlined into the run's line, from the inside out.
    frames: Vec<(Origin, u32)>,
}

/// What equal runs have in common.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Pattern {
    parameters: Vec<Type>,
    steps: Vec<Step>,
    /// The step whose result is used after the run.
    result: Option<u8>,
    /// That of the function that holds the run.
    pub(super) watermark: Option<Watermark>,
}

/// What one run has of its own.
pub(super) struct Run {
    pub(super) insts: SmallVec<[Inst; 12]>,
    pub(super) arguments: Values,
    pub(super) result: Option<Value>,
    /// The innermost position that the whole run is in.
    pub(super) position: Option<Position>,
}

/// Finds the patterns of one function.
pub(super) struct Finder<'a> {
    module: &'a Module,
    function: &'a Function,
    watermark: Option<Watermark>,
    /// Without constants.
    insts: SecondaryMap<Block, Vec<Inst>>,
    uses: SecondaryMap<Value, u32>,
}

fn is_constant(op: Op) -> bool {
    matches!(op, Op::Constant(_) | Op::Address { .. })
}

impl<'a> Finder<'a> {
    pub(super) fn new(module: &'a Module, symbol: Symbol) -> Self {
        let (function, watermark) = (&module.functions[&symbol], module.symbols[symbol].attributes.watermark);
        let mut finder = Self { module, function, watermark, insts: SecondaryMap::new(), uses: SecondaryMap::new() };
        for &block in &function.order {
            let data = &function.blocks[block];
            finder.insts[block].extend(data.insts.iter().filter(|&&inst| !is_constant(function.insts[inst].op)));
            let used = data.insts.iter().flat_map(|&inst| function.insts[inst].uses()).chain(data.terminator.uses());
            used.for_each(|value| finder.uses[value] += 1);
        }
        finder
    }

    pub(super) fn insts(&self, block: Block) -> &[Inst] {
        &self.insts[block]
    }

    /// A run ends in a safepoint, so the call that replaces it adds none.
    pub(super) fn may_end_in(&self, inst: Inst) -> bool {
        self.is_movable(inst) && is_safepoint(self.function.insts[inst].op, self.module)
    }

    /// The pattern of some of a block's instructions, if a call could replace them.
    pub(super) fn find(&self, block: Block, range: Range<usize>, constants: Constants) -> Option<(Pattern, Run)> {
        let (function, insts) = (self.function, &self.insts[block][range]);
        insts.iter().all(|&inst| self.is_movable(inst)).then_some(())?;
        let position = self.common_position(insts)?;
        let mut run = Run { insts: insts.into(), arguments: Values::new(), result: None, position };
        let mut inner_uses: SmallVec<[u32; 12]> = SmallVec::from_elem(0, insts.len());
        let mut steps = Vec::with_capacity(insts.len());
        for data in insts.iter().map(|&inst| &function.insts[inst]) {
            let keeps_constants = constants == Constants::All || !matches!(data.op, Op::Call(_) | Op::CallIndirect);
            let source = |&value: &Value| {
                if let Some(step) = insts.iter().position(|&inst| function.insts[inst].results.contains(&value)) {
                    inner_uses[step] += 1;
                    return Source::Step(step as u8);
                }
                match function.defining_op(value).filter(|&op| keeps_constants && is_constant(op)) {
                    Some(op) => Source::Constant(op, function.type_of(value)),
                    None => {
                        let known = run.arguments.iter().position(|&argument| argument == value);
                        run.arguments.extend(known.is_none().then_some(value));
                        Source::Parameter(known.unwrap_or(run.arguments.len() - 1) as u8)
                    }
                }
            };
            let frames = self.outwards(data.position).take_while(|&at| !self.is_same(Some(at), position));
            let frames = frames.filter(|_| data.op.may_unwind()).map(|at| function.positions[at]);
            steps.push(Step {
                op: without_alias_class(data.op),
                operands: data.operands.iter().map(source).collect(),
                result: data.results.first().map(|&result| function.type_of(result)),
                frames: frames.map(|at| (at.origin, at.line)).collect(),
            });
        }
        let results =
            insts.iter().enumerate().filter_map(|(step, &inst)| Some((step, *function.insts[inst].results.first()?)));
        let mut used_later = results.filter(|&(step, value)| self.uses[value] > inner_uses[step]);
        let result = used_later.next();
        run.result = result.map(|(_, value)| value);
        let crosses_calls = |&value: &Value| function.type_of(value) != Type::Interior;
        if used_later.next().is_some()
            || run.arguments.len() > MOST_PARAMETERS
            || !run.arguments.iter().chain(&run.result).all(crosses_calls)
        {
            return None;
        }
        let parameters = run.arguments.iter().map(|&argument| function.type_of(argument)).collect();
        Some((
            Pattern { parameters, steps, result: result.map(|(step, _)| step as u8), watermark: self.watermark },
            run,
        ))
    }

    fn is_movable(&self, inst: Inst) -> bool {
        let data = &self.function.insts[inst];
        let is_movable = match data.op {
            // A function from elsewhere may look at its caller's frame.
            Op::Call(callee) | Op::Allocate(callee) => self.module.functions.contains_key(&callee),
            Op::Load(access) | Op::Store(access) => access.order == Order::Plain,
            Op::Check { test, .. } => !matches!(test, Test::StackRoom(_)),
            Op::CallIndirect | Op::Unary(_) | Op::Binary(_) | Op::Compare(_) | Op::Select | Op::Convert(_) => true,
            _ => false,
        };
        is_movable && data.unwind.is_none()
    }

    /// The innermost position that holds all but the pure instructions; `None` if they are on several lines.
    fn common_position(&self, insts: &[Inst]) -> Option<Option<Position>> {
        let data = insts.iter().map(|&inst| &self.function.insts[inst]);
        let mut positions = data.filter(|data| !data.op.is_pure()).map(|data| data.position);
        let first = positions.next()?;
        positions.try_fold(first, |common, other| match (common, other) {
            (None, None) => Some(None),
            _ => self
                .outwards(common)
                .find(|&at| self.outwards(other).any(|it| self.is_same(Some(it), Some(at))))
                .map(Some),
        })
    }

    fn outwards(&self, position: Option<Position>) -> impl Iterator<Item = Position> {
        std::iter::successors(position, |&inner| self.function.positions[inner].inlined_at)
    }

    fn is_same(&self, first: Option<Position>, second: Option<Position>) -> bool {
        let bare = |position| self.function.positions.bare(position);
        first.map(bare) == second.map(bare)
    }
}

/// Accesses of different fields at one offset are the same code.
fn without_alias_class(op: Op) -> Op {
    let plain = |access: Access| match access.alias {
        Alias::Class(_) => Access { alias: Alias::Any, ..access },
        _ => access,
    };
    match op {
        Op::Load(access) => Op::Load(plain(access)),
        Op::Store(access) => Op::Store(plain(access)),
        _ => op,
    }
}

impl Pattern {
    /// About how many bytes a function for the pattern would save, if it replaced so many runs.
    pub(super) fn saving(&self, runs: usize) -> i64 {
        let bytes = |step: &Step| {
            let constants = step.operands.iter().filter(|source| matches!(source, Source::Constant(..))).count();
            size::bytes(step.op, step.operands.len(), constants) + size::INLINED_BYTES * step.frames.len() as u32
        };
        let run = i64::from(self.steps.iter().map(bytes).sum::<u32>());
        let call = i64::from(size::bytes(Op::CallIndirect, self.parameters.len(), 0));
        runs as i64 * (run - call) - run - i64::from(size::FUNCTION_BYTES)
    }

    pub(super) fn signature(&self) -> Signature {
        Signature::new(self.parameters.clone(), self.result.and_then(|step| self.steps[usize::from(step)].result))
    }

    pub(super) fn has_result(&self) -> bool {
        self.result.is_some()
    }

    pub(super) fn last_callee(&self) -> Option<Symbol> {
        self.steps.last()?.op.symbol()
    }

    pub(super) fn to_function(&self, origin: Origin, no_return: bool) -> Function {
        let mut function = Function::default();
        let block = function.add_block();
        let parameters: Values = self.parameters.iter().map(|&ty| function.add_parameter(block, ty)).collect();
        // With no line, a debugger would step over the function and its callees.
        let own = function.positions.intern(origin, 1, None);
        let mut results: Vec<Option<Value>> = Vec::new();
        for step in &self.steps {
            let inline = |outer, &(origin, line): &(Origin, u32)| function.positions.intern(origin, line, Some(outer));
            let position = step.frames.iter().rev().fold(own, inline);
            let mut rewriter = Rewriter::at_end(&mut function, block, Some(position));
            let value = |&source: &Source| match source {
                Source::Parameter(index) => parameters[usize::from(index)],
                Source::Step(index) => results[usize::from(index)].expect("the step has a result"),
                Source::Constant(op, ty) => rewriter.compute(op, &[], ty),
            };
            let operands: Values = step.operands.iter().map(value).collect();
            results.push(rewriter.insert(step.op, &operands, step.result.as_slice()).first().copied());
        }
        function.blocks[block].position = Some(own);
        if !no_return {
            function.blocks[block].terminator =
                Terminator::Return(self.result.and_then(|step| results[usize::from(step)]));
        }
        function
    }
}
