//! What differs between machines: where executables lie, and how relocations compute their fields.

mod abi;
mod arm;
mod i386;
mod linkage;
mod mips;
mod powerpc;
mod x86_64;

use std::borrow::Cow;
use std::collections::HashMap;

pub use abi::{Cpu, check_format};
pub(crate) use abi::{Needs, check_abi};
pub(crate) use linkage::{Call, Code, Linkage, Need, Route, Slot, Stub, ThreadPointer};

use crate::{Error, Format, Referent, Section};

const MACHINES: &[&Machine] = &[&x86_64::MACHINE, &i386::MACHINE, &arm::MACHINE, &powerpc::MACHINE, &mips::MACHINE];

/// What the linker knows of a CPU. One that it lacks is described with [`Machine::new`], and passed to it as
/// [`Options::machine`](crate::Options::machine).
#[derive(Debug)]
pub struct Machine {
    /// `e_machine`.
    number: u16,
    is_64_bit: bool,
    /// The address of an executable's first byte.
    pub(crate) image_base: u64,
    /// The largest page size that the machine's kernels use.
    pub(crate) page_size: u64,
    /// The byte between functions. Running into it traps.
    pub(crate) code_padding: u8,
    /// The relocation that fills an unsigned 32-bit field with an address.
    absolute_32: u32,
    pub(crate) addends: Addends,
    /// The `e_flags` of a program that has code with both of these, if they can be mixed.
    pub(crate) merge_flags: fn(u32, u32) -> Option<u32>,
    /// The type and the contents of a segment that tells a loader how to set up the CPU.
    pub(crate) loader_record: Option<(object::elf::ProgramType, &'static [u8])>,
    /// `None` if it links only code that needs no tables, stubs or loader.
    pub(crate) linkage: Option<&'static Linkage>,
    /// What an object asks of the CPU and of the calling convention.
    needs: fn(&crate::Object) -> Needs,
    /// What to do about a relocation that is not in the table.
    advice: fn(u32) -> Option<&'static str>,
    relocations: &'static [RelocationKind],
}

/// Where a relocatable file keeps addends. An [`Object`](crate::Object) always has them in its relocations.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Addends {
    /// `SHT_RELA`.
    InRelocations,
    /// `SHT_REL`.
    InFields,
}

impl Machine {
    /// The machine that objects of this format are for: `own` if it fits, or else a built-in one.
    pub fn find(format: &Format, own: Option<&'static Self>) -> Result<&'static Self, Error> {
        let mut known = own.iter().chain(MACHINES);
        let found = known.find(|known| (known.number, known.is_64_bit) == (format.machine, format.is_64_bit));
        found.copied().ok_or(Error::UnsupportedMachine(format.machine))
    }

    /// The machine with this `e_machine` and word size. Its object files keep addends in their relocations
    /// (`SHT_RELA`), and its executables start at 64 KB and suit pages up to that size.
    ///
    /// `absolute_32` is the number of the relocation that fills an unsigned 32-bit field with an address.
    pub const fn new(number: u16, is_64_bit: bool, absolute_32: u32, relocations: &'static [RelocationKind]) -> Self {
        Self {
            number,
            is_64_bit,
            image_base: 0x1_0000,
            page_size: 0x1_0000,
            code_padding: 0,
            absolute_32,
            addends: Addends::InRelocations,
            merge_flags: if_equal,
            loader_record: None,
            linkage: None,
            needs: |_| Needs::default(),
            advice: |_| None,
            relocations,
        }
    }

    /// The `r_type` that fills an unsigned 32-bit field with an address, as DWARF's section offsets need.
    pub fn absolute_32(&self) -> u32 {
        self.absolute_32
    }
}

fn if_equal(first: u32, second: u32) -> Option<u32> {
    (first == second).then_some(first)
}

/// One row of an ELF supplement's table of relocations.
#[derive(Debug)]
pub struct RelocationKind {
    pub(crate) number: u32,
    pub(crate) name: &'static str,
    pub(crate) base: Base,
    field: Field,
    pub(crate) need: Need,
}

impl RelocationKind {
    /// The relocation with this `r_type` fills `field` with an address.
    pub const fn absolute(number: u32, name: &'static str, field: Field) -> Self {
        Self { number, name, base: Base::Zero, field, need: Need::Address }
    }

