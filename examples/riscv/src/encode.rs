//! Encodes instructions, frames and the stubs of Linux.

use cortado::targets::codegen::{Assembler, Backend, Callee, Constant, PhysReg, Reg, Stub};
use cortado::targets::{Referent, Target};

use crate::RiscV;
use crate::inst::{Inst, Test};
use crate::opcodes::*;
use crate::registers::{RA, SCRATCH, SP, ZERO, a};
use crate::relocations::{CALL, HIGH_20, LOW_12};

const EXIT_THREAD: u32 = 93;
const RETURN_FROM_SIGNAL: u32 = 139;
const CLONE: u32 = 220;

pub(crate) struct Encoder<'s, 'a>(pub(crate) &'s mut Assembler<'a, RiscV>);

impl Encoder<'_, '_> {
    pub(crate) fn put(&mut self, opcode: Opcode, registers: &[PhysReg], number: i32) {
        self.0.put(&opcode.encode(registers, number));
    }

    pub(crate) fn inst(&mut self, inst: Inst) {
        match inst {
            Inst::Registers { opcode, to, x, y } => self.put(opcode, &[to.physical(), x.physical(), y.physical()], 0),
            Inst::Immediate { opcode, to, x, number } => self.put(opcode, &[to.physical(), x.physical()], number),
            Inst::Load { opcode, to: value, base, offset } | Inst::Store { opcode, from: value, base, offset } => {
                self.displaced(opcode, value.physical(), base.physical(), offset);
            }
            Inst::Select { to, test, otherwise, .. } => {
                self.0.unless(test, |assembler| Encoder(assembler).copy(to.physical(), otherwise.physical()));
            }
            Inst::JumpTable { table, offset } => {
                self.address(SCRATCH, Referent::Constants, table.into());
                self.put(ADD, &[SCRATCH, SCRATCH, offset.physical()], 0);
                self.put(LW, &[SCRATCH, SCRATCH], 0);
                self.put(JALR, &[ZERO, SCRATCH], 0);
            }
            Inst::CompareAndSwap { to, address, expected, new } => {
                let [to, address, expected, new] = [to, address, expected, new].map(Reg::physical);
                self.put(FENCE, &[], 0);
                self.put(LR, &[to, address], 0);
                self.put(BNE, &[to, expected], 12);
                self.put(SC, &[SCRATCH, new, address], 0);
                self.put(BNE, &[SCRATCH, ZERO], -12);
                self.put(FENCE, &[], 0);
            }
            Inst::Fence => self.put(FENCE, &[], 0),
        }
    }

    /// A load, a store or `addi`, with an offset of any size.
    pub(crate) fn displaced(&mut self, opcode: Opcode, value: PhysReg, base: PhysReg, offset: i32) {
        let (high, low) = split(offset);
        if high != 0 {
            self.put(LUI, &[SCRATCH], high);
            self.put(ADD, &[SCRATCH, SCRATCH, base], 0);
        }
        self.put(opcode, &[value, if high == 0 { base } else { SCRATCH }], low);
    }

    pub(crate) fn copy(&mut self, to: PhysReg, from: PhysReg) {
        self.put(ADDI, &[to, from], 0);
    }

    pub(crate) fn constant(&mut self, to: PhysReg, constant: Constant) {
        match constant {
            Constant::Bits(_, bits) => self.displaced(ADDI, to, ZERO, bits as i32),
            Constant::Address(symbol, offset) => self.address(to, Referent::Symbol(symbol), offset.into()),
            Constant::Slot(slot) => self.displaced(ADDI, to, SP, self.0.frame().slot(slot) as i32),
        }
    }

    fn address(&mut self, to: PhysReg, target: Referent, addend: i64) {
        self.0.relocate(0, HIGH_20, target, addend);
        self.put(LUI, &[to], 0);
        self.0.relocate(0, LOW_12, target, addend);
        self.put(ADDI, &[to, to], 0);
    }

