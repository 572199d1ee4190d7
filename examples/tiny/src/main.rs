//! Compiles a tiny language to a Linux executable for any of Cortado's targets. `docs/toolkit.md` is the guide.

mod lexer;
mod translate;

use std::path::Path;
use std::process::ExitCode;

use cortado::toolkit::{self, Emit, Options};
use cortado::{Error, Fault, ir, replace_file, targets};

const USAGE: &str = "usage: tiny [-O] SOURCE OUTPUT [TARGET]";

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let (level, arguments) = match &arguments[..] {
        [flag, rest @ ..] if flag == "-O" => (ir::Level::Speed, rest),
        all => (ir::Level::None, all),
    };
    let outcome = match arguments {
        [source, output] => compile(source.as_ref(), output.as_ref(), &targets::host_name(), level),
        [source, output, target] => compile(source.as_ref(), output.as_ref(), &target.to_string_lossy(), level),
        _ => Err(Error::new(Fault::Usage, USAGE)),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::FAILURE
}

fn compile(source: &Path, output: &Path, target: &str, level: ir::Level) -> Result<(), Error> {
    let target = targets::find(target, None)?;
    let description = target.description();
    let text = std::fs::read_to_string(source).map_err(|cause| Error::file("read", source, cause))?;
    let file = source.to_string_lossy();

    let runtime = include_str!("runtime.cir")
        .replace("WRITE", &description.system_calls.write.to_string())
        .replace("EXIT", &description.system_calls.exit.to_string());
    let mut module = ir::Module::parse(&runtime, description.layout)?;
    translate::program(&mut module, &file, &text)
        .map_err(|mistake| Error::new(Fault::Input, format!("{file}:{}: {}", mistake.line, mistake.message)))?;

    let mut options = Options::default();
    options.passes.level = level;
    options.debug_info = true;
    let executable = toolkit::build(module, &*target, Emit::Executable, &options)?;
    replace_file(output, &executable.bytes, true)
}
