//! What to build.

use cortado_ir::DataLayout;

use crate::platform::Platform;
use crate::{Board, Collector, Foreign};

/// What to build.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The class whose `main` method starts the program, with dots in its name. A library ignores it.
    pub main_class: String,
    /// The target's word size and byte order.
    pub layout: DataLayout,
    /// The CPU's family. Only the runtime looks at it, to choose system call numbers.
    pub architecture: String,
    /// Whether C passes floats as integers.
    pub soft_float: bool,
    /// The C that the program is linked with. The build adds it by itself if the program is bound to some.
    pub foreign: Option<Foreign>,
    /// The board that the program runs on, if it is not for Linux.
    pub board: Option<Board>,
    /// Whether it runs on the tasks of an RTOS. It must then be a library, and of a board only the CPU counts.
    pub rtos: bool,
    /// Whether the application's `assert` statements run.
    pub assertions: bool,
    /// System properties, besides the standard ones.
    pub properties: Vec<(String, String)>,
    /// The garbage collector.
    pub collector: Collector,
    /// The most that the heap may grow to, in bytes.
    pub heap_limit: Option<u64>,
    /// The size of each thread's stack, in bytes.
    pub stack_size: Option<u64>,
    /// Parts of the runtime to include even if the program does not need them.
    pub with: Vec<Part>,
    /// Parts of the runtime to leave out. It is an error if the program needs one.
    pub without: Vec<Part>,
    /// Patterns for classes and resources that reflection must find, beyond those that the compiler works out.
    pub keep: Vec<String>,
    /// Charsets to include besides those that the program names.
    pub charsets: Vec<String>,
    /// Locales to include besides those that the program names, as language tags.
    pub locales: Vec<String>,
    /// Warns of all that the class library might reach and Cortado lacks, and not only what the application calls.
    pub warn_unsupported: bool,
    /// Collects, and moves objects, after this many allocations.
    pub gc_stress: Option<u32>,
    /// Checks the heap before and after every collection.
    pub gc_verify: bool,
    /// Makes code larger where that makes it faster.
    pub for_speed: bool,
    /// Runs none of the application's initialisers at build time, so that a debugger can stop in them.
    pub initialize_application_at_run_time: bool,
    /// Describes classes and variables for debuggers. This changes no code.
    pub debug_info: bool,
    /// How much the code gives up for a debugger's access to variables.
    pub variables: Variables,
}

impl Options {
    /// The defaults for a main class and a target.
    pub fn new(main_class: &str, layout: DataLayout, architecture: &str) -> Self {
        Self {
            main_class: main_class.to_owned(),
            layout,
            architecture: architecture.to_owned(),
            soft_float: false,
            foreign: None,
            board: None,
            rtos: false,
            assertions: false,
            for_speed: false,
            properties: Vec::new(),
            collector: Collector::default(),
            heap_limit: None,
            stack_size: None,
            with: Vec::new(),
            without: Vec::new(),
            keep: Vec::new(),
            charsets: Vec::new(),
            locales: Vec::new(),
            warn_unsupported: false,
            gc_stress: None,
            gc_verify: false,
            initialize_application_at_run_time: false,
            debug_info: false,
            variables: Variables::Optimized,
        }
    }

    /// Whether code that this build does not see may join the program.
    pub(crate) fn is_open(&self) -> bool {
        self.with.contains(&Part::Modules)
    }

    /// Whether the program can define classes while it runs.
    pub(crate) fn loads_classes(&self) -> bool {
        self.with.contains(&Part::Interpreter) || self.with.contains(&Part::Jit)
    }

    /// Whether it has the loader and is built for size. Its image then leaves out what the loader can do without.
    pub(crate) fn has_lean_loader(&self) -> bool {
        self.loads_classes() && !self.is_open() && !self.for_speed && self.variables == Variables::Optimized
    }

    pub(crate) fn platform(&self) -> Platform {
        match self.board {
            _ if self.rtos => Platform::Rtos,
            Some(_) => Platform::Board,
            None => Platform::Linux,
        }
    }

    /// The heap's limit in bytes: the one asked for, as far as the target allows, or the target's default.
    pub(crate) fn heap_bytes(&self) -> u64 {
        let (default, largest) =
            if self.layout.word_bytes() == 8 { (4 << 30, 15 << 30) } else { (512 << 20, 2047 << 20) };
        let default = match self.platform() {
            Platform::Linux => default,
            Platform::Board => largest,
            Platform::Rtos => 64 << 10,
        };
        self.heap_limit.filter(|&bytes| bytes > 0).map_or(default, |bytes| bytes.min(largest))
    }
}

/// What a debugger can do with variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Variables {
    /// It can read those that the optimiser happens to keep.
    Optimized,
    /// It can read them all, because each is in its method's frame throughout its scope.
    Readable,
    /// It can also set those of the application, and every field of the application's classes has memory.
    Settable,
}

/// A part of the runtime that a build can ask for or leave out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Part {
    /// Starting threads, with the atomic instructions, fences and polls that they need.
    Threads,
    /// Finding classes and members by name.
    Reflection,
    /// The names and lines of frames. A program has it unless it is left out.
    StackTraces,
    /// A log of collections. A program has it only if it is asked for.
    GcLog,
    /// The Java Native Interface.
    Jni,
    /// Loading modules. A program has it only if it is asked for, and is then a [`Base`](crate::Base).
    Modules,
    /// Defining classes at run time. A program has it only if it is asked for. They can use what [`Options::keep`] names.
    Interpreter,
    /// Compiling those classes to machine code. It includes the interpreter.
    Jit,
    /// Leaving tests for null to faults, in code for Linux that is built for speed. A program has it only if it is asked for.
    NullTraps,
}

impl Part {
    /// Every part.
    pub const ALL: &[Self] = &[
        Self::Threads,
        Self::Reflection,
        Self::StackTraces,
        Self::GcLog,
        Self::Jni,
        Self::Modules,
        Self::Interpreter,
        Self::Jit,
        Self::NullTraps,
    ];

    /// Its name on the command line and in the runtime.
    pub fn name(self) -> &'static str {
        match self {
            Self::Threads => "threads",
            Self::Reflection => "reflection",
            Self::StackTraces => "stack-traces",
            Self::GcLog => "gc-log",
            Self::Jni => "jni",
            Self::Modules => "modules",
            Self::Interpreter => "interpreter",
            Self::Jit => "jit",
            Self::NullTraps => "null-traps",
        }
    }
}
