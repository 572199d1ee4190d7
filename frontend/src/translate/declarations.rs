//! Tells debuggers of Java's classes, fields, methods and variables, once they are laid out.

use std::sync::Arc;

use cortado_classfile::{Constant, FieldType};
use cortado_ir::{
    ClassDeclaration, Declarations, FieldPlace, FunctionDeclaration, Origin, ScalarKind, SourceType, Type,
    TypeDeclaration,
};
use rustc_hash::FxHashMap;

use super::Translator;
use crate::build_time::Value;
use crate::error::Result;
use crate::header;
use crate::world::{ADDRESS, ClassId, FieldId, Helper, MethodId, OBJECT, Provider, Shape, Source, parse_field_type};

/// The function on which gdb's `catch throw` sets its breakpoint.
const THROW_SYMBOL: &str = "__cxa_throw";

struct Declarer<'a, 'b> {
    program: &'b mut Translator<'a>,
    declarations: Declarations,
    /// The types of values, with their sizes.
    values: FxHashMap<(FieldType, u32), SourceType>,
    classes: FxHashMap<Arc<str>, SourceType>,
    /// The classes that have only their names so far.
    unfinished: Vec<(SourceType, Arc<str>)>,
}

pub(super) fn declare(program: &mut Translator) -> Result<Declarations> {
    let (world, reach, origins) = (program.world, program.reach, std::mem::take(&mut program.origins));
    let (declarations, values, classes, unfinished) = Default::default();
    let mut declarer = Declarer { program, declarations, values, classes, unfinished };
    for (origin, method) in origins {
        declarer.method(origin, method)?;
    }
    for class in reach.instantiated.iter().map(|&class| &world[class]).filter(|class| class.shape == Shape::Instance) {
        declarer.class(&class.name);
    }
    declarer.add_primitives();
    while let Some((ty, name)) = declarer.unfinished.pop() {
        declarer.declarations.types[ty] = TypeDeclaration::Class(declarer.define(&name)?);
    }
    Ok(declarer.declarations)
}

impl Declarer<'_, '_> {
    fn method(&mut self, origin: Origin, method: MethodId) -> Result<()> {
        let (world, body) = (self.program.world, &self.program.reach.methods[&method].body);
        let (declared, signature) = (&world[method], world.java_signature(method)?);
        let mut function = FunctionDeclaration::default();
        function.class = Some(self.class(&world[declared.class].name));
        function.result = signature.result.map(|ty| self.stored_type(&ty));
        function.has_receiver = !declared.access.is_static();
        function.is_trampoline = matches!(declared.source, Source::Lambda(_));
        function.parameters = signature.parameters.len() as u32;
        for (index, ty) in signature.parameters.iter().enumerate() {
            let name = match index.checked_sub(function.has_receiver.into()) {
                None => "this".into(),
                Some(number) => {
                    body.parameter_names.get(index).cloned().flatten().unwrap_or_else(|| format!("arg{number}").into())
                }
            };
            function.locals.push((name, self.variable_type(ty)));
        }
        function.locals.extend(body.locals.iter().map(|local| (local.name.clone(), self.variable_type(&local.ty))));
        self.declarations.functions.insert(origin, function);

        if world.main.is_some_and(|(_, main)| main == method) {
            self.declarations.main = Some(origin);
        }
        self.add_aliases(origin, method)
    }

    /// The other names that people give to `break`, and those that gdb looks for by itself.
    fn add_aliases(&mut self, origin: Origin, method: MethodId) -> Result<()> {
        let (world, symbol) = (self.program.world, self.program.function(method)?);
        let (class, name) = (&world[world[method].class].name, &world[method].name);
        let mut aliases = Vec::new();
        if !self.program.module.origins[origin].artificial {
            aliases.extend(class.rsplit_once('/').map(|(_, simple)| format!("{simple}.{name}")));
            // As C++ would mangle it, so that `Meter::add` and `add` match.
            let parts: String = class.split('/').chain([&**name]).map(|part| format!("{}{part}", part.len())).collect();
            aliases.push(format!("_ZN{parts}Ev"));
        }
        aliases.extend(world.is_helper(method, Helper::RAISE).then(|| THROW_SYMBOL.to_owned()));
        aliases.extend((self.declarations.main == Some(origin)).then(|| "main".to_owned()));
        self.declarations.aliases.extend(aliases.into_iter().map(|alias| (symbol, alias.into())));
        Ok(())
    }

    /// Adds a class with a field of each primitive type, where gdb's script finds those types for the elements of arrays.
    fn add_primitives(&mut self) {
        use FieldType::{Boolean, Byte, Char, Double, Float, Int, Long, Short};
        let mut class = ClassDeclaration::default();
        class.name = "cortado.Primitives".into();
        let field = |ty| (source_name(&ty).into(), self.stored_type(&ty), FieldPlace::Instance(0));
        class.fields = [Boolean, Byte, Char, Short, Int, Long, Float, Double].map(field).into();
        class.bytes = header::ALIGNMENT;
        self.declarations.types.push(TypeDeclaration::Class(class));
    }

    /// A `byte` or `short` variable is a whole `int`, and a debugger that sets it must write the sign too.
    fn variable_type(&mut self, ty: &FieldType) -> SourceType {
        match ty {
            FieldType::Byte | FieldType::Short => self.value_type(ty, self.program.world.layout.bytes(Type::I32)),
            _ => self.stored_type(ty),
        }
    }

