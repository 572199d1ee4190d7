//! The C that a program is linked with, as far as the build can see it.

use std::collections::BTreeSet;

/// The C that a program is linked with, or that it is a library for.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Foreign {
    /// The symbols that objects and archives define.
    pub linked: BTreeSet<String>,
    /// The symbols that shared libraries among the inputs define.
    pub shared: BTreeSet<String>,
    /// The symbols that the inputs need from elsewhere.
    pub wanted: BTreeSet<String>,
    /// The strings in the inputs, among which are the names that they give to JNI.
    pub strings: BTreeSet<String>,
    /// The names by which `System.loadLibrary` knows the objects and archives.
    pub libraries: Vec<String>,
    /// Whether the C library starts the program and makes its threads.
    pub has_libc: bool,
    /// Whether C has the `main`, so that the program has no main class.
    pub is_library: bool,
    /// Whether the program can load shared libraries.
    pub loads_libraries: bool,
    /// Whether C that is not among the inputs may use JNI.
    pub offers_jni: bool,
}

impl Foreign {
    pub(crate) fn defines(&self, symbol: &str) -> bool {
        self.linked.contains(symbol) || self.shared.contains(symbol)
    }

    /// Whether a function of this name has the symbol that the Itanium C++ ABI gives one in no namespace.
    pub(crate) fn defines_in_cxx(&self, name: &str) -> bool {
        let start = format!("_Z{}{name}", name.len());
        self.linked.iter().chain(&self.shared).any(|symbol| symbol.starts_with(&start))
    }

    /// The linked functions that JNI calls when a library is loaded.
    pub(crate) fn load_hooks(&self) -> impl Iterator<Item = &String> {
        self.linked.iter().filter(|symbol| symbol.starts_with("JNI_OnLoad"))
    }

    pub(crate) fn has_linked_natives(&self) -> bool {
        self.load_hooks().next().is_some() || self.linked.iter().any(|symbol| symbol.starts_with("Java_"))
    }
}

/// Tells which texts C has. A linker stores one string as the tail of another, so every tail counts.
#[derive(Default)]
pub(crate) struct Tails(BTreeSet<Vec<u8>>);

impl Tails {
    pub(crate) fn of(strings: &BTreeSet<String>) -> Self {
        Self(strings.iter().map(|text| text.bytes().rev().collect()).collect())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn contains(&self, text: &str) -> bool {
        let reversed: Vec<u8> = text.bytes().rev().collect();
        self.0.range(reversed.clone()..).next().is_some_and(|found| found.starts_with(&reversed))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tail_of_a_string_counts_and_its_head_does_not() {
        let tails = Tails::of(&["resize", "(I)V"].map(String::from).into());
        assert!(tails.contains("size") && tails.contains("resize") && tails.contains("(I)V"));
        assert!(!tails.contains("res") && !tails.contains("presize"));
    }
}
