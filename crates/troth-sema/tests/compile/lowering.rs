//! What sugar becomes.

use troth_sema::program::{Expr, ExprKind, Function, Program};

use crate::support::{compile_texts, rendered};

fn outline(expr: &Expr, function: &Function, program: &Program) -> String {
    let head = match &expr.kind {
        ExprKind::Literal(literal) => return format!("{literal:?}"),
        ExprKind::Local(local) if function.local(*local).name.is_empty() => return format!("_{}", local.0),
        ExprKind::Local(local) => return function.local(*local).name.to_string(),
        ExprKind::Unary { op, .. } => format!("{op:?}"),
        ExprKind::Binary { op, .. } => format!("{op:?}"),
        ExprKind::Call { function, .. } => program[*function].name.to_string(),
        ExprKind::Native { native, .. } => native.name().into(),
        other => format!("{other:?}").chars().take_while(char::is_ascii_alphabetic).collect(),
    };
    let mut parts = vec![head];
    expr.each_child(&mut |child| parts.push(outline(child, function, program)));
    format!("({})", parts.join(" "))
}

/// The conditions and body of the function or check called `f`.
fn lowered(spec: &str) -> String {
    let compilation = compile_texts(&[("spec.troth", spec)]);
    let program = compilation.program.as_ref().unwrap_or_else(|| panic!("{}", rendered(&compilation)));
    let function = program.functions.iter().find(|function| function.name == "f").unwrap();
    let conditions = function.requires.iter().chain(&function.ensures).map(|condition| &condition.holds);
    conditions.chain(&function.body).map(|expr| outline(expr, function, program)).collect::<Vec<_>>().join(" ")
}

#[test]
fn literals_take_a_type_and_other_integers_widen_after_their_own_arithmetic() {
    assert_eq!(lowered("fn f(n: Int) -> Decimal { n / 2 }"), "(to_decimal (Block (Divide n Int(2))))");
    assert_eq!(lowered("const f: Decimal = 1 / 2"), "(Divide Decimal(1) Decimal(2))");
    assert_eq!(lowered("const f: List[Float] = [1, 2.5, -0.0]"), "(List Float(1.0) Float(2.5) (Negate Float(0.0)))");
    assert_eq!(lowered("const f = -9223372036854775808"), "Int(-9223372036854775808)");
    assert_eq!(lowered("const N = 1\nconst f = max(N, 2.5)"), "(max (to_decimal (N)) Decimal(2.5))");
}

#[test]
fn a_refinement_reaches_the_parts_of_a_value() {
    let spec = |ty: &str| lowered(&format!("type P = Int where it > 0\ntype Box[T] {{ item: T }}\nfn f(x: {ty})"));
    assert_eq!(spec("P in 1..9"), "(Greater x Int(0)) (Within x Int(1) Int(9))");
    assert_eq!(spec("List[P]"), "(all x (Lambda (Greater _1 Int(0))))");
    assert_eq!(spec("Map[String, P]"), "(all (values x) (Lambda (Greater _1 Int(0))))");
    assert_eq!(spec("Option[P]"), "(Match x Bool(true) (Greater _1 Int(0)))");
    assert_eq!(spec("(Bool, Box[P])"), "(Greater (Field (Field x)) Int(0))");
}

#[test]
fn an_alias_does_not_see_the_variables_around_its_use() {
    assert_eq!(lowered("const top = 9\ntype Low = Int where it < top\nfn f(top: Int, x: Low)"), "(Less x (top))");
}

#[test]
fn a_change_checks_again_what_it_could_break() {
    assert_eq!(
        lowered("type Item { n: Int where it > 0 }\nfn f(var xs: List[Item], i: Int) { xs[i + 1].n -= 1 }"),
        "(Block (Block (Let (Add i Int(1))) \
         (Assign (Field (Index xs _2)) (Subtract (Field (Index xs _2)) Int(1))) (Validate (Index xs _2))))"
    );
    assert_eq!(
        lowered("fn f(var xs: List[Int] where it != []) { xs.push(1) }"),
        "(NotEqual xs (List)) (Block (Block (Let Int(1)) (push xs _1) (Require (NotEqual xs (List)))))"
    );
}

#[test]
fn a_claim_asserts_on_every_way_out() {
    assert_eq!(
        lowered(r#"never "f" (a: Bool) { if a { return a }; false }"#),
        "(Block (If a (Block (Block (Assert (Not a)) (Return Unit)))) (Assert (Not Bool(false))))"
    );
}

#[test]
fn a_fixture_that_two_others_use_runs_once() {
    let spec = r#"fixture a { let x = 1 } fixture b using a { let y = x } test "f" using a, b { assert x == y }"#;
    assert_eq!(lowered(spec), "(Block (Let Int(1)) (Let x) (Block (Assert (Equal x y))))");
}
