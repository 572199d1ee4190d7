//! Classes, jars and sources as other tools and systems really write them.

use std::fs::File;
use std::io::Write;

use zip::write::SimpleFileOptions;

use crate::project::{Outcome, Project, main_class};

fn write_jar(project: &Project, name: &str, options: SimpleFileOptions, files: &[(&str, &[u8])]) {
    project.write(name, "");
    let mut zip = zip::ZipWriter::new(File::create(project.path(name)).unwrap());
    for (name, bytes) in files {
        zip.start_file(*name, options).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap();
}

/// The texts must have the same length.
fn replaced(bytes: &[u8], old: &str, new: &str) -> Vec<u8> {
    let mut copy = bytes.to_vec();
    for (place, _) in bytes.windows(old.len()).enumerate().filter(|&(_, text)| text == old.as_bytes()) {
        copy[place..place + old.len()].copy_from_slice(new.as_bytes());
    }
    assert!(copy != bytes);
    copy
}

#[track_caller]
fn assert_runs_as_on_the_jvm(project: &Project, class_path: &str, main: &str) {
    let expected = project.jdk_tool("java", &format!("-cp {class_path} {main}"));
    assert!(!expected.is_empty());
    assert_eq!(project.cortado(&format!("run -O0 --verify-ir -cp {class_path} --main {main}")).success(), expected);
}

#[test]
fn classes_from_ecj_and_an_obfuscator_run_as_on_the_jvm() {
    let project = Project::new(&[("Old.java", include_str!("programs/Old.java"))]);
    project.tool("ecj", "ecj -1.3 -nowarn -d old Old.java");
    assert_eq!(project.read("old/Old.class")[7], 45);
    assert_runs_as_on_the_jvm(&project, "old", "Old");
    project.tool("ecj", "ecj -17 -proc:none -nowarn -d new Old.java");
    assert_runs_as_on_the_jvm(&project, "new", "Old");

    // Members come to differ only in their types, and the names are keywords.
    project.write("words", "if\nint\nclass\n");
    let rules = "-injars old\n-outjars obscure.jar\n-dontwarn\n-dontoptimize\n-dontpreverify\n-overloadaggressively\n\
                 -obfuscationdictionary words\n-classobfuscationdictionary words\n\
                 -keep class Old { public static void main(java.lang.String[]); }\n\
                 -keepclassmembers class * { public java.lang.String toString(); }";
    project.write("rules", rules);
    project.tool("proguard-cli", "proguard @rules");
    assert_runs_as_on_the_jvm(&project, "obscure.jar", "Old");

    let mut newest = project.read("new/Old.class");
    newest[7] = 69;
    project.write("new/Old.class", &newest);
    assert_eq!(project.cortado("verify new").status, Some(0));
    newest[7] = 70;
    project.write("new/Old.class", newest);
    project.cortado("build new").assert_fails(1, &["version 70 (Java 26), and the newest that Cortado reads is 69"]);
}

#[test]
fn jars_are_searched_as_java_searches_them() {
    let names = ["Versioned", "Near", "Far", "Duplicate", "Wild", "Disguised"];
    let body: String = names.iter().map(|name| format!("System.out.println(new {name}());")).collect();
    let project = Project::new(&[("Main.java", &main_class("Main", &body))]);
    let class = |name: &&str| format!("class {name} {{ public String toString() {{ return \"{name} ?????\"; }} }}\n");
    project.write("Parts.java", names.iter().map(class).collect::<String>());
    project.jdk_tool("javac", "-d classes Main.java Parts.java");
    let saying = |name: &str, word: &str| replaced(&project.read(&format!("classes/{name}.class")), "?????", word);
    let (right, wrong) = (|name| saying(name, "right"), |name| saying(name, "wrong"));
    let (plain, manifest) = (SimpleFileOptions::default(), "META-INF/MANIFEST.MF");
    let main =
        b"Main-Class: Main\r\nMulti-Release: true\r\nClass-Path: absent.jar my%20lib/ne\r\n ar.jar later.jar\r\n";
    let files: [(&str, &[u8]); 8] = [
        (manifest, main),
        ("Main.class", &project.read("classes/Main.class")),
        ("module-info.class", b"never read"),
        ("Versioned.class", &wrong("Versioned")),
        ("META-INF/versions/11/Versioned.class", &right("Versioned")),
        ("META-INF/versions/99/Versioned.class", &wrong("Versioned")),
        ("Disguised.class/", &right("Disguised")),
        ("Wild.txt", b""),
    ];
    write_jar(&project, "é/app.jar", plain, &files);
    let near: [(&str, &[u8]); 2] = [(manifest, b"Class-Path: ../far/ ../app.jar\n"), ("Near.class", &right("Near"))];
    write_jar(&project, "é/my lib/near.jar", plain.large_file(true), &near);
    project.write("é/far/Far.class", right("Far"));
    project.write("é/far/Duplicate.class", right("Duplicate"));
    write_jar(&project, "é/later.jar", plain, &[("Duplicate.class", &wrong("Duplicate"))]);
    // A jar that is also a shell script.
    write_jar(&project, "lib/wild.JAR", plain, &[("Wild.class", &right("Wild"))]);
    project.write("lib/wild.JAR", [&b"#!/bin/sh\n"[..], &project.read("lib/wild.JAR")].concat());
    let store = "-keystore keys -storepass password";
    project.jdk_tool("keytool", &format!("-genkeypair {store} -keyalg EC -alias test -dname CN=test"));
    project.jdk_tool("jarsigner", &format!("{store} é/later.jar test"));

    let expected = project.jdk_tool("java", "-cp é/app.jar:lib/* Main");
    assert_eq!(expected.matches("right").count(), names.len(), "{expected}");
    assert_eq!(project.cortado("run -O0 -jar é/app.jar -cp lib/*").success(), expected);
    assert_eq!(project.cortado("verify é/later.jar lib/*").success(), "verified 2 classes\n");
    // The cache knows of what only a manifest names.
    project.write("é/far/Far.class", saying("Far", "newer"));
    assert!(project.cortado("run -O0 -jar é/app.jar -cp lib/*").success().contains("Far newer"));
}

/// Merging jars leaves the same name twice, and signatures that no longer fit.
#[test]
fn a_shaded_jar_gives_the_classes_that_java_takes() {
    let project = Project::new(&[("Main.java", &main_class("Main", "System.out.println(\"first\");"))]);
    project.jdk_tool("javac", "Main.java");
    let first = project.read("Main.class");
    let files: [(&str, &[u8]); 4] = [
        ("Main.class", &first),
        ("META-INF/versions/9/module-info.class", b"never read"),
        ("META-INF/LIBRARY.SF", b"Signature-Version: 1.0\r\n"),
        ("Twin.class", &replaced(&first, "first", "later")),
    ];
    write_jar(&project, "all.jar", SimpleFileOptions::default(), &files);
    project.write("all.jar", replaced(&project.read("all.jar"), "Twin.class", "Main.class"));
    assert_runs_as_on_the_jvm(&project, "all.jar", "Main");
}

#[test]
fn a_jar_may_have_more_entries_than_a_plain_zip_but_no_class_past_the_limit() {
    let project = Project::new(&[("Main.java", &main_class("Main", ""))]);
    project.jdk_tool("javac", "Main.java");
    let (names, main) = ((0..66_000).map(|number| number.to_string()).collect::<Vec<_>>(), project.read("Main.class"));
    let files: Vec<_> = names.iter().map(|name| (&**name, &[][..])).chain([("Main.class", &*main)]).collect();
    let plain = SimpleFileOptions::default();
    write_jar(&project, "many.jar", plain.compression_method(zip::CompressionMethod::Stored), &files);
    assert_eq!(project.cortado("verify many.jar").success(), "verified 1 class\n");

    write_jar(&project, "huge.jar", plain.compression_level(Some(1)), &[("Main.class", &vec![0; 65 << 20])]);
    project.cortado("build huge.jar").assert_fails(1, &["`huge.jar`: in `Main.class`", "the limit of 64 MB"]);
}

#[test]
fn a_source_saved_on_windows_builds_or_the_cause_is_named() {
    let source = main_class("Café", "System.out.println(\"é\" + Wide.TEXT);").replace('\n', "\r\n");
    let project = Project::new(&[("a b/Café.java", &format!("\u{feff}{source}"))]);
    let wide = "\u{feff}class Wide { static String TEXT = \"ü\"; }".encode_utf16().flat_map(u16::to_le_bytes);
    project.write("a b/Wide.java", wide.collect::<Vec<_>>());
    assert_eq!(Outcome::of(project.command("run -O0").arg("a b")).success(), "éü\n");

    project.write("Broken.java", "\u{feff}class Broken {\r\n int x = \"\"; }");
    project.cortado("build Broken.java").assert_fails(1, &["\nBroken.java:2: error: incompatible types"]);
    let latin: Vec<u8> = main_class("Latin", "System.out.println(\"é\");").chars().map(|letter| letter as u8).collect();
    project.write("Latin.JAVA", latin);
    project
        .cortado("build Latin.JAVA")
        .assert_fails(1, &["Latin.JAVA:3: the file's encoding", "--encoding windows-1252"]);
    assert_eq!(project.cortado("run -O0 --encoding windows-1252 Latin.JAVA").success(), "é\n");
}
