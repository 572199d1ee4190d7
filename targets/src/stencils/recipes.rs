//! The stencils, in the order of their numbers.
//!
//! Most come in fours, for `i32`, `i64`, `f32` and `f64`. Those for memory come in sevens, with `i8`, `u16` and `i16`
//! after those. An address is the integer of its width. A slot is eight bytes of the frame.

use cortado_ir::BinaryOp::{self, *};
use cortado_ir::Type::{F32, F64, I32, I64};
use cortado_ir::{Builder, Condition, Conversion, Fence, Op, Storage, Type, UnaryOp, Value};

use super::FRAME_SIZES;
use super::sketch::{Range, Recipe, Shape, Side, access, frame};
use crate::codegen::FRAME_SLOT_BYTES;

const TYPES: [Type; 4] = [I32, I64, F32, F64];
const NARROW: [Storage; 3] = [Storage::I8, Storage::U16, Storage::I16];
/// `None` stands for negation.
const ARITHMETIC: [Option<BinaryOp>; 12] = [
    Some(Add),
    Some(Subtract),
    Some(Multiply),
    Some(Divide),
    Some(Remainder),
    None,
    Some(ShiftLeft),
    Some(ShiftRight),
    Some(ShiftRightUnsigned),
    Some(And),
    Some(Or),
    Some(Xor),
];
const CONDITIONS: [Condition; 6] = [
    Condition::Equal,
    Condition::NotEqual,
    Condition::Less,
    Condition::GreaterOrEqual,
    Condition::Greater,
    Condition::LessOrEqual,
];
const ANY: Range = Range::signed(32);
/// An offset in the header of an object, and one in a thread's context.
const HEADER: Range = Range::unsigned(5, 2);
const CONTEXT: Range = Range::unsigned(8, 2);

fn recipe(
    result: Option<Type>,
    inputs: &[Type],
    numbers: &[Range],
    build: impl Fn(&mut Builder, &[Value], &[i32]) -> Option<Value> + Sync + 'static,
) -> Recipe {
    let (inputs, numbers, build) = (inputs.to_vec(), numbers.to_vec(), Box::new(build));
    let (takes, gives, shape) = Default::default();
    Recipe { result, inputs, numbers, takes, gives, shape, is_shortcut: false, build }
}

fn compute(
    result: Type,
    inputs: &[Type],
    numbers: &[Range],
    build: impl Fn(&mut Builder, &[Value], &[i32]) -> Value + Sync + 'static,
) -> Recipe {
    recipe(Some(result), inputs, numbers, move |builder, inputs, numbers| Some(build(builder, inputs, numbers)))
}

fn perform(
    inputs: &[Type],
    numbers: &[Range],
    build: impl Fn(&mut Builder, &[Value], &[i32]) + Sync + 'static,
) -> Recipe {
    recipe(None, inputs, numbers, move |builder, inputs, numbers| {
        build(builder, inputs, numbers);
        None
    })
}

fn branch(
    inputs: &[Type],
    numbers: &[Range],
    build: impl Fn(&mut Builder, &[Value], &[i32]) -> Value + Sync + 'static,
) -> Recipe {
    Recipe { result: None, shape: Shape::Branch, ..compute(I32, inputs, numbers, build) }
}

fn shaped(shape: Shape) -> Recipe {
    Recipe { shape, ..perform(&[], &[], |_, _, _| ()) }
}

/// A number has no recipe if the operation makes no sense for its type.
pub(super) fn all(word: Type) -> Vec<Option<Recipe>> {
    let mut list = Vec::new();
    let mut each_type = |make: &dyn Fn(Type) -> Option<Recipe>| list.extend(TYPES.map(make));
    let in_register = |ty: Type| ty == I32 || ty == word;

    each_type(&|ty| Some(compute(ty, &[ty], &[], |_, inputs, _| inputs[0])).filter(|_| ty != I32 || word == I32));
    ARITHMETIC.into_iter().for_each(|op| each_type(&|ty| arithmetic(op, ty)));
    ARITHMETIC.into_iter().for_each(|op| each_type(&|ty| with_number(op?, ty).filter(|_| in_register(ty))));
    TYPES.into_iter().for_each(|from| each_type(&|to| conversion(from, to)));
    each_type(&|ty| ty.is_float().then(|| unary(UnaryOp::SquareRoot, ty)));
    each_type(&|ty| in_register(ty).then(|| constant(ty)));
    each_type(&|ty| Some(slot_access(ty, word, false)));
    each_type(&|ty| Some(slot_access(ty, word, true)));
    CONDITIONS.into_iter().for_each(|condition| each_type(&|ty| Some(comparison(condition, ty, false))));
    // These hold for NaN too.
    CONDITIONS.into_iter().for_each(|it| each_type(&|ty| ty.is_float().then(|| comparison(it, ty, true))));
    for condition in CONDITIONS {
        each_type(&|ty| in_register(ty).then(|| comparison_with(condition, ty, &[])));
    }
    each_type(&|ty| Some(result(ty)));
    each_type(&|ty| Some(returning(ty)));

    let storages = || TYPES.map(Storage::Whole).into_iter().chain(NARROW);
    let mut rest: Vec<Recipe> = Vec::new();
    rest.extend(CONDITIONS.map(|condition| Recipe { is_shortcut: true, ..comparison_with(condition, I32, &[ANY]) }));
    rest.extend(NARROW.map(narrowing));
    for (is_indexed, stores) in [(false, false), (false, true), (true, false), (true, true)] {
        rest.extend(storages().map(|storage| memory_access(storage, word, is_indexed, stores)));
    }
    rest.extend(machine(word));
    rest.extend(calls(word));
    rest.extend([Shape::Jump, Shape::Padding].map(shaped));
    rest.extend(FRAME_SIZES.map(Shape::Prologue).into_iter().chain(FRAME_SIZES.map(Shape::Epilogue)).map(shaped));
    list.extend(rest.into_iter().map(Some));
    list
}

