//! What C adds to the analysis: another way to start, and the functions that it can call by name.

use std::collections::BTreeSet;

use super::{Fact, Reachability};
use crate::code::{EXPORT, JNI_FUNCTION, add_export, add_jni_entry, add_refusal, annotation_text};
use crate::error::Result;
use crate::world::{Helper, MethodId, World};
use crate::{Foreign, Options};

const EXPORTS: &str = "cortado/runtime/Exports";
const INVOCATION: &str = "cortado/runtime/jni/Invocation";
const JVM_FUNCTIONS: &str = "cortado/runtime/jni/JvmFunctions";

/// The JDK's libraries that import from the JVM. The others need the first, whose imports are all bound as it loads.
const JDK_LIBRARIES: [&str; 4] = ["lib/libjava.so", "lib/libmanagement.so", "lib/librmi.so", "lib/libverify.so"];

impl World {
    /// Chooses the method that everything else is reached from.
    pub(super) fn choose_start(&mut self, options: &Options) -> Result<()> {
        match &options.foreign {
            Some(Foreign { is_library: true, .. }) => return self.start_at(Helper::new("Exports", "startForC")),
            Some(Foreign { has_libc: true, .. }) => self.start_at(Helper::new("CProgram", "enter"))?,
            _ => {}
        }
        self.main = Some(self.find_main(&options.main_class)?);
        Ok(())
    }
}

impl Reachability {
    /// Keeps all that C can call by name.
    pub(super) fn start_foreign(&mut self) -> Result<()> {
        let Some(foreign) = self.options().foreign.clone() else { return Ok(()) };
        let is_wanted = |symbol: &str| foreign.wanted.contains(symbol);
        self.export_from(EXPORTS, |symbol| foreign.is_library || is_wanted(symbol))?;
        self.export_from(INVOCATION, |symbol| foreign.offers_jni || is_wanted(symbol))?;
        let is_jvm = foreign.loads_libraries;
        self.export_from(JVM_FUNCTIONS, |symbol| is_jvm || is_wanted(symbol))?;
        for method in self.evaluator.world.exported_methods()? {
            let entry = add_export(&mut self.evaluator.world, method)?;
            self.keep_for_c(entry)?;
        }
        for symbol in if is_jvm { self.imports_of_jdk()? } else { BTreeSet::new() } {
            if !self.world().border.exports.contains_key(&*symbol) && !foreign.linked.contains(&symbol) {
                let refusal = add_refusal(&mut self.evaluator.world, &symbol)?;
                self.keep_for_c(refusal)?;
            }
        }
        Ok(())
    }

    /// The options to start again with, if the application is bound to C that they do not provide for.
    pub(crate) fn options_for_imports(&self) -> Option<Options> {
        let (border, mut options) = (&self.world().border, self.options().clone());
        let mut imports = border.imports.iter().filter(|(method, _)| self.methods.contains_key(method)).peekable();
        imports.peek()?;
        let is_new = options.foreign.is_none();
        let foreign = options.foreign.get_or_insert_default();
        // Exports are not looked for until there is C.
        let is_missing = |symbol: &str| !is_new && !foreign.defines(symbol) && !border.exports.contains_key(symbol);
        let lacks_libc = !foreign.has_libc
            && self.options().board.is_none()
            && imports.any(|(_, symbol)| symbol.as_deref().is_some_and(is_missing));
        foreign.has_libc |= lacks_libc;
        (is_new || lacks_libc).then_some(options)
    }

    /// Lets C call a method with any arguments.
    pub(super) fn keep_for_c(&mut self, method: MethodId) -> Result<()> {
        let arguments = vec![Fact::Any; self.world().signature(method)?.parameters.len()];
        self.call(method, &arguments).map(drop)
    }

    fn export_from(&mut self, class: &str, is_wanted: impl Fn(&str) -> bool) -> Result<()> {
        let class = self.evaluator.world.class(class)?;
        for method in self.world()[class].methods() {
            let world = &mut self.evaluator.world;
            let wanted =
                |name, element| annotation_text(world.annotation(method, name)?, element).filter(|it| is_wanted(it));
            let entry = if let Some(symbol) = world[method].marks.export.clone().filter(|it| is_wanted(it)) {
                world.claim_export(&symbol, method).map(|()| method)?
            } else if let Some(symbol) = wanted(JNI_FUNCTION, "symbol") {
                add_jni_entry(world, method, symbol)?
            } else if wanted(EXPORT, "value").is_some() {
                add_export(world, method)?
            } else {
                continue;
            };
            self.initialize_now(class)?;
            self.keep_for_c(entry)?;
        }
        Ok(())
    }

    fn imports_of_jdk(&self) -> Result<BTreeSet<String>> {
        let mut symbols = BTreeSet::new();
        for library in JDK_LIBRARIES {
            let bytes = self.world().jdk_file(library)?.unwrap_or_default();
            let is_symbol = |text: &&[u8]| text.starts_with(b"JVM_") && text[4..].iter().all(u8::is_ascii_alphanumeric);
            symbols.extend(
                bytes.split(|&byte| byte == 0).filter(is_symbol).map(|text| String::from_utf8_lossy(text).into()),
            );
        }
        Ok(symbols)
    }
}
