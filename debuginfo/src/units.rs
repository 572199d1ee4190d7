//! Compilation units (DWARF 4, section 3.1).
//!
//! There is one unit for each source file, so that a debugger reads only those that it needs. Units claim to be
//! C++, the language in which gdb understands classes and nested scopes: the class `a.B` is `a::B`.

use std::borrow::Cow;
use std::collections::BTreeMap;

use cortado_ir::{Origin, SourceType, Symbol, TypeDeclaration};
use gimli::write::{
    Address, AttributeValue as Value, Dwarf, FileId, LineProgram, LineString, Range, RangeList, StringTable, Unit,
    UnitEntryId as Entry,
};
use gimli::{LineEncoding, constants as dw};
use rustc_hash::FxHashMap;

use crate::sections::address;
use crate::{Function, Program, lines};

const VERSION: u16 = 4;
/// Paths stay relative, so that the output does not depend on where it was built.
const WORKING_FOLDER: &str = ".";

#[derive(Default)]
struct Members<'a> {
    classes: Vec<SourceType>,
    functions: Vec<&'a Function<'a>>,
}

pub(crate) fn describe(program: &Program) -> Dwarf {
    let module = program.module;
    let mut by_file = BTreeMap::<&str, Members>::new();
    for function in program.functions.iter().filter(|function| function.size > 0) {
        let positions = module.functions.get(&function.symbol).map(|body| &body.positions);
        let origin = positions.and_then(|all| Some(all[lines::first_position(function, all)?].origin));
        if origin.is_some() || function.resumed_block.is_some() {
            let file = origin.map_or("", |origin| &module.origins[origin].file);
            by_file.entry(file).or_default().functions.push(function);
        }
    }
    for (ty, declaration) in &module.declarations.types {
        if let TypeDeclaration::Class(class) = declaration {
            by_file.entry(&class.file).or_default().classes.push(ty);
        }
    }
    let mut dwarf = Dwarf::new();
    for (file, Members { classes, functions }) in by_file {
        let mut builder = UnitBuilder::new(program, file, &mut dwarf.strings);
        classes.into_iter().for_each(|class| builder.define_class(class));
        functions.iter().for_each(|function| builder.add_function(function));
        let unit = builder.finish(&functions);
        dwarf.units.add(unit);
    }
    dwarf
}

pub(crate) struct UnitBuilder<'a> {
    pub(crate) program: &'a Program<'a>,
    pub(crate) unit: Unit,
    /// The source file that it is for.
    pub(crate) source: &'a str,
    pub(crate) types: FxHashMap<SourceType, Entry>,
    /// The entry that declares each method in its class.
    pub(crate) methods: FxHashMap<Origin, Entry>,
    /// The entries that the inlined copies of a function and of its parameters refer to.
    pub(crate) abstract_instances: FxHashMap<Origin, (Entry, Vec<Entry>)>,
    strings: &'a mut StringTable,
    namespaces: FxHashMap<&'a str, Entry>,
    files: FxHashMap<Origin, FileId>,
}

impl<'a> UnitBuilder<'a> {
    fn new(program: &'a Program<'a>, source: &'a str, strings: &'a mut StringTable) -> Self {
        let (encoding, path) = (program.encoding(VERSION), path(program, source));
        let text = |text: &str| LineString::String(text.into());
        let lines = LineProgram::new(encoding, LineEncoding::default(), text(WORKING_FOLDER), None, text(&path), None);
        let unit = Unit::new(encoding, lines);
        let root = unit.root();
        let (types, methods, abstract_instances, namespaces, files) = Default::default();
        let mut builder =
            Self { program, unit, source, types, methods, abstract_instances, strings, namespaces, files };
        builder.set_text(root, dw::DW_AT_producer, &program.producer);
        builder.set_text(root, dw::DW_AT_name, &path);
        builder.set_text(root, dw::DW_AT_comp_dir, WORKING_FOLDER);
        builder.set(root, dw::DW_AT_language, Value::Language(dw::DW_LANG_C_plus_plus));
        builder
    }

