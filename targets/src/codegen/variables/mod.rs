//! Finds where each source variable is at each instruction, and where a debugger should stop.
//!
//! It only watches. The emitter reports each [`Moment`], and when the code is complete they are replayed on the
//! [contents](contents) of the registers. A variable is wherever the value that its position binds it to is.

mod contents;
mod locator;
mod sources;

use std::ops::Range;

use cortado_ir::{Function, Local, LocalRanges, Location, Place, Position};
use cortado_regalloc::{Allocation, Block, Edit};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use self::contents::{Contents, Simulator};
use self::locator::Locator;
use self::sources::Source;
use super::machine::MachineFunction;
use super::{Argument, Backend, FrameLayout, Job, RegSet};
use crate::{CompiledFunction, Line};

/// What the code from some point on is for.
#[derive(Clone, Copy)]
pub(super) enum Moment {
    /// The start of a block, with its prologue if it has one.
    Block(Block),
    /// An edit before this step.
    Edit(usize, Edit),
    Step(usize),
    Epilogue,
    /// An epilogue that other returns jump to.
    SharedEpilogue,
}

/// What is not to be trusted at an instruction, because others have been moved past it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Disturbance {
    pub(super) registers: RegSet,
    pub(super) memory: bool,
}

/// Moments and disturbed instructions, each in the order of their places in the code.
#[derive(Default)]
pub(super) struct Timeline<At> {
    pub(super) moments: Vec<(At, Moment)>,
    pub(super) disturbances: Vec<(At, Disturbance)>,
}

impl<At: Copy> Timeline<At> {
    pub(super) fn map<New>(&self, place: impl Fn(At) -> New) -> Timeline<New> {
        Timeline {
            moments: self.moments.iter().map(|&(at, moment)| (place(at), moment)).collect(),
            disturbances: self.disturbances.iter().map(|&(at, disturbance)| (place(at), disturbance)).collect(),
        }
    }
}

impl Timeline<u32> {
    fn disturbance_in(&self, code: &Range<u32>) -> Disturbance {
        let later = &self.disturbances[self.disturbances.partition_point(|entry| entry.0 < code.start)..];
        later.iter().take_while(|entry| entry.0 < code.end).fold(Disturbance::default(), |all, (_, one)| Disturbance {
            registers: all.registers | one.registers,
            memory: all.memory || one.memory,
        })
    }
}

/// Where a function's only argument, a word, is on entry.
pub(super) fn sole_argument<B: Backend>(backend: &B) -> Place {
    let layout = backend.description().layout;
    match backend.arguments(&[layout.word()]).places[0] {
        Argument::Register(register) | Argument::UpperHalf(register) => Place::Register(backend.dwarf_number(register)),
        Argument::Stack(offset) => Place::Frame { offset: offset.cast_signed(), bytes: layout.word_bytes() },
    }
}

/// Follows the variables of one function.
pub(super) struct Tracker<'a> {
    function: &'a Function,
    is_private: bool,
    sources: Vec<Option<Source>>,
    lines: Vec<Line>,
    /// The bare position of the last stop, as long as control can only have come from there.
    last_stop: Option<Position>,
    locals: Vec<LocalRanges>,
    indices: FxHashMap<Local, usize>,
}

impl<'a> Tracker<'a> {
    /// Takes the snapshots away from the steps of `machine`, if there are any, so that no code can depend on them.
    pub(super) fn new<B: Backend>(job: &Job, function: &'a Function, machine: &mut MachineFunction<B>) -> Option<Self> {
        (!function.bindings.is_empty()).then(|| Self {
            function,
            is_private: job.private.contains(job.symbol),
            sources: sources::take(job.module, function, machine, job.options.keep_lines),
            lines: Vec::new(),
            last_stop: None,
            locals: Vec::new(),
            indices: FxHashMap::default(),
        })
    }

