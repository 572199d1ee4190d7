//! Links C and C++ from Debian's compilers, and compares the result with GNU ld's.

mod boards;
mod executables;
mod java;
mod libraries;
mod mistakes;
mod rtos;

use std::path::Path;
use std::process::Command;
use std::{env, fs, thread};

use crate::project::{Outcome, Project, shared_cache};

#[derive(Clone, Copy)]
struct Toolchain {
    target: &'static str,
    triple: &'static str,
    /// Empty if this machine runs its code.
    emulator: &'static str,
}

const TOOLCHAINS: [Toolchain; 7] = [
    Toolchain { target: "x86_64-linux", triple: "x86_64-linux-gnu", emulator: "" },
    Toolchain { target: "i686-linux", triple: "i686-linux-gnu", emulator: "qemu-i386" },
    Toolchain { target: "armv5-linux", triple: "arm-linux-gnueabi", emulator: "qemu-arm" },
    Toolchain { target: "armv7-linux", triple: "arm-linux-gnueabihf", emulator: "qemu-arm" },
    Toolchain { target: "powerpc-linux", triple: "powerpc-linux-gnu", emulator: "qemu-ppc" },
    Toolchain { target: "mips-linux", triple: "mips-linux-gnu", emulator: "qemu-mips" },
    Toolchain { target: "mipsel-linux", triple: "mipsel-linux-gnu", emulator: "qemu-mipsel" },
];

/// A folder with the test programs, and the tools for one target.
struct Workshop {
    project: Project,
    toolchain: Toolchain,
}

fn is_slow_run() -> bool {
    env::var_os("CORTADO_SLOW").is_some()
}

/// Each runs in a thread that is named after its target, so a failure names that.
fn on(toolchains: &[Toolchain], test: impl Fn(&Workshop) + Sync) {
    thread::scope(|scope| {
        for &toolchain in toolchains {
            let test = &test;
            let thread = thread::Builder::new().name(toolchain.target.to_owned());
            thread.spawn_scoped(scope, move || test(&Workshop::new(toolchain.target))).unwrap();
        }
    });
}

impl Workshop {
    fn new(target: &str) -> Self {
        let project = Project::new(&[]);
        for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/linking/programs")).unwrap().flatten()
        {
            project.write(file.file_name().to_str().unwrap(), fs::read(file.path()).unwrap());
        }
        Self { project, toolchain: TOOLCHAINS.into_iter().find(|it| it.target == target).unwrap() }
    }

    /// Runs one of the target's tools, such as `gcc`, and gives its output. It must have nothing to warn of.
    #[track_caller]
    fn tool(&self, command: &str) -> String {
        let (name, arguments) = command.split_once(' ').unwrap();
        let triple = self.toolchain.triple;
        let mut tool = Command::new(format!("{triple}-{name}"));
        tool.args(arguments.split_whitespace()).current_dir(self.project.path(""));
        let package = if name == "g++" { "g++" } else { "gcc" };
        let suffix = if self.toolchain.emulator.is_empty() { String::new() } else { format!("-{triple}") };
        let output = tool.output().unwrap_or_else(|_| panic!("install the Debian package {package}{suffix}"));
        assert!(output.status.success() && output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// `command` is `build` or `run`, and its arguments.
    fn cortado(&self, command: &str) -> Outcome {
        self.project.cortado(&format!("{command} -q --target {}", self.toolchain.target))
    }

    /// A command in the folder, with `cortado` on its path.
    fn beside_cortado(&self, program: &str) -> Command {
        let own_folder = Path::new(env!("CARGO_BIN_EXE_cortado")).parent().unwrap();
        let mut command = Command::new(program);
        command.current_dir(self.project.path("")).env("XDG_CACHE_HOME", shared_cache());
        command.env("PATH", format!("{}:{}", own_folder.display(), env::var("PATH").unwrap()));
        command
    }

    /// Runs such a command with a time limit, since firmware that goes wrong tends to wait for ever.
    fn within_time(&self, program: &str, arguments: &str) -> Outcome {
        Outcome::of(self.beside_cortado("timeout").args(["300", program]).args(arguments.split(' ')))
    }

    /// Runs a program from the folder, whose shared libraries are there too.
    fn run(&self, program: &str) -> Outcome {
        let Toolchain { triple, emulator, .. } = self.toolchain;
        let mut command = Command::new(if emulator.is_empty() { "env" } else { emulator });
        if !emulator.is_empty() {
            command.args(["-L", &format!("/usr/{triple}"), "-E"]);
        }
        command.arg(format!("LD_LIBRARY_PATH={}", self.project.path("").display()));
        Outcome::of(command.arg(self.project.path(program)))
    }
}
