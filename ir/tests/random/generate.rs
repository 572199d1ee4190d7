//! Makes random programs in the shapes that a front end for a managed language emits.
//!
//! They end, and have no undefined behaviour. Every object has a length, two fields and some elements.

use cortado_ir::BinaryOp::*;
use cortado_ir::Condition::*;
use cortado_ir::Type::{I32, I64, Ref};
use cortado_ir::{
    Access, Alias, Attributes, BinaryOp, Block, Builder, Condition, Conversion, DataLayout, Module, Op, Order,
    Signature, Storage, Symbol, Terminator, Test, Type, UnaryOp, Value, Variable,
};
use proptest::prelude::RngExt;
use proptest::test_runner::TestRng;

const RUNTIME: &str = "
func @observe(i64)
func @null_pointer() no_return cold
func @out_of_bounds(i32, i32) no_return cold
func @zeroed() -> word
export data @statics size 64 writable {
    i32 5
}
func @new(length: i32) -> ref always_inline {
    address = call @zeroed()
    store.i32 length, address
    object = word_to_ref address
    return object
}";

const OPERATIONS: &[BinaryOp] = &[
    Add,
    Add,
    Subtract,
    Subtract,
    Multiply,
    MultiplyHigh,
    And,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    RotateLeft,
    Divide,
    Remainder,
    DivideUnsigned,
    RemainderUnsigned,
];
const CONDITIONS: &[Condition] =
    &[Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual, Below, BelowOrEqual, Above, AboveOrEqual];
const SMALL: &[i64] = &[0, 0, 1, 1, -1, 2, 3, 4, 7, 8];
pub(crate) const NOTABLE: &[i64] = &[
    -2,
    -7,
    10,
    16,
    24,
    31,
    32,
    63,
    255,
    0xffff,
    0x7fff_fffe,
    0x7fff_ffff,
    -0x8000_0000,
    0xffff_ffff,
    i64::MAX,
    i64::MIN,
];

/// A module whose exported function `main` takes an `i32`, an `i64` and an object.
pub(crate) fn program(random: &mut TestRng, layout: DataLayout) -> Module {
    let mut module = Module::parse(RUNTIME, layout).unwrap();
    let signature = Signature::new([I32, I64, Ref], Some(I32));
    let mut callees = Vec::new();
    for (name, statements) in [("tiny", 1), ("small", 3), ("medium", 5), ("main", 9)] {
        let symbol = module.declare_function(name, signature.clone(), Attributes::default());
        module.symbols[symbol].exported = name == "main";
        let builder = Builder::new(&signature);
        let generator = Generator {
            random,
            module: &module,
            callees: &callees,
            builder,
            variables: Vec::new(),
            handler: None,
            exits: Vec::new(),
        };
        module.functions.insert(symbol, generator.function(statements));
        callees.push(symbol);
    }
    module
}

struct Generator<'a> {
    random: &'a mut TestRng,
    module: &'a Module,
    callees: &'a [Symbol],
    builder: Builder,
    /// The first six may be assigned. The others count the loops around the current statement.
    variables: Vec<(Type, Variable)>,
    handler: Option<Block>,
    /// Where `break` and `continue` lead.
    exits: Vec<Block>,
}

