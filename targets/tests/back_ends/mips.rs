//! What only MIPS has: delay slots, jumps that the linker aims, and floats in integer registers.

use cortado_ir::Level;
use cortado_targets::{CompiledFunction, FrameRule, Options, Target};

use crate::harness::{build, executable, interpret, lines, list, mnemonics, run};

fn target(name: &str) -> Box<dyn Target> {
    cortado_targets::find(name, None).unwrap()
}

fn assert_agrees(program: &str) -> Vec<CompiledFunction> {
    let functions = ["mips-linux", "mipsel-linux"].map(|name| {
        let target = target(name);
        let build = build(&*target, &executable(&*target, program), Level::None);
        assert_eq!(run(&*target, &build), interpret(&*target, program), "{name}");
        build.functions
    });
    functions.concat()
}

fn compiled(text: &str) -> CompiledFunction {
    build(&*target("mips-linux"), text, Level::None).functions.remove(0)
}

#[test]
fn branches_and_jumps_reach_across_more_than_128_kilobytes() {
    let filler = lines(11_500, |index| format!("store.i32 {}, @cell volatile", 0x10001 + index));
    let functions = assert_agrees(&format!(
        "data @cell size 4 align 4 writable {{\n}}
        func @main() {{
            jump top(0)
        top(round: i32):
            odd = and round, 1
            branch odd, long, short
        short:
            call @report(-1)
            jump bottom
        long:
            {filler}
            jump bottom
        bottom:
            seen = load.i32 @cell
            wide = zero_extend seen
            call @report(wide)
            store.i32 round, @cell
            next = add round, 1
            more = compare less next, 4
            branch more, top(next), done
        done:
            return
        }}"
    ));
    assert!(mnemonics(&functions[0]).matches(" nop j ").count() >= 2);
}

#[test]
fn every_order_of_three_arguments_arrives() {
    let ty = |shape: usize, index: usize| ["i32", "i64", "f32", "f64"][shape >> (2 * index) & 3];
    let functions = lines(64, |shape| {
        let parameters = list(3, |index| format!("p{index}: {}", ty(shape, index)));
        let reports = lines(3, |index| {
            let widen = match ty(shape, index) {
                "i32" => "sign_extend",
                "i64" => "negate",
                _ => "float_to_int.i64",
            };
            format!("w{index} = {widen} p{index}\ncall @report(w{index})")
        });
        format!(
            "func @inner{shape}({parameters}) {{\n{reports}\nreturn\n}}
            func @outer{shape}({parameters}) {{\ncall @inner{shape}(p0, p1, p2)\nreturn\n}}"
        )
    });
    let calls = lines(64, |shape| {
        let arguments = list(3, |index| match ty(shape, index) {
            "i32" => format!("-{shape}{index}"),
            "i64" => format!("1{shape}000000000{index}"),
            _ => format!("1{shape}000000000{index}.5"),
        });
        format!("call @outer{shape}({arguments})")
    });
    assert_agrees(&format!("{functions}\nfunc @main() {{\n{calls}\nreturn\n}}"));
}

#[test]
fn a_load_never_runs_ahead_of_the_check_that_guards_it() {
    let function = compiled(
        "func @fail() no_return cold
        export func @first(array: ref) -> i32 {
            check not_null array else @fail()
            first = load.i32 array+12
            return first
        }",
    );
    assert!(mnemonics(&function).starts_with("beqz nop jr lw"), "{}", function.listing.unwrap());
}

#[test]
fn the_slot_of_a_check_starts_on_the_path_that_passes() {
    let function = compiled(
        "func @fail() no_return cold
        export func @element(array: ref, i: i32, length: i32) -> i32 {
            check in_bounds i, length else @fail()
            element = load.i32 array+i*4+12
            return element
        }",
    );
    assert!(mnemonics(&function).starts_with("sltu beqz sll addu jr lw"), "{}", function.listing.unwrap());
}

#[test]
fn the_slot_of_a_loop_repeats_its_first_instruction() {
    let function = compiled(
        "export func @search(x: i32, limit: i32) -> i32 {
            jump top(x)
        top(old: i32):
            shifted = shift_left old, 3
            new = xor shifted, old
            more = compare not_equal new, limit
            branch more, top(new), done
        done:
            return 1
        }",
    );
    assert!(mnemonics(&function).ends_with("sll xor bne sll jr li"), "{}", function.listing.unwrap());
}

#[test]
fn return_addresses_and_frame_rules_come_after_delay_slots() {
    use FrameRule::{CfaOffset, Restored, Saved};
    let function = compiled(
        "func @work(i32) -> i32
        export func @f(x: i32) -> i32 {
            branch x, slow, quick
        slow:
            y = call @work(5)
            return y
        quick cold:
            return 7
        }",
    );
    assert_eq!(mnemonics(&function), "beqz nop addiu sw jal li lw jr addiu jr li");
    assert_eq!(function.calls[0].return_offset, 24);
    let saved = Saved { register: 31, offset: -8 };
    assert_eq!(function.frame_rules, [(12, CfaOffset(24)), (16, saved), (36, CfaOffset(0)), (36, Restored(31))]);
}

#[test]
fn a_slot_has_the_line_of_its_branch_and_takes_no_other_line_away_for_a_debugger() {
    let text = "origin source = \"unit\" \"f\" \"f.c\"
        func @work()
        export func @f(address: word) {
            store.i32 0, address at source:2
            call @work() at source:3
            return at source:4
        }";
    let target = target("mips-linux");
    for (keep_lines, code, offsets) in
        [(false, "addiu sw jal sw lw jr addiu", [0, 8, 16]), (true, "addiu sw sw jal nop lw jr addiu", [0, 12, 20])]
    {
        let mut module = cortado_ir::Module::parse(text, target.description().layout).unwrap();
        let mut options = Options::default();
        (options.listing, options.keep_lines) = (true, keep_lines);
        let function = cortado_targets::compile(&*target, &mut module, options).unwrap().remove(0);
        assert_eq!(mnemonics(&function), code);
        assert_eq!(function.lines.iter().map(|line| line.offset).collect::<Vec<_>>(), offsets);
    }
}
