//! The operations, and what each one means.
//!
//! Operands are listed in brackets. The types of an instruction's operands and results choose the
//! width of its operation. A *word* is the integer type of a raw address.

use crate::{DataLayout, Slot, Symbol, Type};

/// What an instruction does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Op {
    /// The bits of a number, sign-extended if its type has 32. The only `ref` constant is 0, null.
    Constant(i64),
    /// The address of a symbol plus an offset, as a word or as a `ref` that never moves. Never null.
    Address {
        /// The function or datum.
        symbol: Symbol,
        /// Bytes from its start.
        offset: i32,
    },
    /// The address of a frame slot, as a word.
    SlotAddress(Slot),
    /// The stack pointer of the running function, as a word.
    StackPointer,
    /// `[x]`, giving the same type.
    Unary(UnaryOp),
    /// `[x, y]`, giving the type of `x`.
    Binary(BinaryOp),
    /// `[x, y]` of one type, giving an `i32` that is 1 or 0.
    Compare(Condition),
    /// `[condition: i32, x, y]`: `x` unless the condition is zero.
    Select,
    /// `[x]`, giving the type of the result.
    Convert(Conversion),
    /// Arithmetic on the 32-bit halves of 64-bit integers, for CPUs that have nothing wider.
    Pair(PairOp),
    /// `[base: ref, offset: word]`: an address inside the object `base`.
    Interior,
    /// `[object: ref]`: its present address, as a word that is stale after the next safepoint.
    RefToWord,
    /// `[address: word]`: the object that is now at this address. Like `RefToWord`, it is never
    /// moved or shared, because its meaning depends on the safepoints around it.
    WordToRef,
    /// `[base]` or `[base, index: word]`. The base is a `ref`, an `interior` or a word.
    Load(Access),
    /// `[value, base]` or `[value, base, index: word]`.
    Store(Access),
    /// Operands as for `Store`: a promise that memory holds `value` already. It costs no code.
    AssumeStored(Access),
    /// `[]`: orders the accesses before it against those after it, as other threads see them. No
    /// pass moves an access across it, except a load of what nothing writes, or any load across [`Fence::StoreStore`].
    Fence(Fence),
    /// `[address, expected, new]`: atomically stores `new` if memory holds `expected`, and gives what it held.
    ///
    /// The address is a `ref`, an `interior` or a word, and the values are `i32`s, words or `ref`s.
    /// Whether or not it stores, it acts as if between two [full](Fence::Full) fences.
    CompareAndSwap,
    /// The word at this offset in the running thread's context.
    LoadContext(i32),
    /// `[value: word]`: writes the word at this offset in the running thread's context.
    StoreContext(i32),
    /// `[address: word]`: makes that memory the running thread's context, also for its callers.
    SetContext,
    /// `[the test's operands.., arguments..]`: if the test fails, calls `failure(arguments..)`,
    /// which does not return, except for [`Test::StackRoom`]. It may unwind.
    Check {
        /// What must hold.
        test: Test,
        /// The function to call if it does not.
        failure: Symbol,
    },
    /// `[the test's operands..]`: a promise that the test holds here. It costs no code.
    Assume(Test),
    /// `[arguments..]`: a call by the C convention, with at most one result. It may unwind, and it
    /// is a safepoint unless the callee is a [leaf](crate::Attributes::leaf).
    Call(Symbol),
    /// `[address: word, arguments..]`: a call that may unwind, and is a safepoint.
    CallIndirect,
    /// `[arguments..]`: a call that gives a `ref` to a new object. It changes no memory that the
    /// caller could have read before, and may be removed if its result is unused. What accesses with
    /// an [alias class](Alias::Class) reach of the object starts as zero.
    Allocate(Symbol),
    /// `[]`: a safepoint that another thread can ask for. It calls `handler()`, which must not unwind,
    /// unless [`Test::StackRoom`] holds for `limit`. It changes no memory that the caller reads.
    Poll {
        /// The offset in the context of the word that is raised to ask for it.
        limit: i32,
        /// The function to call.
        handler: Symbol,
    },
}

impl Op {
    /// Whether control may leave by an exception edge, or by unwinding to a caller.
    pub fn may_unwind(self) -> bool {
        matches!(self, Op::Check { .. } | Op::Call(_) | Op::CallIndirect | Op::Allocate(_))
    }

