//! Describes a small hand-assembled program, links it, and asks gdb and binutils about it.
//!
//! `main` (Main.java) has `step` (Steps.java) inlined at line 5, and that calls `leaf` at line 21.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use cortado_debuginfo::{CallFrame, FrameRule, Function, Line, Program, Referent};
use cortado_ir::{DataLayout, Endian, Module};
use cortado_linker as linker;
use linker::{Binding, Definition, Format, Object, SectionId, SectionKind, Symbol, SymbolKind};

/// `main` and `leaf` share a section. The four parts of `main` are its prologue, then lines 4, 21 and 6.
struct Machine {
    format: Format,
    pointer_relocation: u32,
    call_frame: CallFrame,
    main: [Vec<u8>; 4],
    after_prologue: Vec<FrameRule>,
    leaf: Vec<u8>,
    /// The length of the first instruction of `leaf`, which lowers the stack pointer by 48.
    leaf_prologue: u32,
    emulator: &'static str,
}

fn x86_64() -> Machine {
    Machine {
        format: Format { machine: 62, is_64_bit: true, is_big_endian: false, flags: 0 },
        pointer_relocation: 1,
        call_frame: CallFrame { stack_pointer: 7, return_address: 16, pushed_by_call: 8, code_unit: 1 },
        // push rbx | nop | call leaf; nop | ud2
        main: [vec![0x53], vec![0x90], vec![0xe8, 3, 0, 0, 0, 0x90], vec![0x0f, 0x0b]],
        after_prologue: vec![FrameRule::CfaOffset(16), FrameRule::Saved(3, -16)],
        // sub rsp, 48 | nop; ud2
        leaf: vec![0x48, 0x83, 0xec, 48, 0x90, 0x0f, 0x0b],
        leaf_prologue: 4,
        emulator: "qemu-x86_64",
    }
}

fn powerpc() -> Machine {
    const NOP: u32 = 0x6000_0000;
    let words = |words: &[u32]| words.iter().flat_map(|word| word.to_be_bytes()).collect();
    Machine {
        format: Format { machine: 20, is_64_bit: false, is_big_endian: true, flags: 0 },
        pointer_relocation: 1,
        call_frame: CallFrame { stack_pointer: 1, return_address: 65, pushed_by_call: 0, code_unit: 4 },
        // stwu r1, -16(r1) | nop | bl leaf; nop | illegal
        main: [words(&[0x9421_fff0]), words(&[NOP]), words(&[0x4800_000d, NOP]), words(&[0])],
        after_prologue: vec![FrameRule::CfaOffset(16)],
        // addi r1, r1, -48 | nop; illegal
        leaf: words(&[0x3821_ffd0, NOP, 0]),
        leaf_prologue: 4,
        emulator: "qemu-ppc",
    }
}

/// The machine code is made by hand, so the IR is only here for its symbols and positions.
const SOURCE: &str = r#"
origin main = "app.Main" "main" "app/Main.java"
origin step = "app.Steps" "step" "app/Steps.java"
origin leaf = "app.Steps" "leaf" "app/Steps.java"
origin dropped = "app.Steps" "dropped" "app/Steps.java"
func @dropped() {
    call @leaf() at dropped:40
    return at dropped:41
}
func @main() {
    call @leaf() at main:3
    call @leaf() at main:4
    call @leaf() at step:21 < main:5
    return at main:6
}
func @leaf() {
    call @leaf() at leaf:30
    return at leaf:31
}
"#;
const NAMES: [&str; 3] = ["dropped", "main", "leaf"];

fn module(machine: &Machine) -> Module {
    let endian = if machine.format.is_big_endian { Endian::Big } else { Endian::Little };
    let layout = if machine.format.is_64_bit { DataLayout::bits64(endian) } else { DataLayout::bits32(endian) };
    Module::parse(SOURCE, layout).unwrap()
}

/// A function whose parts, of these lengths, have the positions of its IR. The first part is the prologue.
fn function<'a>(module: &Module, name: &str, lengths: &[usize], rules: &[FrameRule]) -> Function<'a> {
    let mut function = Function::new(module.find(name).unwrap(), 0);
    let body = &module.functions[&function.symbol];
    let positions =
        body.placed_insts().map(|inst| body.insts[inst].position).chain([body.blocks[body.entry()].position]);
    for (position, &length) in positions.flatten().zip(lengths) {
        function.lines.push(Line { offset: function.size, position, is_stop: true });
        function.size += length as u32;
    }
    function.prologue_end = lengths[0] as u32;
    function.frame_rules = rules.iter().map(|&rule| (function.prologue_end, rule)).collect();
    function
}

fn describe<'a>(machine: &Machine, module: &'a Module) -> Program<'a> {
    let mut program = Program::new(module, "test", machine.call_frame);
    let main_rules = [&machine.after_prologue[..], &[FrameRule::Undefined(machine.call_frame.return_address)]].concat();
    let leaf_parts = [machine.leaf_prologue as usize, machine.leaf.len() - machine.leaf_prologue as usize];
    let leaf_rule = FrameRule::CfaOffset(48 + machine.call_frame.pushed_by_call);
    program.functions = vec![
        function(module, "dropped", &[4, 4], &[]),
        function(module, "main", &machine.main.each_ref().map(Vec::len), &main_rules),
        function(module, "leaf", &leaf_parts, &[leaf_rule]),
    ];
    program
}

