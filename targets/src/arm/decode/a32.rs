//! Decodes A32 for listings. `yaxpeax-arm` does so, except for VFP and the media instructions, which it lacks.

use yaxpeax_arch::{Decoder, U8Reader};
use yaxpeax_arm::armv7::InstDecoder;

use super::{PREDICATES, core_name};
use crate::arm::a32::PC_AHEAD;
use crate::codegen::Decoded;

/// A mask, the bits under it, and the text. In the text, `?` is the predicate, and each capital
/// letter is a field that [`field`] knows.
const PATTERNS: &[(u32, u32, &str)] = &[
    (0x0ff0_0000, 0x0300_0000, "movw? B, H"),
    (0x0fff_0ff0, 0x06bf_0f30, "rev? B, D"),
    (0x0fff_0ff0, 0x06ff_0f30, "rbit? B, D"),
    (0x0fff_0ff0, 0x06af_0070, "sxtb? B, D"),
    (0x0fff_0ff0, 0x06bf_0070, "sxth? B, D"),
    (0x0fff_0ff0, 0x06ff_0070, "uxth? B, D"),
    (0x0fe0_0070, 0x07e0_0050, "ubfx? B, D, F"),
    (0x0ff0_f0f0, 0x0710_f010, "sdiv? A, D, C"),
    (0x0ff0_f0f0, 0x0730_f010, "udiv? A, D, C"),
    (0xffff_ffff, 0xf57f_f05b, "dmb ish"),
    (0xffff_ffff, 0xf57f_f05a, "dmb ishst"),
    (0x0fff_ffff, 0x07f0_00f0, "udf"),
    (0x0fff_0fff, 0x010f_0000, "mrs? B, cpsr"),
    (0x0fff_fff0, 0x0121_f000, "msr? cpsr_c, D"),
    (0x0ff0_0f10, 0x0e00_0f10, "mcr? p15, 0, B, P"),
    (0x0ff0_0f10, 0x0e10_0f10, "mrc? p15, 0, B, P"),
    (0x0fff_ffff, 0x0ef1_fa10, "vmrs? apsr_nzcv, fpscr"),
    (0x0ff0_0f7f, 0x0e00_0a10, "vmov? N, B"),
    (0x0ff0_0f7f, 0x0e10_0a10, "vmov? B, N"),
    (0x0ff0_0fd0, 0x0c40_0b10, "vmov? M, B, A"),
    (0x0ff0_0fd0, 0x0c50_0b10, "vmov? B, A, M"),
    (0x0f30_0e00, 0x0d00_0a00, "vstr? V, [A, O]"),
    (0x0f30_0e00, 0x0d10_0a00, "vldr? V, [A, O]"),
    (0x0fb0_0f01, 0x0d20_0b00, "vstmdb? A!, {V-L}"),
    (0x0fb0_0f01, 0x0cb0_0b00, "vldmia? A!, {V-L}"),
    (0x0fb0_0e50, 0x0e00_0a00, "vmla?.T V, N, M"),
    (0x0fb0_0e50, 0x0e00_0a40, "vmls?.T V, N, M"),
    (0x0fb0_0e50, 0x0e10_0a00, "vnmls?.T V, N, M"),
    (0x0fb0_0e50, 0x0e20_0a00, "vmul?.T V, N, M"),
    (0x0fb0_0e50, 0x0e30_0a00, "vadd?.T V, N, M"),
    (0x0fb0_0e50, 0x0e30_0a40, "vsub?.T V, N, M"),
    (0x0fb0_0e50, 0x0e80_0a00, "vdiv?.T V, N, M"),
    (0x0fb0_0ef0, 0x0eb0_0a00, "vmov?.T V, I"),
    (0x0fbf_0ed0, 0x0eb0_0a40, "vmov?.T V, M"),
    (0x0fbf_0ed0, 0x0eb0_0ac0, "vabs?.T V, M"),
    (0x0fbf_0ed0, 0x0eb1_0a40, "vneg?.T V, M"),
    (0x0fbf_0ed0, 0x0eb1_0ac0, "vsqrt?.T V, M"),
    (0x0fbf_0ed0, 0x0eb4_0a40, "vcmp?.T V, M"),
    (0x0fbf_0eff, 0x0eb5_0a40, "vcmp?.T V, 0.0"),
    (0x0fbf_0fd0, 0x0eb7_0ac0, "vcvt?.f64.f32 W, M"),
    (0x0fbf_0fd0, 0x0eb7_0bc0, "vcvt?.f32.f64 S, M"),
    (0x0fbf_0ed0, 0x0eb8_0ac0, "vcvt?.T.s32 V, R"),
    (0x0fbf_0ed0, 0x0ebd_0ac0, "vcvt?.s32.T S, M"),
];

