//! What can be seen of a run, and how two runs differ.

use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use cortado_ir::Type;

/// A run is its reports, then how it ends, then its memory. A result is the last report.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Event {
    Report(Type, i64),
    Return,
    Throw(i64),
    /// What a datum holds.
    Memory(Arc<str>, Vec<u8>),
    /// The harness has found something wrong by itself.
    Complaint(&'static str),
}

impl Event {
    /// All NaNs make the same report.
    pub(crate) fn report(ty: Type, bits: i64) -> Self {
        Self::Report(ty, if is_nan(ty, bits) { -1 } else { bits })
    }
}

pub(crate) fn is_nan(ty: Type, bits: i64) -> bool {
    match ty {
        Type::F32 => f32::from_bits(bits as u32).is_nan(),
        _ => ty == Type::F64 && f64::from_bits(bits as u64).is_nan(),
    }
}

impl Display for Event {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match *self {
            Self::Report(Type::I32, bits) => write!(f, "the i32 {bits} ({:#x})", bits as i32),
            Self::Report(Type::F32, bits) => write!(f, "the f32 {:?}", f32::from_bits(bits as u32)),
            Self::Report(Type::F64, bits) => write!(f, "the f64 {:?}", f64::from_bits(bits as u64)),
            Self::Report(Type::Ref, -1) => f.write_str("null"),
            Self::Report(Type::Ref, digest) => write!(f, "an object with the digest {:#x}", digest as i32),
            Self::Report(ty, bits) => write!(f, "the {ty} {bits} ({bits:#x})"),
            Self::Return => f.write_str("a return"),
            Self::Throw(code) => write!(f, "exception {code}"),
            Self::Memory(ref name, _) => write!(f, "the contents of @{name}"),
            Self::Complaint(complaint) => f.write_str(complaint),
        }
    }
}

/// The first difference, in words. `ending` says how the process ended.
pub(crate) fn difference(expected: &[Event], found: &[Event], ending: &str) -> Option<String> {
    if let Some(complaint) = found.iter().find(|event| matches!(event, Event::Complaint(_))) {
        return Some(complaint.to_string());
    }
    let index = (0..expected.len()).find(|&index| expected.get(index) != found.get(index))?;
    Some(match (&expected[index], found.get(index)) {
        (_, None) => ending.into(),
        (Event::Memory(name, right), Some(Event::Memory(_, wrong))) => {
            let offset = right.iter().zip(wrong).take_while(|(right, wrong)| right == wrong).count() & !7;
            let [right, wrong] = [right, wrong].map(|bytes| &bytes[offset..bytes.len().min(offset + 8)]);
            format!("@{name}+{offset} holds {wrong:02x?}, not {right:02x?}")
        }
        (right, Some(wrong)) => format!("event {} is {wrong}, not {right}", index + 1),
    })
}
