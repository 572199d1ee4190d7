//! The 32-bit PowerPC back end.

mod atomic;
mod bare;
mod bits;
mod encode;
mod floats;
mod format;
mod frame;
mod inst;
mod linux;
mod registers;
mod select;

use cortado_ir::{DataLayout, Endian, InstData, Storage, Type, Value};
use powerpc::{Argument, Extensions, Ins};

use self::encode::Recordable;
use self::format::{Special, b_form, branch_through, halves, i_form};
use self::inst::{Flag, Inst, Memory, Test};
use self::registers::{LINK_REGISTER, SP};
use crate::codegen::{
    Abi, Addressing, Assembler, Backend, BareStub, BareSymbols, BranchForm, Callee, Constant, Decoded, Job, Label,
    Latencies, PhysReg, Reg, RegSet, Selector, Stub,
};
use crate::{CallFrame, Capabilities, CompiledFunction, Description, Error, Signals, SystemCalls, Target};

#[derive(Clone)]
pub(crate) struct PowerPc {
    description: Description,
    abi: Abi,
    has_float_unit: bool,
    /// Whether addresses are formed from the program counter.
    is_relative: bool,
}

/// The models without the classic float unit. The e500's own works on the general registers, and is not used.
const SOFT_FLOAT_CPUS: &[&str] = &["405", "e500v2"];

impl PowerPc {
    pub(crate) fn linux(cpu: &'static str) -> Self {
        Self::new(cpu, !SOFT_FLOAT_CPUS.contains(&cpu))
    }

    fn new(cpu: &'static str, has_float_unit: bool) -> Self {
        let description = Description {
            name: "powerpc-linux",
            cpu,
            architecture: "powerpc",
            layout: DataLayout::bits32(Endian::Big),
            elf_machine: 20,
            elf_flags: 0,
            build_attributes: Vec::new(),
            pointer_relocation: format::ADDRESS_32,
            relative_relocation: format::RELATIVE_32,
            call_frame: CallFrame { stack_pointer: 1, return_address: LINK_REGISTER, pushed_by_call: 0, code_unit: 4 },
            register_block_words: if has_float_unit { 55 } else { 19 },
            system_calls: SystemCalls { read: 3, write: 4, exit: 234 },
            emulator: vec!["qemu-ppc", "-cpu", cpu],
        };
        Self { description, abi: registers::system_v(has_float_unit), has_float_unit, is_relative: false }
    }
}

impl Target for PowerPc {
    fn description(&self) -> &Description {
        &self.description
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities { float: self.has_float_unit, count_ones: false, square_root: false, ..Capabilities::ALL }
    }

    fn with_soft_float(&self) -> Result<Box<dyn Target>, Error> {
        Ok(Box::new(Self::new(self.description.cpu, false)))
    }

    fn signals(&self) -> Option<Signals> {
        Some(Signals { set_action: 173, set_mask: 174, registers_pointer: Some(48), ..Signals::usual(128) })
    }

    fn position_independent(&self) -> Option<Box<dyn Target>> {
        let abi = Abi { table_relocation: format::RELATIVE_32, ..self.abi.clone() };
        Some(Box::new(Self { abi, is_relative: true, ..self.clone() }))
    }

    fn mnemonics(&self) -> Vec<String> {
        let plain = "addc addi addic addic. addis andi. andis. b bl bc bcctr bcctrl bclr cmp cmpi cmpl cmpli lmw lwarx \
            mfcr mfspr mtspr mulli ori oris sc stmw stwcx. stwux subfc subfic sync tw xori xoris";
        let recording = "add adde addme addze and andc cntlzw divw divwu eqv extsb extsh mulhw mulhwu mullw nand neg \
            nor or orc rlwimi rlwinm rlwnm slw sraw srawi srw subf subfe subfze xor";
        let floats = "cror fabs fadd fadds fcmpu fctiwz fdiv fdivs fmr fmul fmuls fneg frsp fsub fsubs";
        // Each name also has a form with each of the suffixes.
        let groups = [
            (true, plain, ""),
            (true, recording, "."),
            (true, "lbz lha lhz lwz stb sth stw", "ux"),
            (self.has_float_unit, floats, ""),
            (self.has_float_unit, "lfs lfd stfs stfd", "ux"),
            (self.description.cpu == "405", "dcbt", ""),
            (self.is_relative, "bcl", ""),
        ];
        let mut mnemonics = Vec::new();
        for (_, names, suffixes) in groups.into_iter().filter(|group| group.0) {
            mnemonics.extend(names.split(' ').map(String::from));
            mnemonics.extend(
                names.split(' ').flat_map(|name| suffixes.chars().map(move |suffix| format!("{name}{suffix}"))),
            );
        }
        mnemonics
    }

    fn compile(&self, job: &Job) -> Result<CompiledFunction, Error> {
        job.run(self)
    }
}

