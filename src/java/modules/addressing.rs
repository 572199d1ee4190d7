//! Gives each datum of an optimised module its place, and makes the code find it there.
//!
//! An address in the base is a constant. That of an item is loaded from the module's state, since another module may
//! have brought it. On Linux the state is at a known distance from the code. On a board the word before the image leads
//! to a word of RAM that holds its address.

use std::collections::{BTreeMap, BTreeSet};

use cortado_frontend::{Item, Linkage};

use super::file::hash;
use crate::ir::{
    Access, Alias, BinaryOp, Block, ControlFlow, Data, Dominators, Function, Inst, Loops, Module, Op, Pointer,
    Position, Storage, Symbol, Type, Value,
};

/// The words of a state that come before the addresses of the items.
const STATE_HEADER_WORDS: u32 = 5;
/// The one that holds the state's own address.
const SELF_WORD: u32 = 4;

/// The symbols that the loader's tables name, and a datum that keeps them through the optimiser.
pub(super) struct Tracked {
    root: Symbol,
    symbols: Vec<Symbol>,
}

impl Tracked {
    pub(super) fn keep(module: &mut Module, linkage: &Linkage) -> Self {
        module.symbols.values_mut().for_each(|declaration| declaration.exported = false);
        let methods = linkage.methods.iter().flat_map(|method| [method.class, method.code]);
        let targets = linkage.targets.iter().map(|target| target.0).chain(linkage.proxies.iter().copied());
        let targets = targets.chain(linkage.supplements.iter().map(|supplement| supplement.0));
        let symbols: BTreeSet<Symbol> = linkage.offered.iter().copied().chain(methods).chain(targets).collect();
        let symbols = Vec::from_iter(symbols);
        Self { root: export_pointers(module, &symbols), symbols }
    }

    /// Follows the functions that have been merged, and forgets the items that have been dropped. Gives the functions
    /// that other images may call.
    pub(super) fn update(self, module: &mut Module, linkage: &mut Linkage) -> Vec<Symbol> {
        let pointers = &module.data[&self.root].pointers;
        let now: BTreeMap<Symbol, Symbol> = self.symbols.into_iter().zip(pointers.iter().map(|it| it.target)).collect();
        linkage.methods.iter_mut().for_each(|method| method.code = now[&method.code]);
        linkage.targets.iter_mut().for_each(|target| target.0 = now[&target.0]);
        module.data.retain(|symbol, _| !linkage.in_base.contains_key(symbol));
        let in_data = module.data.values().flat_map(|data| &data.pointers).map(|pointer| pointer.target);
        let used: BTreeSet<Symbol> = module.functions.values().flat_map(Function::symbols).chain(in_data).collect();
        linkage.items.retain(|symbol, _| used.contains(symbol) || now.contains_key(symbol));
        let entries = now.values().copied().filter(|symbol| module.functions.contains_key(symbol)).collect();
        // An exported function that has been merged keeps its key, as another name for its twin.
        linkage.twins = now.into_iter().filter(|(old, new)| old != new).collect();
        module.data.remove(&self.root);
        entries
    }
}

/// Defines an exported datum that points to these symbols.
pub(super) fn export_pointers(module: &mut Module, symbols: &[Symbol]) -> Symbol {
    let (root, word) = (module.declare_data("cortado.module_roots"), module.layout.word_bytes());
    let mut data = Data::constant(vec![0; symbols.len() * word as usize], word);
    data.pointers.extend((0..).zip(symbols).map(|(index, &target)| Pointer {
        offset: index * word,
        target,
        addend: 0,
    }));
    module.data.insert(root, data);
    module.symbols[root].exported = true;
    root
}

/// What is in a module's state.
pub(super) struct Places {
    /// In the order of their table.
    pub(super) items: Vec<(Symbol, Item)>,
    /// The index of each item that another module may supply.
    pub(super) indices: BTreeMap<Symbol, u32>,
    /// The offset of each datum that is in RAM.
    pub(super) offsets: BTreeMap<Symbol, u32>,
    /// Where those start.
    pub(super) contents: u32,
    pub(super) state_bytes: u32,
    pub(super) state: Symbol,
    pub(super) image: Symbol,
}

