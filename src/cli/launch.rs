//! Replaces this process with a program that was just built, or with QEMU running it.
//!
//! The program then has the standard streams, the signals and the exit status to itself. Its file is deleted first
//! and reached through an open descriptor, so nothing is left behind however it ends.

use std::convert::Infallible;
use std::env;
use std::ffi::OsString;
use std::fs::{File, Permissions};
use std::io::{self, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use cortado::targets::Description;
use cortado::toolkit::Foreign;
use cortado::{Error, Fault};
use object::Object;

pub(crate) struct Launcher {
    /// QEMU and its options, unless this machine runs the program itself.
    pub(crate) emulator: Option<(PathBuf, Vec<&'static str>)>,
}

impl Launcher {
    pub(crate) fn find(target: &Description) -> Result<Self, Error> {
        let Some((name, options)) = target.emulator.split_first().filter(|_| !target.is_native()) else {
            return Ok(Self { emulator: None });
        };
        let path = find_on_path(&[name, &format!("{name}-static")]).ok_or_else(|| {
            Error::new(Fault::Input, format!("cannot run a program for {}: `{name}` is not on the PATH", target.name))
                .help("install QEMU's user-mode emulators (on Debian, qemu-user)")
        })?;
        Ok(Self { emulator: Some((path, options.to_vec())) })
    }

    pub(crate) fn launch(
        self,
        executable: &[u8],
        foreign: &Foreign,
        arguments: &[OsString],
    ) -> Result<Infallible, Error> {
        let descriptor = nameless_file(executable).map_err(|cause| Error::file("write to", &env::temp_dir(), cause))?;
        let path = format!("/dev/fd/{}", descriptor.as_raw_fd());
        Err(match self.emulator {
            Some((qemu, options)) => {
                let root = loader_root(executable, foreign).into_iter().flat_map(|root| ["-L".as_ref(), root]);
                Error::file("run", &qemu, Command::new(&qemu).args(options).args(root).arg(path).args(arguments).exec())
            }
            None => Error::file("run a program from", &env::temp_dir(), Command::new(path).args(arguments).exec()),
        })
    }
}

/// Where QEMU and gdb find the loader and the libraries of a dynamic executable, if not under `/`.
pub(crate) fn loader_root<'a>(executable: &[u8], foreign: &'a Foreign) -> Option<&'a Path> {
    let is_dynamic = object::File::parse(executable).is_ok_and(|file| file.section_by_name(".interp").is_some());
    foreign.loader_root().filter(|_| is_dynamic)
}

/// A command for a program that the kernel ends with this process, even if this is killed.
pub(crate) fn tied(program: &Path) -> Command {
    let mut command = Command::new("setpriv");
    command.args(["--pdeathsig", "KILL"]).arg(program);
    command
}

pub(crate) fn start_tied(command: &mut Command) -> Result<Child, Error> {
    command.spawn().map_err(|cause| {
        Error::file("run", command.get_program().as_ref(), cause).help("install it (on Debian, util-linux)")
    })
}

/// The first program on the `PATH` that has one of these names.
pub(crate) fn find_on_path(names: &[&str]) -> Option<PathBuf> {
    let folders = env::var_os("PATH")?;
    env::split_paths(&folders).find_map(|folder| names.iter().map(|name| folder.join(name)).find(|it| it.is_file()))
}

fn nameless_file(executable: &[u8]) -> io::Result<OwnedFd> {
    let mut file = tempfile::NamedTempFile::with_prefix("cortado-")?;
    file.write_all(executable)?;
    file.as_file().set_permissions(Permissions::from_mode(0o700))?;
    // Linux runs no file that is open for writing. A duplicate, unlike the original, stays open across `exec`.
    Ok(rustix::io::dup(File::open(file.path())?)?)
}
