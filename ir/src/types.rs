//! The types of values, and the two facts about a machine that shape data.

/// The type of an SSA value. Integers have no sign; operations do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Type {
    /// A 32-bit integer. Also a truth value, where zero is false.
    I32,
    /// A 64-bit integer.
    I64,
    /// IEEE 754 binary32.
    F32,
    /// IEEE 754 binary64.
    F64,
    /// Null, or the address of an object. A collector may change its bits at any safepoint.
    Ref,
    /// An address inside an object, made by [`Op::Interior`](crate::Op::Interior) from its base.
    /// It must not be live across a safepoint.
    Interior,
}

impl Type {
    /// Whether this is `I32` or `I64`.
    pub fn is_integer(self) -> bool {
        matches!(self, Type::I32 | Type::I64)
    }

    /// Whether this is `F32` or `F64`.
    pub fn is_float(self) -> bool {
        matches!(self, Type::F32 | Type::F64)
    }

    /// The width of a number of this type. Only a [`DataLayout`] knows that of an address.
    pub(crate) fn bits(self) -> u32 {
        if matches!(self, Type::I32 | Type::F32) { 32 } else { 64 }
    }

    /// A constant of this type, read as unsigned.
    pub(crate) fn unsigned(self, bits: i64) -> u64 {
        bits as u64 & u64::MAX >> (64 - self.bits())
    }

    /// The low end of `bits` as a constant of this type holds it: sign-extended if the type has 32.
    pub fn wrap(self, bits: i64) -> i64 {
        if self.bits() == 32 { i64::from(bits as i32) } else { bits }
    }
}

/// A byte order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Endian {
    /// The least significant byte comes first.
    Little,
    /// The most significant byte comes first.
    Big,
}

/// The word size and byte order that a module is written for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DataLayout {
    word: Type,
    endian: Endian,
}

impl DataLayout {
    /// A machine with 32-bit addresses.
    pub const fn bits32(endian: Endian) -> Self {
        Self { word: Type::I32, endian }
    }

    /// A machine with 64-bit addresses.
    pub const fn bits64(endian: Endian) -> Self {
        Self { word: Type::I64, endian }
    }

    /// The integer type of a raw address.
    pub fn word(self) -> Type {
        self.word
    }

    /// The size of an address in bytes.
    pub fn word_bytes(self) -> u32 {
        self.bytes(self.word)
    }

    /// The byte order of memory.
    pub fn endian(self) -> Endian {
        self.endian
    }

    /// The size of a value of type `ty`.
    pub fn bytes(self, ty: Type) -> u32 {
        match ty {
            Type::I32 | Type::F32 => 4,
            Type::I64 | Type::F64 => 8,
            Type::Ref | Type::Interior => self.word_bytes(),
        }
    }

    /// Fills `bytes`, which are at most eight, with the low end of `bits`.
    pub fn write(self, bytes: &mut [u8], bits: u64) {
        bytes.copy_from_slice(&bits.to_le_bytes()[..bytes.len()]);
        if self.endian == Endian::Big {
            bytes.reverse();
        }
    }

    /// Reads at most eight bytes as an unsigned number.
    pub fn read(self, bytes: &[u8]) -> u64 {
        let append = |bits: u64, byte: &u8| bits << 8 | u64::from(*byte);
        match self.endian {
            Endian::Big => bytes.iter().fold(0, append),
            Endian::Little => bytes.iter().rev().fold(0, append),
        }
    }
}
