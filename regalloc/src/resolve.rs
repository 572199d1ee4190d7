//! Writes the [`Allocation`]: each operand's place, the moves that join the homes of a value, and the roots.

use cranelift_entity::SecondaryMap;

use crate::allocation::PerInst;
use crate::demands::{Demands, Origin, access, filled_from, read_through};
use crate::homes::{Home, Homes};
use crate::layout::{Layout, Point, gap_of};
use crate::parallel_move::{Move, Sequencer, SpareSlots};
use crate::scan::Assignment;
use crate::stores::{Site, StorePlanner, Stores};
use crate::{
    Allocation, Constraint, Edit, Function, InstKind, Location, Machine, PhysReg, RegClass, RegSet, Role, Root,
    VirtualReg,
};

/// The parallel moves before one instruction, in the order in which they run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    /// For the only edge into its block.
    Arriving,
    Gap,
    /// For the edge from this jump to a join.
    Leaving,
}

/// Names one parallel move.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Batch {
    inst: usize,
    phase: Phase,
    class: RegClass,
    /// The point whose homes hold once it is done.
    outcome: Point,
}

struct Resolver<'a, F> {
    function: &'a F,
    layout: &'a Layout,
    demands: &'a Demands,
    homes: &'a Homes,
    stores: SecondaryMap<VirtualReg, Stores>,
    moves: Vec<(Batch, Move)>,
}

pub(crate) fn resolve(
    function: &impl Function,
    machine: &Machine,
    layout: &Layout,
    demands: &Demands,
    assignment: &Assignment,
    homes: &Homes,
) -> Allocation {
    let mut resolver = Resolver { function, layout, demands, homes, stores: SecondaryMap::new(), moves: Vec::new() };
    resolver.store_spilled_values();
    resolver.join_segments();
    resolver.pass_arguments();
    let (operands, omitted) = resolver.place_operands();
    let mut allocation = Allocation {
        operands,
        edits: PerInst::new(),
        roots: resolver.list_roots(omitted.len()),
        omitted,
        slots: homes.slots.clone(),
        used_callee_saved: machine.callee_saved() - assignment.untouched,
    };
    resolver.sequence_moves(machine, assignment, &mut allocation);
    allocation
}

