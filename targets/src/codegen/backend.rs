//! What a back end supplies: an ABI, selection rules and an encoder.

use std::ops::RangeInclusive;

use cortado_ir::{Function, InstData, Slot, Storage, Symbol, Type, Value};

use super::{
    Abi, Addressing, Arguments, Assembler, BareStub, BareSymbols, Instruction, Kernel, Label, Latencies, PhysReg, Reg,
    RegSet, Selector,
};
use crate::{MachineInstruction, Options, Target};

/// A CPU, as the shared code generator sees it.
pub trait Backend: Target + Sized {
    /// A machine instruction, or a short sequence that passes flags or scratch registers along.
    type Inst: Instruction;
    /// A comparison that a branch can be made of.
    type Test: Instruction;
    /// What a conditional branch instruction looks at.
    type Condition: Copy;
    /// What the encoder remembers of its last instruction. See [`Assembler::note`].
    type Note: Copy;

    /// Whether an address can be a base, plus a scaled index, plus an offset. If not, indexed
    /// accesses are rewritten before selection so that neighbours share their arithmetic.
    const SCALED_INDEX: bool;

    /// The no-op that follows each branch and jump, if the CPU runs that before it goes to the target.
    const DELAY_SLOT: &'static [u8] = &[];

    /// The register that an indirect call must go through, if the ABI names one.
    const CALL_REGISTER: Option<PhysReg> = None;

    /// The register that holds the thread's context, if a general one does.
    const CONTEXT_REGISTER: Option<PhysReg> = None;

    /// Whether a float register holds an `f32` as the equal `f64`, so that it is spilled as one.
    const WIDENS_SINGLES: bool = false;

    /// The registers and the calling convention.
    fn abi(&self) -> &Abi;

    /// The length of its shortest instruction. A target with two instruction sets describes the shorter of both.
    fn code_unit(&self) -> u32 {
        self.description().call_frame.code_unit.into()
    }

    /// What its code has as [`mode_bits`](crate::CompiledFunction::mode_bits).
    fn mode_bits(&self) -> u32 {
        0
    }

    /// What an access of this kind can do, on a CPU with no [scaled index](Self::SCALED_INDEX).
    fn addressing(&self, _storage: Storage) -> Addressing {
        Addressing::default()
    }

    /// How long results take, if the CPU runs instructions in their order, so that it pays to change that.
    fn latencies(&self) -> Option<Latencies> {
        None
    }

    /// The base and offset of the memory that `inst` accesses, if its very first machine instruction does that, and
    /// changes nothing when it faults.
    fn first_access(&self, _inst: &Self::Inst) -> Option<(Reg, i32)> {
        None
    }

    /// The same for a branch.
    fn first_access_of_test(&self, _test: &Self::Test) -> Option<(Reg, i32)> {
        None
    }

    /// Rewrites a legal function before anything is selected.
    fn prepare(&self, _function: &mut Function) {}

    /// Where arguments of these types are passed.
    fn arguments(&self, types: &[Type]) -> Arguments {
        self.abi().arguments_in_order(self.description().layout, types)
    }

    /// Where they are passed to a function that only its own module calls, and only by name.
    fn private_arguments(&self, types: &[Type]) -> Arguments {
        self.arguments(types)
    }

    /// Whether C returns a float on a stack of registers, which the allocator knows nothing of.
    fn stacks_float_results(&self) -> bool {
        false
    }

    /// Whether the float "registers" are really [places in the frame](super::FrameLayout::home).
    fn keeps_floats_in_frame(&self) -> bool {
        false
    }

    /// The registers that a prologue saves, if the function writes `used`. Saving more may be quicker.
    fn registers_to_save(&self, used: RegSet) -> RegSet {
        used
    }

    /// The number that DWARF gives to a register.
    fn dwarf_number(&self, register: PhysReg) -> u16;

    /// The number of its second word in memory, if DWARF takes the register for a pair.
    fn dwarf_number_of_second_word(&self, _register: PhysReg) -> Option<u16> {
        None
    }

    /// Chooses instructions for `inst`, or calls [`Selector::reject`].
    ///
    /// Constants, addresses, calls, conversions between references and words, and the halves of an
    /// `i64` argument or result never come here.
    fn select(selector: &mut Selector<Self>, inst: &InstData);

    /// Chooses a test that holds when `condition` is not zero.
    fn select_test(selector: &mut Selector<Self>, condition: Value) -> Self::Test;

    /// Chooses a jump through entry `index` of the table at offset `table` in the function's
    /// constants. The index is in range, and each entry is 32 bits that [`Abi::table_relocation`] fills. A back end with
    /// [table forms](Self::table_forms) passes `table` on to [`Assembler::jump_by_table`] instead.
    fn select_jump_table(selector: &mut Selector<Self>, index: Value, table: u32);

