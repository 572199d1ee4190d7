//! Finds the methods, classes, fields and objects that a program can reach.
//!
//! It is one optimistic fixed point over the whole program. Every parameter, result, field and
//! variable has a [`Fact`], which starts as "no value gets here". A block is analysed when control can
//! reach it, and again whenever a fact that it read has widened. So a branch on a constant keeps only one
//! side, a virtual call keeps only the methods of classes that have instances, and an object of the
//! image keeps only what the program reads from it.

mod board;
mod calls;
mod chains;
mod construction;
mod debugger;
mod exports;
mod extension;
mod fact;
mod folding;
mod foreign;
mod lacks;
mod leaves;
mod objects;
mod open;
mod parts;
mod queries;
mod reflection;
mod switches;
mod transfer;
mod warnings;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use calls::Receivers;
use calls::SelectorState;
use chains::{Graph, Node};
use construction::Construction;
pub(crate) use exports::Export;
use exports::Exports;
pub(crate) use extension::{Resident, Residents};
pub(crate) use fact::Fact;
use open::Openness;
use parts::{PartId, Parts};
use reflection::Reflection;
pub(crate) use reflection::{Listing, Member, SERVICES, providers_in};

use crate::build_time::{Evaluator, Heap, ObjectId, Value};
use crate::code::{Action, Body, Border, Exit, Label, Registers, Selector};
use crate::error::{Error, Problem, Result};
use crate::platform::Platform;
use crate::world::{CLASS, ClassId, FieldId, Helper, MethodId, STRING, World};
use crate::{Options, Part, Sources};

/// A block of a method.
type Site = (MethodId, Label);

pub(crate) struct Reachability {
    evaluator: Evaluator,
    /// Every method that can run.
    pub(crate) methods: BTreeMap<MethodId, MethodState>,
    /// Every class that has instances, in the order found.
    pub(crate) instantiated: Vec<ClassId>,
    fields: SecondaryMap<FieldId, FieldState>,
    classes: SecondaryMap<ClassId, ClassState>,
    selectors: FxHashMap<Selector, SelectorState>,
    constructions: FxHashMap<MethodId, Arc<Construction>>,
    /// The types whose instantiated subtypes are being listed.
    tracked: Vec<ClassId>,
    objects: EntitySet<ObjectId>,
    /// The classes that the program names as values, and so might make arrays of by reflection.
    named_classes: Vec<ClassId>,
    parts: Parts,
    /// Set if more code may join the program.
    open: Option<Openness>,
    /// Set if the program can load classes.
    pub(crate) exports: Option<Exports>,
    pub(crate) reflection: Reflection,
    /// The calls that the evaluator has tried, each with its result if it got one.
    folded: FxHashMap<(MethodId, Vec<Value>), Option<Value>>,
    /// The objects of the image that the program is seen to lock.
    locked: EntitySet<ObjectId>,
    /// The blocks to analyse again if something changes.
    watchers: FxHashMap<Topic, Vec<Site>>,
    queue: VecDeque<Site>,
    queued: FxHashSet<Site>,
    /// The block in hand, and the line within it.
    site: Site,
    line: u32,
    graph: Graph,
    problems: Vec<(Problem, MethodId, u32)>,
}

/// Something that a block's outcome can depend on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Topic {
    Result(MethodId),
    Selector(Selector),
    Field(FieldId),
    Subtypes(ClassId),
    Part(PartId),
}

pub(crate) struct MethodState {
    pub(crate) body: Arc<Body>,
    pub(crate) blocks: SecondaryMap<Label, Option<BlockState>>,
    /// `Any` if it returns nothing, and `Unreached` if it never returns.
    pub(crate) result: Fact,
    /// The virtual calls that can run it.
    selectors: Vec<Selector>,
}

#[derive(Clone, Default)]
pub(crate) struct BlockState {
    /// What the variables hold on entry.
    pub(crate) entry: Vec<Fact>,
    /// For each statement that can run, what its subject holds afterwards; `Any` if it has none. If
    /// control cannot pass it, the fact is `Unreached` and the list ends.
    pub(crate) outcomes: Vec<Fact>,
}

#[derive(Clone, Default)]
struct FieldState {
    value: Fact,
    read: bool,
    /// Whether code can change it after its object is made.
    written: bool,
    /// Whether anything can happen to it, as when the program has its offset.
    exposed: bool,
    /// Whether it needs memory even if it only ever holds one value.
    pinned: bool,
    /// Objects of the image whose value for it counts only once it is read.
    unscanned: Vec<ObjectId>,
}

#[derive(Clone, Default)]
struct ClassState {
    instantiated: bool,
    named: bool,
    /// The instantiated subtypes, if anyone has asked.
    subtypes: Option<Vec<ClassId>>,
    selectors: Vec<Selector>,
    /// What a use calls first, if the class initialises at run time.
    guard: Option<MethodId>,
}

