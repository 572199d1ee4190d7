//! The words of the text form: one table for the printer and the parser.

use std::fmt;

use crate::{BinaryOp, Condition, Conversion, Endian, Fence, Op, PairOp, Storage, Type, UnaryOp};

/// A kind of thing that is written as one word.
pub(super) trait Keyword: Copy + PartialEq + 'static {
    /// What an error calls it.
    const KIND: &str;
    const WORDS: &[(&str, Self)];

    fn from_word(word: &str) -> Option<Self> {
        Self::WORDS.iter().find(|entry| entry.0 == word).map(|entry| entry.1)
    }

    fn word(self) -> &'static str {
        Self::WORDS.iter().find(|entry| entry.1 == self).expect("the table is complete").0
    }
}

impl Keyword for Type {
    const KIND: &str = "a type";
    const WORDS: &[(&str, Self)] = &[
        ("i32", Self::I32),
        ("i64", Self::I64),
        ("f32", Self::F32),
        ("f64", Self::F64),
        ("ref", Self::Ref),
        ("interior", Self::Interior),
    ];
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.word())
    }
}

/// A whole value is stored under the name of its type.
impl Keyword for Storage {
    const KIND: &str = "a storage type";
    const WORDS: &[(&str, Self)] = &[("i8", Self::I8), ("u8", Self::U8), ("i16", Self::I16), ("u16", Self::U16)];
}

impl Keyword for Endian {
    const KIND: &str = "`little` or `big`";
    const WORDS: &[(&str, Self)] = &[("little", Self::Little), ("big", Self::Big)];
}

impl Keyword for Condition {
    const KIND: &str = "a condition";
    const WORDS: &[(&str, Self)] = &[
        ("equal", Self::Equal),
        ("not_equal", Self::NotEqual),
        ("less", Self::Less),
        ("less_or_equal", Self::LessOrEqual),
        ("greater", Self::Greater),
        ("greater_or_equal", Self::GreaterOrEqual),
        ("below", Self::Below),
        ("below_or_equal", Self::BelowOrEqual),
        ("above", Self::Above),
        ("above_or_equal", Self::AboveOrEqual),
    ];
}

impl Keyword for Fence {
    const KIND: &str = "`acquire`, `release`, `store_store` or `full`";
    const WORDS: &[(&str, Self)] = &[
        ("acquire", Self::Acquire),
        ("release", Self::Release),
        ("store_store", Self::StoreStore),
        ("full", Self::Full),
    ];
}

/// The operations that are a word and a list of operands, with nothing else.
impl Keyword for Op {
    const KIND: &str = "an operation";
    const WORDS: &[(&str, Self)] = &[
        ("add", Self::Binary(BinaryOp::Add)),
        ("subtract", Self::Binary(BinaryOp::Subtract)),
        ("multiply", Self::Binary(BinaryOp::Multiply)),
        ("multiply_high", Self::Binary(BinaryOp::MultiplyHigh)),
        ("multiply_high_unsigned", Self::Binary(BinaryOp::MultiplyHighUnsigned)),
        ("divide", Self::Binary(BinaryOp::Divide)),
        ("remainder", Self::Binary(BinaryOp::Remainder)),
        ("divide_unsigned", Self::Binary(BinaryOp::DivideUnsigned)),
        ("remainder_unsigned", Self::Binary(BinaryOp::RemainderUnsigned)),
        ("float_divide", Self::Binary(BinaryOp::FloatDivide)),
        ("float_remainder", Self::Binary(BinaryOp::FloatRemainder)),
        ("and", Self::Binary(BinaryOp::And)),
        ("or", Self::Binary(BinaryOp::Or)),
        ("xor", Self::Binary(BinaryOp::Xor)),
        ("shift_left", Self::Binary(BinaryOp::ShiftLeft)),
        ("shift_right", Self::Binary(BinaryOp::ShiftRight)),
        ("shift_right_unsigned", Self::Binary(BinaryOp::ShiftRightUnsigned)),
        ("rotate_left", Self::Binary(BinaryOp::RotateLeft)),
        ("negate", Self::Unary(UnaryOp::Negate)),
        ("sign_extend8", Self::Unary(UnaryOp::SignExtend8)),
        ("sign_extend16", Self::Unary(UnaryOp::SignExtend16)),
        ("leading_zeros", Self::Unary(UnaryOp::LeadingZeros)),
        ("trailing_zeros", Self::Unary(UnaryOp::TrailingZeros)),
        ("count_ones", Self::Unary(UnaryOp::CountOnes)),
        ("swap_bytes", Self::Unary(UnaryOp::SwapBytes)),
        ("absolute", Self::Unary(UnaryOp::Absolute)),
        ("square_root", Self::Unary(UnaryOp::SquareRoot)),
        ("sign_extend", Self::Convert(Conversion::SignExtend)),
        ("zero_extend", Self::Convert(Conversion::ZeroExtend)),
        ("truncate", Self::Convert(Conversion::Truncate)),
        ("int_to_float", Self::Convert(Conversion::IntToFloat)),
        ("float_to_int", Self::Convert(Conversion::FloatToInt)),
        ("float_to_float", Self::Convert(Conversion::FloatToFloat)),
        ("bitcast", Self::Convert(Conversion::Bitcast)),
        ("split", Self::Pair(PairOp::Split)),
        ("join", Self::Pair(PairOp::Join)),
        ("pair_add", Self::Pair(PairOp::Add)),
        ("pair_subtract", Self::Pair(PairOp::Subtract)),
        ("select", Self::Select),
        ("interior", Self::Interior),
        ("ref_to_word", Self::RefToWord),
        ("word_to_ref", Self::WordToRef),
        ("compare_and_swap", Self::CompareAndSwap),
        ("stack_pointer", Self::StackPointer),
        ("set_context", Self::SetContext),
    ];
}

