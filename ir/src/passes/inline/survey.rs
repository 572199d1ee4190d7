//! What the inliner knows of the whole module.

use cranelift_entity::SecondaryMap;

use crate::passes::attributes::is_leaf;
use crate::passes::call_graph::{CallGraph, direct_callee};
use crate::passes::size;
use crate::{Function, Inlining, Level, Module, Op, Symbol};

/// The size and the uses of each function.
pub(in crate::passes) struct Survey {
    sizes: SecondaryMap<Symbol, Option<u32>>,
    level: Level,
    /// As they were before the pass. Being exported counts as one.
    uses: SecondaryMap<Symbol, u32>,
    /// How many of those are calls by name.
    calls: SecondaryMap<Symbol, u32>,
}

impl Survey {
    pub(in crate::passes) fn new(module: &Module, level: Level) -> Self {
        let mut survey =
            Self { sizes: SecondaryMap::new(), level, uses: SecondaryMap::new(), calls: SecondaryMap::new() };
        for op in module.functions.values().flat_map(|body| body.placed_insts().map(|inst| body.insts[inst].op)) {
            if let Op::Call(callee) = op {
                survey.calls[callee] += 1;
            }
        }
        let in_code = module.functions.values().flat_map(Function::symbols);
        let in_data = module.data.values().flat_map(|data| &data.pointers).map(|pointer| pointer.target);
        let exported = module.symbols.keys().filter(|&symbol| module.symbols[symbol].exported);
        in_code.chain(in_data).chain(exported).for_each(|symbol| survey.uses[symbol] += 1);
        module.functions.keys().for_each(|&symbol| survey.measure(module, symbol));
        survey
    }

    /// Groups the functions so that each comes after those that it calls on warm paths, cycles apart.
    ///
    /// Cold calls are left out because throwing makes cycles of much of a library.
    pub(in crate::passes) fn waves(module: &Module) -> Vec<Vec<Symbol>> {
        let graph = CallGraph::new(module, |function| {
            let warm = function.order.iter().map(|&block| &function.blocks[block]).filter(|block| !block.cold);
            warm.flat_map(|block| &block.insts).filter_map(|&inst| direct_callee(function.insts[inst].op))
        });
        let mut waves: Vec<Vec<Symbol>> = Vec::new();
        let mut first_after: SecondaryMap<Symbol, usize> = SecondaryMap::new();
        for symbol in graph.post_order(module.functions.keys().copied()) {
            if module.functions.contains_key(&symbol) {
                let wave = graph.callees[symbol].iter().map(|&callee| first_after[callee]).max().unwrap_or(0);
                first_after[symbol] = wave + 1;
                waves.resize_with(waves.len().max(wave + 1), Vec::new);
                waves[wave].push(symbol);
            }
        }
        waves
    }

    /// Takes note of a function's present body.
    pub(in crate::passes) fn measure(&mut self, module: &Module, symbol: Symbol) {
        let (function, attributes) = (&module.functions[&symbol], module.symbols[symbol].attributes);
        let needs_own_frame = function.placed_insts().any(|inst| match function.insts[inst].op {
            Op::StackPointer => attributes.inlining != Inlining::Always,
            op => op == Op::Call(symbol),
        });
        // Callers rely on the promise of a leaf, which its own calls might not repeat.
        let hides_safepoints = attributes.leaf && !is_leaf(function, module);
        let may_inline = attributes.inlining != Inlining::Never && !needs_own_frame && !hides_safepoints;
        self.sizes[symbol] = may_inline.then(|| self.size_of(function));
    }

    /// In bytes if size is the aim, and otherwise in instructions.
    pub(super) fn size_of(&self, function: &Function) -> u32 {
        if self.level == Level::Size {
            size::bytes_of_body(function)
        } else {
            size::of_blocks(function, &function.order)
        }
    }

    /// How many calls a function has, if it has no other use.
    pub(super) fn only_calls(&self, symbol: Symbol) -> Option<u32> {
        Some(self.calls[symbol]).filter(|&calls| calls == self.uses[symbol])
    }

    /// The size of a function, if it may be inlined.
    pub(super) fn size(&self, symbol: Symbol) -> Option<u32> {
        self.sizes[symbol]
    }

    pub(super) fn has_one_use(&self, symbol: Symbol) -> bool {
        self.uses[symbol] == 1
    }
}
