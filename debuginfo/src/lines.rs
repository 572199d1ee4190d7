//! Line tables (DWARF 4, section 6.2).

use std::collections::BTreeMap;

use cortado_ir::{Position, PositionData, Positions};

use crate::Function;
use crate::scopes::{Kind, Scope};
use crate::sections::address;
use crate::units::UnitBuilder;

/// A stretch of code that has one position.
pub(crate) struct Span {
    pub(crate) start: u32,
    pub(crate) end: u32,
    pub(crate) position: Position,
    pub(crate) is_stop: bool,
}

/// The bare position at which the function itself, and nothing inlined into it, starts.
pub(crate) fn first_position(function: &Function, positions: &Positions) -> Option<Position> {
    let first = positions.bare(function.lines.first()?.position);
    std::iter::successors(Some(first), |&inner| positions[inner].inlined_at).last()
}

/// Divides a function into spans that are not empty.
///
/// The prologue is one span, and belongs to the function itself even if inlined code comes first. A debugger that
/// stops at the function then has a line and a frame to show.
pub(crate) fn spans(function: &Function, first_position: Position) -> Vec<Span> {
    let body_start = function.prologue_end.max(function.lines[0].offset).min(function.size);
    let ends = function.lines.iter().skip(1).map(|line| line.offset).chain([function.size]);
    let body = function.lines.iter().zip(ends).map(|(line, end)| Span {
        start: line.offset.max(body_start),
        end,
        position: line.position,
        is_stop: line.is_stop || line.offset <= body_start,
    });
    let prologue = Span { start: 0, end: body_start, position: first_position, is_stop: true };
    [prologue].into_iter().chain(body).filter(|span| span.start < span.end).collect()
}

impl UnitBuilder<'_> {
    /// Adds the rows of a function. It gets a sequence of its own, because a linker may drop it.
    pub(crate) fn add_lines(&mut self, function: &Function, positions: &Positions, spans: &[Span], scopes: &[Scope]) {
        // The line of an inlined call may have no instruction of its own, and gets an empty row for breakpoints.
        let mut calls: BTreeMap<u32, Vec<Position>> = BTreeMap::new();
        for scope in scopes {
            if let (Kind::Call(_, site), Some(entry)) = (scope.kind, scope.entry) {
                calls.entry(entry).or_default().push(site);
            }
        }
        let first_of_body = spans.iter().map(|span| span.start).find(|&start| start >= function.prologue_end);
        let mut current = None;
        self.unit.line_program.begin_sequence(Some(address(function.symbol, 0)));
        for span in spans {
            let sites = calls.remove(&span.start).unwrap_or_default().into_iter().map(|site| (site, false));
            for (position, is_own) in sites.chain([(span.position, true)]) {
                let PositionData { origin, line, .. } = positions[position];
                let is_stop = span.is_stop && !self.declared(origin).is_some_and(|declared| declared.is_trampoline);
                let place = (self.file(origin), line);
                if current.replace(place) != Some(place) || (is_stop && is_own) {
                    let row = self.unit.line_program.row();
                    (row.file, row.line, row.address_offset) = (place.0, line.into(), span.start.into());
                    (row.is_statement, row.prologue_end) = (is_stop, Some(span.start) == first_of_body);
                    self.unit.line_program.generate_row();
                }
            }
        }
        self.unit.line_program.end_sequence(function.size.into());
    }
}
