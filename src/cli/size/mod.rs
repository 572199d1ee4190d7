//! `cortado size`: where an executable's ROM and RAM go.

mod image;
mod owners;
mod treemap;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;

use cortado::{Error, Fault, replace_file};
use image::{Footprint, Image};
use owners::Owner;

use crate::arguments::Size;
use crate::console::printable;
use crate::print;

pub(crate) fn size(Size { file, html, top }: &Size) -> Result<(), Error> {
    let bytes = fs::read(file).map_err(|cause| Error::file("read", file, cause))?;
    let image = Image::read(&bytes).map_err(|cause| {
        Error::new(Fault::Input, format!("`{}` is not an ELF executable: {cause}", file.display()))
            .help("give a file that `cortado build` has written")
    })?;
    let mut owned: BTreeMap<Owner, Footprint> = BTreeMap::new();
    for piece in &image.pieces {
        *owned.entry(Owner::of(piece)).or_default() += piece.footprint;
    }
    let name = file.display().to_string();
    if let Some(page) = html {
        if page.canonicalize().ok() == file.canonicalize().ok() {
            return Err(Error::new(Fault::Usage, format!("the output `{}` is also the input", page.display())));
        }
        replace_file(page, treemap::page(&name, &owned).as_bytes(), false)?;
    }

    let Footprint { rom, ram } = image.total;
    let mut text = format!("{}: ROM {rom} bytes, RAM {ram} bytes, and no heap or stack counted\n", printable(&name));
    let overhead = (bytes.len() as u64).saturating_sub(rom);
    _ = writeln!(text, "the file's {} bytes are the ROM and {overhead} of headers, symbols and DWARF", bytes.len());
    if image.pieces.iter().all(|piece| piece.symbol.is_none()) {
        return print(text + "it has no symbols: build it without -s to see where the bytes go\n");
    }
    let top = Some(*top as usize).filter(|&top| top != 0);
    table(&mut text, "part", None, &owned, |owner| owner.part.to_owned());
    table(&mut text, "package", top, &owned, |owner| owner.package.clone());
    table(&mut text, "class", top, &owned, Owner::class_name);
    table(&mut text, "method or data", top, &owned, Owner::member_name);
    print(text)
}

/// The totals of an executable in a few words, if `bytes` are one.
pub(crate) fn summary(bytes: &[u8]) -> Option<String> {
    let Footprint { rom, ram } = Image::read(bytes).ok()?.total;
    Some(format!("ROM {}, RAM {}", rounded(rom), rounded(ram)))
}

fn rounded(bytes: u64) -> String {
    match bytes {
        ..0x400 => format!("{bytes} bytes"),
        0x400..0x10_0000 => format!("{:.1} KB", bytes as f64 / 1024.0),
        _ => format!("{:.2} MB", bytes as f64 / (1024.0 * 1024.0)),
    }
}

/// Appends a table whose rows add up to the totals, with those past `top` as one row.
fn table(
    text: &mut String,
    heading: &str,
    top: Option<usize>,
    owned: &BTreeMap<Owner, Footprint>,
    group: impl Fn(&Owner) -> String,
) {
    let mut groups: BTreeMap<String, Footprint> = BTreeMap::new();
    for (owner, &footprint) in owned {
        *groups.entry(group(owner)).or_default() += footprint;
    }
    let mut rows: Vec<_> = groups.into_iter().collect();
    rows.sort_by_key(|(_, footprint)| Reverse(footprint.rom.max(footprint.ram)));
    let sum = |rows: &[(String, Footprint)]| rows.iter().map(|&(_, footprint)| footprint).sum();
    let total = sum(&rows);
    if let Some(top) = top.filter(|&top| top + 1 < rows.len()) {
        let rest = rows.split_off(top);
        rows.push((format!("({} more)", rest.len()), sum(&rest)));
    }
    _ = writeln!(text, "\n{:>9} {:>9}  {heading}", "ROM", "RAM");
    for (name, Footprint { rom, ram }) in rows.into_iter().chain([("total".to_owned(), total)]) {
        _ = writeln!(text, "{rom:>9} {ram:>9}  {}", printable(&name));
    }
}
