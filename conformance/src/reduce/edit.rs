//! The edits that reduction tries.

use cortado_ir::{Block, Function, Inst, Op, Signature, Symbol, SymbolKind, Terminator, Type, Value};
use rustc_hash::FxHashSet;

use crate::Case;
use crate::audit::Trace;

pub(super) enum Edit {
    /// Drops the other runs.
    KeepRun(usize),
    /// Makes a function the entry, with the arguments that it had last.
    Promote(Symbol),
    /// Removes instructions, and freezes their results.
    Remove(Vec<Inst>),
    /// Makes a block take this edge always.
    TakeEdge(Block, usize),
    DropKey(Block, usize),
    ReturnFrom(Block),
    /// Makes the function give nothing, or return this value as soon as it has it.
    Return(Option<Value>),
    /// Replaces a value by the bits that it had last: as a parameter of the entry, and elsewhere as a constant.
    Freeze(Value),
    Replace(Value, Value),
    /// Drops those of these parameters that are unused.
    DropParameters(Vec<Value>),
}

impl Edit {
    /// Edits the function `symbol`, or gives `None` where the edit makes no sense.
    pub(super) fn apply(self, case: &mut Case, symbol: Symbol, trace: &Trace) -> Option<()> {
        let mut editor = Editor { case, symbol, trace };
        match self {
            Self::KeepRun(run) => editor.case.runs = vec![editor.case.runs.get(run)?.clone()],
            Self::Promote(helper) => editor.promote(helper)?,
            Self::Remove(insts) => editor.remove(&insts)?,
            Self::TakeEdge(block, index) => editor.take_edge(block, index)?,
            Self::DropKey(block, index) => match &mut editor.function().blocks[block].terminator {
                Terminator::Switch { keys, edges, .. } if index < keys.len() => {
                    _ = (keys.remove(index), edges.remove(index))
                }
                _ => return None,
            },
            Self::ReturnFrom(block) => {
                editor.function().unwind_edge(block).is_none().then_some(())?;
                let result = editor.signature().result;
                let value = result.map(|ty| editor.constant(ty, 0));
                editor.function().blocks[block].terminator = Terminator::Return(value);
            }
            Self::Return(value) => editor.give(value)?,
            Self::Freeze(value) => editor.freeze(value)?,
            Self::Replace(old, new) => editor.replace(old, new),
            Self::DropParameters(parameters) => editor.drop_parameters(&parameters),
        }
        Some(())
    }
}

struct Editor<'a> {
    case: &'a mut Case,
    symbol: Symbol,
    trace: &'a Trace,
}

