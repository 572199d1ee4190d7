//! Turns each switch into a binary search whose leaves are comparisons and jump tables.
//!
//! A `Switch` that remains stands for a jump table. It has no keys, its value is an index that is
//! known to be in range, and [`Tables`] says which of its edges each index takes.

use cortado_ir::{BinaryOp, Block, Condition, Edge, Function, Op, Position, Storage, Terminator, Type, UnaryOp, Value};
use rustc_hash::FxHashMap;

/// For each block that ends in a jump table, the edge of each entry.
pub(super) type Tables = FxHashMap<Block, Vec<usize>>;

/// Up to this many cases are tested one after another.
const LONGEST_CHAIN: usize = 3;
/// Fewer cases than this are found sooner by comparing than by an indirect jump.
const SMALLEST_TABLE: usize = 5;
/// With this many cases, a switch on a byte is worth an entry for each value, which spares the test of its range.
const SMALLEST_FULL_TABLE: usize = 8;

pub(super) fn lower(function: &mut Function, for_size: bool) -> Tables {
    let mut tables = Tables::default();
    for block in function.order.clone() {
        let data = &mut function.blocks[block];
        let Terminator::Switch { value, keys, edges } = &mut data.terminator else { continue };
        let (value, position, cold) = (*value, data.position, data.cold);
        let (keys, edges) = (std::mem::take(keys), std::mem::take(edges));

        // Cases with equal edges share one block, so that its moves are not repeated.
        let mut shared: FxHashMap<Edge, Block> = FxHashMap::default();
        let mut search = Search { function, tables: &mut tables, value, position, cold, default: block, for_size };
        let mut targets = Vec::with_capacity(edges.len());
        for edge in edges {
            targets.push(*shared.entry(edge).or_insert_with_key(|edge| search.block_that_takes(edge.clone())));
        }
        search.default = targets[keys.len()];

        let mut arms: Vec<(i64, Block)> = keys.into_iter().map(i64::from).zip(targets).collect();
        arms.retain(|arm| arm.1 != search.default);
        let byte = search.byte().filter(|_| !for_size && !cold && arms.len() >= SMALLEST_FULL_TABLE);
        if let Some(storage) = byte {
            arms.retain(|&(key, _)| storage.extend(key) == key);
            arms.iter_mut().for_each(|arm| arm.0 &= 0xff);
            arms.sort_unstable();
        }
        let mut cases: Vec<Case> = Vec::new();
        for (key, target) in arms {
            match cases.last_mut() {
                Some(last) if last.high + 1 == key && last.target == target => last.high = key,
                _ => cases.push(Case { low: key, high: key, target }),
            }
        }
        let Some(storage) = byte else {
            search.find(block, &cases, i32::MIN.into(), i32::MAX.into());
            continue;
        };
        let index =
            if storage == Storage::I8 { search.compute(block, Op::Binary(BinaryOp::And), value, 0xff) } else { value };
        let last = cases.last().map_or(-1, |case| case.high);
        cases.push(Case { low: last + 1, high: 0xff, target: search.default });
        search.jump_table(block, index, &cases, 0);
    }
    tables
}

/// Consecutive keys with one target.
struct Case {
    low: i64,
    high: i64,
    target: Block,
}

struct Search<'a> {
    function: &'a mut Function,
    tables: &'a mut Tables,
    value: Value,
    position: Option<Position>,
    cold: bool,
    default: Block,
    for_size: bool,
}

