//! Lambda expressions and method references, as the classes that `LambdaMetafactory` would make.

use std::sync::Arc;

use cortado_classfile::{
    AccessFlags, Constant, FieldType, HandleKind, InvokeKind, MemberRef, MethodDescriptor, MethodHandle,
};
use cortado_ir::Fence;

use super::bytecode::convert;
use super::dynamic::malformed;
use super::emitter::Emitter;
use super::{Action, Body, Exit, Literal, Register};
use crate::error::Result;
use crate::world::{ClassId, FieldId, Helper, Marks, Method, MethodId, OBJECT, Source, World, parse_method_type};

const PUBLIC: AccessFlags = AccessFlags(0x0001);
const PRIVATE_FINAL: AccessFlags = AccessFlags(0x0012);

// The flags of `altMetafactory`.
const SERIALIZABLE: i32 = 1;
const MARKERS: i32 = 2;
const BRIDGES: i32 = 4;

/// What the methods of a lambda class do.
pub(crate) struct Lambda {
    /// The class whose code makes the lambda. It is initialised, or on its way.
    pub(crate) host: Option<ClassId>,
    /// The line that makes it. A debugger does not step into a method that has none.
    line: u32,
    captures: Vec<FieldId>,
    target: MethodHandle,
    /// The interface method's type, with its type variables filled in.
    instantiated: MethodDescriptor,
}

/// A primitive type's box.
pub(super) struct Wrapper {
    primitive: FieldType,
    pub(super) class: &'static str,
    unbox: &'static str,
}

static WRAPPERS: [Wrapper; 8] = [
    Wrapper { primitive: FieldType::Boolean, class: "java/lang/Boolean", unbox: "booleanValue" },
    Wrapper { primitive: FieldType::Char, class: "java/lang/Character", unbox: "charValue" },
    Wrapper { primitive: FieldType::Byte, class: "java/lang/Byte", unbox: "byteValue" },
    Wrapper { primitive: FieldType::Short, class: "java/lang/Short", unbox: "shortValue" },
    Wrapper { primitive: FieldType::Int, class: "java/lang/Integer", unbox: "intValue" },
    Wrapper { primitive: FieldType::Long, class: "java/lang/Long", unbox: "longValue" },
    Wrapper { primitive: FieldType::Float, class: "java/lang/Float", unbox: "floatValue" },
    Wrapper { primitive: FieldType::Double, class: "java/lang/Double", unbox: "doubleValue" },
];

/// The box of a primitive type.
pub(super) fn wrapper(primitive: &FieldType) -> Option<&'static Wrapper> {
    WRAPPERS.iter().find(|wrapper| wrapper.primitive == *primitive)
}

/// The box that `ty` is.
fn as_wrapper(ty: &FieldType) -> Option<&'static Wrapper> {
    WRAPPERS.iter().find(|wrapper| matches!(ty, FieldType::Object(name) if **name == *wrapper.class))
}

/// Makes the class for a call site, and emits the making of an instance.
pub(super) fn expand(
    emitter: &mut Emitter,
    name: &str,
    site: &MethodDescriptor,
    constants: &[Constant],
    captured: &[Register],
) -> Result<Register> {
    let [Constant::MethodType(erased), Constant::MethodHandle(target), Constant::MethodType(instantiated), extras @ ..] =
        constants
    else {
        return Err(malformed());
    };
    let world = &mut *emitter.world;
    let mut interfaces = vec![world.class_of_type(site.result.as_ref().ok_or_else(malformed)?)?];
    let mut descriptors = vec![erased.clone()];
    for extra in extra_constants(extras)? {
        match extra {
            Constant::Class(marker) => interfaces.push(world.class(&marker)?),
            Constant::MethodType(bridge) => descriptors.push(bridge),
            _ => return Err(malformed()),
        }
    }
    let host = world[emitter.method].class;
    let class = world.add_lambda_class(host, &interfaces)?;
    let capture = |(index, ty)| world.add_field(class, format!("arg${}", index + 1).into(), ty, PRIVATE_FINAL);
    let captures = site.parameters.iter().enumerate().map(capture).collect();
    let (instantiated_type, instantiated) = (instantiated, parse_method_type(instantiated)?);
    let lambda =
        Arc::new(Lambda { host: Some(host), line: emitter.line, captures, target: target.clone(), instantiated });
    for descriptor in descriptors {
        lambda.add_method(world, class, name, descriptor);
    }
    let serializable = world.class("java/io/Serializable")?;
    if !extras.is_empty() && world.is_subtype(class, serializable) {
        lambda.add_serialization(world, class, site, [name, erased, instantiated_type])?;
    }
    if captured.is_empty() {
        emitter.initialize(class);
        return Ok(emitter.literal(Literal::Singleton(class)));
    }
    let instance = emitter.new_instance(class)?;
    for (&field, &value) in lambda.captures.iter().zip(captured) {
        emitter.put(field, Some(instance), value)?;
    }
    emitter.perform(Action::Fence(Fence::StoreStore), &[]);
    Ok(instance)
}