    /// Whether the results depend on the operands alone, and running it anywhere does no harm.
    pub fn is_pure(self) -> bool {
        match self {
            Op::Binary(op) => !op.divides_integers(),
            Op::Constant(_) | Op::Address { .. } | Op::SlotAddress(_) | Op::Unary(_) => true,
            Op::Compare(_) | Op::Select | Op::Convert(_) | Op::Pair(_) => true,
            _ => false,
        }
    }

    /// The symbol that the operation names.
    pub fn symbol(mut self) -> Option<Symbol> {
        self.symbol_mut().copied()
    }

    /// The symbol that the operation names, to be replaced.
    pub fn symbol_mut(&mut self) -> Option<&mut Symbol> {
        match self {
            Op::Address { symbol, .. } | Op::Check { failure: symbol, .. } => Some(symbol),
            Op::Call(symbol) | Op::Allocate(symbol) | Op::Poll { handler: symbol, .. } => Some(symbol),
            Op::Store(access) => access.barrier.as_mut(),
            _ => None,
        }
    }
}

/// An operation on one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum UnaryOp {
    /// Wrapping integer negation, or a flip of a float's sign bit.
    Negate,
    /// Extends the sign of an `i32`'s low 8 bits.
    SignExtend8,
    /// Extends the sign of an `i32`'s low 16 bits.
    SignExtend16,
    /// The number of zero bits above the highest one; the width for zero.
    LeadingZeros,
    /// The number of zero bits below the lowest one; the width for zero.
    TrailingZeros,
    /// The number of one bits.
    CountOnes,
    /// Reverses an integer's bytes.
    SwapBytes,
    /// Clears a float's sign bit.
    Absolute,
    /// A float's correctly rounded square root.
    SquareRoot,
}

/// An operation on two numbers.
///
/// Integers wrap. Floats round to nearest even and keep subnormals; the bits of a NaN that an
/// operation gives are unspecified. A shift or rotate takes an `i32` count, modulo the width.
/// Dividing an integer by zero is undefined, so a check must come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BinaryOp {
    /// The sum of integers or floats.
    Add,
    /// The difference of integers or floats.
    Subtract,
    /// The product of integers or floats.
    Multiply,
    /// The upper half of the signed double-width product.
    MultiplyHigh,
    /// The upper half of the unsigned double-width product.
    MultiplyHighUnsigned,
    /// The signed quotient, rounded towards zero. The least integer divided by -1 is itself.
    Divide,
    /// What `Divide` leaves, with the dividend's sign.
    Remainder,
    /// The unsigned quotient.
    DivideUnsigned,
    /// What `DivideUnsigned` leaves.
    RemainderUnsigned,
    /// The quotient of floats.
    FloatDivide,
    /// The exact remainder of a float quotient that is rounded towards zero, as C's `fmod`.
    FloatRemainder,
    /// Bitwise and.
    And,
    /// Bitwise or.
    Or,
    /// Bitwise exclusive or.
    Xor,
    /// Shifts towards the high end.
    ShiftLeft,
    /// Shifts towards the low end, copying the sign.
    ShiftRight,
    /// Shifts towards the low end, bringing in zeros.
    ShiftRightUnsigned,
    /// Rotates towards the high end.
    RotateLeft,
}

impl BinaryOp {
    /// Whether a zero second operand is undefined.
    pub fn divides_integers(self) -> bool {
        matches!(self, Self::Divide | Self::Remainder | Self::DivideUnsigned | Self::RemainderUnsigned)
    }

    /// Whether the operands may be exchanged.
    pub fn is_commutative(self) -> bool {
        use BinaryOp::{Add, And, Multiply, MultiplyHigh, MultiplyHighUnsigned, Or, Xor};
        matches!(self, Add | Multiply | MultiplyHigh | MultiplyHighUnsigned | And | Or | Xor)
    }

    /// What a signed division is when neither operand is negative.
    pub(crate) fn unsigned_division(self) -> Option<Self> {
        match self {
            Self::Divide => Some(Self::DivideUnsigned),
            Self::Remainder => Some(Self::RemainderUnsigned),
            _ => None,
        }
    }

