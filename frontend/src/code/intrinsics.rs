//! Calls that become operations: the runtime's access to the machine, and the JDK's bit tricks.

use cortado_ir::{Access, Alias, BinaryOp, Condition, Conversion, Fence, Op, Order, Storage, Type, UnaryOp};

use super::bytecode::convert;
use super::emitter::Emitter;
use super::{Action, Primitive, Register, patterns};
use crate::error::{Problem, Result};
use crate::platform::Platform;
use crate::world::{ADDRESS, Binding, MethodId, OBJECT, Provider};

/// The result of a call that was expanded, if the method has one.
type Expansion = Option<Register>;

/// Emits what a call of `method` does, if it is an intrinsic.
pub(super) fn expand(emitter: &mut Emitter, method: MethodId, arguments: &[Register]) -> Result<Option<Expansion>> {
    if let Some(result) = patterns::expand(emitter, method, arguments)? {
        return Ok(Some(Some(result)));
    }
    let world = &*emitter.world;
    let holder = world[method].class;
    if world[holder].provider == Provider::Application {
        return Ok(None);
    }
    let (class, name, word) = (world[holder].name.clone(), world[method].name.clone(), world.layout.word());
    let value = match (&*class, &*name, arguments) {
        (ADDRESS, ..) => return address(emitter, &name, arguments).map(Some),
        ("cortado/runtime/ObjectMemory", ..) => return object_memory(emitter, &name, arguments).map(Some),
        ("cortado/runtime/ThreadContext", "load", _) => Some(machine(emitter, Primitive::LoadContext, arguments, word)),
        ("cortado/runtime/ThreadContext", "store", _) => effect(emitter, Primitive::StoreContext, arguments),
        ("cortado/runtime/ThreadContext", "install", _) => effect(emitter, Primitive::Op(Op::SetContext), arguments),
        ("cortado/runtime/Fences", name, _) => {
            emitter.perform(Action::Fence(fence(name)), &[]);
            None
        }
        ("cortado/runtime/Startup", "runMain", _) => return run_main(emitter, arguments).map(Some),
        (OBJECT, "getClass", _) => Some(emitter.produce(Action::ClassOf, arguments, Type::Ref)),
        (OBJECT, "<init>", _) => None,
        ("java/lang/Integer" | "java/lang/Long" | "java/lang/Float" | "java/lang/Double", _, &[x, ..])
        | ("java/lang/Math" | "java/lang/StrictMath", _, &[x, ..]) => {
            return Ok(numeric(emitter, &name, x, arguments).map(Some));
        }
        _ => match world[method].marks.binding.clone() {
            Some(Binding::AddressOf(symbol)) => Some(machine(emitter, Primitive::DataAddress(symbol), &[], word)),
            Some(Binding::CodeOf(name)) => {
                let target = world.named_method(holder, &name)?;
                Some(machine(emitter, Primitive::CodeAddress(target), &[], word))
            }
            Some(Binding::HasPart(part)) => Some(emitter.produce(Action::HasPart(part), &[], Type::I32)),
            Some(Binding::Extern { .. }) | None => return Ok(None),
        },
    };
    Ok(Some(value))
}

fn fence(name: &str) -> Fence {
    match name {
        "acquire" => Fence::Acquire,
        "release" => Fence::Release,
        "storeStore" => Fence::StoreStore,
        _ => Fence::Full,
    }
}

fn numeric(emitter: &mut Emitter, name: &str, x: Register, arguments: &[Register]) -> Option<Register> {
    let bitcast = Op::Convert(Conversion::Bitcast);
    let (op, ty) = match name {
        "numberOfLeadingZeros" => (Op::Unary(UnaryOp::LeadingZeros), x.ty),
        "numberOfTrailingZeros" => (Op::Unary(UnaryOp::TrailingZeros), x.ty),
        "bitCount" => (Op::Unary(UnaryOp::CountOnes), x.ty),
        "reverseBytes" => (Op::Unary(UnaryOp::SwapBytes), x.ty),
        "rotateLeft" => (Op::Binary(BinaryOp::RotateLeft), x.ty),
        "sqrt" => (Op::Unary(UnaryOp::SquareRoot), x.ty),
        "abs" if x.ty.is_float() => (Op::Unary(UnaryOp::Absolute), x.ty),
        "floatToRawIntBits" => (bitcast, Type::I32),
        "intBitsToFloat" => (bitcast, Type::F32),
        "doubleToRawLongBits" => (bitcast, Type::I64),
        "longBitsToDouble" => (bitcast, Type::F64),
        _ => return None,
    };
    let result = emitter.compute(op, arguments, ty);
    let counts_bits = matches!(op, Op::Unary(UnaryOp::LeadingZeros | UnaryOp::TrailingZeros | UnaryOp::CountOnes));
    Some(if counts_bits { convert(emitter, result, Type::I32) } else { result })
}

