//! The reference interpreter: the meaning that passes and back ends must keep.
//!
//! Values are bits, held as [`Op::Constant`] holds them. A `ref` is an address, and objects never move.

mod memory;

use std::sync::Arc;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use smallvec::SmallVec;

pub use memory::Memory;

use crate::{
    Access, Block, Edge, Function, InstData, Module, Op, Slot, Storage, Symbol, Terminator, Test, Type, Value, evaluate,
};

/// How a call ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Completion {
    /// It returned, with the bits of its result if it has one.
    Return(Option<i64>),
    /// It unwound.
    Unwind,
}

/// Undefined behaviour, or a limit that was reached.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// The program took more steps than it was given.
    #[error("out of fuel")]
    OutOfFuel,
    /// The addresses are used up.
    #[error("out of memory")]
    OutOfMemory,
    /// An access outside every region, a write to a constant one, or a call of what is no function.
    #[error("bad address {0:#x}")]
    BadAddress(i64),
    /// An access that is not aligned to its size.
    #[error("misaligned address {0:#x}")]
    Misaligned(i64),
    /// Something else that the IR leaves undefined.
    #[error("undefined behaviour: {0}")]
    Undefined(&'static str),
    /// An external function could not go on.
    #[error("{0}")]
    External(String),
}

/// A fault, and where it happened.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("in `{function}`: {fault}")]
#[non_exhaustive]
pub struct RunError {
    /// The name of the function that was running.
    pub function: Arc<str>,
    /// What happened.
    pub fault: Fault,
}

/// Runs the functions of a module that [passes the checker](Module::check).
pub struct Interpreter<'a> {
    module: &'a Module,
    /// The module's data, and what has been allocated since.
    pub memory: Memory,
    /// The address of the thread's context. At first it is 1 KiB of zeros.
    pub context: i64,
    /// How many more instructions and terminators may run. At first, ten million.
    pub fuel: u64,
    /// Rising with the symbols.
    addresses: PrimaryMap<Symbol, i64>,
    frames: Vec<Frame<'a>>,
}

struct Frame<'a> {
    symbol: Symbol,
    function: &'a Function,
    block: Block,
    /// The index of the instruction that is running.
    index: usize,
    values: SecondaryMap<Value, i64>,
    slots: PrimaryMap<Slot, i64>,
}

type Bits = SmallVec<[i64; 4]>;

/// What the top frame asks for.
enum Transfer {
    Call(Symbol, Bits),
    Complete(Completion),
}

impl<'a> Interpreter<'a> {
    /// The stack pointer before the first call. Each frame lowers it by [`FRAME_BYTES`](Self::FRAME_BYTES).
    pub const STACK_TOP: i64 = 0x7fff_0000;
    /// See [`STACK_TOP`](Self::STACK_TOP).
    pub const FRAME_BYTES: i64 = 64;

    /// Loads the module's data. A datum with no definition has an address but no bytes.
    pub fn new(module: &'a Module) -> Result<Self, Fault> {
        let mut memory = Memory::new(module.layout);
        let place = |symbol| match module.data.get(&symbol) {
            Some(data) => memory.allocate_aligned(data.size, data.alignment.max(8)),
            None => memory.allocate(0),
        };
        let addresses: PrimaryMap<Symbol, i64> = module.symbols.keys().map(place).collect::<Result<_, _>>()?;
        for (&symbol, data) in &module.data {
            let bytes = memory.bytes_mut(addresses[symbol], data.size as usize)?;
            bytes[..data.bytes.len()].copy_from_slice(&data.bytes);
            for pointer in &data.pointers {
                let word = &mut bytes[pointer.offset as usize..][..module.layout.word_bytes() as usize];
                module.layout.write(word, (addresses[pointer.target] + i64::from(pointer.addend)) as u64);
            }
            if !data.writable {
                memory.protect(addresses[symbol]);
            }
        }
        let context = memory.allocate(1024)?;
        Ok(Self { module, memory, context, fuel: 10_000_000, addresses, frames: Vec::new() })
    }

    /// The address of a symbol.
    pub fn address(&self, symbol: Symbol) -> i64 {
        self.addresses[symbol]
    }