    /// The relocation with this `r_type` fills `field` with the distance from its own first byte to an address.
    pub const fn relative(number: u32, name: &'static str, field: Field) -> Self {
        Self { number, name, base: Base::Place, field, need: Need::Address }
    }

    /// For the linker's own tables: a field of 2, 4 or 8 whole bytes.
    pub(crate) fn of_size(bytes: u64) -> &'static Self {
        const fn sized(bytes: usize) -> RelocationKind {
            RelocationKind::absolute(0, "the field", Field::bytes(bytes))
        }
        const KINDS: &[RelocationKind] = &[sized(2), sized(4), sized(8)];
        &KINDS[bytes.ilog2() as usize - 1]
    }

    /// Whether it fills a whole word with an address, which is all that a loader can do.
    pub(crate) fn is_pointer(&self, format: &Format) -> bool {
        self.base == Base::Zero && self.field.size as u64 == format.word_bytes() && self.field.mask == u64::MAX
    }

    /// Puts a value in the field at the start of `bytes`.
    pub(crate) fn fill(&self, format: &Format, bytes: &mut [u8], value: u64) -> Result<(), String> {
        // Addresses wrap around, so on a 32-bit machine the highest ones are just below zero.
        let value = if format.is_64_bit { value.cast_signed() } else { i64::from(value as i32) };
        self.field.fill(format, bytes, value).map_err(|fault| format!("{} {fault}", self.name))
    }
}

/// What the target's address is measured from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Base {
    Zero,
    /// The address of the field itself.
    Place,
    /// The start of the 256 MB that hold the word after the field's.
    Region,
    /// The address by which code reaches the global offset table.
    Table,
    /// Where a thread's pointer is, relative to the executable's thread-local variables.
    ThreadPointer,
    /// The start of the thread-local variables, plus the machine's bias.
    ThreadBlock,
    /// The start of the thread-local variables.
    ThreadStart,
    /// The value is no address, but the number of the target's section in the file.
    SectionNumber,
}

/// A part of a datum or instruction that holds a value.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// The bytes that are read and written.
    size: usize,
    /// The bits of those that belong to the field.
    mask: u64,
    /// The lowest and highest value that fit.
    range: (i64, i64),
    /// What the value must be a multiple of.
    step: i64,
    /// What else may be wrong with a value.
    fault: fn(i64) -> Option<&'static str>,
    /// Turns the value into the field's bits.
    encode: fn(i64) -> i64,
    /// Turns the field's bits into an addend, with [`Addends::InFields`].
    decode: fn(i64) -> i64,
    /// How the same bits hold an addend, if not as they hold the final value.
    addend: Option<&'static Field>,
    /// The kind of the next relocation with the same target, if that one's field has the rest of the addend.
    completed_by: Option<u32>,
}

impl Field {
    /// One to eight whole bytes that take the low bits of any value.
    pub const fn bytes(size: usize) -> Self {
        assert!(matches!(size, 1..=8), "a field has one to eight bytes");
        Self {
            size,
            mask: u64::MAX,
            range: (i64::MIN, i64::MAX),
            step: 1,
            fault: |_| None,
            encode: |value| value,
            decode: |bits| i64::from(bits as i32),
            addend: None,
            completed_by: None,
        }
    }

    /// For a relocation that only marks an instruction.
    const NONE: Self = Self { mask: 0, ..Self::bytes(1) };

    /// Only the bits in `mask` are replaced, by those of `encode(value)`.
    pub const fn masked(self, mask: u64, encode: fn(i64) -> i64) -> Self {
        Self { mask, encode, ..self }
    }

    /// A value that does not fit this many bits, with its sign, is an error.
    pub const fn signed(self, bits: u32) -> Self {
        Self { range: (-1 << (bits - 1), (1 << (bits - 1)) - 1), ..self }
    }

    /// A value that is negative or does not fit this many bits is an error.
    pub const fn unsigned(self, bits: u32) -> Self {
        Self { range: (0, (1 << bits) - 1), ..self }
    }

