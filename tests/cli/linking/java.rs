//! Java and C calling each other, with the programs of `conformance/c`.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::{TOOLCHAINS, Toolchain, Workshop, is_slow_run, on};
use crate::project::{Outcome, Project, jdk, main_class};

const LEVELS: [&str; 3] = ["-O2", "-Os", "-O0"];
const COLLECTORS: [&str; 3] = ["generational", "compact", "incremental"];
const WORDS: &str = "java.lang.IllegalStateException: there are no words yet\ncoffee: 60000\n";

impl Workshop {
    pub(super) fn copy(&self, paths: &[&str]) {
        for path in paths.iter().map(|path| Path::new(env!("CARGO_MANIFEST_DIR")).join(path)) {
            self.project.write(path.file_name().unwrap().to_str().unwrap(), fs::read(&path).unwrap());
        }
    }

    pub(super) fn gcc(&self, arguments: &str) -> String {
        self.compiler("gcc -O2", arguments)
    }

    fn compiler(&self, command: &str, arguments: &str) -> String {
        self.tool(&format!("{command} -Wall -I{0}/include -I{0}/include/linux {arguments}", jdk().home().display()))
    }

    /// Compiles a file of `conformance/c` to an object that is not position-independent.
    fn object(&self, name: &str) {
        self.copy(&[&format!("conformance/c/{name}.c")]);
        self.gcc(&format!("-fno-pic -c {name}.c"));
    }

    /// Builds `program`, and gives what it prints.
    #[track_caller]
    fn build_and_run(&self, arguments: &str) -> String {
        self.cortado(&format!("build {arguments} -o program")).success();
        self.run("program").success()
    }

    pub(super) fn index(&self) -> usize {
        TOOLCHAINS.iter().position(|it| it.target == self.toolchain.target).unwrap()
    }
}

/// A program's classes and what it prints on the JVM, with the C file of that name as a shared library.
pub(super) fn on_the_jvm(class: &str, library: &str, class_path: &str) -> (Workshop, String) {
    let host = Workshop::new("x86_64-linux");
    host.copy(&[&format!("conformance/c/{class}.java")]);
    if !library.is_empty() {
        host.copy(&[&format!("conformance/c/{library}.c")]);
        host.gcc(&format!("-shared -fPIC {library}.c -o lib{library}.so"));
    }
    host.project.jdk_tool("javac", &format!("-g -cp .{class_path} -d classes {class}.java"));
    let search = if library.is_empty() { "-Xss1m" } else { "-Djava.library.path=." };
    let expected = host.project.jdk_tool("java", &format!("-cp classes{class_path} {search} {class}"));
    (host, expected)
}

fn some(indices: &[usize]) -> Vec<Toolchain> {
    if is_slow_run() { TOOLCHAINS.into() } else { indices.iter().map(|&index| TOOLCHAINS[index]).collect() }
}

#[test]
fn an_object_calls_back_across_a_collection_on_every_target() {
    let (host, expected) = on_the_jvm("Sum", "sum", "");
    on(&TOOLCHAINS, |shop| {
        shop.object("sum");
        let (classes, level) = (host.project.path("classes"), LEVELS[1 + shop.index() % 2]);
        assert_eq!(shop.build_and_run(&format!("{level} --keep Sum {} sum.o", classes.display())), expected);
    });
}

#[test]
fn every_function_of_jni_does_what_it_does_on_the_jvm() {
    let (host, expected) = on_the_jvm("EveryFunction", "every_function", "");
    let expanded = host.gcc("-E every_function.c");
    let table = expanded.split("struct JNINativeInterface_ {").nth(1).unwrap().split("};").next().unwrap();
    let functions: Vec<_> = table.split("( *").skip(1).map(|rest| rest.split(')').next().unwrap().trim()).collect();
    assert!(functions.len() >= 230, "{functions:?}");
    for function in functions {
        assert!(expanded.contains(&format!("(*env)->{function}(")), "the test never calls {function}");
    }
    on(&some(&[0, 3]), |shop| {
        shop.object("every_function");
        let classes = host.project.path("classes");
        assert_eq!(shop.build_and_run(&format!("-Os {} every_function.o", classes.display())), expected);
        if shop.toolchain.emulator.is_empty() {
            let fatal = Outcome::of(Command::new(shop.project.path("program")).arg("fatal"));
            assert!(fatal.status == Some(134) && fatal.stderr.contains("FATAL ERROR in native method: the end"));
        }
    });
}

