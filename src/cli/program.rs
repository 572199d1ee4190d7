//! Turns the inputs on the command line into an IR module.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use cortado::ir::Module;
use cortado::java::modules::{Built, build_base};
use cortado::java::{self, Application, ApplicationFiles, Collector, Jdk, Variables};
use cortado::targets::{self, Description, Target};
use cortado::toolkit::{self, Emit, Foreign, ForeignInputs, Linkage};
use cortado::{Error, Fault, read_text};

use crate::arguments::{Level, Program, Session, Why};
use crate::board::Board;
use crate::console::{self, Progress};
use crate::role::{self, Role};

/// What a program is built for.
pub(crate) struct Destination {
    pub(crate) target: Box<dyn Target>,
    pub(crate) board: Option<Board>,
}

/// A program whose files have been found, though nothing has been compiled.
pub(crate) struct Opened<'a> {
    pub(crate) program: &'a Program,
    pub(crate) destination: &'a Destination,
    pub(crate) foreign: Foreign,
    /// The inputs that are not foreign.
    inputs: Vec<PathBuf>,
    /// `None` for text IR, or if there is only foreign code.
    java: Option<(Jdk, ApplicationFiles)>,
}

impl Destination {
    pub(crate) fn find(program: &Program) -> Result<Self, Error> {
        let board = program.board.as_deref().map(Board::find).transpose()?;
        let target = match &board {
            Some(board) => targets::find(board.target, Some(&board.runtime.cpu))?,
            None => targets::find(&program.target.clone().unwrap_or_else(targets::host_name), program.cpu.as_deref())?,
        };
        Ok(Self { target: if program.soft_float { target.with_soft_float()? } else { target }, board })
    }

    /// A board has no command line, so the arguments go into the image.
    pub(crate) fn with_arguments(mut self, arguments: &[OsString], is_hosted: bool) -> Self {
        if let Some(Board { runtime, .. }) = &mut self.board {
            runtime.arguments = arguments.iter().map(|argument| argument.to_string_lossy().into_owned()).collect();
            runtime.hosted = is_hosted;
        }
        self
    }

    pub(crate) fn name(&self) -> &str {
        self.board.as_ref().map_or(self.target.description().name, |board| &board.runtime.name)
    }
}

pub(crate) fn why(Why { name, program }: &Why) -> Result<String, Error> {
    let destination = Destination::find(program)?;
    let opened = Opened::new(program, &destination, None)?;
    let Some((jdk, files)) = &opened.java else {
        return Err(Error::new(Fault::Usage, "`why` explains Java programs, and not text IR"));
    };
    let progress = Progress::start(!program.session.quiet);
    // Like an object, it is a library if it has exports and no `--main`.
    let emit = if opened.foreign.is_empty() { Emit::Object } else { Emit::Executable };
    let (application, options, _) = opened.compile_sources(jdk, files, emit, &progress)?;
    java::why(jdk, &application, options, name)
}

impl<'a> Opened<'a> {
    /// Without an `output`, the program is to run on this machine.
    pub(crate) fn new(
        program: &'a Program,
        destination: &'a Destination,
        output: Option<&Path>,
    ) -> Result<Self, Error> {
        let (files, inputs): (Vec<_>, Vec<_>) = program.inputs.iter().cloned().partition(|it| Foreign::is_input(it));
        let foreign = open_foreign(files, program, destination, output.is_none())?;
        let flags = &program.java;
        if inputs.iter().any(|input| is_text_ir(input)) || inputs.is_empty() && flags.main.is_none() {
            return Ok(Self { program, destination, foreign, inputs, java: None });
        }
        let address_bits = 8 * destination.target.description().layout.word_bytes();
        for (flag, size) in [("--heap", flags.heap), ("--stack", flags.stack)] {
            if size.is_some_and(|size| size >> (address_bits - 1) != 0) {
                return Err(Error::new(
                    Fault::Usage,
                    format!("{flag} must be less than half of a {address_bits}-bit address space"),
                ));
            }
        }
        if let Some(part) = flags.with.iter().find(|part| flags.without.contains(part)) {
            return Err(Error::new(Fault::Usage, format!("`{}` is given to both --with and --without", part.name())));
        }
        let jdk = Jdk::find(flags.jdk.as_deref())?;
        let class_path = class_path(flags.class_path.as_deref(), &program.session)?;
        let drivers = destination.board.iter().flat_map(|board| &board.inputs);
        let with_drivers: Vec<_> = inputs.iter().chain(drivers).cloned().collect();
        let files = ApplicationFiles::open(&jdk, &with_drivers, &class_path, output)?;
        Ok(Self { program, destination, foreign, inputs, java: Some((jdk, files)) })
    }

