//! Refuses to join code for different CPUs or calling conventions.

use std::collections::BTreeMap;

use object::read::elf::AttributesSection;
use object::{Endianness, elf};

use super::Machine;
use crate::{Error, Format, Object, SectionKind};

/// The CPU that the first object of a link was compiled for. No other object may need a later one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cpu {
    /// What messages call it.
    pub name: String,
    /// Whether floats are passed in the registers of a float unit.
    pub has_floats: bool,
}

impl Cpu {
    /// A CPU from its parts.
    pub fn new(name: impl Into<String>, has_floats: bool) -> Self {
        Self { name: name.into(), has_floats }
    }
}

/// What an object says of its code.
#[derive(Default)]
pub(crate) struct Needs {
    /// `None` if it suits any convention.
    pub(super) floats: Option<Floats>,
    /// The rank and the name of its instruction set. Each runs the code of those below it.
    pub(super) generation: Option<(u8, &'static str)>,
    pub(super) has_a32: bool,
    /// Whether its CPU has only Thumb instructions.
    pub(super) lacks_a32: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Floats {
    Soft,
    Hard,
    /// Only single precision, or wider registers.
    Other,
}

impl Floats {
    fn name(self) -> &'static str {
        match self {
            Self::Soft => "the soft-float ABI",
            Self::Hard => "the hard-float ABI",
            Self::Other => "an ABI for another kind of float unit",
        }
    }
}

impl Machine {
    /// The rank of an object's instruction set.
    pub(crate) fn generation(&self, object: &Object) -> Option<u8> {
        let has_attributes = object.sections.iter().any(|section| section.kind == SectionKind::Attributes);
        (self.needs)(object).generation.filter(|_| has_attributes).map(|(rank, _)| rank)
    }
}

/// Checks that the file `name` is for the same machine as the one called `first`.
pub fn check_format((name, own): (&str, &Format), (first, format): (&str, &Format)) -> Result<(), Error> {
    if own.is_like(format) {
        return Ok(());
    }
    Err(Error::WrongMachine { object: name.to_owned(), first: first.to_owned(), machines: [own, format].map(describe) })
}

fn describe(format: &Format) -> String {
    let family = match elf::Machine(format.machine) {
        elf::EM_X86_64 | elf::EM_386 => "x86".to_owned(),
        elf::EM_ARM | elf::EM_AARCH64 => "ARM".to_owned(),
        elf::EM_PPC | elf::EM_PPC64 => "PowerPC".to_owned(),
        elf::EM_MIPS => "MIPS".to_owned(),
        elf::EM_RISCV => "RISC-V".to_owned(),
        other => format!("ELF machine {}", other.0),
    };
    format!("{}-bit {}-endian {family}", 8 * format.word_bytes(), if format.is_big_endian { "big" } else { "little" })
}

/// Checks the objects whose code is kept against each other, and against the CPU of `first`.
pub(crate) fn check_abi<'a>(
    machine: &Machine,
    first: &'a Object,
    others: impl Iterator<Item = &'a Object>,
    cpu: Option<&Cpu>,
) -> Result<(), Error> {
    let mut others = others.peekable();
    if others.peek().is_none() {
        return Ok(());
    }
    let limit = (machine.needs)(first);
    let own_floats = cpu.map(|cpu| if cpu.has_floats { Floats::Hard } else { Floats::Soft }).or(limit.floats);
    let mut convention = own_floats.map(|floats| (floats, &first.name));
    for object in others {
        let needs = (machine.needs)(object);
        if let Some(own) = needs.floats
            && let (agreed, witness) = *convention.get_or_insert((own, &object.name))
            && own != agreed
        {
            let abis = [own, agreed].map(Floats::name);
            return Err(Error::WrongFloatAbi { object: object.name.clone(), first: witness.clone(), abis });
        }
        let instructions = match needs.generation.zip(limit.generation) {
            Some(((rank, name), (highest, _))) if rank > highest => Some(name),
            _ => (needs.has_a32 && limit.lacks_a32).then_some("A32"),
        };
        if let Some((instructions, cpu)) = instructions.zip(cpu) {
            return Err(Error::WrongCpu { object: object.name.clone(), instructions, cpu: cpu.name.clone() });
        }
    }
    Ok(())
}

/// `Tag_GNU_Power_ABI_FP` or `Tag_GNU_MIPS_ABI_FP`, or zero.
pub(super) fn gnu_float_attribute(object: &Object) -> u64 {
    attributes(object, b"gnu", |tag| tag % 2 == 1).get(&4).copied().unwrap_or(0)
}

/// The numbers that an object gives for a vendor's tags, as far as they can be read.
pub(super) fn attributes(object: &Object, vendor: &[u8], is_text: fn(u64) -> bool) -> BTreeMap<u64, u64> {
    /// It has a number and then a text.
    const COMPATIBILITY: u64 = 32;
    let endian = if object.format.is_big_endian { Endianness::Big } else { Endianness::Little };
    let mut tags = BTreeMap::new();
    let mut read = |bytes| -> object::Result<()> {
        let mut vendors = AttributesSection::<elf::FileHeader32<Endianness>>::new(endian, bytes)?.subsections()?;
        while let Some(subsection) = vendors.next()? {
            let mut scopes = subsection.subsubsections();
            while let Some(scope) = scopes.next()?.filter(|_| subsection.vendor() == vendor) {
                let mut reader = scope.attributes();
                while let Some(tag) = reader.read_tag()? {
                    if !is_text(tag) {
                        tags.insert(tag, reader.read_integer()?);
                    }
                    if is_text(tag) || tag == COMPATIBILITY {
                        reader.read_string()?;
                    }
                }
            }
        }
        Ok(())
    };
    for section in object.sections.iter().filter(|section| section.kind == SectionKind::Attributes) {
        _ = read(&section.bytes[..]);
    }
    tags
}
