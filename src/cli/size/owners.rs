//! Tells from a symbol's name which part, package, class and member it belongs to.

use cortado_classfile::{FieldType, MethodDescriptor};

use super::image::Piece;

const NO_CLASS: &str = "(no class)";
const RUNTIME: &str = "runtime: core";

/// The parts of the runtime, each with words that the names of its classes have.
const RUNTIME_PARTS: [(&str, &str); 5] = [
    (
        "runtime: collector",
        "Alloc Barrier Collect Compact Gc Generational Greys Heap Holes Incremental LargeObjects LiveMap Marker Pacer \
         Reference Scavenger Sweeper Tracer Watermarks",
    ),
    ("runtime: exceptions", "Exception Failure Frame Linkage Trace"),
    ("runtime: threads", "Atomic Fence Futex Lock Monitor Park Safepoint Thread"),
    ("runtime: reflection", "Callers Classes Dynamic Metadata Proxies Resource"),
    ("runtime: system", "cortado.system. Linux NativeMemory Platform Signal Standard"),
];
const LIBRARY_PACKAGES: [&str; 6] = ["cortado.library.", "java.", "javax.", "jdk.", "sun.", "com.sun."];

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Owner {
    pub(super) part: &'static str,
    pub(super) package: String,
    pub(super) class: String,
    pub(super) member: String,
}

impl Owner {
    /// Methods are called `a.B.name`, with a descriptor if they are overloaded; static fields `a.B.name`; class
    /// objects `a.B.class`; and other objects `a.B#7`.
    pub(super) fn of(piece: &Piece) -> Self {
        let Some(symbol) = &piece.symbol else { return Self::classless("padding", "(padding)") };
        let (name, descriptor) = symbol.split_at(symbol.find('(').filter(|_| piece.is_code).unwrap_or(symbol.len()));
        let instance = name.rsplit_once('#').filter(|(_, number)| !piece.is_code && number.parse::<u32>().is_ok());
        let (class, member) = match instance {
            Some((class, _)) => (class, "(instances)"),
            None => name.rsplit_once('.').unwrap_or(("", name)),
        };
        if class.is_empty() || class == "cortado" || class == "cortado.table" {
            let part = match symbol {
                _ if symbol.contains("frame_table") => "runtime: frame table",
                _ if symbol.contains("reflection") => "runtime: reflection",
                _ if symbol.starts_with("cortado") || symbol.starts_with('_') => RUNTIME,
                _ => "application",
            };
            return Self::classless(part, instance.map_or(symbol, |(kind, _)| kind));
        }
        let class = FieldType::parse(class)
            .ok()
            .filter(|_| class.starts_with('['))
            .map_or(class.to_owned(), |ty| ty.java_name());
        let (package, simple_name) = class.rsplit_once('.').unwrap_or(("(no package)", &class));
        let part = match member {
            "(instances)" => "image heap",
            "class" => "class objects",
            _ if LIBRARY_PACKAGES.iter().any(|prefix| class.starts_with(prefix)) => "class library",
            _ if class.starts_with("cortado.") => runtime_part(&class),
            _ => "application",
        };
        let member = member.to_owned() + &parameters(descriptor);
        Self { part, package: package.to_owned(), class: simple_name.to_owned(), member }
    }

    pub(super) fn class_name(&self) -> String {
        if self.package.starts_with('(') { self.class.clone() } else { format!("{}.{}", self.package, self.class) }
    }

    pub(super) fn member_name(&self) -> String {
        match &self.member {
            member if self.class == NO_CLASS => member.clone(),
            member if member.starts_with('(') => format!("{} {member}", self.class_name()),
            member => format!("{}.{member}", self.class_name()),
        }
    }

    fn classless(part: &'static str, name: &str) -> Self {
        Self { part, package: NO_CLASS.to_owned(), class: NO_CLASS.to_owned(), member: name.to_owned() }
    }
}

fn runtime_part(class: &str) -> &'static str {
    let found = RUNTIME_PARTS.iter().find(|(_, words)| words.split(' ').any(|word| class.contains(word)));
    found.map_or(RUNTIME, |&(part, _)| part)
}

/// A descriptor's parameters as source code has them, without their packages.
fn parameters(descriptor: &str) -> String {
    let Ok(ty) = MethodDescriptor::parse(descriptor) else { return descriptor.to_owned() };
    let short = |ty: &FieldType| ty.java_name().rsplit('.').next().unwrap_or_default().to_owned();
    format!("({})", ty.parameters.iter().map(short).collect::<Vec<_>>().join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn symbols_are_read_as_the_front_end_names_them() {
        for (symbol, is_code, part, name) in [
            ("a.B.run(I[Ljava/lang/String;)V", true, "application", "a.B.run(int, String[])"),
            ("Main.main", true, "application", "Main.main"),
            ("java.util.HashMap.get", true, "class library", "java.util.HashMap.get"),
            ("cortado.runtime.Compactor.mark", true, "runtime: collector", "cortado.runtime.Compactor.mark"),
            ("cortado.runtime.Tracer.visit", true, "runtime: collector", "cortado.runtime.Tracer.visit"),
            ("cortado.system.Entropy.fill", true, "runtime: system", "cortado.system.Entropy.fill"),
            ("[Ljava.lang.String;#12", false, "image heap", "java.lang.String[] (instances)"),
            ("[I.class", false, "class objects", "int[].class"),
            ("cortado.table#3", false, RUNTIME, "cortado.table"),
            ("_start", true, RUNTIME, "_start"),
        ] {
            let owner = Owner::of(&Piece { symbol: Some(symbol.to_owned()), is_code, footprint: Default::default() });
            assert_eq!((owner.part, &*owner.member_name()), (part, name));
        }
    }
}
