//! Parses a program and builds its IR, in one pass.
//!
//! ```text
//! function    "function" name "(" names ")" block
//! block       "{" statement* "}"
//! statement   ["let"] name "=" expression ";"  |  ["print" | "return"] expression ";"
//!             |  "while" expression block  |  "if" expression block ["else" block]
//! expression  number  |  name  |  name "(" expressions ")"  |  "(" expression ")"  |  "-" expression
//!             |  expression operator expression
//! ```
//!
//! Every value is a 64-bit integer that wraps, and zero is false. A function that reaches its end gives zero.

use std::collections::HashSet;

use cortado::ir::{
    Attributes, BinaryOp, Builder, Condition, Conversion, Function, Module, Op, Origin, OriginData, Signature, Symbol,
    Terminator, Test, Type, UnaryOp, Value, Variable,
};

use crate::lexer::{self, Mistake, Result, Token};

const INTEGER: Type = Type::I64;
/// How deep blocks and parentheses may nest. The parser recurses, and its stack is finite.
const DEEPEST: u32 = 200;

/// Each operator with its precedence.
const OPERATORS: [(&str, u8, Op); 11] = [
    ("==", 1, Op::Compare(Condition::Equal)),
    ("!=", 1, Op::Compare(Condition::NotEqual)),
    ("<", 1, Op::Compare(Condition::Less)),
    ("<=", 1, Op::Compare(Condition::LessOrEqual)),
    (">", 1, Op::Compare(Condition::Greater)),
    (">=", 1, Op::Compare(Condition::GreaterOrEqual)),
    ("+", 2, Op::Binary(BinaryOp::Add)),
    ("-", 2, Op::Binary(BinaryOp::Subtract)),
    ("*", 3, Op::Binary(BinaryOp::Multiply)),
    ("/", 3, Op::Binary(BinaryOp::Divide)),
    ("%", 3, Op::Binary(BinaryOp::Remainder)),
];

/// Adds the functions of `source` to a module that has the runtime in it.
pub(crate) fn program(module: &mut Module, file: &str, source: &str) -> Result<()> {
    let tokens = lexer::tokens(source)?;
    declare_functions(module, &tokens);
    let mut tokens = Tokens(&tokens);
    while !tokens.peek().text.is_empty() {
        tokens.expect("function")?;
        let name = tokens.name()?;
        let parameters = tokens.parameters()?;
        let symbol = module.find(&symbol_name(name.text)).expect("every function was declared");
        if module.functions.contains_key(&symbol) {
            return Err(name.mistake("is defined twice"));
        }
        if name.text == "main" && !parameters.is_empty() {
            return Err(name.mistake("must have no parameters"));
        }
        let origin = module.origins.push(OriginData::new("", name.text, file));
        let builder = Builder::new(&signature(parameters.len()));
        let body = Body { module, tokens: &mut tokens, builder, origin, variables: Vec::new(), depth: 0 };
        let function = body.function(&parameters)?;
        module.functions.insert(symbol, function);
    }
    match module.find(&symbol_name("main")).filter(|main| module.functions.contains_key(main)) {
        Some(_) => Ok(()),
        None => Err(Mistake { line: tokens.peek().line, message: "there is no function `main`".into() }),
    }
}

/// Lets a function be called above its definition. A faulty header is reported when it is read again.
fn declare_functions(module: &mut Module, tokens: &[Token]) {
    for start in (0..tokens.len()).filter(|&index| tokens[index].text == "function") {
        let mut header = Tokens(&tokens[start + 1..]);
        if let (Ok(name), Ok(parameters)) = (header.name(), header.parameters()) {
            module.declare_function(&symbol_name(name.text), signature(parameters.len()), Attributes::default());
        }
    }
}

/// The prefix keeps the program's names apart from the runtime's.
fn symbol_name(function: &str) -> String {
    format!("tiny.{function}")
}

fn signature(parameters: usize) -> Signature {
    Signature::new(vec![INTEGER; parameters], Some(INTEGER))
}

