//! Each handmade class gets the verdict that it was made for.

use cortado_classfile::Verifier;

use crate::handmade::{self, Case, case, class};

fn verdict(case: &Case) -> String {
    let outcome = Verifier::new(case.class_path.clone()).verify_file(&case.name, &case.bytes);
    let refusal = outcome.map_or_else(Some, |verified| verified.unloadable.into_iter().next());
    refusal.map_or("ok".into(), |error| error.to_string())
}

#[test]
fn an_error_names_the_class_method_offset_and_rule() {
    assert_eq!(
        verdict(&case("", [class(61, "length", "([Ljava/lang/String;)I", "nop aload 0 ireturn")])),
        "class `a.B` fails verification: the instruction needs `int` on the operand stack, but it has `java.lang.String[]`\n  \
         in            a.B.length(java.lang.String[]), at bytecode offset 3\n  \
         rule          JVMS 4.10.1.9"
    );
}

#[test]
fn each_rule_is_enforced() {
    let surprises = handmade::cases().into_iter().filter_map(|case| {
        let (verdict, expected) = (verdict(&case), case.expected);
        let is_expected = if expected == "ok" { verdict == expected } else { verdict.contains(expected) };
        (!is_expected).then(|| format!("expected {expected}, but got {verdict}\n"))
    });
    let surprises: String = surprises.collect();
    assert!(surprises.is_empty(), "{surprises}");
}
