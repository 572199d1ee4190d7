//! The CPU models, as data.

use super::format::InstructionSet;
use crate::codegen::Latencies;

/// A version of the architecture, by its build attribute. Each has all that those before it have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Architecture {
    /// ARMv5TE.
    V5 = 4,
    /// Adds `rev` and the extensions, and lets a product replace either factor.
    V6 = 6,
    /// Adds Thumb-2, `movw`, `movt`, `mls`, `rbit` and bit fields.
    V7 = 10,
}

/// A line of CPUs, by its build attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Profile {
    Application = b'A' as isize,
    /// It has Thumb and no A32, and a model of exceptions of its own.
    Microcontroller = b'M' as isize,
}

/// A floating-point unit, by its build attribute. Only `d0` to `d15` are used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Vfp {
    V2 = 2,
    /// Adds immediates.
    V3 = 4,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Cpu {
    pub(super) name: &'static str,
    pub(super) architecture: Architecture,
    pub(super) profile: Profile,
    /// Whether it has `sdiv` and `udiv`.
    pub(super) divides: bool,
    pub(super) vfp: Option<Vfp>,
    /// QEMU's `-cpu`, without the units that our code never uses.
    pub(super) emulated_as: &'static str,
}

const CPUS: [Cpu; 5] = {
    use Architecture::{V5, V6, V7};
    use Profile::{Application, Microcontroller};
    const OLDEST: Cpu = Cpu {
        name: "arm926",
        architecture: V5,
        profile: Application,
        divides: false,
        vfp: None,
        emulated_as: "arm926,vfp=off",
    };
    const A8: Cpu =
        Cpu { name: "cortex-a8", architecture: V7, vfp: Some(Vfp::V3), emulated_as: "cortex-a8,neon=off", ..OLDEST };
    [
        OLDEST,
        Cpu { name: "arm1176", architecture: V6, vfp: Some(Vfp::V2), emulated_as: "arm1176", ..OLDEST },
        A8,
        Cpu { name: "cortex-a7", divides: true, emulated_as: "cortex-a7,neon=off", ..A8 },
        // QEMU runs no microcontroller in user mode.
        Cpu { name: "cortex-m3", profile: Microcontroller, divides: true, vfp: None, emulated_as: "cortex-a15", ..A8 },
    ]
};

const NARROW: &str = "adcs add adds ands asrs b bics blx bx cbnz cbz cmp eors it ite ldr ldrb ldrh ldrsb ldrsh lsls \
    lsrs mov movs muls mvns nop orrs pop push rev rors rsbs sbcs str strb strh sub subs svc sxtb sxth tst udf \
    uxtb uxth";
const WIDE: &str = "adc adcs add adds addw and ands asr asrs b bic bics bl clz cmn cmp dmb eor eors ldm ldmdb ldr \
    ldrb ldrd ldrex ldrh ldrsb ldrsh lsl lsls lsr lsrs mla mls mov movs movt movw mul mvn mvns orr orrs pop push rbit \
    rev ror rors rsb rsbs sbc sbcs smlal smull stm stmdb str strb strd strex strh sub subs subw sxtb sxth tbb tbh teq \
    tst ubfx umlal umull";

impl Cpu {
    pub(super) fn named(name: &str) -> Self {
        CPUS.into_iter().find(|cpu| cpu.name == name).expect("the catalogue offers only known CPUs")
    }

    /// The instruction set of code that is built for speed, and that of code that is built for size.
    pub(super) fn instruction_sets(self) -> [InstructionSet; 2] {
        match (self.profile, self.architecture) {
            (Profile::Microcontroller, _) => [InstructionSet::Thumb; 2],
            (_, Architecture::V7) => [InstructionSet::A32, InstructionSet::Thumb],
            _ => [InstructionSet::A32; 2],
        }
    }

    /// A microcontroller finishes each instruction before it starts the next, so no order helps it.
    pub(super) fn latencies(self) -> Option<Latencies> {
        let (load, multiply) = if self.architecture == Architecture::V5 { (2, 2) } else { (3, 4) };
        let latencies = Latencies { load, narrow_load: 3, multiply, float: 4, folds_shifts: true };
        (self.profile == Profile::Application).then_some(latencies)
    }

