//! Reads the installed JDK's own classes.

use std::path::PathBuf;

use cortado_classfile::{ClassFile, Entry, FieldType, MethodDescriptor};

fn jdk_home() -> PathBuf {
    let javac = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
        .find_map(|folder| folder.join("javac").canonicalize().ok())
        .expect("`javac` is missing: install the Debian package openjdk-17-jdk-headless");
    javac.ancestors().nth(2).unwrap().to_owned()
}

fn jdk_image() -> Entry {
    Entry::jimage(jdk_home().join("lib/modules")).unwrap()
}

#[test]
fn every_class_of_the_core_packages_parses_and_decodes() {
    let jdk = jdk_image();
    let names = jdk.class_names().unwrap();
    let core: Vec<_> = names.iter().filter(|name| name.starts_with("java/")).collect();
    assert!(core.len() > 4000);
    for name in core {
        let class = ClassFile::parse(&jdk.find(name).unwrap().expect(name)).expect(name);
        assert_eq!(&*class.name, name);
        for field in &class.fields {
            assert_eq!(FieldType::parse(&field.descriptor).unwrap().to_string(), &*field.descriptor);
        }
        for method in &class.methods {
            assert_eq!(MethodDescriptor::parse(&method.descriptor).unwrap().to_string(), &*method.descriptor);
            if let Some(code) = &method.code {
                let (_, last) = class.instructions(code).expect(name).pop().unwrap();
                assert!(!last.falls_through(), "{name}.{}", method.name);
            }
        }
    }
}

#[test]
fn a_name_that_is_not_in_the_image_is_not_found() {
    let jdk = jdk_image();
    for number in 0..200 {
        for name in [format!("java/lang/No{number}"), format!("no{number}/Object"), format!("Hello{number}")] {
            assert_eq!(jdk.find(&name).unwrap(), None);
        }
    }
}

#[test]
fn a_compressed_image_gives_the_same_classes() {
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path().join("jdk");
    let flags = ["--add-modules", "java.base", "--compress", "2", "--output"];
    assert!(
        std::process::Command::new(jdk_home().join("bin/jlink")).args(flags).arg(&home).status().unwrap().success()
    );
    let find = |image: Entry| image.find("java/util/HashMap").unwrap().unwrap();
    assert_eq!(find(Entry::jimage(home.join("lib/modules")).unwrap()), find(jdk_image()));
}
