//! A test case, and its text form.

use std::fmt::{self, Display, Formatter};

use cortado_ir::{Data, DataLayout, Module, Signature, Symbol, SymbolKind, Type};
use rustc_hash::FxHashSet;

use crate::{Error, harness};

const RUN: &str = "; run:";

/// A module that defines `@main`, and the arguments to run it with.
///
/// As text it is a `.cir` file, with a comment `; run: 1, -2` for each run. Those numbers are bits. One for a `ref`
/// is the identity of a new object, or zero for null. What a run writes to the module's data is there for the next.
#[derive(Clone, Debug)]
pub struct Case {
    pub(crate) module: Module,
    pub(crate) runs: Vec<Vec<i64>>,
}

impl Case {
    pub(crate) const ENTRY: &str = "main";

    /// Reads the text form.
    pub fn parse(text: &str, layout: DataLayout) -> Result<Self, Error> {
        let invalid = |reason: &dyn Display| Error::InvalidCase(reason.to_string());
        let module = Module::parse(text, layout).map_err(|error| invalid(&error))?;
        module.check().map_err(|error| invalid(&error))?;
        if module.layout != layout {
            return Err(invalid(&"it is written for another word size or byte order"));
        }
        if !module.find(Self::ENTRY).is_some_and(|main| module.functions.contains_key(&main)) {
            return Err(invalid(&"it does not define `@main`"));
        }
        let mut case = Self { module, runs: Vec::new() };
        let interface = harness::interface(layout);
        for (_, wanted) in case.module.symbols.iter().filter(|(symbol, _)| !case.defines(*symbol)) {
            if interface.find(&wanted.name).is_none_or(|offered| interface.symbols[offered].kind != wanted.kind) {
                return Err(invalid(&format_args!("the harness has no `@{}` of that type", wanted.name)));
            }
        }
        if case.parameters().iter().chain(&case.signature().result).any(|&ty| ty == Type::Interior) {
            return Err(invalid(&"`@main` cannot take or give an interior address"));
        }
        let lines = text.trim_start_matches('\u{feff}').split(['\n', '\r']);
        for line in lines.filter_map(|line| line.trim_start().strip_prefix(RUN)) {
            let run = case.arguments(line);
            case.runs.push(run.ok_or_else(|| invalid(&format_args!("`{RUN}{line}` does not fit `@main`")))?);
        }
        if case.runs.is_empty() {
            return Err(invalid(&format_args!("it has no `{RUN}` line")));
        }
        Ok(case)
    }

    fn arguments(&self, line: &str) -> Option<Vec<i64>> {
        let numbers: Vec<_> =
            line.split(|sign: char| sign == ',' || sign.is_whitespace()).filter(|number| !number.is_empty()).collect();
        let parse = |(number, &ty): (&&str, &Type)| {
            let bits = match number.strip_prefix("0x") {
                Some(digits) => u64::from_str_radix(digits, 16).ok()? as i64,
                None => number.parse().ok()?,
            };
            Some(if ty == Type::Ref { Type::I32 } else { ty }.wrap(bits))
        };
        let parameters = self.parameters();
        numbers.iter().zip(parameters).map(parse).collect::<Option<_>>().filter(|_| numbers.len() == parameters.len())
    }

    /// The program.
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// How many instructions it has, with constants and terminators.
    pub fn instructions(&self) -> usize {
        self.module.functions.values().map(|function| function.placed_insts().count() + function.order.len()).sum()
    }

    pub(crate) fn main(&self) -> Symbol {
        self.module.find(Self::ENTRY).expect("a case has an entry")
    }

    pub(crate) fn signature(&self) -> &Signature {
        self.module.symbols[self.main()].signature().expect("the entry is a function")
    }

    pub(crate) fn parameters(&self) -> &[Type] {
        &self.signature().parameters
    }

    fn defines(&self, symbol: Symbol) -> bool {
        self.module.functions.contains_key(&symbol) || self.module.data.contains_key(&symbol)
    }

    /// The data that are compared after each run: those that may change, and that hold no address.
    pub(crate) fn observed_data(&self) -> impl Iterator<Item = (Symbol, &Data)> {
        let all = self.module.data.iter().map(|(&symbol, data)| (symbol, data));
        all.filter(|(_, data)| data.writable && data.pointers.is_empty())
    }

    pub(crate) fn drop_unused_symbols(&mut self) {
        let (mut used, mut pending) = (FxHashSet::default(), vec![self.main()]);
        let Module { functions, data, .. } = &mut self.module;
        while let Some(symbol) = pending.pop() {
            if used.insert(symbol) {
                pending.extend(functions.get(&symbol).into_iter().flat_map(|function| function.symbols()));
                pending.extend(data.get(&symbol).into_iter().flat_map(|data| &data.pointers).map(|to| to.target));
            }
        }
        functions.retain(|symbol, _| used.contains(symbol));
        data.retain(|symbol, _| used.contains(symbol));
    }

    /// Adds its definitions to another module, with a prefix to their names, and gives its entry there.
    pub(crate) fn copy_into(&self, module: &mut Module, prefix: &str) -> Symbol {
        let declare = |(symbol, declaration): (Symbol, &cortado_ir::Declaration)| {
            let name = format!("{}{}", if self.defines(symbol) { prefix } else { "" }, declaration.name);
            match &declaration.kind {
                SymbolKind::Function(signature) => {
                    module.declare_function(&name, signature.clone(), declaration.attributes)
                }
                SymbolKind::Data => module.declare_data(&name),
            }
        };
        let symbols: Vec<Symbol> = self.module.symbols.iter().map(declare).collect();
        let copy = |symbol: Symbol| symbols[symbol.as_u32() as usize];
        for (&symbol, function) in &self.module.functions {
            let mut function = function.clone();
            for inst in function.insts.values_mut() {
                // Positions name origins, which are not copied.
                inst.position = None;
                if let Some(symbol) = inst.op.symbol_mut() {
                    *symbol = copy(*symbol);
                }
            }
            function.blocks.values_mut().for_each(|block| block.position = None);
            function.positions = Default::default();
            module.functions.insert(copy(symbol), function);
        }
        for (&symbol, data) in &self.module.data {
            let mut data = data.clone();
            data.pointers.iter_mut().for_each(|pointer| pointer.target = copy(pointer.target));
            module.data.insert(copy(symbol), data);
        }
        copy(self.main())
    }
}

impl Display for Case {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let argument = |(&bits, ty): (&i64, &Type)| match ty {
            Type::F32 => format!(" {:#x}", bits as u32),
            Type::F64 => format!(" {bits:#x}"),
            _ => format!(" {bits}"),
        };
        for run in &self.runs {
            writeln!(f, "{RUN}{}", run.iter().zip(self.parameters()).map(argument).collect::<Vec<_>>().join(","))?;
        }
        self.module.fmt(f)
    }
}
