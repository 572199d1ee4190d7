//! Decodes the Thumb instructions that the encoder writes. In the tests, Capstone must agree with every one.

use std::sync::LazyLock;

use super::{PREDICATES, a32, core_name};
use crate::MachineInstruction;
use crate::arm::thumb::PC_AHEAD;
use crate::codegen::Decoded;

const ALWAYS: u32 = 14;

/// The bits of an instruction, with a letter for each bit of a field, and its text. The first match counts. In the
/// text, each capital letter or sign is something that [`Instruction::spell`] knows.
const PATTERNS: &[(&str, &str)] = &[
    ("0000000000mmmddd", "movs D, M"),
    ("000110qmmmnnnddd", "Q% D, N, M"),
    ("000111qiiinnnddd", "Q% D, N, I"),
    ("000kkiiiiimmmddd", "K% D, M, I"),
    ("00100dddiiiiiiii", "mov% D, I"),
    ("00101nnniiiiiiii", "cmp? N, I"),
    ("0011qdddiiiiiiii", "Q% D, I"),
    ("0100001000mmmnnn", "tst? N, M"),
    ("0100001001nnnddd", "rsb% D, N, 0x0"),
    ("0100001010mmmnnn", "cmp? N, M"),
    ("0100001101nnnddd", "mul% D, N, D"),
    ("010000oooommmddd", "P% D, M"),
    ("01000100dmmmmddd", "add? D, M"),
    ("01000101nmmmmnnn", "cmp? N, M"),
    ("01000110dmmmmddd", "mov? D, M"),
    ("010001110mmmm000", "bx M"),
    ("010001111mmmm000", "blx M"),
    ("01001dddiiiiiiii", "ldr D, [pc, W]"),
    ("0101ooommmnnnddd", "X D, [N, M]"),
    ("0110liiiiinnnddd", "T D, [N, W]"),
    ("0111liiiiinnnddd", "Tb D, [N, I]"),
    ("1000liiiiinnnddd", "Th D, [N, H]"),
    ("1001ldddiiiiiiii", "T D, [sp, W]"),
    ("10101dddiiiiiiii", "add D, sp, W"),
    ("10110000qiiiiiii", "Q sp, W"),
    ("101100i1iiiiinnn", "cbz N, @"),
    ("101110i1iiiiinnn", "cbnz N, @"),
    ("1011001000mmmddd", "sxth D, M"),
    ("1011001001mmmddd", "sxtb D, M"),
    ("1011001010mmmddd", "uxth? D, M"),
    ("1011001011mmmddd", "uxtb? D, M"),
    ("1011010errrrrrrr", "push {L}"),
    ("1011110prrrrrrrr", "pop {L}"),
    ("1011101000mmmddd", "rev D, M"),
    ("1011111100000000", "nop"),
    ("1011111100110000", "wfi"),
    ("1011011001110010", "cpsid i"),
    ("1011011001100010", "cpsie i"),
    ("10111110iiiiiiii", "bkpt I"),
    ("10111111cccc1000", "it C"),
    ("10111111ccc01100", "ite Y"),
    ("10111111ccc10100", "ite Y"),
    ("11011110iiiiiiii", "udf I"),
    ("11011111iiiiiiii", "svc I"),
    ("1101ccccjjjjjjjj", "bC @"),
    ("11100jjjjjjjjjjj", "b @"),
    ("111010000100nnnn ddddaaaa00000000", "strex A, D, [N]"),
    ("111010000101nnnn dddd111100000000", "ldrex D, [N]"),
    ("1110100011011111 111100000000mmmm", "tbb [pc, M]"),
    ("1110100011011111 111100000001mmmm", "tbh [pc, M, lsl 1]"),
    ("11101001u10lnnnn ddddaaaaiiiiiiii", "Td D, A, [N, UW]"),
    ("1110100010111101 rrrrrrrrrrrrrrrr", "pop {L}"),
    ("1110100100101101 rrrrrrrrrrrrrrrr", "push {L}"),
    ("1110100010w1nnnn rrrrrrrrrrrrrrrr", "ldm N!, {L}"),
    ("1110100010w0nnnn rrrrrrrrrrrrrrrr", "stm N!, {L}"),
    ("1110100100w1nnnn rrrrrrrrrrrrrrrr", "ldmdb N!, {L}"),
    ("1110100100w0nnnn rrrrrrrrrrrrrrrr", "stmdb N!, {L}"),
    ("11101010010s1111 0000dddd0000mmmm", "movS D, M"),
    ("11101010010s1111 0iiiddddiikkmmmm", "KS D, M, I"),
    ("11101010011s1111 0iiiddddiikkmmmm", "mvnS D, M<"),
    ("1110101oooo1nnnn 0iii1111iikkmmmm", "R? N, M<"),
    ("1110101oooosnnnn 0iiiddddiikkmmmm", "OS D, N, M<"),
    ("11110i00010s1111 0iiiddddiiiiiiii", "movS D, E"),
    ("11110i00011s1111 0iiiddddiiiiiiii", "mvnS D, E"),
    ("11110i0oooo1nnnn 0iii1111iiiiiiii", "R? N, E"),
    ("11110i0oooosnnnn 0iiiddddiiiiiiii", "OS D, N, E"),
    ("11110i100000nnnn 0iiiddddiiiiiiii", "addw? D, N, I"),
    ("11110i101010nnnn 0iiiddddiiiiiiii", "subw? D, N, I"),
    ("11110i100100hhhh 0iiiddddiiiiiiii", "movw D, I"),
    ("11110i101100hhhh 0iiiddddiiiiiiii", "movt D, I"),
    ("111100111100nnnn 0iiiddddii0fffff", "ubfx D, N, I, F"),
    ("111100111000nnnn 10001000iiiiiiii", "msr I, N"),
    ("1111001111101111 1000ddddiiiiiiii", "mrs D, I"),
    ("1111001110111111 1000111101001111", "dsb sy"),
    ("1111001110111111 1000111101101111", "isb sy"),
    ("1111001110111111 1000111101011111", "dmb sy"),
    ("1111001110111111 1000111101011011", "dmb ish"),
    ("1111001110111111 1000111101011010", "dmb ishst"),
    ("11110gccccjjjjjj 10x0yjjjjjjjjjjj", "bC @"),
    ("11110gjjjjjjjjjj 10x1yjjjjjjjjjjj", "b @"),
    ("11110gjjjjjjjjjj 11x1yjjjjjjjjjjj", "bl @"),
    ("1111100011011111 ddddiiiiiiiiiiii", "ldr D, [pc, I]"),
    ("1111100v1zzlnnnn ddddiiiiiiiiiiii", "TV D, [N, I]"),
    ("1111100v0zzlnnnn dddd11uwiiiiiiii", "TV D, [N, UI]!"),
    ("1111100v0zzlnnnn dddd10u1iiiiiiii", "TV D, [N], UI"),
    ("1111100v0zzlnnnn dddd000000iimmmm", "TV D, [N, M<]"),
    ("111110100kksnnnn 1111dddd0000mmmm", "KS D, N, M"),
    ("1111101000001111 1111dddd1000mmmm", "sxth D, M"),
    ("1111101001001111 1111dddd1000mmmm", "sxtb D, M"),
    ("111110101001nnnn 1111dddd1000mmmm", "rev D, M"),
    ("111110101001nnnn 1111dddd1010mmmm", "rbit D, M"),
    ("111110101011nnnn 1111dddd1000mmmm", "clz D, M"),
    ("111110110000nnnn 1111dddd0000mmmm", "mul D, N, M"),
    ("111110110000nnnn aaaadddd0000mmmm", "mla D, N, M, A"),
    ("111110110000nnnn aaaadddd0001mmmm", "mls D, N, M, A"),
    ("111110111000nnnn aaaadddd0000mmmm", "smull A, D, N, M"),
    ("111110111010nnnn aaaadddd0000mmmm", "umull A, D, N, M"),
    ("111110111100nnnn aaaadddd0000mmmm", "smlal A, D, N, M"),
    ("111110111110nnnn aaaadddd0000mmmm", "umlal A, D, N, M"),
    ("111110111001nnnn 1111dddd1111mmmm", "sdiv D, N, M"),
    ("111110111011nnnn 1111dddd1111mmmm", "udiv D, N, M"),
];

