//! The 32-bit ARM back end, little-endian.
//!
//! The rules in `select`, `conditions`, `addressing` and `floats` choose from `inst`. What follows
//! them, from `encode` down to `format`, writes those instructions as A32 or as Thumb-2.

mod a32;
mod addressing;
mod atomic;
mod bare;
mod branch;
mod conditions;
mod cpu;
mod decode;
mod encode;
mod floats;
mod format;
mod frame;
mod inst;
mod linux;
mod operand;
mod registers;
mod select;
mod thumb;
mod transfer;
mod vfp;

use cortado_ir::{DataLayout, Endian, InstData, Storage, Type, Value};

use self::branch::Guard;
use self::cpu::{Architecture, Cpu};
use self::encode::Note;
use self::format::{Direction, InstructionSet};
use self::inst::{Inst, Test};
use self::operand::{Memory, Mode, Shift, ShiftKind};
use crate::codegen::{
    Abi, Addressing, Arguments, Assembler, Backend, BareStub, BareSymbols, BranchForm, Callee, Constant, Decoded, Job,
    Label, Latencies, PhysReg, Reg, RegSet, Selector, Stub, TableForm,
};
use crate::{
    CallFrame, Capabilities, CompiledFunction, Description, Error, MachineInstruction, Signals, SystemCalls, Target,
};

#[derive(Clone)]
pub(crate) struct Arm {
    description: Description,
    abi: Abi,
    cpu: Cpu,
    set: InstructionSet,
    /// Whether addresses are formed from the program counter.
    is_relative: bool,
    /// The back end for code that is built for size, if that has another instruction set.
    compact: Option<Box<Arm>>,
}

impl Arm {
    /// With `hard_float`, floats are computed and passed in VFP registers. Without it, VFP is left alone.
    pub(crate) fn linux(name: &'static str, cpu: &str, hard_float: bool) -> Self {
        let mut cpu = Cpu::named(cpu);
        cpu.vfp = cpu.vfp.filter(|_| hard_float);
        let [for_speed, for_size] = cpu.instruction_sets();
        let code_unit = if for_size == InstructionSet::Thumb { 2 } else { 4 };
        let description = Description {
            name,
            cpu: cpu.name,
            architecture: "arm",
            layout: DataLayout::bits32(Endian::Little),
            elf_machine: 40,
            // Version 5 of the EABI.
            elf_flags: 0x0500_0000,
            build_attributes: cpu.build_attributes(),
            pointer_relocation: format::ABSOLUTE_32,
            relative_relocation: format::RELATIVE_32,
            call_frame: CallFrame { stack_pointer: 13, return_address: 14, pushed_by_call: 0, code_unit },
            register_block_words: if cpu.vfp.is_some() { 25 } else { 9 },
            system_calls: SystemCalls { read: 3, write: 4, exit: linux::EXIT_GROUP },
            emulator: vec!["qemu-arm", "-cpu", cpu.emulated_as],
        };
        let back_end = |set, compact| Self {
            description: description.clone(),
            abi: registers::aapcs(set, cpu.vfp.is_some()),
            cpu,
            set,
            is_relative: false,
            compact,
        };
        back_end(for_speed, (for_size != for_speed).then(|| Box::new(back_end(for_size, None))))
    }

    fn relative(&self) -> Box<Self> {
        let abi = Abi { table_relocation: format::RELATIVE_32, ..self.abi.clone() };
        Box::new(Self { abi, is_relative: true, compact: self.compact.as_deref().map(Self::relative), ..self.clone() })
    }
}

impl Target for Arm {
    fn description(&self) -> &Description {
        &self.description
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            float: self.cpu.vfp.is_some(),
            divide: self.cpu.divides,
            count_ones: false,
            trailing_zeros: self.cpu.architecture >= Architecture::V7,
            ..Capabilities::ALL
        }
    }

    fn with_soft_float(&self) -> Result<Box<dyn Target>, Error> {
        Ok(Box::new(Self::linux(self.description.name, self.cpu.name, false)))
    }

    fn signals(&self) -> Option<Signals> {
        Some(Signals::usual(92))
    }

    fn position_independent(&self) -> Option<Box<dyn Target>> {
        Some(self.relative())
    }

    fn mnemonics(&self) -> Vec<String> {
        self.cpu.mnemonics()
    }

    fn compile(&self, job: &Job) -> Result<CompiledFunction, Error> {
        job.run(self.compact.as_deref().filter(|_| job.options.for_size).unwrap_or(self))
    }
}

impl Backend for Arm {
    type Inst = Inst;
    type Test = Test;
    type Condition = Guard;
    type Note = Note;

    const SCALED_INDEX: bool = false;
    const CONTEXT_REGISTER: Option<PhysReg> = Some(registers::CONTEXT);

    fn abi(&self) -> &Abi {
        &self.abi
    }

    fn code_unit(&self) -> u32 {
        self.set.length(self.set.formats().fixed().nop)
    }

    fn mode_bits(&self) -> u32 {
        (self.set == InstructionSet::Thumb).into()
    }

    fn first_access(&self, inst: &Inst) -> Option<(Reg, i32)> {
        match *inst {
            Inst::Load { from: Memory::Offset(base, offset), .. }
            | Inst::Store { to: Memory::Offset(base, offset), .. } => Some((base, offset.get())),
            _ => None,
        }
    }

