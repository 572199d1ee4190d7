//! Control flow, calls and frames.

use crate::harness::{assert_agrees, lines, list};

#[test]
fn switches_find_every_key() {
    let key_sets: [Vec<i32>; 6] = [
        vec![],
        vec![i32::MIN, -1, i32::MAX],
        (1..20).filter(|key| key % 5 != 0).collect(),
        (-9..9).chain(1000..1012).chain([50_000, 70_000]).collect(),
        (i32::MAX - 11..=i32::MAX).collect(),
        (i32::MIN..i32::MIN + 12).chain((0..9).map(|power| 7_i32.pow(power))).collect(),
    ];
    let functions = lines(key_sets.len(), |set| {
        let cases = key_sets[set].iter().enumerate().map(|(index, key)| format!("{key}: done({}), ", index * 2 / 3));
        let cases: String = cases.collect();
        format!(
            "func @switch{set}(wide: i64) never_inline {{
                key = truncate wide
                switch key, {cases}default: done(-1)
            done(result: i64):
                call @report(result)
                return
            }}"
        )
    });
    let keys = key_sets.iter().enumerate().flat_map(|(set, keys)| keys.iter().chain(&[0]).map(move |&key| (set, key)));
    let near = keys.flat_map(|(set, key)| [-1, 0, 1].map(|step| (set, i64::from(key) + step + (5 << 32))));
    let calls: String = near.map(|(set, key)| format!("call @switch{set}({key})\n")).collect();
    assert_agrees(&format!("{functions}\nfunc @main() {{\n{calls}return\n}}"));
}

#[test]
fn many_mixed_arguments_arrive_and_survive_calls() {
    let ty = |index: usize| ["i32", "i64", "f64", "f32", "i64", "f64", "i32"][index % 7];
    let parameters = list(30, |index| format!("p{index}: {}", ty(index)));
    let reports = lines(30, |index| {
        let widen = match ty(index) {
            "i32" => format!("sign_extend p{index}"),
            "i64" => format!("negate p{index}"),
            _ => format!("float_to_int.i64 p{index}"),
        };
        format!("w{index} = {widen}\ncall @report(w{index})")
    });
    let arguments = list(30, |index| match ty(index) {
        "i32" => format!("-{index}"),
        "i64" => format!("{index}000000000{index}"),
        _ => format!("{index}.5"),
    });
    let rotated = list(30, |index| format!("p{}", if index < 28 { (index + 7) % 28 } else { index }));
    assert_agrees(&format!(
        "func @inner({parameters}) -> f64 never_inline {{\n{reports}\nreturn p26\n}}
        func @outer({parameters}) -> i64 never_inline {{
            result = call @inner({rotated})
            {reports}
            bits = bitcast.i64 result
            return bits
        }}
        func @main() {{
            bits = call @outer({arguments})
            call @report(bits)
            return
        }}"
    ));
}

#[test]
fn branches_reach_across_more_than_32_kilobytes() {
    let filler = lines(3000, |index| format!("store.i32 {}, @cell volatile", 0x10001 + index));
    assert_agrees(&format!(
        "data @cell size 4 align 4 writable {{\n}}
        func @main() {{
            jump top(0)
        top(round: i32):
            odd = and round, 1
            branch odd, long, bottom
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
}

/// A pool must go in the middle of this block, more often for floats than for integers.
#[test]
fn literals_stay_within_reach_of_their_loads() {
    let steps = lines(900, |index| {
        let float = if index % 300 < 200 { format!("f{index}, 0.{index}1") } else { format!("f{index}, f0") };
        format!(
            "x{0} = xor x{index}, {1}\ny{0} = add y{index}, x{0}\nf{0} = add {float}",
            index + 1,
            0x0101_0101 + 7 * index
        )
    });
    assert_agrees(&format!(
        "export func @mix(x0: i32, y0: i32, f0: f64) never_inline {{
            {steps}
            integer = zero_extend y900
            call @report(integer)
            float = bitcast.i64 f900
            call @report(float)
            return
        }}
        func @main() {{
            call @mix(1, 2, 3.0)
            return
        }}"
    ));
}

#[test]
fn frames_of_any_size_keep_their_contents() {
    for size in [64, 32_720, 32_744, 32_768, 200_000] {
        assert_agrees(&format!(
            "func @deep(depth: i64, scale: f64) -> i64 never_inline {{
                slot small size 8 align 8
                slot large size {size} align 8
                low = slot_address small
                high = slot_address large
                store.i64 depth, low volatile
                store.i64 depth, high+{last} volatile
                is_last = compare equal depth, 0
                branch is_last, done(1), recur
            recur:
                less = subtract depth, 1
                half = multiply scale, 0.5
                inner = call @deep(less, half)
                first = load.i64 low volatile
                second = load.i64 high+{last} volatile
                third = float_to_int.i64 scale
                a = multiply inner, first
                b = add a, second
                c = add b, third
                d = add c, less
                jump done(d)
            done(result: i64):
                return result
            }}
            func @main() {{
                result = call @deep(4, 1000.0)
                call @report(result)
                return
            }}",
            last = size - 8
        ));
    }
}

#[test]
fn loops_with_more_values_than_registers() {
    const COUNT: usize = 36;
    let step = lines(COUNT, |index| {
        let other = (index + 5) % COUNT;
        format!(
            "s{index} = multiply a{index}, {}\nb{index} = xor s{index}, a{other}
            t{index} = multiply f{index}, 1.25\ng{index} = subtract t{index}, f{other}",
            70_001 + index
        )
    });
    let reports = lines(COUNT, |index| {
        format!(
            "u{index} = zero_extend b{index}\ncall @report(u{index})\nw{index} = bitcast.i64 g{index}\ncall @report(w{index})"
        )
    });
    assert_agrees(&format!(
        "func @main() {{
            jump top(0, {})
        top(round: i32, {}):
            {step}
            next = add round, 1
            more = compare less next, 9
            branch more, top(next, {}), done
        done:
            {reports}
            return
        }}",
        list(COUNT, |index| format!("{index}, {index}.0")),
        list(COUNT, |index| format!("a{index}: i32, f{index}: f64")),
        list(COUNT, |index| format!("b{0}, g{0}", (index + 1) % COUNT)),
    ));
}

#[test]
fn addresses_of_every_shape() {
    assert_agrees(include_str!("programs/addresses.cir"));
}

#[test]
fn irregular_control_flow() {
    assert_agrees(include_str!("programs/control_flow.cir"));
}

#[test]
fn loops_that_step_through_arrays() {
    assert_agrees(include_str!("programs/loops.cir"));
}
