//! Writes out a function whose registers are allocated.
//!
//! Only now is it known which blocks are empty, so the last choices about jumps are made here.

use cortado_regalloc::{Allocation, Block, Edit, Location};
use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;

use super::machine::{Action, Call, CallTarget, MachineFunction};
use super::shrink_wrap::Framing;
use super::variables::Moment;
use super::{Assembler, Backend, Callee, Label, dead_ends};
use crate::{CallSite, Options};

/// How many blocks back from the end of a loop to look for an exit.
const ROTATION_WINDOW: usize = 32;

pub(super) fn emit<B: Backend>(
    assembler: &mut Assembler<B>,
    function: &MachineFunction<B>,
    allocation: &Allocation,
    options: Options,
) {
    let framing = Framing::new(assembler.backend(), function, allocation, options.for_size);
    let kept = if options.keep_lines { with_lines_of_their_own(function) } else { EntitySet::new() };
    let mut emitter = Emitter { framing, kept, options, ..Emitter::new(assembler, function, allocation) };
    emitter.skip_empty_blocks();
    emitter.leave_branches_to_faults();
    emitter.emit_blocks();
}

/// Writes a function as a fragment of another. A cold return goes to `taken`, and any other runs on past the end.
pub(super) fn emit_fragment<B: Backend>(
    assembler: &mut Assembler<B>,
    function: &MachineFunction<B>,
    allocation: &Allocation,
    taken: Label,
) {
    let end = assembler.new_label();
    let mut emitter = Emitter { exits: Some([end, taken]), ..Emitter::new(assembler, function, allocation) };
    emitter.skip_empty_blocks();
    let returns = |block| matches!(function.terminator(block), Action::Return(_));
    let mut order: Vec<Block> = function.blocks.keys().filter(|&block| emitter.targets[block] == block).collect();
    order.sort_by_key(|&block| returns(block) && !function.blocks[block].cold);
    order.retain(|&block| {
        let only_leaves = returns(block) && function.blocks[block].cold && emitter.is_bare(block);
        only_leaves.then(|| emitter.labels[block] = taken).is_none()
    });
    for (place, &block) in order.iter().enumerate() {
        emitter.assembler.bind(emitter.labels[block]);
        function.blocks[block].steps.clone().for_each(|step| emitter.step(block, step, order.get(place + 1).copied()));
    }
    emitter.assembler.bind(end);
    emitter.assembler.jump_over_literals();
}

/// The blocks whose exit is on another line than the way in, such as those of a `break` or a `return`.
fn with_lines_of_their_own<B: Backend>(function: &MachineFunction<B>) -> EntitySet<Block> {
    let line = |block: Block| function.steps[function.blocks[block].steps.end - 1].position;
    let mut blocks = EntitySet::new();
    for (block, data) in &function.blocks {
        blocks.extend(data.successors.iter().copied().filter(|&successor| line(successor) != line(block)));
    }
    blocks
}

struct Emitter<'a, 'b, B: Backend> {
    assembler: &'a mut Assembler<'b, B>,
    function: &'a MachineFunction<B>,
    allocation: &'a Allocation,
    framing: Framing,
    labels: PrimaryMap<Block, Label>,
    /// Where an edge to each block really goes.
    targets: PrimaryMap<Block, Block>,
    /// The blocks that control must pass through even if they are empty.
    kept: EntitySet<Block>,
    options: Options,
    /// The epilogue that all returns share in code that is built for size.
    epilogue: Option<Label>,
    /// Where the warm and the cold returns of a fragment go.
    exits: Option<[Label; 2]>,
    /// The steps that stand for the branch before them, each with the block that its fault leads to.
    on_fault: FxHashMap<usize, Block>,
}

impl<'a, 'b, B: Backend> Emitter<'a, 'b, B> {
    fn new(assembler: &'a mut Assembler<'b, B>, function: &'a MachineFunction<B>, allocation: &'a Allocation) -> Self {
        let labels = function.blocks.keys().map(|_| assembler.new_label()).collect();
        let (targets, (framing, kept, options, epilogue, exits, on_fault)) =
            (function.blocks.keys().collect(), Default::default());
        Self { assembler, function, allocation, framing, labels, targets, kept, options, epilogue, exits, on_fault }
    }

