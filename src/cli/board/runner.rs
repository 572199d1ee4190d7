//! Runs an image with the command that its board's file gives, which is usually QEMU.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::{env, fs, thread};

use cortado::linker::RomImage;
use cortado::{Error, Fault, replace_file};

use super::Board;
use super::console::{self, Decoder, Event};
use crate::launch::{find_on_path, start_tied, tied};

const ELF: &str = "{elf}";
const BINARY: &str = "{bin}";

/// How much an error shows of what the command has said.
const LINES_SHOWN: usize = 10;

pub(crate) struct Runner {
    program: PathBuf,
    arguments: Vec<String>,
}

impl Runner {
    pub(crate) fn find(board: &Board) -> Result<Self, Error> {
        let name = &board.runtime.name;
        let Some((program, arguments)) = board.run.split_first() else {
            return Err(Error::new(Fault::Usage, format!("the file of board `{name}` does not say how to run it"))
                .help("give it a command under `run`, or flash what `cortado build --emit bin` writes"));
        };
        let given = Some(PathBuf::from(program)).filter(|path| program.contains('/') && path.is_file());
        let program = given.or_else(|| find_on_path(&[program])).ok_or_else(|| {
            let error = Error::new(Fault::Input, format!("cannot run board `{name}`: `{program}` is not on the PATH"));
            match program.strip_prefix("qemu-system-") {
                Some(cpu) => error.help(format!("install it (on Debian, qemu-system-{})", package_for(cpu))),
                None => error,
            }
        })?;
        Ok(Self { program, arguments: arguments.to_vec() })
    }

    /// The command for an executable that is in a file. It writes the raw binary beside that.
    pub(crate) fn command(&self, executable: &Path, bytes: &[u8]) -> Result<Command, Error> {
        let binary = executable.with_extension("bin");
        replace_file(&binary, &RomImage::of(bytes)?.bytes, false)?;
        let mut command = tied(&self.program);
        for argument in &self.arguments {
            let mut files = [(ELF, executable), (BINARY, &binary)].into_iter();
            command.arg(match files.find_map(|(mark, file)| Some((argument.split_once(mark)?, file))) {
                Some(((before, after), file)) => {
                    OsString::from_iter([before.as_ref(), file.as_os_str(), after.as_ref()])
                }
                None => argument.into(),
            });
        }
        Ok(command)
    }

    /// Runs an executable that `cortado run` has not built. Its console is the standard streams, and the status is the
    /// command's.
    pub(crate) fn run_as_it_is(&self, file: &Path) -> Result<u8, Error> {
        let bytes = fs::read(file).map_err(|cause| Error::file("read", file, cause))?;
        let (_scratch, executable) = write_to_scratch(&bytes)?;
        let status = start_tied(&mut self.command(&executable, &bytes)?)?.wait();
        let status = status.map_err(|cause| Error::file("run", &self.program, cause))?;
        Ok(status.code().map_or(1, |code| code as u8))
    }

    /// Passes on the program's streams, and gives its exit status.
    pub(crate) fn run(&self, bytes: &[u8]) -> Result<u8, Error> {
        let (scratch, executable) = write_to_scratch(bytes)?;
        let mut complaints = tempfile::tempfile().map_err(unwritable)?;
        let mut command = self.command(&executable, bytes)?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(complaints.try_clone().map_err(unwritable)?);
        let mut child = start_tied(&mut command)?;
        let mut said = Vec::new();
        let status = relay(&mut child, scratch.path(), &mut said);
        _ = child.kill().and_then(|()| child.wait());
        status.ok_or_else(|| {
            _ = io::Seek::rewind(&mut complaints).and_then(|()| complaints.read_to_end(&mut said));
            let error = Error::new(Fault::Input, format!("`{}` ended before the program did", self.program.display()));
            String::from_utf8_lossy(&said)
                .lines()
                .take(LINES_SHOWN)
                .fold(error, |error, line| error.note("it said", line))
        })
    }
}

/// A folder that goes when it is dropped, and the executable in it.
fn write_to_scratch(bytes: &[u8]) -> Result<(tempfile::TempDir, PathBuf), Error> {
    let scratch = tempfile::TempDir::with_prefix("cortado-").map_err(unwritable)?;
    let executable = scratch.path().join("program.elf");
    replace_file(&executable, bytes, false).map(|()| (scratch, executable))
}

fn unwritable(cause: io::Error) -> Error {
    Error::file("write to", &env::temp_dir(), cause)
}

/// `None` if the console closes first.
fn relay(child: &mut Child, scratch: &Path, noise: &mut Vec<u8>) -> Option<u8> {
    /// As the shell reports a process that wrote to a closed pipe.
    const BROKEN_PIPE: u8 = 141;
    let (mut board, mut input) = (child.stdout.take()?, child.stdin.take());
    let (mut decoder, mut bytes) = (Decoder::default(), [0; 4096]);
    let mut output = io::stdout().lock();
    while let Ok(count @ 1..) = board.read(&mut bytes) {
        for event in bytes[..count].iter().filter_map(|&byte| decoder.accept(byte)) {
            match event {
                Event::Noise(byte) => noise.push(byte),
                Event::Output(byte) => _ = output.write_all(&[byte]),
                Event::Error(byte) => _ = output.flush().and_then(|()| io::stderr().write_all(&[byte])),
                Event::WantsInput => _ = input.take().map(|to| thread::spawn(|| console::forward(io::stdin(), to))),
                Event::Exit(status) => return Some(output.flush().map_or(BROKEN_PIPE, |()| status)),
            }
        }
        if output.flush().is_err() {
            return Some(BROKEN_PIPE);
        }
        // The image has been loaded, and firmware is usually ended by a signal, which would leave the files behind.
        if noise.is_empty() && scratch.exists() {
            _ = fs::remove_dir_all(scratch);
        }
    }
    None
}

fn package_for(cpu: &str) -> &str {
    match cpu {
        "i386" | "x86_64" => "x86",
        "mipsel" => "mips",
        _ => cpu,
    }
}
