//! Parses a function's blocks, terminators and operands.
//!
//! A value may be used above its definition, and a literal takes its type from what it is used
//! with. So each value first gets a rule for its type, and the rules are followed at the end.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;

use super::keywords::is_anonymous;
use super::lexer::{Name, Place, Result, Token, parse_magnitude};
use super::parse::Parser;
use crate::{
    Block, BlockData, Definition, Edge, Function, Inst, Op, Position, Slot, SlotData, Symbol, Terminator, Type, Value,
    ValueData,
};

/// How the type of a value is found.
#[derive(Clone, Copy)]
pub(super) enum Typing {
    Is(Type),
    Like(Value),
    LikeParameter(Block, usize),
}

/// An operand as it is written.
#[derive(Clone, Copy)]
pub(super) enum Operand<'a> {
    Value(Value),
    Literal(Literal<'a>, Option<Type>),
}

#[derive(Clone, Copy)]
pub(super) enum Literal<'a> {
    Number(Number<'a>),
    Address(Symbol),
}

#[derive(Clone, Copy)]
pub(super) struct Number<'a> {
    negative: bool,
    digits: &'a str,
    place: Place,
}

pub(super) struct BodyParser<'a, 'p> {
    pub(super) parser: &'p mut Parser<'a>,
    pub(super) function: Function,
    result: Option<Type>,
    /// The block that has no terminator yet.
    open: Option<Block>,
    /// The position written at the end of the current line.
    pub(super) position: Option<Position>,
    values: FxHashMap<Name<'a>, Value>,
    /// Where each value is first mentioned, and its rule once it is defined.
    typings: SecondaryMap<Value, (Place, Option<Typing>)>,
    blocks: FxHashMap<&'a str, Block>,
    first_mentions: SecondaryMap<Block, Place>,
    defined_blocks: EntitySet<Block>,
    pub(super) slots: FxHashMap<&'a str, Slot>,
    /// Constants whose bits depend on their type.
    pub(super) numbers: Vec<(Inst, Number<'a>)>,
}

impl<'a, 'p> BodyParser<'a, 'p> {
    pub(super) fn new(parser: &'p mut Parser<'a>, result: Option<Type>) -> Self {
        Self {
            parser,
            function: Function::default(),
            result,
            open: None,
            position: None,
            values: FxHashMap::default(),
            typings: SecondaryMap::new(),
            blocks: FxHashMap::default(),
            first_mentions: SecondaryMap::new(),
            defined_blocks: EntitySet::new(),
            slots: FxHashMap::default(),
            numbers: Vec::new(),
        }
    }

