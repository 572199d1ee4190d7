//! The bulk stubs, as string instructions. These take a while to start, and then move a cache line at a time.

use super::X86;
use super::inst::Width::Bits64;
use super::registers::{AX, CX, DI, DX, SI};
use crate::codegen::{Assembler, Backend, BulkStub};

const REPEAT: u8 = 0xf3;
const MOVE_STRING: u16 = 0xa5;
const STORE_STRING: u16 = 0xab;

impl Assembler<'_, X86> {
    pub(super) fn bulk_stub(&mut self, stub: BulkStub) {
        let (source, opcode) = if stub == BulkStub::Fill { (AX, STORE_STRING) } else { (SI, MOVE_STRING) };
        let word = self.backend().word;
        if word == Bits64 {
            self.copy(CX, DX);
            self.copy(source, SI);
        } else {
            self.take_arguments(&[DI, source, CX]);
        }
        self.put(&[REPEAT]);
        self.bare(opcode, word);
        if word == Bits64 { X86::encode_return(self) } else { self.restore_and_return() }
    }
}