/// For each pattern, a mask and the bits under it. A 16-bit instruction has an upper half of zero.
static MATCHERS: LazyLock<Vec<[u32; 2]>> = LazyLock::new(|| {
    let matcher = |bits| [!places(bits, |letter| letter.is_ascii_alphabetic()), places(bits, |letter| letter == '1')];
    PATTERNS.iter().map(|(bits, _)| matcher(bits)).collect()
});

fn places(bits: &str, is_wanted: impl Fn(char) -> bool) -> u32 {
    bits.chars().filter(|&letter| letter != ' ').fold(0, |mask, letter| mask << 1 | u32::from(is_wanted(letter)))
}

/// An IT block in `earlier` may give the instruction a predicate.
pub(in crate::arm) fn decode(code: &[u8], offset: u32, earlier: &[MachineInstruction]) -> Decoded {
    let (word, length) = read(&code[offset as usize..]);
    let predicate = predicate(code, earlier);
    if (0xec..=0xee).contains(&(word >> 24)) {
        return a32::decode(word & !(0xf << 28) | predicate << 28, offset);
    }
    let Some(&(bits, text)) = MATCHERS.iter().position(|&[mask, bits]| word & mask == bits).map(|at| &PATTERNS[at])
    else {
        return Decoded { length, text: "(bad)".into(), target: None };
    };
    let instruction = Instruction { word, bits, predicate };
    let target = text.ends_with('@').then(|| offset.wrapping_add_signed(PC_AHEAD + 2 * instruction.halves()));
    Decoded { length, text: text.chars().map(|letter| instruction.spell(letter)).collect(), target }
}

