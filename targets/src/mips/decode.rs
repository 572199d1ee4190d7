//! Reads encoded instructions back: as text for listings, and as effects for filling delay slots.

use super::Mips;
use super::encode::NOP;
use super::opcodes::{Field, Opcode, Opcode::*, Row};
use super::registers::{AT, CONTEXT, NAMES, RA, SP, T9, fpr, gpr, is_float};
use crate::codegen::{Behaviour, Decoded, Effects, PhysReg, RegSet};

// No instruction names an odd float register, so these numbers are free.
const HI_AND_LO: PhysReg = fpr(1);
const FLOAT_FLAG: PhysReg = fpr(3);
const MEMORY: PhysReg = fpr(5);

const EVERYTHING: RegSet = RegSet::from_bits(!0);

fn base(word: u32) -> PhysReg {
    gpr(Field::Base.read(word) as u8)
}

impl Mips {
    pub(super) fn effects(&self, word: u32) -> Effects {
        let opcode = Opcode::of(word).expect("every instruction comes from the table");
        let Effects { mut reads, mut writes, mut behaviour } = Effects::default();
        for &field in opcode.row().fields {
            match field {
                Field::Output(place) => writes = writes.with(place.register(word)),
                Field::Input(_, place) => reads = reads.with(place.register(word)),
                Field::Base => {
                    reads = reads.with(base(word)).with(MEMORY);
                    // Any access might be volatile, so all keep their order but loads from the frame.
                    if writes.is_empty() || SP != base(word).into() {
                        (writes, behaviour) = (writes.with(MEMORY), Behaviour::Visible);
                    }
                }
                _ => {}
            }
        }
        if opcode.keeps_output() {
            reads = reads | writes;
        }
        match opcode {
            Mul | Mult | Multu | Div | Divu => writes = writes.with(HI_AND_LO),
            Mfhi | Mflo => reads = reads.with(HI_AND_LO),
            CUn | CEq | COlt | COle => writes = writes.with(FLOAT_FLAG),
            Bc1f | Bc1t | Movf | Movt | FloatMovf | FloatMovt => reads = reads.with(FLOAT_FLAG),
            // It only reads the program counter. A call's distance is still zero here.
            Bal if Field::Relative.read(word) != 0 => {
                (writes, behaviour) = (writes.with(RA.physical()), Behaviour::Fixed);
            }
            Bal | Jal | Jalr => {
                let arguments = self.abi.integer_arguments.iter().chain(&self.abi.float_arguments).copied();
                let needed = self.preserved() | arguments.chain((opcode == Jalr).then(|| T9.physical())).collect();
                (writes, behaviour) = (writes.with(RA.physical()), Behaviour::Calls(needed));
            }
            Jr if RA == base(word).into() => {
                let results = self.abi.integer_results.into_iter().chain([self.abi.float_result]);
                behaviour = Behaviour::Leaves(self.preserved() | results.collect());
            }
            Jr => behaviour = Behaviour::Leaves(EVERYTHING),
            Ll | Sc | Sync => behaviour = Behaviour::Fixed,
            Syscall | Break => (reads, behaviour) = (EVERYTHING, Behaviour::Fixed),
            _ => {}
        }
        // A long jump overwrites it ahead of its delay slot.
        if self.is_relative && reads.contains(AT.physical()) && !matches!(behaviour, Behaviour::Leaves(_)) {
            behaviour = Behaviour::Fixed;
        }
        Effects { reads, writes, behaviour }
    }

    fn preserved(&self) -> RegSet {
        self.abi.machine.callee_saved().with(SP.physical()).with(CONTEXT.physical())
    }
}

/// The row's mnemonic, or those of its single and its double form.
pub(super) fn mnemonics(row: &Row) -> impl Iterator<Item = String> {
    let suffixes: &[&str] = if precision(row).is_some() { &[".s", ".d"] } else { &[""] };
    suffixes.iter().map(|suffix| format!("{}{suffix}", row.mnemonic))
}

/// The manual's name for `word`, even where a listing has a shorter one.
pub(super) fn mnemonic(word: u32) -> String {
    let name = |row| mnemonics(row).nth(precision(row).map_or(0, |field| field.read(word) as usize));
    Opcode::of(word).map(Opcode::row).and_then(name).unwrap_or_else(|| "(bad)".into())
}

fn precision(row: &Row) -> Option<Field> {
    row.fields.iter().copied().find(|field| matches!(field, Field::Double(_)))
}

/// The instruction `word`, which lies at `offset`.
pub(super) fn decode(word: u32, offset: u32) -> Decoded {
    let Some(opcode) = Opcode::of(word) else { return Decoded { length: 4, text: "(bad)".into(), target: None } };
    let name = |register: PhysReg| match register.index() {
        number if is_float(register) => format!("f{}", number - 32),
        number => NAMES[number].to_string(),
    };
    let (full_name, mut operands, mut target) = (mnemonic(word), Vec::new(), None);
    for &field in opcode.row().fields {
        let value = field.read(word);
        match field {
            Field::Output(place) | Field::Input(_, place) => operands.push(name(place.register(word))),
            Field::Base => operands[1] += &format!("({})", name(base(word))),
            Field::Signed | Field::Count => operands.push(value.to_string()),
            Field::Unsigned => operands.push(format!("{value:#x}")),
            Field::Control => operands.push(format!("${value}")),
            Field::Size => operands.push((value + 1).to_string()),
            Field::End => operands.push((value + 1 - Field::Count.read(word)).to_string()),
            Field::Relative => target = Some(offset.wrapping_add_signed(4 + 4 * value)),
            Field::Region => target = Some(4 * value as u32),
            Field::Double(_) | Field::Echo(_) => {}
        }
    }
    let mut operands: Vec<&str> = operands.iter().map(String::as_str).collect();
    let mnemonic;
    (mnemonic, operands) = match (opcode, &operands[..]) {
        _ if word == NOP => ("nop", vec![]),
        (Or, &[to, from, "zero"]) => ("move", vec![to, from]),
        (Addiu | Ori, &[to, "zero", value]) => ("li", vec![to, value]),
        (Subu, &[to, "zero", from]) => ("negu", vec![to, from]),
        (Beq, ["zero", "zero"]) => ("b", vec![]),
        (Beq, &[tested, "zero"]) => ("beqz", vec![tested]),
        (Bne, &[tested, "zero"]) => ("bnez", vec![tested]),
        _ => (&*full_name, operands),
    };
    operands.extend(target.map(|_| ""));
    let space = if operands.is_empty() { "" } else { " " };
    Decoded { length: 4, text: format!("{mnemonic}{space}{}", operands.join(", ")), target }
}
