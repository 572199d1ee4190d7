//! The annotations by which the runtime directs the compiler. They mean nothing in other classes.

use std::sync::Arc;

use cortado_classfile::{self as classfile, Annotation, ClassFile, ElementValue};

/// What the annotations on a method ask for. Each is documented in the runtime's `cortado.annotation`.
#[derive(Clone, Default)]
pub(crate) struct Marks {
    pub(crate) inline: bool,
    pub(crate) never_inline: bool,
    pub(crate) cold: bool,
    pub(crate) uninterruptible: bool,
    pub(crate) unchecked: bool,
    pub(crate) no_stack_check: bool,
    /// The feature that a native method would need.
    pub(crate) unsupported: Option<Arc<str>>,
    /// The part of the runtime that a call brings in.
    pub(crate) needs: Option<Arc<str>>,
    /// The part that the application brings in by passing a string that is not a constant.
    pub(crate) needs_if_computed: Option<Arc<str>>,
    /// The symbol by which code outside Java calls it.
    pub(crate) export: Option<Arc<str>>,
    pub(crate) fold: bool,
    pub(crate) setting: bool,
    pub(crate) reflects: Option<Subject>,
    /// Whether it asks which class has called it. The JDK's own annotation says so.
    pub(crate) caller_sensitive: bool,
    pub(crate) binding: Option<Binding>,
}

/// What a reflective method looks for. The runtime's `Subject` describes each.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Subject {
    Classes,
    Initialization,
    Instances,
    Fields,
    InheritedFields,
    Methods,
    InheritedMethods,
    Constructors,
    Proxies,
    Services,
    Resources,
    Bundles,
}

/// What a native method of the runtime stands for.
#[derive(Clone)]
pub(crate) enum Binding {
    Extern { symbol: Arc<str>, leaf: bool },
    AddressOf(Arc<str>),
    CodeOf(Arc<str>),
    HasPart(Arc<str>),
}

impl Marks {
    pub(super) fn of(file: &ClassFile, method: &classfile::Method) -> Self {
        let own = |name| find(&method.annotations, name);
        let inherits = |name| !method.name.starts_with('<') && find(&file.annotations, name).is_some();
        let external = own("Extern").map(|mark| Binding::Extern { symbol: text(mark), leaf: flag(mark, "leaf") });
        Self {
            inline: own("Inline").is_some(),
            never_inline: own("NeverInline").is_some(),
            cold: own("Cold").is_some(),
            uninterruptible: inherits("Uninterruptible") || own("Uninterruptible").is_some(),
            unchecked: inherits("Unchecked") || own("Unchecked").is_some(),
            no_stack_check: own("NoStackCheck").is_some(),
            unsupported: own("Unsupported").map(text),
            needs: own("Needs").filter(|mark| !flag(mark, "ifComputed")).map(text),
            needs_if_computed: own("Needs").filter(|mark| flag(mark, "ifComputed")).map(text),
            export: own("Export").map(text),
            fold: own("Fold").is_some(),
            setting: own("Setting").is_some(),
            reflects: own("Reflects").and_then(subject),
            caller_sensitive: is_caller_sensitive(method),
            binding: external
                .or_else(|| own("Has").map(|mark| Binding::HasPart(text(mark))))
                .or_else(|| own("AddressOf").map(|mark| Binding::AddressOf(text(mark))))
                .or_else(|| own("CodeOf").map(|mark| Binding::CodeOf(text(mark)))),
        }
    }

    /// Whether it has the JVM's implicit checks.
    pub(crate) fn is_checked(&self) -> bool {
        !self.uninterruptible && !self.unchecked
    }

    pub(crate) fn checks_stack(&self) -> bool {
        !self.uninterruptible && !self.no_stack_check
    }

    /// Whether a call of the method can neither collect nor throw.
    pub(crate) fn is_leaf(&self) -> bool {
        match self.binding {
            Some(Binding::Extern { leaf, .. }) => leaf,
            _ => self.uninterruptible,
        }
    }
}

/// The runtime's annotation with this simple name.
pub(super) fn find<'a>(annotations: &'a [Annotation], name: &str) -> Option<&'a Annotation> {
    annotations.iter().find(|annotation| annotation.type_name.strip_prefix("cortado/annotation/") == Some(name))
}

/// Whether a member with these annotations exists in a Java release.
pub(super) fn apply_to(annotations: &[Annotation], release: u32) -> bool {
    let bound = |name| match find(annotations, name)?.element("value")? {
        &ElementValue::Int(bound) => u32::try_from(bound).ok(),
        _ => None,
    };
    (bound("Since").unwrap_or(0)..bound("Before").unwrap_or(u32::MAX)).contains(&release)
}

pub(super) fn is_caller_sensitive(method: &classfile::Method) -> bool {
    method.annotations.iter().any(|annotation| &*annotation.type_name == "jdk/internal/reflect/CallerSensitive")
}

fn subject(annotation: &Annotation) -> Option<Subject> {
    let ElementValue::Enum { constant, .. } = annotation.element("value")? else { return None };
    Some(match &**constant {
        "CLASSES" => Subject::Classes,
        "INITIALIZATION" => Subject::Initialization,
        "INSTANCES" => Subject::Instances,
        "FIELDS" => Subject::Fields,
        "INHERITED_FIELDS" => Subject::InheritedFields,
        "METHODS" => Subject::Methods,
        "INHERITED_METHODS" => Subject::InheritedMethods,
        "CONSTRUCTORS" => Subject::Constructors,
        "PROXIES" => Subject::Proxies,
        "SERVICES" => Subject::Services,
        "RESOURCES" => Subject::Resources,
        "BUNDLES" => Subject::Bundles,
        _ => return None,
    })
}

pub(super) fn flag(annotation: &Annotation, element: &str) -> bool {
    annotation.element(element) == Some(&ElementValue::Boolean(true))
}

pub(super) fn text(annotation: &Annotation) -> Arc<str> {
    match annotation.element("value") {
        Some(ElementValue::String(units)) => String::from_utf16_lossy(units).into(),
        _ => Arc::default(),
    }
}