    /// Reads from `{` to `}`. The entry block needs no label if the header names its `parameters`.
    pub(super) fn parse(mut self, parameters: Vec<(Name<'a>, Type)>) -> Result<Function> {
        self.parser.tokens.expect('{')?;
        self.parser.tokens.end_line()?;
        while self.parser.tokens.eat_word("slot") {
            self.slot()?;
        }
        if !parameters.is_empty() || !self.at_label() {
            let entry = self.function.add_block();
            self.open_block(entry, parameters)?;
        }
        while self.open.is_some() || !self.parser.tokens.eat('}') {
            match (self.open, self.at_label()) {
                (None, true) => self.label()?,
                (None, false) => return self.parser.tokens.expected("a label or `}`"),
                (Some(block), false) if *self.parser.tokens.peek() != Token::Mark('}') => self.statement(block)?,
                (Some(_), _) => return self.parser.tokens.expected("a terminator"),
            }
            self.parser.tokens.end_line()?;
        }
        self.finish()
    }

    fn at_label(&self) -> bool {
        self.parser.tokens.rest_of_line().last() == Some(&Token::Mark(':'))
    }

    fn slot(&mut self) -> Result<()> {
        let tokens = &mut self.parser.tokens;
        let place = tokens.place;
        let name = tokens.word("a name for the slot")?;
        tokens.expect_word("size")?;
        let size = tokens.integer()?;
        tokens.expect_word("align")?;
        let alignment = tokens.integer()?;
        let slot = self.function.slots.push(SlotData { size, alignment, traced: tokens.eat_word("traced") });
        match self.slots.insert(name, slot) {
            Some(_) => tokens.error_at(place, "this slot is defined twice"),
            None => tokens.end_line(),
        }
    }

    fn label(&mut self) -> Result<()> {
        let place = self.parser.tokens.place;
        let block = self.block()?;
        if self.defined_blocks.contains(block) {
            return self.parser.tokens.error_at(place, "this block is defined twice");
        }
        let mut parameters = Vec::new();
        if self.parser.tokens.eat('(') {
            while self.parser.list_goes_on(parameters.len())? {
                parameters.push(self.parser.parameter()?);
            }
        }
        self.function.order.push(block);
        self.function.blocks[block].cold = self.parser.tokens.eat_word("cold");
        self.open_block(block, parameters)?;
        self.parser.tokens.expect(':')
    }

    fn open_block(&mut self, block: Block, parameters: Vec<(Name<'a>, Type)>) -> Result<()> {
        self.defined_blocks.insert(block);
        self.open = Some(block);
        for (name, ty) in parameters {
            let value = self.define(name, self.parser.tokens.place, Definition::Parameter(block), Typing::Is(ty))?;
            self.function.blocks[block].parameters.push(value);
        }
        Ok(())
    }

    fn statement(&mut self, block: Block) -> Result<()> {
        let first_literal = self.function.insts.len();
        if self.parser.tokens.rest_of_line().any(|token| *token == Token::Mark('=')) {
            self.instruction(block)?;
        } else if let Some(terminator) = self.terminator(block)? {
            self.position = self.position()?;
            self.function.blocks[block].terminator = terminator;
            self.function.blocks[block].position = self.position;
            self.open = None;
        } else {
            self.instruction(block)?;
        }
        for inst in self.function.insts.values_mut().skip(first_literal) {
            inst.position = self.position;
        }
        Ok(())
    }

    fn terminator(&mut self, block: Block) -> Result<Option<Terminator>> {
        let tokens = &mut self.parser.tokens;
        Ok(Some(if tokens.eat_word("jump") {
            Terminator::Jump(self.edge(block)?)
        } else if tokens.eat_word("branch") {
            let condition = self.value_of_type(block, Type::I32)?;
            self.parser.tokens.expect(',')?;
            let then = self.edge(block)?;
            self.parser.tokens.expect(',')?;
            Terminator::Branch { condition, edges: [then, self.edge(block)?] }
        } else if tokens.eat_word("switch") {
            self.switch(block)?
        } else if tokens.eat_word("return") {
            let ty = self.result.unwrap_or(Type::I32);
            Terminator::Return(self.at_operand().then(|| self.value_of_type(block, ty)).transpose()?)
        } else if tokens.eat_word("unreachable") {
            Terminator::Unreachable
        } else {
            return Ok(None);
        }))
    }

    fn switch(&mut self, block: Block) -> Result<Terminator> {
        let value = self.value_of_type(block, Type::I32)?;
        let (mut keys, mut edges) = (Vec::new(), Vec::new());
        while keys.len() == edges.len() {
            self.parser.tokens.expect(',')?;
            if !self.parser.tokens.eat_word("default") {
                keys.push(self.parser.tokens.integer()?);
            }
            self.parser.tokens.expect(':')?;
            edges.push(self.edge(block)?);
        }
        Ok(Terminator::Switch { value, keys, edges })
    }

    pub(super) fn edge(&mut self, source: Block) -> Result<Edge> {
        let mut edge = Edge::from(self.block()?);
        if self.parser.tokens.eat('(') {
            while self.parser.list_goes_on(edge.arguments.len())? {
                let operand = self.operand()?;
                let typing = Typing::LikeParameter(edge.target, edge.arguments.len());
                edge.arguments.push(self.value(source, operand, Some(typing)));
            }
        }
        Ok(edge)
    }

    /// `at inner:3 < outer:17`, or nothing.
    pub(super) fn position(&mut self) -> Result<Option<Position>> {
        let tokens = &mut self.parser.tokens;
        let mut chain = Vec::new();
        while if chain.is_empty() { tokens.eat_word("at") } else { tokens.eat('<') } {
            let place = tokens.place;
            let Some(&origin) = self.parser.origins.get(&tokens.name()?) else {
                return tokens.error_at(place, "this origin is not defined");
            };
            tokens.expect(':')?;
            chain.push((origin, tokens.integer()?));
        }
        let positions = &mut self.function.positions;
        Ok(chain.into_iter().rfold(None, |caller, (origin, line)| Some(positions.intern(origin, line, caller))))
    }

    fn block(&mut self) -> Result<Block> {
        let place = self.parser.tokens.place;
        Ok(*self.blocks.entry(self.parser.tokens.word("a block")?).or_insert_with(|| {
            let block = self.function.blocks.push(BlockData::default());
            self.first_mentions[block] = place;
            block
        }))
    }

    pub(super) fn at_operand(&self) -> bool {
        !matches!(self.parser.tokens.peek(), Token::EndOfLine | Token::Word("at"))
    }

    pub(super) fn number(&mut self) -> Result<Number<'a>> {
        let tokens = &mut self.parser.tokens;
        let (place, negative) = (tokens.place, tokens.eat('-'));
        tokens.take("a number", |token| match *token {
            Token::Number(digits) => Some(Number { negative, digits, place }),
            Token::Word("null") => Some(Number { negative, digits: "0", place }),
            _ => None,
        })
    }

    pub(super) fn operand(&mut self) -> Result<Operand<'a>> {
        let place = self.parser.tokens.place;
        let literal = match self.parser.tokens.peek() {
            Token::Word("null") => return Ok(Operand::Literal(Literal::Number(self.number()?), Some(Type::Ref))),
            Token::Number(_) | Token::Mark('-') => Literal::Number(self.number()?),
            Token::Symbol(_) => Literal::Address(self.parser.symbol()?),
            _ => return self.parser.tokens.name().map(|name| Operand::Value(self.mention(name, place))),
        };
        Ok(Operand::Literal(literal, self.parser.tokens.eat(':').then(|| self.parser.ty()).transpose()?))
    }

