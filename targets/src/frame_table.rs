//! The one table from which a managed runtime gets handlers, stack maps and stack traces.
//!
//! ```text
//!  0  the index's offset: u32         in the target's byte order, like all that has a type
//!  4  its count: u32
//!  8  the logarithm of the code unit: u8
//!  9  the bytes of a frame above its saved registers: u8
//! 10  where a frame's return address is, from its caller's stack pointer: i8
//! 11  0, which serves as the empty set
//! 12  places: u32...                  an offset in a frame, or one in the register block plus 1
//!     index: (code: i32, record: u32) for each function with call sites, by rising address;
//!                                     `code` counts from its own address
//!     records
//! ```
//!
//! A record is a run of unsigned LEB128 numbers, and is named by its offset in the table. Equal records are stored
//! once. A name marked ↑ is shorter: it is the distance back from the start of the record that holds it, or 0 for
//! none. A *set* is a number of any length, with a bit for each member. Distances in code count code units.
//!
//! | Record | Numbers |
//! | --- | --- |
//! | function | the word of the frame at which its saved registers start; the set of those, by their index in the register block less 2; its items; 0; a line for each call that is not hidden |
//! | line (inline) | 4 × the lines after the last, or 4 × those before - 2; plus 1 if an instance↑ follows, whose origin's line is then the last |
//! | instance | the instance↑ that it is inlined in; its origin↑; the call's line from that of the caller's origin, as 2 × the lines after or 2 × those before - 1 |
//! | origin, which also serves as an instance | 0; its scope↑; its name's text↑; a line in it |
//! | scope | the text↑ up to its last dot; the rest's text↑; the text↑ of its file's name after the part that the rest starts with; that part's length |
//! | text | a count; that many UTF-16 units |
//!
//! An item is 4 × `n` plus a kind. For a call, `n` is the distance from the last return address or the function's start.
//!
//! | Kind | Meaning |
//! | --- | --- |
//! | 0 | A call whose references are the last set given, or none before the first |
//! | 1 | A call, followed by the set of the places that hold its references |
//! | 2 | A call with no references |
//! | 3 | From here on, `n` is 2 × the offset of the calls' landing pad or 0, plus 1 if they are hidden |
//!
//! Artificial origins are left out, and a call that has no other is *hidden*. No byte among the items is zero. The
//! table holds no absolute address. It relies on the linker keeping functions in order.

use std::cmp::Reverse;

use cortado_ir::{Module, Origin, PositionData, Symbol};
use rustc_hash::FxHashMap;

use self::Number::{Near, Plain};
use crate::{CallSite, CompiledFunction, Description, Frame, Referent, Relocation, Section};

const SYMBOL: &str = "cortado_frame_table";
const BARE_SYMBOL: &str = "cortado_bare_frame_table";
const NONE: u32 = 0;
const HEADER_BYTES: usize = 12;
/// A register block starts with the program counter and the stack pointer.
const FIRST_SAVED: u32 = 2;

// The kinds of item.
const SAME_REFERENCES: u32 = 0;
const NEW_REFERENCES: u32 = 1;
const NO_REFERENCES: u32 = 2;
const CONTEXT: u32 = 3;

/// The table for these functions, if the module declares `cortado_frame_table` without defining it.
///
/// By the name `cortado_bare_frame_table`, it has no lines.
pub fn frame_table(module: &Module, functions: &[CompiledFunction], target: &Description) -> Option<(Symbol, Section)> {
    let symbol = wanted_symbol(module)?;
    let functions: Vec<_> = functions.iter().filter(|function| !function.calls.is_empty()).collect();
    let (layout, word) = (module.layout, module.layout.word_bytes());
    let places = places_by_use(&functions, word);
    let index = HEADER_BYTES + 4 * places.len();
    let frames = || functions.iter().map(|function| &function.frame);
    let top = frames().find_map(|frame| Some(frame.size - frame.saved.last()?.offset - word)).unwrap_or(0);
    let return_address = frames().next().map_or(0, |frame| frame.return_address.wrapping_sub(frame.size));
    let code_shift = target.call_frame.code_unit.ilog2();

    let mut bytes = vec![0; index + 8 * functions.len()];
    layout.write(&mut bytes[..4], index as u64);
    layout.write(&mut bytes[4..8], functions.len() as u64);
    bytes[8..11].copy_from_slice(&[code_shift as u8, top as u8, return_address as u8]);
    for (field, &place) in bytes[HEADER_BYTES..].chunks_mut(4).zip(&places) {
        layout.write(field, place.into());
    }
    let (places, has_lines) = (places.into_iter().zip(0..).collect(), module.find(SYMBOL).is_some());
    let (known, origins) = Default::default();
    let mut records = Records { module, has_lines, code_shift, top, places, bytes, known, origins };
    let mut relocations = Vec::with_capacity(functions.len());
    for (function, offset) in functions.into_iter().zip((index as u32..).step_by(8)) {
        let code = Referent::Symbol(function.symbol);
        relocations.push(Relocation { offset, kind: target.relative_relocation, target: code, addend: 0 });
        let record = records.function(function);
        layout.write(&mut records.bytes[offset as usize + 4..][..4], record.into());
    }
    Some((symbol, Section { bytes: records.bytes, alignment: 4, relocations }))
}

