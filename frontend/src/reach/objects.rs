//! Which classes have instances, what fields hold, and which objects of the image are seen.

use super::{Fact, Node, Reachability, Topic};
use crate::build_time::{ObjectId, Place, Value};
use crate::error::Result;
use crate::world::{CLASS, ClassId, FieldId, Shape};

impl Reachability {
    /// Keeps a constant that the program uses, with all that it can read from it.
    pub(super) fn constant(&mut self, value: Value) -> Result<Fact> {
        // A list, because linked structures can be far deeper than the stack.
        let mut pending = vec![value];
        if let Value::Object(object) = value {
            self.keep(Node::Class(self.heap()[object].class));
        }
        while let Some(value) = pending.pop() {
            if let (Value::Object(object), Some(exports)) = (value, &mut self.exports) {
                exports.loader_texts.remove(object);
            }
            match value {
                Value::Object(object) if self.objects.insert(object) => self.scan(object, &mut pending)?,
                Value::Offset(field) => {
                    self.require_memory(field)?;
                    self.expose(field);
                    self.begin_reading(field, &mut pending)?;
                }
                _ => {}
            }
        }
        Ok(Fact::Constant(value))
    }

    /// The mirror of a class, as a constant that the program uses.
    pub(super) fn mirror(&mut self, class: ClassId) -> Result<Fact> {
        let mirror = self.evaluator.heap.mirror(&self.evaluator.world, class);
        self.constant(Value::Object(mirror))
    }

    /// Notes a class that the program names as a value.
    pub(super) fn name_class(&mut self, class: ClassId) -> Result<()> {
        if !std::mem::replace(&mut self.classes[class].named, true) {
            self.named_classes.push(class);
            if self.fields[self.array_type_field()?].read {
                let array = self.reflective_array(class);
                array.map(|array| self.constant(array)).transpose()?;
            }
        }
        Ok(())
    }

    /// Allocation at run time. Gives the mirror of the class. The constructor accounts for the fields.
    pub(super) fn allocate(&mut self, class: ClassId) -> Result<Fact> {
        self.keep(Node::Class(class));
        self.open.iter_mut().for_each(|open| _ = open.allocated.insert(class));
        self.instantiate(class)?;
        self.mirror(class)
    }

    pub(super) fn load(&mut self, field: FieldId) -> Result<Fact> {
        let mut values = Vec::new();
        self.share(field);
        self.begin_reading(field, &mut values)?;
        for value in values {
            self.constant(value)?;
        }
        let known = self.watch(Topic::Field(field), self.fields[field].value);
        self.narrow_to_leaf(field, known)
    }

    /// A store by the line in hand.
    pub(super) fn store(&mut self, field: FieldId, fact: Fact) -> Result<()> {
        let fact = self.store_openly(field, fact)?;
        let world = &self.evaluator.world;
        let declared = &world[field];
        let stored = fact.constant().map_or(fact, |value| Fact::Constant(value.stored_as(declared.storage)));
        // Only a mirror that is made at run time has its final fields assigned.
        let is_made = world[declared.class].file.is_none() || &*world[declared.class].name == CLASS;
        let constructing = self.is_constructor(self.site.0) || is_made;
        if !declared.access.is_final() || declared.access.is_static() {
            self.fields[field].written = true;
        } else if !constructing {
            // Before Java 9, any method of a class could assign its final fields.
            self.expose(field);
        }
        self.widen_field(field, stored);
        Ok(())
    }

    /// Lets reflection at a field. It cannot change one that is static and final.
    pub(super) fn open_field(&mut self, field: FieldId) -> Result<()> {
        let access = self.world()[field].access;
        self.fields[field].pinned = true;
        if access.is_static() && access.is_final() { self.load(field) } else { self.constant(Value::Offset(field)) }
            .map(drop)
    }

    /// Gives up on knowing what a field holds, even if it is final.
    pub(super) fn expose(&mut self, field: FieldId) {
        if !std::mem::replace(&mut self.fields[field].exposed, true) {
            self.fields[field].written = true;
            self.fields[field].value = Fact::Any;
            self.notify(Topic::Field(field));
        }
    }

    /// Takes in what initialisers have done to objects and fields that were already seen.
    pub(super) fn absorb_changes(&mut self) -> Result<()> {
        for place in std::mem::take(&mut self.evaluator.changes) {
            let field = self.heap().field_at(self.world(), place);
            let seen = !matches!(place, Place::Slot(object, _) if !self.objects.contains(object));
            if seen && field.is_none_or(|field| self.fields[field].read) {
                let fact = self.constant(self.heap().get(place))?;
                field.inspect(|&field| self.widen_field(field, fact));
            }
        }
        Ok(())
    }

    /// The subtypes of `class` that have instances so far. The block in hand is analysed again when there are more.
    pub(super) fn watch_subtypes(&mut self, class: ClassId, nullable: bool) -> Fact {
        if self.is_leaf(class) {
            return Fact::of_classes([class], nullable);
        } else if self.has_unknown_subtypes(class) {
            return if nullable { Fact::Any } else { Fact::NotNull };
        }
        let fact = Fact::of_classes(self.track(class).iter().copied(), nullable);
        if fact != Fact::NotNull {
            self.watch(Topic::Subtypes(class), fact);
        }
        fact
    }

