//! Makes random Java programs that assign many variables, in two forms with the same lines.
//!
//! `Loud` reports the variables that are in scope before each line. `Quiet` does not, so nothing keeps a variable
//! alive for the debugger's sake. Both advance a clock now and then, which tells the visits of a line apart.

const METHODS: usize = 5;
const TYPES: [&str; 12] =
    ["int", "int", "int", "long", "long", "double", "float", "byte", "char", "boolean", "Box", "Box"];

/// Each number is reported as its bits, and a box as its own number.
const SUPPORT: &str = r#"
    static volatile int clock;
    static long total;
    static byte[] bytes = {-3, 100, -128, 7, 1, -1, 64, 9};
    static int[] few = {4, -5, 6};
    static final class Box { int id; Box(int id) { this.id = id; } }
    static boolean report(String place, Object... pairs) {
        StringBuilder line = new StringBuilder(place + " " + clock);
        for (int i = 0; i < pairs.length; i += 2) {
            Object x = pairs[i + 1];
            long bits = x instanceof Double d ? Double.doubleToLongBits(d)
                : x instanceof Float f ? Double.doubleToLongBits(f) : x instanceof Character c ? c
                : x instanceof Boolean b ? (b ? 1 : 0) : x instanceof Box box ? box.id : ((Number) x).longValue();
            line.append(" " + pairs[i] + "=" + bits);
        }
        System.out.println(line);
        return true;
    }
}
"#;

#[derive(Clone)]
struct Variable {
    name: String,
    ty: &'static str,
    is_counter: bool,
}

struct Generator {
    state: u64,
    is_loud: bool,
    lines: Vec<String>,
    signatures: Vec<Vec<&'static str>>,
    method: usize,
    scope: Vec<Variable>,
    names: usize,
    loops: usize,
}

/// The source of the class `Loud` or `Quiet`.
pub(crate) fn program(seed: u64, class: &str) -> String {
    let (lines, signatures, scope) = Default::default();
    let is_loud = class == "Loud";
    let mut generator = Generator { state: seed, is_loud, lines, signatures, method: 0, scope, names: 0, loops: 0 };
    generator.class(class);
    generator.lines.join("\n") + SUPPORT
}

impl Generator {
    fn below(&mut self, limit: usize) -> usize {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 33) as usize % limit
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    fn class(&mut self, name: &str) {
        self.lines.push(format!("public class {name} {{"));
        for _ in 0..METHODS {
            let signature = (0..2 + self.below(7)).map(|_| self.pick(&TYPES)).collect();
            self.signatures.push(signature);
        }
        let calls: String = (0..METHODS).map(|method| format!("total += {}; ", self.call(method))).collect();
        self.lines.push(format!("public static void main(String[] args) {{ {calls}clock = (int) total; }}"));
        for method in 0..METHODS {
            (self.method, self.scope) = (method, Vec::new());
            let parameters: Vec<_> =
                self.signatures[method].clone().into_iter().map(|ty| self.declare(ty, false)).collect();
            self.lines.push(format!("static int m{method}({}) {{", parameters.join(", ")));
            // The last ones are small enough to inline.
            (0..if method + 2 < METHODS { 9 } else { 2 }).for_each(|_| self.statement(0));
            let result = [(); 3].map(|()| self.expression("int", 1)).join(" + ");
            self.line(&format!("return {result}; }}"));
        }
    }

    fn declare(&mut self, ty: &'static str, is_counter: bool) -> String {
        self.names += 1;
        self.scope.push(Variable { name: format!("v{}", self.names), ty, is_counter });
        format!("{ty} v{}", self.names)
    }

    /// A call that reports the present variables, as those of the next line.
    fn report(&self) -> String {
        let pairs: String = self.scope.iter().map(|Variable { name, .. }| format!(", \"{name}\", {name}")).collect();
        format!("report(\"m{} {}\"{pairs})", self.method, self.lines.len() + 1)
    }

    fn when_loud(&self, after: &str) -> String {
        if self.is_loud { self.report() + after } else { String::new() }
    }

    fn line(&mut self, text: &str) {
        self.lines.push(self.when_loud("; ") + text);
    }

    /// Ends with a line that only closes the block, and that javac may give the block's last jump to.
    fn block(&mut self, depth: usize, end: &str) {
        let outer = self.scope.len();
        (0..=self.below(3)).for_each(|_| self.statement(depth + 1));
        self.scope.truncate(outer);
        self.line(end);
    }

