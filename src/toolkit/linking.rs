//! Joins a module's object with foreign code and the system's libraries.

use super::foreign::{Contents, File, Package, System};
use super::{Emit, Options, support};
use crate::linker::{self, Archive, Dynamic, Input, Linked, Object, Visibility};
use crate::targets::Target;
use crate::{Error, Fault};

/// Makes an executable or a shared object.
pub(super) fn link(mut program: Object, target: &dyn Target, emit: Emit, options: &Options) -> Result<Linked, Error> {
    let foreign = &options.foreign;
    let exports = |name| program.symbols.iter().any(|symbol| symbol.is_offered() && &*symbol.name == name);
    let defines = |name| exports(name) || foreign.defines_statically(name);
    let is_freestanding =
        emit == Emit::Executable && (options.board.is_some() || defines("_start") || !defines("main"));
    let mut settings = settings(options);
    if is_freestanding && foreign.is_dynamic() && defines("_start") {
        return Err(Error::new(Fault::Input, "a program that starts by itself cannot be dynamic")
            .help("export `main` in place of `cortado_main`, and the C library will start it"));
    } else if is_freestanding && (foreign.is_empty() || !defines("_start")) {
        return linker::link_inputs(&[Input::Object(&program)], &settings).map_err(without_advice);
    }
    let system = foreign.system(target, options.board.is_some());
    settings.cpu = Some(system.cpu.clone());
    let (support, before, after);
    let mut inputs = Vec::new();
    if is_freestanding {
        support = support::archive(target, options)?;
        inputs.push(Input::Object(&program));
        inputs.extend(foreign.files().iter().map(File::input));
        inputs.extend([&support].into_iter().chain(system.libgcc()).map(Input::Archive));
    } else {
        let is_shared = emit == Emit::SharedLibrary;
        let is_dynamic = is_shared || foreign.is_dynamic();
        let is_self_contained = is_shared && foreign.is_empty() && !program.symbols.iter().any(|it| it.is_required());
        let libraries = if is_self_contained { &[] } else { system.libraries(is_dynamic)? };
        let (first, last): (&[&str], &[&str]) = match emit {
            _ if is_self_contained => (&[], &[]),
            Emit::SharedLibrary => (&["crti.o", "crtbeginS.o"], &["crtendS.o", "crtn.o"]),
            _ => (&["crt1.o", "crti.o", "crtbegin.o"], &["crtend.o", "crtn.o"]),
        };
        (before, after) = (system.read(first)?, system.read(last)?);
        (settings.entry, settings.has_libc) = (system.entry().to_owned(), true);
        settings.dynamic = is_dynamic.then(|| dynamic(&program, &system, is_shared, options));
        // Its code reaches its own variables directly, so their addresses in its data must be its own too.
        program
            .symbols
            .iter_mut()
            .filter(|it| it.is_offered())
            .for_each(|it| it.visibility = it.visibility.max(Visibility::Protected));
        // The first object sets the CPU, and has no part in `.init`.
        inputs.push(Input::Object(&program));
        inputs.extend(before.iter().chain(foreign.files()).chain(libraries).chain(&after).map(File::input));
    }
    linker::link_inputs(&inputs, &settings).map_err(|error| match &error {
        linker::Error::Undefined(symbols) => {
            let advice = advice_for_undefined(symbols, &system, is_freestanding, options);
            Error::from(error).help(advice)
        }
        _ => advise(error, &system),
    })
}

fn dynamic(program: &Object, system: &System, is_shared: bool, options: &Options) -> Dynamic {
    let mut dynamic = Dynamic::default();
    let root = options.foreign.native_root().map(|root| root.display().to_string()).unwrap_or_default();
    dynamic.interpreter = (!is_shared).then(|| root + system.loader());
    dynamic.stays_loaded = is_shared;
    dynamic.soname.clone_from(&options.soname);
    dynamic.version.clone_from(&options.symbol_version);
    dynamic.exports = program.symbols.iter().filter(|it| it.is_offered()).map(|it| it.name.to_string()).collect();
    dynamic.library_path = options.foreign.search_path();
    dynamic
}

