//! Compiles a whole module.

use cortado_ir::{Data, Module, Op, Signature, Symbol, SymbolKind, Type};
use cranelift_entity::EntitySet;
use rayon::prelude::*;

use crate::codegen::{BareStub, BareSymbols, BulkStub, DETECTOR, Imports, Job, Stub, Work, declare_detection};
use crate::{CompiledFunction, Error, Target, legalize, null_traps, stencils};

const MAIN: &str = "cortado_main";
const TRAP: &str = "cortado_trap";
/// The second name is for a module that also needs the stub as a leaf.
pub(crate) const WITH_REGISTERS: [&str; 2] = ["cortado_with_registers", "cortado_save_registers"];
/// A module that declares it is entered from code that has its own use for the context's register.
pub(crate) const CONTEXT_READER: &str = "cortado_context_register";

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
    /// Make code that runs wherever it is loaded, and that needs no relocation there. It has a constant word of data
    /// for each symbol that another object defines, or may replace.
    pub position_independent: bool,
    /// Compile for one CPU with no operating system. The module must define `cortado_main` and `cortado_trap`,
    /// unless it is position-independent or [a guest](BareMetal::is_guest), and so only a part of a program.
    pub bare_metal: Option<BareMetal>,
}

/// What the code depends on of a board.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BareMetal {
    /// How many lines its interrupt controller has.
    pub interrupt_lines: u16,
    /// Other code starts the CPU and takes its traps, so the module gets no vectors.
    pub is_guest: bool,
}

/// Compiles a module that has been through the pass pipeline.
///
/// The module is first rewritten to use only what the CPU has, which may add support routines to
/// it. The result has its functions in their order, and then each [`Stub`] that it declares without
/// defining. A module that defines `cortado_main` also gets a `_start` that calls it. On bare metal it gets
/// the [`BareStub`]s, and its vectors come before its functions.
pub fn compile(target: &dyn Target, module: &mut Module, options: Options) -> Result<Vec<CompiledFunction>, Error> {
    if module.layout != target.description().layout {
        return Err(Error::WrongLayout { target: target.description().name });
    }
    let lack = Error::NoPositionIndependence { target: target.description().name };
    let relative = options.position_independent.then(|| target.position_independent().ok_or(lack)).transpose()?;
    if relative.is_some() && options.bare_metal.is_some() && module.find(MAIN).is_some() {
        let reason = "the code that starts a board needs absolute addresses".to_owned();
        return Err(Error::Function { function: MAIN.to_owned(), reason });
    }
    define_stencils(target, module, options)?;
    let target = relative.as_deref().unwrap_or(target);
    let traps = null_traps::define(target, module, options)?;
    let wide_divide = legalize::run(module, target.capabilities());
    if target.capabilities().wider_vectors && relative.is_none() && options.bare_metal.is_none() {
        declare_detection(module);
    }
    let (vectors, stubs) = match options.bare_metal {
        // It is loaded into a program that has started the board already.
        Some(_) if relative.is_some() => (None, declared_stubs(module, |_| None)),
        Some(board) => bare_stubs(module, board)?,
        None => (None, linux_stubs(module)),
    };
    let stub_symbols = || vectors.iter().chain(&stubs).map(|stub| stub.0);
    let imports = &if relative.is_some() { Imports::declare(module, stub_symbols()) } else { Imports::default() };
    let functions = compile_all(target, module, (vectors, stubs), imports, wide_divide, options)?;
    traps.into_iter().for_each(|table| null_traps::fill(module, table, &functions));
    Ok(functions)
}

fn compile_all(
    target: &dyn Target,
    module: &Module,
    (vectors, stubs): (Option<StubJob>, Vec<StubJob>),
    imports: &Imports,
    wide_divide: Option<Symbol>,
    options: Options,
) -> Result<Vec<CompiledFunction>, Error> {
    let private = &if options.standard_calls { EntitySet::new() } else { private_functions(module) };
    let functions = module.functions.iter().map(|(&symbol, function)| (symbol, Work::Function(function)));
    let works: Vec<_> = vectors.into_iter().chain(functions).chain(stubs).collect();
    let run = |far_calls| -> Result<Vec<CompiledFunction>, Error> {
        let job = |&(symbol, work)| Job { module, private, imports, far_calls, wide_divide, symbol, work, options };
        // Gathering every result first makes the error that is reported independent of timing.
        let results: Vec<_> = works.par_iter().map(|work| target.compile(&job(work))).collect();
        results.into_iter().collect()
    };
    let Some(reach) = target.call_reach().map(|reach| reach as usize) else { return run(false) };
    // With an instruction of IR for each byte, a first try would be wasted.
    if module.functions.values().map(|function| function.placed_insts().count()).sum::<usize>() < reach {
        let functions = run(false)?;
        let bytes = |function: &CompiledFunction| function.code.bytes.len() + function.code.alignment as usize;
        if functions.iter().map(bytes).sum::<usize>() < reach {
            return Ok(functions);
        }
    }
    run(true)
}

