//! The reference interpreter must give the same bits before and after legalisation.

use cortado_ir::{
    Attributes, BinaryOp::*, Builder, Completion, Condition, Conversion::*, DataLayout, Endian, Interpreter, Signature,
    UnaryOp::*,
};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;

const LAYOUTS: [DataLayout; 3] =
    [DataLayout::bits32(Endian::Big), DataLayout::bits32(Endian::Little), DataLayout::bits64(Endian::Little)];

/// A module with a function `@f`, and its legalised twin.
struct Twins([Module; 2]);

impl Twins {
    fn new(original: Module, capabilities: Capabilities) -> Self {
        original.check().unwrap();
        let mut legal = original.clone();
        run(&mut legal, capabilities);
        legal.check().unwrap();
        let cpu = Cpu { word: legal.layout.word(), has: capabilities };
        // Only the interpreter's conversion saturates by itself; `saturate` leaves a guarded one.
        let cpu = Cpu { has: Capabilities { saturating_float_to_int: true, ..cpu.has }, ..cpu };
        assert!(legal.functions.values().all(|function| cpu.can_run(function)), "{legal}");
        let mut values = legal.functions.values().flat_map(|function| function.values.values());
        assert!(capabilities.float || values.all(|value| !value.ty.is_float()), "{legal}");
        Self([original, legal])
    }

    fn parse(text: &str, layout: DataLayout) -> Self {
        Self::new(
            Module::parse(text, layout).unwrap(),
            Capabilities { float: true, divide: true, multiply_high: true, ..Capabilities::default() },
        )
    }

    /// Arguments for which the original is undefined prove nothing. An external function doubles its argument,
    /// and unwinds if that is odd.
    #[track_caller]
    fn agree(&self, arguments: &[i64]) {
        let f = self.0[0].find("f").unwrap();
        let signature = self.0[0].symbols[f].signature().unwrap();
        let arguments: Vec<_> = signature.parameters.iter().zip(arguments).map(|(ty, &bits)| ty.wrap(bits)).collect();
        let run = |module| {
            let outcome = Interpreter::new(module).unwrap().call(f, &arguments, |_, arguments, _| {
                Ok(if arguments[0] & 1 == 0 { Completion::Return(Some(arguments[0] << 1)) } else { Completion::Unwind })
            });
            outcome.map(|outcome| match (outcome, signature.result) {
                (Completion::Return(Some(bits)), Some(Type::F32)) if f32::from_bits(bits as u32).is_nan() => None,
                (Completion::Return(Some(bits)), Some(Type::F64)) if f64::from_bits(bits as u64).is_nan() => None,
                _ => Some(outcome),
            })
        };
        let before @ Ok(_) = run(&self.0[0]) else { return };
        let after = run(&self.0[1]);
        assert!(before == after, "{arguments:#x?}: {before:x?} became {after:x?}\n{}", self.0[1]);
    }

    /// The operations that `@f` has become, other than constants, joins and splits.
    fn operations(&self) -> Vec<Op> {
        let function = &self.0[1].functions[&self.0[1].find("f").unwrap()];
        let insts = function.order.iter().flat_map(|&block| &function.blocks[block].insts);
        let ops = insts.map(|&inst| function.insts[inst].op);
        ops.filter(|op| !matches!(op, Op::Constant(_) | Op::Pair(PairOp::Join | PairOp::Split))).collect()
    }
}

/// Every operation on numbers, with the types of its operands and result.
fn operations() -> Vec<(Op, Vec<Type>, Type)> {
    use Condition::*;
    use Type::*;
    let mut all = Vec::new();
    for int in [I32, I64] {
        let unary = [Negate, LeadingZeros, TrailingZeros, CountOnes, SwapBytes];
        all.extend(unary.map(|op| (Op::Unary(op), vec![int], int)));
        all.extend([MultiplyHigh, MultiplyHighUnsigned].map(|op| (Op::Binary(op), vec![int; 2], int)));
        all.extend(
            [Divide, Remainder, DivideUnsigned, RemainderUnsigned].map(|op| (Op::Binary(op), vec![int; 2], int)),
        );
        all.push((Op::Binary(RotateLeft), vec![int, I32], int));
        for float in [F32, F64] {
            all.extend([(Op::Convert(IntToFloat), vec![int], float), (Op::Convert(FloatToInt), vec![float], int)]);
        }
    }
    for float in [F32, F64] {
        all.extend([Negate, Absolute, SquareRoot].map(|op| (Op::Unary(op), vec![float], float)));
        let binary = [Add, Subtract, Multiply, FloatDivide, FloatRemainder];
        all.extend(binary.map(|op| (Op::Binary(op), vec![float; 2], float)));
        let conditions = [Equal, Less, LessOrEqual].into_iter().flat_map(|c| [c, c.negated()]);
        all.extend(conditions.map(|condition| (Op::Compare(condition), vec![float; 2], I32)));
        all.push((Op::Convert(FloatToFloat), vec![float], if float == F32 { F64 } else { F32 }));
    }
    let binary = [Add, Subtract, Multiply, And, Or, Xor];
    all.extend(binary.map(|op| (Op::Binary(op), vec![I64; 2], I64)));
    all.extend([ShiftLeft, ShiftRight, ShiftRightUnsigned].map(|op| (Op::Binary(op), vec![I64, I32], I64)));
    let conditions = [Equal, Less, LessOrEqual, Below, BelowOrEqual].into_iter().flat_map(|c| [c, c.negated()]);
    all.extend(conditions.map(|condition| (Op::Compare(condition), vec![I64; 2], I32)));
    let conversions = [(Truncate, I64, I32), (Bitcast, I64, F64), (Bitcast, F64, I64)];
    all.extend(conversions.map(|(conversion, from, to)| (Op::Convert(conversion), vec![from], to)));
    all.push((Op::Select, vec![I32, I64, I64], I64));
    all
}

