//! The table from which a program makes machine code while it runs, by copying and patching.
//!
//! A *stencil* is one operation, such as an addition or a branch. [`recipes`] gives each as IR. The back end compiles it
//! with several choices of registers and numbers, and [`learn`] finds from the results which bits hold which operand. So
//! the program needs no knowledge of the CPU, and a back end needs no second encoder.
//!
//! ```text
//!  0  how many integer temporaries there are; how many of the last of those a function must save; how many registers
//!     there are for variables, which it must save too; how many float temporaries
//!  4  the offset in a frame of the first free slot; the bytes above the saved registers; the code's mode bits
//!  7  the bytes that a call pushes; the DWARF numbers of the stack pointer and the return address; ELF's machine
//! 12  ELF's flags: u32, in the target's byte order
//! 16  the number of each register: the temporaries, then the variables, and from the 16th on the floats
//! 48  the word of the register block that has each integer register
//! 64  the DWARF number of each
//! 80  the sizes of frames, in units of 16 bytes
//! 96  the offset of each stencil, and of the end of the last: u16, in the target's byte order
//! ```
//!
//! A stencil is a run of *forms*, the best first. It has none if the CPU cannot do it without a call.
//!
//! | Part | Bytes |
//! | --- | --- |
//! | form | the length of the form; its flags; the length of its code; the code; a hole for each operand |
//! | hole | two that say what fits; a count; that many runs |
//! | run | an offset in the code; 8 × a shift to the right plus a shift to the left; a mask |
//!
//! The code is that for operands of zero. Each run shifts its operand both ways, masks it, and flips those bits of its
//! byte. For a register, what fits is a set of its places in the list, modulo 16, with the high byte first and
//! its top bit set. For a number, it is a width plus 64 if that counts a sign, and how many low bits are zero. For a label, which is at most 32 KB
//! away, it is 0, and the offset in the code that its distance counts from.

mod learn;
mod recipes;
mod sketch;

use cortado_ir::DataLayout;
use rayon::prelude::*;

use self::learn::{Domain, Form, Learner};
use crate::codegen::{Fragments, PhysReg, RegClass, RegSet};

/// The datum that a module gets the table as, by declaring it.
pub(crate) const SYMBOL: &str = "cortado_stencils";

const FRAME_SIZES: [u32; 16] = [32, 48, 64, 80, 96, 112, 128, 160, 192, 256, 320, 384, 512, 768, 1024, 2048];
const FIRST_FLOAT: usize = 16;
const MOST_VARIABLES: usize = 8;
const REGISTER_HOLE: u16 = 0x8000;

// The flags of a form.
const APART: u8 = 1;
const IN_PLACE: u8 = 2;
const ALIGNED: u8 = 4;
const FITS_DELAY_SLOT: u8 = 8;
const HAS_DELAY_SLOT: u8 = 16;

/// What each register is used for. Those that are not listed are the stencils' own.
struct Roles {
    temporaries: Vec<PhysReg>,
    variables: Vec<PhysReg>,
    floats: Vec<PhysReg>,
}

impl Roles {
    fn new(cpu: &dyn Fragments) -> Self {
        let abi = cpu.convention();
        let volatile = |class| {
            let order = abi.machine.preference_order(class).iter().copied();
            order.filter(|register| !abi.callee_saved.contains(register)).collect::<Vec<_>>()
        };
        let (integers, mut floats) = (volatile(RegClass::Integer), volatile(RegClass::Float));
        // Instructions that need particular registers take them from the start of the order.
        let claimed: RegSet = integers.iter().take(3).copied().collect::<RegSet>() | cpu.call_registers();
        let wanted = integers.len().saturating_sub(5).clamp(3, 6);
        let spare = integers.iter().rev().copied().filter(|&register| !claimed.contains(register));
        let mut temporaries: Vec<PhysReg> = spare.take(wanted).collect();
        let mut saved =
            abi.callee_saved.iter().copied().filter(|&it| !abi.machine.registers(RegClass::Float).contains(it));
        temporaries.extend(saved.by_ref().take(wanted - temporaries.len()));
        floats.retain(|_| cpu.has_float_registers());
        let floats = floats.into_iter().skip(3).take(5).collect();
        Self { temporaries, variables: saved.take(MOST_VARIABLES).collect(), floats }
    }

    fn of_class(&self, class: RegClass) -> Vec<PhysReg> {
        match class {
            RegClass::Integer => [&self.temporaries[..], &self.variables].concat(),
            RegClass::Float => self.floats.clone(),
        }
    }
}

