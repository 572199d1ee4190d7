//! The MIPS32 back end, with the o32 ABI in either byte order.

mod arguments;
mod bare;
mod bits;
mod compare;
mod decode;
mod encode;
mod floats;
mod frame;
mod inst;
mod linux;
mod opcodes;
mod registers;
mod relative;
mod select;

use cortado_ir::{DataLayout, Endian, Function, InstData, Type, Value};

use self::inst::{Displacement, Inst, Operation};
use self::opcodes::{Feature, Opcode};
use self::registers::{RA, SP, is_float};
use crate::codegen::{
    Abi, Arguments, Assembler, Backend, BareStub, BareSymbols, BranchForm, Callee, Constant, Decoded, Job, Label,
    Latencies, PhysReg, Reg, Selector, Stub,
};
use crate::{CallFrame, Capabilities, CompiledFunction, Description, Error, Options, Signals, SystemCalls, Target};

/// A CPU model. One that has an FPU has release 2.
#[derive(Clone, Copy)]
struct Cpu {
    name: &'static str,
    qemu_name: &'static str,
    has_release_2: bool,
    has_fpu: bool,
}

const CPUS: [Cpu; 2] = [
    Cpu { name: "24kf", qemu_name: "24Kf", has_release_2: true, has_fpu: true },
    Cpu { name: "4kc", qemu_name: "4Kc", has_release_2: false, has_fpu: false },
];

pub(crate) const CPU_NAMES: &[&str] = &[CPUS[0].name, CPUS[1].name];

/// `e_flags`: o32, with no reordering, and able to call position-independent code without being so.
/// GNU ld then adds the stubs that set `t9` for a `jal` into such code.
const ELF_O32: u32 = 0x1005;
const ELF_RELEASE_1: u32 = 0x5000_0000;
const ELF_RELEASE_2: u32 = 0x7000_0000;

#[derive(Clone)]
pub(crate) struct Mips {
    description: Description,
    abi: Abi,
    cpu: Cpu,
    /// Whether addresses are formed from the program counter.
    is_relative: bool,
}

impl Mips {
    pub(crate) fn linux(endian: Endian, cpu: &str) -> Self {
        let cpu = CPUS.iter().find(|known| known.name == cpu).expect("the catalogue lists these models");
        Self::new(endian, *cpu)
    }

    fn new(endian: Endian, cpu: Cpu) -> Self {
        let Cpu { has_release_2, has_fpu, .. } = cpu;
        let (name, qemu) =
            if endian == Endian::Big { ("mips-linux", "qemu-mips") } else { ("mipsel-linux", "qemu-mipsel") };
        let description = Description {
            name,
            cpu: cpu.name,
            architecture: "mips",
            layout: DataLayout::bits32(endian),
            elf_machine: 8,
            elf_flags: ELF_O32 | if has_release_2 { ELF_RELEASE_2 } else { ELF_RELEASE_1 },
            build_attributes: Vec::new(),
            pointer_relocation: encode::ADDRESS_32,
            relative_relocation: encode::RELATIVE_32,
            call_frame: CallFrame { stack_pointer: 29, return_address: 31, pushed_by_call: 0, code_unit: 4 },
            register_block_words: if has_fpu { 22 } else { 10 },
            system_calls: SystemCalls { read: 4003, write: 4004, exit: 4246 },
            emulator: vec![qemu, "-cpu", cpu.qemu_name],
        };
        Self { description, abi: registers::o32(has_fpu), cpu, is_relative: false }
    }

    fn has(&self, feature: Feature) -> bool {
        match feature {
            Feature::Release1 | Feature::System => true,
            Feature::Release2 => self.cpu.has_release_2,
            Feature::Fpu => self.cpu.has_fpu,
            Feature::AbsoluteCode => !self.is_relative,
            Feature::RelativeCode => self.is_relative,
        }
    }
}

