//! What the code generator gives back: plain data, with no object file format in it.
//!
//! Every code offset counts bytes from the start of its function.

use std::ops::Range;

use cortado_ir::{LocalRanges, Place, Position, Symbol};

/// The machine code of one function, and all that linkers, debuggers and runtimes need with it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CompiledFunction {
    /// Its name.
    pub symbol: Symbol,
    /// Its instructions.
    pub code: Section,
    /// The low bits that are set in a pointer to it, and in each return address within it, to tell the CPU which
    /// instruction set it is in. That is 1 for ARM's Thumb, and otherwise 0. No offset here includes them.
    pub mode_bits: u32,
    /// The parts of `code` that are constants or jump tables and not instructions, by rising offset.
    pub literal_pools: Vec<Range<u32>>,
    /// The read-only data that only it uses: float constants and jump tables. Often empty.
    pub constants: Section,
    /// By rising offset. Each entry holds until the next.
    pub lines: Vec<Line>,
    /// The offset of the first instruction after the prologue.
    pub prologue_end: u32,
    /// Where the source variables are. One that is not listed at an offset is nowhere.
    pub locals: Vec<LocalRanges>,
    /// For `cortado_resume`, what holds the address of its register block on entry.
    pub resumed_block: Option<Place>,
    /// By rising offset: each rule holds from its offset on. They start from
    /// [`Description::call_frame`](crate::Description::call_frame).
    pub frame_rules: Vec<(u32, FrameRule)>,
    /// The frame, as it is at each of `calls`.
    pub frame: Frame,
    /// The calls that may collect or unwind, by rising offset.
    pub calls: Vec<CallSite>,
    /// Its instructions as text, if [`Options::listing`](crate::Options::listing) asks for it.
    pub listing: Option<String>,
    /// Its instructions one by one, if [`Options::instructions`](crate::Options::instructions) asks for them.
    pub instructions: Vec<MachineInstruction>,
    /// By rising offset, each access that stands for a test for null, and where its fault leads.
    pub(crate) null_traps: Vec<[u32; 2]>,
}

/// An instruction or a word of a literal pool, as the back end reads it from the finished code.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MachineInstruction {
    /// Where it starts.
    pub offset: u32,
    /// Its length in bytes.
    pub length: u32,
    /// One of the target's [mnemonics](crate::Target::mnemonics). A literal has none.
    pub mnemonic: Option<String>,
    /// Its text, up to the target if it has one.
    pub text: String,
    /// The offset that a direct branch or call goes to.
    pub target: Option<u32>,
}

/// Bytes, with the places in them that a linker must fill.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Section {
    /// The contents. A relocated field holds zero.
    pub bytes: Vec<u8>,
    /// A power of two.
    pub alignment: u32,
    /// By rising offset.
    pub relocations: Vec<Relocation>,
}

/// A field that depends on an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    /// Where the field is in its section.
    pub offset: u32,
    /// The number that the CPU's ELF supplement gives to the computation.
    pub kind: u32,
    /// Whose address it needs.
    pub target: Referent,
    /// Bytes added to that address.
    pub addend: i64,
}

/// What a relocation refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Referent {
    /// A function or datum of the module.
    Symbol(Symbol),
    /// The start of this function's [`code`](CompiledFunction::code).
    Code,
    /// The start of this function's [`constants`](CompiledFunction::constants).
    Constants,
}

/// The source of the code from an offset on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line {
    /// The first instruction.
    pub offset: u32,
    /// One of the IR function's positions.
    pub position: Position,
    /// Whether a breakpoint on the line, or a step to it, should stop here.
    pub is_stop: bool,
}

/// A change in how a debugger finds the caller's registers. Registers have their DWARF numbers, and
/// the CFA is the caller's stack pointer at the call (DWARF 4, section 6.4).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameRule {
    /// The CFA is this far above the stack pointer.
    CfaOffset(u32),
    /// The caller's value of a register is in memory.
    Saved {
        /// The register.
        register: u16,
        /// Its address, from the CFA.
        offset: i32,
    },
    /// The register has the rule that it had on entry.
    Restored(u16),
    /// The register's value is lost. For the return address, this ends a backtrace.
    Undefined(u16),
}

/// What holds on entry to every function of a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallFrame {
    /// The DWARF number of the stack pointer.
    pub stack_pointer: u16,
    /// The DWARF number of the return address.
    pub return_address: u16,
    /// The bytes that a call pushes. If there are any, they are the return address. Otherwise it
    /// is in its register.
    pub pushed_by_call: u32,
    /// A power of two that divides the length of every instruction.
    pub code_unit: u8,
}

/// A function's frame, for a managed runtime. Offsets count from the stack pointer in the body.
///
/// A *register block* is an array of at most 64 words: the program counter, the stack pointer,
/// and then each callee-saved register as it would be stored in memory.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Frame {
    /// The distance to the caller's stack pointer, as it is in the caller's body.
    pub size: u32,
    /// Where the return address is. It means nothing in a function that makes no call.
    pub return_address: u32,
    /// The words of the caller's registers that the function saves, by rising index.
    pub saved: Vec<SavedWord>,
}

/// Where a frame holds one word of its caller's register block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SavedWord {
    /// Its index in the register block.
    pub index: u8,
    /// Its offset in the frame.
    pub offset: u32,
}

/// A call during which a collector or an unwinder may look at the frame.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CallSite {
    /// The return address. After a call that never returns it may be the function's length, so a
    /// search for the function must use the address before it.
    pub return_offset: u32,
    /// The source of the call.
    pub position: Option<Position>,
    /// Where its exception edge leads. The code there expects the stack pointer and callee-saved
    /// registers that a return would give.
    pub landing_pad: Option<u32>,
    /// The offsets in the frame that hold live references, rising.
    pub reference_slots: Vec<u32>,
    /// Bit `n` is set if word `n` of the register block holds a live reference.
    pub reference_registers: u64,
}
