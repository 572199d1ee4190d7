//! Adds classes to the world: from class files, and those that the compiler makes.

use std::sync::Arc;

use cortado_classfile::{AccessFlags, ClassFile, ClassPath, FieldType};
use cortado_ir::{Storage, Type};

use super::patches::{self, Member, Members};
use super::{
    CLASS, Class, ClassId, Field, FieldId, Helper, Marks, Method, MethodId, OBJECT, Provider, Shape, Source, World,
    marks, parse_field_type,
};
use crate::error::{Problem, Result};

const FINAL: u16 = 0x0010;
const PUBLIC_FINAL_ABSTRACT: AccessFlags = AccessFlags(0x0411);
const FINAL_SYNTHETIC: AccessFlags = AccessFlags(0x1010);

const PRIMITIVES: [(&str, FieldType); 8] = [
    ("boolean", FieldType::Boolean),
    ("byte", FieldType::Byte),
    ("char", FieldType::Char),
    ("short", FieldType::Short),
    ("int", FieldType::Int),
    ("long", FieldType::Long),
    ("float", FieldType::Float),
    ("double", FieldType::Double),
];

impl World {
    /// The class with this name in internal form, or the array class with this descriptor.
    pub(crate) fn class(&mut self, name: &str) -> Result<ClassId> {
        if let Some(known) = self.by_name.get(name) {
            return known.clone();
        }
        let circular = Problem::new(format!("class `{}` is its own superclass or interface", name.replace('/', ".")));
        self.by_name.insert(name.into(), Err(circular.throws(Helper::CIRCULAR_CLASS, name)));
        let loaded = self.load(name);
        self.by_name.insert(name.into(), loaded.clone());
        loaded
    }

    /// A class that is known to be loaded.
    pub(crate) fn loaded(&self, name: &str) -> ClassId {
        self.by_name[name].clone().expect("the class was loaded")
    }

    pub(crate) fn find_loaded(&self, name: &str) -> Option<ClassId> {
        self.by_name.get(name)?.as_ref().ok().copied()
    }

    pub(crate) fn class_of_type(&mut self, ty: &FieldType) -> Result<ClassId> {
        match ty {
            FieldType::Object(name) => self.class(name),
            FieldType::Array(component) => self.class_of_type(component).and_then(|class| self.array_of(class)),
            _ => Ok(self.primitive(PRIMITIVES.iter().find(|(_, known)| known == ty).map_or("void", |entry| entry.0))),
        }
    }

    /// The class of a primitive type, by its keyword.
    pub(crate) fn primitive(&mut self, keyword: &str) -> ClassId {
        // No class file can have a name that ends in a semicolon.
        let key = format!("{keyword};");
        if let Some(&Ok(class)) = self.by_name.get(key.as_str()) {
            return class;
        }
        let storage = PRIMITIVES.iter().find(|(name, _)| *name == keyword).map(|(_, ty)| self.storage_of(ty));
        let class = self.add_class(keyword, Shape::Primitive(storage), Provider::Jdk, PUBLIC_FINAL_ABSTRACT, None, &[]);
        self.by_name.insert(key.into(), Ok(class));
        class
    }

    pub(crate) fn array_of(&mut self, component: ClassId) -> Result<ClassId> {
        if let Some(array) = self[component].array {
            return Ok(array);
        }
        let inner = self[component].name.clone();
        let (name, element) = match (self[component].shape, PRIMITIVES.iter().find(|(name, _)| **name == *inner)) {
            (Shape::Primitive(Some(element)), Some((_, ty))) => (format!("[{ty}"), element),
            (Shape::Primitive(_), _) => return Err(Problem::new("there are no arrays of `void`")),
            (Shape::Array { .. }, _) => (format!("[{inner}"), Storage::Whole(Type::Ref)),
            (Shape::Instance, _) => (format!("[L{inner};"), Storage::Whole(Type::Ref)),
        };
        let object = self.class(OBJECT)?;
        let interfaces = [self.class("java/lang/Cloneable")?, self.class("java/io/Serializable")?];
        let (shape, provider) = (Shape::Array { component, element }, self[component].provider);
        let array = self.add_class(&name, shape, provider, PUBLIC_FINAL_ABSTRACT, Some(object), &interfaces);
        self.classes[component].array = Some(array);
        Ok(array)
    }