impl<F: Function> Resolver<'_, F> {
    /// Moves `value` from wherever it is on reaching `site` to `to`.
    fn transfer(&mut self, site: Site, value: VirtualReg, to: Location) {
        let layout = self.layout;
        let (before, outcome, inst, phase) = match site {
            Site::Gap(early) => (early - 1, early, layout.inst_at(early), Phase::Gap),
            Site::Edge(edge) => {
                let (last, label) = (layout.end(edge.from) - 1, layout.label(edge.to));
                match layout.incoming(edge.to) {
                    [_] => (last, label, layout.inst_at(label), Phase::Arriving),
                    _ => (last, label, layout.inst_at(last), Phase::Leaving),
                }
            }
        };
        let from = self.homes.at(value, before);
        if from != Home::At(to) {
            self.moves.push((Batch { inst, phase, class: self.function.class(value), outcome }, Move { from, to }));
        }
    }

    /// Gives a parameter or an output its first contents, from `source` as it is at `before`.
    fn initialize(&mut self, site: Site, source: VirtualReg, before: Point, value: VirtualReg) {
        let to = self.location(value, self.demands.values[value].birth.start);
        let is_there =
            self.homes.slot_of[source].map(Location::Slot) == Some(to) && self.stores[source].is_saved(before);
        if !is_there {
            self.transfer(site, source, to);
        }
    }

    fn location(&self, value: VirtualReg, point: Point) -> Location {
        self.homes.at(value, point).location().expect("a constant that an instruction reads is in a register")
    }

    fn store_spilled_values(&mut self) {
        let mut planner = StorePlanner::new(self.function, self.layout, self.homes);
        for (value, slot) in self.homes.slot_of.iter() {
            let Some(slot) = *slot else { continue };
            let stores = planner.plan(value, self.demands.values[value].birth.clone());
            for &site in &stores.sites {
                self.transfer(site, value, Location::Slot(slot));
            }
            self.stores[value] = stores;
        }
    }

    /// Moves each value into every register that it enters, within a block or along an edge.
    fn join_segments(&mut self) {
        let layout = self.layout;
        for (value, segments) in self.homes.segments.iter() {
            if segments.iter().all(|segment| segment.home == segments[0].home) {
                continue;
            }
            let birth = self.demands.values[value].birth.start;
            for segment in segments {
                let Some(to) = segment.home.register().map(Location::Register) else { continue };
                if segment.start != birth && !layout.is_label(segment.start) {
                    debug_assert_eq!(segment.start, gap_of(segment.start));
                    self.transfer(Site::Gap(segment.start), value, to);
                }
                for block in layout.labels_in(segment.start..segment.end).filter(|&block| layout.label(block) != birth)
                {
                    for &edge in layout.incoming(block) {
                        self.transfer(Site::Edge(edge), value, to);
                    }
                }
            }
        }
    }

    fn pass_arguments(&mut self) {
        for edge in self.layout.edges() {
            let arguments = self.function.arguments(edge.from, edge.successor);
            for (&argument, &parameter) in arguments.iter().zip(self.function.parameters(edge.to)) {
                self.initialize(Site::Edge(edge), argument, self.layout.end(edge.from) - 1, parameter);
            }
        }
    }

    /// Gives the operands' locations, and which instructions are omitted.
    fn place_operands(&mut self) -> (PerInst<Location>, Vec<bool>) {
        let (mut locations, mut omitted) = (PerInst::new(), Vec::new());
        for block in self.layout.blocks() {
            for inst in self.function.instructions(block) {
                let (operands, kind) = (self.function.operands(inst), self.function.kind(inst));
                let early = self.layout.early_point(block, inst);
                let is_on_demand =
                    kind == InstKind::Constant && self.demands.values[operands[0].value].origin != Origin::Allocated;
                omitted.push(is_on_demand || kind == InstKind::Copy);
                for (index, operand) in operands.iter().enumerate().filter(|_| !is_on_demand) {
                    if let Some(input) = filled_from(kind, operands, index) {
                        self.initialize(Site::Gap(early), input, early - 1, operand.value);
                    }
                    let location = match (read_through(kind, operands, index), operand.constraint) {
                        (Some(output), _) => self.location(operands[output].value, early),
                        (None, Constraint::Fixed(reg)) if operand.role == Role::Use => {
                            self.transfer(Site::Gap(early), operand.value, Location::Register(reg));
                            Location::Register(reg)
                        }
                        _ => self.location(operand.value, access(operand, early).end - 1),
                    };
                    locations.items.push(location);
                }
                locations.close_until(inst + 1);
            }
        }
        (locations, omitted)
    }

    fn list_roots(&self, inst_count: usize) -> PerInst<Root> {
        let (function, layout) = (self.function, self.layout);
        let mut safepoints = Vec::new();
        for block in layout.blocks() {
            let calls = function.instructions(block).filter(|&inst| function.kind(inst) == InstKind::Safepoint);
            safepoints.extend(calls.map(|inst| (layout.early_point(block, inst) + 1, inst)));
        }
        let mut found = Vec::new();
        for (value, segments) in self.homes.segments.iter() {
            for segment in segments.iter().filter(|_| function.is_reference(value)) {
                let ahead = &safepoints[safepoints.partition_point(|&(late, _)| late < segment.start)..];
                for &(late, inst) in ahead.iter().take_while(|&&(late, _)| late < segment.end) {
                    if !self.demands.values[value].birth.contains(&late) {
                        let register = segment.home.register().map(Location::Register);
                        let slot = self.homes.slot_of[value].filter(|_| self.stores[value].is_saved(late));
                        let locations = register.into_iter().chain(slot.map(Location::Slot));
                        found.extend(locations.map(|location| (inst, Root { value, location })));
                    }
                }
            }
        }
        found.sort_unstable_by_key(|&(inst, root)| (inst, root.location));
        let mut roots = PerInst::new();
        for (inst, root) in found {
            roots.close_until(inst);
            roots.items.push(root);
        }
        roots.close_until(inst_count);
        roots
    }

    fn sequence_moves(mut self, machine: &Machine, assignment: &Assignment, allocation: &mut Allocation) {
        self.moves.sort_unstable_by_key(|&(batch, m)| (batch, m.to));
        self.moves.dedup_by_key(|&mut (batch, m)| (batch, m.to));
        let mut spares = [SpareSlots::default(), SpareSlots::default()];
        for moves in self.moves.chunk_by(|a, b| a.0 == b.0) {
            let Batch { inst, class, outcome, .. } = moves[0].0;
            let is_occupied = |reg: PhysReg| {
                self.demands.reservations[reg.index()].binary_search_by_key(&outcome, |r| r.point).is_ok()
                    || assignment.claims[reg.index()].holders(outcome, outcome + 1).next().is_some()
            };
            let saved_anyway = machine.registers(class) - assignment.untouched;
            allocation.edits.close_until(inst);
            Sequencer {
                class,
                candidates: if saved_anyway.is_empty() { machine.registers(class) } else { saved_anyway },
                is_occupied: &is_occupied,
                spares: &mut spares[class as usize],
                slots: &mut allocation.slots,
                edits: &mut allocation.edits.items,
            }
            .run(moves.iter().map(|&(_, m)| m).collect());
        }
        allocation.edits.close_until(allocation.omitted.len());
        let written: RegSet =
            allocation.edits.items.iter().filter_map(|edit| Edit::destination(*edit).register()).collect();
        allocation.used_callee_saved = allocation.used_callee_saved | written & machine.callee_saved();
    }
}