fn unary(op: UnaryOp, ty: Type) -> Recipe {
    compute(ty, &[ty], &[], move |builder, inputs, _| builder.unary(op, inputs[0]))
}

fn arithmetic(op: Option<BinaryOp>, ty: Type) -> Option<Recipe> {
    let op = match (op, ty.is_float()) {
        (None, _) => return Some(unary(UnaryOp::Negate, ty)),
        (Some(Divide), true) => FloatDivide,
        (Some(op @ (Add | Subtract | Multiply)), true) | (Some(op), false) => op,
        _ => return None,
    };
    let second = if op.is_shift() { I32 } else { ty };
    Some(compute(ty, &[ty, second], &[], move |builder, inputs, _| builder.binary(op, inputs[0], inputs[1])))
}

/// A shift by zero is not among these.
fn with_number(op: BinaryOp, ty: Type) -> Option<Recipe> {
    let (range, second) = match op {
        _ if op.is_shift() => (Range::unsigned(if ty == I64 { 6 } else { 5 }, 0), I32),
        Add | Multiply | And | Or | Xor => (ANY, ty),
        _ => return None,
    };
    let recipe = compute(ty, &[ty], &[range], move |builder, inputs, numbers| {
        let number = builder.constant(second, numbers[0].into());
        builder.binary(op, inputs[0], number)
    });
    Some(Recipe { is_shortcut: true, ..recipe })
}

fn conversion(from: Type, to: Type) -> Option<Recipe> {
    let conversion = match (from.is_float(), to.is_float()) {
        _ if from == to => return None,
        (false, false) if to == I64 => Conversion::SignExtend,
        (false, false) => Conversion::Truncate,
        (false, true) => Conversion::IntToFloat,
        (true, false) => Conversion::FloatToInt,
        (true, true) => Conversion::FloatToFloat,
    };
    Some(compute(to, &[from], &[], move |builder, inputs, _| builder.convert(conversion, to, inputs[0])))
}

fn narrowing(storage: Storage) -> Recipe {
    match storage {
        Storage::I8 => unary(UnaryOp::SignExtend8, I32),
        Storage::I16 => unary(UnaryOp::SignExtend16, I32),
        _ => compute(I32, &[I32], &[], |builder, inputs, _| {
            let mask = builder.constant(I32, u16::MAX.into());
            builder.binary(And, inputs[0], mask)
        }),
    }
}

/// An `i64` is two numbers, the low half first.
fn constant(ty: Type) -> Recipe {
    compute(ty, &[], &[ANY; 2][..if ty == I64 { 2 } else { 1 }], move |builder, _, numbers| {
        let high = numbers.get(1).map_or(0, |&high| i64::from(high) << 32);
        builder.constant(ty, high | i64::from(numbers[0].cast_unsigned()))
    })
}

fn slot_access(ty: Type, word: Type, stores: bool) -> Recipe {
    // Saved registers lie closer together than slots.
    let range = Range { zeros: if matches!(ty, I32 | F32) { 2 } else { 3 }, ..Range::SLOT };
    transfer(Storage::Whole(ty), &[], range, stores, move |builder, _| (0, vec![frame(builder, word)]))
}

/// The address is a base, any index, and a number.
fn memory_access(storage: Storage, word: Type, is_indexed: bool, stores: bool) -> Recipe {
    let scale = match storage {
        Storage::I8 => 0,
        Storage::U16 | Storage::I16 => 1,
        Storage::Whole(I32 | F32) => 2,
        _ => 3,
    };
    match is_indexed {
        true => transfer(storage, &[word; 2], Range { zeros: scale.max(2), ..HEADER }, stores, move |_, address| {
            (scale, address.to_vec())
        }),
        false => transfer(storage, &[word], Range::unsigned(15, scale), stores, |_, address| (0, address.to_vec())),
    }
}

/// The value of a store is its first input.
fn transfer(
    storage: Storage,
    address: &[Type],
    offset: Range,
    stores: bool,
    locate: impl Fn(&mut Builder, &[Value]) -> (u8, Vec<Value>) + Sync + 'static,
) -> Recipe {
    let ty = storage.value_type();
    let inputs = [&[ty][..stores.into()], address].concat();
    recipe((!stores).then_some(ty), &inputs, &[offset], move |builder, inputs, numbers| {
        let (scale, address) = locate(builder, &inputs[stores.into()..]);
        let access = access(storage, numbers[0]).scaled(scale);
        if stores {
            builder.store(access, inputs[0], &address);
        }
        (!stores).then(|| builder.load(access, &address))
    })
}

