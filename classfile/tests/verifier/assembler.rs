//! Writes class files, sound or not.
//!
//! Code is a list of words: a mnemonic, a byte such as `-3`, or the two-byte index of a constant. That is a class
//! (`@a/B`), a field (`a/B.size:I`), a method (`a/B.run:()V`) or an interface's method (`!a/B.run:()V`).

pub(crate) const PUBLIC: u16 = 0x0001;
pub(crate) const PROTECTED: u16 = 0x0004;
pub(crate) const STATIC: u16 = 0x0008;
pub(crate) const FINAL: u16 = 0x0010;
pub(crate) const NATIVE: u16 = 0x0100;
/// It is abstract too.
pub(crate) const INTERFACE: u16 = 0x0600;

/// Runs of consecutive opcodes, each with its first.
const MNEMONICS: [(u8, &str); 12] = [
    (0x00, "nop aconst_null iconst_m1 iconst_0"),
    (0x09, "lconst_0 lconst_1 fconst_0"),
    (0x13, "ldc_w ldc2_w iload lload fload dload aload"),
    (0x2e, "iaload laload faload daload aaload baload"),
    (0x36, "istore lstore fstore dstore astore"),
    (0x57, "pop pop2 dup dup_x1 dup_x2 dup2 dup2_x1 dup2_x2 swap"),
    (0x84, "iinc i2l i2f"),
    (0x99, "ifeq"),
    (0xa7, "goto jsr ret tableswitch lookupswitch ireturn lreturn freturn dreturn areturn return"),
    (0xb2, "getstatic putstatic getfield putfield invokevirtual invokespecial invokestatic invokeinterface"),
    (0xbb, "new newarray anewarray arraylength athrow checkcast"),
    (0xc4, "wide multianewarray ifnull ifnonnull goto_w jsr_w"),
];

#[derive(Clone, Default)]
pub(crate) struct Code {
    pub(crate) max_stack: u16,
    pub(crate) max_locals: u16,
    pub(crate) words: String,
    /// The rows of the exception table, in words.
    pub(crate) handlers: Vec<String>,
    /// The body of the `StackMapTable`, in words.
    pub(crate) stack_map: Option<String>,
}

impl From<&str> for Code {
    fn from(words: &str) -> Self {
        Self { max_stack: 4, max_locals: 4, words: words.to_owned(), ..Self::default() }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Class {
    pub(crate) name: String,
    major: u16,
    flags: u16,
    superclass: String,
    // The items of each list of the file.
    constants: Vec<Vec<u8>>,
    interfaces: Vec<Vec<u8>>,
    fields: Vec<Vec<u8>>,
    methods: Vec<Vec<u8>>,
    attributes: Vec<Vec<u8>>,
}

fn u2(value: usize) -> Vec<u8> {
    u16::try_from(value).unwrap().to_be_bytes().to_vec()
}

fn list(items: &[Vec<u8>]) -> Vec<u8> {
    [u2(items.len()), items.concat()].concat()
}

/// The bytes after their length.
pub(crate) fn sized(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_be_bytes(), bytes].concat()
}

impl Class {
    pub(crate) fn new(major: u16, flags: u16, name: &str, superclass: &str) -> Self {
        Self { name: name.to_owned(), major, flags, superclass: superclass.to_owned(), ..Self::default() }
    }

    pub(crate) fn implementing(mut self, interface: &str) -> Self {
        let index = self.class(interface);
        self.interfaces.push(index);
        self
    }

    /// Adds a field, or a method without code.
    pub(crate) fn declaring(self, flags: u16, name: &str, descriptor: &str) -> Self {
        self.member(flags, name, descriptor, &[])
    }

    pub(crate) fn method(mut self, flags: u16, name: &str, descriptor: &str, code: &Code) -> Self {
        let sizes = [code.max_stack, code.max_locals].map(u16::to_be_bytes).concat();
        let bytes = sized(&self.assemble(&code.words));
        let handlers: Vec<_> = code.handlers.iter().map(|row| self.assemble(row)).collect();
        let tables = code.stack_map.as_ref().map(|words| {
            let body = self.assemble(words);
            self.named("StackMapTable", &body)
        });
        let code = self.named("Code", &[sizes, bytes, list(&handlers), list(tables.as_slice())].concat());
        self.member(flags, name, descriptor, &[code])
    }

    pub(crate) fn attribute(mut self, name: &str, words: &str) -> Self {
        let body = self.assemble(words);
        let attribute = self.named(name, &body);
        self.attributes.push(attribute);
        self
    }

    pub(crate) fn into_file(mut self) -> Vec<u8> {
        let names = [self.name.clone(), self.superclass.clone()].map(|name| self.class(&name)).concat();
        let header = [0xcafe, 0xbabe, 0, self.major].map(u16::to_be_bytes).concat();
        let start = [header, u2(self.constants.len() + 1), self.constants.concat(), u2(self.flags.into()), names];
        let lists = [&self.interfaces, &self.fields, &self.methods, &self.attributes].map(|items| list(items));
        [start.concat(), lists.concat()].concat()
    }

    fn member(mut self, flags: u16, name: &str, descriptor: &str, attributes: &[Vec<u8>]) -> Self {
        let member = [u2(flags.into()), self.text(name), self.text(descriptor), list(attributes)].concat();
        if descriptor.starts_with('(') { &mut self.methods } else { &mut self.fields }.push(member);
        self
    }

    fn named(&mut self, attribute: &str, body: &[u8]) -> Vec<u8> {
        [self.text(attribute), sized(body)].concat()
    }

    fn assemble(&mut self, words: &str) -> Vec<u8> {
        words.split_whitespace().flat_map(|word| self.word(word)).collect()
    }

    fn word(&mut self, word: &str) -> Vec<u8> {
        if let Ok(byte) = word.parse::<i16>() {
            return vec![byte as u8];
        }
        if let Some(name) = word.strip_prefix('@') {
            return self.class(name);
        }
        let Some((class, member)) = word.split_once('.') else {
            let mut opcodes = MNEMONICS.iter().flat_map(|&(first, run)| run.split(' ').zip(first..));
            return vec![opcodes.find(|&(name, _)| name == word).expect(word).1];
        };
        let (name, descriptor) = member.split_once(':').unwrap();
        let name_and_type = [self.text(name), self.text(descriptor)];
        let parts = [self.class(class.trim_start_matches('!')), self.constant(12, &name_and_type)];
        self.constant(9 + u8::from(descriptor.starts_with('(')) + u8::from(class.starts_with('!')), &parts)
    }

    /// Equal constants are not shared, as the JVMS allows.
    fn constant(&mut self, tag: u8, parts: &[Vec<u8>]) -> Vec<u8> {
        self.constants.push([vec![tag], parts.concat()].concat());
        u2(self.constants.len())
    }

    fn text(&mut self, text: &str) -> Vec<u8> {
        self.constant(1, &[u2(text.len()), text.into()])
    }

    fn class(&mut self, name: &str) -> Vec<u8> {
        let name = self.text(name);
        self.constant(7, &[name])
    }
}
