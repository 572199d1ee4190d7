//! Builds a base, and reads one back.

use std::collections::BTreeMap;
use std::path::Path;

use cortado_classfile::ClassPath;
use cortado_frontend::{Linkage, digest};
use cortado_runtime::GDB_MODULES_SCRIPT;

use super::file::{self, File, Survey};
use super::record::Record;
use super::{Built, ENTRY, link};
use crate::ir::{self, Level};
use crate::java::{self, Application, Jdk, Options, Part};
use crate::linker::{Definition, Object};
use crate::targets::{self, StackChecks, Target};
use crate::toolkit::{self, UNCHECKED_STACK};
use crate::{Error, Fault};

/// The least that a board's stacks keep below their limits for the code of modules.
const LEAST_SPARE_STACK: u64 = 1024;

/// They keep a quarter of `--stack`, or else of the default as far as this.
const AMPLE_STACK: u64 = 16 << 10;

const LEVELS: [Level; 3] = [Level::None, Level::Speed, Level::Size];

/// An executable that was built to load modules.
pub struct Base {
    pub(super) file: File,
    pub(super) target: Box<dyn Target>,
    pub(super) options: Options,
    pub(super) level: Level,
    pub(super) class_path: ClassPath,
    pub(super) addresses: BTreeMap<String, u64>,
    pub(super) digest: u64,
    /// What a module must have in its header: two halves of a hash, and a number for the CPU.
    pub(super) identity: Vec<u32>,
}

/// Links a program that can load modules. `soft_float` tells whether the target has been made so.
pub fn build_base(
    jdk: &Jdk,
    application: &Application,
    mut options: Options,
    (target, soft_float): (&dyn Target, bool),
    toolkit: &toolkit::Options,
) -> Result<Built, Error> {
    if toolkit.position_independent || !toolkit.foreign.is_empty() || toolkit.foreign.is_dynamic() {
        return Err(Error::new(Fault::Usage, "a program that has --with modules cannot be linked with C, or be --pic"));
    }
    options.with.push(Part::Modules);
    let (description, mut toolkit) = (target.description(), toolkit.clone());
    toolkit.debug_info &= !toolkit.strip;
    let java::Translation { mut module, warnings } = java::translate(jdk, application, options.clone())?;
    if let Some((_, script)) = &mut module.declarations.script {
        *script = format!("{script}{GDB_MODULES_SCRIPT}").into();
    }
    let (digest, mut record) = (digest(&module), Record::default());
    let Some(identity) = module.find(Linkage::IDENTITY) else { unreachable!("every base has it") };
    module.symbols[identity].exported = true;
    let checks = StackChecks::of(&module);
    ir::optimize(&mut module, &toolkit.passes)?;
    if !module.functions.values().any(|function| function.symbols().any(|symbol| symbol == identity)) {
        return Err(Error::new(Fault::Input, "the program has --with modules, and no way to load one")
            .help("call Class.forName, ServiceLoader.load, or cortado.modules.Modules.load"));
    }
    let mut codegen = toolkit.for_codegen();
    // A module may call any of its functions.
    codegen.standard_calls = true;
    let functions = targets::compile(target, &mut module, codegen)?;
    let mut object = toolkit::pack(&module, &functions, description, &toolkit)?;

    let mut memory = toolkit.board.as_ref().map(|board| board.1.clone());
    if let Some((memory, board)) = memory.as_mut().zip(options.board.as_ref()) {
        let spare = LEAST_SPARE_STACK.max(options.stack_size.unwrap_or(board.main_stack_bytes().min(AMPLE_STACK)) / 4);
        // A chain of calls with no check may run through the base, a module, and the base again.
        let bytes = (2 * u64::from(checks.reserve(&module, &functions)) + spare).next_multiple_of(16);
        let symbols = object.symbols.iter_mut().filter(|symbol| &*symbol.name == UNCHECKED_STACK);
        symbols.for_each(|symbol| symbol.definition = Definition::Absolute(bytes));
        memory.reserved.push(("the room below the stack's limit".to_owned(), bytes));
        record.put("spare stack", [spare]);
        record.put("rom", [memory.rom.size]);
    }
    let unstripped = toolkit::Options { strip: false, ..toolkit.clone() };
    let survey = Survey::of(&link(&object, ENTRY, &unstripped, memory.clone())?.bytes)?;
    let machine = file::hash(format!("{} {} {soft_float}", description.name, description.cpu).as_bytes());
    let hash = survey.contents ^ digest;
    let identity = [hash as u32, (hash >> 32) as u32, machine as u32];
    set_identity(&mut object, module.layout, identity);
    let linked = link(&object, ENTRY, &toolkit, memory)?;

    record.put("target", [description.name, description.cpu]);
    record.put("soft float", [soft_float]);
    record.put("level", LEVELS.iter().position(|&level| level == toolkit.passes.level));
    record.put("digest", [digest]);
    record.put("identity", identity);
    record.put("free ram", [survey.end]);
    record.put_pairs("symbols", survey.symbols);
    record.put_options(&options);
    record.put_class_path(application.class_path())?;
    Ok(Built { bytes: file::finish(linked.bytes, module.layout, "base", 0, record), map: linked.map, warnings })
}

fn set_identity(object: &mut Object, layout: ir::DataLayout, identity: [u32; 3]) {
    let symbol = object.symbols.iter().find(|symbol| &*symbol.name == Linkage::IDENTITY);
    if let Some(Definition::InSection(section, _)) = symbol.map(|symbol| symbol.definition) {
        let fields = object.sections[section.0].bytes.chunks_mut(4);
        fields.zip(identity).for_each(|(field, number)| layout.write(field, number.into()));
    }
}

impl Base {
    /// Reads the file that [`build_base`] made.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let file = File::read(path, "base")?;
        let error = file.unreadable();
        Self::from_file(file).ok_or(error)
    }

    fn from_file(file: File) -> Option<Self> {
        let record = &file.record;
        let [name, cpu]: [String; 2] = record.list("target")?.try_into().ok()?;
        let target = targets::find(&name, Some(&cpu)).ok()?;
        let target = if record.one("soft float")? { target.with_soft_float().ok()? } else { target };
        Some(Self {
            options: record.options(target.description())?,
            target,
            level: *LEVELS.get(record.one::<usize>("level")?)?,
            class_path: record.class_path()?,
            addresses: record.pairs("symbols")?,
            digest: record.one("digest")?,
            identity: record.list("identity")?,
            file,
        })
    }

    /// What it was built for, as its modules are.
    pub fn target(&self) -> &dyn Target {
        &*self.target
    }

    /// Whether that target was told to use no float unit.
    pub fn has_soft_float(&self) -> bool {
        self.file.record.one("soft float") == Some(true)
    }

    /// What it was built with. Its modules inherit these.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// What it was optimised for, as its modules are.
    pub fn level(&self) -> Level {
        self.level
    }
}
