//! Lets ARM's jumps go between A32 and Thumb code (ELF for the Arm Architecture, section 5.6.1.4).
//!
//! A call can change the instruction set by itself, as `blx`. A jump, such as a C compiler's tail call, cannot. It is
//! sent to a *veneer* in its own instruction set, which loads the function's address into `pc`.

use std::borrow::Cow;

use object::elf;
use rustc_hash::FxHashMap;

use crate::{Binding, Definition, Object, Referent, Relocation, Section, SectionKind, Symbol, SymbolKind};

/// `ldr pc` of the word after it.
const A32_VENEER: [u8; 8] = [0x04, 0xf0, 0x1f, 0xe5, 0, 0, 0, 0];
const THUMB_VENEER: [u8; 8] = [0xdf, 0xf8, 0x00, 0xf0, 0, 0, 0, 0];
const ADDRESS: std::ops::Range<u32> = 4..8;

/// What a branch needs before it is relocated.
enum Repair {
    Veneer {
        is_thumb: bool,
    },
    /// Only a function's symbol tells its instruction set. Any other target is in that of the branch.
    StayInThumb,
}

/// The objects, with the veneers that they need. They must have been checked.
pub(crate) fn add_veneers(objects: &[Object]) -> Cow<'_, [Object]> {
    let mut result = Cow::Borrowed(objects);
    if objects.iter().any(|object| object.format.machine != elf::EM_ARM.0) {
        return result;
    }
    let globals = globals(objects);
    for (index, object) in objects.iter().enumerate() {
        let mut veneers = FxHashMap::default();
        for (section, contents) in object.sections.iter().enumerate() {
            for (field, &relocation) in contents.relocations.iter().enumerate() {
                let target = match relocation.target {
                    Referent::Symbol(id) if object.symbols[id.0].binding == Binding::Local => {
                        Some(&object.symbols[id.0])
                    }
                    Referent::Symbol(id) => globals.get(&*object.symbols[id.0].name).copied(),
                    Referent::Section(_) => None,
                };
                let Some(repair) = repair(relocation.kind, target) else { continue };
                let object = &mut result.to_mut()[index];
                object.sections[section].relocations[field] = match repair {
                    Repair::StayInThumb => Relocation { addend: relocation.addend | 1, ..relocation },
                    Repair::Veneer { is_thumb } => {
                        // A branch's addend makes up for how far ahead the program counter is.
                        let ahead = if is_thumb { 4 } else { 8 };
                        let (target, addend) = (relocation.target, relocation.addend.wrapping_add(ahead));
                        let known = veneers.entry((target, addend, is_thumb));
                        let veneer = *known.or_insert_with(|| add_veneer(object, target, addend, is_thumb));
                        Relocation { target: veneer, addend: i64::from(is_thumb) - ahead, ..relocation }
                    }
                };
            }
        }
    }
    result
}

/// The definition that each global name will have.
fn globals(objects: &[Object]) -> FxHashMap<&str, &Symbol> {
    let mut globals = FxHashMap::default();
    for binding in [Binding::Global, Binding::Weak] {
        for symbol in objects.iter().flat_map(|object| &object.symbols) {
            if symbol.binding == binding && symbol.definition != Definition::Undefined {
                globals.entry(&*symbol.name).or_insert(symbol);
            }
        }
    }
    globals
}

fn repair(kind: u32, target: Option<&Symbol>) -> Option<Repair> {
    let is_thumb_jump = [elf::R_ARM_THM_JUMP24.0, elf::R_ARM_THM_JUMP19.0].contains(&kind);
    let is_to_thumb = match target.filter(|symbol| symbol.kind == SymbolKind::Function).map(|symbol| symbol.definition)
    {
        Some(Definition::InSection(_, value) | Definition::Absolute(value)) => value & 1 != 0,
        _ => return (is_thumb_jump || kind == elf::R_ARM_THM_PC22.0).then_some(Repair::StayInThumb),
    };
    let changes_set = if is_to_thumb { kind == elf::R_ARM_JUMP24.0 } else { is_thumb_jump };
    changes_set.then_some(Repair::Veneer { is_thumb: !is_to_thumb })
}

fn add_veneer(object: &mut Object, target: Referent, addend: i64, is_thumb: bool) -> Referent {
    let bytes = if is_thumb { THUMB_VENEER } else { A32_VENEER };
    let mut veneer = Section::new(".text", SectionKind::Code, bytes.into(), 4);
    veneer.relocations.push(Relocation { offset: ADDRESS.start.into(), kind: elf::R_ARM_ABS32.0, target, addend });
    let section = object.add_section(veneer);
    let mark = if is_thumb { Object::mark_thumb_instructions } else { Object::mark_instructions };
    mark(object, section, &[ADDRESS]);
    Referent::Section(section)
}
