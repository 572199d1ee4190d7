//! The objects and static fields that exist before the program starts.

use std::ops::Index;
use std::sync::Arc;

use cortado_classfile::Constant;
use cortado_ir::{Endian, Storage, Type};
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::FxHashMap;

use crate::code::Literal;
use crate::error::Result;
use crate::world::{CLASS, ClassId, FieldId, STRING, World};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct ObjectId(u32);
entity_impl!(ObjectId, "object");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Value {
    /// A number, as the IR holds constants.
    Bits(i64),
    Null,
    Object(ObjectId),
    /// The `long` offset of an instance field, which is not known until objects are laid out.
    Offset(FieldId),
}

/// Somewhere that holds a value.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Place {
    Static(FieldId),
    /// An array's element, or an instance's field by its index.
    Slot(ObjectId, usize),
}

pub(crate) struct Object {
    pub(crate) class: ClassId,
    pub(crate) slots: Vec<Value>,
    /// The class whose initialiser made it. One that has none never changes.
    pub(crate) owner: Option<ClassId>,
    /// The class that it stands for, if it is a `Class`.
    pub(crate) mirrored: Option<ClassId>,
}

#[derive(Default)]
pub(crate) struct Heap {
    objects: PrimaryMap<ObjectId, Object>,
    statics: SecondaryMap<FieldId, Option<Value>>,
    interned: FxHashMap<Arc<[u16]>, ObjectId>,
    mirrors: FxHashMap<ClassId, ObjectId>,
    singletons: FxHashMap<ClassId, ObjectId>,
    /// The fields of mirrors that have been worked out.
    pub(super) described: FxHashMap<(ClassId, FieldId), Value>,
    /// The arrays of interfaces that mirrors share, by their elements.
    pub(super) interface_lists: FxHashMap<Vec<Value>, ObjectId>,
    /// The classes whose initialisers have made catalogues.
    pub(super) catalogue_makers: Vec<ClassId>,
    pub(super) extension: Option<super::keys::Extension>,
}

impl Value {
    pub(crate) fn zero(storage: Storage) -> Self {
        if storage == Storage::Whole(Type::Ref) { Self::Null } else { Self::Bits(0) }
    }

    /// What is read back after storing this value.
    pub(crate) fn stored_as(self, storage: Storage) -> Self {
        let Self::Bits(bits) = self else { return self };
        Self::Bits(match storage {
            Storage::I8 => (bits as i8).into(),
            Storage::U8 => (bits as u8).into(),
            Storage::I16 => (bits as i16).into(),
            Storage::U16 => (bits as u16).into(),
            Storage::Whole(_) => bits,
        })
    }

    /// The bits to compute with. References get numbers that are only good for comparing them.
    pub(crate) fn operand(self) -> Option<i64> {
        match self {
            Self::Bits(bits) => Some(bits),
            Self::Null => Some(0),
            Self::Object(object) => Some(object.index() as i64 + 1),
            Self::Offset(_) => None,
        }
    }
}

impl Heap {
    pub(super) fn object_count(&self) -> usize {
        self.objects.len()
    }

    pub(crate) fn new_instance(&mut self, world: &World, class: ClassId, owner: Option<ClassId>) -> ObjectId {
        let slots = world[class].instance_fields.iter().map(|&field| Value::zero(world[field].storage)).collect();
        self.add(class, slots, owner)
    }

    pub(super) fn add(&mut self, class: ClassId, slots: Vec<Value>, owner: Option<ClassId>) -> ObjectId {
        self.objects.push(Object { class, slots, owner, mirrored: None })
    }

    /// Records that an object will never change again.
    pub(super) fn freeze(&mut self, object: ObjectId) {
        self.objects[object].owner = None;
    }

    pub(crate) fn literal(&mut self, world: &mut World, literal: &Literal) -> Result<Value> {
        Ok(Value::Object(match *literal {
            Literal::Value(value) => return Ok(value),
            Literal::String(ref units) => self.intern(world, units)?,
            Literal::Class(class) | Literal::Mirror(class) => self.mirror(world, class),
            Literal::Singleton(class) => self.singleton(world, class),
        }))
    }

    /// The `Class` object of a class.
    pub(crate) fn mirror(&mut self, world: &World, class: ClassId) -> ObjectId {
        let mirror = || Object { class: world.loaded(CLASS), slots: Vec::new(), owner: None, mirrored: Some(class) };
        *self.mirrors.entry(class).or_insert_with(|| self.objects.push(mirror()))
    }

    pub(crate) fn existing_mirror(&self, class: ClassId) -> Option<ObjectId> {
        self.mirrors.get(&class).copied()
    }

    pub(super) fn singleton(&mut self, world: &World, class: ClassId) -> ObjectId {
        self.singletons.get(&class).copied().unwrap_or_else(|| {
            let object = self.new_instance(world, class, None);
            self.singletons.insert(class, object);
            self.name(world, object, class, "singleton");
            object
        })
    }

