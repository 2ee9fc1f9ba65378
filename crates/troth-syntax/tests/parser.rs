//! The shape of parsed expressions, recovery from mistakes, and limits.

use troth_syntax::tree::{Expr, ExprKind, ItemKind};
use troth_syntax::{Arena, Diagnostic, MAX_BRACKETS, MAX_DEPTH, Sources, parse};

fn diagnose(text: &str) -> (Sources, Vec<Diagnostic>) {
    let (mut sources, mut diagnostics) = (Sources::default(), Vec::new());
    let file = sources.add(Some("spec.troth".into()), text.into());
    troth_testkit::on_large_stack(|| _ = parse(&Arena::new(), file, &sources[file].text, &mut diagnostics));
    (sources, diagnostics)
}

fn errors(text: &str) -> Vec<(u32, &'static str)> {
    let (sources, diagnostics) = diagnose(text);
    diagnostics.iter().map(|diagnostic| (sources.line(diagnostic.span), diagnostic.code)).collect()
}

fn outline(expression: &Expr) -> String {
    let all = |items: &[Expr]| items.iter().map(outline).collect::<Vec<_>>().join(" ");
    match expression.kind {
        ExprKind::Name(text) | ExprKind::Whole(text) | ExprKind::Fraction(text) => text.into(),
        ExprKind::Text(text) => format!("{text:?}"),
        ExprKind::Binary(operator, left, right) => format!("({operator:?} {} {})", outline(left), outline(right)),
        ExprKind::Not(operand) => format!("(Not {})", outline(operand)),
        ExprKind::Negate(operand) => format!("(Negate {})", outline(operand)),
        ExprKind::Field(owner, name) => format!("(.{} {})", name.text, outline(owner)),
        ExprKind::Method(name, arguments) => format!("({} {})", name.text, all(arguments)),
        ExprKind::Interpolation(pieces) => format!("(Join {})", all(pieces)),
        ExprKind::Map(entries) => format!("(Map {})", entries.len()),
        ExprKind::Block(statements) => format!("(Block {})", statements.len()),
        other => panic!("no outline for {other:?}"),
    }
}

#[test]
fn expressions_group_as_documented() {
    for (text, expected) in [
        ("a implies b implies c or d", "(Implies a (Implies b (Or c d)))"),
        ("not a == b and c", "(And (Not (Equal a b)) c)"),
        ("a - b - -c * d", "(Subtract (Subtract a b) (Multiply (Negate c) d))"),
        ("x not in 1..=n + 1", "(Not (In x (RangeInclusive 1 (Add n 1))))"),
        ("-x.abs()", "(Negate (abs x))"),
        ("t.0.1 + 1_000.5e3", "(Add (.1 (.0 t)) 1000.5e3)"),
        ("a\n  .f()\n  and b +\n  c", "(And (f a) (Add b c))"),
        (r#""a\u{41}\n${"${x}"}\${""#, r#"(Join "aA\n" (Join x) "${")"#),
        ("{\"a\": 1\n \"b\": 2}", "(Map 2)"),
        ("{ let a: Int = 1\n -a }", "(Block 2)"),
    ] {
        let (arena, mut diagnostics, text) = (Arena::new(), Vec::new(), format!("const X = {text}"));
        let items = parse(&arena, troth_syntax::FileId(0), &text, &mut diagnostics);
        assert_eq!(diagnostics, []);
        let ItemKind::Const(constant) = items[0].kind else { panic!("not a constant") };
        assert_eq!(outline(&constant.value), expected);
    }
}

#[test]
fn each_mistake_is_reported_once() {
    let text = "\
fn a() -> Int {
  let x = f(1
  let y = * 2
  x && y
}
tset \"misspelt\" { assert true }
fn b(n Int) { n }
fn c() {
  if true {
}
evaluation later
test \"t\" { assert \"open }
test \"u\" { expct 1 == 1; assert 1 < 2 < 3 }
";
    let expected = [
        (2, "unexpected-token"),
        (3, "unexpected-token"),
        (4, "foreign-syntax"),
        (6, "unknown-item"),
        (7, "unexpected-token"),
        (8, "unclosed-bracket"),
        (11, "unexpected-token"),
        (12, "unclosed-string"),
        (13, "unknown-statement"),
        (13, "chained-comparison"),
    ];
    assert_eq!(errors(text), expected);
}

#[test]
fn a_file_saved_on_windows_has_the_same_positions() {
    let (sources, diagnostics) = diagnose("\u{feff}const A = )\r\nconst B = )\r\n");
    let positions = diagnostics.iter().map(|diagnostic| sources[diagnostic.span.file].position(diagnostic.span.start));
    assert_eq!(positions.map(|at| (at.line, at.column)).collect::<Vec<_>>(), [(1, 11), (2, 11)]);
}

#[test]
fn absurd_depth_is_one_short_diagnostic() {
    let too_many = MAX_DEPTH as usize + 1;
    let stacked_chains = format!("{}1{}", "(".repeat(100), format!("{})", "+1".repeat(200)).repeat(100));
    for expression in [
        "(".repeat(MAX_BRACKETS + 1),
        "\"${".repeat(200_000),
        "1 + ".repeat(too_many),
        "not ".repeat(too_many),
        "|x| ".repeat(too_many),
        "a implies ".repeat(too_many),
        "if a { 1 } else ".repeat(too_many),
        format!("a{}", ".b()".repeat(too_many)),
        stacked_chains,
    ] {
        let (sources, diagnostics) = diagnose(&format!("fn f() {{ {expression} 1 }}"));
        assert_eq!(diagnostics.iter().map(|diagnostic| diagnostic.code).collect::<Vec<_>>(), ["too-deep"]);
        assert!(diagnostics[0].render(&sources, false).len() < 1000);
    }
    assert_eq!(errors(&format!("const X = {}1", "1 + ".repeat(9000))), []);
}

#[test]
fn a_diagnostic_shows_its_line_and_a_suggestion() {
    let (sources, diagnostics) = diagnose("// A spec\nproprety \"p\" { }\n");
    let expected = "\
error[unknown-item]: `proprety` does not start an item
 --> spec.troth:2:1
  |
2 | proprety \"p\" { }
  | ^^^^^^^^
  |
  = help: did you mean `property`?";
    assert_eq!(diagnostics[0].render(&sources, false), expected);
}
