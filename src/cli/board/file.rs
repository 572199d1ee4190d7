//! Reads a board's file.

use std::fmt::Display;
use std::path::Path;

use cortado::Error;
use cortado::java::{self, Driver};
use cortado::linker::Region;
use toml::de::{DeTable, DeValue};

use super::Board;
use crate::arguments::size;
use crate::toml_file::{Row, Source, rows};

const FORMAT: i64 = 1;

/// Each CPU that the back ends can start from reset, and its targets if it is big-endian and little-endian.
const CPUS: [(&str, [Option<&str>; 2]); 8] = [
    ("cortex-m3", [None, Some("armv5-linux")]),
    ("arm926", [None, Some("armv5-linux")]),
    ("4kc", [Some("mips-linux"), Some("mipsel-linux")]),
    ("24kf", [Some("mips-linux"), Some("mipsel-linux")]),
    ("750", [Some("powerpc-linux"), None]),
    ("pentium4", [None, Some("i686-linux")]),
    ("pentium2", [None, Some("i686-linux")]),
    ("i586", [None, Some("i686-linux")]),
];

const ADDRESS_SPACE: u64 = 1 << 32;
const REGION_ALIGNMENT: u64 = 16;

/// As many as ARMv7-M allows, and on x86 as many as have a vector below 128.
const MOST_LINES: [i64; 2] = [496, 96];

pub(super) fn parse(source: &Source) -> Result<Board, Error> {
    let table = source.parse("size = \"64k\"")?;
    let top = Table { source, rows: rows(&table), name: None };
    if let Some(row) = top.find("format").filter(|&row| top.number(row).is_ok_and(|format| format > FORMAT)) {
        return Err(top.error(row, "is that of a later Cortado"));
    }
    let roles = Driver::ROLES.map(|role| role.0);
    top.allow(&[&["format", "description", "cpu", "endian", "inputs", "run", "memory"], &roles[..]].concat())?;
    top.find("format").map(|row| top.number_within(row, 1, FORMAT)).transpose()?;

    let mut runtime = java::Board::default();
    runtime.name = source.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let (cpu, target) = cpu(&top)?;
    runtime.cpu = cpu.to_owned();
    let (rom, mut ram) = regions(&top.table(top.require("memory")?)?)?;
    runtime.spare_ram = ram.drain(1..).map(|region| region.start..region.end()).collect();
    runtime.ram_bytes = ram[0].size;
    for role in roles {
        let is_required = matches!(role, "console" | "timer");
        let Some(row) = (if is_required { Some(top.require(role)?) } else { top.find(role) }) else { continue };
        let mut section = top.table(row)?;
        if role == "interrupts" {
            let most = MOST_LINES[usize::from(target == "i686-linux")];
            runtime.interrupt_lines = section.number_within(section.require("lines")?, 1, most)? as u16;
            section.rows.retain(|row| row.0.get_ref() != "lines");
        }
        runtime.drivers.insert(role.to_owned(), driver(&section)?);
    }
    let folder = source.path.parent().unwrap_or(Path::new(""));
    Ok(Board {
        description: top.find("description").map(|row| top.text(row)).transpose()?.unwrap_or_default().to_owned(),
        target,
        rom,
        ram: ram.remove(0),
        inputs: top.texts("inputs")?.iter().map(|input| folder.join(input)).collect(),
        run: top.texts("run")?,
        runtime,
    })
}

/// The model, and its target.
fn cpu(top: &Table) -> Result<(&'static str, &'static str), Error> {
    let row = top.require("cpu")?;
    // The 750's name is easily written as a number.
    let name = top.number(row).map(|number| number.to_string()).or_else(|_| top.text(row).map(str::to_owned))?;
    let Some(&(cpu, targets)) = CPUS.iter().find(|known| known.0.eq_ignore_ascii_case(&name)) else {
        return Err(top.error(row, format_args!("must be one of {}", CPUS.map(|known| known.0).join(", "))));
    };
    let target = match (top.find("endian"), targets) {
        (None, [Some(only), None] | [None, Some(only)]) => only,
        _ => {
            let row = top.require("endian")?;
            targets[top.choice(row, &["big", "little"])?]
                .ok_or_else(|| top.error(row, format_args!("is not the {cpu}'s")))?
        }
    };
    Ok((cpu, target))
}

