//! Which instructions may change what a load reads.

use rustc_hash::FxHashSet;

use crate::{Access, Alias, Block, DataLayout, Fence, Function, InstData, Op, Order, Type, Value};

/// The bytes that an access touches.
#[derive(Clone, Copy)]
pub(super) struct Location {
    pub(super) access: Access,
    pub(super) base: Value,
    pub(super) index: Option<Value>,
}

impl Location {
    pub(super) fn of(inst: &InstData) -> Option<Self> {
        let (access, address) = match inst.op {
            Op::Load(access) => (access, &inst.operands[..]),
            Op::Store(access) | Op::AssumeStored(access) => (access, &inst.operands[1..]),
            _ => return None,
        };
        Some(Self { access, base: address[0], index: address.get(1).copied() })
    }

    /// Whether both hold the same bits in the same place, whatever their alias classes.
    pub(super) fn is_same(self, other: Self) -> bool {
        let [this, that] = [self.access, other.access].map(|access| (access.offset, access.storage.unsigned()));
        self.base == other.base && self.has_same_index(other) && this == that
    }

    fn has_same_index(self, other: Self) -> bool {
        self.index == other.index && self.access.scale == other.access.scale
    }

    pub(super) fn may_overlap(self, other: Self, function: &Function, layout: DataLayout) -> bool {
        if matches!((self.access.alias, other.access.alias), (Alias::Class(x), Alias::Class(y)) if x != y) {
            return false;
        }
        let bases = [self.base, other.base];
        let starts = match bases.map(|base| function.as_address(base)) {
            _ if self.base == other.base => [0, 0],
            [Some(x), Some(y)] if x.0 != y.0 => return false,
            [Some(x), Some(y)] => [x.1, y.1],
            _ if is_newer(function, self.base, other.base) || is_newer(function, other.base, self.base) => {
                return false;
            }
            // Two references are to the same object or to separate ones.
            _ if bases.iter().all(|&base| function.type_of(base) == Type::Ref) => [0, 0],
            _ => return true,
        };
        let [this, that] = [(self.access, starts[0]), (other.access, starts[1])].map(|(access, start)| {
            let start = i64::from(start) + i64::from(access.offset);
            start..start + i64::from(access.storage.bytes(layout))
        });
        !self.has_same_index(other) || (this.start < that.end && that.start < this.end)
    }
}

/// Whether `object` is allocated here and `other`, a different value, cannot be that object.
fn is_newer(function: &Function, object: Value, other: Value) -> bool {
    function.is_allocation(object)
        && (function.is_never_null(other) || function.blocks[function.entry()].parameters.contains(&other))
}

/// What an instruction does to memory when it completes. On its exception edge, anything may have happened.
pub(super) enum Effect {
    Nothing,
    Writes(Location),
    /// A collection may move objects, which only an access of no class could notice.
    Collects,
    Anything,
}

impl Effect {
    pub(super) fn of(inst: &InstData) -> Self {
        match inst.op {
            Op::Load(access) | Op::Store(access) if access.order != Order::Plain => Self::Anything,
            Op::Store(_) => Location::of(inst).map_or(Self::Anything, Self::Writes),
            Op::Call(_) | Op::CallIndirect | Op::StoreContext(_) | Op::SetContext => Self::Anything,
            Op::Fence(Fence::StoreStore) => Self::Nothing,
            Op::Fence(_) | Op::CompareAndSwap => Self::Anything,
            Op::Allocate(_) | Op::Poll { .. } => Self::Collects,
            _ => Self::Nothing,
        }
    }
}

/// The alias classes that some blocks may write.
#[derive(Default)]
pub(super) struct Writes {
    classes: FxHashSet<u32>,
    collects: bool,
    pub(super) anything: bool,
}

impl Writes {
    pub(super) fn of(function: &Function, blocks: &[Block], contains: impl Fn(Block) -> bool) -> Self {
        let mut writes = Self::default();
        for &block in blocks {
            writes.anything |= function.unwind_edge(block).is_some_and(|edge| contains(edge.target));
            for &inst in &function.blocks[block].insts {
                match Effect::of(&function.insts[inst]) {
                    Effect::Nothing => {}
                    Effect::Writes(Location { access: Access { alias: Alias::Class(class), .. }, .. }) => {
                        writes.classes.insert(class);
                    }
                    Effect::Collects => writes.collects = true,
                    Effect::Writes(_) | Effect::Anything => writes.anything = true,
                }
            }
        }
        writes
    }

    pub(super) fn may_change(&self, access: Access) -> bool {
        match access.alias {
            _ if access.order != Order::Plain => true,
            Alias::Constant => false,
            Alias::Class(class) => self.anything || self.classes.contains(&class),
            Alias::Any => self.anything || self.collects || !self.classes.is_empty(),
        }
    }
}