/// Bits that are awkward as an integer or as a float.
fn bits() -> impl Strategy<Value = i64> {
    let digit = || prop_oneof![select(&[0, 1, 0x7fff, 0x8000, 0xfffe, 0xffff][..]), 0..0x1_0000_i64];
    let specials =
        &[0.0, f64::NAN, f64::INFINITY, f64::MAX, f64::MIN_POSITIVE, 0.5, 1.0, 4.0, 2f64.powi(31), 2f64.powi(63)];
    let floats = (select(specials.to_vec()), any::<bool>()).prop_flat_map(|(size, is_negative)| {
        let x = if is_negative { -size } else { size };
        select(vec![x.to_bits().cast_signed(), i64::from((x as f32).to_bits())])
    });
    prop_oneof![
        -2..70_i64,
        (any::<i64>(), 0..64).prop_map(|(bits, shift)| bits >> shift),
        (0..64_u32, 0..64_u32, -1..2_i64).prop_map(|(a, b, nudge)| (1_i64 << a | 1_i64 << b).wrapping_add(nudge)),
        [digit(), digit(), digit(), digit()].prop_map(|digits| digits.iter().fold(0, |bits, digit| bits << 16 | digit)),
        (floats, -1..2_i64).prop_map(|(bits, nudge)| bits.wrapping_add(nudge)),
        (-1e19..1e19, 0..64).prop_map(|(x, shift): (f64, _)| (x / 2f64.powi(shift)).to_bits().cast_signed()),
    ]
}

/// Where an operand comes from, which decides what can be folded.
#[derive(Clone, Debug)]
enum Source {
    Parameter,
    Constant(i64),
    Extended(Conversion),
}

fn source() -> impl Strategy<Value = Source> {
    prop_oneof![
        2 => Just(Source::Parameter),
        1 => bits().prop_map(Source::Constant),
        1 => select(&[SignExtend, ZeroExtend][..]).prop_map(Source::Extended),
    ]
}

fn capabilities() -> impl Strategy<Value = Capabilities> {
    any::<[bool; 11]>().prop_map(|has| Capabilities {
        float: has[8],
        divide: has[9],
        wide_divide: has[10],
        count_ones: has[0],
        leading_zeros: has[1],
        trailing_zeros: has[2],
        swap_bytes: has[3],
        rotate: has[4],
        multiply_high: has[5],
        square_root: has[6],
        saturating_float_to_int: has[7],
        ..Capabilities::default()
    })
}

fn module_for(layout: DataLayout, (op, types, result): (Op, Vec<Type>, Type), sources: &[Source]) -> Module {
    let signature = Signature::new(types.clone(), Some(result));
    let mut builder = Builder::new(&signature);
    let operands = types.iter().zip(sources).enumerate().map(|(index, (&ty, source))| match *source {
        Source::Constant(bits) => builder.constant(ty, bits),
        Source::Extended(extension) if ty == Type::I64 => {
            let low = builder.convert(Truncate, Type::I32, builder.parameter(index));
            builder.convert(extension, ty, low)
        }
        _ => builder.parameter(index),
    });
    let operands: Vec<_> = operands.collect();
    let value = builder.compute(op, &operands, result);
    builder.terminate(cortado_ir::Terminator::Return(Some(value)));
    let mut module = Module::new(layout);
    let symbol = module.declare_function("f", signature, Attributes::default());
    module.functions.insert(symbol, builder.finish());
    module
}

/// Parameters on every kind of edge, calls, and memory seen both whole and in parts.
const FLOW: &str = "
func @double(i64) -> i64
func @f(x: i64, y: i64) -> i64 {
    slot cell size 16 align 8
    address = slot_address cell
    jump again(x, 3, y)
again(sum: i64, trips: i32, other: i64):
    store.i64 sum, address+8
    store.i64 other, address volatile
    byte = load.u8 address+9
    store.i8 byte, address+6
    mixed = load.i64 address
    same = load.i64 address+8 volatile
    doubled = call @double(mixed) unwind next(same, mixed)
    jump next(doubled, same)
next(a: i64, b: i64):
    a_low, a_high = split a
    b_low, b_high = split b
    low, high = pair_subtract a_low, a_high, b_high, b_low
    sum_low, sum_high = pair_add low, high, b_low, a_high
    total = join.i64 sum_low, sum_high
    is_less = pair_compare less low, high, a_low, b_high
    picked = select is_less, a, b
    left = subtract trips, 1
    branch left, again(picked, left, total), done(total)
done(result: i64):
    return result
}";

