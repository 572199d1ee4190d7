//! From what holds a source variable in the IR to the registers or memory that a debugger must read.

use cortado_ir::{
    Conversion, DataLayout, Definition, Endian, Function, Holder, Location, Op, PairOp, Place, Type, Value,
};

use super::Disturbance;
use super::contents::{Cell, Contents};
use crate::codegen::machine::{Contents as Kind, MachineFunction};
use crate::codegen::selector::{own_register, virtual_register};
use crate::codegen::{Argument, Backend, FrameLayout, PhysReg, Reg, RegClass, VirtualReg};

/// What the arguments are in when the function is called, whether or not it needs them.
pub(super) fn arguments<B: Backend>(
    backend: &B,
    function: &Function,
    is_private: bool,
    machine: &mut MachineFunction<B>,
) -> Contents {
    let parameters = &function.blocks[function.entry()].parameters;
    let types: Vec<Type> = parameters.iter().map(|&parameter| function.type_of(parameter)).collect();
    let mut names = Vec::new();
    for (&parameter, &ty) in parameters.iter().zip(&types) {
        if ty == Type::I64 && backend.description().layout.word() == Type::I32 {
            let fresh = || [(); 2].map(|()| Reg::Virtual(machine.registers.push(Kind::Integer)));
            names.extend(machine.halves.entry(parameter).or_insert_with(fresh).map(virtual_register));
        } else {
            names.push(own_register(parameter));
        }
    }
    let mut contents = Contents::default();
    let assignment = if is_private { backend.private_arguments(&types) } else { backend.arguments(&types) };
    for (name, place) in names.into_iter().zip(assignment.places) {
        match place {
            Argument::Register(register) => contents.add(name, Cell::Register(register)),
            Argument::Stack(offset) => contents.add(name, Cell::Argument(offset)),
            Argument::UpperHalf(_) => {}
        }
    }
    contents
}

/// Finds values at one point of the code.
pub(super) struct Locator<'a, B: Backend> {
    pub(super) backend: &'a B,
    pub(super) function: &'a Function,
    pub(super) machine: &'a MachineFunction<B>,
    pub(super) frame: &'a FrameLayout,
    pub(super) contents: &'a Contents,
    pub(super) disturbance: Disturbance,
}

impl<B: Backend> Locator<'_, B> {
    pub(super) fn locate(&self, holder: Holder) -> Option<Location> {
        match self.function.simplest_holder(holder) {
            Holder::Bits(bits) => Some(Location::Whole(Place::Bits(bits))),
            Holder::Address(symbol, offset) => Some(Location::Address(symbol, offset)),
            Holder::Slot(slot) => {
                Some(Location::Home(self.in_frame(self.frame.slot(slot), self.function.slots[slot].size)))
            }
            Holder::Value(value) => {
                self.whole(own_register(value), self.function.type_of(value)).or_else(|| self.in_parts(value))
            }
            _ => None,
        }
    }

    /// Finds a value that legalisation or the calling convention has made of others.
    fn in_parts(&self, value: Value) -> Option<Location> {
        let is_argument = |x: Value| self.function.values[x].definition == Definition::Parameter(self.function.entry());
        let [low, high] = match self.function.defining_inst(value).map(|inst| (inst.op, &inst.operands[..])) {
            Some((Op::Pair(PairOp::Join), &[low, high])) => [low, high].map(|half| self.half(half)),
            Some((Op::Convert(Conversion::Bitcast), &[x]))
                if is_argument(x) && self.function.type_of(x).is_integer() =>
            {
                return self.locate(Holder::Value(x));
            }
            _ => [0, 1].map(|index| self.half_of(value, index)),
        };
        Some(Location::Halves(if self.is_big_endian() { [high?, low?] } else { [low?, high?] }))
    }

    fn half(&self, half: Value) -> Option<Place> {
        match (self.function.defining_inst(half), self.locate(Holder::Value(half))) {
            (_, Some(Location::Whole(place))) => Some(place),
            (Some(inst), _) if inst.op == Op::Pair(PairOp::Split) => {
                self.half_of(inst.operands[0], usize::from(inst.results[1] == half))
            }
            _ => None,
        }
    }

    /// The low or the high half of an argument or a call's result.
    fn half_of(&self, whole: Value, index: usize) -> Option<Place> {
        match self.whole(virtual_register(self.machine.halves.get(&whole)?[index]), Type::I32)? {
            Location::Whole(place) => Some(place),
            _ => None,
        }
    }

    fn whole(&self, name: VirtualReg, ty: Type) -> Option<Location> {
        let layout = self.layout();
        let mut cells = self.contents.cells(self.machine.original(name)).rev();
        cells.find_map(|cell| match cell {
            Cell::Register(register) if self.disturbance.registers.contains(register) => None,
            Cell::Register(register) => Some(self.in_register(register, ty)),
            Cell::Spill(_) if self.disturbance.memory || (ty == Type::F32 && B::WIDENS_SINGLES) => None,
            Cell::Spill(slot) => {
                let bytes = if ty.is_float() { 8 } else { layout.word_bytes() };
                Some(Location::Whole(self.in_frame(self.frame.spill(slot), bytes)))
            }
            Cell::Argument(offset) => Some(Location::Whole(self.in_frame(self.frame.size + offset, layout.bytes(ty)))),
        })
    }

    fn in_register(&self, register: PhysReg, ty: Type) -> Location {
        if let Some(offset) = self.frame.home(register) {
            return Location::Whole(self.in_frame(offset, self.layout().bytes(ty)));
        }
        let first = Place::Register(self.backend.dwarf_number(register));
        let is_float = self.backend.abi().machine.registers(RegClass::Float).contains(register);
        match self.backend.dwarf_number_of_second_word(register).filter(|_| is_float).map(Place::Register) {
            Some(second) if ty == Type::F64 => Location::Halves([first, second]),
            Some(second) if self.is_big_endian() => Location::Whole(second),
            _ => Location::Whole(first),
        }
    }

    fn in_frame(&self, above_stack_pointer: u32, bytes: u32) -> Place {
        Place::Frame { offset: above_stack_pointer.wrapping_sub(self.frame.size).cast_signed(), bytes }
    }

    fn layout(&self) -> DataLayout {
        self.backend.description().layout
    }

    fn is_big_endian(&self) -> bool {
        self.layout().endian() == Endian::Big
    }
}
