//! Removes the locking of objects that no other thread can reach.
//!
//! An object is *confined* if it is only accessed, compared, locked, and passed to functions that do no more with it.
//! The function that allocates it then drops its own calls that lock and unlock it.
//!
//! Keeps: all those calls if one might release a lock that is not held, since that may be an error to report.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Block, Function, Inst, InstData, Locking, Module, Op, Symbol, Terminator, Test, Type, Value, ssa};

/// An object that is passed further down than this is taken to escape.
const DEEPEST_CALL: usize = 8;

pub(super) fn run(module: &mut Module) {
    let mut judge = Judge { module, surveys: FxHashMap::default(), parameters: FxHashMap::default(), depth: 0 };
    let mut dropped: Vec<(Symbol, FxHashSet<Inst>)> = Vec::new();
    for (&symbol, function) in &module.functions {
        let mut fates = FxHashMap::default();
        let is_needless = |&inst: &Inst| {
            locking(module, &function.insts[inst]).is_some_and(|(_, object)| {
                function.is_allocation(object)
                    && *fates.entry(object).or_insert_with(|| judge.fate(symbol, object)) == Fate::Confined
            })
        };
        dropped.push((symbol, function.placed_insts().filter(is_needless).collect()));
    }
    for (symbol, calls) in dropped.into_iter().filter(|(_, calls)| !calls.is_empty()) {
        let function = module.functions.get_mut(&symbol).expect("it has been judged");
        function.blocks.values_mut().for_each(|block| block.insts.retain(|inst| !calls.contains(inst)));
        ssa::remove_unreachable_blocks(function);
    }
}

/// What a call does to a lock, and whose lock that is.
fn locking(module: &Module, inst: &InstData) -> Option<(Locking, Value)> {
    let (Op::Call(callee), &[object], []) = (inst.op, &inst.operands[..], &inst.results[..]) else { return None };
    Some((module.symbols[callee].attributes.locking?, object))
}

/// What a function may do with an object.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Confined,
    /// Nothing worse than to return it.
    Returned,
    Escapes,
}

#[derive(Clone, Copy)]
enum Use {
    /// As the operand with this index.
    Operand(Block, Inst, usize),
    Argument(Value),
    Return,
}

/// The uses of a function's references, each block's in their order, and the blocks that allocate.
#[derive(Default)]
struct Survey {
    uses: FxHashMap<Value, Vec<Use>>,
    births: FxHashMap<Value, Block>,
}

impl Survey {
    fn new(function: &Function) -> Self {
        let Self { mut uses, mut births } = Self::default();
        let mut note = |value, how| {
            if function.type_of(value) == Type::Ref {
                uses.entry(value).or_default().push(how);
            }
        };
        for &block in &function.order {
            for &inst in &function.blocks[block].insts {
                let data = &function.insts[inst];
                data.operands.iter().enumerate().for_each(|(index, &it)| note(it, Use::Operand(block, inst, index)));
                births.extend(matches!(data.op, Op::Allocate(_)).then(|| (data.results[0], block)));
            }
            for edge in function.edges(block) {
                let passed = function.blocks[edge.target].parameters.iter().zip(&edge.arguments);
                passed.for_each(|(&parameter, &argument)| note(argument, Use::Argument(parameter)));
            }
            if let Terminator::Return(Some(value)) = function.blocks[block].terminator {
                note(value, Use::Return);
            }
        }
        Self { uses, births }
    }
}

/// The calls that lock and unlock one object in each block, and whether each has an exception edge.
type Calls = FxHashMap<Block, Vec<(Locking, bool)>>;

struct Judge<'a> {
    module: &'a Module,
    surveys: FxHashMap<Symbol, Rc<Survey>>,
    parameters: FxHashMap<(Symbol, usize), Fate>,
    depth: usize,
}

impl Judge<'_> {
    /// `object` is an allocation, or a parameter of the function.
    fn fate(&mut self, symbol: Symbol, object: Value) -> Fate {
        let function = &self.module.functions[&symbol];
        let survey = self.surveys.entry(symbol).or_insert_with(|| Survey::new(function).into()).clone();
        // The values that may be the object.
        let (mut names, mut pending) = (FxHashSet::default(), vec![object]);
        let (mut calls, mut fate) = (Calls::default(), Fate::Confined);
        while let Some(name) = pending.pop() {
            for &how in survey.uses.get(&name).filter(|_| names.insert(name)).into_iter().flatten() {
                match how {
                    Use::Argument(parameter) => pending.push(parameter),
                    Use::Return => fate = Fate::Returned,
                    Use::Operand(block, inst, position) => {
                        let inst = &function.insts[inst];
                        match locking(self.module, inst) {
                            Some(_) if name != object => return Fate::Escapes,
                            Some((call, _)) => calls.entry(block).or_default().push((call, inst.unwind.is_some())),
                            None => match self.fate_in(inst, position) {
                                Fate::Confined => {}
                                Fate::Returned => pending.extend(&inst.results),
                                Fate::Escapes => return Fate::Escapes,
                            },
                        }
                    }
                }
            }
        }
        let home = survey.births.get(&object).copied().unwrap_or(function.entry());
        if unlocks_only_what_it_holds(function, home, &calls) { fate } else { Fate::Escapes }
    }

    /// What an instruction does with its operand at `position`.
    fn fate_in(&mut self, inst: &InstData, position: usize) -> Fate {
        match (inst.op, position) {
            (Op::Load(_) | Op::Check { test: Test::NotNull, .. }, 0) => Fate::Confined,
            (Op::Store(_) | Op::AssumeStored(_), 1) | (Op::Compare(_) | Op::Assume(_), _) => Fate::Confined,
            (Op::Call(callee), _) => self.fate_as_parameter(callee, position),
            _ => Fate::Escapes,
        }
    }

    fn fate_as_parameter(&mut self, callee: Symbol, position: usize) -> Fate {
        if let Some(&known) = self.parameters.get(&(callee, position)) {
            return known;
        }
        let Some(function) = self.module.functions.get(&callee).filter(|_| self.depth < DEEPEST_CALL) else {
            return Fate::Escapes;
        };
        // That is what a recursive call finds.
        self.parameters.insert((callee, position), Fate::Escapes);
        self.depth += 1;
        let fate = self.fate(callee, function.blocks[function.entry()].parameters[position]);
        self.depth -= 1;
        self.parameters.insert((callee, position), fate);
        fate
    }
}

fn unlocks_only_what_it_holds(function: &Function, home: Block, calls: &Calls) -> bool {
    // The fewest times that the lock may be held at the start of each block.
    let mut fewest: FxHashMap<Block, u32> = FxHashMap::default();
    let (mut pending, goes_further) = (vec![(home, 0)], calls.keys().any(|&block| block != home));
    while let Some((block, mut held)) = pending.pop() {
        if fewest.get(&block).is_some_and(|&known| known <= held) {
            continue;
        }
        fewest.insert(block, held);
        let mut on_unwinding = None;
        for &(call, unwinds) in calls.get(&block).into_iter().flatten() {
            on_unwinding = unwinds.then_some(held);
            match call {
                Locking::Locks => held += 1,
                Locking::Unlocks if held == 0 => return false,
                Locking::Unlocks => held -= 1,
            }
        }
        if goes_further {
            pending.extend(function.unwind_edge(block).map(|edge| (edge.target, on_unwinding.unwrap_or(held))));
            pending.extend(function.blocks[block].terminator.edges().iter().map(|edge| (edge.target, held)));
        }
    }
    true
}
