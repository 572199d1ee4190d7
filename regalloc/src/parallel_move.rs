//! Turns moves that happen at once into edits that happen one by one.
//!
//! A move is safe once nothing still has to read its destination. When no move is safe, only cycles are
//! left, and parking one value opens one of them. No register is set aside for this: a free one is used if
//! there is one, and spare slots otherwise.

use cranelift_entity::PrimaryMap;
use smallvec::{SmallVec, smallvec};

use crate::homes::Home;
use crate::{Edit, Location, PhysReg, RegClass, RegSet, SpillSlot};

/// One part of a parallel move.
#[derive(Clone, Copy)]
pub(crate) struct Move {
    pub(crate) from: Home,
    pub(crate) to: Location,
}

/// The slots that sequencing may need for one class. Each is made on first use.
#[derive(Default)]
pub(crate) struct SpareSlots {
    parked: Option<SpillSlot>,
    borrowed: Option<SpillSlot>,
}

/// Sequences one parallel move within one class.
pub(crate) struct Sequencer<'a> {
    pub(crate) class: RegClass,
    /// The registers that may serve as scratch. There is at least one.
    pub(crate) candidates: RegSet,
    /// Whether a register that no move writes holds something that is needed afterwards.
    pub(crate) is_occupied: &'a dyn Fn(PhysReg) -> bool,
    pub(crate) spares: &'a mut SpareSlots,
    pub(crate) slots: &'a mut PrimaryMap<SpillSlot, RegClass>,
    pub(crate) edits: &'a mut Vec<Edit>,
}

struct Pending {
    moves: SmallVec<[Move; 8]>,
    is_done: SmallVec<[bool; 8]>,
    /// How many moves still have to read each register.
    register_readers: [u32; PhysReg::LIMIT],
    destinations: RegSet,
    written: RegSet,
}

impl Sequencer<'_> {
    /// `moves` are sorted by destination, no two have the same one, and none stays in place.
    pub(crate) fn run(&mut self, moves: SmallVec<[Move; 8]>) {
        let mut pending = Pending {
            is_done: smallvec![false; moves.len()],
            register_readers: [0; PhysReg::LIMIT],
            destinations: moves.iter().filter_map(|m| m.to.register()).collect(),
            written: RegSet::EMPTY,
            moves,
        };
        let count = pending.moves.len();
        // How many moves still have to read each move's destination.
        let mut readers: SmallVec<[u32; 8]> = smallvec![0; count];
        for index in 0..count {
            let from = pending.moves[index].from;
            pending.add_reader(from);
            if let Some(writer) = pending.writer_of(from) {
                readers[writer] += 1;
            }
        }
        // Slots sort last and so are written first, while more registers are free.
        let mut safe: SmallVec<[usize; 8]> = (0..count).filter(|&index| readers[index] == 0).collect();
        let mut unfinished = 0..count;
        loop {
            let from = if let Some(index) = safe.pop() {
                let Move { from, to } = pending.moves[index];
                self.copy(from, to, &pending);
                pending.is_done[index] = true;
                pending.written = pending.written | to.register().into_iter().collect();
                from
            } else if let Some(index) = unfinished.find(|&index| !pending.is_done[index]) {
                let parking = self.free_register(&pending).map(Location::Register).unwrap_or_else(|| {
                    Location::Slot(*self.spares.parked.get_or_insert_with(|| self.slots.push(self.class)))
                });
                let from = pending.moves[index].from;
                self.copy(from, parking, &pending);
                pending.moves[index].from = Home::At(parking);
                pending.add_reader(Home::At(parking));
                from
            } else {
                return;
            };
            if let Some(reg) = from.register() {
                pending.register_readers[reg.index()] -= 1;
            }
            if let Some(writer) = pending.writer_of(from) {
                readers[writer] -= 1;
                safe.extend((readers[writer] == 0).then_some(writer));
            }
        }
    }

    fn free_register(&self, pending: &Pending) -> Option<PhysReg> {
        (self.candidates - pending.written).iter().find(|&reg| {
            pending.register_readers[reg.index()] == 0
                && (pending.destinations.contains(reg) || !(self.is_occupied)(reg))
        })
    }

    fn copy(&mut self, from: Home, to: Location, pending: &Pending) {
        match (from.register(), to) {
            (_, Location::Register(to)) => self.edits.push(load(from, to)),
            (Some(from), Location::Slot(to)) => self.edits.push(Edit::Spill { from, to }),
            (None, Location::Slot(to)) => {
                let through = |reg| [load(from, reg), Edit::Spill { from: reg, to }];
                if let Some(reg) = self.free_register(pending) {
                    self.edits.extend(through(reg));
                } else {
                    let reg = self.candidates.iter().next().expect("there is a candidate");
                    let slot = *self.spares.borrowed.get_or_insert_with(|| self.slots.push(self.class));
                    self.edits.push(Edit::Spill { from: reg, to: slot });
                    self.edits.extend(through(reg));
                    self.edits.push(Edit::Reload { from: slot, to: reg });
                }
            }
        }
    }
}

impl Pending {
    fn add_reader(&mut self, home: Home) {
        if let Some(reg) = home.register() {
            self.register_readers[reg.index()] += 1;
        }
    }

    fn writer_of(&self, home: Home) -> Option<usize> {
        self.moves.binary_search_by_key(&home.location()?, |m| m.to).ok()
    }
}

fn load(from: Home, to: PhysReg) -> Edit {
    match from {
        Home::At(Location::Register(from)) => Edit::Move { from, to },
        Home::At(Location::Slot(from)) => Edit::Reload { from, to },
        Home::Constant(inst) => Edit::Rematerialize { inst, to },
    }
}
