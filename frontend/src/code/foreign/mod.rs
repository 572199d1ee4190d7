//! The code at the border with C. It only moves values; the runtime's `Crossings` says what happens to the thread.
//!
//! `calls` writes the bodies of native methods, and `entries` the functions that C calls.

mod calls;
mod entries;
mod names;
mod values;

use std::collections::BTreeMap;
use std::sync::Arc;

use cortado_classfile::{Annotation, ElementValue};

pub(crate) use entries::{add_export, add_jni_entry, add_refusal};
pub(crate) use names::{c_header, jni_symbols};

use super::Body;
use super::emitter::Emitter;
use crate::error::{Problem, Result};
use crate::foreign::{Foreign, Tails};
use crate::world::{MethodId, Provider, Source, World};

pub(crate) const EXPORT: &str = "cortado/c/CExport";
pub(crate) const JNI_FUNCTION: &str = "cortado/annotation/JniFunction";

/// What the world knows of C.
#[derive(Default)]
pub(crate) struct Border {
    /// `None` for a program with no C.
    pub(crate) foreign: Option<Foreign>,
    pub(crate) names: Tails,
    pub(crate) architecture: String,
    /// The application's methods that are bound to C, each with its symbol unless it calls through a pointer.
    pub(crate) imports: Vec<(MethodId, Option<Arc<str>>)>,
    /// The methods that C can call by name.
    pub(crate) exports: BTreeMap<Arc<str>, MethodId>,
}

impl Border {
    pub(crate) fn new(foreign: Option<Foreign>, architecture: &str) -> Self {
        let names = foreign.as_ref().map(|foreign| Tails::of(&foreign.strings)).unwrap_or_default();
        Self { foreign, names, architecture: architecture.to_owned(), ..Self::default() }
    }
}

type Writer = fn(&mut Emitter, &Annotation) -> Result<()>;

/// The annotations that stand for a static native method's body.
const BINDINGS: [(&str, Writer); 5] = [
    ("cortado/c/CFunction", calls::function),
    ("cortado/c/CVariable", calls::variable),
    ("cortado/c/CAddress", calls::address),
    ("cortado/annotation/EntryOf", entries::call_entry),
    ("cortado/annotation/FunctionTable", entries::table),
];

impl World {
    /// An annotation of a method, by its class's name in internal form.
    pub(crate) fn annotation(&self, method: MethodId, name: &str) -> Option<&Annotation> {
        let Source::File(file, index) = &self[method].source else { return None };
        file.methods[*index].annotations.iter().find(|annotation| &*annotation.type_name == name)
    }

    /// Whether a method of the application is native, and has no annotation that binds it.
    pub(crate) fn is_bound_by_jni(&self, method: MethodId) -> bool {
        self[method].access.is_native()
            && matches!(self[method].source, Source::File(..))
            && BINDINGS.iter().all(|(name, _)| self.annotation(method, name).is_none())
    }

    /// The body of a method that leads to C; `None` for any other.
    pub(super) fn foreign_body(&mut self, method: MethodId) -> Option<Result<Body>> {
        let is_own = self[self[method].class].provider == Provider::Application;
        let mut bindings = BINDINGS.iter().filter(|(name, _)| !is_own || name.starts_with("cortado/c/"));
        let binding = bindings.find_map(|&(name, write)| Some((self.annotation(method, name)?.clone(), write)));
        let access = self[method].access;
        match binding {
            Some((annotation, _)) if !access.is_static() || !access.is_native() || access.is_synchronized() => {
                let (name, kind) = (self.method_name(method), simple_name(&annotation));
                Some(Err(Problem::new(format!(
                    "`{name}` has @{kind}, so it must be static and native, and not synchronized"
                ))))
            }
            Some((annotation, write)) => Some(self.write_body(method, |emitter| write(emitter, &annotation))),
            None if !access.is_native() => None,
            None if is_own => Some(calls::native_method(self, method)),
            None if &*self[self[method].class].name == "cortado/runtime/jni/Libraries" => {
                Some(self.write_body(method, calls::library_table))
            }
            None => None,
        }
    }

    fn write_body(&mut self, method: MethodId, write: impl FnOnce(&mut Emitter) -> Result<()>) -> Result<Body> {
        let mut emitter = Emitter::new(self, method)?;
        write(&mut emitter).map(|()| emitter.finish(Vec::new()))
    }
}

fn simple_name(annotation: &Annotation) -> &str {
    annotation.type_name.rsplit('/').next().unwrap_or_default()
}

/// An element that is a string, unless it is absent or empty.
pub(crate) fn text(annotation: &Annotation, element: &str) -> Option<Arc<str>> {
    match annotation.element(element)? {
        ElementValue::String(units) if !units.is_empty() => Some(String::from_utf16_lossy(units).into()),
        _ => None,
    }
}

fn flag(annotation: &Annotation, element: &str) -> bool {
    annotation.element(element) == Some(&ElementValue::Boolean(true))
}

fn list<'a>(annotation: &'a Annotation, element: &str) -> &'a [ElementValue] {
    match annotation.element(element) {
        Some(ElementValue::Array(values)) => values,
        _ => &[],
    }
}
