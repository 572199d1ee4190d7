//! What the code generator makes of loops at `-O2`.

use cortado_ir::Level;
use cortado_targets::find;

use crate::harness::{assert_agrees, build, mnemonics};

/// The instructions of all of a module's functions, for a 32-bit CPU.
fn code_of(target: &str, cpu: Option<&str>, text: &str) -> Vec<String> {
    let build = build(&*find(target, cpu).unwrap(), text, Level::Speed);
    build.functions.iter().flat_map(|it| mnemonics(it).split(' ').map(String::from).collect::<Vec<_>>()).collect()
}

#[test]
fn a_kernel_has_the_vectors_that_the_cpu_may_have() {
    let text = "export func @sum(array: ref, count: i32) -> i32 {
        jump again(0, 0)
    again(i: i32, total: i32):
        element = load.i32 array+i*4 class 1
        larger = add total, element
        next = add i, 1
        more = compare less next, count
        branch more, again(next, larger), done
    done:
        return larger
    }";
    let has = |cpu| ["paddd", "vpaddd", "cpuid"].map(|it| code_of("i686-linux", Some(cpu), text).contains(&it.into()));
    assert_eq!(has("pentium4"), [true; 3]);
    assert_eq!(has("pentium2"), [false; 3]);
}

#[test]
fn a_hash_runs_in_vectors_unless_its_factor_changes() {
    let multiplies = |factor: &str| {
        let text = format!(
            "export func @hash(array: ref, count: i32) -> i32 {{
                jump again(0, 1)
            again(i: i32, hash: i32):
                element = load.u8 array+i class 1
                scaled = multiply hash, {factor}
                mixed = add scaled, element
                next = add i, 1
                more = compare less next, count
                branch more, again(next, mixed), done
            done:
                return mixed
            }}"
        );
        code_of("i686-linux", Some("pentium4"), &text).contains(&"vpmulld".into())
    };
    assert_eq!(["31", "count", "element", "hash"].map(multiplies), [true, true, false, false]);
}

#[test]
fn a_kernel_of_another_form_is_compiled_like_any_function() {
    assert_agrees(
        "func @twice(x: i32) -> i32 never_inline lanes 8 {
            y = add x, x
            return y
        }
        func @main() {
            y = call @twice(21)
            wide = sign_extend y
            call @report(wide)
            return
        }",
    );
}

#[test]
fn a_switch_on_a_byte_tests_no_range() {
    let cases: String = (0..9).map(|key| format!("{key}: done({}), ", 7 * key + 1)).collect();
    let text = format!(
        "export func @decode(code: ref) -> i32 {{
            byte = load.i8 code
            switch byte, {cases}default: done(0)
        done(result: i32):
            return result
        }}"
    );
    assert!(!code_of("powerpc-linux", None, &text).iter().any(|it| it.starts_with("cmp") || it == "extsb"));
}

#[test]
fn a_counter_that_steps_before_its_last_use_needs_no_copy() {
    let text = "func @fail() no_return cold
    export func @skip(array: ref, length: i32) {
        jump again(0)
    again(i: i32):
        next = add i, 1
        check in_bounds i, length else @fail()
        byte = load.u8 array+i class 1
        far = add next, 1
        branch byte, again(next), escaped
    escaped:
        check in_bounds next, length else @fail()
        jump again(far)
    }";
    let code = code_of("powerpc-linux", None, text);
    assert!(!code.contains(&"mr".into()), "{code:?}");
}