    pub(crate) fn is_java(&self) -> bool {
        self.java.is_some()
    }

    /// Numbers that change with any file that the build reads. `None` if the build is not to be cached.
    pub(crate) fn fingerprint(&self) -> Option<[u64; 2]> {
        let (jdk, files) = self.java.as_ref()?;
        Some([files.fingerprint(jdk)?, self.foreign.fingerprint()])
    }

    /// Where a debugger should look for sources. Those that Cortado carries are written to `scratch`.
    pub(crate) fn source_places(&self, scratch: &Path) -> Result<Vec<PathBuf>, Error> {
        self.java.as_ref().map_or(Ok(Vec::new()), |(jdk, files)| java::source_places(jdk, files, scratch))
    }

    /// The C header of a library.
    pub(crate) fn header(&self) -> Result<String, Error> {
        let Some((jdk, files)) = &self.java else {
            return Err(Error::new(
                Fault::Usage,
                "only Java has a header, which declares its methods that have @CExport",
            ));
        };
        java::c_header(jdk, &files.compile(jdk, self.program.java.encoding.as_deref())?)
    }

    /// The module, warnings about it, and its role.
    pub(crate) fn translate(&self, emit: Emit, progress: &Progress) -> Result<(Module, Vec<String>, Role), Error> {
        let Some((jdk, files)) = &self.java else {
            let module = parse_text_ir(&self.inputs, self.destination.target.description())?;
            return Ok((module, Vec::new(), Role::default()));
        };
        let (application, options, role) = self.compile_sources(jdk, files, emit, progress)?;
        let translation = java::translate(jdk, &application, options)?;
        Ok((translation.module, translation.warnings, role))
    }

    /// The executable of a program that loads modules.
    pub(crate) fn build_base(
        &self,
        emit: Emit,
        toolkit: &toolkit::Options,
        progress: &Progress,
    ) -> Result<Built, Error> {
        let Some((jdk, files)) = self.java.as_ref().filter(|_| emit == Emit::Executable) else {
            return Err(Error::new(Fault::Usage, "only an executable that is built from Java can have --with modules"));
        };
        let (application, options, _) = self.compile_sources(jdk, files, emit, progress)?;
        build_base(jdk, &application, options, (&*self.destination.target, self.program.soft_float), toolkit)
    }

    fn compile_sources(
        &self,
        jdk: &Jdk,
        files: &ApplicationFiles,
        emit: Emit,
        progress: &Progress,
    ) -> Result<(Application, java::Options, Role), Error> {
        let (program, flags) = (self.program, &self.program.java);
        progress.enter("compiling and verifying the inputs");
        let application = files.compile(jdk, flags.encoding.as_deref())?;
        if flags.rtos {
            role::check_rtos(program, self.destination, &self.foreign, emit)?;
        }
        let role = Role::find(program, &self.foreign, &application, emit)?;
        let main_class = if role.is_library { String::new() } else { application.main_class(flags.main.as_deref())? };
        progress.enter("finding what the program reaches");

        let (target, board) = (self.destination.target.description(), self.destination.board.as_ref());
        let mut options = java::Options::new(&main_class, target.layout, target.architecture);
        options.board = board.map(|board| board.runtime.clone());
        options.rtos = flags.rtos;
        options.soft_float = !self.destination.target.capabilities().float;
        options.foreign = role.describe(&self.foreign);
        options.assertions = flags.enable_assertions;
        options.properties.clone_from(&flags.properties);
        options.properties.extend(jit_properties(flags)?);
        options.heap_limit = flags.heap;
        options.stack_size = flags.stack;
        options.collector =
            flags.gc.or((board.is_some() || flags.rtos).then_some(Collector::Compact)).unwrap_or_default();
        options.with.clone_from(&flags.with);
        options.without.clone_from(&flags.without);
        options.keep.clone_from(&flags.keep);
        options.charsets.clone_from(&flags.charsets);
        options.locales.clone_from(&flags.locales);
        options.warn_unsupported = flags.warn_unsupported;
        options.gc_verify = program.inspection.gc_verify;
        options.gc_stress = program.inspection.gc_stress;
        options.for_speed = program.level == Level::Speed;
        options.initialize_application_at_run_time = program.level == Level::None;
        options.variables = if program.level == Level::None { Variables::Settable } else { Variables::Optimized };
        options.debug_info = program.debug_info;
        Ok((application, options, role))
    }
}