type Named = (&'static str, fn(Op) -> bool);

/// The operations that carry more than operands.
const OTHER_OPERATIONS: &[Named] = &[
    ("const", |op| matches!(op, Op::Constant(_))),
    ("address", |op| matches!(op, Op::Address { .. })),
    ("slot_address", |op| matches!(op, Op::SlotAddress(_))),
    ("compare", |op| matches!(op, Op::Compare(_))),
    ("pair_compare", |op| matches!(op, Op::Pair(PairOp::Compare(_)))),
    ("load", |op| matches!(op, Op::Load(_))),
    ("store", |op| matches!(op, Op::Store(_))),
    ("assume_stored", |op| matches!(op, Op::AssumeStored(_))),
    ("fence", |op| matches!(op, Op::Fence(_))),
    ("load_context", |op| matches!(op, Op::LoadContext(_))),
    ("store_context", |op| matches!(op, Op::StoreContext(_))),
    ("check", |op| matches!(op, Op::Check { .. })),
    ("assume", |op| matches!(op, Op::Assume(_))),
    ("call", |op| matches!(op, Op::Call(_))),
    ("call_indirect", |op| op == Op::CallIndirect),
    ("allocate", |op| matches!(op, Op::Allocate(_))),
    ("poll", |op| matches!(op, Op::Poll { .. })),
];

impl Op {
    /// The word that the operation starts with in the text form.
    pub fn name(self) -> &'static str {
        OTHER_OPERATIONS.iter().find(|entry| entry.1(self)).map_or_else(|| self.word(), |entry| entry.0)
    }

    /// The [name](Self::name) of every operation.
    pub fn names() -> impl Iterator<Item = &'static str> {
        Self::WORDS.iter().map(|entry| entry.0).chain(OTHER_OPERATIONS.iter().map(|entry| entry.0))
    }
}

/// Whether the operation's result type is written after its name, because nothing else implies it.
pub(super) fn names_its_type(op: Op) -> bool {
    use Conversion::{Bitcast, FloatToFloat, FloatToInt, IntToFloat};
    matches!(
        op,
        Op::Constant(_)
            | Op::Address { .. }
            | Op::CallIndirect
            | Op::Pair(PairOp::Join)
            | Op::Convert(IntToFloat | FloatToInt | FloatToFloat | Bitcast)
    )
}

/// Whether a value called `name` needs no quotes. `v7` and its like are for values with no name.
pub(super) fn is_plain_name(name: &str) -> bool {
    let starts_well = name.starts_with(|first: char| !first.is_ascii_digit());
    starts_well && name.chars().all(is_word_character) && !matches!(name, "at" | "null") && !is_anonymous(name)
}

pub(super) fn is_anonymous(word: &str) -> bool {
    word.strip_prefix('v').is_some_and(|digits| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
}

pub(super) fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '$')
}

pub(super) fn is_symbol_character(character: char) -> bool {
    is_word_character(character) || character == '.'
}
