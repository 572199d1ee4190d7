//! Debugs code that the JIT has made.

use crate::sessions;
use crate::tools::{Executable, Outcome, compile, sessions_folder};

pub(crate) fn frames_have_names(target: &str) -> Outcome {
    let host = sessions::source("Plugins");
    let classes = compile("-g", &[host.clone(), sessions::source("Plugin")])?;
    let plugin = format!("plugin={}", classes.path().join("com/acme/Plugin.class").display());
    let flags = ["-g", "-Os", "--with", "jit", "--keep", "com.acme.Plugins,java.lang.Object", "-D", &plugin];
    sessions::replay(&sessions_folder().join("jit.txt"), &Executable::build(target, &flags, &host)?)
}
