//! The x86 back end, for 64-bit and 32-bit mode.
//!
//! Selection, encoding and frames take the word size as a parameter. Only 32-bit mode needs `pairs` and `x87`.

mod bare;
mod bulk;
mod cpu;
mod encode;
mod format;
mod frame;
mod inst;
mod linux32;
mod linux64;
mod pairs;
mod registers;
mod select;
mod vectors;
mod x87;

use cortado_ir::{DataLayout, Endian, InstData, Type, Value};
use iced_x86::{Decoder, DecoderOptions, Formatter, IntelFormatter, OpKind};

use self::cpu::Cpu;
pub(crate) use self::cpu::host_cpu;
use self::format::Opcode;
use self::inst::{Compare, Flags, Inst, Memory, Place, Test, Width};
use self::registers::SP;
use crate::codegen::{
    Abi, Arguments, Assembler, Backend, BareStub, BareSymbols, BranchForm, BulkStub, Callee, Constant, Decoded, Job,
    Kernel, Label, PhysReg, Reg, Selector, Stub,
};
use crate::{CallFrame, Capabilities, CompiledFunction, Description, Error, Signals, SystemCalls, Target};

#[derive(Clone)]
pub(crate) struct X86 {
    description: Description,
    abi: Abi,
    private_abi: Abi,
    cpu: Cpu,
    word: Width,
    /// Whether addresses are formed from the program counter.
    is_relative: bool,
}

impl X86 {
    pub(crate) fn linux(name: &'static str) -> Self {
        let cpu = Cpu::named(name);
        let description = Description {
            name: "x86_64-linux",
            cpu: name,
            architecture: "x86_64",
            layout: DataLayout::bits64(Endian::Little),
            elf_machine: 62,
            elf_flags: 0,
            build_attributes: Vec::new(),
            pointer_relocation: format::ABSOLUTE_WORD,
            relative_relocation: format::RELATIVE_32,
            call_frame: CallFrame { stack_pointer: 7, return_address: 16, pushed_by_call: 8, code_unit: 1 },
            register_block_words: 8,
            system_calls: SystemCalls { read: 0, write: 1, exit: 231 },
            emulator: cpu.emulator(),
        };
        if cpu.is_64_bit() {
            let abi = registers::system_v_64();
            return Self { description, private_abi: abi.clone(), abi, cpu, word: Width::Bits64, is_relative: false };
        }
        let description = Description {
            name: "i686-linux",
            architecture: "x86",
            layout: DataLayout::bits32(Endian::Little),
            elf_machine: 3,
            call_frame: CallFrame { stack_pointer: 4, return_address: 8, pushed_by_call: 4, code_unit: 1 },
            register_block_words: 6,
            system_calls: SystemCalls { read: 3, write: 4, exit: 252 },
            ..description
        };
        let (abi, private_abi) = (registers::system_v_32(), registers::private_32(!cpu.uses_x87()));
        Self { description, abi, private_abi, cpu, word: Width::Bits32, is_relative: false }
    }

    fn width(&self, ty: Type) -> Width {
        match ty {
            Type::I32 | Type::F32 | Type::F64 => Width::Bits32,
            Type::I64 | Type::Ref | Type::Interior => self.word,
        }
    }
}

impl Target for X86 {
    fn description(&self) -> &Description {
        &self.description
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            wide_divide: !self.cpu.is_64_bit(),
            count_ones: self.cpu >= Cpu::Level2,
            saturating_float_to_int: !self.cpu.uses_x87(),
            vectors: !self.cpu.uses_x87(),
            wider_vectors: !self.cpu.uses_x87() && self.cpu < Cpu::Level3,
            ..Capabilities::ALL
        }
    }

    fn signals(&self) -> Option<Signals> {
        Some(match self.cpu.is_64_bit() {
            true => Signals {
                set_action: 13,
                set_mask: 14,
                get_process: 39,
                send: 62,
                needs_restorer: true,
                ..Signals::usual(168)
            },
            false => Signals::usual(76),
        })
    }

    fn position_independent(&self) -> Option<Box<dyn Target>> {
        let abi = Abi { table_relocation: format::RELATIVE_32, ..self.abi.clone() };
        Some(Box::new(Self { abi, is_relative: true, ..self.clone() }))
    }

    fn mnemonics(&self) -> Vec<String> {
        self.cpu.mnemonics()
    }

    fn compile(&self, job: &Job) -> Result<CompiledFunction, Error> {
        job.run(self)
    }
}

