//! Runs javac, Cortado, gdb and QEMU.

use std::ffi::OsStr;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use cortado::targets::{self, Description};
use libtest_mimic::Failed;
use tempfile::TempDir;

/// A hang fails after this long.
const MOST_SECONDS: &str = "900";

pub(crate) type Outcome<T = ()> = Result<T, Failed>;

/// The folder with the sessions, and the sources that they debug.
pub(crate) fn sessions_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("conformance/gdb")
}

pub(crate) fn require(holds: bool, complaint: impl FnOnce() -> String) -> Outcome {
    if holds { Ok(()) } else { Err(complaint().into()) }
}

/// The standard output of a tool of a Debian package, which must succeed without a complaint.
pub(crate) fn output(package: &str, command: &mut Command) -> Outcome<String> {
    let output = command.output().map_err(|_| format!("install the Debian package {package}"))?;
    let [text, complaints] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
    let last_lines = || text.lines().rev().take(30).collect::<Vec<_>>().join("\n");
    require(output.status.success() && complaints.is_empty(), || format!("{command:?}\n{complaints}{}", last_lines()))?;
    Ok(text)
}

pub(crate) fn jdk_tool<S: AsRef<OsStr>>(name: &str, arguments: impl IntoIterator<Item = S>) -> Outcome<String> {
    let mut tool = Command::new(cortado::java::Jdk::find(None)?.home().join("bin").join(name));
    output("openjdk-17-jdk-headless", tool.args(arguments))
}

/// A new folder with the classes of some sources.
pub(crate) fn compile(debug_tables: &str, sources: &[PathBuf]) -> Outcome<TempDir> {
    let classes = TempDir::new()?;
    let flags = ["-J-XX:TieredStopAtLevel=1", debug_tables, "-d"].map(Path::new);
    jdk_tool("javac", flags.into_iter().chain([classes.path()]).chain(sources.iter().map(PathBuf::as_path)))?;
    Ok(classes)
}

pub(crate) fn cortado() -> Command {
    let mut cortado = Command::new("timeout");
    cortado.args([MOST_SECONDS, env!("CARGO_BIN_EXE_cortado")]).env("LC_ALL", "C.UTF-8");
    cortado.env("XDG_CACHE_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
    cortado
}

/// An executable in a folder of its own.
pub(crate) struct Executable {
    pub(crate) path: PathBuf,
    pub(crate) target: Description,
    pub(crate) folder: TempDir,
}

impl Executable {
    /// `target` may end in a colon and a CPU.
    pub(crate) fn build(target: &str, flags: &[&str], input: &Path) -> Outcome<Self> {
        let (target, cpu) = target.split_once(':').map_or((target, None), |(target, cpu)| (target, Some(cpu)));
        let folder = TempDir::new()?;
        let path = folder.path().join("program");
        output(
            "coreutils",
            cortado()
                .args(["build", "--quiet", "--no-cache", "--target", target])
                .args(cpu.iter().flat_map(|cpu| ["--cpu", cpu]))
                .args(flags)
                .arg(input)
                .arg("-o")
                .arg(&path),
        )?;
        Ok(Self { path, target: targets::find(target, cpu)?.description().clone(), folder })
    }

    /// Stops the program at its first instruction, and runs commands. Gives all that gdb and the program print.
    pub(crate) fn debug(&self, with_script: bool, commands: &[String]) -> Outcome<String> {
        let (mut reader, writer) = std::io::pipe()?;
        let (mut start, mut emulator) = (vec!["starti".to_owned()], None);
        if !self.target.is_native() {
            let socket = self.folder.path().join("socket");
            _ = std::fs::remove_file(&socket);
            let mut qemu = Command::new(self.target.emulator[0]);
            qemu.args(&self.target.emulator[1..]).arg("-g").args([&socket, &self.path]);
            let qemu = qemu.stdout(writer.try_clone()?).stderr(Stdio::null()).spawn();
            let qemu = emulator.insert(qemu.map_err(|_| "install the Debian package qemu-user")?);
            while !socket.exists() && qemu.try_wait()?.is_none() {
                std::thread::sleep(Duration::from_millis(5));
            }
            start = vec![format!("target remote {}", socket.display()), "set can-use-hw-watchpoints 0".to_owned()];
        }
        let mut command = gdb(with_script, start.iter().chain(commands));
        let mut gdb = command.arg(&self.path).stdout(writer.try_clone()?).stderr(writer).spawn()?;
        drop(command);
        let mut transcript = Vec::new();
        let status = std::thread::scope(|scope| {
            scope.spawn(|| reader.read_to_end(&mut transcript));
            let status = gdb.wait();
            emulator.map(|mut qemu| qemu.kill().and_then(|()| qemu.wait())).transpose().and(status)
        })?;
        require(status.code() != Some(127), || "install the Debian package gdb-multiarch".to_owned())?;
        Ok(String::from_utf8_lossy(&transcript).into_owned())
    }
}

/// A gdb that finds the sessions' sources, runs commands and exits.
pub(crate) fn gdb<S: AsRef<OsStr>>(with_script: bool, commands: impl IntoIterator<Item = S>) -> Command {
    let mut gdb = Command::new("timeout");
    let loading = if with_script { "set auto-load safe-path /" } else { "set auto-load off" };
    gdb.args([MOST_SECONDS, "gdb-multiarch", "-nx", "-batch", "-iex", loading, "-iex", "set debuginfod enabled off"]);
    gdb.current_dir(sessions_folder()).env("LC_ALL", "C.UTF-8").stdin(Stdio::null());
    commands.into_iter().for_each(|command| _ = gdb.arg("-ex").arg(command));
    gdb
}
