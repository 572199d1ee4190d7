//! Prologues and epilogues.

use cortado_ir::Type;

use super::PowerPc;
use super::format::{Special, Transfer, move_from_link, move_to_special};
use super::inst::Memory;
use super::registers::{R0, R12, SP, gpr, is_float};
use crate::codegen::{Assembler, PhysReg, RegSet};

/// `stmw` and `lmw` move every register from a given one up to r31.
pub(super) fn registers_to_save(used: RegSet) -> RegSet {
    let lowest = used.iter().next().map_or(32, PhysReg::number);
    used | (lowest..32).map(gpr).collect()
}

impl Assembler<'_, PowerPc> {
    pub(super) fn prologue(&mut self) {
        let frame = self.frame();
        // One instruction moves the stack pointer and links the frames, so a signal sees both or neither.
        let new_frame = match i16::try_from(frame.size) {
            Ok(size) => Memory::Offset(SP.into(), (-size).into()),
            Err(_) => {
                self.integer(R12, -(frame.size as i32));
                Memory::Indexed(SP.into(), R12.into())
            }
        };
        if frame.return_address.is_some() {
            self.word(move_from_link(R0));
        }
        self.transfer(Transfer::STORE_AND_UPDATE, SP, new_frame);
        self.set_depth(frame.size);
        if let Some(offset) = frame.return_address {
            self.store(Type::I32, R0, SP, offset);
        }
        self.move_registers(&frame.saved, SP, Transfer::STORE_MULTIPLE, Self::store);
    }

    pub(super) fn epilogue(&mut self) {
        let frame = self.frame();
        if let Some(offset) = frame.return_address {
            self.load(Type::I32, R0, SP, offset);
        }
        self.move_registers(&frame.saved, SP, Transfer::LOAD_MULTIPLE, Self::load);
        if frame.return_address.is_some() {
            self.word(move_to_special(Special::Link, R0));
        }
        self.transfer(Transfer::ADDRESS, SP, Memory::Offset(SP.into(), frame.size as i32));
    }

    /// Saves or restores registers at their offsets from `base`. The integers among them end in r31.
    pub(super) fn move_registers(
        &mut self,
        registers: &[(PhysReg, u32)],
        base: PhysReg,
        multiple: Transfer,
        single: fn(&mut Self, Type, PhysReg, PhysReg, u32),
    ) {
        let (integers, floats) = registers.split_at(registers.partition_point(|&(register, _)| !is_float(register)));
        match *integers {
            [] => {}
            [(register, offset)] => single(self, Type::I32, register, base, offset),
            [(first, offset), ..] => self.transfer(multiple, first, Memory::Offset(base.into(), offset as i32)),
        }
        floats.iter().for_each(|&(register, offset)| single(self, Type::F64, register, base, offset));
    }
}
