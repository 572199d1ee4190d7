//! What the source program's variables hold at each position, for debuggers.
//!
//! A position may carry a *snapshot*: the variables that are in scope there, each bound to the value that it has
//! before the instruction runs. An instruction takes its snapshot wherever it goes. A binding is not a use, so it
//! keeps nothing alive and changes no code; the code generator finds out later whether the value is anywhere.
//!
//! Most passes can therefore ignore bindings. These are the exceptions:
//!
//! | A pass that | must |
//! | --- | --- |
//! | replaces a value | use a [`Substitution`](crate::Substitution) |
//! | copies code | use the inliner or the duplicator |
//! | changes what a value means, or leads an edge round its definition | [forget](Bindings::forget) it |
//! | runs an instruction ahead of its turn | [displace](Function::displace) it |
//! | compares positions | compare [bare](crate::Positions::bare) ones |

mod import;
mod reaching;

use std::sync::Arc;

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

pub(crate) use import::Importer;
pub(crate) use reaching::Reaching;

use crate::{Binding, Function, Inst, Op, Position, PositionData, Slot, Snapshot, Symbol, Value};

/// What has a source variable's contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Holder {
    /// Nothing.
    Lost,
    /// A value, whose definition may have been removed.
    Value(Value),
    /// A constant, as in [`Op::Constant`].
    Bits(i64),
    /// The address of a symbol plus an offset.
    Address(Symbol, i32),
    /// A slot, which is the variable's home.
    Slot(Slot),
}

/// A source variable, and what holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct BindingData {
    /// An index into the [`locals`](crate::FunctionDeclaration::locals) of the position's origin.
    pub local: u32,
    /// Its contents.
    pub holder: Holder,
}

/// The snapshots and bindings of one function.
#[derive(Clone, Debug, Default)]
pub struct Bindings {
    data: PrimaryMap<Binding, BindingData>,
    snapshots: PrimaryMap<Snapshot, Arc<[Binding]>>,
    known: FxHashMap<Arc<[Binding]>, Snapshot>,
}

impl Bindings {
    /// Whether no position has a snapshot.
    pub fn is_empty(&self) -> bool {
        self.snapshots.is_empty()
    }

    /// The variables that are in scope at a position, outermost first. Those of callers are at their own positions.
    pub fn at(&self, position: &PositionData) -> impl Iterator<Item = BindingData> {
        position.snapshot.iter().flat_map(|&snapshot| &*self.snapshots[snapshot]).map(|&binding| self.data[binding])
    }

    pub(crate) fn add(&mut self, local: u32, holder: Holder) -> Binding {
        self.data.push(BindingData { local, holder })
    }

    pub(crate) fn snapshot(&mut self, bindings: &[Binding]) -> Snapshot {
        self.known.get(bindings).copied().unwrap_or_else(|| {
            let bindings: Arc<[Binding]> = bindings.into();
            let snapshot = self.snapshots.push(bindings.clone());
            self.known.insert(bindings, snapshot);
            snapshot
        })
    }

    pub(crate) fn replace_values(&mut self, mut replace: impl FnMut(Value) -> Value) {
        for binding in self.data.values_mut() {
            if let Holder::Value(value) = &mut binding.holder {
                *value = replace(*value);
            }
        }
    }

    /// Says that `value` no longer holds the variables that are bound to it.
    pub fn forget(&mut self, value: Value) {
        let bound = self.data.values_mut().filter(|binding| binding.holder == Holder::Value(value));
        bound.for_each(|binding| binding.holder = Holder::Lost);
    }
}

impl Function {
    /// The same contents, as a constant if they are one.
    pub fn simplest_holder(&self, holder: Holder) -> Holder {
        let Holder::Value(value) = holder else { return holder };
        match self.defining_inst(value).map(|inst| inst.op) {
            Some(Op::Constant(bits)) => Holder::Bits(bits),
            Some(Op::Address { symbol, offset }) => Holder::Address(symbol, offset),
            _ => holder,
        }
    }

    /// Says that `inst` no longer runs when its source does. A debugger then neither stops there nor shows variables.
    pub fn displace(&mut self, inst: Inst) {
        self.insts[inst].position = self.insts[inst].position.map(|position| self.positions.bare(position));
    }

    /// A position for code that stands for two with the same bare position. It keeps what they agree on.
    pub(crate) fn common_position(&mut self, first: Position, second: Position) -> Position {
        if first == second {
            return first;
        }
        let (own, other) = (self.positions[first], self.positions[second]);
        let inlined_at = own.inlined_at.zip(other.inlined_at).map(|(own, other)| self.common_position(own, other));
        let others: Vec<BindingData> = self.bindings.at(&other).collect();
        let mut common = Vec::new();
        for binding in self.bindings.at(&own).collect::<Vec<_>>() {
            if let Some(twin) = others.iter().find(|twin| twin.local == binding.local) {
                let agree = self.simplest_holder(twin.holder) == self.simplest_holder(binding.holder);
                common.push(self.bindings.add(binding.local, if agree { binding.holder } else { Holder::Lost }));
            }
        }
        let snapshot = own.snapshot.map(|_| self.bindings.snapshot(&common));
        self.positions.add(PositionData { inlined_at, snapshot, ..own })
    }
}