/// The marker interfaces and bridge types among the further arguments of `altMetafactory`.
fn extra_constants(extras: &[Constant]) -> Result<Vec<Constant>> {
    let [Constant::Int(flags), rest @ ..] = extras else { return Ok(Vec::new()) };
    let (mut found, mut rest) = (Vec::new(), rest);
    if flags & SERIALIZABLE != 0 {
        found.push(Constant::Class("java/io/Serializable".into()));
    }
    for _ in [MARKERS, BRIDGES].iter().filter(|&flag| flags & flag != 0) {
        let [Constant::Int(count), counted @ ..] = rest else { return Err(malformed()) };
        let (list, after) = counted.split_at_checked(*count as usize).ok_or_else(malformed)?;
        found.extend_from_slice(list);
        rest = after;
    }
    Ok(found)
}

/// Makes a `Supplier` class whose instances call an enum's `values`.
pub(crate) fn add_enum_supplier(world: &mut World, enumeration: ClassId) -> Result<ClassId> {
    let supplier = world.class("java/util/function/Supplier")?;
    let class = world.add_lambda_class(enumeration, &[supplier])?;
    let name = world[enumeration].name.clone();
    let member = MemberRef {
        descriptor: format!("()[L{name};").into(),
        class: name,
        name: "values".into(),
        in_interface: false,
    };
    let instantiated = parse_method_type(&member.descriptor)?;
    let target = MethodHandle { kind: HandleKind::InvokeStatic, member };
    let lambda = Arc::new(Lambda { host: None, line: 0, captures: Vec::new(), target, instantiated });
    lambda.add_method(world, class, "get", "()Ljava/lang/Object;".into());
    Ok(class)
}

impl Lambda {
    fn add_method(self: &Arc<Self>, world: &mut World, class: ClassId, name: &str, descriptor: Arc<str>) {
        let source = Source::Lambda(self.clone());
        world.add_method(Method {
            class,
            name: name.into(),
            descriptor,
            access: PUBLIC,
            marks: Marks::default(),
            source,
        });
    }

    /// Adds the `writeReplace` that gives a `SerializedLambda`. `method` is the name and the two types of the
    /// interface's method.
    fn add_serialization(
        &self,
        world: &mut World,
        class: ClassId,
        site: &MethodDescriptor,
        method: [&str; 3],
    ) -> Result<()> {
        let signature = ("writeReplace", "()Ljava/lang/Object;");
        let write = |emitter: &mut Emitter| {
            let Some(FieldType::Object(interface)) = &site.result else { return Err(malformed()) };
            let (target, [name, erased, instantiated]) = (&self.target.member, method);
            let mut arguments = vec![emitter.literal(Literal::Mirror(self.host.unwrap_or(class)))];
            let texts = [interface, name, erased, &target.class, &target.name, &target.descriptor, instantiated];
            arguments.extend(texts.map(|text: &str| emitter.string(text)));
            let this = Some(emitter.parameters[0]);
            let captured = self.captures.iter().map(|&field| emitter.get(field, this)).collect::<Result<Vec<_>>>()?;
            arguments.extend([emitter.int(self.target.kind as i32), emitter.boxed_array(&captured, &site.parameters)?]);
            let serialized = emitter.helper_result(Helper::SERIALIZE_LAMBDA, &arguments)?;
            emitter.end(Exit::Return(Some(serialized)));
            Ok(())
        };
        Emitter::generate_with(world, class, signature, PRIVATE_FINAL, Marks::default(), write).map(drop)
    }

