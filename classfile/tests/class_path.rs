//! Finds classes in folders, jars and memory.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use cortado_classfile::{ClassPath, Entry};

/// A jar in which each class file holds its own path.
fn jar(folder: &Path, manifest: &str, files: &[&str]) -> Entry {
    let path = folder.join("a.jar");
    let mut zip = zip::ZipWriter::new(File::create(&path).unwrap());
    for (name, text) in files.iter().map(|&name| (name, name)).chain([("META-INF/MANIFEST.MF", manifest)]) {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap();
    Entry::jar(path, 17).unwrap()
}

#[test]
fn a_multi_release_jar_gives_the_newest_version_that_is_not_too_new() {
    let folder = tempfile::tempdir().unwrap();
    let versions = ["11/a/B.class", "9/a/B.class", "21/a/B.class", "21/a/New.class", "9/module-info.class"];
    let versions = versions.map(|name| format!("META-INF/versions/{name}"));
    let files: Vec<_> = versions.iter().map(String::as_str).chain(["a/B.class"]).collect();
    for (manifest, chosen) in [("Multi-Release: true\r\n", &*versions[0]), ("", "a/B.class")] {
        let jar = jar(folder.path(), manifest, &files);
        assert_eq!(jar.find("a/B").unwrap().unwrap(), chosen.as_bytes());
        assert_eq!(jar.class_names().unwrap(), ["a/B"]);
    }
}

#[test]
fn a_manifest_joins_continued_lines_and_ends_at_its_first_section() {
    let folder = tempfile::tempdir().unwrap();
    let jar = jar(folder.path(), "main-class: com.ac\r\n me.App\r\n\r\nName: a\r\nSealed: true\r\n", &[]);
    assert_eq!((jar.manifest_attribute("Main-Class"), jar.manifest_attribute("Sealed")), (Some("com.acme.App"), None));
}

#[test]
fn the_first_entry_that_has_a_class_wins() {
    let memory = |name: &str| Entry::memory(name, [("A".to_owned(), name.as_bytes().to_vec())]);
    let path = ClassPath::from_iter([Entry::folder("absent"), memory("first"), memory("second")]);
    let found = path.find("A").unwrap().unwrap();
    assert_eq!((&*found.bytes, &*found.entry.to_string()), (&b"first"[..], "first"));
    assert!(path.find("B").unwrap().is_none());
    assert_eq!(path.to_string(), "absent, first, second");
}

#[test]
fn a_name_cannot_lead_out_of_a_folder() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir_all(folder.path().join("root/a")).unwrap();
    ["Outside.class", "root/a/B.class"].iter().for_each(|name| fs::write(folder.path().join(name), "").unwrap());
    let entry = Entry::folder(folder.path().join("root"));
    assert_eq!(entry.class_names().unwrap(), ["a/B"]);
    for name in ["../Outside", &format!("{}/Outside", folder.path().display())] {
        assert_eq!(entry.find(name).unwrap(), None);
    }
}