    /// Whether the second operand is a count of bits.
    pub fn is_shift(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight | Self::ShiftRightUnsigned | Self::RotateLeft)
    }
}

/// A relation between two values. References and interior addresses have only equality.
///
/// If a float is NaN, only `NotEqual` holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    /// `x == y`.
    Equal,
    /// `x != y`.
    NotEqual,
    /// `x < y`, signed.
    Less,
    /// `x <= y`, signed.
    LessOrEqual,
    /// `x > y`, signed.
    Greater,
    /// `x >= y`, signed.
    GreaterOrEqual,
    /// `x < y`, unsigned.
    Below,
    /// `x <= y`, unsigned.
    BelowOrEqual,
    /// `x > y`, unsigned.
    Above,
    /// `x >= y`, unsigned.
    AboveOrEqual,
}

impl Condition {
    /// Whether this is `Equal` or `NotEqual`.
    pub fn is_equality(self) -> bool {
        matches!(self, Self::Equal | Self::NotEqual)
    }

    /// Whether it orders integers as unsigned.
    pub fn is_unsigned(self) -> bool {
        matches!(self, Self::Below | Self::BelowOrEqual | Self::Above | Self::AboveOrEqual)
    }

    /// The condition that holds exactly when this one does not. For floats that is true only of
    /// `Equal` and `NotEqual`.
    pub fn negated(self) -> Self {
        match self {
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::Less => Self::GreaterOrEqual,
            Self::LessOrEqual => Self::Greater,
            Self::Greater => Self::LessOrEqual,
            Self::GreaterOrEqual => Self::Less,
            Self::Below => Self::AboveOrEqual,
            Self::BelowOrEqual => Self::Above,
            Self::Above => Self::BelowOrEqual,
            Self::AboveOrEqual => Self::Below,
        }
    }

    /// The same relation with its operands exchanged.
    pub fn swapped(self) -> Self {
        match self {
            Self::Equal | Self::NotEqual => self,
            Self::Less => Self::Greater,
            Self::LessOrEqual => Self::GreaterOrEqual,
            Self::Greater => Self::Less,
            Self::GreaterOrEqual => Self::LessOrEqual,
            Self::Below => Self::Above,
            Self::BelowOrEqual => Self::AboveOrEqual,
            Self::Above => Self::Below,
            Self::AboveOrEqual => Self::BelowOrEqual,
        }
    }
}

/// A change of type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Conversion {
    /// `i32` to `i64`, signed.
    SignExtend,
    /// `i32` to `i64`, unsigned.
    ZeroExtend,
    /// The low half of an `i64`.
    Truncate,
    /// A signed integer to the nearest float.
    IntToFloat,
    /// A float to a signed integer, towards zero. It saturates, and NaN gives 0.
    FloatToInt,
    /// A float to the nearest one of the other width.
    FloatToFloat,
    /// The same bits, between an integer and a float of one width.
    Bitcast,
}

/// An operation on 64-bit integers that are held as two `i32` halves, low half first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PairOp {
    /// `[x: i64 or f64]`, giving the halves of its bits.
    Split,
    /// `[low, high]`, giving the `i64` or `f64` with those bits.
    Join,
    /// `[x low, x high, y low, y high]`, giving the halves of the sum.
    Add,
    /// `[x low, x high, y low, y high]`, giving the halves of the difference.
    Subtract,
    /// `[x low, x high, y low, y high]`, giving an `i32` that is 1 or 0.
    Compare(Condition),
}

/// What a check or an assumption says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Test {
    /// `[object: ref]` is not null.
    NotNull,
    /// `[x]`, an integer, is not zero.
    NotZero,
    /// `[index: i32, length: i32]`: `0 <= index < length`. The length must not be negative.
    InBounds,
    /// `[]`: the stack pointer is above the address at this offset in the thread's context.
    ///
    /// Passes may drop the check from a function that cannot recurse, so the stack needs room
    /// below the limit for a short chain of calls. Unless the failure function is `no_return`, it
    /// may return, and the check is a safepoint.
    StackRoom(i32),
}

impl Test {
    /// How many operands the test takes.
    pub fn arity(self) -> usize {
        match self {
            Test::StackRoom(_) => 0,
            Test::NotNull | Test::NotZero => 1,
            Test::InBounds => 2,
        }
    }
}

