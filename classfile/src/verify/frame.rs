//! The types of a method's local variables and operand stack at one instruction (JVMS 4.10.1.2 and 4.10.1.4).

use super::hierarchy::Name;
use crate::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Type {
    /// Nothing usable. It also fills the second slot of a `long` or `double`.
    Top,
    Int,
    Float,
    Long,
    Double,
    Null,
    /// The receiver of a constructor, until it has called another.
    UninitializedThis,
    /// What the `new` at this offset has made, until its constructor is called.
    Uninitialized(u32),
    Reference(Name),
    /// What a `jsr` to this offset has pushed.
    ReturnAddress(u32),
}

#[derive(Clone, Default)]
pub(super) struct Frame {
    /// Those past the end are `Top`.
    pub(super) locals: Vec<Type>,
    pub(super) stack: Vec<Type>,
    /// Whether this is a constructor that may not yet return.
    pub(super) is_this_uninitialized: bool,
    /// Those that every path here has entered and not left, outermost first.
    pub(super) subroutines: Vec<Subroutine>,
}

#[derive(Clone, PartialEq)]
pub(super) struct Subroutine {
    pub(super) entry: u32,
    /// For each local, whether it may have been written since the entry. Those past the end have not.
    pub(super) written: Vec<bool>,
}

impl Type {
    /// `None` for a reference, which has many types.
    pub(super) fn of_kind(kind: Kind) -> Option<Self> {
        match kind {
            Kind::Int => Some(Self::Int),
            Kind::Long => Some(Self::Long),
            Kind::Float => Some(Self::Float),
            Kind::Double => Some(Self::Double),
            Kind::Reference => None,
        }
    }

    pub(super) fn is_wide(self) -> bool {
        matches!(self, Self::Long | Self::Double)
    }

    pub(super) fn is_reference(self) -> bool {
        matches!(self, Self::Null | Self::UninitializedThis | Self::Uninitialized(_) | Self::Reference(_))
    }

    /// What it puts in the slots that it takes.
    pub(super) fn slots(self) -> impl Iterator<Item = Self> {
        [self].into_iter().chain(self.is_wide().then_some(Self::Top))
    }
}

impl Frame {
    pub(super) fn local(&self, slot: usize) -> Type {
        self.locals.get(slot).copied().unwrap_or(Type::Top)
    }

    pub(super) fn store(&mut self, slot: usize, ty: Type) {
        if slot > 0 && self.local(slot - 1).is_wide() {
            self.write(slot - 1, Type::Top);
        }
        ty.slots().enumerate().for_each(|(half, ty)| self.write(slot + half, ty));
    }

    /// Changes every copy of a type.
    pub(super) fn replace(&mut self, old: Type, new: Type) {
        self.stack.iter_mut().filter(|ty| **ty == old).for_each(|ty| *ty = new);
        for slot in 0..self.locals.len() {
            if self.locals[slot] == old {
                self.write(slot, new);
            }
        }
    }

    pub(super) fn write(&mut self, slot: usize, ty: Type) {
        self.locals.resize(self.locals.len().max(slot + 1), Type::Top);
        self.locals[slot] = ty;
        self.subroutines.iter_mut().for_each(|subroutine| subroutine.mark(slot));
    }

    /// How many slots it takes to copy or compare.
    pub(super) fn size(&self) -> usize {
        let marks: usize = self.subroutines.iter().map(|subroutine| 1 + subroutine.written.len()).sum();
        1 + self.locals.len() + self.stack.len() + marks
    }
}

impl Subroutine {
    pub(super) fn has_written(&self, slot: usize) -> bool {
        self.written.get(slot) == Some(&true)
    }

    pub(super) fn mark(&mut self, slot: usize) {
        self.written.resize(self.written.len().max(slot + 1), false);
        self.written[slot] = true;
    }
}