impl Target for Mips {
    fn description(&self) -> &Description {
        &self.description
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            float: self.cpu.has_fpu,
            count_ones: false,
            trailing_zeros: false,
            swap_bytes: self.cpu.has_release_2,
            rotate: self.cpu.has_release_2,
            ..Capabilities::ALL
        }
    }

    fn with_soft_float(&self) -> Result<Box<dyn Target>, Error> {
        Ok(Box::new(Self::new(self.description.layout.endian(), Cpu { has_fpu: false, ..self.cpu })))
    }

    fn signals(&self) -> Option<Signals> {
        // The program counter has 64 bits there.
        let low_word = if self.description.layout.endian() == Endian::Big { 36 } else { 32 };
        Some(Signals {
            set_action: 4194,
            set_mask: 4195,
            get_process: 4020,
            send: 4037,
            set_bytes: 16,
            unblock: 2,
            with_context: 8,
            flags_first: true,
            ..Signals::usual(low_word)
        })
    }

    fn position_independent(&self) -> Option<Box<dyn Target>> {
        let abi = Abi { table_relocation: encode::RELATIVE_32, ..self.abi.clone() };
        Some(Box::new(Self { abi, is_relative: true, ..self.clone() }))
    }

    fn call_reach(&self) -> Option<u32> {
        self.is_relative.then_some(1 << 17)
    }

    fn mnemonics(&self) -> Vec<String> {
        let rows = opcodes::ROWS.iter().filter(|row| self.has(row.feature) && row.feature != Feature::System);
        let all = rows.flat_map(decode::mnemonics);
        // A copy takes the whole register.
        all.filter(|name| name != "mov.s").collect()
    }

    fn compile(&self, job: &Job) -> Result<CompiledFunction, Error> {
        job.run(self)
    }
}

impl Backend for Mips {
    type Inst = Inst;
    /// One whose last operation is a branch.
    type Test = Inst;
    /// A branch that has no distance yet.
    type Condition = Operation;
    /// What HI and LO, or the FPU's flag, still hold the result of.
    type Note = Operation;

    const SCALED_INDEX: bool = false;
    const CONTEXT_REGISTER: Option<PhysReg> = Some(registers::gpr(30));
    const DELAY_SLOT: &'static [u8] = &encode::NOP.to_be_bytes();
    const CALL_REGISTER: Option<PhysReg> = Some(registers::gpr(25));

    fn abi(&self) -> &Abi {
        &self.abi
    }

    fn first_access(&self, inst: &Inst) -> Option<(Reg, i32)> {
        match *inst {
            Inst::Access(operation, Displacement::Bytes(offset)) if i16::try_from(offset).is_ok() => {
                Some((operation.inputs[0], offset))
            }
            _ => None,
        }
    }

    fn latencies(&self) -> Option<Latencies> {
        Some(Latencies { load: 2, narrow_load: 2, multiply: 5, float: 4, folds_shifts: false })
    }

    fn prepare(&self, function: &mut Function) {
        self.pass_floats_as_integers(function);
    }

    fn arguments(&self, types: &[Type]) -> Arguments {
        self.place_arguments(types)
    }

    fn dwarf_number(&self, register: PhysReg) -> u16 {
        let starts_with_odd = is_float(register) && self.description.layout.endian() == Endian::Big;
        u16::from(register.number()) + u16::from(starts_with_odd)
    }

    fn dwarf_number_of_second_word(&self, register: PhysReg) -> Option<u16> {
        is_float(register).then(|| self.dwarf_number(register) ^ 1)
    }

    fn select(selector: &mut Selector<Self>, inst: &InstData) {
        selector.rules(inst);
    }

    fn select_test(selector: &mut Selector<Self>, condition: Value) -> Inst {
        selector.test(condition)
    }

    fn select_jump_table(selector: &mut Selector<Self>, index: Value, table: u32) {
        selector.jump_table(index, table);
    }

    fn encode(assembler: &mut Assembler<Self>, inst: &Inst) {
        assembler.inst(*inst);
    }

    fn encode_branch(assembler: &mut Assembler<Self>, test: &Inst, outcome: bool, label: Label) {
        assembler.branch_on(*test, outcome, label);
    }

