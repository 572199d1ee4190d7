//! Keeps the fields of objects that never leave the function in values of their own.
//!
//! Allocations that meet in block parameters form a *web*, and are judged together. A web is
//! replaced if its members are only accessed at fixed offsets, and no object is stored to once a
//! parameter may stand for it. A parameter can then hold a copy of each field.

use std::collections::BTreeMap;

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;

use super::alias::Location;
use super::{Context, dead_code, loads};
use crate::variables::Variables;
use crate::{
    Alias, Block, ControlFlow, DataLayout, Definition, Function, Inst, Op, Order, Storage, Test, Type, Value, Values,
    Variable,
};

/// With more fields than this, copying them along edges would cost more than the object.
const MOST_PASSED_FIELDS: usize = 8;
/// How many blocks may lie between an allocation and a store to it, if it is also passed on.
const BUDGET: usize = 32;

/// How a reference is used.
#[derive(Clone, Copy)]
enum Use {
    Access(Block, Inst),
    /// The block's terminator passes it to this parameter.
    Argument(Block, Value),
    Escape,
}

struct Web {
    members: Vec<Value>,
    /// By offset.
    fields: BTreeMap<i32, Storage>,
}

pub(super) fn run(function: &mut Function, context: &Context) {
    let allocates = |&inst: &Inst| matches!(function.insts[inst].op, Op::Allocate(_));
    let objects: Vec<Value> =
        function.placed_insts().filter(allocates).map(|inst| function.insts[inst].results[0]).collect();
    if objects.is_empty() {
        return;
    }
    let flow = ControlFlow::new(function);
    function.order.retain(|&block| flow.is_reachable(block));
    let survey = Survey::new(function, &flow, context.module.layout);
    let mut seen = EntitySet::new();
    let webs: Vec<Web> = objects.into_iter().filter_map(|object| survey.web(object, &mut seen)).collect();
    if !webs.is_empty() {
        replace(function, &webs);
        dead_code::run(function, context);
    }
}

struct Survey<'a> {
    function: &'a Function,
    flow: &'a ControlFlow,
    layout: DataLayout,
    /// The uses of allocations and parameters.
    uses: FxHashMap<Value, Vec<Use>>,
    /// What each parameter is passed.
    sources: FxHashMap<Value, Values>,
    /// The block and index of each allocation.
    births: FxHashMap<Value, (Block, usize)>,
}

impl<'a> Survey<'a> {
    fn new(function: &'a Function, flow: &'a ControlFlow, layout: DataLayout) -> Self {
        let (uses, sources, births) = Default::default();
        let mut survey = Self { function, flow, layout, uses, sources, births };
        for &block in &function.order {
            for (index, &inst) in function.blocks[block].insts.iter().enumerate() {
                let data = &function.insts[inst];
                let fixed = Location::of(data).filter(|at| at.index.is_none() && at.access.order == Order::Plain);
                for (position, value) in data.uses().enumerate() {
                    match data.op {
                        Op::Assume(Test::NotNull) => {}
                        _ if fixed.is_some() && position + 1 == data.operands.len() => {
                            survey.note(value, Use::Access(block, inst));
                        }
                        _ => survey.note(value, Use::Escape),
                    }
                }
                if let Op::Allocate(_) = data.op {
                    survey.births.insert(data.results[0], (block, index));
                }
            }
            let terminator = &function.blocks[block].terminator;
            terminator.operand().into_iter().for_each(|value| survey.note(value, Use::Escape));
            for (index, edge) in function.edges(block).enumerate() {
                for (&parameter, &argument) in function.blocks[edge.target].parameters.iter().zip(&edge.arguments) {
                    survey.sources.entry(parameter).or_default().push(argument);
                    if index < terminator.edges().len() {
                        survey.note(argument, Use::Argument(block, parameter));
                    } else {
                        survey.note(parameter, Use::Escape);
                    }
                }
            }
        }
        survey
    }

    fn note(&mut self, value: Value, how: Use) {
        let data = &self.function.values[value];
        if data.ty == Type::Ref
            && (matches!(data.definition, Definition::Parameter(_)) || self.function.is_allocation(value))
        {
            self.uses.entry(value).or_default().push(how);
        }
    }

    fn uses(&self, value: Value) -> impl Iterator<Item = Use> + Clone {
        self.uses.get(&value).into_iter().flatten().copied()
    }