    /// Adds a class with no members, for a lambda expression in `host`.
    pub(crate) fn add_lambda_class(&mut self, host: ClassId, interfaces: &[ClassId]) -> Result<ClassId> {
        let object = self.class(OBJECT)?;
        self.classes[host].lambdas += 1;
        let name = format!("{}$$Lambda${}", self[host].name, self[host].lambdas);
        Ok(self.add_generated_class(&name, self[host].provider, FINAL_SYNTHETIC, object, interfaces))
    }

    /// Adds a class with no members.
    pub(crate) fn add_generated_class(
        &mut self,
        name: &str,
        provider: Provider,
        access: AccessFlags,
        superclass: ClassId,
        interfaces: &[ClassId],
    ) -> ClassId {
        let class = self.add_class(name, Shape::Instance, provider, access, Some(superclass), interfaces);
        self.by_name.entry(name.into()).or_insert(Ok(class));
        class
    }

    pub(crate) fn add_field(&mut self, class: ClassId, name: Arc<str>, ty: &FieldType, access: AccessFlags) -> FieldId {
        let field = self.fields.push(Field {
            class,
            name: name.clone(),
            descriptor: ty.to_string().into(),
            access,
            storage: self.storage_of(ty),
            index: self[class].instance_fields.len(),
            constant: None,
            linked: false,
            untraced: false,
        });
        self.classes[class].fields.entry(name).or_default().push(field);
        if !access.is_static() {
            self.classes[class].instance_fields.push(field);
        }
        field
    }

    pub(crate) fn add_method(&mut self, method: Method) -> MethodId {
        let (class, name) = (method.class, method.name.clone());
        let id = self.methods.push(method);
        if &*name == "<clinit>" {
            self.classes[class].initializer = Some(id);
        }
        self.classes[class].methods.entry(name).or_default().push(id);
        id
    }

    fn load(&mut self, name: &str) -> Result<ClassId> {
        if name.starts_with('[') {
            return self.class_of_type(&parse_field_type(name)?);
        }
        let (file, provider) = self.find_file(name)?;
        if let Some(patched) = patches::patched_class(name).filter(|_| provider == Provider::Runtime) {
            return self.class(patched);
        }
        if provider == Provider::Application {
            self.check_loading(name)?;
        }
        let (file, provider, patch) = match provider {
            Provider::Runtime if marks::find(&file.annotations, "Patch").is_some() => {
                let original = read(&self.sources.jdk, name)?;
                (original.ok_or_else(|| Problem::new(format!("the JDK has no `{name}`")))?, Provider::Jdk, Some(file))
            }
            _ => (file, provider, None),
        };
        let mut members = Members::of(&file, provider == Provider::Runtime, self.release());
        let mut interfaces = file.interfaces.clone();
        patch.map_or(Ok(()), |patch| members.apply(&patch, true, self.release()))?;
        for patch in self.named_patches(name, provider)? {
            members.apply(&patch, false, self.release())?;
            interfaces.extend(patch.interfaces.iter().filter(|_| provider == Provider::Runtime).cloned());
        }
        let superclass = file.superclass.as_ref().map(|name| self.class(name)).transpose()?;
        let interfaces = interfaces.iter().map(|name| self.class(name)).collect::<Result<Vec<_>>>()?;
        let class = self.add_class(name, Shape::Instance, provider, file.access, superclass, &interfaces);
        self.classes[class].file = Some(file);
        for field in members.fields {
            self.declare_field(class, field)?;
        }
        let is_driver = self.is_driver(class);
        for Member { name, descriptor, file, index, from_runtime, alias } in members.methods {
            let marked = alias.or_else(|| from_runtime.then(|| (file.clone(), index)));
            let mut marks = marked.map(|(file, index)| Marks::of(&file, &file.methods[index])).unwrap_or_default();
            let (declared, access) = (&file.methods[index], file.methods[index].access);
            marks.caller_sensitive |= provider == Provider::Jdk && marks::is_caller_sensitive(declared);
            marks.uninterruptible |= is_driver && !name.starts_with('<');
            let redirected = marks::find(&declared.annotations, "Redirect").filter(|_| from_runtime).map(marks::text);
            let source = Source::File(file, index);
            let method = self.add_method(Method { class, name, descriptor, access, marks, source });
            self.classes[class].redirects.extend(redirected.map(|from| (from, method)));
        }
        Ok(class)
    }

