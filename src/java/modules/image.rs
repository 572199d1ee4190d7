//! Writes the header and the tables that start a module's image. The runtime's `ModuleImage` reads them.

use std::ops::Range;

use cortado_frontend::Linkage;

use super::addressing::{Places, export_pointers};
use super::file::{self, VERSION, checksum};
use super::module::state_distance;
use crate::ir::{Data, DataLayout, Module, Symbol};
use crate::linker::{
    self, Binding, Definition, Object, Referent, Relocation, Section, SectionKind, SymbolId, SymbolKind,
};
use crate::targets::Description;

/// The linker puts the section of this symbol first.
pub(super) const START: &str = "cortado_vectors";

const MAGIC: u32 = 0x434d_4f44;

// The places of the header's fields.
pub(super) const BYTES: usize = 8;
const CHECKSUM: usize = 12;
const HEAD_BYTES: usize = 16;
const HEAD_CHECKSUM: usize = 20;
const MACHINE: usize = 24;
const FIRST_TABLE: usize = 56;
const HEADER_BYTES: usize = 160;

// The kinds of reference.
const IN_BASE: u32 = 0;
const IN_IMAGE: u32 = 1;
const IN_STATE: u32 = 2;
const ITEM: u32 = 3;
const TAGGED: u32 = 4;
const KIND_BITS: u32 = 3;

/// Set in the key of a method that subclasses inherit.
const INHERITED: u32 = 1 << KIND_BITS;

/// An int of a table.
#[derive(Clone, Copy)]
enum Field {
    Number(u32),
    /// From the field to something in the image.
    Distance(Symbol),
}

pub(super) struct Image<'a> {
    module: &'a mut Module,
    linkage: &'a Linkage,
    places: &'a Places,
    layout: DataLayout,
    tables: Tables,
    next_table: usize,
}

/// The first bytes of an image.
#[derive(Default)]
pub(super) struct Tables {
    bytes: Vec<u8>,
    distances: Vec<(usize, Symbol)>,
}

impl<'a> Image<'a> {
    pub(super) fn new(module: &'a mut Module, linkage: &'a Linkage, places: &'a Places, target: &Description) -> Self {
        Self { module, linkage, places, layout: target.layout, tables: Tables::default(), next_table: FIRST_TABLE }
    }

    /// Takes the contents of the data that are in RAM out of the module.
    pub(super) fn write(mut self, name: &str, identity: &[u32], frames: Symbol) -> Tables {
        let (linkage, places) = (self.linkage, self.places);
        self.fill_addresses_in_base();
        let (state_bytes, distance) = (places.state_bytes, state_distance(places.state_bytes.into()) as u32);
        let numbers = [MAGIC, VERSION, 0, 0, 0, 0, identity[2], identity[0], identity[1], state_bytes, distance];
        self.push(numbers.into_iter().chain([linkage.resources]).map(Field::Number));
        self.push([Field::Distance(frames), Field::Number(places.contents)]);
        self.tables.bytes.resize(HEADER_BYTES, 0);

        self.text(name);
        let mut directory = Vec::from_iter(linkage.directory.iter().copied());
        directory.sort_by_key(|key| key.cast_signed());
        self.table(directory.into_iter().map(halves).collect());
        self.text(&Vec::from_iter(linkage.services.iter().map(|(name, list)| format!("{name}\0{list}"))).join("\0"));
        let head_bytes = self.tables.bytes.len() as u64;
        self.layout.write(&mut self.tables.bytes[HEAD_BYTES..][..4], head_bytes);
        self.text(&linkage.needs.join("\0"));
        self.table(places.items.iter().map(|&(symbol, item)| self.item(symbol, item)).collect());
        let (contents, relocations) = self.take_contents();
        self.table(relocations);
        self.table(self.roots().into_iter().map(|run| [run.start, run.end].map(Field::Number)).collect());
        self.table(self.methods());
        self.table(linkage.targets.iter().map(|&(symbol, addend)| self.entry(addend, symbol)).collect());
        self.table(linkage.proxies.iter().map(|&symbol| self.entry(0, symbol)).collect());
        self.table(linkage.supplements.iter().map(|&(class, offset)| self.entry(offset, class)).collect());
        self.blob(&contents, contents.len());
        self.blob(&linkage.metadata, linkage.metadata.len());
        // The linker keeps the state for this, even if the code finds it through a slot.
        self.push([Field::Distance(places.state)]);

        // Debug information describes only what an exported symbol reaches.
        let kept = self.tables.distances.iter().map(|field| field.1).chain(places.offsets.keys().copied());
        export_pointers(self.module, &Vec::from_iter(kept));
        self.tables
    }