#[test]
fn threads_of_c_attach_and_hold_arrays_while_others_collect() {
    let (host, expected) = on_the_jvm("Attached", "attached", "");
    on(&some(&[0, 2]), |shop| {
        shop.object("attached");
        let (classes, collector) = (host.project.path("classes"), COLLECTORS[shop.index() % 3]);
        let build = format!("-O0 --gc {collector} --gc-verify --gc-stress 29 {} attached.o", classes.display());
        assert_eq!(shop.build_and_run(&build), expected);
    });
}

#[test]
fn cxx_keeps_its_constructors_shared_definitions_and_exceptions_beside_java() {
    let compile = |shop: &Workshop| {
        shop.copy(&["conformance/c/Polygons.java", "conformance/c/polygons.cpp"]);
        shop.compiler("g++", "-fPIC -c polygons.cpp shapes.cpp");
    };
    let host = Workshop::new("x86_64-linux");
    compile(&host);
    host.tool("g++ -shared polygons.o shapes.o -o libpolygons.so");
    host.project.jdk_tool("javac", "-d classes Polygons.java");
    let expected = host.project.jdk_tool("java", "-cp classes -Djava.library.path=. Polygons");
    assert!(expected.contains("too few sides") && expected.ends_with("polygons! ends\n"), "{expected}");
    on(&some(&[0]), |shop| {
        let is_host = shop.index() == 0;
        if !is_host {
            compile(shop);
        }
        let shop = if is_host { &host } else { shop };
        let (classes, linkage) = (host.project.path("classes"), ["--static", "--dynamic"][shop.index() % 2]);
        assert_eq!(shop.build_and_run(&format!("-O0 {linkage} {} polygons.o shapes.o", classes.display())), expected);
    });
}

#[test]
fn a_function_of_cxx_that_lacks_extern_c_is_pointed_out() {
    let shop = Workshop::new("x86_64-linux");
    shop.project.write("loose.cpp", "void Java_Main_byName(void *, void *) {} void bound() {}");
    shop.tool("g++ -c loose.cpp");
    for (call, declaration) in [("byName", "static"), ("bound", "@cortado.c.CFunction static")] {
        shop.project
            .write("Main.java", main_class("Main", &format!("{call}(); }}\n{declaration} native void {call}();\n{{")));
        shop.cortado("build -O0 -Werror Main.java loose.o").assert_fails(1, &[call, "declare it `extern \"C\"`"]);
    }
}

#[test]
fn the_lighter_interface_passes_values_and_pins_arrays() {
    on(&some(&[0, 1, 5]), |shop| {
        shop.copy(&["conformance/c/Lighter.java"]);
        shop.object("lighter");
        let (level, collector) = (LEVELS[shop.index() % 3], COLLECTORS[shop.index() % 3]);
        let build = format!("{level} --gc {collector} --gc-verify --gc-stress 7 Lighter.java lighter.o");
        assert_eq!(shop.build_and_run(&build), "3\nright\n");
    });
}

#[test]
fn a_function_of_the_c_library_needs_no_flag() {
    let body = "System.out.println(atoi(args[0]) + 1); }\n@cortado.c.CFunction static native int atoi(String text);\n{";
    let project = Project::new(&[("Main.java", &main_class("Main", body))]);
    assert_eq!(project.cortado("run -Os Main.java -- 41").success(), "42\n");
}

#[test]
fn a_constructor_that_calls_java_before_the_c_library_calls_main_is_told_so() {
    let shop = Workshop::new("x86_64-linux");
    shop.project.write("Main.java", main_class("Main", "}\n@cortado.c.CExport static void early() {"));
    shop.project.write("eager.c", "void early(void); __attribute__((constructor)) void eager(void) { early(); }");
    shop.gcc("-c eager.c");
    let outcome = shop.cortado("run -O0 Main.java eager.o -lc");
    assert!(outcome.status == Some(134) && outcome.stderr.contains("before main"), "{outcome:?}");
}

