//! Types, and the fields of classes (DWARF 4, chapter 5).
//!
//! A class is defined in the unit of its source file. Other units only declare it, and a debugger finds the
//! definition by name when it needs one.

use cortado_ir::{FieldPlace, Location, Place, ScalarKind, SourceType, TypeDeclaration};
use gimli::constants as dw;
use gimli::write::{AttributeValue as Value, Expression, UnitEntryId as Entry};

use crate::sections::address;
use crate::units::UnitBuilder;

const LENGTH_BYTES: u8 = 4;

impl<'a> UnitBuilder<'a> {
    pub(crate) fn set_type(&mut self, entry: Entry, ty: SourceType) {
        let ty = self.type_entry(ty);
        self.set(entry, dw::DW_AT_type, Value::UnitRef(ty));
    }

    pub(crate) fn type_entry(&mut self, ty: SourceType) -> Entry {
        if let Some(&entry) = self.types.get(&ty) {
            return entry;
        }
        let entry = match self.declaration(ty) {
            TypeDeclaration::Scalar { name, kind, bytes } => self.add_scalar(name, *kind, *bytes),
            TypeDeclaration::Pointer(target) => {
                let entry = self.unit.add(self.unit.root(), dw::DW_TAG_pointer_type);
                self.set_number(entry, dw::DW_AT_byte_size, self.size_of(ty));
                self.set_type(entry, *target);
                entry
            }
            TypeDeclaration::Class(class) => {
                let entry = self.add_in_namespace(dw::DW_TAG_structure_type, &class.name);
                if *class.file == *self.source {
                    self.set_number(entry, dw::DW_AT_byte_size, class.bytes);
                } else {
                    self.set_flag(entry, dw::DW_AT_declaration);
                }
                entry
            }
            TypeDeclaration::Array { name, length, elements } => self.add_array(name, *length, *elements),
        };
        self.types.insert(ty, entry);
        entry
    }

    pub(crate) fn size_of(&self, ty: SourceType) -> u32 {
        match self.declaration(ty) {
            TypeDeclaration::Scalar { bytes, .. } => *bytes,
            TypeDeclaration::Pointer(_) => self.program.module.layout.word_bytes(),
            TypeDeclaration::Class(class) => class.bytes,
            TypeDeclaration::Array { elements: (_, offset), .. } => *offset,
        }
    }

    pub(crate) fn define_class(&mut self, ty: SourceType) {
        let TypeDeclaration::Class(class) = self.declaration(ty) else { return };
        let entry = self.type_entry(ty);
        if let Some(parent) = class.parent {
            let inheritance = self.unit.add(entry, dw::DW_TAG_inheritance);
            self.set_type(inheritance, parent);
            self.set_number(inheritance, dw::DW_AT_data_member_location, 0);
        }
        for &(ref name, ty, place) in &class.fields {
            let member = self.add_named(entry, dw::DW_TAG_member, name);
            self.set_type(member, ty);
            match place {
                FieldPlace::Instance(offset) => self.set_number(member, dw::DW_AT_data_member_location, offset),
                _ => self.define_static(member, ty, place),
            }
        }
    }

    pub(crate) fn add_scalar(&mut self, name: &str, kind: ScalarKind, bytes: u32) -> Entry {
        let encoding = match kind {
            ScalarKind::Signed => dw::DW_ATE_signed,
            ScalarKind::Float => dw::DW_ATE_float,
            ScalarKind::Boolean => dw::DW_ATE_boolean,
            ScalarKind::Character => dw::DW_ATE_UTF,
            _ => dw::DW_ATE_unsigned,
        };
        // For `watch -location` gdb spells a type out and parses it again as C, in which `long` may be shorter.
        let name_in_c = match (kind, bytes) {
            (ScalarKind::Signed, 1) => "signed char",
            (ScalarKind::Signed, 2) => "short",
            (ScalarKind::Signed, 4) => "int",
            (ScalarKind::Signed, 8) => "long long",
            _ => name,
        };
        let entry = self.add_named(self.unit.root(), dw::DW_TAG_base_type, name_in_c);
        self.set(entry, dw::DW_AT_encoding, Value::Encoding(encoding));
        self.set_number(entry, dw::DW_AT_byte_size, bytes);
        if name == name_in_c {
            return entry;
        }
        let alias = self.add_named(self.unit.root(), dw::DW_TAG_typedef, name);
        self.set(alias, dw::DW_AT_type, Value::UnitRef(entry));
        alias
    }

    /// A field that takes no room in an instance is a static member, with a definition outside the class.
    fn define_static(&mut self, member: Entry, ty: SourceType, place: FieldPlace) {
        self.set_flag(member, dw::DW_AT_external);
        self.set_flag(member, dw::DW_AT_declaration);
        let location = match place {
            FieldPlace::Static(symbol, offset) if self.program.linked.contains(symbol) => {
                let mut expression = Expression::new();
                expression.op_addr(address(symbol, offset));
                Some(expression)
            }
            FieldPlace::Bits(bits) => self.expression(Location::Whole(Place::Bits(bits)), ty),
            FieldPlace::Address(symbol) => self.expression(Location::Address(symbol, 0), ty),
            _ => None,
        };
        let definition = self.unit.add(self.unit.root(), dw::DW_TAG_variable);
        self.set(definition, dw::DW_AT_specification, Value::UnitRef(member));
        self.set(definition, dw::DW_AT_location, Value::Exprloc(location.unwrap_or_default()));
    }

    fn add_array(&mut self, name: &str, length: (SourceType, u32), elements: (SourceType, u32)) -> Entry {
        let data_type = self.unit.add(self.unit.root(), dw::DW_TAG_array_type);
        self.set_type(data_type, elements.0);
        let mut count = Expression::new();
        count.op(dw::DW_OP_push_object_address);
        count.op_constu((elements.1 - length.1).into());
        count.op(dw::DW_OP_minus);
        count.op_deref_size(LENGTH_BYTES);
        let indices = self.unit.add(data_type, dw::DW_TAG_subrange_type);
        self.set_type(indices, length.0);
        self.set(indices, dw::DW_AT_count, Value::Exprloc(count));

        let entry = self.add_named(self.unit.root(), dw::DW_TAG_structure_type, name);
        self.set_number(entry, dw::DW_AT_byte_size, elements.1);
        for (name, ty, offset) in [("length", self.type_entry(length.0), length.1), ("data", data_type, elements.1)] {
            let member = self.add_named(entry, dw::DW_TAG_member, name);
            self.set(member, dw::DW_AT_type, Value::UnitRef(ty));
            self.set_number(member, dw::DW_AT_data_member_location, offset);
        }
        entry
    }

    fn declaration(&self, ty: SourceType) -> &'a TypeDeclaration {
        &self.program.module.declarations.types[ty]
    }
}
