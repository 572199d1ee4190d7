//! Decides what each relocation's field gets: its target's own address, or that of a table entry, a stub or a copy.

use super::Kind;
use super::boundary::Boundary;
use super::pieces::{Fixup, Value};
use super::resolve::{InputId, Location, Resolved};
use super::tables::Tables;
use crate::machine::{Base, Call, Need, RelocationKind, Route, Slot};
use crate::{Binding, Error, Relocation, SectionKind, SymbolKind};

const NOT_MOVABLE: &str = "cannot be used in a shared object (compile it with -fPIC)";

/// Gives each live section its fixups.
pub(super) fn bind(tables: &mut Tables) -> Result<(), Error> {
    let inputs = tables.inputs;
    for user in 0..inputs.sections.len() {
        let Some(count) = tables.pieces.get(user).map(|piece| piece.section.relocations.len()) else { continue };
        tables.pieces[user].fixups.reserve_exact(count);
        for index in 0..count {
            let relocation = tables.pieces[user].section.relocations[index];
            let fixup = fixup(tables, user, &relocation).map_err(|reason| inputs.fault(user, &relocation, reason))?;
            tables.pieces[user].fixups.extend(fixup);
        }
    }
    Ok(())
}

fn fixup<'a>(tables: &mut Tables<'a>, user: InputId, relocation: &Relocation) -> Result<Option<Fixup<'a>>, String> {
    let field = tables.target.machine.relocation(relocation.kind)?;
    let target = tables.inputs.locate(user, relocation.target);
    let value = match tables.pieces[user].kind {
        _ if field.need == Need::Nothing => return Ok(None),
        kind if kind.is_loaded() => Reference { user, relocation, field, target }.value(tables)?,
        _ => Value { base: field.base, target: target.location, addend: relocation.addend },
    };
    Ok(Some(Fixup { offset: relocation.offset, field, value }))
}

/// A relocation in a section that is loaded.
struct Reference<'a, 'b> {
    user: InputId,
    relocation: &'b Relocation,
    field: &'static RelocationKind,
    target: Resolved<'a>,
}

