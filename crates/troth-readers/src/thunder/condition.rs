//! The conditions after `when` and `where`.

use troth_syntax::Span;
use troth_syntax::tree::{Expr, Name, Operator};

use super::inputs::{Inputs, Literal, Sort, is_comparison, sort_of};
use super::{LEXICON, Thunder};
use crate::kit::{Kind, Parsed, Reader, Token, is_arithmetic};

/// It has a tree of its own, since its names have no meaning until every rule and case is read.
#[derive(Clone, Copy)]
pub enum Term<'a> {
    Literal(Literal<'a>),
    Name(Name<'a>),
    Not(&'a Term<'a>, Span),
    Negate(&'a Term<'a>, Span),
    Binary(Operator, &'a Term<'a>, &'a Term<'a>, Span),
    In(&'a Term<'a>, &'a [Term<'a>], Span),
}

impl<'a> Term<'a> {
    fn span(&self) -> Span {
        match *self {
            Term::Literal(Literal { span, .. }) | Term::Name(Name { span, .. }) => span,
            Term::Not(_, span) | Term::Negate(_, span) | Term::Binary(.., span) | Term::In(.., span) => span,
        }
    }

    /// `None` for what can be written as any sort.
    fn sort(&self, inputs: &Inputs) -> Option<Sort> {
        match *self {
            Term::Literal(_) => None,
            Term::Name(name) => inputs.find(name.text).map(|input| input.sort()),
            Term::Negate(..) => Some(Sort::Number),
            Term::Binary(operator, ..) if is_arithmetic(operator) => Some(Sort::Number),
            Term::Not(..) | Term::Binary(..) | Term::In(..) => Some(Sort::Bool),
        }
    }

    fn own_sort(&self, inputs: &Inputs) -> Sort {
        if let Term::Literal(literal) = self { sort_of(literal.signs) } else { self.sort(inputs).unwrap_or(Sort::Text) }
    }

    /// Of a division whose divisor may be zero.
    fn divisor(&self) -> Option<&'a Term<'a>> {
        let &Term::Binary(Operator::Divide | Operator::Remainder, _, divisor, _) = self else { return None };
        (!matches!(divisor, Term::Literal(literal) if literal.text != "0")).then_some(divisor)
    }
}

