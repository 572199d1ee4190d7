//! Prologues and epilogues.

use cortado_ir::Type;

use super::Mips;
use super::registers::{RA, SP, is_float};
use crate::codegen::{Assembler, Reg};

impl Assembler<'_, Mips> {
    pub(super) fn prologue(&mut self) {
        let size = self.frame().size;
        self.add_offset(SP, SP, -(size as i32));
        self.set_depth(size);
        self.move_saved(Self::store);
    }

    pub(super) fn epilogue(&mut self) {
        self.move_saved(Self::load);
        self.add_offset(SP, SP, self.frame().size as i32);
    }

    fn move_saved(&mut self, transfer: fn(&mut Self, Type, Reg, Reg, u32)) {
        let frame = self.frame();
        let link = frame.return_address.map(|offset| (RA.physical(), offset));
        for (register, offset) in link.into_iter().chain(frame.saved.iter().copied()) {
            transfer(self, if is_float(register) { Type::F64 } else { Type::I32 }, register.into(), SP, offset);
        }
    }
}
