//! The JVM's instructions (JVMS 6.5), with each family of opcodes folded into one variant.

use std::sync::Arc;

use crate::{Constant, DynamicRef, FieldType, MemberRef};

/// The type of a value on the operand stack or in a local variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// `int`, and everything narrower.
    Int,
    /// `long`
    Long,
    /// `float`
    Float,
    /// `double`
    Double,
    /// An object or array; for [`Instruction::Store`], also a return address.
    Reference,
}

impl Kind {
    /// How many stack or local slots a value takes.
    pub fn slots(self) -> u16 {
        if matches!(self, Self::Long | Self::Double) { 2 } else { 1 }
    }
}

/// The type of an array's elements, as far as the opcode tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ElementKind {
    /// `int`
    Int,
    /// `long`
    Long,
    /// `float`
    Float,
    /// `double`
    Double,
    /// Objects or arrays.
    Reference,
    /// `byte`, or in an array access also `boolean`.
    Byte,
    /// `char`
    Char,
    /// `short`
    Short,
}

/// An operation on two values of one kind. A shift's distance is always an `int`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    /// `+`
    Add,
    /// `-`
    Subtract,
    /// `*`
    Multiply,
    /// `/`
    Divide,
    /// `%`
    Remainder,
    /// `<<`
    ShiftLeft,
    /// `>>`
    ShiftRight,
    /// `>>>`
    UnsignedShiftRight,
    /// `&`
    And,
    /// `|`
    Or,
    /// `^`
    Xor,
}

/// A signed comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    /// `==`
    Equal,
    /// `!=`
    NotEqual,
    /// `<`
    Less,
    /// `>=`
    GreaterOrEqual,
    /// `>`
    Greater,
    /// `<=`
    LessOrEqual,
}

/// A rearrangement of the operand stack's top slots. The top is on the right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StackOp {
    /// `a` becomes nothing.
    Pop,
    /// `a b` becomes nothing.
    Pop2,
    /// `a` becomes `a a`.
    Dup,
    /// `a b` becomes `b a b`.
    DupX1,
    /// `a b c` becomes `c a b c`.
    DupX2,
    /// `a b` becomes `a b a b`.
    Dup2,
    /// `a b c` becomes `b c a b c`.
    Dup2X1,
    /// `a b c d` becomes `c d a b c d`.
    Dup2X2,
    /// `a b` becomes `b a`.
    Swap,
}

/// How a call selects its method.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum InvokeKind {
    /// `invokevirtual`
    Virtual,
    /// `invokespecial`
    Special,
    /// `invokestatic`
    Static,
    /// `invokeinterface`
    Interface,
}

/// One instruction. Branch targets are offsets from the start of the method.
#[derive(Clone, Debug, PartialEq)]
pub enum Instruction {
    /// `nop`
    Nop,
    /// `aconst_null`
    Null,
    /// `iconst_0`, `bipush`, `ldc` and the like.
    Constant(Constant),
    /// Pushes a local variable.
    Load(Kind, u16),
    /// Pops into a local variable.
    Store(Kind, u16),
    /// `iinc`: adds a constant to a local variable.
    Increment(u16, i16),
    /// `iaload` and the like.
    ArrayLoad(ElementKind),
    /// `iastore` and the like.
    ArrayStore(ElementKind),
    /// `pop`, `dup`, `swap` and the like.
    Stack(StackOp),
    /// `iadd` and the like.
    Binary(Kind, BinaryOp),
    /// `ineg` and the like.
    Negate(Kind),
    /// `i2l` and the like: from the first kind to the second.
    Convert(Kind, Kind),
    /// `i2b`, `i2c` or `i2s`.
    Narrow(ElementKind),
    /// `lcmp`, `fcmpl` and the like: pushes -1, 0 or 1.
    Compare {
        /// The operands' kind.
        kind: Kind,
        /// The result if either is NaN: -1 or 1. Zero for `lcmp`.
        unordered: i8,
    },
    /// `ifeq` and the like: compares an `int` with zero.
    If(Condition, u32),
    /// `if_icmpeq`, `if_acmpeq` and the like: compares two `int`s or two references.
    IfCompare(Kind, Condition, u32),
    /// `ifnull`
    IfNull(u32),
    /// `ifnonnull`
    IfNonNull(u32),
    /// `goto` or `goto_w`.
    Goto(u32),
    /// `jsr` or `jsr_w`.
    Jsr(u32),
    /// `ret`: returns to the address in a local variable.
    Ret(u16),
    /// `tableswitch` or `lookupswitch`.
    Switch {
        /// Keys and their targets, in strictly increasing order of key.
        cases: Box<[(i32, u32)]>,
        /// The target for every other key.
        default: u32,
    },
    /// `return`, `ireturn` and the like.
    Return(Option<Kind>),
    /// `getstatic`
    GetStatic(MemberRef),
    /// `putstatic`
    PutStatic(MemberRef),
    /// `getfield`
    GetField(MemberRef),
    /// `putfield`
    PutField(MemberRef),
    /// `invokevirtual` and the like.
    Invoke(InvokeKind, MemberRef),
    /// `invokedynamic`
    InvokeDynamic(DynamicRef),
    /// `new`
    New(Arc<str>),
    /// `newarray` or `anewarray`, with the component type.
    NewArray(FieldType),
    /// `multianewarray`, with the array's descriptor and the number of lengths on the stack.
    NewMultiArray(Arc<str>, u8),
    /// `arraylength`
    ArrayLength,
    /// `athrow`
    Throw,
    /// `checkcast`, with a class name or an array descriptor.
    CheckCast(Arc<str>),
    /// `instanceof`, with a class name or an array descriptor.
    InstanceOf(Arc<str>),
    /// `monitorenter`
    MonitorEnter,
    /// `monitorexit`
    MonitorExit,
}

impl Instruction {
    /// The offsets that this instruction can branch to. A switch may repeat some.
    pub fn branch_targets(&self) -> impl Iterator<Item = u32> {
        let (target, cases): (_, &[(i32, u32)]) = match self {
            Self::If(_, target)
            | Self::IfCompare(_, _, target)
            | Self::IfNull(target)
            | Self::IfNonNull(target)
            | Self::Goto(target)
            | Self::Jsr(target) => (Some(*target), &[]),
            Self::Switch { cases, default } => (Some(*default), cases),
            _ => (None, &[]),
        };
        cases.iter().map(|&(_, target)| target).chain(target)
    }

    /// Whether control can pass straight to the next instruction. After `jsr` it gets there only through `ret`.
    pub fn falls_through(&self) -> bool {
        !matches!(
            self,
            Self::Goto(_) | Self::Jsr(_) | Self::Ret(_) | Self::Switch { .. } | Self::Return(_) | Self::Throw
        )
    }
}