impl<'a> Reader<'a, Thunder<'a>> {
    pub(super) fn condition(&mut self, written: Name<'a>) -> Parsed<Term<'a>> {
        self.lex_part(&LEXICON, written.span)?;
        let term = self.nested(Self::logic)?;
        if self.is_at_end() { Ok(term) } else { Err(self.expected("an operator")) }
    }

    fn logic(&mut self) -> Parsed<Term<'a>> {
        self.infix(&[&["or", "Or", "OR", "||"], &["and", "And", "AND", "&&"]], Self::comparison, Self::joined_terms)
    }

    fn joined_terms(&mut self, operator: Token<'a>, left: Term<'a>, right: Term<'a>, span: Span) -> Parsed<Term<'a>> {
        let word = if operator.text.len() == 2 { Operator::Or } else { Operator::And };
        Ok(Term::Binary(operator.operator().unwrap_or(word), self.build.one(left), self.build.one(right), span))
    }

    fn eat_word(&mut self, word: &str) -> bool {
        (self.token().kind == Kind::Word && self.token().text.eq_ignore_ascii_case(word)).then(|| self.bump()).is_some()
    }

    fn comparison(&mut self) -> Parsed<Term<'a>> {
        let start = self.span();
        if self.eat_word("not") || self.eat("!") {
            return Ok(Term::Not(self.build.one(self.nested(Self::comparison)?), self.since(start)));
        }
        let left = self.arithmetic()?;
        if self.eat_word("in") {
            self.expect("[")?;
            let options = self.separated("]", Self::arithmetic)?;
            return Ok(Term::In(self.build.one(left), self.build.all(&options), self.since(start)));
        }
        if !self.token().is_any(&["==", "=", "!=", "<", "<=", ">", ">="]) {
            return Ok(left);
        }
        let (operator, right) = (self.bump(), self.arithmetic()?);
        self.joined_terms(operator, left, right, self.since(start))
    }

    fn arithmetic(&mut self) -> Parsed<Term<'a>> {
        self.infix(&[&["+", "-"], &["*", "/", "%"]], Self::atom, Self::joined_terms)
    }

    fn atom(&mut self) -> Parsed<Term<'a>> {
        let (build, Token { kind, text, span, .. }) = (self.build, self.token());
        if self.eat("-") {
            return Ok(Term::Negate(build.one(self.nested(Self::atom)?), self.since(span)));
        }
        if self.eat("(") {
            return self.logic().and_then(|inside| self.expect(")").map(|_| inside));
        }
        if let Some(truth) = ["true", "false"].into_iter().find(|truth| self.eat_word(truth)) {
            return Ok(Term::Literal(Literal::new(build, truth, span)));
        }
        if matches!(kind, Kind::Whole | Kind::Fraction | Kind::Text) {
            return Ok(Term::Literal(Literal::new(build, text, self.bump().span)));
        }
        self.joined(".", |reader| reader.take(Kind::Word, "a value"))?;
        Ok(Term::Name(Name { text: &self.source().0[self.since(span).range()], span: self.since(span) }))
    }

    /// As a condition. Zero and empty text are false.
    pub(super) fn truth(&mut self, term: &Term<'a>, inputs: &Inputs<'a>) -> Parsed<Expr<'a>> {
        let (build, span, sort) = (self.build, term.span(), term.own_sort(inputs));
        let value = self.term(term, sort, inputs)?;
        Ok(match sort {
            Sort::Bool => value,
            Sort::Number => build.binary(Operator::NotEqual, value, build.number("0", span), span),
            Sort::Text => build.binary(Operator::NotEqual, value, build.string("", span), span),
        })
    }

    fn term(&mut self, term: &Term<'a>, sort: Sort, inputs: &Inputs<'a>) -> Parsed<Expr<'a>> {
        let (build, span) = (self.build, term.span());
        Ok(match *term {
            Term::Literal(literal) => literal.lowered(build, sort)?,
            Term::Name(name) => match inputs.find(name.text) {
                Some(input) => build.name(input.name.text, span),
                None => Literal::new(build, name.text, span).lowered(build, sort)?,
            },
            Term::Not(operand, _) => build.not(self.truth(operand, inputs)?, span),
            Term::Negate(operand, _) => build.negate(self.term(operand, Sort::Number, inputs)?, span),
            Term::In(item, options, _) => {
                let sort = item.own_sort(inputs);
                let options: Vec<_> = options.iter().map(|it| self.term(it, sort, inputs)).collect::<Parsed<_>>()?;
                let test = build.binary(Operator::In, self.term(item, sort, inputs)?, build.list(&options, span), span);
                self.unless_null(test, Operator::In, &[item], inputs)?
            }
            Term::Binary(operator @ (Operator::And | Operator::Or), left, right, _) => {
                build.binary(operator, self.truth(left, inputs)?, self.truth(right, inputs)?, span)
            }
            Term::Binary(operator, left, right, _) if is_comparison(operator) => {
                let sort = right.sort(inputs).filter(|_| left.sort(inputs).is_none()).unwrap_or(left.own_sort(inputs));
                let test =
                    build.binary(operator, self.term(left, sort, inputs)?, self.term(right, sort, inputs)?, span);
                self.unless_null(test, operator, &[left, right], inputs)?
            }
            Term::Binary(operator, left, right, _) => {
                let operands = [self.term(left, Sort::Number, inputs)?, self.term(right, Sort::Number, inputs)?];
                let helper = match operator {
                    Operator::Divide => "quotient",
                    Operator::Remainder if term.divisor().is_some() => "remainder",
                    _ => return Ok(build.binary(operator, operands[0], operands[1], span)),
                };
                build.call(self.spell(self.helper(helper)), &operands, span)
            }
        })
    }

    /// A division by zero gives null, which equals nothing and has no order.
    fn unless_null(
        &mut self,
        test: Expr<'a>,
        operator: Operator,
        sides: &[&Term<'a>],
        inputs: &Inputs<'a>,
    ) -> Parsed<Expr<'a>> {
        let build = self.build;
        let (check, join) = match operator {
            Operator::NotEqual => (Operator::Equal, Operator::Or),
            _ => (Operator::NotEqual, Operator::And),
        };
        sides.iter().filter_map(|side| side.divisor()).try_fold(test, |test, divisor| {
            let divisor = self.term(divisor, Sort::Number, inputs)?;
            let guard = build.binary(check, divisor, build.number("0", divisor.span), divisor.span);
            Ok(build.binary(join, guard, test, test.span))
        })
    }
}
