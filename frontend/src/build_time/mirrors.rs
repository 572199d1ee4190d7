//! The fields of `Class` objects. Each is worked out when it is first read, so that a class keeps its
//! name or its interfaces in the image only if the program looks at them.

use cortado_classfile::AccessFlags;

use super::{Heap, ObjectId, Value};
use crate::Options;
use crate::code::add_enum_supplier;
use crate::error::{Problem, Result};
use crate::header;
use crate::world::{ClassId, FieldId, Provider, Shape, World};

const ACC_SUPER: u16 = 0x0020;
const VISIBILITY: u16 = 0x0007;
const THROWABLE: &str = "java/lang/Throwable";
const NAMELESS: &str = "cortado.runtime.Internal";

impl Heap {
    /// The value of an instance field that is not `@Linked`.
    pub(crate) fn field(
        &mut self,
        world: &mut World,
        options: &Options,
        object: ObjectId,
        field: FieldId,
    ) -> Result<Value> {
        if let Some(value) = self.known_field(world, object, field) {
            return Ok(value);
        }
        let class = self[object].mirrored.filter(|_| self[object].class == world[field].class);
        let class = class.ok_or_else(|| Problem::new("the bytecode is ill-typed: an object lacks a field"))?;
        // The JDK's own fields are its caches.
        let value = match world[field].access.is_final() {
            true => self.describe(world, options, class, &world[field].name.clone())?,
            false => Value::zero(world[field].storage),
        };
        self.described.insert((class, field), value);
        Ok(value)
    }

    /// As [`Self::field`], for a field that needs no working out or has had it.
    pub(crate) fn known_field(&self, world: &World, object: ObjectId, field: FieldId) -> Option<Value> {
        let (object, index) = (&self[object], world[field].index);
        match object.mirrored {
            Some(class) => self.described.get(&(class, field)).copied(),
            None => (world[object.class].instance_fields.get(index) == Some(&field)).then(|| object.slots[index]),
        }
    }

    fn describe(&mut self, world: &mut World, options: &Options, id: ClassId, field: &str) -> Result<Value> {
        let class = &world[id];
        let flag = |set: bool| Value::Bits(set.into());
        let member_of = class.nesting().and_then(|nesting| nesting.outer.clone());
        Ok(match field {
            "name" if is_nameless(world, options, id) => self.string(world, NAMELESS)?,
            "name" => self.string(world, &world[id].java_name())?,
            "simpleName" => match simple_name_start(world, options, id) {
                Some(_) => Value::Null,
                None => self.string(world, &world.simple_name(id))?,
            },
            "simpleNameStart" => Value::Bits(simple_name_start(world, options, id).unwrap_or(0).into()),
            "modifiers" => Value::Bits(modifiers(world, id).0.into()),
            "elementsOffset" => Value::Bits(
                class.elements().map_or(0, |(_, element)| header::elements_offset(world.layout, element).into()),
            ),
            "accessFlags" => Value::Bits((class.access.0 & !ACC_SUPER).into()),
            "nestHost" => {
                let host = class.file.as_ref().and_then(|file| file.nest_host.clone());
                self.named_mirror(world, host.as_deref())
            }
            "elementShift" => {
                Value::Bits(class.elements().map_or(-1, |(_, element)| element.bytes(world.layout).ilog2().into()))
            }
            "primitive" => flag(matches!(class.shape, Shape::Primitive(_))),
            "record" => flag(class.file.as_ref().is_some_and(|file| file.record_components.is_some())),
            "hidden" => flag(class.shape == Shape::Instance && class.file.is_none() && !class.access.is_public()),
            "application" => flag(class.provider == Provider::Application),
            "weak" => flag(world.lineage(id).any(|class| &*world[class].name == "java/lang/ref/Reference")),
            "selfComparable" => flag(is_self_comparable(world, id)),
            "assertions" => flag(options.assertions && class.provider == Provider::Application),
            "superclass" => self.optional_mirror(world, class.superclass.filter(|_| !class.access.is_interface())),
            "throwableSuperclass" => {
                let is_throwable = |&class: &ClassId| world.lineage(class).any(|it| &*world[it].name == THROWABLE);
                self.optional_mirror(world, class.superclass.filter(is_throwable))
            }
            "componentType" => self.optional_mirror(world, class.elements().map(|(component, _)| component)),
            "declaringClass" => self.named_mirror(world, member_of.as_deref()),
            "enclosingClass" => {
                let local_to = class.file.as_ref().and_then(|file| Some(file.enclosing_method.as_ref()?.class.clone()));
                self.named_mirror(world, local_to.or(member_of).as_deref())
            }
            "interfaces" | "allInterfaces" => {
                let types = if field == "interfaces" { &class.interfaces } else { class.ancestors() };
                let interfaces = types.iter().filter(|&&it| world[it].access.is_interface());
                let mirrors: Vec<Value> = interfaces.map(|&it| Value::Object(self.mirror(world, it))).collect();
                let list = match self.interface_lists.get(&mirrors) {
                    Some(&list) => list,
                    None => self.add(world.class("[Ljava/lang/Class;")?, mirrors.clone(), None),
                };
                Value::Object(*self.interface_lists.entry(mirrors).or_insert(list))
            }
            "enumValues" if class.superclass.is_some_and(|parent| &*world[parent].name == "java/lang/Enum") => {
                let supplier = add_enum_supplier(world, id)?;
                Value::Object(self.singleton(world, supplier))
            }
            "enumValues" | "classLoader" | "loaded" | "routines" => Value::Null,
            _ => return Err(Problem::new(format!("the compiler has no value for `java.lang.Class.{field}`"))),
        })
    }

