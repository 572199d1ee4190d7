//! The CPU models, as data.

/// A version of the architecture, by its build attribute. Each has all that those before it have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Architecture {
    /// ARMv5TE.
    V5 = 4,
    /// Adds `rev` and the extensions, and lets a product replace either factor.
    V6 = 6,
    /// ARMv7-A. Adds `movw`, `movt`, `mls`, `rbit` and bit fields.
    V7 = 10,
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
    /// Whether it has `sdiv` and `udiv`.
    pub(super) divides: bool,
    pub(super) vfp: Option<Vfp>,
    /// QEMU's `-cpu`, without the units that our code never uses.
    pub(super) emulated_as: &'static str,
}

const CPUS: [Cpu; 4] = {
    use Architecture::{V5, V6, V7};
    [
        Cpu { name: "arm926", architecture: V5, divides: false, vfp: None, emulated_as: "arm926,vfp=off" },
        Cpu { name: "arm1176", architecture: V6, divides: false, vfp: Some(Vfp::V2), emulated_as: "arm1176" },
        Cpu {
            name: "cortex-a8",
            architecture: V7,
            divides: false,
            vfp: Some(Vfp::V3),
            emulated_as: "cortex-a8,neon=off",
        },
        Cpu {
            name: "cortex-a7",
            architecture: V7,
            divides: true,
            vfp: Some(Vfp::V3),
            emulated_as: "cortex-a7,neon=off",
        },
    ]
};

impl Cpu {
    pub(super) fn named(name: &str) -> Self {
        CPUS.into_iter().find(|cpu| cpu.name == name).expect("the catalogue offers only known CPUs")
    }

    /// The instructions that the back end uses on it.
    pub(super) fn mnemonics(self) -> Vec<String> {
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
            (self.divides, "sdiv udiv"),
            (self.vfp.is_some(), "vcvt.f32.f64 vcvt.f64.f32 vldmia vldr vmov vmrs vstmdb vstr"),
        ];
        let names = groups.into_iter().filter(|group| group.0).flat_map(|group| group.1.split(' ')).map(String::from);
        let floats = "vabs.T vadd.T vcmp.T vcvt.T.s32 vcvt.s32.T vdiv.T vmla.T vmls.T vmov.T vmul.T vneg.T vnmls.T \
            vsqrt.T vsub.T";
        let floats = floats.split(' ').flat_map(|name| ["f32", "f64"].map(|ty| name.replace('T', ty)));
        names.chain(floats.filter(|_| self.vfp.is_some())).collect()
    }

    /// What an object must say so that a linker can refuse to join it with code of another ABI.
    pub(super) fn build_attributes(self) -> Vec<[u8; 2]> {
        const CPU_ARCH: u8 = 6;
        const APPLICATION_PROFILE: [u8; 2] = [7, b'A'];
        const USES_A32: [u8; 2] = [8, 1];
        const FP_ARCH: u8 = 10;
        const KEEPS_SUBNORMALS: [u8; 2] = [20, 1];
        const USES_ALL_IEEE_VALUES: [u8; 2] = [23, 3];
        const NEEDS_ALIGNMENT_8: [u8; 2] = [24, 1];
        const KEEPS_ALIGNMENT_8: [u8; 2] = [25, 1];
        const VFP_ARGUMENTS: [u8; 2] = [28, 1];
        const USES_DIVISION: [u8; 2] = [44, 2];
        let mut attributes =
            vec![USES_A32, KEEPS_SUBNORMALS, USES_ALL_IEEE_VALUES, NEEDS_ALIGNMENT_8, KEEPS_ALIGNMENT_8];
        attributes.push([CPU_ARCH, self.architecture as u8]);
        attributes.extend((self.architecture == Architecture::V7).then_some(APPLICATION_PROFILE));
        attributes.extend(self.vfp.into_iter().flat_map(|vfp| [[FP_ARCH, vfp as u8], VFP_ARGUMENTS]));
        attributes.extend(self.divides.then_some(USES_DIVISION));
        attributes.sort_unstable();
        attributes
    }
}
