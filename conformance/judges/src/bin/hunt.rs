//! `hunt TARGET SEED CASES` runs the conformance suite for `plant-bugs`, which builds it from changed sources.
//!
//! If a case fails, it prints the case's number on a line, and then the shrunk case.

use std::error::Error;

use cortado::{conformance, targets, toolkit};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [target, seed, cases] = &arguments[..] else { return Err("usage: hunt TARGET SEED CASES".into()) };
    let target = targets::find(target, None)?;
    match toolkit::suite(&*target, Default::default()).run(seed.parse()?, cases.parse()?) {
        Err(conformance::Error::Failure(failure)) => print!("{}\n{failure}", failure.index.unwrap_or_default() + 1),
        outcome => _ = outcome?,
    }
    Ok(())
}