impl Reachability {
    pub(crate) fn analyze(sources: Sources, options: Options) -> Result<Self, Error> {
        let mut world = World::new(sources, options.layout, options.platform())?;
        let [string, _] = [world.class(STRING)?, world.class(CLASS)?];
        world.border = Border::new(options.foreign.clone(), &options.architecture);
        world.loads_classes = options.loads_classes();
        if world.loads_classes && options.is_open() {
            let problem = Problem::new("a program cannot have both modules and the interpreter");
            return Err(problem.help("leave one of them out of --with").into());
        }
        world.choose_start(&options)?;
        let [entry, _] = [world.load_helper(Helper::ENTRY)?, world.load_helper(Helper::POLL)?];
        let mut reach = Self::new(Evaluator::new(world, options));
        reach.open = reach.options().is_open().then(Openness::default);
        // The compiler makes strings itself, and nothing in the bytecode initialises the entry's class.
        reach.initialize_now(string)?;
        if reach.world().platform == Platform::Board {
            reach.start_board()?;
        }
        reach.initialize_now(reach.world()[entry].class)?;
        reach.enter(entry, &vec![Fact::Any; reach.world().signature(entry)?.parameters.len()])?;
        reach.start_foreign()?;
        if reach.is_open() {
            reach.open_base()?;
        } else if reach.world().loads_classes {
            reach.prepare_for_loading()?;
        }
        if reach.has_part(Part::Modules.name()) {
            reach.prepare_for_modules()?;
        }
        reach.request_for_options()?;
        reach.solve()?;
        reach.report().map_or(Ok(()), Err)?;
        reach.check_handlers().map(|()| reach)
    }

    fn new(evaluator: Evaluator) -> Self {
        let entry = evaluator.world.helper(Helper::ENTRY);
        Self {
            evaluator,
            methods: BTreeMap::new(),
            instantiated: Vec::new(),
            fields: SecondaryMap::new(),
            classes: SecondaryMap::new(),
            selectors: FxHashMap::default(),
            constructions: FxHashMap::default(),
            tracked: Vec::new(),
            objects: EntitySet::new(),
            named_classes: Vec::new(),
            parts: Parts::default(),
            open: None,
            exports: None,
            reflection: Reflection::default(),
            folded: FxHashMap::default(),
            locked: EntitySet::new(),
            watchers: FxHashMap::default(),
            queue: VecDeque::new(),
            queued: FxHashSet::default(),
            site: (entry, Label::ENTRY),
            line: 0,
            graph: Graph::default(),
            problems: Vec::new(),
        }
    }

    fn solve(&mut self) -> Result<()> {
        loop {
            while let Some(site) = self.queue.pop_front() {
                self.queued.remove(&site);
                // What a module keeps is put down to the base's entry.
                if self.methods.contains_key(&site.0) {
                    self.site = site;
                    self.analyze_block();
                }
            }
            if !self.extend_reflection()? {
                return Ok(());
            }
        }
    }

    pub(crate) fn world(&self) -> &World {
        &self.evaluator.world
    }

    pub(crate) fn heap(&self) -> &Heap {
        &self.evaluator.heap
    }

    fn analyze_block(&mut self) {
        let (method, label) = self.site;
        let body = self.methods[&method].body.clone();
        let block = &body.blocks[label];
        let mut facts = Registers::new(&body, &self.block_state().entry, Fact::Unreached);
        let mut outcomes = Vec::with_capacity(block.statements.len());
        let mut handler_is_behind = true;
        self.note_array(None);
        for statement in &block.statements {
            self.line = statement.line;
            if let Some(handler) = block.handler.filter(|_| handler_is_behind && statement.may_throw()) {
                self.flow((method, handler), &facts.variables);
                handler_is_behind = false;
            }
            let outcome = self.transfer(statement, &facts.read(&statement.operands)).unwrap_or_else(|problem| {
                self.problems.push((problem, method, statement.line));
                Fact::Unreached
            });
            outcomes.push(outcome);
            if outcome == Fact::Unreached {
                self.block_state().outcomes = outcomes;
                return;
            }
            if let Some(subject) = statement.subject() {
                facts[subject] = outcome;
                handler_is_behind |= matches!(statement.action, Action::Move(_));
            }
        }
        self.block_state().outcomes = outcomes;
        if let Exit::Return(result) = block.exit {
            self.returns(method, result.map_or(Fact::Any, |result| facts[result]));
        }
        for &target in block.exit.targets(block.exit.tested().and_then(|tested| facts[tested].number())) {
            self.flow((method, target), &facts.variables);
        }
    }

    fn block_state(&mut self) -> &mut BlockState {
        let (method, label) = self.site;
        self.methods.get_mut(&method).and_then(|state| state.blocks[label].as_mut()).expect("the block was reached")
    }

    /// Lets control into a block, with these facts about the first variables.
    fn flow(&mut self, site: Site, variables: &[Fact]) {
        let state = self.methods.get_mut(&site.0).expect("the method was entered");
        let mut changed = state.blocks[site.1].is_none();
        let fresh = || BlockState { entry: vec![Fact::Unreached; variables.len()], outcomes: Vec::new() };
        for (known, &fact) in state.blocks[site.1].get_or_insert_with(fresh).entry.iter_mut().zip(variables) {
            changed |= known.widen(fact, &self.evaluator.heap);
        }
        if changed {
            self.enqueue(site);
        }
    }

    fn enqueue(&mut self, site: Site) {
        if self.queued.insert(site) {
            self.queue.push_back(site);
        }
    }

    /// Gives back `fact`, and has the block in hand analysed again if it can still widen.
    fn watch(&mut self, topic: Topic, fact: Fact) -> Fact {
        if fact != Fact::Any {
            let watchers = self.watchers.entry(topic).or_default();
            if watchers.last() != Some(&self.site) {
                watchers.push(self.site);
            }
        }
        fact
    }

    fn notify(&mut self, topic: Topic) {
        for site in self.watchers.remove(&topic).unwrap_or_default() {
            self.enqueue(site);
        }
    }

    /// Records that the line in hand keeps `node`.
    fn keep(&mut self, node: Node) {
        self.graph.link(Node::Method(self.site.0), node, self.line);
    }
}
