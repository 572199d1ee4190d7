//! Makes sure that a case has one right behaviour.
//!
//! The interpreter gives an answer for some programs that the IR leaves open: those that reveal an address or the bits
//! of a NaN, read a slot before writing it, or break the promise of an alias class. The generator avoids all that, but
//! an edit may not. So the case is run with probes in it, twice, at different addresses.

use std::ops::Range;

use cortado_ir::{
    Access, Alias, Attributes, Conversion, DataLayout, Fault, Function, Inst, Op, PairOp, Signature, Storage, Symbol,
    Type, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Case;
use crate::event::is_nan;
use crate::reference::{self, Expectation};

/// The bits that each value had last, unless they depend on an address. A reference is 1, or 0 for null.
pub(crate) type Trace = FxHashMap<(Symbol, Value), i64>;

/// What a call of the probe function is for. Its first argument is the index of one of these.
#[derive(Clone, Copy)]
enum Probe {
    /// `[value]`, which has just been defined.
    Definition(Symbol, Value, Type),
    /// `[value]`, whose bits are about to be seen.
    Exposure(Type),
    /// `[base]` or `[base, index]`.
    Access { access: Access, reads: bool },
    /// `[address]` of a new slot of this size.
    Slot(u32),
}

/// What the case must do and what its values are, or why it has no one right behaviour.
pub(crate) fn audit(case: &Case) -> Result<(Expectation, Trace), String> {
    let mut probed = case.clone();
    let callee = probed.module.declare_function("a probe", Signature::default(), Attributes::default());
    let mut probes = Vec::new();
    for (&symbol, function) in &mut probed.module.functions {
        Prober { function, symbol, callee, probes: &mut probes }.insert_all(case.module.layout);
    }
    let [first, second] = [0, 0x12_3458].map(|padding| {
        let mut watcher = Watcher::default();
        let mut hook =
            |operands: &[i64]| watcher.observe(probes[operands[0] as usize], &operands[1..], case.module.layout);
        let outcome = reference::interpret(&probed, padding, &mut hook);
        outcome.map(|events| (events, watcher.trace)).map_err(|(run, reason)| format!("run {}: {reason}", run + 1))
    });
    let ((expectation, mut trace), second) = (first?, second?);
    if expectation != second.0 {
        return Err("it depends on an address".into());
    }
    trace.retain(|value, bits| second.1.get(value) == Some(bits));
    Ok((expectation, trace))
}

struct Prober<'a> {
    function: &'a mut Function,
    symbol: Symbol,
    callee: Symbol,
    probes: &'a mut Vec<Probe>,
}

impl Prober<'_> {
    fn insert_all(&mut self, layout: DataLayout) {
        for block in self.function.order.clone() {
            let mut insts = Vec::new();
            if block == self.function.entry() {
                for (slot, data) in self.function.slots.clone() {
                    let address = self.function.create_inst(Op::SlotAddress(slot), &[], &[layout.word()], None);
                    insts.push(address);
                    self.add(&mut insts, Probe::Slot(data.size), &self.function.insts[address].results.clone());
                }
            }
            self.trace(&mut insts, &self.function.blocks[block].parameters.clone());
            for inst in std::mem::take(&mut self.function.blocks[block].insts) {
                let data = self.function.insts[inst].clone();
                if let Op::Store(_) | Op::Convert(Conversion::Bitcast) | Op::Pair(PairOp::Split) = data.op {
                    self.add(&mut insts, Probe::Exposure(self.function.type_of(data.operands[0])), &data.operands[..1]);
                }
                if let Op::Load(access) | Op::Store(access) = data.op {
                    let reads = !data.results.is_empty();
                    self.add(&mut insts, Probe::Access { access, reads }, &data.operands[usize::from(!reads)..]);
                }
                if data.op == Op::CompareAndSwap {
                    let access = Access::new(Storage::Whole(self.function.type_of(data.results[0])), 0, Alias::Any);
                    self.add(&mut insts, Probe::Access { access, reads: true }, &data.operands[..1]);
                }
                insts.push(inst);
                // The interpreter's stack is always in the same place.
                if data.unwind.is_none() && data.op != Op::StackPointer {
                    self.trace(&mut insts, &data.results);
                }
            }
            self.function.blocks[block].insts = insts;
        }
    }

    fn trace(&mut self, insts: &mut Vec<Inst>, values: &[Value]) {
        for &value in values {
            self.add(insts, Probe::Definition(self.symbol, value, self.function.type_of(value)), &[value]);
        }
    }

    fn add(&mut self, insts: &mut Vec<Inst>, probe: Probe, operands: &[Value]) {
        let index = self.function.create_inst(Op::Constant(self.probes.len() as i64), &[], &[Type::I32], None);
        let operands = [&self.function.insts[index].results[..], operands].concat();
        insts.extend([index, self.function.create_inst(Op::Call(self.callee), &operands, &[], None)]);
        self.probes.push(probe);
    }
}

#[derive(Default)]
struct Watcher {
    trace: Trace,
    /// The alias class that each byte has been accessed with.
    classes: FxHashMap<i64, Alias>,
    /// The interpreter never uses an address for a second slot.
    slots: Vec<Range<i64>>,
    written: FxHashSet<i64>,
}

impl Watcher {
    fn observe(&mut self, probe: Probe, operands: &[i64], layout: DataLayout) -> Result<(), Fault> {
        match probe {
            Probe::Definition(function, value, ty) => {
                self.trace
                    .insert((function, value), if ty == Type::Ref { (operands[0] != 0).into() } else { operands[0] });
            }
            Probe::Exposure(ty) if is_nan(ty, operands[0]) => {
                return Err(Fault::Undefined("the bits of a NaN are seen"));
            }
            Probe::Exposure(_) => {}
            Probe::Access { access, reads } => {
                let index = operands.get(1).map_or(0, |index| index << access.scale);
                let start = layout.word().wrap(operands[0].wrapping_add(index).wrapping_add(access.offset.into()));
                self.touch(start..start.saturating_add(access.storage.bytes(layout).into()), access.alias, reads)?;
            }
            Probe::Slot(size) => self.slots.push(operands[0]..operands[0] + i64::from(size)),
        }
        Ok(())
    }

    fn touch(&mut self, bytes: Range<i64>, alias: Alias, reads: bool) -> Result<(), Fault> {
        if alias != Alias::Any && bytes.clone().any(|byte| *self.classes.entry(byte).or_insert(alias) != alias) {
            return Err(Fault::Undefined("two alias classes overlap"));
        }
        if self.slots.iter().any(|slot| slot.contains(&bytes.start)) {
            if reads && bytes.clone().any(|byte| !self.written.contains(&byte)) {
                return Err(Fault::Undefined("a slot is read before it is written"));
            }
            self.written.extend(bytes);
        }
        Ok(())
    }
}
