//! Terms as SMT-LIB text.

use num_bigint::{BigInt, Sign};
use rustc_hash::{FxHashMap, FxHashSet};
use troth_library::Native;
use troth_sema::program::BinaryOp;

use super::{Constant, LONGEST, Node, Op, Sort, Term, regex};

/// Commands that assert a term.
pub(crate) struct Script<'a> {
    pub text: String,
    /// Variable `n` is called `vn`.
    pub variables: Vec<Term<'a>>,
}

/// A longer expression gets a name, which keeps nesting shallow.
const INLINE_BYTES: usize = 400;

/// Writes one assertion, with a `let` for each shared term. z3 would expand a `define-fun` slowly, and outside its limit.
#[derive(Default)]
struct Writer<'a> {
    declarations: String,
    lets: Vec<String>,
    conjuncts: Vec<String>,
    variables: Vec<Term<'a>>,
    functions: FxHashSet<Op>,
    written: FxHashMap<u32, String>,
}

impl<'a> Script<'a> {
    /// Asserts `given`, and that the constant `cn` implies case `n`. Equal questions get equal text.
    pub fn of(given: Term<'a>, cases: &[Term<'a>]) -> Script<'a> {
        let terms = given.terms;
        let roots = [&[given], cases].concat();
        let ids = terms.reachable(&roots);
        let (mut uses, mut summed) = (FxHashMap::<u32, u32>::default(), FxHashSet::default());
        for &id in &ids {
            if let Node::Apply(op, parts) = &terms.term(id).entry().node {
                parts.iter().for_each(|&part| *uses.entry(part).or_default() += 1);
                summed.extend(parts.iter().copied().filter(|_| *op == Op::Add));
            }
        }
        roots.iter().for_each(|root| *uses.entry(root.id).or_default() += 1);

        let mut writer = Writer::default();
        for id in ids {
            let text = writer.write(terms.term(id), uses[&id] > 1, summed.contains(&id));
            writer.written.insert(id, text);
        }
        let Writer { mut declarations, lets, mut conjuncts, variables, written, .. } = writer;
        conjuncts.push(written[&given.id].clone());
        for (number, case) in cases.iter().enumerate() {
            declarations += &format!("(declare-const c{number} Bool)\n");
            conjuncts.push(format!("(=> c{number} {})", written[&case.id]));
        }
        let (opening, closing) = (lets.concat(), ")".repeat(lets.len()));
        Script {
            text: format!("{declarations}(assert\n{opening}(and {})){closing}\n", conjuncts.join("\n")),
            variables,
        }
    }
}

impl<'a> Writer<'a> {
    fn write(&mut self, term: Term<'a>, is_shared: bool, is_summed: bool) -> String {
        let (op, ids) = match term.entry().node.clone() {
            Node::Constant(constant) => return literal(&constant),
            Node::Variable(_) => return self.declare(term),
            Node::Apply(op, ids) => (op, ids),
        };
        let parts: Vec<Term> = ids.iter().map(|&id| term.terms.term(id)).collect();
        let mut texts: Vec<String> = ids.iter().map(|id| self.written[id].clone()).collect();
        if let Op::Native(Native::Matches, _) = op
            && let Some(Constant::Text(pattern)) = parts[1].constant()
        {
            texts[1] = regex::translate(&pattern).expect("the encoder has tried the pattern");
        }
        let text = template(op).map_or_else(|| self.guess(op, term, &parts, &texts), |template| fill(template, &texts));
        // The bounds of each choice in a sum spare the solver from trying every combination.
        let is_bounded = op == Op::Ite && is_summed;
        if !is_shared && !is_bounded && text.len() < INLINE_BYTES {
            return text;
        }
        let name = format!("t{}", self.lets.len());
        self.lets.push(format!("(let (({name} {text}))\n"));
        if is_bounded {
            self.bound(term, &name);
        }
        name
    }

    fn declare(&mut self, variable: Term<'a>) -> String {
        let name = format!("v{}", self.variables.len());
        self.variables.push(variable);
        self.declarations += &format!("(declare-const {name} {})\n", sort_name(variable.sort()));
        match variable.sort() {
            Sort::Int => self.bound(variable, &name),
            Sort::Text if variable.bounds().high < LONGEST.into() => self.bound(variable, &format!("(str.len {name})")),
            Sort::Text if variable.bounds().low > BigInt::ZERO => {
                self.conjuncts.push(format!("(<= {} (str.len {name}))", variable.bounds().low));
            }
            _ => {}
        }
        name
    }

    fn bound(&mut self, term: Term, text: &str) {
        let bounds = term.bounds();
        self.conjuncts.push(format!("(<= {} {text} {})", integer(&bounds.low), integer(&bounds.high)));
    }

