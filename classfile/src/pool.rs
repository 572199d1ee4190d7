//! The constant pool (JVMS 4.4). Every look-up checks the index and the kind of entry.

use std::sync::Arc;

use crate::constant::{Constant, DynamicRef, HandleKind, MemberRef, MethodHandle};
use crate::reader::{FormatError, Reader, Result};

#[derive(Clone, Debug)]
pub(crate) enum Entry {
    /// Index zero, or the second half of a long or double.
    Unusable,
    /// One that only `module-info` may have.
    OfModule,
    Text(Arc<str>),
    /// Text with a lone surrogate, which a `str` cannot hold.
    UnpairedText(Box<[u16]>),
    Int(i32),
    Float(f32),
    Long(i64),
    Double(f64),
    Class(u16),
    String(u16),
    Field {
        class: u16,
        name_and_type: u16,
    },
    Method {
        class: u16,
        name_and_type: u16,
        in_interface: bool,
    },
    NameAndType {
        name: u16,
        descriptor: u16,
    },
    MethodHandle {
        kind: u8,
        member: u16,
    },
    MethodType(u16),
    Dynamic {
        bootstrap: u16,
        name_and_type: u16,
    },
    InvokeDynamic {
        bootstrap: u16,
        name_and_type: u16,
    },
}

#[derive(Clone, Debug, Default)]
pub(crate) struct ConstantPool {
    entries: Vec<Entry>,
    /// Whether some character takes more bytes than it needs.
    pub(crate) has_overlong_text: bool,
}

impl ConstantPool {
    pub(crate) fn parse(reader: &mut Reader) -> Result<Self> {
        let count = usize::from(reader.u16()?);
        let mut entries = Vec::with_capacity(count.min(reader.remaining()));
        entries.push(Entry::Unusable);
        let mut has_overlong_text = false;
        while entries.len() < count {
            let entry = parse_entry(reader, &mut has_overlong_text)?;
            let takes_two_slots = matches!(entry, Entry::Long(_) | Entry::Double(_));
            entries.push(entry);
            if takes_two_slots {
                entries.push(Entry::Unusable);
            }
        }
        if entries.len() > count {
            return Err(FormatError::new("the constant pool outgrows its count"));
        }
        Ok(Self { entries, has_overlong_text })
    }

    pub(crate) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// How many bootstrap methods the class must have for every entry to name one.
    pub(crate) fn bootstrap_methods_needed(&self) -> usize {
        let needed = self.entries.iter().map(|entry| match *entry {
            Entry::Dynamic { bootstrap, .. } | Entry::InvokeDynamic { bootstrap, .. } => usize::from(bootstrap) + 1,
            _ => 0,
        });
        needed.max().unwrap_or(0)
    }

    pub(crate) fn strings(&self) -> impl Iterator<Item = Arc<str>> {
        self.entries
            .iter()
            .filter_map(|entry| if let Entry::String(text) = *entry { self.text(text).ok() } else { None })
    }

    pub(crate) fn members(&self) -> impl Iterator<Item = MemberRef> {
        self.entries.iter().filter_map(|entry| match *entry {
            Entry::Field { class, name_and_type } => self.member(class, name_and_type, false).ok(),
            Entry::Method { class, name_and_type, in_interface } => {
                self.member(class, name_and_type, in_interface).ok()
            }
            _ => None,
        })
    }

    fn entry(&self, index: u16) -> &Entry {
        self.entries.get(usize::from(index)).unwrap_or(&Entry::Unusable)
    }

    /// A name or descriptor. A lone surrogate is spelled `\ud800`, so that different names stay different.
    pub(crate) fn text(&self, index: u16) -> Result<Arc<str>> {
        match self.entry(index) {
            Entry::Text(text) => Ok(text.clone()),
            Entry::UnpairedText(units) => Ok(char::decode_utf16(units.iter().copied())
                .map(|unit| unit.map_or_else(|lone| format!("\\u{:x}", lone.unpaired_surrogate()), String::from))
                .collect::<String>()
                .into()),
            _ => Err(expected("text", index)),
        }
    }

    pub(crate) fn utf16(&self, index: u16) -> Result<Arc<[u16]>> {
        match self.entry(index) {
            Entry::Text(text) => Ok(text.encode_utf16().collect()),
            Entry::UnpairedText(units) => Ok(Arc::from(&**units)),
            _ => Err(expected("text", index)),
        }
    }

    pub(crate) fn class(&self, index: u16) -> Result<Arc<str>> {
        match *self.entry(index) {
            Entry::Class(name) => self.text(name),
            _ => Err(expected("a class", index)),
        }
    }

    pub(crate) fn name_and_type(&self, index: u16) -> Result<(Arc<str>, Arc<str>)> {
        match *self.entry(index) {
            Entry::NameAndType { name, descriptor } => Ok((self.text(name)?, self.text(descriptor)?)),
            _ => Err(expected("a name and type", index)),
        }
    }

    pub(crate) fn field(&self, index: u16) -> Result<MemberRef> {
        match *self.entry(index) {
            Entry::Field { class, name_and_type } => self.member(class, name_and_type, false),
            _ => Err(expected("a field", index)),
        }
    }

    pub(crate) fn method(&self, index: u16) -> Result<MemberRef> {
        match *self.entry(index) {
            Entry::Method { class, name_and_type, in_interface } => self.member(class, name_and_type, in_interface),
            _ => Err(expected("a method", index)),
        }
    }

    fn member(&self, class: u16, name_and_type: u16, in_interface: bool) -> Result<MemberRef> {
        let (name, descriptor) = self.name_and_type(name_and_type)?;
        Ok(MemberRef { class: self.class(class)?, name, descriptor, in_interface })
    }

