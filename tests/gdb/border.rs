//! Debugs Java and C together.

use std::process::Command;

use cortado::java::Jdk;
use cortado::targets::TARGETS;
use tempfile::TempDir;

use crate::sessions;
use crate::tools::{Executable, Outcome, output, sessions_folder};

/// `level` is Java's. The C is not optimised, so on MIPS it has its frame pointer in the register of Java's context.
pub(crate) fn is_crossed(target: &str, level: &str, has_libc: bool) -> Outcome {
    let triple = TARGETS.iter().find(|entry| entry.name == target).ok_or("there is no such target")?.aliases[0];
    let (folder, headers) = (TempDir::new()?, Jdk::find(None)?.home().join("include"));
    let object = folder.path().join("border.o").display().to_string();
    let mut gcc = Command::new(format!("{triple}-gcc"));
    gcc.arg("-I").arg(&headers).arg("-I").arg(headers.join("linux")).current_dir(sessions_folder());
    output(&format!("gcc-{triple}"), gcc.args(["-g", "-c", "border.c", "-o", &object]))?;
    let flags: Vec<&str> = [level, "-g", &object].into_iter().chain(has_libc.then_some("-lc")).collect();
    let executable = Executable::build(target, &flags, &sessions::source("Border"))?;
    let session = if level == "-O0" { "border.txt" } else { "border-optimised.txt" };
    sessions::replay(&sessions_folder().join(session), &executable)
}
