//! Turns the scan's stays into a map of where each value is at each point, and gives out the spill slots.

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
use smallvec::SmallVec;

use crate::bundle::{Bundle, BundleId, Bundles, Span};
use crate::claims::Claims;
use crate::demands::{Demands, Origin};
use crate::layout::Point;
use crate::scan::{Assignment, Stay};
use crate::{Location, PhysReg, RegClass, SpillSlot, VirtualReg};

/// How many existing slots a bundle tries before it gets a new one.
const SLOT_PROBES: usize = 32;

/// Where a value can be had from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Home {
    At(Location),
    /// Nowhere, but this instruction makes it.
    Constant(usize),
}

impl Home {
    pub(crate) fn location(self) -> Option<Location> {
        if let Self::At(location) = self { Some(location) } else { None }
    }

    pub(crate) fn register(self) -> Option<PhysReg> {
        self.location()?.register()
    }
}

/// A run of points at which a value has one home.
#[derive(Clone, Copy)]
pub(crate) struct Segment {
    pub(crate) start: Point,
    pub(crate) end: Point,
    pub(crate) home: Home,
}

/// The whereabouts of every value.
#[derive(Default)]
pub(crate) struct Homes {
    /// Each value's lifetime, in order.
    pub(crate) segments: SecondaryMap<VirtualReg, SmallVec<[Segment; 2]>>,
    /// The slot of each value that is ever in one. It is the value's own for the whole lifetime.
    pub(crate) slot_of: SecondaryMap<VirtualReg, Option<SpillSlot>>,
    pub(crate) slots: PrimaryMap<SpillSlot, RegClass>,
}

impl Homes {
    pub(crate) fn new(demands: &Demands, bundles: &Bundles, assignment: &Assignment) -> Self {
        let mut homes = Self::default();
        let mut pools = [SlotPool::default(), SlotPool::default()];
        let mut in_order: Vec<_> = bundles.all.iter().filter(|(_, bundle)| !bundle.spans.is_empty()).collect();
        in_order.sort_by_key(|(_, bundle)| bundle.spans[0].start);
        for (id, bundle) in in_order {
            let mut slot = None;
            for (span, reg) in pieces(bundle, &assignment.stays[id]) {
                let home = match (reg, demands.values[span.value].origin) {
                    (Some(reg), _) => Home::At(Location::Register(reg)),
                    (None, Origin::Constant(inst)) => Home::Constant(inst),
                    (None, _) => {
                        let pool = &mut pools[bundle.class as usize];
                        let slot = *slot.get_or_insert_with(|| pool.take(id, bundle, &mut homes.slots));
                        homes.slot_of[span.value] = Some(slot);
                        Home::At(Location::Slot(slot))
                    }
                };
                homes.segments[span.value].push(Segment { start: span.start, end: span.end, home });
            }
        }
        for (value, demands) in demands.values.iter() {
            let home = match demands.origin {
                Origin::Allocated => continue,
                Origin::Fixed(reg) => Home::At(Location::Register(reg)),
                Origin::Constant(inst) => Home::Constant(inst),
            };
            let segments = &mut homes.segments[value];
            let birth = Segment { start: demands.birth.start, end: demands.birth.end, home };
            segments.insert(segments.partition_point(|segment| segment.start < birth.start), birth);
        }
        homes
    }

    /// The segments of `value` that reach beyond `point`.
    pub(crate) fn from(&self, value: VirtualReg, point: Point) -> &[Segment] {
        let segments = &self.segments[value];
        &segments[segments.partition_point(|segment| segment.end <= point)..]
    }

    pub(crate) fn is_live(&self, value: VirtualReg, point: Point) -> bool {
        self.from(value, point).first().is_some_and(|segment| segment.start <= point)
    }

    /// The home of a value that is live at `point`.
    pub(crate) fn at(&self, value: VirtualReg, point: Point) -> Home {
        debug_assert!(self.is_live(value, point));
        self.from(value, point)[0].home
    }
}

/// Cuts a bundle's spans at the ends of its stays, and gives each piece's register.
fn pieces(bundle: &Bundle, mut stays: &[Stay]) -> impl Iterator<Item = (Span, Option<PhysReg>)> {
    let mut point = 0;
    std::iter::from_fn(move || {
        let span = bundle.next_span(point)?;
        stays = &stays[stays.partition_point(|stay| stay.end <= span.start)..];
        let (end, reg) = match stays.first() {
            Some(stay) if stay.start <= span.start => (stay.end, Some(stay.reg)),
            Some(stay) => (stay.start, None),
            None => (span.end, None),
        };
        point = end.min(span.end);
        Some((Span { end: point, ..span }, reg))
    })
}

/// The slots of one class.
#[derive(Default)]
struct SlotPool {
    slots: Vec<(SpillSlot, Claims)>,
    /// Where the next search starts. It goes round, so that a bounded search still meets every slot in time.
    cursor: usize,
}

impl SlotPool {
    fn take(&mut self, id: BundleId, bundle: &Bundle, all: &mut PrimaryMap<SpillSlot, RegClass>) -> SpillSlot {
        let count = self.slots.len();
        let is_free = |&index: &usize| self.slots[index].1.free_until(bundle, 0, Point::MAX, &[]) == Point::MAX;
        let found = (0..count.min(SLOT_PROBES)).map(|probe| (self.cursor + probe) % count).find(is_free);
        self.cursor = found.unwrap_or(self.cursor + SLOT_PROBES);
        if found.is_none() {
            self.slots.push((SpillSlot::new(all.len()), Claims::default()));
            all.push(bundle.class);
        }
        let (slot, claims) = &mut self.slots[found.unwrap_or(count)];
        for span in &bundle.spans {
            claims.insert(span.start, span.end, id);
        }
        *slot
    }
}
