//! Numbers, most of them at an edge: of a type, of an immediate field, or of a rounding rule.

use cortado_ir::Type;
use proptest::prelude::*;
use proptest::sample::select;

/// A constant for each type that may be wanted of it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Number {
    narrow: i32,
    wide: i64,
    real: f64,
}

impl Number {
    pub(super) const ZERO: Self = Self { narrow: 0, wide: 0, real: 0.0 };

    /// For a `ref`, the bits are an object's identity, or zero for null.
    pub(super) fn bits(self, ty: Type) -> i64 {
        match ty {
            Type::I64 => self.wide,
            Type::F32 => ty.wrap((self.real as f32).to_bits().into()),
            Type::F64 => self.real.to_bits() as i64,
            Type::I32 | Type::Ref | Type::Interior => self.narrow.into(),
        }
    }
}

pub(super) fn number() -> BoxedStrategy<Number> {
    let narrow = || integer(32).prop_map(|bits| bits as i32);
    let halves = (narrow(), narrow()).prop_map(|(high, low)| i64::from(high) << 32 | i64::from(low as u32));
    let wide = prop_oneof![2 => narrow().prop_map(i64::from), 2 => integer(64), 1 => halves];
    (narrow(), wide, real()).prop_map(|(narrow, wide, real)| Number { narrow, wide, real }).boxed()
}

/// The constants that rewriting rules look for above all.
pub(super) fn identity() -> BoxedStrategy<Number> {
    select(&[0, -1, 0, -1, 1, 2][..])
        .prop_map(|narrow: i32| Number { narrow, wide: narrow.into(), real: narrow.into() })
        .boxed()
}

/// The ends of immediate fields, and their neighbours.
pub(super) fn field_limit() -> BoxedStrategy<Number> {
    let limit = |(width, distance, sign): (u32, i64, i64)| {
        let wide = sign * ((1 << width) + distance);
        Number { narrow: wide as i32, wide, real: wide as f64 }
    };
    (select(&[7, 8, 11, 12, 15, 15, 16, 31][..]), select(&[0, 0, -1, 1][..]), select(&[1, -1][..]))
        .prop_map(limit)
        .boxed()
}

fn integer(width: u32) -> impl Strategy<Value = i64> {
    let near = |(power, distance, negated): (u32, i64, bool)| {
        let number = (1_i64 << power).wrapping_add(distance);
        if negated { number.wrapping_neg() } else { number }
    };
    let field_widths = select(vec![7, 8, 12, 15, 16, 31, width - 1, width / 2]);
    prop_oneof![
        4 => -2..10_i64,
        2 => 0..70_i64,
        4 => (field_widths, -1..=1_i64, any::<bool>()).prop_map(near),
        2 => (0..width, -1..=1_i64, any::<bool>()).prop_map(near),
        2 => (0..width, 0..width, -1..=0_i64).prop_map(|(length, at, flip)| !(-2 << length) << at ^ flip),
        1 => (any::<u8>(), 0..width).prop_map(|(byte, at)| i64::from(byte) << at),
        1 => (any::<u16>(), 0..width / 16).prop_map(|(half, at)| i64::from(half) << (16 * at)),
        3 => any::<i64>(),
    ]
}

fn real() -> impl Strategy<Value = f64> {
    const SPECIAL: &[f64] = &[
        0.0,
        1.0,
        0.5,
        f64::INFINITY,
        f64::NAN,
        f64::MAX,
        f64::MIN_POSITIVE,
        f64::from_bits(1),
        f32::MAX as f64,
        f32::MIN_POSITIVE as f64,
        f32::from_bits(1) as f64,
    ];
    // Where integers end, and where floats stop holding them exactly.
    let limit = select(&[23, 24, 31, 32, 52, 53, 63, 64][..]);
    let magnitude = prop_oneof![
        3 => (0..40).prop_map(|quarters| f64::from(quarters) / 4.0),
        3 => select(SPECIAL),
        2 => (limit, select(&[0.0, -0.5, -1.0, 0.5, 1.0, -1024.0][..])).prop_map(|(power, by)| 2_f64.powi(power) + by),
        3 => (1.0..2.0, -10..70).prop_map(|(digits, power): (f64, i32)| digits * 2_f64.powi(power)),
        1 => any::<u32>().prop_map(|bits| f32::from_bits(bits).into()),
        1 => any::<u64>().prop_map(f64::from_bits),
    ];
    (magnitude, any::<bool>()).prop_map(|(magnitude, negated)| if negated { -magnitude } else { magnitude })
}
