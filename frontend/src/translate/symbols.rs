//! The symbols of methods, objects and static fields, each declared when it is first needed.

use cortado_ir::{Attributes, Data, Inlining, Locking, Origin, OriginData, Pointer, Storage, Symbol, SymbolKind, Type};

use super::Translator;
use crate::build_time::ObjectId;
use crate::code::{Action, Block};
use crate::error::Result;
use crate::reach::{Fact, MethodState};
use crate::world::{Binding, ClassId, FieldId, Helper, MethodId, Source};

pub(super) const STATIC_ROOTS: &str = "cortado.static_roots";

impl Translator<'_> {
    pub(super) fn function(&mut self, method: MethodId) -> Result<Symbol> {
        if let Some(&symbol) = self.functions.get(&method) {
            return Ok(symbol);
        }
        if let Some(symbol) = self.imported_function(method)? {
            return Ok(*self.functions.entry(method).or_insert(symbol));
        }
        let (world, declared) = (self.world, &self.world[method]);
        let name = match &declared.marks.binding {
            Some(Binding::Extern { symbol, .. }) => symbol.to_string(),
            _ if let Some(symbol) = &declared.marks.export => symbol.to_string(),
            _ if world[declared.class].overloads(&declared.name).len() == 1 => {
                self.unused_name(world.method_name(method))
            }
            _ => self.unused_name(world.method_name(method) + &declared.descriptor),
        };
        let symbol = self.module.declare_function(&name, world.signature(method)?, self.attributes(method));
        self.module.symbols[symbol].exported |= declared.marks.export.is_some();
        self.functions.insert(method, symbol);
        Ok(symbol)
    }

    /// Declares the functions that C can call, before Java's own use of such a symbol can give it another type.
    pub(super) fn declare_exports(&mut self) -> Result<()> {
        let (world, reach) = (self.world, self.reach);
        let mut exports =
            reach.methods.keys().filter(|&&it| world.border.foreign.is_some() && world[it].marks.export.is_some());
        exports.try_for_each(|&method| self.function(method).map(drop))
    }

    /// Whether a C function has been declared before, as data or with other types.
    pub(super) fn is_declared_otherwise(&self, method: MethodId, symbol: Symbol) -> Result<bool> {
        Ok(self.world[method].marks.binding.is_some()
            && self.module.symbols[symbol].kind != SymbolKind::Function(self.world.signature(method)?))
    }

    /// A constant table of addresses, with zero for none.
    pub(super) fn code_table(&mut self, methods: &[Option<MethodId>]) -> Result<Symbol> {
        let word = self.world.layout.word_bytes();
        let mut data = Data::constant(vec![0; methods.len() * word as usize], word);
        for (index, method) in (0..).zip(methods).filter_map(|(index, method)| Some((index, (*method)?))) {
            data.pointers.push(Pointer { offset: index * word, target: self.function(method)?, addend: 0 });
        }
        let symbol = self.module.declare_data(&self.unused_name("cortado.function_table".to_owned()));
        self.module.data.insert(symbol, data);
        Ok(symbol)
    }

    pub(super) fn helper(&mut self, helper: Helper) -> Result<Symbol> {
        self.function(self.world.helper(helper))
    }

    pub(super) fn object(&mut self, object: ObjectId) -> Symbol {
        if let Some(&symbol) = self.objects.get(&object) {
            return symbol;
        }
        if let Some(symbol) = self.resident_object(object) {
            return *self.objects.entry(object).or_insert(symbol);
        }
        let found = &self.reach.heap()[object];
        let name = match found.mirrored {
            Some(class) => self.world[class].java_name() + ".class",
            None => format!("{}#{}", self.world[found.class].java_name(), self.objects.len()),
        };
        let symbol = self.module.declare_data(&self.unused_name(name));
        self.objects.insert(object, symbol);
        self.unwritten.push(object);
        symbol
    }

    pub(super) fn mirror(&mut self, class: ClassId) -> Symbol {
        self.object(self.reach.heap().existing_mirror(class).expect("reachability has kept the mirror"))
    }

    /// The datum that holds a static field, and the field's offset in it.
    pub(super) fn static_field(&mut self, field: FieldId) -> (Symbol, u32) {
        if let Some(&place) = self.statics.get(&field) {
            return place;
        }
        let declared = &self.world[field];
        let place = if let Some(symbol) = self.resident_static(field) {
            (symbol, 0)
        } else if declared.storage == Storage::Whole(Type::Ref) && self.reach.extension().is_none() {
            self.static_roots.push(field);
            (
                self.module.declare_data(STATIC_ROOTS),
                (self.static_roots.len() as u32 - 1) * self.world.layout.word_bytes(),
            )
        } else {
            let name = format!("{}.{}", self.world[declared.class].java_name(), declared.name);
            (self.module.declare_data(&self.unused_name(name)), 0)
        };
        self.statics.insert(field, place);
        place
    }

    /// Read-only bytes, aligned for an `int`. Equal tables are shared.
    pub(super) fn table(&mut self, bytes: Vec<u8>) -> Symbol {
        let count = self.tables_by_content.len();
        *self.tables_by_content.entry(bytes).or_insert_with_key(|bytes| {
            let symbol = self.module.declare_data(&format!("cortado.table#{count}"));
            self.module.data.insert(symbol, Data::constant(bytes.clone(), 4));
            symbol
        })
    }

    /// How stack traces and debuggers name a method.
    pub(super) fn origin(&mut self, method: MethodId) -> Origin {
        let (declared, class) = (&self.world[method], &self.world[self.world[method].class]);
        let host = if let Source::Lambda(lambda) = &declared.source { lambda.host } else { None };
        let host_file = host.and_then(|host| self.world[host].file.as_ref()?.source_file.as_deref());
        let file = class.source_path(self.world.source_file(method).or(host_file));
        let mut origin = OriginData::new(class.java_name(), declared.name.clone(), file);
        origin.artificial = class.is_runtime() || !matches!(declared.source, Source::File(..));
        let origin = self.module.origins.push(origin);
        self.origins.push((origin, method));
        origin
    }

    fn attributes(&self, method: MethodId) -> Attributes {
        let marks = &self.world[method].marks;
        let endless = self.reach.methods.get(&method).filter(|state| state.result == Fact::Unreached);
        let mut attributes = Attributes::default();
        attributes.leaf = marks.is_leaf();
        attributes.mergeable = true;
        attributes.no_return = endless.is_some();
        attributes.cold = marks.cold || endless.is_some_and(|state| self.only_throws(state));
        attributes.locking = self.locking(method);
        attributes.inlining = match marks {
            _ if marks.cold || marks.never_inline => Inlining::Never,
            // Debuggers start at its symbol, and end backtraces there.
            _ if self.world.main.is_some_and(|(_, main)| main == method) => Inlining::Never,
            _ if marks.inline || attributes.locking.is_some() => Inlining::Always,
            _ => Inlining::Auto,
        };
        attributes
    }

    /// The mark delays inlining, which would not pay if the helper does nothing, or in code that is built for size.
    fn locking(&self, method: MethodId) -> Option<Locking> {
        let helpers = [
            (Helper::LOCK, Locking::Locks),
            (Helper::UNLOCK, Locking::Unlocks),
            (Helper::UNLOCK_CHECKED, Locking::Unlocks),
        ];
        let (_, locking) = helpers.into_iter().find(|&(helper, _)| self.world.is_helper(method, helper))?;
        (self.reach.has_locks() && self.reach.is_for_speed()).then_some(locking)
    }

    /// Tells a method that exists to throw from one that ends in `System.exit`, or loops for ever.
    fn only_throws(&self, state: &MethodState) -> bool {
        let blocks = || state.body.blocks.iter().filter(|&(label, _)| state.blocks[label].is_some());
        let goes_on = |block: &Block| !block.exit.targets(None).is_empty();
        let raises = |block: &Block| matches!(block.statements.last(), Some(last) if matches!(last.action, Action::Call(callee) if self.world.is_helper(callee, Helper::RAISE)));
        blocks().any(|(_, block)| raises(block))
            && blocks().all(|(_, block)| block.handler.is_none() && (goes_on(block) || raises(block)))
    }

    /// Java can give a field and a method one name, and class files can do worse.
    fn unused_name(&self, mut name: String) -> String {
        while self.module.find(&name).is_some() {
            name.push('$');
        }
        name
    }
}
