//! Checks that a module keeps the rules of the IR, which passes and back ends rely on.

mod interior;
mod structure;
mod types;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHasher;

use crate::text::{Printer, origin_names};
use crate::{Block, ControlFlow, Data, Declaration, Function, Inst, Module, Signature, Symbol, SymbolKind, Watermark};

/// A broken rule.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("in `{symbol}`: {message}{}", instruction.as_ref().map_or(String::new(), |text| format!("\n    {text}")))]
#[non_exhaustive]
pub struct CheckError {
    /// The name of the function or datum.
    pub symbol: Arc<str>,
    /// The instruction or terminator at fault, as the printer shows it.
    pub instruction: Option<String>,
    /// What is wrong.
    pub message: String,
}

#[derive(Clone, Copy)]
enum Site {
    Whole,
    Inst(Inst),
    Terminator(Block),
}

type Verdict = Result<(), (Site, String)>;

fn require(holds: bool, site: Site, message: &str) -> Verdict {
    if holds { Ok(()) } else { Err((site, message.into())) }
}

impl Function {
    /// A hash of all that the checker reads of it.
    pub(crate) fn fingerprint(&self) -> u64 {
        let hasher = &mut FxHasher::default();
        self.slots.values().for_each(|slot| (slot.size, slot.alignment, slot.traced).hash(hasher));
        for &block in &self.order {
            let data = &self.blocks[block];
            (block, &data.parameters, &data.insts, &data.terminator).hash(hasher);
            for inst in data.insts.iter().map(|&inst| &self.insts[inst]) {
                (inst.op, &inst.operands, &inst.results, &inst.unwind).hash(hasher);
            }
            self.definitions(block).for_each(|value| (self.type_of(value), self.values[value].definition).hash(hasher));
        }
        hasher.finish()
    }
}

impl Module {
    /// Finds the first definition that breaks a rule.
    pub fn check(&self) -> Result<(), CheckError> {
        for (&symbol, data) in &self.data {
            self.check_data(symbol, data).map_err(|(_, message)| self.error(symbol, None, message))?;
        }
        let errors = self.functions.par_iter().filter_map(|(&symbol, body)| self.check_function(symbol, body).err());
        errors.find_first(|_| true).map_or(Ok(()), Err)
    }

    /// Checks `function` as the body of `symbol`. It need not be in the module.
    pub fn check_function(&self, symbol: Symbol, function: &Function) -> Result<(), CheckError> {
        let check = || {
            structure::check_graph(function)?;
            let word = self.layout.word_bytes();
            let mut traced = function.slots.values().filter(|slot| slot.traced);
            let are_words = traced.all(|slot| (slot.size, slot.alignment) == (word, word));
            require(are_words, Site::Whole, "a traced slot is not one aligned word")?;
            let fits = |watermark: Watermark| {
                self.symbols.get(watermark.handler).and_then(Declaration::signature)
                    == Some(&Signature::new([self.layout.word()], None))
            };
            let watermark = self.symbols[symbol].attributes.watermark;
            require(watermark.is_none_or(fits), Site::Whole, "its watermark's handler does not take just a word")?;
            types::check(self, symbol, function)?;
            let flow = ControlFlow::new(function);
            structure::check_dominance(function, &flow)?;
            interior::check(self, function, &flow)
        };
        check().map_err(|(site, message)| {
            let origins = origin_names(self);
            let printer = Printer::new(self, &origins);
            let printer = printer.function(symbol, function);
            let instruction = match site {
                Site::Whole => None,
                Site::Inst(inst) => Some(printer.inst(inst)),
                Site::Terminator(block) => Some(printer.terminator(block)),
            };
            self.error(symbol, instruction, message)
        })
    }

    fn error(&self, symbol: Symbol, instruction: Option<String>, message: String) -> CheckError {
        CheckError { symbol: self.symbols[symbol].name.clone(), instruction, message }
    }

    fn check_data(&self, symbol: Symbol, data: &Data) -> Verdict {
        require(self.symbols[symbol].kind == SymbolKind::Data, Site::Whole, "a function is defined as data")?;
        require(data.bytes.len() <= data.size as usize, Site::Whole, "its bytes exceed its size")?;
        require(data.alignment.is_power_of_two(), Site::Whole, "its alignment is not a power of two")?;
        let mut free = 0;
        for pointer in &data.pointers {
            require(u64::from(pointer.offset) >= free, Site::Whole, "its pointers overlap or are out of order")?;
            free = u64::from(pointer.offset) + u64::from(self.layout.word_bytes());
        }
        require(free <= data.size.into(), Site::Whole, "a pointer lies past its end")
    }
}
