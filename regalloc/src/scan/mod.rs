//! The linear scan: decides which register, if any, each bundle has at each point.
//!
//! Bundles are visited in order of their first undecided point. A visit decides a stretch, and queues the rest:
//!
//! 1. A bundle that is in memory stays there until it is time to load it.
//! 2. Otherwise it takes the cheapest free register, until that is needed for something else.
//! 3. If none is free it evicts the bundle that needs its register least, or is spilled itself.
//!
//! Every cut moves back to where little flow crosses it, which keeps spills and reloads out of loops.
//! This file has the mechanism, and `choice` has the prices.
//!
//! Nothing can be loaded between the halves of an instruction. So a register is taken only at an early point
//! or by a definition, though it may be left at a late point: the store then goes in the gap before.

mod choice;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use self::choice::Visit;
use crate::bundle::{BundleId, Bundles};
use crate::claims::Claims;
use crate::demands::{Demands, Origin, Use};
use crate::layout::{Layout, Point, gap_of};
use crate::{Error, Machine, PhysReg, RegSet, VirtualReg};

/// The points of a bundle from `start` up to `end` are in `reg`.
#[derive(Clone, Copy)]
pub(crate) struct Stay {
    pub(crate) start: Point,
    pub(crate) end: Point,
    pub(crate) reg: PhysReg,
}

/// The scan's result. A bundle is in memory wherever it has no stay.
pub(crate) struct Assignment {
    /// Each bundle's stays, in order.
    pub(crate) stays: SecondaryMap<BundleId, SmallVec<[Stay; 1]>>,
    /// The same, by register.
    pub(crate) claims: Vec<Claims>,
    /// The callee-saved registers that nothing touches.
    pub(crate) untouched: RegSet,
}

#[derive(Clone, Default)]
struct Progress {
    /// The first undecided point. Entries of the queue that disagree are out of date.
    next: Option<Point>,
    /// The point after the instruction at which it was last evicted. Until then it evicts only if it must.
    yields_until: Point,
    /// Whether it was evicted twice there, and so takes no register that it can do without.
    /// This bounds the evictions at one instruction.
    is_benched: bool,
}

struct Scan<'a> {
    machine: &'a Machine,
    layout: &'a Layout,
    demands: &'a Demands,
    bundles: &'a Bundles,
    queue: BinaryHeap<Reverse<(Point, BundleId)>>,
    progress: SecondaryMap<BundleId, Progress>,
    assignment: Assignment,
}

pub(crate) fn run(
    machine: &Machine,
    layout: &Layout,
    demands: &Demands,
    bundles: &Bundles,
) -> Result<Assignment, Error> {
    let is_untouched = |reg: &PhysReg| demands.reservations[reg.index()][0].point == Point::MAX;
    let assignment = Assignment {
        stays: SecondaryMap::with_capacity(bundles.all.len()),
        claims: vec![Claims::default(); PhysReg::LIMIT],
        untouched: machine.callee_saved().iter().filter(is_untouched).collect(),
    };
    let progress = SecondaryMap::with_capacity(bundles.all.len());
    let mut scan = Scan { machine, layout, demands, bundles, queue: BinaryHeap::new(), progress, assignment };
    for id in bundles.all.keys() {
        scan.resume_at(id, 0);
    }
    while let Some(Reverse((point, id))) = scan.queue.pop() {
        if scan.progress[id].next.take_if(|next| *next == point).is_some() {
            scan.visit(&scan.prepare_visit(id, point))?;
        }
    }
    Ok(scan.assignment)
}

