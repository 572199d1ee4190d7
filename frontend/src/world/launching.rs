//! Finds the method that starts a program, as the JDK's own launcher would (JLS 12.1.4).

use cortado_classfile::{AccessFlags, ClassFile};

use super::{ClassId, MethodId, World};
use crate::error::{Problem, Result};

/// From this release on, `main` need not be public or static, or have a parameter.
const FIRST_WITH_SIMPLE_MAIN: u32 = 25;
/// In the order of preference.
const DESCRIPTORS: [&str; 2] = ["([Ljava/lang/String;)V", "()V"];

/// Whether the class itself declares a `main` that can start a program in this Java release.
pub fn declares_main(class: &ClassFile, release: u32) -> bool {
    let mut declared = DESCRIPTORS.iter().filter_map(|descriptor| class.method("main", descriptor));
    declared.any(|main| can_start(main.access, &main.descriptor, release))
}

fn can_start(access: AccessFlags, descriptor: &str, release: u32) -> bool {
    match release {
        FIRST_WITH_SIMPLE_MAIN.. => !access.is_private(),
        _ => access.is_public() && access.is_static() && descriptor == DESCRIPTORS[0],
    }
}

impl World {
    /// The class with this dotted name, and the `main` that it declares or inherits.
    pub(crate) fn find_main(&mut self, name: &str) -> Result<(ClassId, MethodId)> {
        let class = self.class(&name.replace('.', "/"))?;
        let find = |release| {
            let mut found = DESCRIPTORS.iter().filter_map(|descriptor| self.find_method(class, "main", descriptor));
            found.find(|&main| can_start(self[main].access, &self[main].descriptor, release))
        };
        let Some(main) = find(self.release()) else {
            let help = match find(FIRST_WITH_SIMPLE_MAIN) {
                Some(_) => "the `main` that it has needs JDK 25; choose that with --jdk",
                None => "name the class that has one with --main",
            };
            return Err(Problem::new(format!("class `{name}` has no `public static void main(String[])`")).help(help));
        };
        if !self[main].access.is_static() {
            self.main_constructor(class)?;
        }
        Ok((class, main))
    }

    /// What makes the receiver of a `main` that is not static.
    pub(crate) fn main_constructor(&self, class: ClassId) -> Result<MethodId> {
        let fault = match self.find_method(class, "<init>", "()V") {
            _ if self[class].access.is_abstract() => "is abstract",
            Some(constructor) if !self[constructor].access.is_private() => return Ok(constructor),
            Some(_) => "has a private constructor",
            None => "has no constructor without parameters",
        };
        Err(Problem::new(format!("class `{}` {fault}, and its `main` is not static", self[class].java_name())))
    }
}