impl Search<'_> {
    /// The kind of byte that the value is, if it is one.
    fn byte(&self) -> Option<Storage> {
        let inst = self.function.defining_inst(self.value)?;
        match inst.op {
            Op::Load(access) => Some(access.storage).filter(|storage| matches!(storage, Storage::I8 | Storage::U8)),
            Op::Unary(UnaryOp::SignExtend8) => Some(Storage::I8),
            Op::Binary(BinaryOp::And) => {
                (self.function.constant(inst.operands[1]) == Some(0xff)).then_some(Storage::U8)
            }
            _ => None,
        }
    }

    /// Ends `block` with a choice among `cases`, for a value in `least..=most`.
    fn find(&mut self, block: Block, cases: &[Case], least: i64, most: i64) {
        let (Some(first), Some(last)) = (cases.first(), cases.last()) else {
            return self.jump(block, self.default);
        };
        let entries_per_case = if self.for_size { 3 } else { 8 };
        if cases.len() >= SMALLEST_TABLE && last.high - first.low < entries_per_case * cases.len() as i64 {
            // Two more entries cost less than a subtraction.
            let low = if (0..=2).contains(&first.low) { 0 } else { first.low };
            let index = self.above(block, low);
            let mut table = block;
            if least < low || most > last.high {
                table = self.add_block();
                self.branch(block, (Condition::BelowOrEqual, index, last.high - low), [table, self.default]);
            }
            self.jump_table(table, index, cases, low);
        } else if cases.len() > LONGEST_CHAIN {
            let (lower, upper) = cases.split_at(cases.len() / 2);
            let halves = [self.add_block(), self.add_block()];
            self.branch(block, (Condition::Less, self.value, upper[0].low), halves);
            self.find(halves[0], lower, least, upper[0].low - 1);
            self.find(halves[1], upper, upper[0].low, most);
        } else if (first.low, first.high) == (least, most) {
            self.jump(block, first.target);
        } else {
            let rest = self.add_block();
            let miss = if first.low == first.high {
                (Condition::NotEqual, self.value, first.low)
            } else {
                (Condition::Above, self.above(block, first.low), first.high - first.low)
            };
            self.branch(block, miss, [rest, first.target]);
            self.find(rest, &cases[1..], if first.low == least { first.high + 1 } else { least }, most);
        }
    }

    fn jump_table(&mut self, block: Block, index: Value, cases: &[Case], low: i64) {
        let mut edges: Vec<Edge> = Vec::new();
        let mut known: FxHashMap<Block, usize> = FxHashMap::default();
        let mut entries = Vec::new();
        for case in cases {
            for (target, end) in [(self.default, case.low), (case.target, case.high + 1)] {
                let length = (end - low) as usize;
                if length > entries.len() {
                    let edge = *known.entry(target).or_insert_with(|| {
                        edges.push(target.into());
                        edges.len() - 1
                    });
                    entries.resize(length, edge);
                }
            }
        }
        self.function.blocks[block].terminator = Terminator::Switch { value: index, keys: Vec::new(), edges };
        self.tables.insert(block, entries);
    }

    /// How far the value is above `low`.
    fn above(&mut self, block: Block, low: i64) -> Value {
        if low == 0 { self.value } else { self.compute(block, Op::Binary(BinaryOp::Add), self.value, -low) }
    }

    fn branch(&mut self, block: Block, (condition, x, y): (Condition, Value, i64), targets: [Block; 2]) {
        let condition = self.compute(block, Op::Compare(condition), x, y);
        self.function.blocks[block].terminator = Terminator::Branch { condition, edges: targets.map(Edge::from) };
    }

    fn jump(&mut self, block: Block, edge: impl Into<Edge>) {
        self.function.blocks[block].terminator = Terminator::Jump(edge.into());
    }

    fn compute(&mut self, block: Block, op: Op, x: Value, y: i64) -> Value {
        let mut append = |op, operands: &[Value]| {
            let inst = self.function.create_inst(op, operands, &[Type::I32], self.position);
            self.function.blocks[block].insts.push(inst);
            self.function.insts[inst].results[0]
        };
        let y = append(Op::Constant(i64::from(y as i32)), &[]);
        append(op, &[x, y])
    }

    fn block_that_takes(&mut self, edge: Edge) -> Block {
        let block = self.add_block();
        self.jump(block, edge);
        block
    }

    fn add_block(&mut self) -> Block {
        let block = self.function.add_block();
        let data = &mut self.function.blocks[block];
        (data.position, data.cold) = (self.position, self.cold);
        block
    }
}
