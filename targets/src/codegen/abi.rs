//! A calling convention, as data.

use cortado_ir::{DataLayout, Endian, Type};

use super::{Machine, PhysReg, RegClass, RegSet};

/// The registers of a CPU, and how its C functions use them and the stack.
#[derive(Clone, Debug)]
pub struct Abi {
    /// The registers that may be allocated.
    pub machine: Machine,
    /// The stack pointer.
    pub stack_pointer: PhysReg,
    /// The callee-saved registers, in the order that they have in a register block and in a frame.
    pub callee_saved: Vec<PhysReg>,
    /// The register that a call puts its return address in, if that is also allocated. The
    /// machine has it as callee-saved, since a function that writes it must first save it.
    pub allocated_link: Option<PhysReg>,
    /// The registers for integer arguments, in order.
    pub integer_arguments: Vec<PhysReg>,
    /// The registers for float arguments, in order.
    pub float_arguments: Vec<PhysReg>,
    /// The register for an integer result, then the one for its second word in memory order.
    pub integer_results: [PhysReg; 2],
    /// The register for a float result.
    pub float_result: PhysReg,
    /// The alignment of a 64-bit argument: on the stack, and among the integer registers.
    pub wide_alignment: u32,
    /// The alignment of the stack pointer at a call.
    pub stack_alignment: u32,
    /// The bytes at the bottom of each frame, below the outgoing arguments.
    pub linkage_bytes: u32,
    /// Where a function that makes calls keeps its return address, from its caller's stack pointer.
    pub return_address: i32,
    /// The alignment of functions and inner loops in code that is built for speed.
    pub fast_alignment: u32,
    /// The kind of relocation that fills a jump table's 32-bit entry: with an address, or with a distance from the entry.
    pub table_relocation: u32,
}

/// Where one argument is passed, or one word of an integer that is two words wide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument {
    /// In a register.
    Register(PhysReg),
    /// An `f32` in the upper half of a float register, whose lower half has an earlier argument.
    UpperHalf(PhysReg),
    /// This far above the caller's stack pointer.
    Stack(u32),
}

/// Where all the arguments of a call are passed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Arguments {
    /// A place for each argument. An integer of two words has two, the low half first.
    pub places: Vec<Argument>,
    /// How much of the caller's frame they need, with the linkage bytes.
    pub stack_bytes: u32,
}

impl Abi {
    /// The common convention: each class fills its own registers, and the rest go on the stack.
    pub fn arguments_in_order(&self, layout: DataLayout, types: &[Type]) -> Arguments {
        let word = layout.word_bytes();
        let (mut integers, mut floats) = (0_usize, self.float_arguments.iter());
        let mut stack = self.linkage_bytes;
        let mut places = Vec::with_capacity(types.len());
        for &ty in types {
            let size = layout.bytes(ty).max(word);
            let alignment = if size > word { self.wide_alignment } else { word };
            let parts = if ty.is_float() { 1 } else { size / word };
            let registers = if ty.is_float() {
                floats.next().map(std::slice::from_ref)
            } else {
                let first = integers.next_multiple_of((alignment / word) as usize);
                integers = first + parts as usize;
                self.integer_arguments.get(first..integers)
            };
            let start = places.len();
            match registers {
                Some(registers) => places.extend(registers.iter().copied().map(Argument::Register)),
                None => {
                    stack = stack.next_multiple_of(alignment);
                    places.extend((0..parts).map(|part| Argument::Stack(stack + part * word)));
                    stack += size;
                }
            }
            if layout.endian() == Endian::Big {
                places[start..].reverse();
            }
        }
        Arguments { places, stack_bytes: stack }
    }

    /// The registers of a result, the low half first.
    pub(crate) fn results(&self, layout: DataLayout, ty: Type) -> [PhysReg; 2] {
        let [first, second] = self.integer_results;
        match ty {
            Type::F32 | Type::F64 => [self.float_result; 2],
            _ if layout.bytes(ty) > layout.word_bytes() && layout.endian() == Endian::Big => [second, first],
            _ => [first, second],
        }
    }

    /// The registers that a call may change.
    pub(super) fn caller_saved(&self) -> RegSet {
        let machine = &self.machine;
        let kept = self.callee_saved.iter().copied().collect();
        (machine.registers(RegClass::Integer) | machine.registers(RegClass::Float)) - kept
    }

    /// The type that a whole register is saved as.
    pub(super) fn register_type(&self, layout: DataLayout, register: PhysReg) -> Type {
        if self.machine.registers(RegClass::Float).contains(register) { Type::F64 } else { layout.word() }
    }

    /// Each callee-saved register, with the index of its first word in a register block.
    pub(crate) fn register_block(&self, layout: DataLayout) -> impl Iterator<Item = (PhysReg, u8)> {
        self.callee_saved.iter().scan(2, move |next, &register| {
            let words = layout.bytes(self.register_type(layout, register)) / layout.word_bytes();
            Some((register, std::mem::replace(next, *next + words as u8)))
        })
    }
}
