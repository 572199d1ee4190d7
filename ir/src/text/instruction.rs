//! Parses one instruction: `results = operation operands unwind edge at position`.

use super::body::{BodyParser, Operand, Typing};
use super::keywords::{Keyword, names_its_type};
use super::lexer::{Result, Token};
use crate::{
    Access, Alias, Block, Conversion, Definition, Op, Order, PairOp, Signature, Symbol, SymbolKind, Test, Type, Values,
};

/// The parts of an instruction that come after the name of its operation.
struct Parts {
    block: Block,
    operands: Values,
    results: Vec<Typing>,
}

impl<'a> BodyParser<'a, '_> {
    pub(super) fn instruction(&mut self, block: Block) -> Result<()> {
        let tokens = &mut self.parser.tokens;
        let start = tokens.place;
        let mut names = Vec::new();
        if tokens.rest_of_line().any(|token| *token == Token::Mark('=')) {
            while names.is_empty() || tokens.eat(',') {
                names.push((tokens.place, tokens.name()?));
            }
            tokens.expect('=')?;
        }
        if self.function.unwind_edge(block).is_some() {
            return tokens.error_at(start, "only a jump may follow an instruction that has an exception edge");
        }
        let mut parts = Parts { block, operands: Values::new(), results: Vec::new() };
        let op = self.operation(&mut parts)?;
        if names.len() != parts.results.len() {
            return self.parser.tokens.error_at(start, format!("this operation has {} result(s)", parts.results.len()));
        }
        let unwind = self.parser.tokens.eat_word("unwind").then(|| self.edge(block)).transpose()?;
        self.position = self.position()?;
        let inst = self.function.create_inst(op, &parts.operands, &[], None);
        self.function.insts[inst].unwind = unwind.map(Box::new);
        self.function.blocks[block].insts.push(inst);
        for ((place, name), typing) in names.into_iter().zip(parts.results) {
            let result = self.define(name, place, Definition::Result(inst), typing)?;
            self.function.insts[inst].results.push(result);
        }
        Ok(())
    }

    fn operation(&mut self, parts: &mut Parts) -> Result<Op> {
        let word = self.parser.module.layout.word();
        let place = self.parser.tokens.place;
        Ok(match self.parser.tokens.word(Op::KIND)? {
            "const" => {
                self.written_result(parts)?;
                let number = self.number()?;
                self.numbers.push((self.function.insts.next_key(), number));
                Op::Constant(0)
            }
            "address" => {
                self.written_result(parts)?;
                Op::Address { symbol: self.parser.symbol()?, offset: self.parser.tokens.offset()? }
            }
            "slot_address" => {
                parts.results.push(Typing::Is(word));
                Op::SlotAddress(self.parser.tokens.take("a slot", |token| match token {
                    Token::Word(name) => self.slots.get(name).copied(),
                    _ => None,
                })?)
            }
            "compare" => self.parser.tokens.keyword().and_then(|is| self.plain(Op::Compare(is), parts))?,
            "pair_compare" => {
                self.parser.tokens.keyword().and_then(|is| self.plain(Op::Pair(PairOp::Compare(is)), parts))?
            }
            "load" => Op::Load(self.access(parts, false)?),
            "store" => {
                let access = self.access(parts, true)?;
                if self.parser.tokens.eat_word("first") {
                    Op::Store(access.preceded_by(self.parser.symbol()?))
                } else {
                    let barrier = self.parser.tokens.eat_word("then").then(|| self.parser.symbol()).transpose()?;
                    Op::Store(access.followed_by(barrier))
                }
            }
            "poll" => {
                let limit = self.parser.tokens.integer()?;
                self.parser.tokens.expect_word("else")?;
                Op::Poll { limit, handler: self.call(parts)? }
            }
            "assume_stored" => Op::AssumeStored(self.access(parts, true)?),
            "fence" => Op::Fence(self.parser.tokens.keyword()?),
            "load_context" => {
                parts.results.push(Typing::Is(word));
                Op::LoadContext(self.parser.tokens.integer()?)
            }
            "store_context" => {
                self.push_operand(parts, word)?;
                self.parser.tokens.expect(',')?;
                Op::StoreContext(self.parser.tokens.integer()?)
            }
            "assume" => Op::Assume(self.test(parts)?),
            "check" => {
                let test = self.test(parts)?;
                self.parser.tokens.expect_word("else")?;
                let failure = self.call(parts)?;
                parts.results.clear();
                Op::Check { test, failure }
            }
            "call" => Op::Call(self.call(parts)?),
            "allocate" => Op::Allocate(self.call(parts)?),
            "call_indirect" => {
                if *self.parser.tokens.peek() == Token::Mark('.') {
                    self.written_result(parts)?;
                }
                self.push_operand(parts, word)?;
                self.arguments(parts, &[])?;
                Op::CallIndirect
            }
            name => match Op::from_word(name) {
                Some(op) => self.plain(op, parts)?,
                None => return self.parser.tokens.error_at(place, format!("there is no operation `{name}`")),
            },
        })
    }

    fn written_result(&mut self, parts: &mut Parts) -> Result<()> {
        self.parser.tokens.expect('.')?;
        parts.results.push(Typing::Is(self.parser.ty()?));
        Ok(())
    }

    fn push_operand(&mut self, parts: &mut Parts, ty: Type) -> Result<()> {
        parts.operands.push(self.value_of_type(parts.block, ty)?);
        Ok(())
    }

    /// An operation whose operands are a list.
    fn plain(&mut self, op: Op, parts: &mut Parts) -> Result<Op> {
        if names_its_type(op) {
            self.written_result(parts)?;
        }
        let (operand_types, result_types) = shape(op, self.parser.module.layout.word());
        let mut operands = Vec::new();
        for index in 0..operand_types.len() {
            if index > 0 {
                self.parser.tokens.expect(',')?;
            }
            operands.push(self.operand()?);
        }
        let free = operands.iter().zip(&operand_types).filter(|(_, ty)| ty.is_none());
        let mut common = free.into_iter().find_map(|(operand, _)| match *operand {
            Operand::Value(value) => Some(Typing::Like(value)),
            Operand::Literal(_, written) => written.map(Typing::Is),
        });
        for (operand, ty) in operands.into_iter().zip(operand_types) {
            let value = self.value(parts.block, operand, ty.map(Typing::Is).or(common));
            common = common.or(ty.is_none().then_some(Typing::Like(value)));
            parts.operands.push(value);
        }
        parts.results.extend(result_types.into_iter().filter_map(|ty| ty.map(Typing::Is).or(common)));
        Ok(op)
    }

    /// `.i32 value, base+index*4+8 class 3 volatile`.
    fn access(&mut self, parts: &mut Parts, has_value: bool) -> Result<Access> {
        let word = self.parser.module.layout.word();
        self.parser.tokens.expect('.')?;
        let mut access = Access::new(self.parser.storage()?, 0, Alias::Any);
        if has_value {
            self.push_operand(parts, access.storage.value_type())?;
            self.parser.tokens.expect(',')?;
        } else {
            parts.results.push(Typing::Is(access.storage.value_type()));
        }
        self.push_operand(parts, word)?;
        if self.at_index() {
            self.parser.tokens.advance();
            self.push_operand(parts, word)?;
            if self.parser.tokens.eat('*') {
                access.scale = self.parser.tokens.take("1, 2, 4 or 8", |token| {
                    (0..)
                        .zip(["1", "2", "4", "8"])
                        .find(|&(_, factor)| *token == Token::Number(factor))
                        .map(|found| found.0)
                })?;
            }
        }
        let tokens = &mut self.parser.tokens;
        access.offset = tokens.offset()?;
        if tokens.eat_word("constant") {
            access.alias = Alias::Constant;
        } else if tokens.eat_word("class") {
            access.alias = Alias::Class(tokens.integer()?);
        }
        Ok(if tokens.eat_word("volatile") { access.ordered(Order::Volatile) } else { access })
    }

    /// After a base, a `+` starts the index unless a bare number follows it.
    fn at_index(&self) -> bool {
        let mut ahead = self.parser.tokens.rest_of_line();
        ahead.next() == Some(&Token::Mark('+'))
            && (!matches!(ahead.next(), Some(Token::Number(_))) || ahead.next() == Some(&Token::Mark('*')))
    }

    fn test(&mut self, parts: &mut Parts) -> Result<Test> {
        let tokens = &mut self.parser.tokens;
        if tokens.eat_word("not_null") {
            self.push_operand(parts, Type::Ref).map(|()| Test::NotNull)
        } else if tokens.eat_word("not_zero") {
            self.push_operand(parts, Type::I32).map(|()| Test::NotZero)
        } else if tokens.eat_word("in_bounds") {
            self.push_operand(parts, Type::I32)?;
            self.parser.tokens.expect(',')?;
            self.push_operand(parts, Type::I32).map(|()| Test::InBounds)
        } else if tokens.eat_word("stack_room") {
            tokens.integer().map(Test::StackRoom)
        } else {
            tokens.expected("`not_null`, `not_zero`, `in_bounds` or `stack_room`")
        }
    }

    fn call(&mut self, parts: &mut Parts) -> Result<Symbol> {
        let place = self.parser.tokens.place;
        let callee = self.parser.symbol()?;
        let SymbolKind::Function(Signature { parameters, result }) = self.parser.module.symbols[callee].kind.clone()
        else {
            return self.parser.tokens.error_at(place, "this is not a function");
        };
        self.arguments(parts, &parameters)?;
        parts.results.extend(result.map(Typing::Is));
        Ok(callee)
    }

    fn arguments(&mut self, parts: &mut Parts, types: &[Type]) -> Result<()> {
        self.parser.tokens.expect('(')?;
        let mut count = 0;
        while self.parser.list_goes_on(count)? {
            let operand = self.operand()?;
            parts.operands.push(self.value(parts.block, operand, types.get(count).copied().map(Typing::Is)));
            count += 1;
        }
        Ok(())
    }
}

