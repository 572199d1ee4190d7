//! The calendar of one register or slot.

use std::collections::BTreeMap;

use crate::bundle::{Bundle, BundleId};
use crate::layout::Point;

/// Disjoint runs of points, each held by a bundle.
///
/// This takes the place of linear scan's active and inactive lists, which grow with the function when cold
/// blocks come last.
#[derive(Clone, Default)]
pub(crate) struct Claims {
    /// The start and the holder of each run, by its end.
    by_end: BTreeMap<Point, (Point, BundleId)>,
}

impl Claims {
    pub(crate) fn insert(&mut self, start: Point, end: Point, holder: BundleId) {
        self.by_end.insert(end, (start, holder));
    }

    /// Gives back the points from `from` on of the run that ends at `end`.
    pub(crate) fn release(&mut self, from: Point, end: Point) {
        if let Some((start, holder)) = self.by_end.remove(&end).filter(|&(start, _)| start < from) {
            self.insert(start, from, holder);
        }
    }

    /// Who holds any of the points from `start` up to `end`, and the first such point of each run.
    pub(crate) fn holders(&self, start: Point, end: Point) -> impl Iterator<Item = (BundleId, Point)> {
        let runs = self.by_end.range(start + 1..).map(move |(_, &(first, holder))| (holder, first.max(start)));
        runs.take_while(move |&(_, first)| first < end)
    }

    /// The first point of `bundle` from `start` on that a bundle not in `ignored` holds, or else `limit`.
    pub(crate) fn free_until(&self, bundle: &Bundle, mut start: Point, limit: Point, ignored: &[BundleId]) -> Point {
        loop {
            let Some((&end, &(first, holder))) = self.by_end.range(start + 1..).next() else { return limit };
            let Some(span) = bundle.spans_within(start.max(first), limit).next() else { return limit };
            if span.start < end && !ignored.contains(&holder) {
                return span.start;
            }
            start = span.start.max(end);
        }
    }
}
