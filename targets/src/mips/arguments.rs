//! Where o32 passes arguments (System V ABI, MIPS supplement, "Argument Passing").
//!
//! They are laid out as a structure at the bottom of the caller's frame, and its first four words
//! travel in `a0` to `a3` instead. Only the first two may travel in float registers, and only if no
//! integer comes before them.

use cortado_ir::{Conversion, Endian, Function, Op, PairOp, Rewriter, Substitution, Type, Value};

use super::Mips;
use crate::codegen::{Argument, Arguments};

/// The bytes that every caller keeps for the four argument registers.
pub(super) const HOME_BYTES: u32 = 16;

impl Mips {
    /// The offset of each argument in the structure, and whether it has a float register.
    fn structure(&self, types: &[Type]) -> impl Iterator<Item = (u32, bool)> {
        let leading = types.iter().take(self.abi.float_arguments.len()).take_while(|ty| ty.is_float()).count();
        types.iter().enumerate().scan(0_u32, move |end, (index, &ty)| {
            let size = self.description.layout.bytes(ty);
            *end = end.next_multiple_of(size) + size;
            Some((*end - size, index < leading))
        })
    }

    /// The places of arguments that [`pass_floats_as_integers`](Self::pass_floats_as_integers) has seen to.
    pub(super) fn place_arguments(&self, types: &[Type]) -> Arguments {
        let layout = self.description.layout;
        let mut arguments = Arguments { places: Vec::new(), stack_bytes: HOME_BYTES };
        for (index, (&ty, (offset, is_leading))) in types.iter().zip(self.structure(types)).enumerate() {
            let place = |offset: u32| match self.abi.integer_arguments.get(offset as usize / 4) {
                _ if is_leading => Argument::Register(self.abi.float_arguments[index]),
                Some(&register) => Argument::Register(register),
                None => Argument::Stack(offset),
            };
            let parts: &[u32] = match (ty, layout.endian()) {
                (Type::I64, Endian::Little) => &[0, 4],
                (Type::I64, Endian::Big) => &[4, 0],
                _ => &[0],
            };
            arguments.places.extend(parts.iter().map(|part| place(offset + part)));
            arguments.stack_bytes = arguments.stack_bytes.max(offset + layout.bytes(ty));
        }
        arguments
    }

    /// Makes integers of the float parameters and arguments that travel in general registers.
    pub(super) fn pass_floats_as_integers(&self, function: &mut Function) {
        let calls = |op| matches!(op, Op::Call(_) | Op::CallIndirect);
        let first_argument = |op| usize::from(op == Op::CallIndirect);
        let needs_change = function
            .placed_insts()
            .map(|inst| &function.insts[inst])
            .any(|inst| calls(inst.op) && !self.strays(function, &inst.operands[first_argument(inst.op)..]).is_empty());
        if needs_change {
            function.rewrite(|rewriter, inst| {
                let op = Some(rewriter.function.insts[inst].op).filter(|&op| calls(op))?;
                let mut operands = rewriter.function.insts[inst].operands.clone();
                let arguments = &mut operands[first_argument(op)..];
                for index in self.strays(rewriter.function, arguments) {
                    arguments[index] = reinterpret(rewriter, arguments[index]);
                }
                rewriter.function.insts[inst].operands = operands;
                None
            });
        }

        let entry = function.entry();
        let strays = self.strays(function, &function.blocks[entry].parameters);
        if strays.is_empty() {
            return;
        }
        let mut substitution = Substitution::default();
        let body = std::mem::take(&mut function.blocks[entry].insts);
        for index in strays {
            let float = function.blocks[entry].parameters[index];
            let bits = function.add_parameter(entry, counterpart(function.type_of(float)));
            function.blocks[entry].parameters.swap_remove(index);
            substitution.insert(float, reinterpret(&mut Rewriter::at_end(function, entry, None), bits));
        }
        function.blocks[entry].insts.extend(body);
        substitution.apply(function);
    }

    /// The indices of the floats among `arguments` that travel in general registers.
    fn strays(&self, function: &Function, arguments: &[Value]) -> Vec<usize> {
        let types: smallvec::SmallVec<[Type; 4]> = arguments.iter().take(4).map(|&x| function.type_of(x)).collect();
        let is_stray = |&(index, (offset, is_leading)): &(usize, (u32, bool))| {
            types[index].is_float() && offset < HOME_BYTES && !is_leading
        };
        self.structure(&types).enumerate().filter(is_stray).map(|(index, _)| index).collect()
    }
}

/// The type of the same width in the other class of register.
fn counterpart(ty: Type) -> Type {
    match ty {
        Type::F32 => Type::I32,
        Type::F64 => Type::I64,
        Type::I64 => Type::F64,
        _ => Type::F32,
    }
}

/// The same bits, in the other class of register.
fn reinterpret(rewriter: &mut Rewriter, value: Value) -> Value {
    let ty = counterpart(rewriter.function.type_of(value));
    match (rewriter.function.constant(value), ty) {
        (Some(bits), _) => rewriter.constant(ty, bits),
        (None, Type::I32 | Type::F32) => rewriter.compute(Op::Convert(Conversion::Bitcast), &[value], ty),
        (None, _) => {
            let halves = rewriter.insert(Op::Pair(PairOp::Split), &[value], &[Type::I32; 2]);
            rewriter.compute(Op::Pair(PairOp::Join), &halves, ty)
        }
    }
}
