//! Debian's cross compilers.

use std::fs;
use std::path::Path;
use std::process::Command;

use cortado::targets::{Description, TARGETS};

pub(crate) struct Toolchain {
    triple: &'static str,
}

impl Toolchain {
    pub(crate) fn of(target: &Description) -> Self {
        Self { triple: TARGETS.iter().find(|entry| entry.name == target.name).unwrap().aliases[0] }
    }

    /// Runs a tool in `folder`. A warning counts as a failure.
    pub(crate) fn run(&self, tool: &str, folder: &Path, arguments: &[&str]) {
        let output = Command::new(format!("{}-{tool}", self.triple)).args(arguments).current_dir(folder).output();
        let output = output.unwrap_or_else(|_| panic!("install the Debian package gcc-{}", self.triple));
        assert!(output.status.success() && output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    }

    /// Where its C library and loader are.
    pub(crate) fn system_root(&self) -> String {
        format!("/usr/{}", self.triple)
    }

    pub(crate) fn link(&self, folder: &Path, objects: &[&str]) -> Vec<u8> {
        self.run("ld", folder, &[objects, &["--entry", "_start", "-o", "linked"]].concat());
        fs::read(folder.join("linked")).unwrap()
    }
}