    /// The web of `object`, if it is new and can be replaced.
    fn web(&self, object: Value, seen: &mut EntitySet<Value>) -> Option<Web> {
        let (mut members, mut pending, mut is_closed) = (Vec::new(), vec![object], true);
        while let Some(value) = pending.pop() {
            if !self.births.contains_key(&value) && !self.sources.contains_key(&value) {
                is_closed = false;
            } else if seen.insert(value) {
                members.push(value);
                pending.extend(self.sources.get(&value).into_iter().flatten());
                pending.extend(self.uses(value).filter_map(|how| how.parameter()));
            }
        }
        let mut fields = BTreeMap::new();
        for &member in members.iter().filter(|_| is_closed) {
            for how in self.uses(member) {
                let (block, inst) = match how {
                    Use::Access(block, inst) => (block, &self.function.insts[inst]),
                    Use::Argument(..) => continue,
                    Use::Escape => return None,
                };
                let access = Location::of(inst)?.access;
                let is_known = match inst.op {
                    Op::Load(_) => {
                        matches!(access.alias, Alias::Class(_))
                            || members.iter().all(|&member| self.is_described(member, access.offset))
                    }
                    _ => self.is_unshared(member, block),
                };
                let storage = access.storage.unsigned();
                if !is_known || *fields.entry(access.offset).or_insert(storage) != storage {
                    return None;
                }
            }
        }
        let ends = fields.iter().map(|(&offset, storage)| i64::from(offset) + i64::from(storage.bytes(self.layout)));
        let are_apart = ends.zip(fields.keys().skip(1)).all(|(end, &next)| end <= next.into());
        let is_cheap = members.len() == 1 || fields.len() <= MOST_PASSED_FIELDS;
        (is_closed && !members.is_empty() && are_apart && is_cheap).then_some(Web { members, fields })
    }

    /// Whether a member is a parameter, or is followed at once by a promise of what it holds at `offset`.
    fn is_described(&self, member: Value, offset: i32) -> bool {
        self.births.get(&member).is_none_or(|&(block, index)| {
            let following =
                self.function.blocks[block].insts[index + 1..].iter().map(|&inst| &self.function.insts[inst]);
            let promises = following.take_while(|inst| matches!(inst.op, Op::AssumeStored(_)));
            promises.filter_map(Location::of).any(|at| at.base == member && at.access.offset == offset)
        })
    }

    /// Whether `member` is an allocation that no parameter can stand for yet in `block`.
    fn is_unshared(&self, member: Value, block: Block) -> bool {
        let Some(&(home, _)) = self.births.get(&member) else { return false };
        let mut passers =
            self.uses(member).filter_map(|how| if let Use::Argument(from, _) = how { Some(from) } else { None });
        if block == home || passers.clone().next().is_none() {
            return true;
        }
        let mut between = self.flow.predecessors(block).to_vec();
        for index in 0..BUDGET {
            let Some(&block) = between.get(index) else { return !passers.any(|passer| between.contains(&passer)) };
            for &source in self.flow.predecessors(block).iter().filter(|_| block != home) {
                if !between.contains(&source) {
                    between.push(source);
                }
            }
        }
        false
    }
}

impl Use {
    fn parameter(self) -> Option<Value> {
        if let Self::Argument(_, parameter) = self { Some(parameter) } else { None }
    }
}

/// Leaves the objects unused, for `dead-code` to remove.
fn replace(function: &mut Function, webs: &[Web]) {
    let mut variables = Variables::default();
    let mut fields: FxHashMap<Value, BTreeMap<i32, (Variable, Storage)>> = FxHashMap::default();
    for web in webs {
        for &member in &web.members {
            let own = web.fields.iter().map(|(&offset, &it)| (offset, (variables.add(it.value_type()), it)));
            fields.insert(member, own.collect());
        }
    }
    // The source and index of an edge, and a variable whose value it is to pass.
    let mut passed = Vec::new();
    for &block in &function.order {
        for (index, edge) in function.blocks[block].terminator.edges().iter().enumerate() {
            let members = edge.arguments.iter().filter_map(|argument| fields.get(argument));
            passed.extend(members.flat_map(|own| own.values()).map(|&(variable, _)| (block, index, variable)));
        }
    }
    for block in function.order.clone() {
        for member in function.blocks[block].parameters.clone() {
            for &(variable, storage) in fields.get(&member).into_iter().flat_map(|own| own.values()) {
                variables.assign(block, variable, function.add_parameter(block, storage.value_type()));
            }
        }
    }
    function.rewrite(|rewriter, inst| {
        let (block, data) = (rewriter.block(), rewriter.function.insts[inst].clone());
        if let Op::Allocate(_) = data.op {
            for &(variable, storage) in fields.get(&data.results[0])?.values() {
                variables.assign(block, variable, rewriter.constant(storage.value_type(), 0));
            }
            return None;
        }
        if data.op == Op::Assume(Test::NotNull) {
            return fields.contains_key(&data.operands[0]).then(Values::new);
        }
        let Location { access, base, .. } = Location::of(&data)?;
        let (variable, _) = fields.get(&base)?[&access.offset];
        if let Op::Load(_) = data.op {
            let value = variables.read(rewriter.function, block, variable);
            return Some(Values::from_slice(&[loads::as_loaded(rewriter, access.storage, value)]));
        }
        variables.assign(block, variable, data.operands[0]);
        Some(Values::new())
    });
    for (block, index, variable) in passed {
        let value = variables.read(function, block, variable);
        function.edge_mut(block, index).arguments.push(value);
    }
    variables.finish(function, Default::default());
}