#[test]
fn a_wrong_binding_says_what_c_can_take() {
    let source = "import cortado.c.*; class Main {
        @CFunction static native void takes(Object object);
        @CVariable static native int both(int x);
        @CFunction(\"no-name\") static native void named();
        @CAddress static Pointer hasBody() { return null; }
        public static void main(String[] args) {
            switch (args.length) { case 0 -> takes(null); case 1 -> both(1); case 2 -> named(); default -> hasBody(); }
        }
    }";
    let faults =
        ["cannot pass `java.lang.Object`", "only give a value", "not a name in C", "must be static and native"];
    Project::new(&[("Main.java", source)]).cortado("build Main.java").assert_fails(1, &faults);
}

#[test]
fn a_c_program_uses_a_static_and_a_shared_library_from_two_threads() {
    on(&TOOLCHAINS, |shop| {
        shop.copy(&["examples/library/Words.java", "examples/library/main.c", "examples/library/Makefile"]);
        let Toolchain { target, triple, .. } = shop.toolchain;
        in_project(shop, "make", &["make", &format!("TARGET={target}"), &format!("CC={triple}-gcc")]);
        assert_eq!([shop.run("words-static").success(), shop.run("words-shared").success()], [WORDS; 2]);
    });
}

#[test]
fn cmake_builds_the_library_example() {
    let shop = Workshop::new("x86_64-linux");
    shop.copy(&["examples/library/Words.java", "examples/library/main.c", "examples/library/CMakeLists.txt"]);
    in_project(&shop, "cmake", &["cmake", "-B", "build"]);
    in_project(&shop, "cmake", &["cmake", "--build", "build"]);
    assert_eq!(shop.run("build/words").success(), WORDS);
}

#[test]
fn a_host_starts_java_by_the_invocation_api_and_keeps_its_signal_handlers() {
    const PRINTED: &str =
        "hello 4 from main\nhello 9 from Thread-0\n5 signals\nthe last thread ends\nhook after 20 calls\n";
    on(&some(&[4]), |shop| {
        shop.copy(&["conformance/c/Embedded.java", "conformance/c/embedding.c"]);
        shop.cortado("build -Os --emit sharedlib Embedded.java -o libembedded.so").success();
        shop.gcc("embedding.c -L. -lembedded -o host");
        // After a signal, QEMU 7.2's i386 gives a thread the thread-local storage of the one that started last.
        let outcome = if shop.toolchain.target == "i686-linux" {
            let mut loader = Command::new("/usr/i686-linux-gnu/lib/ld-linux.so.2");
            loader.args(["--library-path", "/usr/i686-linux-gnu/lib:.", "./host"]);
            Outcome::of(loader.current_dir(shop.project.path("")))
        } else {
            shop.run("host")
        };
        assert_eq!(outcome.success(), PRINTED);
    });
}

#[test]
fn the_jdks_own_zip_library_loads() {
    let shop = Workshop::new("x86_64-linux");
    shop.copy(&["conformance/c/JdkZip.java", "conformance/c/jdk_zip.c"]);
    shop.gcc("-shared -fPIC jdk_zip.c -o libjdk_zip.so");
    let library = jdk().home().join("lib/libzip.so");
    let run = format!("run -O0 --with jni -Djava.library.path=. JdkZip.java -- {}", library.display());
    assert_eq!(shop.project.cortado(&run).success(), "cbf43926\nthere is no such level\npacked, packed, packed\n");
}

#[test]
fn debians_jni_libraries_load_unchanged() {
    let jars = [("Lz4", "lz4-java", "liblz4-java"), ("Sqlite", "sqlite-jdbc", "libxerial-sqlite-jdbc-java")];
    for &(class, jar, package) in &jars[..if is_slow_run() { 2 } else { 1 }] {
        let jar = format!("/usr/share/java/{jar}.jar");
        assert!(Path::new(&jar).exists(), "install the Debian package {package}");
        let (host, expected) = on_the_jvm(class, "", &format!(":{jar}"));
        assert_eq!(host.build_and_run(&format!("-O0 --with jni classes -cp {jar}")), expected);
    }
}

/// Runs a build tool that finds `cortado` on its path.
fn in_project(shop: &Workshop, package: &str, command: &[&str]) {
    let output = shop
        .beside_cortado(command[0])
        .args(&command[1..])
        .output()
        .unwrap_or_else(|_| panic!("install the Debian package {package}"));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
