//! Where instructions come from in the source program.

use std::sync::Arc;

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

use crate::{Origin, Position, Snapshot};

/// A function of the source program.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct OriginData {
    /// The class or namespace that holds it, with dots between the parts. It may be empty.
    pub scope: Arc<str>,
    /// Its name within the scope.
    pub name: Arc<str>,
    /// The path of its source file, from the root of the sources. It is empty if unknown.
    pub file: Arc<str>,
    /// Whether it is machinery that a stack trace leaves out.
    pub artificial: bool,
}

impl OriginData {
    /// A function that the programmer wrote.
    pub fn new(scope: impl Into<Arc<str>>, name: impl Into<Arc<str>>, file: impl Into<Arc<str>>) -> Self {
        Self { scope: scope.into(), name: name.into(), file: file.into(), artificial: false }
    }
}

/// A line of a source function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct PositionData {
    /// The function that the line is in.
    pub origin: Origin,
    /// Counted from 1; 0 if unknown.
    pub line: u32,
    /// The call that was replaced by the function's body, if it was inlined.
    pub inlined_at: Option<Position>,
    /// The [variables](crate::Bindings) of the function, as they are before the instruction runs.
    pub snapshot: Option<Snapshot>,
    /// Tells apart the copies that passes make of code with snapshots, so that a breakpoint can be set in each.
    pub copy: u32,
}

/// The positions of one function. Equal positions have the same index.
#[derive(Clone, Debug, Default)]
pub struct Positions {
    data: PrimaryMap<Position, PositionData>,
    known: FxHashMap<PositionData, Position>,
    bare: PrimaryMap<Position, Position>,
}

impl Positions {
    /// The index of a position, which is added if it is new.
    pub fn intern(&mut self, origin: Origin, line: u32, inlined_at: Option<Position>) -> Position {
        self.add(PositionData { origin, line, inlined_at, snapshot: None, copy: 0 })
    }

    pub(crate) fn add(&mut self, data: PositionData) -> Position {
        if let Some(&known) = self.known.get(&data) {
            return known;
        }
        let bare =
            PositionData { inlined_at: data.inlined_at.map(|call| self.bare[call]), snapshot: None, copy: 0, ..data };
        let bare = if bare == data { self.data.next_key() } else { self.add(bare) };
        self.known.insert(data, self.data.push(data));
        self.bare.push(bare)
    }

    /// The same lines and calls, with no snapshots. Generated code may depend on this much only.
    pub fn bare(&self, position: Position) -> Position {
        self.bare[position]
    }

    /// Every position, each after the one that it is inlined at.
    pub fn iter(&self) -> impl Iterator<Item = (Position, &PositionData)> {
        self.data.iter()
    }

    /// A position, then each call that it is inlined at, from the inside out.
    pub fn chain(&self, position: Position) -> impl Iterator<Item = PositionData> {
        std::iter::successors(Some(self[position]), |data| data.inlined_at.map(|caller| self[caller]))
    }
}

impl std::ops::Index<Position> for Positions {
    type Output = PositionData;

    fn index(&self, position: Position) -> &PositionData {
        &self.data[position]
    }
}
