//! Position-independent code, for a CPU that can read its program counter only by a call.
//!
//! Before release 6, no relocation gives the halves of a distance. So the distance is a word among the code:
//!
//! ```text
//!     bal   1f
//!     nop
//!     .word symbol - .
//! 1:  lw    to, 0(ra)
//!     addu  to, to, ra
//! ```

use cortado_ir::{Symbol, Type};

use super::Mips;
use super::opcodes::Opcode::*;
use super::registers::{AT, RA, SP, ZERO};
use crate::Referent;
use crate::codegen::{Assembler, Reg};

const RELATIVE_16: u32 = 10;

pub(super) const LONG_JUMP_BYTES: u32 = 36;

impl Mips {
    /// A jump that goes `distance` bytes from its first word, and changes only `at`. Its delay slot follows it.
    pub(super) fn long_jump(&self, distance: i32) -> [u32; LONG_JUMP_BYTES as usize / 4] {
        let from_link = distance - 20;
        [
            Addiu.with(SP, -8).to(SP),
            Sw.on([SP, RA]),
            Lui.with(ZERO, (from_link.wrapping_add(0x8000) >> 16) as u16).to(AT),
            Bal.with(ZERO, 1),
            Addiu.with(AT, from_link as i16).to(AT),
            Addu.on([AT, RA]).to(AT),
            Lw.on([SP]).to(RA),
            Addiu.with(SP, 8).to(SP),
            Jr.on([AT]),
        ]
        .map(|operation| self.word(operation))
    }
}

impl Assembler<'_, Mips> {
    pub(super) fn relative_address(&mut self, to: Reg, referent: Referent, offset: i32) {
        let keeps_link = !self.has_saved_link();
        if keeps_link {
            self.copy(AT, RA);
        }
        self.operation(Bal.with(ZERO, 2));
        self.put_distance(referent, offset);
        self.operation(Lw.on([RA]).to(to));
        self.operation(Addu.on([to, RA]).to(to));
        if keeps_link {
            self.copy(RA, AT);
        }
    }

    pub(super) fn relative_call(&mut self, symbol: Symbol) {
        // A branch counts from its delay slot.
        self.relocate(0, RELATIVE_16, Referent::Symbol(symbol), -4);
        self.operation(Bal.on([]));
    }

    /// That is quicker than finding the function's constants.
    pub(super) fn float_from_integers(&mut self, to: Reg, ty: Type, bits: i64) {
        let halves = [(Mtc1, bits as i32), (Mthc1, (bits >> 32) as i32)];
        for (opcode, half) in halves.into_iter().take(if ty == Type::F64 { 2 } else { 1 }) {
            if half != 0 {
                self.integer(AT, half);
            }
            self.operation(opcode.on([if half == 0 { ZERO } else { AT }]).to(to));
        }
    }
}