    fn stored_type(&mut self, ty: &FieldType) -> SourceType {
        self.value_type(ty, self.program.world.storage_of(ty).bytes(self.program.world.layout))
    }

    fn value_type(&mut self, ty: &FieldType, bytes: u32) -> SourceType {
        let key = (ty.clone(), bytes);
        if let Some(&known) = self.values.get(&key) {
            return known;
        }
        let scalar = |name: &str, kind| TypeDeclaration::Scalar { name: name.into(), kind, bytes };
        let declaration = match ty {
            FieldType::Object(name) if &**name == ADDRESS => scalar("Address", ScalarKind::Unsigned),
            FieldType::Object(name) => TypeDeclaration::Pointer(self.class(name)),
            FieldType::Array(element) => TypeDeclaration::Pointer(self.array(ty, element)),
            // gdb goes by this name to show a character as text.
            FieldType::Char => scalar("char16_t", ScalarKind::Character),
            FieldType::Boolean => scalar(&source_name(ty), ScalarKind::Boolean),
            FieldType::Float | FieldType::Double => scalar(&source_name(ty), ScalarKind::Float),
            _ => scalar(&source_name(ty), ScalarKind::Signed),
        };
        *self.values.entry(key).or_insert(self.declarations.types.push(declaration))
    }

    fn array(&mut self, ty: &FieldType, element: &FieldType) -> SourceType {
        let world = self.program.world;
        let length = (self.stored_type(&FieldType::Int), header::body_offset(world.layout));
        let elements = (self.stored_type(element), header::elements_offset(world.layout, world.storage_of(element)));
        self.declarations.types.push(TypeDeclaration::Array { name: source_name(ty).into(), length, elements })
    }

    /// Classes are defined later, because fields can lead from one to thousands of others.
    fn class(&mut self, name: &Arc<str>) -> SourceType {
        *self.classes.entry(name.clone()).or_insert_with(|| {
            let ty = self.declarations.types.push(TypeDeclaration::Class(ClassDeclaration::default()));
            self.unfinished.push((ty, name.clone()));
            ty
        })
    }

    fn define(&mut self, name: &str) -> Result<ClassDeclaration> {
        let world = self.program.world;
        // A class that only descriptors name is never loaded, and has no instances.
        let (loaded, object) = (world.find_loaded(name), world.loaded(OBJECT));
        let mut declaration = ClassDeclaration::default();
        declaration.name = name.replace('/', ".").into();
        declaration.bytes = self.program.instance_size(loaded.unwrap_or(object));
        let parent = loaded.map_or(Some(object), |class| world[class].superclass);
        declaration.parent = parent.map(|parent| self.class(&world[parent].name));
        if let Some(class) = loaded {
            let file = world[class].file.as_ref().and_then(|file| file.source_file.as_deref());
            declaration.file = world[class].source_path(file).into();
            declaration.fields = self.fields(class)?;
        }
        Ok(declaration)
    }

    fn fields(&mut self, class: ClassId) -> Result<Vec<(Arc<str>, SourceType, FieldPlace)>> {
        let (world, mut fields) = (self.program.world, Vec::new());
        for field in world[class].declared_fields() {
            let place = self.place(field);
            if place != FieldPlace::Lost || world[class].provider == Provider::Application {
                let ty = self.stored_type(&parse_field_type(&world[field].descriptor)?);
                fields.push((world[field].name.clone(), ty, place));
            }
        }
        Ok(fields)
    }

    fn place(&mut self, field: FieldId) -> FieldPlace {
        let (reach, declared) = (self.program.reach, &self.program.world[field]);
        if reach.is_stored(field) && !declared.access.is_static() {
            return FieldPlace::Instance(self.program.field_offset(field));
        }
        match (self.program.statics.get(&field), reach.only_value(field), &declared.constant) {
            (Some(&(symbol, offset)), ..) => FieldPlace::Static(symbol, offset),
            (_, Some(Value::Bits(bits)), _) => FieldPlace::Bits(bits),
            (_, Some(Value::Null), _) => FieldPlace::Bits(0),
            (_, Some(Value::Object(object)), _) => {
                self.program.objects.get(&object).map_or(FieldPlace::Lost, |&symbol| FieldPlace::Address(symbol))
            }
            (_, _, Some(constant)) if declared.access.is_final() => match *constant {
                Constant::Int(value) => FieldPlace::Bits(value.into()),
                Constant::Long(value) => FieldPlace::Bits(value),
                Constant::Float(value) => FieldPlace::Bits(value.to_bits().into()),
                Constant::Double(value) => FieldPlace::Bits(value.to_bits().cast_signed()),
                _ => FieldPlace::Lost,
            },
            _ => FieldPlace::Lost,
        }
    }
}

fn source_name(ty: &FieldType) -> String {
    let keyword = match ty {
        FieldType::Object(name) => return name.replace('/', "."),
        FieldType::Array(element) => return source_name(element) + "[]",
        FieldType::Boolean => "boolean",
        FieldType::Byte => "byte",
        FieldType::Char => "char",
        FieldType::Short => "short",
        FieldType::Int => "int",
        FieldType::Long => "long",
        FieldType::Float => "float",
        FieldType::Double => "double",
    };
    keyword.to_owned()
}