    fn finish(mut self, functions: &[&Function]) -> Unit {
        if !functions.is_empty() {
            let root = self.unit.root();
            self.set(root, dw::DW_AT_low_pc, Value::Address(Address::Constant(0)));
            self.set_ranges(
                root,
                functions.iter().map(|function| range(function.symbol, (0, function.size))).collect(),
            );
        }
        self.unit
    }

    pub(crate) fn namespace(&mut self, scope: &'a str) -> Entry {
        if scope.is_empty() {
            return self.unit.root();
        }
        if let Some(&entry) = self.namespaces.get(scope) {
            return entry;
        }
        let entry = self.add_in_namespace(dw::DW_TAG_namespace, scope);
        self.namespaces.insert(scope, entry);
        entry
    }

    /// Adds an entry whose name has the namespaces around it, joined by dots.
    pub(crate) fn add_in_namespace(&mut self, tag: dw::DwTag, full_name: &'a str) -> Entry {
        let (scope, name) = full_name.rsplit_once('.').unwrap_or(("", full_name));
        let namespace = self.namespace(scope);
        self.add_named(namespace, tag, name)
    }

    pub(crate) fn add_named(&mut self, parent: Entry, tag: dw::DwTag, name: &str) -> Entry {
        let entry = self.unit.add(parent, tag);
        self.set_text(entry, dw::DW_AT_name, name);
        entry
    }

    pub(crate) fn file(&mut self, origin: Origin) -> FileId {
        *self.files.entry(origin).or_insert_with(|| {
            let (table, file) = (&mut self.unit.line_program, &self.program.module.origins[origin].file);
            table.add_file(
                LineString::String(path(self.program, file).as_bytes().into()),
                table.default_directory(),
                None,
            )
        })
    }

    pub(crate) fn set_code(&mut self, entry: Entry, function: Symbol, ranges: &[(u32, u32)]) {
        if let [(start, end)] = *ranges {
            self.set(entry, dw::DW_AT_low_pc, Value::Address(address(function, start)));
            self.set_number(entry, dw::DW_AT_high_pc, end - start);
        } else {
            self.set_ranges(entry, ranges.iter().map(|&offsets| range(function, offsets)).collect());
        }
    }

    fn set_ranges(&mut self, entry: Entry, ranges: Vec<Range>) {
        let list = self.unit.ranges.add(RangeList(ranges));
        self.set(entry, dw::DW_AT_ranges, Value::RangeListRef(list));
    }

    pub(crate) fn set_file(&mut self, entry: Entry, attribute: dw::DwAt, origin: Origin) {
        let file = self.file(origin);
        self.set(entry, attribute, Value::FileIndex(Some(file)));
    }

    pub(crate) fn set_text(&mut self, entry: Entry, attribute: dw::DwAt, text: &str) {
        let text = self.strings.add(without_zeros(text).as_bytes());
        self.set(entry, attribute, Value::StringRef(text));
    }

    pub(crate) fn set_number(&mut self, entry: Entry, attribute: dw::DwAt, number: u32) {
        self.set(entry, attribute, Value::Udata(number.into()));
    }

    pub(crate) fn set_flag(&mut self, entry: Entry, attribute: dw::DwAt) {
        self.set(entry, attribute, Value::FlagPresent);
    }

    pub(crate) fn set(&mut self, entry: Entry, attribute: dw::DwAt, value: Value) {
        self.unit.get_mut(entry).set(attribute, value);
    }
}

/// The path to show for a source file, which DWARF does not allow to be empty.
fn path<'a>(program: &'a Program, file: &'a str) -> Cow<'a, str> {
    let known = program.module.declarations.paths.get(file).map_or(file, |path| path);
    without_zeros(if known.is_empty() { "<unknown>" } else { known })
}

/// A zero byte would end a string.
fn without_zeros(text: &str) -> Cow<'_, str> {
    if text.contains('\0') { text.replace('\0', "\u{fffd}").into() } else { text.into() }
}

fn range(function: Symbol, (start, end): (u32, u32)) -> Range {
    Range::StartEnd { begin: address(function, start), end: address(function, end) }
}
