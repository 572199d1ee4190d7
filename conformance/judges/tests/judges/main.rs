//! Every back end, before the conformance suite and before tools that others wrote.

mod calls;
mod decoders;
mod elf;
mod gnu;
mod position_independence;
mod suite;

use cortado::targets::{self, TARGETS, Target};

/// Every target with each of its CPUs, or with those whose names contain `$CPU`.
fn all_targets() -> impl Iterator<Item = Box<dyn Target>> {
    let wanted = std::env::var("CPU").unwrap_or_default();
    let all =
        TARGETS.iter().flat_map(|entry| entry.cpus.iter().map(|cpu| targets::find(entry.name, Some(cpu)).unwrap()));
    all.filter(move |target| target.description().cpu.contains(&wanted))
}

fn title(target: &dyn Target) -> String {
    format!("{} ({})", target.description().name, target.description().cpu)
}

/// A seed for each target. `SEED` chooses others.
fn seed(target: &dyn Target) -> u64 {
    let first = std::env::var("SEED").map_or(1, |seed| seed.parse().expect("SEED is a number"));
    title(target).bytes().fold(first, |seed: u64, byte| seed.wrapping_mul(31).wrapping_add(byte.into())) % 1_000_000_000
}
