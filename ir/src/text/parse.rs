//! Parses a module's layout, origins, declarations and data.
//!
//! The first sweep declares every symbol and origin, so that the second can read bodies that
//! refer to them in any order.

use rustc_hash::FxHashMap;

use super::body::BodyParser;
use super::lexer::{Name, ParseError, Place, Result, Token, Tokens};
use crate::{
    Attributes, Data, DataLayout, Endian, Inlining, Locking, Module, Origin, OriginData, Pointer, Signature, Storage,
    Symbol, SymbolKind, Type, Watermark,
};

impl Module {
    /// Reads the text form. `layout` applies unless the text has a `layout` line.
    ///
    /// The module that results may still be one that the checker rejects.
    pub fn parse(text: &str, layout: DataLayout) -> std::result::Result<Self, ParseError> {
        let mut tokens = Tokens::new(text)?;
        let mut module = Module::new(layout_line(&mut tokens)?.unwrap_or(layout));
        Parser { tokens, module: &mut module, origins: FxHashMap::default() }.items()?;
        Ok(module)
    }

    /// Adds what `text` declares and defines. It may use the symbols that are here already.
    pub fn add_text(&mut self, text: &str) -> std::result::Result<(), ParseError> {
        let mut tokens = Tokens::new(text)?;
        tokens.skip_blank_lines();
        let place = tokens.place;
        if layout_line(&mut tokens)?.is_some_and(|layout| layout != self.layout) {
            return tokens.error_at(place, "the module has another layout");
        }
        Parser { tokens, module: self, origins: FxHashMap::default() }.items()
    }
}

fn layout_line(tokens: &mut Tokens) -> Result<Option<DataLayout>> {
    tokens.skip_blank_lines();
    if !tokens.eat_word("layout") {
        return Ok(None);
    }
    let with_endian = tokens.take("32 or 64", |token| match token {
        Token::Number("32") => Some(DataLayout::bits32 as fn(Endian) -> _),
        Token::Number("64") => Some(DataLayout::bits64 as fn(Endian) -> _),
        _ => None,
    })?;
    let layout = with_endian(tokens.keyword()?);
    tokens.end_line()?;
    Ok(Some(layout))
}

pub(super) struct Parser<'a> {
    pub(super) tokens: Tokens<'a>,
    pub(super) module: &'a mut Module,
    pub(super) origins: FxHashMap<Name<'a>, Origin>,
}

/// A definition that the first sweep stepped over.
struct Deferred<'a> {
    symbol: Symbol,
    /// Where the symbol is named, and where the part to be read starts.
    header: Place,
    body: Place,
    /// The entry block's parameters, if the header names them.
    parameters: Vec<(Name<'a>, Type)>,
}

impl<'a> Parser<'a> {
    fn items(&mut self) -> Result<()> {
        let mut deferred = Vec::new();
        while *self.tokens.peek() != Token::EndOfText {
            if self.tokens.eat_word("origin") {
                self.origin()?;
            } else {
                deferred.extend(self.declaration()?);
            }
            self.tokens.end_line()?;
        }
        for Deferred { symbol, header, body, parameters } in deferred {
            if self.module.functions.contains_key(&symbol) || self.module.data.contains_key(&symbol) {
                return self.tokens.error_at(header, "this symbol is defined twice");
            }
            self.tokens.place = body;
            if let SymbolKind::Function(signature) = &self.module.symbols[symbol].kind {
                let result = signature.result;
                let function = BodyParser::new(self, result).parse(parameters)?;
                self.module.functions.insert(symbol, function);
            } else {
                let data = self.data()?;
                self.module.data.insert(symbol, data);
            }
        }
        Ok(())
    }

    fn origin(&mut self) -> Result<()> {
        let place = self.tokens.place;
        let label = self.tokens.name()?;
        self.tokens.expect('=')?;
        let mut data = OriginData::new(self.tokens.quoted()?, self.tokens.quoted()?, self.tokens.quoted()?);
        data.artificial = self.tokens.eat_word("artificial");
        match self.origins.insert(label, self.module.origins.push(data)) {
            Some(_) => self.tokens.error_at(place, "this origin is defined twice"),
            None => Ok(()),
        }
    }

