//! Gives a module that calls `cortado_trap_nulls` that routine, which has Linux report a fault at a null reference to
//! a handler, and the table from which the handler learns where to go on.

use cortado_ir::{Builder, Data, Function, Module, Pointer, Signature, Symbol, Terminator};

use crate::{CompiledFunction, Error, Options, Target};

const ROUTINE: &str = "cortado_trap_nulls";
/// A count, and then so many pairs by rising address: an access, and where its fault leads. All are words.
pub(crate) const TABLE: &str = "cortado.null_traps";

/// What Linux needs for a handler of signals on one CPU. Offsets are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Signals {
    /// The number of `rt_sigaction`.
    pub set_action: u32,
    /// The number of `rt_sigprocmask`.
    pub set_mask: u32,
    /// The number of `getpid`.
    pub get_process: u32,
    /// The number of `kill`.
    pub send: u32,
    /// The size of the kernel's `sigset_t`.
    pub set_bytes: u32,
    /// `SIG_UNBLOCK`.
    pub unblock: u32,
    /// `SA_SIGINFO`.
    pub with_context: u32,
    /// Whether an action starts with its flags, and not with its handler.
    pub flags_first: bool,
    /// Whether a handler needs [`Stub::SignalReturn`](crate::codegen::Stub::SignalReturn) to return to.
    pub needs_restorer: bool,
    /// Where a `ucontext_t` has a pointer to the registers, if it does not hold them itself.
    pub registers_pointer: Option<u32>,
    /// Where the word of the program counter is, from the start of either.
    pub program_counter: u32,
}

impl Signals {
    /// What most 32-bit CPUs have.
    pub fn usual(program_counter: u32) -> Self {
        Self {
            set_action: 174,
            set_mask: 175,
            get_process: 20,
            send: 37,
            set_bytes: 8,
            unblock: 1,
            with_context: 4,
            flags_first: false,
            needs_restorer: false,
            registers_pointer: None,
            program_counter,
        }
    }
}

/// Defines the routine if it is wanted. Gives the table, still empty, if tests are to be left to faults.
pub(crate) fn define(target: &dyn Target, module: &mut Module, options: Options) -> Result<Option<Symbol>, Error> {
    let is_called = |routine| module.functions.values().flat_map(Function::symbols).any(|symbol| symbol == routine);
    let wanted = module.find(ROUTINE).filter(|&routine| !module.functions.contains_key(&routine) && is_called(routine));
    let Some(routine) = wanted else { return Ok(None) };
    let refuse = |reason: String| Error::Function { function: ROUTINE.to_owned(), reason };
    if module.symbols[routine].signature() != Some(&Signature::default()) {
        return Err(refuse("it takes nothing and gives nothing".to_owned()));
    }
    // A table takes more room than the tests, and a debugger at `-O0` should not see faults.
    let is_for_speed = !options.for_size && !options.keep_lines && options.bare_metal.is_none();
    let Some(signals) = target.signals().filter(|_| is_for_speed) else {
        let mut builder = Builder::new(&Signature::default());
        builder.terminate(Terminator::Return(None));
        module.functions.insert(routine, builder.finish());
        return Ok(None);
    };
    let (word, table) = (module.layout.word(), module.declare_data(TABLE));
    module.data.insert(table, Data::constant(Vec::new(), 8));
    let signature = Signature::new([word; 7], Some(word));
    let system_call = module.declare_function("cortado_syscall", signature.clone(), Default::default());
    if module.symbols[system_call].signature() != Some(&signature) {
        return Err(refuse("it needs `cortado_syscall`, which is declared with another type".to_owned()));
    }
    if signals.needs_restorer {
        module.declare_function("cortado_signal_return", Signature::default(), Default::default());
    }
    module.add_text(&text(signals, module.layout.word_bytes())).map_err(|error| refuse(error.to_string()))?;
    Ok(Some(table))
}

fn text(signals: Signals, bytes: u32) -> String {
    const SA_RESTORER: u32 = 0x0400_0000;
    let (handler, flags) = if signals.flags_first { (bytes, 0) } else { (0, bytes) };
    let (restorer, its_flag) = if signals.needs_restorer { ("@cortado_signal_return", SA_RESTORER) } else { ("0", 0) };
    let registers = signals.registers_pointer.map_or("add context, 0".into(), |at| format!("load.word context+{at}"));
    let Signals { set_action, set_mask, get_process, send, set_bytes, unblock, program_counter, .. } = signals;
    let (wishes, two_words, entry_shift) = (signals.with_context | its_flag, 2 * bytes, bytes.ilog2() + 1);
    format!(
        include_str!("null_traps.cir"),
        bytes = bytes,
        two_words = two_words,
        entry_shift = entry_shift,
        handler = handler,
        flags = flags,
        wishes = wishes,
        restorer = restorer,
        registers = registers,
        program_counter = program_counter,
        set_action = set_action,
        set_mask = set_mask,
        get_process = get_process,
        send = send,
        set_bytes = set_bytes,
        unblock = unblock,
    )
}

/// Like the frame table, it relies on the linker keeping functions in order.
pub(crate) fn fill(module: &mut Module, table: Symbol, functions: &[CompiledFunction]) {
    let bytes = module.layout.word_bytes() as usize;
    let places = functions.iter().flat_map(|it| it.null_traps.iter().flatten().map(|&offset| (it.symbol, offset)));
    let pointer = |((target, place), offset): ((Symbol, u32), u32)| Pointer { offset, target, addend: place as i32 };
    let pointers: Vec<Pointer> = places.zip((bytes as u32..).step_by(bytes)).map(pointer).collect();
    let mut data = Data::constant(vec![0; (1 + pointers.len()) * bytes], 8);
    module.layout.write(&mut data.bytes[..bytes], pointers.len() as u64 / 2);
    data.pointers = pointers;
    module.data.insert(table, data);
}
