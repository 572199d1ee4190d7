//! The commands that generate code: `build` and `run`.

use std::convert::Infallible;
use std::hash::Hash;
use std::path::Path;
use std::time::{Duration, Instant};
use std::{env, fs};

use cortado::targets::Target;
use cortado::{CacheEntry, Error, Fault, Parts, ir, java, replace_file, toolkit};

use crate::arguments::{Build, Emit, Level, Program, Run};
use crate::console::{self, Progress};
use crate::launch::Launcher;
use crate::program::Opened;
use crate::{print, program, size};

const STANDARD_OUTPUT: &str = "-";

/// What a build gives, whether it has just been done or was found in the cache.
pub(crate) struct Product {
    bytes: Vec<u8>,
    warnings: Vec<String>,
}

pub(crate) fn build(Build { output, emit, program }: &Build) -> Result<(), Error> {
    let start = Instant::now();
    let (kind, default_output) = match emit {
        Emit::Exe => (toolkit::Emit::Executable, "a.out"),
        Emit::Obj => (toolkit::Emit::Object, "a.o"),
        Emit::Asm => (toolkit::Emit::Assembly, STANDARD_OUTPUT),
        Emit::Ir => (toolkit::Emit::Ir, STANDARD_OUTPUT),
    };
    let output = output.as_deref().unwrap_or(Path::new(default_output));
    protect_inputs(output, program)?;
    let target = program::target(program)?;
    let opened = Opened::new(program, target.description(), Some(output))?;
    let bytes = produce(&opened, program, &*target, kind)?.accept(program, true)?;
    if output == STANDARD_OUTPUT {
        return print(bytes);
    }
    replace_file(output, &bytes, *emit == Emit::Exe)?;
    if let Some(totals) = size::summary(&bytes).filter(|_| !program.session.quiet) {
        let (target, seconds) = (target.description().name, start.elapsed().as_secs_f32());
        console::show(&format!("built `{}` for {target} in {seconds:.1} s: {totals}", output.display()));
    }
    Ok(())
}

/// Returns only on failure: otherwise the process becomes the program.
pub(crate) fn run(Run { program, arguments }: &Run) -> Result<Infallible, Error> {
    let target = program::target(program)?;
    let launcher = Launcher::find(target.description())?;
    let opened = Opened::new(program, target.description(), None)?;
    let executable = produce(&opened, program, &*target, toolkit::Emit::Executable)?;
    // A script that reads standard error expects only the program there, as it would from `java`.
    launcher.launch(&executable.accept(program, console::is_watched())?, arguments)
}

fn protect_inputs(output: &Path, program: &Program) -> Result<(), Error> {
    let Ok(existing) = output.canonicalize() else { return Ok(()) };
    let fault = if program.inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == existing)) {
        "is also an input"
    } else if ["java", "class", "jar"].iter().any(|kind| existing.extension() == Some(kind.as_ref())) {
        "would replace a Java file"
    } else {
        return Ok(());
    };
    Err(Error::new(Fault::Usage, format!("the output `{}` {fault}", output.display())))
}

pub(crate) fn produce(
    opened: &Opened,
    program: &Program,
    target: &dyn Target,
    emit: toolkit::Emit,
) -> Result<Product, Error> {
    let is_inspected = program.inspection.time_passes || !program.inspection.dump_after.is_empty();
    let fingerprint = || opened.fingerprint().filter(|_| !program.session.no_cache && !is_inspected);
    let Some((inputs, compiler)) = fingerprint().zip(compiler_identity()) else {
        return compile(opened, program, target, emit);
    };
    let entry = CacheEntry::new("build", (compiler, program, format!("{emit:?}"), inputs));
    if let Some(product) = entry.load().and_then(Product::from_parts) {
        return Ok(product);
    }
    let product = compile(opened, program, target, emit)?;
    // A file that was saved during the build may or may not be in the result.
    if fingerprint() == Some(inputs) {
        entry.store(&product.to_parts());
    }
    Ok(product)
}

fn compiler_identity() -> Option<impl Hash> {
    env::current_exe().and_then(fs::metadata).ok().map(|file| java::stamp(&file))
}

fn compile(opened: &Opened, program: &Program, target: &dyn Target, emit: toolkit::Emit) -> Result<Product, Error> {
    let (start, progress) = (Instant::now(), Progress::start(!program.session.quiet));
    let (module, warnings) = opened.translate(&progress)?;
    let front_end = start.elapsed();
    progress.enter("optimising and generating code");
    let output = toolkit::build(module, target, emit, &toolkit_options(program))?;
    drop(progress);
    for dump in &output.passes.dumps {
        eprintln!("; after {}\n{}", dump.pass, dump.text);
    }
    if program.inspection.time_passes {
        let phases = [("front end", front_end)].into_iter().chain(output.phases).chain([("total", start.elapsed())]);
        print_times("phases", phases);
        print_times("passes, summed over threads", output.passes.timings);
    }
    Ok(Product { bytes: output.bytes, warnings })
}

impl Product {
    /// Gives the bytes, after dealing with the warnings as the options say.
    pub(crate) fn accept(self, program: &Program, shows_warnings: bool) -> Result<Vec<u8>, Error> {
        program.session.report(&self.warnings, shows_warnings).map(|()| self.bytes)
    }

    fn to_parts(&self) -> Parts {
        let warnings = self.warnings.iter().flat_map(|warning| warning.bytes().chain([0xff])).collect();
        Parts::from([("output".to_owned(), self.bytes.clone()), ("warnings".to_owned(), warnings)])
    }

    /// The byte that ends each warning is never part of UTF-8.
    fn from_parts(mut parts: Parts) -> Option<Self> {
        let warnings = parts.get("warnings")?.utf8_chunks().map(|chunk| chunk.valid().to_owned()).collect();
        Some(Self { bytes: parts.remove("output")?, warnings })
    }
}

fn print_times(heading: &str, times: impl IntoIterator<Item = (&'static str, Duration)>) {
    eprintln!("{heading}:");
    for (name, time) in times {
        eprintln!("{:>10.1} ms  {name}", time.as_secs_f64() * 1000.0);
    }
}

fn toolkit_options(program: &Program) -> toolkit::Options {
    let mut options = toolkit::Options::default();
    options.debug_info = program.debug_info;
    options.strip = program.strip;
    // Text was checked as it was read, and the front end keeps the rules.
    options.trust_input = true;
    let (passes, flags) = (&mut options.passes, &program.inspection);
    passes.level = match program.level {
        Level::None => ir::Level::None,
        Level::Speed => ir::Level::Speed,
        Level::Size => ir::Level::Size,
    };
    passes.disabled.clone_from(&flags.disable_pass);
    passes.dump_after.clone_from(&flags.dump_after);
    passes.dump_filter = flags.dump_filter.clone().unwrap_or_default();
    passes.check = flags.verify_ir;
    options
}
