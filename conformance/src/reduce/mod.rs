//! Makes a failing case smaller, by editing its IR for as long as it still fails.
//!
//! An edit need not keep the case well formed, or its behaviour defined: the checker and the audit throw out those
//! that do not. Nothing here uses a pass, since the fault may be in one.

mod edit;
mod sweep;

use cortado_ir::{Function, Inst, Op, Symbol, Value};

use self::edit::Edit;
use crate::audit::{Trace, audit};
use crate::reference::Expectation;
use crate::{Case, Error};

/// The most programs to compile and run.
const MOST_TRIALS: usize = 2500;

type Fails<'a> = &'a mut dyn FnMut(&Case, &Expectation) -> Result<bool, Error>;

/// Offers ever smaller cases to `fails`. The last that it accepts is the smallest.
pub(crate) fn reduce(case: Case, fails: Fails) -> Result<(), Error> {
    let Ok((_, trace)) = audit(&case) else { return Ok(()) };
    let mut reducer = Reducer { case, trace, fails, sweeps: true, trials: 0 };
    // A failure may need dead code.
    let mut swept = reducer.case.clone();
    sweep::sweep(&mut swept);
    reducer.sweeps = size(&swept) == size(&reducer.case) || reducer.offer(swept)?;
    loop {
        let before = size(&reducer.case);
        reducer.round()?;
        if size(&reducer.case) == before {
            return Ok(());
        }
    }
}

/// What every accepted edit lowers, so that reduction ends.
fn size(case: &Case) -> (usize, usize) {
    let details = |function: &Function| {
        let uses: usize = function.placed_insts().map(|inst| function.insts[inst].uses().count()).sum();
        let of_block = |&block| {
            let data = &function.blocks[block];
            data.parameters.len() + data.terminator.uses().count() + function.edges(block).count()
        };
        uses + function.slots.len() + function.order.iter().map(of_block).sum::<usize>()
    };
    (case.instructions(), case.runs.len() + case.module.functions.values().map(details).sum::<usize>())
}

struct Reducer<'a> {
    case: Case,
    trace: Trace,
    fails: Fails<'a>,
    sweeps: bool,
    trials: usize,
}

impl Reducer<'_> {
    /// Tries every edit, the boldest first.
    fn round(&mut self) -> Result<(), Error> {
        let main = self.case.main();
        let helpers = self.case.module.functions.keys().filter(|&&symbol| symbol != main);
        let edits = (0..self.case.runs.len()).map(Edit::KeepRun).chain(helpers.map(|&symbol| Edit::Promote(symbol)));
        self.try_each(main, edits.collect())?;
        for propose in [effects, edges, results, values, parameters] {
            for symbol in self.case.module.functions.keys().rev().copied().collect::<Vec<_>>() {
                let edits = self.case.module.functions.get(&symbol).map(propose);
                self.try_each(symbol, edits.unwrap_or_default())?;
            }
        }
        Ok(())
    }

    /// The edits were proposed together, so one may find that an earlier one has taken its subject away.
    fn try_each(&mut self, symbol: Symbol, edits: Vec<Edit>) -> Result<(), Error> {
        for edit in edits {
            if self.trials == MOST_TRIALS || !self.case.module.functions.contains_key(&symbol) {
                break;
            }
            let mut case = self.case.clone();
            if edit.apply(&mut case, symbol, &self.trace).is_some() {
                case.module.functions.values_mut().for_each(cortado_ir::remove_unreachable_blocks);
                case.drop_unused_symbols();
                if self.sweeps && case.module.check().is_ok() {
                    sweep::sweep(&mut case);
                }
                self.offer(case)?;
            }
        }
        Ok(())
    }

    fn offer(&mut self, case: Case) -> Result<bool, Error> {
        if size(&case) >= size(&self.case) || case.module.check().is_err() {
            return Ok(false);
        }
        let Ok((expectation, trace)) = audit(&case) else { return Ok(false) };
        self.trials += 1;
        let fails = (self.fails)(&case, &expectation)?;
        if fails {
            (self.case, self.trace) = (case, trace);
        }
        Ok(fails)
    }
}

/// The whole list, its halves, its quarters and so on. Of a very long list, no piece is tiny.
fn pieces<T: Clone>(list: &[T]) -> impl Iterator<Item = Vec<T>> {
    let lengths = std::iter::successors(Some(list.len().max(1)), |&length| (length > 1).then(|| length.div_ceil(2)));
    lengths.take(7).flat_map(|length| list.rchunks(length).map(<[T]>::to_vec))
}

fn effects(function: &Function) -> Vec<Edit> {
    let effects: Vec<Inst> = function.placed_insts().filter(|&inst| sweep::has_effect(&function.insts[inst])).collect();
    pieces(&effects).map(Edit::Remove).collect()
}

fn edges(function: &Function) -> Vec<Edit> {
    let mut edits = Vec::new();
    for &block in &function.order {
        edits.push(Edit::ReturnFrom(block));
        let count = function.edges(block).count();
        edits.extend((0..count).filter(|_| count > 1).map(|index| Edit::TakeEdge(block, index)));
        edits.extend((0..count).rev().filter(|_| count > 2).map(|index| Edit::DropKey(block, index)));
    }
    edits
}

/// Every value but the parameters of the function, in their order.
fn definitions(function: &Function) -> Vec<Value> {
    let of_block = |&block| {
        let data = &function.blocks[block];
        data.parameters.iter().chain(data.insts.iter().flat_map(|&inst| &function.insts[inst].results)).copied()
    };
    function.order.iter().flat_map(of_block).skip(function.blocks[function.entry()].parameters.len()).collect()
}

fn results(function: &Function) -> Vec<Edit> {
    let is_computed = |&value: &Value| function.defining_inst(value).is_some_and(|inst| !inst.operands.is_empty());
    let early = definitions(function).into_iter().filter(is_computed).map(|value| Edit::Return(Some(value)));
    [Edit::Return(None)].into_iter().chain(early).collect()
}

/// The last values go first, because each takes with it all that only it needs.
fn values(function: &Function) -> Vec<Edit> {
    let entry = &function.blocks[function.entry()].parameters;
    let mut edits = Vec::new();
    for value in definitions(function).into_iter().rev().chain(entry.iter().copied()) {
        let ty = function.type_of(value);
        let sources: Vec<Value> = match function.values[value].definition {
            cortado_ir::Definition::Result(inst) => match &function.insts[inst] {
                // The operands of these may be addresses, whose bits must not get out.
                data if matches!(data.op, Op::Compare(_) | Op::Load(_) | Op::CallIndirect) => Vec::new(),
                data => data.operands.to_vec(),
            },
            cortado_ir::Definition::Parameter(block) => {
                let position = function.blocks[block].parameters.iter().position(|&parameter| parameter == value);
                let edges = function.order.iter().flat_map(|&source| function.edges(source));
                edges.filter(|edge| edge.target == block).filter_map(|edge| Some(edge.arguments[position?])).collect()
            }
        };
        let is_alike = |&other: &Value| other != value && function.type_of(other) == ty;
        let others = sources.into_iter().filter(is_alike).take(2).chain(entry.iter().copied().find(is_alike));
        edits.push(Edit::Freeze(value));
        edits.extend(others.map(|other| Edit::Replace(value, other)));
    }
    edits
}

fn parameters(function: &Function) -> Vec<Edit> {
    pieces(&function.blocks[function.entry()].parameters).map(Edit::DropParameters).collect()
}