    /// Gives a register that has the low 32 bits of `source`, and zeros above them if it is wider.
    fn select_zero_extension(_selector: &mut Selector<Self>, source: Reg) -> Reg {
        source
    }

    /// Puts the `f32`s `lower` and `upper` in the one register `both`, for an [`UpperHalf`](super::Argument::UpperHalf).
    fn select_join_singles(_selector: &mut Selector<Self>, _both: Reg, [_lower, _upper]: [Reg; 2]) {
        unreachable!("no argument is in the upper half of a register");
    }

    /// Takes `upper` out of such a register.
    fn select_upper_single(_selector: &mut Selector<Self>, _upper: Reg, _both: Reg) {
        unreachable!("no argument is in the upper half of a register");
    }

    /// Stores a constant this far above the stack pointer, if that can be done with no register.
    fn select_constant_argument(_selector: &mut Selector<Self>, _constant: Constant, _offset: u32) -> bool {
        false
    }

    /// Chooses the instruction that [divides two words by one](crate::Capabilities::wide_divide).
    fn select_wide_divide(_selector: &mut Selector<Self>, _quotient: Reg, [_low, _high, _divisor]: [Value; 3]) {
        unreachable!("the CPU has no such instruction");
    }

    /// Writes the whole of a bulk stub, or gives `false` if the CPU has no instruction for it.
    fn encode_bulk_stub(_assembler: &mut Assembler<Self>, _stub: BulkStub) -> bool {
        false
    }

    /// Writes the whole of a kernel as [vector code](crate::Capabilities::vectors). If it gives `false`, what it wrote
    /// is dropped.
    fn encode_kernel(_assembler: &mut Assembler<Self>, _kernel: &Kernel) -> bool {
        false
    }

    /// Pushes the function's result, where [C stacks it](Self::stacks_float_results).
    fn select_stacked_result(_selector: &mut Selector<Self>, _value: Value) {
        unreachable!("no result is stacked");
    }

    /// Pops such a result straight after its call, into a register if it is wanted. The eight bytes at
    /// the stack pointer are free.
    fn encode_stacked_result(_assembler: &mut Assembler<Self>, _ty: Type, _to: Option<PhysReg>) {
        unreachable!("no result is stacked");
    }

    /// Encodes an instruction whose operands have been allocated.
    fn encode(assembler: &mut Assembler<Self>, inst: &Self::Inst);

    /// Goes to `label` if the test's outcome is `outcome`, and falls through otherwise.
    fn encode_branch(assembler: &mut Assembler<Self>, test: &Self::Test, outcome: bool, label: Label);

    /// Puts a constant in a register.
    fn encode_constant(assembler: &mut Assembler<Self>, to: PhysReg, constant: Constant);

    /// Copies a whole register to another of its class.
    fn encode_move(assembler: &mut Assembler<Self>, to: PhysReg, from: PhysReg);

    /// Loads a value from this far above the stack pointer.
    fn encode_stack_load(assembler: &mut Assembler<Self>, ty: Type, to: PhysReg, offset: u32);

    /// Stores a value this far above the stack pointer.
    fn encode_stack_store(assembler: &mut Assembler<Self>, ty: Type, from: PhysReg, offset: u32);

    /// Encodes a call, and nothing after its return address.
    fn encode_call(assembler: &mut Assembler<Self>, callee: Callee);

    /// Builds [`Assembler::frame`], and reports each move of the stack pointer with [`Assembler::set_depth`].
    fn encode_prologue(assembler: &mut Assembler<Self>);

    /// Undoes the prologue, with the same reports.
    fn encode_epilogue(assembler: &mut Assembler<Self>);

    /// Returns from a function that has no frame left.
    fn encode_return(assembler: &mut Assembler<Self>);

    /// Encodes a routine that the IR cannot express.
    fn encode_stub(assembler: &mut Assembler<Self>, stub: Stub);

    /// Writes the whole of a stub for bare metal, or gives `false` if the CPU has no such thing.
    fn encode_bare_stub(_assembler: &mut Assembler<Self>, _stub: BareStub, _symbols: &BareSymbols) -> bool {
        false
    }

    /// Writes the body of `cortado_sync_code(address)`, after which the CPU can run what has been stored in that
    /// address's cache line. It may be privileged. Gives `false` if the CPU has no such thing.
    fn encode_code_sync(_assembler: &mut Assembler<Self>) -> bool {
        false
    }

    /// Changes the order of a complete function's instructions, as [`Assembler::fill_delay_slots`] does.
    fn reorder(_assembler: &mut Assembler<Self>, _options: Options) {}

    /// The encodings of a branch, shortest first. A jump has no condition.
    fn branch_forms(&self, condition: Option<Self::Condition>) -> &'static [BranchForm];

    /// Appends the branch of `size` bytes whose target is `distance` bytes after its own start.
    fn write_branch(&self, code: &mut Vec<u8>, condition: Option<Self::Condition>, size: u32, distance: i32);

