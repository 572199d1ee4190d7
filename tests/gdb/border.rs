//! Debugs Java and C together.

use std::fs::{self, File};
use std::process::Command;

use cortado::java::Jdk;
use cortado::targets::TARGETS;
use tempfile::TempDir;

use crate::sessions;
use crate::tools::{Executable, Outcome, cortado, output, sessions_folder};

/// It is not optimised, so on MIPS it has its frame pointer in the register of Java's context.
fn compile_c(target: &str) -> Outcome<(TempDir, String)> {
    let triple = TARGETS.iter().find(|entry| entry.name == target).ok_or("there is no such target")?.aliases[0];
    let (folder, headers) = (TempDir::new()?, Jdk::find(None)?.home().join("include"));
    let object = folder.path().join("border.o").display().to_string();
    let mut gcc = Command::new(format!("{triple}-gcc"));
    gcc.arg("-I").arg(&headers).arg("-I").arg(headers.join("linux")).current_dir(sessions_folder());
    output(&format!("gcc-{triple}"), gcc.args(["-g", "-c", "border.c", "-o", &object]))?;
    Ok((folder, object))
}

pub(crate) fn is_crossed(target: &str, level: &str, has_libc: bool) -> Outcome {
    let (_folder, object) = compile_c(target)?;
    let flags: Vec<&str> = [level, "-g", &object].into_iter().chain(has_libc.then_some("-lc")).collect();
    let executable = Executable::build(target, &flags, &sessions::source("Border"))?;
    let session = if level == "-O0" { "border.txt" } else { "border-optimised.txt" };
    sessions::replay(&sessions_folder().join(session), &executable)
}

/// gdb waits for a command of its own arguments before it runs the hook after it, and for one at its prompt does not.
pub(crate) fn is_crossed_from_the_prompt(target: &str) -> Outcome {
    let (folder, object) = compile_c(target)?;
    let typed = folder.path().join("typed");
    fs::write(&typed, "set width 0\nnext\nstep\nnext 2\nstep\nbreak Border.exported\ncontinue\nnext\nkill\nquit\n")?;
    let mut debug = cortado();
    debug
        .args(["debug", "--quiet", "--target", target, "com/acme/Border.java", &object])
        .current_dir(sessions_folder());
    let transcript = output("gdb-multiarch", debug.stdin(File::open(typed)?))?;
    let stops = sessions::with_line_numbers(
        "…Java_com_acme_Border_outer (…) at border.c:@c-outer\n…Border.inner (doubled=40) at …:@inner\n\
         Breakpoint 2, com.acme.Border.exported (passed=43) at …\n#0  relay (amount=42) at border.c:@c-relayed",
    )?;
    sessions::expect(&transcript, &Vec::from_iter(stops.lines()))
}
