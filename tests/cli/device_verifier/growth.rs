//! Grows methods at random, with the rare instructions and the tangled subroutines that mutants seldom have.

use fastrand::Rng;

use super::assembler::Code;
use super::handmade::{Case, case, class};

const DESCRIPTOR: &str = "(IJLjava/lang/Error;[[I)V";
const LOCALS: u8 = 7;
/// `L` stands for a local, and `T` for a target.
const PHRASES: [&str; 22] = [
    "iconst_0",
    "lconst_0",
    "aconst_null",
    "new @a/B dup",
    "invokespecial a/B.<init>:()V",
    "iconst_0 anewarray @java/lang/Exception",
    "iconst_0 anewarray @java/lang/Error",
    "aload L",
    "astore L",
    "iload L pop",
    "lload L pop2",
    "aload L putstatic a/B.last:[Ljava/lang/Throwable;",
    "iconst_0 istore L",
    "lconst_0 lstore L",
    "iconst_0 ifeq T",
    "ifnull T",
    "goto T",
    "jsr T",
    "jsr T",
    "ret L",
    "jsr 0 6 goto T astore 5",
    "jsr 0 6 goto T astore 6",
];

/// A phrase of code. One with a target has the number of the step that it goes to.
#[derive(Clone)]
struct Step {
    number: usize,
    words: String,
    target: usize,
}

/// Inserts one step after another, and keeps those that leave the method sound in the eyes of `judge`.
pub(super) fn grow(seed: usize, tries: usize, mut judge: impl FnMut(&Case) -> bool) {
    let random = &mut Rng::with_seed(seed as u64);
    let mut steps = vec![Step { number: 0, words: "aconst_null athrow".into(), target: 0 }];
    for number in 1..=tries {
        let words = match random.u8(..8) {
            // Those with no operands, and among them those that rearrange the stack.
            0 | 1 => random
                .choice([1..0x10, 0x2e..0x36, 0x4f..0x84, 0x85..0x99])
                .map(|run| random.u8(run))
                .unwrap()
                .to_string(),
            2 => random.u8(0x57..0x60).to_string(),
            _ => random.choice(PHRASES).unwrap().replace(" L", &format!(" {}", random.u8(..LOCALS))),
        };
        let mut grown = steps.clone();
        let target = random.choice(&steps).unwrap().number;
        let place = random.usize(..steps.len());
        grown.insert(place, Step { number, words, target });
        // Dead code is always sound, so a step is kept only if a fault in its place is noticed.
        let mut faulty = grown.clone();
        faulty[place].words = "ireturn".into();
        if judge(&case_of(&grown)) && !judge(&case_of(&faulty)) {
            steps = grown;
        }
    }
}

fn case_of(steps: &[Step]) -> Case {
    let code = Code { max_stack: 12, max_locals: LOCALS.into(), words: words_of(steps), ..Code::default() };
    case("", [class(49, "run", DESCRIPTOR, code)])
}

fn length(words: &str) -> i16 {
    words.split(' ').map(|word| if word == "T" || word.contains(['@', '.']) { 2 } else { 1 }).sum()
}

fn words_of(steps: &[Step]) -> String {
    let start =
        |number| steps.iter().take_while(|step| step.number != number).map(|step| length(&step.words)).sum::<i16>();
    let resolved = steps.iter().map(|step| {
        let Some((before, after)) = step.words.split_once(" T") else { return step.words.clone() };
        let [high, low] = (start(step.target) - (start(step.number) + length(before) - 1)).to_be_bytes();
        format!("{before} {high} {low}{after}")
    });
    resolved.collect::<Vec<_>>().join(" ")
}
