//! Writes the image: the objects and static fields that the code refers to, and the runtime's tables of them.
//!
//! The collector never looks at a read-only object, so that is aligned only as its own fields need.

use std::cmp::Reverse;

use cortado_ir::{Data, DataLayout, Pointer, Storage, Symbol, Type};
use rustc_hash::FxHashMap;

use super::Translator;
use super::subtypes::FOREIGN;
use super::symbols::STATIC_ROOTS;
use crate::build_time::{ObjectId, Place, Value};
use crate::error::{Problem, Result};
use crate::header;
use crate::world::{CLASS, ClassId, FieldId, Shape};

const REFERENCE: Storage = Storage::Whole(Type::Ref);

/// What a field or element of the image holds.
#[derive(Clone, Copy)]
enum Content {
    Number(i64),
    Address(Symbol),
}

/// A datum that is being filled in.
struct Contents {
    data: Data,
    layout: DataLayout,
}

/// What the runtime must be told about the objects.
#[derive(Default)]
struct Census {
    /// Those that can come to refer to the heap.
    roots: Vec<Symbol>,
    interned: Vec<(i32, Symbol)>,
}

fn string_hash(units: impl Iterator<Item = u16>) -> i32 {
    units.fold(0, |hash: i32, unit| hash.wrapping_mul(31).wrapping_add(unit.into()))
}

impl Contents {
    fn new(layout: DataLayout, size: u32, alignment: u32) -> Self {
        Self { data: Data::constant(vec![0; size as usize], alignment), layout }
    }

    fn put(&mut self, offset: u32, bytes: u32, content: Content) {
        match content {
            Content::Number(bits) => {
                self.layout.write(&mut self.data.bytes[offset as usize..][..bytes as usize], bits as u64)
            }
            Content::Address(target) => self.data.pointers.push(Pointer { offset, target, addend: 0 }),
        }
    }

    fn finish(mut self, writable: bool) -> Data {
        self.data.pointers.sort_by_key(|pointer| pointer.offset);
        if writable && self.data.pointers.is_empty() && self.data.bytes.iter().all(|&byte| byte == 0) {
            self.data.bytes.clear();
        }
        self.data.writable = writable;
        self.data
    }
}