    /// Calls a function. `external` stands in for each one that has no definition: it gets the
    /// name, the arguments and the memory.
    pub fn call(
        &mut self,
        function: Symbol,
        arguments: &[i64],
        mut external: impl FnMut(&str, &[i64], &mut Memory) -> Result<Completion, Fault>,
    ) -> Result<Completion, RunError> {
        self.frames.clear();
        let mut transfer = Transfer::Call(function, arguments.into());
        loop {
            let next = match transfer {
                Transfer::Complete(completion) if self.frames.is_empty() => return Ok(completion),
                Transfer::Complete(completion) => self.resume(completion),
                Transfer::Call(callee, arguments) => match self.module.functions.get(&callee) {
                    Some(body) => self.enter(callee, body, &arguments),
                    None => external(&self.module.symbols[callee].name, &arguments, &mut self.memory)
                        .map(Transfer::Complete),
                },
            };
            transfer = next.map_err(|fault| {
                let running = self.frames.last().map_or(function, |frame| frame.symbol);
                RunError { function: self.module.symbols[running].name.clone(), fault }
            })?;
        }
    }

    fn frame(&mut self) -> &mut Frame<'a> {
        self.frames.last_mut().expect("a function is running")
    }

    fn enter(&mut self, symbol: Symbol, function: &'a Function, arguments: &[i64]) -> Result<Transfer, Fault> {
        let parameters = &function.blocks[function.entry()].parameters;
        require(parameters.len() == arguments.len(), "a call has the wrong number of arguments")?;
        let slots = function.slots.values().map(|slot| self.memory.allocate(slot.size)).collect::<Result<_, _>>()?;
        let values = SecondaryMap::with_capacity(function.values.len());
        self.frames.push(Frame { symbol, function, block: function.entry(), index: 0, values, slots });
        self.frame().assign(parameters, arguments);
        self.run()
    }

    fn leave(&mut self, completion: Completion) -> Transfer {
        for &address in self.frames.pop().iter().flat_map(|frame| frame.slots.values()) {
            self.memory.free(address);
        }
        Transfer::Complete(completion)
    }

    /// Goes on after the call that the top frame made.
    fn resume(&mut self, completion: Completion) -> Result<Transfer, Fault> {
        let module = self.module;
        let frame = self.frame();
        let function = frame.function;
        let inst = &function.insts[function.blocks[frame.block].insts[frame.index]];
        let attributes = inst.op.symbol().map(|callee| module.symbols[callee].attributes).unwrap_or_default();
        match completion {
            Completion::Return(result) => {
                let must_fail = matches!(inst.op, Op::Check { test, .. } if !matches!(test, Test::StackRoom(_)));
                let may_return = !attributes.no_return && !must_fail;
                require(may_return, "a function returned that must not")?;
                require(result.is_some() || inst.results.is_empty(), "a function gave no result")?;
                frame.assign(&inst.results, result.as_slice());
                frame.index += 1;
            }
            Completion::Unwind => {
                require(!attributes.leaf, "a leaf function unwound")?;
                let Some(edge) = &inst.unwind else { return Ok(self.leave(completion)) };
                frame.follow(edge);
            }
        }
        self.run()
    }

    fn run(&mut self) -> Result<Transfer, Fault> {
        let function = self.frame().function;
        loop {
            self.fuel = self.fuel.checked_sub(1).ok_or(Fault::OutOfFuel)?;
            let frame = self.frame();
            let block = &function.blocks[frame.block];
            if let Some(&inst) = block.insts.get(frame.index) {
                match self.execute(function, &function.insts[inst])? {
                    Some(call) => return Ok(call),
                    None => self.frame().index += 1,
                }
                continue;
            }
            let operand = block.terminator.operand().map(|value| frame.values[value]);
            match &block.terminator {
                Terminator::Return(_) => return Ok(self.leave(Completion::Return(operand))),
                Terminator::Unreachable => return Err(Fault::Undefined("control reached `unreachable`")),
                choice => frame.follow(&choice.edges()[choice.chosen_edge(operand.unwrap_or(0))]),
            }
        }
    }

    /// Carries out an instruction, or gives the call that it makes.
    fn execute(&mut self, function: &Function, inst: &InstData) -> Result<Option<Transfer>, Fault> {
        let word = Storage::Whole(self.module.layout.word());
        let operands = self.frame().read(&inst.operands);
        let call = |callee, arguments: &[i64]| Ok(Some(Transfer::Call(callee, arguments.into())));
        let bits = match inst.op {
            Op::Call(callee) | Op::Allocate(callee) => return call(callee, &operands),
            Op::CallIndirect => return call(self.indirect_callee(function, inst, operands[0])?, &operands[1..]),
            Op::Check { test, .. } if self.holds(test, &operands)? => 0,
            Op::Check { test, failure } => return call(failure, &operands[test.arity()..]),
            Op::Poll { limit, .. } if self.holds(Test::StackRoom(limit), &[])? => 0,
            Op::Poll { handler, .. } => return call(handler, &[]),
            Op::Assume(test) => require(self.holds(test, &operands)?, "an assumption is false").map(|()| 0)?,
            Op::Address { symbol, offset } => self.addresses[symbol] + i64::from(offset),
            Op::SlotAddress(slot) => self.frame().slots[slot],
            Op::StackPointer => self.stack_pointer(),
            Op::Interior => word.extend(operands[0].wrapping_add(operands[1])),
            Op::RefToWord | Op::WordToRef => operands[0],
            Op::Load(access) => self.memory.load(access.storage, self.locate(access, &operands))?,
            Op::Store(access) => {
                self.memory.store(access.storage, self.locate(access, &operands[1..]), operands[0]).map(|()| 0)?
            }
            Op::AssumeStored(access) => {
                let stored = self.memory.load(access.storage, self.locate(access, &operands[1..]))?;
                require(stored == access.storage.extend(operands[0]), "memory does not hold what is assumed")
                    .map(|()| 0)?
            }
            Op::Fence(_) => 0,
            Op::CompareAndSwap => {
                let storage = Storage::Whole(function.type_of(inst.results[0]));
                let old = self.memory.load(storage, operands[0])?;
                // Some CPUs write in either case, so the memory must allow it.
                self.memory.store(storage, operands[0], if old == operands[1] { operands[2] } else { old })?;
                old
            }
            Op::LoadContext(offset) => self.memory.load(word, self.in_context(offset))?,
            Op::StoreContext(offset) => self.memory.store(word, self.in_context(offset), operands[0]).map(|()| 0)?,
            Op::SetContext => {
                self.context = operands[0];
                0
            }
            Op::Constant(_)
            | Op::Unary(_)
            | Op::Binary(_)
            | Op::Compare(_)
            | Op::Select
            | Op::Convert(_)
            | Op::Pair(_) => {
                let first_type = |values: &[Value]| values.first().map_or(Type::I32, |&value| function.type_of(value));
                evaluate(inst.op, first_type(&inst.operands), first_type(&inst.results), &operands)
                    .ok_or(Fault::Undefined("an integer is divided by zero"))?
            }
        };
        self.frame().assign(&inst.results, &[bits, bits >> 32]);
        Ok(None)
    }

    fn indirect_callee(&self, function: &Function, inst: &InstData, address: i64) -> Result<Symbol, Fault> {
        let callee =
            self.addresses.binary_search_values_by_key(&address, |&known| known).or(Err(Fault::BadAddress(address)))?;
        let signature = self.module.symbols[callee].signature().ok_or(Fault::BadAddress(address))?;
        let matches = signature.fits(function, &inst.operands[1..], &inst.results);
        require(matches, "an indirect call does not match the signature of its callee").map(|()| callee)
    }

    fn holds(&self, test: Test, operands: &[i64]) -> Result<bool, Fault> {
        Ok(match test {
            Test::NotNull | Test::NotZero => operands[0] != 0,
            Test::InBounds => {
                require(operands[1] >= 0, "a length is negative")?;
                (0..operands[1]).contains(&operands[0])
            }
            Test::StackRoom(offset) => {
                let limit = self.memory.load(Storage::Whole(self.module.layout.word()), self.in_context(offset))?;
                self.stack_pointer() as u64 > limit as u64
            }
        })
    }

    fn stack_pointer(&self) -> i64 {
        Self::STACK_TOP - Self::FRAME_BYTES * self.frames.len() as i64
    }

    fn in_context(&self, offset: i32) -> i64 {
        self.context.wrapping_add(offset.into())
    }

    fn locate(&self, access: Access, address: &[i64]) -> i64 {
        let index = address.get(1).map_or(0, |index| index << access.scale);
        self.module.layout.word().wrap(address[0].wrapping_add(index).wrapping_add(access.offset.into()))
    }
}

impl Frame<'_> {
    fn read(&self, values: &[Value]) -> Bits {
        values.iter().map(|&value| self.values[value]).collect()
    }

    fn assign(&mut self, values: &[Value], bits: &[i64]) {
        for (&value, &bits) in values.iter().zip(bits) {
            self.values[value] = self.function.type_of(value).wrap(bits);
        }
    }

    fn follow(&mut self, edge: &Edge) {
        self.assign(&self.function.blocks[edge.target].parameters, &self.read(&edge.arguments));
        (self.block, self.index) = (edge.target, 0);
    }
}

fn require(holds: bool, otherwise: &'static str) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(Fault::Undefined(otherwise)) }
}