    fn encode_constant(assembler: &mut Assembler<Self>, to: PhysReg, constant: Constant) {
        assembler.constant(to.into(), constant);
    }

    fn encode_move(assembler: &mut Assembler<Self>, to: PhysReg, from: PhysReg) {
        assembler.copy(to.into(), from.into());
    }

    fn encode_stack_load(assembler: &mut Assembler<Self>, ty: Type, to: PhysReg, offset: u32) {
        assembler.load(ty, to.into(), SP, offset);
    }

    fn encode_stack_store(assembler: &mut Assembler<Self>, ty: Type, from: PhysReg, offset: u32) {
        assembler.store(ty, from.into(), SP, offset);
    }

    fn encode_call(assembler: &mut Assembler<Self>, callee: Callee) {
        assembler.call(callee);
    }

    fn encode_prologue(assembler: &mut Assembler<Self>) {
        assembler.prologue();
    }

    fn encode_epilogue(assembler: &mut Assembler<Self>) {
        assembler.epilogue();
    }

    fn encode_return(assembler: &mut Assembler<Self>) {
        assembler.operation(Opcode::Jr.on([RA]));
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

    fn reorder(assembler: &mut Assembler<Self>, options: Options) {
        let this = assembler.backend();
        let tested = |branch| this.effects(this.word(branch)).reads;
        assembler.fill_delay_slots(|word| this.effects(word), tested, options.keep_lines);
    }

    fn branch_forms(&self, condition: Option<Operation>) -> &'static [BranchForm] {
        const NEAR: BranchForm = BranchForm { size: 4, reach: 4 - (1 << 17)..=1 << 17 };
        const REGION: i32 = 1 << 28;
        const FAR: u32 = relative::LONG_JUMP_BYTES;
        match condition {
            None if self.is_relative => &const { [NEAR, BranchForm { size: FAR, reach: -REGION..=REGION }] },
            Some(_) if self.is_relative => &const { [NEAR, BranchForm { size: FAR + 8, reach: -REGION..=REGION }] },
            None => &const { [NEAR, BranchForm { size: 8, reach: -REGION..=REGION }] },
            Some(_) => &const { [NEAR, BranchForm { size: 12, reach: -REGION..=REGION }] },
        }
    }

    /// A long form ends in `j` or `jr`. What is in its delay slot is also where the opposite branch goes.
    fn write_branch(&self, code: &mut Vec<u8>, condition: Option<Operation>, size: u32, distance: i32) {
        let branch = condition.unwrap_or(Opcode::Beq.on([]));
        let over = |branch: Operation, bytes: i32| self.word(Operation { number: bytes / 4 - 1, ..branch });
        let words: &[u32] = match size {
            4 => &[over(branch, distance)],
            relative::LONG_JUMP_BYTES => &self.long_jump(distance),
            _ if self.is_relative => {
                &[&[over(branch.inverted_if(true), size as i32), encode::NOP][..], &self.long_jump(distance - 8)]
                    .concat()
            }
            8 => &[encode::NOP, self.word(Opcode::J.on([]))],
            _ => &[over(branch.inverted_if(true), 12), encode::NOP, self.word(Opcode::J.on([]))],
        };
        code.extend(words.iter().flat_map(|&word| self.bytes(word)));
    }

    fn branch_relocation(&self, size: u32) -> Option<(u32, u32)> {
        (size > 4 && !self.is_relative).then_some((size - 4, encode::REGION_26))
    }

    fn write_padding(&self, code: &mut Vec<u8>, size: u32) {
        code.extend(self.bytes(encode::NOP).repeat(size as usize / 4));
    }

    fn mnemonic(&self, bytes: &[u8], _: &str) -> String {
        decode::mnemonic(self.description.layout.read(bytes) as u32)
    }

    fn decode(&self, code: &[u8], offset: u32) -> Decoded {
        decode::decode(self.description.layout.read(&code[offset as usize..][..4]) as u32, offset)
    }
}
