//! What the runtime is told of a board.

use std::collections::BTreeMap;
use std::ops::Range;

/// A machine with no operating system.
#[derive(Clone, Debug, Default, Hash)]
#[non_exhaustive]
pub struct Board {
    /// What the program and error messages call it.
    pub name: String,
    /// Its CPU model.
    pub cpu: String,
    /// The size of the RAM that holds the program's data.
    pub ram_bytes: u64,
    /// Its other regions of RAM.
    pub spare_ram: Vec<Range<u64>>,
    /// How many lines its interrupt controller has.
    pub interrupt_lines: u16,
    /// Its devices, under the [roles](Driver::ROLES) that they have.
    pub drivers: BTreeMap<String, Driver>,
    /// Whether the console leads to `cortado run`, which wants the streams marked, and the exit status.
    pub hosted: bool,
    /// The arguments of `main`.
    pub arguments: Vec<String>,
}

/// The class that runs a device.
#[derive(Clone, Debug, Default, Hash)]
#[non_exhaustive]
pub struct Driver {
    /// Its name, with dots.
    pub class: String,
    /// What its constructor reads.
    pub settings: BTreeMap<String, i64>,
}

impl Board {
    /// The default size of the main thread's stack.
    pub fn main_stack_bytes(&self) -> u64 {
        (self.ram_bytes / 16).clamp(512, 1 << 20)
    }

    /// The same for other threads.
    pub(crate) fn thread_stack_bytes(&self) -> u64 {
        (self.ram_bytes / 32).clamp(512, 32 << 10)
    }
}

impl Driver {
    /// Each role, and the interface of `cortado.hardware` that its driver implements. Only the first two are required.
    pub const ROLES: [(&str, &str); 4] =
        [("console", "Console"), ("timer", "Timer"), ("interrupts", "InterruptController"), ("power", "Power")];
}
