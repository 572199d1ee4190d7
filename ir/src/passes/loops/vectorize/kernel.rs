//! Writes a kernel. `docs/ir.md` gives its form, which back ends rely on.

use smallvec::SmallVec;

use crate::{
    Access, Alias, Attributes, BinaryOp, Builder, Condition, Conversion, DataLayout, Edge, Function, Inlining, Module,
    Op, Signature, Storage, Symbol, Terminator, Type, Value,
};

/// What a step reads.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Operand {
    /// The input with this index. For a total, what it has come to.
    Input(usize),
    Step(usize),
    /// An element of the stream with this index.
    Stream(usize),
    /// How many iterations came before this one.
    Iteration,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Step {
    pub(super) op: Op,
    pub(super) operands: SmallVec<[Operand; 3]>,
    pub(super) result: Option<Type>,
}

/// One iteration of a loop, apart from its arrays and its invariants. Equal kernels share a function.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Kernel {
    pub(super) lanes: u8,
    pub(super) streams: usize,
    pub(super) inputs: Vec<Type>,
    pub(super) steps: Vec<Step>,
    /// The inputs that gather a total, each with its value for the next iteration.
    pub(super) totals: Vec<(usize, Operand)>,
    /// The comparison that ends a search, and the outcome with which it does.
    pub(super) exit: Option<(Operand, bool)>,
}

impl Kernel {
    /// A kernel's argument is the address of its cells: the count, a pointer for each stream, and the inputs.
    pub(super) fn offset(cell: usize) -> i32 {
        8 * cell as i32
    }

    pub(super) fn cell_of(&self, input: usize) -> usize {
        1 + self.streams + input
    }

    /// Whether it multiplies a total.
    pub(super) fn hashes(&self) -> bool {
        let mut factors =
            self.steps.iter().filter(|step| step.op == Op::Binary(BinaryOp::Multiply)).flat_map(|step| &step.operands);
        factors.any(|&factor| self.totals.iter().any(|&(total, _)| factor == Operand::Input(total)))
    }

    pub(super) fn define(&self, module: &mut Module) -> Symbol {
        let mut names = (module.symbols.len()..).map(|number| format!("cortado.kernel#{number}"));
        let name = names.find(|name| module.find(name).is_none()).expect("some name is free");
        let signature = Signature::new([module.layout.word()], Some(Type::I32));
        let attributes = Attributes { leaf: true, inlining: Inlining::Never, lanes: self.lanes, ..Default::default() };
        let function = self.to_function(&signature, module.layout);
        let symbol = module.declare_function(&name, signature, attributes);
        module.functions.insert(symbol, function);
        symbol
    }

    fn to_function(&self, signature: &Signature, layout: DataLayout) -> Function {
        let (mut builder, word) = (Builder::new(signature), layout.word());
        let cells = builder.parameter(0);
        let cell = |index, ty| Access::new(Storage::Whole(ty), Self::offset(index), Alias::Any);
        let count = builder.load(cell(0, Type::I32), &[cells]);
        let pointers: Vec<Value> = (1..=self.streams).map(|at| builder.load(cell(at, word), &[cells])).collect();
        let load = |(input, &ty)| builder.load(cell(self.cell_of(input), ty), &[cells]);
        let mut inputs: Vec<Value> = self.inputs.iter().enumerate().map(load).collect();
        let [zero, one] = [0, 1].map(|number| builder.constant(Type::I32, number));
        let [body, done] = [(); 2].map(|()| builder.add_block());
        let firsts = self.totals.iter().map(|&(input, _)| inputs[input]);
        builder.jump(Edge { target: body, arguments: [zero].into_iter().chain(firsts).collect() });

        builder.switch_to(body);
        let iteration = builder.add_parameter(body, Type::I32);
        self.totals.iter().for_each(|&(input, _)| inputs[input] = builder.add_parameter(body, self.inputs[input]));
        let index =
            if word == Type::I64 { builder.convert(Conversion::ZeroExtend, word, iteration) } else { iteration };
        let value = |operand, results: &[Option<Value>]| match operand {
            Operand::Input(input) => inputs[input],
            Operand::Step(step) => results[step].expect("a store is no operand"),
            Operand::Stream(stream) => pointers[stream],
            Operand::Iteration => iteration,
        };
        let mut results = Vec::new();
        for step in &self.steps {
            let mut operands: Vec<Value> = step.operands.iter().map(|&operand| value(operand, &results)).collect();
            operands.extend(matches!(step.op, Op::Load(_) | Op::Store(_)).then_some(index));
            results.push(builder.append(step.op, &operands, step.result.as_slice()).first().copied());
        }
        if let Some((test, outcome)) = self.exit {
            let [found, onward] = [(); 2].map(|()| builder.add_block());
            let [then, otherwise] = if outcome { [found, onward] } else { [onward, found] };
            builder.branch(value(test, &results), then, otherwise);
            builder.switch_to(found);
            builder.terminate(Terminator::Return(Some(iteration)));
            builder.switch_to(onward);
        }
        let next = builder.binary(BinaryOp::Add, iteration, one);
        let has_more = builder.compare(Condition::NotEqual, next, count);
        let totals = || self.totals.iter().map(|&(_, total)| value(total, &results));
        builder.branch(has_more, Edge { target: body, arguments: [next].into_iter().chain(totals()).collect() }, done);

        builder.switch_to(done);
        for (&(input, _), total) in self.totals.iter().zip(totals()) {
            builder.store(cell(self.cell_of(input), self.inputs[input]), total, &[cells]);
        }
        builder.terminate(Terminator::Return(Some(count)));
        builder.finish()
    }
}
