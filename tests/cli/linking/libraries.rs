//! Shared objects and archives, as outputs and as inputs.

use cortado::ir::Module;
use cortado::targets;
use cortado::toolkit::{self, Emit, Foreign, ForeignInputs};

use super::executables::{C_FLAGS, HOSTED};
use super::{TOOLCHAINS, Workshop, on};

const MODULE: &str = "\
func @from_host(i32) -> i32
func @abs(i32) -> i32
data @table {
    pointer @private
}
export data @tally writable {
    i32 5
}
func @private(value: i32) -> i32 never_inline {
    size = call @abs(value)
    return size
}
export func @answer(value: i32) -> i32 {
    function = load.word @table volatile
    size = call_indirect.i32 function(value)
    more = call @from_host(size)
    start = load.i32 @tally
    sum = add more, start
    return sum
}";
const HOST: &str =
    "int answer(int); int from_host(int value) { return 2 * value; } int main(void) { return answer(-20); }";

#[test]
fn a_shared_object_of_ours_serves_gnu_lds_programs_and_ours_and_theirs_serves_ours() {
    on(&TOOLCHAINS, |workshop| {
        workshop.tool(&format!("gcc {C_FLAGS} -O2 -fPIC parts.c"));
        workshop.tool(&format!("gcc {C_FLAGS} -O2 -fno-pic hosted.c"));
        workshop.cortado("build parts.o --emit sharedlib --soname libparts.so -o libparts.so").success();
        let tables = workshop.tool("readelf -dW --dyn-syms libparts.so");
        assert!(tables.contains(" bump\n") && !tables.contains("secret") && !tables.contains("TEXTREL"), "{tables}");
        workshop.tool("strip libparts.so");
        assert_eq!(workshop.cortado("run hosted.o libparts.so").success(), HOSTED);
        workshop.tool("gcc -no-pie hosted.o -L. -lparts -lm -o theirs");
        assert_eq!(workshop.run("theirs").success(), HOSTED);

        workshop.tool("gcc -shared parts.o -o libparts.so");
        workshop.cortado("build hosted.o -L. -lparts -o ours").success();
        workshop.tool("strip ours");
        assert_eq!(workshop.run("ours").success(), HOSTED);
    });
}

#[test]
fn gcc_links_a_module_as_an_archive_and_as_a_shared_object() {
    on(&TOOLCHAINS, |workshop| {
        workshop.project.write("module.cir", MODULE);
        workshop.project.write("host.c", HOST);
        workshop.tool("gcc -c host.c");
        for (kind, file) in [("staticlib", "libmodule.a"), ("sharedlib", "libmodule.so")] {
            workshop.cortado(&format!("build module.cir -Os --emit {kind} -o {file}")).success();
            workshop.tool(&format!("gcc host.o {file} -o theirs"));
            assert_eq!(workshop.run("theirs").status, Some(45), "{kind}");
        }
        let symbols = workshop.tool("nm -D --defined-only libmodule.so");
        assert_eq!(Vec::from_iter(symbols.lines().filter_map(|line| line.split(' ').next_back())), ["answer", "tally"]);

        workshop.tool("ar rc libhost.a host.o");
        workshop.cortado("build module.cir libhost.a --emit staticlib -o libwhole.a").success();
        workshop.tool("gcc libwhole.a -o whole");
        assert_eq!(workshop.run("whole").status, Some(45));
    });
}

fn open(workshop: &Workshop, files: &[&str]) -> Foreign {
    let mut inputs = ForeignInputs::default();
    inputs.files = files.iter().map(|file| workshop.project.path(file)).collect();
    Foreign::open(inputs, &*targets::find(workshop.toolchain.target, None).unwrap()).unwrap()
}

#[test]
fn an_executable_can_stand_for_a_library_that_a_plugin_needs() {
    on(&TOOLCHAINS, |workshop| {
        let files = [
            ("vm.c", "int VM_size(void) { return 0; }"),
            ("vm.map", "PRIVATE_1.1 { global: *; };"),
            ("plugin.c", "int VM_size(void); int plugin(void) { return VM_size() + 2; }"),
            (
                "main.c",
                "#include <dlfcn.h>\nint main(void) { return ((int (*)(void))dlsym(dlopen(\"libplugin.so\", RTLD_NOW), \"plugin\"))(); }",
            ),
        ];
        files.iter().for_each(|(name, text)| workshop.project.write(name, text));
        workshop.tool("gcc -shared -fPIC vm.c -Wl,--version-script=vm.map,-soname,libvm.so -o absent.so");
        workshop.tool("gcc -shared -fPIC plugin.c absent.so -o libplugin.so");
        workshop.tool("gcc -c main.c");

        let target = targets::find(workshop.toolchain.target, None).unwrap();
        let module =
            Module::parse("export func @VM_size() -> i32 {\n return 40\n}", target.description().layout).unwrap();
        let mut options = toolkit::Options::default();
        options.foreign = open(workshop, &["main.o"]);
        options.foreign.make_dynamic();
        (options.soname, options.symbol_version) = (Some("libvm.so".to_owned()), Some("PRIVATE_1.1".to_owned()));
        let output = toolkit::build(module, &*target, Emit::Executable, &options).unwrap();
        cortado::replace_file(&workshop.project.path("program"), &output.bytes, true).unwrap();
        let outcome = workshop.run("program");
        assert_eq!((outcome.status, &*outcome.stderr), (Some(42), ""));
    });
}

#[test]
fn the_toolkit_tells_what_foreign_code_offers_and_needs() {
    on(&[TOOLCHAINS[0], TOOLCHAINS[2]], |workshop| {
        workshop.project.write("greet.c", "int puts(const char *); void greet(void) { puts(\"com/acme/Grüße\"); }");
        workshop.project.write("local.c", "__thread int local;");
        workshop.tool("gcc -c -O2 -funwind-tables freestanding.c greet.c local.c");
        workshop.tool("ar rc libgreet.a greet.o");
        workshop.tool("gcc -shared -fPIC greet.c -o libhello.so.1");

        let plain = open(workshop, &["freestanding.o"]);
        assert_eq!(Vec::from_iter(plain.defined()), ["check"]);
        assert!(plain.undefined().contains("from_module") && plain.undefined().contains("memcpy"));
        assert!(!plain.undefined().contains("__init_array_start") && !plain.needs_libc());
        assert!(plain.libc_defines("cos") && !plain.libc_defines("from_module"));
        assert!(open(workshop, &["local.o"]).needs_libc());
        for (file, name, is_dynamic) in [("libgreet.a", "greet", false), ("libhello.so.1", "hello", true)] {
            let library = open(workshop, &[file]);
            assert!(
                library.needs_libc() && library.defined().contains("greet") && library.undefined().contains("puts")
            );
            assert!(library.strings().contains("com/acme/Grüße"));
            assert_eq!(library.static_library_names().contains(&name.to_owned()), !is_dynamic);
            assert_eq!((library.is_dynamic(), library.defines_statically("greet")), (is_dynamic, !is_dynamic));
        }
    });
}