impl Translator<'_> {
    /// Where the virtual methods start in a mirror.
    pub(super) fn table_offset(&mut self) -> u32 {
        self.fields_end(self.world.loaded(CLASS)).next_multiple_of(self.world.layout.word_bytes())
    }

    pub(super) fn write_image(&mut self) -> Result<()> {
        let (world, heap) = (self.world, self.reach.heap());
        let roots: Vec<Content> =
            self.static_roots.clone().into_iter().map(|field| self.content(heap.get(Place::Static(field)))).collect();
        let static_roots = self.write_words(STATIC_ROOTS, &roots, true);
        let mut reflection = self.write_reflection_tables();
        let census = self.write_objects()?;
        self.write_jit_descriptor();
        for (field, (symbol, _)) in self.statics.clone() {
            let declared = &world[field];
            let content = match &*declared.name {
                _ if declared.storage == REFERENCE => continue,
                _ if !declared.linked => self.content(heap.get(Place::Static(field))),
                "staticRoots" => Content::Address(static_roots),
                "staticRootCount" => Content::Number(roots.len() as i64),
                "objectRoots" => self.write_list("cortado.object_roots", census.roots.iter().copied()),
                "objectRootCount" => Content::Number(census.roots.len() as i64),
                "strings" => {
                    self.write_list("cortado.interned_strings", census.interned.iter().map(|&(_, string)| string))
                }
                "stringCount" => Content::Number(census.interned.len() as i64),
                name => reflection.remove(name).ok_or_else(|| self.unknown_link(field))?,
            };
            self.write_static(field, symbol, content);
        }
        Ok(())
    }

    /// Writes the start of the list in which gdb finds the JIT's code. It reads the version before the program runs.
    fn write_jit_descriptor(&mut self) {
        if let Some(symbol) = self.module.find("__jit_debug_descriptor") {
            let mut contents = Contents::new(self.world.layout, 8 + 2 * self.world.layout.word_bytes(), 8);
            contents.put(0, 4, Content::Number(1));
            self.module.data.insert(symbol, contents.finish(true));
            self.module.symbols[symbol].exported = true;
        }
    }

    /// Writes the static fields and the objects that a module has and its base lacks.
    pub(super) fn write_own_data(&mut self) -> Result<()> {
        for (field, (symbol, _)) in self.statics.clone() {
            if self.resident_static(field).is_none() {
                let content = self.content(self.reach.heap().get(Place::Static(field)));
                self.write_static(field, symbol, content);
                self.link_static(field, symbol);
            }
        }
        self.write_objects().map(drop)
    }

    fn write_static(&mut self, field: FieldId, symbol: Symbol, content: Content) {
        let (layout, declared) = (self.world.layout, &self.world[field]);
        let size = declared.storage.bytes(layout);
        let mut contents = Contents::new(layout, size, size);
        contents.put(0, size, content);
        self.module.data.insert(symbol, contents.finish(!declared.linked));
    }

    fn write_objects(&mut self) -> Result<Census> {
        let mut census = Census::default();
        while let Some(object) = self.unwritten.pop() {
            let data = self.object_data(object, &mut census)?;
            self.module.data.insert(self.objects[&object], data);
        }
        census.interned.sort_unstable();
        Ok(census)
    }

    /// Writes those of reflection's tables that the program reads. Gives the values of their linked fields.
    fn write_reflection_tables(&mut self) -> FxHashMap<&'static str, Content> {
        let (world, reflection) = (self.world, &self.reach.reflection);
        let linked: Vec<&str> =
            self.statics.keys().filter(|&&it| world[it].linked).map(|&it| &*world[it].name).collect();
        let mut values = FxHashMap::default();
        if linked.contains(&"classes") {
            let mut classes: Vec<ClassId> = reflection.mirrors.iter().copied().collect();
            classes.retain(|&class| world[class].file.is_some() && !(world.loads_classes && world[class].is_runtime()));
            classes.sort_by_cached_key(|&class| string_hash(world[class].java_name().encode_utf16()));
            let mirrors: Vec<Symbol> = classes.iter().map(|&class| self.mirror(class)).collect();
            values.insert("classCount", Content::Number(mirrors.len() as i64));
            values.insert("classes", self.write_list("cortado.classes", mirrors.into_iter()));
        }
        if linked.contains(&"proxies") {
            let mirrors: Vec<Symbol> = reflection.proxies.values().map(|&class| self.mirror(class)).collect();
            values.insert("proxies", self.write_list("cortado.proxies", mirrors.into_iter()));
        }
        if linked.contains(&"resources") {
            values.insert("resources", Content::Number(self.describe_resources().into()));
        }
        if linked.contains(&"targets") {
            let word = world.layout.word_bytes();
            let mut contents = Contents::new(world.layout, (self.metadata.targets.len() as u32 + 1) * word, word);
            let pointer = |(index, &(target, addend)): (u32, &(Symbol, u32))| Pointer {
                offset: index * word,
                target,
                addend: addend as i32,
            };
            contents.data.pointers.extend((1..).zip(&self.metadata.targets).map(pointer));
            values.insert("targets", self.write_data("cortado.reflection_targets", contents.finish(false)));
        }
        if linked.contains(&"metadata") {
            let data = Data::constant(std::mem::take(&mut self.metadata.bytes), 4);
            values.insert("metadata", self.write_data("cortado.reflection_metadata", data));
        }
        values
    }

    fn write_data(&mut self, name: &str, data: Data) -> Content {
        let symbol = self.module.declare_data(name);
        self.module.data.insert(symbol, data);
        Content::Address(symbol)
    }

    fn object_data(&mut self, id: ObjectId, census: &mut Census) -> Result<Data> {
        let (world, layout, object) = (self.world, self.world.layout, &self.reach.heap()[id]);
        let (mut contents, writable, holds_references) = match world[object.class].elements() {
            // The runtime copies into arrays by raw stores, so only frozen ones are known not to change.
            Some((_, element)) => (self.array_contents(id, element), object.owner.is_some(), element == REFERENCE),
            None => {
                let mut written = self.stored_fields(object.class);
                written.retain(|&field| self.reach.is_written(field));
                let holds_references = written.iter().any(|&field| world[field].storage == REFERENCE);
                (self.instance_contents(id)?, !written.is_empty(), holds_references)
            }
        };
        contents.put(header::CLASS_OFFSET, layout.word_bytes(), Content::Address(self.mirror(object.class)));
        let text = self.reach.heap().text(world, id);
        let writable = writable && text.is_none() || self.reach.is_locked(id);
        let is_root =
            writable && holds_references && text.is_none() && (object.mirrored.is_some() || !object.slots.is_empty());
        let is_of_module = self.reach.extension().is_some();
        let writable = is_of_module && self.link_object(id, &contents.data, is_root)? || writable;
        if writable {
            contents.data.alignment = header::ALIGNMENT;
            contents.data.size = contents.data.size.next_multiple_of(header::ALIGNMENT);
        }
        // Every collection visits all the references of a module.
        let flag = match writable {
            true if is_of_module => 0,
            true => header::WATCHED,
            false => header::READ_ONLY,
        };
        let status = self.reach.heap().identity_hash(world, id).cast_unsigned() << header::FLAG_BITS | flag;
        contents.put(header::status_offset(layout), 4, Content::Number(status.into()));
        if let Some(text) = text {
            let hash = self.precompute_hash(&mut contents, object.class, &text)?;
            let is_private = self.reach.exports.as_ref().is_some_and(|exports| exports.loader_texts.contains(id));
            let is_listed = self.reach.heap().is_interned(&text, id) && !is_private;
            census.interned.extend(is_listed.then_some((hash, self.objects[&id])));
        }
        census.roots.extend(is_root.then_some(self.objects[&id]));
        Ok(contents.finish(writable))
    }

    fn array_contents(&mut self, array: ObjectId, element: Storage) -> Contents {
        let (layout, elements) = (self.world.layout, &self.reach.heap()[array].slots);
        let (base, size) = (header::elements_offset(layout, element), element.bytes(layout));
        let mut contents = Contents::new(layout, base + elements.len() as u32 * size, size.max(layout.word_bytes()));
        contents.put(header::body_offset(layout), 4, Content::Number(elements.len() as i64));
        for (index, &value) in (0..).zip(elements) {
            contents.put(base + index * size, size, self.content(value));
        }
        contents
    }

    fn instance_contents(&mut self, id: ObjectId) -> Result<Contents> {
        let (world, layout, heap) = (self.world, self.world.layout, self.reach.heap());
        let (class, mirrored) = (heap[id].class, heap[id].mirrored);
        let (fields, word) = (self.stored_fields(class), layout.word_bytes());
        let alignment = fields.iter().map(|&field| world[field].storage.bytes(layout)).fold(word, u32::max);
        let size = self.fields_end(class).next_multiple_of(word);
        let table = mirrored.map(|class| self.tables.table(class).to_vec()).unwrap_or_default();
        let mut contents = Contents::new(layout, size + table.len() as u32 * word, alignment);
        for field in fields {
            let content = match mirrored.filter(|_| world[field].linked) {
                Some(mirrored) => self.linked_content(mirrored, field)?,
                None => self.content(heap.known_field(world, id, field).expect("reachability has scanned the field")),
            };
            contents.put(self.field_offset(field), world[field].storage.bytes(layout), content);
        }
        for (slot, function) in (0..).zip(table) {
            function.inspect(|&function| contents.put(size + slot * word, word, Content::Address(function)));
        }
        Ok(contents)
    }

    /// The value of a `@Linked` field in the mirror of `class`.
    fn linked_content(&mut self, class: ClassId, field: FieldId) -> Result<Content> {
        let (world, layout) = (self.world, self.world.layout);
        let number = |number: u32| Content::Number(number.into());
        let is_of_module = self.reach.extension().is_some();
        Ok(match (&*world[field].name, world[class].shape) {
            ("baseBytes", Shape::Array { element, .. }) => number(header::elements_offset(layout, element)),
            ("baseBytes", _) => number(self.instance_size(class)),
            ("holdsReferences", Shape::Array { element, .. }) => number((element == REFERENCE).into()),
            ("holdsReferences", _) => {
                number(self.stored_fields(class).iter().any(|&field| world[field].storage == REFERENCE).into())
            }
            ("referenceOffsets", _) => {
                let offsets = self.reference_offsets(class);
                let mut list = Contents::new(layout, 4 * (offsets.len() as u32 + 1), 4);
                (0..).zip(offsets).for_each(|(index, offset)| list.put(4 * index, 4, number(offset)));
                Content::Address(self.table(list.data.bytes))
            }
            ("description", _) => number(self.descriptions[class]),
            ("home", _) if is_of_module && !self.tables.table(class).is_empty() => Content::Number(self.home().into()),
            ("home", _) => number(0),
            ("shortcuts", _) => self.shortcuts(class)?.map_or(number(0), Content::Address),
            ("number" | "firstSubtype", _) if is_of_module => number(FOREIGN.into()),
            ("subtypeSpan" | "subtypeBits", _) if is_of_module => number(0),
            ("number", _) => number(self.numbering.number(class).into()),
            ("firstSubtype", _) => number(self.numbering.subtypes(world, class).first.into()),
            ("subtypeSpan", _) => number(self.numbering.subtypes(world, class).span.into()),
            ("subtypeBits", _) => self
                .numbering
                .subtypes(world, class)
                .bits
                .clone()
                .map_or(number(0), |bits| Content::Address(self.table(bits))),
            ("arrayType", _) => {
                let mirror = world[class].array.and_then(|array| self.reached_mirror(array));
                self.content(mirror.map_or(Value::Null, Value::Object))
            }
            ("knownInterfaces", _) => Content::Address(self.known_interfaces(class)),
            _ => return Err(self.unknown_link(field)),
        })
    }

    fn reached_mirror(&self, class: ClassId) -> Option<ObjectId> {
        self.reach.heap().existing_mirror(class).filter(|&mirror| self.reach.is_reached(mirror))
    }

    /// A `Class[]` of those interfaces of a class that have mirrors anyway. Each comes before those that it extends.
    fn known_interfaces(&mut self, class: ClassId) -> Symbol {
        let (world, layout) = (self.world, self.world.layout);
        let mut interfaces = world[class].ancestors().to_vec();
        interfaces.retain(|&it| world[it].access.is_interface() && self.reached_mirror(it).is_some());
        interfaces.sort_by_key(|&it| Reverse(world[it].ancestors().len()));
        let numbers: String = interfaces.iter().map(|it| format!(".{}", it.as_u32())).collect();
        let name = format!("cortado.interfaces#{numbers}");
        if let Some(known) = self.module.find(&name) {
            return known;
        }
        let (base, word) = (header::elements_offset(layout, REFERENCE), layout.word_bytes());
        let mut contents = Contents::new(layout, base + interfaces.len() as u32 * word, word);
        let array = world[world.loaded(CLASS)].array.expect("the loader has arrays of classes");
        contents.put(header::CLASS_OFFSET, word, Content::Address(self.mirror(array)));
        contents.put(header::status_offset(layout), 4, Content::Number(header::READ_ONLY.into()));
        contents.put(header::body_offset(layout), 4, Content::Number(interfaces.len() as i64));
        for (index, interface) in (0..).zip(interfaces) {
            contents.put(base + index * word, word, Content::Address(self.mirror(interface)));
        }
        let symbol = self.module.declare_data(&name);
        self.module.data.insert(symbol, contents.finish(false));
        symbol
    }

    /// Fills in the hash that a string would remember, so that it is never written. Gives the hash.
    fn precompute_hash(&mut self, contents: &mut Contents, string: ClassId, text: &[u16]) -> Result<i32> {
        let hash = string_hash(text.iter().copied());
        for (name, bytes, value) in [("hash", 4, hash), ("hashIsZero", 1, (hash == 0).into())] {
            let field = self.world.named_field(string, name)?;
            if self.reach.is_stored(field) {
                contents.put(self.field_offset(field), bytes, Content::Number(value.into()));
            }
        }
        Ok(hash)
    }

    fn content(&mut self, value: Value) -> Content {
        match value {
            Value::Bits(bits) => Content::Number(bits),
            Value::Null => Content::Number(0),
            Value::Object(object) => Content::Address(self.object(object)),
            Value::Offset(field) => Content::Number(self.field_offset(field).into()),
        }
    }

    /// Writes addresses, and then zero.
    fn write_list(&mut self, name: &str, symbols: impl Iterator<Item = Symbol>) -> Content {
        let words: Vec<Content> = symbols.map(Content::Address).chain([Content::Number(0)]).collect();
        Content::Address(self.write_words(name, &words, false))
    }

    fn write_words(&mut self, name: &str, words: &[Content], writable: bool) -> Symbol {
        let word = self.world.layout.word_bytes();
        let mut contents = Contents::new(self.world.layout, words.len() as u32 * word, word);
        (0..).zip(words).for_each(|(index, &content)| contents.put(index * word, word, content));
        let symbol = self.module.declare_data(name);
        self.module.data.insert(symbol, contents.finish(writable));
        symbol
    }

    fn unknown_link(&self, field: FieldId) -> Problem {
        Problem::new(format!("the compiler has no value for the linked field `{}`", self.world[field].name))
    }
}
