//! Random programs must do the same in the interpreter before and after the passes.
//!
//! `PROPTEST_CASES` sets how many there are.

mod generate;

use cortado_ir::{
    Completion, DataLayout, Endian, Interpreter, Level, Module, Options, PASSES, Storage, Type, optimize, run_passes,
};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, RngSeed, TestRng};

const LAYOUTS: [DataLayout; 2] = [DataLayout::bits32(Endian::Big), DataLayout::bits64(Endian::Little)];

fn random(seed: u64) -> TestRng {
    TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4))
}

fn checking(level: Level) -> Options {
    let mut options = Options::new(level);
    options.check = true;
    options
}

/// Each external call with the memory at that time, and the end, for several sets of arguments.
fn behaviour(module: &Module) -> Vec<String> {
    let mut events = Vec::new();
    for (int, long) in [(0, 0), (1, -1), (3, 1 << 40), (-5, 7), (i32::MAX, i64::MIN)] {
        let mut interpreter = Interpreter::new(module).unwrap();
        let (statics, object) =
            (interpreter.address(module.find("statics").unwrap()), interpreter.memory.allocate(64).unwrap());
        interpreter.memory.store(Storage::Whole(Type::I32), object, 8).unwrap();
        interpreter.memory.store(Storage::Whole(Type::Ref), object + 8, statics).unwrap();
        // Addresses differ between runs, so the field that holds a reference is left out.
        let integers =
            |memory: &cortado_ir::Memory| [statics, object].map(|start| memory.bytes(start + 16, 48).unwrap().to_vec());
        let end =
            interpreter.call(module.find("main").unwrap(), &[int.into(), long, object], |name, arguments, memory| {
                if name == "zeroed" {
                    return Ok(Completion::Return(Some(memory.allocate(64)?)));
                }
                events.push(format!("{name}{arguments:?} {:?}", integers(memory)));
                Ok(if name == "observe" { Completion::Return(None) } else { Completion::Unwind })
            });
        let end = end.unwrap_or_else(|error| panic!("{error}\n{module:#}"));
        events.push(format!("{end:?} {:?}", integers(&interpreter.memory)));
    }
    events
}

fn assert_same(before: &Module, expected: &[String], after: &Module) {
    let actual = behaviour(after);
    let difference = expected.iter().zip(&actual).find(|(expected, actual)| expected != actual);
    assert!(actual == expected, "{difference:#?}\nbefore:\n{before}\nafter:\n{after:#}");
}

fn config() -> Config {
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() { Config::default().cases } else { 30 };
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 0, ..Config::default() }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn the_pipeline_keeps_behaviour(seed: u64) {
        let original = generate::program(&mut random(seed), LAYOUTS[seed as usize % 2]);
        let expected = behaviour(&original);
        for level in [Level::None, Level::Speed, Level::Size] {
            let mut module = original.clone();
            optimize(&mut module, &checking(level)).unwrap_or_else(|error| panic!("{error}\n{original}"));
            assert_same(&original, &expected, &module);
        }
    }

    #[test]
    fn passes_keep_behaviour_in_any_order(seed: u64, names in prop::collection::vec(prop::sample::select(pass_names()), 12)) {
        let original = generate::program(&mut random(seed), LAYOUTS[seed as usize % 2]);
        let mut module = original.clone();
        run_passes(&mut module, &names, &checking(Level::Speed)).unwrap_or_else(|error| panic!("{error}\n{original}"));
        assert_same(&original, &behaviour(&original), &module);
    }
}

fn pass_names() -> Vec<&'static str> {
    PASSES.iter().map(|pass| pass.name).collect()
}

#[test]
fn the_result_does_not_depend_on_the_thread_count() {
    for seed in 0..4 {
        let [alone, together] = [1, 4].map(|threads| {
            let mut module = generate::program(&mut random(seed), LAYOUTS[0]);
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| optimize(&mut module, &Options::default())).unwrap();
            module.to_string()
        });
        assert_eq!(alone, together);
        assert_eq!(Module::parse(&alone, LAYOUTS[1]).unwrap().to_string(), alone);
    }
}

#[test]
fn division_by_constants_is_exact() {
    let numbers: Vec<i64> =
        generate::NOTABLE.iter().copied().chain([3, 5, 7, 641, 1_000_000, -1_000_003, (1 << 62) + 1]).collect();
    for (ty, op) in [Type::I32, Type::I64]
        .into_iter()
        .flat_map(|ty| ["divide", "remainder", "divide_unsigned", "remainder_unsigned"].map(|op| (ty, op)))
    {
        for (divisor, shift) in numbers
            .iter()
            .flat_map(|&divisor| [(ty.wrap(divisor), 0), (ty.wrap(divisor), 1)])
            .filter(|case| case.0 != 0)
        {
            let text = format!(
                "export func @f(x: {ty}) -> {ty} {{\n y = shift_right_unsigned x, {shift}\n z = {op} y, {divisor}\n return z\n}}"
            );
            let original = Module::parse(&text, LAYOUTS[1]).unwrap();
            let mut module = original.clone();
            optimize(&mut module, &Options::default()).unwrap();
            assert!(!module.to_string().contains(op) || (divisor < 0 && op.ends_with("unsigned")), "{module}");
            // Errors show first just below the largest multiples.
            let multiples = [i64::MAX, i32::MAX.into(), u32::MAX.into()].map(|top| top / divisor * divisor);
            for x in numbers
                .iter()
                .chain(&multiples)
                .flat_map(|&x| [x, x.wrapping_sub(1), x.wrapping_neg(), x.wrapping_mul(2).wrapping_sub(1)])
            {
                let run = |module| {
                    Interpreter::new(module).unwrap().call(original.find("f").unwrap(), &[x], |_, _, _| unreachable!())
                };
                assert_eq!(run(&module), run(&original), "{text}\nx = {x}");
            }
        }
    }
}