impl Places {
    pub(super) fn assign(module: &mut Module, linkage: &mut Linkage, name: &str) -> Self {
        let digest = cortado_frontend::digest(module);
        // The table of methods names a class as an item, even one that no other module can know.
        for method in linkage.methods.iter().filter(|method| !linkage.in_base.contains_key(&method.class)) {
            let key = hash(format!("{name}/{digest}/{}", module.symbols[method.class].name).as_bytes());
            linkage.items.entry(method.class).or_insert(Item { key, version: 0 });
        }
        let mut items: Vec<(Symbol, Item)> = linkage.items.iter().map(|(&symbol, &item)| (symbol, item)).collect();
        items.sort_by_key(|(_, item)| item.key.cast_signed());
        let is_function = |symbol: &Symbol| module.functions.contains_key(symbol) || linkage.twins.contains_key(symbol);
        let indices = items.iter().map(|item| item.0).zip(0..).filter(|(symbol, _)| !is_function(symbol)).collect();

        let has_links =
            |data: &Data| data.pointers.iter().any(|pointer| !linkage.in_base.contains_key(&pointer.target));
        let mut in_ram: Vec<_> = module.data.iter().filter(|(_, data)| data.writable || has_links(data)).collect();
        // Zeros at the end take no ROM, and references that are side by side take one entry of a table.
        let is_zero = |data: &Data| data.pointers.is_empty() && data.bytes.iter().all(|&byte| byte == 0);
        in_ram.sort_by_key(|(symbol, data)| (is_zero(data), !data.alignment, linkage.references.contains_key(symbol)));
        let contents = ((STATE_HEADER_WORDS + items.len() as u32) * module.layout.word_bytes()).next_multiple_of(8);
        let (mut end, mut offsets) = (contents, BTreeMap::new());
        for (&symbol, data) in in_ram {
            offsets.insert(symbol, end.next_multiple_of(data.alignment));
            end = offsets[&symbol] + data.size;
        }
        let [state, image] = ["cortado.module_state", Linkage::IMAGE].map(|name| module.declare_data(name));
        // These stand in until the object has been made.
        module.data.extend([state, image].map(|symbol| (symbol, Data::constant(vec![0], 8))));
        Self { items, indices, offsets, contents, state_bytes: end.next_multiple_of(8), state, image }
    }

    /// Rewrites the addresses that are not at a known distance from the code.
    pub(super) fn redirect(&self, module: &mut Module, linkage: &Linkage, is_on_board: bool, for_speed: bool) {
        let (word, word_bytes) = (module.layout.word(), module.layout.word_bytes());
        // Only x86-64 can read what is near its code at no cost.
        let keeps_state = for_speed && word == Type::I32;
        let find = |op: Op| match op {
            Op::Address { symbol, offset } => {
                let in_base = || linkage.in_base.get(&symbol).map(|&address| Source::Base(address));
                let item =
                    || self.indices.get(&symbol).map(|index| Source::Item((STATE_HEADER_WORDS + index) * word_bytes));
                let in_state = || {
                    self.offsets
                        .get(&symbol)
                        .filter(|_| is_on_board || keeps_state)
                        .map(|&offset| Source::State(offset))
                };
                in_base().or_else(item).or_else(in_state).map(|source| (source, offset))
            }
            _ => None,
        };
        for function in module.functions.values_mut() {
            let insts = function.placed_insts().map(|inst| &function.insts[inst]);
            let moved = insts.filter_map(|inst| find(inst.op).map(|found| (inst.results[0], found))).collect();
            let region = if keeps_state { Region::of(function, &moved) } else { None };
            let (insts, made, state, kept_state, position) = Default::default();
            Rewriter { function, places: self, is_on_board, word, moved, insts, made, state, kept_state, position }
                .run(region);
        }
    }
}

/// The blocks that share one copy of the state's address.
struct Region {
    /// The one that forms it, which dominates the others.
    head: Block,
    members: BTreeSet<Block>,
}

impl Region {
    /// `None` if the function would form the address only once anyway.
    fn of(function: &Function, moved: &BTreeMap<Value, (Source, i32)>) -> Option<Self> {
        let flow = ControlFlow::new(function);
        let dominators = Dominators::new(&flow);
        let loops = Loops::new(&flow, &dominators);
        let needs_state = |value: &Value| moved.get(value).is_some_and(|found| !matches!(found.0, Source::Base(_)));
        let uses = |block: Block| {
            let in_insts = function.blocks[block].insts.iter().flat_map(|&inst| function.insts[inst].uses());
            in_insts.chain(function.blocks[block].terminator.uses()).filter(needs_state).count()
        };
        let warm = flow.reverse_post_order().iter().copied().filter(|&block| !function.blocks[block].cold);
        let members: BTreeSet<Block> = warm.filter(|&block| uses(block) > 0).collect();
        let first = *members.first()?;
        if members.len() == 1 && uses(first) == 1 && loops.depth(first) == 0 {
            return None;
        }
        let serves = |&head: &Block| loops.depth(head) == 0 && members.iter().all(|&it| dominators.dominates(head, it));
        let head = std::iter::successors(Some(first), |&block| dominators.parent(block)).find(serves)?;
        Some(Self { head, members })
    }
}

/// Where the code gets an address from.
#[derive(Clone, Copy)]
enum Source {
    Base(u64),
    /// The word at this offset in the state holds it.
    Item(u32),
    State(u32),
}

/// Forms each address again where it is used, as the register allocator would have. Only the state's lives across calls.
struct Rewriter<'a> {
    function: &'a mut Function,
    places: &'a Places,
    is_on_board: bool,
    word: Type,
    moved: BTreeMap<Value, (Source, i32)>,
    /// The new instructions of the block in hand.
    insts: Vec<Inst>,
    /// What has been formed since its last call.
    made: BTreeMap<Value, Value>,
    state: Option<Value>,
    /// That of the function's [`Region`], in its blocks.
    kept_state: Option<Value>,
    position: Option<Position>,
}