    /// The patches that are named after a class, each after the class that it takes members from.
    fn named_patches(&self, name: &str, provider: Provider) -> Result<Vec<Arc<ClassFile>>> {
        let mut files = Vec::new();
        for name in self.patches.get(name).filter(|_| provider != Provider::Application).into_iter().flatten() {
            let Some(patch) = read(&self.sources.runtime, name)? else { continue };
            if let Some(shared) = patches::shared_members(&patch) {
                files.push(read(&self.sources.runtime, shared)?.ok_or_else(|| self.missing_class(shared))?);
            }
            files.push(patch);
        }
        Ok(files)
    }

    fn declare_field(&mut self, class: ClassId, member: Member) -> Result<()> {
        let declared = &member.file.fields[member.index];
        let mut access = declared.access;
        // Only the compiler sets the runtime's fields of a class object.
        if &*self[class].name == CLASS && member.from_runtime {
            access.0 |= FINAL;
        }
        let field = self.add_field(class, member.name, &parse_field_type(&member.descriptor)?, access);
        self.fields[field].constant = declared.constant_value.clone();
        self.fields[field].linked = member.from_runtime && marks::find(&declared.annotations, "Linked").is_some();
        self.fields[field].untraced = member.from_runtime && marks::find(&declared.annotations, "Untraced").is_some();
        Ok(())
    }

    fn find_file(&self, name: &str) -> Result<(Arc<ClassFile>, Provider)> {
        let sources = &self.sources;
        let paths = [
            (&sources.runtime, Provider::Runtime),
            (&sources.jdk, Provider::Jdk),
            (&sources.application, Provider::Application),
        ];
        for (path, provider) in paths {
            if let Some(file) = read(path, name)? {
                return Ok((file, provider));
            }
        }
        Err(self.missing_class(name))
    }

    pub(super) fn missing_class(&self, name: &str) -> Problem {
        Problem::new(format!("class `{}` is not on the class path", name.replace('/', ".")))
            .searched(&self.sources.application)
            .help("add the jar or folder that contains it with -cp")
            .throws(Helper::MISSING_CLASS, name)
    }

    fn add_class(
        &mut self,
        name: &str,
        shape: Shape,
        provider: Provider,
        access: AccessFlags,
        superclass: Option<ClassId>,
        interfaces: &[ClassId],
    ) -> ClassId {
        let parents = superclass.iter().chain(interfaces);
        let mut ancestors: Vec<_> =
            parents.flat_map(|parent| self[*parent].ancestors.iter().chain([parent])).copied().collect();
        ancestors.sort_unstable();
        ancestors.dedup();
        let instance_fields = superclass.map(|parent| self[parent].instance_fields.clone()).unwrap_or_default();
        self.classes.push(Class {
            name: name.into(),
            shape,
            provider,
            access,
            superclass,
            interfaces: interfaces.to_vec(),
            instance_fields,
            initializer: None,
            file: None,
            array: None,
            lambdas: 0,
            redirects: Vec::new(),
            ancestors,
            fields: Default::default(),
            methods: Default::default(),
        })
    }
}

fn read(path: &ClassPath, name: &str) -> Result<Option<Arc<ClassFile>>> {
    let Some(found) = path.find(name).map_err(|error| Problem::new(error.to_string()))? else {
        return Ok(None);
    };
    let faulty = |fault| Problem::new(format!("class `{}` in `{}` {fault}", name.replace('/', "."), found.entry));
    let file = ClassFile::parse(&found.bytes).map_err(|error| faulty(format!("is damaged: {error}")))?;
    if &*file.name != name {
        return Err(faulty(format!("calls itself `{}`", file.name.replace('/', "."))));
    }
    if file.superclass.is_none() && name != OBJECT {
        return Err(faulty("has no superclass".to_owned()));
    }
    Ok(Some(Arc::new(file)))
}
