//! Decides where a spilled value is written to its slot.
//!
//! A value never changes, so one store serves every later visit to the slot. It is stored either once after
//! its definition, or wherever a path first leads it into the slot, whichever runs less often.
//!
//! The value is *unsaved* where some path reaches it with no store yet. Everywhere else the slot is current,
//! and each safepoint lists it to keep it so. An unlisted slot is therefore always rewritten before it is read.

use std::ops::Range;

use cranelift_entity::EntityRef;

use crate::homes::Homes;
use crate::layout::{Edge, Layout, Point, gap_of};
use crate::{Function, VirtualReg};

/// A place that can hold moves.
#[derive(Clone, Copy)]
pub(crate) enum Site {
    /// The gap before this early point.
    Gap(Point),
    Edge(Edge),
}

/// The stores of one value.
#[derive(Clone, Default)]
pub(crate) struct Stores {
    pub(crate) sites: Vec<Site>,
    /// In order.
    unsaved: Vec<Range<Point>>,
}

impl Stores {
    /// Whether the slot holds the value at a point where it is live.
    pub(crate) fn is_saved(&self, point: Point) -> bool {
        let next = self.unsaved.get(self.unsaved.partition_point(|run| run.end <= point));
        next.is_none_or(|run| run.start > point)
    }
}

/// Plans the stores of one value after another.
pub(crate) struct StorePlanner<'a, F> {
    function: &'a F,
    layout: &'a Layout,
    homes: &'a Homes,
    /// The last value that entered each block unsaved.
    entered_by: Vec<Option<VirtualReg>>,
}

impl<'a, F: Function> StorePlanner<'a, F> {
    pub(crate) fn new(function: &'a F, layout: &'a Layout, homes: &'a Homes) -> Self {
        Self { function, layout, homes, entered_by: vec![None; layout.blocks().len()] }
    }

    pub(crate) fn plan(&mut self, value: VirtualReg, birth: Range<Point>) -> Stores {
        if self.homes.at(value, birth.start).register().is_none() {
            return Stores::default();
        }
        let lazy = self.store_on_entering_slot(value, birth.start);
        let frequency = |site: &Site| match *site {
            Site::Gap(point) => self.layout.frequency_at(point),
            Site::Edge(edge) => self.layout.edge_frequency(edge),
        };
        let block = self.layout.block_at(birth.start);
        let has_gap_after = birth.end < self.layout.end(block);
        if has_gap_after && self.layout.frequency(block) <= lazy.sites.iter().map(frequency).sum() {
            Stores { sites: vec![Site::Gap(birth.end)], unsaved: vec![birth] }
        } else {
            lazy
        }
    }

    /// Follows every path from the definition until the value is in its slot, or dead.
    fn store_on_entering_slot(&mut self, value: VirtualReg, birth: Point) -> Stores {
        let (layout, homes) = (self.layout, self.homes);
        let mut stores = Stores::default();
        let mut pending = vec![birth];
        while let Some(start) = pending.pop() {
            let from = layout.block_at(start);
            let end = layout.end(from);
            let mut ahead = homes.from(value, start).iter().take_while(|segment| segment.start < end);
            if let Some(in_slot) = ahead.find(|segment| segment.home.register().is_none()) {
                stores.sites.push(Site::Gap(gap_of(in_slot.start)));
                stores.unsaved.push(start..in_slot.start);
                continue;
            }
            stores.unsaved.push(start..end);
            for (successor, &to) in self.function.successors(from).iter().enumerate() {
                let label = layout.label(to);
                if label == birth || !homes.is_live(value, label) {
                    continue;
                }
                if homes.at(value, label).register().is_none() {
                    stores.sites.push(Site::Edge(Edge { from, to, successor }));
                } else if self.entered_by[to.index()].replace(value) != Some(value) {
                    pending.push(label);
                }
            }
        }
        stores.unsaved.sort_unstable_by_key(|run| run.start);
        stores
    }
}