    /// The instructions that the back end uses on it. Those of Thumb end in `.n` or `.w`, by their width.
    pub(super) fn mnemonics(self) -> Vec<String> {
        let (sets, mut names) = (self.instruction_sets(), Vec::new());
        let mut add =
            |list: &str, suffix: &str| names.extend(list.split_whitespace().map(|name| name.to_owned() + suffix));
        if sets.contains(&InstructionSet::A32) {
            add(&self.only_in_a32(), "");
            add(&self.optional(), "");
        }
        if sets.contains(&InstructionSet::Thumb) {
            add(NARROW, ".n");
            add(WIDE, ".w");
            add(&self.optional(), ".w");
        }
        names
    }

    fn only_in_a32(self) -> String {
        let groups = [
            (
                true,
                "adc adcs add adds and ands b bic bics bl blx bx clz cmn cmp eor eors ldm ldmdb ldmib ldr ldrb ldrd ldrh \
                ldrsb ldrsh mla mov movs mul mvn mvns orr orrs pop push rsb rsbs rsc rscs sbc sbcs smlal smull stm \
                stmdb stmib str strb strd strh sub subs svc teq tst udf umlal umull",
            ),
            (self.architecture >= Architecture::V6, "ldrex rev strex sxtb sxth"),
            (self.architecture == Architecture::V6, "uxth"),
            (self.architecture >= Architecture::V7, "dmb mls movt movw rbit ubfx"),
        ];
        groups.map(|(is_present, names)| if is_present { names } else { "" }).join(" ")
    }

    fn optional(self) -> String {
        let floats = "vabs.T vadd.T vcmp.T vcvt.T.s32 vcvt.s32.T vdiv.T vmla.T vmls.T vmov.T vmul.T vneg.T vnmls.T \
            vsqrt.T vsub.T";
        let floats = ["f32", "f64"].map(|ty| floats.replace('T', ty)).join(" ");
        let floats = floats + " vcvt.f32.f64 vcvt.f64.f32 vldmia vldr vmov vmrs vstmdb vstr";
        [if self.divides { "sdiv udiv" } else { "" }, if self.vfp.is_some() { &floats } else { "" }].join(" ")
    }

    /// What an object must say so that a linker can refuse to join it with code of another ABI.
    pub(super) fn build_attributes(self) -> Vec<[u8; 2]> {
        const CPU_ARCH: u8 = 6;
        const PROFILE: u8 = 7;
        const USES_A32: [u8; 2] = [8, 1];
        const USES_THUMB_2: [u8; 2] = [9, 2];
        const FP_ARCH: u8 = 10;
        const KEEPS_SUBNORMALS: [u8; 2] = [20, 1];
        const USES_ALL_IEEE_VALUES: [u8; 2] = [23, 3];
        const NEEDS_ALIGNMENT_8: [u8; 2] = [24, 1];
        const KEEPS_ALIGNMENT_8: [u8; 2] = [25, 1];
        const VFP_ARGUMENTS: [u8; 2] = [28, 1];
        const USES_DIVISION: [u8; 2] = [44, 2];
        let mut attributes = vec![KEEPS_SUBNORMALS, USES_ALL_IEEE_VALUES, NEEDS_ALIGNMENT_8, KEEPS_ALIGNMENT_8];
        attributes.push([CPU_ARCH, self.architecture as u8]);
        attributes.extend((self.architecture == Architecture::V7).then_some([PROFILE, self.profile as u8]));
        let [for_speed, for_size] = self.instruction_sets();
        attributes.extend((for_speed == InstructionSet::A32).then_some(USES_A32));
        attributes.extend((for_size == InstructionSet::Thumb).then_some(USES_THUMB_2));
        attributes.extend(self.vfp.into_iter().flat_map(|vfp| [[FP_ARCH, vfp as u8], VFP_ARGUMENTS]));
        // Division is an extension only to the other profile.
        attributes.extend((self.divides && self.profile == Profile::Application).then_some(USES_DIVISION));
        attributes.sort_unstable();
        attributes
    }
}
