//! Prices the scan's options. The unit is one move, load or store at frequency 1.

use smallvec::SmallVec;

use super::Scan;
use crate::bundle::{Bundle, BundleId};
use crate::demands::{Origin, Use, Wish};
use crate::layout::{Point, gap_of};
use crate::{Block, PhysReg, RegSet};

/// How many spans, and how many uses, one visit looks ahead. It keeps the scan linear when a long bundle is
/// split often.
const LOOKAHEAD: usize = 96;

/// How many hints one visit weighs.
const HINTS: usize = 12;

/// What is known of a bundle at its first undecided point.
pub(super) struct Visit<'a> {
    pub(super) id: BundleId,
    pub(super) bundle: &'a Bundle,
    pub(super) start: Point,
    /// What an operand requires right here.
    pub(super) need: Option<Need>,
    /// A register is of no use unless it is free up to here.
    shortest_stay: Point,
    /// Where looking ahead ends.
    horizon: Point,
    /// Whether the value arrives in memory, so that taking a register costs a load.
    is_in_memory: bool,
    /// From each of these points on, fewer registers suit all the uses so far.
    restrictions: SmallVec<[(Point, RegSet); 2]>,
    /// The moves that holding a register at a point would save.
    hints: SmallVec<[(Point, PhysReg, f32); HINTS + 1]>,
}

/// One of `allowed` must hold the value from `start` up to `end`, within one instruction.
#[derive(Clone, Copy)]
pub(super) struct Need {
    start: Point,
    end: Point,
    allowed: RegSet,
}

impl Need {
    /// What `bundle` requires of the register that it has at `point`.
    fn at(bundle: &Bundle, point: Point) -> Option<Self> {
        let here = bundle.uses_around(point).1.iter().take_while(|used| used.start <= point);
        let needs = here.filter_map(|used| Some(Self { start: used.start, end: used.end, allowed: used.required? }));
        needs.reduce(|a, b| Self { start: a.start, end: a.end.max(b.end), allowed: a.allowed & b.allowed })
    }
}

/// A register that the visited bundle could have.
pub(super) struct Offer {
    pub(super) reg: PhysReg,
    /// The first point at which it is not to be had.
    until: Point,
    /// Where to leave it.
    pub(super) cut: Point,
}

type Holders = SmallVec<[(BundleId, Point); 2]>;

impl<'a> Scan<'a> {
    pub(super) fn prepare_visit(&self, id: BundleId, start: Point) -> Visit<'a> {
        let bundle = &self.bundles.all[id];
        let need = Need::at(bundle, start);
        let shortest_stay = need.map_or(gap_of(start) + 2, |need| need.end);
        let (spans, uses) = (bundle.spans_from(start), bundle.uses_around(start).1);
        let span_limit = spans.get(LOOKAHEAD).map_or(spans[spans.len() - 1].end, |span| span.start);
        let use_limit = uses.get(LOOKAHEAD).map_or(Point::MAX, |used| gap_of(used.start));
        let horizon = span_limit.min(use_limit).max(shortest_stay);

        let mut restrictions = SmallVec::new();
        let mut suitable = self.machine.registers(bundle.class);
        for used in uses.iter().take_while(|used| used.start < horizon) {
            if let Some(required) = used.required.filter(|&required| suitable & required != suitable) {
                suitable = suitable & required;
                restrictions.push((used.start, suitable));
            }
        }

