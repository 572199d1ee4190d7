//! The commands and their options. Comments on them are the text of `--help`.

use std::ffi::OsString;
use std::hash::{Hash, Hasher};
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, ValueEnum, ValueHint};
use cortado::java::{Collector, PORTS, Part};

const EXAMPLES: &str = "\
Examples:
  cortado run Hello.java
  cortado run --target powerpc-linux -cp lib/xz.jar Update.java -- firmware.xz
  cortado build -Os -s app.jar -o app
  cortado why java.lang.String.hashCode app.jar
  cortado size app --html app.html";

const BUILD_EXAMPLES: &str = "\
Examples:
  cortado build src -cp 'lib/*' -o app
  cortado build --target armv7-linux -Os -s app.jar -o app
  cortado build --board lm3s6965evb -Os --emit bin Blink.java -o blink.bin
  cortado build Sum.java sum.o -lz -o sum
  cortado build --emit asm Hello.java

Every option can also be set in cortado.toml, under its long name.";

const RUN_EXAMPLES: &str = "\
Examples:
  cortado run app.jar -- --verbose input.txt
  cortado run --target mips-linux -ea Test.java";

const DEBUG_EXAMPLES: &str = "\
Examples:
  cortado debug src -- input.txt
  cortado debug --target armv7-linux app.jar --sources ../app/src --ex 'break Meter.java:10' --ex continue";

/// Compiles Java ahead of time into small static executables.
#[derive(Parser)]
#[command(name = "cortado", version, after_help = EXAMPLES, args_override_self = true)]
pub(crate) enum Command {
    /// Compile and link
    #[command(after_help = BUILD_EXAMPLES)]
    Build(Build),
    /// Build, then run: under QEMU if the target is another CPU
    #[command(after_help = RUN_EXAMPLES)]
    Run(Run),
    /// Build for debugging, then start gdb at `main`: with QEMU if the target is another CPU
    #[command(after_help = DEBUG_EXAMPLES, mut_arg("level", |level| level.default_value("0")))]
    Debug(Debugging),
    /// Show the shortest chain from `main` that keeps a class or method
    #[command(after_help = "Example:\n  cortado why java.util.regex.Pattern app.jar")]
    Why(Why),
    /// Check that every class is well formed and type-safe, and write nothing
    #[command(after_help = "Example:\n  cortado verify -cp 'lib/*' app.jar")]
    Verify(Verify),
    /// Show the ROM and RAM of an executable by part, package, class and method
    #[command(after_help = "Example:\n  cortado build app.jar -o app && cortado size app --html app.html")]
    Size(Size),
    /// Write the flash image of a board: a base, and modules for it
    #[command(after_help = "Example:\n  cortado pack base wash.mod dry.mod -o flash.bin")]
    Pack(Pack),
    /// List the targets, their CPUs, and the boards
    Targets,
    /// Print the file of a built-in board, to start one of your own from
    #[command(
        after_help = "Example:\n  cortado board lm3s6965evb > mine.toml && cortado run --board mine.toml Hello.java"
    )]
    Board {
        /// The board
        name: String,
    },
    /// Write the C header of the layer that --rtos builds for, and the source of a port of it
    #[command(after_help = "Example:\n  cortado port freertos -o build")]
    Port {
        /// The port [default: none, to write one of your own]
        #[arg(value_parser = PossibleValuesParser::new(PORTS.iter().map(|port| port.0)))]
        name: Option<String>,
        /// The folder to write to
        #[arg(short, long, value_name = "DIR", default_value = ".")]
        output: PathBuf,
    },
    /// Write the jar of cortado.hardware and the other packages of the API, for an editor or a build tool
    Api {
        /// The jar of classes. That of their sources goes beside it
        #[arg(short, long, value_name = "OUT", default_value = "cortado-api.jar")]
        output: PathBuf,
        /// The JDK to use [default: JAVA_HOME, or that of javac on the PATH]
        #[arg(long, value_name = "DIR")]
        jdk: Option<PathBuf>,
    },
    /// Test a back end: run random programs as machine code and in the IR's interpreter
    Conform(Conform),
    /// Print the script that completes these commands in a shell
    #[command(after_help = "Example:\n  cortado completions bash > ~/.local/share/bash-completion/completions/cortado")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub(crate) struct Conform {
    /// Cases to check in place of random ones, such as an earlier run has saved
    #[arg(value_name = "CASE.cir", conflicts_with_all = ["cases", "seed", "output", "coverage"])]
    pub(crate) files: Vec<PathBuf>,
    /// The system to test [default: this one]
    #[arg(long)]
    pub(crate) target: Option<String>,
    /// The CPU model to test [default: the target's first]
    #[arg(long)]
    pub(crate) cpu: Option<String>,
    /// Use no float unit, and pass floats as integers
    #[arg(long)]
    pub(crate) soft_float: bool,
    /// Test position-independent code
    #[arg(long)]
    pub(crate) pic: bool,
    /// How many programs to make
    #[arg(long, value_name = "N", default_value_t = 2000, value_parser = clap::value_parser!(u32).range(1..))]
    pub(crate) cases: u32,
    /// The number that the programs follow from [default: a new one]
    #[arg(long, value_name = "S")]
    pub(crate) seed: Option<u64>,
    /// The file to save a failing case in [default: TARGET-SEED.cir]
    #[arg(short, long, value_name = "OUT")]
    pub(crate) output: Option<PathBuf>,
    /// Name the operations and instructions that were covered, not only those that were missed
    #[arg(long)]
    pub(crate) coverage: bool,
}

