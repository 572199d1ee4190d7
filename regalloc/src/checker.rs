//! Proves an allocation right by running it symbolically. It shares no analysis with the allocator.
//!
//! The state is a set of facts, each saying that a location holds the current contents of a value. Edits copy
//! facts, definitions and clobbers destroy them, and a join keeps those that all its edges bring. Every input
//! must be backed by a fact. A safepoint is a collection that moves every object: it destroys each fact about
//! a reference in a location that is not listed, and each fact about a number in one that is.

use std::collections::BTreeSet;

use cranelift_entity::{EntityRef, SecondaryMap};

use crate::{
    Allocation, Block, Constraint, Edit, Function, InstKind, Location, Machine, Operand, RegClass, Role, Timing,
    VirtualReg,
};

/// A fault in an allocation.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("at instruction {inst}: {problem}")]
pub struct CheckError {
    inst: usize,
    problem: String,
}

/// Checks that every instruction of `function` sees the right values in permitted places, on every path and
/// however the collector moves objects. It is much slower than allocation.
///
/// # Errors
/// The first fault found.
///
/// # Panics
/// May panic if the allocation was made for a different function.
pub fn check(function: &impl Function, machine: &Machine, allocation: &Allocation) -> Result<(), CheckError> {
    let mut on_entry: SecondaryMap<Block, Option<Facts>> = SecondaryMap::new();
    let mut checker = Checker { function, machine, allocation, renamed: SecondaryMap::new() };
    checker.find_renamings();
    let mut pending = BTreeSet::from([Block::new(0)]);
    while let Some(block) = pending.pop_first() {
        let mut facts = on_entry[block].clone().unwrap_or_default();
        for inst in function.instructions(block) {
            checker.run(block, inst, &mut facts).map_err(|problem| CheckError { inst, problem })?;
        }
        for (successor, &target) in function.successors(block).iter().enumerate() {
            let mut passed = facts.clone();
            passed.bind(function.parameters(target), function.arguments(block, successor));
            if let Some(known) = &on_entry[target] {
                passed.0.retain(|fact| known.0.binary_search(fact).is_ok());
            }
            if on_entry[target].as_ref() != Some(&passed) {
                on_entry[target] = Some(passed);
                pending.insert(target);
            }
        }
    }
    Ok(())
}

/// Sorted, without duplicates.
#[derive(Clone, Default, PartialEq)]
struct Facts(Vec<(Location, VirtualReg)>);

impl Facts {
    fn range(&self, location: Location) -> std::ops::Range<usize> {
        self.0.partition_point(|fact| fact.0 < location)..self.0.partition_point(|fact| fact.0 <= location)
    }

    fn values_in(&self, location: Location) -> Vec<VirtualReg> {
        self.0[self.range(location)].iter().map(|fact| fact.1).collect()
    }

    /// `values` are sorted.
    fn write(&mut self, location: Location, values: &[VirtualReg]) {
        self.0.splice(self.range(location), values.iter().map(|&value| (location, value)));
    }

    fn require(&self, location: Location, value: VirtualReg) -> Result<(), String> {
        ensure(self.0.binary_search(&(location, value)).is_ok(), || {
            format!("{location:?} should hold {value}, but holds {:?}", self.values_in(location))
        })
    }

    /// Gives each of `names` the contents of the corresponding source, all at once.
    fn bind(&mut self, names: &[VirtualReg], sources: &[VirtualReg]) {
        let mut bound = Vec::new();
        for (&name, &source) in names.iter().zip(sources) {
            bound.extend(self.0.iter().filter(|fact| fact.1 == source).map(|fact| (fact.0, name)));
        }
        self.0.retain(|fact| !names.contains(&fact.1));
        self.0.extend(bound);
        self.0.sort();
    }
}

fn ensure(holds: bool, problem: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(problem()) }
}

struct Checker<'a, F> {
    function: &'a F,
    machine: &'a Machine,
    allocation: &'a Allocation,
    /// The argument of each parameter that has only one.
    renamed: SecondaryMap<VirtualReg, Option<VirtualReg>>,
}

