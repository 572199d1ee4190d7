//! Makes small changes to sound classes, mostly where the verifier has something to say.

use std::ops::Range;

use cortado_classfile::ClassFile;
use fastrand::Rng;

use super::corpus::CLASSES;

pub(crate) const MAJOR_VERSION: usize = 7;
/// Opcodes that have the same operands, so that exchanging two leaves the code decodable.
const FAMILIES: [&[Range<u8>]; 4] = [
    &[0x00..0x10, 0x1a..0x36, 0x3b..0x84, 0x85..0x99, 0xac..0xb2, 0xbe..0xc0, 0xc2..0xc4],
    &[0x10..0x11, 0x15..0x1a, 0x36..0x3b, 0xa9..0xaa],
    &[0x99..0xa9, 0xc6..0xc8],
    &[0x13..0x15, 0xb2..0xb9, 0xbb..0xbc, 0xbd..0xbe, 0xc0..0xc2],
];

pub(crate) struct Mutant {
    pub(crate) name: &'static str,
    pub(crate) bytes: Vec<u8>,
}

/// The same seed gives the same mutant.
pub(crate) fn mutant(seed: usize) -> Mutant {
    let random = &mut Rng::with_seed(seed as u64);
    let name = match random.u8(..10) {
        0 | 1 => "old/Subroutines",
        2 => "demo/Sample",
        _ => random.choice(CLASSES.keys()).unwrap(),
    };
    let mut bytes = CLASSES[name].clone();
    let class = ClassFile::parse(&bytes).unwrap();
    // An older version has its types inferred.
    if class.version.major > 50 && class.bootstrap_methods.is_empty() && random.u8(..3) == 0 {
        bytes[MAJOR_VERSION] = random.u8(49..=50);
    }
    for _ in 0..random.choice([1, 1, 1, 2]).unwrap() {
        if change_method(&class, &mut bytes, random).is_none() {
            let place = random.usize(..bytes.len());
            nudge(&mut bytes[place], random);
        }
    }
    Mutant { name, bytes }
}

/// Gives `None` to have any byte of the file changed instead.
fn change_method(class: &ClassFile, bytes: &mut [u8], random: &mut Rng) -> Option<()> {
    let method = random.choice(&class.methods)?;
    let code = method.code.as_ref()?;
    let find = |part: &[u8]| bytes.windows(part.len()).position(|window| window == part);
    let start = find(&[&(code.bytes.len() as u32).to_be_bytes(), &code.bytes[..]].concat())? + 4;
    let end = start + code.bytes.len();
    let region = match random.u8(..12) {
        0..4 => {
            let (offset, _) = random.choice(class.instructions(code).unwrap())?;
            let opcode = &mut bytes[start + offset as usize];
            let family = FAMILIES.iter().find(|family| family.iter().any(|range| range.contains(opcode)))?;
            *opcode = random.choice(family.iter().cloned().flatten().collect::<Vec<_>>())?;
            return Some(());
        }
        4..6 => start..end,
        6 => {
            let table = code.stack_map.as_ref()?;
            let start = end + bytes[end..].windows(table.len()).position(|window| window == table)?;
            start..start + table.len()
        }
        7 => end..end + 2 + 8 * code.exception_table.len(),
        // The method's flags, name and descriptor, and the sizes of its frame.
        8 => start - 22..start - 4,
        _ => return None,
    };
    nudge(&mut bytes[random.usize(region)], random);
    Some(())
}

/// A mutant with bytes cut out, repeated or overwritten anywhere.
pub(crate) fn damaged(seed: usize) -> Mutant {
    let mut class = mutant(seed);
    damage(&mut class.bytes, &mut Rng::with_seed(!seed as u64));
    class
}

pub(crate) fn damage(bytes: &mut Vec<u8>, random: &mut Rng) {
    for _ in 0..random.u8(1..4) {
        let start = random.usize(..bytes.len());
        let end = bytes.len().min(start + random.usize(1..9));
        match random.u8(..12) {
            0 => bytes.truncate(start + 1),
            1 if end < bytes.len() => drop(bytes.drain(start..end)),
            2 => drop(bytes.splice(start..start, bytes[start..end].to_vec())),
            3 | 4 => bytes[start..end].fill(random.choice([0, 0x7f, 0xff]).unwrap()),
            _ => nudge(&mut bytes[start], random),
        }
    }
}

fn nudge(byte: &mut u8, random: &mut Rng) {
    *byte = match random.u8(..4) {
        0 => byte.wrapping_add(1),
        1 => byte.wrapping_sub(1),
        2 => *byte ^ 1 << random.u8(..8),
        _ => random.u8(..),
    };
}