/// The types of a plain operation's operands and unwritten results. Those given as `None` share one type.
fn shape(op: Op, word: Type) -> (Vec<Option<Type>>, Vec<Option<Type>>) {
    let [int, long, reference, word] = [Type::I32, Type::I64, Type::Ref, word].map(Some);
    match op {
        Op::Unary(_) => (vec![None], vec![None]),
        Op::Binary(op) if op.is_shift() => (vec![None, int], vec![None]),
        Op::Binary(_) => (vec![None, None], vec![None]),
        Op::Compare(_) => (vec![None, None], vec![int]),
        Op::Select => (vec![int, None, None], vec![None]),
        Op::Convert(Conversion::SignExtend | Conversion::ZeroExtend) => (vec![int], vec![long]),
        Op::Convert(Conversion::Truncate) => (vec![long], vec![int]),
        Op::Convert(_) => (vec![None], vec![]),
        Op::Pair(PairOp::Split) => (vec![long], vec![int; 2]),
        Op::Pair(PairOp::Join) => (vec![int; 2], vec![]),
        Op::Pair(PairOp::Add | PairOp::Subtract) => (vec![int; 4], vec![int; 2]),
        Op::Pair(PairOp::Compare(_)) => (vec![int; 4], vec![int]),
        Op::Interior => (vec![reference, word], vec![Some(Type::Interior)]),
        Op::RefToWord => (vec![reference], vec![word]),
        Op::WordToRef => (vec![word], vec![reference]),
        Op::CompareAndSwap => (vec![word, None, None], vec![None]),
        Op::SetContext => (vec![word], vec![]),
        Op::StackPointer => (vec![], vec![word]),
        _ => unreachable!("{op:?} has a syntax of its own"),
    }
}