    fn latencies(&self) -> Option<Latencies> {
        self.cpu.latencies()
    }

    fn addressing(&self, storage: Storage) -> Addressing {
        let mode = Mode::of(self.set, storage);
        let [index, shifted_index] = [0, 1].map(|count| mode.takes_index(Shift::new(ShiftKind::Left, count)));
        Addressing { index, shifted_index, update: mode != Mode::Float }
    }

    fn arguments(&self, types: &[Type]) -> Arguments {
        registers::arguments(&self.abi, self.description.layout, types)
    }

    fn registers_to_save(&self, used: RegSet) -> RegSet {
        frame::registers_to_save(used)
    }

    fn dwarf_number(&self, register: PhysReg) -> u16 {
        registers::dwarf_number(register)
    }

    fn select(selector: &mut Selector<Self>, inst: &InstData) {
        selector.rules(inst);
    }

    fn select_test(selector: &mut Selector<Self>, condition: Value) -> Test {
        selector.test(condition)
    }

    fn select_jump_table(selector: &mut Selector<Self>, index: Value, table: u32) {
        selector.jump_table(index, table);
    }

    fn select_join_singles(selector: &mut Selector<Self>, both: Reg, [lower, upper]: [Reg; 2]) {
        selector.emit(Inst::JoinSingles { dst: both, lower, upper });
    }

    fn select_upper_single(selector: &mut Selector<Self>, upper: Reg, both: Reg) {
        selector.emit(Inst::UpperSingle { dst: upper, src: both });
    }

    fn encode(assembler: &mut Assembler<Self>, inst: &Inst) {
        assembler.inst(*inst);
    }

    fn encode_branch(assembler: &mut Assembler<Self>, test: &Test, outcome: bool, label: Label) {
        assembler.test_and_branch(test, outcome, label);
    }

    fn encode_constant(assembler: &mut Assembler<Self>, to: PhysReg, constant: Constant) {
        assembler.constant(to, constant);
    }

    fn encode_move(assembler: &mut Assembler<Self>, to: PhysReg, from: PhysReg) {
        assembler.copy(to, from);
    }

    fn encode_stack_load(assembler: &mut Assembler<Self>, ty: Type, to: PhysReg, offset: u32) {
        assembler.stack_value(Direction::Load, ty, to, offset);
    }

    fn encode_stack_store(assembler: &mut Assembler<Self>, ty: Type, from: PhysReg, offset: u32) {
        assembler.stack_value(Direction::Store, ty, from, offset);
    }

    fn encode_call(assembler: &mut Assembler<Self>, callee: Callee) {
        match callee {
            Callee::Direct(symbol) => assembler.call_symbol(symbol),
            Callee::Indirect(address) => assembler.call_through(address),
        }
    }

    fn encode_prologue(assembler: &mut Assembler<Self>) {
        assembler.prologue();
    }

    fn encode_epilogue(assembler: &mut Assembler<Self>) {
        assembler.epilogue();
    }

    fn encode_return(assembler: &mut Assembler<Self>) {
        assembler.return_to_caller();
    }

    fn encode_stub(assembler: &mut Assembler<Self>, stub: Stub) {
        assembler.stub(stub);
    }

    fn encode_bare_stub(assembler: &mut Assembler<Self>, stub: BareStub, symbols: &BareSymbols) -> bool {
        assembler.bare_stub(stub, symbols)
    }

    fn encode_code_sync(assembler: &mut Assembler<Self>) -> bool {
        assembler.sync_code();
        true
    }

    fn branch_forms(&self, guard: Option<Guard>) -> &'static [BranchForm] {
        branch::forms(self.set, guard)
    }

    fn write_branch(&self, code: &mut Vec<u8>, guard: Option<Guard>, size: u32, distance: i32) {
        branch::write(code, self.set, guard, size, distance);
    }

    fn table_forms(&self) -> &'static [TableForm] {
        if self.set == InstructionSet::Thumb { branch::TABLE_FORMS } else { &[] }
    }

    fn write_table(&self, code: &mut Vec<u8>, form: &TableForm, registers: [PhysReg; 2], distances: &[i32]) {
        branch::write_table(code, form, registers, distances);
    }

    fn write_padding(&self, code: &mut Vec<u8>, size: u32) {
        let count = (size / self.code_unit()) as usize;
        self.set.write(self.set.formats().fixed().nop, |nop| code.extend(nop.repeat(count)));
    }

    /// Its name when it has no predicate.
    fn mnemonic(&self, bytes: &[u8], _: &str) -> String {
        if self.set == InstructionSet::Thumb {
            return decode::thumb::mnemonic(bytes);
        }
        let word = a32::always(self.description.layout.read(bytes) as u32);
        decode::a32::decode(word, 0).text.split(' ').next().unwrap_or_default().into()
    }

    fn decode(&self, code: &[u8], offset: u32) -> Decoded {
        self.decode_after(code, offset, &[])
    }

    fn decode_after(&self, code: &[u8], offset: u32, earlier: &[MachineInstruction]) -> Decoded {
        match self.set {
            InstructionSet::A32 => {
                decode::a32::decode(self.description.layout.read(&code[offset as usize..][..4]) as u32, offset)
            }
            InstructionSet::Thumb => decode::thumb::decode(code, offset, earlier),
        }
    }
}
