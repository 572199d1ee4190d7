//! The commands that generate code: `build` and `run`.

use std::hash::Hash;
use std::path::Path;
use std::time::{Duration, Instant};
use std::{env, fs};

use cortado::java::modules::Built;
use cortado::linker::RomImage;
use cortado::{CacheEntry, Error, Fault, Parts, ir, java, replace_file, toolkit};

use crate::arguments::{Build, Emit, Level, Program, Run};
use crate::board::Runner;
use crate::console::{self, Progress};
use crate::launch::Launcher;
use crate::program::{Destination, Opened};
use crate::{modules, print, size};

const STANDARD_OUTPUT: &str = "-";

/// What a build gives, whether it has just been done or was found in the cache.
pub(crate) struct Product {
    bytes: Vec<u8>,
    map: Option<String>,
    warnings: Vec<String>,
}

pub(crate) fn build(Build { output, emit, base, map, program }: &Build) -> Result<(), Error> {
    let start = Instant::now();
    let (kind, default_output) = match emit {
        Emit::Exe => (toolkit::Emit::Executable, "a.out"),
        Emit::Bin => (toolkit::Emit::Executable, "a.bin"),
        Emit::Hex => (toolkit::Emit::Executable, "a.hex"),
        Emit::Srec => (toolkit::Emit::Executable, "a.srec"),
        Emit::Obj => (toolkit::Emit::Object, "a.o"),
        Emit::Staticlib => (toolkit::Emit::StaticLibrary, "a.a"),
        Emit::Sharedlib => (toolkit::Emit::SharedLibrary, "a.so"),
        Emit::Header => return write_header(output.as_deref().unwrap_or(Path::new(STANDARD_OUTPUT)), program),
        Emit::Module => (toolkit::Emit::Executable, "a.mod"),
        Emit::Asm => (toolkit::Emit::Assembly, STANDARD_OUTPUT),
        Emit::Ir => (toolkit::Emit::Ir, STANDARD_OUTPUT),
    };
    let is_linked = matches!(kind, toolkit::Emit::Executable | toolkit::Emit::SharedLibrary);
    if *emit == Emit::Sharedlib && program.board.is_some() {
        return Err(Error::new(Fault::Usage, "a board has no loader for a shared library").help("emit a staticlib"));
    } else if matches!(emit, Emit::Bin | Emit::Hex | Emit::Srec) && program.board.is_none() {
        return Err(
            Error::new(Fault::Usage, "only a program for a board has a ROM image").help("name one with --board")
        );
    }
    if base.is_some() && *emit != Emit::Module {
        return Err(Error::new(Fault::Usage, "only a module has a --base").help("add --emit module"));
    }
    let output = output.as_deref().unwrap_or(Path::new(default_output));
    if map.as_deref().is_some_and(|map| !is_linked || map == output) {
        return Err(Error::new(Fault::Usage, "--map needs a linked output, and a file of its own"));
    }
    [output].into_iter().chain(map.as_deref()).try_for_each(|file| protect_inputs(file, program))?;
    let (mut product, name) = if *emit == Emit::Module {
        modules::build(base.as_deref(), program, output).map(|(built, name)| (built.into(), name))?
    } else {
        let destination = Destination::find(program)?;
        let opened = Opened::new(program, &destination, Some(output))?;
        (produce(&opened, kind, map.is_some())?, destination.name().to_owned())
    };
    let map = map.as_deref().zip(product.map.take());
    let bytes = product.accept(program, true)?;
    let summary = size::summary(&bytes).filter(|_| !program.session.quiet && output != STANDARD_OUTPUT);
    let bytes = match emit {
        Emit::Bin => RomImage::of(&bytes)?.bytes,
        Emit::Hex => RomImage::of(&bytes)?.to_intel_hex().into(),
        Emit::Srec => RomImage::of(&bytes)?.to_s_records().into(),
        _ => bytes,
    };
    map.map_or(Ok(()), |(file, text)| write(file, text.as_bytes(), false))?;
    write(output, &bytes, matches!(emit, Emit::Exe | Emit::Sharedlib))?;
    if let Some(totals) = summary {
        let seconds = start.elapsed().as_secs_f32();
        console::show(&format!("built `{}` for {name} in {seconds:.1} s: {totals}", output.display()));
    }
    Ok(())
}

/// Gives the exit status of a program on a board. Any other program replaces this process.
pub(crate) fn run(Run { program, arguments }: &Run) -> Result<u8, Error> {
    let destination = Destination::find(program)?.with_arguments(arguments, true);
    let open = || Opened::new(program, &destination, None);
    // A script that reads standard error expects only the program there, as it would from `java`.
    let executable =
        |opened: &Opened| produce(opened, toolkit::Emit::Executable, false)?.accept(program, console::is_watched());
    match &destination.board {
        Some(board) if let Some(image) = modules::flash_image(program) => Runner::find(board)?.run_as_it_is(image),
        Some(board) => Runner::find(board)?.run(&executable(&open()?)?),
        None => {
            let (launcher, opened) = (Launcher::find(destination.target.description())?, open()?);
            launcher.launch(&executable(&opened)?, &opened.foreign, arguments).map(|it| match it {})
        }
    }
}

fn write_header(output: &Path, program: &Program) -> Result<(), Error> {
    protect_inputs(output, program)?;
    write(output, Opened::new(program, &Destination::find(program)?, Some(output))?.header()?.as_bytes(), false)
}