impl Editor<'_> {
    fn function(&mut self) -> &mut Function {
        self.case.module.functions.get_mut(&self.symbol).expect("the edited function is defined")
    }

    fn signature(&mut self) -> &mut Signature {
        match &mut self.case.module.symbols[self.symbol].kind {
            SymbolKind::Function(signature) => signature,
            SymbolKind::Data => unreachable!("the checker has seen that it is a function"),
        }
    }

    fn is_entry(&self) -> bool {
        self.symbol == self.case.main()
    }

    fn calls(&mut self) -> impl Iterator<Item = &mut cortado_ir::InstData> {
        let call = Op::Call(self.symbol);
        let insts = self.case.module.functions.values_mut().flat_map(|function| function.insts.values_mut());
        insts.filter(move |inst| inst.op == call)
    }

    fn promote(&mut self, helper: Symbol) -> Option<()> {
        let module = &mut self.case.module;
        let function = module.functions.get(&helper)?.clone();
        let parameters = function.blocks[function.entry()].parameters.iter();
        self.case.runs =
            vec![parameters.map(|&value| self.trace.get(&(helper, value)).copied().unwrap_or(0)).collect()];
        module.symbols[self.symbol].kind = module.symbols[helper].kind.clone();
        module.functions.insert(self.symbol, function);
        Some(())
    }

    fn remove(&mut self, insts: &[Inst]) -> Option<()> {
        let (function, doomed) = (self.function(), insts.iter().copied().collect::<FxHashSet<_>>());
        let placed = function.placed_insts().filter(|inst| doomed.contains(inst));
        let results: Vec<Value> = placed.flat_map(|inst| function.insts[inst].results.clone()).collect();
        function.blocks.values_mut().for_each(|block| block.insts.retain(|inst| !doomed.contains(inst)));
        let used = uses(function);
        results.into_iter().filter(|result| used.contains(result)).try_for_each(|result| self.freeze(result))
    }

    fn take_edge(&mut self, block: Block, index: usize) -> Option<()> {
        let function = self.function();
        let edge = function.edges(block).nth(index)?.clone();
        if function.unwind_edge(block).is_some() {
            let last = *function.blocks[block].insts.last()?;
            function.insts[last].unwind = None;
            if index > 0 {
                function.blocks[block].insts.pop();
            }
        }
        function.blocks[block].terminator = Terminator::Jump(edge);
        Some(())
    }

    fn give(&mut self, value: Option<Value>) -> Option<()> {
        let Some(value) = value else {
            self.signature().result.take()?;
            self.calls().for_each(|call| call.results.clear());
            self.set_returns(Terminator::Return(None));
            return Some(());
        };
        (self.is_entry() && self.trace.contains_key(&(self.symbol, value))).then_some(())?;
        let ty = self.function().type_of(value);
        self.signature().result = Some(ty);
        self.set_returns(Terminator::Unreachable);
        let function = self.function();
        let (block, position) = function.order.iter().find_map(|&block| {
            let mut insts = function.blocks[block].insts.iter();
            Some((block, insts.position(|&inst| function.insts[inst].results.contains(&value))?))
        })?;
        function.blocks[block].insts.truncate(position + 1);
        function.blocks[block].terminator = Terminator::Return(Some(value));
        Some(())
    }

    fn set_returns(&mut self, terminator: Terminator) {
        let blocks = self.function().blocks.values_mut();
        for block in blocks.filter(|block| matches!(block.terminator, Terminator::Return(_))) {
            block.terminator = terminator.clone();
        }
    }

    fn freeze(&mut self, value: Value) -> Option<()> {
        let ty = Some(self.function().type_of(value)).filter(|&ty| ty != Type::Interior)?;
        let bits = self.trace.get(&(self.symbol, value)).copied().unwrap_or(0);
        let frozen = if self.is_entry() && self.calls().next().is_none() {
            self.signature().parameters.push(ty);
            // Each object gets an identity of its own.
            let scale = |run: &Vec<i64>| if ty == Type::Ref { run.len() as i64 + 1 } else { 1 };
            self.case.runs.iter_mut().for_each(|run| run.push(bits * scale(run)));
            let function = self.function();
            function.add_parameter(function.entry(), ty)
        } else {
            self.constant(ty, if ty == Type::Ref { 0 } else { bits })
        };
        self.replace(value, frozen);
        Some(())
    }

    fn constant(&mut self, ty: Type, bits: i64) -> Value {
        let function = self.function();
        let (inst, entry) = (function.create_inst(Op::Constant(bits), &[], &[ty], None), function.entry());
        function.blocks[entry].insts.insert(0, inst);
        function.insts[inst].results[0]
    }

    fn replace(&mut self, old: Value, new: Value) {
        let function = self.function();
        function.replace_uses(|value| if value == old { new } else { value });
        if let cortado_ir::Definition::Result(inst) = function.values[old].definition
            && function.insts[inst].results.len() == 1
        {
            function.blocks.values_mut().for_each(|block| block.insts.retain(|&other| other != inst));
        }
    }

    fn drop_parameters(&mut self, doomed: &[Value]) {
        let function = self.function();
        let (used, entry) = (uses(function), function.entry());
        let parameters = &mut function.blocks[entry].parameters;
        let kept: Vec<bool> = parameters.iter().map(|value| used.contains(value) || !doomed.contains(value)).collect();
        *parameters = keep(parameters, &kept);
        self.signature().parameters = keep(&self.signature().parameters, &kept);
        self.calls().for_each(|call| call.operands = keep(&call.operands, &kept).into());
        if self.is_entry() {
            self.case.runs.iter_mut().for_each(|run| *run = keep(run, &kept));
        }
    }
}

fn keep<T: Copy>(list: &[T], kept: &[bool]) -> Vec<T> {
    list.iter().zip(kept).filter(|(_, kept)| **kept).map(|(&item, _)| item).collect()
}

fn uses(function: &Function) -> FxHashSet<Value> {
    let by_terminators = function.order.iter().flat_map(|&block| function.blocks[block].terminator.uses());
    function.placed_insts().flat_map(|inst| function.insts[inst].uses()).chain(by_terminators).collect()
}
