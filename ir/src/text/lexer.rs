//! Cuts text into tokens, and hands them out with the means to say where an error is.

use std::borrow::Cow;

use super::keywords::{Keyword, is_symbol_character, is_word_character};

const BYTE_ORDER_MARK: char = '\u{feff}';
/// Each of these ends a line. Where they come together, the second ends a blank one.
const LINE_ENDS: [char; 2] = ['\r', '\n'];

/// Why text is not a module.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{line}:{column}: {message}\n  {}\n  {:>column$}", source_line.replace('\t', " "), "^")]
#[non_exhaustive]
pub struct ParseError {
    /// Counted from 1.
    pub line: usize,
    /// Counted in characters, from 1.
    pub column: usize,
    /// What is wrong.
    pub message: String,
    /// The text of that line, or its start if it is very long.
    pub source_line: String,
}

pub(super) type Result<T> = std::result::Result<T, ParseError>;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Word(&'a str),
    Number(&'a str),
    Quoted(Cow<'a, str>),
    Symbol(Cow<'a, str>),
    Mark(char),
    EndOfLine,
    EndOfText,
}

/// The index of a token.
pub(super) type Place = usize;

pub(super) struct Tokens<'a> {
    text: &'a str,
    /// Each token with its byte offset. The last is `EndOfText`.
    tokens: Vec<(Token<'a>, usize)>,
    pub(super) place: Place,
}

impl<'a> Tokens<'a> {
    pub(super) fn new(text: &'a str) -> Result<Self> {
        let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
        let mut tokens = Vec::new();
        let mut rest = text;
        loop {
            rest =
                rest.trim_start_matches(|character: char| character.is_whitespace() && !LINE_ENDS.contains(&character));
            if rest.starts_with(';') {
                take_while(&mut rest, |character| !LINE_ENDS.contains(&character));
            }
            let offset = text.len() - rest.len();
            if rest.is_empty() {
                tokens.extend([(Token::EndOfLine, offset), (Token::EndOfText, offset)]);
                return Ok(Self { text, tokens, place: 0 });
            }
            tokens.push((take_token(&mut rest).map_err(|message| error_at(text, offset, message.into()))?, offset));
        }
    }

    pub(super) fn peek(&self) -> &Token<'a> {
        &self.tokens[self.place].0
    }

    pub(super) fn advance(&mut self) {
        self.place = (self.place + 1).min(self.tokens.len() - 1);
    }

    pub(super) fn rest_of_line(&self) -> impl Iterator<Item = &Token<'a>> {
        self.tokens[self.place..].iter().map(|entry| &entry.0).take_while(|token| **token != Token::EndOfLine)
    }

    pub(super) fn error_at<T>(&self, place: Place, message: impl Into<String>) -> Result<T> {
        Err(error_at(self.text, self.tokens[place].1, message.into()))
    }

    pub(super) fn expected<T>(&self, what: &str) -> Result<T> {
        self.error_at(self.place, format!("expected {what}"))
    }

    /// Takes the next token if `read` makes something of it.
    pub(super) fn take<T>(&mut self, what: &str, read: impl FnOnce(&Token<'a>) -> Option<T>) -> Result<T> {
        let Some(value) = read(self.peek()) else { return self.expected(what) };
        self.advance();
        Ok(value)
    }

    pub(super) fn eat_token(&mut self, token: Token) -> bool {
        let found = *self.peek() == token;
        if found {
            self.advance();
        }
        found
    }

    pub(super) fn eat(&mut self, mark: char) -> bool {
        self.eat_token(Token::Mark(mark))
    }

    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        self.eat_token(Token::Word(word))
    }

    pub(super) fn expect(&mut self, mark: char) -> Result<()> {
        if self.eat(mark) { Ok(()) } else { self.expected(&format!("`{mark}`")) }
    }

    pub(super) fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { self.expected(&format!("`{word}`")) }
    }

    pub(super) fn skip_blank_lines(&mut self) {
        while self.eat_token(Token::EndOfLine) {}
    }

    pub(super) fn end_line(&mut self) -> Result<()> {
        if *self.peek() != Token::EndOfLine {
            return self.expected("the end of the line");
        }
        self.skip_blank_lines();
        Ok(())
    }

    pub(super) fn word(&mut self, what: &str) -> Result<&'a str> {
        self.take(what, |token| if let Token::Word(word) = *token { Some(word) } else { None })
    }

    pub(super) fn quoted(&mut self) -> Result<Cow<'a, str>> {
        self.take("a string", |token| if let Token::Quoted(text) = token { Some(text.clone()) } else { None })
    }

    pub(super) fn symbol(&mut self) -> Result<Cow<'a, str>> {
        self.take("a symbol", |token| if let Token::Symbol(name) = token { Some(name.clone()) } else { None })
    }

    pub(super) fn eat_keyword<K: Keyword>(&mut self) -> Option<K> {
        let Token::Word(word) = self.peek() else { return None };
        K::from_word(word).inspect(|_| self.advance())
    }

    pub(super) fn keyword<K: Keyword>(&mut self) -> Result<K> {
        self.eat_keyword().map_or_else(|| self.expected(K::KIND), Ok)
    }

    /// An integer, with its sign if it has one.
    pub(super) fn integer<T: TryFrom<i128>>(&mut self) -> Result<T> {
        let place = self.place;
        let sign = if self.eat('-') { -1 } else { 1 };
        let magnitude = self.take("an integer", |token| match token {
            Token::Number(digits) => parse_magnitude(digits),
            _ => None,
        })?;
        T::try_from(sign * i128::from(magnitude)).or_else(|_| self.error_at(place, "this number is out of range"))
    }

    /// `+8`, `-8` or nothing.
    pub(super) fn offset(&mut self) -> Result<i32> {
        if self.eat('+') || *self.peek() == Token::Mark('-') { self.integer() } else { Ok(0) }
    }

    /// The name of a value or an origin: `count`, `count.2` or `"any text".2`.
    pub(super) fn name(&mut self) -> Result<Name<'a>> {
        let quoted = matches!(self.peek(), Token::Quoted(_));
        let stem = if quoted { self.quoted()? } else { self.word("a name")?.into() };
        Ok(Name { stem, quoted, number: if self.eat('.') { self.integer()? } else { 0 } })
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Name<'a> {
    pub(super) stem: Cow<'a, str>,
    pub(super) quoted: bool,
    number: u32,
}

