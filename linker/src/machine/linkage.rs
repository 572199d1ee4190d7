//! What a machine says about references that go by way of a table, a stub or the loader.

use crate::Format;

/// What a relocation wants of its target.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Need {
    /// It only marks an instruction that a linker might improve.
    Nothing,
    Address,
    /// The low half of the address. That is right wherever the code is loaded, if a [`Need::Page`] gives the rest.
    LowHalf,
    /// To get there, through a stub if need be.
    Call,
    /// The same, and the addend only says what the caller has in a register.
    CallOfSymbol,
    /// The address of its entry in the global offset table.
    Slot(Slot),
    /// A [`Slot::Address`] in an x86 operand, which is not measured from the table if it has no base register.
    SlotByOperand,
    /// An entry with the nearest multiple of 64 KB to a local target. Any other target has a [`Slot::Address`].
    Page,
}

/// What an entry of the global offset table holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Slot {
    Address,
    /// The distance of a thread-local variable from the thread's pointer.
    ThreadOffset,
    /// The two words from which `__tls_get_addr` finds a variable: its module's number, and its offset there.
    ThreadVariable,
    /// The same, for the start of this module's variables.
    ThreadModule,
}

/// How a machine links code that is position-independent, thread-local, or in another file.
#[derive(Debug)]
pub(crate) struct Linkage {
    /// The loader's relocation that adds the address at which the file is loaded.
    pub(crate) relative: u32,
    /// The one that adds a symbol's address.
    pub(crate) symbolic: u32,
    /// The one that gives a function itself, even if the executable has a stub that stands for it.
    pub(crate) jump_slot: u32,
    pub(crate) copy: u32,
    /// The one that calls a function and stores its result.
    pub(crate) indirect: Option<u32>,
    pub(crate) thread_module: u32,
    pub(crate) thread_block: u32,
    pub(crate) thread_offset: u32,
    pub(crate) thread_pointer: ThreadPointer,
    /// How far past the start of a module's thread-local variables their offsets count from.
    pub(crate) thread_block_bias: u64,
    /// `__tls_get_addr` for a static executable, where glibc has none. Its target is the start of the variables.
    pub(crate) thread_lookup: Option<(&'static str, &'static Stub)>,
    /// How far past the start of the global offset table code points, so that signed offsets reach more of it.
    pub(crate) table_bias: u64,
    /// Jumps to the address that is stored at its target.
    pub(crate) jump: &'static Stub,
    /// The same, in a shared object.
    pub(crate) shared_jump: Option<&'static Stub>,
    pub(crate) route: fn(&Call) -> Route,
    /// The contents of `.MIPS.abiflags`, for code that does or does not pass floats in a float unit.
    pub(crate) abi_flags: Option<fn(&Format, bool) -> Vec<u8>>,
}

/// Where a thread's pointer is, relative to its copy of the executable's variables (ELF Handling For Thread-Local
/// Storage, section 3).
#[derive(Clone, Copy, Debug)]
pub(crate) enum ThreadPointer {
    AtEnd,
    /// A block of this size lies between the pointer and the variables.
    BeforeControlBlock(u64),
    PastStart(u64),
}

/// A call or a jump.
pub(crate) struct Call {
    /// The `r_type`.
    pub(crate) kind: u32,
    /// The lowest bit of the target's address, if that is known to be a function.
    pub(crate) function_mode: Option<u64>,
    /// Whether the target is a weak symbol with no definition.
    pub(crate) is_to_nothing: bool,
    /// Whether the output is a shared object.
    pub(crate) is_shared: bool,
    /// The `e_flags` of the caller's object.
    pub(crate) caller_flags: u32,
    /// Those of the callee's, unless that is the linker's own code.
    pub(crate) callee_flags: Option<u32>,
    /// For a call into the first object from a later one, which is nearer to the stubs: the size of all code.
    pub(crate) span: u64,
    /// The rank of the first object's instruction set.
    pub(crate) generation: Option<u8>,
}

/// How a [`Call`] gets to its target. `mode` goes in the lowest bit of the address.
pub(crate) enum Route {
    Direct {
        mode: i64,
    },
    /// `ahead` is what the branch's addend lacks, because the CPU counts from further on.
    Through {
        stub: &'static Stub,
        mode: i64,
        ahead: i64,
    },
    /// It goes on to the next instruction, with this addend to its own address.
    Skip {
        addend: i64,
    },
}

/// A few instructions that the linker adds.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Stub {
    pub(crate) code: Code,
    /// The offset, `r_type` and addend of each reference to its target.
    pub(crate) fields: &'static [(u64, u32, i64)],
    /// ARM's mapping symbols, and their offsets.
    pub(crate) marks: &'static [(&'static str, u64)],
    /// It has a symbol with this before the target's name.
    pub(crate) prefix: Option<&'static str>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) enum Code {
    Bytes(&'static [u8]),
    /// In the machine's byte order.
    Words(&'static [u32]),
}

impl Stub {
    pub(crate) const ALIGNMENT: u64 = 4;

    pub(super) const fn new(code: Code, fields: &'static [(u64, u32, i64)]) -> Self {
        Self { code, fields, marks: &[], prefix: None }
    }

    pub(crate) fn bytes(&self, format: &Format) -> Vec<u8> {
        let mut bytes = Vec::new();
        match self.code {
            Code::Bytes(code) => bytes.extend(code),
            Code::Words(words) => words.iter().for_each(|&word| format.put(&mut bytes, 4, word.into())),
        }
        bytes
    }
}
