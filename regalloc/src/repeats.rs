//! Makes use of values that are in two places at once, which the scan never sees.
//!
//! A move or a reload is dropped if its destination has those contents already, as when an argument is put in a
//! callee-saved register and then passed on. An input in a dear register is read from a cheap copy.
//!
//! What is known passes down the edges into blocks with one predecessor, and never across a safepoint.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::allocation::PerInst;
use crate::layout::Layout;
use crate::{Allocation, Block, Constraint, Edit, Function, InstKind, Location, Machine, Role, Timing};

/// How many places are remembered, which keeps the pass linear.
const MEMORY: usize = 24;

/// Places that have the same number hold the same bits. The oldest come first.
#[derive(Clone, Default)]
struct Copies {
    places: SmallVec<[(Location, u32); 8]>,
    last_number: u32,
}

impl Copies {
    fn number(&self, place: Location) -> Option<u32> {
        self.places.iter().find(|known| known.0 == place).map(|known| known.1)
    }

    fn forget(&mut self, place: Location) {
        self.places.retain(|known| known.0 != place);
    }

    /// Notes an edit, and tells whether it changes anything.
    fn apply(&mut self, edit: Edit) -> bool {
        let to = edit.destination();
        let from = match edit {
            Edit::Move { from, .. } | Edit::Spill { from, .. } => Location::Register(from),
            Edit::Reload { from, .. } => Location::Slot(from),
            Edit::Rematerialize { .. } => {
                self.forget(to);
                return true;
            }
        };
        let number = self.number(from).unwrap_or_else(|| {
            self.last_number += 1;
            self.places.push((from, self.last_number));
            self.last_number
        });
        if self.number(to) == Some(number) {
            return false;
        }
        self.forget(to);
        self.places.push((to, number));
        self.places.drain(..self.places.len().saturating_sub(MEMORY));
        true
    }
}

pub(crate) fn exploit(function: &impl Function, machine: &Machine, layout: &Layout, allocation: &mut Allocation) {
    let mut inherited: SecondaryMap<Block, Copies> = SecondaryMap::new();
    let mut edits = PerInst::new();
    for block in layout.blocks() {
        let mut copies = std::mem::take(&mut inherited[block]);
        for inst in function.instructions(block) {
            let kind = function.kind(inst);
            if kind == InstKind::Entry {
                copies.places.clear();
            }
            edits.items.extend(allocation.edits_before(inst).iter().filter(|&&edit| copies.apply(edit)));
            edits.close_until(inst + 1);
            if kind == InstKind::Safepoint {
                copies.places.clear();
            } else if !allocation.is_omitted(inst) && !copies.places.is_empty() {
                read_cheap_copies(function, machine, inst, &copies, allocation.operands.get_mut(inst));
                let placed = function.operands(inst).iter().zip(allocation.operands(inst));
                let outputs = placed.filter(|(operand, _)| operand.role == Role::Def).map(|(_, &place)| place);
                outputs.chain(function.clobbers(inst).iter().map(Location::Register)).for_each(|to| copies.forget(to));
            }
        }
        for &successor in function.successors(block).iter().filter(|&&next| layout.incoming(next).len() == 1) {
            inherited[successor] = copies.clone();
        }
    }
    allocation.edits = edits;
}

fn read_cheap_copies(
    function: &impl Function,
    machine: &Machine,
    inst: usize,
    copies: &Copies,
    places: &mut [Location],
) {
    let operands = function.operands(inst);
    let is_plain = |operand: &crate::Operand| {
        operand.constraint == Constraint::Register && (operand.role == Role::Use) == (operand.timing == Timing::Early)
    };
    let is_dear = |place: Location| place.register().is_none_or(|reg| machine.dear().contains(reg));
    if !operands.iter().all(is_plain) {
        return;
    }
    for (operand, place) in operands.iter().zip(places) {
        if operand.role == Role::Use && is_dear(*place) {
            let number = copies.number(*place);
            let cheap = copies.places.iter().find(|&&(other, its)| Some(its) == number && !is_dear(other));
            *place = cheap.map_or(*place, |known| known.0);
        }
    }
}