    /// The offset and kind of the relocation that gives the branch of `size` bytes its target, if it needs one.
    fn branch_relocation(&self, _size: u32) -> Option<(u32, u32)> {
        None
    }

    /// The encodings of a jump with its table after it, shortest first. With none, tables are among the constants.
    fn table_forms(&self) -> &'static [TableForm] {
        &[]
    }

    /// Appends such a jump and its table. Each distance counts from the jump's first byte.
    fn write_table(&self, _code: &mut Vec<u8>, _form: &TableForm, _registers: [PhysReg; 2], _distances: &[i32]) {
        unreachable!("no table lies among the code");
    }

    /// Appends `size` bytes of instructions that do nothing.
    fn write_padding(&self, code: &mut Vec<u8>, size: u32);

    /// Decodes the instruction at `offset`, for a listing.
    fn decode(&self, code: &[u8], offset: u32) -> Decoded;

    /// The same, for a CPU on which the `earlier` instructions can change what this one means.
    fn decode_after(&self, code: &[u8], offset: u32, _earlier: &[MachineInstruction]) -> Decoded {
        self.decode(code, offset)
    }

    /// Which of the target's [mnemonics](Target::mnemonics) an instruction with these bytes and this text has.
    fn mnemonic(&self, _bytes: &[u8], text: &str) -> String {
        text.split(' ').next().unwrap_or_default().into()
    }
}

/// A value that can be made again anywhere, from nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    /// A number, as in [`Op::Constant`](cortado_ir::Op::Constant).
    Bits(Type, i64),
    /// The address of a symbol plus an offset.
    Address(Symbol, i32),
    /// The address of a frame slot.
    Slot(Slot),
}

/// What a call goes to.
#[derive(Clone, Copy, Debug)]
pub enum Callee {
    /// A named function.
    Direct(Symbol),
    /// The address in a register.
    Indirect(PhysReg),
}

/// One encoding of a branch.
#[derive(Clone, Debug)]
pub struct BranchForm {
    /// Its length in bytes.
    pub size: u32,
    /// How far the target may be from the branch's first byte.
    pub reach: RangeInclusive<i32>,
}

/// One encoding of a jump through a table that follows it. The whole is padded to the [code unit](Backend::code_unit).
#[derive(Clone, Debug)]
pub struct TableForm {
    /// The bytes of instructions before the first entry.
    pub head: u32,
    /// The bytes of each entry.
    pub entry: u32,
    /// Whether the entries are numbers, and not instructions.
    pub is_data: bool,
    /// How far a target may be from the jump's first byte.
    pub reach: RangeInclusive<i32>,
}

/// An instruction, as a listing shows it.
#[derive(Clone, Debug)]
pub struct Decoded {
    /// Its length in bytes, which is not zero.
    pub length: u32,
    /// Its text, up to the target if it has one.
    pub text: String,
    /// The offset that a direct branch or call goes to.
    pub target: Option<u32>,
}

/// A routine that each back end writes by hand. Its arguments are words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stub {
    /// The middle of `cortado_with_registers(function, argument)`. The frame is built already, and
    /// the registers that it saves are the end of a [register block](crate::Frame). The stub fills
    /// in the first two words, and ends with the call `function(block, argument)`.
    WithRegisters {
        /// The block's offset from the stack pointer.
        block: u32,
    },
    /// `cortado_resume(block)` loads a register block, which may lie in the stack that it abandons.
    Resume,
    /// `cortado_call_on_stack(function, top)` calls `function()`, which never returns, on another stack.
    CallOnStack,
    /// `cortado_syscall(number, a, b, c, d, e, f)` makes a Linux system call. Failure gives `-errno`.
    SystemCall,
    /// `cortado_clone(flags, stack_top, tid_address, function, argument)` makes Linux's `clone` call, with
    /// `tid_address` as the parent's and the child's, and gives the result as `cortado_syscall` does. The child
    /// [starts a stack](Assembler::forget_caller), calls `function(argument)`, and then ends its own thread.
    Clone,
    /// `cortado_signal_return` makes the `rt_sigreturn` call with the stack as it is, for a handler to return to.
    SignalReturn,
    /// `_start` calls `main(initial stack pointer)`, and then ends the process.
    Start {
        /// The function to call.
        main: Symbol,
        /// Whether its result is the exit status. Otherwise that is zero.
        gives_status: bool,
    },
}

/// A routine that only a CPU with an instruction for it has. Its arguments are words, and it counts in words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BulkStub {
    /// `cortado_fill_words(to, value, count)`.
    Fill,
    /// `cortado_copy_words(to, from, count)`, which starts at the lowest address.
    Copy,
    /// `cortado_detect_vectors()`, which gives 2 if the CPU has [wider vectors](crate::Capabilities::wider_vectors), or 1.
    DetectVectors,
}
