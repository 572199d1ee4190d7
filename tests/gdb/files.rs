//! What other tools make of an executable's debug information.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::sessions::{self, expect, with_line_numbers};
use crate::tools::{self, Executable, Outcome, output, require, sessions_folder};

fn binutils(tool: &str, arguments: &[&str], files: &[&Path]) -> Outcome<String> {
    output("binutils-multiarch", Command::new(tool).args(arguments).args(files).current_dir(sessions_folder()))
}

fn expect_at_labels(text: &str, patterns: &[&str]) -> Outcome {
    expect(text, &with_line_numbers(&patterns.join("\n"))?.lines().collect::<Vec<_>>())
}

pub(crate) fn is_well_formed(executable: &Executable) -> Outcome {
    let verdict = output("llvm", Command::new("llvm-dwarfdump").arg("--verify").arg(&executable.path))?;
    require(!verdict.contains("warning") && verdict.ends_with("No errors.\n"), || verdict.clone())?;
    // Asked for all sections, readelf fails on gdb's script, for which it has no decoder.
    let sections = "--debug-dump=abbrev,frames,info,rawline,decodedline,loc,Ranges,str";
    output("binutils-multiarch", Command::new("readelf").arg(sections).arg(&executable.path).stdout(Stdio::null()))?;
    Ok(())
}

pub(crate) fn has_the_code_of(executable: &Executable, plain: &Executable) -> Outcome {
    let loaded = |executable: &Executable| -> Outcome<Vec<u8>> {
        let image = executable.folder.path().join("image");
        binutils("objcopy", &["-O", "binary"], &[&executable.path, &image])?;
        Ok(fs::read(image)?)
    };
    require(loaded(executable)? == loaded(plain)?, || "-g has changed the code or the data".to_owned())
}

/// Needs an optimised executable.
pub(crate) fn binutils_find_lines(executable: &Executable) -> Outcome {
    let place = output(
        "gdb-multiarch",
        tools::gdb(false, [with_line_numbers("info line Meter.java:@count")?]).arg(&executable.path),
    )?;
    let address = place.split_whitespace().find(|word| word.starts_with("0x")).ok_or(&place)?;
    let frames = binutils("addr2line", &["-fis", address, "-e"], &[&executable.path])?;
    expect_at_labels(&frames, &["com.acme.Meter.add", "Meter.java:@count", "com.acme.Meter.main", "Meter.java:@call"])?;
    let listing = binutils("objdump", &["-dS", "--disassemble=com.acme.Meter.main"], &[&executable.path])?;
    expect(&listing, &["…<com.acme.Meter.main>:", "…readings++; // @count"])
}

pub(crate) fn a_separate_file_is_found_by_build_id(executable: &Executable) -> Outcome {
    let notes = binutils("readelf", &["-n"], &[&executable.path])?;
    let id = notes.split_once("Build ID: ").ok_or(&notes)?.1.trim();
    let (root, stripped) = (executable.folder.path(), executable.folder.path().join("stripped"));
    let folder = root.join(".build-id").join(&id[..2]);
    fs::create_dir_all(&folder)?;
    binutils("objcopy", &["--only-keep-debug"], &[&executable.path, &folder.join(format!("{}.debug", &id[2..]))])?;
    binutils("objcopy", &["--strip-all"], &[&executable.path, &stripped])?;
    let commands = [format!("set debug-file-directory {}", root.display()), format!("file {}", stripped.display())];
    let questions = ["info line com.acme.Meter.main", "help catch java"].map(str::to_owned);
    let answers = output("gdb-multiarch", &mut tools::gdb(true, commands.iter().chain(&questions)))?;
    expect(&answers, &["Line … of \"com/acme/Meter.java\" starts at …", "Stop where a Java exception is thrown."])
}

pub(crate) fn a_core_file_has_frames_and_objects(executable: &Executable) -> Outcome {
    let core = executable.folder.path().join("core");
    let commands =
        [with_line_numbers("break Meter.java:@store")?, "continue".into(), format!("gcore {}", core.display())];
    executable.debug(false, &commands)?;
    let answers = tools::gdb(true, ["bt", "print this.name"]).args([&executable.path, &core]).output()?;
    let patterns =
        ["#0  com.acme.Meter.add (this=com.acme.Meter@…, amount=10) at …:@store", "#1 … at …:@call", "$1 = \"boiler\""];
    expect_at_labels(&String::from_utf8_lossy(&answers.stdout), &patterns)
}

pub(crate) fn a_backtrace_leads_from_a_jar_to_main(target: &str) -> Outcome {
    const JAR: &str = "/usr/share/java/xz.jar";
    require(Path::new(JAR).exists(), || "install the Debian package libxz-java".to_owned())?;
    let source = sessions_folder().with_file_name("java/jars/XzUpdate.java");
    let executable = Executable::build(target, &["-g", "-cp", JAR], &source)?;
    let commands = ["break org.tukaani.xz.lzma.LZMADecoder.decode", "continue", "bt -frame-arguments presence"];
    let frames = [
        "#0  org.tukaani.xz.lzma.LZMADecoder.decode (...) at org/tukaani/xz/lzma/LZMADecoder.java:…",
        "#1 … org.tukaani.xz.LZMA2InputStream.read (...) at org/tukaani/xz/LZMA2InputStream.java:…",
        "#… java.io.InputStream.readAllBytes (...) at java/io/InputStream.java:…",
        "#… XzUpdate.main (...) at …/conformance/java/jars/XzUpdate.java:…",
    ];
    expect(&executable.debug(true, &commands.map(str::to_owned))?, &frames)
}

pub(crate) fn classes_with_fewer_tables_keep_what_they_have(target: &str) -> Outcome {
    for (tables, place) in [("-g:source,lines", " at com/acme/Meter.java:@risky"), ("-g:none", "")] {
        let executable =
            Executable::build(target, &["-g", "-O0"], tools::compile(tables, &[sessions::source("Meter")])?.path())?;
        is_well_formed(&executable)?;
        let transcript =
            executable.debug(false, &["break com.acme.Meter.check", "continue", "bt"].map(str::to_owned))?;
        let caller = format!("#1 … com.acme.Meter.guarded (arg0=2003, arg1=0x0){place}");
        expect_at_labels(&transcript, &["#0 …com.acme.Meter.check (arg0=…", &caller])?;
        let is_right = ["check (arg0=2003)", "check (arg0=<optimized out>)"].iter().any(|it| transcript.contains(it));
        require(is_right, || transcript.clone())?;
    }
    Ok(())
}
