//! Makes random cases: `strategy` draws a `plan`, and the other modules lower it to IR.
//!
//! A generated case ends, does nothing undefined, and reveals neither an address nor the bits of a NaN. The one
//! exception is a run that takes too long, which the interpreter finds and the suite leaves out.

mod control;
mod expression;
mod idiom;
mod lanes;
mod memory;
mod number;
mod plan;
mod routine;
mod scratch;
mod statement;
mod strategy;
mod sweep;

use cortado_ir::{Attributes, DataLayout, Inlining, Module, Op, Signature, Symbol};
use proptest::strategy::{BoxedStrategy, Strategy, ValueTree};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use self::plan::Program;
use self::routine::Lowering;
use crate::{Case, harness};

/// With fewer, a helper and its twin would each be inlined.
const CALLS_FOR_A_TWIN: usize = 4;

thread_local! {
    /// It takes as long to build as many cases do, and threads cannot share it.
    static PLANS: BoxedStrategy<Program> = strategy::program();
}

/// The endless series of cases that a seed stands for. Each is made without those before it.
pub struct Generator {
    strategy: BoxedStrategy<Case>,
    seed: u64,
}

impl Generator {
    /// The series for machines with this layout.
    pub fn new(layout: DataLayout, seed: u64) -> Self {
        let mut interface = harness::interface(layout);
        interface.add_text(include_str!("helpers.cir")).expect("it is well formed");
        Self { strategy: PLANS.with(Clone::clone).prop_map(move |plan| lower(&plan, interface.clone())).boxed(), seed }
    }

    /// The case at `index`.
    pub fn case(&self, index: u32) -> Case {
        self.tree(index).current()
    }

    /// The case at `index`, with its simpler forms.
    pub(crate) fn tree(&self, index: u32) -> impl ValueTree<Value = Case> + use<> {
        let key = [self.seed, index.into(), 0, 0].map(u64::to_le_bytes);
        let random = TestRng::from_seed(RngAlgorithm::ChaCha, key.as_flattened());
        let mut runner = TestRunner::new_with_rng(Config { failure_persistence: None, ..Config::default() }, random);
        self.strategy.new_tree(&mut runner).expect("no strategy rejects anything")
    }
}

fn lower(program: &Program, mut module: Module) -> Case {
    let routines: Vec<_> = program.helpers.iter().chain([&program.main]).collect();
    let declare = |(index, routine): (usize, &&plan::Routine)| {
        let is_main = index == program.helpers.len();
        let name = if is_main { Case::ENTRY.into() } else { format!("helper{index}") };
        let mut attributes = Attributes::default();
        attributes.inlining = if is_main { Inlining::Auto } else { routine.inlining };
        module.declare_function(&name, Signature::new(routine.parameters.clone(), routine.result), attributes)
    };
    let symbols: Vec<_> = routines.iter().enumerate().map(declare).collect();
    memory::define_data(&mut module, &program.memory, &symbols);
    for (index, routine) in routines.into_iter().enumerate() {
        let function = Lowering::routine(&module, &symbols, index, routine);
        module.functions.insert(symbols[index], function);
    }
    symbols[..program.helpers.len()].iter().for_each(|&helper| add_twin(&mut module, helper));
    let arguments = |numbers: &Vec<number::Number>| {
        program.main.parameters.iter().zip(numbers.iter().cycle()).map(|(&ty, number)| number.bits(ty)).collect()
    };
    let mut case = Case { module, runs: program.runs.iter().map(arguments).collect() };
    case.runs.dedup();
    case.drop_unused_symbols();
    case
}

/// Sends every other call of a much-used helper to a copy of it, so that there are equal functions to merge.
fn add_twin(module: &mut Module, helper: Symbol) {
    let insts = module.functions.values().flat_map(|function| function.insts.values());
    if insts.filter(|inst| inst.op == Op::Call(helper)).count() < CALLS_FOR_A_TWIN {
        return;
    }
    let declared = module.symbols[helper].clone();
    let signature = declared.signature().expect("a helper is a function").clone();
    let twin = module.declare_function(&format!("{}_twin", declared.name), signature, declared.attributes);
    module.functions.insert(twin, module.functions[&helper].clone());
    let insts = module.functions.values_mut().flat_map(|function| function.insts.values_mut());
    insts.filter(|inst| inst.op == Op::Call(helper)).step_by(2).for_each(|call| call.op = Op::Call(twin));
}