#[derive(Args)]
pub(crate) struct Build {
    /// The file to write, or - for standard output [default: a.out, a.bin and so on, or - for a listing]
    #[arg(short, long, value_name = "OUT")]
    pub(crate) output: Option<PathBuf>,
    /// What to write
    #[arg(long, value_name = "KIND", default_value = "exe")]
    pub(crate) emit: Emit,
    /// The executable that is to load a module. It was built --with modules
    #[arg(long, value_name = "FILE")]
    pub(crate) base: Option<PathBuf>,
    /// Also write a link map: the address and size of everything in the output
    #[arg(long, value_name = "FILE")]
    pub(crate) map: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) program: Program,
}

#[derive(Args)]
pub(crate) struct Pack {
    /// An executable that was built --with modules, for a board
    pub(crate) base: PathBuf,
    /// Modules that were built for it
    #[arg(value_name = "MODULE")]
    pub(crate) modules: Vec<PathBuf>,
    /// The file to write: raw bytes, unless its name ends in .hex, .srec or .elf
    #[arg(short, long, value_name = "OUT", default_value = "flash.bin")]
    pub(crate) output: PathBuf,
}

#[derive(Args)]
pub(crate) struct Run {
    #[command(flatten)]
    pub(crate) program: Program,
    /// The program's arguments
    #[arg(last = true, value_name = "ARGS", help_heading = None)]
    pub(crate) arguments: Vec<OsString>,
}

#[derive(Args)]
pub(crate) struct Debugging {
    /// The gdb to start [default: gdb, or gdb-multiarch for another CPU]
    #[arg(long, value_name = "PROGRAM", value_hint = ValueHint::CommandName)]
    pub(crate) gdb: Option<PathBuf>,
    /// A gdb command to run once the program has stopped at `main`
    #[arg(long = "ex", value_name = "COMMAND")]
    pub(crate) commands: Vec<String>,
    /// One more folder or jar in which to look for sources
    #[arg(long, value_name = "PATH")]
    pub(crate) sources: Vec<PathBuf>,
    #[command(flatten)]
    pub(crate) program: Program,
    /// The program's arguments
    #[arg(last = true, value_name = "ARGS", help_heading = None)]
    pub(crate) arguments: Vec<OsString>,
}

#[derive(Args)]
pub(crate) struct Why {
    /// A class or method, such as java.lang.String.hashCode
    pub(crate) name: String,
    #[command(flatten)]
    pub(crate) program: Program,
}

