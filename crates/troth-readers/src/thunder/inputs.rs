//! The inputs of a decision, and their types, which are inferred from all that is done with them.

use troth_library::Decimal;
use troth_syntax::tree::{Expr, Name, Operator, Type};
use troth_syntax::{Diagnostic, Span};

use super::condition::Term;
use super::lines::inside_quotes;
use crate::kit::{Build, Parsed, is_arithmetic};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    Number,
    Bool,
    Text,
}

/// A set of things that were seen of an input.
pub type Signs = u8;

const NUMBER: Signs = 1;
const BOOL: Signs = 2;
const TEXT: Signs = 4;
pub const FRACTION: Signs = 8;
const ORDERED: Signs = 16;
const COMPUTED: Signs = 32;
const TESTED: Signs = 64;

pub fn sort_of(signs: Signs) -> Sort {
    match signs & (NUMBER | BOOL | TEXT) {
        _ if signs & COMPUTED != 0 => Sort::Number,
        TEXT => Sort::Text,
        _ if signs & ORDERED != 0 => Sort::Number,
        NUMBER => Sort::Number,
        BOOL => Sort::Bool,
        _ if signs & TESTED != 0 => Sort::Bool,
        _ => Sort::Text,
    }
}

/// A type with any other name says nothing.
pub fn signs_of_type(name: &str) -> Signs {
    match name.to_ascii_lowercase().as_str() {
        "int" | "integer" | "long" => NUMBER,
        "number" | "decimal" | "float" | "double" | "money" => NUMBER | FRACTION,
        "string" | "text" => TEXT,
        other if other.contains("bool") => BOOL,
        _ => 0,
    }
}

/// ThunderLang compares values by what they read as, in quotes or not.
#[derive(Clone, Copy)]
pub struct Literal<'a> {
    /// A number is in its shortest form.
    pub text: &'a str,
    pub signs: Signs,
    pub span: Span,
}

impl<'a> Literal<'a> {
    pub fn given(build: Build<'a>, written: Name<'a>) -> Self {
        Literal::new(build, inside_quotes(written.text).unwrap_or(written.text), written.span)
    }

    pub fn new(build: Build<'a>, text: &'a str, span: Span) -> Self {
        let (text, signs) = match (text, text.parse::<i64>()) {
            ("true" | "false", _) => (text, BOOL),
            (_, Ok(_)) if text == "0" || !text.starts_with(['0', '+', '-']) => (text, NUMBER),
            _ => match Decimal::parse(text).map(|number| build.text(number.to_string())) {
                Some(digits) if digits.parse::<i64>().is_ok() && !text.contains('.') => (digits, NUMBER),
                Some(digits) => (digits, NUMBER | FRACTION),
                None => (text, TEXT),
            },
        };
        Literal { text, signs, span }
    }

    pub fn lowered(self, build: Build<'a>, sort: Sort) -> Parsed<Expr<'a>> {
        match (sort, sort_of(self.signs)) {
            (Sort::Text, _) => Ok(build.string(self.text, self.span)),
            (Sort::Number, Sort::Number) => Ok(build.number(self.text, self.span)),
            (Sort::Bool, Sort::Bool) => Ok(build.boolean(self.text == "true", self.span)),
            _ => {
                let wanted = if sort == Sort::Bool { "`true` or `false`" } else { "a number" };
                Err(Diagnostic::error("type-mismatch", self.span, format!("expected {wanted}, found `{}`", self.text)))
            }
        }
    }
}

pub struct Input<'a> {
    pub written: &'a str,
    /// In Troth.
    pub name: Name<'a>,
    pub signs: Signs,
    pub is_declared: bool,
    pub is_read: bool,
}

impl Input<'_> {
    pub fn is_parameter(&self) -> bool {
        self.is_declared || self.is_read
    }

    pub fn sort(&self) -> Sort {
        sort_of(self.signs)
    }
}

#[derive(Default)]
pub struct Inputs<'a> {
    pub all: Vec<Input<'a>>,
    /// Some number here is not whole, so every numeric input is a `Decimal`.
    has_fractions: bool,
    /// Those that are compared with each other.
    pairs: Vec<(usize, usize)>,
}

impl<'a> Inputs<'a> {
    pub fn place(&self, written: &str) -> Option<usize> {
        self.all.iter().position(|input| input.written == written)
    }

