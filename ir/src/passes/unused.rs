//! Drops the definitions that no exported symbol reaches. Their declarations stay, so symbols keep their numbers.

use cranelift_entity::EntitySet;

use crate::{Module, Symbol};

pub(super) fn run(module: &mut Module) {
    let mut reached = EntitySet::with_capacity(module.symbols.len());
    let mut pending: Vec<Symbol> = module.symbols.keys().filter(|&symbol| module.symbols[symbol].exported).collect();
    while let Some(symbol) = pending.pop() {
        if reached.insert(symbol) {
            pending.extend(module.symbols_of(symbol));
            pending
                .extend(module.data.get(&symbol).iter().flat_map(|data| &data.pointers).map(|pointer| pointer.target));
        }
    }
    module.functions.retain(|&symbol, _| reached.contains(symbol));
    module.data.retain(|&symbol, _| reached.contains(symbol));
}