    fn declaration(&mut self) -> Result<Option<Deferred<'a>>> {
        let exported = self.tokens.eat_word("export");
        let is_function = self.tokens.eat_word("func");
        if !is_function && !self.tokens.eat_word("data") {
            return self.tokens.expected("`func`, `data` or `origin`");
        }
        let header = self.tokens.place;
        let name = self.tokens.symbol()?;
        let mut parameters = Vec::new();
        let (kind, attributes) = match is_function {
            true => (SymbolKind::Function(self.signature(&mut parameters)?), self.attributes()?),
            false => (SymbolKind::Data, Attributes::default()),
        };
        let symbol = self.module.declare(&name, kind.clone(), attributes);
        let declaration = &mut self.module.symbols[symbol];
        if declaration.kind != kind {
            return self.tokens.error_at(header, "this symbol was declared otherwise before");
        }
        declaration.exported |= exported;
        if *self.tokens.peek() == Token::EndOfLine {
            return Ok(None);
        }
        declaration.attributes = attributes;
        if !self.tokens.rest_of_line().any(|token| *token == Token::Mark('{')) {
            return self.tokens.expected("an attribute, `{` or the end of the line");
        }
        let body = self.tokens.place;
        while !self.tokens.eat('}') {
            if *self.tokens.peek() == Token::EndOfText {
                return self.tokens.error_at(header, "this definition has no closing `}`");
            }
            self.tokens.advance();
        }
        Ok(Some(Deferred { symbol, header, body, parameters }))
    }

    fn signature(&mut self, named: &mut Vec<(Name<'a>, Type)>) -> Result<Signature> {
        let mut signature = Signature::default();
        let has_names = self.tokens.rest_of_line().any(|token| *token == Token::Mark(':'));
        self.tokens.expect('(')?;
        while self.list_goes_on(signature.parameters.len())? {
            if has_names {
                named.push(self.parameter()?);
                signature.parameters.extend(named.last().map(|parameter| parameter.1));
            } else {
                signature.parameters.push(self.ty()?);
            }
        }
        if self.tokens.eat('-') {
            self.tokens.expect('>')?;
            signature.result = Some(self.ty()?);
        }
        Ok(signature)
    }

    fn attributes(&mut self) -> Result<Attributes> {
        let mut attributes = Attributes::default();
        loop {
            match self.tokens.peek() {
                Token::Word("leaf") => attributes.leaf = true,
                Token::Word("no_return") => attributes.no_return = true,
                Token::Word("cold") => attributes.cold = true,
                Token::Word("mergeable") => attributes.mergeable = true,
                Token::Word("always_inline") => attributes.inlining = Inlining::Always,
                Token::Word("never_inline") => attributes.inlining = Inlining::Never,
                Token::Word("locks") => attributes.locking = Some(Locking::Locks),
                Token::Word("unlocks") => attributes.locking = Some(Locking::Unlocks),
                Token::Word("urgent") => attributes.urgent = true,
                _ => break,
            }
            self.tokens.advance();
        }
        if self.tokens.eat_word("lanes") {
            attributes.lanes = self.tokens.integer()?;
        }
        if self.tokens.eat_word("watermark") {
            let offset = self.tokens.integer()?;
            if !self.tokens.eat_word("else") {
                return self.tokens.expected("`else`");
            }
            attributes.watermark = Some(Watermark::new(offset, self.symbol()?));
        }
        Ok(attributes)
    }

    fn data(&mut self) -> Result<Data> {
        let layout = self.module.layout;
        let size = self.tokens.eat_word("size").then(|| self.tokens.integer()).transpose()?;
        let alignment = if self.tokens.eat_word("align") { self.tokens.integer()? } else { 8 };
        let mut data = Data::constant(Vec::new(), alignment);
        data.writable = self.tokens.eat_word("writable");
        self.tokens.expect('{')?;
        self.tokens.skip_blank_lines();
        while !self.tokens.eat('}') {
            if self.tokens.eat_word("bytes") {
                data.bytes.extend(self.tokens.take("a string of hexadecimal bytes", hexadecimal_bytes)?);
            } else if self.tokens.eat_word("pointer") {
                let (target, addend) = (self.symbol()?, self.tokens.offset()?);
                let mut offset = data.bytes.len() as u32;
                if self.tokens.eat_word("at") {
                    offset = self.tokens.integer()?;
                } else {
                    data.bytes.resize((offset + layout.word_bytes()) as usize, 0);
                }
                data.pointers.push(Pointer { offset, target, addend });
            } else {
                self.integers(&mut data.bytes)?;
            }
            self.tokens.end_line()?;
        }
        data.size = size.unwrap_or(data.bytes.len() as u32);
        Ok(data)
    }

    /// `i16 1, 2, 3`, appended in the module's byte order.
    fn integers(&mut self, bytes: &mut Vec<u8>) -> Result<()> {
        let layout = self.module.layout;
        let width = self.storage()?.bytes(layout) as usize;
        loop {
            let start = bytes.len();
            bytes.resize(start + width, 0);
            layout.write(&mut bytes[start..], self.tokens.integer::<i128>()? as u64);
            if !self.tokens.eat(',') {
                return Ok(());
            }
        }
    }

    /// Within parentheses, after `count` items: takes the comma before another, or the `)`.
    pub(super) fn list_goes_on(&mut self, count: usize) -> Result<bool> {
        if self.tokens.eat(')') {
            return Ok(false);
        }
        if count == 0 || self.tokens.eat(',') { Ok(true) } else { self.tokens.expected("`,` or `)`") }
    }

    pub(super) fn parameter(&mut self) -> Result<(Name<'a>, Type)> {
        let name = self.tokens.name()?;
        self.tokens.expect(':')?;
        Ok((name, self.ty()?))
    }

    pub(super) fn ty(&mut self) -> Result<Type> {
        if self.tokens.eat_word("word") { Ok(self.module.layout.word()) } else { self.tokens.keyword() }
    }

    pub(super) fn storage(&mut self) -> Result<Storage> {
        self.tokens.eat_keyword().map_or_else(|| self.ty().map(Storage::Whole), Ok)
    }

    pub(super) fn symbol(&mut self) -> Result<Symbol> {
        let place = self.tokens.place;
        let name = self.tokens.symbol()?;
        self.module.find(&name).map_or_else(|| self.tokens.error_at(place, format!("`@{name}` is not declared")), Ok)
    }
}

fn hexadecimal_bytes(token: &Token) -> Option<Vec<u8>> {
    let Token::Quoted(text) = token else { return None };
    let digits: Vec<u32> =
        text.chars().filter(|&digit| digit != ' ').map(|digit| digit.to_digit(16)).collect::<Option<_>>()?;
    digits.chunks(2).map(|pair| Some((pair[0] << 4 | pair.get(1)?) as u8)).collect()
}