    pub(crate) fn call(&mut self, callee: Callee) {
        match callee {
            Callee::Direct(symbol) => {
                self.0.relocate(0, CALL, Referent::Symbol(symbol), 0);
                self.put(AUIPC, &[RA], 0);
                self.put(JALR, &[RA, RA], 0);
            }
            Callee::Indirect(address) => self.put(JALR, &[RA, address], 0),
        }
    }

    pub(crate) fn prologue(&mut self) {
        let size = self.0.frame().size;
        self.displaced(ADDI, SP, SP, -(size as i32));
        self.0.set_depth(size);
        self.transfer_saved(SW);
    }

    pub(crate) fn epilogue(&mut self) {
        self.transfer_saved(LW);
        self.displaced(ADDI, SP, SP, self.0.frame().size as i32);
    }

    fn transfer_saved(&mut self, opcode: Opcode) {
        let frame = self.0.frame();
        for (register, offset) in frame.saved.iter().copied().chain(frame.return_address.map(|offset| (RA, offset))) {
            self.displaced(opcode, register, SP, offset as i32);
        }
    }

    pub(crate) fn stub(&mut self, stub: Stub) {
        let backend = self.0.backend();
        match stub {
            Stub::WithRegisters { block } => {
                self.put(ADDI, &[a(2), SP], self.0.frame().size as i32);
                self.put(SW, &[RA, SP], block as i32);
                self.put(SW, &[a(2), SP], block as i32 + 4);
                self.copy(a(2), a(0));
                self.put(ADDI, &[a(0), SP], block as i32);
                self.call(Callee::Indirect(a(2)));
            }
            Stub::Resume => {
                let saved = backend.abi().callee_saved.iter().copied().zip(2..);
                // A signal may overwrite the block as soon as the stack pointer is above it.
                saved.chain([(RA, 0), (SP, 1)]).for_each(|(register, word)| self.put(LW, &[register, a(0)], 4 * word));
                self.put(JALR, &[ZERO, RA], 0);
            }
            Stub::CallOnStack => {
                self.put(ANDI, &[SP, a(1)], -16);
                self.call(Callee::Indirect(a(0)));
            }
            Stub::SystemCall => {
                self.copy(a(7), a(0));
                (0..6).for_each(|index| self.copy(a(index), a(index + 1)));
                self.put(ECALL, &[], 0);
                self.put(JALR, &[ZERO, RA], 0);
            }
            Stub::Clone => {
                // The child starts with the same registers, but for `a0` and the stack pointer.
                self.put(ANDI, &[a(1), a(1)], -16);
                self.copy(a(5), a(4));
                self.copy(a(4), a(2));
                self.system_call(CLONE);
                self.put(BEQ, &[a(0), ZERO], 8);
                self.put(JALR, &[ZERO, RA], 0);
                self.0.forget_caller();
                self.copy(a(0), a(5));
                self.call(Callee::Indirect(a(3)));
                self.copy(a(0), ZERO);
                self.system_call(EXIT_THREAD);
            }
            Stub::SignalReturn => self.system_call(RETURN_FROM_SIGNAL),
            Stub::Start { main, gives_status } => {
                self.copy(a(0), SP);
                self.call(Callee::Direct(main));
                if !gives_status {
                    self.copy(a(0), ZERO);
                }
                self.system_call(backend.description().system_calls.exit);
            }
        }
    }

    fn system_call(&mut self, number: u32) {
        self.put(ADDI, &[a(7), ZERO], number as i32);
        self.put(ECALL, &[], 0);
    }
}

impl Test {
    pub(crate) fn opposite(self) -> Self {
        Self { opcode: self.opcode.opposite(), ..self }
    }

    pub(crate) fn encode(self, distance: i32) -> [u8; 4] {
        self.opcode.encode(&[self.x.physical(), self.y.physical()], distance)
    }
}
