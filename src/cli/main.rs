//! The `cortado` command. It is the only part that prints. `docs/command-line.md` describes it for users.

mod argument_files;
mod arguments;
mod board;
mod build;
mod command_line;
mod configuration;
mod conform;
mod console;
mod debug;
mod launch;
mod modules;
mod port;
mod program;
mod role;
mod size;
mod toml_file;
mod verify;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use arguments::Command;
use clap::CommandFactory;
use cortado::{Error, Fault, java, replace_file, targets};

/// A build makes many small objects on several threads, and spends a fifth of its time in the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn execute(command: Command) -> Result<ExitCode, Error> {
    let outcome = match command {
        Command::Build(arguments) => build::build(&arguments),
        Command::Run(arguments) => return build::run(&arguments).map(ExitCode::from),
        Command::Debug(arguments) => debug::debug(arguments).map(|never| match never {}),
        Command::Why(arguments) => program::why(&arguments).and_then(|chain| print(format!("{}\n", chain.trim_end()))),
        Command::Pack(arguments) => modules::pack(&arguments),
        Command::Conform(arguments) => conform::conform(&arguments),
        Command::Targets => print(list_targets() + &board::list()?),
        Command::Board { name } => print(board::built_in(&name)?.1),
        Command::Port { name, output } => port::write(name.as_deref(), &output),
        Command::Api { output, jdk } => write_api(&output, jdk.as_deref()),
        Command::Verify(arguments) => verify::verify(&arguments),
        Command::Size(arguments) => size::size(&arguments),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "cortado", &mut script);
            print(script)
        }
    };
    outcome.map(|()| ExitCode::SUCCESS)
}

fn main() -> ExitCode {
    command_line::parse().and_then(execute).unwrap_or_else(fail)
}

fn fail(error: Error) -> ExitCode {
    let (status, error) = match error.fault() {
        Fault::Input => (1, error),
        Fault::Usage => (2, error),
        // The status of a panic.
        Fault::Compiler => (101, error.help("this is a bug in Cortado; -O0 or --disable-pass may avoid it")),
    };
    console::error(error);
    ExitCode::from(status)
}

/// Editors look for the sources beside the jar, under this name.
fn write_api(output: &Path, jdk: Option<&Path>) -> Result<(), Error> {
    let [classes, sources] = java::api_jars(&java::Jdk::find(jdk)?)?;
    let mut name = output.file_stem().unwrap_or_default().to_owned();
    name.push("-sources.jar");
    replace_file(output, &classes, false)?;
    replace_file(&output.with_file_name(name), &sources, false)
}

fn list_targets() -> String {
    let host = targets::host_name();
    let describe = |target: &targets::Entry| {
        let default = if target.name == host { " (the default)" } else { "" };
        let (cpus, aliases) = (target.cpus.join(", "), target.aliases.join(", "));
        format!("{:<16}{}{default}\n  CPUs          {cpus}\n  aliases       {aliases}\n", target.name, target.summary)
    };
    targets::TARGETS.iter().map(describe).collect()
}

/// Writes to standard output. A reader that stops early, as `head` does, is no error.
fn print(bytes: impl AsRef<[u8]>) -> Result<(), Error> {
    let mut output = io::stdout().lock();
    match output.write_all(bytes.as_ref()).and_then(|()| output.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(Error::file("write", "-".as_ref(), cause)),
        _ => Ok(()),
    }
}
