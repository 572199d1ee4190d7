//! `.ARM.exidx`, which says how to unwind each function (Exception Handling ABI for the Arm Architecture, section 6).
//!
//! An entry holds from its function's address up to the next entry's. So the entries must be in the order of the code,
//! and code that has none needs one which says that it cannot be unwound.

use object::elf;
use rustc_hash::FxHashMap;

use super::Target;
use super::boundary::EXCEPTION_INDEX;
use super::pieces::{Fixup, Piece, Pieces, Value};
use super::resolve::{InputId, Inputs, Location};
use crate::machine::Base;
use crate::model::Lifetime;
use crate::{Referent, SectionKind};

const CANNOT_UNWIND: u64 = 1;

pub(super) fn complete(inputs: &Inputs, pieces: &mut Pieces, target: Target) {
    let described = |(id, piece): (InputId, &Piece)| match piece.section.lifetime {
        Lifetime::With(code) if piece.output == EXCEPTION_INDEX && piece.size() > 0 => {
            Some((inputs.locate(id, Referent::Section(code)).location.section()?, id))
        }
        _ => None,
    };
    let entries: FxHashMap<InputId, InputId> = pieces.iter().filter_map(described).collect();
    if entries.is_empty() || target.format.machine != elf::EM_ARM.0 {
        return;
    }
    let field = target.machine.relocation(elf::R_ARM_PREL31.0).expect("ARM has it");
    let stop_at = |code, offset, order| {
        let mut entry = Piece { order, ..Piece::new(EXCEPTION_INDEX, SectionKind::ReadOnly, 4) };
        entry.put(&target.format, 4, 0);
        entry.put(&target.format, 4, CANNOT_UNWIND);
        let value = Value::address(Location::InSection(code, offset)).from(Base::Place);
        Piece { fixups: vec![Fixup { offset: 0, field, value }], ..entry }
    };
    let mut code: Vec<_> = pieces.iter().filter(|(_, it)| it.kind == SectionKind::Code).map(|(id, _)| id).collect();
    code.sort_by_cached_key(|&id| pieces.rank(id));
    for (index, &id) in code.iter().enumerate() {
        let Some(&entry) = entries.get(&id) else { continue };
        pieces[entry].order = index as u64;
        if code.get(index + 1).is_none_or(|next| !entries.contains_key(next)) {
            pieces.add(stop_at(id, pieces[id].size(), index as u64));
        }
    }
}