    fn fill_addresses_in_base(&mut self) {
        let word = self.layout.word_bytes() as usize;
        for Data { bytes, size, pointers, .. } in self.module.data.values_mut() {
            pointers.retain(|pointer| {
                let address = self.linkage.in_base.get(&pointer.target);
                let addend = i64::from(pointer.addend);
                bytes.resize(*size as usize, 0);
                self.layout.write(
                    &mut bytes[pointer.offset as usize..][..word],
                    address.unwrap_or(&0).wrapping_add_signed(addend),
                );
                address.is_none()
            });
        }
    }

    /// What the state starts as, and the words in it that loading adds to.
    fn take_contents(&mut self) -> (Vec<u8>, Vec<[Field; 2]>) {
        let places = self.places;
        let (mut contents, mut relocations) = (vec![0; (places.state_bytes - places.contents) as usize], Vec::new());
        for (&symbol, &offset) in &places.offsets {
            let data = self.module.data.remove(&symbol).expect("it has been placed");
            self.module.data.insert(symbol, Data::zeroed(data.size, data.alignment));
            contents[(offset - places.contents) as usize..][..data.bytes.len()].copy_from_slice(&data.bytes);
            relocations.extend(data.pointers.iter().map(|pointer| self.entry(offset + pointer.offset, pointer.target)));
            let description = self.linkage.descriptions.get(&symbol);
            relocations.extend(description.map(|field| [(offset + field) << KIND_BITS | TAGGED, 0].map(Field::Number)));
        }
        contents.truncate(contents.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1));
        (contents, relocations)
    }

    fn roots(&self) -> Vec<Range<u32>> {
        let placed =
            self.linkage.references.iter().filter_map(|(symbol, runs)| Some((self.places.offsets.get(symbol)?, runs)));
        let mut runs: Vec<_> =
            placed.flat_map(|(at, runs)| runs.iter().map(move |run| at + run.start..at + run.end)).collect();
        runs.sort_by_key(|run| run.start);
        runs.dedup_by(|next, run| {
            let is_adjacent = run.end == next.start;
            run.end = if is_adjacent { next.end } else { run.end };
            is_adjacent
        });
        runs
    }

    fn methods(&self) -> Vec<[Field; 3]> {
        let mut methods = self.linkage.methods.clone();
        methods.iter_mut().for_each(|method| method.key |= if method.is_private { INHERITED } else { 0 });
        methods.sort_by_key(|method| method.key.cast_signed());
        let entry = |method: cortado_frontend::Method| {
            let (kind, code) = self.reference(method.code);
            let in_base = self.linkage.in_base.get(&method.class).map(|&address| address as u32);
            let class = in_base.unwrap_or_else(|| self.places.indices[&method.class] << 1 | 1);
            [Field::Number(method.key | kind), Field::Number(class), code]
        };
        methods.into_iter().map(entry).collect()
    }

    fn item(&self, symbol: Symbol, item: cortado_frontend::Item) -> [Field; 4] {
        let symbol = self.linkage.twins.get(&symbol).copied().unwrap_or(symbol);
        let is_own = self.module.data.contains_key(&symbol) || self.module.functions.contains_key(&symbol);
        let (kind, place) = if is_own { self.own_place(symbol) } else { (ITEM, Field::Number(0)) };
        let [high, low] = halves(item.key);
        [high, low, place, Field::Number(item.version << KIND_BITS | kind)]
    }

    /// A number with the kind of a reference in its low bits, and then the reference.
    fn entry(&self, number: u32, symbol: Symbol) -> [Field; 2] {
        let (kind, field) = self.reference(symbol);
        [Field::Number(number << KIND_BITS | kind), field]
    }

    fn reference(&self, symbol: Symbol) -> (u32, Field) {
        let in_base = self.linkage.in_base.get(&symbol).map(|&address| (IN_BASE, Field::Number(address as u32)));
        let item = self.places.indices.get(&symbol).map(|&index| (ITEM, Field::Number(index)));
        in_base.or(item).unwrap_or_else(|| self.own_place(symbol))
    }

    fn own_place(&self, symbol: Symbol) -> (u32, Field) {
        let offset = self.places.offsets.get(&symbol);
        offset.map_or((IN_IMAGE, Field::Distance(symbol)), |&offset| (IN_STATE, Field::Number(offset)))
    }

    fn text(&mut self, text: &str) {
        let mut bytes = vec![0; 2 * text.encode_utf16().count()];
        bytes.chunks_mut(2).zip(text.encode_utf16()).for_each(|(place, unit)| self.layout.write(place, unit.into()));
        self.blob(&bytes, bytes.len() / 2);
    }

    fn table<const N: usize>(&mut self, entries: Vec<[Field; N]>) {
        self.blob(&[], entries.len());
        self.push(entries.into_iter().flatten());
    }

    /// Starts the next table.
    fn blob(&mut self, contents: &[u8], count: usize) {
        let bytes = &mut self.tables.bytes;
        for number in [bytes.len(), count] {
            self.layout.write(&mut bytes[self.next_table..][..4], number as u64);
            self.next_table += 4;
        }
        bytes.extend(contents);
        bytes.resize(bytes.len().next_multiple_of(4), 0);
    }

    fn push(&mut self, fields: impl IntoIterator<Item = Field>) {
        for field in fields {
            let number = match field {
                Field::Number(number) => number,
                Field::Distance(symbol) => {
                    self.tables.distances.push((self.tables.bytes.len(), symbol));
                    0
                }
            };
            file::push(&mut self.tables.bytes, self.layout, number);
        }
    }
}

