//! Executables.

use super::{TOOLCHAINS, Workshop, is_slow_run, on};
use crate::project::main_class;

pub(super) const HOSTED: &str = "\
constructor 101
constructor 200
constructor
main: 208 15 0 0
main and thread: 208 15 0 0
main: 43 20 1 0
8 42 -1 7 48
same addresses: 1 1
one more frame: 1
LINKED=yes
Bad file descriptor 3.953 12857142857
atexit
destructor
destructor 101
";

pub(super) const DRAWING: &str = "shapes!\nmake ends\n3-gon 1\nmake ends\ntoo few sides after none\nout of range 103\n";

/// What `hosted.c` and `parts.c` need.
pub(super) const C_FLAGS: &str = "-c -fcommon -funwind-tables";

#[test]
fn c_runs_with_the_static_and_the_shared_c_library_as_it_does_from_gnu_ld() {
    on(&TOOLCHAINS, |workshop| {
        let mut variants = vec![["-O1 -fno-pic", "-O1 -fPIC -ffunction-sections"], ["-O1", "-O2"]];
        if is_slow_run() {
            variants.extend([["-O0 -fPIC", "-O0 -fno-pic"], ["-Os -fpic", "-O3 -fpie -fdata-sections"]]);
        }
        match workshop.toolchain.target {
            "armv7-linux" => variants.push(["-O2 -marm", "-O2 -mthumb -fno-pic"]),
            "i686-linux" => variants.push(["-O2 -fno-pic -fno-plt", "-O2 -fPIC -fno-plt"]),
            _ => {}
        }
        for (index, [hosted, parts]) in variants.into_iter().enumerate() {
            workshop.tool(&format!("gcc {C_FLAGS} {hosted} hosted.c"));
            workshop.tool(&format!("gcc {C_FLAGS} {parts} parts.c"));
            for linkage in ["--static", "--dynamic"] {
                assert_eq!(
                    workshop.cortado(&format!("run hosted.o parts.o {linkage}")).success(),
                    HOSTED,
                    "{hosted} {linkage}"
                );
            }
            if index == 0 {
                workshop.tool("gcc -static hosted.o parts.o -lm -o theirs");
                assert_eq!(workshop.run("theirs").success(), HOSTED);
            }
        }
    });
}

#[test]
fn cxx_shares_inline_definitions_and_throws_exceptions() {
    on(if is_slow_run() { &TOOLCHAINS } else { &TOOLCHAINS[..1] }, |workshop| {
        workshop.tool("g++ -c -g -fno-pic drawing.cpp");
        workshop.tool("g++ -c -g -O1 -fPIC shapes.cpp");
        for flags in ["--static -s", "--dynamic"] {
            assert_eq!(workshop.cortado(&format!("run drawing.o shapes.o {flags}")).success(), DRAWING, "{flags}");
        }
        workshop.cortado("build shapes.o --emit sharedlib -o libshapes.so").success();
        assert_eq!(workshop.cortado("run drawing.o libshapes.so").success(), DRAWING);
        workshop.tool("g++ -no-pie drawing.o -L. -lshapes -o theirs");
        assert_eq!(workshop.run("theirs").success(), DRAWING);
    });
}

#[test]
fn freestanding_c_gets_libgcc_and_the_memory_functions_and_nothing_more() {
    on(&TOOLCHAINS, |workshop| {
        for (flags, level) in [("-O2 -fno-pic", "-O2"), ("-O0", "-Os")] {
            workshop.tool(&format!("gcc -c {flags} freestanding.c"));
            workshop.cortado(&format!("build freestanding.cir freestanding.o {level} -o program")).success();
            assert_eq!(workshop.run("program").status, Some(64), "{flags}");
            assert!(workshop.project.read("program").len() < 12_000);
        }
    });
}

#[test]
fn members_of_archives_are_taken_in_any_order_and_only_when_needed() {
    let workshop = Workshop::new("x86_64-linux");
    for (name, text) in [
        ("main", "int a(void); int main(void) { return a(); }"),
        ("a", "int b(void); int a(void) { return b() + 1; }"),
        ("b", "int c(void); int b(void) { return c() + 10; }"),
        ("c_with_a_very_long_name", "int c(void) { return 100; }"),
        (
            "unused",
            "void _exit(int); int c(void) { return 0; } __attribute__((constructor)) void no(void) { _exit(1); }",
        ),
    ] {
        workshop.project.write(&format!("{name}.c"), text);
    }
    workshop.tool("gcc -c main.c a.c b.c c_with_a_very_long_name.c unused.c");
    workshop.tool("ar rc libfirst.a c_with_a_very_long_name.o a.o");
    workshop.tool("ar rcS libsecond.a unused.o b.o");
    assert_eq!(workshop.cortado("run libfirst.a main.o libsecond.a").status, Some(111));
    workshop.project.write(
        "cortado.toml",
        "inputs = ['main.o']\nlibrary = ['first', ':libsecond.a', 'm']\nlibrary-path = '.'\nstatic = true",
    );
    assert_eq!(workshop.cortado("run").status, Some(111));
}

