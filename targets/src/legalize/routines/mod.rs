//! The support routines: portable IR for operations that are too long to expand in place.
//!
//! The files make up one library of leaf functions. A module gets those that it calls, and their callees.

use std::sync::OnceLock;

use cortado_ir::{DataLayout, Endian, Inlining, Level, Module, Op, Options, Symbol, run_passes};
use rustc_hash::FxHashMap;

const TEXT: &str = concat!(
    include_str!("divide_i32.cir"),
    include_str!("divide_i64.cir"),
    include_str!("float_remainder.cir"),
    include_str!("float_to_int.cir"),
    include_str!("square_root.cir"),
    include_str!("soft_float/add.cir"),
    include_str!("soft_float/compare.cir"),
    include_str!("soft_float/convert.cir"),
    include_str!("soft_float/divide.cir"),
    include_str!("soft_float/multiply.cir"),
    include_str!("soft_float/round.cir"),
    include_str!("soft_float/square_root.cir"),
    include_str!("soft_float/unusual.cir"),
);

const WIDE_DIVIDE: &str = "divide_wide";

/// Nothing waits for another thread to make the library, because the passes may need the waiting thread.
fn library(has_wide_divide: bool) -> &'static Module {
    static LIBRARIES: [OnceLock<Module>; 2] = [const { OnceLock::new() }; 2];
    let cell = &LIBRARIES[usize::from(has_wide_divide)];
    cell.get().unwrap_or_else(|| {
        let library = parse(has_wide_divide);
        cell.get_or_init(|| library)
    })
}

/// No routine has a word or touches memory, so one layout serves for all.
fn parse(has_wide_divide: bool) -> Module {
    let mut library = Module::parse(TEXT, DataLayout::bits32(Endian::Little)).expect("the routines are well formed");
    if let Some(routine) = library.find(WIDE_DIVIDE).filter(|_| has_wide_divide) {
        library.symbols[routine].attributes.inlining = Inlining::Never;
    }
    run_passes(&mut library, &["inline-allocators", "simplify-cfg"], &Options::new(Level::Speed)).expect("they exist");
    library
}

/// The routines that one module has been given, by their symbols in the library.
pub(super) struct Routines {
    has_wide_divide: bool,
    imported: FxHashMap<Symbol, Symbol>,
}

impl Routines {
    pub(super) fn new(has_wide_divide: bool) -> Self {
        Self { has_wide_divide, imported: FxHashMap::default() }
    }

    /// The routine whose calls the back end replaces by an instruction, if the module has it.
    pub(super) fn wide_divide(&self) -> Option<Symbol> {
        let (_, &symbol) = self.imported.iter().find(|entry| Some(*entry.0) == self.library().find(WIDE_DIVIDE))?;
        Some(symbol)
    }

    fn library(&self) -> &'static Module {
        library(self.has_wide_divide)
    }

    pub(super) fn symbol(&mut self, name: &str, module: &mut Module) -> Symbol {
        self.import(self.library().find(name).expect("the library has the routine"), module)
    }

    fn import(&mut self, routine: Symbol, module: &mut Module) -> Symbol {
        if let Some(&symbol) = self.imported.get(&routine) {
            return symbol;
        }
        let declaration = &self.library().symbols[routine];
        let mut name = format!("cortado.{}", declaration.name);
        while module.find(&name).is_some() {
            name.push('_');
        }
        let signature = declaration.signature().expect("a routine is a function").clone();
        let symbol = module.declare_function(&name, signature, declaration.attributes);
        self.imported.insert(routine, symbol);
        let mut function = self.library().functions[&routine].clone();
        for inst in function.placed_insts().collect::<Vec<_>>() {
            if let Op::Call(callee) = &mut function.insts[inst].op {
                *callee = self.import(*callee, module);
            }
        }
        module.functions.insert(symbol, function);
        symbol
    }
}
