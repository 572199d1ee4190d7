//! The runtime's methods that work on raw memory or ask the compiler, as they are at build time.

use std::io::Read;

use cortado_ir::Endian;
use flate2::Compression;
use flate2::read::DeflateEncoder;

use super::access::throws;
use super::interpreter::{number, object};
use super::{Evaluator, ObjectId, Place, Value};
use crate::Foreign;
use crate::error::{Problem, Result};
use crate::platform::Platform;
use crate::world::{CLASS, ClassId, MethodId, Provider, parse_field_type};

impl Evaluator {
    /// The result of a method that the evaluator runs itself; `None` for any other.
    pub(super) fn native(&mut self, method: MethodId, arguments: &[Value]) -> Result<Option<Value>> {
        let (holder, name) = (&self.world[self.world[method].class], &*self.world[method].name);
        if holder.provider != Provider::Runtime && &*holder.name != CLASS {
            return Ok(None);
        }
        let simple_name = holder.name.rsplit('/').next().unwrap_or_default();
        Ok(Some(match (simple_name, name, arguments) {
            ("Allocator", "newInstance", &[class]) => Value::Object(self.new_instance(self.mirrored(class)?)?),
            ("Allocator", "newArray", &[class, length]) => {
                Value::Object(self.new_array(self.mirrored(class)?, number(length)?)?)
            }
            ("Allocator", "copy", &[original]) => Value::Object(self.copy(object(original)?)?),
            ("ArrayCopy", "copy", &[source, from, target, to, count]) => {
                self.copy_elements((object(source)?, number(from)?), (object(target)?, number(to)?), number(count)?)?;
                Value::Null
            }
            ("ObjectHeader", "identityHash", &[value]) => {
                Value::Bits(self.heap.identity_hash(&self.world, object(value)?).into())
            }
            ("ObjectHeader", "arrayLength", &[array]) => Value::Bits(self.heap[object(array)?].slots.len() as i64),
            ("TypeChecks", "isInstance", &[value, class]) => {
                Value::Bits(self.is_instance(value, self.mirrored(class)?).into())
            }
            ("Monitors", "enter" | "exit" | "exitChecked" | "wake", _)
            | ("Barrier", "afterUncheckedStore", _)
            | ("DeletionBarrier", "beforeUncheckedStore" | "beforeWeakLoad", _)
            | ("Memory", "keepAlive", _) => Value::Null,
            ("Exceptions", "raise", _) => return Err(throws()),
            ("StackTraces", "capture", _) if self.trusted() => Value::Null,
            ("StackTraces", "capture", _) => return Err(Problem::new("makes an exception")),
            ("InternedStrings", "intern", &[string]) => {
                let units = self.heap.text(&self.world, object(string)?).ok_or_else(throws)?;
                Value::Object(self.heap.adopt_interned(units.into(), object(string)?))
            }
            ("Callers", "set", &[class]) => std::mem::replace(&mut self.caller, class),
            ("Callers", "get", _) => self.caller,
            ("Classes", "initialize", &[class]) => self.require(self.mirrored(class)?).map(|()| Value::Null)?,
            ("Members", "offsetOf", &[class, name]) => self.ask_compiler("fieldOffset", &[class, name])?,
            ("DirectHandles", "offsetOf", &[class, name, ty, _]) => {
                let field = self.world.named_field(self.mirrored(class)?, &self.string_argument(name)?)?;
                let declared = self.world.class_of_type(&parse_field_type(&self.world[field].descriptor)?)?;
                (declared == self.mirrored(ty)?).then_some(()).ok_or_else(throws)?;
                self.ask_compiler("fieldOffset", &[class, name])?
            }
            ("Class", "arrayType", &[class]) => {
                let array = self.world.array_of(self.mirrored(class)?)?;
                Value::Object(self.heap.mirror(&self.world, array))
            }
            ("BoardFile", ..) => self.ask_board(&self.world[method].name.clone(), arguments)?,
            ("Build", ..) if self.world[method].access.is_native() => {
                self.ask_compiler(&self.world[method].name.clone(), arguments)?
            }
            _ => return Ok(None),
        }))
    }

    fn ask_compiler(&mut self, question: &str, arguments: &[Value]) -> Result<Value> {
        Ok(match (question, arguments) {
            ("number", &[setting]) => Value::Bits(self.setting(&self.string_argument(setting)?)?),
            ("architecture", _) => self.heap.string(&mut self.world, &self.options.architecture)?,
            ("collector", _) => self.heap.string(&mut self.world, self.options.collector.name())?,
            ("properties", _) => {
                let texts = self.options.properties.iter().flat_map(|(key, value)| [key, value]);
                let strings = texts.map(|text| self.heap.string(&mut self.world, text)).collect::<Result<_>>()?;
                Value::Object(self.heap.add(self.world.class("[Ljava/lang/String;")?, strings, Some(self.actor())))
            }
            ("fieldOffset", &[class, name]) => {
                let field = self.world.named_field(self.mirrored(class)?, &self.string_argument(name)?)?;
                Value::Offset(Some(field).filter(|&field| !self.world[field].access.is_static()).ok_or_else(throws)?)
            }
            ("instantiate", &[name]) => self.instantiate(&self.string_argument(name)?)?,
            ("jdkResource", &[name]) => {
                let mut entries = self.world.path_of(Provider::Jdk).entries().iter();
                let name = self.string_argument(name)?;
                let bytes = entries.find_map(|entry| entry.resource(&name).ok()?);
                self.byte_array(bytes)?
            }
            ("jdkFile", &[name]) => self.byte_array(self.world.jdk_file(&self.string_argument(name)?)?)?,
            ("deflate", &[array]) => {
                let elements = self.heap[object(array)?].slots.iter().map(|&element| Ok(number(element)? as u8));
                let (bytes, mut deflated) = (elements.collect::<Result<Vec<u8>>>()?, Vec::new());
                DeflateEncoder::new(&bytes[..], Compression::best())
                    .read_to_end(&mut deflated)
                    .expect("it is in memory");
                self.byte_array(Some(deflated))?
            }
            ("primitiveClass", &[keyword]) => {
                let class = self.world.primitive(&self.string_argument(keyword)?);
                Value::Object(self.heap.mirror(&self.world, class))
            }
            _ => return Err(Problem::new(format!("asks the compiler for `{question}`, which it does not know"))),
        })
    }

