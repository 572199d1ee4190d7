//! Builds a copy of the workspace that has the bugs in it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::bugs::{BUGS, Bug};
use crate::{Outcome, SWITCH};

fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("the package is two folders down")
}

/// Gives the path of `hunt`. The copy shares the target folder, and so its dependencies are built already.
pub(crate) fn build(folder: &Path, target_folder: &Path) -> Outcome<PathBuf> {
    let sources = folder.join("sources");
    copy(Path::new(""), &sources, target_folder)?;
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--offline", "--quiet", "--package", env!("CARGO_PKG_NAME"), "--bin", "planted-hunt"]);
    if !cargo.arg("--target-dir").arg(target_folder).current_dir(sources).status()?.success() {
        return Err("the sources do not build with the bugs in them".into());
    }
    Ok(target_folder.join("debug/planted-hunt"))
}

/// Leaves alone the files that have not changed, so that Cargo does too.
fn copy(path: &Path, sources: &Path, target_folder: &Path) -> Outcome<()> {
    let (original, copied) = (workspace().join(path), sources.join(path));
    if original.is_dir() {
        fs::create_dir_all(copied)?;
        for entry in original.read_dir()? {
            let name = entry?.file_name();
            if !name.as_encoded_bytes().starts_with(b".") && name != "target" && original.join(&name) != target_folder {
                copy(&path.join(name), sources, target_folder)?;
            }
        }
    } else if path.extension().is_some_and(|kind| ["rs", "cir", "toml", "lock"].iter().any(|&wanted| kind == wanted)) {
        let text = changed(path, fs::read_to_string(original)?)?;
        if fs::read_to_string(&copied).ok().as_ref() != Some(&text) {
            fs::write(copied, text)?;
        }
    }
    Ok(())
}

fn changed(path: &Path, text: String) -> Outcome<String> {
    match path.to_str() {
        // With other versions and another name, nothing of this build takes the place of the sound one.
        Some("Cargo.toml") => Ok(text.replacen("\"\nedition = ", "+planted\"\nedition = ", 1)),
        Some("conformance/judges/Cargo.toml") => {
            Ok(text.replace("name = \"hunt\"", "name = \"planted-hunt\"\npath = \"src/bin/hunt.rs\""))
        }
        _ => BUGS.iter().filter(|bug| Path::new(bug.file) == path).try_fold(text, plant),
    }
}

fn plant(text: String, Bug { name, file, site, wrong, .. }: &Bug) -> Outcome<String> {
    let [before, right, after] = site.split(['«', '»']).collect::<Vec<_>>()[..] else {
        return Err(format!("the site of `{name}` does not mark one expression").into());
    };
    let plain = [before, right, after].concat();
    if text.matches(&plain).count() != 1 {
        return Err(format!("the bug `{name}` needs a new site: {file} does not have `{plain}` exactly once").into());
    }
    let is_on = format!(
        "{{ static ON: std::sync::LazyLock<bool> = \
        std::sync::LazyLock::new(|| std::env::var({SWITCH:?}).is_ok_and(|bug| bug == {name:?})); *ON }}"
    );
    Ok(text.replace(
        &plain,
        &format!("{before}std::convert::identity(if {is_on} {{ {wrong} }} else {{ {right} }}){after}"),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_bug_still_has_its_site() {
        for bug in BUGS {
            let text = fs::read_to_string(workspace().join(bug.file)).unwrap();
            assert!(changed(Path::new(bug.file), text).unwrap().contains(bug.name));
        }
    }

    #[test]
    fn the_copy_has_a_version_of_its_own() {
        let manifest = fs::read_to_string(workspace().join("Cargo.toml")).unwrap();
        let manifest = changed(Path::new("Cargo.toml"), manifest).unwrap();
        assert!(manifest.lines().any(|line| line.starts_with("version = ") && line.contains("+planted")));
    }
}
