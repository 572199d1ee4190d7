//! Cortado's linear-scan register allocator.
//!
//! It knows neither the IR nor any CPU. A client describes its registers with a [`Machine`] and its code
//! through the [`Function`] trait. [`allocate`] returns an [`Allocation`], and [`check`] proves it right.
//!
//! | Step | Module | Result |
//! | --- | --- | --- |
//! | 1 | `layout` | The code as a line of points, with the price of a cut at each |
//! | 2 | `demands` | What the instructions ask of each value and register |
//! | 3 | `liveness` | Each value's lifetime, with its holes |
//! | 4 | `bundle` | Values coalesced into the intervals to be allocated |
//! | 5 | `scan` | The stretches that each interval spends in a register |
//! | 6 | `homes` | Spill slots, and the place of every value at every point |
//! | 7 | `resolve`, `stores`, `parallel_move` | Operand locations, edits and roots |
//! | 8 | `renaming`, `repeats` | The same, with cheaper registers and without needless edits |

mod allocation;
mod bundle;
mod checker;
mod claims;
mod demands;
mod error;
mod function;
mod homes;
mod layout;
mod liveness;
mod machine;
mod parallel_move;
mod renaming;
mod repeats;
mod resolve;
mod scan;
mod stores;
#[cfg(test)]
mod tests;

pub use allocation::{Allocation, Edit, Location, Root, SpillSlot};
pub use checker::{CheckError, check};
pub use error::Error;
pub use function::{Block, Constraint, Function, InstKind, Operand, Role, Timing, VirtualReg};
pub use machine::{Machine, PhysReg, RegClass, RegSet};

/// Gives every operand of `function` a place on `machine`.
///
/// # Errors
/// If the function breaks the contract of [`Function`], or an instruction runs out of registers. That cannot
/// happen if each operand that needs a register has more to choose from, after clobbers and fixed operands,
/// than there are other operands that need one at the same time and have no more choice.
pub fn allocate(function: &impl Function, machine: &Machine) -> Result<Allocation, Error> {
    let layout = layout::Layout::new(function)?;
    let mut demands = demands::Demands::collect(function, machine, &layout)?;
    let lifetimes = liveness::lifetimes(&layout, &demands)?;
    let bundles = bundle::Bundles::build(function, &layout, &mut demands, &lifetimes);
    let assignment = scan::run(machine, &layout, &demands, &bundles)?;
    let homes = homes::Homes::new(&demands, &bundles, &assignment);
    let mut allocation = resolve::resolve(function, machine, &layout, &demands, &assignment, &homes);
    renaming::favour_cheap_registers(function, machine, &mut allocation);
    repeats::exploit(function, machine, &layout, &mut allocation);
    Ok(allocation)
}
