//! The CPU models. Each has all that those before it have.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cpu {
    Pentium,
    /// Adds `cmov` and `fucomip`.
    Pentium2,
    /// Adds SSE2.
    Pentium4,
    /// In 64-bit mode.
    X86_64,
    /// Adds `popcnt`.
    Level2,
    /// Adds `lzcnt`, `tzcnt` and AVX2.
    Level3,
}

/// The name of the best model that the machine which runs this program can stand for.
pub(crate) fn host_cpu() -> &'static str {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("popcnt") {
        let is_level_3 =
            is_x86_feature_detected!("lzcnt") && is_x86_feature_detected!("bmi1") && is_x86_feature_detected!("avx2");
        return if is_level_3 { "x86-64-v3" } else { "x86-64-v2" };
    }
    "x86-64"
}

impl Cpu {
    pub(super) fn named(name: &str) -> Self {
        match name {
            "i586" => Self::Pentium,
            "pentium2" => Self::Pentium2,
            "pentium4" => Self::Pentium4,
            "x86-64-v2" => Self::Level2,
            "x86-64-v3" => Self::Level3,
            _ => Self::X86_64,
        }
    }

    pub(super) fn is_64_bit(self) -> bool {
        self >= Self::X86_64
    }

    pub(super) fn uses_x87(self) -> bool {
        self < Self::Pentium4
    }

    pub(super) fn emulator(self) -> Vec<&'static str> {
        match self {
            Self::Pentium => vec!["qemu-i386", "-cpu", "pentium"],
            Self::Pentium2 => vec!["qemu-i386", "-cpu", "pentium2"],
            Self::Pentium4 => vec!["qemu-i386"],
            _ => vec!["qemu-x86_64"],
        }
    }

    /// The instructions that the back end uses on it. A `?` stands for each condition, and a `*` for each width.
    pub(super) fn mnemonics(self) -> Vec<String> {
        let groups = [
            (
                true,
                "add and bsf bswap call cdq cmp cmpxchg dec div idiv imul inc j? jmp jnp jp lea mov movsx movzx mul \
                neg nop not or pop push ret rol sar sbb set? shl shr sub test ud2 xchg xor",
            ),
            (self >= Self::Pentium2, "cmov? cmovp"),
            (self >= Self::Level2, "popcnt"),
            (self >= Self::Level3, "lzcnt tzcnt"),
            (self < Self::Level3, "bsr"),
            (self.is_64_bit(), "cqo movq movsxd syscall"),
            (!self.is_64_bit(), "adc fld fstp int shld shrd"),
            (self.uses_x87(), "fadd fdiv fild fistp fldcw fmul fmulp fnstcw fsqrt fsub"),
            (self == Self::Pentium, "fcomp fnstsw sahf"),
            (self == Self::Pentium2, "fucomip"),
            (self == Self::Pentium4, "pshufd unpcklps"),
            (
                !self.uses_x87(),
                "add* andps cvtsd2ss cvtsi2* cvtss2sd cvtt*2si div* jno mov* movaps movd mul* sqrt* sub* ucomi* xorps",
            ),
        ];
        let packed = "addpd addps cvtdq2pd cvtdq2ps cvtpd2ps cvtps2pd divpd divps movq movups mulpd mulps packssdw packsswb \
            paddb paddd paddw pand pandn pcmpeqb pcmpeqd pcmpeqw pcmpgtb pcmpgtd pcmpgtw pmovmskb pmullw por pshufd pslld \
            psllq psllw psrad psraw psrld psrlq psubb psubd psubw pxor sqrtpd sqrtps subpd subps";
        let packed = packed.split(' ').chain(["paddq", "psubq"].into_iter().filter(|_| self.is_64_bit()));
        let only_sse2 = "cpuid pmuludq punpcklbw punpckldq punpcklwd xgetbv".split(' ');
        let sse2 = packed.clone().chain(only_sse2).filter(|_| self < Self::Level3).map(String::from);
        let only_avx2 =
            "extracti128 movaps movd pbroadcastb pbroadcastd pbroadcastq pbroadcastw permq pmovsxbw pmovsxwd \
            pmovzxbw pmovzxwd pmulld zeroupper"
                .split(' ');
        let longs = ["pmovsxdq", "pmovzxdq"].into_iter().filter(|_| self.is_64_bit());
        let avx2 = packed.chain(only_avx2).chain(longs).map(|name| format!("v{name}"));
        let patterns = groups.into_iter().filter(|group| group.0).flat_map(|group| group.1.split(' '));
        let spellings = |pattern: &'static str| {
            let parts = match pattern {
                _ if pattern.contains('?') => "e ne l le g ge b be a ae s ns",
                _ if pattern.contains('*') => "ss sd",
                _ => "",
            };
            parts.split(' ').map(move |part| pattern.replace(['?', '*'], part))
        };
        patterns.flat_map(spellings).chain(sse2.chain(avx2).filter(|_| !self.uses_x87())).collect()
    }
}