impl Tables {
    /// Puts these at the start of an object's ROM, and gathers its writable data into one state.
    pub(super) fn add_to(self, object: &mut Object, module: &Module, places: &Places, target: &Description) {
        let named = object.symbols.iter().zip(0..).map(|(symbol, index)| (symbol.name.clone(), SymbolId(index)));
        let ids: std::collections::HashMap<_, _> = Vec::from_iter(named).into_iter().rev().collect();
        let id = |symbol: Symbol| ids[&module.symbols[symbol].name];
        let state = object.add_section(Section::zeroed(".bss", places.state_bytes.into(), 8));
        for (&symbol, &offset) in places.offsets.iter().chain([(&places.state, &0)]) {
            object.symbols[id(symbol).0].definition = Definition::InSection(state, offset.into());
        }
        object.symbols[id(places.state).0].size = places.contents.into();
        let mut section = Section::new(".rodata", SectionKind::ReadOnly, self.bytes, 8);
        section.relocations.extend(self.distances.into_iter().map(|(offset, symbol)| Relocation {
            offset: offset as u64,
            kind: target.relative_relocation,
            target: Referent::Symbol(id(symbol)),
            addend: 0,
        }));
        object.symbols[id(places.image).0].size = section.size;
        let start = Definition::InSection(object.add_section(section), 0);
        object.symbols[id(places.image).0].definition = start;
        object.add_symbol(linker::Symbol::new(START, SymbolKind::Data, Binding::Global, start, 0));
    }
}

/// Fills in the length and the checksums of an image that has been linked.
pub(super) fn seal(image: &mut [u8], layout: DataLayout) {
    let (length, head) = (image.len() as u64, layout.read(&image[HEAD_BYTES..][..4]) as usize);
    layout.write(&mut image[BYTES..][..4], length);
    for (field, start, end) in [(HEAD_CHECKSUM, MACHINE, head), (CHECKSUM, HEAD_BYTES, image.len())] {
        let sum = checksum(&image[..end], start, layout);
        layout.write(&mut image[field..][..4], sum.into());
    }
}

fn halves(key: u64) -> [Field; 2] {
    [(key >> 32) as u32, key as u32].map(Field::Number)
}
