//! A program in text IR that uses every kind of section and the standard streams.

pub(crate) const TARGETS: [&str; 2] = ["x86_64-linux", "powerpc-linux"];

pub(crate) fn echo_program(target: &str) -> String {
    let (read, write, first_argument) = if target == "x86_64-linux" { ("0", "1", "16") } else { ("3", "4", "8") };
    let template = include_str!("../programs/echo.cir");
    template.replace("READ", read).replace("WRITE", write).replace("FIRST_ARGUMENT", first_argument)
}
