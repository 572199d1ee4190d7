//! `cortado debug`: builds a program, and replaces this process with gdb, stopped at `main`.
//!
//! gdb then has the terminal and the signals to itself. It deletes the scratch folder when it exits, and the kernel
//! ends QEMU with it, even if it is killed.

use std::convert::Infallible;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{env, thread};

use cortado::{Error, Fault, replace_file, toolkit};

use crate::arguments::Debugging;
use crate::board::Runner;
use crate::build;
use crate::launch::{Launcher, find_on_path, loader_root, start_tied, tied};
use crate::program::{Destination, Opened};

/// The folder's name is in the environment, where it needs no quoting.
const CLEAN_UP: &str = "python import atexit, os, shutil; \
    atexit.register(shutil.rmtree, os.environ['CORTADO_SCRATCH'], ignore_errors=True); \
    gdb.execute('unset environment CORTADO_SCRATCH')";

/// Returns only on failure.
pub(crate) fn debug(mut request: Debugging) -> Result<Infallible, Error> {
    (request.program.debug_info, request.program.strip) = (true, false);
    let Debugging { gdb, commands, sources, program, arguments } = &request;
    let destination = Destination::find(program)?.with_arguments(arguments, false);
    let runner = destination.board.as_ref().map(Runner::find).transpose()?;
    let emulator = if runner.is_some() { None } else { Launcher::find(destination.target.description())?.emulator };
    let gdb = gdb.clone().map_or_else(|| find_gdb(emulator.is_some() || runner.is_some()), Ok)?;
    for place in sources {
        place.metadata().map_err(|cause| Error::file("read", place, cause))?;
    }
    let opened = Opened::new(program, &destination, None)?;
    let bytes = build::produce(&opened, toolkit::Emit::Executable, false)?.accept(program, true)?;
    let scratch =
        tempfile::TempDir::with_prefix("cortado-").map_err(|cause| Error::file("write to", &env::temp_dir(), cause))?;
    let executable = scratch.path().join("program");
    let places = opened.source_places(&scratch.path().join("runtime"))?;
    replace_file(&executable, &bytes, true)?;

    let mut command = Command::new(&gdb);
    command.env("CORTADO_SCRATCH", scratch.path()).args(["-q", "-iex", CLEAN_UP]);
    command.arg("-iex").arg(format!("add-auto-load-safe-path {}", executable.display()));
    let places: Vec<String> = sources.iter().chain(&places).map(|place| quoted(place)).collect();
    let find_sources = (!places.is_empty()).then(|| format!("java-sources {}", places.join(" ")));
    let mut start: Vec<String> = find_sources.into_iter().chain(["tbreak main".to_owned()]).collect();
    let socket = scratch.path().join("stub");
    let mut stub = match (runner, emulator) {
        (Some(runner), _) => {
            let mut emulation = runner.command(&executable, &bytes)?;
            let listener = format!("unix:{},server=on,wait=off", socket.display().to_string().replace(',', ",,"));
            // In a group of its own, it does not get the signal by which gdb is interrupted.
            emulation.args(["-S", "-gdb", &listener]).stdin(Stdio::null()).process_group(0);
            Some(start_stub(&mut emulation, &socket)?)
        }
        (None, Some((qemu, options))) => {
            // QEMU claims to have hardware watchpoints, and then refuses them.
            start.push("set can-use-hw-watchpoints 0".to_owned());
            let mut emulation = tied(&qemu);
            if let Some(root) = loader_root(&bytes, &opened.foreign) {
                emulation.arg("-L").arg(root);
                start.push(format!("set sysroot {}", root.display()));
                // gdb looks for every absolute path under that root, and QEMU only for those that are there.
                let folders = opened
                    .foreign
                    .paths()
                    .filter_map(|file| Some(std::path::absolute(file).ok()?.parent()?.to_owned()));
                start.extend(env::join_paths(folders).map(|it| format!("set solib-search-path {}", it.display())));
            }
            Some(start_stub(emulation.args(options).arg("-g").args([&socket, &executable]).args(arguments), &socket)?)
        }
        (None, None) => None,
    };
    match stub {
        Some(_) => start.extend([format!("target remote {}", socket.display()), "continue".to_owned()]),
        None => start.push("run".to_owned()),
    }
    command.args(start.iter().chain(commands).flat_map(|line| ["-ex", line]));
    let failure = command.arg("--args").arg(&executable).args(arguments).exec();
    stub.as_mut().map(|stub| stub.kill().and_then(|()| stub.wait()));
    Err(Error::file("run", &gdb, failure))
}

/// Debian's plain gdb knows only this machine's CPU.
fn find_gdb(is_foreign: bool) -> Result<PathBuf, Error> {
    let names: &[&str] = if is_foreign { &["gdb-multiarch"] } else { &["gdb", "gdb-multiarch"] };
    find_on_path(names).ok_or_else(|| {
        Error::new(Fault::Input, format!("cannot debug the program: `{}` is not on the PATH", names[0]))
            .help(format!("install it (on Debian, {}), or name a gdb with --gdb", names[0]))
    })
}

/// Starts QEMU, and waits until gdb can connect to it.
fn start_stub(emulation: &mut Command, socket: &Path) -> Result<Child, Error> {
    let mut stub = start_tied(emulation)?;
    while !socket.exists() {
        if !matches!(stub.try_wait(), Ok(None)) {
            return Err(Error::new(Fault::Input, "QEMU ended before gdb could connect to it"));
        }
        thread::sleep(Duration::from_millis(5));
    }
    Ok(stub)
}

/// As one argument of a gdb command.
fn quoted(path: &Path) -> String {
    format!("\"{}\"", path.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\""))
}
