//! The classes, fields and methods that have been loaded.

mod extension;
mod helpers;
mod launching;
mod linkage;
mod loading;
mod marks;
mod patches;
mod resolution;
mod sources;
mod verification;

use std::collections::BTreeSet;
use std::ops::Index;
use std::sync::Arc;

use cortado_classfile::{AccessFlags, ClassFile, Constant, FieldType, InnerClass, MethodDescriptor, Reflected};
use cortado_ir::{DataLayout, Signature, Storage, Type};
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(crate) use extension::CATALOGUE;
pub(crate) use helpers::Helper;
pub use launching::declares_main;
pub(crate) use marks::{Binding, Marks, Subject};

use crate::Sources;
use crate::code::{Body, Border, Lambda};
use crate::error::{Problem, Result};
use crate::platform::Platform;

pub(crate) const OBJECT: &str = "java/lang/Object";
pub(crate) const STRING: &str = "java/lang/String";
pub(crate) const CLASS: &str = "java/lang/Class";
/// The runtime's unboxed machine word.
pub(crate) const ADDRESS: &str = "cortado/runtime/Address";
const RUNTIME_PACKAGE: &str = "cortado/runtime";
const LOADER_PACKAGES: [&str; 4] = ["/classfile", "/verify", "/vm", "/jit"];

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct ClassId(u32);
entity_impl!(ClassId, "class");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct FieldId(u32);
entity_impl!(FieldId, "field");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct MethodId(u32);
entity_impl!(MethodId, "method");

/// Every class that has been asked for. Tables only grow, so indices stay valid.
pub(crate) struct World {
    pub(crate) layout: DataLayout,
    pub(crate) platform: Platform,
    /// The application's main class, and the `main` that it declares or inherits. A library has none.
    pub(crate) main: Option<(ClassId, MethodId)>,
    pub(crate) bodies: SecondaryMap<MethodId, Option<Result<Arc<Body>>>>,
    pub(crate) border: Border,
    /// Whether the program can define classes while it runs.
    pub(crate) loads_classes: bool,
    sources: Sources,
    inherited: extension::Inherited,
    verification: verification::Verification,
    reflections: SecondaryMap<ClassId, Option<Arc<Reflected>>>,
    classes: PrimaryMap<ClassId, Class>,
    fields: PrimaryMap<FieldId, Field>,
    methods: PrimaryMap<MethodId, Method>,
    by_name: FxHashMap<Arc<str>, Result<ClassId>>,
    helpers: FxHashMap<Helper, MethodId>,
    /// The names of the runtime's patches of each class.
    patches: FxHashMap<String, Vec<String>>,
}

/// Which of the [`Sources`] a class came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Provider {
    Runtime,
    Jdk,
    Application,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// A class or an interface.
    Instance,
    Array {
        component: ClassId,
        element: Storage,
    },
    /// It has no storage if it is `void`.
    Primitive(Option<Storage>),
}

pub(crate) struct Class {
    /// In internal form; a descriptor for an array, and a keyword for a primitive type.
    pub(crate) name: Arc<str>,
    pub(crate) shape: Shape,
    pub(crate) provider: Provider,
    pub(crate) access: AccessFlags,
    pub(crate) superclass: Option<ClassId>,
    pub(crate) interfaces: Vec<ClassId>,
    /// Inherited ones first.
    pub(crate) instance_fields: Vec<FieldId>,
    pub(crate) initializer: Option<MethodId>,
    /// `None` for the classes that the compiler makes.
    pub(crate) file: Option<Arc<ClassFile>>,
    /// The class of arrays of this one, once it has been asked for.
    pub(crate) array: Option<ClassId>,
    /// How many lambda classes this one has given rise to.
    lambdas: u32,
    /// The methods of its patch that its own code calls in place of the named ones of other classes.
    redirects: Vec<(Arc<str>, MethodId)>,
    /// Every superclass and superinterface, sorted.
    ancestors: Vec<ClassId>,
    fields: FxHashMap<Arc<str>, SmallVec<[FieldId; 1]>>,
    methods: FxHashMap<Arc<str>, SmallVec<[MethodId; 2]>>,
}

pub(crate) struct Field {
    pub(crate) class: ClassId,
    pub(crate) name: Arc<str>,
    pub(crate) descriptor: Arc<str>,
    pub(crate) access: AccessFlags,
    pub(crate) storage: Storage,
    /// An instance field's place in [`Class::instance_fields`].
    pub(crate) index: usize,
    pub(crate) constant: Option<Constant>,
    /// Whether its value is only known once the image is laid out.
    pub(crate) linked: bool,
    /// Whether the collector looks after this reference itself, and it is in no list of offsets.
    pub(crate) untraced: bool,
}