#[derive(Args)]
pub(crate) struct Verify {
    /// Class files, jars, folders, or a JDK's lib/modules
    #[arg(value_name = "INPUT", required = true)]
    pub(crate) inputs: Vec<PathBuf>,
    /// The jars and folders of the classes that they refer to [also: -cp]
    #[arg(long, aliases = ["classpath", "cp"], value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub(crate) class_path: Option<OsString>,
    /// The JDK to use [default: JAVA_HOME, or that of javac on the PATH]
    #[arg(long, value_name = "DIR")]
    pub(crate) jdk: Option<PathBuf>,
    /// Fail if a class that verification needs cannot be loaded [also: -Werror]
    #[arg(long)]
    pub(crate) deny_warnings: bool,
}

#[derive(Args)]
pub(crate) struct Size {
    /// An executable or a module that was built without -s
    pub(crate) file: PathBuf,
    /// Also write a treemap, as one web page that needs no other file
    #[arg(long, value_name = "OUT")]
    pub(crate) html: Option<PathBuf>,
    /// How many packages, classes and methods to list, or 0 for all
    #[arg(long, value_name = "N", default_value_t = 20)]
    pub(crate) top: u32,
}

/// What to compile, and how. Its hash is part of the key under which a build is cached.
#[derive(Args, Hash)]
pub(crate) struct Program {
    /// Sources, class files, jars and folders of sources or classes, or .cir files of text IR; and .o, .a and .so files
    #[arg(value_name = "INPUT", required_unless_present = "main")]
    pub(crate) inputs: Vec<PathBuf>,
    /// Compile for bare metal: a built-in board, or the .toml file of one
    #[arg(long, value_name = "BOARD", conflicts_with_all = ["target", "cpu"])]
    pub(crate) board: Option<PathBuf>,
    /// The system to compile for [default: this one]
    #[arg(long)]
    pub(crate) target: Option<String>,
    /// The CPU model to compile for [default: the target's first]
    #[arg(long)]
    pub(crate) cpu: Option<String>,
    /// Use no float unit, and pass floats as integers
    #[arg(long)]
    pub(crate) soft_float: bool,
    /// Make position-independent code, so that an object can go into a shared library or a PIE
    #[arg(long, conflicts_with = "board")]
    pub(crate) pic: bool,
    /// What to optimise for
    #[arg(short = 'O', long = "opt-level", value_name = "LEVEL", default_value = "2")]
    pub(crate) level: Level,
    /// Add debug information: lines, frames, classes and variables
    #[arg(short = 'g', long)]
    pub(crate) debug_info: bool,
    /// Leave out symbols and debug information
    #[arg(short = 's', long)]
    pub(crate) strip: bool,
    #[command(flatten)]
    pub(crate) java: Java,
    #[command(flatten)]
    pub(crate) linking: Linking,
    #[command(flatten)]
    pub(crate) session: Session,
    #[command(flatten)]
    pub(crate) inspection: Inspection,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Settings and messages")]
pub(crate) struct Session {
    /// Read options from this file [default: cortado.toml, if it exists]
    #[arg(long, value_name = "FILE")]
    pub(crate) config: Option<PathBuf>,
    /// Read no file of options
    #[arg(long, conflicts_with = "config")]
    pub(crate) no_config: bool,
    /// Build even if the cache has the result, and do not keep it there
    #[arg(long)]
    pub(crate) no_cache: bool,
    /// Show no progress and no summary
    #[arg(short, long)]
    pub(crate) quiet: bool,
    /// Show no warnings
    #[arg(short = 'w', long)]
    pub(crate) no_warnings: bool,
    /// Fail if there is a warning [also: -Werror]
    #[arg(long)]
    pub(crate) deny_warnings: bool,
}

/// None of these changes what is built, so `run` finds in the cache what `build --quiet` has left.
impl Hash for Session {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

#[derive(Args, Hash)]
#[command(next_help_heading = "Java")]
pub(crate) struct Java {
    /// More jars and folders of classes, separated by colons; lib/* means the jars in lib [also: -cp]
    #[arg(long, aliases = ["classpath", "cp"], value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub(crate) class_path: Option<OsString>,
    /// The class that starts the program [default: the manifest's, or the only one]
    #[arg(long, value_name = "CLASS")]
    pub(crate) main: Option<String>,
    /// Run the application's assert statements [also: -ea]
    #[arg(long)]
    pub(crate) enable_assertions: bool,
    /// Set a system property
    #[arg(short = 'D', long, value_name = "KEY=VALUE", value_parser = property)]
    pub(crate) properties: Vec<(String, String)>,
    /// The encoding of the sources, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "NAME")]
    pub(crate) encoding: Option<String>,
    /// The JDK to use [default: JAVA_HOME, or that of javac on the PATH]
    #[arg(long, value_name = "DIR")]
    pub(crate) jdk: Option<PathBuf>,
    /// The most that the heap may grow to, such as 64m [also: -Xmx]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    pub(crate) heap: Option<u64>,
    /// The size of each thread's stack, such as 512k [also: -Xss]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    pub(crate) stack: Option<u64>,
    /// Build a library that runs on the tasks of an RTOS, through the functions of `cortado port`
    #[arg(long)]
    pub(crate) rtos: bool,
    /// The garbage collector [default: generational, or compact on a board or an RTOS]
    #[arg(long, value_name = "KIND", value_parser = one_of(Collector::ALL, Collector::name))]
    pub(crate) gc: Option<Collector>,
    /// Include these parts of the runtime, even if the program does not need them
    #[arg(long, value_name = "PART", value_delimiter = ',', value_parser = one_of(Part::ALL, Part::name))]
    pub(crate) with: Vec<Part>,
    /// Leave out these parts of the runtime; it is an error if the program needs one
    #[arg(long, value_name = "PART", value_delimiter = ',', value_parser = one_of(Part::ALL, Part::name))]
    pub(crate) without: Vec<Part>,
    /// Keep these classes or resources whole for reflection and for loaded code, such as com.acme.**
    #[arg(long, value_name = "PATTERN", value_delimiter = ',')]
    pub(crate) keep: Vec<String>,
    /// Have the JIT compile a method only after N calls and turns of its loops [default: 0]
    #[arg(long, value_name = "N")]
    pub(crate) jit_after: Option<u32>,
    /// Keep these methods interpreted, such as com.acme.Parser.*
    #[arg(long, value_name = "PATTERN", value_delimiter = ',')]
    pub(crate) jit_exclude: Vec<String>,
    /// The most memory that the JIT's code may take [default: 16m, or 16k on a board or an RTOS]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    pub(crate) code_cache: Option<u64>,
    /// Include these charsets, besides those that the program names
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub(crate) charsets: Vec<String>,
    /// Include these locales, besides those that the program names
    #[arg(long, value_name = "TAG", value_delimiter = ',')]
    pub(crate) locales: Vec<String>,
    /// Warn of every unsupported part of the JDK that the program might reach
    #[arg(long)]
    pub(crate) warn_unsupported: bool,
}

#[derive(Args, Hash)]
#[command(next_help_heading = "Linking with C")]
pub(crate) struct Linking {
    /// Link with libNAME.a or libNAME.so
    #[arg(short = 'l', long = "library", value_name = "NAME")]
    pub(crate) libraries: Vec<String>,
    /// Look for those in this folder first
    #[arg(short = 'L', long, value_name = "DIR")]
    pub(crate) library_path: Vec<PathBuf>,
    /// The root of the target's file system [default: where Debian's packages put its libraries]
    #[arg(long, value_name = "DIR")]
    pub(crate) sysroot: Option<PathBuf>,
    /// Use no shared object [also: -static]
    #[arg(long = "static", overrides_with = "dynamic")]
    pub(crate) is_static: bool,
    /// Use the target's shared C library, as a program must to load other libraries
    #[arg(long, overrides_with = "is_static")]
    pub(crate) dynamic: bool,
    /// A folder of the target in which the loader looks for shared objects; $ORIGIN is the output's own
    #[arg(long, value_name = "FOLDER")]
    pub(crate) rpath: Vec<String>,
    /// The name by which programs will look for a shared library
    #[arg(long, value_name = "NAME")]
    pub(crate) soname: Option<String>,
}

#[derive(Args, Hash)]
#[command(next_help_heading = "Inspecting the compiler")]
pub(crate) struct Inspection {
    /// Print functions after these passes
    #[arg(long, value_name = "PASS", value_delimiter = ',')]
    pub(crate) dump_after: Vec<String>,
    /// Print only the functions whose names contain this
    #[arg(long, value_name = "TEXT", requires = "dump_after")]
    pub(crate) dump_filter: Option<String>,
    /// Leave out these optional passes
    #[arg(long, value_name = "PASS", value_delimiter = ',')]
    pub(crate) disable_pass: Vec<String>,
    /// Print the time that each phase and pass takes
    #[arg(long)]
    pub(crate) time_passes: bool,
    /// Check the IR after every pass, and every register allocation
    #[arg(long)]
    pub(crate) verify_ir: bool,
    /// Make the program collect garbage, and move its objects, every N allocations
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub(crate) gc_stress: Option<u32>,
    /// Make the program check its heap before and after every collection
    #[arg(long)]
    pub(crate) gc_verify: bool,
}

#[derive(Clone, Copy, PartialEq, Hash, ValueEnum)]
pub(crate) enum Level {
    /// Nothing
    #[value(name = "0")]
    None,
    /// Speed
    #[value(name = "2", aliases = ["1", "3"])]
    Speed,
    /// Size
    #[value(name = "s", alias = "z")]
    Size,
}

#[derive(Clone, Copy, PartialEq, Hash, ValueEnum)]
pub(crate) enum Emit {
    /// An executable
    Exe,
    /// The raw bytes of a board's ROM
    Bin,
    /// The same, as Intel's hexadecimal records
    Hex,
    /// The same, as Motorola's S-records
    Srec,
    /// A relocatable object
    Obj,
    /// An archive (.a) of that and the C inputs
    Staticlib,
    /// A shared object (.so)
    Sharedlib,
    /// The C header of a library
    Header,
    /// A module (.mod) that the program named by --base can load
    Module,
    /// A listing of the machine code
    Asm,
    /// The optimised IR, as text
    Ir,
}

/// A parser that takes the names of these values.
fn one_of<T: Copy + Send + Sync>(all: &'static [T], name: fn(T) -> &'static str) -> impl TypedValueParser<Value = T> {
    let named = move |given: String| *all.iter().find(|&&value| name(value) == given).expect("it is a possible value");
    PossibleValuesParser::new(all.iter().map(|&value| name(value))).map(named)
}

fn property(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=').unwrap_or((text, "")) {
        ("", _) => Err("the property has no name"),
        (key, value) => Ok((key.to_owned(), value.to_owned())),
    }
}

pub(crate) fn size(text: &str) -> Result<u64, &'static str> {
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit = match &*text[number.len()..].to_ascii_lowercase() {
        "" | "b" => Some(1),
        "k" | "kb" | "kib" => Some(1 << 10),
        "m" | "mb" | "mib" => Some(1 << 20),
        "g" | "gb" | "gib" => Some(1 << 30),
        _ => None,
    };
    let bytes = number.trim_end().parse::<u64>().ok().zip(unit).and_then(|(number, unit)| number.checked_mul(unit));
    bytes.filter(|&bytes| bytes > 0).ok_or("expected a size above zero, such as 4096, 16k, 64m or 1g")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_has_every_command_and_option() {
        let manual = include_str!("../../docs/command-line.md");
        let has = |words: String| manual.contains(&format!("`{words}`")) || manual.contains(&format!("`{words} "));
        for command in <Command as clap::CommandFactory>::command().get_subcommands() {
            assert!(has(format!("cortado {}", command.get_name())), "docs/command-line.md lacks {command}");
            for flag in command.get_arguments().filter_map(clap::Arg::get_long) {
                assert!(has(format!("--{flag}")), "docs/command-line.md lacks --{flag}");
            }
        }
    }

    #[test]
    fn sizes_have_binary_units_in_either_case() {
        assert_eq!(["4096", "3 MiB", "2G"].map(size), [4096, 3 << 20, 2 << 30].map(Ok));
        assert_eq!(["64k", "64K", "64KB"].map(size), [Ok(64 << 10); 3]);
        for text in ["", "k", "0", "-1", "1.5m", "3 0k", "7é", "99999999999999999g"] {
            assert!(size(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_property_is_split_at_its_first_equals_sign() {
        assert_eq!(property("a=b=c"), Ok(("a".to_owned(), "b=c".to_owned())));
        assert_eq!(property("flag"), Ok(("flag".to_owned(), String::new())));
    }
}
