//! Compiles a whole module.

use cortado_ir::{Module, Op, Signature, Symbol, SymbolKind, Type};
use cranelift_entity::EntitySet;
use rayon::prelude::*;

use crate::codegen::{BulkStub, Job, Stub, Work};
use crate::{CompiledFunction, Error, Target, legalize};

const MAIN: &str = "cortado_main";

/// How to generate code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Prefer small code to fast code.
    pub for_size: bool,
    /// Move no instruction out of its source line, so that a debugger stops where the source says.
    pub keep_lines: bool,
    /// Give even private functions the C calling convention, so that a debugger can call them.
    pub standard_calls: bool,
    /// Fill in [`CompiledFunction::listing`].
    pub listing: bool,
    /// Fill in [`CompiledFunction::instructions`].
    pub instructions: bool,
    /// Prove each function's register allocation right.
    pub verify: bool,
}

/// Compiles a module that has been through the pass pipeline.
///
/// The module is first rewritten to use only what the CPU has, which may add support routines to
/// it. The result has its functions in their order, and then each [`Stub`] that it declares without
/// defining. A module that defines `cortado_main` also gets a `_start` that calls it.
pub fn compile(target: &dyn Target, module: &mut Module, options: Options) -> Result<Vec<CompiledFunction>, Error> {
    if module.layout != target.description().layout {
        return Err(Error::WrongLayout { target: target.description().name });
    }
    let wide_divide = legalize::run(module, target.capabilities());
    let stubs = stubs(module);
    let module = &*module;
    let private = &if options.standard_calls { EntitySet::new() } else { private_functions(module) };
    let functions = module.functions.iter().map(|(&symbol, function)| (symbol, Work::Function(function)));
    let jobs: Vec<Job> = functions
        .chain(stubs)
        .map(|(symbol, work)| Job { module, private, wide_divide, symbol, work, options })
        .collect();
    // Gathering every result first makes the error that is reported independent of timing.
    let results: Vec<_> = jobs.par_iter().map(|job| target.compile(job)).collect();
    results.into_iter().collect()
}

/// The functions whose every caller is known, and so can agree on another convention than C's.
fn private_functions(module: &Module) -> EntitySet<Symbol> {
    let mut private = EntitySet::new();
    private.extend(module.functions.keys().copied().filter(|&symbol| !module.symbols[symbol].exported));
    let ops = module.functions.values().flat_map(|body| body.placed_insts().map(|inst| body.insts[inst].op));
    let in_code = ops.filter(|op| matches!(op, Op::Address { .. })).filter_map(Op::symbol);
    let in_data = module.data.values().flat_map(|data| &data.pointers).map(|pointer| pointer.target);
    for symbol in in_code.chain(in_data).chain(module.find(MAIN)) {
        private.remove(symbol);
    }
    private
}

fn stubs(module: &mut Module) -> Vec<(Symbol, Work<'static>)> {
    let mut offered = vec![
        ("cortado_with_registers", Work::WithRegisters),
        ("cortado_resume", Work::Stub(Stub::Resume)),
        ("cortado_call_on_stack", Work::Stub(Stub::CallOnStack)),
        ("cortado_syscall", Work::Stub(Stub::SystemCall)),
        ("cortado_clone", Work::Stub(Stub::Clone)),
        ("cortado_signal_return", Work::Stub(Stub::SignalReturn)),
        ("cortado_fill_words", Work::Bulk(BulkStub::Fill)),
        ("cortado_copy_words", Work::Bulk(BulkStub::Copy)),
    ];
    if let Some(main) = module.find(MAIN).filter(|main| module.functions.contains_key(main)) {
        let kind = &module.symbols[main].kind;
        let gives_status = matches!(kind, SymbolKind::Function(Signature { result: Some(Type::I32), .. }));
        let start = module.declare_function("_start", Signature::default(), Default::default());
        module.symbols[start].exported = true;
        offered.push(("_start", Work::Stub(Stub::Start { main, gives_status })));
    }
    let declared = offered.into_iter().filter_map(|(name, work)| Some((module.find(name)?, work)));
    declared.filter(|(symbol, _)| !module.functions.contains_key(symbol) && !module.data.contains_key(symbol)).collect()
}
