//! Functions, with their variables and the calls inlined into them (DWARF 4, sections 3.3 and 4.1).

use std::ops::Range;
use std::sync::Arc;

use cortado_ir::{FunctionDeclaration, Local, Location, Origin, Place, ScalarKind, SourceType, Symbol};
use gimli::write::{AttributeValue as Value, Expression, UnitEntryId as Entry};
use gimli::{Register, constants as dw};
use rustc_hash::FxHashMap;

use crate::scopes::{self, Kind};
use crate::units::UnitBuilder;
use crate::{Function, lines};

/// While gdb steps over a call it watches the function with this symbol, and stops where its second argument points.
pub const UNWIND_HOOK: &str = "_Unwind_DebugHook";

/// Where the variables of one compiled function are.
struct Whereabouts<'a> {
    function: Symbol,
    has_lines: bool,
    ranges: FxHashMap<Local, &'a [(Range<u32>, Location)]>,
}

impl<'a> UnitBuilder<'a> {
    pub(crate) fn add_function(&mut self, function: &Function) {
        if let Some(block) = function.resumed_block {
            return self.add_unwind_hook(function, block);
        }
        let (module, symbol) = (self.program.module, function.symbol);
        let body = &module.functions[&symbol];
        let Some(first) = lines::first_position(function, &body.positions) else { return };
        let spans = lines::spans(function, first);
        let scopes = scopes::find(module, body, &spans);
        self.add_lines(function, &body.positions, &spans, &scopes);

        let origin = body.positions[first].origin;
        let (entry, parameters) = self.add_definition(origin);
        self.set_number(entry, dw::DW_AT_decl_line, body.positions[first].line);
        self.set_code(entry, symbol, &[(0, function.size)]);
        let mut frame_base = Expression::new();
        frame_base.op(dw::DW_OP_call_frame_cfa);
        self.set(entry, dw::DW_AT_frame_base, Value::Exprloc(frame_base));
        let ranges = function.locals.iter().map(|(local, ranges)| (*local, &ranges[..])).collect();
        let whereabouts = Whereabouts { function: symbol, has_lines: body.positions[first].line > 0, ranges };
        for (index, parameter) in (0..).zip(parameters) {
            self.set_location(parameter, Local { origin, inlined_at: None, index }, &whereabouts);
        }

        let mut entries = Vec::new();
        for scope in scopes {
            let parent = scope.parent.map_or(entry, |parent| entries[parent]);
            let inner = match scope.kind {
                Kind::Call(callee, site) => {
                    let (call, parameters) = self.add_inlined_call(parent, callee);
                    self.set_file(call, dw::DW_AT_call_file, body.positions[site].origin);
                    self.set_number(call, dw::DW_AT_call_line, body.positions[site].line);
                    for (index, parameter) in (0..).zip(parameters) {
                        self.set_location(
                            parameter,
                            Local { origin: callee, inlined_at: Some(site), index },
                            &whereabouts,
                        );
                    }
                    call
                }
                Kind::Variable(local) => {
                    let (block, (name, ty)) = (self.unit.add(parent, dw::DW_TAG_lexical_block), self.local(local));
                    let variable = self.add_named(block, dw::DW_TAG_variable, name);
                    self.set_type(variable, *ty);
                    self.set_location(variable, local, &whereabouts);
                    block
                }
                Kind::Copy(_) => {
                    // gdb drops a scope that declares nothing.
                    let block = self.unit.add(parent, dw::DW_TAG_lexical_block);
                    self.add_named(block, dw::DW_TAG_typedef, "<copy>");
                    block
                }
            };
            self.set_code(inner, symbol, &scope.ranges);
            entries.push(inner);
        }
    }

    /// Gives the entries of the call and of its parameters.
    fn add_inlined_call(&mut self, parent: Entry, callee: Origin) -> (Entry, Vec<Entry>) {
        if !self.abstract_instances.contains_key(&callee) {
            let instance = self.add_definition(callee);
            self.set(instance.0, dw::DW_AT_inline, Value::Inline(dw::DW_INL_inlined));
            self.abstract_instances.insert(callee, instance);
        }
        let (instance, parameters) = self.abstract_instances[&callee].clone();
        let mut add_copy = |parent, tag, original| {
            let entry = self.unit.add(parent, tag);
            self.set(entry, dw::DW_AT_abstract_origin, Value::UnitRef(original));
            entry
        };
        let call = add_copy(parent, dw::DW_TAG_inlined_subroutine, instance);
        (call, parameters.into_iter().map(|original| add_copy(call, dw::DW_TAG_formal_parameter, original)).collect())
    }