    /// The body of the interface's method, or of a bridge to it.
    pub(super) fn body(&self, world: &mut World, method: MethodId) -> Result<Body> {
        let mut emitter = Emitter::new(world, method)?;
        emitter.line = self.line;
        self.forward(&mut emitter)?;
        Ok(emitter.finish(Vec::new()))
    }

    fn forward(&self, emitter: &mut Emitter) -> Result<()> {
        let own = parse_method_type(&emitter.world[emitter.method].descriptor)?;
        emitter.initialized = self.host.unwrap_or(emitter.initialized);
        let (kind, wanted) = self.target_type()?;
        if self.captures.len() + own.parameters.len() != wanted.parameters.len()
            || own.parameters.len() != self.instantiated.parameters.len()
        {
            return Err(malformed());
        }
        let (this, passed) = (emitter.parameters[0], emitter.parameters[1..].to_vec());
        let mut arguments = Vec::new();
        for &field in &self.captures {
            arguments.push(emitter.get(field, Some(this))?);
        }
        for (index, value) in passed.into_iter().enumerate() {
            let (declared, actual) = (&own.parameters[index], &self.instantiated.parameters[index]);
            let value = adapt(emitter, value, declared, actual)?;
            arguments.push(adapt(emitter, value, actual, &wanted.parameters[self.captures.len() + index])?);
        }
        let result = if self.target.kind == HandleKind::NewInvokeSpecial {
            let class = emitter.world.class(&self.target.member.class)?;
            arguments.insert(0, emitter.new_instance(class)?);
            emitter.invoke(kind, &self.target.member, &arguments)?;
            Some(arguments[0])
        } else {
            emitter.invoke(kind, &self.target.member, &arguments)?
        };
        let returned = match (own.result, result.zip(wanted.result)) {
            (Some(to), Some((value, from))) => Some(adapt(emitter, value, &from, &to)?),
            (Some(_), None) => return Err(malformed()),
            (None, _) => None,
        };
        emitter.end(Exit::Return(returned));
        Ok(())
    }

    /// How the target is called, and its type as a function: with its receiver, or the object that it makes.
    fn target_type(&self) -> Result<(InvokeKind, MethodDescriptor)> {
        let member = &self.target.member;
        let mut ty = parse_method_type(&member.descriptor)?;
        let holder = FieldType::Object(member.class.clone());
        let kind = match self.target.kind {
            HandleKind::InvokeStatic => return Ok((InvokeKind::Static, ty)),
            HandleKind::NewInvokeSpecial => {
                return Ok((InvokeKind::Special, MethodDescriptor { result: Some(holder), ..ty }));
            }
            HandleKind::InvokeSpecial => InvokeKind::Special,
            HandleKind::InvokeVirtual | HandleKind::InvokeInterface => InvokeKind::Virtual,
            _ => return Err(malformed()),
        };
        ty.parameters.insert(0, holder);
        Ok((kind, ty))
    }
}

/// Casts, boxes, unboxes or widens a value, as `LambdaMetafactory` specifies.
pub(super) fn adapt(emitter: &mut Emitter, value: Register, from: &FieldType, to: &FieldType) -> Result<Register> {
    match (wrapper(from), wrapper(to)) {
        _ if from == to => Ok(value),
        (Some(_), Some(_)) => Ok(convert(emitter, value, emitter.world.type_of(to))),
        (Some(own), None) => {
            let Wrapper { primitive, class, .. } = as_wrapper(to).unwrap_or(own);
            let value = adapt(emitter, value, from, primitive)?;
            emitter.library(InvokeKind::Static, [class, "valueOf", &format!("({primitive})L{class};")], &[value])
        }
        (None, Some(wanted)) => {
            let Wrapper { primitive, class, unbox } = as_wrapper(from).unwrap_or(wanted);
            let any_number = as_wrapper(from).is_none() && !matches!(to, FieldType::Boolean | FieldType::Char);
            let class = if any_number { "java/lang/Number" } else { class };
            emitter.cast(value, &FieldType::Object(class.into()))?;
            let value = emitter.library(InvokeKind::Virtual, [class, unbox, &format!("(){primitive}")], &[value])?;
            adapt(emitter, value, primitive, to)
        }
        (None, None) if *to == FieldType::Object(OBJECT.into()) => Ok(value),
        (None, None) => emitter.cast(value, to).map(|()| value),
    }
}
