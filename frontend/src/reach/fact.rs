//! What is known about a value, at every time that the program could look at it.

use crate::build_time::{Heap, Value};
use crate::world::ClassId;

/// Facts only ever widen, from the top of this list to the bottom, so the analysis ends.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Fact {
    /// No value gets here.
    #[default]
    Unreached,
    Constant(Value),
    /// An object of exactly one of these classes, or perhaps null.
    Instance {
        classes: ClassSet,
        nullable: bool,
    },
    NotNull,
    Any,
}

/// A few classes, in rising order.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct ClassSet([Option<ClassId>; 4]);

impl ClassSet {
    pub(crate) fn iter(self) -> impl Iterator<Item = ClassId> + Clone {
        self.0.into_iter().flatten()
    }

    /// `None` if they are too many.
    fn collect(classes: impl IntoIterator<Item = ClassId>) -> Option<Self> {
        let mut set = Self::default();
        for class in classes {
            let slot = set.0.iter_mut().find(|slot| slot.is_none_or(|known| known == class))?;
            *slot = Some(class);
        }
        set.0.sort_unstable();
        Some(set)
    }
}

impl Fact {
    pub(crate) const NULL: Self = Self::Constant(Value::Null);

    pub(crate) fn bits(bits: impl Into<i64>) -> Self {
        Self::Constant(Value::Bits(bits.into()))
    }

    /// The narrowest fact that allows these classes, and null if `nullable`.
    pub(crate) fn of_classes(classes: impl IntoIterator<Item = ClassId>, nullable: bool) -> Self {
        match ClassSet::collect(classes) {
            Some(classes) if classes != ClassSet::default() => Self::Instance { classes, nullable },
            Some(_) if nullable => Self::NULL,
            Some(_) => Self::Unreached,
            None if nullable => Self::Any,
            None => Self::NotNull,
        }
    }

    pub(crate) fn constant(self) -> Option<Value> {
        match self {
            Self::Constant(value) => Some(value),
            _ => None,
        }
    }

    /// The bits of a constant number.
    pub(crate) fn number(self) -> Option<i64> {
        match self {
            Self::Constant(Value::Bits(bits)) => Some(bits),
            _ => None,
        }
    }

    pub(crate) fn may_be_null(self) -> bool {
        matches!(self, Self::Constant(Value::Null) | Self::Instance { nullable: true, .. } | Self::Any)
    }

    /// The classes that a reference can have, if they are known.
    pub(crate) fn classes(self, heap: &Heap) -> Option<ClassSet> {
        match self {
            Self::Unreached | Self::Constant(Value::Null) => Some(ClassSet::default()),
            Self::Constant(Value::Object(object)) => ClassSet::collect([heap[object].class]),
            Self::Instance { classes, .. } => Some(classes),
            _ => None,
        }
    }

    pub(crate) fn without_null(self) -> Self {
        match self {
            Self::Constant(Value::Null) => Self::Unreached,
            Self::Instance { classes, .. } => Self::Instance { classes, nullable: false },
            Self::Any => Self::NotNull,
            other => other,
        }
    }

    /// Makes this fact allow all that `other` does. Tells whether it changed.
    pub(crate) fn widen(&mut self, other: Self, heap: &Heap) -> bool {
        let joined = self.join(other, heap);
        std::mem::replace(self, joined) != joined
    }

    fn join(self, other: Self, heap: &Heap) -> Self {
        let is_number = |fact| matches!(fact, Self::Constant(Value::Bits(_) | Value::Offset(_)));
        match (self, other) {
            _ if self == other => self,
            (Self::Unreached, fact) | (fact, Self::Unreached) => fact,
            _ if is_number(self) || is_number(other) => Self::Any,
            _ => {
                let nullable = self.may_be_null() || other.may_be_null();
                match self.classes(heap).zip(other.classes(heap)) {
                    Some((own, others)) => Self::of_classes(own.iter().chain(others.iter()), nullable),
                    None if nullable => Self::Any,
                    None => Self::NotNull,
                }
            }
        }
    }
}
