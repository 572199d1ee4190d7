//! Coalesces values into bundles, the intervals of the scan.
//!
//! Values that a move joins, and that are never live together, are allocated as one: a loop variable's
//! parameter and arguments, or the two ends of a tie. They then share a register unless the scan splits the
//! bundle, and they always share a spill slot.

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use smallvec::SmallVec;

use crate::demands::{Demands, Hint, Origin, Use, Wish};
use crate::layout::{Layout, Point};
use crate::liveness::Lifetime;
use crate::{Function, RegClass, VirtualReg};

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct BundleId(u32);
entity_impl!(BundleId);

/// A run of points at which one value needs a place.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub(crate) start: Point,
    pub(crate) end: Point,
    pub(crate) value: VirtualReg,
}

/// Values with disjoint lifetimes. Each list is in order of position.
pub(crate) struct Bundle {
    pub(crate) class: RegClass,
    pub(crate) spans: SmallVec<[Span; 2]>,
    pub(crate) uses: SmallVec<[Use; 2]>,
    pub(crate) hints: SmallVec<[Hint; 1]>,
    /// The total weight of the uses before each index, and of all.
    weight_before: SmallVec<[f64; 4]>,
}

impl Bundle {
    /// The spans that reach beyond `point`.
    pub(crate) fn spans_from(&self, point: Point) -> &[Span] {
        &self.spans[self.spans.partition_point(|span| span.end <= point)..]
    }

    /// The parts of the spans that lie from `start` up to `end`.
    pub(crate) fn spans_within(&self, start: Point, end: Point) -> impl Iterator<Item = Span> {
        let clip = move |span: &Span| Span { start: span.start.max(start), end: span.end.min(end), ..*span };
        self.spans_from(start).iter().map(clip).take_while(|span| span.start < span.end)
    }

    /// The rest of the first span that reaches beyond `point`.
    pub(crate) fn next_span(&self, point: Point) -> Option<Span> {
        self.spans_within(point, Point::MAX).next()
    }

    pub(crate) fn value_at(&self, point: Point) -> Option<VirtualReg> {
        self.spans_within(point, point + 1).next().map(|span| span.value)
    }

    /// The uses that are over by `point`, and the others.
    pub(crate) fn uses_around(&self, point: Point) -> (&[Use], &[Use]) {
        self.uses.split_at(self.uses.partition_point(|used| used.end <= point))
    }

    /// The uses that a register would serve if it were held from `start` up to `end`.
    pub(crate) fn uses_within(&self, start: Point, end: Point) -> &[Use] {
        let (_, later) = self.uses_around(start);
        &later[..later.partition_point(|used| used.end <= end)]
    }

    /// The total weight of [`Self::uses_within`].
    pub(crate) fn weight_within(&self, start: Point, end: Point) -> f32 {
        let before = |point| self.weight_before[self.uses_around(point).0.len()];
        (before(end) - before(start)) as f32
    }

    fn overlaps(&self, other: &Self) -> bool {
        other.spans.iter().any(|span| self.spans_within(span.start, span.end).next().is_some())
    }

    fn index_uses(&mut self) {
        self.uses.sort_by_key(|used| (used.start, used.end));
        self.hints.sort_by_key(|hint| hint.point);
        let totals = self.uses.iter().scan(0.0, |total, used| {
            *total += f64::from(used.weight);
            Some(*total)
        });
        self.weight_before = std::iter::once(0.0).chain(totals).collect();
    }

    /// Adds a use at the end of each loop that uses a value from outside, because the next trip needs it again.
    fn add_loop_end_uses(&mut self, layout: &Layout, demands: &Demands) {
        let mut added = Vec::new();
        for span in &self.spans {
            for header in layout.labels_in(span.start..span.end) {
                let label = layout.label(header);
                for edge in layout.incoming(header) {
                    let is_back_edge = edge.from >= header && !layout.is_rare(edge.from, header);
                    if is_back_edge && demands.values[span.value].birth.start != label {
                        let jump = layout.end(edge.from) - 2;
                        let weight = self.weight_within(label, jump).min(layout.frequency(edge.from));
                        added.extend((weight > 0.0).then_some((jump, weight, Wish::SameAs(span.value, label))));
                    }
                }
            }
        }
        if !added.is_empty() {
            for (jump, weight, wish) in added {
                self.uses.push(Use { start: jump, end: jump, required: None, weight });
                self.hints.push(Hint { point: jump, wish, weight });
            }
            self.index_uses();
        }
    }
}

/// Every value's bundle. Those that were merged into others stay behind, empty.
pub(crate) struct Bundles {
    pub(crate) all: PrimaryMap<BundleId, Bundle>,
    pub(crate) of_value: SecondaryMap<VirtualReg, BundleId>,
}

impl Bundles {
    /// Takes the uses, hints and affinities out of `demands`.
    pub(crate) fn build(
        function: &impl Function,
        layout: &Layout,
        demands: &mut Demands,
        lifetimes: &SecondaryMap<VirtualReg, Lifetime>,
    ) -> Self {
        let mut bundles =
            Self { all: PrimaryMap::with_capacity(function.value_count()), of_value: SecondaryMap::new() };
        for (value, demands) in demands.values.iter_mut().filter(|(_, demands)| !demands.birth.is_empty()) {
            let is_at_origin = |start| demands.origin != Origin::Allocated && start == demands.birth.start;
            let spans = lifetimes[value].iter().map(|run| Span {
                start: if is_at_origin(run.start) { demands.birth.end } else { run.start },
                end: run.end,
                value,
            });
            bundles.of_value[value] = bundles.all.push(Bundle {
                class: function.class(value),
                spans: spans.filter(|span| span.start < span.end).collect(),
                uses: std::mem::take(&mut demands.uses),
                hints: std::mem::take(&mut demands.hints),
                weight_before: SmallVec::new(),
            });
        }
        let mut affinities = std::mem::take(&mut demands.affinities);
        affinities.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        for affinity in affinities {
            if affinity.values.iter().all(|&value| !matches!(demands.values[value].origin, Origin::Constant(_))) {
                bundles.merge(affinity.values);
            }
        }
        for bundle in bundles.all.values_mut().filter(|bundle| !bundle.spans.is_empty()) {
            bundle.index_uses();
            bundle.add_loop_end_uses(layout, demands);
        }
        bundles
    }

    fn merge(&mut self, values: [VirtualReg; 2]) {
        let mut ids = values.map(|value| self.of_value[value]);
        ids.sort_by_key(|&id| self.all[id].spans.len());
        let Ok([small, large]) = self.all.get_disjoint_mut(ids) else { return };
        let Some(first) = small.spans.first().filter(|_| !large.overlaps(small)) else { return };
        let undisturbed = large.spans.partition_point(|span| span.start < first.start);
        for span in small.spans.drain(..) {
            self.of_value[span.value] = ids[1];
            large.spans.push(span);
        }
        large.spans[undisturbed..].sort_by_key(|span| span.start);
        large.uses.append(&mut small.uses);
        large.hints.append(&mut small.hints);
    }
}