pub(crate) struct Method {
    pub(crate) class: ClassId,
    pub(crate) name: Arc<str>,
    pub(crate) descriptor: Arc<str>,
    pub(crate) access: AccessFlags,
    pub(crate) marks: Marks,
    pub(crate) source: Source,
}

/// Where a method's body comes from.
#[derive(Clone)]
pub(crate) enum Source {
    /// The method at this index of a class file, which may be a patch.
    File(Arc<ClassFile>, usize),
    Lambda(Arc<Lambda>),
    /// The compiler wrote the body when it added the method.
    Generated,
}

impl Class {
    /// The name that `Class.getName` gives.
    pub(crate) fn java_name(&self) -> String {
        self.name.replace('/', ".")
    }

    /// In internal form.
    pub(crate) fn package(&self) -> &str {
        self.name.rsplit_once('/').map_or("", |(package, _)| package)
    }

    /// Whether it is part of the runtime proper, and not of the class library.
    pub(crate) fn is_runtime(&self) -> bool {
        self.provider == Provider::Runtime && self.package().starts_with(RUNTIME_PACKAGE)
    }

    /// Whether it is of those parts of the runtime that read, verify and run class files.
    pub(crate) fn is_of_loader(&self) -> bool {
        self.is_runtime() && LOADER_PACKAGES.contains(&&self.package()[RUNTIME_PACKAGE.len()..])
    }

    /// The class and the storage of an array's elements.
    pub(crate) fn elements(&self) -> Option<(ClassId, Storage)> {
        match self.shape {
            Shape::Array { component, element } => Some((component, element)),
            _ => None,
        }
    }

    /// How the source declared it, unless it is at the top level.
    pub(crate) fn nesting(&self) -> Option<&InnerClass> {
        self.file.as_ref()?.inner_classes.iter().find(|inner| inner.name == self.name)
    }

    /// Every superclass and superinterface.
    pub(crate) fn ancestors(&self) -> &[ClassId] {
        &self.ancestors
    }

    /// The declared methods, in order.
    pub(crate) fn methods(&self) -> Vec<MethodId> {
        let mut methods: Vec<MethodId> = self.methods.values().flatten().copied().collect();
        methods.sort_unstable();
        methods
    }

    pub(crate) fn has_field(&self, name: &str) -> bool {
        self.fields.contains_key(name)
    }

    /// The path, from the root of the sources, of a file in its package. It is empty if the file is unknown.
    pub(crate) fn source_path(&self, file: Option<&str>) -> String {
        match (file, self.package()) {
            (None, _) => String::new(),
            (Some(file), "") => file.to_owned(),
            (Some(file), package) => format!("{package}/{file}"),
        }
    }

    /// The fields that it declares, static ones too, in their order.
    pub(crate) fn declared_fields(&self) -> BTreeSet<FieldId> {
        self.fields.values().flatten().copied().collect()
    }

    /// The declared methods called `name`.
    pub(crate) fn overloads(&self, name: &str) -> &[MethodId] {
        self.methods.get(name).map_or(&[], |methods| methods)
    }
}

impl World {
    pub(crate) fn new(sources: Sources, layout: DataLayout, platform: Platform) -> Result<Self> {
        let mut world = Self {
            layout,
            platform,
            main: None,
            bodies: SecondaryMap::new(),
            border: Border::default(),
            loads_classes: false,
            verification: verification::Verification::new(&sources),
            sources,
            inherited: Default::default(),
            reflections: SecondaryMap::new(),
            classes: PrimaryMap::new(),
            fields: PrimaryMap::new(),
            methods: PrimaryMap::new(),
            by_name: FxHashMap::default(),
            helpers: FxHashMap::default(),
            patches: FxHashMap::default(),
        };
        world.patches = patches::by_patched_class(world.class_names(Provider::Runtime, |_| true)?, platform);
        Ok(world)
    }

    /// The Java release that the JDK implements.
    pub(crate) fn release(&self) -> u32 {
        self.sources.release
    }

    pub(crate) fn class_count(&self) -> usize {
        self.classes.len()
    }

    pub(crate) fn method_count(&self) -> usize {
        self.methods.len()
    }

