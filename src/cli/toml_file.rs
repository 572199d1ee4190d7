//! A TOML file that a user wrote, and errors that point into it.

use std::fmt::Display;
use std::ops::Range;
use std::path::Path;

use cortado::{Error, Fault};
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

pub(crate) struct Source<'a> {
    pub(crate) path: &'a Path,
    pub(crate) text: &'a str,
}

pub(crate) type Row<'a> = (&'a Spanned<DeString<'a>>, &'a Spanned<DeValue<'a>>);

impl<'a> Source<'a> {
    pub(crate) fn error(&self, span: Range<usize>, message: impl Display) -> Error {
        let before = &self.text.as_bytes()[..span.start.min(self.text.len())];
        let line = before.iter().filter(|&&byte| byte == b'\n').count();
        let error = Error::new(Fault::Usage, format!("{}:{}: {message}", self.path.display(), line + 1));
        let Some(text) = self.text.lines().nth(line) else { return error };
        let error = error.note("in", text.trim().chars().take(100).collect::<String>());
        match text.chars().find(|letter| letter.is_whitespace() && !letter.is_ascii()) {
            Some(space) => {
                error.note("which has", format_args!("U+{:04X} in place of a plain space", u32::from(space)))
            }
            None => error,
        }
    }

    /// The advice after a mistake shows `example` as a line that is right.
    pub(crate) fn parse(&self, example: &str) -> Result<DeTable<'a>, Error> {
        DeTable::parse(self.text).map(Spanned::into_inner).map_err(|error| {
            self.error(error.span().unwrap_or_default(), format!("this is not valid TOML: {}", error.message()))
                .help(format!("write each option as `key = value`, with text in plain quotes, as in `{example}`"))
        })
    }
}

/// A table's keys and values, in the order of the file.
pub(crate) fn rows<'a>(table: &'a DeTable<'a>) -> Vec<Row<'a>> {
    let mut rows: Vec<_> = table.iter().collect();
    rows.sort_by_key(|(key, _)| key.span().start);
    rows
}
