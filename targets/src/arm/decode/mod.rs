//! Decodes instructions for listings.

pub(super) mod a32;
pub(super) mod thumb;

/// The names of the condition field's values.
const PREDICATES: [&str; 16] =
    ["eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le", "", ""];

fn core_name(number: u32) -> String {
    match number {
        12.. => ["ip", "sp", "lr", "pc"][number as usize - 12].into(),
        _ => format!("r{number}"),
    }
}
