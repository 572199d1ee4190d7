//! The methods that reflection needs and no class file has: invokers, and those of proxy classes.
//!
//! An *invoker* takes a receiver and an array of arguments, which the runtime has checked and widened, and gives a
//! boxed result.

use cortado_classfile::{AccessFlags, FieldType, InvokeKind, MemberRef};
use cortado_ir::{Storage, Type};
use rustc_hash::FxHashSet;

use super::emitter::Emitter;
use super::lambda::{adapt, wrapper};
use super::{Action, Exit, Literal, Register};
use crate::error::Result;
use crate::world::{CLASS, ClassId, Helper, Marks, MethodId, OBJECT, World, parse_method_type};

const INVOKER: &str = "(Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/Object;";
const PUBLIC_FINAL: AccessFlags = AccessFlags(0x0011);
const REFERENCE: Storage = Storage::Whole(Type::Ref);

/// Adds an invoker of `method`. If it is `exact`, overriding methods do not count. A constructor's runs it on the
/// receiver.
pub(crate) fn add_invoker(world: &mut World, method: MethodId, exact: bool) -> Result<MethodId> {
    let (class, access, ty) = (world[method].class, world[method].access, world.java_signature(method)?);
    let (kind, member) = call_of(world, method, exact);
    Emitter::generate(world, class, (&format!("{}<invoker>", member.name), INVOKER), Marks::default(), |emitter| {
        let (receiver, array) = (emitter.parameters[0], emitter.parameters[1]);
        let mut arguments = Vec::new();
        for (position, parameter) in (-i32::from(!access.is_static())..).zip(&ty.parameters) {
            let value = match position {
                -1 => receiver,
                _ => {
                    let index = emitter.int(position);
                    emitter.produce(Action::ArrayLoad(REFERENCE), &[array, index], Type::Ref)
                }
            };
            arguments.push(emitter.unbox(value, parameter)?);
        }
        let result = match emitter.invoke(kind, &member, &arguments)?.zip(ty.result.as_ref()) {
            Some((value, ty)) => adapt(emitter, value, ty, &object())?,
            None => emitter.null(),
        };
        emitter.end(Exit::Return(Some(result)));
        Ok(())
    })
}

/// The instruction that calls `method`. If it is `exact`, overriding methods do not count.
pub(super) fn call_of(world: &World, method: MethodId, exact: bool) -> (InvokeKind, MemberRef) {
    let (class, access, name) = (world[method].class, world[method].access, &world[method].name);
    let member = MemberRef {
        class: world[class].name.clone(),
        descriptor: world[method].descriptor.clone(),
        in_interface: world[class].access.is_interface(),
        name: name.clone(),
    };
    let kind = match &**name {
        _ if access.is_static() => InvokeKind::Static,
        "<init>" => InvokeKind::Special,
        _ if exact => InvokeKind::Special,
        _ => InvokeKind::Virtual,
    };
    (kind, member)
}

/// Adds an invoker that only initialises `class`.
pub(crate) fn add_initializing_invoker(world: &mut World, class: ClassId) -> Result<MethodId> {
    Emitter::generate(world, class, ("<clinit><invoker>", INVOKER), Marks::default(), |emitter| {
        emitter.perform(Action::Initialize(class), &[]);
        let nothing = emitter.null();
        emitter.end(Exit::Return(Some(nothing)));
        Ok(())
    })
}

/// Adds a subclass of `Proxy` that passes the methods of these interfaces, and three of `Object`'s, to its handler.
pub(crate) fn add_proxy_class(world: &mut World, number: usize, interfaces: &[ClassId]) -> Result<ClassId> {
    let [object, proxy] = [world.class(OBJECT)?, world.class("java/lang/reflect/Proxy")?];
    let hidden = interfaces.iter().find(|&&interface| !world[interface].access.is_public());
    let package = hidden.map_or("jdk/proxy1", |&interface| world[interface].package());
    let name = format!("{package}/$Proxy{number}");
    let provider = world[*interfaces.first().unwrap_or(&proxy)].provider;
    let class = world.add_generated_class(name.trim_start_matches('/'), provider, PUBLIC_FINAL, proxy, interfaces);

    let mut methods: Vec<MethodId> =
        ["hashCode", "equals", "toString"].iter().flat_map(|name| world[object].overloads(name)).copied().collect();
    methods.extend(interfaces.iter().flat_map(|&interface| world.interface_methods(interface)));
    let mut seen = FxHashSet::default();
    methods.retain(|&method| seen.insert((world[method].name.clone(), world[method].descriptor.clone())));
    for method in methods {
        let (holder, name, descriptor) =
            (world[method].class, world[method].name.clone(), world[method].descriptor.clone());
        // A method whose types are missing cannot be called either.
        _ = Emitter::generate_with(world, class, (&name, &descriptor), PUBLIC_FINAL, Marks::default(), |emitter| {
            pass_to_handler(emitter, holder, &name, &descriptor)
        });
    }
    Ok(class)
}

