//! Writes a module: its references to other images, and what those may find in it.

use std::collections::{BTreeMap, BTreeSet};

use cortado_ir::{Attributes, Data, Pointer, Storage, Symbol, Type};
use rustc_hash::FxHashMap;

use super::Translator;
use crate::build_time::{Kind, ObjectId};
use crate::error::{Problem, Result};
use crate::reach::{Fact, Resident, SERVICES, providers_in};
use crate::world::{Binding, ClassId, FieldId, MethodId, Provider};
use crate::{Item, Linkage, Method, Offer, header};

/// The runtime keeps the rest of an offset for the module's tag.
const MOST_METADATA: usize = 1 << 23;

#[derive(Default)]
pub(super) struct Links {
    pub(super) linkage: Linkage,
    by_address: FxHashMap<u64, Symbol>,
    /// The tables that calls on the base's classes index, by their contents.
    pub(super) method_tables: FxHashMap<Vec<Option<MethodId>>, Symbol>,
    /// For a class of the base and the key of a call, what the module's own calls run.
    pub(super) private_methods: BTreeMap<(ClassId, u32), Symbol>,
}

impl Translator<'_> {
    /// The symbol of a method that another image has.
    pub(super) fn imported_function(&mut self, method: MethodId) -> Result<Option<Symbol>> {
        let (world, reach) = (self.world, self.reach);
        let Some(extension) = reach.extension().filter(|_| !reach.methods.contains_key(&method)) else {
            return Ok(None);
        };
        let resident = match &world[method].marks.binding {
            Some(Binding::Extern { symbol, .. }) => match extension.residents.symbols.get(&**symbol) {
                Some(&address) => Resident { name: symbol.clone(), address },
                None => return Ok(None),
            },
            _ if let Some(resident) = extension.residents.functions.get(&method) => resident.clone(),
            _ => {
                let symbol = self.module.declare_data(&self.full_name(method));
                self.links
                    .linkage
                    .items
                    .insert(symbol, Item { key: Kind::Function.key(&self.full_name(method)), version: 0 });
                return Ok(Some(symbol));
            }
        };
        let mut attributes = Attributes::default();
        attributes.leaf = world[method].marks.is_leaf();
        attributes.no_return = reach.result_of(method) == Fact::Unreached;
        attributes.cold = world[method].marks.cold || attributes.no_return;
        let name = format!("{}@{:x}()", resident.name, resident.address);
        let symbol = self.module.declare_function(&name, world.signature(method)?, attributes);
        self.links.linkage.in_base.insert(symbol, resident.address);
        Ok(Some(symbol))
    }

    /// The symbol of an object that the base has. A mirror gets its contents, so that allocation knows its size.
    pub(super) fn resident_object(&mut self, object: ObjectId) -> Option<Symbol> {
        let residents = &self.reach.extension()?.residents;
        let symbol = self.resident(residents.objects.get(&object)?);
        if let Some((data, targets)) =
            residents.mirrors.get(&object).filter(|_| !self.module.data.contains_key(&symbol))
        {
            let mut data = data.clone();
            data.size = self.table_offset();
            data.bytes.truncate(data.size as usize);
            let fields =
                std::mem::take(&mut data.pointers).into_iter().zip(targets).filter(|it| it.0.offset < data.size);
            let pointer = |(pointer, target): (Pointer, &Option<Resident>)| {
                Some(Pointer { target: self.resident(target.as_ref()?), ..pointer })
            };
            if let Some(pointers) = fields.map(pointer).collect::<Option<Vec<_>>>() {
                data.pointers = pointers;
                self.module.data.insert(symbol, data);
            }
        }
        Some(symbol)
    }

    /// The symbol of a static field that the base has.
    pub(super) fn resident_static(&mut self, field: FieldId) -> Option<Symbol> {
        Some(self.resident(self.reach.extension()?.residents.statics.get(&field)?))
    }

    /// The symbol that the runtime means by a name. In a module, it is the base's.
    pub(super) fn runtime_symbol(&mut self, name: &str) -> Symbol {
        match self.reach.extension().and_then(|extension| extension.residents.symbols.get(name)) {
            Some(&address) => self.resident(&Resident { name: name.into(), address }),
            None => self.module.declare_data(name),
        }
    }

    fn resident(&mut self, resident: &Resident) -> Symbol {
        *self.links.by_address.entry(resident.address).or_insert_with(|| {
            let symbol = self.module.declare_data(&format!("{}@{:x}", resident.name, resident.address));
            self.links.linkage.in_base.insert(symbol, resident.address);
            symbol
        })
    }

    /// Notes what the loader must do for an object. Tells whether that puts it in RAM.
    pub(super) fn link_object(&mut self, id: ObjectId, data: &Data, is_root: bool) -> Result<bool> {
        let (world, symbol, object) = (self.world, self.objects[&id], &self.reach.heap()[id]);
        let word = world.layout.word_bytes();
        if let Some(key) = self.reach.heap().key(world, id) {
            self.links.linkage.items.insert(symbol, Item { key, version: 0 });
        }
        if object.mirrored.is_some_and(|class| self.descriptions[class] != 0) {
            let offset = self.field_offset(world.named_field(object.class, "description")?);
            self.links.linkage.descriptions.insert(symbol, offset);
        }
        if is_root {
            let runs = match world[object.class].elements() {
                Some((_, element)) => {
                    let start = header::elements_offset(world.layout, element);
                    Vec::from_iter(Some(start..start + word * object.slots.len() as u32))
                }
                None => {
                    let mut fields = self.stored_fields(object.class);
                    fields.retain(|&it| world[it].storage == Storage::Whole(Type::Ref) && self.reach.is_written(it));
                    fields.into_iter().map(|field| self.field_offset(field)).map(|start| start..start + word).collect()
                }
            };
            self.links.linkage.references.insert(symbol, runs);
        }
        let linkage = &self.links.linkage;
        Ok(linkage.descriptions.contains_key(&symbol)
            || data.pointers.iter().any(|it| !linkage.in_base.contains_key(&it.target)))
    }

    /// Notes what the loader must do for a static field that the base lacks.
    pub(super) fn link_static(&mut self, field: FieldId, symbol: Symbol) {
        let declared = &self.world[field];
        // The compiler numbers its own caches as it meets them.
        let is_common =
            !declared.name.starts_with('<') && !self.reach.heap().follows_strings(self.world, declared.class);
        if let Some(class) = self.world.lasting_name(declared.class).filter(|_| is_common) {
            let key = Kind::Field.key(&format!("{class}.{}:{}", declared.name, declared.descriptor));
            self.links.linkage.items.insert(symbol, Item { key, version: 0 });
        }
        if declared.storage == Storage::Whole(Type::Ref) {
            self.links.linkage.references.insert(symbol, Vec::from_iter(Some(0..self.world.layout.word_bytes())));
        }
    }

    /// Writes the tables of a module whose methods have been translated, and then its objects.
    pub(super) fn write_feature(&mut self) -> Result<Linkage> {
        let (world, reach) = (self.world, self.reach);
        let extension = reach.extension().expect("it is a module");
        let (mut methods, mut offer) = (Vec::new(), Offer::default());
        for &class in reach.instantiated.iter().filter(|&&it| reach.is_foreign(it) && world[it].file.is_some()) {
            offer.methods.insert(world[class].name.to_string(), BTreeSet::new());
        }
        for (&(class, key), &target) in &extension.published {
            offer.methods.get_mut(&*world[class].name).map(|keys| keys.insert(key));
            methods.push(Method { key, is_private: false, class: self.mirror(class), code: self.function(target)? });
        }
        for ((class, key), code) in std::mem::take(&mut self.links.private_methods) {
            methods.push(Method { key, is_private: true, class: self.mirror(class), code });
        }
        let mirrors = reach
            .reflection
            .mirrors
            .iter()
            .filter(|&&class| world[class].file.is_some() || world[class].elements().is_some());
        let mut offered: BTreeSet<Symbol> = mirrors.map(|&class| self.mirror(class)).collect();
        let mut directory = BTreeSet::new();
        for &class in reach.openness().kept.iter().filter(|&&class| !reach.has_resident_mirror(class)) {
            directory.insert(Kind::Class.key(&world[class].java_name()));
            offer
                .exports
                .extend((world[class].provider == Provider::Application).then(|| world[class].name.to_string()));
        }
        for &method in
            reach.openness().exports.iter().filter(|&&it| world[world[it].class].provider == Provider::Application)
        {
            let (symbol, key) = (self.function(method)?, Kind::Function.key(&self.full_name(method)));
            self.links.linkage.items.insert(symbol, Item { key, version: 0 });
            offered.insert(symbol);
        }
        for name in world.resource_names()?.into_iter().filter(|name| reach.reflection.resources.contains_key(name)) {
            if name.starts_with(SERVICES) {
                let providers: Vec<String> = world.resources(&name)?.iter().flat_map(|it| providers_in(it)).collect();
                directory.extend(providers.iter().map(|provider| Kind::Class.key(provider)));
                self.links.linkage.services.insert(name, providers.join("\n"));
            } else {
                directory.insert(Kind::Resource.key(&name));
            }
        }
        self.links.linkage.supplements = self.describe_supplements()?;
        let proxies = reach.reflection.proxies.values().map(|&class| self.mirror(class)).collect();
        let resources = self.describe_resources();
        self.write_own_data()?;
        let needs = self.note_versions(&mut offered)?;
        if self.metadata.bytes.len() > MOST_METADATA {
            return Err(Problem::new(format!(
                "a module can have at most {} MB of resources and descriptions",
                MOST_METADATA >> 20
            )));
        }
        let (metadata, targets) =
            (std::mem::take(&mut self.metadata.bytes), std::mem::take(&mut self.metadata.targets));
        let linkage = std::mem::take(&mut self.links.linkage);
        Ok(Linkage { offered, methods, directory, needs, offer, metadata, targets, resources, proxies, ..linkage })
    }

    /// Adds an item for the file of each class that another module may have in another version. Gives a class of each
    /// module that this one uses.
    fn note_versions(&mut self, offered: &mut BTreeSet<Symbol>) -> Result<Vec<String>> {
        let (world, reach) = (self.world, self.reach);
        let methods = reach.methods.keys().chain(reach.extension().into_iter().flat_map(|it| it.imports.keys()));
        let mut classes: BTreeSet<ClassId> = methods.map(|&method| world[method].class).collect();
        classes.extend(
            self.statics.keys().map(|&field| world[field].class).chain(reach.reflection.mirrors.iter().copied()),
        );
        classes.extend(reach.used_fields().map(|field| world[field].class));
        let mut needs = BTreeMap::new();
        for class in
            classes.into_iter().filter(|&it| world[it].provider == Provider::Application && world[it].file.is_some())
        {
            needs.extend(reach.exporter(class).map(|module| (module, world[class].java_name())));
            if let Some(version) =
                world.class_version(&world[class].name)?.filter(|_| !reach.has_resident_mirror(class))
            {
                offered.insert(self.claim(Kind::File, class, (version >> 32) as u32));
            }
            let is_hidden =
                |&it: &ClassId| world[it].provider == Provider::Application && !world[it].access.is_public();
            offered.extend(reach.is_leaf(class).then(|| self.claim(Kind::Leaf, class, 0)));
            let parent = world[class].superclass.filter(|it| is_hidden(it) && !reach.has_resident_mirror(*it));
            offered.extend(parent.map(|parent| self.claim(Kind::Leaf, parent, 1)));
        }
        Ok(needs.into_values().collect())
    }

    /// An item that says something of a class, on which all modules that are loaded must agree.
    fn claim(&mut self, kind: Kind, class: ClassId, version: u32) -> Symbol {
        let declared = &self.world[class];
        let symbol = self.module.declare_data(&format!("{}.version#{}", declared.java_name(), kind as u8));
        self.module.data.insert(symbol, Data::constant(vec![0], 1));
        self.links.linkage.items.insert(symbol, Item { key: kind.key(&declared.name), version });
        symbol
    }

    fn full_name(&self, method: MethodId) -> String {
        self.world.method_name(method) + &self.world[method].descriptor
    }
}
