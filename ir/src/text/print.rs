//! Prints modules and functions.

use std::fmt::{self, Display, Formatter, from_fn};

use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;

use super::keywords::{Keyword, is_plain_name, is_symbol_character, names_its_type};
use crate::{
    Access, Alias, Block, Data, Declaration, Edge, Function, Inlining, Inst, Locking, Module, Op, Order, Origin,
    PairOp, Position, Storage, Symbol, SymbolKind, Terminator, Test, Type, Value,
};

/// The text form, without the declarations that nothing uses.
///
/// With `{:#}` it is brief, for reading only: constants stand where they are used, and there are no positions.
impl Display for Module {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let origins = origin_names(self);
        let printer = Printer::new(self, &origins);
        writeln!(f, "layout {} {}", self.layout.word_bytes() * 8, self.layout.endian().word())?;
        for (origin, data) in self.origins.iter().filter(|_| !f.alternate()).collect::<Vec<_>>() {
            let [scope, name, file] = [&data.scope, &data.name, &data.file].map(|text| quoted(text));
            let artificial = if data.artificial { " artificial" } else { "" };
            writeln!(f, "origin {} = {scope} {name} {file}{artificial}", printer.origins[origin])?;
        }
        let mut used = EntitySet::new();
        used.extend(self.symbols.keys().flat_map(|symbol| self.symbols_of(symbol)));
        used.extend(self.data.values().flat_map(|data| &data.pointers).map(|pointer| pointer.target));
        for (symbol, declaration) in &self.symbols {
            if let Some(function) = self.functions.get(&symbol) {
                writeln!(f)?;
                printer.function(symbol, function).fmt(f)?;
            } else if let Some(data) = self.data.get(&symbol) {
                write!(f, "\n{}", printer.header(symbol))?;
                printer.data(f, data)?;
            } else if declaration.exported || used.contains(symbol) {
                writeln!(f, "\n{}", printer.header(symbol))?;
            }
        }
        Ok(())
    }
}

/// What positions call each origin.
pub(crate) type OriginNames = PrimaryMap<Origin, String>;

pub(crate) fn origin_names(module: &Module) -> OriginNames {
    let mut namer = Namer::default();
    module.origins.values().map(|data| namer.name(&data.name)).collect()
}

/// Knows the names of a module's symbols and origins.
pub(crate) struct Printer<'a> {
    symbols: &'a PrimaryMap<Symbol, Declaration>,
    origins: &'a OriginNames,
}

impl<'a> Printer<'a> {
    pub(crate) fn new(module: &'a Module, origins: &'a OriginNames) -> Self {
        Self { symbols: &module.symbols, origins }
    }

    pub(crate) fn function(&'a self, symbol: Symbol, function: &'a Function) -> FunctionPrinter<'a> {
        let mut namer = Namer::default();
        let mut values = SecondaryMap::with_default("undefined".to_owned());
        let mut blocks = SecondaryMap::with_default("undefined".to_owned());
        let mut unnamed = 0..;
        for (number, &block) in function.order.iter().enumerate() {
            blocks[block] = format!("b{number}");
            for value in function.definitions(block) {
                values[value] = match &function.values[value].name {
                    Some(name) => namer.name(name),
                    None => format!("v{}", unnamed.next().unwrap_or_default()),
                };
            }
        }
        FunctionPrinter { module: self, symbol, function, values, blocks, brief: false }
    }

    fn symbol(&self, symbol: Symbol) -> String {
        let name = &self.symbols[symbol].name;
        let is_plain = !name.is_empty() && name.chars().all(is_symbol_character);
        format!("@{}", if is_plain { name.to_string() } else { quoted(name) })
    }

    fn header(&self, symbol: Symbol) -> impl Display {
        let Declaration { kind, attributes, exported, .. } = &self.symbols[symbol];
        from_fn(move |f| {
            f.write_str(if *exported { "export " } else { "" })?;
            let SymbolKind::Function(signature) = kind else { return write!(f, "data {}", self.symbol(symbol)) };
            write!(f, "func {}({})", self.symbol(symbol), list(&signature.parameters))?;
            if let Some(result) = signature.result {
                write!(f, " -> {result}")?;
            }
            let flags = [
                (attributes.leaf, " leaf"),
                (attributes.no_return, " no_return"),
                (attributes.cold, " cold"),
                (attributes.mergeable, " mergeable"),
                (attributes.inlining == Inlining::Always, " always_inline"),
                (attributes.inlining == Inlining::Never, " never_inline"),
                (attributes.urgent, " urgent"),
                (attributes.locking == Some(Locking::Locks), " locks"),
                (attributes.locking == Some(Locking::Unlocks), " unlocks"),
            ];
            flags.into_iter().filter(|flag| flag.0).try_for_each(|flag| f.write_str(flag.1))?;
            if attributes.lanes != 0 {
                write!(f, " lanes {}", attributes.lanes)?;
            }
            attributes
                .watermark
                .map_or(Ok(()), |it| write!(f, " watermark {} else {}", it.offset, self.symbol(it.handler)))
        })
    }

    fn data(&self, f: &mut Formatter, data: &Data) -> fmt::Result {
        writeln!(f, " size {} align {}{} {{", data.size, data.alignment, if data.writable { " writable" } else { "" })?;
        for line in data.bytes.chunks(32) {
            f.write_str("    bytes \"")?;
            for (index, byte) in line.iter().enumerate() {
                write!(f, "{}{byte:02x}", if index > 0 && index % 4 == 0 { " " } else { "" })?;
            }
            f.write_str("\"\n")?;
        }
        for pointer in &data.pointers {
            writeln!(f, "    pointer {}{} at {}", self.symbol(pointer.target), offset(pointer.addend), pointer.offset)?;
        }
        f.write_str("}\n")
    }
}

