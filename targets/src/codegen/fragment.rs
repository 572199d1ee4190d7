//! Compiles *fragments*: runs of code in another function's frame, whose values come and go in given registers.

use cortado_ir::{Function, Module, Signature, Symbol};
use cortado_regalloc::Function as _;

use super::layout::Graph;
use super::{
    Abi, Argument, Assembler, Backend, FrameLayout, Job, Machine, PhysReg, RegClass, RegSet, Work, emit, indexing,
    listing, select,
};
use crate::{CompiledFunction, Description, legalize};

/// The size to give the slot that stands for the whole frame. One that is a little smaller starts that much higher up.
pub(crate) const FRAME_SLOT_BYTES: u32 = 1 << 15;

/// The registers of a fragment.
pub(crate) struct Pins {
    /// One for each word of its parameters. Without them, it takes those as a C function does.
    pub(crate) inputs: Option<Vec<PhysReg>>,
    pub(crate) outputs: Vec<PhysReg>,
    pub(crate) keeps_inputs: bool,
    /// All that it may use, the best first.
    pub(crate) usable: Vec<PhysReg>,
    pub(crate) frame_size: u32,
    /// Where its label is, from its own start.
    pub(crate) label: i32,
}

pub(crate) enum Piece {
    Body(Signature, Box<Function>, Pins),
    /// To this distance from its own start.
    Jump(i32),
    Padding,
    /// For a frame of this size that saves only the return address.
    Prologue(u32),
    /// With the return.
    Epilogue(u32),
}

pub(crate) struct Fragment {
    pub(crate) compiled: CompiledFunction,
    /// What it needs of the bottom of the frame.
    pub(crate) frame_bytes: u32,
}

/// A back end, as far as stencils need it.
pub(crate) trait Fragments: Sync {
    fn facts(&self) -> &Description;
    fn convention(&self) -> &Abi;
    /// Those that a call with two words needs.
    fn call_registers(&self) -> RegSet;
    fn has_float_registers(&self) -> bool;
    fn code_mode(&self) -> u32;
    fn least_instruction(&self) -> u32;
    fn has_delay_slots(&self) -> bool;
    fn dwarf_register(&self, register: PhysReg) -> u16;
    /// `None` if the code would depend on anything outside itself, or need other registers.
    fn fragment(&self, piece: Piece) -> Option<Fragment>;
    /// How many instructions it has, and how many of them are branches.
    fn count(&self, fragment: &Fragment) -> (usize, usize);
}

pub(super) struct Fragmenter<'a, B> {
    pub(super) backend: &'a B,
    pub(super) job: &'a Job<'a>,
}

impl<B: Backend> Fragments for Fragmenter<'_, B> {
    fn facts(&self) -> &Description {
        self.backend.description()
    }

    fn convention(&self) -> &Abi {
        self.backend.abi()
    }

    fn call_registers(&self) -> RegSet {
        let (abi, word) = (self.convention(), self.facts().layout.word());
        let arguments = self.backend.arguments(&[word; 2]).places.into_iter();
        let arguments = arguments.filter_map(|place| if let Argument::Register(it) = place { Some(it) } else { None });
        arguments.chain(abi.integer_results).chain(abi.allocated_link).chain(B::CALL_REGISTER).collect()
    }

    fn has_float_registers(&self) -> bool {
        self.backend.capabilities().float && !self.backend.keeps_floats_in_frame()
    }

    fn code_mode(&self) -> u32 {
        self.backend.mode_bits()
    }

    fn least_instruction(&self) -> u32 {
        self.backend.code_unit()
    }

    fn has_delay_slots(&self) -> bool {
        !B::DELAY_SLOT.is_empty()
    }

    fn dwarf_register(&self, register: PhysReg) -> u16 {
        self.backend.dwarf_number(register)
    }

    fn fragment(&self, piece: Piece) -> Option<Fragment> {
        let frame = match piece {
            Piece::Body(signature, function, pins) => return self.body(signature, *function, &pins),
            Piece::Prologue(size) | Piece::Epilogue(size) => FrameLayout::of_size(self.backend, size),
            _ => FrameLayout::empty(self.backend),
        };
        let mut assembler = Assembler::new(self.backend, &frame);
        match piece {
            Piece::Jump(distance) => {
                let label = assembler.new_label();
                assembler.bind_outside(label, distance);
                assembler.jump(label);
            }
            Piece::Prologue(_) => assembler.enter_frame(),
            Piece::Epilogue(_) => {
                assembler.describe_frame(true);
                assembler.leave_frame();
                B::encode_return(&mut assembler);
                B::reorder(&mut assembler, self.job.options);
            }
            _ => {
                let mut padding = Vec::new();
                self.backend.write_padding(&mut padding, self.backend.code_unit());
                assembler.put(&padding);
            }
        }
        finish(assembler, self.job.symbol, 0)
    }

    fn count(&self, fragment: &Fragment) -> (usize, usize) {
        let instructions = listing::decode(self.backend, &fragment.compiled);
        (instructions.len(), instructions.iter().filter(|instruction| instruction.target.is_some()).count())
    }
}

impl<B: Backend> Fragmenter<'_, B> {
    fn body(&self, signature: Signature, function: Function, pins: &Pins) -> Option<Fragment> {
        let (backend, abi) = (self.backend, self.backend.abi());
        let mut module = Module::new(self.facts().layout);
        let symbol = module.declare_function("fragment", signature, Default::default());
        module.functions.insert(symbol, function);
        legalize::run(&mut module, backend.capabilities());
        // Any other is a support routine.
        let mut function = module.functions.remove(&symbol).filter(|_| module.functions.is_empty())?;

        let job = Job { module: &module, symbol, work: Work::Fragment(pins), ..*self.job };
        backend.prepare(&mut function);
        let graph = Graph::arrange(&mut function, &module.symbols, true);
        if !B::SCALED_INDEX {
            indexing::share_addresses(&mut function, &graph, module.layout, |_| Default::default());
        }
        let mut machine = select::select(backend, &job, &function, &graph, &Default::default()).ok()?;
        let calls = machine.outgoing_bytes.is_some();
        let usable: RegSet = pins.usable.iter().copied().collect();
        if !calls && (0..machine.steps.len()).any(|step| !(machine.clobbers(step) - usable).is_empty()) {
            return None;
        }
        let [integers, floats] = [RegClass::Integer, RegClass::Float].map(|class| {
            Vec::from_iter(pins.usable.iter().copied().filter(|&it| abi.machine.registers(class).contains(it)))
        });
        let registers = Machine::new(&integers, &floats, RegSet::EMPTY);
        let allocation = cortado_regalloc::allocate(&machine, &registers).ok()?;
        machine.assign_operands(&allocation, abi.stack_pointer);
        let (frame, frame_bytes) =
            FrameLayout::of_fragment(backend, &mut machine, &allocation, pins.frame_size).ok()?;

        let mut assembler = Assembler::new(backend, &frame);
        let taken = assembler.new_label();
        emit::emit_fragment(&mut assembler, &machine, &allocation, taken);
        // Only a call is sure to have no branch. Moving code round one takes knowing what is live at both ends.
        if calls {
            B::reorder(&mut assembler, job.options);
        }
        assembler.bind_outside(taken, pins.label);
        finish(assembler, symbol, frame_bytes)
    }
}

fn finish<B: Backend>(assembler: Assembler<B>, symbol: Symbol, frame_bytes: u32) -> Option<Fragment> {
    let compiled = assembler.finish(symbol).ok()?.0;
    compiled.code.relocations.is_empty().then_some(Fragment { compiled, frame_bytes })
}