    fn fill(&self, format: &Format, bytes: &mut [u8], value: i64) -> Result<(), String> {
        let (lowest, highest) = self.range;
        if !(lowest..=highest).contains(&value) {
            return Err(format!("holds {lowest} to {highest}, and {value} is out of that range"));
        }
        if let Some(fault) = (self.fault)(value) {
            return Err(fault.into());
        }
        if value % self.step != 0 {
            return Err(format!("needs a multiple of {}, and {value} is not one", self.step));
        }
        self.exchange(format, bytes, (self.encode)(value)).map(drop)
    }

    /// Puts `bits` in the field at the start of `bytes`, and gives those that were there.
    fn exchange(&self, format: &Format, bytes: &mut [u8], bits: i64) -> Result<i64, String> {
        let bytes = bytes.get_mut(..self.size).ok_or("runs past the end of its section")?;
        let mut old = 0;
        for (index, byte) in bytes.iter_mut().enumerate() {
            let shift = 8 * if format.is_big_endian { self.size - 1 - index } else { index };
            let mask = (self.mask >> shift) as u8;
            old |= i64::from(*byte & mask) << shift;
            *byte = *byte & !mask | (bits >> shift) as u8 & mask;
        }
        Ok(old)
    }
}

/// Declares a table of relocations by their names in `object::elf`. One that it lacks has its number too.
/// A row that names no [`Need`] needs the target's address.
macro_rules! relocations {
    (@number $name:ident) => { object::elf::$name.0 };
    (@number $name:ident $number:literal) => { $number };
    (@need) => { $crate::machine::Need::Address };
    (@need $need:expr) => { $need };
    ($($name:ident $(= $number:literal)? => $base:ident, $field:expr $(, $need:expr)?;)*) => {
        &[$($crate::machine::RelocationKind {
            number: $crate::machine::relocations!(@number $name $($number)?),
            name: stringify!($name),
            base: $crate::machine::Base::$base,
            field: $field,
            need: $crate::machine::relocations!(@need $($need)?),
        }),*]
    };
}
use relocations;

impl Machine {
    /// A section's bytes as a relocatable file has them, with [`Addends::InFields`].
    pub(crate) fn bytes_with_addends<'a>(
        &self,
        format: &Format,
        section: &'a Section,
    ) -> Result<Cow<'a, [u8]>, String> {
        let mut bytes = Cow::from(&section.bytes);
        for relocation in &section.relocations {
            let RelocationKind { name, field, .. } = self.relocation(relocation.kind)?;
            let bytes = &mut bytes.to_mut()[relocation.offset as usize..];
            let filled = field.addend.unwrap_or(field).fill(format, bytes, relocation.addend);
            filled.map_err(|fault| format!("the addend of {name} {fault}"))?;
        }
        Ok(bytes)
    }

    /// Moves the addends of a section that was just read from its fields to its relocations.
    pub(crate) fn take_addends(
        &self,
        format: &Format,
        section: &mut Section,
        is_local: impl Fn(Referent) -> bool,
    ) -> Result<(), String> {
        let mut next_addends = HashMap::new();
        for relocation in section.relocations.iter_mut().rev() {
            // That is an error only if the section is kept.
            let Ok(RelocationKind { name, field, need, .. }) = self.relocation(relocation.kind) else { continue };
            let bytes = section.bytes.get_mut(relocation.offset as usize..).unwrap_or_default();
            let field = field.addend.unwrap_or(field);
            let bits = field.exchange(format, bytes, 0).map_err(|fault| format!("{name} {fault}"))?;
            relocation.addend = (field.decode)(bits);
            if let Some(partner) = field.completed_by.filter(|_| *need != Need::Page || is_local(relocation.target)) {
                let rest = next_addends.get(&(partner, relocation.target));
                relocation.addend += rest.ok_or_else(|| format!("{name} is not followed by its other half"))?;
            }
            next_addends.insert((relocation.kind, relocation.target), relocation.addend);
        }
        Ok(())
    }

    pub(crate) fn relocation(&self, kind: u32) -> Result<&'static RelocationKind, String> {
        self.relocations.iter().find(|row| row.number == kind).ok_or_else(|| {
            let advice = (self.advice)(kind).unwrap_or("compile it with gcc's default code model, or with -fno-pic");
            format!("relocation type {kind} is not supported ({advice})")
        })
    }

    pub(crate) fn linkage(&self) -> Result<&'static Linkage, String> {
        self.linkage.ok_or_else(|| "the linker has only static links of plain code for this machine".to_owned())
    }
}