fn build(machine: &Machine, path: &Path) {
    let mut object = Object::new("test", machine.format);
    let main = machine.main.concat();
    let dropped = object.add_section(linker::Section::new(".text", SectionKind::Code, vec![0; 8], 4));
    let code = [&main[..], &machine.leaf].concat();
    let code = object.add_section(linker::Section::new(".text", SectionKind::Code, code, 4));
    object.add_symbol(Symbol::new("_start", SymbolKind::Function, Binding::Global, Definition::InSection(code, 0), 0));
    let starts = [(dropped, 0), (code, 0), (code, main.len() as i64)];

    let module = module(machine);
    let sections = cortado_debuginfo::write(&describe(machine, &module)).unwrap();
    let find = |name| SectionId(2 + sections.iter().position(|section| section.name == name).unwrap());
    for section in &sections {
        let mut copy = linker::Section::new(section.name, SectionKind::Debug, section.bytes.clone(), 1);
        for relocation in &section.relocations {
            let (target, start, kind) = match relocation.target {
                Referent::Symbol(symbol) => {
                    let (section, start) =
                        starts[NAMES.iter().position(|name| module.find(name) == Some(symbol)).unwrap()];
                    (section, start, machine.pointer_relocation)
                }
                Referent::Section(name) => {
                    (find(name), 0, linker::Machine::find(&machine.format, None).unwrap().absolute_32())
                }
            };
            let (target, addend) = (linker::Referent::Section(target), start + relocation.addend);
            copy.relocations.push(linker::Relocation { offset: relocation.offset, kind, target, addend });
        }
        object.add_section(copy);
    }
    std::fs::write(path, linker::link(&[object], &linker::Options::default()).unwrap()).unwrap();
    std::fs::set_permissions(path, std::fs::Permissions::from_mode(0o755)).unwrap();
}

/// The output and the complaints of a tool.
fn run(package: &str, command: &mut Command) -> (String, String) {
    let output = command.output().unwrap_or_else(|_| panic!("install the Debian package {package}"));
    (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn gdb_breaks_at_a_line_and_unwinds_through_an_inlined_call() {
    for machine in [x86_64(), powerpc()] {
        let folder = tempfile::tempdir().unwrap();
        let (program, socket) = (folder.path().join("program"), folder.path().join("socket"));
        build(&machine, &program);
        let emulator = Command::new(machine.emulator).arg("-g").args([&socket, &program]).spawn();
        let mut emulator = emulator.expect("install the Debian package qemu-user");
        while !socket.exists() {
            assert_eq!(emulator.try_wait().unwrap(), None);
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        let connect = format!("target remote {}", socket.display());
        let commands = ["set print address off", &connect, "break Steps.java:31", "continue", "bt", "kill"];
        let mut gdb = Command::new("gdb-multiarch");
        gdb.args(["-nx", "-batch"]).args(commands.iter().flat_map(|command| ["-ex", command])).arg(&program);
        let (transcript, complaints) = run("gdb-multiarch", &mut gdb);
        emulator.kill().unwrap();
        emulator.wait().unwrap();
        let frames: Vec<_> = transcript.lines().filter(|line| line.starts_with('#')).collect();
        let expected = [
            "#0  app::Steps::leaf () at app/Steps.java:31",
            "#1  app::Steps::step () at app/Steps.java:21",
            "#2  app::Main::main () at app/Main.java:5",
        ];
        assert_eq!(frames, expected, "{transcript}{complaints}");
    }
}

#[test]
fn binutils_read_every_section_and_find_inlined_calls() {
    for (machine, entry) in [(x86_64(), 0x40_10e8), (powerpc(), 0x1001_0094)] {
        let folder = tempfile::tempdir().unwrap();
        let program = folder.path().join("program");
        build(&machine, &program);
        let (dump, complaints) = run("binutils", Command::new("readelf").args(["-h", "--debug-dump"]).arg(&program));
        assert_eq!(complaints, "");
        assert!(dump.contains(&format!("{entry:#x}")) && dump.contains("DW_CFA_def_cfa_offset: 16"), "{dump}");

        let call = format!("{:#x}", entry + machine.main[0].len() + machine.main[1].len());
        let mut addr2line = Command::new("addr2line");
        let (answer, _) = run("binutils-multiarch", addr2line.args(["-is", &call, "-e"]).arg(&program));
        assert_eq!(answer, "Steps.java:21\nMain.java:5\n");
    }
}

#[test]
fn lines_that_are_out_of_order_are_refused() {
    let module = module(&x86_64());
    let mut program = describe(&x86_64(), &module);
    program.functions[1].lines.reverse();
    assert!(cortado_debuginfo::write(&program).unwrap_err().to_string().contains("function 1"));
}
