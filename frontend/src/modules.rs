//! Compiles a module: code that joins a program, its *base*, after that has been linked.
//!
//! The base's analysis is repeated from its own classes and options. That gives back its heap, its layouts and what each
//! of its functions assumes, so none of those has to be stored. The module is then analysed on top of that.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use cortado_classfile::ClassPath;
use cortado_ir::{Module, Symbol};

use crate::error::{Error, Problem};
use crate::{Options, Program, Sources, translate};

/// A program that was built with [`Part::Modules`](crate::Part::Modules).
pub struct Base {
    /// Where its classes came from.
    pub sources: Sources,
    /// What it was built with.
    pub options: Options,
    /// The [`digest`] of its IR.
    pub digest: u64,
    /// The value of each symbol that its link kept.
    pub addresses: BTreeMap<String, u64>,
}

/// What goes into a module.
#[derive(Default)]
#[non_exhaustive]
pub struct Feature {
    /// What the program knows it by.
    pub name: String,
    /// Its classes and resources.
    pub classes: ClassPath,
    /// Patterns for the classes that it exports, and for the resources that it keeps.
    pub keep: Vec<String>,
    /// The modules that it may use.
    pub dependencies: Vec<Dependency>,
    /// Describes classes and variables for debuggers.
    pub debug_info: bool,
}

/// A module that another may use.
#[derive(Clone)]
pub struct Dependency {
    /// All its classes.
    pub classes: ClassPath,
    /// What its build has given.
    pub offer: Offer,
}

/// What a module has for others. Names are in internal form.
#[derive(Clone, Default)]
pub struct Offer {
    /// The classes that they may name.
    pub exports: BTreeSet<String>,
    /// The classes that it makes instances of and the base does not, each with the keys of the methods that it has.
    pub methods: BTreeMap<String, BTreeSet<u32>>,
}

/// What a loader must be told of a module, besides its IR.
///
/// The IR defines every object and static field as if it were the module's own, so that constants fold.
#[derive(Default)]
#[non_exhaustive]
pub struct Linkage {
    /// The symbols that stand for addresses in the base.
    pub in_base: BTreeMap<Symbol, u64>,
    /// The symbols that other modules may define too. One that the IR does not define must come from those.
    pub items: BTreeMap<Symbol, Item>,
    /// The functions among those that the optimiser has merged, each with the one that stands for it.
    pub twins: BTreeMap<Symbol, Symbol>,
    /// Those that must be there even if the module's code does not use them.
    pub offered: BTreeSet<Symbol>,
    /// The bytes of each datum that may come to refer to the heap.
    pub references: BTreeMap<Symbol, Vec<Range<u32>>>,
    /// Where a datum has an offset in the metadata.
    pub descriptions: BTreeMap<Symbol, u32>,
    /// The methods that calls find by the class of their receiver.
    pub methods: Vec<Method>,
    /// The keys of the classes and resources for which the module is loaded.
    pub directory: BTreeSet<u64>,
    /// A class, by its Java name, of each module that must be loaded first.
    pub needs: Vec<String>,
    /// What the builds of other modules must be told.
    pub offer: Offer,
    /// What reflection reads.
    pub metadata: Vec<u8>,
    /// The addresses that the metadata names by their indices.
    pub targets: Vec<(Symbol, u32)>,
    /// The record of the resources in the metadata.
    pub resources: u32,
    /// The classes that it describes and that another image may bring, each with its record in the metadata.
    pub supplements: Vec<(Symbol, u32)>,
    /// The names of its lists of providers, each with the classes in it, one to a line.
    pub services: BTreeMap<String, String>,
    /// Its proxy classes.
    pub proxies: Vec<Symbol>,
}

/// Something that all modules share.
#[derive(Clone, Copy, Debug)]
pub struct Item {
    /// What they know it by.
    pub key: u64,
    /// Modules that disagree on this cannot be loaded together.
    pub version: u32,
}

/// What a virtual call runs on instances of a class.
#[derive(Clone, Copy, Debug)]
pub struct Method {
    /// Its name and descriptor, as a number whose low four bits are zero.
    pub key: u32,
    /// Whether it serves only this module's calls on the base's classes, and subclasses inherit it.
    pub is_private: bool,
    /// The class.
    pub class: Symbol,
    /// The function.
    pub code: Symbol,
}

impl Linkage {
    /// The IR's name for the first byte of the module's ROM.
    pub const IMAGE: &str = "cortado.module_image";
    /// The datum of a base that its identity and its CPU are written to, as three 32-bit numbers.
    pub const IDENTITY: &str = "cortado_base";
}

impl Base {
    /// A module for this base, what its loader needs, and warnings about it.
    pub fn translate(self, feature: &Feature) -> Result<(Module, Linkage, Vec<String>), Error> {
        let reach = Program::analyze(self.sources, self.options)?.reach;
        let (module, placement) = translate::translate_base(&reach)?;
        if digest(&module) != self.digest {
            return Err(Problem::new("the base was built by another version of Cortado, or with another JDK")
                .help("build the module with the same ones, or build the base again")
                .into());
        }
        let reach = reach.extend(placement.resolve(&module, self.addresses), feature)?;
        if reach.options_for_imports().is_some() {
            return Err(no_c());
        }
        let (module, linkage) = translate::translate_feature(&reach)?;
        let lacks = reach.extension().into_iter().flat_map(|extension| extension.warnings.iter().cloned());
        Ok((module, linkage, lacks.chain(reach.warnings()).collect()))
    }
}

pub(crate) fn no_c() -> Error {
    Problem::new("neither a module nor its base can call C").into()
}

/// A number that tells whether two translations of a program are the same. Debug information does not count.
pub fn digest(module: &Module) -> u64 {
    let mut sum = 0_u64;
    let mut add = |number: u64| sum = (sum ^ number).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
    for (&symbol, function) in &module.functions {
        module.symbols[symbol].name.bytes().for_each(|byte| add(byte.into()));
        for inst in function.placed_insts().map(|inst| &function.insts[inst]) {
            add(inst.results.first().and_then(|&value| function.constant(value)).unwrap_or(0).cast_unsigned());
            add(inst.op.symbol().map_or(0, |symbol| symbol.as_u32().into()));
        }
    }
    for (&symbol, data) in &module.data {
        module.symbols[symbol].name.bytes().chain(data.bytes.iter().copied()).for_each(|byte| add(byte.into()));
        data.pointers.iter().for_each(|pointer| add(pointer.target.as_u32().into()));
    }
    sum
}
