//! Cuts the source into tokens.

/// What is wrong with a program, and where.
pub(crate) struct Mistake {
    pub(crate) line: u32,
    pub(crate) message: String,
}

pub(crate) type Result<T> = std::result::Result<T, Mistake>;

/// A word, a number or a sign. The last token of a program has no text.
#[derive(Clone, Copy)]
pub(crate) struct Token<'a> {
    pub(crate) text: &'a str,
    pub(crate) line: u32,
}

const KEYWORDS: [&str; 7] = ["function", "let", "if", "else", "while", "return", "print"];
const SIGNS: [&str; 18] =
    ["==", "!=", "<=", ">=", "<", ">", "=", "+", "-", "*", "/", "%", "(", ")", "{", "}", ",", ";"];

impl Token<'_> {
    pub(crate) fn is_number(self) -> bool {
        self.text.starts_with(|first: char| first.is_ascii_digit())
    }

    pub(crate) fn is_name(self) -> bool {
        self.text.starts_with(is_in_word) && !self.is_number() && !KEYWORDS.contains(&self.text)
    }

    pub(crate) fn mistake(self, problem: &str) -> Mistake {
        let subject = if self.text.is_empty() { "the end of the file".into() } else { format!("`{}`", self.text) };
        Mistake { line: self.line, message: format!("{subject} {problem}") }
    }
}

pub(crate) fn tokens(source: &str) -> Result<Vec<Token<'_>>> {
    let mut tokens = Vec::new();
    for (text, line) in source.trim_start_matches('\u{feff}').lines().zip(1..) {
        let mut rest = text.split_once('#').map_or(text, |(code, _comment)| code).trim_start();
        while let Some(first) = rest.chars().next() {
            let length = match SIGNS.iter().find(|sign| rest.starts_with(**sign)) {
                Some(sign) => sign.len(),
                None if is_in_word(first) => rest.find(|next| !is_in_word(next)).unwrap_or(rest.len()),
                None => return Err(Mistake { line, message: format!("{first:?} is not part of the language") }),
            };
            tokens.push(Token { text: &rest[..length], line });
            rest = rest[length..].trim_start();
        }
    }
    tokens.push(Token { text: "", line: tokens.last().map_or(1, |last| last.line) });
    Ok(tokens)
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}
