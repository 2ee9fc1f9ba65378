//! Values for the variables: read from the solver's reply, and put into terms.

use rustc_hash::FxHashMap;

use super::{Constant, Node, Op, Sort, Term, Terms, smt};

/// In bytes. A short reply can describe a string that no memory holds.
const LONGEST_TEXT: usize = 1 << 26;

/// A variable that is given no value takes the simplest within its bounds.
#[derive(Default)]
pub(crate) struct Model {
    known: FxHashMap<u32, u32>,
}

impl Model {
    /// Reads the reply to `get-value` for these variables.
    pub fn read(variables: &[Term], reply: &str) -> Option<Model> {
        let (mut model, mut tokens) = (Model::default(), Tokens(reply));
        for &variable in variables {
            let _name = tokens.next()?;
            let value = variable.terms.constant(constant(variable.sort(), &mut tokens)?);
            let is_bounded = matches!(value.sort(), Sort::Int | Sort::Text);
            if is_bounded
                && (value.bounds().low < variable.bounds().low || value.bounds().high > variable.bounds().high)
            {
                return None;
            }
            model.set(variable, value);
        }
        tokens.next().is_none().then_some(model)
    }

    pub fn set(&mut self, variable: Term, value: Term) {
        self.known.insert(variable.id, value.id);
    }

    /// A constant, computed as the VM would even where the solver only guessed.
    pub fn evaluate<'a>(&mut self, term: Term<'a>) -> Term<'a> {
        let terms = term.terms;
        let mut pending = vec![term.id];
        while let Some(&id) = pending.last() {
            if self.known.contains_key(&id) {
                pending.pop();
                continue;
            }
            let node = terms.term(id).entry().node.clone();
            let value = match node {
                Node::Constant(_) => terms.term(id),
                Node::Variable(_) => simplest(terms.term(id)),
                Node::Apply(op, parts) => {
                    if let Some(&part) = parts.iter().find(|part| !self.known.contains_key(part)) {
                        pending.push(part);
                        continue;
                    }
                    terms.apply(op, &parts.iter().map(|part| terms.term(self.known[part])).collect::<Vec<_>>())
                }
            };
            self.known.insert(id, value.id);
        }
        terms.term(self.known[&term.id])
    }
}

impl Terms {
    /// The name of an operation in `term` of which the solver knows only that it is a function.
    pub fn guessed_in(&self, term: Term) -> Option<&'static str> {
        self.reachable(&[term]).into_iter().find_map(|id| match self.term(id).entry().node {
            Node::Apply(op, _) if smt::template(op).is_none() => Some(match op {
                Op::Native(native, _) => native.name(),
                Op::ScaledToFloat(_) => "to_float",
                _ => "%",
            }),
            _ => None,
        })
    }
}

fn simplest(variable: Term) -> Term {
    let terms = variable.terms;
    match variable.sort() {
        Sort::Bool => terms.truth(false),
        Sort::Int => terms.int(variable.bounds().nearest_zero()),
        Sort::Float => terms.float(0.0),
        Sort::Text => terms.text("a".repeat((&variable.bounds().low).try_into().unwrap_or(0))),
    }
}

/// Words and quoted strings. The sorts mostly say how they nest, so parentheses are left out.
struct Tokens<'t>(&'t str);

impl<'t> Iterator for Tokens<'t> {
    type Item = &'t str;

    fn next(&mut self) -> Option<&'t str> {
        let separates = |next: char| next.is_whitespace() || matches!(next, '(' | ')');
        let (rest, mut quoted) = (self.0.trim_start_matches(separates), false);
        let end = rest.find(|next| {
            quoted ^= next == '"';
            !quoted && separates(next)
        });
        let token;
        (token, self.0) = rest.split_at(end.unwrap_or(rest.len()));
        Some(token).filter(|token| !token.is_empty())
    }
}

impl Tokens<'_> {
    /// Takes a closing parenthesis, if that is what comes next.
    fn closes(&mut self) -> bool {
        self.0.trim_start().strip_prefix(')').map(|rest| self.0 = rest).is_some()
    }
}

fn constant(sort: Sort, tokens: &mut Tokens) -> Option<Constant> {
    Some(match (sort, tokens.next()?) {
        (Sort::Bool, word) => Constant::Bool(word.parse().ok()?),
        (Sort::Int, "-") => Constant::Int(format!("-{}", tokens.next()?).parse().ok()?),
        (Sort::Int, digits) => Constant::Int(digits.parse().ok()?),
        (Sort::Float, "fp") => {
            let mut field = || match tokens.next()?.split_at_checked(2)? {
                ("#b", digits) => u64::from_str_radix(digits, 2).ok(),
                (_, digits) => u64::from_str_radix(digits, 16).ok(),
            };
            f64::from_bits(field()? << 63 | field()? << 52 | field()?).into()
        }
        (Sort::Float, _) => {
            let (name, _widths) = (tokens.next()?, tokens.nth(1)?);
            name.replace("zero", "0").replace("oo", "inf").parse::<f64>().ok()?.into()
        }
        (Sort::Text, first) => Constant::Text(text(first, tokens)?.into()),
    })
}

/// A literal or, as z3 gives long strings, a term that joins and repeats literals.
fn text(first: &str, tokens: &mut Tokens) -> Option<String> {
    let mut plain = String::new();
    match first {
        "str.++" => {
            while !tokens.closes() {
                plain += &text(tokens.next()?, tokens)?;
            }
        }
        "str.power" => {
            let (part, count): (_, usize) = (text(tokens.next()?, tokens)?, tokens.next()?.parse().ok()?);
            (tokens.closes() && part.len().checked_mul(count)? <= LONGEST_TEXT).then_some(())?;
            plain = part.repeat(count);
        }
        quoted => {
            let text = quoted.strip_prefix('"')?.strip_suffix('"')?.replace("\"\"", "\"");
            let mut pieces = text.split("\\u{");
            plain += pieces.next()?;
            for piece in pieces {
                let (digits, after) = piece.split_once('}')?;
                // The solver's characters include the surrogates.
                plain.push(char::from_u32(u32::from_str_radix(digits, 16).ok()?).unwrap_or('\u{D7FF}'));
                plain.push_str(after);
            }
        }
    }
    Some(plain)
}
