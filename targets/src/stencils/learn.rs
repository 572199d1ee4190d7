//! Finds out which bits of a stencil's code hold which operand, by compiling it with one operand changed at a time.
//!
//! A form is kept only for operands whose bits are simply copied into the code. Registers that change the instructions
//! themselves get a form of their own, and numbers that do so get none.

use super::sketch::{Operand, Range, Recipe, Shape, Side};
use super::{ALIGNED, APART, FITS_DELAY_SLOT, HAS_DELAY_SLOT, IN_PLACE, Roles};
use crate::codegen::{Fragment, Fragments, PhysReg, Piece, Pins, RegClass, RegSet};

/// The ranges that are tried for numbers, the widest first.
const RANGES: [Range; 9] = [
    Range::signed(32),
    Range::signed(16),
    Range::unsigned(16, 0),
    Range::unsigned(15, 0),
    Range::unsigned(12, 0),
    Range::unsigned(10, 0),
    Range::unsigned(8, 0),
    Range::unsigned(7, 0),
    Range::unsigned(5, 0),
];
/// The top bits of the number that a range is first tried with. No change of one bit makes it small or regular.
const PATTERN: i32 = 0xd5a6_b2cd_u32.cast_signed();
const LABELS: Range = Range::signed(16);
/// How many other numbers a form must also give the right code for.
const CHECKS: i32 = 8;

#[derive(Clone, Copy, Debug)]
pub(super) enum Domain {
    Registers(RegClass, RegSet),
    Numbers(Range),
    Labels { bias: u8 },
}

#[derive(Debug)]
pub(super) struct Hole {
    pub(super) domain: Domain,
    /// Each bit of the code that depends on the operand, and the bit of the operand that it follows.
    pub(super) bits: Vec<(usize, u8)>,
}

#[derive(Debug)]
pub(super) struct Form {
    pub(super) code: Vec<u8>,
    pub(super) holes: Vec<Hole>,
    pub(super) flags: u8,
    pub(super) frame_bytes: u32,
    instructions: usize,
}

impl Hole {
    fn flip(&self, code: &mut [u8], value: i32) {
        let value = if let Domain::Labels { bias } = self.domain { value - i32::from(bias) } else { value };
        self.bits
            .iter()
            .for_each(|&(target, source)| code[target / 8] ^= (value >> source & 1).to_le_bytes()[0] << (target % 8));
    }
}

impl Form {
    fn patched(&self, values: &[i32]) -> Vec<u8> {
        let mut code = self.code.clone();
        self.holes.iter().zip(values).for_each(|(hole, &value)| hole.flip(&mut code, value));
        code
    }

    fn takes_registers(&self, values: &[i32]) -> bool {
        self.holes.iter().zip(values).all(|(hole, &value)| match hole.domain {
            Domain::Registers(_, allowed) => allowed.contains(register(value)),
            _ => true,
        })
    }
}

fn register(value: i32) -> PhysReg {
    PhysReg::new(value as u8)
}

/// The bits in which two pieces of code differ, if they are equally long.
fn difference(first: &[u8], second: &[u8]) -> Option<Vec<usize>> {
    let differs = |&bit: &usize| (first[bit / 8] ^ second[bit / 8]) >> (bit % 8) & 1 != 0;
    (first.len() == second.len()).then(|| (0..8 * first.len()).filter(differs).collect())
}

/// A member of a range that looks like no special case. Each operand has its own, so that no two slots are one.
fn sample(range: Range, operand: usize) -> i32 {
    let top = (PATTERN.cast_unsigned() >> (32 - range.width + u8::from(range.is_signed))).cast_signed();
    let has_room = range.width - range.zeros > 4;
    range.member(top ^ if has_room { [0, 3, 5, 6][operand % 4] << range.zeros } else { 0 })
}

pub(super) struct Learner<'a> {
    pub(super) cpu: &'a dyn Fragments,
    pub(super) roles: &'a Roles,
    pub(super) recipe: &'a Recipe,
}

/// The operands of one attempt at a form.
#[derive(Clone)]
struct Trial {
    operands: Vec<Operand>,
    values: Vec<i32>,
    /// Whether the result replaces the first input.
    in_place: bool,
}

impl Trial {
    fn with(&self, operand: usize, value: i32) -> Vec<i32> {
        let mut values = self.values.clone();
        values[operand] = value;
        if self.in_place && operand < 2 {
            values[..2].fill(value);
        }
        values
    }
}

