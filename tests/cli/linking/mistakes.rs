//! What cannot be linked gets the file's name and the fix.

use super::Workshop;

const MAIN: &str = "double half(double); int main(void) { return half(4); }";
const HALF: &str = "int count; double half(double value) { count++; return value / 2; }";

/// Compiles `half.c` with these flags, and links it with a `main` for the target.
#[track_caller]
fn assert_refused(target: &str, compiler: &str, flags: &str, options: &str, phrases: &[&str]) {
    let (workshop, other) = (Workshop::new(target), Workshop::new(compiler));
    other.project.write("half.c", HALF);
    other.tool(&format!("gcc -c half.c {flags}"));
    workshop.project.write("half.o", other.project.read("half.o"));
    workshop.project.write(
        "main.cir",
        "func @half(f64) -> f64\nexport func @cortado_main(stack: word) {\n v0 = call @half(4.0)\n return\n}",
    );
    workshop
        .cortado(format!("build main.cir half.o {options}").trim())
        .assert_fails(1, &[&["half.o"], phrases].concat());
}

#[test]
fn code_for_another_cpu_or_float_abi() {
    assert_refused("x86_64-linux", "i686-linux", "", "", &["it is for     32-bit little-endian x86", "--target"]);
    assert_refused("mips-linux", "mipsel-linux", "", "", &["32-bit little-endian MIPS", "mips-linux-gnu-gcc"]);
    assert_refused("armv5-linux", "armv7-linux", "", "", &["it has the hard-float ABI", "-msoft-float"]);
    assert_refused("armv7-linux", "armv7-linux", "-mfloat-abi=softfp", "", &["it has the soft-float ABI"]);
    assert_refused("powerpc-linux", "powerpc-linux", "", "--cpu 405", &["it has the hard-float ABI"]);
    assert_refused("mips-linux", "mips-linux", "", "--soft-float", &["it has the hard-float ABI"]);
    assert_refused(
        "mips-linux",
        "mips-linux",
        "-msoft-float -Ddouble=int",
        "--cpu 4kc",
        &["MIPS32 release 2", "-march"],
    );
    assert_refused("armv5-linux", "armv5-linux", "-march=armv7-a", "", &["ARMv7 instructions, which the arm926"]);
    assert_refused("armv5-linux", "armv5-linux", "", "--cpu cortex-m3", &["A32 instructions"]);
}

#[test]
fn code_that_the_linker_cannot_take() {
    let host = "x86_64-linux";
    assert_refused(host, host, "-flto", "", &["LTO", "-ffat-lto-objects"]);
    assert_refused(host, host, "-g -Wa,--compress-debug-sections=zstd", "", &["-gz=zlib"]);
    assert_refused("mips-linux", "mips-linux", "-fno-pic -mno-abicalls -G8", "", &["`count`", "-G0"]);
    assert_refused("powerpc-linux", "powerpc-linux", "-fno-pic -msdata=sysv", "", &["-msdata=none"]);
}

#[test]
fn symbols_that_are_missing_or_doubled_and_links_that_cannot_be() {
    let workshop = Workshop::new("x86_64-linux");
    workshop.project.write("main.c", MAIN);
    workshop.project.write("half.c", HALF);
    workshop.project.write("printing.c", "int puts(const char *); int check(void) { return puts(\"\"); }");
    workshop.project.write("local.c", "__thread int local; int check(void) { return local; }");
    workshop.tool("gcc -c -fno-pic main.c half.c printing.c local.c");
    workshop.tool("gcc -shared -fPIC half.c -o libhalf.so");
    workshop.project.write("tally.cir", "export data @tally writable {\n i32 5\n}");
    workshop.project.write("reader.c", "extern int tally; int main(void) { return tally; }");
    workshop.tool("gcc -c reader.c");
    workshop.cortado("build tally.cir --emit sharedlib -o libtally.so").success();
    workshop.tool("ar rc libmain.a main.o");
    workshop.tool("ar rcT thin.a half.o");
    workshop.project.write("again.o", workshop.project.read("half.o"));
    workshop.project.write("text.o", "not an object");
    workshop.project.write("loop.so", "INPUT(loop.so)");
    workshop.project.write("root/usr/lib/README", "");
    for (inputs, status, phrases) in [
        ("libmain.a", 1, &["`half` is not defined", "main (libmain.a(main.o))", "help: add the object"][..]),
        ("main.o half.o again.o", 1, &["is defined twice", "half.o", "again.o", "`static`"]),
        ("freestanding.cir printing.o", 1, &["`puts`", "printing.o", "export `main`"]),
        ("freestanding.cir local.o", 1, &["local.o", "thread-local"]),
        ("freestanding.cir libhalf.so", 1, &["cannot be dynamic", "export `main`"]),
        ("half.o --emit sharedlib", 1, &["half.o", "`count`", "-fPIC"]),
        ("main.o libhalf.so --static", 2, &["libhalf.so", "archive"]),
        ("main.o -lhalf --static -L.", 1, &["-lhalf", "libhalf.a"]),
        ("main.o half.o --sysroot root", 1, &["C library", "libc6-dev"]),
        ("reader.o libtally.so", 1, &["`tally`", "reader.o", "protected", "-fPIC"]),
        ("main.o thin.a", 1, &["thin.a", "thin archive"]),
        ("main.o text.o", 1, &["text.o", "not an ELF file"]),
        ("main.o loop.so", 1, &["loop.so", "leads back"]),
        ("main.o gone.o", 1, &["cannot read `gone.o`"]),
    ] {
        workshop.cortado(&format!("build {inputs}")).assert_fails(status, phrases);
    }
}

#[test]
fn a_system_library_that_does_not_suit_the_cpu() {
    let workshop = Workshop::new("mips-linux");
    workshop.project.write("main.c", "int main(void) { return 0; }");
    workshop.tool("gcc -c -march=4kc -msoft-float freestanding.c main.c");
    workshop
        .cortado("build --cpu 4kc freestanding.cir freestanding.o")
        .assert_fails(1, &["libgcc.a(", "add a libgcc.a"]);
    workshop.cortado("build --cpu 4kc main.o").assert_fails(1, &["crt1.o", "--sysroot"]);
}