/// An archive of the module's object, the foreign objects, and the members of the foreign archives.
pub(super) fn archive(program: &Object, options: &Options) -> Result<Vec<u8>, Error> {
    let own = program.write()?;
    let mut members = vec![("cortado.o", &own[..])];
    for file in options.foreign.files() {
        match &file.contents {
            Contents::Object(object, bytes) => {
                members.push((object.name.rsplit('/').next().unwrap_or_default(), bytes))
            }
            Contents::Archive(archive) => members.extend(archive.members()),
            Contents::Shared(..) => {}
        }
    }
    Ok(Archive::write(&members)?)
}

pub(super) fn settings(options: &Options) -> linker::Options {
    let mut settings = linker::Options::default();
    settings.strip = options.strip;
    settings.machine = options.machine;
    settings.memory = options.board.as_ref().map(|board| board.1.clone());
    settings.map = options.map;
    settings
}

/// For a link that has no foreign code.
pub(super) fn without_advice(error: linker::Error) -> Error {
    match error {
        linker::Error::NoEntry(_) => Error::new(Fault::Input, "the program has no entry point")
            .help("export a function called `cortado_main`, or emit an object"),
        error => error.into(),
    }
}

pub(super) fn advise(error: linker::Error, system: &System) -> Error {
    let advice = match &error {
        linker::Error::WrongFloatAbi { object, .. } | linker::Error::WrongCpu { object, .. }
            if let Some(replacing) = system.replacing(object) =>
        {
            replacing
        }
        linker::Error::Duplicate { .. } => "remove one of the two, or make it `static` or weak".to_owned(),
        linker::Error::WrongMachine { .. } => {
            format!("compile it with {}, or name its target with --target", system.compiler())
        }
        linker::Error::WrongFloatAbi { .. } if system.cpu.has_floats => {
            format!("compile it with {} and its default float ABI, or choose a soft-float target", system.compiler())
        }
        linker::Error::WrongFloatAbi { .. } => {
            "compile it with -msoft-float, or choose a --target and a --cpu that have a float unit".to_owned()
        }
        linker::Error::WrongCpu { cpu, .. } => {
            format!("compile it for the {cpu} (gcc's -mcpu or -march), or choose a later --cpu")
        }
        _ => return without_advice(error),
    };
    Error::from(error).help(advice)
}

fn advice_for_undefined(
    symbols: &[(String, String)],
    system: &System,
    is_freestanding: bool,
    options: &Options,
) -> String {
    const GENERAL: &str = "add the object or the library that defines it";
    let any = |test: &dyn Fn(&str) -> bool| symbols.iter().any(|(name, _)| test(name));
    // The Itanium C++ ABI's symbol for a function in no namespace.
    let is_mangled = |name: &str| {
        let start = format!("_Z{}{name}", name.len());
        options.foreign.defined().iter().any(|symbol| symbol.starts_with(&start))
    };
    if let Some((name, _)) = symbols.iter().find(|(name, _)| is_mangled(name)) {
        return format!("an input has `{name}` as a function of C++; declare it `extern \"C\"`");
    }
    let is_cxx = any(&|name| ["_Z", "__cxa_", "__gxx_"].iter().any(|start| name.starts_with(start)));
    let packages = [
        (Package::Libc, options.board.is_none()),
        (Package::Gcc, any(&|name| name.starts_with("__"))),
        (Package::Cxx, is_cxx && options.board.is_none()),
    ];
    let packages: Vec<_> =
        packages.into_iter().filter_map(|(package, is_likely)| is_likely.then_some(package)).collect();
    match system.lacks(&packages) {
        Some(installing) => format!("{GENERAL}; or {installing}"),
        None if options.board.is_some() => {
            format!("{GENERAL}; a board has no C library but one that is among the inputs")
        }
        None if is_freestanding && any(&|name| system.defines(name, false)) => {
            "a program that exports `cortado_main` has no C library; export `main` in its place".to_owned()
        }
        None => GENERAL.to_owned(),
    }
}