    /// The interned string with this text.
    pub(super) fn intern(&mut self, world: &mut World, units: &Arc<[u16]>) -> Result<ObjectId> {
        if let Some(&known) = self.interned.get(units) {
            return Ok(known);
        }
        let compact = units.iter().all(|&unit| unit <= 0xff);
        let mut bytes = Vec::new();
        for &unit in units.iter() {
            match world.layout.endian() {
                _ if compact => bytes.push(unit as u8),
                Endian::Little => bytes.extend(unit.to_le_bytes()),
                Endian::Big => bytes.extend(unit.to_be_bytes()),
            }
        }
        let elements = bytes.into_iter().map(|byte| Value::Bits(byte.cast_signed().into())).collect();
        let array = self.add(world.class("[B")?, elements, None);
        let class = world.loaded(STRING);
        let string = self.new_instance(world, class, None);
        for (name, value) in [("value", Value::Object(array)), ("coder", Value::Bits((!compact).into()))] {
            self.set(world, Place::Slot(string, world[world.named_field(class, name)?].index), value);
        }
        Ok(self.adopt_interned(units.clone(), string))
    }

    pub(crate) fn string(&mut self, world: &mut World, text: &str) -> Result<Value> {
        self.intern(world, &text.encode_utf16().collect()).map(Value::Object)
    }

    /// Makes `string` the interned one with its text, unless there is one.
    pub(super) fn adopt_interned(&mut self, units: Arc<[u16]>, string: ObjectId) -> ObjectId {
        *self.interned.entry(units).or_insert(string)
    }

    pub(crate) fn is_interned(&self, units: &[u16], string: ObjectId) -> bool {
        self.interned.get(units) == Some(&string)
    }

    /// The text of a string; `None` for any other object.
    pub(crate) fn text(&self, world: &World, string: ObjectId) -> Option<Vec<u16>> {
        let class = Some(self[string].class).filter(|&class| &*world[class].name == STRING)?;
        let field = |name| Some(self[string].slots[world[world.named_field(class, name).ok()?].index]);
        let Value::Object(array) = field("value")? else { return None };
        let bytes: Vec<u8> =
            self[array].slots.iter().filter_map(|byte| byte.operand()).map(|bits| bits as u8).collect();
        let unit_bytes = if field("coder")? == Value::Bits(0) { 1 } else { 2 };
        Some(bytes.chunks(unit_bytes).map(|unit| world.layout.read(unit) as u16).collect())
    }

    /// The value of a static field, which starts as its constant or as zero.
    pub(crate) fn static_value(&mut self, world: &mut World, field: FieldId) -> Result<Value> {
        if let Some(value) = self.statics[field] {
            return Ok(value);
        }
        let storage = world[field].storage;
        let value = match (world[field].constant.clone(), storage.value_type()) {
            (Some(Constant::Int(value)), Type::I32) => Value::Bits(value.into()).stored_as(storage),
            (Some(Constant::Long(value)), Type::I64) => Value::Bits(value),
            (Some(Constant::Float(value)), Type::F32) => Value::Bits(value.to_bits().cast_signed().into()),
            (Some(Constant::Double(value)), Type::F64) => Value::Bits(value.to_bits().cast_signed()),
            (Some(Constant::String(units)), Type::Ref) => Value::Object(self.intern(world, &units)?),
            _ => Value::zero(storage),
        };
        Ok(*self.statics[field].insert(value))
    }

    /// What a place holds. A static field must have been asked for by [`Self::static_value`].
    pub(crate) fn get(&self, place: Place) -> Value {
        match place {
            Place::Static(field) => self.statics[field].expect("the field has been given its first value"),
            Place::Slot(object, index) => self[object].slots[index],
        }
    }

    pub(crate) fn set(&mut self, world: &World, place: Place, value: Value) {
        let value = value.stored_as(self.storage(world, place));
        match place {
            Place::Static(field) => self.statics[field] = Some(value),
            Place::Slot(object, index) => self.objects[object].slots[index] = value,
        }
    }

    /// The field that a place is, unless it is an array's element.
    pub(crate) fn field_at(&self, world: &World, place: Place) -> Option<FieldId> {
        match place {
            Place::Static(field) => Some(field),
            Place::Slot(object, index) => world[self[object].class].instance_fields.get(index).copied(),
        }
    }

    pub(super) fn storage(&self, world: &World, place: Place) -> Storage {
        match (self.field_at(world, place), place) {
            (None, Place::Slot(array, _)) => world[self[array].class].elements().expect("it has no fields").1,
            (field, _) => world[field.expect("a static place is a field")].storage,
        }
    }
}

impl Index<ObjectId> for Heap {
    type Output = Object;

    fn index(&self, object: ObjectId) -> &Object {
        &self.objects[object]
    }
}
