//! Lowers loads and stores.
//!
//! Every region has [`REGION_BYTES`] and an alias class of its own. Within one, accesses of all widths overlap freely.
//! References lie only where the collector finds them.

use cortado_ir::Type::{F32, F64, I32, I64, Ref};
use cortado_ir::{
    Access, Alias, BinaryOp, Condition, Conversion, Data, Module, Op, Order, Pointer, Storage, Symbol, Test, Type,
    Value,
};

use super::lanes::{self, REALS, ROWS};
use super::number::Number;
use super::plan::{Approach, Array, Burst, Index, Limit, Pick, Place, Region, Reread, Swap, Visit};
use super::routine::Lowering;
use crate::harness::{self, object};

pub(super) const REGION_BYTES: i32 = object::PAYLOAD_BYTES;
pub(super) const GLOBALS: [&str; 3] = ["first", "second", "third"];
/// How many variables `@results` has room for.
const MOST_RESULTS: usize = 64;
/// The last results are for what a statement wants seen. No routine has so many variables.
pub(super) const MARK: usize = MOST_RESULTS - 1;

/// Distances at which an offset stops fitting an instruction.
pub(super) const DISPLACEMENTS: &[i32] =
    &[-8, 120, -136, 248, 1016, 4088, -4104, 0x7ff8, 0x8000, -0x8008, 0xfff8, 0x12_3450, -0x12_8000];

/// The globals have the classes below these.
pub(super) enum Class {
    Slots = GLOBALS.len() as isize,
    Payloads,
    Links,
    /// The first of four, one for each size of element.
    Rows,
}

pub(super) fn define_data(module: &mut Module, numbers: &[Number], routines: &[Symbol]) {
    let layout = module.layout;
    let seed = numbers.iter().fold(0, |seed: i64, number| seed.rotate_left(9) ^ number.bits(I64));
    for (name, data) in [ROWS, REALS].into_iter().zip(lanes::data(layout, seed as u64)) {
        define(module, name, data);
    }
    let mut numbers = numbers.iter().cycle().zip([I32, I32, I64, F64, F32, I32, I64].into_iter().cycle());
    for name in GLOBALS.into_iter().chain(["constants"]) {
        let mut data = Data::constant(Vec::new(), 8);
        while let Some((number, ty)) = numbers.next().filter(|_| data.bytes.len() < REGION_BYTES as usize) {
            let size = layout.bytes(ty) as usize;
            let start = data.bytes.len().next_multiple_of(size);
            data.bytes.resize(start + size, 0);
            layout.write(&mut data.bytes[start..], number.bits(ty) as u64);
        }
        (data.size, data.writable) = (REGION_BYTES as u32, name != "constants");
        define(module, name, data);
    }
    define(module, "results", Data::zeroed(8 * MOST_RESULTS as u32, 8));
    define(module, "recursions", Data::zeroed(4, 4));
    let globals: Vec<Symbol> = GLOBALS.into_iter().chain([ROWS]).map(|name| module.declare_data(name)).collect();
    for target in globals.into_iter().chain(routines.iter().copied()) {
        let mut data = Data::zeroed(layout.word_bytes(), 8);
        data.pointers.push(Pointer { offset: 0, target, addend: 0 });
        define(module, &pointer_name(module, target), data);
    }
}

fn define(module: &mut Module, name: &str, data: Data) {
    let symbol = module.declare_data(name);
    module.data.insert(symbol, data);
}

fn pointer_name(module: &Module, target: Symbol) -> String {
    format!("{}.pointer", module.symbols[target].name)
}

fn storage(ty: Type, pick: Pick) -> Storage {
    use Storage::{I8, I16, U8, U16, Whole};
    if ty == I32 { pick.of(&[Whole(ty), I8, U8, Whole(ty), I16, U16]) } else { Whole(ty) }
}

/// A place, ready to be accessed.
enum Location {
    Memory(Access, Vec<Value>),
    Context(i32),
}