/// With `unordered`, the branch is taken unless the opposite condition holds.
fn comparison(condition: Condition, ty: Type, unordered: bool) -> Recipe {
    let shape = if unordered { Shape::BranchUnless } else { Shape::Branch };
    let condition = if unordered { condition.negated() } else { condition };
    Recipe {
        shape,
        ..branch(&[ty; 2], &[], move |builder, inputs, _| builder.compare(condition, inputs[0], inputs[1]))
    }
}

/// With a number, or else with zero.
fn comparison_with(condition: Condition, ty: Type, number: &[Range]) -> Recipe {
    branch(&[ty], number, move |builder, inputs, numbers| {
        let number = builder.constant(ty, numbers[..numbers.len() - 1].first().copied().unwrap_or(0).into());
        builder.compare(condition, inputs[0], number)
    })
}

/// The integer that has the bits of a value. Calls give their results as that.
fn carrier(ty: Type) -> Type {
    if matches!(ty, I32 | F32) { I32 } else { I64 }
}

fn reinterpret(builder: &mut Builder, value: Value, ty: Type) -> Value {
    if builder.function().type_of(value) == ty { value } else { builder.convert(Conversion::Bitcast, ty, value) }
}

/// Takes the result of the call just before.
fn result(ty: Type) -> Recipe {
    let recipe = compute(ty, &[carrier(ty)], &[], move |builder, inputs, _| reinterpret(builder, inputs[0], ty));
    Recipe { takes: Side::Result, ..recipe }
}

/// Puts a function's own result in place.
fn returning(ty: Type) -> Recipe {
    let recipe =
        compute(carrier(ty), &[ty], &[], move |builder, inputs, _| reinterpret(builder, inputs[0], carrier(ty)));
    Recipe { gives: Side::Result, ..recipe }
}

fn machine(word: Type) -> Vec<Recipe> {
    let context = Range { zeros: if word == I64 { 3 } else { 2 }, ..CONTEXT };
    let stack_test = |condition| {
        branch(&[], &[context], move |builder, _, numbers| {
            let limit = builder.compute(Op::LoadContext(numbers[0]), &[], word);
            let pointer = builder.compute(Op::StackPointer, &[], word);
            builder.compare(condition, pointer, limit)
        })
    };
    let fence = |fence| Recipe {
        shape: Shape::Guarded,
        ..perform(&[], &[], move |builder, _, _| drop(builder.append(Op::Fence(fence), &[], &[])))
    };
    let mut list = vec![
        compute(word, &[], &[Range::SLOT], move |builder, _, numbers| slot_address(builder, word, numbers[0])),
        compute(word, &[], &[context], move |builder, _, numbers| {
            builder.compute(Op::LoadContext(numbers[0]), &[], word)
        }),
        perform(&[word], &[context], |builder, inputs, at| drop(builder.append(Op::StoreContext(at[0]), inputs, &[]))),
        branch(&[word; 2], &[], |builder, inputs, _| builder.compare(Condition::Below, inputs[0], inputs[1])),
        // Unless an index is below the length at an offset from an address.
        branch(&[I32, word], &[HEADER], |builder, inputs, numbers| {
            let length = builder.load(access(Storage::Whole(I32), numbers[0]), &inputs[1..]);
            builder.compare(Condition::AboveOrEqual, inputs[0], length)
        }),
    ];
    list.extend([Condition::Above, Condition::BelowOrEqual, Condition::AboveOrEqual].map(stack_test));
    list.extend([Fence::Acquire, Fence::Release, Fence::StoreStore, Fence::Full].map(fence));
    list
}

fn slot_address(builder: &mut Builder, word: Type, offset: i32) -> Value {
    let rest = builder.add_slot(FRAME_SLOT_BYTES - offset.cast_unsigned(), 8);
    builder.compute(Op::SlotAddress(rest), &[], word)
}

/// Every function takes two words.
fn calls(word: Type) -> [Recipe; 4] {
    let parameter = |index: usize| Recipe {
        takes: Side::Arguments,
        ..compute(word, &[word; 2], &[Range::unsigned(12, 4)], move |_, inputs, _| inputs[index])
    };
    let plain = perform(&[word; 3], &[], |builder, inputs, _| drop(builder.append(Op::CallIndirect, inputs, &[])));
    // Calls the address at an offset in an object, with that object and the address of a slot.
    let entry = Range::unsigned(6, if word == I64 { 3 } else { 2 });
    let through = perform(&[word], &[entry, Range::SLOT], move |builder, inputs, numbers| {
        let code = builder.load(access(Storage::Whole(word), numbers[0]), inputs);
        let slot = slot_address(builder, word, numbers[1]);
        builder.append(Op::CallIndirect, &[code, inputs[0], slot], &[]);
    });
    [parameter(0), parameter(1), Recipe { shape: Shape::Call, ..plain }, Recipe { shape: Shape::Call, ..through }]
}
