//! Fills the treemap's page with its data.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::{Footprint, Owner};

const TEMPLATE: &str = include_str!("treemap.html");

/// A whole page that needs no other file. Its data is a JSON object with a row for each member.
pub(super) fn page(file: &str, owned: &BTreeMap<Owner, Footprint>) -> String {
    let row = |(owner, footprint): (&Owner, &Footprint)| {
        let path = [owner.part, &owner.package, &owner.class, &owner.member].map(json_string).join(",");
        format!("[{},{},{path}]", footprint.rom, footprint.ram)
    };
    let rows: Vec<_> = owned.iter().map(row).collect();
    TEMPLATE.replacen("\"DATA\"", &format!("{{\"file\":{},\"rows\":[\n{}]}}", json_string(file), rows.join(",\n")), 1)
}

/// With nothing in it that HTML would notice.
fn json_string(text: &str) -> String {
    let mut quoted = String::from('"');
    for unit in text.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ b' '..=b'~') if !b"\"\\<>&".contains(&byte) => quoted.push(byte.into()),
            _ => _ = write!(quoted, "\\u{unit:04x}"),
        }
    }
    quoted + "\""
}
