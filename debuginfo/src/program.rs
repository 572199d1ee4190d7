//! The facts that debug information is made from. Code offsets count bytes from the start of their function.

use cortado_ir::{Endian, LocalRanges, Module, Place, Position, Symbol};
use cranelift_entity::{EntityRef, EntitySet};

use crate::Error;

/// Compiled functions, and the module that they came from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Program<'a> {
    /// It has the functions' positions, and the declarations of the source.
    pub module: &'a Module,
    /// The compiler's name and version.
    pub producer: String,
    /// What holds on entry to every function.
    pub call_frame: CallFrame,
    /// The functions of the machine code.
    pub functions: Vec<Function<'a>>,
    /// The data that a linker will keep. A variable that needs any other is shown as optimised out.
    pub linked: EntitySet<Symbol>,
}

/// What holds on entry to a function. Registers have their DWARF numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CallFrame {
    /// The stack pointer.
    pub stack_pointer: u16,
    /// The return address.
    pub return_address: u16,
    /// The bytes that a call pushes, which are the return address. If there are none, it is in its register.
    pub pushed_by_call: u32,
    /// A number that divides the length of every instruction.
    pub code_unit: u8,
}

/// A function's machine code.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Function<'a> {
    /// Its name in the module.
    pub symbol: Symbol,
    /// Its length in bytes.
    pub size: u32,
    /// The offset of the first instruction after the prologue.
    pub prologue_end: u32,
    /// By rising offset; each holds until the next. With none, the function has only call-frame information.
    pub lines: Vec<Line>,
    /// By rising offset; each holds from its offset on.
    pub frame_rules: Vec<(u32, FrameRule)>,
    /// Where its variables are.
    pub locals: &'a [LocalRanges],
    /// If it is what takes an exception to its handler: what holds, on entry, the address of two words, which are
    /// the handler's address and its stack pointer. The function must also be called [`UNWIND_HOOK`](crate::UNWIND_HOOK).
    pub resumed_block: Option<Place>,
}

/// The source of the code from an offset on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line {
    /// The first instruction.
    pub offset: u32,
    /// One of the positions of the function's body in the module.
    pub position: Position,
    /// Whether a breakpoint on the line, or a step to it, should stop here.
    pub is_stop: bool,
}

/// A change in how to find the caller's registers. The CFA is the caller's stack pointer (DWARF 4, section 6.4).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FrameRule {
    /// The CFA is this far above the stack pointer.
    CfaOffset(u32),
    /// This register's value is in memory at this offset from the CFA, which is a multiple of 4.
    Saved(u16, i32),
    /// The register has the rule that it had on entry.
    Restored(u16),
    /// The register's value is lost. For the return address, this ends a backtrace.
    Undefined(u16),
}

impl<'a> Program<'a> {
    /// A program with no functions yet.
    pub fn new(module: &'a Module, producer: &str, call_frame: CallFrame) -> Self {
        Self { module, producer: producer.to_owned(), call_frame, functions: Vec::new(), linked: EntitySet::new() }
    }

    /// Checks every position and order, so that the rest of the crate can trust them.
    pub(crate) fn check(&self) -> Result<(), Error> {
        if self.call_frame.code_unit == 0 {
            return Err(Error("the code unit is zero".to_owned()));
        }
        match self.functions.iter().position(|function| !function.is_consistent(self.module)) {
            Some(index) => Err(Error(format!("function {index} has a position or offset out of range or order"))),
            None => Ok(()),
        }
    }

    pub(crate) fn encoding(&self, version: u16) -> gimli::Encoding {
        let address_size = self.module.layout.word_bytes() as u8;
        gimli::Encoding { address_size, format: gimli::Format::Dwarf32, version }
    }

    pub(crate) fn is_big_endian(&self) -> bool {
        self.module.layout.endian() == Endian::Big
    }
}

impl Function<'_> {
    /// A function of which only the size is known.
    pub fn new(symbol: Symbol, size: u32) -> Self {
        let (lines, frame_rules) = Default::default();
        Self { symbol, size, prologue_end: 0, lines, frame_rules, locals: &[], resumed_block: None }
    }

    fn is_consistent(&self, module: &Module) -> bool {
        let positions = module.functions.get(&self.symbol).map_or(0, |body| body.positions.iter().count());
        self.lines.iter().all(|line| line.position.index() < positions)
            && self.lines.iter().map(|line| line.offset).chain([self.size]).is_sorted()
            && self.frame_rules.iter().map(|&(offset, _)| offset).chain([self.size]).is_sorted()
    }
}
