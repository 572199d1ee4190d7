//! A target: a CPU with its calling convention and operating system.

use cortado_ir::DataLayout;

use crate::codegen::Job;
use crate::{CallFrame, Capabilities, CompiledFunction, Error, Signals};

/// Generates code for one CPU.
pub trait Target: Send + Sync {
    /// The facts that other tools need.
    fn description(&self) -> &Description;

    /// The optional operations that its selector takes. The others are rewritten first.
    fn capabilities(&self) -> Capabilities;

    /// The same CPU with its float unit unused, and the calling convention that passes floats as integers.
    fn with_soft_float(&self) -> Result<Box<dyn Target>, Error> {
        Err(Error::NoSoftFloat { target: self.description().name })
    }

    /// The same CPU, forming every address from the program counter, if the back end can. [`compile`](crate::compile)
    /// uses it for [position-independent](crate::Options::position_independent) code.
    fn position_independent(&self) -> Option<Box<dyn Target>> {
        None
    }

    /// How many bytes a direct call reaches, if a linker cannot help it further. In a module with more code than
    /// that, each call goes through its callee's address.
    fn call_reach(&self) -> Option<u32> {
        None
    }

    /// How Linux delivers a signal. Without that, no test for null is left to a fault.
    fn signals(&self) -> Option<Signals> {
        None
    }

    /// Every instruction that it can emit for its CPU. The conformance suite names those that a run misses, and those
    /// that are emitted without being listed here.
    fn mnemonics(&self) -> Vec<String> {
        Vec::new()
    }

    /// Compiles one function. A target that is a [`Backend`](crate::codegen::Backend) does so with `job.run(self)`.
    fn compile(&self, job: &Job) -> Result<CompiledFunction, Error>;
}

/// What linkers, debuggers and runtimes need to know of a target.
#[derive(Clone, Debug)]
pub struct Description {
    /// Such as `powerpc-linux`.
    pub name: &'static str,
    /// The CPU model that the code is for, such as `750`.
    pub cpu: &'static str,
    /// The instruction set, spelled as in [`std::env::consts::ARCH`].
    pub architecture: &'static str,
    /// The word size and byte order that a module must have.
    pub layout: DataLayout,
    /// ELF's `e_machine`, which says how to read [`Relocation::kind`](crate::Relocation::kind).
    pub elf_machine: u16,
    /// ELF's `e_flags`.
    pub elf_flags: u32,
    /// The tags and values of the build attributes that ARM's tools want. Other CPUs have none.
    pub build_attributes: Vec<[u8; 2]>,
    /// The kind of relocation that fills a word with an address.
    pub pointer_relocation: u32,
    /// The kind of relocation that fills 32 bits with the distance from themselves to an address.
    pub relative_relocation: u32,
    /// The state that call-frame rules start from.
    pub call_frame: CallFrame,
    /// The length of a register block, in words. See [`Frame`](crate::Frame).
    pub register_block_words: u8,
    /// The numbers for `cortado_syscall`.
    pub system_calls: SystemCalls,
    /// The QEMU program and arguments that run an executable, whose path comes after them.
    pub emulator: Vec<&'static str>,
}

/// The numbers of the few Linux system calls that nearly every program needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SystemCalls {
    /// `read(descriptor, address, length)`.
    pub read: u32,
    /// `write(descriptor, address, length)`.
    pub write: u32,
    /// `exit_group(status)`.
    pub exit: u32,
}

impl Description {
    /// Whether this machine runs the target's executables without an emulator.
    pub fn is_native(&self) -> bool {
        use std::env::consts::{ARCH, OS};
        OS == "linux" && (ARCH == self.architecture || (ARCH, self.architecture) == ("x86_64", "x86"))
    }
}