    /// Gives the entries of the function and of its parameters.
    fn add_definition(&mut self, origin: Origin) -> (Entry, Vec<Entry>) {
        let module = self.program.module;
        let entry = match self.declared(origin).and_then(|declared| declared.class) {
            Some(class) => {
                let (method, entry) =
                    (self.method(origin, class), self.unit.add(self.unit.root(), dw::DW_TAG_subprogram));
                self.set(entry, dw::DW_AT_specification, Value::UnitRef(method));
                entry
            }
            None => {
                let namespace = self.namespace(&module.origins[origin].scope);
                self.add_subprogram(namespace, origin)
            }
        };
        if module.declarations.main == Some(origin) {
            self.set_flag(entry, dw::DW_AT_main_subprogram);
        }
        (entry, self.add_parameters(entry, origin))
    }

    fn method(&mut self, origin: Origin, class: SourceType) -> Entry {
        if let Some(&entry) = self.methods.get(&origin) {
            return entry;
        }
        let class = self.type_entry(class);
        let entry = self.add_subprogram(class, origin);
        // gdb knows a function by this name, inlined or not.
        let source = &self.program.module.origins[origin];
        self.set_text(entry, dw::DW_AT_linkage_name, &format!("{}.{}", source.scope, source.name));
        self.set_flag(entry, dw::DW_AT_declaration);
        self.add_parameters(entry, origin);
        self.methods.insert(origin, entry);
        entry
    }

    fn add_subprogram(&mut self, parent: Entry, origin: Origin) -> Entry {
        let source = &self.program.module.origins[origin];
        let entry = self.add_named(parent, dw::DW_TAG_subprogram, &source.name);
        self.set_flag(entry, dw::DW_AT_external);
        self.set_file(entry, dw::DW_AT_decl_file, origin);
        if source.artificial {
            self.set_flag(entry, dw::DW_AT_artificial);
        }
        if let Some(result) = self.declared(origin).and_then(|declared| declared.result) {
            self.set_type(entry, result);
        }
        entry
    }

    fn add_parameters(&mut self, function: Entry, origin: Origin) -> Vec<Entry> {
        let Some(declared) = self.declared(origin) else { return Vec::new() };
        let mut entries = Vec::new();
        for (name, ty) in declared.locals.iter().take(declared.parameters as usize) {
            let entry = self.add_named(function, dw::DW_TAG_formal_parameter, name);
            self.set_type(entry, *ty);
            if declared.has_receiver && entries.is_empty() {
                self.set_flag(entry, dw::DW_AT_artificial);
                self.set(function, dw::DW_AT_object_pointer, Value::UnitRef(entry));
            }
            entries.push(entry);
        }
        entries
    }

    fn set_location(&mut self, entry: Entry, local: Local, whereabouts: &Whereabouts) {
        let ranges = whereabouts.ranges.get(&local).copied().unwrap_or_default();
        let ty = self.local(local).1;
        // Without lines gdb stops in the prologue, where no argument is in its home yet.
        let home = whereabouts.has_lines.then(|| self.only_home(ty, ranges)).flatten();
        if let Some(location) = home.or_else(|| self.location_list(whereabouts.function, ty, ranges)) {
            self.set(entry, dw::DW_AT_location, location);
        }
    }

    /// Describes the words of the block as the hook's parameters. The function has no caller, and so no CFA.
    fn add_unwind_hook(&mut self, function: &Function, block: Place) {
        let (frame, word) = (self.program.call_frame, self.program.module.layout.word_bytes());
        let entry = self.add_named(self.unit.root(), dw::DW_TAG_subprogram, UNWIND_HOOK);
        self.set_code(entry, function.symbol, &[(0, function.size)]);
        let ty = self.add_scalar("address", ScalarKind::Unsigned, word);
        for (name, offset) in [("stack_pointer", word), ("handler", 0)] {
            let mut location = Expression::new();
            match block {
                Place::Register(number) => location.op_breg(Register(number), 0),
                Place::Frame { offset, .. } => {
                    location
                        .op_breg(Register(frame.stack_pointer), i64::from(offset) + i64::from(frame.pushed_by_call));
                    location.op_deref();
                }
                Place::Bits(bits) => location.op_constu(bits.cast_unsigned()),
            }
            location.op_plus_uconst(offset.into());
            let parameter = self.add_named(entry, dw::DW_TAG_formal_parameter, name);
            self.set(parameter, dw::DW_AT_type, Value::UnitRef(ty));
            self.set(parameter, dw::DW_AT_location, Value::Exprloc(location));
        }
    }

    pub(crate) fn declared(&self, origin: Origin) -> Option<&'a FunctionDeclaration> {
        self.program.module.declarations.functions.get(&origin)
    }

    fn local(&self, local: Local) -> &'a (Arc<str>, SourceType) {
        &self.program.module.declarations.functions[&local.origin].locals[local.index as usize]
    }
}