fn define_stencils(target: &dyn Target, module: &mut Module, options: Options) -> Result<(), Error> {
    if let Some(symbol) = module.find(stencils::SYMBOL).filter(|&symbol| !is_defined(module, symbol)) {
        let (private, imports, work) = (&EntitySet::new(), &Imports::default(), Work::Stencils);
        let options = Options { listing: false, instructions: false, ..options };
        let job = Job { module, private, imports, far_calls: false, wide_divide: None, symbol, work, options };
        let table = target.compile(&job)?.code.bytes;
        module.data.insert(symbol, Data::constant(table, 2));
    }
    Ok(())
}

/// The functions whose every caller is known, and so can agree on another convention than C's.
fn private_functions(module: &Module) -> EntitySet<Symbol> {
    let mut private = EntitySet::new();
    let may_differ =
        |&symbol: &Symbol| !module.symbols[symbol].exported && module.symbols[symbol].attributes.lanes == 0;
    private.extend(module.functions.keys().copied().filter(may_differ));
    let ops = module.functions.values().flat_map(|body| body.placed_insts().map(|inst| body.insts[inst].op));
    let in_code = ops.filter(|op| matches!(op, Op::Address { .. })).filter_map(Op::symbol);
    let in_data = module.data.values().flat_map(|data| &data.pointers).map(|pointer| pointer.target);
    for symbol in in_code.chain(in_data).chain(module.find(MAIN)).chain(module.find(TRAP)) {
        private.remove(symbol);
    }
    private
}

type StubJob = (Symbol, Work<'static>);

fn linux_stubs(module: &mut Module) -> Vec<StubJob> {
    let start = defined(module, MAIN).map(|main| {
        let kind = &module.symbols[main].kind;
        let gives_status = matches!(kind, SymbolKind::Function(Signature { result: Some(Type::I32), .. }));
        (export(module, "_start"), Work::Stub(Stub::Start { main, gives_status }))
    });
    let mut stubs = declared_stubs(module, |name| match name {
        "cortado_syscall" => Some(Work::Stub(Stub::SystemCall)),
        "cortado_clone" => Some(Work::Stub(Stub::Clone)),
        "cortado_signal_return" => Some(Work::Stub(Stub::SignalReturn)),
        _ => None,
    });
    stubs.extend(start.filter(|&(start, _)| !is_defined(module, start)));
    stubs
}

/// The vectors, and the other stubs.
fn bare_stubs(module: &mut Module, board: BareMetal) -> Result<(Option<StubJob>, Vec<StubJob>), Error> {
    let [main, trap] = [MAIN, TRAP].map(|name| {
        let reason = "a program for bare metal must define it".to_owned();
        let declared = board.is_guest.then(|| module.declare_function(name, Signature::default(), Default::default()));
        declared.or(defined(module, name)).ok_or(Error::Function { function: name.to_owned(), reason })
    });
    let [vectors, reset, trap_entry] =
        ["cortado_vectors", "_start", "cortado_trap_entry"].map(|name| export(module, name));
    let [stack_top, image_end] = ["cortado_ram_end", "cortado_rom_end"].map(|name| module.declare_data(name));
    let symbols = BareSymbols { main: main?, trap: trap?, vectors, reset, trap_entry, stack_top, image_end };
    let work = |stub| Work::Bare(stub, symbols);
    let mut stubs = declared_stubs(module, |name| BareStub::named(name).map(work));
    if board.is_guest {
        return Ok((None, stubs));
    }
    stubs.extend([(reset, work(BareStub::Reset)), (trap_entry, work(BareStub::TrapEntry))]);
    Ok((Some((vectors, work(BareStub::Vectors { lines: board.interrupt_lines }))), stubs))
}

/// The stubs that a module declares without defining: those of every platform, and those that `own` knows.
fn declared_stubs(module: &Module, own: impl Fn(&str) -> Option<Work<'static>>) -> Vec<StubJob> {
    let work = |name: &str| match name {
        _ if WITH_REGISTERS.contains(&name) => Some(Work::WithRegisters),
        CONTEXT_READER => Some(Work::ContextRegister),
        "cortado_sync_code" => Some(Work::SyncCode),
        "cortado_resume" => Some(Work::Stub(Stub::Resume)),
        "cortado_call_on_stack" => Some(Work::Stub(Stub::CallOnStack)),
        "cortado_fill_words" => Some(Work::Bulk(BulkStub::Fill)),
        "cortado_copy_words" => Some(Work::Bulk(BulkStub::Copy)),
        DETECTOR => Some(Work::Bulk(BulkStub::DetectVectors)),
        _ => own(name),
    };
    let undefined = module.symbols.iter().filter(|&(symbol, _)| !is_defined(module, symbol));
    undefined.filter_map(|(symbol, declared)| Some((symbol, work(&declared.name)?))).collect()
}

fn is_defined(module: &Module, symbol: Symbol) -> bool {
    module.functions.contains_key(&symbol) || module.data.contains_key(&symbol)
}

fn defined(module: &Module, function: &str) -> Option<Symbol> {
    module.find(function).filter(|symbol| module.functions.contains_key(symbol))
}

fn export(module: &mut Module, function: &str) -> Symbol {
    let symbol = module.declare_function(function, Signature::default(), Default::default());
    module.symbols[symbol].exported = true;
    symbol
}
