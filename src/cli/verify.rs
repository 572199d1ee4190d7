//! `cortado verify`.

use cortado::java::{self, ApplicationFiles, Jdk};
use cortado::{Error, Fault};

use crate::arguments::{Session, Verify};
use crate::console::{self, Progress};
use crate::{print, program};

const MOST_NAMES: usize = 5;

pub(crate) fn verify(arguments: &Verify) -> Result<(), Error> {
    let session = Session { deny_warnings: arguments.deny_warnings, ..Session::default() };
    let jdk = Jdk::find(arguments.jdk.as_deref())?;
    let class_path = program::class_path(arguments.class_path.as_deref(), &session)?;
    let progress = Progress::start(true);
    progress.enter("verifying");
    let files = ApplicationFiles::open(&jdk, &arguments.inputs, &class_path, None)?;
    let verdict = java::verify(&jdk, &files.compile(&jdk, None)?)?;
    drop(progress);

    verdict.failures.iter().for_each(|failure| console::error(format_args!("{failure}\n\n")));
    let classes = format!("{} {}", verdict.classes, if verdict.classes == 1 { "class" } else { "classes" });
    if !verdict.failures.is_empty() {
        return Err(Error::new(
            Fault::Input,
            format!("verification fails for {} of {classes}", verdict.failures.len()),
        ));
    }
    if !verdict.unloadable.is_empty() {
        let warning = Error::new(Fault::Input, "some types were taken on trust");
        let first_lines = verdict.unloadable.values().take(MOST_NAMES).flat_map(|message| message.lines().next());
        let mut warning = first_lines.fold(warning, |warning, line| warning.note("because", line));
        if let Some(more @ 1..) = verdict.unloadable.len().checked_sub(MOST_NAMES) {
            warning = warning.note("and", format_args!("{more} more classes cannot be loaded"));
        }
        session.report(&[warning.help("add the jars that the inputs depend on with -cp").to_string()], true)?;
    }
    print(format!("verified {classes}\n"))
}