pub(crate) fn table(cpu: &dyn Fragments) -> Result<Vec<u8>, String> {
    let roles = Roles::new(cpu);
    let stencils = learn_all(cpu, &roles);
    let layout = cpu.facts().layout;
    let mut bytes = header(cpu, &roles, stencils.iter().flatten().map(|form| form.frame_bytes).max().unwrap_or(0));
    let index = bytes.len();
    bytes.resize(index + 2 * (stencils.len() + 1), 0);
    for (number, forms) in stencils.iter().chain([&Vec::new()]).enumerate() {
        put_offset(layout, &mut bytes, index + 2 * number)?;
        // One that is too long to describe is no faster than a call.
        bytes.extend(forms.iter().filter_map(|form| encode(form, &roles)).flatten());
    }
    Ok(bytes)
}

fn learn_all(cpu: &dyn Fragments, roles: &Roles) -> Vec<Vec<Form>> {
    let recipes = recipes::all(cpu.facts().layout.word());
    let learn = |recipe| Learner { cpu, roles, recipe }.forms();
    recipes.par_iter().map(|recipe| recipe.as_ref().map(learn).unwrap_or_default()).collect()
}

fn put_offset(layout: DataLayout, bytes: &mut [u8], at: usize) -> Result<(), String> {
    let offset = u16::try_from(bytes.len()).map_err(|_| "the stencils take more than 64 KB".to_owned())?;
    layout.write(&mut bytes[at..][..2], offset.into());
    Ok(())
}

fn header(cpu: &dyn Fragments, roles: &Roles, reserved: u32) -> Vec<u8> {
    let (abi, facts) = (cpu.convention(), cpu.facts());
    let saved_temporaries = roles.temporaries.iter().filter(|register| abi.callee_saved.contains(register)).count();
    let counts = [roles.temporaries.len(), saved_temporaries, roles.variables.len(), roles.floats.len()];
    let frame = [reserved.next_multiple_of(8), (-abi.return_address).max(0).cast_unsigned(), cpu.code_mode()];
    let calls = facts.call_frame;
    let debugging = [calls.pushed_by_call as u16, calls.stack_pointer, calls.return_address, facts.elf_machine];
    let mut bytes = [&counts.map(|it| it as u8)[..], &frame.map(|it| it as u8), &debugging.map(|it| it as u8)].concat();
    bytes.resize(80, 0);
    facts.layout.write(&mut bytes[12..16], facts.elf_flags.into());
    for (place, register) in roles.of_class(RegClass::Integer).into_iter().enumerate() {
        bytes[16 + place] = register.number();
        bytes[48 + place] = abi.register_block(facts.layout).find(|entry| entry.0 == register).map_or(0, |it| it.1);
        bytes[64 + place] = cpu.dwarf_register(register) as u8;
    }
    for (place, register) in (FIRST_FLOAT..).zip(&roles.floats) {
        bytes[16 + place] = register.number();
    }
    bytes.extend(FRAME_SIZES.map(|size| (size / 16) as u8));
    bytes
}

fn encode(form: &Form, roles: &Roles) -> Option<Vec<u8>> {
    let mut bytes = [&[0, form.flags, form.code.len() as u8], &form.code[..]].concat();
    for hole in &form.holes {
        bytes.extend(match hole.domain {
            Domain::Registers(class, allowed) => {
                let places = roles.of_class(class).into_iter().enumerate();
                let set: u16 = places.map(|(place, register)| u16::from(allowed.contains(register)) << place).sum();
                (set | REGISTER_HOLE).to_be_bytes()
            }
            Domain::Numbers(range) => [range.width | u8::from(range.is_signed) << 6, range.zeros],
            Domain::Labels { bias } => [0, bias],
        });
        let mut runs: Vec<[u8; 3]> = Vec::new();
        for &(target, source) in &hole.bits {
            let (offset, bit) = ((target / 8) as u8, (target % 8) as u8);
            let shifts = source.saturating_sub(bit) << 3 | bit.saturating_sub(source);
            match runs.iter_mut().find(|run| run[..2] == [offset, shifts]) {
                Some(run) => run[2] |= 1 << bit,
                None => runs.push([offset, shifts, 1 << bit]),
            }
        }
        bytes.push(runs.len() as u8);
        bytes.extend(runs.concat());
    }
    bytes[0] = bytes.len().try_into().ok()?;
    Some(bytes)
}