fn config(cases: u32) -> ProptestConfig {
    let cases = cases * ProptestConfig::default().cases / 256;
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

fn check_each<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value)) {
    let test = |value| {
        test(value);
        Ok(())
    };
    proptest::test_runner::TestRunner::new(config(cases)).run(&strategy, test).unwrap();
}

#[test]
fn every_operation_keeps_its_meaning() {
    let inputs = prop::collection::vec([bits(), bits(), bits()], 10);
    let cases = (select(operations()), select(&LAYOUTS[..]), capabilities(), [source(), source(), source()], inputs);
    check_each(2000, cases, |(operation, layout, capabilities, sources, inputs)| {
        let twins = Twins::new(module_for(layout, operation, &sources), capabilities);
        inputs.iter().for_each(|arguments| twins.agree(arguments));
    });
}

#[test]
fn halves_flow_through_edges_calls_and_memory() {
    for layout in LAYOUTS {
        let twins = Twins::parse(FLOW, layout);
        let mut interpreter = Interpreter::new(&twins.0[0]).unwrap();
        interpreter.call(twins.0[0].find("f").unwrap(), &[1, 2], |_, _, _| Ok(Completion::Unwind)).unwrap();
        check_each(100, [bits(), bits()], |arguments| twins.agree(&arguments));
    }
}

#[test]
fn division_corrects_every_wrong_guess() {
    let twins = Twins::parse("func @f(x: i64, y: i64) -> i64 {\n q = divide_unsigned x, y\n return q\n}", LAYOUTS[0]);
    check_each(2000, (bits(), bits(), 0..64_u32), |(x, y, shift)| {
        let y = (y.cast_unsigned() >> shift).max(1);
        let multiple = (x.cast_unsigned() / y * y).cast_signed();
        [x, multiple, multiple.wrapping_sub(1)].into_iter().for_each(|x| twins.agree(&[x, y.cast_signed()]));
    });
}

#[test]
fn square_roots_near_a_midpoint_round_the_right_way() {
    let twins = Twins::parse("func @f(x: f64) -> f64 {\n root = square_root x\n return root\n}", LAYOUTS[0]);
    // Just above 1 and just below 4, every other root is all but halfway between two numbers.
    for step in 0..64 {
        twins.agree(&[1f64.to_bits().cast_signed() + step]);
        twins.agree(&[4f64.to_bits().cast_signed() - step]);
    }
    check_each(4000, 0..f64::INFINITY.to_bits().cast_signed(), |bits| twins.agree(&[bits]));
}

#[test]
fn a_long_integer_is_rounded_to_f32_only_once() {
    let twins = Twins::parse("func @f(x: i64) -> f32 {\n y = int_to_float.f32 x\n return y\n}", LAYOUTS[0]);
    for exponent in 24..63 {
        for midpoint in [1, 3].map(|odd| (1_i64 << exponent) + (odd << (exponent - 24))) {
            (midpoint - 1..=midpoint + 1).flat_map(|x| [x, -x]).for_each(|x| twins.agree(&[x]));
        }
    }
}

fn operations_after(body: &str) -> Vec<Op> {
    Twins::parse(&format!("func @f(x: i64, y: i64, a: i32, b: i32) -> i64 {{\n{body}\n}}"), LAYOUTS[0]).operations()
}

#[test]
fn a_widening_multiply_is_two_instructions() {
    let body = "p = sign_extend a\n q = sign_extend b\n r = multiply p, q\n return r";
    assert_eq!(operations_after(body), [Multiply, MultiplyHigh].map(Op::Binary));
    let body = "p = zero_extend a\n q = and y, 0xffffffff\n r = multiply p, q\n return r";
    assert_eq!(operations_after(body), [Multiply, MultiplyHighUnsigned].map(Op::Binary));
}

#[test]
fn a_high_half_that_nothing_reads_is_not_computed() {
    let body = "p = multiply x, y\n q = add p, x\n r = shift_left q, 32\n return r";
    assert_eq!(operations_after(body), [Multiply, Add].map(Op::Binary));
}

#[test]
fn a_quotient_and_its_remainder_share_one_call() {
    let operations =
        operations_after("q = divide x, y\n jump later\nlater:\n r = remainder x, y\n s = xor q, r\n return s");
    assert_eq!(operations.iter().filter(|op| matches!(op, Op::Call(_))).count(), 1);
}

#[test]
fn only_the_routines_in_use_are_added_and_they_are_leaves() {
    let text = "data @cortado.f64_to_i64\nfunc @f(x: f64) -> i64 {\n n = float_to_int.i64 x\n return n\n}";
    let Twins([_, legal]) = Twins::parse(text, LAYOUTS[0]);
    let defined = legal.functions.keys().map(|&symbol| &legal.symbols[symbol]);
    let defined: Vec<_> = defined.map(|declaration| (&*declaration.name, declaration.attributes.leaf)).collect();
    assert_eq!(defined, [("f", false), ("cortado.f64_to_i64_", true)]);
}
