//! `cortado debug`, from the command line to gdb's exit.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::sessions::expect;
use crate::tools::{self, Outcome, require};

const APP: &str = r#"package app;
public class App {
    public static void main(String[] args) throws InterruptedException {
        int doubled = lib.Twice.of(args.length);
        System.out.println(Integer.toOctalString(doubled));
        Thread.sleep(600_000);
        System.out.println("left behind");
    }
}
"#;
const LIBRARY: &str = "package lib;
public class Twice {
    public static int of(int n) {
        return n + n; // in the jar
    }
}
";

/// A source file that is not laid out by package, and a jar with its sources beside it.
fn project() -> Outcome<TempDir> {
    let project = TempDir::new()?;
    fs::create_dir_all(project.path().join("my code"))?;
    fs::create_dir(project.path().join("tmp"))?;
    fs::write(project.path().join("my code/App.java"), APP)?;
    let outside = TempDir::new()?;
    let source = outside.path().join("Twice.java");
    fs::write(&source, LIBRARY)?;
    let class = fs::read(tools::compile("-g", &[source])?.path().join("lib/Twice.class"))?;
    for (jar, name, bytes) in [("a lib", "class", &class[..]), ("a lib-sources", "java", LIBRARY.as_bytes())] {
        let mut jar = zip::ZipWriter::new(fs::File::create(project.path().join(format!("{jar}.jar")))?);
        jar.start_file(format!("lib/Twice.{name}"), zip::write::SimpleFileOptions::default())?;
        jar.write_all(bytes)?;
        jar.finish()?;
    }
    Ok(project)
}

/// What was printed. It is complete only when every process that has the pipe has ended.
fn debug(project: &TempDir, target: &str, commands: &[&str]) -> Outcome<String> {
    let mut cortado = tools::cortado();
    cortado.args(["debug", "--target", target, "my code/App.java", "-cp", "a lib.jar"]);
    cortado.args(commands.iter().flat_map(|command| ["--ex", command])).args(["--", "one", "two words"]);
    cortado.current_dir(project).env("HOME", project.path()).env("TMPDIR", project.path().join("tmp"));
    let output = cortado.env("COLUMNS", "1000").stdin(Stdio::null()).output()?;
    let transcript = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    require(!transcript.contains("left behind") && !transcript.contains("Source file is more recent"), || {
        transcript.clone()
    })?;
    Ok(transcript)
}

pub(crate) fn stops_at_main_finds_sources_and_leaves_nothing(target: &str) -> Outcome {
    let sources = cortado::java::Jdk::find(None)?.home().join("lib/src.zip");
    require(sources.exists(), || "install the Debian package openjdk-17-source".to_owned())?;
    let project = project()?;
    let commands = ["step", "tbreak Integer.toOctalString", "continue", "list cortado/runtime/Startup.java:1,1"];
    let patterns = [
        r#"Temporary breakpoint 1, app.App.main (args=java.lang.String[2] = {...}) at my code/App.java:4"#,
        "4\t…int doubled = lib.Twice.of(args.length);",
        "4\t…// in the jar",
        "…java.lang.Integer.toOctalString (i=4) at java/lang/Integer.java:…",
        "…\t…return …(i, 3);",
        "1\tpackage cortado.runtime;",
    ];
    expect(&debug(&project, target, &commands)?, &patterns)?;
    require(fs::read_dir(project.path().join("tmp"))?.count() == 0, || "files are left behind".to_owned())?;
    let killed = debug(&project, target, &["print args", "python import os; gdb.flush(); os.kill(os.getpid(), 9)"])?;
    expect(&killed, &[r#"$1 = java.lang.String[2] = {"one", "two words"}"#])
}

pub(crate) fn a_missing_gdb_names_its_package(target: &str) -> Outcome {
    let mut cortado = Command::new(env!("CARGO_BIN_EXE_cortado"));
    let output = cortado.args(["debug", "--target", target, "App.java"]).env("PATH", "").output()?;
    require(output.status.code() == Some(1), || format!("{output:?}"))?;
    expect(&String::from_utf8_lossy(&output.stderr), &["error: …`gdb` is not on the PATH", "help: …on Debian, gdb)…"])
}