    /// The subtypes of `class` that have instances so far. From now on the list is kept up to date.
    pub(super) fn track(&mut self, class: ClassId) -> &[ClassId] {
        let world = &self.evaluator.world;
        self.classes[class].subtypes.get_or_insert_with(|| {
            self.tracked.push(class);
            self.instantiated.iter().copied().filter(|&other| world.is_subtype(other, class)).collect()
        })
    }

    fn instantiate(&mut self, class: ClassId) -> Result<()> {
        if std::mem::replace(&mut self.classes[class].instantiated, true) {
            return Ok(());
        }
        self.keep(Node::Class(class));
        if self.world()[class].name.as_ref() == CLASS {
            // Type tests read it, though no bytecode does.
            self.load(self.world().named_field(class, "number")?)?;
        }
        self.instantiated.push(class);
        self.note_class(class);
        let supertypes: Vec<ClassId> =
            self.tracked.iter().copied().filter(|&ty| self.world().is_subtype(class, ty)).collect();
        for supertype in supertypes {
            self.classes[supertype].subtypes.get_or_insert_default().push(class);
            self.notify(Topic::Subtypes(supertype));
            for selector in self.classes[supertype].selectors.clone() {
                self.add_receiver(selector, class)?;
            }
        }
        self.publish_class(class)
    }

    fn scan(&mut self, object: ObjectId, pending: &mut Vec<Value>) -> Result<()> {
        let class = self.heap()[object].class;
        if self.is_resident(object) {
            self.note_object(object);
            let mut switches = self.world()[class].instance_fields.clone();
            switches.retain(|&field| self.is_switch(field));
            return switches.into_iter().try_for_each(|field| self.scan_field(object, field, pending));
        }
        self.instantiate(class)?;
        pending.push(Value::Object(self.evaluator.heap.mirror(&self.evaluator.world, class)));
        self.note_object(object);
        if let Some(mirrored) = self.heap()[object].mirrored {
            self.note_mirror(mirrored);
            match self.world()[mirrored].shape {
                // Reflection can make an array of any class that it has the mirror of.
                Shape::Array { .. } => self.instantiate(mirrored)?,
                Shape::Primitive(_) => self.name_class(mirrored)?,
                Shape::Instance => {}
            }
        }
        if self.world()[class].elements().is_some() {
            pending.extend(
                self.heap()[object].slots.iter().filter(|value| !matches!(value, Value::Bits(_) | Value::Null)),
            );
        }
        for field in self.world()[class].instance_fields.clone() {
            self.fields[field].read |= self.share(field);
            if self.fields[field].read {
                self.scan_field(object, field, pending)?;
            } else {
                self.fields[field].unscanned.push(object);
            }
        }
        Ok(())
    }

    fn scan_field(&mut self, object: ObjectId, field: FieldId, pending: &mut Vec<Value>) -> Result<()> {
        let evaluator = &mut self.evaluator;
        if !evaluator.world[field].linked {
            let value = evaluator.heap.field(&mut evaluator.world, &evaluator.options, object, field)?;
            self.widen_field(field, Fact::Constant(value));
            pending.push(value);
        }
        Ok(())
    }

    /// Marks a field as read, and adds the values that the image has for it to `pending`.
    fn begin_reading(&mut self, field: FieldId, pending: &mut Vec<Value>) -> Result<()> {
        if std::mem::replace(&mut self.fields[field].read, true) {
            return Ok(());
        }
        if self.world()[field].linked {
            self.widen_field(field, Fact::Any);
        } else if self.world()[field].access.is_static() {
            let value = self.evaluator.heap.static_value(&mut self.evaluator.world, field)?;
            self.widen_field(field, Fact::Constant(value));
            pending.push(value);
        }
        if field == self.array_type_field()? {
            pending.extend(self.named_classes.clone().into_iter().filter_map(|class| self.reflective_array(class)));
        }
        for object in std::mem::take(&mut self.fields[field].unscanned) {
            self.scan_field(object, field, pending)?;
        }
        Ok(())
    }

    pub(super) fn widen_field(&mut self, field: FieldId, fact: Fact) {
        if self.fields[field].value.widen(fact, &self.evaluator.heap) {
            self.notify(Topic::Field(field));
        }
    }

    /// The field that reflection reads when it makes an array.
    fn array_type_field(&self) -> Result<FieldId> {
        self.world().named_field(self.world().loaded(CLASS), "arrayType")
    }

    /// The mirror of arrays of `class`, unless it is `void` or the loader is to make that when it is asked for.
    fn reflective_array(&mut self, class: ClassId) -> Option<Value> {
        if self.options().has_lean_loader() {
            return None;
        }
        let array = self.evaluator.world.array_of(class).ok()?;
        Some(Value::Object(self.evaluator.heap.mirror(&self.evaluator.world, array)))
    }
}
