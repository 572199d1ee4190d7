//! Lets one function stand for others that have the same body.
//!
//! Keeps: what a stack trace shows, since the instructions that may unwind must agree in all but their artificial
//! origins. A function whose address is taken keeps that to itself unless it is `mergeable`. So does one that
//! is `never_inline`, since that is where debuggers stop.

use std::collections::hash_map::Entry;
use std::hash::BuildHasher;

use cranelift_entity::{EntitySet, SecondaryMap};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::{
    Access, Alias, Block, Edge, Function, Inlining, Module, Op, Origin, Symbol, Terminator, Type, Value, Watermark,
};

/// A piece of a function's description, in which blocks, values and alias classes are numbered as they come.
#[derive(PartialEq, Eq, Hash)]
enum Token {
    Number(u32),
    Type(Option<Type>),
    Op(Op),
    Frame(Origin, u32),
    Watermark(Watermark),
    Block,
    Edge,
    End(std::mem::Discriminant<Terminator>),
}

pub(super) fn run(module: &mut Module) {
    // Callers become equal once their callees are.
    while merge_once(module) {}
}

fn merge_once(module: &mut Module) -> bool {
    let fixed = fixed_addresses(module);
    let candidates = module.functions.par_iter().filter(|(symbol, _)| !fixed.contains(**symbol));
    let hashes: Vec<(u64, Symbol)> =
        candidates.map(|(&symbol, _)| (FxBuildHasher.hash_one(describe(module, symbol)), symbol)).collect();
    let (mut firsts, mut twins) = (FxHashMap::default(), FxHashMap::default());
    for (hash, symbol) in hashes {
        match firsts.entry(hash) {
            Entry::Vacant(entry) => drop(entry.insert(symbol)),
            Entry::Occupied(first) if describe(module, *first.get()) == describe(module, symbol) => {
                twins.insert(symbol, *first.get());
            }
            Entry::Occupied(_) => {}
        }
    }
    module.functions.retain(|symbol, _| !twins.contains_key(symbol));
    let in_code = module.functions.values_mut().flat_map(|body| body.insts.values_mut());
    let in_data = module.data.values_mut().flat_map(|data| &mut data.pointers).map(|pointer| &mut pointer.target);
    for symbol in in_code.filter_map(|inst| inst.op.symbol_mut()).chain(in_data) {
        *symbol = twins.get(symbol).copied().unwrap_or(*symbol);
    }
    !twins.is_empty()
}

/// The symbols that need an address of their own.
fn fixed_addresses(module: &Module) -> EntitySet<Symbol> {
    let ops = module.functions.values().flat_map(|body| body.placed_insts().map(|inst| body.insts[inst].op));
    let in_code = ops.filter(|op| matches!(op, Op::Address { .. })).filter_map(Op::symbol);
    let in_data = module.data.values().flat_map(|data| &data.pointers).map(|pointer| pointer.target);
    let mut fixed = EntitySet::new();
    fixed.extend(in_code.chain(in_data).filter(|&symbol| !module.symbols[symbol].attributes.mergeable));
    for (symbol, declared) in &module.symbols {
        fixed.extend((declared.exported || declared.attributes.inlining == Inlining::Never).then_some(symbol));
        fixed.extend(declared.attributes.watermark.map(|watermark| watermark.handler));
    }
    fixed
}

fn describe(module: &Module, symbol: Symbol) -> Vec<Token> {
    let (function, declared) = (&module.functions[&symbol], &module.symbols[symbol]);
    let mut describer = Describer::new(function);
    let promises = [declared.attributes.leaf, declared.attributes.no_return, declared.attributes.mergeable];
    describer.tokens.extend(promises.map(|promise| Token::Number(promise.into())));
    describer.tokens.extend(declared.attributes.watermark.map(Token::Watermark));
    describer.tokens.push(Token::Type(declared.signature().and_then(|signature| signature.result)));
    let slots = function.slots.values().flat_map(|slot| [slot.size, slot.alignment, slot.traced.into()]);
    describer.tokens.extend(slots.map(Token::Number));
    function.order.iter().for_each(|&block| describer.block(module, block));
    describer.tokens
}

struct Describer<'a> {
    function: &'a Function,
    blocks: SecondaryMap<Block, u32>,
    values: SecondaryMap<Value, u32>,
    classes: FxHashMap<u32, u32>,
    tokens: Vec<Token>,
}

impl<'a> Describer<'a> {
    fn new(function: &'a Function) -> Self {
        let (mut blocks, mut values) = (SecondaryMap::new(), SecondaryMap::new());
        function.order.iter().zip(0..).for_each(|(&block, number)| blocks[block] = number);
        let defined = function.order.iter().flat_map(|&block| function.definitions(block));
        defined.zip(0..).for_each(|(value, number)| values[value] = number);
        Self { function, blocks, values, classes: FxHashMap::default(), tokens: Vec::new() }
    }

    fn block(&mut self, module: &Module, block: Block) {
        let (function, data) = (self.function, &self.function.blocks[block]);
        self.tokens.push(Token::Block);
        self.types(&data.parameters);
        for inst in data.insts.iter().map(|&inst| &function.insts[inst]) {
            let op = match inst.op {
                Op::Load(access) => Op::Load(self.renumbered(access)),
                Op::Store(access) => Op::Store(self.renumbered(access)),
                op => op,
            };
            self.tokens.push(Token::Op(op));
            self.uses(&inst.operands);
            self.types(&inst.results);
            let is_leaf = matches!(op, Op::Call(callee) if module.symbols[callee].attributes.leaf);
            let is_seen = (op.may_unwind() || matches!(op, Op::Poll { .. })) && !is_leaf;
            let chain = inst.position.filter(|_| is_seen).into_iter().flat_map(|at| function.positions.chain(at));
            let shown = chain.filter(|at| !module.origins[at.origin].artificial);
            self.tokens.extend(shown.map(|at| Token::Frame(at.origin, at.line)));
            inst.unwind.iter().for_each(|edge| self.edge(edge));
        }
        self.tokens.push(Token::End(std::mem::discriminant(&data.terminator)));
        self.uses(data.terminator.operand().as_slice());
        if let Terminator::Switch { keys, .. } = &data.terminator {
            self.tokens.extend(keys.iter().map(|key| Token::Number(key.cast_unsigned())));
        }
        data.terminator.edges().iter().for_each(|edge| self.edge(edge));
    }

    fn renumbered(&mut self, access: Access) -> Access {
        let Alias::Class(class) = access.alias else { return access };
        let fresh = self.classes.len() as u32;
        Access { alias: Alias::Class(*self.classes.entry(class).or_insert(fresh)), ..access }
    }

    fn edge(&mut self, edge: &Edge) {
        self.tokens.extend([Token::Edge, Token::Number(self.blocks[edge.target])]);
        self.uses(&edge.arguments);
    }

    fn uses(&mut self, values: &[Value]) {
        self.tokens.extend(values.iter().map(|&value| Token::Number(self.values[value])));
    }

    fn types(&mut self, values: &[Value]) {
        self.tokens.extend(values.iter().map(|&value| Token::Type(Some(self.function.type_of(value)))));
    }
}
