//! The stubs and the frame facts, used as a managed runtime uses them.

use cortado_ir::{Data, Pointer};
use cortado_targets::FrameRule;

use crate::harness::{Build, LEVELS, build, executable, lines, list, run, targets};

const ROW_WORDS: u32 = 256;

/// Defines `@sites`, as `stack_walker.cir` describes it. Offsets are stored plus one.
fn add_sites(Build { module, functions }: &mut Build) {
    let (layout, word) = (module.layout, module.layout.word_bytes());
    let sites: Vec<_> =
        functions.iter().flat_map(|function| function.calls.iter().map(move |call| (function, call))).collect();
    let mut table = Data::constant(vec![0; (sites.len() + 1) * (ROW_WORDS * word) as usize], 8);
    for ((function, call), row) in sites.into_iter().zip((0..).step_by(ROW_WORDS as usize)) {
        for (index, offset) in (row..).zip([call.return_offset].into_iter().chain(call.landing_pad)) {
            table.pointers.push(Pointer { offset: index * word, target: function.symbol, addend: offset as i32 });
        }
        let frame = &function.frame;
        let saved = frame.saved.iter().map(|saved| (64 + u32::from(saved.index), saved.offset + 1));
        let registers = (0..64).map(|index| (128 + index, (call.reference_registers >> index & 1) as u32));
        let slots = (192..).zip(call.reference_slots.iter().map(|offset| offset + 1));
        for (index, value) in
            [(2, frame.size), (3, frame.return_address)].into_iter().chain(saved).chain(registers).chain(slots)
        {
            layout.write(&mut table.bytes[((row + index) * word) as usize..][..word as usize], value.into());
        }
    }
    let symbol = module.find("sites").unwrap();
    module.data.insert(symbol, table);
}

/// Each of three nested frames holds `count` references, and as many words and floats. At the
/// bottom the stack is walked, and with `unwinds` the outermost frame catches an exception.
fn assert_survives_a_walk(count: usize, unwinds: bool) {
    let parameters = list(count, |index| format!("r{index}: ref"));
    let arguments = list(count, |index| format!("r{index}"));
    let frame = |name: &str, call: &str| {
        let before =
            lines(count, |index| format!("w{index} = ref_to_word r{index}\nf{index} = int_to_float.f64 w{index}"));
        let after = lines(count, |index| {
            format!(
                "m{index} = ref_to_word r{index}\nd{index} = subtract m{index}, w{index}\ne{index} = to_wide d{index}
                call @report(e{index})\ni{index} = float_to_int.i64 f{index}\ncall @report(i{index})"
            )
        });
        format!(
            "func @{name}({parameters}) never_inline {{\n{before}\n{call}\njump after\nafter:\n{after}\nreturn\n}}\n"
        )
    };
    let objects = lines(count, |index| format!("r{index} = word_to_ref {}", 1000 * (index + 1)));
    let program = [
        include_str!("programs/stack_walker.cir"),
        &frame(
            "inner",
            &format!(
                "seven = call @cortado_with_registers(@walk, {})\ns = to_wide seven\ncall @report(s)",
                u8::from(unwinds)
            ),
        ),
        &frame("middle", &format!("call @inner({arguments})")),
        &frame("outer", &format!("call @middle({arguments}) unwind caught\njump after\ncaught:\ncall @report(-1)")),
        &format!("func @main() {{\n{objects}\ncall @outer({arguments})\nreturn\n}}"),
    ]
    .concat();

    let one_frame = || (1..=count as i64).flat_map(|index| [16, 1000 * index]);
    let (first, frames) = if unwinds { (-1, 1) } else { (7, 3) };
    let expected: Vec<i64> = [first].into_iter().chain((0..frames).flat_map(|_| one_frame())).collect();
    for target in targets() {
        let description = target.description();
        let word = description.layout.word_bytes();
        let program = program
            .replace("to_wide", if word == 8 { "or 0," } else { "sign_extend" })
            .replace("BLOCK_WORDS", &description.register_block_words.to_string())
            .replace("ROW_BYTES", &(ROW_WORDS * word).to_string())
            .replace("WORD", &word.to_string());
        for level in LEVELS {
            let mut build = build(&*target, &executable(&*target, &program), level);
            add_sites(&mut build);
            assert_eq!(run(&*target, &build), expected, "{} at {level:?}", description.name);
        }
    }
}

#[test]
fn a_collector_finds_each_reference_once_and_nothing_else() {
    [1, 3, 24].into_iter().for_each(|count| assert_survives_a_walk(count, false));
}

#[test]
fn a_landing_pad_gets_back_the_registers_of_its_frame() {
    [1, 3, 24].into_iter().for_each(|count| assert_survives_a_walk(count, true));
}

#[test]
fn system_calls_give_errors_and_stacks_can_be_switched() {
    for target in targets() {
        let [close, futex, exit] = match target.description().architecture {
            "x86_64" => ["3", "202", "60"],
            "mips" => ["4006", "4238", "4001"],
            "powerpc" => ["6", "221", "1"],
            _ => ["6", "240", "1"],
        };
        let program = include_str!("programs/stubs.cir");
        let program = program.replace("CLOSE", close).replace("FUTEX", futex).replace("EXIT", exit);
        assert_eq!(run(&*target, &build(&*target, &executable(&*target, &program), LEVELS[0])), [1, 1, 1, 1]);
    }
}

#[test]
fn frame_rules_follow_each_path_in_and_out_of_the_frame() {
    use FrameRule::{CfaOffset, Restored, Saved};
    let text = "func @work(i32) -> i32
        export func @f(x: i32) -> i32 {
            branch x, slow, quick
        slow:
            y = call @work(x)
            return y
        quick cold:
            return x
        }";
    // test, je, push | call, pop | ret
    let x86_64 = [(5, CfaOffset(16)), (11, CfaOffset(8))];
    // cmpwi, beq, mflr, stwu | stw | bl, lwz, mtlr, addi | blr
    let powerpc =
        [(16, CfaOffset(16)), (20, Saved { register: 65, offset: 4 }), (36, CfaOffset(0)), (36, Restored(65))];
    for (name, rules) in [("x86_64-linux", &x86_64[..]), ("powerpc-linux", &powerpc)] {
        let target = cortado_targets::find(name, None).unwrap();
        let function = &build(&*target, text, LEVELS[0]).functions[0];
        assert_eq!(function.frame_rules, rules, "{}", function.listing.as_ref().unwrap());
    }
}
