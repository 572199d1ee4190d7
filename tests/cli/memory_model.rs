//! The fences of the Java memory model. An emulator on x86 cannot miss one, so this reads the instructions.
//!
//! The expected sequences are the "trailing fence" mappings of the JSR-133 cookbook.

use cortado::targets::TARGETS;

use crate::project::Project;

/// Each line that the test reads ends with a word.
const ORDER: &str = "public class Order {
    static Order shared;
    final int fixed;
    volatile int flag;
    Order(int value) {
        fixed = value; // construct
    } // construct
    public static void main(String[] args) {
        if (THREADS) new Thread(() -> System.exit(shared.fixed)).start();
        Order order = shared;
        while (order != null) {
            shared = null; // The loop's poll, which loads too, takes the line of its first statement.
            int seen = order.flag; // load
            order.flag = seen + 1; // store
            order = new Order(seen);
            shared = order;
        }
        shared = new Order(args.length);
    }
}";

/// The fences and the accesses to objects on the lines that end with `word`, in their order.
fn sequence(listing: &str, word: &str) -> String {
    let is_marked = |place: &str| {
        let line = place.strip_prefix("; Order.java:").and_then(|line| line.parse::<usize>().ok());
        line.is_some_and(|line| ORDER.lines().nth(line - 1).unwrap().ends_with(word))
    };
    let lines = listing.lines().map(str::trim).skip_while(|line| !is_marked(line));
    let marked = lines.take_while(|line| !line.starts_with(';') || is_marked(line));
    marked.filter_map(effect).collect::<Vec<_>>().join(" ")
}

fn effect(instruction: &str) -> Option<&str> {
    let (mnemonic, operands) = instruction.split_once(' ').unwrap_or((instruction, ""));
    match mnemonic {
        "dmb" | "sync" => Some(instruction),
        "lock" => Some("lock"),
        // 0xffff0fa0, the kernel's barrier.
        "sub" if operands == "lr, lr, 0x5f" => Some("helper"),
        "ldr" | "lwz" | "lw" => Some("load"),
        "str" | "stw" | "sw" => Some("store"),
        "mov" => operands.split(',').position(|operand| operand.contains('[')).map(|index| ["store", "load"][index]),
        _ => None,
    }
}

fn listing(project: &Project, target: &str) -> String {
    project.cortado(&format!("build --target {target} --gc compact --emit asm Order.class -o order.s")).success();
    String::from_utf8(project.read("order.s")).unwrap()
}

fn compiled(threads: &str) -> Project {
    let project = Project::new(&[("Order.java", &ORDER.replace("THREADS", threads))]);
    project.jdk_tool("javac", "Order.java");
    project
}

#[test]
fn volatile_and_final_fields_have_their_fences() {
    let project = compiled("true");
    for target in TARGETS {
        let expected = match target.name.split('-').next().unwrap() {
            "x86_64" | "i686" => ["load", "store lock", "store"],
            "armv5" => ["load helper", "helper store helper", "store helper"],
            "armv7" => ["load dmb ish", "dmb ish store dmb ish", "store dmb ishst"],
            _ => ["load sync", "sync store sync", "store sync"],
        };
        let listing = listing(&project, target.name);
        assert_eq!(["load", "store", "construct"].map(|word| sequence(&listing, word)), expected, "{}", target.name);
    }
}

#[test]
fn a_program_with_one_thread_has_no_fence_or_atomic_instruction() {
    let project = compiled("false");
    for target in TARGETS {
        let listing = listing(&project, target.name);
        let mut mnemonics = listing.lines().filter_map(|line| line.split_whitespace().next());
        let found = mnemonics.find(|it| ["dmb", "sync", "lock", "ldrex", "lwarx", "ll"].contains(it));
        assert_eq!(found, None, "{}", target.name);
        assert!(listing.contains("Order.java:14") && !listing.contains("Safepoints.poll"), "{}", target.name);
    }
}