/// The name of the instruction when it has no predicate, and `.n` or `.w` for its width.
pub(in crate::arm) fn mnemonic(bytes: &[u8]) -> String {
    let Decoded { length, text, .. } = decode(bytes, 0, &[]);
    let name = text.split(' ').next().unwrap_or_default();
    let is_branch = name.strip_prefix('b').is_some_and(|rest| PREDICATES.contains(&rest));
    format!("{}.{}", if is_branch { "b" } else { name }, if length == 2 { "n" } else { "w" })
}

fn read(code: &[u8]) -> (u32, u32) {
    let half = |at: usize| u32::from(u16::from_le_bytes([code[at], code[at + 1]]));
    if half(0) < 0xe800 { (half(0), 2) } else { (half(0) << 16 | half(2), 4) }
}

fn predicate(code: &[u8], earlier: &[MachineInstruction]) -> u32 {
    let mut blocks = earlier.iter().rev().zip(["it", "ite"]).zip(0..);
    let found = blocks.find(|((instruction, start), _)| instruction.text.starts_with(start));
    found.map_or(ALWAYS, |((block, _), is_else)| u32::from(code[block.offset as usize] >> 4) ^ is_else)
}

struct Instruction {
    word: u32,
    bits: &'static str,
    predicate: u32,
}

impl Instruction {
    /// The bits that have this letter, side by side, and how many there are.
    fn gather(&self, name: char) -> (u32, u32) {
        let letters = self.bits.chars().filter(|&letter| letter != ' ').rev().zip(0..);
        let own = letters.filter(|&(letter, _)| letter == name);
        own.fold((0, 0), |(value, width), (_, place)| (value | (self.word >> place & 1) << width, width + 1))
    }

    fn field(&self, name: char) -> u32 {
        self.gather(name).0
    }

    /// The offset of a branch, in half-words.
    fn halves(&self) -> i32 {
        let ((low, width), [sign, first, second]) = (self.gather('j'), ['g', 'x', 'y'].map(|name| self.field(name)));
        let (value, width) = match width {
            0 => return self.field('i').cast_signed(),
            17 => ((sign << 2 | second << 1 | first) << width | low, width + 3),
            21 => ((sign << 2 | (first ^ sign ^ 1) << 1 | second ^ sign ^ 1) << width | low, width + 3),
            _ => (low, width),
        };
        (value << (32 - width)).cast_signed() >> (32 - width)
    }

    fn spell(&self, letter: char) -> String {
        let pick = |name, choices: &str| -> String {
            choices.split(' ').nth(self.field(name) as usize).unwrap_or("(bad)").into()
        };
        let predicate = PREDICATES[self.predicate as usize];
        match letter {
            '?' => predicate.into(),
            '%' if self.predicate == ALWAYS => "s".into(),
            '%' => predicate.into(),
            'S' => pick('s', " s") + predicate,
            'C' => PREDICATES[self.field('c') as usize].into(),
            'Y' => PREDICATES[(self.word >> 4 & 0xf) as usize].into(),
            'A' | 'D' | 'M' | 'N' => core_name(self.field(letter.to_ascii_lowercase())),
            'I' => format!("{:#x}", self.field('h') << 12 | self.field('i')),
            'H' => format!("{:#x}", 2 * self.field('i')),
            'W' => format!("{:#x}", 4 * self.field('i')),
            'E' => format!("{:#x}", expand(self.field('i'))),
            'F' => (self.field('f') + 1).to_string(),
            'U' => pick('u', "- "),
            '!' => pick('w', " !"),
            'K' => pick('k', "lsl lsr asr ror"),
            '<' if self.field('i') == 0 => String::new(),
            '<' => format!(", {} {}", self.spell('K'), self.field('i')),
            'O' => pick('o', "and bic orr orn eor (bad) (bad) (bad) add (bad) adc sbc (bad) sub rsb"),
            'P' => pick('o', "and eor lsl lsr asr adc sbc ror tst rsb cmp (bad) orr mul bic mvn"),
            'Q' => pick('q', "add sub"),
            'R' => pick('o', "tst (bad) (bad) (bad) teq (bad) (bad) (bad) cmn (bad) (bad) (bad) (bad) cmp"),
            'T' => pick('l', "str ldr"),
            'V' => pick('v', " s") + &*pick('z', "b h "),
            'X' => pick('o', "str strh strb ldrsb ldr ldrh ldrb ldrsh"),
            'L' => {
                let set = self.field('r') | self.field('e') << 14 | self.field('p') << 15;
                (0..16).filter(|number| set >> number & 1 != 0).map(core_name).collect::<Vec<_>>().join(", ")
            }
            '@' => String::new(),
            _ => letter.into(),
        }
    }
}

/// The value of a modified immediate.
pub(in crate::arm) fn expand(field: u32) -> u32 {
    match field >> 8 {
        kind @ 0..4 => (field & 0xff) * [1, 0x0001_0001, 0x0100_0100, 0x0101_0101][kind as usize],
        _ => (0x80 | field & 0x7f).rotate_right(field >> 7),
    }
}