    /// Sends the edges to each block that only jumps straight on to its target.
    fn skip_empty_blocks(&mut self) {
        let blocks = || self.function.blocks.keys().skip(1).rev();
        for block in blocks() {
            if matches!(self.function.terminator(block), Action::Jump) && self.is_bare(block) {
                // In a cycle of empty blocks, the last one seen finds itself, and stays.
                self.targets[block] = self.final_target(self.function.blocks[block].successors[0]);
            }
        }
        blocks().for_each(|block| self.targets[block] = self.final_target(block));
    }

    fn leave_branches_to_faults(&mut self) {
        for (block, data) in &self.function.blocks {
            let Some(index) = data.faults_in else { continue };
            let (next, failure) = (data.successors[index], self.successor(block, 1 - index));
            let access = self.function.blocks[next].steps.start;
            let is_first = !self.framing.prologues.contains(next) && self.allocation.edits_before(access).is_empty();
            let is_encoded = match self.function.steps[access].action {
                Action::Branch(_) => self.successor(next, 0) != self.successor(next, 1),
                _ => !self.allocation.is_omitted(access),
            };
            self.on_fault.extend((is_first && is_encoded).then_some((access, failure)));
        }
    }

    /// Where the branch at the end of `block` always goes, if a fault there stands for its other edge.
    fn unchecked_successor(&self, block: Block) -> Option<Block> {
        let next = self.function.blocks[block].successors[self.function.blocks[block].faults_in?];
        self.on_fault.contains_key(&self.function.blocks[next].steps.start).then_some(next)
    }

    fn final_target(&self, mut block: Block) -> Block {
        while self.targets[block] != block {
            block = self.targets[block];
        }
        block
    }

    /// Whether `block` has no code before its terminator.
    fn is_bare(&self, block: Block) -> bool {
        let steps = self.function.blocks[block].steps.clone();
        let last = steps.end - 1;
        let is_silent = |step| step == last || self.allocation.is_omitted(step);
        !self.framing.prologues.contains(block)
            && !self.kept.contains(block)
            && steps.into_iter().all(|step| is_silent(step) && self.allocation.edits_before(step).is_empty())
    }

    fn successors(&self, block: Block) -> impl Iterator<Item = Block> {
        self.function.blocks[block].successors.iter().map(|&successor| self.targets[successor])
    }

    fn successor(&self, block: Block, index: usize) -> Block {
        self.targets[self.function.blocks[block].successors[index]]
    }

    /// Where a loop ends in a jump back to its top, moves the blocks after its last exit to the
    /// top. The exit's branch then closes the loop, and the jump runs only on the way in.
    fn rotate_loops(&self, order: &mut [Block]) {
        let mut places: SecondaryMap<Block, usize> = SecondaryMap::new();
        order.iter().enumerate().for_each(|(place, &block)| places[block] = place);
        let mut rotated = EntitySet::new();
        for end in 1..order.len().saturating_sub(1) {
            let (last, after) = (order[end], order[end + 1]);
            if !matches!(self.function.terminator(last), Action::Jump) || self.function.blocks[last].cold {
                continue;
            }
            let header = self.successor(last, 0);
            let top = places[header];
            let exits = |&place: &usize| {
                matches!(self.function.terminator(order[place]), Action::Branch(_))
                    && self.successors(order[place]).all(|target| target == after || target == order[place + 1])
            };
            // Only one back edge can fall into a header, and the first is that of the tightest loop.
            if let Some(exit) = (top..end).rev().take(ROTATION_WINDOW).find(exits)
                && rotated.insert(header)
            {
                order[top..=end].rotate_right(end - exit);
                (top..=end).for_each(|place| places[order[place]] = place);
            }
        }
    }

    /// The blocks that inner loops branch back to.
    fn loop_tops(&self, order: &[Block]) -> EntitySet<Block> {
        let (mut seen, mut tops) = (EntitySet::new(), EntitySet::new());
        for &block in order {
            let data = &self.function.blocks[block];
            if data.in_inner_loop && !data.cold {
                seen.insert(block);
                tops.extend(self.successors(block).filter(|&target| seen.contains(target)));
            }
        }
        tops
    }

