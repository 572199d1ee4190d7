//! Fences, compare-and-swap and new threads.
//!
//! QEMU on x86 orders memory more than a RISC does, so the barriers are checked by reading the code.

use cortado_ir::Level;
use cortado_targets::{FrameRule, Target};

use crate::harness::{assert_agrees, build, executable, lines, mnemonics, run, targets};

#[test]
fn contending_threads_lose_no_update() {
    for target in targets() {
        let build = build(&*target, &executable(&*target, include_str!("programs/threads.cir")), Level::Speed);
        assert_eq!(run(&*target, &build), [1, 1, 60_000], "{}", target.description().cpu);
    }
}

#[test]
fn a_new_thread_has_no_caller_and_its_parent_has_one() {
    for target in targets() {
        let text = "export func @cortado_clone(word, word, word, word, word) -> word";
        let stub = build(&*target, text, Level::None).functions.remove(0);
        let &(offset, rule) = stub.frame_rules.last().unwrap();
        assert_eq!(rule, FrameRule::Undefined(target.description().call_frame.return_address));
        assert!(offset > 0);
    }
}

#[test]
fn a_swap_gives_the_old_value_whichever_operands_are_the_same() {
    let swaps = lines(9, |shape| {
        let [expected, new] = [shape / 3, shape % 3].map(|choice| ["x", "y", "0:i32"][choice]);
        format!(
            "old{shape} = compare_and_swap field, {expected}, {new}\nwide{shape} = zero_extend old{shape}
            call @report(wide{shape})"
        )
    });
    assert_agrees(&format!(
        "data @cell size 16 align 8 writable {{\n}}
        func @swap(object: ref, wide: i64, y: i32) never_inline {{
            x = truncate wide
            field = interior object, 12
            {swaps}
            first = compare_and_swap object, null, object
            second = compare_and_swap object, object, object
            differ = compare not_equal first, second
            wide_differ = zero_extend differ
            call @report(wide_differ)
            return
        }}
        func @main() {{
            call @swap(@cell, 0x700000000, -5)
            call @swap(@cell, 0x700000009, 0)
            return
        }}"
    ));
}

/// A light fence, a store-store fence, a full fence, and a swap without the fences around it.
fn published_sequences(target: &dyn Target) -> [&'static str; 4] {
    const HELPER: &str = "mvn sub blx";
    match (target.description().architecture, target.description().cpu) {
        ("powerpc", "405") => ["sync", "sync", "sync", "lwarx cmpw bne dcbt stwcx. bne"],
        ("powerpc", _) => ["sync", "sync", "sync", "lwarx cmpw bne stwcx. bne"],
        ("mips", _) => ["sync", "sync", "sync", "ll bne move sc beqz nop"],
        ("arm", "arm926") => [HELPER, HELPER, HELPER, "ldr cmp bne mov mvn sub blx blo"],
        ("arm", "arm1176") => [HELPER, HELPER, HELPER, "ldrex cmp bne strex cmp bne"],
        ("arm", _) => ["dmb", "dmb", "dmb", "ldrex cmp bne strex cmp bne"],
        _ => ["", "", "lock", "lock"],
    }
}

#[test]
fn each_cpu_gets_its_barriers() {
    for target in targets() {
        let [light, store_store, full, swap] = published_sequences(&*target);
        let swap = if swap == "lock" { swap.into() } else { format!("{full} {swap} {full}") };
        for (statement, expected) in [
            ("fence acquire", light),
            ("fence release", light),
            ("fence store_store", store_store),
            ("fence full", full),
            ("old = compare_and_swap p, x, y", &swap),
        ] {
            let text = format!(
                "export func @f(p: word, x: i32, y: i32) {{\nstore.i32 x, p\n{statement}\nstore.i32 y, p+4\nreturn\n}}"
            );
            let code = mnemonics(&build(&*target, &text, Level::Speed).functions[0]);
            let store =
                ["stw", "sw", "str", "mov"].into_iter().find(|store| code.contains(&format!("{store} "))).unwrap();
            let (before, after) = code.split_once(expected).unwrap_or_else(|| panic!("no `{expected}` in `{code}`"));
            assert!(expected.is_empty() || (before.contains(store) && after.contains(store)), "{code}");
            assert_eq!(code.contains("lock"), expected == "lock", "{code}");
        }
    }
}
