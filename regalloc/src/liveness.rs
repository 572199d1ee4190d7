//! Finds the points at which each value is live.
//!
//! In SSA form that is a walk backwards from each read to the one definition. It needs no fixed point and no
//! reducible graph, and its cost is the size of its answer.

use std::ops::Range;

use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;

use crate::demands::{Demands, ValueDemands};
use crate::layout::{Layout, Point};
use crate::{Block, Error, VirtualReg};

/// Disjoint runs of points, in order. The holes between them are free for other values.
pub(crate) type Lifetime = SmallVec<[Range<Point>; 2]>;

pub(crate) fn lifetimes(layout: &Layout, demands: &Demands) -> Result<SecondaryMap<VirtualReg, Lifetime>, Error> {
    let mut walk =
        Walk { layout, live_until: vec![0; layout.blocks().len()], reached: Vec::new(), pending: Vec::new() };
    let mut lifetimes = SecondaryMap::with_capacity(demands.values.capacity());
    for (value, demands) in demands.values.iter() {
        if !demands.birth.is_empty() || !demands.reads.is_empty() {
            lifetimes[value] = walk.lifetime(demands).ok_or(Error::NotSsa(value))?;
        }
    }
    Ok(lifetimes)
}

struct Walk<'a> {
    layout: &'a Layout,
    /// Where the current value dies in each block; zero if it has not been seen there.
    live_until: Vec<Point>,
    reached: Vec<Block>,
    pending: Vec<Point>,
}

impl Walk<'_> {
    /// Gives nothing if a read can be reached without passing the definition.
    fn lifetime(&mut self, value: &ValueDemands) -> Option<Lifetime> {
        let layout = self.layout;
        if value.birth.is_empty() {
            return None;
        }
        let home = layout.block_at(value.birth.start);
        self.pending.push(value.birth.end);
        self.pending.extend(&value.reads);
        while let Some(until) = self.pending.pop() {
            let block = layout.block_at(until - 1);
            if if block == home { until < value.birth.end } else { block.index() == 0 } {
                return None;
            }
            let known = &mut self.live_until[block.index()];
            if *known == 0 {
                self.reached.push(block);
                if block != home {
                    self.pending.extend(layout.incoming(block).iter().map(|edge| layout.end(edge.from)));
                }
            }
            *known = until.max(*known);
        }
        self.reached.sort_unstable();
        let mut lifetime = Lifetime::new();
        for block in self.reached.drain(..) {
            let start = if block == home { value.birth.start } else { layout.label(block) };
            let end = std::mem::take(&mut self.live_until[block.index()]);
            match lifetime.last_mut() {
                Some(last) if last.end == start => last.end = end,
                _ => lifetime.push(start..end),
            }
        }
        Some(lifetime)
    }
}