pub(crate) fn wanted_symbol(module: &Module) -> Option<Symbol> {
    module.find(SYMBOL).or_else(|| module.find(BARE_SYMBOL)).filter(|symbol| !module.data.contains_key(symbol))
}

/// Every place that holds a reference at some call. The commonest come first, where sets name them in the fewest bytes.
fn places_by_use(functions: &[&CompiledFunction], word: u32) -> Vec<u32> {
    let mut uses: FxHashMap<u32, u32> = FxHashMap::default();
    for place in functions.iter().flat_map(|function| &function.calls).flat_map(|call| places_of(call, word)) {
        *uses.entry(place).or_default() += 1;
    }
    let mut places: Vec<u32> = uses.keys().copied().collect();
    places.sort_unstable_by_key(|place| (Reverse(uses[place]), *place));
    places
}

fn places_of(call: &CallSite, word: u32) -> impl Iterator<Item = u32> {
    let registers = (0..u64::BITS).filter(|index| call.reference_registers >> index & 1 != 0);
    call.reference_slots.iter().copied().chain(registers.map(move |index| index * word + 1))
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Number {
    Plain(u32),
    /// A record that is named by its distance.
    Near(u32),
    /// Seven bits of a set, and whether more follow.
    Part(u8, bool),
}

fn set(members: impl Iterator<Item = u32>) -> Vec<Number> {
    let mut parts = vec![0];
    for member in members.map(|member| member as usize) {
        parts.resize(parts.len().max(member / 7 + 1), 0);
        parts[member / 7] |= 1 << (member % 7);
    }
    parts.iter().enumerate().map(|(index, &bits)| Number::Part(bits, index + 1 < parts.len())).collect()
}

/// 2 × the lines after `from`, or 2 × those before - 1.
fn lines_between(from: u32, to: u32) -> u32 {
    let after = to.wrapping_sub(from).cast_signed();
    (after << 1 ^ after >> 31).cast_unsigned()
}

struct Records<'a> {
    module: &'a Module,
    has_lines: bool,
    code_shift: u32,
    /// The bytes of a frame above its saved registers.
    top: u32,
    /// The member of a set that stands for each place.
    places: FxHashMap<u32, u32>,
    bytes: Vec<u8>,
    known: FxHashMap<Vec<Number>, u32>,
    origins: FxHashMap<Origin, (u32, u32)>,
}

