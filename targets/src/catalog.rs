//! The built-in targets, by name.

use cortado_ir::Endian;

use crate::{Error, Target, arm, mips, powerpc, x86};

/// A built-in target, with the names that choose it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Entry {
    /// Its name.
    pub name: &'static str,
    /// The GNU and Rust triples that mean the same.
    pub aliases: &'static [&'static str],
    /// Its CPU models. The first is the default.
    pub cpus: &'static [&'static str],
    /// A few words for a list of targets.
    pub summary: &'static str,
    create: fn(cpu: &'static str) -> Box<dyn Target>,
}

/// Every built-in target.
pub const TARGETS: &[Entry] = &[
    Entry {
        name: "x86_64-linux",
        aliases: &["x86_64-linux-gnu", "x86_64-unknown-linux-gnu", "x86_64-pc-linux-gnu"],
        cpus: &["x86-64", "x86-64-v2", "x86-64-v3"],
        summary: "x86-64, little-endian, SSE2",
        create: |cpu| Box::new(x86::X86::linux(cpu)),
    },
    Entry {
        name: "i686-linux",
        aliases: &["i686-linux-gnu", "i686-unknown-linux-gnu", "i686-pc-linux-gnu", "i386-linux-gnu", "x86-linux"],
        cpus: &["pentium4", "pentium2", "i586"],
        summary: "32-bit x86, little-endian, SSE2; x87 on the pentium2 and i586",
        create: |cpu| Box::new(x86::X86::linux(cpu)),
    },
    Entry {
        name: "powerpc-linux",
        aliases: &["powerpc-linux-gnu", "powerpc-unknown-linux-gnu", "ppc-linux"],
        cpus: &["750", "405", "e500v2"],
        summary: "32-bit PowerPC, big-endian; soft float on the 405 and e500v2",
        create: |cpu| Box::new(powerpc::PowerPc::linux(cpu)),
    },
    Entry {
        name: "armv5-linux",
        aliases: &["arm-linux-gnueabi", "arm-unknown-linux-gnueabi", "armv5te-unknown-linux-gnueabi"],
        cpus: &["arm926", "arm1176", "cortex-a8", "cortex-a7", "cortex-m3"],
        summary: "32-bit ARM, little-endian, soft float",
        create: |cpu| Box::new(arm::Arm::linux("armv5-linux", cpu, false)),
    },
    Entry {
        name: "armv7-linux",
        aliases: &["arm-linux-gnueabihf", "arm-unknown-linux-gnueabihf", "armv7-unknown-linux-gnueabihf"],
        cpus: &["cortex-a8", "cortex-a7", "arm1176"],
        summary: "32-bit ARM, little-endian, hard float",
        create: |cpu| Box::new(arm::Arm::linux("armv7-linux", cpu, true)),
    },
    Entry {
        name: "mips-linux",
        aliases: &["mips-linux-gnu", "mips-unknown-linux-gnu"],
        cpus: mips::CPU_NAMES,
        summary: "MIPS32, big-endian, o32; soft float on the 4Kc",
        create: |cpu| Box::new(mips::Mips::linux(Endian::Big, cpu)),
    },
    Entry {
        name: "mipsel-linux",
        aliases: &["mipsel-linux-gnu", "mipsel-unknown-linux-gnu"],
        cpus: mips::CPU_NAMES,
        summary: "MIPS32, little-endian, o32; soft float on the 4Kc",
        create: |cpu| Box::new(mips::Mips::linux(Endian::Little, cpu)),
    },
];

/// The target with this name or alias, for the given CPU model or the default one. On x86-64, `native` is this
/// machine's model.
pub fn find(name: &str, cpu: Option<&str>) -> Result<Box<dyn Target>, Error> {
    let spellings = |entry: &Entry| entry.aliases.iter().copied().chain([entry.name]);
    let entry = TARGETS.iter().find(|entry| spellings(entry).any(|known| known == name)).ok_or_else(|| {
        Error::UnknownTarget { name: name.into(), nearest: nearest(name, TARGETS.iter().flat_map(spellings)) }
    })?;
    let wanted = match cpu {
        Some("native") if entry.name == "x86_64-linux" => x86::host_cpu(),
        _ => cpu.unwrap_or(entry.cpus[0]),
    };
    let cpu = entry.cpus.iter().find(|known| known.eq_ignore_ascii_case(wanted)).ok_or_else(|| Error::UnknownCpu {
        name: wanted.into(),
        target: entry.name,
        nearest: nearest(wanted, entry.cpus.iter().copied()),
    })?;
    Ok((entry.create)(cpu))
}

/// The name to [`find`] the machine that this program runs on by.
pub fn host_name() -> String {
    format!("{}-{}", std::env::consts::ARCH, std::env::consts::OS)
}

fn nearest(name: &str, known: impl Iterator<Item = &'static str>) -> &'static str {
    known.min_by_key(|known| strsim::levenshtein(name, known)).unwrap_or_default()
}