impl Learner<'_> {
    /// The forms of the stencil, the shortest first.
    pub(super) fn forms(&self) -> Vec<Form> {
        let widest = self.recipe.operands(self.cpu.facts().layout.word());
        let mut ladder: Vec<Vec<Form>> = Vec::new();
        let mut tried = Vec::new();
        for limit in RANGES {
            let narrowed = |operand: &Operand| match *operand {
                Operand::Number(own) if limit.width < own.width => {
                    Operand::Number(Range { width: limit.width, is_signed: own.is_signed && limit.is_signed, ..own })
                }
                other => other,
            };
            let operands: Vec<Operand> = widest.iter().map(narrowed).collect();
            if !tried.contains(&operands) {
                let to_beat = ladder.last().map_or(usize::MAX, |forms| forms[0].instructions);
                ladder.extend(Some(self.cover(&operands, to_beat)).filter(|forms| !forms.is_empty()));
                tried.push(operands);
            }
        }
        ladder.into_iter().rev().take(if self.recipe.is_shortcut { 1 } else { usize::MAX }).flatten().collect()
    }

    /// Forms for every choice of registers, if the first has fewer instructions than `to_beat`.
    fn cover(&self, operands: &[Operand], to_beat: usize) -> Vec<Form> {
        let mut forms: Vec<Form> = Vec::new();
        let can_share = self.recipe.has_result_operand()
            && matches!(operands, [Operand::Register(result), Operand::Register(input), ..] if result == input);
        for in_place in [false, true].into_iter().filter(|&in_place| can_share || !in_place) {
            let flag = if in_place { IN_PLACE } else { APART };
            for values in self.choices(operands, in_place) {
                if forms.iter().any(|form| form.flags & flag != 0 && form.takes_registers(&values)) {
                    continue;
                }
                let trial = Trial { operands: operands.to_vec(), values, in_place };
                match self.form(&trial, if forms.is_empty() { to_beat } else { usize::MAX }) {
                    Some(mut form) => {
                        let shared =
                            can_share.then(|| Trial { in_place: true, ..trial.clone() }.with(0, trial.values[1]));
                        form.flags |=
                            if shared.is_none_or(|it| self.agrees(&form, &it)) { flag | IN_PLACE } else { flag };
                        forms.push(form);
                    }
                    None if forms.is_empty() => return forms,
                    None => {}
                }
            }
        }
        forms
    }

    /// Every way to give the operands registers of their own. High ones come first, as their code serves low ones too.
    fn choices(&self, operands: &[Operand], in_place: bool) -> Vec<Vec<i32>> {
        let mut choices = vec![Vec::new()];
        for (index, operand) in operands.iter().enumerate() {
            let options: Vec<i32> = match *operand {
                Operand::Register(class) => self.candidates(class),
                Operand::Number(range) => vec![sample(range, index)],
                Operand::Label => vec![sample(Range { zeros: 2, ..LABELS }, 0)],
            };
            let is_register = |place: usize| matches!(operands[place], Operand::Register(_));
            let fits = |earlier: &[i32], value: i32| match index {
                1 if in_place => value == earlier[0],
                _ => !is_register(index) || !(0..index).any(|place| is_register(place) && earlier[place] == value),
            };
            let longer = |earlier: &Vec<i32>| {
                let fitting = options.iter().filter(|&&value| fits(earlier, value));
                fitting.map(|&value| [&earlier[..], &[value]].concat()).collect::<Vec<_>>()
            };
            choices = choices.iter().flat_map(longer).collect();
        }
        choices
    }

    fn candidates(&self, class: RegClass) -> Vec<i32> {
        let all: RegSet = self.roles.of_class(class).into_iter().collect();
        let mut numbers: Vec<i32> = all.iter().map(|register| register.number().into()).collect();
        numbers.reverse();
        numbers
    }

    fn form(&self, trial: &Trial, to_beat: usize) -> Option<Form> {
        let fragment = self.compile(&trial.values)?;
        let (instructions, branches) = self.cpu.count(&fragment);
        let code = fragment.compiled.code.bytes;
        let ends_in_call = fragment.compiled.calls.iter().all(|call| call.return_offset as usize == code.len());
        if instructions >= to_beat || !ends_in_call {
            return None;
        }
        // Numbers fail most often, so they go first.
        let mut holes = Vec::new();
        for (index, operand) in trial.operands.iter().enumerate().rev() {
            holes.push(match *operand {
                Operand::Register(class) => self.register_hole(trial, index, class, &code),
                Operand::Number(range) => self.number_hole(trial, index, Domain::Numbers(range), &code)?,
                Operand::Label => self.number_hole(trial, index, self.label_domain(trial, index, &code)?, &code)?,
            });
        }
        holes.reverse();
        if trial.in_place {
            holes[1].bits.clear();
        }
        let mut targets: Vec<usize> = holes.iter().flat_map(|hole| &hole.bits).map(|bit| bit.0).collect();
        targets.sort_unstable();
        if targets.windows(2).any(|pair| pair[0] == pair[1]) {
            return None;
        }

        let has_label = trial.operands.last() == Some(&Operand::Label);
        let (recipe, has_slots) = (self.recipe, self.cpu.has_delay_slots());
        let is_plain = recipe.shape == Shape::Plain && recipe.takes == Side::Operands && recipe.gives == Side::Operands;
        let reads_registers =
            trial.operands.iter().take(recipe.inputs.len()).all(|it| matches!(it, Operand::Register(_)));
        let flags = [
            (fragment.compiled.code.alignment > self.cpu.least_instruction(), ALIGNED),
            (has_slots && instructions == 1 && is_plain, FITS_DELAY_SLOT),
            (has_slots && has_label && branches == 1 && reads_registers, HAS_DELAY_SLOT),
        ];
        let flags = flags.iter().filter(|flag| flag.0).map(|flag| flag.1).sum();
        let mut form = Form { code, holes, flags, frame_bytes: fragment.frame_bytes, instructions };
        form.code = form.patched(&trial.values);
        self.try_exchanges(&mut form, trial);
        self.passes_checks(&form, trial).then_some(form)
    }

    fn register_hole(&self, trial: &Trial, index: usize, class: RegClass, code: &[u8]) -> Hole {
        let own = trial.values[index];
        let in_use = |value: &i32| {
            (0..).zip(&trial.operands).any(|(at, it)| matches!(it, Operand::Register(_)) && trial.values[at] == *value)
        };
        let changed = |value: i32| Some((value ^ own, difference(code, &self.code(&trial.with(index, value))?)?));
        let mut samples: Vec<(i32, Vec<usize>)> =
            self.candidates(class).into_iter().filter(|value| !in_use(value)).filter_map(changed).collect();
        // If the instructions stay the same, each changed bit of the number changes as many bits of the code.
        let per_bit = |(change, bits): &(i32, Vec<usize>)| {
            Some(bits.len() / change.count_ones() as usize)
                .filter(|_| bits.len().is_multiple_of(change.count_ones() as usize))
        };
        let mentions = samples
            .iter()
            .filter_map(per_bit)
            .max_by_key(|&it| samples.iter().filter(|&other| per_bit(other) == Some(it)).count());
        samples.retain(|sample| mentions.is_some() && per_bit(sample) == mentions);
        let source = |target: usize| {
            let is_set = code[target / 8] >> (target % 8) & 1 != 0;
            (0..6_u8).find(|bit| {
                is_set == (own >> bit & 1 != 0)
                    && samples.iter().all(|(change, bits)| (change >> bit & 1 != 0) == bits.contains(&target))
            })
        };
        let targets: std::collections::BTreeSet<usize> = samples.iter().flat_map(|sample| sample.1.clone()).collect();
        let bits: Option<Vec<(usize, u8)>> =
            targets.into_iter().map(|target| Some((target, source(target)?))).collect();
        let others = samples.iter().filter(|_| bits.is_some()).map(|(change, _)| register(change ^ own));
        let domain = Domain::Registers(class, others.chain([register(own)]).collect());
        Hole { domain, bits: bits.unwrap_or_default() }
    }

    /// Lets each operand have the registers that the others had in the trial, where the form proves right for them.
    fn try_exchanges(&self, form: &mut Form, trial: &Trial) {
        let count = trial.operands.len();
        for (first, second) in (0..count).flat_map(|first| (0..first).map(move |second| (first, second))) {
            let (one, other) = (trial.values[first], trial.values[second]);
            let Operand::Register(_) = trial.operands[first] else { continue };
            let values = Trial { values: trial.with(first, other), ..trial.clone() }.with(second, one);
            if trial.operands[first] == trial.operands[second] && one != other && self.agrees(form, &values) {
                for (hole, &value) in form.holes.iter_mut().zip(&values) {
                    if let Domain::Registers(_, allowed) = &mut hole.domain {
                        *allowed = allowed.with(register(value));
                    }
                }
            }
        }
    }

    /// A distance counts from where one step back borrows through the whole field.
    fn label_domain(&self, trial: &Trial, index: usize, code: &[u8]) -> Option<Domain> {
        let unit = self.cpu.least_instruction() as i32;
        let at = |distance: i32| self.code(&trial.with(index, (1 << 14) + distance));
        let borrows = |bias: i32| Some(difference(&at(bias)?, &at(bias - unit)?)?.len() > 10);
        let mut biases = (0..=code.len() as i32 / unit + 2).rev().map(|units| units * unit);
        Some(Domain::Labels { bias: biases.find(|&bias| borrows(bias) == Some(true))?.try_into().ok()? })
    }

    fn range_of(&self, domain: Domain) -> Option<(Range, i32)> {
        match domain {
            Domain::Numbers(range) => Some((range, 0)),
            Domain::Labels { bias } => {
                Some((Range { zeros: self.cpu.least_instruction().ilog2() as u8, ..LABELS }, bias.into()))
            }
            Domain::Registers(..) => None,
        }
    }

    fn number_hole(&self, trial: &Trial, index: usize, domain: Domain, code: &[u8]) -> Option<Hole> {
        let (range, bias) = self.range_of(domain)?;
        let mut bits: Vec<(usize, u8)> = Vec::new();
        for source in range.zeros..range.width {
            let value = range.member((trial.values[index] - bias) ^ 1 << source) + bias;
            for target in difference(code, &self.code(&trial.with(index, value))?)? {
                if bits.iter().any(|bit| bit.0 == target) {
                    return None;
                }
                bits.push((target, source));
            }
        }
        Some(Hole { domain, bits })
    }

    /// Tries other numbers, all at once. The back end may know shorter code for some, which proves nothing.
    fn passes_checks(&self, form: &Form, trial: &Trial) -> bool {
        (1..=CHECKS).all(|round| {
            let vary = |(index, (hole, &value)): (i32, (&Hole, &i32))| match self.range_of(hole.domain) {
                Some((range, bias)) => {
                    // The top two bits stay, so that the number stays large.
                    let noise =
                        PATTERN.wrapping_mul(2 * (round * 5 + index) + 1).cast_unsigned() >> 2 >> (32 - range.width);
                    range.member((value - bias) ^ noise.cast_signed()) + bias
                }
                None => value,
            };
            let values: Vec<i32> = (0..).zip(form.holes.iter().zip(&trial.values)).map(vary).collect();
            values == trial.values
                || self.code(&values).is_some_and(|code| code.len() < form.code.len() || code == form.patched(&values))
        })
    }

    fn agrees(&self, form: &Form, values: &[i32]) -> bool {
        self.code(values).is_some_and(|code| code == form.patched(values))
    }

    fn code(&self, values: &[i32]) -> Option<Vec<u8>> {
        self.compile(values).map(|fragment| fragment.compiled.code.bytes)
    }

    fn compile(&self, values: &[i32]) -> Option<Fragment> {
        let label = values.last().copied().unwrap_or_default();
        self.cpu.fragment(match self.recipe.shape {
            Shape::Jump => Piece::Jump(label),
            Shape::Padding => Piece::Padding,
            Shape::Prologue(size) => Piece::Prologue(size),
            Shape::Epilogue(size) => Piece::Epilogue(size),
            _ => self.body(values, label)?,
        })
    }

    fn body(&self, values: &[i32], last: i32) -> Option<Piece> {
        let (recipe, abi, layout) = (self.recipe, self.cpu.convention(), self.cpu.facts().layout);
        if self.roles.floats.is_empty() && recipe.inputs.iter().chain(&recipe.result).any(|ty| ty.is_float()) {
            return None;
        }
        let operands = recipe.operands(layout.word());
        let in_register =
            |index: usize| matches!(operands[index], Operand::Register(_)).then(|| register(values[index]));
        let of_result =
            |ty| abi.results(layout, ty)[..layout.bytes(ty).div_ceil(layout.word_bytes()) as usize].to_vec();
        let first_input = usize::from(recipe.has_result_operand());
        let outputs = match recipe.gives {
            Side::Operands => (0..first_input).filter_map(in_register).collect(),
            _ => recipe.result.map(of_result).unwrap_or_default(),
        };
        let kept = if recipe.shape == Shape::Guarded { &self.roles.temporaries[..] } else { &[] };
        let inputs: Option<Vec<PhysReg>> = match recipe.takes {
            Side::Operands => {
                Some((first_input..operands.len()).filter_map(in_register).chain(kept.to_vec()).collect())
            }
            Side::Result => Some(of_result(recipe.inputs[0])),
            Side::Arguments => None,
        };
        let claimed: RegSet =
            [RegClass::Integer, RegClass::Float].into_iter().flat_map(|it| self.roles.of_class(it)).collect();
        let all =
            [RegClass::Integer, RegClass::Float].into_iter().flat_map(|class| abi.machine.preference_order(class));
        let mut usable: Vec<PhysReg> =
            all.copied().filter(|&it| !claimed.contains(it) && !abi.callee_saved.contains(&it)).collect();
        for &register in inputs.iter().flatten().chain(&outputs) {
            if !usable.contains(&register) {
                usable.push(register);
            }
        }
        let keeps_inputs =
            recipe.takes == Side::Operands && recipe.gives == Side::Operands && recipe.shape != Shape::Call;
        let frame_size = if recipe.takes == Side::Arguments { last.cast_unsigned() } else { 0 };
        let (signature, function) = recipe.sketch(layout.word(), values, kept.len());
        Some(Piece::Body(
            signature,
            Box::new(function),
            Pins { inputs, outputs, keeps_inputs, usable, frame_size, label: last },
        ))
    }
}