impl Generator<'_> {
    fn below(&mut self, limit: usize) -> usize {
        self.random.random_range(0..limit)
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn symbol(&self, name: &str) -> Symbol {
        self.module.find(name).unwrap()
    }

    fn function(mut self, statements: usize) -> cortado_ir::Function {
        self.builder.check(Test::StackRoom(0), self.symbol("null_pointer"), &[]);
        for (index, ty) in [I32, I64, Ref, I32, I64, Ref].into_iter().enumerate() {
            let variable = self.builder.add_variable(ty);
            self.builder.assign(variable, self.builder.parameter(index % 3));
            self.variables.push((ty, variable));
        }
        (0..statements).for_each(|_| self.statement(3));
        let result = self.integer(I32, 2);
        self.builder.terminate(Terminator::Return(Some(result)));
        self.builder.finish()
    }

    fn body(&mut self, block: Block, depth: u32, next: Block) {
        self.builder.switch_to(block);
        (0..self.below(4)).for_each(|_| self.statement(depth - 1));
        self.builder.jump(next);
        self.builder.switch_to(next);
    }

    fn statement(&mut self, depth: u32) {
        let [first, second, next] = [(); 3].map(|()| self.builder.add_block());
        match self.below(if depth == 0 { 8 } else { 15 }) {
            0..=2 => {
                let index = self.below(6);
                let (ty, variable) = self.variables[index];
                let value = if ty == Ref { self.object(2) } else { self.integer(ty, 3) };
                self.builder.assign(variable, value);
            }
            3..=5 => {
                let value = self.integer(I32, 1);
                let (access, address) = self.place(1);
                self.builder.store(access, value, &address);
            }
            6 => {
                let (object, value) = (self.checked_object(1), self.object(1));
                self.builder.store(Access::new(Storage::Whole(Ref), 8, Alias::Class(0)), value, &[object]);
            }
            7 => {
                let value = self.integer(I64, 3);
                self.builder.call(self.symbol("observe"), &[value], None);
            }
            8 | 9 => {
                let (condition, way_out) = (self.condition(2), self.below(2 * self.exits.len() + 1));
                self.builder.branch(condition, first, second);
                self.body(first, depth, self.exits.get(way_out).copied().unwrap_or(next));
                self.body(second, depth, next);
            }
            10 => {
                let (value, edges) = (self.integer(I32, 1), [first, second, first, next].map(Into::into).into());
                self.builder.terminate(Terminator::Switch { value, keys: vec![-1, 0, 3], edges });
                self.body(first, depth, second);
                self.body(second, depth, next);
            }
            11 => {
                let outer = self.handler.replace(second);
                self.builder.set_handler(self.handler);
                self.builder.jump(first);
                self.body(first, depth, next);
                self.handler = outer;
                self.builder.set_handler(outer);
                self.body(second, depth, next);
            }
            _ => self.counted_loop(depth, [first, second, next]),
        }
    }

    /// The counter moves by a constant towards a bound, perhaps past an overflow. A second count ends long runs.
    fn counted_loop(&mut self, depth: u32, [header, body, exit]: [Block; 3]) {
        let [latch, test] = [(); 2].map(|()| self.builder.add_block());
        let [counter, turns] = [(); 2].map(|()| self.builder.add_variable(I32));
        let (start, limit) = (self.integer(I32, 1), self.builder.constant(I32, 5));
        self.builder.assign(counter, start);
        self.builder.assign(turns, limit);
        // Sometimes there is a second way in, which makes the graph irreducible.
        let skips_test = if self.below(8) == 0 { self.condition(0) } else { self.builder.constant(I32, 0) };
        self.builder.branch(skips_test, body, header);
        self.builder.switch_to(header);
        let (condition, step) = self.pick(&[
            (Less, 1),
            (Less, 1),
            (LessOrEqual, 1),
            (Less, 2),
            (GreaterOrEqual, -1),
            (Greater, -2),
            (Below, 1),
        ]);
        let (index, bound) = (self.builder.read(counter), self.integer(I32, 1));
        let goes_on = self.builder.compare(condition, index, bound);
        self.builder.branch(goes_on, body, exit);
        self.variables.extend([(I32, counter); 3]);
        self.exits.extend([exit, test]);
        self.body(body, depth, test);
        self.exits.truncate(self.exits.len() - 2);
        self.variables.truncate(self.variables.len() - 3);
        let left = self.add_to(turns, -1);
        self.builder.branch(left, latch, exit);
        self.builder.switch_to(latch);
        self.add_to(counter, step);
        self.builder.jump(header);
        self.builder.switch_to(exit);
    }

    fn add_to(&mut self, variable: Variable, step: i64) -> Value {
        let (old, step) = (self.builder.read(variable), self.builder.constant(I32, step));
        let new = self.builder.binary(Add, old, step);
        self.builder.assign(variable, new);
        new
    }

    fn variable(&mut self, ty: Type) -> Value {
        let choices: Vec<Variable> = self.variables.iter().filter(|entry| entry.0 == ty).map(|entry| entry.1).collect();
        let variable = self.pick(&choices);
        self.builder.read(variable)
    }

    fn condition(&mut self, depth: u32) -> Value {
        let ty = self.pick(&[I32, I32, I32, I64, Ref]);
        let [x, y] =
            [depth, depth / 2].map(|depth| if ty == Ref { self.object(depth) } else { self.integer(ty, depth) });
        let condition = self.pick(if ty == Ref { &CONDITIONS[..2] } else { CONDITIONS });
        self.builder.compare(condition, x, y)
    }

    fn integer(&mut self, ty: Type, depth: u32) -> Value {
        match (self.below(if depth == 0 { 5 } else { 20 }), ty) {
            (0..=2, _) => self.variable(ty),
            (3 | 4, _) => {
                let choices = self.pick(&[SMALL, SMALL, NOTABLE]);
                let bits = self.pick(choices);
                self.builder.constant(ty, bits)
            }
            (5..=10, _) => self.binary(ty, depth - 1),
            (11, _) => {
                let (condition, x, y) = (self.condition(depth - 1), self.integer(ty, depth - 1), self.integer(ty, 0));
                self.builder.select(condition, x, y)
            }
            (12, _) => {
                let ops = [UnaryOp::Negate, UnaryOp::LeadingZeros, UnaryOp::SignExtend8, UnaryOp::SignExtend16];
                let (op, x) = (self.pick(&ops[..if ty == I32 { 4 } else { 2 }]), self.integer(ty, depth - 1));
                self.builder.unary(op, x)
            }
            (_, I64) => {
                let (conversion, x) =
                    (self.pick(&[Conversion::SignExtend, Conversion::ZeroExtend]), self.integer(I32, depth));
                self.builder.convert(conversion, I64, x)
            }
            (13, _) => {
                let x = self.integer(I64, depth - 1);
                self.builder.convert(Conversion::Truncate, I32, x)
            }
            (14, _) => self.condition(depth - 1),
            (15, _) if !self.callees.is_empty() => self.call(depth - 1),
            (15 | 16, _) => {
                let object = self.checked_object(depth - 1);
                self.builder.load(length_field(), &[object])
            }
            _ => {
                let (access, address) = self.place(depth - 1);
                self.builder.load(access, &address)
            }
        }
    }

    fn binary(&mut self, ty: Type, depth: u32) -> Value {
        let op = self.pick(OPERATIONS);
        let (x, y) = (self.integer(ty, depth), self.integer(if op.is_shift() { I32 } else { ty }, depth / 2));
        if op.divides_integers() {
            self.builder.check(Test::NotZero, self.symbol("null_pointer"), &[y]);
        }
        self.builder.binary(op, x, y)
    }

    fn call(&mut self, depth: u32) -> Value {
        let (callee, arguments) =
            (self.pick(self.callees), [self.integer(I32, depth), self.integer(I64, 0), self.object(depth)]);
        if self.below(4) > 0 {
            return self.builder.compute(Op::Call(callee), &arguments, I32);
        }
        let address = self.builder.address(self.module.layout.word(), callee);
        self.builder.compute(Op::CallIndirect, &[&[address], &arguments[..]].concat(), I32)
    }

    fn object(&mut self, depth: u32) -> Value {
        match self.below(if depth == 0 { 24 } else { 32 }) {
            0 => self.builder.constant(Ref, 0),
            1..=3 => self.builder.address(Ref, self.symbol("statics")),
            4..=23 => self.variable(Ref),
            24..=26 => {
                let object = self.checked_object(depth - 1);
                self.builder.load(Access::new(Storage::Whole(Ref), 8, Alias::Class(0)), &[object])
            }
            _ => {
                let (size, mask) = (self.integer(I32, 0), self.builder.constant(I32, 7));
                let length = self.builder.binary(And, size, mask);
                let object = self.builder.compute(Op::Allocate(self.symbol("new")), &[length], Ref);
                self.builder.append(Op::AssumeStored(length_field()), &[length, object], &[]);
                object
            }
        }
    }

    fn checked_object(&mut self, depth: u32) -> Value {
        let object = self.object(depth);
        self.builder.check(Test::NotNull, self.symbol("null_pointer"), &[object]);
        object
    }

    /// A field or an element that holds an integer.
    fn place(&mut self, depth: u32) -> (Access, Vec<Value>) {
        let object = self.checked_object(depth);
        let storage = self.pick(&[
            Storage::Whole(I32),
            Storage::Whole(I32),
            Storage::Whole(I32),
            Storage::I8,
            Storage::U8,
            Storage::I16,
        ]);
        if self.below(2) == 0 {
            let (offset, alias) =
                self.pick(&[(16, Alias::Class(1)), (16, Alias::Class(1)), (20, Alias::Class(2)), (20, Alias::Any)]);
            let order = if self.below(16) == 0 { Order::Volatile } else { Order::Plain };
            return (Access::new(storage, offset, alias).ordered(order), vec![object]);
        }
        let (mut index, length) = (self.integer(I32, depth), self.builder.load(length_field(), &[object]));
        self.builder.check(Test::InBounds, self.symbol("out_of_bounds"), &[index, length, index, length]);
        if self.module.layout.word() == I64 {
            index = self.builder.convert(Conversion::ZeroExtend, I64, index);
        }
        (Access::new(storage, 24, Alias::Class(3)).scaled(2), vec![object, index])
    }
}

fn length_field() -> Access {
    Access::new(Storage::Whole(I32), 0, Alias::Constant)
}
