//! The order of instructions on CPUs that wait for results.

use cortado_ir::Level;
use cortado_targets::find;

use crate::harness::{build, mnemonics};

/// Two copies, of which the second reads with this ending.
fn copies(second_load: &str, level: Level) -> String {
    let text = format!(
        "export func @copy(from: ref, to: ref) {{
            first = load.i32 from+8 class 1
            store.i32 first, to+8 class 1
            second = load.i32 from+16 {second_load}
            store.i32 second, to+20 class 3
            return
        }}"
    );
    mnemonics(&build(&*find("powerpc-linux", None).unwrap(), &text, level).functions[0])
}

#[test]
fn a_load_runs_while_another_is_awaited() {
    assert_eq!(copies("class 2", Level::Speed), "lwz lwz stw stw blr");
    assert_eq!(copies("class 2", Level::Size), "lwz stw lwz stw blr");
}

#[test]
fn a_load_stays_behind_a_store_that_it_may_see() {
    for ending in ["class 1", "", "class 2 volatile"] {
        assert_eq!(copies(ending, Level::Speed), "lwz stw lwz stw blr", "{ending}");
    }
}
