//! Classes that a program loads while it runs. The programs are those of `conformance/loading` and `examples/plugin`.

mod hosts;
mod programs;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use cortado::targets;

use crate::project::Project;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn is_thorough() -> bool {
    env::var_os("CORTADO_SLOW").is_some()
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::from_iter(fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()));
    files.sort();
    files
}

fn sources_in(folder: &str) -> Vec<PathBuf> {
    files_in(&Path::new(ROOT).join(folder))
}

fn stem(file: &Path) -> &str {
    file.file_stem().unwrap().to_str().unwrap()
}

/// Compiles sources into `loaded`, and moves the classes of the host's to `host`.
fn compile(project: &Project, host: &[PathBuf], loaded: &[PathBuf]) {
    project.write("sources", host.iter().chain(loaded).map(|source| format!("{source:?}\n")).collect::<String>());
    project.jdk_tool("javac", "-g -nowarn -encoding UTF-8 -cp loaded -d loaded @sources");
    fs::create_dir(project.path("host")).unwrap();
    for class in files_in(&project.path("loaded")) {
        if host.iter().any(|source| stem(&class).split('$').next() == Some(stem(source))) {
            fs::rename(&class, project.path("host").join(class.file_name().unwrap())).unwrap();
        }
    }
}

/// Builds the classes in `host`. Gives what makes the command that runs them, under QEMU if they are for another CPU.
fn build<'a>(project: &'a Project, target: &str, options: &str) -> impl Fn() -> Command + use<'a> {
    project.cortado(&format!("build host --target {target} {options} -o program")).success();
    let target = targets::find(target, None).unwrap();
    move || {
        let mut command = Command::new("timeout");
        command.arg("300").args(target.description().emulator.iter().filter(|_| !target.description().is_native()));
        command.arg("./program").current_dir(project.path("")).env("LC_ALL", "C.UTF-8");
        command
    }
}