fn pass_to_handler(emitter: &mut Emitter, holder: ClassId, name: &str, descriptor: &str) -> Result<()> {
    let ty = parse_method_type(descriptor)?;
    let method = emitter.once(|emitter| {
        let arguments = [emitter.literal(Literal::Mirror(holder)), emitter.string(name), emitter.string(descriptor)];
        emitter.helper_result(Helper::PROXIED_METHOD, &arguments)
    })?;
    let (this, passed) = (emitter.parameters[0], emitter.parameters[1..].to_vec());
    let arguments = if passed.is_empty() { emitter.null() } else { emitter.boxed_array(&passed, &ty.parameters)? };
    let result = emitter.helper_result(Helper::CALL_HANDLER, &[this, method, arguments])?;
    let result = ty.result.map(|ty| emitter.unbox(result, &ty)).transpose()?;
    emitter.end(Exit::Return(result));
    Ok(())
}

pub(super) fn object() -> FieldType {
    FieldType::Object(OBJECT.into())
}

impl Emitter<'_> {
    /// Casts an object to a type, or to exactly its box and then takes the value out.
    pub(super) fn unbox(&mut self, value: Register, ty: &FieldType) -> Result<Register> {
        let boxed = wrapper(ty).map_or(ty.clone(), |wrapper| FieldType::Object(wrapper.class.into()));
        let value = adapt(self, value, &object(), &boxed)?;
        adapt(self, value, &boxed, ty)
    }

    /// A new `Object[]` with these values.
    pub(super) fn boxed_array(&mut self, values: &[Register], types: &[FieldType]) -> Result<Register> {
        let boxed = values.iter().zip(types).map(|(&value, ty)| adapt(self, value, ty, &object()));
        let boxed = boxed.collect::<Result<Vec<_>>>()?;
        self.array(OBJECT, &boxed)
    }

    /// A new `Class[]` with these types.
    pub(super) fn class_array(&mut self, types: &[FieldType]) -> Result<Register> {
        let mirrors = types.iter().map(|ty| self.mirror_of(Some(ty))).collect::<Result<Vec<_>>>()?;
        self.array(CLASS, &mirrors)
    }

    /// The class of a type, or of `void`.
    pub(super) fn mirror_of(&mut self, ty: Option<&FieldType>) -> Result<Register> {
        let class = match ty {
            Some(ty) => self.world.class_of_type(ty)?,
            None => self.world.primitive("void"),
        };
        Ok(self.literal(Literal::Mirror(class)))
    }

    pub(super) fn array(&mut self, component: &str, elements: &[Register]) -> Result<Register> {
        let (class, length) = (self.world.class(&format!("[L{component};"))?, self.int(elements.len() as i32));
        let array = self.produce(Action::NewArray(class), &[length], Type::Ref);
        for (index, &element) in (0..).zip(elements) {
            let index = self.int(index);
            self.perform(Action::ArrayStore(REFERENCE), &[array, index, element]);
        }
        Ok(array)
    }

    /// The object that `make` gives the first time that it is needed. Threads that race may each make one.
    pub(super) fn once(&mut self, make: impl FnOnce(&mut Emitter) -> Result<Register>) -> Result<Register> {
        let class = self.world[self.method].class;
        let name = format!("<once>{}", self.world.method_count());
        let cache = self.world.add_field(class, name.as_str().into(), &object(), VOLATILE_STATIC);
        let method = Emitter::generate(self.world, class, (&name, "()Ljava/lang/Object;"), Marks::default(), |it| {
            let (value, [first, done]) = (it.variable(Type::Ref), [it.label(), it.label()]);
            let (cached, null) = (it.get(cache, None)?, it.null());
            it.assign(value, cached, None);
            let is_missing = it.compare(cortado_ir::Condition::Equal, cached, null);
            it.end(Exit::Branch(is_missing, [first, done]));
            it.begin(first, None);
            let made = make(it)?;
            it.put(cache, None, made)?;
            it.assign(value, made, None);
            it.end(Exit::Jump(done));
            it.begin(done, None);
            it.end(Exit::Return(Some(value)));
            Ok(())
        })?;
        Ok(self.call(method, &[])?.expect("it gives the object"))
    }
}

const VOLATILE_STATIC: AccessFlags = AccessFlags(0x104a);