fn write(file: &Path, bytes: &[u8], is_executable: bool) -> Result<(), Error> {
    if file == STANDARD_OUTPUT { print(bytes) } else { replace_file(file, bytes, is_executable) }
}

fn protect_inputs(output: &Path, program: &Program) -> Result<(), Error> {
    let Ok(existing) = output.canonicalize() else { return Ok(()) };
    let fault = if program
        .inputs
        .iter()
        .chain(&program.board)
        .any(|input| input.canonicalize().is_ok_and(|input| input == existing))
    {
        "is also an input"
    } else if ["java", "class", "jar"].iter().any(|kind| existing.extension() == Some(kind.as_ref())) {
        "would replace a Java file"
    } else {
        return Ok(());
    };
    Err(Error::new(Fault::Usage, format!("the output `{}` {fault}", output.display())))
}

pub(crate) fn produce(opened: &Opened, emit: toolkit::Emit, wants_map: bool) -> Result<Product, Error> {
    let program = opened.program;
    let is_inspected = program.inspection.time_passes || !program.inspection.dump_after.is_empty();
    let fingerprint = || opened.fingerprint().filter(|_| !program.session.no_cache && !is_inspected);
    let Some((inputs, compiler)) = fingerprint().zip(compiler_identity()) else {
        return compile(opened, emit, wants_map);
    };
    let entry = CacheEntry::new(
        "build",
        (compiler, program, &opened.destination.board, format!("{emit:?}"), wants_map, inputs),
    );
    if let Some(product) = entry.load().and_then(Product::from_parts) {
        return Ok(product);
    }
    let product = compile(opened, emit, wants_map)?;
    // A file that was saved during the build may or may not be in the result.
    if fingerprint() == Some(inputs) {
        entry.store(&product.to_parts());
    }
    Ok(product)
}

fn compiler_identity() -> Option<impl Hash> {
    env::current_exe().and_then(fs::metadata).ok().map(|file| java::stamp(&file))
}

fn compile(opened: &Opened, emit: toolkit::Emit, wants_map: bool) -> Result<Product, Error> {
    let (program, Destination { target, board }) = (opened.program, opened.destination);
    let (start, progress) = (Instant::now(), Progress::start(!program.session.quiet));
    let mut options = toolkit_options(program);
    options.board = board.as_ref().map(|board| board.for_toolkit(opened.is_java().then_some(&program.java)));
    options.map = wants_map;
    options.passes.read_ahead = opened.is_java();
    options.foreign = opened.foreign.clone();
    if modules::is_base(program) && !matches!(emit, toolkit::Emit::Assembly | toolkit::Emit::Ir) {
        return opened.build_base(emit, &options, &progress).map(Product::from);
    }
    let (module, warnings, role) = opened.translate(emit, &progress)?;
    role.adjust(&mut options, emit);
    let front_end = start.elapsed();
    progress.enter("optimising and generating code");
    let output = toolkit::build(module, &**target, emit, &options)?;
    drop(progress);
    for dump in &output.passes.dumps {
        eprintln!("; after {}\n{}", dump.pass, dump.text);
    }
    if program.inspection.time_passes {
        let phases = [("front end", front_end)].into_iter().chain(output.phases).chain([("total", start.elapsed())]);
        print_times("phases", phases);
        print_times("passes, summed over threads", output.passes.timings);
    }
    Ok(Product { bytes: output.bytes, map: output.map, warnings })
}

impl From<Built> for Product {
    fn from(built: Built) -> Self {
        Self { bytes: built.bytes, map: Some(built.map), warnings: built.warnings }
    }
}

impl Product {
    /// Gives the bytes, after dealing with the warnings as the options say.
    pub(crate) fn accept(self, program: &Program, shows_warnings: bool) -> Result<Vec<u8>, Error> {
        program.session.report(&self.warnings, shows_warnings).map(|()| self.bytes)
    }

    fn to_parts(&self) -> Parts {
        let warnings = self.warnings.iter().flat_map(|warning| warning.bytes().chain([0xff])).collect();
        let mut parts = Parts::from([("output".to_owned(), self.bytes.clone()), ("warnings".to_owned(), warnings)]);
        parts.extend(self.map.clone().map(|map| ("map".to_owned(), map.into())));
        parts
    }

    /// The byte that ends each warning is never part of UTF-8.
    fn from_parts(mut parts: Parts) -> Option<Self> {
        let warnings = parts.get("warnings")?.utf8_chunks().map(|chunk| chunk.valid().to_owned()).collect();
        let map = parts.remove("map").map(String::from_utf8).transpose().ok()?;
        Some(Self { bytes: parts.remove("output")?, map, warnings })
    }
}

fn print_times(heading: &str, times: impl IntoIterator<Item = (&'static str, Duration)>) {
    eprintln!("{heading}:");
    for (name, time) in times {
        eprintln!("{:>10.1} ms  {name}", time.as_secs_f64() * 1000.0);
    }
}

pub(crate) fn toolkit_options(program: &Program) -> toolkit::Options {
    let mut options = toolkit::Options::default();
    options.debug_info = program.debug_info;
    options.strip = program.strip;
    options.position_independent = program.pic;
    options.soname.clone_from(&program.linking.soname);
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
