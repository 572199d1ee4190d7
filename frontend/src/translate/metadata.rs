//! Writes what reflection reads. The runtime's `Metadata` gives the format, and names each position of a record.

use std::collections::BTreeMap;

use cortado_classfile::{Constant, Declaration};
use cortado_ir::{DataLayout, Symbol};
use rustc_hash::FxHashMap;

use super::Translator;
use crate::error::Result;
use crate::reach::{Export, Listing, Member};
use crate::world::{ClassId, FieldId, MethodId, Shape, Subject};

// The flags of a class.
const ALL_FIELDS: u32 = 1;
const ALL_METHODS: u32 = 2;
const ALL_CONSTRUCTORS: u32 = 4;
const ALLOCATABLE: u32 = 8;
const UNINITIALIZABLE: u32 = 16;
const HAS_INITIALIZER: u32 = 32;
const EXPORTED: u32 = 64;
const EXTENSIBLE: u32 = 128;
const SEALED: u32 = 256;

/// The position, in the record of a class, of what it exports.
const EXPORTS: usize = 11;

/// A longer record has items of one size, so that any of them is quick to find.
const SHORT_RECORD: usize = 12;

/// Texts, runs of bytes and records, each named by its offset. Equal ones are stored once.
pub(super) struct Metadata {
    pub(super) bytes: Vec<u8>,
    /// The addresses of invokers and static fields, which records name by their index plus 1.
    pub(super) targets: Vec<(Symbol, u32)>,
    known: FxHashMap<Vec<u8>, u32>,
    layout: DataLayout,
    /// Set in the offsets and targets of a module.
    flag: u32,
}