impl Backend for X86 {
    type Inst = Inst;
    type Test = Test;
    type Condition = Flags;
    /// The result that the zero and sign flags describe.
    type Note = (Reg, Width);

    const SCALED_INDEX: bool = true;

    fn abi(&self) -> &Abi {
        &self.abi
    }

    fn private_arguments(&self, types: &[Type]) -> Arguments {
        self.private_abi.arguments_in_order(self.description.layout, types)
    }

    fn stacks_float_results(&self) -> bool {
        !self.cpu.is_64_bit()
    }

    fn keeps_floats_in_frame(&self) -> bool {
        self.cpu.uses_x87()
    }

    fn dwarf_number(&self, register: PhysReg) -> u16 {
        if self.cpu.is_64_bit() { registers::dwarf_number_64(register) } else { registers::dwarf_number_32(register) }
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

    fn select_zero_extension(selector: &mut Selector<Self>, source: Reg) -> Reg {
        selector.move_32(source.into())
    }

    fn select_constant_argument(selector: &mut Selector<Self>, constant: Constant, offset: u32) -> bool {
        selector.constant_argument(constant, offset)
    }

    fn select_wide_divide(selector: &mut Selector<Self>, quotient: Reg, operands: [Value; 3]) {
        let [low, high, rhs] = operands.map(|operand| selector.reg(operand));
        selector.emit(Inst::Pair(pairs::Pair::Divide { dst: quotient, lhs: [low, high], rhs }));
    }

    fn encode_bulk_stub(assembler: &mut Assembler<Self>, stub: BulkStub) -> bool {
        if stub == BulkStub::DetectVectors {
            assembler.detect_vectors()
        } else {
            assembler.bulk_stub(stub)
        }
        true
    }

    fn encode_kernel(assembler: &mut Assembler<Self>, kernel: &Kernel) -> bool {
        assembler.kernel(kernel).is_some()
    }

    fn select_stacked_result(selector: &mut Selector<Self>, value: Value) {
        selector.stacked_result(value);
    }

    fn encode_stacked_result(assembler: &mut Assembler<Self>, ty: Type, to: Option<PhysReg>) {
        assembler.unstack_result(ty, to);
    }

    fn first_access(&self, inst: &Inst) -> Option<(Reg, i32)> {
        match *inst {
            Inst::Unary { opcode: Opcode::LOAD_ADDRESS, .. } => None,
            Inst::Unary { src: place, .. } | Inst::Binary { rhs: place, .. } => place.as_field(),
            Inst::Store { to, .. } | Inst::StoreByte { to, .. } | Inst::StoreFloat { to, .. } => {
                Place::from(to).as_field()
            }
            _ => None,
        }
    }

    fn first_access_of_test(&self, test: &Test) -> Option<(Reg, i32)> {
        match test.compare {
            Compare::Integers { rhs: place, .. }
            | Compare::Immediate { lhs: place, .. }
            | Compare::Bits { lhs: place, .. }
            | Compare::Address { lhs: place, .. } => place.as_field(),
            _ => None,
        }
    }

    fn encode(assembler: &mut Assembler<Self>, inst: &Inst) {
        assembler.inst(*inst);
    }

    fn encode_branch(assembler: &mut Assembler<Self>, test: &Test, outcome: bool, label: Label) {
        assembler.branch_on(test, outcome, label);
    }

    fn encode_constant(assembler: &mut Assembler<Self>, to: PhysReg, constant: Constant) {
        assembler.constant(to, constant);
    }

    fn encode_move(assembler: &mut Assembler<Self>, to: PhysReg, from: PhysReg) {
        assembler.copy(to, from);
    }

    fn encode_stack_load(assembler: &mut Assembler<Self>, ty: Type, to: PhysReg, offset: u32) {
        assembler.load(ty, to, Memory::at(SP, offset as i32));
    }

    fn encode_stack_store(assembler: &mut Assembler<Self>, ty: Type, from: PhysReg, offset: u32) {
        assembler.store(ty, from, Memory::at(SP, offset as i32));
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
        assembler.put(&[0xc3]);
    }

    fn encode_stub(assembler: &mut Assembler<Self>, stub: Stub) {
        if assembler.backend().cpu.is_64_bit() { assembler.stub_64(stub) } else { assembler.stub_32(stub) }
    }

    fn encode_bare_stub(assembler: &mut Assembler<Self>, stub: BareStub, symbols: &BareSymbols) -> bool {
        assembler.bare_stub(stub, symbols)
    }

    fn branch_forms(&self, condition: Option<Flags>) -> &'static [BranchForm] {
        const SHORT: BranchForm = BranchForm { size: 2, reach: -126..=129 };
        const ANYWHERE: std::ops::RangeInclusive<i32> = i32::MIN + 6..=i32::MAX;
        match condition {
            Some(_) => &const { [SHORT, BranchForm { size: 6, reach: ANYWHERE }] },
            None => &const { [SHORT, BranchForm { size: 5, reach: ANYWHERE }] },
        }
    }

