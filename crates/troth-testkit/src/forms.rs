//! What programs are made of.
//!
//! In a form, `<key>` is an expression of the type with that key, and `<new key>` a new name, in scope until `<end>` or
//! the end of the form. `<do>` is a statement, `<result>` a value to return, `<order>` a comparison operator, and `@` the
//! variable that changes.

pub(crate) struct Type {
    pub key: &'static str,
    pub name: &'static str,
    /// Ways to write it for an input.
    pub refined: &'static [&'static str],
    pub literals: &'static [&'static str],
    pub forms: &'static [&'static str],
    pub changes: &'static [&'static str],
}

pub(crate) const DECLARATIONS: &str = "\
type Money = Decimal where it in -1000..=1000 and it.places() <= 2
type Item { count: Int in -1000..=1000, price: Decimal where it.places() <= 3 and it in -9999..=9999, kept: Bool }
enum Shape { Dot, Line(Int), Box(Int, Bool) }
const NO_INT: Option[Int] = None
const NO_INTS: List[Int] = []

fn bump(var count: Int, by: Int) -> Bool {
  if by < 0 { return false }
  count += by
  true
}

fn advance(var at: Int) -> Int { at += 1; at }
fn put(var at: Int, var cell: Int, value: Int) { cell = value; at += 1 }
";

pub(crate) const OF_ANY_TYPE: &[&str] = &[
    "(if <bool> { <T> } else { <T> })",
    "(match <option> { Some(<new int>) if <bool> => <T><end>, Some(_) => <T>, None => <T> })",
    "(match <shape> { Dot => <T>, Line(0..=9) | Box(_, false) => <T>, Line(<new int>) => <T><end>, Box(_, _) => <T> })",
    "(match <list> { [] => <T>, [<new int>, ..<new list>] => <T> })",
];

pub(crate) const STATEMENTS: &[&str] = &[
    "if <bool> { <do> }",
    "if <bool> { <do><end> } else { <do> }",
    "if <bool> { return <result> }",
    "for <new int> in [1, 2] { <do> }",
    "for each in <list> { if each <order> <int> { continue }; <do> }",
    "for each in <list> { <do>; if each <order> <int> { break } }",
    "for each in <list> { if each <order> <int> { return <result> }; <do> }",
    "for _ in 0..clamp(<int>, 0, 3) { <do> }",
    "if true { var left = <int> % 4; while left != 0 { left -= sign(left); <do> } }",
];

pub(crate) static TYPES: [Type; 8] = [
    Type {
        key: "int",
        name: "Int",
        refined: &["Int", "Int in -9..=9", "Int in 0..1000"],
        literals: &["0", "1", "2", "(-3)", "7", "100"],
        forms: &[
            "(<int> + <int>)",
            "(<int> - <int>)",
            "(<int> * <int>)",
            "(<int> / <int>)",
            "(<int> % <int>)",
            "abs(<int>)",
            "max(<int>, <int>)",
            "floor_div(<int>, 3)",
            "wrapping_add(<int>, <int>)",
            "to_int(<decimal>)",
            "places(<decimal>)",
            "<list>.len()",
            "<list>.sum()",
            "<list>[<int> % 2]",
            "<list>.count(|<new int>| <bool>)",
            "<list>.fold(<int>, |<new int>, <new int>| <int>)",
            "<option>.unwrap_or(<int>)",
            "<item>.count",
            "<text>.len()",
        ],
        changes: &["@ = <int>", "@ += <int>", "let _ = bump(@, <int>)"],
    },
    Type {
        key: "bool",
        name: "Bool",
        refined: &["Bool"],
        literals: &["true", "false"],
        forms: &[
            "(<int> <order> <int>)",
            "(<decimal> <order> <decimal>)",
            "(<list> <order> <list>)",
            "(<shape> == <shape>)",
            "(<option> <order> <option>)",
            "(<text> == <text>)",
            "(<int> in <int>..<int>)",
            "(<int> in <list>)",
            "(<bool> and <bool>)",
            "(<bool> or <bool>)",
            "(<bool> implies <bool>)",
            "(not <bool>)",
            "faults(<int>)",
            "<list>.all(|<new int>| <bool>)",
            "<text>.starts_with(<text>)",
            "<item>.kept",
        ],
        changes: &["@ = <bool>"],
    },
    Type {
        key: "list",
        name: "List[Int]",
        refined: &["List[Int] where it.len() <= 3", "List[Int in -9..=9] where it.len() <= 4"],
        literals: &["NO_INTS", "[1]", "[3, -1, 3]"],
        forms: &[
            "[<int>, <int>]",
            "(<list> + <list>)",
            "<list>.filter(|<new int>| <bool>)",
            "<list>.map(|<new int>| <int>)",
            "<list>.take(<int>)",
            "<list>.drop(<int>)",
            "<list>.sorted()",
            "<list>.reversed()",
            "<list>.distinct()",
            "<list>.to_set().to_list()",
        ],
        changes: &[
            "@ = <list>",
            "@.push(<int>)",
            "@[0] = <int>",
            "let _ = @.pop()",
            // An index keeps the value that it had when it was computed.
            "if true { var at = 0; @.push(0); put(at, @[at], <int>) }",
            "if true { var at = 0; var rows = [[1, 2], [3, 4]]; rows[at][advance(at)] = <int>; @ = rows[0] }",
        ],
    },
    Type {
        key: "decimal",
        name: "Decimal",
        refined: &["Money", "Decimal where it.places() <= 4"],
        literals: &["0.0", "1.5", "(-0.25)", "12.005"],
        forms: &[
            "(<decimal> + <decimal>)",
            "(<decimal> - <decimal>)",
            "(<decimal> * <decimal>)",
            "(<decimal> / <decimal>)",
            "(<decimal> % <decimal>)",
            "to_decimal(<int>)",
            "round(<decimal>, 1)",
            "round_even(<decimal>, 2)",
            "min(<decimal>, <decimal>)",
            "<item>.price",
        ],
        changes: &["@ = <decimal>", "@ += <decimal>"],
    },
    Type {
        key: "option",
        name: "Option[Int]",
        refined: &["Option[Int]", "Option[Int in 1..=5]"],
        literals: &["NO_INT", "Some(2)"],
        forms: &["Some(<int>)", "<list>.get(<int>)", "<list>.max()", "<list>.find(|<new int>| <bool>)"],
        changes: &["@ = <option>"],
    },
    Type {
        key: "shape",
        name: "Shape",
        refined: &["Shape"],
        literals: &["Dot", "Line(4)", "Box(1, true)"],
        forms: &["Line(<int>)", "Box(<int>, <bool>)"],
        changes: &["@ = <shape>"],
    },
    Type {
        key: "item",
        name: "Item",
        refined: &["Item"],
        literals: &["(Item { count: 1, price: 2.5, kept: true })"],
        forms: &["(Item { count: <int>, price: <decimal>, kept: <bool> })", "(Item { ..<item>, count: <int> })"],
        changes: &["@.count = <int>", "@.price += <decimal>"],
    },
    Type {
        key: "text",
        name: "String",
        refined: &["String where it.matches(\"[a-cé]{0,3}\")"],
        literals: &["\"\"", "\"a\"", "\"éb\""],
        forms: &["(<text> + <text>)", "<text>.take(<int>)", "to_string(<bool>)"],
        changes: &["@ += <text>"],
    },
];
