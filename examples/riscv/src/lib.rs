//! A back end for RV32IMA Linux that lives outside Cortado. `docs/porting.md` builds it step by step.

mod encode;
mod inst;
mod opcodes;
mod registers;
mod relocations;
mod select;

use cortado::ir::{DataLayout, Endian, InstData, Type, Value};
use cortado::targets::codegen::{
    Abi, Arguments, Assembler, Backend, BranchForm, Callee, Constant, Decoded, Job, Label, PhysReg, Selector, Stub,
};
use cortado::targets::{CallFrame, Capabilities, CompiledFunction, Description, Error, SystemCalls, Target};

use self::encode::Encoder;
use self::inst::{Inst, Test};
use self::opcodes::{ADDI, JAL, JALR, LW, OPCODES, SW};
use self::registers::{RA, SP, ZERO};
pub use self::relocations::MACHINE;
use self::select::Rules;

/// RV32IMA, with the ILP32 convention.
pub struct RiscV {
    description: Description,
    abi: Abi,
}

impl RiscV {
    /// The target for Linux.
    pub fn linux() -> Self {
        let abi = registers::ilp32();
        let description = Description {
            name: "riscv32-linux",
            cpu: "rv32ima",
            architecture: "riscv32",
            layout: DataLayout::bits32(Endian::Little),
            elf_machine: relocations::ELF_MACHINE,
            elf_flags: 0,
            build_attributes: Vec::new(),
            pointer_relocation: relocations::ADDRESS_32,
            relative_relocation: relocations::RELATIVE_32,
            call_frame: CallFrame { stack_pointer: 2, return_address: 1, pushed_by_call: 0, code_unit: 4 },
            register_block_words: 2 + abi.callee_saved.len() as u8,
            system_calls: SystemCalls { read: 63, write: 64, exit: 94 },
            emulator: vec!["qemu-riscv32"],
        };
        Self { description, abi }
    }
}

impl Target for RiscV {
    fn description(&self) -> &Description {
        &self.description
    }

    fn capabilities(&self) -> Capabilities {
        let mut capabilities = Capabilities::default();
        (capabilities.divide, capabilities.multiply_high) = (true, true);
        capabilities
    }

    fn mnemonics(&self) -> Vec<String> {
        OPCODES.iter().filter_map(|opcode| opcode.name.split(' ').next()).map(String::from).collect()
    }

    fn compile(&self, job: &Job) -> Result<CompiledFunction, Error> {
        job.run(self)
    }
}

impl Backend for RiscV {
    type Inst = Inst;
    type Test = Test;
    type Condition = Test;
    type Note = ();

    const SCALED_INDEX: bool = false;

    fn abi(&self) -> &Abi {
        &self.abi
    }

    fn arguments(&self, types: &[Type]) -> Arguments {
        registers::place_arguments(&self.abi, types)
    }

    fn dwarf_number(&self, register: PhysReg) -> u16 {
        register.number().into()
    }

    fn select(selector: &mut Selector<Self>, inst: &InstData) {
        Rules(selector).select(inst);
    }

    fn select_test(selector: &mut Selector<Self>, condition: Value) -> Test {
        Rules(selector).test(condition)
    }

    fn select_jump_table(selector: &mut Selector<Self>, index: Value, table: u32) {
        Rules(selector).jump_table(index, table);
    }

    fn encode(assembler: &mut Assembler<Self>, inst: &Inst) {
        Encoder(assembler).inst(*inst);
    }

    fn encode_branch(assembler: &mut Assembler<Self>, test: &Test, outcome: bool, label: Label) {
        assembler.branch(if outcome { *test } else { test.opposite() }, label);
    }

    fn encode_constant(assembler: &mut Assembler<Self>, to: PhysReg, constant: Constant) {
        Encoder(assembler).constant(to, constant);
    }

    fn encode_move(assembler: &mut Assembler<Self>, to: PhysReg, from: PhysReg) {
        Encoder(assembler).copy(to, from);
    }

    fn encode_stack_load(assembler: &mut Assembler<Self>, _: Type, to: PhysReg, offset: u32) {
        Encoder(assembler).displaced(LW, to, SP, offset as i32);
    }

    fn encode_stack_store(assembler: &mut Assembler<Self>, _: Type, from: PhysReg, offset: u32) {
        Encoder(assembler).displaced(SW, from, SP, offset as i32);
    }

    fn encode_call(assembler: &mut Assembler<Self>, callee: Callee) {
        Encoder(assembler).call(callee);
    }

    fn encode_prologue(assembler: &mut Assembler<Self>) {
        Encoder(assembler).prologue();
    }

    fn encode_epilogue(assembler: &mut Assembler<Self>) {
        Encoder(assembler).epilogue();
    }

    fn encode_return(assembler: &mut Assembler<Self>) {
        Encoder(assembler).put(JALR, &[ZERO, RA], 0);
    }

    fn encode_stub(assembler: &mut Assembler<Self>, stub: Stub) {
        Encoder(assembler).stub(stub);
    }

    fn branch_forms(&self, condition: Option<Test>) -> &'static [BranchForm] {
        const JUMP: i32 = 1 << 20;
        match condition {
            None => &const { [BranchForm { size: 4, reach: -JUMP..=JUMP - 4 }] },
            Some(_) => {
                &const { [BranchForm { size: 4, reach: -4096..=4092 }, BranchForm { size: 8, reach: 4 - JUMP..=JUMP }] }
            }
        }
    }

    fn write_branch(&self, code: &mut Vec<u8>, condition: Option<Test>, size: u32, distance: i32) {
        match condition {
            None => code.extend(JAL.encode(&[ZERO], distance)),
            Some(test) if size == 4 => code.extend(test.encode(distance)),
            Some(test) => code.extend([test.opposite().encode(8), JAL.encode(&[ZERO], distance - 4)].as_flattened()),
        }
    }

    fn write_padding(&self, code: &mut Vec<u8>, size: u32) {
        code.extend(ADDI.encode(&[ZERO, ZERO], 0).repeat(size as usize / 4));
    }

    fn decode(&self, code: &[u8], offset: u32) -> Decoded {
        opcodes::decode(self.description.layout.read(&code[offset as usize..][..4]) as u32, offset)
    }
}