impl Backend for PowerPc {
    type Inst = Inst;
    type Test = Test;
    type Condition = Flag;
    type Note = Recordable;

    const SCALED_INDEX: bool = false;
    const CONTEXT_REGISTER: Option<PhysReg> = Some(registers::CONTEXT);
    const WIDENS_SINGLES: bool = true;

    fn abi(&self) -> &Abi {
        &self.abi
    }

    fn first_access(&self, inst: &Inst) -> Option<(Reg, i32)> {
        match *inst {
            Inst::Load { from: Memory::Offset(base, offset), .. }
            | Inst::Store { to: Memory::Offset(base, offset), .. }
                if halves(offset).0 == 0 =>
            {
                Some((base, offset))
            }
            _ => None,
        }
    }

    fn latencies(&self) -> Option<Latencies> {
        let load = if self.description.cpu == "e500v2" { 3 } else { 2 };
        Some(Latencies { load, narrow_load: load, multiply: 3, float: 3, folds_shifts: false })
    }

    fn addressing(&self, _: Storage) -> Addressing {
        Addressing { index: true, shifted_index: false, update: true }
    }

    fn registers_to_save(&self, used: RegSet) -> RegSet {
        frame::registers_to_save(used)
    }

    fn dwarf_number(&self, register: PhysReg) -> u16 {
        register.number().into()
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

    fn encode(assembler: &mut Assembler<Self>, inst: &Inst) {
        assembler.inst(*inst);
    }

    fn encode_branch(assembler: &mut Assembler<Self>, test: &Test, outcome: bool, label: Label) {
        assembler.compare(test);
        assembler.branch(if outcome { test.flag } else { !test.flag }, label);
    }

    fn encode_constant(assembler: &mut Assembler<Self>, to: PhysReg, constant: Constant) {
        assembler.constant(to, constant);
    }

    fn encode_move(assembler: &mut Assembler<Self>, to: PhysReg, from: PhysReg) {
        assembler.copy(to, from);
    }

    fn encode_stack_load(assembler: &mut Assembler<Self>, ty: Type, to: PhysReg, offset: u32) {
        assembler.load(ty, to, SP, offset);
    }

    fn encode_stack_store(assembler: &mut Assembler<Self>, ty: Type, from: PhysReg, offset: u32) {
        assembler.store(ty, from, SP, offset);
    }

    fn encode_call(assembler: &mut Assembler<Self>, callee: Callee) {
        match callee {
            Callee::Direct(symbol) => assembler.call_symbol(symbol),
            Callee::Indirect(address) => assembler.call_indirect(address),
        }
    }

    fn encode_prologue(assembler: &mut Assembler<Self>) {
        assembler.prologue();
    }

    fn encode_epilogue(assembler: &mut Assembler<Self>) {
        assembler.epilogue();
    }

    fn encode_return(assembler: &mut Assembler<Self>) {
        assembler.word(branch_through(Special::Link, None));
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

    fn branch_forms(&self, condition: Option<Flag>) -> &'static [BranchForm] {
        const NEAR: i32 = 1 << 15;
        const FAR: i32 = 1 << 25;
        match condition {
            None => &const { [BranchForm { size: 4, reach: -FAR..=FAR - 4 }] },
            // The long form is the opposite branch, over a jump.
            Some(_) => {
                &const { [BranchForm { size: 4, reach: -NEAR..=NEAR - 4 }, BranchForm { size: 8, reach: 4 - FAR..=FAR }] }
            }
        }
    }

    fn write_branch(&self, code: &mut Vec<u8>, condition: Option<Flag>, size: u32, distance: i32) {
        let words: &[u32] = match condition {
            None => &[i_form(distance)],
            Some(flag) if size == 4 => &[b_form(flag, distance as i16)],
            Some(flag) => &[b_form(!flag, 8), i_form(distance - 4)],
        };
        code.extend(words.iter().flat_map(|word| word.to_be_bytes()));
    }

    fn write_padding(&self, code: &mut Vec<u8>, size: u32) {
        const NOP: u32 = 0x6000_0000;
        code.extend(NOP.to_be_bytes().repeat(size as usize / 4));
    }

    /// The basic form, since one instruction has many simplified names.
    fn mnemonic(&self, bytes: &[u8], _: &str) -> String {
        Ins::new(self.description.layout.read(bytes) as u32, Extensions::none()).basic().mnemonic.into()
    }

    fn decode(&self, code: &[u8], offset: u32) -> Decoded {
        let word = self.description.layout.read(&code[offset as usize..][..4]) as u32;
        let instruction = Ins::new(word, Extensions::none());
        let parsed = instruction.simplified();
        let is_direct = parsed.args_iter().any(|argument| matches!(argument, Argument::BranchDest(_)));
        let text = if is_direct { format!("{} ", parsed.mnemonic) } else { parsed.to_string() };
        Decoded { length: 4, text, target: instruction.branch_dest(offset) }
    }
}
