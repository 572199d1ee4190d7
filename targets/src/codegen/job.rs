//! Takes one function through the code generator.

use cortado_ir::{Function, Module, Op, Symbol};
use cranelift_entity::EntitySet;

use super::fragment::Fragmenter;
use super::layout::Graph;
use super::variables::{self, Timeline, Tracker};
use super::{
    Assembler, Backend, BareStub, BareSymbols, BulkStub, FrameLayout, Imports, Kernel, Pins, Stub, counters, emit,
    indexing, listing, loop_addresses, null_traps, schedule, select, switch, traced_slots,
};
use crate::compile::CONTEXT_READER;
use crate::{CallSite, CompiledFunction, Error, Options, stencils};

/// One function to compile. A [`Target`](crate::Target) [runs](Self::run) it with its back end.
pub struct Job<'a> {
    pub(crate) module: &'a Module,
    /// The functions that take [`Backend::private_arguments`].
    pub(crate) private: &'a EntitySet<Symbol>,
    pub(crate) imports: &'a Imports,
    /// Whether the module is too large for [direct calls](crate::Target::call_reach).
    pub(crate) far_calls: bool,
    /// The support routine that the back end has an instruction for.
    pub(crate) wide_divide: Option<Symbol>,
    pub(crate) symbol: Symbol,
    pub(crate) work: Work<'a>,
    pub(crate) options: Options,
}