    /// Applies a function that the solver may take to be any function at all, but for what [`axiom`] says.
    fn guess(&mut self, op: Op, term: Term, parts: &[Term], texts: &[String]) -> String {
        let name = format!("{op:?}").replace(|next: char| !next.is_alphanumeric(), "_");
        if self.functions.insert(op) {
            let sorts: Vec<_> = parts.iter().map(|part| sort_name(part.sort())).collect();
            self.declarations += &format!("(declare-fun {name} ({}) {})\n", sorts.join(" "), sort_name(term.sort()));
        }
        let applied = format!("({name} {})", texts.join(" "));
        if let Some(axiom) = axiom(op) {
            let space = regex::translate(r"\p{White_Space}").expect("white space is a plain class");
            self.conjuncts.push(fill(axiom, &[texts[0].clone(), applied.clone(), space]));
        }
        applied
    }
}

/// `$n` stands for operand `n`.
pub(super) fn template(op: Op) -> Option<&'static str> {
    macro_rules! signed {
        ($($bits:literal),*) => {
            concat!("(- (bv2int (bvxor #x8000000000000000 ", $($bits,)* ")) 9223372036854775808)")
        };
    }
    Some(match op {
        Op::Not => "(not $0)",
        Op::And => "(and $0 $1)",
        Op::Or => "(or $0 $1)",
        Op::Ite => "(ite $0 $1 $2)",
        Op::Same => "(= $0 $1)",
        Op::AtMost => "(<= $0 $1)",
        Op::Add => "(+ $0 $1)",
        Op::Multiply => "(* $0 $1)",
        Op::Divide => "(div $0 $1)",
        Op::Modulo => "(mod $0 $1)",
        Op::Float(BinaryOp::Add) => "(fp.add RNE $0 $1)",
        Op::Float(BinaryOp::Subtract) => "(fp.sub RNE $0 $1)",
        Op::Float(BinaryOp::Multiply) => "(fp.mul RNE $0 $1)",
        Op::Float(BinaryOp::Divide) => "(fp.div RNE $0 $1)",
        Op::Float(BinaryOp::Less) => "(fp.lt $0 $1)",
        Op::Float(BinaryOp::Equal) => "(fp.eq $0 $1)",
        Op::Concat => "(str.++ $0 $1)",
        Op::TextLess => "(str.< $0 $1)",
        Op::Substring => "(str.substr $0 $1 $2)",
        Op::IndexOf => "(str.indexof $0 $1 0)",
        Op::Code => "(str.to_code $0)",
        Op::Digits => "(str.from_int $0)",
        Op::Native(native, _) => match native {
            Native::IntToFloat => "((_ to_fp 11 53) RNE ((_ int2bv 64) $0))",
            Native::FloatToInt => signed!("((_ fp.to_sbv 64) RTZ $0)"),
            Native::FloatFloor => "(fp.roundToIntegral RTN $0)",
            Native::Sqrt => "(fp.sqrt RNE $0)",
            Native::BitAnd => signed!("(bvand ((_ int2bv 64) $0) ((_ int2bv 64) $1))"),
            Native::TextLen => "(str.len $0)",
            Native::TextContains => "(str.contains $0 $1)",
            Native::StartsWith => "(str.prefixof $1 $0)",
            Native::EndsWith => "(str.suffixof $1 $0)",
            Native::Matches => "(str.in_re $0 $1)",
            _ => return None,
        },
        Op::Float(_) | Op::ScaledToFloat(_) => return None,
    })
}

/// What holds of an operand `$0` and its result `$1`. `$2` matches one space.
fn axiom(op: Op) -> Option<&'static str> {
    match op {
        Op::Native(Native::TrimStart, _) => Some(
            "(and (str.suffixof $1 $0) (not (str.in_re $1 (re.++ $2 re.all))) \
             (str.in_re (str.substr $0 0 (- (str.len $0) (str.len $1))) (re.* $2)))",
        ),
        Op::Native(Native::TrimEnd, _) => Some(
            "(and (str.prefixof $1 $0) (not (str.in_re $1 (re.++ re.all $2))) \
             (str.in_re (str.substr $0 (str.len $1) (str.len $0)) (re.* $2)))",
        ),
        _ => None,
    }
}

fn fill(template: &str, operands: &[String]) -> String {
    let mut pieces = template.split('$');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        filled.extend([operands[usize::from(piece.as_bytes()[0] - b'0')].as_str(), &piece[1..]]);
    }
    filled
}

fn sort_name(sort: Sort) -> &'static str {
    match sort {
        Sort::Bool => "Bool",
        Sort::Int => "Int",
        Sort::Float => "Float64",
        Sort::Text => "String",
    }
}

fn integer(int: &BigInt) -> String {
    if int.sign() == Sign::Minus { format!("(- {})", int.magnitude()) } else { int.to_string() }
}

fn literal(constant: &Constant) -> String {
    match constant {
        Constant::Bool(truth) => truth.to_string(),
        Constant::Int(int) => integer(int),
        Constant::Float(bits) => format!("((_ to_fp 11 53) #x{bits:016x})"),
        Constant::Text(text) => regex::quoted(text),
    }
}