    pub fn find(&self, written: &str) -> Option<&Input<'a>> {
        self.place(written).map(|place| &self.all[place])
    }

    pub fn add(&mut self, build: Build<'a>, written: Name<'a>, signs: Signs) -> &mut Input<'a> {
        let place = self.place(written.text).unwrap_or_else(|| {
            let text = build.distinct(written.text, |text| self.all.iter().any(|input| input.name.text == text));
            let name = Name { text, ..written };
            self.all.push(Input { written: written.text, name, signs, is_declared: false, is_read: false });
            self.all.len() - 1
        });
        self.has_fractions |= signs & FRACTION != 0;
        self.all[place].signs |= signs;
        &mut self.all[place]
    }

    /// A name that is neither declared nor given stands for its own spelling, but only where that could be meant.
    pub fn find_reads(&mut self, build: Build<'a>, term: &Term<'a>) {
        let mut read = |term: &Term<'a>, may_be_text: bool| match *term {
            Term::Name(name) if may_be_text && self.place(name.text).is_none() => {}
            Term::Name(name) => self.add(build, name, 0).is_read = true,
            _ => self.find_reads(build, term),
        };
        let is_capital = |term: &Term| matches!(term, Term::Name(name) if name.text.starts_with(char::is_uppercase));
        match *term {
            Term::Literal(_) => {}
            Term::Name(_) => read(term, false),
            Term::Not(operand, _) | Term::Negate(operand, _) => read(operand, false),
            Term::In(item, options, _) => {
                read(item, false);
                options.iter().for_each(|option| read(option, true));
            }
            Term::Binary(Operator::Equal | Operator::NotEqual, left, right, _) => {
                read(left, is_capital(left) && matches!(right, Term::Name(_)) && !is_capital(right));
                read(right, !is_capital(left) || is_capital(right));
            }
            Term::Binary(operator, left, right, _) => {
                read(left, false);
                read(right, is_capital(right) && is_comparison(operator));
            }
        }
    }

    pub fn observe_condition(&mut self, term: &Term<'a>) {
        self.observe(term, TESTED);
    }

    /// Notes how a term is used, and gives what it shows of anything that it is compared with.
    fn observe(&mut self, term: &Term<'a>, usage: Signs) -> Signs {
        match *term {
            Term::Literal(literal) => {
                self.has_fractions |= literal.signs & FRACTION != 0;
                literal.signs
            }
            Term::Name(name) => self.place(name.text).map_or(TEXT, |place| {
                self.all[place].signs |= usage;
                0
            }),
            Term::Not(operand, _) => self.observe_all(&[operand], TESTED, BOOL),
            Term::Negate(operand, _) => self.observe_all(&[operand], COMPUTED, COMPUTED),
            Term::In(item, options, _) => {
                options.iter().for_each(|option| self.compare(item, option, 0));
                BOOL
            }
            Term::Binary(Operator::And | Operator::Or, left, right, _) => {
                self.observe_all(&[left, right], TESTED, BOOL)
            }
            Term::Binary(operator, left, right, _) if is_comparison(operator) => {
                self.compare(
                    left,
                    right,
                    if matches!(operator, Operator::Equal | Operator::NotEqual) { 0 } else { ORDERED },
                );
                BOOL
            }
            Term::Binary(_, left, right, _) => self.observe_all(&[left, right], COMPUTED, COMPUTED),
        }
    }

    fn observe_all(&mut self, operands: &[&Term<'a>], usage: Signs, result: Signs) -> Signs {
        operands.iter().for_each(|operand| _ = self.observe(operand, usage));
        result
    }

    fn compare(&mut self, left: &Term<'a>, right: &Term<'a>, usage: Signs) {
        let signs = self.observe(left, usage) | self.observe(right, usage);
        let places = [left, right].map(|term| if let Term::Name(name) = term { self.place(name.text) } else { None });
        places.into_iter().flatten().for_each(|place| self.all[place].signs |= signs);
        self.pairs.extend(places[0].zip(places[1]));
    }

    /// Gives one type to inputs that are compared with each other.
    pub fn settle(&mut self) {
        while let Some(&(a, b)) = self.pairs.iter().find(|&&(a, b)| self.all[a].signs != self.all[b].signs) {
            let signs = self.all[a].signs | self.all[b].signs;
            (self.all[a].signs, self.all[b].signs) = (signs, signs);
        }
    }

    pub fn ty(&self, build: Build<'a>, input: &Input) -> Type<'a> {
        let name = match input.sort() {
            Sort::Number if self.has_fractions => "Decimal",
            Sort::Number => "Int",
            Sort::Bool => "Bool",
            Sort::Text => "String",
        };
        build.ty(name, &[], input.name.span)
    }
}

pub fn is_comparison(operator: Operator) -> bool {
    !is_arithmetic(operator) && !matches!(operator, Operator::And | Operator::Or)
}

/// What a generated variable is, going by its type, or else by the input that it is for.
pub fn signs_of_variable(written_type: &str, input: Option<&Input>) -> Signs {
    match (signs_of_type(written_type), input.filter(|input| input.is_read).map(Input::sort)) {
        (0, Some(Sort::Text)) => TEXT,
        (0, Some(Sort::Bool)) => BOOL,
        (0, _) => NUMBER,
        (signs, _) => signs,
    }
}