pub(in crate::arm) fn decode(word: u32, offset: u32) -> Decoded {
    let spell = |text: &str| text.chars().map(|letter| field(word, letter)).collect::<String>();
    if word >> 25 & 7 == 0b101 {
        let target = offset.wrapping_add_signed(((word << 8).cast_signed() >> 6) + PC_AHEAD);
        return Decoded {
            length: 4,
            text: spell(if word >> 24 & 1 == 0 { "b? " } else { "bl? " }),
            target: Some(target),
        };
    }
    let text = match PATTERNS.iter().find(|&&(mask, bits, _)| word & mask == bits) {
        Some((.., text)) => spell(text),
        None => {
            let decoded = InstDecoder::armv7().decode(&mut U8Reader::new(&word.to_le_bytes()));
            decoded.map_or_else(|_| "(bad)".into(), |instruction| corrected(word, instruction.to_string()))
        }
    };
    Decoded { length: 4, text, target: None }
}

/// `yaxpeax-arm` names "increment before" as "increment after", and gives `mvn` of an immediate a register to read.
fn corrected(word: u32, text: String) -> String {
    match text.split_once(", r0") {
        _ if word & 0x0f80_0000 == 0x0980_0000 => text.replacen("ia", "ib", 1),
        Some((before, after)) if word & 0x0fe0_0000 == 0x03e0_0000 => format!("{before}{after}"),
        _ => text,
    }
}

fn field(word: u32, letter: char) -> String {
    let bits = |lowest: u32, width: u32| word >> lowest & ((1 << width) - 1);
    let core = |lowest| core_name(bits(lowest, 4));
    let single = |lowest, extra| format!("s{}", bits(lowest, 4) << 1 | bits(extra, 1));
    let double = |lowest, extra| format!("d{}", bits(extra, 1) << 4 | bits(lowest, 4));
    let is_double = bits(8, 1) == 1;
    let float = |lowest, extra| if is_double { double(lowest, extra) } else { single(lowest, extra) };
    match letter {
        '?' => PREDICATES[bits(28, 4) as usize].into(),
        'A' => core(16),
        'B' => core(12),
        'C' => core(8),
        'D' => core(0),
        'F' => format!("{}, {}", bits(7, 5), bits(16, 5) + 1),
        'P' => format!("c{}, c{}, {}", bits(16, 4), bits(0, 4), bits(5, 3)),
        'H' => format!("{:#x}", bits(16, 4) << 12 | bits(0, 12)),
        'T' => if is_double { "f64" } else { "f32" }.into(),
        'V' => float(12, 22),
        'N' => float(16, 7),
        'M' => float(0, 5),
        'S' => single(12, 22),
        'R' => single(0, 5),
        'W' => double(12, 22),
        'L' => format!("d{}", (bits(12, 4) + bits(1, 7)).saturating_sub(1)),
        'O' => format!("{}{:#x}", if bits(23, 1) == 1 { "" } else { "-" }, 4 * bits(0, 8)),
        'I' => {
            let size = f64::from((16 + bits(0, 4)) << (bits(16, 3) ^ 4)) / 128.0;
            format!("{:?}", if bits(19, 1) == 1 { -size } else { size })
        }
        _ => letter.into(),
    }
}
