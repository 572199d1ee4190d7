//! Replaces each `@file` on the command line with the arguments in the file, which has the syntax of `java`'s.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use cortado::{Error, Fault, read_text};

/// What follows `--` belongs to the program, and is left alone. A file cannot name another.
pub(crate) fn expand(arguments: impl IntoIterator<Item = OsString>) -> Result<Vec<OsString>, Error> {
    let mut expanded: Vec<OsString> = Vec::new();
    let mut is_ours = true;
    for argument in arguments {
        let start = expanded.len();
        match argument.as_bytes().strip_prefix(b"@").filter(|_| is_ours && !Path::new(&argument).exists()) {
            Some(name) => {
                let file = Path::new(OsStr::from_bytes(name));
                let words = split(&read_text(file)?).map_err(|line| {
                    Error::new(Fault::Usage, format!("{}:{line}: a quotation mark is not closed", file.display()))
                })?;
                expanded.extend(words.into_iter().map(OsString::from));
            }
            None => expanded.push(argument),
        }
        is_ours &= expanded[start..].iter().all(|word| word != "--");
    }
    Ok(expanded)
}

/// Fails with the number of the line on which a quotation is left open.
fn split(text: &str) -> Result<Vec<String>, usize> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    for (number, line) in (1..).zip(text.lines()) {
        let mut letters = line.trim_start().chars();
        let mut continues = false;
        while let Some(letter) = letters.next() {
            match (quote, letter) {
                (None, '#') if word.is_none() => break,
                (None, '"' | '\'') => (quote, word) = (Some(letter), word.or(Some(String::new()))),
                (None, _) if letter.is_ascii_whitespace() => words.extend(word.take()),
                (Some(mark), _) if letter == mark => quote = None,
                (Some(_), '\\') => match letters.next() {
                    Some(escaped) => word.get_or_insert_default().push(unescape(escaped)),
                    None => continues = true,
                },
                _ => word.get_or_insert_default().push(letter),
            }
        }
        match quote {
            None => words.extend(word.take()),
            Some(_) if continues => {}
            Some(_) => return Err(number),
        }
    }
    if quote.is_some() { Err(text.lines().count()) } else { Ok(words) }
}

fn unescape(letter: char) -> char {
    match letter {
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'f' => '\x0c',
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_can_be_quoted_continued_and_commented() {
        let text = "# inputs\r\n-cp 'a b':c\\d#e  # more\r\n\"x\\\"\\t\\\n    y\" ''";
        assert_eq!(split(text).unwrap(), ["-cp", "a b:c\\d#e", "x\"\ty", ""]);
        assert_eq!(split("a\n\"b\nc"), Err(2));
    }
}
