//! Runs each `.cir` file under `tests/files/` as a test of its own, for a 32-bit and a 64-bit layout.
//!
//! Comments in the file say what to do, and what to expect of the result's brief text:
//!
//! ```text
//! ; passes: simplify dead-code     the passes to run, or -O0, -O2 or -Os; "-Os inline" sets the level too
//! ; check: text                    a later line contains the text
//! ; next: text                     the very next line does
//! ; not: text                      no line does, between the matches around this one
//! ; run: f 1 2 -> 3                before and after the passes, f(1, 2) gives 3, `unwind`, or a fault with this text
//! ; error: text                    the checker rejects the file with this text
//! ; positions                      match the full text instead
//! ```

use std::path::Path;

use cortado_ir::{Completion, DataLayout, Endian, Interpreter, Level, Module, Options, optimize, run_passes};
use libtest_mimic::{Arguments, Failed, Trial};

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files");
    let entries = |folder: &Path| folder.read_dir().expect("a folder of tests").map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = entries(&root).flat_map(|folder| entries(&folder)).collect();
    paths.sort();
    let trials = paths.into_iter().map(|path| {
        let name = path.strip_prefix(&root).unwrap().with_extension("").display().to_string();
        Trial::test(name, move || {
            let text = std::fs::read_to_string(path)?;
            [DataLayout::bits32(Endian::Big), DataLayout::bits64(Endian::Little)]
                .into_iter()
                .try_for_each(|layout| test(&text, layout))
        })
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}

fn directives(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.lines().filter_map(|line| line.trim_start().strip_prefix("; ")?.split_once(": "))
}

fn arguments_of<'a>(text: &'a str, wanted: &'a str) -> impl Iterator<Item = &'a str> {
    directives(text).filter(move |directive| directive.0 == wanted).map(|directive| directive.1)
}

fn test(text: &str, layout: DataLayout) -> Result<(), Failed> {
    if !directives(text).any(|(kind, _)| matches!(kind, "check" | "not" | "run" | "error")) {
        return Err("the file expects nothing".into());
    }
    let mut module = Module::parse(text, layout)?;
    if let Some(expected) = arguments_of(text, "error").next() {
        let error = module.check().err().ok_or("the checker accepts it")?.to_string();
        return if error.contains(expected) { Ok(()) } else { Err(error.into()) };
    }
    module.check()?;
    arguments_of(text, "run").try_for_each(|call| run(&module, call))?;
    arguments_of(text, "passes").try_for_each(|passes| transform(&mut module, passes))?;
    let output = if text.contains("\n; positions\n") { format!("{module}") } else { format!("{module:#}") };
    let verdict =
        arguments_of(text, "run").try_for_each(|call| run(&module, call)).and_then(|()| expect(text, &output));
    verdict.map_err(|problem| format!("{problem}\n{output}").into())
}

fn transform(module: &mut Module, passes: &str) -> Result<(), Failed> {
    let (levels, names): (Vec<&str>, Vec<&str>) = passes.split(' ').partition(|word| word.starts_with('-'));
    let mut options = Options::new(match levels[..] {
        ["-O0"] => Level::None,
        ["-Os"] => Level::Size,
        _ => Level::Speed,
    });
    options.check = true;
    if names.is_empty() { optimize(module, &options) } else { run_passes(module, &names, &options) }?;
    Ok(())
}

/// An external function unwinds if it cannot return, allocates if it is called `new`, and otherwise gives 0.
fn run(module: &Module, line: &str) -> Result<(), String> {
    let (call, expected) = line.split_once(" -> ").ok_or("`run` needs an arrow")?;
    let mut words = call.split(' ');
    let function = words.next().and_then(|name| module.find(name)).ok_or("`run` needs a function")?;
    let arguments: Vec<i64> = words.map(|word| word.parse().expect("an integer")).collect();
    let mut interpreter = Interpreter::new(module).map_err(|fault| fault.to_string())?;
    interpreter.fuel = 100_000;
    let outcome = interpreter.call(function, &arguments, |name, arguments, memory| {
        Ok(match name {
            _ if module.symbols[module.find(name).unwrap()].attributes.no_return => Completion::Unwind,
            "new" => Completion::Return(Some(memory.allocate(arguments[0] as u32)?)),
            _ => Completion::Return(Some(0)),
        })
    });
    let as_expected = match &outcome {
        Ok(Completion::Return(result)) => result.is_some_and(|bits| bits.to_string() == expected),
        Ok(Completion::Unwind) => expected == "unwind",
        Err(error) => expected.contains(' ') && error.to_string().contains(expected),
    };
    if as_expected { Ok(()) } else { Err(format!("`{line}` gave {outcome:?}")) }
}

fn expect(text: &str, output: &str) -> Result<(), String> {
    let lines: Vec<&str> = output.lines().collect();
    let mut rest = &lines[..];
    let mut forbidden: Vec<&str> = Vec::new();
    let forbid = |lines: &[&str], forbidden: &mut Vec<&str>| {
        let found = forbidden.drain(..).find(|pattern| lines.iter().any(|line| line.contains(pattern)));
        found.map_or(Ok(()), |pattern| Err(format!("found `{pattern}`")))
    };
    for (kind, pattern) in directives(text) {
        match kind {
            "not" => forbidden.push(pattern),
            "check" | "next" => {
                let found =
                    rest.iter().position(|line| line.contains(pattern)).filter(|&at| kind == "check" || at == 0);
                let at = found.ok_or(format!("did not find `{pattern}`"))?;
                forbid(&rest[..at], &mut forbidden)?;
                rest = &rest[at + 1..];
            }
            _ => {}
        }
    }
    forbid(rest, &mut forbidden)
}