    fn statement(&mut self, depth: usize) {
        let assignable: Vec<_> = self.scope.iter().filter(|variable| !variable.is_counter).cloned().collect();
        match self.below(if depth < 3 { 17 } else { 12 }) {
            0..4 => {
                let ty = self.pick(&TYPES);
                let (value, report) = (self.expression(ty, 2), self.when_loud("; "));
                let declaration = self.declare(ty, false);
                self.lines.push(format!("{report}{declaration} = {value};"));
            }
            4..8 => {
                let Variable { name, ty, .. } = self.pick(&assignable);
                let levels = self.below(3);
                let value = self.expression(ty, levels);
                self.line(&format!("{name} = {value};"));
            }
            8 => self.line("clock++;"),
            9 | 10 => {
                let value = self.expression("long", 1);
                self.line(&format!("total += {value};"));
            }
            11 if self.loops > 0 => {
                let condition = self.expression("boolean", 1);
                self.line(&format!("if ({condition}) {{"));
                let exit = self.pick(&["break; }", "continue; }"]);
                self.line(exit);
            }
            11..14 => {
                let condition = self.expression("boolean", 1);
                self.line(&format!("if ({condition}) {{"));
                self.block(depth, "} else {");
                self.block(depth, "}");
            }
            14 | 15 => self.counted_loop(depth),
            _ => {
                self.line("try {");
                let index = self.expression("int", 1);
                self.line(&format!("total += few[{index} & 3];"));
                self.block(depth, "}");
                let (end_of_body, report) = (self.lines.len() - 1, self.when_loud("; "));
                self.lines.push(format!("catch (RuntimeException failure) {{ {report}"));
                self.block(depth, "}");
                // javac puts the jump out of the body on the handler's last line.
                self.lines[end_of_body] = self.lines[self.lines.len() - 1].clone();
            }
        }
    }

    fn counted_loop(&mut self, depth: usize) {
        let (turns, before) = (self.expression("int", 0), self.when_loud("; "));
        let declaration = self.declare("int", true);
        let (counter, test, step) = (format!("v{}", self.names), self.when_loud(" && "), self.when_loud(", "));
        self.lines.push(format!(
            "{before}for ({declaration} = 0; {test}{counter} < ({turns} & 1) + 2; {step}{counter}++) {{"
        ));
        self.loops += 1;
        if self.below(3) > 0 {
            self.line("clock++;");
        }
        self.block(depth, "}");
        self.loops -= 1;
        self.scope.pop();
    }

    fn call(&mut self, method: usize) -> String {
        let arguments: Vec<_> = self.signatures[method].clone().into_iter().map(|ty| self.expression(ty, 0)).collect();
        format!("m{method}({})", arguments.join(", "))
    }

    fn expression(&mut self, ty: &'static str, levels: usize) -> String {
        if levels == 0 {
            return self.operand(ty);
        }
        match (ty, self.below(8)) {
            ("Box", _) => format!("new Box({})", self.expression("int", levels - 1)),
            ("boolean", _) => {
                let compared = self.pick(&["int", "long", "double"]);
                format!("({} < {})", self.expression(compared, levels - 1), self.expression(compared, levels - 1))
            }
            ("int", 0) if self.method + 1 < METHODS && self.loops < 2 => {
                let callee = self.method + 1 + self.below(METHODS - self.method - 1);
                self.call(callee)
            }
            ("int", 1) => format!("(bytes[{} & 7]{})", self.operand("int"), self.pick(&["", " & 255"])),
            ("int", 2) => format!("{}.id", self.operand("Box")),
            (_, 3) => format!("({} ? {} : {})", self.operand("boolean"), self.operand(ty), self.operand(ty)),
            _ => {
                let (other, operator) =
                    (self.pick(&[ty, ty, "int", "long", "float", "double", "char"]), self.pick(&['+', '-', '*']));
                format!(
                    "(({ty}) ({} {operator} {}))",
                    self.expression(ty, levels - 1),
                    self.expression(other, levels - 1)
                )
            }
        }
    }

    fn operand(&mut self, ty: &'static str) -> String {
        let fitting: Vec<_> = self.scope.iter().filter(|variable| variable.ty == ty).cloned().collect();
        let number = self.below(2000) as i64 - 1000;
        match (ty, self.below(8)) {
            (_, 1..) if !fitting.is_empty() => self.pick(&fitting).name,
            ("Box", _) => format!("new Box({number})"),
            ("boolean", _) => format!("((total & {}) == 0)", 1 << self.below(4)),
            (_, 0 | 1) => format!("(({ty}) {number})"),
            ("long", _) => format!("(total * 4000000007L + {number})"),
            _ => format!("(({ty}) (total % 997 + {number}))"),
        }
    }
}
