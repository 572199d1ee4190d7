//! Gives the cheap callee-saved registers to the values that instructions name most.
//!
//! The scan hands them out as values appear, and arguments appear first. But callee-saved registers that no
//! instruction asks for or clobbers are all alike, so afterwards they can trade names throughout the function.

use std::cmp::Reverse;

use crate::{Allocation, Constraint, Edit, Function, Location, Machine, PhysReg, RegClass, RegSet};

pub(crate) fn favour_cheap_registers(function: &impl Function, machine: &Machine, allocation: &mut Allocation) {
    let mut alike = allocation.used_callee_saved;
    if (alike & machine.dear()).is_empty() {
        return;
    }
    let mut mentions = [0_u32; PhysReg::LIMIT];
    for inst in (0..allocation.omitted.len()).filter(|&inst| !allocation.is_omitted(inst)) {
        alike = alike - function.clobbers(inst);
        for (operand, place) in function.operands(inst).iter().zip(allocation.operands(inst)) {
            match operand.constraint {
                Constraint::Fixed(reg) => alike = alike.without(reg),
                Constraint::Subset(subset) => alike = alike - subset,
                _ => place.register().into_iter().for_each(|reg| mentions[reg.index()] += 1),
            }
        }
    }
    for edit in &allocation.edits.items {
        if let Edit::Spill { from: reg, .. } | Edit::Reload { to: reg, .. } | Edit::Rematerialize { to: reg, .. } = edit
        {
            mentions[reg.index()] += 1;
        }
    }

    let mut names: Vec<PhysReg> = RegSet::from_bits(u64::MAX).iter().collect();
    for class in [RegClass::Integer, RegClass::Float] {
        let best_first = || machine.preference_order(class).iter().copied().filter(|&reg| alike.contains(reg));
        let mut busiest_first: Vec<PhysReg> = best_first().collect();
        busiest_first.sort_by_key(|reg| Reverse(mentions[reg.index()]));
        busiest_first.into_iter().zip(best_first()).for_each(|(old, new)| names[old.index()] = new);
    }
    let rename = |reg: &mut PhysReg| *reg = names[reg.index()];
    let roots = allocation.roots.items.iter_mut().map(|root| &mut root.location);
    for place in allocation.operands.items.iter_mut().chain(roots) {
        if let Location::Register(reg) = place {
            rename(reg);
        }
    }
    for edit in &mut allocation.edits.items {
        match edit {
            Edit::Move { from, to } => [from, to].into_iter().for_each(rename),
            Edit::Spill { from: reg, .. } | Edit::Reload { to: reg, .. } | Edit::Rematerialize { to: reg, .. } => {
                rename(reg);
            }
        }
    }
}