    fn write_branch(&self, code: &mut Vec<u8>, condition: Option<Flags>, size: u32, distance: i32) {
        let displacement = (distance - size as i32).to_le_bytes();
        match (condition, size) {
            (None, 2) => code.push(0xeb),
            (None, _) => code.push(0xe9),
            (Some(flags), 2) => code.push(0x70 | flags.number()),
            (Some(flags), _) => code.extend([0x0f, 0x80 | flags.number()]),
        }
        code.extend(&displacement[..if size == 2 { 1 } else { 4 }]);
    }

    fn write_padding(&self, code: &mut Vec<u8>, size: u32) {
        // The forms of `nop` that Intel's manual recommends, by length.
        const NOPS: [&[u8]; 9] = [
            &[],
            &[0x90],
            &[0x66, 0x90],
            &[0x0f, 0x1f, 0],
            &[0x0f, 0x1f, 0x40, 0],
            &[0x0f, 0x1f, 0x44, 0, 0],
            &[0x66, 0x0f, 0x1f, 0x44, 0, 0],
            &[0x0f, 0x1f, 0x80, 0, 0, 0, 0],
            &[0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
        ];
        // The Pentium lacks those, and so do some later CPUs that have no SSE2. These are forms of `lea esi, [esi]`.
        const OLD_NOPS: [&[u8]; 5] = [&[], &[0x90], &[0x66, 0x90], &[0x8d, 0x76, 0], &[0x8d, 0x74, 0x26, 0]];
        let nops: &[&[u8]] = if self.cpu.uses_x87() { &OLD_NOPS } else { &NOPS };
        let longest = nops.len() - 1;
        code.extend(nops[longest].repeat(size as usize / longest));
        code.extend(nops[size as usize % longest]);
    }

    fn mnemonic(&self, _bytes: &[u8], text: &str) -> String {
        text.split(' ').find(|&word| word != "lock").unwrap_or_default().into()
    }

    fn decode(&self, code: &[u8], offset: u32) -> Decoded {
        let bytes = &code[offset as usize..];
        let instruction = Decoder::with_ip(self.word as u32, bytes, offset.into(), DecoderOptions::NONE).decode();
        let mut formatter = IntelFormatter::new();
        let options = formatter.options_mut();
        options.set_space_after_operand_separator(true);
        options.set_rip_relative_addresses(true);
        options.set_signed_immediate_operands(true);
        options.set_hex_prefix("0x");
        options.set_hex_suffix("");
        options.set_uppercase_hex(false);
        let mut text = String::new();
        let is_direct = matches!(instruction.op0_kind(), OpKind::NearBranch32 | OpKind::NearBranch64);
        if is_direct {
            formatter.format_mnemonic(&instruction, &mut text);
            text.push(' ');
        } else {
            formatter.format(&instruction, &mut text);
        }
        Decoded {
            length: instruction.len() as u32,
            text,
            target: is_direct.then(|| instruction.near_branch_target() as u32),
        }
    }
}
