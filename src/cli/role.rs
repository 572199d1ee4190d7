//! Decides what a Java program is to the C around it: the one with `main`, or a library.

use cortado::java::{self, Application, Part};
use cortado::toolkit::{self, Emit, Foreign};
use cortado::{Error, Fault};

use crate::arguments::Program;
use crate::program::Destination;

/// The JDK's own libraries ask for the JVM by this name, and for its functions by this version.
const JVM_LIBRARY: &str = "libjvm.so";
const JVM_VERSION: &str = "SUNWprivate_1.1";

#[derive(Clone, Copy, Default)]
pub(crate) struct Role {
    pub(crate) is_library: bool,
    loads_libraries: bool,
    offers_jni: bool,
}

/// With no library to link in, `--with jni` is for those that the program will load.
pub(crate) fn wants_loader(program: &Program, foreign: &Foreign) -> bool {
    program.java.with.contains(&Part::Jni)
        && foreign.is_empty()
        && !program.linking.is_static
        && program.board.is_none()
}

/// Refuses what `--rtos` cannot give.
pub(crate) fn check_rtos(
    program: &Program,
    destination: &Destination,
    foreign: &Foreign,
    emit: Emit,
) -> Result<(), Error> {
    let (is_bare, is_linked) = (destination.board.is_some(), emit == Emit::Executable);
    let (fault, help) = if is_bare && destination.target.description().architecture == "x86" {
        (
            "on x86 each Java thread needs a segment of its own, which an RTOS does not switch",
            "build for the board without --rtos, and Cortado schedules the threads",
        )
    } else if program.java.with.contains(&Part::Modules) {
        ("a library for an RTOS cannot load modules", "leave out --with modules, or --rtos")
    } else if is_linked && is_bare {
        ("with --rtos, the RTOS starts the board", "add --emit staticlib, and link that into the firmware")
    } else if is_linked && !foreign.defines_statically("main") {
        (
            "with --rtos, C starts the program, and no input has `main`",
            "add the object that has it, or emit a staticlib",
        )
    } else if is_linked && !foreign.defined().contains("cortado_port_spawn") {
        ("--rtos needs a port, and no input has one", "compile what `cortado port posix` writes, and add its object")
    } else {
        return Ok(());
    };
    Err(Error::new(Fault::Usage, fault).help(help))
}

impl Role {
    pub(crate) fn find(
        program: &Program,
        foreign: &Foreign,
        application: &Application,
        emit: Emit,
    ) -> Result<Self, Error> {
        let flags = &program.java;
        let asks_for_jni = flags.with.contains(&Part::Jni);
        let is_opened = asks_for_jni || !flags.keep.is_empty();
        let is_library = match emit {
            _ if flags.rtos => true,
            Emit::StaticLibrary | Emit::SharedLibrary => true,
            Emit::Executable => foreign.defines_statically("main") && program.board.is_none(),
            _ if flags.main.is_some() => false,
            _ => application.exports_to_c()? || is_opened && application.main_class(None).is_err(),
        };
        if is_library && program.board.is_some() && !flags.rtos {
            return Err(Error::new(Fault::Usage, "a program for a board starts it, and so cannot be a library")
                .help("if an RTOS starts the board, add --rtos"));
        }
        let is_native = |symbol: &String| symbol.starts_with("Java_") || symbol.starts_with("JNI_OnLoad");
        let shares_natives =
            foreign.defined().iter().any(|symbol| is_native(symbol) && !foreign.defines_statically(symbol));
        // In an executable, the C that calls a library is among the inputs.
        let is_for_unseen_c = is_library && emit != Emit::Executable && !flags.without.contains(&Part::Jni);
        Ok(Self {
            is_library,
            loads_libraries: foreign.is_dynamic() && (asks_for_jni || shares_natives),
            offers_jni: asks_for_jni || is_for_unseen_c && (is_opened || !application.exports_to_c()?),
        })
    }

    /// What the front end must know; `None` if there is no C.
    pub(crate) fn describe(self, foreign: &Foreign) -> Option<java::Foreign> {
        let mut described = java::Foreign::default();
        (described.linked, described.shared) =
            foreign.defined().iter().cloned().partition(|symbol| foreign.defines_statically(symbol));
        described.wanted.clone_from(foreign.undefined());
        described.strings.clone_from(foreign.strings());
        described.libraries = foreign.static_library_names();
        described.has_libc = foreign.needs_libc();
        (described.is_library, described.loads_libraries) = (self.is_library, self.loads_libraries);
        described.offers_jni = self.offers_jni;
        (!foreign.is_empty() || described.has_libc || self.is_library || self.offers_jni).then_some(described)
    }

    pub(crate) fn adjust(self, options: &mut toolkit::Options, emit: Emit) {
        options.position_independent |= self.is_library && emit != Emit::Executable && options.board.is_none();
        if let Some((bare_metal, _)) = &mut options.board {
            bare_metal.is_guest = self.is_library;
        }
        if self.loads_libraries && emit == Emit::Executable {
            options.soname.get_or_insert_with(|| JVM_LIBRARY.to_owned());
        }
        options.symbol_version = (options.soname.as_deref() == Some(JVM_LIBRARY)).then(|| JVM_VERSION.to_owned());
    }
}