        let ahead = bundle.hints[bundle.hints.partition_point(|hint| hint.point < start)..].iter().take(HINTS);
        let hints = ahead.filter_map(|hint| match hint.wish {
            Wish::Register(reg) => Some((hint.point, reg, hint.weight)),
            Wish::SameAs(value, point) => Some((hint.point, self.register_of(value, point)?, hint.weight)),
        });
        let arrival = self.arrival(id, start).map(|reg| (start, reg, self.layout.flow(start)));
        let hints = arrival.into_iter().chain(hints).collect();
        let is_in_memory = arrival.is_none() && !self.is_born_at(id, start);
        Visit { id, bundle, start, need, shortest_stay, horizon, is_in_memory, restrictions, hints }
    }

    /// The busiest predecessor that comes before `block`.
    pub(super) fn main_entrance(&self, block: Block) -> Option<Block> {
        let earlier = self.layout.incoming(block).iter().map(|edge| edge.from).filter(|&from| from < block);
        earlier.max_by(|&a, &b| self.layout.frequency(a).total_cmp(&self.layout.frequency(b)))
    }

    /// The register in which the bundle's value most often reaches `point`.
    fn arrival(&self, id: BundleId, point: Point) -> Option<PhysReg> {
        let value = self.bundles.all[id].value_at(point).filter(|_| !self.is_born_at(id, point))?;
        let is_label = self.layout.is_label(point);
        let after = if is_label { self.layout.end(self.main_entrance(self.layout.block_at(point))?) } else { point };
        self.register_of(value, after - 1)
    }

    pub(super) fn was_loaded(&self, id: BundleId, point: Point) -> bool {
        !self.is_born_at(id, point) && self.arrival(id, point).is_none()
    }

    /// Whether a bundle that needs no register here should not look for one either.
    pub(super) fn should_wait(&self, visit: &Visit) -> bool {
        let Visit { id, start, .. } = *visit;
        let is_mid_instruction = start != gap_of(start) && !self.is_born_at(id, start);
        let is_benched = self.progress[id].is_benched && start < self.progress[id].yields_until;
        let is_due = |used: &Use| self.layout.cheapest_cut(start, used.start.max(start)) == start;
        is_mid_instruction || is_benched || visit.is_in_memory && !visit.first_use().is_some_and(is_due)
    }

    /// Whether the stay that `offer` allows is better than memory.
    pub(super) fn is_worth_taking(&self, visit: &Visit, offer: &Offer) -> bool {
        let Visit { bundle, start, .. } = *visit;
        let uses = bundle.uses_within(start, offer.cut);
        if visit.is_in_memory {
            let has_need = visit.need.is_some() || uses.iter().any(|used| used.required.is_some());
            return has_need || bundle.weight_within(start, offer.cut) > 1.1 * self.layout.flow(start);
        }
        // An idle value that must go anyway goes now, if this is the cheapest place.
        let must_go = offer.until < visit.horizon && visit.need.is_none() && uses.is_empty();
        !must_go || self.best_spill_point(visit.id, start, offer.until) != start
    }

    /// Where a bundle that is idle from `earliest` on should leave the register that it loses at `latest`.
    /// If that happens only on a rare path, leaving early would make the common path reload it.
    pub(super) fn best_spill_point(&self, id: BundleId, earliest: Point, latest: Point) -> Point {
        let hoisted = self.layout.cheapest_cut(earliest, latest);
        let pays = || self.spill_cost(id, hoisted, false).0 <= 2.0 * self.layout.frequency_at(latest);
        if hoisted != latest && pays() { hoisted } else { latest }
    }

    /// The cost of saving and restoring a callee-saved register.
    fn prologue_cost(&self) -> f32 {
        2.0 * self.layout.entry_frequency()
    }

    pub(super) fn holders(&self, visit: &Visit, reg: PhysReg) -> Holders {
        let spans = visit.bundle.spans_within(visit.start, visit.shortest_stay);
        spans.flat_map(|span| self.assignment.claims[reg.index()].holders(span.start, span.end)).collect()
    }

    /// The first point of `bundle` from `start` on at which `reg` is reserved for something else, or else `limit`.
    fn unreserved_until(&self, bundle: &Bundle, reg: PhysReg, mut start: Point, limit: Point) -> Point {
        let mut ahead = &self.demands.reservations[reg.index()][..];
        loop {
            ahead = &ahead[ahead.partition_point(|reservation| reservation.point < start)..];
            let Some(span) = bundle.spans_within(ahead[0].point, limit).next() else { return limit };
            if span.start == ahead[0].point {
                if ahead[0].guest != Some(span.value) {
                    return span.start;
                }
                ahead = &ahead[1..];
            }
            start = span.start;
        }
    }

    /// What `reg` has to offer once the `evicted` are gone.
    fn offer(&self, visit: &Visit, reg: PhysReg, evicted: &[BundleId]) -> Option<Offer> {
        let Visit { id, bundle, start, horizon, .. } = *visit;
        let unsuitable = visit.restrictions.iter().find(|(_, suitable)| !suitable.contains(reg));
        let until = unsuitable.map_or(horizon, |&(point, _)| point);
        let until = self.assignment.claims[reg.index()].free_until(bundle, start, until, evicted);
        if until < visit.shortest_stay {
            return None;
        }
        let until = self.unreserved_until(bundle, reg, start, until);
        let cut = if until < visit.shortest_stay {
            return None;
        } else if until == horizon || gap_of(until) <= start {
            until
        } else {
            self.layout.cheapest_cut(start + 1, if self.is_born_at(id, until) { until } else { gap_of(until) })
        };
        Some(Offer { reg, until, cut })
    }

    /// The moves, saves and spills that accepting `offer` is likely to cause, less the moves that it saves.
    fn price(&self, visit: &Visit, offer: &Offer) -> f32 {
        let followed = visit.hints.iter().filter(|&&(point, reg, _)| reg == offer.reg && point < offer.cut);
        let mut price = -followed.map(|&(.., weight)| weight).sum::<f32>();
        if self.assignment.untouched.contains(offer.reg) {
            price += self.prologue_cost();
        }
        if let Some(blocked) = visit.bundle.next_span(offer.until).filter(|_| offer.until < visit.horizon) {
            // It is either spilled around each call ahead, or moved to a callee-saved register after all.
            let reservations = &self.demands.reservations[offer.reg.index()];
            let before = |point| reservations[reservations.partition_point(|r| r.point < point)].weight_before;
            let spills = 2.0 * (before(blocked.end) - before(blocked.start)) as f32;
            let flow = self.layout.flow(offer.cut);
            price += flow + spills.min(self.prologue_cost() + flow);
        }
        price
    }

    pub(super) fn best_free_register(&self, visit: &Visit) -> Option<Offer> {
        let mut left = self.machine.registers(visit.bundle.class);
        let at_stake = 2.0 * self.layout.flow(visit.start) + visit.bundle.weight_within(visit.start, Point::MAX);
        if visit.need.is_none() && at_stake < self.prologue_cost() {
            left = left - self.assignment.untouched;
        }
        let hinted: RegSet = visit.hints.iter().map(|&(_, reg, _)| reg).collect();
        let mut best: Option<(f32, Offer)> = None;
        for reg in hinted.iter().chain(self.machine.preference_order(visit.bundle.class).iter().copied()) {
            // No price is below this, so a tie can be won only by staying longer.
            let floor = if self.assignment.untouched.contains(reg) { self.prologue_cost() } else { 0.0 };
            let is_beaten = |(price, best): &(f32, Offer)| (*price, visit.horizon) <= (floor, best.until);
            if !left.contains(reg) || !hinted.contains(reg) && best.as_ref().is_some_and(is_beaten) {
                continue;
            }
            left = left.without(reg);
            let Some(offer) = self.offer(visit, reg, &[]) else { continue };
            let price = self.price(visit, &offer);
            let lasts = offer.until >= visit.first_use().map_or(0, |used| used.end);
            let is_better = |(least, best): &(f32, Offer)| (price, best.until) < (*least, offer.until);
            if (lasts || !visit.is_in_memory || visit.need.is_some()) && best.as_ref().is_none_or(is_better) {
                best = Some((price, offer));
            }
        }
        best.map(|(_, offer)| offer)
    }

    /// What it would cost to have `id` in memory at `point`, and the distance to its next use.
    fn spill_cost(&self, id: BundleId, point: Point, is_stored: bool) -> (f32, f32) {
        let (layout, bundle) = (self.layout, &self.bundles.all[id]);
        let Some(span) = bundle.next_span(point) else { return (0.0, 1.0) };
        let (earlier, later) = bundle.uses_around(point);
        let load = later.first().map_or(0.0, |next| {
            let flow = layout.flow(layout.cheapest_cut(point + 1, next.start.max(point)));
            flow.min(bundle.weight_within(point, Point::MAX))
        });
        let value = &self.demands.values[span.value];
        let cost = match value.origin {
            Origin::Constant(_) => 0.5 * load,
            _ if is_stored => load,
            _ => {
                let idle_since = earlier.last().map_or(bundle.spans[0].start, |used| used.end);
                let flow = layout.flow(layout.cheapest_cut(idle_since, span.start));
                load + flow.min(layout.frequency_at(value.birth.start))
            }
        };
        let next = later.first().map_or(bundle.spans[bundle.spans.len() - 1].end, |next| next.start);
        (cost, (next.saturating_sub(point) + 4) as f32)
    }

    /// How much a register at `point` is worth to `id`, for each point that it would then lie idle.
    fn urgency(&self, id: BundleId, point: Point) -> f32 {
        let (cost, distance) = self.spill_cost(id, point, false);
        cost / distance
    }

    /// The registers that the visited bundle could have by eviction, and their holders.
    fn occupied_offers(&self, visit: &Visit) -> impl Iterator<Item = (Offer, Holders)> {
        self.machine.preference_order(visit.bundle.class).iter().filter_map(move |&reg| {
            let holders = self.holders(visit, reg);
            let evicted: SmallVec<[BundleId; 2]> = holders.iter().map(|&(id, _)| id).collect();
            if evicted.is_empty() { None } else { Some((self.offer(visit, reg, &evicted)?, holders)) }
        })
    }

    /// A register whose holders can do without it, if taking it beats both `free` and memory.
    pub(super) fn best_eviction(&self, visit: &Visit, free: Option<&Offer>) -> Option<Offer> {
        let Visit { id, start, .. } = *visit;
        let may_choose = start >= self.progress[id].yields_until;
        // The contest is at `point`. The register must last until `until`, and matter less to its holders than `bar`.
        let (point, until, bar) = match free {
            // The free register is lost within this loop, most likely to a call. Another may survive that.
            Some(free) if may_choose && free.until < visit.horizon && free.cut >= gap_of(free.until) => {
                let is_hot = self.layout.frequency_at(free.until) > self.prologue_cost();
                (free.until, free.until + 1, is_hot.then(|| 0.25 * self.urgency(id, free.until))?)
            }
            Some(_) => return None,
            None if visit.need.is_some() => (start, start, f32::INFINITY),
            None => {
                // A use right here can be served from memory, so only later ones count.
                let until = visit.first_use().filter(|_| may_choose)?.end;
                let point = if until <= visit.shortest_stay { until } else { start };
                let (cost, distance) = self.spill_cost(id, point, visit.is_in_memory);
                let gain = if visit.is_in_memory { cost - self.layout.flow(start) } else { cost };
                (start, until, (gain > 0.0).then_some(gain / distance)?)
            }
        };
        let offers = self.occupied_offers(visit).filter(|(offer, holders)| {
            let can_leave = |&(holder, at): &(BundleId, Point)| {
                let bundle = &self.bundles.all[holder];
                (at..visit.shortest_stay).all(|point| Need::at(bundle, point).is_none())
                    && (point == start || bundle.value_at(point).is_some())
            };
            offer.until >= until && holders.iter().all(can_leave)
        });
        let losses = offers.map(|(offer, holders)| {
            let loss: f32 = holders.iter().map(|&(holder, at)| self.urgency(holder, at.max(point))).sum();
            (if offer.until < visit.horizon { 1.25 * loss } else { loss }, offer)
        });
        let (loss, offer) = losses.min_by(|(a, _), (b, _)| a.total_cmp(b))?;
        (loss < bar || bar == f32::INFINITY).then_some(offer)
    }

    /// The last resort of an operand: a register held by other operands that have more choice than it has.
    pub(super) fn displacement(&self, visit: &Visit) -> Option<Offer> {
        let freedom = |bundle: &Bundle, need: Need| {
            let usable = |&reg: &PhysReg| self.unreserved_until(bundle, reg, need.start, need.end) == need.end;
            (need.allowed.iter().filter(usable).count(), need.start + 2 - need.end)
        };
        let own = freedom(visit.bundle, visit.need?);
        let has_more_choice = |&(holder, at): &(BundleId, Point)| {
            let bundle = &self.bundles.all[holder];
            (at..visit.shortest_stay)
                .filter_map(|point| Need::at(bundle, point))
                .all(|need| freedom(bundle, need) > own)
        };
        self.occupied_offers(visit).find(|(_, holders)| holders.iter().all(has_more_choice)).map(|(offer, _)| offer)
    }
}

impl Visit<'_> {
    fn first_use(&self) -> Option<&Use> {
        self.bundle.uses_around(self.start).1.first()
    }
}