fn address(emitter: &mut Emitter, name: &str, arguments: &[Register]) -> Result<Expansion> {
    let (word, on_board) = (emitter.world.layout.word(), emitter.world.platform == Platform::Board);
    let mut with_word = |op, x, y| {
        let y = convert(emitter, y, word);
        emitter.binary(op, x, y)
    };
    Ok(Some(match (name, arguments) {
        ("plus", &[x, y]) => with_word(BinaryOp::Add, x, y),
        ("minus", &[x, y]) => with_word(BinaryOp::Subtract, x, y),
        ("and", &[x, y]) => with_word(BinaryOp::And, x, y),
        ("shiftLeft", &[x, count]) => emitter.binary(BinaryOp::ShiftLeft, x, count),
        ("shiftRight", &[x, count]) => emitter.binary(BinaryOp::ShiftRightUnsigned, x, count),
        ("zero", []) => emitter.bits(word, 0),
        ("of", &[object]) if object.ty == Type::Ref => machine(emitter, Primitive::Op(Op::RefToWord), arguments, word),
        ("of", &[number]) => convert(emitter, number, word),
        ("onStack", _) => machine(emitter, Primitive::StackMemory, arguments, word),
        ("toInt", &[x]) => convert(emitter, x, Type::I32),
        ("toLong", &[x]) if word == Type::I64 => x,
        ("toLong", _) => emitter.compute(Op::Convert(Conversion::ZeroExtend), arguments, Type::I64),
        ("toObject", _) => machine(emitter, Primitive::Op(Op::WordToRef), arguments, Type::Ref),
        ("is", &[x, y]) => emitter.compare(Condition::Equal, x, y),
        ("isBelow", &[x, y]) => emitter.compare(Condition::Below, x, y),
        ("isZero", &[x]) => {
            let zero = emitter.bits(word, 0);
            emitter.compare(Condition::Equal, x, zero)
        }
        ("invoke" | "callForReference", _) => machine(emitter, Primitive::Op(Op::CallIndirect), arguments, Type::Ref),
        ("callForInt", _) => machine(emitter, Primitive::Op(Op::CallIndirect), arguments, Type::I32),
        ("callForLong", _) => machine(emitter, Primitive::Op(Op::CallIndirect), arguments, Type::I64),
        ("compareAndSwap", _) if on_board => {
            let cpu = emitter.world.class("cortado/runtime/Cpu")?;
            return emitter.call(emitter.world.named_method(cpu, name)?, arguments);
        }
        ("compareAndSwap", &[_, expected, _]) => {
            machine(emitter, Primitive::Op(Op::CompareAndSwap), arguments, expected.ty)
        }
        (_, &[base, offset, ref stored @ ..]) => {
            let at = with_word(BinaryOp::Add, base, offset);
            let mut access = Access::new(accessed(&name.replace("Volatile", ""), word)?, 0, Alias::Any);
            access.order = if name.contains("Volatile") { Order::Volatile } else { Order::Plain };
            match *stored {
                [value] => return Ok(effect(emitter, Primitive::Op(Op::Store(access)), &[value, at])),
                _ => machine(emitter, Primitive::Op(Op::Load(access)), &[at], access.storage.value_type()),
            }
        }
        _ => return Err(Problem::new(format!("`Address` is not an object, and has no method `{name}`"))),
    }))
}

fn object_memory(emitter: &mut Emitter, name: &str, arguments: &[Register]) -> Result<Expansion> {
    let storage = accessed(name, emitter.world.layout.word())?;
    if name.starts_with("load") {
        return Ok(Some(emitter.produce(Action::Peek(storage), arguments, storage.value_type())));
    }
    emitter.perform(Action::Poke(storage), arguments);
    Ok(None)
}

/// What a method such as `loadChar` or `storeWord` moves.
fn accessed(name: &str, word: Type) -> Result<Storage> {
    match name.strip_prefix("load").or(name.strip_prefix("store")) {
        Some("Byte") => Ok(Storage::I8),
        Some("Char") => Ok(Storage::U16),
        Some("Int") => Ok(Storage::Whole(Type::I32)),
        Some("Long") => Ok(Storage::Whole(Type::I64)),
        Some("Word") => Ok(Storage::Whole(word)),
        Some("Reference") => Ok(Storage::Whole(Type::Ref)),
        _ => Err(Problem::new(format!("the compiler has no intrinsic `{name}`"))),
    }
}

fn run_main(emitter: &mut Emitter, arguments: &[Register]) -> Result<Expansion> {
    let (class, main) = emitter.world.main.expect("the main class is found first");
    emitter.initialize(class);
    let mut operands = Vec::new();
    if !emitter.world[main].access.is_static() {
        operands.push(emitter.new_instance(class)?);
        emitter.call(emitter.world.main_constructor(class)?, &operands)?;
    }
    operands.extend(arguments);
    operands.truncate(emitter.world.java_signature(main)?.parameters.len());
    emitter.call(main, &operands)
}

fn machine(emitter: &mut Emitter, primitive: Primitive, operands: &[Register], ty: Type) -> Register {
    emitter.produce(Action::Machine(primitive), operands, ty)
}

fn effect(emitter: &mut Emitter, primitive: Primitive, operands: &[Register]) -> Expansion {
    emitter.perform(Action::Machine(primitive), operands);
    None
}