    fn optional_mirror(&mut self, world: &World, class: Option<ClassId>) -> Value {
        class.map_or(Value::Null, |class| Value::Object(self.mirror(world, class)))
    }

    fn named_mirror(&mut self, world: &mut World, name: Option<&str>) -> Value {
        let class = name.and_then(|name| world.class(name).ok());
        self.optional_mirror(world, class)
    }
}

/// Whether a class shares one name with the runtime's others. The loader reads names, so all would be kept.
fn is_nameless(world: &World, options: &Options, class: ClassId) -> bool {
    let element = &world[world.element_of(class)];
    // Exceptions and serial streams show the names of their classes.
    let is_shown = || element.ancestors().iter().any(|&it| &*world[it].name == "java/io/Serializable");
    options.has_lean_loader() && element.is_runtime() && !is_shown()
}

/// Where the simple name of a class starts in its name, if it is to be cut from that when it is asked for.
fn simple_name_start(world: &World, options: &Options, class: ClassId) -> Option<u16> {
    if is_nameless(world, options, class) {
        return NAMELESS.rfind('.').map(|dot| dot as u16 + 1);
    }
    let name = world[class].java_name();
    let start = name.strip_suffix(&world.simple_name(class)).filter(|_| !options.for_speed)?;
    start.encode_utf16().count().try_into().ok()
}

/// Whether a class `C` is declared with `implements Comparable<C>`.
fn is_self_comparable(world: &World, class: ClassId) -> bool {
    let class = &world[class];
    let signature = class.file.as_ref().and_then(|file| file.signature.as_deref());
    class.interfaces.iter().any(|&interface| &*world[interface].name == "java/lang/Comparable")
        && signature.is_some_and(|text| text.contains(&format!(";Ljava/lang/Comparable<L{};>;", class.name)))
}

/// What `Class.getModifiers` gives.
fn modifiers(world: &World, class: ClassId) -> AccessFlags {
    let class = &world[class];
    AccessFlags(match class.elements() {
        Some((component, _)) => class.access.0 & !VISIBILITY | modifiers(world, component).0 & VISIBILITY,
        None => class.nesting().map_or(class.access, |nesting| nesting.access).0 & !ACC_SUPER,
    })
}