/// How a value lies in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Storage {
    /// A byte, loaded into an `i32` with its sign.
    I8,
    /// A byte, loaded into an `i32` with zeros.
    U8,
    /// Two bytes, loaded into an `i32` with their sign.
    I16,
    /// Two bytes, loaded into an `i32` with zeros.
    U16,
    /// A whole value of this type.
    Whole(Type),
}

impl Storage {
    /// The type of the value that is loaded or stored.
    pub fn value_type(self) -> Type {
        match self {
            Storage::Whole(ty) => ty,
            _ => Type::I32,
        }
    }

    /// The same bytes, loaded with zeros.
    pub(crate) fn unsigned(self) -> Self {
        match self {
            Storage::I8 => Storage::U8,
            Storage::I16 => Storage::U16,
            _ => self,
        }
    }

    /// What a load gives after `bits` were stored.
    pub fn extend(self, bits: i64) -> i64 {
        match self {
            Storage::I8 => (bits as i8).into(),
            Storage::U8 => (bits as u8).into(),
            Storage::I16 => (bits as i16).into(),
            Storage::U16 => (bits as u16).into(),
            Storage::Whole(ty) => ty.wrap(bits),
        }
    }

    /// Its size in memory, which is also the alignment that its address must have.
    pub fn bytes(self, layout: DataLayout) -> u32 {
        match self {
            Storage::I8 | Storage::U8 => 1,
            Storage::I16 | Storage::U16 => 2,
            Storage::Whole(ty) => layout.bytes(ty),
        }
    }
}

/// Which other accesses may touch the same bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Alias {
    /// Any that is not `Constant`.
    Any,
    /// None writes them: every load from this address gives the same value.
    Constant,
    /// Those of the same class, and `Any`.
    Class(u32),
}

/// How freely an access may be moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Order {
    /// It may be merged, moved or removed where one thread could not tell.
    Plain,
    /// It happens exactly once, and the compiler moves no other access across it. The CPU still may: see [`Fence`].
    Volatile,
}

/// Which accesses before a fence take effect ahead of which accesses after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fence {
    /// Loads, ahead of loads and stores.
    Acquire,
    /// Loads and stores, ahead of stores.
    Release,
    /// Stores, ahead of stores.
    StoreStore,
    /// All, ahead of all.
    Full,
}

/// A memory access at `base + (index << scale) + offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Access {
    /// What is there.
    pub storage: Storage,
    /// Bytes added to the address.
    pub offset: i32,
    /// The shift of the index, at most 3. Zero if there is no index.
    pub scale: u8,
    /// What else may touch it.
    pub alias: Alias,
    /// How freely it may be moved.
    pub order: Order,
    /// For a store of a `ref` into a `ref`: a leaf to call with that object and the offset in it.
    ///
    /// The call is left out if the value is a constant, or the object is new since the last safepoint.
    pub barrier: Option<Symbol>,
    /// Whether the barrier is instead called before the store, with the store's address as a word.
    ///
    /// Then the base may be a word too, and the call is left out only if the object is new since the last safepoint.
    pub barrier_comes_first: bool,
}

impl Access {
    /// A plain access with an unscaled index, if it has one.
    pub fn new(storage: Storage, offset: i32, alias: Alias) -> Self {
        Self { storage, offset, scale: 0, alias, order: Order::Plain, barrier: None, barrier_comes_first: false }
    }

    /// Whether a load gives the same value every time, and may be left out.
    pub(crate) fn is_constant(self) -> bool {
        self.alias == Alias::Constant && self.order == Order::Plain
    }

    /// The same access, with its index shifted left by `scale`.
    pub fn scaled(self, scale: u8) -> Self {
        Self { scale, ..self }
    }

    /// The same access, with a write barrier or with none.
    pub fn followed_by(self, barrier: Option<Symbol>) -> Self {
        Self { barrier, barrier_comes_first: false, ..self }
    }

    /// The same access, with a write barrier that sees what is about to be overwritten.
    pub fn preceded_by(self, barrier: Symbol) -> Self {
        Self { barrier: Some(barrier), barrier_comes_first: true, ..self }
    }

    /// The same access, with another order.
    pub fn ordered(self, order: Order) -> Self {
        Self { order, ..self }
    }
}