/// The ROM, and at least one region of RAM.
fn regions(memory: &Table) -> Result<(Region, Vec<Region>), Error> {
    let mut by_kind: [Vec<Region>; 3] = Default::default();
    for &row in &memory.rows {
        let fields = memory.table(row)?;
        fields.allow(&["kind", "start", "size"])?;
        let kind = fields.choice(fields.require("kind")?, &["rom", "ram", "reserved"])?;
        let start = fields.number_within(fields.require("start")?, 0, ADDRESS_SPACE as i64 - 1)? as u64;
        let region = Region { name: row.0.get_ref().to_string(), start, size: fields.size(fields.require("size")?)? };
        if region.end() > ADDRESS_SPACE {
            return Err(memory.error(row, "ends beyond 4 GB"));
        }
        if kind < 2 && !(region.start | region.size).is_multiple_of(REGION_ALIGNMENT) {
            return Err(memory.error(row, format_args!("must start and end at multiples of {REGION_ALIGNMENT}")));
        }
        if kind == 1 && (region.start == 0 || region.end() == ADDRESS_SPACE) {
            let error = memory.error(row, "starts or ends at address 0, which is null");
            return Err(error.help("leave out 256 bytes there"));
        }
        if let Some(other) = by_kind.iter().flatten().find(|other| other.start < region.end() && start < other.end()) {
            let (first, end) = (start.max(other.start), region.end().min(other.end()));
            return Err(memory.error(row, format_args!("overlaps `{}`, from {first:#x} to {end:#x}", other.name)));
        }
        if kind == 0 && !by_kind[0].is_empty() {
            return Err(memory.error(row, "is a second region of ROM").help("give it the kind \"reserved\""));
        }
        by_kind[kind].push(region);
    }
    let [mut rom, ram, _] = by_kind;
    let lacking = || memory.lacks("a region of kind \"rom\", and one of kind \"ram\"");
    Ok((rom.pop().filter(|_| !ram.is_empty()).ok_or_else(lacking)?, ram))
}

fn driver(section: &Table) -> Result<Driver, Error> {
    let mut driver = Driver::default();
    section.text(section.require("driver")?)?.clone_into(&mut driver.class);
    for &row in section.rows.iter().filter(|row| row.0.get_ref() != "driver") {
        driver.settings.insert(row.0.get_ref().to_string(), section.number(row)?);
    }
    Ok(driver)
}

/// The whole file, or a table in it.
struct Table<'a> {
    source: &'a Source<'a>,
    rows: Vec<Row<'a>>,
    name: Option<Row<'a>>,
}

impl<'a> Table<'a> {
    fn find(&self, key: &str) -> Option<Row<'a>> {
        self.rows.iter().copied().find(|row| row.0.get_ref() == key)
    }

    fn require(&self, key: &str) -> Result<Row<'a>, Error> {
        self.find(key).ok_or_else(|| self.lacks(format_args!("`{key}`")))
    }

    fn allow(&self, keys: &[&str]) -> Result<(), Error> {
        let Some(&row) = self.rows.iter().find(|row| !keys.contains(&&**row.0.get_ref())) else { return Ok(()) };
        let nearest = keys.iter().min_by_key(|key| strsim::levenshtein(key, row.0.get_ref()));
        let help = format!("the nearest name is `{}`", nearest.unwrap_or(&""));
        Err(self.error(row, "means nothing here").help(help))
    }

    fn table(&self, row: Row<'a>) -> Result<Self, Error> {
        let table: &DeTable = row.1.get_ref().as_table().ok_or_else(|| self.error(row, "must be a table"))?;
        Ok(Self { source: self.source, rows: rows(table), name: Some(row) })
    }

    fn text(&self, row: Row<'a>) -> Result<&'a str, Error> {
        row.1.get_ref().as_str().ok_or_else(|| self.error(row, "must be text, in quotes"))
    }

    /// None if there is no such key.
    fn texts(&self, key: &str) -> Result<Vec<String>, Error> {
        let Some(row) = self.find(key) else { return Ok(Vec::new()) };
        let items = row.1.get_ref().as_array();
        let texts =
            items.and_then(|items| items.iter().map(|item| Some(item.get_ref().as_str()?.to_owned())).collect());
        texts.ok_or_else(|| self.error(row, "must be a list of texts, such as [\"a\", \"b\"]"))
    }

    /// The index of the text that the row has.
    fn choice(&self, row: Row<'a>, choices: &[&str]) -> Result<usize, Error> {
        let text = self.text(row)?;
        let index = choices.iter().position(|choice| choice.eq_ignore_ascii_case(text));
        index.ok_or_else(|| self.error(row, format_args!("must be one of {}", choices.join(", "))))
    }

    fn number(&self, row: Row<'a>) -> Result<i64, Error> {
        let number = row.1.get_ref().as_integer().and_then(|it| i64::from_str_radix(it.as_str(), it.radix()).ok());
        number.ok_or_else(|| self.error(row, "must be a whole number, with no quotes, such as 4 or 0x4000_c000"))
    }

    fn number_within(&self, row: Row<'a>, least: i64, most: i64) -> Result<i64, Error> {
        let number = Some(self.number(row)?).filter(|number| (least..=most).contains(number));
        number.ok_or_else(|| self.error(row, format_args!("must be from {least} to {most}")))
    }

    fn size(&self, row: Row<'a>) -> Result<u64, Error> {
        match row.1.get_ref() {
            DeValue::String(text) => size(text).map_err(|reason| self.error(row, format_args!("is wrong: {reason}"))),
            _ => self.number_within(row, 1, ADDRESS_SPACE as i64).map(i64::cast_unsigned),
        }
    }

    /// The fault completes a sentence that starts with the key.
    fn error(&self, (key, _): Row, fault: impl Display) -> Error {
        self.source.error(key.span(), format!("`{}` {fault}", key.get_ref()))
    }

    fn lacks(&self, what: impl Display) -> Error {
        match self.name {
            Some(name) => self.error(name, format_args!("needs {what}")),
            None => Error::new(cortado::Fault::Usage, format!("{}: a board needs {what}", self.source.path.display()))
                .help("`cortado board lm3s6965evb` prints a file to start from"),
        }
    }
}