impl<'a> Reference<'a, '_> {
    fn value(mut self, tables: &mut Tables<'a>) -> Result<Value<'a>, String> {
        if self.target.location == Location::Discarded {
            // Tables of a whole object, such as PowerPC's `.got2`, mention functions whose code is gone.
            if tables.pieces[self.user].kind == SectionKind::Code {
                return Err("it is in a COMDAT group that another object's copy has replaced".to_owned());
            }
            return Ok(Value::number(0));
        }
        self.check_thread_use(tables)?;
        let is_local =
            self.target.symbol.map_or(self.target.location.section().is_some(), |it| it.binding == Binding::Local);
        match self.field.need {
            Need::Call | Need::CallOfSymbol => self.call(tables),
            Need::Page if is_local => {
                tables.add_page_user(self.user);
                Ok(self.to(self.target.location))
            }
            Need::Page => self.slot(tables, Slot::Address),
            Need::Slot(slot) => self.slot(tables, slot),
            Need::SlotByOperand => {
                const NO_BASE_REGISTER: u8 = 0x05;
                let piece = &tables.pieces[self.user];
                let operand = (self.relocation.offset as usize).checked_sub(1).map(|at| piece.section.bytes[at] & 0xc7);
                let is_absolute = piece.kind == SectionKind::Code && operand == Some(NO_BASE_REGISTER);
                let value = self.slot(tables, Slot::Address)?;
                self.check_movable(tables, if is_absolute { value.from(Base::Zero) } else { value })
            }
            _ if self.target.location == Location::Boundary(Boundary::TableDistance) => {
                // Both halves count from the first instruction of the pair.
                let lag = if self.field.need == Need::LowHalf { 4 } else { 0 };
                Ok(self.to(Location::Boundary(Boundary::Table)).from(Base::Place).plus(lag))
            }
            _ if self.field.is_pointer(&tables.target.format) && tables.pieces[self.user].kind != SectionKind::Code => {
                tables.pointer((self.user, self.relocation.offset), self.target, self.relocation.addend)
            }
            _ if tables.target.kind == Kind::Shared && tables.loaders_name(self.target).is_some() => {
                Err(self.blame(NOT_MOVABLE))
            }
            _ => {
                self.target.location = tables.fixed_address(self.target).map_err(|fault| self.blame(fault))?;
                self.check_movable(tables, self.to(self.target.location))
            }
        }
    }

    fn to(&self, target: Location<'a>) -> Value<'a> {
        Value { base: self.field.base, target, addend: self.relocation.addend }
    }

    fn blame(&self, fault: impl std::fmt::Display) -> String {
        format!("{} {fault}", self.field.name)
    }

    fn slot(&self, tables: &mut Tables<'a>, slot: Slot) -> Result<Value<'a>, String> {
        let entry = tables.slot(slot, self.target)?;
        self.check_movable(tables, self.to(entry))
    }

    /// A shared object's code must be right wherever it is loaded.
    fn check_movable(&self, tables: &Tables, value: Value<'a>) -> Result<Value<'a>, String> {
        let is_fixed = matches!(value.target, Location::Absolute(_) | Location::Null);
        let is_movable = match value.base {
            Base::Zero => is_fixed || self.field.need == Need::LowHalf,
            Base::Place | Base::Table => !is_fixed,
            Base::Region | Base::ThreadPointer => false,
            Base::ThreadBlock | Base::ThreadStart | Base::SectionNumber => true,
        };
        if is_movable || tables.target.kind != Kind::Shared { Ok(value) } else { Err(self.blame(NOT_MOVABLE)) }
    }

    fn check_thread_use(&self, tables: &Tables) -> Result<(), String> {
        let wants_thread_local = match self.field.need {
            Need::Slot(Slot::ThreadModule) => return Ok(()),
            Need::Slot(slot) => slot != Slot::Address,
            _ => matches!(self.field.base, Base::ThreadPointer | Base::ThreadBlock),
        };
        let is_thread_local = match self.target.location {
            Location::InSection(section, _) => tables.inputs.sections[section].section.kind.is_thread_local(),
            Location::Import(import) if tables.inputs.imports[import].source.is_some() => {
                tables.inputs.imports[import].kind == SymbolKind::ThreadLocal
            }
            _ => wants_thread_local,
        };
        match (wants_thread_local, is_thread_local) {
            (true, false) => Err("it is declared as thread-local, but is not defined so".to_owned()),
            (false, true) => Err("it is defined as thread-local, but is not declared so".to_owned()),
            _ => Ok(()),
        }
    }

    fn call(&self, tables: &mut Tables<'a>) -> Result<Value<'a>, String> {
        let (inputs, linkage) = (tables.inputs, tables.target.machine.linkage()?);
        let Resolved { location, symbol } = self.target;
        if location == Location::Boundary(Boundary::Table) {
            return Err("the global offset table is not executable (compile it with -msecure-plt)".to_owned());
        }
        let kind = symbol.map(|symbol| symbol.kind);
        let is_indirect =
            kind == Some(SymbolKind::Indirect) || matches!(location, Location::Import(_) | Location::Null);
        let function_mode = match location {
            _ if is_indirect => Some(0),
            Location::InSection(_, value) | Location::Absolute(value) if kind == Some(SymbolKind::Function) => {
                Some(value & 1)
            }
            _ => None,
        };
        let callee = location.section().filter(|_| !is_indirect);
        let enters_first =
            callee.is_some_and(|it| inputs.sections[it].object == 0) && inputs.sections[self.user].object > 0;
        let (code_bytes, generation) = tables.code;
        let route = (linkage.route)(&Call {
            kind: self.relocation.kind,
            function_mode,
            is_to_nothing: location == Location::Null,
            is_shared: tables.target.kind == Kind::Shared,
            caller_flags: inputs.object(self.user).format.flags,
            callee_flags: callee.map(|callee| inputs.object(callee).format.flags),
            span: if enters_first { code_bytes } else { 0 },
            generation,
        });
        let addend = if self.field.need == Need::CallOfSymbol { 0 } else { self.relocation.addend };
        let name = inputs.target_name(self.user, self.relocation.target);
        let reach = |tables: &mut Tables<'a>| match is_indirect {
            true => tables.jump(self.target, name).map_err(|fault| self.blame(fault)),
            false => Ok(location),
        };
        let (target, addend) = match route {
            Route::Skip { addend } => (Location::InSection(self.user, self.relocation.offset), addend),
            Route::Direct { mode } => (reach(tables)?, addend | mode),
            Route::Through { stub, mode, ahead } => {
                let callee = reach(tables)?;
                (tables.detour(stub, callee, addend.wrapping_add(ahead), name)?, mode - ahead)
            }
        };
        self.check_movable(tables, Value { base: self.field.base, target, addend })
    }
}