    pub(super) fn value_of_type(&mut self, block: Block, ty: Type) -> Result<Value> {
        let operand = self.operand()?;
        Ok(self.value(block, operand, Some(Typing::Is(ty))))
    }

    /// The value of an operand. A literal becomes an instruction, typed by `context` unless it says otherwise.
    pub(super) fn value(&mut self, block: Block, operand: Operand<'a>, context: Option<Typing>) -> Value {
        let (literal, written_type) = match operand {
            Operand::Value(value) => return value,
            Operand::Literal(literal, written_type) => (literal, written_type),
        };
        let (op, usual_type) = match literal {
            Literal::Address(symbol) => (Op::Address { symbol, offset: 0 }, self.parser.module.layout.word()),
            Literal::Number(number) => {
                self.numbers.push((self.function.insts.next_key(), number));
                (Op::Constant(0), if parse_magnitude(number.digits).is_some() { Type::I32 } else { Type::F64 })
            }
        };
        let inst = self.function.create_inst(op, &[], &[usual_type], None);
        self.function.insert_before_exit(block, inst);
        let value = self.function.insts[inst].results[0];
        let typing = written_type.map(Typing::Is).or(context).unwrap_or(Typing::Is(usual_type));
        self.typings[value] = (self.parser.tokens.place, Some(typing));
        value
    }

    fn mention(&mut self, name: Name<'a>, place: Place) -> Value {
        *self.values.entry(name).or_insert_with_key(|name| {
            let name = (name.quoted || !is_anonymous(&name.stem)).then(|| name.stem.as_ref().into());
            let definition = Definition::Parameter(self.function.entry());
            let value = self.function.values.push(ValueData { ty: Type::I32, definition, name });
            self.typings[value] = (place, None);
            value
        })
    }

    pub(super) fn define(
        &mut self,
        name: Name<'a>,
        place: Place,
        definition: Definition,
        typing: Typing,
    ) -> Result<Value> {
        let stem = name.stem.clone();
        let value = self.mention(name, place);
        self.function.values[value].definition = definition;
        match self.typings[value].1.replace(typing) {
            Some(_) => self.parser.tokens.error_at(place, format!("`{stem}` is defined twice")),
            None => Ok(value),
        }
    }

    fn finish(mut self) -> Result<Function> {
        if let Some(block) = self.function.blocks.keys().find(|&block| !self.defined_blocks.contains(block)) {
            return self.parser.tokens.error_at(self.first_mentions[block], "this block is not defined");
        }
        for value in self.function.values.keys() {
            self.function.values[value].ty = self.infer_type(value)?;
        }
        for &(inst, number) in &self.numbers {
            let ty = self.function.type_of(self.function.insts[inst].results[0]);
            let Some(bits) = number.bits(ty) else {
                return self.parser.tokens.error_at(number.place, format!("this is not a number of type {ty}"));
            };
            self.function.insts[inst].op = Op::Constant(ty.wrap(bits));
        }
        Ok(self.function)
    }

    fn infer_type(&mut self, value: Value) -> Result<Type> {
        let mut current = value;
        for _ in 0..=self.function.values.len() {
            let (place, typing) = self.typings[current];
            current = match typing {
                None => return self.parser.tokens.error_at(place, "this value is not defined"),
                Some(Typing::Is(ty)) => {
                    self.typings[value].1 = typing;
                    return Ok(ty);
                }
                Some(Typing::Like(other)) => other,
                Some(Typing::LikeParameter(block, index)) => match self.function.blocks[block].parameters.get(index) {
                    Some(&parameter) => parameter,
                    None => return self.parser.tokens.error_at(place, "the block has no parameter for this argument"),
                },
            };
        }
        self.parser.tokens.error_at(self.typings[value].0, "the type of this value depends on itself")
    }
}

impl Number<'_> {
    /// Hexadecimal gives the bits, even of a float. An integer may be in the signed or the unsigned range.
    fn bits(self, ty: Type) -> Option<i64> {
        if ty.is_float() && !self.digits.starts_with("0x") {
            let text = format!("{}{}", if self.negative { "-" } else { "" }, self.digits);
            return match ty {
                Type::F32 => text.parse().ok().map(|number: f32| number.to_bits().into()),
                _ => text.parse().ok().map(|number: f64| number.to_bits() as i64),
            };
        }
        let number = i128::from(parse_magnitude(self.digits)?) * if self.negative { -1 } else { 1 };
        (-1 << (ty.bits() - 1)..1 << ty.bits()).contains(&number).then_some(number as i64)
    }
}