impl Session {
    /// Shows warnings, hides them, or makes them an error.
    pub(crate) fn report(&self, warnings: &[String], is_wanted: bool) -> Result<(), Error> {
        if self.deny_warnings && !warnings.is_empty() {
            return Err(Error::new(Fault::Input, warnings.join("\n\nerror: ")));
        }
        if is_wanted && !self.no_warnings {
            warnings.iter().for_each(console::warning);
        }
        Ok(())
    }
}

/// The system properties from which the runtime's JIT takes its options.
fn jit_properties(flags: &super::arguments::Java) -> Result<Vec<(String, String)>, Error> {
    let options = [
        ("--jit-after", "after", flags.jit_after.map(|count| count.to_string())),
        ("--jit-exclude", "exclude", Some(flags.jit_exclude.join(",")).filter(|patterns| !patterns.is_empty())),
        ("--code-cache", "cache", flags.code_cache.map(|bytes| bytes.to_string())),
    ];
    let given = options.into_iter().filter_map(|(flag, key, value)| Some((flag, key, value?)));
    let property = |(flag, key, value)| match flags.with.contains(&java::Part::Jit) {
        true => Ok((format!("cortado.jit.{key}"), value)),
        false => Err(Error::new(Fault::Usage, format!("{flag} is an option of the JIT")).help("add --with jit")),
    };
    given.map(property).collect()
}

fn open_foreign(
    files: Vec<PathBuf>,
    program: &Program,
    destination: &Destination,
    runs: bool,
) -> Result<Foreign, Error> {
    let flags = &program.linking;
    if flags.dynamic && destination.board.is_some() {
        return Err(Error::new(Fault::Usage, "a board has no loader, so its program cannot be --dynamic"));
    }
    let mut inputs = ForeignInputs::default();
    inputs.files = files;
    inputs.libraries.clone_from(&flags.libraries);
    inputs.folders.clone_from(&flags.library_path);
    inputs.sysroot.clone_from(&flags.sysroot);
    inputs.linkage = flags.is_static.then_some(Linkage::Static).or(flags.dynamic.then_some(Linkage::Dynamic));
    inputs.library_path.clone_from(&flags.rpath);
    inputs.is_for_board = destination.board.is_some();
    inputs.runs_in_place = runs;
    let mut foreign = Foreign::open(inputs, &*destination.target)?;
    if role::wants_loader(program, &foreign) {
        foreign.make_dynamic();
    }
    Ok(foreign)
}

fn is_text_ir(input: &Path) -> bool {
    input.extension().is_some_and(|extension| extension == "cir")
}

fn parse_text_ir(files: &[PathBuf], target: &Description) -> Result<Module, Error> {
    if let Some(other) = files.iter().find(|file| !is_text_ir(file)) {
        return Err(Error::new(Fault::Usage, format!("`{}` cannot be built together with text IR", other.display())));
    }
    let mut module = Module::new(target.layout);
    for file in files {
        let text = read_text(file)?;
        module.add_text(&text).map_err(|cause| Error::new(Fault::Input, format!("{}:{cause}", file.display())))?;
    }
    module.check()?;
    Ok(module)
}

/// As for `java`, an empty entry is the current folder, and one that does not exist is no error.
pub(crate) fn class_path(text: Option<&OsStr>, session: &Session) -> Result<Vec<PathBuf>, Error> {
    let entries = text.into_iter().flat_map(std::env::split_paths);
    let entries: Vec<_> = entries.map(|entry| if entry.as_os_str().is_empty() { ".".into() } else { entry }).collect();
    let exists = |entry: &Path| entry.exists() || entry.ends_with("*") && entry.with_file_name(".").exists();
    let missing = entries.iter().filter(|entry| !exists(entry));
    let warnings: Vec<_> =
        missing.map(|entry| format!("`{}` is on the class path, but does not exist", entry.display())).collect();
    session.report(&warnings, true).map(|()| entries)
}