/// The tokens that are left. The last, which has no text, is never taken.
struct Tokens<'a>(&'a [Token<'a>]);

impl<'a> Tokens<'a> {
    fn peek(&self) -> Token<'a> {
        self.0[0]
    }

    fn take_if(&mut self, wanted: impl FnOnce(Token) -> bool) -> Option<Token<'a>> {
        let token = Some(self.peek()).filter(|&token| wanted(token))?;
        self.0 = &self.0[1..];
        Some(token)
    }

    fn eat(&mut self, text: &str) -> bool {
        self.take_if(|token| token.text == text).is_some()
    }

    fn unexpected(&self, wanted: &str) -> Mistake {
        self.peek().mistake(&format!("is where {wanted} should be"))
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.unexpected(&format!("`{text}`"))) }
    }

    fn name(&mut self) -> Result<Token<'a>> {
        self.take_if(|token| token.is_name()).ok_or_else(|| self.unexpected("a name"))
    }

    /// Within parentheses, after `count` items: takes the comma before another, or the `)`.
    fn list_goes_on(&mut self, count: usize) -> Result<bool> {
        if self.eat(")") {
            return Ok(false);
        }
        if count == 0 || self.eat(",") { Ok(true) } else { Err(self.unexpected("`,` or `)`")) }
    }

    fn parameters(&mut self) -> Result<Vec<Token<'a>>> {
        self.expect("(")?;
        let (mut names, mut seen) = (Vec::new(), HashSet::new());
        while self.list_goes_on(names.len())? {
            let name = self.name()?;
            if !seen.insert(name.text) {
                return Err(name.mistake("is a parameter twice"));
            }
            names.push(name);
        }
        Ok(names)
    }
}

