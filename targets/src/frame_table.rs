//! The one table from which a managed runtime gets handlers, stack maps and stack traces.
//!
//! ```text
//! count: u32                       in the target's byte order, like the index
//! index: (code: i32, record: u32)  for each function with call sites, by rising address;
//!                                  `code` counts from its own address
//! records
//! ```
//!
//! A record is a run of unsigned LEB128 numbers, and is named by its offset among the records. No
//! record is at 0, so that stands for "none". Equal records are stored once. A name marked ↑ is shorter: it
//! is the distance back from the start of the record that holds it, or again 0.
//!
//! | Record | Numbers |
//! | --- | --- |
//! | function | its shape; its sites; 0 |
//! | site (inline) | 2 × the distance from the last return address or the function's start, plus 1 if it has a landing pad; then the pad's offset, if so; its position↑; its references |
//! | shape | the frame's size; the return address's offset; a count; that many pairs of a register-block index and an offset |
//! | references | a count; for each, 2 × its offset in words, or 2 × its register-block index + 1 |
//! | position | its origin↑; 2 × the lines after the origin's, or 2 × those before - 1; the position↑ that it is inlined at |
//! | origin | its scope↑; its name's text↑; a line in it |
//! | scope | the text↑ up to its last dot; the rest's text↑; the text↑ of its file's name after the part that the rest starts with; that part's length |
//! | text | a count; that many UTF-16 units |
//!
//! Artificial origins are left out of positions. The table holds no absolute address. It relies on the
//! linker keeping functions in order.

use cortado_ir::{Module, Origin, Position, Positions, Symbol};
use rustc_hash::FxHashMap;

use self::Number::{Near, Plain};
use crate::{CallSite, CompiledFunction, Description, Frame, Referent, Relocation, Section};

const SYMBOL: &str = "cortado_frame_table";
const BARE_SYMBOL: &str = "cortado_bare_frame_table";
const NONE: u32 = 0;

/// The table for these functions, if the module declares `cortado_frame_table` without defining it.
///
/// By the name `cortado_bare_frame_table`, it has no positions.
pub fn frame_table(module: &Module, functions: &[CompiledFunction], target: &Description) -> Option<(Symbol, Section)> {
    let symbol =
        module.find(SYMBOL).or_else(|| module.find(BARE_SYMBOL)).filter(|symbol| !module.data.contains_key(symbol))?;
    let functions: Vec<_> = functions.iter().filter(|function| !function.calls.is_empty()).collect();
    let mut records = Records { module, bytes: vec![0], known: FxHashMap::default(), origins: FxHashMap::default() };
    // The records that are named most often go first, where their names are shortest.
    for call in functions.iter().flat_map(|function| &function.calls) {
        records.references(call);
    }
    let mut section = Section { bytes: vec![0; 4 + 8 * functions.len()], alignment: 4, relocations: Vec::new() };
    module.layout.write(&mut section.bytes[..4], functions.len() as u64);
    for (function, offset) in functions.into_iter().zip((4..).step_by(8)) {
        let code = Referent::Symbol(function.symbol);
        section.relocations.push(Relocation { offset, kind: target.relative_relocation, target: code, addend: 0 });
        module.layout.write(&mut section.bytes[offset as usize + 4..][..4], records.function(function).into());
    }
    section.bytes.extend(records.bytes);
    Some((symbol, section))
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Number {
    Plain(u32),
    /// A record that is named by its distance.
    Near(u32),
}

struct Records<'a> {
    module: &'a Module,
    bytes: Vec<u8>,
    known: FxHashMap<Vec<Number>, u32>,
    origins: FxHashMap<Origin, (u32, u32)>,
}

impl Records<'_> {
    fn function(&mut self, function: &CompiledFunction) -> u32 {
        // A stub has no IR, and so no positions.
        let positions = self.module.functions.get(&function.symbol).map(|function| &function.positions);
        let positions = positions.filter(|_| self.module.find(SYMBOL).is_some());
        let mut numbers = vec![Plain(self.shape(&function.frame))];
        let mut last = 0;
        for call in &function.calls {
            numbers.push(Plain((call.return_offset - last) << 1 | u32::from(call.landing_pad.is_some())));
            numbers.extend(call.landing_pad.map(Plain));
            let position = positions.zip(call.position).map_or(NONE, |(positions, at)| self.position(positions, at));
            numbers.extend([Near(position), Plain(self.references(call))]);
            last = call.return_offset;
        }
        numbers.push(Plain(0));
        self.add(numbers)
    }

    fn shape(&mut self, frame: &Frame) -> u32 {
        let head = [frame.size, frame.return_address, frame.saved.len() as u32];
        self.add(
            head.into_iter()
                .chain(frame.saved.iter().flat_map(|word| [word.index.into(), word.offset]))
                .map(Plain)
                .collect(),
        )
    }

    fn references(&mut self, call: &CallSite) -> u32 {
        let slots = call.reference_slots.iter().map(|offset| (offset / self.module.layout.word_bytes()) << 1);
        let registers = (0..u64::BITS).filter(|index| call.reference_registers >> index & 1 != 0);
        self.add_counted(slots.chain(registers.map(|index| index << 1 | 1)).collect())
    }

    fn position(&mut self, positions: &Positions, position: Position) -> u32 {
        let chain: Vec<_> = positions.chain(position).filter(|at| !self.module.origins[at.origin].artificial).collect();
        chain.iter().rev().fold(NONE, |inlined_at, at| {
            let (origin, line) = self.origin(at.origin, at.line);
            let after = at.line.wrapping_sub(line).cast_signed();
            let lines = (after << 1 ^ after >> 31).cast_unsigned();
            self.add(vec![Near(origin), Plain(lines), Near(inlined_at)])
        })
    }

    /// Gives the record, and its line: the first that was asked for.
    fn origin(&mut self, origin: Origin, line: u32) -> (u32, u32) {
        self.origins.get(&origin).copied().unwrap_or_else(|| {
            let data = &self.module.origins[origin];
            let numbers = vec![Near(self.scope(&data.scope, &data.file)), Near(self.text(&data.name)), Plain(line)];
            let record = (self.add(numbers), line);
            self.origins.insert(origin, record);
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
        self.add_counted(text.encode_utf16().map(u32::from).collect())
    }

    fn add_counted(&mut self, numbers: Vec<u32>) -> u32 {
        self.add([numbers.len() as u32].into_iter().chain(numbers).map(Plain).collect())
    }

    fn add(&mut self, numbers: Vec<Number>) -> u32 {
        *self.known.entry(numbers).or_insert_with_key(|numbers| {
            let offset = self.bytes.len() as u32;
            for &number in numbers {
                let mut number = match number {
                    Plain(number) | Near(number @ NONE) => number,
                    Near(record) => offset - record,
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
