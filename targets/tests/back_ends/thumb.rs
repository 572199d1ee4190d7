//! What only Thumb code has: two widths of instruction, and forms that depend on distances.

use std::collections::BTreeSet;

use cortado_ir::Level;
use cortado_targets::{CompiledFunction, Target, find};

use crate::harness::{build, executable, interpret, lines, list, run};

fn cortex_m3() -> Box<dyn Target> {
    find("armv5-linux", Some("cortex-m3")).unwrap()
}

fn names(function: &CompiledFunction) -> Vec<&str> {
    function.instructions.iter().map(|found| found.mnemonic.as_deref().unwrap_or("data")).collect()
}

/// Runs a program, and gives its function `@subject`.
fn run_and_keep(program: &str) -> CompiledFunction {
    let target = cortex_m3();
    let built = build(&*target, &executable(&*target, program), Level::None);
    assert_eq!(run(&*target, &built), interpret(&*target, program));
    built.functions.into_iter().find(|function| Some(function.symbol) == built.module.find("subject")).unwrap()
}

/// Statements that come to about this many bytes of code.
fn filler(bytes: usize) -> String {
    lines(bytes / 4, |_| "store.i32 x, p+200 volatile".into())
}

#[test]
fn the_short_forms_are_chosen() {
    for (body, expected) in [
        ("z = add x, y\nreturn z", "add.n bx.n"),
        ("z = add x, -1\nreturn z", "subs.n bx.n"),
        ("z = add x, 4001\nreturn z", "addw.w bx.n"),
        ("z = and x, 255\nreturn z", "uxtb.n bx.n"),
        ("z = multiply x, y\nreturn z", "muls.n bx.n"),
        ("z = load.i32 x+124\nreturn z", "ldr.n bx.n"),
        ("z = load.i32 x+128\nreturn z", "ldr.w bx.n"),
        ("z = compare equal x, 0\nreturn z", "cmp.n sbcs.n rsbs.n bx.n"),
        ("z = compare less x, y\nreturn z", "cmp.n ite.n movs.n movs.n bx.n"),
        ("return 0x12345678", "ldr.n bx.n data"),
        ("z = call @other()\nreturn z", "push.n bl.w pop.n"),
    ] {
        let text = format!("func @other() -> i32\nexport func @subject(x: i32, y: i32) -> i32 {{\n{body}\n}}");
        assert_eq!(names(&build(&*cortex_m3(), &text, Level::Size).functions[0]).join(" "), expected, "{body}");
    }
}

#[test]
fn armv7_has_thumb_code_only_when_it_is_built_for_size() {
    let text = "export func @subject() {\nreturn\n}";
    let mode = |cpu, level| build(&*find("armv7-linux", Some(cpu)).unwrap(), text, level).functions[0].mode_bits;
    assert_eq!(
        [mode("cortex-a8", Level::Speed), mode("cortex-a8", Level::Size), mode("arm1176", Level::Size)],
        [0, 1, 0]
    );
}

#[test]
fn a_branch_grows_through_every_form() {
    let mut seen = BTreeSet::new();
    for (constant, bytes) in [(0, 8), (0, 124), (0, 128), (0, 256), (0, 260), (5, 252), (5, 260), (5, 1_100_000)] {
        let function = run_and_keep(&format!(
            "data @cell size 256 align 4 writable {{\n}}
            func @subject(x: i32, p: word) never_inline {{
                is_same = compare equal x, {constant}
                branch is_same, done, work
            work:
                {}
                jump done
            done:
                store.i32 x, p volatile
                return
            }}
            func @main() {{
                {}
                return
            }}",
            filler(bytes),
            lines(3, |run| {
                let x = [7, constant, 9][run];
                format!("call @subject({x}, @cell)\nv{run} = load.i64 @cell+200\ncall @report(v{run})")
            }),
        ));
        seen.insert(
            names(&function).into_iter().take_while(|name| !name.starts_with("str")).collect::<Vec<_>>().join(" "),
        );
    }
    assert_eq!(Vec::from_iter(seen), ["cbnz.n b.w", "cbz.n", "cmp.n b.n", "cmp.n b.n b.w", "cmp.n b.w"]);
}

#[test]
fn a_jump_table_grows_through_every_form() {
    const CASES: usize = 7;
    for (bytes, form) in [(8, Some("tbb.w")), (200, Some("tbh.w")), (30_000, None)] {
        let function = run_and_keep(&format!(
            "data @cell size 256 align 4 writable {{\n}}
            func @subject(x: i32, p: word) -> i64 never_inline {{
                store.i32 0x12345678, p volatile
                switch x, {}, default: other
            {}
            other:
                return -1
            }}
            func @main() {{
                {}
                return
            }}",
            list(CASES, |key| format!("{key}: case{key}")),
            lines(CASES, |key| format!("case{key}:\n{}\nreturn {}", filler(bytes), 10 * key)),
            lines(CASES + 1, |key| format!("v{key} = call @subject({key}, @cell)\ncall @report(v{key})")),
        ));
        assert_eq!(names(&function).into_iter().find(|name| name.starts_with("tb")), form);
        assert!(function.constants.bytes.is_empty());
    }
}
