//! The routines that a program needs on a CPU with no operating system, and that the IR cannot express.
//!
//! The program runs in the CPU's most privileged mode. Every interrupt and fault calls the one function
//! `cortado_trap(cause, pc)`, with interrupts masked, on the stack that reset started with.

use cortado_ir::Symbol;

/// A routine for bare metal. Its arguments and results are words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BareStub {
    /// `cortado_vectors` is what the CPU or its loader expects at the start of ROM. It leads to the next two.
    Vectors {
        /// How many interrupts have a vector each, on a CPU that gives them one.
        lines: u16,
    },
    /// `_start` masks interrupts, readies the float unit, takes the boot stack and calls `cortado_main`.
    Reset,
    /// `cortado_trap_entry` saves what a call may change, calls `cortado_trap` on the boot stack, and goes back.
    ///
    /// The cause is the vector's number, or on MIPS the Cause register. Only an interrupt may be returned from.
    TrapEntry,
    /// `cortado_mask_interrupts()` gives 1 if they were not masked before, and otherwise 0.
    Mask,
    /// `cortado_unmask_interrupts()`.
    Unmask,
    /// `cortado_idle()` is called with interrupts masked. It unmasks them and sleeps, with no gap in which one
    /// could be missed, and returns once one has been handled.
    Idle,
    /// `cortado_device_fence()` completes earlier accesses to devices before any later one.
    DeviceFence,
    /// `cortado_read_special_N()` gives the control register that the CPU's manual numbers `N`.
    ReadSpecial(u16),
    /// `cortado_write_special_N(value)`.
    WriteSpecial(u16),
    /// `cortado_read_port_N(port)` reads `N` bytes from x86's I/O space, and extends them with zeros.
    ReadPort(u16),
    /// `cortado_write_port_N(port, value)`.
    WritePort(u16),
    /// `cortado_semihost(operation, argument)` asks a debugger or an emulator for a service.
    Semihost,
}

impl BareStub {
    /// The stub that a module gets by declaring this name. The first three come with `cortado_main`.
    pub(crate) fn named(name: &str) -> Option<Self> {
        let name = name.strip_prefix("cortado_")?;
        let numbered = || {
            let (stem, number) = name.rsplit_once('_')?;
            let stub = match stem {
                "read_special" => Self::ReadSpecial,
                "write_special" => Self::WriteSpecial,
                "read_port" => Self::ReadPort,
                "write_port" => Self::WritePort,
                _ => return None,
            };
            number.parse().ok().map(stub)
        };
        match name {
            "mask_interrupts" => Some(Self::Mask),
            "unmask_interrupts" => Some(Self::Unmask),
            "idle" => Some(Self::Idle),
            "device_fence" => Some(Self::DeviceFence),
            "semihost" => Some(Self::Semihost),
            _ => numbered(),
        }
    }
}

/// What the stubs refer to.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct BareSymbols {
    /// `cortado_main`, which never returns.
    pub main: Symbol,
    /// `cortado_trap`.
    pub trap: Symbol,
    /// [`BareStub::Vectors`].
    pub vectors: Symbol,
    /// [`BareStub::Reset`].
    pub reset: Symbol,
    /// [`BareStub::TrapEntry`].
    pub trap_entry: Symbol,
    /// `cortado_ram_end`, a multiple of 16. The boot stack grows down from it.
    pub stack_top: Symbol,
    /// `cortado_rom_end`, where the image ends.
    pub image_end: Symbol,
}