    pub(crate) fn method_handle(&self, index: u16) -> Result<MethodHandle> {
        use HandleKind::*;
        let Entry::MethodHandle { kind, member } = *self.entry(index) else {
            return Err(expected("a method handle", index));
        };
        let (kind, member) = match kind {
            1..=4 => ([GetField, GetStatic, PutField, PutStatic][usize::from(kind - 1)], self.field(member)?),
            5..=9 => {
                let kinds = [InvokeVirtual, InvokeStatic, InvokeSpecial, NewInvokeSpecial, InvokeInterface];
                (kinds[usize::from(kind - 5)], self.method(member)?)
            }
            _ => return Err(FormatError::new(format!("{kind} is not a kind of method handle"))),
        };
        Ok(MethodHandle { kind, member })
    }

    pub(crate) fn call_site(&self, index: u16) -> Result<DynamicRef> {
        match *self.entry(index) {
            Entry::InvokeDynamic { bootstrap, name_and_type } => self.dynamic(bootstrap, name_and_type),
            _ => Err(expected("a call site", index)),
        }
    }

    fn dynamic(&self, bootstrap: u16, name_and_type: u16) -> Result<DynamicRef> {
        let (name, descriptor) = self.name_and_type(name_and_type)?;
        Ok(DynamicRef { bootstrap, name, descriptor })
    }

    pub(crate) fn constant(&self, index: u16) -> Result<Constant> {
        Ok(match *self.entry(index) {
            Entry::Int(value) => Constant::Int(value),
            Entry::Float(value) => Constant::Float(value),
            Entry::Long(value) => Constant::Long(value),
            Entry::Double(value) => Constant::Double(value),
            Entry::String(text) => Constant::String(self.utf16(text)?),
            Entry::Class(name) => Constant::Class(self.text(name)?),
            Entry::MethodType(descriptor) => Constant::MethodType(self.text(descriptor)?),
            Entry::MethodHandle { .. } => Constant::MethodHandle(self.method_handle(index)?),
            Entry::Dynamic { bootstrap, name_and_type } => Constant::Dynamic(self.dynamic(bootstrap, name_and_type)?),
            _ => return Err(expected("a loadable constant", index)),
        })
    }
}

/// Looks up an index for which zero means "none".
pub(crate) fn optional<T>(index: u16, look_up: impl FnOnce(u16) -> Result<T>) -> Result<Option<T>> {
    (index != 0).then(|| look_up(index)).transpose()
}

fn expected(what: &str, index: u16) -> FormatError {
    FormatError::new(format!("constant #{index} is not {what}"))
}

fn parse_entry(reader: &mut Reader, has_overlong_text: &mut bool) -> Result<Entry> {
    Ok(match reader.u8()? {
        1 => {
            let length = reader.u16()?;
            parse_text(reader.bytes(length.into())?, has_overlong_text)?
        }
        3 => Entry::Int(reader.i32()?),
        4 => Entry::Float(f32::from_bits(reader.u32()?)),
        5 => Entry::Long(reader.i64()?),
        6 => Entry::Double(f64::from_bits(reader.i64()?.cast_unsigned())),
        7 => Entry::Class(reader.u16()?),
        8 => Entry::String(reader.u16()?),
        9 => Entry::Field { class: reader.u16()?, name_and_type: reader.u16()? },
        tag @ (10 | 11) => {
            Entry::Method { class: reader.u16()?, name_and_type: reader.u16()?, in_interface: tag == 11 }
        }
        12 => Entry::NameAndType { name: reader.u16()?, descriptor: reader.u16()? },
        15 => Entry::MethodHandle { kind: reader.u8()?, member: reader.u16()? },
        16 => Entry::MethodType(reader.u16()?),
        17 => Entry::Dynamic { bootstrap: reader.u16()?, name_and_type: reader.u16()? },
        18 => Entry::InvokeDynamic { bootstrap: reader.u16()?, name_and_type: reader.u16()? },
        19 | 20 => reader.u16().map(|_| Entry::OfModule)?,
        tag => return Err(FormatError::new(format!("{tag} is not a constant pool tag"))),
    })
}

/// Decodes modified UTF-8 (JVMS 4.4.7), which encodes each UTF-16 unit on its own and never has a zero byte.
fn parse_text(bytes: &[u8], has_overlong_text: &mut bool) -> Result<Entry> {
    if let Ok(text) = str::from_utf8(bytes)
        && bytes.iter().all(|byte| (1..0xf0).contains(byte))
    {
        return Ok(Entry::Text(text.into()));
    }
    let mut units = Vec::with_capacity(bytes.len());
    let mut rest = bytes;
    while !rest.is_empty() {
        let low_bits = |byte: u8| u16::from(byte & 0x3f);
        let (unit, length) = match *rest {
            [only @ 0x01..=0x7f, ..] => (u16::from(only), 1),
            [high @ 0xc0..=0xdf, low @ 0x80..=0xbf, ..] => (low_bits(high) << 6 | low_bits(low), 2),
            [high @ 0xe0..=0xef, middle @ 0x80..=0xbf, low @ 0x80..=0xbf, ..] => {
                (u16::from(high & 0x0f) << 12 | low_bits(middle) << 6 | low_bits(low), 3)
            }
            _ => return Err(FormatError::new("a constant is not valid modified UTF-8")),
        };
        *has_overlong_text |= matches!((length, unit), (2, 0x01..0x80) | (3, ..0x800));
        units.push(unit);
        rest = &rest[length..];
    }
    Ok(String::from_utf16(&units).map_or_else(|_| Entry::UnpairedText(units.into()), |text| Entry::Text(text.into())))
}
