//! The registers that the allocator may hand out.

use std::fmt;
use std::ops::{BitAnd, BitOr, Sub};

/// A kind of register. Values move only between registers and slots of their own class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RegClass {
    /// General-purpose registers.
    Integer,
    /// Floating-point registers.
    Float,
}

/// A machine register. The client numbers the registers of all classes together, from 0 to 63.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PhysReg(u8);

impl PhysReg {
    /// How many registers a machine can have.
    pub const LIMIT: usize = 64;

    /// The register with this number.
    ///
    /// # Panics
    /// If `number` is not below [`Self::LIMIT`].
    pub const fn new(number: u8) -> Self {
        assert!((number as usize) < Self::LIMIT);
        Self(number)
    }

    /// The number that was given to [`Self::new`].
    pub const fn number(self) -> u8 {
        self.0
    }

    /// The number, for indexing a table.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

impl fmt::Debug for PhysReg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "r{}", self.0)
    }
}

/// A set of machine registers.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct RegSet(u64);

impl RegSet {
    /// No register.
    pub const EMPTY: Self = Self(0);

    /// The set in which bit `n` stands for register `n`.
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    /// The inverse of [`Self::from_bits`].
    pub const fn bits(self) -> u64 {
        self.0
    }

    /// This set and `reg`.
    #[must_use]
    pub const fn with(self, reg: PhysReg) -> Self {
        Self(self.0 | 1 << reg.0)
    }

    /// This set without `reg`.
    #[must_use]
    pub const fn without(self, reg: PhysReg) -> Self {
        Self(self.0 & !(1 << reg.0))
    }

    /// Whether `reg` is a member.
    pub const fn contains(self, reg: PhysReg) -> bool {
        self.0 >> reg.0 & 1 != 0
    }

    /// Whether there is no member.
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The number of members.
    pub const fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// The members, lowest number first.
    pub fn iter(mut self) -> impl Iterator<Item = PhysReg> {
        std::iter::from_fn(move || {
            let reg = PhysReg(self.0.trailing_zeros() as u8);
            (!self.is_empty()).then(|| self = self.without(reg)).map(|()| reg)
        })
    }
}

impl BitOr for RegSet {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for RegSet {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for RegSet {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl FromIterator<PhysReg> for RegSet {
    fn from_iter<I: IntoIterator<Item = PhysReg>>(regs: I) -> Self {
        regs.into_iter().fold(Self::EMPTY, Self::with)
    }
}

impl fmt::Debug for RegSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

/// The allocatable registers of a CPU under one calling convention.
///
/// Leave out the stack pointer and other reserved registers. The allocator needs no scratch register.
#[derive(Clone, Debug)]
pub struct Machine {
    order: [Vec<PhysReg>; 2],
    members: [RegSet; 2],
    callee_saved: RegSet,
    dear: RegSet,
}

impl Machine {
    /// Describes a machine. Among equally good registers, the one listed first is chosen.
    ///
    /// The first use of a `callee_saved` register is charged for its save and restore. What survives a
    /// call is decided by the call's clobbers alone.
    pub fn new(integers: &[PhysReg], floats: &[PhysReg], callee_saved: RegSet) -> Self {
        let order = [integers, floats];
        Self {
            order: order.map(<[_]>::to_vec),
            members: order.map(|regs| regs.iter().copied().collect()),
            callee_saved,
            dear: RegSet::EMPTY,
        }
    }

    /// The same machine, where an instruction that names one of `dear` is longer, unless it is a move. They
    /// should be the last in the order of their class.
    #[must_use]
    pub fn with_dear(self, dear: RegSet) -> Self {
        Self { dear, ..self }
    }

    /// The registers that were given to [`Self::with_dear`].
    pub fn dear(&self) -> RegSet {
        self.dear
    }

    /// The allocatable registers of `class`.
    pub fn registers(&self, class: RegClass) -> RegSet {
        self.members[class as usize]
    }

    /// The allocatable registers of `class`, best first.
    pub fn preference_order(&self, class: RegClass) -> &[PhysReg] {
        &self.order[class as usize]
    }

    /// The registers that a function must restore before it returns.
    pub fn callee_saved(&self) -> RegSet {
        self.callee_saved
    }
}