    fn emit_blocks(&mut self) {
        let function = self.function;
        let mut order: Vec<Block> = function.blocks.keys().filter(|&block| self.targets[block] == block).collect();
        let mut aligned = EntitySet::new();
        if !self.options.for_size {
            self.rotate_loops(&mut order);
            aligned = self.loop_tops(&order);
            aligned.insert(function.entry());
        } else {
            let successors = |block| self.successors(block);
            dead_ends::bring_near(self.assembler.backend(), (function, self.allocation), &mut order, successors);
        }
        let entries = function.table_entries.iter().map(|&block| self.labels[self.targets[block]]);
        self.assembler.set_tables(entries.collect());
        if let Some(position) = function.steps.iter().find_map(|step| step.position) {
            self.assembler.set_position(position);
        }
        for (place, &block) in order.iter().enumerate() {
            if aligned.contains(block) {
                self.assembler.align(self.assembler.backend().abi().fast_alignment);
            }
            self.assembler.bind(self.labels[block]);
            self.assembler.begin(Moment::Block(block));
            let builds_frame = self.framing.prologues.contains(block);
            self.assembler.describe_frame(self.framing.framed.contains(block) && !builds_frame);
            if builds_frame {
                self.assembler.enter_frame();
            }
            for step in function.blocks[block].steps.clone() {
                self.step(block, step, order.get(place + 1).copied());
            }
        }
        // Even a function that cannot be called needs an address of its own.
        if self.assembler.is_empty() {
            B::encode_return(self.assembler);
        }
    }

    fn step(&mut self, block: Block, index: usize, next: Option<Block>) {
        let step = &self.function.steps[index];
        if let Some(position) = step.position {
            self.assembler.set_position(position);
        }
        self.assembler.keep_literals_in_reach();
        for &edit in self.allocation.edits_before(index) {
            self.assembler.begin(Moment::Edit(index, edit));
            self.edit(edit);
            self.assembler.keep_literals_in_reach();
        }
        self.assembler.begin(Moment::Step(index));
        if self.allocation.is_omitted(index) {
            return;
        }
        let failure = self.on_fault.get(&index).map(|&failure| self.labels[failure]);
        failure.into_iter().for_each(|failure| self.assembler.trap_null(failure));
        match step.action {
            Action::Own(ref inst) => {
                B::encode(self.assembler, inst);
                // Merged with the next access, it might destroy that one's register when it faults.
                failure.into_iter().for_each(|_| self.assembler.drop_note());
            }
            Action::Branch(_) if let Some(successor) = self.unchecked_successor(block) => self.go_to(successor, next),
            Action::Constant { to, value } => B::encode_constant(self.assembler, to.physical(), value),
            Action::LoadArgument { ty, to, offset } => {
                B::encode_stack_load(self.assembler, ty, to.physical(), self.assembler.frame().size + offset);
            }
            Action::StoreArgument { ty, from, offset } => {
                B::encode_stack_store(self.assembler, ty, from.physical(), offset);
            }
            Action::Call(ref call) => {
                let ends_block = index + 1 == self.function.blocks[block].steps.end;
                self.call(call, index, ends_block.then(|| self.labels[self.successor(block, 1)]));
                if let Some(ty) = call.stacked_result {
                    B::encode_stacked_result(self.assembler, ty, call.results.first().map(|result| result.1));
                }
                if ends_block && call.returns {
                    self.go_to(self.successor(block, 0), next);
                }
            }
            // The line needs an instruction to stop at.
            Action::Jump if self.kept.contains(block) && self.function.blocks[block].steps.len() == 1 => {
                self.go_to(self.successor(block, 0), None);
            }
            Action::Jump => self.go_to(self.successor(block, 0), next),
            Action::Branch(ref test) => self.branch(test, self.successor(block, 0), self.successor(block, 1), next),
            Action::Return(_) if let Some(exits) = self.exits => {
                next.inspect(|_| self.assembler.jump(exits[usize::from(self.function.blocks[block].cold)]));
            }
            Action::Return(_) => {
                self.leave(block);
                self.assembler.offer_place_for_literals();
            }
            Action::Entry(_) | Action::Copy { .. } | Action::Unreachable => {}
        }
    }

