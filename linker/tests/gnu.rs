//! Links gcc's objects, runs the result, and compares it with GNU ld's.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Output};

use cortado_linker::{Object, Options, link};
use goblin::elf::Elf;
use goblin::elf::program_header::{PT_GNU_STACK, PT_LOAD};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

struct Toolchain {
    prefix: &'static str,
    package: &'static str,
    emulator: &'static str,
    page_size: u64,
    /// What else gcc gets for `main.c`, and for `library.c`.
    flags: [&'static str; 2],
}

const fn arm(flags: [&'static str; 2]) -> Toolchain {
    let (prefix, package) = ("arm-linux-gnueabihf", "gcc-arm-linux-gnueabihf");
    Toolchain { prefix, package, emulator: "qemu-arm", page_size: 0x1_0000, flags }
}

const TOOLCHAINS: &[Toolchain] = &[
    arm(["-marm", "-marm"]),
    arm(["-mthumb", "-mthumb"]),
    arm(["-marm", "-mthumb"]),
    arm(["-mthumb", "-marm"]),
    Toolchain {
        prefix: "i686-linux-gnu",
        package: "gcc-i686-linux-gnu",
        emulator: "qemu-i386",
        page_size: 0x1000,
        flags: [""; 2],
    },
    Toolchain {
        prefix: "x86_64-linux-gnu",
        package: "gcc",
        emulator: "qemu-x86_64",
        page_size: 0x1000,
        flags: [""; 2],
    },
    Toolchain {
        prefix: "powerpc-linux-gnu",
        package: "gcc-powerpc-linux-gnu",
        emulator: "qemu-ppc",
        page_size: 0x1_0000,
        flags: [""; 2],
    },
];

impl Toolchain {
    fn tool(&self, name: &str, folder: &Path, arguments: &[&str]) -> String {
        let output = Command::new(format!("{}-{name}", self.prefix)).args(arguments).current_dir(folder).output();
        let output = output.unwrap_or_else(|_| panic!("install the Debian package {}", self.package));
        assert!(output.status.success() && output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Leaves `main.o` and `library.o` in the folder.
    fn compile(&self, folder: &Path) -> [Object; 2] {
        [("main", self.flags[0]), ("library", self.flags[1])].map(|(name, own)| {
            let source = format!("{}/tests/programs/{name}.c", env!("CARGO_MANIFEST_DIR"));
            let flags = ["-c", "-O1", "-g", "-fno-pic", "-ffreestanding", "-ffunction-sections", "-fdata-sections"];
            self.tool(
                "gcc",
                folder,
                &Vec::from_iter(flags.into_iter().chain(own.split_whitespace()).chain([&*source])),
            );
            let name = format!("{name}.o");
            Object::read(&name, &fs::read(folder.join(&name)).unwrap()).unwrap()
        })
    }

    fn assert_runs(&self, program: &Path) {
        fs::set_permissions(program, fs::Permissions::from_mode(0o755)).unwrap();
        let Output { status, stdout, .. } =
            Command::new(self.emulator).arg(program).output().expect("install the Debian package qemu-user");
        assert_eq!((status.code(), &*stdout), (Some(42), &b"linked and running\n"[..]));
    }
}

fn for_each_toolchain(check: impl Fn(&Toolchain, &Path, [Object; 2])) {
    for toolchain in TOOLCHAINS {
        let folder = tempfile::tempdir().unwrap();
        check(toolchain, folder.path(), toolchain.compile(folder.path()));
    }
}

fn section<'a>(file: &'a [u8], name: &str) -> (u64, &'a [u8]) {
    let elf = Elf::parse(file).unwrap();
    let header = elf.section_headers.iter().find(|header| &elf.shdr_strtab[header.sh_name] == name).expect(name);
    (header.sh_addr, header.file_range().map_or(&[], |range| &file[range]))
}

#[test]
fn a_linked_program_runs() {
    for_each_toolchain(|toolchain, folder, objects| {
        for strip in [false, true] {
            let mut options = Options::default();
            options.strip = strip;
            fs::write(folder.join("ours"), link(&objects, &options).unwrap()).unwrap();
            toolchain.assert_runs(&folder.join("ours"));
        }
    });
}

#[test]
fn calls_and_jumps_go_between_a32_and_thumb() {
    let (toolchain, folder) = (arm([""; 2]), tempfile::tempdir().unwrap());
    let source = format!("{}/tests/programs/interworking.s", env!("CARGO_MANIFEST_DIR"));
    toolchain.tool("as", folder.path(), &[&source, "-o", "both.o"]);
    let object = Object::read("both.o", &fs::read(folder.path().join("both.o")).unwrap()).unwrap();
    let program = folder.path().join("ours");
    fs::write(&program, link(&[object], &Options::default()).unwrap()).unwrap();
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    let status = Command::new(toolchain.emulator).arg(program).status().expect("install the Debian package qemu-user");
    assert_eq!(status.code(), Some(1 + 2 + 2 * 4 + 4 * 8 + 16));
}

#[test]
fn a_rewritten_object_reads_back_the_same_and_gnu_ld_links_it() {
    for_each_toolchain(|toolchain, folder, objects| {
        for object in &objects {
            let bytes = object.write().unwrap();
            assert_eq!(&Object::read(&object.name, &bytes).unwrap(), object);
            fs::write(folder.join(&object.name), bytes).unwrap();
        }
        toolchain.tool("ld", folder, &["--gc-sections", "main.o", "library.o", "-o", "theirs"]);
        toolchain.assert_runs(&folder.join("theirs"));
    });
}

#[test]
fn at_the_same_addresses_gnu_ld_gives_the_same_bytes() {
    for_each_toolchain(|toolchain, folder, objects| {
        let ours = link(&objects, &Options::default()).unwrap();
        let rules = [".rodata", ".text", ".data", ".bss"].map(|name| {
            let small = name.replace('.', ".s");
            format!("{name} {:#x} : {{ *({name}* {small}*) }} =0xcccccccc\n", section(&ours, name).0)
        });
        let rules = rules.map(|rule| if rule.starts_with(".text") { rule } else { rule.replace("=0xcccccccc", "") });
        fs::write(folder.join("script"), format!("ENTRY(_start) SECTIONS {{ {} }}", rules.concat())).unwrap();
        // Rewriting the objects drops the flag that lets GNU ld merge strings.
        objects.iter().for_each(|object| fs::write(folder.join(&object.name), object.write().unwrap()).unwrap());
        let flags = ["-T", "script", "--gc-sections", "--no-warn-rwx-segments", "main.o", "library.o", "-o", "theirs"];
        // It also drops the attributes that say that the CPU has `blx`.
        let with_blx: &[&str] = if toolchain.prefix.starts_with("arm") { &["--use-blx"] } else { &[] };
        toolchain.tool("ld", folder, &[&flags, with_blx].concat());
        let theirs = fs::read(folder.join("theirs")).unwrap();
        for name in [".rodata", ".text", ".data", ".debug_line", ".debug_aranges"] {
            assert_eq!(section(&ours, name), section(&theirs, name), "{name}");
        }
    });
}

#[test]
fn segments_are_separate_and_the_file_has_no_page_padding() {
    for_each_toolchain(|toolchain, _, objects| {
        let mut options = Options::default();
        options.strip = true;
        let file = link(&objects, &options).unwrap();
        assert!(file.len() < 1500, "{} bytes", file.len());
        let elf = Elf::parse(&file).unwrap();
        assert!(elf.syms.is_empty());
        assert!(elf.program_headers.iter().all(|segment| !(segment.is_write() && segment.is_executable())));
        assert!(elf.program_headers.iter().any(|segment| segment.p_type == PT_GNU_STACK));
        let mut next_free_page = 0;
        for segment in elf.program_headers.iter().filter(|segment| segment.p_type == PT_LOAD) {
            let page = toolchain.page_size;
            assert_eq!((segment.p_align, segment.p_vaddr % page), (page, segment.p_offset % page));
            assert!(segment.p_vaddr / page >= next_free_page);
            next_free_page = (segment.p_vaddr + segment.p_memsz).div_ceil(page);
        }
    });
}

#[test]
fn symbols_and_debug_information_describe_what_was_kept() {
    for_each_toolchain(|toolchain, folder, objects| {
        let file = link(&objects, &Options::default()).unwrap();
        fs::write(folder.join("ours"), &file).unwrap();
        let elf = Elf::parse(&file).unwrap();
        let named = |name: &str| Vec::from_iter(elf.syms.iter().filter(|symbol| &elf.strtab[symbol.st_name] == name));
        assert_eq!((named("never_called").len(), named("replaced").len()), (0, 1));
        assert_eq!(named("_start")[0].st_value, elf.entry);
        assert_eq!(named("line")[0].st_value % 64, 0);
        let address = format!("{:#x}", named("replaced")[0].st_value);
        assert_eq!(toolchain.tool("addr2line", folder, &["-s", "-e", "ours", &address]), "library.c:6\n");
    });
}

#[test]
fn a_damaged_object_never_causes_a_panic() {
    for_each_toolchain(|_, folder, [_, library]| {
        let intact = fs::read(folder.join("main.o")).unwrap();
        let config = ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::with_cases(1500)
        };
        proptest!(config, |(damage in prop::collection::vec((0..intact.len(), any::<u8>()), 1..6))| {
            let mut bytes = intact.clone();
            damage.into_iter().for_each(|(offset, byte)| bytes[offset] = byte);
            if let Ok(main) = Object::read("main.o", &bytes)
                && let Ok(file) = link(&[main, library.clone()], &Options::default())
            {
                prop_assert!(Elf::parse_header(&file).is_ok());
            }
        });
    });
}