impl Records<'_> {
    fn function(&mut self, function: &CompiledFunction) -> u32 {
        let module = self.module;
        // A stub has no IR, and so no positions.
        let positions = module.functions.get(&function.symbol).map(|function| &function.positions);
        let chain = |call: &CallSite| {
            let whole = positions.zip(call.position).into_iter().flat_map(|(positions, at)| positions.chain(at));
            whole.filter(|at| !module.origins[at.origin].artificial).collect()
        };
        let chains: Vec<Vec<PositionData>> = function.calls.iter().map(chain).collect();
        let mut numbers = self.shape(&function.frame);
        numbers.extend(self.items(&function.calls, &chains));
        numbers.push(Plain(0));
        if self.has_lines {
            numbers.extend(self.lines(&chains));
        }
        self.add(numbers)
    }

    fn shape(&self, frame: &Frame) -> Vec<Number> {
        let word = self.module.layout.word_bytes();
        let start = frame.size - self.top - frame.saved.len() as u32 * word;
        let mut offsets = (start..).step_by(word as usize);
        assert!(frame.saved.iter().all(|saved| offsets.next() == Some(saved.offset)), "all frames end alike");
        [vec![Plain(start / word)], set(frame.saved.iter().map(|saved| u32::from(saved.index) - FIRST_SAVED))].concat()
    }

    fn items(&self, calls: &[CallSite], chains: &[Vec<PositionData>]) -> Vec<Number> {
        let (word, empty) = (self.module.layout.word_bytes(), set([].into_iter()));
        let (mut items, mut last_offset, mut last_context, mut last_references) = (Vec::new(), 0, 0, empty.clone());
        for (call, chain) in calls.iter().zip(chains) {
            let context = (call.landing_pad.unwrap_or(0) >> self.code_shift) << 1 | u32::from(chain.is_empty());
            if std::mem::replace(&mut last_context, context) != context {
                items.push(Plain(context << 2 | CONTEXT));
            }
            let distance = call.return_offset - std::mem::replace(&mut last_offset, call.return_offset);
            let item = |kind| Plain((distance >> self.code_shift) << 2 | kind);
            let references = set(places_of(call, word).map(|place| self.places[&place]));
            if references == last_references {
                items.push(item(SAME_REFERENCES));
            } else if references == empty {
                items.push(item(NO_REFERENCES));
            } else {
                items.push(item(NEW_REFERENCES));
                items.extend(&references);
                last_references = references;
            }
        }
        items
    }

    fn lines(&mut self, chains: &[Vec<PositionData>]) -> Vec<Number> {
        // The texts go first, so that the instances are near the function's record.
        for at in chains.iter().flat_map(|chain| chain.iter().rev()) {
            self.origin(at);
        }
        let (mut numbers, mut last_instance, mut last_line) = (Vec::new(), NONE, 0);
        for chain in chains.iter().filter(|chain| !chain.is_empty()) {
            let instance = self.instance(chain);
            let is_new = std::mem::replace(&mut last_instance, instance) != instance;
            let from = if is_new { self.origin(&chain[0]).1 } else { last_line };
            numbers.push(Plain(lines_between(from, chain[0].line) << 1 | u32::from(is_new)));
            numbers.extend(is_new.then_some(Near(instance)));
            last_line = chain[0].line;
        }
        numbers
    }

    /// The record of the body that holds the first position of a chain.
    fn instance(&mut self, chain: &[PositionData]) -> u32 {
        let outermost = self.origin(&chain[chain.len() - 1]).0;
        chain.windows(2).rev().fold(outermost, |outer, pair| {
            let call = lines_between(self.origin(&pair[1]).1, pair[1].line);
            let numbers = vec![Near(outer), Near(self.origin(&pair[0]).0), Plain(call)];
            self.add(numbers)
        })
    }

    /// Gives the record of a position's origin, and its line: the first that was asked for.
    fn origin(&mut self, at: &PositionData) -> (u32, u32) {
        self.origins.get(&at.origin).copied().unwrap_or_else(|| {
            let data = &self.module.origins[at.origin];
            let (scope, name) = (self.scope(&data.scope, &data.file), self.text(&data.name));
            let record = (self.add(vec![Plain(0), Near(scope), Near(name), Plain(at.line)]), at.line);
            self.origins.insert(at.origin, record);
            record
        })
    }

    fn scope(&mut self, scope: &str, path: &str) -> u32 {
        let (outer, rest) = scope.split_at(scope.rfind('.').map_or(0, |dot| dot + 1));
        let file = path.rsplit('/').next().unwrap_or_default();
        let shared = rest.bytes().zip(file.bytes()).take_while(|(own, other)| own == other && own.is_ascii()).count();
        let texts = [outer, rest, &file[shared..]].map(|text| Near(self.text(text)));
        self.add(texts.into_iter().chain([Plain(shared as u32)]).collect())
    }

    fn text(&mut self, text: &str) -> u32 {
        let units = || text.encode_utf16().map(u32::from);
        self.add([units().count() as u32].into_iter().chain(units()).map(Plain).collect())
    }

    fn add(&mut self, numbers: Vec<Number>) -> u32 {
        *self.known.entry(numbers).or_insert_with_key(|numbers| {
            let offset = self.bytes.len() as u32;
            for &number in numbers {
                let mut number = match number {
                    Plain(number) => number,
                    Near(record) => offset - record,
                    Number::Part(bits, has_more) => {
                        self.bytes.push(bits | u8::from(has_more) << 7);
                        continue;
                    }
                };
                while number >= 0x80 {
                    self.bytes.push(number as u8 | 0x80);
                    number >>= 7;
                }
                self.bytes.push(number as u8);
            }
            offset
        })
    }
}
