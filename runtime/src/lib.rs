//! The Java sources of Cortado's runtime and of its overlay on the JDK.
//!
//! They are compiled as a patch of the module `java.base`, against the user's own JDK.

/// The name and the text of the Python script that teaches gdb to show a program as Java.
pub const GDB_SCRIPT: (&str, &str) = ("cortado-java.py", include_str!("../gdb/java.py"));

/// What follows that script in a program that loads modules.
pub const GDB_MODULES_SCRIPT: &str = include_str!("../gdb/module_files.py");

/// What follows that script in a program with C.
pub const GDB_BORDER_SCRIPT: &str = include_str!("../gdb/border.py");

/// The Java releases whose libraries the overlay is written for.
pub const RELEASES: [u32; 3] = [17, 21, 25];

macro_rules! boards {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../boards/", $name, ".toml")))),*] };
}

/// The name and the text of each built-in board's file.
pub const BOARDS: &[(&str, &str)] = &boards!("lm3s6965evb", "mps2-an385", "versatilepb", "malta", "40p", "pc");

/// The C header of the functions by which the runtime uses an RTOS.
pub const PORT_HEADER: &str = include_str!("../ports/cortado_port.h");

/// The name and the C source of each implementation of them.
pub const PORTS: &[(&str, &str)] =
    &[("freertos", include_str!("../ports/cortado_freertos.c")), ("posix", include_str!("../ports/cortado_posix.c"))];

/// The packages that applications may use, as the starts of paths.
pub const API_PACKAGES: &[&str] = &["cortado/c/", "cortado/hardware/", "cortado/modules/", "cortado/realtime/"];

/// Each source file's path from the crate's folder, and its text.
const SOURCES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));

/// The sources for one Java release: each file's path from the top of its package, and its text.
pub fn sources(release: u32) -> Vec<(&'static str, &'static str)> {
    let chosen = SOURCES.iter().filter_map(|&(path, text)| {
        let (folder, name) = path.split_once('/')?;
        serves(folder, release).then_some((name, text))
    });
    chosen.collect()
}

/// A folder is called `java`, `java-board` or `java-rtos`. If it is only for some releases, `-since-N` and `-before-N`
/// follow that.
fn serves(folder: &str, release: u32) -> bool {
    let bound = |word| folder.split('-').skip_while(|&other| other != word).nth(1)?.parse().ok();
    (bound("since").unwrap_or(0)..bound("before").unwrap_or(u32::MAX)).contains(&release)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn a_folder_serves_the_releases_that_it_names() {
        let served = |folder| RELEASES.into_iter().filter(|&release| serves(folder, release)).collect::<Vec<_>>();
        assert_eq!(served("java"), [17, 21, 25]);
        assert_eq!(served("java-since-21"), [21, 25]);
        assert_eq!(served("java-before-25"), [17, 21]);
        assert_eq!(served("java-since-21-before-25"), [21]);
    }

    #[test]
    fn no_release_has_two_files_of_one_name() {
        for release in RELEASES {
            let mut seen = BTreeSet::new();
            for (name, _) in sources(release) {
                assert!(seen.insert(name), "Java {release} has `{name}` twice");
            }
        }
    }
}