#[test]
fn debug_information_is_merged_even_if_it_is_compressed() {
    on(&TOOLCHAINS, |workshop| {
        workshop.tool("gcc -c -g3 -gz freestanding.c");
        workshop.cortado("build -g freestanding.cir freestanding.o -o program").success();
        let symbols = workshop.tool("nm program");
        let address = &symbols.lines().find(|line| line.ends_with(" check")).unwrap()
            [..8 * (1 + usize::from(workshop.toolchain.emulator.is_empty()))];
        assert_eq!(workshop.tool(&format!("addr2line -s -e program {address}")), "freestanding.c:16\n");
        let units = workshop.tool("readelf --debug-dump=info --dwarf-depth=1 program");
        assert!(units.contains("Cortado") && units.contains("GNU C"), "{units}");
    });
}

#[test]
fn a_cached_build_notices_a_changed_object() {
    let workshop = Workshop::new("x86_64-linux");
    workshop.project.write("Main.java", main_class("Main", ""));
    for name in ["first_name", "other_name"] {
        workshop.project.write("kept.c", format!("__attribute__((retain)) int {name} = 1;"));
        workshop.tool("gcc -c kept.c");
        workshop.cortado("build Main.java kept.o -o program").success();
        assert!(workshop.tool("nm program").contains(name));
    }
}

#[test]
fn c_that_is_position_independent_runs_from_a_boards_rom() {
    for (board, target, flags) in [
        ("lm3s6965evb", "armv5-linux", "-mcpu=cortex-m3 -mthumb"),
        ("versatilepb", "armv5-linux", "-mthumb"),
        ("malta", "mips-linux", "-march=4kc -msoft-float"),
        ("40p", "powerpc-linux", ""),
        ("pc", "i686-linux", ""),
    ] {
        let workshop = Workshop::new(target);
        workshop.tool(&format!("gcc -c -O2 -g -fPIC {flags} board.c"));
        let commands = "--ex break\tdone --ex continue --ex kill --ex quit";
        let session =
            workshop.project.cortado(&format!("debug -q --board {board} board.cir board.o {commands}")).success();
        assert!(session.contains("done (result=1242)"), "{board}: {session}");
    }
}

#[test]
fn thumb_code_reaches_a_function_at_the_far_end_of_a_large_program() {
    for (target, megabytes) in [("armv5-linux", 5), ("armv7-linux", 17)] {
        let workshop = Workshop::new(target);
        workshop.project.write("padding.s", format!(".section .text.padding, \"axR\"\n.space {megabytes} << 20\n"));
        workshop
            .project
            .write("far.c", "int from_module(int); int check(void) { return from_module(from_module(0)); }");
        workshop.tool("gcc -c -O2 -mthumb padding.s far.c");
        assert_eq!(workshop.cortado("run freestanding.cir padding.o far.o").status, Some(66), "{target}");
    }
}

#[test]
fn gdb_finds_the_libraries_and_the_threads() {
    on(if is_slow_run() { &TOOLCHAINS } else { &TOOLCHAINS[1..2] }, |workshop| {
        workshop.tool(&format!("gcc {C_FLAGS} -g -fPIC hosted.c parts.c"));
        workshop.cortado("build parts.o --emit sharedlib -o libparts.so").success();
        for parts in ["parts.o", "libparts.so"] {
            let commands = "--ex break\tbump --ex continue --ex backtrace --ex print\tper_thread --ex kill --ex quit";
            let session = workshop.cortado(&format!("debug hosted.o {parts} {commands}")).success();
            assert!(["#0  bump (by=5)", " in work (", " in main ("].iter().all(|it| session.contains(it)), "{session}");
            // QEMU's stub does not find thread-local variables.
            assert!(session.contains("$1 = 10") || !workshop.toolchain.target.contains("86"), "{session}");
        }
    });
}

#[test]
fn size_counts_every_section_that_is_loaded() {
    let workshop = Workshop::new("x86_64-linux");
    workshop.tool(&format!("gcc {C_FLAGS} hosted.c parts.c"));
    workshop.cortado("build hosted.o parts.o --dynamic").success();
    let counted: Vec<u64> = workshop.tool("size a.out").split_whitespace().filter_map(|it| it.parse().ok()).collect();
    let totals = [counted[0] + counted[1], counted[1] + counted[2]].map(|bytes| bytes.to_string());
    let report = workshop.project.cortado("size a.out").success();
    assert!(report.lines().any(|row| row.split_whitespace().take(2).eq(&totals)), "{totals:?} {report}");
}