pub(super) fn parse_magnitude(digits: &str) -> Option<u64> {
    let digits = digits.replace('_', "");
    digits.strip_prefix("0x").map_or_else(|| digits.parse(), |hex| u64::from_str_radix(hex, 16)).ok()
}

fn error_at(text: &str, offset: usize, message: String) -> ParseError {
    const SHOWN: usize = 1000;
    let start = text[..offset].rfind(LINE_ENDS).map_or(0, |newline| newline + 1);
    ParseError {
        line: text[..start].matches(LINE_ENDS).count() - text[..start].matches("\r\n").count() + 1,
        column: text[start..offset].chars().take(SHOWN).count() + 1,
        message,
        source_line: text[start..].split(LINE_ENDS).next().unwrap_or_default().chars().take(SHOWN).collect(),
    }
}

fn take_while<'a>(rest: &mut &'a str, mut accept: impl FnMut(char) -> bool) -> &'a str {
    let taken;
    (taken, *rest) = rest.split_at(rest.find(|character| !accept(character)).unwrap_or(rest.len()));
    taken
}

fn take_token<'a>(rest: &mut &'a str) -> std::result::Result<Token<'a>, &'static str> {
    let mut characters = rest.chars();
    let first = characters.next().unwrap_or_default();
    if first.is_ascii_digit() {
        let decimal = !rest.starts_with("0x");
        let mut previous = first;
        return Ok(Token::Number(take_while(rest, |next| {
            let in_exponent = std::mem::replace(&mut previous, next) == 'e' && decimal;
            is_symbol_character(next) || (in_exponent && next == '-')
        })));
    }
    if is_word_character(first) {
        return Ok(Token::Word(take_while(rest, is_word_character)));
    }
    *rest = characters.as_str();
    match first {
        '\n' | '\r' => Ok(Token::EndOfLine),
        '"' => take_quoted(rest).map(Token::Quoted),
        '@' if rest.starts_with('"') => {
            *rest = &rest[1..];
            take_quoted(rest).map(Token::Symbol)
        }
        '@' if rest.starts_with(is_symbol_character) => Ok(Token::Symbol(take_while(rest, is_symbol_character).into())),
        _ if "(){}<>=,.:+-*".contains(first) => Ok(Token::Mark(first)),
        _ => Err("this character cannot start anything"),
    }
}

/// Reads up to the closing quote. The escapes are `\"`, `\\` and `\n`.
fn take_quoted<'a>(rest: &mut &'a str) -> std::result::Result<Cow<'a, str>, &'static str> {
    let is_ordinary = |character| !matches!(character, '"' | '\\' | '\n');
    let mut text = Cow::from(take_while(rest, is_ordinary));
    loop {
        let mut characters = rest.chars();
        let (mark, after_mark) = (characters.next(), characters.as_str());
        let escaped = match (mark, characters.next()) {
            (Some('"'), _) => break *rest = after_mark,
            (Some('\\'), Some('n')) => '\n',
            (Some('\\'), Some(escaped @ ('"' | '\\'))) => escaped,
            (Some('\\'), _) => return Err("this string has an unknown escape"),
            _ => return Err("this string does not end on its line"),
        };
        *rest = characters.as_str();
        text.to_mut().push(escaped);
        text.to_mut().push_str(take_while(rest, is_ordinary));
    }
    Ok(text)
}