/// Prints one function, or parts of it under the names that they have in the whole.
#[derive(Clone)]
pub(crate) struct FunctionPrinter<'a> {
    module: &'a Printer<'a>,
    symbol: Symbol,
    function: &'a Function,
    values: SecondaryMap<Value, String>,
    blocks: SecondaryMap<Block, String>,
    brief: bool,
}

impl Display for FunctionPrinter<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if f.alternate() && !self.brief {
            return self.abbreviated().fmt(f);
        }
        writeln!(f, "{} {{", self.module.header(self.symbol))?;
        for (slot, data) in &self.function.slots {
            let traced = if data.traced { " traced" } else { "" };
            writeln!(f, "    slot {slot} size {} align {}{traced}", data.size, data.alignment)?;
        }
        for &block in &self.function.order {
            let data = &self.function.blocks[block];
            let typed = |&value: &Value| format!("{}: {}", self.values[value], self.function.type_of(value));
            let parameters = parenthesised(data.parameters.iter().map(typed));
            writeln!(f, "{}{parameters}{}:", self.blocks[block], if data.cold { " cold" } else { "" })?;
            for &inst in &data.insts {
                if !self.brief || self.literal(inst).is_none() {
                    writeln!(f, "    {}{}", self.inst(inst), self.position(self.function.insts[inst].position))?;
                }
            }
            writeln!(f, "    {}{}", self.terminator(block), self.position(data.position))?;
        }
        f.write_str("}\n")
    }
}

