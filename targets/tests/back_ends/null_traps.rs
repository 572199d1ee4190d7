//! Tests for null that are left to faults.

use std::os::unix::process::ExitStatusExt;

use cortado_ir::Level;

use crate::harness::{Build, build, executable, execute, run, targets};

const SIGSEGV: i32 = 11;

/// Reports the field of an object, and then does `last`. A failed check reports its code, and exits.
fn program(target: &dyn cortado_targets::Target, last: &str) -> Build {
    let exit = target.description().system_calls.exit;
    let text = format!(
        "func @cortado_trap_nulls() leaf
        data @object size 16 writable {{
            i32 0, 0, 7
        }}
        func @fail(code: i64) no_return cold never_inline {{
            call @report(code)
            status = call @cortado_syscall({exit}, 42, 0, 0, 0, 0, 0)
            unreachable
        }}
        func @field(object: ref) -> i32 never_inline {{
            check not_null object else @fail(-1)
            value = load.i32 object+8 class 1
            return value
        }}
        func @main() {{
            call @cortado_trap_nulls()
            value = call @field(@object)
            wide = sign_extend value
            call @report(wide)
            {last}
            return
        }}"
    );
    build(target, &executable(target, &text), Level::Speed)
}

#[test]
fn a_fault_leads_where_the_branch_would_have() {
    for target in targets() {
        let build = program(&*target, "none = call @field(null)");
        assert_eq!(run(&*target, &build), [7, -1]);
        let field = build.functions.iter().find(|it| Some(it.symbol) == build.module.find("field")).unwrap();
        let warm = field.listing.as_deref().unwrap().lines().take_while(|row| !row.contains("fail"));
        let tests = warm.filter(|row| ["cmp", "test", "beq", "bne", "cb"].iter().any(|it| row.trim().starts_with(it)));
        assert_eq!(tests.count() == 0, field.mode_bits == 0, "{}", field.listing.as_deref().unwrap());
    }
}

#[test]
fn any_other_fault_still_ends_the_process() {
    for target in targets() {
        let build = program(&*target, "address = load.word @object volatile\nstray = load.i32 address+8 volatile");
        let output = execute(&*target, &[&build]);
        assert_eq!((output.status.signal(), output.stdout.len()), (Some(SIGSEGV), 8), "{}", target.description().name);
    }
}