impl Scan<'_> {
    fn resume_at(&mut self, id: BundleId, point: Point) {
        let next = self.bundles.all[id].next_span(point).map(|span| span.start);
        self.progress[id].next = next;
        self.queue.extend(next.map(|point| Reverse((point, id))));
    }

    fn visit(&mut self, visit: &Visit) -> Result<(), Error> {
        let Visit { id, start, .. } = *visit;
        if visit.need.is_none() && self.should_wait(visit) {
            self.spill(visit, start);
            return Ok(());
        }
        let free = self.best_free_register(visit);
        let offer = self.best_eviction(visit, free.as_ref()).or(free).or_else(|| self.displacement(visit));
        match offer {
            Some(offer) if self.is_worth_taking(visit, &offer) => {
                for (victim, point) in self.holders(visit, offer.reg) {
                    self.evict(victim, point);
                }
                self.take(id, Stay { start, end: offer.cut, reg: offer.reg });
            }
            Some(offer) => self.spill(visit, offer.cut - 1),
            None if visit.need.is_none() => self.spill(visit, start),
            None => return Err(Error::OutOfRegisters(self.layout.inst_at(start))),
        }
        Ok(())
    }

    fn take(&mut self, id: BundleId, stay: Stay) {
        for span in self.bundles.all[id].spans_within(stay.start, stay.end) {
            self.assignment.claims[stay.reg.index()].insert(span.start, span.end, id);
        }
        self.assignment.stays[id].push(stay);
        self.assignment.untouched = self.assignment.untouched.without(stay.reg);
        self.resume_at(id, stay.end);
    }

    /// Leaves the bundle in memory, up to and including `hopeless` unless an operand needs it sooner.
    fn spill(&mut self, visit: &Visit, hopeless: Point) {
        let earliest = (hopeless + 1).max(self.progress[visit.id].yields_until);
        let (_, later) = visit.bundle.uses_around(visit.start);
        let next_use = later.iter().find(|used| used.required.is_some() || used.start >= earliest);
        let reload = next_use.map_or(Point::MAX, |used| self.layout.cheapest_cut(earliest, used.start));
        self.resume_at(visit.id, self.second_chance(visit, earliest, reload).unwrap_or(reload));
    }

    /// The first label between `start` and `end` that a path reaches with the value still in a register.
    /// Without a new visit there, a call in one arm of a branch would spill the value in the other arms too.
    fn second_chance(&self, visit: &Visit, start: Point, end: Point) -> Option<Point> {
        let layout = self.layout;
        let spilled_in = layout.block_at(visit.start);
        visit.bundle.spans_within(start, end).find_map(|span| {
            let block = layout.labels_in(span.start..span.end).find(|&block| {
                let is_comparable = 2.0 * layout.frequency(block) >= layout.frequency(spilled_in);
                is_comparable
                    && self.main_entrance(block).is_some_and(|from| {
                        !layout.is_rare(block, from) && self.register_of(span.value, layout.end(from) - 1).is_some()
                    })
            });
            block.map(|block| layout.label(block))
        })
    }

    /// Takes its register from a bundle that holds it at `point`, and has the rest of the bundle decided anew.
    fn evict(&mut self, id: BundleId, point: Point) {
        let bundle = &self.bundles.all[id];
        let Some(stay) = self.stay_at(id, point) else { return };
        let gap = gap_of(point);
        // It may leave between the halves of an instruction only if no operand needs it for both.
        let is_needed = |used: &Use| used.required.is_some();
        let (earlier, later) = bundle.uses_around(point);
        let was_read = bundle.uses_within(gap, point).iter().any(is_needed)
            && !later.iter().take_while(|used| used.start < point).any(is_needed);
        let latest = if was_read || self.is_born_at(id, point) { point } else { gap };
        let idle_since = earlier.last().map_or(0, |used| used.end).max(stay.start);
        let was_in_vain = idle_since == stay.start && self.was_loaded(id, stay.start);
        let cut = if was_in_vain { stay.start } else { self.best_spill_point(id, idle_since, latest) };
        while let Some(&stay) = self.assignment.stays[id].last().filter(|stay| stay.end > cut) {
            self.assignment.stays[id].pop();
            for span in bundle.spans_within(cut.max(stay.start), stay.end) {
                self.assignment.claims[stay.reg.index()].release(span.start, span.end);
            }
            if stay.start < cut {
                self.assignment.stays[id].push(Stay { end: cut, ..stay });
            }
        }
        let progress = &mut self.progress[id];
        progress.is_benched = progress.yields_until >= gap + 2;
        progress.yields_until = progress.yields_until.max(gap + 2);
        self.resume_at(id, cut);
    }

    fn stay_at(&self, id: BundleId, point: Point) -> Option<Stay> {
        let stays = &self.assignment.stays[id];
        stays.get(stays.partition_point(|stay| stay.end <= point)).copied().filter(|stay| stay.start <= point)
    }

    /// The register of a value that is live at `point`, as far as it is decided.
    fn register_of(&self, value: VirtualReg, point: Point) -> Option<PhysReg> {
        let demands = &self.demands.values[value];
        match demands.origin {
            Origin::Fixed(reg) if demands.birth.contains(&point) => Some(reg),
            _ => self.stay_at(self.bundles.of_value[value], point).map(|stay| stay.reg),
        }
    }

    fn is_born_at(&self, id: BundleId, point: Point) -> bool {
        self.bundles.all[id].value_at(point).is_some_and(|value| self.demands.values[value].birth.start == point)
    }
}