    fn setting(&self, name: &str) -> Result<i64> {
        let options = &self.options;
        let size = |bytes: Option<u64>| i64::try_from(bytes.unwrap_or(0)).unwrap_or(i64::MAX);
        let foreign = |test: fn(&Foreign) -> bool| options.foreign.as_ref().is_some_and(test).into();
        Ok(match name {
            "word-bytes" => options.layout.word_bytes().into(),
            "big-endian" => (options.layout.endian() == Endian::Big).into(),
            "java-release" => self.world.release().into(),
            "heap-limit" if options.platform() == Platform::Board && options.heap_limit.is_none() => 0,
            "heap-limit" => size(Some(options.heap_bytes())),
            "stack-size" => size(options.stack_size),
            "gc-stress" => options.gc_stress.unwrap_or(0).into(),
            "gc-verify" => options.gc_verify.into(),
            "on-board" => (options.platform() == Platform::Board).into(),
            "on-rtos" => options.rtos.into(),
            "bare-metal" => options.board.is_some().into(),
            "soft-float" => options.soft_float.into(),
            "with-c" => options.foreign.is_some().into(),
            "is-guest" => foreign(|it| it.has_libc || it.is_library),
            "is-library" => foreign(|it| it.is_library),
            "loads-libraries" => foreign(|it| it.loads_libraries),
            "linked-natives" => foreign(Foreign::has_linked_natives),
            "loads-classes" => options.loads_classes().into(),
            "has-jit" => options.with.contains(&crate::Part::Jit).into(),
            "for-debugger" => options.debug_info.into(),
            "for-speed" => options.for_speed.into(),
            _ => return Err(Problem::new(format!("asks for the unknown setting `{name}`"))),
        })
    }

    /// A new instance of a class of the library, from its constructor with no parameters; null if there is none.
    fn instantiate(&mut self, name: &str) -> Result<Value> {
        let class = self.world.class(&name.replace('.', "/")).ok().filter(|&class| self.is_library(class));
        let Some((class, constructor)) = class.and_then(|it| Some((it, self.world.find_method(it, "<init>", "()V")?)))
        else {
            return Ok(Value::Null);
        };
        self.require(class)?;
        let instance = Value::Object(self.new_instance(class)?);
        self.call(constructor, &[instance]).map(|_| instance)
    }

    /// An array that never changes, or null.
    fn byte_array(&mut self, bytes: Option<Vec<u8>>) -> Result<Value> {
        let Some(bytes) = bytes else { return Ok(Value::Null) };
        let elements = bytes.into_iter().map(|byte| Value::Bits(byte.cast_signed().into())).collect();
        Ok(Value::Object(self.heap.add(self.world.class("[B")?, elements, None)))
    }

    fn copy(&mut self, original: ObjectId) -> Result<ObjectId> {
        let (class, length) = (self.heap[original].class, self.heap[original].slots.len());
        let copy = match self.world[class].elements() {
            Some(_) => self.new_array(class, length as i64)?,
            None => self.new_instance(class)?,
        };
        for index in 0..length {
            self.write(Place::Slot(copy, index), self.read(Place::Slot(original, index))?)?;
        }
        Ok(copy)
    }

    fn copy_elements(
        &mut self,
        (source, from): (ObjectId, i64),
        (target, to): (ObjectId, i64),
        count: i64,
    ) -> Result<()> {
        let storage = |array: ObjectId| self.world[self.heap[array].class].elements().map(|(_, storage)| storage);
        let fits =
            |array: ObjectId, start| start >= 0 && count >= 0 && start + count <= self.heap[array].slots.len() as i64;
        let storage =
            storage(source).filter(|&own| storage(target) == Some(own) && fits(source, from) && fits(target, to));
        let storage = storage.ok_or_else(throws)?;
        self.budget().steps = self.budget().steps.saturating_sub(count as u32 / 8);
        let values = (from..from + count).map(|index| self.read(Place::Slot(source, index as usize)));
        let values = values.collect::<Result<Vec<_>>>()?;
        (to..).zip(values).try_for_each(|(index, value)| self.write_element(target, index, storage, value))
    }

    fn mirrored(&self, mirror: Value) -> Result<ClassId> {
        self.heap[object(mirror)?].mirrored.ok_or_else(throws)
    }

    pub(super) fn string_argument(&self, string: Value) -> Result<String> {
        let units = self.heap.text(&self.world, object(string)?).ok_or_else(throws)?;
        Ok(String::from_utf16_lossy(&units))
    }
}
