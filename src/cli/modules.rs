//! `cortado build --emit module`, and `cortado pack`.

use std::path::Path;

use cortado::java::modules::{Base, Built, Module, ModuleOptions};
use cortado::java::{ApplicationFiles, Jdk, Part};
use cortado::linker::RomImage;
use cortado::toolkit::Foreign;
use cortado::{Error, Fault, replace_file};

use crate::arguments::{Level, Pack, Program};
use crate::build::toolkit_options;
use crate::console::Progress;
use crate::program::{Destination, class_path};

const EXTENSION: &str = "mod";
const FLASH_EXTENSION: &str = "elf";

/// Gives the module, and the name of what it runs on.
pub(crate) fn build(base: Option<&Path>, program: &Program, output: &Path) -> Result<(Built, String), Error> {
    let base = base.ok_or_else(|| {
        Error::new(Fault::Usage, "a module is built for one base")
            .help("name it with --base, once it is built --with modules")
    })?;
    let name = output.file_stem().and_then(|stem| stem.to_str()).filter(|_| is_module(output));
    let name = name.ok_or_else(|| Error::new(Fault::Usage, "the file of a module must be called NAME.mod"))?;
    if program.inputs.iter().any(|input| Foreign::is_input(input)) || !program.linking.libraries.is_empty() {
        return Err(Error::new(Fault::Usage, "a module cannot be linked with C"));
    }
    let base = Base::read(base)?;
    check_inherited(program, &base)?;
    let (modules, inputs): (Vec<_>, Vec<_>) = program.inputs.iter().cloned().partition(|input| is_module(input));
    let mut options = ModuleOptions::default();
    options.dependencies = modules.iter().map(|path| Module::read(path, &base)).collect::<Result<_, _>>()?;
    (options.name, options.keep) = (name.to_owned(), program.java.keep.clone());
    (options.encoding, options.toolkit) = (program.java.encoding.clone(), toolkit_options(program));
    let jdk = Jdk::find(program.java.jdk.as_deref())?;
    let class_path = class_path(program.java.class_path.as_deref(), &program.session)?;
    let files = ApplicationFiles::open(&jdk, &inputs, &class_path, Some(output))?;
    let progress = Progress::start(!program.session.quiet);
    progress.enter("compiling the module against its base");
    let board = base.options().board.as_ref().map(|board| &*board.name);
    Ok((base.build_module(&jdk, &files, &options)?, board.unwrap_or(base.target().description().name).to_owned()))
}

pub(crate) fn pack(Pack { base, modules, output }: &Pack) -> Result<(), Error> {
    let existing = output.canonicalize().ok();
    if modules.iter().chain([base]).any(|input| existing.is_some() && input.canonicalize().ok() == existing) {
        return Err(Error::new(Fault::Usage, format!("the output `{}` is also an input", output.display())));
    }
    let base = Base::read(base)?;
    let modules = modules.iter().map(|path| Module::read(path, &base)).collect::<Result<Vec<_>, _>>()?;
    let executable = base.pack(&modules)?;
    let rom = RomImage::of(&executable)?;
    let bytes = match output.extension().and_then(|extension| extension.to_str()) {
        Some("hex") => rom.to_intel_hex().into(),
        Some("srec") => rom.to_s_records().into(),
        Some(FLASH_EXTENSION) => executable,
        _ => rom.bytes,
    };
    replace_file(output, &bytes, false)
}

/// The flash image that is a program's only input, if it is one.
pub(crate) fn flash_image(program: &Program) -> Option<&Path> {
    let [input] = &program.inputs[..] else { return None };
    (program.board.is_some() && input.extension()? == FLASH_EXTENSION).then_some(input)
}

pub(crate) fn is_base(program: &Program) -> bool {
    program.java.with.contains(&Part::Modules)
}

fn is_module(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == EXTENSION)
}

/// An option that is the base's to choose may be given again, as one `cortado.toml` for both would, but not changed.
fn check_inherited(program: &Program, base: &Base) -> Result<(), Error> {
    fn adds<T: PartialEq>(given: &[T], had: &[T]) -> bool {
        given.iter().any(|value| !had.contains(value))
    }
    let (flags, had, target) = (&program.java, base.options(), base.target().description());
    let is_named = program.board.is_some() || program.target.is_some();
    let destination = is_named.then(|| Destination::find(program)).transpose()?;
    let name = had.board.as_ref().map_or(target.name, |board| &board.name);
    let level = toolkit_options(program).passes.level;
    let differences = [
        ("--target or --board", destination.is_some_and(|destination| destination.name() != name)),
        ("--cpu", program.cpu.as_ref().is_some_and(|cpu| cpu != target.cpu)),
        ("--soft-float", program.soft_float && !base.has_soft_float()),
        ("-O", program.level != Level::Speed && level != base.level()),
        ("--gc", flags.gc.is_some_and(|collector| collector != had.collector)),
        ("--heap", adds(flags.heap.as_slice(), had.heap_limit.as_slice())),
        ("--stack", adds(flags.stack.as_slice(), had.stack_size.as_slice())),
        ("--with", adds(&flags.with, &had.with)),
        ("--without", adds(&flags.without, &had.without)),
        ("-D", adds(&flags.properties, &had.properties)),
        ("--charsets", adds(&flags.charsets, &had.charsets)),
        ("--locales", adds(&flags.locales, &had.locales)),
        ("-ea", flags.enable_assertions && !had.assertions),
        ("--gc-stress", adds(program.inspection.gc_stress.as_slice(), had.gc_stress.as_slice())),
        ("--gc-verify", program.inspection.gc_verify && !had.gc_verify),
    ];
    differences.iter().find(|(_, differs)| *differs).map_or(Ok(()), |(flag, _)| {
        Err(Error::new(Fault::Usage, format!("a module has the {flag} of its base, and this is another"))
            .help("leave it out here, or build the base with it"))
    })
}