fn leb128(numbers: impl IntoIterator<Item = u32>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for mut rest in numbers {
        while rest >= 0x80 {
            bytes.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        bytes.push(rest as u8);
    }
    bytes
}

impl Metadata {
    pub(super) fn new(layout: DataLayout, is_of_module: bool) -> Self {
        let flag = u32::from(is_of_module) << 31;
        // The empty record is at 0, so that a missing one needs no test.
        Self { bytes: vec![0], targets: Vec::new(), known: FxHashMap::from_iter([(vec![0], 0)]), layout, flag }
    }

    fn record(&mut self, items: impl IntoIterator<Item = u32>) -> u32 {
        let mut items: Vec<u32> = items.into_iter().collect();
        items.truncate(items.iter().rposition(|&item| item != 0).map_or(0, |last| last + 1));
        let mut bytes = leb128([items.len() as u32]);
        if items.len() <= SHORT_RECORD {
            bytes.extend(leb128(items));
            return self.add(bytes, 1);
        }
        bytes.resize(bytes.len().next_multiple_of(4), 0);
        bytes.extend(items.iter().flat_map(|&item| self.word(item)));
        self.add(bytes, 4)
    }

    fn blob(&mut self, bytes: &[u8]) -> u32 {
        self.add([&leb128([bytes.len() as u32]), bytes].concat(), 1)
    }

    fn text(&mut self, text: &str) -> u32 {
        self.units(text.encode_utf16())
    }

    fn texts<T: AsRef<str>>(&mut self, texts: impl IntoIterator<Item = T>) -> u32 {
        let items: Vec<u32> = texts.into_iter().map(|text| self.text(text.as_ref())).collect();
        self.record(items)
    }

    /// Each unit plus 1, as unsigned LEB128, and then 0.
    fn units(&mut self, units: impl Iterator<Item = u16>) -> u32 {
        // The empty text must not be at 0, which stands for none.
        let bytes = leb128(units.map(|unit| u32::from(unit) + 1).chain([0]));
        self.add(if bytes == [0] { vec![0, 0] } else { bytes }, 1)
    }

    fn constant(&mut self, constant: &Constant) -> u32 {
        let bits = match *constant {
            Constant::String(ref units) => return self.units(units.iter().copied()),
            Constant::Int(value) => value as u64,
            Constant::Long(value) => value as u64,
            Constant::Float(value) => value.to_bits().into(),
            Constant::Double(value) => value.to_bits(),
            _ => 0,
        };
        self.record([bits as u32, (bits >> 32) as u32])
    }

    fn target(&mut self, symbol: Symbol, offset: u32) -> u32 {
        self.targets.push((symbol, offset));
        self.targets.len() as u32 | self.flag
    }

    fn word(&self, value: u32) -> [u8; 4] {
        let mut bytes = [0; 4];
        self.layout.write(&mut bytes, value.into());
        bytes
    }

    fn add(&mut self, item: Vec<u8>, alignment: usize) -> u32 {
        if let Some(&known) = self.known.get(&item).filter(|&&known| (known as usize).is_multiple_of(alignment)) {
            return known;
        }
        let offset = self.bytes.len().next_multiple_of(alignment);
        self.bytes.resize(offset, 0);
        self.bytes.extend(&item);
        self.known.insert(item, offset as u32 | self.flag);
        offset as u32 | self.flag
    }
}

impl Translator<'_> {
    /// Describes every class that the program has as a value, if it reads descriptions at all.
    pub(super) fn describe_classes(&mut self) -> Result<()> {
        let field = self.world.named_field(self.world.loaded(crate::world::CLASS), "description")?;
        if self.reach.is_stored(field) {
            let nothing = Listing::default();
            for &class in &self.reach.reflection.mirrors {
                let listing = self.reach.reflection.listings.get(&class).unwrap_or(&nothing);
                self.descriptions[class] = self.describe_class(class, listing)?;
            }
        }
        Ok(())
    }

    /// The records of what a module's reflection needs of the classes that are not its own for certain.
    pub(super) fn describe_supplements(&mut self) -> Result<Vec<(Symbol, u32)>> {
        let (reach, mut supplements) = (self.reach, Vec::new());
        for (&class, listing) in &reach.reflection.listings {
            let is_resident = reach.has_resident_mirror(class);
            let is_own = !is_resident && reach.openness().kept.contains(&class) || self.world[class].file.is_none();
            let has_news = !listing.members.is_empty() || listing.allocatable || !reach.guards(class).is_empty();
            if has_news && !is_own {
                let record = if is_resident { self.describe_class(class, listing)? } else { self.descriptions[class] };
                supplements.extend((record != 0).then(|| (self.mirror(class), record & !self.metadata.flag)));
            }
        }
        Ok(supplements)
    }

    /// A record of each resource's name and contents, in order of name.
    pub(super) fn describe_resources(&mut self) -> u32 {
        let mut entries = Vec::new();
        for (name, contents) in &self.reach.reflection.resources {
            for bytes in contents {
                let items = [self.metadata.text(name), self.metadata.blob(bytes)];
                entries.push(self.metadata.record(items));
            }
        }
        self.metadata.record(entries)
    }

    fn describe_class(&mut self, class: ClassId, listing: &Listing) -> Result<u32> {
        let (reach, declared) = (self.reach, &self.world[class]);
        let has_all = |subject| listing.complete.contains(&subject) || declared.shape != Shape::Instance;
        let exports = reach.exports.as_ref().and_then(|exports| exports.classes.get(&class));
        let flags = [
            (has_all(Subject::Fields), ALL_FIELDS),
            (has_all(Subject::Methods), ALL_METHODS),
            (has_all(Subject::Constructors), ALL_CONSTRUCTORS),
            (listing.allocatable, ALLOCATABLE),
            (listing.initializer.is_none() && !reach.is_initialized_at_build_time(class), UNINITIALIZABLE),
            (declared.initializer.is_some() && !listing.members.is_empty(), HAS_INITIALIZER),
            (exports.is_some(), EXPORTED),
            (declared.shape == Shape::Instance && reach.is_extensible(class), EXTENSIBLE),
            (exports.is_some() && !self.world.known_reflected(class).permitted.is_empty(), SEALED),
        ];
        let flags = flags.iter().filter(|(set, _)| *set).fold(0, |all, (_, flag)| all | flag);
        let mut items = vec![flags, self.invoker_target(listing.initializer.flatten())?];
        if !listing.members.is_empty() {
            items.extend(self.describe_members(class, listing)?);
        }
        items.resize(EXPORTS, 0);
        let exports = exports.into_iter().flatten().map(|&export| self.describe_export(export));
        let exports = exports.collect::<Result<Vec<_>>>()?;
        items.push(self.metadata.record(exports));
        Ok(self.metadata.record(items))
    }

    /// The items of a class's record from its fields to its relatives.
    fn describe_members(&mut self, class: ClassId, listing: &Listing) -> Result<Vec<u32>> {
        let reflected = self.world.known_reflected(class);
        let (mut lists, mut constants) = ([const { Vec::new() }; 4], BTreeMap::new());
        for (&member, listed) in &listing.members {
            let target = match listed.field {
                Some(field) => self.field_target(field),
                None => self.invoker_target(listed.invoker)?,
            };
            let targets = [target, self.invoker_target(listed.exact_invoker)?];
            let declared = member.of(reflected);
            constants.extend(declared.annotations.constants.iter().filter(|_| listing.annotated));
            let list = match member {
                Member::Field(_) => 0,
                Member::Method(_) => 1,
                Member::Class => 2,
                Member::Component(_) => 3,
            };
            lists[list].push(self.describe_member(declared, targets, listing.annotated));
        }
        let pool: Vec<u32> =
            constants.iter().flat_map(|(at, it)| [self.metadata.constant(it), u32::from(**at)]).collect();
        let own = lists[2].first().copied().unwrap_or(0);
        let [fields, methods, _, components] = lists.map(|list| self.metadata.record(list));
        let head = [fields, methods, own, self.metadata.record(pool), components];
        Ok(head.into_iter().chain(self.describe_relatives(class)).collect())
    }

    /// Its name, its descriptor and its flags; then a field's target, or a method's two bridges.
    fn describe_export(&mut self, export: Export) -> Result<u32> {
        let world = self.world;
        let (name, descriptor, access, [target, exact]) = match export {
            Export::Field(it, access) => (&world[it].name, &world[it].descriptor, access, [self.field_target(it), 0]),
            Export::Method(it, access, [bridge, exact]) => {
                let target = self.invoker_target(bridge)?;
                let exact = if exact == bridge { target } else { self.invoker_target(exact)? };
                (&world[it].name, &world[it].descriptor, access, [target, exact])
            }
        };
        let items = [self.metadata.text(name), self.metadata.text(descriptor), access.0.into(), target, exact];
        Ok(self.metadata.record(items))
    }

    fn field_target(&mut self, field: FieldId) -> u32 {
        if !self.world[field].access.is_static() {
            return self.field_offset(field);
        }
        let (symbol, offset) = self.static_field(field);
        self.metadata.target(symbol, offset)
    }

    fn describe_member(&mut self, declared: &Declaration, [target, exact]: [u32; 2], annotated: bool) -> u32 {
        let metadata = &mut self.metadata;
        let mut items = vec![metadata.text(&declared.name), metadata.text(&declared.descriptor)];
        items.extend([declared.access.0.into(), target, metadata.texts(&declared.exceptions)]);
        let signature = declared.signature.as_ref().filter(|_| self.reach.has_part("signatures"));
        items.extend([signature.map_or(0, |signature| metadata.text(signature)), exact]);
        items.extend(
            declared.annotations.attributes.iter().map(|bytes| if annotated { metadata.blob(bytes) } else { 0 }),
        );
        let mut parameters = Vec::new();
        for (name, access) in &declared.parameters {
            let items = [metadata.text(name.as_deref().unwrap_or_default()), access.0.into()];
            parameters.push(metadata.record(items));
        }
        items.push(metadata.record(parameters));
        metadata.record(items)
    }

    /// The enclosing method; member classes; permitted subclasses; the nest's members.
    fn describe_relatives(&mut self, class: ClassId) -> [u32; 4] {
        let (world, metadata) = (self.world, &mut self.metadata);
        let Some(file) = &world[class].file else { return [0; 4] };
        let method = file.enclosing_method.as_ref().and_then(|enclosing| enclosing.method.as_ref());
        let method = method.filter(|_| self.reach.has_part("enclosing-methods"));
        let method = metadata.texts(method.into_iter().flat_map(|(name, descriptor)| [name, descriptor]));
        if !self.reach.has_part("related-classes") {
            return [method, 0, 0, 0];
        }
        let members = file.inner_classes.iter().filter(|inner| inner.outer.as_ref() == Some(&file.name));
        let members = metadata.texts(members.map(|inner| &inner.name));
        [method, members, metadata.texts(&world.known_reflected(class).permitted), metadata.texts(&file.nest_members)]
    }

    fn invoker_target(&mut self, invoker: Option<MethodId>) -> Result<u32> {
        let symbol = invoker.map(|invoker| self.function(invoker)).transpose()?;
        Ok(symbol.map_or(0, |symbol| self.metadata.target(symbol, 0)))
    }
}
