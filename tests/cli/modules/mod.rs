//! Bases and modules. The programs are those of `conformance/modules` and `examples/printer`.

mod boards;
mod linux;
mod refusals;

use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use cortado::targets;

use crate::project::{Outcome, Project};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const COLLECTORS: [&str; 3] = ["generational", "compact", "incremental"];

/// The classes of all the programs.
static CLASSES: LazyLock<Project> = LazyLock::new(|| compile(&["conformance/modules", "examples/printer"]));

/// What `Shop` prints.
static SHOP: LazyLock<String> =
    LazyLock::new(|| "modules come and go\n".to_owned() + &CLASSES.jdk_tool("java", "-cp classes Shop jvm"));

fn is_thorough() -> bool {
    env::var_os("CORTADO_SLOW").is_some()
}

fn sources_in(folder: &str) -> impl Iterator<Item = std::path::PathBuf> {
    let files = fs::read_dir(Path::new(ROOT).join(folder)).unwrap().map(|file| file.unwrap().path());
    files.filter(|file| file.extension().is_some_and(|extension| extension == "java"))
}

/// A project with the classes of some folders' sources in `classes`.
fn compile(folders: &[&str]) -> Project {
    let project = Project::new(&[]);
    let sources = folders.iter().flat_map(|folder| sources_in(folder));
    project.write("sources", sources.map(|source| format!("{source:?}\n")).collect::<String>());
    project.cortado("api -o api.jar").success();
    project.jdk_tool("javac", "-g -encoding UTF-8 -cp api.jar -d classes @sources");
    project
}

/// Copies some classes, with those that are nested in them, to a folder of a project.
fn gather(from: &Project, project: &Project, folder: &str, classes: &str) {
    for file in fs::read_dir(from.path("classes")).unwrap().map(Result::unwrap) {
        let name = file.file_name().into_string().unwrap();
        if classes.split(' ').any(|class| name.split(['$', '.']).next() == Some(class)) {
            project.write(&format!("{folder}/{name}"), fs::read(file.path()).unwrap());
        }
    }
}

/// A project with a `base`, whose first class has the `main`.
fn with_base(classes: &str, options: &str) -> Project {
    let (project, main) = (Project::new(&[]), classes.split(' ').next().unwrap());
    gather(&CLASSES, &project, "host", classes);
    project.cortado(&format!("build --with modules --main {main} {options} host -o base")).success();
    project
}

/// Builds `NAME.mod`, which exports the first of its classes.
fn add_module(project: &Project, name: &str, classes: &str, more: &str) {
    gather(&CLASSES, project, name, classes);
    let kept = classes.split(' ').next().unwrap();
    project
        .cortado(format!("build --emit module --base base --keep {kept} {name} -o {name}.mod {more}").trim_end())
        .success();
}

fn host_with_reverse(options: &str) -> Project {
    let project = with_base("Host", &format!("--keep Host** {options}"));
    add_module(&project, "reverse", "Reverse", "");
    project
}

fn shop(options: &str) -> Project {
    let project = with_base("Shop Lifetimes Part", &format!("--keep Part --with threads {options}"));
    project.write("belt/META-INF/services/Part", "Belt # the first\n");
    project.write("gear/META-INF/services/Part", "Gear\n");
    add_module(&project, "belt", "Belt Tally", "");
    add_module(&project, "gear", "Gear Tally", "--keep Gear$Made,Gear$Jammed");
    add_module(&project, "motor", "Motor", "gear.mod");
    project
}

/// The command that runs a project's base, under QEMU if it is for another CPU.
fn base_command(project: &Project, target: &str) -> Command {
    let target = targets::find(target, None).unwrap();
    let mut command = Command::new("timeout");
    command.arg("200").args(target.description().emulator.iter().filter(|_| !target.description().is_native()));
    command.arg(project.path("base")).env_remove("CORTADO_MODULE_PATH");
    command
}

fn run_base(project: &Project, target: &str, arguments: &[&str]) -> Outcome {
    let outcome = Outcome::of(base_command(project, target).args(arguments));
    assert_ne!(outcome.status, Some(127), "install the Debian package qemu-user");
    outcome
}