impl Lowering<'_> {
    pub(super) fn load(&mut self, ty: Type, place: &Place) -> Value {
        let location = self.locate(ty, place, false);
        self.read(&location)
    }

    pub(super) fn store(&mut self, place: &Place, value: Value) {
        let location = self.locate(self.type_of(value), place, true);
        self.write(&location, value);
    }

    pub(super) fn replace(&mut self, place: &Place, new: Value) -> Value {
        let location = self.locate(self.type_of(new), place, true);
        let old = self.read(&location);
        self.write(&location, new);
        old
    }

    /// `place = place op value`.
    pub(super) fn update(&mut self, place: &Place, op: BinaryOp, value: Value) {
        let location = self.locate(self.type_of(value), place, true);
        let old = self.read(&location);
        let new = self.builder.binary(op, old, value);
        self.write(&location, new);
    }

    pub(super) fn reread(&mut self, Reread { loaded: (ty, place), stored, is_near, value }: &Reread) {
        let (value, mut other) = (self.value(stored.0, value), stored.1.clone());
        if *is_near {
            other = Place { storage: other.storage, offset: place.offset ^ other.offset & 7, ..place.clone() };
        }
        let before = self.load(*ty, place);
        self.store(&other, value);
        let after = self.load(*ty, place);
        self.store_result(MARK - 1, before);
        self.store_result(MARK, after);
    }

    pub(super) fn burst(&mut self, burst: &Burst) {
        let values: Vec<_> =
            burst.variables.iter().map(|&pick| burst.stores.then(|| self.variable(I32, pick))).collect();
        let (base, start, alias) = self.region(I32, &burst.region, burst.stores);
        let mut words: Vec<_> = (i32::from(burst.first_word)..).take(values.len()).collect();
        if burst.descends {
            words.reverse();
        }
        for ((word, value), &pick) in words.into_iter().zip(values).zip(&burst.variables) {
            let location = Location::Memory(Access::new(Storage::Whole(I32), start + 4 * word, alias), vec![base]);
            match value {
                Some(value) => self.write(&location, value),
                None => {
                    let value = self.read(&location);
                    self.assign(pick, value);
                }
            }
        }
    }

    /// An array's base, which stays good across a collection, and the access that an index completes.
    pub(super) fn first_element(&mut self, array: &Array) -> (Value, Access) {
        let (base, start, alias) = match array.region {
            Region::Object(pick, Approach::Interior | Approach::Raw) => self.object(array.ty, pick, Approach::Plain),
            ref region => self.region(array.ty, region, array.visits.iter().any(|visit| visit.stores)),
        };
        let storage = storage(array.ty, array.storage);
        let stride = if array.ty == Ref { 8 } else { storage.bytes(self.module.layout) };
        (base, Access::new(storage, start, alias).scaled(stride.ilog2() as u8))
    }

    pub(super) fn visit(&mut self, ty: Type, (base, access): (Value, Access), counter: Value, visit: &Visit) {
        // An object has only as many links as the counter has values.
        let mut index = if ty == Ref { counter } else { self.with(BinaryOp::Add, counter, visit.lead.into()) };
        if self.type_of(index) != self.word() {
            index = self.builder.convert(Conversion::SignExtend, I64, index);
        }
        let (location, value) = (Location::Memory(access, vec![base, index]), self.variable(ty, visit.variable));
        if visit.stores {
            return self.write(&location, value);
        }
        let element = self.read(&location);
        let sum = if ty == Ref { element } else { self.builder.binary(BinaryOp::Add, value, element) };
        self.assign(visit.variable, sum);
    }

    pub(super) fn swap(&mut self, swap: &Swap) {
        let ty = swap.ty.of(&[I32, self.word(), Ref]);
        let (expected, new) = (swap.expected.as_ref().map(|value| self.value(ty, value)), self.value(ty, &swap.new));
        let (base, start, alias) = match swap.region {
            Region::Object(pick, Approach::Interior) => self.object(ty, pick, Approach::Plain),
            ref region => self.region(ty, region, true),
        };
        let offset = start + 8 * i32::from(swap.element);
        let present = Access::new(Storage::Whole(ty), offset, alias);
        let expected = expected.unwrap_or_else(|| self.builder.load(present, &[base]));
        let offset = self.builder.constant(self.word(), offset.into());
        let address = match self.type_of(base) {
            Ref => self.builder.compute(Op::Interior, &[base, offset], Type::Interior),
            _ => self.builder.binary(BinaryOp::Add, base, offset),
        };
        let found = self.builder.compute(Op::CompareAndSwap, &[address, expected, new], ty);
        self.assign(swap.result, found);
    }

    pub(super) fn load_any(&mut self, ty: Type, pick: Pick) -> Value {
        let offset = pick.below(32) as u8;
        let region = Region::Global(pick);
        self.load(ty, &Place { region, storage: Pick(0), offset, index: None, classed: true, volatile: false })
    }

    /// Stores a variable where nothing overwrites it but the same of a later routine.
    pub(super) fn store_result(&mut self, position: usize, mut value: Value) {
        if self.type_of(value) == Ref {
            let object = self.or_root(value);
            value = self.builder.load(object::identity(), &[object]);
        }
        let access = Access::new(Storage::Whole(self.type_of(value)), 8 * (position % MOST_RESULTS) as i32, Alias::Any);
        let base = self.address("results", 0);
        self.write(&Location::Memory(access, vec![base]), value);
    }

    /// The address of a symbol, from memory.
    pub(super) fn hidden_address(&mut self, target: Symbol) -> Value {
        let pointer = self.address(&pointer_name(self.module, target), 0);
        self.builder.load(Access::new(Storage::Whole(self.word()), 0, Alias::Any), &[pointer])
    }

    pub(super) fn add_slot(&mut self, unused: u32) {
        let slot = self.builder.add_slot(unused + REGION_BYTES as u32, 8);
        let base = self.builder.compute(Op::SlotAddress(slot), &[], self.word());
        let filling = self.load_any(I64, Pick(8 * self.slots.len() as u16));
        for offset in (unused as i32..).step_by(8).take(REGION_BYTES as usize / 8) {
            self.builder.store(Access::new(Storage::Whole(I64), offset, Alias::Any), filling, &[base]);
        }
        self.slots.push((slot, unused as i32));
    }

    pub(super) fn root(&mut self) -> Value {
        self.builder.address(Ref, self.symbol("root"))
    }

    fn or_root(&mut self, object: Value) -> Value {
        let (null, root) = (self.builder.constant(Ref, 0), self.root());
        let is_null = self.builder.compare(Condition::Equal, object, null);
        self.builder.select(is_null, root, object)
    }

    fn read(&mut self, location: &Location) -> Value {
        match *location {
            Location::Memory(access, ref address) => self.builder.load(access, address),
            Location::Context(offset) => self.builder.compute(Op::LoadContext(offset), &[], self.word()),
        }
    }

    fn write(&mut self, location: &Location, value: Value) {
        let value = self.without_nan(value);
        match *location {
            Location::Memory(access, ref address) => {
                let links = [value, address[0]].map(|operand| self.type_of(operand)) == [Ref; 2];
                let barrier = (links && access.alias != Alias::Any).then(|| self.symbol("barrier"));
                self.builder.store(access.followed_by(barrier), value, address);
            }
            Location::Context(offset) => _ = self.builder.append(Op::StoreContext(offset), &[value], &[]),
        }
    }

    fn locate(&mut self, ty: Type, place: &Place, writes: bool) -> Location {
        if matches!(place.region, Region::Context) && ty == self.word() {
            return Location::Context(harness::STACK_LIMIT + 8 + i32::from(place.offset & !7));
        }
        let storage = storage(ty, place.storage);
        // With an index, four elements are in reach, so an offset is in the first half of its region.
        let (stride, span) = match ty {
            Ref => (8, object::LINKS_BYTES / 2),
            _ => (storage.bytes(self.module.layout) as i32, REGION_BYTES / 2),
        };
        let index = place.index.as_ref().map(|index| self.index(index, stride, span));
        let (base, start, alias) = self.region(ty, &place.region, writes);
        let alias = if place.classed { alias } else { Alias::Any };
        let mut access = Access::new(storage, start + ((i32::from(place.offset) % span) & -stride), alias);
        if place.volatile && alias != Alias::Constant {
            access = access.ordered(Order::Volatile);
        }
        let mut address = vec![base];
        if let Some((index, scale, bias)) = index {
            access = access.scaled(scale);
            access.offset += bias;
            address.push(index);
        }
        Location::Memory(access, address)
    }

    /// An index, its scale, and an offset to go with it. Together they are a multiple of `stride`, at most `span`.
    fn index(&mut self, index: &Index, stride: i32, span: i32) -> (Value, u8, i32) {
        let step = stride.max(1 << index.scale);
        let count = i64::from((span / step).min(4));
        let value = self.value(I32, &index.value);
        let (mut value, bias) = match index.limit {
            Limit::Check if self.checks() => {
                let length = self.builder.constant(I32, count);
                self.check(Test::InBounds, &[value, length, value]);
                (value, 0)
            }
            Limit::NegativeMask => (self.with(BinaryOp::Or, value, -count), count as i32 * step),
            _ => (self.with(BinaryOp::And, value, count - 1), 0),
        };
        if self.word() == I64 {
            let is_signed = bias != 0 || index.scale.is_multiple_of(2);
            value = self.builder.convert(
                if is_signed { Conversion::SignExtend } else { Conversion::ZeroExtend },
                I64,
                value,
            );
        }
        if let shift @ 1.. = step.ilog2() - u32::from(index.scale) {
            value = self.with(BinaryOp::ShiftLeft, value, shift.into());
        }
        (value, index.scale, bias)
    }

    /// A base, the offset of the region from it, and the region's class.
    fn region(&mut self, ty: Type, region: &Region, writes: bool) -> (Value, i32, Alias) {
        let global = |pick: Pick| (pick.of(&GLOBALS), Alias::Class(pick.below(GLOBALS.len()) as u32));
        match *region {
            Region::Object(pick, approach) => self.object(ty, pick, approach),
            Region::Hidden(pick) | Region::Slot(pick) if ty == Ref => self.object(ty, pick, Approach::Plain),
            _ if ty == Ref => (self.root(), object::LINKS, Alias::Class(Class::Links as u32)),
            Region::Constants if !writes => (self.address("constants", 0), 0, Alias::Constant),
            Region::Slot(pick) if !self.slots.is_empty() => {
                let (slot, start) = pick.of(&self.slots);
                (
                    self.builder.compute(Op::SlotAddress(slot), &[], self.word()),
                    start,
                    Alias::Class(Class::Slots as u32),
                )
            }
            Region::Global(pick) | Region::Slot(pick) => (self.address(global(pick).0, 0), 0, global(pick).1),
            Region::Displaced(pick, distance) if pick.below(2) == 0 => {
                (self.address(global(pick).0, -distance), distance, global(pick).1)
            }
            Region::Displaced(pick, distance) => {
                let address = self.hidden_address(self.symbol(global(pick).0));
                (self.with(BinaryOp::Subtract, address, distance.into()), distance, global(pick).1)
            }
            Region::Hidden(pick) => (self.hidden_address(self.symbol(global(pick).0)), 0, global(pick).1),
            Region::Constants | Region::Context => (self.address(GLOBALS[0], 0), 0, Alias::Class(0)),
        }
    }

    fn object(&mut self, ty: Type, pick: Pick, approach: Approach) -> (Value, i32, Alias) {
        let (start, class) = if ty == Ref { (object::LINKS, Class::Links) } else { (object::PAYLOAD, Class::Payloads) };
        let alias = Alias::Class(class as u32);
        let object = self.variable(Ref, pick);
        if matches!(approach, Approach::Checked) && self.checks() {
            let code = self.builder.constant(I32, -3);
            self.check(Test::NotNull, &[object, code]);
            return (object, start, alias);
        }
        let object = self.or_root(object);
        match approach {
            Approach::Plain => (object, start, alias),
            Approach::Checked => {
                self.builder.append(Op::Assume(Test::NotNull), &[object], &[]);
                (object, start, alias)
            }
            Approach::Interior => {
                let offset = self.builder.constant(self.word(), i64::from(start) + 8);
                (self.builder.compute(Op::Interior, &[object, offset], Type::Interior), -8, alias)
            }
            Approach::Raw => (self.builder.compute(Op::RefToWord, &[object], self.word()), start, alias),
        }
    }
}