#[derive(Clone, Copy)]
pub(crate) enum Work<'a> {
    Function(&'a Function),
    WithRegisters,
    ContextRegister,
    /// A stub that has no frame.
    Stub(Stub),
    Bulk(BulkStub),
    Bare(BareStub, BareSymbols),
    SyncCode,
    /// The table of stencils, as if it were code.
    Stencils,
    /// The module's function, as a part of a stencil.
    Fragment(&'a Pins),
}

impl Job<'_> {
    /// Compiles the function.
    pub fn run<B: Backend>(&self, backend: &B) -> Result<CompiledFunction, Error> {
        let compiled = match self.work {
            Work::Function(function) if let Some(kernel) = self.kernel(backend, function) => kernel,
            Work::Function(function) => self.function(backend, function.clone()),
            Work::WithRegisters => self.with_registers(backend),
            Work::ContextRegister => self.context_register(backend),
            Work::Stub(stub) => self.stub(backend, stub),
            Work::Bulk(stub) => self.bulk_stub(backend, stub),
            Work::Bare(stub, symbols) => self.bare_stub(backend, stub, &symbols),
            Work::SyncCode => self.sync_code(backend),
            Work::Stencils => self.stencils(backend),
            Work::Fragment(_) => unreachable!("a fragment is compiled as it is asked for"),
        };
        let name = &self.module.symbols[self.symbol].name;
        let mut compiled = compiled.map_err(|reason| Error::Function { function: name.to_string(), reason })?;
        compiled.listing = self.options.listing.then(|| listing::listing(backend, self.module, &compiled));
        if self.options.instructions {
            compiled.instructions = listing::decode(backend, &compiled);
        }
        Ok(compiled)
    }

    fn function<B: Backend>(&self, backend: &B, mut function: Function) -> Result<CompiledFunction, String> {
        let abi = backend.abi();
        backend.prepare(&mut function);
        self.imports.redirect(self.module, &mut function);
        traced_slots::clear_on_entry(&mut function, self.module.layout.word());
        let tables = switch::lower(&mut function, self.options.for_size);
        let graph = Graph::arrange(&mut function, &self.module.symbols, self.options.for_size);
        let for_speed = !self.options.for_size && !self.options.keep_lines;
        if !B::SCALED_INDEX {
            if for_speed {
                loop_addresses::reduce(backend, &mut function, &graph);
            }
            let addressing = |storage| if for_speed { backend.addressing(storage) } else { Default::default() };
            indexing::share_addresses(&mut function, &graph, self.module.layout, addressing);
        }
        if for_speed {
            counters::shorten_overlaps(&mut function, &graph);
            schedule::hide_latencies(backend, &mut function);
        }
        // The table has plain addresses, which would not do for a second instruction set.
        let traps_nulls = self.module.find(crate::null_traps::TABLE).is_some() && backend.mode_bits() == 0;
        if traps_nulls {
            null_traps::bring_loads_forward(&mut function, self.module);
        }
        let mut machine = select::select(backend, self, &function, &graph, &tables)?;
        if traps_nulls {
            null_traps::mark(backend, &function, self.module, &mut machine);
        }
        let tracker = Tracker::new(self, &function, &mut machine);
        let allocation = cortado_regalloc::allocate(&machine, &abi.machine).map_err(|error| error.to_string())?;
        if self.options.verify {
            cortado_regalloc::check(&machine, &abi.machine, &allocation).map_err(|error| error.to_string())?;
        }
        machine.assign_operands(&allocation, abi.stack_pointer);
        let borrowed = B::CONTEXT_REGISTER.filter(|_| self.borrows_context_register(&function));
        let frame = FrameLayout::new(backend, &machine, &allocation, borrowed)?;
        let mut assembler = Assembler::new(backend, &frame);
        assembler.timeline = tracker.as_ref().map(|_| Timeline::default());
        emit::emit(&mut assembler, &machine, &allocation, self.options);
        B::reorder(&mut assembler, self.options);
        let (mut compiled, timeline) = assembler.finish(self.symbol)?;
        if let Some((tracker, timeline)) = tracker.zip(timeline) {
            tracker.describe((backend, &frame), (machine, &allocation), &timeline, &mut compiled);
        }
        Ok(compiled)
    }

    fn kernel<B: Backend>(&self, backend: &B, function: &Function) -> Option<Result<CompiledFunction, String>> {
        let kernel = Kernel::read(self.module, self.symbol, function).filter(|_| self.options.bare_metal.is_none())?;
        let frame = FrameLayout::empty(backend);
        let mut assembler = Assembler::new(backend, &frame);
        B::encode_kernel(&mut assembler, &kernel).then(|| self.finish(assembler))
    }

    fn borrows_context_register(&self, function: &Function) -> bool {
        self.module.find(CONTEXT_READER).is_some()
            && function.placed_insts().any(|inst| function.insts[inst].op == Op::SetContext)
    }

    fn with_registers<B: Backend>(&self, backend: &B) -> Result<CompiledFunction, String> {
        let (frame, block) = FrameLayout::with_register_block(backend);
        let mut assembler = Assembler::new(backend, &frame);
        assembler.enter_frame();
        B::encode_stub(&mut assembler, Stub::WithRegisters { block });
        assembler.record_call(CallSite::default(), None);
        assembler.leave_frame();
        B::encode_return(&mut assembler);
        self.finish(assembler)
    }

    fn context_register<B: Backend>(&self, backend: &B) -> Result<CompiledFunction, String> {
        let context =
            B::CONTEXT_REGISTER.ok_or_else(|| format!("{} has no such register", backend.description().name))?;
        let frame = FrameLayout::empty(backend);
        let mut assembler = Assembler::new(backend, &frame);
        B::encode_move(&mut assembler, backend.abi().integer_results[0], context);
        B::encode_return(&mut assembler);
        self.finish(assembler)
    }

    fn stub<B: Backend>(&self, backend: &B, stub: Stub) -> Result<CompiledFunction, String> {
        let frame = FrameLayout::empty(backend);
        let mut assembler = Assembler::new(backend, &frame);
        // The others have no caller to go back to.
        if !matches!(stub, Stub::SystemCall | Stub::Clone) {
            assembler.forget_caller();
        }
        B::encode_stub(&mut assembler, stub);
        let resumed_block = (stub == Stub::Resume).then(|| variables::sole_argument(backend));
        Ok(CompiledFunction { resumed_block, ..self.finish(assembler)? })
    }

    fn bulk_stub<B: Backend>(&self, backend: &B, stub: BulkStub) -> Result<CompiledFunction, String> {
        let frame = FrameLayout::empty(backend);
        let mut assembler = Assembler::new(backend, &frame);
        if !B::encode_bulk_stub(&mut assembler, stub) {
            return Err(format!("{} has no instruction for it", backend.description().name));
        }
        self.finish(assembler)
    }

    /// Its instructions stay in their order, since they have effects that no table describes.
    fn bare_stub<B: Backend>(
        &self,
        backend: &B,
        stub: BareStub,
        symbols: &BareSymbols,
    ) -> Result<CompiledFunction, String> {
        let frame = FrameLayout::empty(backend);
        let mut assembler = Assembler::new(backend, &frame);
        if matches!(stub, BareStub::Vectors { .. } | BareStub::Reset | BareStub::TrapEntry) {
            assembler.forget_caller();
        }
        if !B::encode_bare_stub(&mut assembler, stub, symbols) {
            return Err(format!("there is no such routine for the {} on bare metal", backend.description().cpu));
        }
        Ok(assembler.finish(self.symbol)?.0)
    }

    fn sync_code<B: Backend>(&self, backend: &B) -> Result<CompiledFunction, String> {
        let frame = FrameLayout::empty(backend);
        let mut assembler = Assembler::new(backend, &frame);
        if !B::encode_code_sync(&mut assembler) {
            return Err(format!("the {} has no such routine", backend.description().cpu));
        }
        B::encode_return(&mut assembler);
        Ok(assembler.finish(self.symbol)?.0)
    }

    fn stencils<B: Backend>(&self, backend: &B) -> Result<CompiledFunction, String> {
        let frame = FrameLayout::empty(backend);
        let mut assembler = Assembler::new(backend, &frame);
        assembler.put(&stencils::table(&Fragmenter { backend, job: self })?);
        Ok(assembler.finish(self.symbol)?.0)
    }

    fn finish<B: Backend>(&self, mut assembler: Assembler<B>) -> Result<CompiledFunction, String> {
        B::reorder(&mut assembler, self.options);
        Ok(assembler.finish(self.symbol)?.0)
    }
}
