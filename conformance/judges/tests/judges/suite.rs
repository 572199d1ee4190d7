//! Short seeded runs of the conformance suite, and the saved cases.

use std::fs;

use cortado::conformance::{Case, Coverage, Error, Generator, Suite};
use cortado::ir::{self, Module, PASSES};
use cortado::targets::{self, CompiledFunction, Description, TARGETS, Target};
use cortado::toolkit::{self, Options};

use crate::{all_targets, decoders, elf, seed, title};

/// Links as usual, once the decoder has agreed with all the code, and goblin with both files.
fn judged_link(module: &Module, functions: &[CompiledFunction], target: &Description) -> Result<Vec<u8>, String> {
    decoders::judge(functions, target)?;
    let options = Options::default();
    let object = toolkit::pack(module, functions, target, &options).map_err(|error| error.to_string())?;
    elf::judge_object(&object.write().unwrap(), module, functions, target);
    let executable = toolkit::link(&[object], &options).map_err(|error| error.to_string())?;
    elf::judge_executable(&executable, module, functions, target);
    Ok(executable)
}

#[test]
fn every_cpu_passes_and_emits_only_what_it_lists() {
    let complaint = |target: Box<dyn Target>| {
        // Vectors double the instructions, and only some cases have a loop for them.
        let cases = if target.capabilities().vectors { 320 } else { 80 };
        let complaint = match Suite::new(&*target, judged_link).run(seed(&*target), cases) {
            Ok(Coverage { instructions, .. }) => {
                let is_broad = instructions.covered().len() > 3 * instructions.missed().len();
                (!is_broad || !instructions.unlisted().is_empty()).then(|| instructions.to_string())?
            }
            Err(error) => error.to_string(),
        };
        Some(format!("{}: {complaint}\n", title(&*target)))
    };
    let complaints: String = all_targets().filter_map(complaint).collect();
    assert!(complaints.is_empty(), "{complaints}");
}

#[test]
fn a_short_run_covers_every_operation() {
    let target = targets::find("powerpc-linux", None).unwrap();
    let operations = toolkit::suite(&*target, Options::default()).run(1, 100).unwrap().operations;
    assert!(operations.missed().is_empty(), "{operations}");
}

#[test]
fn a_short_run_gives_every_optional_pass_something_to_do() {
    let generator = Generator::new(targets::find("powerpc-linux", None).unwrap().description().layout, 1);
    let mut idle: Vec<&str> = PASSES.iter().filter(|pass| !pass.is_required()).map(|pass| pass.name).collect();
    for mut module in (0..1000).map(|index| generator.case(index).module().clone()) {
        let main = module.find("main").unwrap();
        module.symbols[main].exported = true;
        let without = |level, name: Option<&str>| {
            let (mut module, mut options) = (module.clone(), ir::Options::default());
            (options.level, options.vectors, options.read_ahead) = (level, true, true);
            options.disabled.extend(name.map(String::from));
            ir::optimize(&mut module, &options).unwrap();
            module.to_string()
        };
        for level in [ir::Level::Speed, ir::Level::Size] {
            let whole = without(level, None);
            idle.retain(|&name| without(level, Some(name)) == whole);
        }
        if idle.is_empty() {
            return;
        }
    }
    panic!("no case needs {idle:?}");
}

#[test]
fn the_saved_cases_pass_on_every_target() {
    for entry in fs::read_dir("../cases").unwrap() {
        let path = entry.unwrap().path();
        for target in TARGETS.iter().map(|entry| targets::find(entry.name, None).unwrap()) {
            let case = Case::parse(&fs::read_to_string(&path).unwrap(), target.description().layout).unwrap();
            let outcome = toolkit::suite(&*target, Options::default()).check(&case);
            outcome.unwrap_or_else(|error| panic!("{} on {}: {error}", path.display(), title(&*target)));
        }
    }
}

#[test]
fn a_generated_case_keeps_its_text_and_has_one_right_behaviour() {
    for name in ["x86_64-linux", "powerpc-linux"] {
        let layout = targets::find(name, None).unwrap().description().layout;
        let generator = Generator::new(layout, 7);
        for text in (0..150).map(|index| generator.case(index).to_string()) {
            assert_eq!(Case::parse(&text, layout).unwrap().to_string(), text);
        }
    }
}

#[test]
fn wrong_code_is_found_and_shrunk() {
    const LOAD_SIGNED_HALF: u8 = 42;
    const LOAD_UNSIGNED_HALF: u8 = 40;
    let target = targets::find("powerpc-linux", None).unwrap();
    let drop_signs = |module: &Module, functions: &[CompiledFunction], target: &Description| {
        let mut functions = functions.to_vec();
        let first_bytes = functions.iter_mut().flat_map(|function| function.code.bytes.iter_mut().step_by(4));
        for byte in first_bytes.filter(|byte| **byte >> 2 == LOAD_SIGNED_HALF) {
            *byte = LOAD_UNSIGNED_HALF << 2 | *byte & 3;
        }
        toolkit::link(&[toolkit::pack(module, &functions, target, &Options::default())?], &Options::default())
    };
    let broken = Suite::new(&*target, drop_signs);
    let Err(Error::Failure(failure)) = broken.run(1, 100) else { panic!("the fault is not found") };
    assert!(failure.case.instructions() <= 10 && failure.to_string().contains("load.i16"), "{failure}");

    let saved = Case::parse(&failure.to_string(), target.description().layout).unwrap();
    assert!(matches!(broken.check(&saved), Err(Error::Failure(_))));
    toolkit::suite(&*target, Options::default()).check(&saved).unwrap();
}

#[test]
fn a_case_with_no_one_right_behaviour_is_refused() {
    let target = targets::find("powerpc-linux", None).unwrap();
    let suite = toolkit::suite(&*target, Options::default());
    for (run, body, reason) in [
        ("; run: 0", "y = divide 1, x\nreturn y", "divided by zero"),
        ("; run: 0", "slot s size 8 align 8\np = slot_address s\nreturn p", "depends on an address"),
        (
            "; run: 0",
            "slot s size 8 align 8\np = slot_address s\ny = load.i32 p\nreturn y",
            "read before it is written",
        ),
        ("; run: -1", "f = bitcast.f32 x\ng = add f, f\ny = bitcast.i32 g\nreturn y", "NaN"),
        ("; run: 0", "jump again\nagain:\njump again", "out of fuel"),
        ("; run: 1, 2", "return x", "does not fit"),
        ("", "return x", "no `; run:` line"),
    ] {
        let text = format!("{run}\nfunc @main(x: i32) -> i32 {{\n{body}\n}}");
        let outcome = Case::parse(&text, target.description().layout).and_then(|case| suite.check(&case));
        assert!(matches!(&outcome, Err(Error::InvalidCase(found)) if found.contains(reason)), "{text}: {outcome:?}");
    }
}