impl Rewriter<'_> {
    fn run(mut self, region: Option<Region>) {
        let shared = region.as_ref().map(|region| (self.form_state(), std::mem::take(&mut self.insts), region));
        for block in self.function.order.clone() {
            self.kept_state = shared.as_ref().filter(|it| it.2.members.contains(&block)).map(|it| it.0);
            self.insts.extend(shared.iter().filter(|it| it.2.head == block).flat_map(|it| &it.1));
            let mut terminator = self.function.blocks[block].terminator.clone();
            for inst in std::mem::take(&mut self.function.blocks[block].insts) {
                let mut data = self.function.insts[inst].clone();
                if data.results.first().is_some_and(|result| self.moved.contains_key(result)) {
                    continue;
                }
                self.position = data.position;
                let arguments = data.unwind.iter_mut().flat_map(|edge| &mut edge.arguments);
                data.operands.iter_mut().chain(arguments).for_each(|value| self.renew(value));
                // Nothing may follow an instruction that has an exception edge.
                if data.unwind.is_some() {
                    self.renew_all(&mut terminator);
                }
                if data.op.may_unwind() {
                    (self.made, self.state) = Default::default();
                }
                self.function.insts[inst] = data;
                self.insts.push(inst);
            }
            self.position = self.function.blocks[block].position;
            self.renew_all(&mut terminator);
            (self.made, self.state) = Default::default();
            self.function.blocks[block].terminator = terminator;
            self.function.blocks[block].insts = std::mem::take(&mut self.insts);
        }
    }

    fn renew_all(&mut self, terminator: &mut crate::ir::Terminator) {
        terminator.operand_mut().into_iter().for_each(|value| self.renew(value));
        terminator.edges_mut().iter_mut().flat_map(|edge| &mut edge.arguments).for_each(|value| self.renew(value));
    }

    fn renew(&mut self, value: &mut Value) {
        if let Some(&(source, offset)) = self.moved.get(value) {
            let made = self
                .made
                .get(value)
                .copied()
                .unwrap_or_else(|| self.form(source, offset, self.function.type_of(*value)));
            self.made.insert(std::mem::replace(value, made), made);
        }
    }

    fn form(&mut self, source: Source, offset: i32, ty: Type) -> Value {
        let address = match source {
            Source::Base(address) => self.constant(address.cast_signed() + i64::from(offset)),
            Source::Item(slot) if offset == 0 => return self.load_item(slot, ty),
            Source::Item(slot) => {
                let item = self.load_item(slot, self.word);
                self.add(item, offset)
            }
            Source::State(place) => match self.state() {
                Some(state) => self.add(state, place.cast_signed() + offset),
                None => self.address(self.places.state, place.cast_signed() + offset),
            },
        };
        if ty == Type::Ref { self.append(Op::WordToRef, &[address], ty) } else { address }
    }

    fn load_item(&mut self, slot: u32, ty: Type) -> Value {
        let (base, offset) = match self.state() {
            Some(state) => (state, slot.cast_signed()),
            None => (self.address(self.places.state, slot.cast_signed()), 0),
        };
        self.load(base, offset, ty)
    }

    /// The state's address, unless its symbol serves as well.
    fn state(&mut self) -> Option<Value> {
        if self.is_on_board && self.kept_state.or(self.state).is_none() {
            self.state = Some(self.form_state());
        }
        self.kept_state.or(self.state)
    }

    /// It comes from a load, so the code generator keeps it and does not form it again.
    fn form_state(&mut self) -> Value {
        let holder = if self.is_on_board {
            let field = self.address(self.places.image, -4);
            self.load(field, 0, self.word)
        } else {
            self.address(self.places.state, (SELF_WORD * 4).cast_signed())
        };
        self.load(holder, 0, self.word)
    }

    fn add(&mut self, address: Value, offset: i32) -> Value {
        let offset = self.constant(offset.into());
        self.append(Op::Binary(BinaryOp::Add), &[address, offset], self.word)
    }

    fn load(&mut self, base: Value, offset: i32, ty: Type) -> Value {
        self.append(Op::Load(Access::new(Storage::Whole(ty), offset, Alias::Constant)), &[base], ty)
    }

    fn address(&mut self, symbol: Symbol, offset: i32) -> Value {
        self.append(Op::Address { symbol, offset }, &[], self.word)
    }

    fn constant(&mut self, bits: i64) -> Value {
        self.append(Op::Constant(self.word.wrap(bits)), &[], self.word)
    }

    fn append(&mut self, op: Op, operands: &[Value], ty: Type) -> Value {
        let inst = self.function.create_inst(op, operands, &[ty], self.position);
        self.insts.push(inst);
        self.function.insts[inst].results[0]
    }
}