impl FunctionPrinter<'_> {
    fn abbreviated(&self) -> Self {
        let mut brief = Self { brief: true, ..self.clone() };
        for inst in self.function.placed_insts() {
            if let Some(literal) = self.literal(inst) {
                brief.values[self.function.insts[inst].results[0]] = literal;
            }
        }
        brief
    }

    /// What a constant or an address is written as.
    fn literal(&self, inst: Inst) -> Option<String> {
        let data = &self.function.insts[inst];
        Some(match (data.op, self.function.type_of(*data.results.first()?)) {
            (Op::Address { symbol, offset: bytes }, _) => self.module.symbol(symbol) + &offset(bytes),
            (Op::Constant(0), Type::Ref) => "null".into(),
            (Op::Constant(bits), Type::F32) => match f32::from_bits(bits as u32) {
                number if number.is_finite() => format!("{number:?}"),
                _ => format!("{:#x}", bits as u32),
            },
            (Op::Constant(bits), Type::F64) => match f64::from_bits(bits as u64) {
                number if number.is_finite() => format!("{number:?}"),
                _ => format!("{bits:#x}"),
            },
            (Op::Constant(bits), _) => bits.to_string(),
            _ => return None,
        })
    }

    pub(crate) fn inst(&self, inst: Inst) -> String {
        let data = &self.function.insts[inst];
        let operands = &data.operands[..];
        let suffix = match data.results.first().filter(|_| names_its_type(data.op)) {
            Some(&result) => format!(".{}", self.function.type_of(result)),
            None => String::new(),
        };
        let call = |callee, arguments| format!("{}({})", self.module.symbol(callee), self.list(arguments));
        let operation = match data.op {
            Op::Constant(_) => format!("const{suffix} {}", self.literal(inst).unwrap_or_default()),
            Op::Address { .. } => format!("address{suffix} {}", self.literal(inst).unwrap_or_default()),
            Op::SlotAddress(slot) => format!("slot_address {slot}"),
            Op::Compare(condition) => format!("compare {} {}", condition.word(), self.list(operands)),
            Op::Pair(PairOp::Compare(condition)) => {
                format!("pair_compare {} {}", condition.word(), self.list(operands))
            }
            Op::Load(access) => format!("load{}", self.access(access, &[], operands)),
            Op::Store(access) | Op::AssumeStored(access) => {
                let (value, address) = split(operands, 1);
                let name = if matches!(data.op, Op::Store(_)) { "store" } else { "assume_stored" };
                let when = if access.barrier_comes_first { "first" } else { "then" };
                let barrier = access.barrier.map(|barrier| format!(" {when} {}", self.module.symbol(barrier)));
                format!("{name}{}{}", self.access(access, value, address), barrier.unwrap_or_default())
            }
            Op::Poll { limit, handler } => format!("poll {limit} else {}", call(handler, operands)),
            Op::Fence(fence) => format!("fence {}", fence.word()),
            Op::LoadContext(offset) => format!("load_context {offset}"),
            Op::StoreContext(offset) => format!("store_context {}, {offset}", self.list(operands)),
            Op::Assume(test) => format!("assume {}", self.test(test, operands)),
            Op::Check { test, failure } => {
                let (tested, arguments) = split(operands, test.arity());
                format!("check {} else {}", self.test(test, tested), call(failure, arguments))
            }
            Op::Call(callee) => format!("call {}", call(callee, operands)),
            Op::Allocate(callee) => format!("allocate {}", call(callee, operands)),
            Op::CallIndirect => {
                let (callee, arguments) = split(operands, 1);
                format!("call_indirect{suffix} {}({})", self.list(callee), self.list(arguments))
            }
            plain => format!("{}{suffix} {}", plain.word(), self.list(operands)),
        };
        let unwind = data.unwind.as_ref().map_or(String::new(), |edge| format!(" unwind {}", self.edge(edge)));
        let equals = if data.results.is_empty() { "" } else { " = " };
        format!("{}{equals}{}{unwind}", self.list(&data.results), operation.trim_end())
    }

    fn access(&self, access: Access, value: &[Value], address: &[Value]) -> String {
        let storage = if let Storage::Whole(ty) = access.storage { ty.word() } else { access.storage.word() };
        let value: String = value.iter().map(|&value| format!("{}, ", self.values[value])).collect();
        let address: Vec<&str> = address.iter().map(|&part| &*self.values[part]).collect();
        let scale = if access.scale == 0 { String::new() } else { format!("*{}", 1u32 << (access.scale % 32)) };
        let alias = match access.alias {
            Alias::Any => String::new(),
            Alias::Constant => " constant".into(),
            Alias::Class(class) => format!(" class {class}"),
        };
        let order = if access.order == Order::Volatile { " volatile" } else { "" };
        format!(".{storage} {value}{}{scale}{}{alias}{order}", address.join("+"), offset(access.offset))
    }

    fn test(&self, test: Test, operands: &[Value]) -> String {
        match test {
            Test::NotNull => format!("not_null {}", self.list(operands)),
            Test::NotZero => format!("not_zero {}", self.list(operands)),
            Test::InBounds => format!("in_bounds {}", self.list(operands)),
            Test::StackRoom(offset) => format!("stack_room {offset}"),
        }
    }

    pub(crate) fn terminator(&self, block: Block) -> String {
        let terminator = &self.function.blocks[block].terminator;
        let edges = terminator.edges().iter().map(|edge| self.edge(edge));
        match terminator {
            Terminator::Jump(_) => format!("jump {}", list(edges)),
            Terminator::Branch { condition, .. } => format!("branch {}, {}", self.values[*condition], list(edges)),
            Terminator::Switch { value, keys, .. } => {
                let keys = keys.iter().map(i32::to_string).chain(["default".into()]);
                format!(
                    "switch {}, {}",
                    self.values[*value],
                    list(keys.zip(edges).map(|(key, edge)| key + ": " + &edge))
                )
            }
            Terminator::Return(Some(value)) => format!("return {}", self.values[*value]),
            Terminator::Return(None) => "return".into(),
            Terminator::Unreachable => "unreachable".into(),
        }
    }

    fn edge(&self, edge: &Edge) -> String {
        self.blocks[edge.target].clone() + &parenthesised(edge.arguments.iter().map(|&value| &self.values[value]))
    }

    fn position(&self, position: Option<Position>) -> String {
        let Some(position) = position.filter(|_| !self.brief) else { return String::new() };
        let chain = self.function.positions.chain(position);
        let frames: Vec<String> =
            chain.map(|frame| format!("{}:{}", self.module.origins[frame.origin], frame.line)).collect();
        format!(" at {}", frames.join(" < "))
    }

    fn list(&self, values: &[Value]) -> String {
        list(values.iter().map(|&value| &self.values[value]))
    }
}

/// Tells apart the things that share a name: `count`, `count.1`, `count.2`.
#[derive(Default)]
struct Namer<'a>(FxHashMap<&'a str, u32>);

impl<'a> Namer<'a> {
    fn name(&mut self, name: &'a str) -> String {
        let stem = if is_plain_name(name) { name.to_owned() } else { quoted(name) };
        match *self.0.entry(name).and_modify(|count| *count += 1).or_default() {
            0 => stem,
            number => format!("{stem}.{number}"),
        }
    }
}

/// Like `split_at`, but the checker's errors must also show instructions that lack operands.
fn split(values: &[Value], count: usize) -> (&[Value], &[Value]) {
    values.split_at(count.min(values.len()))
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}

fn offset(bytes: i32) -> String {
    if bytes == 0 { String::new() } else { format!("{bytes:+}") }
}

fn list(items: impl IntoIterator<Item: ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn parenthesised(items: impl ExactSizeIterator<Item: ToString>) -> String {
    if items.len() == 0 { String::new() } else { format!("({})", list(items)) }
}