    /// Gives `compiled` its variables, and the lines and the end of the prologue that go with them.
    pub(super) fn describe<B: Backend>(
        mut self,
        (backend, frame): (&B, &FrameLayout),
        (mut machine, allocation): (MachineFunction<B>, &Allocation),
        timeline: &Timeline<u32>,
        compiled: &mut CompiledFunction,
    ) {
        let (function, arguments) =
            (self.function, locator::arguments(backend, self.function, self.is_private, &mut machine));
        let simulator = Simulator { machine: &machine, allocation };
        let (mut on_entry, only_sources) = (simulator.solve(arguments), only_sources(&machine));
        let (mut block, mut contents, mut source) = (machine.entry(), Contents::default(), None);
        let mut first_stop = None;
        let ends = timeline.moments.iter().skip(1).map(|next| next.0).chain([compiled.code.bytes.len() as u32]);
        for (&(start, moment), end) in timeline.moments.iter().zip(ends) {
            match moment {
                Moment::Block(next) => {
                    self.last_stop = self.last_stop.filter(|_| only_sources[next] == Some(Some(block)));
                    (block, contents) = (next, on_entry[next].take().unwrap_or_default());
                    source = self.sources[machine.blocks[next].steps.start];
                }
                Moment::Edit(step, _) | Moment::Step(step) => source = self.sources[step],
                Moment::Epilogue => {}
                Moment::SharedEpilogue => source = None,
            }
            if let Some(source) = source.filter(|_| start < end) {
                let is_body = source.may_stop && block == machine.entry() && start >= compiled.prologue_end;
                first_stop = first_stop.or(is_body.then_some(start));
                self.add_line(start, source);
            }
            let mut record = |code: Range<u32>, contents: &Contents| {
                if let Some(source) = source.filter(|_| !code.is_empty()) {
                    let disturbance = timeline.disturbance_in(&code);
                    let locator = Locator { backend, function, machine: &machine, frame, contents, disturbance };
                    self.add_ranges(code, source.position, &locator);
                }
            };
            // A debugger looks a waiting frame up by an address inside its call.
            let inside = end.min(start + 1);
            record(start..inside, &contents);
            match moment {
                Moment::Edit(_, edit) => simulator.start_edit(&mut contents, edit),
                Moment::Step(step) => simulator.start_step(&mut contents, step),
                Moment::Epilogue | Moment::SharedEpilogue => contents = Contents::default(),
                Moment::Block(_) => {}
            }
            record(inside..end, &contents);
            match moment {
                Moment::Edit(_, edit) => simulator.finish_edit(&mut contents, edit),
                Moment::Step(step) => simulator.finish_step(&mut contents, step),
                _ => {}
            }
        }
        if !self.lines.is_empty() {
            compiled.lines = self.lines;
        }
        compiled.prologue_end = first_stop.unwrap_or(compiled.prologue_end);
        compiled.locals = self.locals;
    }

    fn add_line(&mut self, offset: u32, Source { position, may_stop }: Source) {
        let bare = Some(self.function.positions.bare(position));
        let is_stop = may_stop && std::mem::replace(&mut self.last_stop, bare) != bare;
        if is_stop || self.lines.last().is_none_or(|last| last.position != position) {
            self.lines.push(Line { offset, position, is_stop });
        }
    }

    fn add_ranges<B: Backend>(&mut self, code: Range<u32>, position: Position, locator: &Locator<B>) {
        let Function { positions, bindings, .. } = self.function;
        for link in positions.chain(position) {
            let inlined_at = link.inlined_at.map(|call| positions.bare(call));
            for binding in bindings.at(&link) {
                if let Some(location) = locator.locate(binding.holder) {
                    self.add_range(Local { origin: link.origin, inlined_at, index: binding.local }, &code, location);
                }
            }
        }
    }

    fn add_range(&mut self, local: Local, code: &Range<u32>, location: Location) {
        let index = *self.indices.entry(local).or_insert_with(|| {
            self.locals.push((local, Vec::new()));
            self.locals.len() - 1
        });
        let ranges = &mut self.locals[index].1;
        match ranges.last_mut() {
            Some((last, known)) if last.end == code.start && *known == location => last.end = code.end,
            _ => ranges.push((code.clone(), location)),
        }
    }
}

/// For each block that edges lead to, the block that they come from if that is only one.
fn only_sources<B: Backend>(machine: &MachineFunction<B>) -> SecondaryMap<Block, Option<Option<Block>>> {
    let mut sources: SecondaryMap<Block, Option<Option<Block>>> = SecondaryMap::new();
    for (block, data) in &machine.blocks {
        for &successor in &data.successors {
            sources[successor] = Some(sources[successor].is_none().then_some(block));
        }
    }
    sources
}
