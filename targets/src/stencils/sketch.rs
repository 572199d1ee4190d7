//! What a stencil is made from, and the IR for one choice of its operands.

use cortado_ir::{Access, Alias, Builder, Conversion, Function, Op, Signature, Storage, Terminator, Type, Value};

use crate::codegen::{FRAME_SLOT_BYTES, RegClass};

/// The numbers that fit in so many bits, of which the lowest are zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Range {
    pub(super) width: u8,
    pub(super) is_signed: bool,
    pub(super) zeros: u8,
}

impl Range {
    pub(super) const SLOT: Self = Self::unsigned(12, 3);

    pub(super) const fn unsigned(width: u8, zeros: u8) -> Self {
        Self { width, is_signed: false, zeros }
    }

    pub(super) const fn signed(width: u8) -> Self {
        Self { width, is_signed: true, zeros: 0 }
    }

    /// The member that has the same middle bits.
    pub(super) fn member(self, bits: i32) -> i32 {
        let top = bits >> self.zeros << self.zeros << (32 - self.width);
        if self.is_signed { top >> (32 - self.width) } else { (top.cast_unsigned() >> (32 - self.width)).cast_signed() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operand {
    Register(RegClass),
    /// The widest range that is of use. A value that no register holds is the offset of its slot.
    Number(Range),
    Label,
}

/// Where one side of a stencil has its values.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Side {
    /// In its operands.
    #[default]
    Operands,
    /// Where a C function gives its result.
    Result,
    /// Where one takes its arguments. The stencil's number is then the size of the frame.
    Arguments,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Shape {
    #[default]
    Plain,
    /// What it computes is a condition, and it goes to its label if that holds.
    Branch,
    /// It goes there if that does not hold.
    BranchUnless,
    /// It ends in a call, which keeps no temporary.
    Call,
    /// It may call, and keeps the temporaries all the same.
    Guarded,
    Jump,
    Padding,
    Prologue(u32),
    Epilogue(u32),
}

type Build = Box<dyn Fn(&mut Builder, &[Value], &[i32]) -> Option<Value> + Sync>;

/// One stencil. Its operands are the result, the inputs, the numbers and the label, in that order.
pub(super) struct Recipe {
    pub(super) result: Option<Type>,
    pub(super) inputs: Vec<Type>,
    pub(super) numbers: Vec<Range>,
    pub(super) takes: Side,
    pub(super) gives: Side,
    pub(super) shape: Shape,
    /// Whether only the shortest code is worth having, since another stencil serves for other numbers.
    pub(super) is_shortcut: bool,
    /// Writes the IR, from the inputs and the numbers.
    pub(super) build: Build,
}

/// The address of the frame.
pub(super) fn frame(builder: &mut Builder, word: Type) -> Value {
    let slot = builder.function().slots.keys().next().expect("every sketch has the frame as its slot");
    builder.compute(Op::SlotAddress(slot), &[], word)
}

pub(super) fn access(storage: Storage, offset: i32) -> Access {
    Access::new(storage, offset, Alias::Any)
}

fn operand(ty: Type, word: Type) -> Operand {
    match ty {
        Type::F32 | Type::F64 => Operand::Register(RegClass::Float),
        Type::I64 if word == Type::I32 => Operand::Number(Range::SLOT),
        _ => Operand::Register(RegClass::Integer),
    }
}

impl Recipe {
    pub(super) fn has_result_operand(&self) -> bool {
        self.result.is_some() && self.gives == Side::Operands
    }

    pub(super) fn operands(&self, word: Type) -> Vec<Operand> {
        let result = self.result.iter().filter(|_| self.has_result_operand());
        let values = result.chain(self.inputs.iter().filter(|_| self.takes == Side::Operands));
        let label = matches!(self.shape, Shape::Branch | Shape::BranchUnless | Shape::Jump).then_some(Operand::Label);
        let numbers = self.numbers.iter().copied().map(Operand::Number);
        values.map(|&ty| operand(ty, word)).chain(numbers).chain(label).collect()
    }

    /// The function for these values of the operands. Its parameters are the inputs that are not in slots, and then
    /// `kept` more words. It leaves for the label by a cold return.
    pub(super) fn sketch(&self, word: Type, values: &[i32], kept: usize) -> (Signature, Function) {
        let in_slot = |ty: Type, side: Side| side == Side::Operands && matches!(operand(ty, word), Operand::Number(_));
        let passed = self.inputs.iter().copied().filter(|&ty| !in_slot(ty, self.takes));
        let returned = self.result.filter(|&ty| !in_slot(ty, self.gives));
        let returned = returned.map(|ty| if ty == Type::I32 { word } else { ty });
        let signature = Signature::new(Vec::from_iter(passed.chain(vec![word; kept])), returned);
        let mut builder = Builder::new(&signature);
        builder.add_slot(FRAME_SLOT_BYTES, 8);

        let mut values = values.iter().copied();
        let result_slot = self.has_result_operand().then(|| values.next()).flatten();
        let (mut inputs, mut parameters) = (Vec::new(), 0..);
        for &ty in &self.inputs {
            let place = (self.takes == Side::Operands).then(|| values.next()).flatten();
            inputs.push(match place.filter(|_| in_slot(ty, self.takes)) {
                Some(slot) => {
                    let frame = frame(&mut builder, word);
                    builder.load(access(Storage::Whole(ty), slot), &[frame])
                }
                None => builder.parameter(parameters.next().unwrap_or_default()),
            });
        }
        let value = (self.build)(&mut builder, &inputs, &Vec::from_iter(values));
        let result = match (value, self.result) {
            (Some(condition), _) if matches!(self.shape, Shape::Branch | Shape::BranchUnless) => {
                let [taken, next] = [builder.add_cold_block(), builder.add_block()];
                let [then, otherwise] = if self.shape == Shape::Branch { [taken, next] } else { [next, taken] };
                builder.branch(condition, then, otherwise);
                builder.switch_to(taken);
                builder.terminate(Terminator::Return(None));
                builder.switch_to(next);
                None
            }
            (Some(value), Some(ty)) if returned.is_none() => {
                let frame = frame(&mut builder, word);
                builder.store(access(Storage::Whole(ty), result_slot.unwrap_or_default()), value, &[frame]);
                None
            }
            // An `i32` in a register can then serve as an index.
            (Some(value), Some(Type::I32)) if word == Type::I64 => {
                Some(builder.convert(Conversion::ZeroExtend, word, value))
            }
            _ => value,
        };
        builder.terminate(Terminator::Return(result));
        (signature, builder.finish())
    }
}