/// Builds one function.
struct Body<'a, 'b> {
    module: &'b Module,
    tokens: &'b mut Tokens<'a>,
    builder: Builder,
    origin: Origin,
    /// Those in scope, the innermost last. The builder turns them into SSA values.
    variables: Vec<(&'a str, Variable)>,
    depth: u32,
}

impl<'a> Body<'a, '_> {
    fn function(mut self, parameters: &[Token<'a>]) -> Result<Function> {
        for (index, &name) in parameters.iter().enumerate() {
            self.declare(name, self.builder.parameter(index));
        }
        let last_line = self.block()?;
        self.builder.set_line(self.origin, last_line);
        let zero = self.builder.constant(INTEGER, 0);
        self.builder.terminate(Terminator::Return(Some(zero)));
        Ok(self.builder.finish())
    }

    /// Gives the line of the closing brace.
    fn block(&mut self) -> Result<u32> {
        let outer = self.variables.len();
        self.tokens.expect("{")?;
        loop {
            if let Some(brace) = self.tokens.take_if(|token| token.text == "}") {
                self.variables.truncate(outer);
                return Ok(brace.line);
            }
            self.nested(Self::statement)?;
        }
    }

    fn statement(&mut self) -> Result<()> {
        let line = self.tokens.peek().line;
        self.builder.set_line(self.origin, line);
        if self.tokens.eat("if") {
            return self.choice();
        } else if self.tokens.eat("while") {
            return self.repetition(line);
        } else if self.tokens.eat("print") {
            let value = self.expression(0)?;
            self.builder.call(self.runtime("print"), &[value], None);
        } else if self.tokens.eat("return") {
            let value = self.expression(0)?;
            self.builder.terminate(Terminator::Return(Some(value)));
            // What follows cannot be reached, and the builder will drop it.
            let after = self.builder.add_block();
            self.builder.switch_to(after);
        } else if self.tokens.eat("let") {
            let (name, value) = self.assignment()?;
            self.declare(name, value);
        } else if matches!(self.tokens.0, [_, Token { text: "=", .. }, ..]) {
            let (name, value) = self.assignment()?;
            self.builder.assign(self.variable(name)?, value);
        } else {
            self.expression(0)?;
        }
        self.tokens.expect(";")
    }

    fn assignment(&mut self) -> Result<(Token<'a>, Value)> {
        let name = self.tokens.name()?;
        self.tokens.expect("=")?;
        Ok((name, self.expression(0)?))
    }

    fn choice(&mut self) -> Result<()> {
        let [then, otherwise, after] = [(); 3].map(|()| self.builder.add_block());
        let condition = self.condition()?;
        self.builder.branch(condition, then, otherwise);
        self.builder.switch_to(then);
        self.block()?;
        self.builder.jump(after);
        self.builder.switch_to(otherwise);
        if self.tokens.eat("else") {
            self.block()?;
        }
        self.builder.jump(after);
        self.builder.switch_to(after);
        Ok(())
    }

    fn repetition(&mut self, line: u32) -> Result<()> {
        let [test, body, after] = [(); 3].map(|()| self.builder.add_block());
        self.builder.jump(test);
        self.builder.switch_to(test);
        let condition = self.condition()?;
        self.builder.branch(condition, body, after);
        self.builder.switch_to(body);
        self.block()?;
        self.builder.set_line(self.origin, line);
        self.builder.jump(test);
        self.builder.switch_to(after);
        Ok(())
    }

    /// An expression, as the `i32` that a branch takes.
    fn condition(&mut self) -> Result<Value> {
        let (value, zero) = (self.expression(0)?, self.builder.constant(INTEGER, 0));
        Ok(self.builder.compare(Condition::NotEqual, value, zero))
    }

    /// Goes as far as the operators have a precedence above `floor`.
    fn expression(&mut self, floor: u8) -> Result<Value> {
        let mut x = self.nested(Self::operand)?;
        while let Some(&(sign, precedence, op)) =
            OPERATORS.iter().find(|&&(sign, precedence, _)| precedence > floor && sign == self.tokens.peek().text)
        {
            let line = self.tokens.peek().line;
            self.tokens.expect(sign)?;
            let y = self.expression(precedence)?;
            // The IR leaves division by zero undefined. The optimiser drops the checks that cannot fail.
            if matches!(op, Op::Binary(op) if op.divides_integers()) {
                let line = self.builder.constant(INTEGER, line.into());
                self.builder.check(Test::NotZero, self.runtime("division_by_zero"), &[y, line]);
            }
            x = match op {
                Op::Compare(condition) => {
                    let truth = self.builder.compare(condition, x, y);
                    self.builder.convert(Conversion::ZeroExtend, INTEGER, truth)
                }
                _ => self.builder.compute(op, &[x, y], INTEGER),
            };
        }
        Ok(x)
    }

    fn operand(&mut self) -> Result<Value> {
        if let Some(number) = self.tokens.take_if(|token| token.is_number()) {
            let bits = number.text.parse().map_err(|_| number.mistake("is not a 64-bit integer"))?;
            Ok(self.builder.constant(INTEGER, bits))
        } else if let Some(name) = self.tokens.take_if(|token| token.is_name()) {
            if self.tokens.eat("(") { self.call(name) } else { Ok(self.builder.read(self.variable(name)?)) }
        } else if self.tokens.eat("-") {
            let x = self.nested(Self::operand)?;
            Ok(self.builder.unary(UnaryOp::Negate, x))
        } else if self.tokens.eat("(") {
            let x = self.expression(0)?;
            self.tokens.expect(")").map(|()| x)
        } else {
            Err(self.tokens.unexpected("an expression"))
        }
    }

    fn call(&mut self, name: Token) -> Result<Value> {
        let callee = self.module.find(&symbol_name(name.text)).ok_or_else(|| name.mistake("is not a function"))?;
        let mut arguments = Vec::new();
        while self.tokens.list_goes_on(arguments.len())? {
            arguments.push(self.expression(0)?);
        }
        if self.module.symbols[callee].signature() != Some(&signature(arguments.len())) {
            return Err(name.mistake("takes another number of arguments"));
        }
        Ok(self.builder.compute(Op::Call(callee), &arguments, INTEGER))
    }

    fn nested<T>(&mut self, parse: fn(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == DEEPEST {
            return Err(self.tokens.peek().mistake("is nested too deeply"));
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    fn declare(&mut self, name: Token<'a>, value: Value) {
        let variable = self.builder.add_variable(INTEGER);
        self.builder.assign(variable, value);
        self.variables.push((name.text, variable));
    }

    fn variable(&self, name: Token) -> Result<Variable> {
        let found = self.variables.iter().rfind(|(known, _)| *known == name.text);
        found.map(|&(_, variable)| variable).ok_or_else(|| name.mistake("is not a variable"))
    }

    fn runtime(&self, name: &str) -> Symbol {
        self.module.find(name).expect("runtime.cir defines it")
    }
}
