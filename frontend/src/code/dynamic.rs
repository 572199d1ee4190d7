//! Expands `invokedynamic`: at build time for the bootstrap methods that javac uses, and through handles for others.

use cortado_classfile::{ClassFile, DynamicRef, MethodDescriptor};

use super::emitter::Emitter;
use super::{Register, concat, lambda, method_handle, record, switch};
use crate::error::{Problem, Result};

/// Emits what the call site would do, and gives its result if it has one.
pub(super) fn expand(
    emitter: &mut Emitter,
    file: &ClassFile,
    site: &DynamicRef,
    ty: &MethodDescriptor,
    arguments: &[Register],
) -> Result<Option<Register>> {
    let bootstrap = &file.bootstrap_methods[usize::from(site.bootstrap)];
    let (factory, constants) = (&bootstrap.method.member, &bootstrap.arguments[..]);
    let value = match (&*factory.class, &*factory.name) {
        ("java/lang/invoke/LambdaMetafactory", "metafactory" | "altMetafactory") => {
            lambda::expand(emitter, &site.name, ty, constants, arguments)
        }
        ("java/lang/invoke/StringConcatFactory", "makeConcat") => concat::plain(emitter, &ty.parameters, arguments),
        ("java/lang/invoke/StringConcatFactory", "makeConcatWithConstants") => {
            concat::with_recipe(emitter, &ty.parameters, constants, arguments)
        }
        ("java/lang/runtime/ObjectMethods", "bootstrap") => record::expand(emitter, site, constants, arguments),
        ("java/lang/runtime/SwitchBootstraps", name @ ("typeSwitch" | "enumSwitch")) => {
            switch::expand(emitter, file, constants, name == "enumSwitch", arguments)
        }
        _ => return method_handle::invoke_dynamic(emitter, site, ty, arguments),
    };
    value.map(Some)
}

pub(super) fn malformed() -> Problem {
    Problem::new("a dynamic call site has arguments that its bootstrap method does not take")
}