    pub(crate) fn loaded_classes(&self) -> impl Iterator<Item = &Class> {
        self.classes.values()
    }

    /// Whether a `sub` can be assigned to a `sup` (JVMS 6.5, `checkcast`).
    pub(crate) fn is_subtype(&self, sub: ClassId, sup: ClassId) -> bool {
        match (self[sub].elements(), self[sup].elements()) {
            (Some((sub, _)), Some((sup, _))) => self.is_subtype(sub, sup),
            _ => sub == sup || self[sub].ancestors.binary_search(&sup).is_ok(),
        }
    }

    /// Whether it runs a device for the runtime, which makes its methods uninterruptible.
    pub(crate) fn is_driver(&self, class: ClassId) -> bool {
        self[class].ancestors.iter().chain([&class]).any(|&own| &*self[own].name == "cortado/hardware/Driver")
    }

    /// The class at the bottom of an array of any number of levels, or else the class itself.
    pub(crate) fn element_of(&self, class: ClassId) -> ClassId {
        self[class].elements().map_or(class, |(component, _)| self.element_of(component))
    }

    /// A class, then each of its superclasses.
    pub(crate) fn lineage(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        std::iter::successors(Some(class), |&class| self[class].superclass)
    }

    pub(crate) fn storage_of(&self, ty: &FieldType) -> Storage {
        match ty {
            FieldType::Boolean => Storage::U8,
            FieldType::Byte => Storage::I8,
            FieldType::Char => Storage::U16,
            FieldType::Short => Storage::I16,
            FieldType::Int => Storage::Whole(Type::I32),
            FieldType::Long => Storage::Whole(Type::I64),
            FieldType::Float => Storage::Whole(Type::F32),
            FieldType::Double => Storage::Whole(Type::F64),
            FieldType::Object(name) if &**name == ADDRESS => Storage::Whole(self.layout.word()),
            FieldType::Object(_) | FieldType::Array(_) => Storage::Whole(Type::Ref),
        }
    }

    pub(crate) fn type_of(&self, ty: &FieldType) -> Type {
        self.storage_of(ty).value_type()
    }

    /// The Java types of a method's arguments, the receiver's first, and of its result.
    pub(crate) fn java_signature(&self, method: MethodId) -> Result<MethodDescriptor> {
        let method = &self[method];
        let mut descriptor = parse_method_type(&method.descriptor)?;
        if !method.access.is_static() {
            descriptor.parameters.insert(0, FieldType::Object(self[method.class].name.clone()));
        }
        Ok(descriptor)
    }

    pub(crate) fn signature(&self, method: MethodId) -> Result<Signature> {
        let java = self.java_signature(method)?;
        let parameters: Vec<Type> = java.parameters.iter().map(|ty| self.type_of(ty)).collect();
        Ok(Signature::new(parameters, java.result.map(|ty| self.type_of(&ty))))
    }

    /// A method's name as users write it: `java.lang.String.hashCode`.
    pub(crate) fn method_name(&self, method: MethodId) -> String {
        format!("{}.{}", self[self[method].class].java_name(), self[method].name)
    }

    /// The name that `Class.getSimpleName` gives.
    pub(crate) fn simple_name(&self, class: ClassId) -> String {
        let class = &self[class];
        match (class.elements(), class.nesting()) {
            (Some((component, _)), _) => self.simple_name(component) + "[]",
            (_, Some(nesting)) => nesting.simple_name.as_deref().unwrap_or_default().to_owned(),
            _ => class.name.rsplit('/').next().unwrap_or_default().to_owned(),
        }
    }

    /// The name of the source file that a method was written in, without a folder.
    pub(crate) fn source_file(&self, method: MethodId) -> Option<&str> {
        match &self[method].source {
            Source::File(file, _) => file.source_file.as_deref(),
            Source::Lambda(_) | Source::Generated => None,
        }
    }
}

pub(crate) fn parse_method_type(descriptor: &str) -> Result<MethodDescriptor> {
    MethodDescriptor::parse(descriptor).map_err(|error| Problem::new(error.to_string()))
}

pub(crate) fn parse_field_type(descriptor: &str) -> Result<FieldType> {
    FieldType::parse(descriptor).map_err(|error| Problem::new(error.to_string()))
}

macro_rules! index_by {
    ($($id:ty => $table:ident: $item:ty),*) => {$(
        impl Index<$id> for World {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$table[id]
            }
        }
    )*};
}

index_by!(ClassId => classes: Class, FieldId => fields: Field, MethodId => methods: Method);
