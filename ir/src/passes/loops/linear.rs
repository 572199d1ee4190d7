//! Indices that move by a constant each time round a counted loop.

use std::collections::BTreeMap;

use super::counted::Counted;
use super::{Homes, Nest};
use crate::{BinaryOp, Function, Rewriter, Type, Value};

/// Indices that are further apart, or that move faster, are not followed.
const FURTHEST: u32 = 1 << 12;
/// How many operations deep an index is followed.
const DEPTH: u32 = 4;

/// The factor of each counter and invariant in a sum. Like the sum itself, factors wrap.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Terms(BTreeMap<Value, i32>);

/// An `i32` that is `terms + offset`.
pub(super) struct Linear {
    pub(super) terms: Terms,
    pub(super) offset: i32,
    /// What it gains each time round.
    pub(super) stride: i32,
}

impl Terms {
    /// Computes their sum in the first iteration, at the end of a block that jumps into the loop.
    pub(super) fn at_start(&self, rewriter: &mut Rewriter) -> Value {
        let entry = rewriter.function.edge(rewriter.block(), 0).clone();
        let mut sum = rewriter.constant(Type::I32, 0);
        for (&term, &factor) in &self.0 {
            let position = rewriter.function.blocks[entry.target].parameters.iter().position(|&it| it == term);
            let start = position.map_or(term, |position| entry.arguments[position]);
            let product = rewriter.binary_with(BinaryOp::Multiply, start, factor.into());
            sum = rewriter.binary(BinaryOp::Add, sum, product);
        }
        sum
    }
}

/// A counted loop, for questions about its values.
pub(super) struct Indices<'a> {
    pub(super) function: &'a Function,
    pub(super) nest: &'a Nest,
    pub(super) homes: &'a Homes,
    pub(super) counted: &'a Counted,
}

impl Indices<'_> {
    pub(super) fn linear(&self, index: Value) -> Option<Linear> {
        let mut terms = Terms::default();
        let (offset, stride) = self.expand(index, 1, &mut terms, DEPTH)?;
        (offset.unsigned_abs().max(stride.unsigned_abs()) <= FURTHEST).then_some(Linear { terms, offset, stride })
    }

    pub(super) fn is_invariant(&self, value: Value) -> bool {
        self.nest.is_invariant(self.counted.id, value, self.homes)
    }

    /// What an invariant or a counter gains each time round.
    pub(super) fn step_of(&self, value: Value) -> Option<i32> {
        let Counted { header, latch, back_edge, .. } = *self.counted;
        if self.is_invariant(value) {
            return Some(0);
        }
        let position = self.function.blocks[header].parameters.iter().position(|&parameter| parameter == value)?;
        let next = self.function.edge(latch, back_edge).arguments[position];
        self.function.with_constant(BinaryOp::Add, next).filter(|sum| sum.0 == value).map(|sum| sum.1 as i32)
    }

    /// Adds the terms of `value * factor`. Gives its constant part, and what it gains each time round.
    fn expand(&self, value: Value, factor: i32, terms: &mut Terms, depth: u32) -> Option<(i32, i32)> {
        if let Some(constant) = self.function.constant(value) {
            return Some((factor.wrapping_mul(constant as i32), 0));
        }
        if let Some(step) = self.step_of(value) {
            let total = terms.0.entry(value).or_default();
            *total = total.wrapping_add(factor);
            return Some((0, factor.wrapping_mul(step)));
        }
        let ((op, x, y), depth) = (self.function.as_binary(value)?, depth.checked_sub(1)?);
        let constant = self.function.constant(y).map(|bits| bits as i32);
        let second_factor = match op {
            BinaryOp::Multiply => return self.expand(x, factor.wrapping_mul(constant?), terms, depth),
            BinaryOp::ShiftLeft => return self.expand(x, factor.wrapping_shl(constant? as u32), terms, depth),
            BinaryOp::Add => factor,
            BinaryOp::Subtract => factor.wrapping_neg(),
            _ => return None,
        };
        let (first, second) = (self.expand(x, factor, terms, depth)?, self.expand(y, second_factor, terms, depth)?);
        Some((first.0.wrapping_add(second.0), first.1.wrapping_add(second.1)))
    }
}
