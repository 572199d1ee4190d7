//! Lets position-independent code reach what is not at a known distance from it.
//!
//! Each such address gets a constant word in the module's data, which the loader fills. Code loads the word, and calls
//! through it. So a back end needs no global offset table and no procedure linkage table.
//!
//! Another object may stand in for an exported symbol, as an executable does when it copies a library's datum. So the
//! address of one comes from a word too. Calls of an exported function stay within the module.

use cortado_ir::{Access, Alias, Data, Function, Module, Op, Pointer, Storage, Symbol, Type, Value};
use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;

use crate::frame_table;

#[derive(Default)]
pub(crate) struct Imports {
    /// What the module defines, or is about to.
    own: EntitySet<Symbol>,
    /// The word for each symbol and offset.
    words: FxHashMap<(Symbol, i32), Symbol>,
    /// What each word points into.
    targets: FxHashMap<Symbol, Symbol>,
}

impl Imports {
    /// Adds the words that the module's functions need.
    pub(crate) fn declare(module: &mut Module, stubs: impl Iterator<Item = Symbol>) -> Self {
        let mut this = Self::default();
        let defined = module.functions.keys().chain(module.data.keys()).copied();
        this.own.extend(defined.chain(stubs).chain(frame_table::wanted_symbol(module)));
        let ops = module.functions.values().flat_map(|body| body.placed_insts().map(|inst| body.insts[inst].op));
        for (target, addend) in ops.filter_map(|op| this.needed_by(module, op)).collect::<Vec<_>>() {
            this.words.entry((target, addend)).or_insert_with(|| {
                let mut name = format!("{}.address", module.symbols[target].name);
                while module.find(&name).is_some() {
                    name.push('_');
                }
                let (word, bytes) = (module.declare_data(&name), module.layout.word_bytes());
                let mut data = Data::constant(vec![0; bytes as usize], bytes);
                data.pointers.push(Pointer { offset: 0, target, addend });
                module.data.insert(word, data);
                this.targets.insert(word, target);
                word
            });
        }
        this
    }

    fn needed_by(&self, module: &Module, op: Op) -> Option<(Symbol, i32)> {
        match op {
            Op::Call(symbol) if !self.own.contains(symbol) => Some((symbol, 0)),
            Op::Address { symbol, offset } if !self.own.contains(symbol) || module.symbols[symbol].exported => {
                Some((symbol, offset))
            }
            _ => None,
        }
    }

    /// Makes a function use the words.
    pub(super) fn redirect(&self, module: &Module, function: &mut Function) {
        if self.words.is_empty() {
            return;
        }
        let load = |ty: Type| Op::Load(Access::new(Storage::Whole(ty), 0, Alias::Constant));
        let word = module.layout.word();
        for block in function.order.clone() {
            for inst in std::mem::take(&mut function.blocks[block].insts) {
                let (op, position) = (function.insts[inst].op, function.insts[inst].position);
                if let Some(needed) = self.needed_by(module, op) {
                    let mut append = |op, operands: &[Value]| {
                        let added = function.create_inst(op, operands, &[word], position);
                        function.blocks[block].insts.push(added);
                        function.insts[added].results[0]
                    };
                    let place = append(Op::Address { symbol: self.words[&needed], offset: 0 }, &[]);
                    let (op, first) = match op {
                        Op::Call(_) => (Op::CallIndirect, append(load(word), &[place])),
                        _ => (load(function.type_of(function.insts[inst].results[0])), place),
                    };
                    function.insts[inst].op = op;
                    function.insts[inst].operands.insert(0, first);
                }
                function.blocks[block].insts.push(inst);
            }
        }
    }

    /// The import that a call through `address` goes to. What it promises still holds.
    pub(super) fn callee(&self, function: &Function, address: Value) -> Option<Symbol> {
        let load = function.defining_inst(address).filter(|inst| matches!(inst.op, Op::Load(_)))?;
        self.targets.get(&function.defining_inst(load.operands[0])?.op.symbol()?).copied()
    }
}