impl<F: Function> Checker<'_, F> {
    fn find_renamings(&mut self) {
        let mut is_reached = SecondaryMap::<Block, bool>::new();
        for block in (0..self.function.block_count()).map(Block::new) {
            for (successor, &target) in self.function.successors(block).iter().enumerate() {
                let is_first = !std::mem::replace(&mut is_reached[target], true);
                let arguments = self.function.arguments(block, successor);
                for (&parameter, &argument) in self.function.parameters(target).iter().zip(arguments) {
                    self.renamed[parameter] = is_first.then_some(argument);
                }
            }
        }
    }

    fn run(&self, block: Block, inst: usize, facts: &mut Facts) -> Result<(), String> {
        let (operands, kind) = (self.function.operands(inst), self.function.kind(inst));
        let placed = || operands.iter().zip(self.allocation.operands(inst).iter().copied());
        if kind == InstKind::Entry {
            placed().for_each(|(operand, location)| facts.write(location, &[operand.value]));
        }
        for &edit in self.allocation.edits_before(inst) {
            self.apply(block, edit, facts)?;
        }
        match (kind, self.allocation.is_omitted(inst)) {
            (InstKind::Constant, true) => return Ok(()),
            (InstKind::Copy, true) => {
                let output = usize::from(operands[1].role == Role::Def);
                facts.bind(&[operands[output].value], &[operands[1 - output].value]);
                return Ok(());
            }
            (_, is_omitted) => ensure(!is_omitted, || "it is omitted".into())?,
        }
        ensure(placed().count() == operands.len(), || "an operand has no location".into())?;
        placed().try_for_each(|(operand, location)| self.check_placement(inst, operand, location))?;
        let require = |facts: &Facts, wanted: &dyn Fn(&Operand) -> bool| {
            placed()
                .filter(|(operand, _)| wanted(operand))
                .try_for_each(|(o, location)| facts.require(location, o.value))
        };
        if kind == InstKind::Entry {
            return require(facts, &|_| true);
        }
        let outputs = || placed().filter(|(operand, _)| operand.role == Role::Def);
        for (_, location) in outputs().filter(|(operand, _)| operand.timing == Timing::Early) {
            facts.write(location, &[]);
        }
        require(facts, &|operand| operand.role == Role::Use)?;
        for reg in self.function.clobbers(inst).iter() {
            self.check_saved(Location::Register(reg))?;
            facts.write(Location::Register(reg), &[]);
        }
        outputs().for_each(|(_, location)| facts.write(location, &[]));
        if kind == InstKind::Safepoint {
            self.collect_garbage(inst, facts)?;
        }
        outputs().for_each(|(operand, location)| facts.write(location, &[operand.value]));
        require(facts, &|operand| operand.role == Role::Def || operand.timing == Timing::Late)
    }

    fn apply(&self, block: Block, edit: Edit, facts: &mut Facts) -> Result<(), String> {
        let copy = |from| (self.class_of(from), facts.values_in(from));
        let (class, values) = match edit {
            Edit::Move { from, .. } | Edit::Spill { from, .. } => copy(Location::Register(from)),
            Edit::Reload { from, .. } => copy(Location::Slot(from)),
            Edit::Rematerialize { inst, .. } => {
                ensure(self.function.kind(inst) == InstKind::Constant, || format!("{edit:?} repeats no constant"))?;
                // The edits of a block's only edge run inside it, when its parameters are bound already.
                let constant = self.function.operands(inst)[0].value;
                let aliases = self.function.parameters(block).iter().filter(|&&p| self.renamed[p] == Some(constant));
                let mut values: Vec<_> = aliases.copied().chain([constant]).collect();
                values.sort();
                (Some(self.function.class(constant)), values)
            }
        };
        let to = edit.destination();
        ensure(class.is_some() && class == self.class_of(to), || format!("{edit:?} leaves its class"))?;
        facts.write(to, &values);
        self.check_saved(to)
    }

    fn collect_garbage(&self, inst: usize, facts: &mut Facts) -> Result<(), String> {
        let mut listed = BTreeSet::new();
        for root in self.allocation.roots(inst) {
            facts.require(root.location, root.value)?;
            ensure(self.function.is_reference(root.value), || format!("{root:?} is no reference"))?;
            ensure(listed.insert(root.location), || format!("{root:?} would be updated twice"))?;
        }
        facts.0.retain(|&(location, value)| self.function.is_reference(value) == listed.contains(&location));
        Ok(())
    }

    fn check_placement(&self, inst: usize, operand: &Operand, location: Location) -> Result<(), String> {
        let register = location.register();
        let meets_constraint = match operand.constraint {
            Constraint::Register => register.is_some(),
            Constraint::Subset(subset) => register.is_some_and(|reg| subset.contains(reg)),
            Constraint::Fixed(reg) => register == Some(reg),
            Constraint::Tied(input) => register.is_some() && self.allocation.operands(inst)[input as usize] == location,
            Constraint::Anywhere => true,
        };
        let is_clobbered = operand.role == Role::Def
            && !matches!(operand.constraint, Constraint::Fixed(_))
            && register.is_some_and(|reg| self.function.clobbers(inst).contains(reg));
        let has_class = self.class_of(location) == Some(self.function.class(operand.value));
        ensure(meets_constraint && has_class && !is_clobbered, || format!("{operand:?} may not be in {location:?}"))?;
        if operand.role == Role::Def { self.check_saved(location) } else { Ok(()) }
    }

    fn check_saved(&self, written: Location) -> Result<(), String> {
        let unsaved = self.machine.callee_saved() - self.allocation.used_callee_saved();
        ensure(!written.register().is_some_and(|reg| unsaved.contains(reg)), || format!("{written:?} is not saved"))
    }

    fn class_of(&self, location: Location) -> Option<RegClass> {
        match location {
            Location::Register(reg) => [RegClass::Integer, RegClass::Float]
                .into_iter()
                .find(|&class| self.machine.registers(class).contains(reg)),
            Location::Slot(slot) => self.allocation.slots.get(slot).copied(),
        }
    }
}