    fn edit(&mut self, edit: Edit) {
        let (backend, frame) = (self.assembler.backend(), self.assembler.frame());
        let whole = |register| backend.abi().register_type(backend.description().layout, register);
        match edit {
            Edit::Move { from, to } => B::encode_move(self.assembler, to, from),
            Edit::Spill { from, to } => B::encode_stack_store(self.assembler, whole(from), from, frame.spill(to)),
            Edit::Reload { from, to } => B::encode_stack_load(self.assembler, whole(to), to, frame.spill(from)),
            Edit::Rematerialize { inst, to } => match self.function.steps[inst].action {
                Action::Constant { value, .. } => B::encode_constant(self.assembler, to, value),
                _ => unreachable!("only constants are made again"),
            },
        }
    }

    fn call(&mut self, call: &Call, step: usize, landing_pad: Option<Label>) {
        let callee = match call.target {
            CallTarget::Direct(symbol) => Callee::Direct(symbol),
            CallTarget::Indirect(address) => Callee::Indirect(address.physical()),
        };
        B::encode_call(self.assembler, callee);
        let mut unread = call.clobbers - call.arguments.iter().map(|passed| passed.1).chain(B::CALL_REGISTER).collect();
        if !call.returns && landing_pad.is_none() {
            unread = unread | self.assembler.frame().saved.iter().map(|saved| saved.0).collect();
        }
        self.assembler.excuse_from_call(unread);
        if !call.is_safepoint {
            return;
        }
        let backend = self.assembler.backend();
        let mut site = CallSite { position: self.function.steps[step].position, ..CallSite::default() };
        for root in self.allocation.roots(step) {
            match root.location {
                Location::Slot(slot) => site.reference_slots.push(self.assembler.frame().spill(slot)),
                Location::Register(register) => {
                    let mut block = backend.abi().register_block(backend.description().layout);
                    let (_, word) = block.find(|entry| entry.0 == register).expect("a call clobbers the others");
                    site.reference_registers |= 1 << word;
                }
            }
        }
        let traced = self.function.slots.iter().filter(|(_, data)| data.traced);
        site.reference_slots.extend(traced.map(|(slot, _)| self.assembler.frame().slot(slot)));
        site.reference_slots.sort_unstable();
        site.reference_slots.dedup();
        self.assembler.record_call(site, landing_pad);
    }

    fn branch(&mut self, test: &B::Test, then: Block, otherwise: Block, next: Option<Block>) {
        // Where neither follows, the likelier one is tried first. Above all, that is one that closes a loop.
        let odds = |block: Block| {
            let data = &self.function.blocks[block];
            (!data.cold && self.assembler.is_bound(self.labels[block]), data.frequency)
        };
        let outcome = next == Some(otherwise) || (next != Some(then) && odds(then) >= odds(otherwise));
        let (taken, rest) = if outcome { (then, otherwise) } else { (otherwise, then) };
        if taken != rest {
            B::encode_branch(self.assembler, test, outcome, self.labels[taken]);
        }
        self.go_to(rest, next);
    }

    fn go_to(&mut self, target: Block, next: Option<Block>) {
        let is_framed = self.framing.framed.contains(target);
        match self.function.terminator(target) {
            _ if next == Some(target) => return,
            Action::Return(_)
                if self.exits.is_none() && self.is_bare(target) && !(is_framed && self.options.for_size) =>
            {
                self.leave(target)
            }
            _ => self.assembler.jump(self.labels[target]),
        }
        self.assembler.offer_place_for_literals();
    }

    fn leave(&mut self, block: Block) {
        if self.framing.framed.contains(block) {
            if let Some(shared) = self.epilogue {
                return self.assembler.jump(shared);
            }
            if self.options.for_size && !self.assembler.frame().saved.is_empty() {
                let shared = self.assembler.new_label();
                self.assembler.bind(shared);
                self.epilogue = Some(shared);
            }
            self.assembler.begin(if self.epilogue.is_some() { Moment::SharedEpilogue } else { Moment::Epilogue });
            self.assembler.leave_frame();
        }
        B::encode_return(self.assembler);
    }
}
