//! One function's statements and expressions, in the forms that most of the languages share.

use std::cell::RefCell;

use rustc_hash::FxHashSet;
use troth_sema::program::{BinaryOp, Literal};

use super::{Layout, Page, commas, indented, lines, text};
use crate::code::{Block, Callee, Expr, Function, Kind, Statement, Type, Variable, VariableId};

/// How tightly an expression holds together.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Level {
    Loose,
    Or,
    And,
    /// Python's `not`.
    Negation,
    Comparison,
    Sum,
    Product,
    Prefix,
    Atom,
}

pub type Printed = (String, Level);

pub struct Writer<'a> {
    pub page: &'a Page<'a>,
    pub function: &'a Function,
    layout: Layout,
    pub is_in_loop: bool,
    /// What has been tested for equality so far, which TypeScript remembers.
    pub compared: RefCell<FxHashSet<String>>,
}

pub fn atom(text: String) -> Option<Printed> {
    Some((text, Level::Atom))
}

/// In parentheses, if it is looser than `least`.
pub fn at_least((text, level): Printed, least: Level) -> String {
    if level < least { format!("({text})") } else { text }
}

/// A float, with the names of infinity and NaN.
pub fn float(value: f64, infinity: &str, nan: &str) -> Option<Printed> {
    let size = if value.is_infinite() { infinity.into() } else { format!("{:?}", value.abs()) };
    if value.is_nan() { atom(nan.into()) } else { signed(value.is_sign_negative(), size) }
}

/// A number with its suffix.
pub fn number(value: impl ToString, suffix: &str) -> Option<Printed> {
    let digits = value.to_string();
    signed(digits.starts_with('-'), format!("{}{suffix}", digits.trim_start_matches('-')))
}

fn signed(is_negative: bool, size: String) -> Option<Printed> {
    if is_negative { Some((format!("-{size}"), Level::Prefix)) } else { atom(size) }
}

impl<'a> Writer<'a> {
    pub fn new(page: &'a Page, function: &'a Function) -> Self {
        Writer { page, function, layout: page.dialect.syntax.layout(), is_in_loop: false, compared: RefCell::default() }
    }

    pub fn variable(&self, id: VariableId) -> &'a Variable {
        &self.function.variables[id]
    }

    pub fn name(&self, id: VariableId) -> &'a str {
        &self.variable(id).name
    }

    pub fn type_of(&self, id: VariableId) -> String {
        self.page.ty(&self.variable(id).ty)
    }

    pub fn names(&self, ids: &[VariableId]) -> String {
        commas(ids.iter().map(|&id| self.name(id).into()))
    }

    /// Each by its name and type.
    pub fn parameters(&self, ids: &[VariableId], form: fn(&str, &str) -> String) -> String {
        commas(ids.iter().map(|&id| form(self.name(id), &self.type_of(id))))
    }

    pub fn function(mut self) -> String {
        let (page, function) = (self.page, self.function);
        let head = match &function.body[..] {
            [Statement::Return(Some(value))] if function.is_constant => {
                let (constant, doc) = (page.dialect.syntax.constant(&self, value), page.doc(&function.doc));
                return if self.layout.has_braces { doc + &constant } else { lines([constant, doc]).trim_end().into() };
            }
            _ => page.dialect.syntax.signature(&self),
        };
        let (doc, body) = (page.doc(&function.doc), self.block(&function.body));
        if self.layout.has_braces { doc + &self.compound(head, body) } else { self.compound(head, doc + &body) }
    }

    fn compound(&self, head: String, body: String) -> String {
        let body = indented(&body, self.layout.indent);
        match (self.layout.has_braces, body.is_empty()) {
            (true, true) => format!("{head} {{}}"),
            (true, false) => format!("{head} {{\n{body}\n}}"),
            (false, _) => format!("{head}:\n{body}"),
        }
    }

    fn block(&mut self, block: &Block) -> String {
        let mut all: Vec<_> = block.iter().filter_map(|statement| self.statement(statement)).collect();
        if !self.layout.has_braces && block.iter().all(|statement| matches!(statement, Statement::Comment(_))) {
            all.push("pass".into());
        }
        lines(all)
    }

    fn looped(&mut self, head: String, body: &Block) -> String {
        let was_in_loop = std::mem::replace(&mut self.is_in_loop, true);
        let body = self.block(body);
        self.is_in_loop = was_in_loop;
        self.compound(head, body)
    }

    fn statement(&mut self, statement: &Statement) -> Option<String> {
        let syntax = self.page.dialect.syntax;
        let simple = match statement {
            Statement::Let(id, value) => syntax.declare(self, *id, value.as_ref()),
            Statement::Assign(id, value) => format!("{} = {}", self.name(*id), syntax.typed(self, value).0),
            Statement::Run(call) => self.expr(call),
            Statement::Break => "break".into(),
            Statement::Continue => "continue".into(),
            Statement::Return(None) => "return".into(),
            Statement::Return(Some(value)) => format!("return {}", self.expr(value)),
            Statement::Throw(exception, message) => syntax.throw(exception, self.expr(message)),
            Statement::Known(_) if self.layout.has_braces => return None,
            Statement::Known(fact) => format!("assert {}", self.expr(fact)),
            Statement::Comment(words) => {
                return Some(text::comment(words, self.layout.comment, text::entity).trim_end().into());
            }
            Statement::If(condition, then, otherwise) => return Some(self.branch(condition, then, otherwise)),
            Statement::While(condition, body) => {
                return Some(
                    self.looped(syntax.repeat(condition.as_ref().map(|condition| self.expr(condition))), body),
                );
            }
            Statement::For(item, list, body) => return Some(self.looped(syntax.for_each(self, *item, list), body)),
            Statement::Count { item, low, high, inclusive, body } => {
                return Some(self.looped(syntax.count(self, *item, [low, high], *inclusive), body));
            }
            Statement::Closure { name, parameters, captures, body } => {
                let (head, body) = (syntax.closure(self, *name, parameters, captures), self.block(body));
                self.compound(head, body)
            }
        };
        Some(simple + self.layout.end)
    }

    fn branch(&mut self, condition: &Expr, then: &Block, otherwise: &Block) -> String {
        let condition = self.expr(condition);
        let head = if self.layout.wraps_conditions { format!("if ({condition})") } else { format!("if {condition}") };
        let then = self.block(then);
        let (first, gap) = (self.compound(head, then), if self.layout.has_braces { " " } else { "\n" });
        match &otherwise[..] {
            [] => first,
            [Statement::If(condition, then, otherwise)] => {
                let joint = if self.layout.has_braces { "else " } else { "el" };
                format!("{first}{gap}{joint}{}", self.branch(condition, then, otherwise))
            }
            _ => {
                let otherwise = self.block(otherwise);
                format!("{first}{gap}{}", self.compound("else".into(), otherwise))
            }
        }
    }

    /// The three clauses of a counting loop, after the variable's type, where integers wrap.
    pub fn counting(&self, item: VariableId, start: String, [low, high]: [&Expr; 2], inclusive: bool) -> String {
        let (name, end) = (self.name(item), self.expr(high));
        let test = match high.literal() {
            _ if !inclusive => format!("{name} < {end}"),
            Some(&Literal::Int(end)) if end < i64::MAX => format!("{name} <= {}", self.expr(high)),
            _ => format!("{} <= {name} && {name} <= {end}", self.expr(low)),
        };
        format!("{name} {start}; {test}; {name}++")
    }

    pub fn expr(&self, expr: &Expr) -> String {
        self.print(expr).0
    }

    pub fn operand(&self, expr: &Expr, least: Level) -> String {
        at_least(self.print(expr), least)
    }

    pub fn all(&self, all: &[Expr]) -> String {
        commas(all.iter().map(|expr| self.expr(expr)))
    }

    pub fn callee(&self, callee: Callee) -> String {
        match callee {
            Callee::Own(index) => self.page.unit.functions[index].name.clone(),
            Callee::Support(name) | Callee::Inline(name) => self.page.dialect.private.apply(name),
        }
    }

    pub fn field_name(&self, of: &Expr, variant: usize, index: usize) -> &'a str {
        &self.page.unit.variants(&of.ty)[variant].fields[index].name
    }

    pub fn print(&self, expr: &Expr) -> Printed {
        let syntax = self.page.dialect.syntax;
        syntax.expr(self, expr).unwrap_or_else(|| match &expr.kind {
            Kind::Literal(Literal::Bool(truth)) => (truth.to_string(), Level::Atom),
            Kind::Literal(Literal::String(words)) => (text::quoted(words, false, text::fixed_escape), Level::Atom),
            Kind::Variable(id) | Kind::Changed(id) => (self.name(*id).into(), Level::Atom),
            Kind::Reference(callee) => (self.callee(*callee), Level::Atom),
            Kind::Call(Callee::Inline(name), arguments) => self.written_out(name, arguments),
            Kind::Call(callee @ Callee::Support(_), arguments) => {
                let arguments = commas(arguments.iter().map(|argument| syntax.typed(self, argument).0));
                (format!("{}({arguments})", self.callee(*callee)), Level::Atom)
            }
            Kind::Call(callee, arguments) => {
                (format!("{}({})", self.callee(*callee), self.all(arguments)), Level::Atom)
            }
            Kind::Apply(all) => {
                (format!("{}({})", self.operand(&all[0], Level::Atom), self.all(&all[1..])), Level::Atom)
            }
            Kind::Not(operand) => (format!("!{}", self.operand(operand, Level::Prefix)), Level::Prefix),
            Kind::Negate(operand) => (format!("-{}", self.operand(operand, Level::Atom)), Level::Prefix),
            Kind::Binary(BinaryOp::And, both) => self.binary(BinaryOp::And, "&&", both),
            Kind::Binary(BinaryOp::Or, both) => self.binary(BinaryOp::Or, "||", both),
            Kind::Binary(op, both) => self.binary(*op, op.symbol(), both),
            Kind::Conditional(three) => {
                let [condition, then] = [&three[0], &three[1]].map(|part| self.operand(part, Level::Or));
                (format!("{condition} ? {then} : {}", self.expr(&three[2])), Level::Loose)
            }
            Kind::Concatenate(parts) => (
                parts.iter().map(|part| self.operand(part, Level::Product)).collect::<Vec<_>>().join(" + "),
                Level::Sum,
            ),
            Kind::Field(of, _, index) if matches!(of.ty, Type::List(_)) => {
                (format!("{}[{index}]", self.operand(of, Level::Atom)), Level::Atom)
            }
            Kind::Field(of, variant, index) => {
                (format!("{}.{}", self.operand(of, Level::Atom), self.field_name(of, *variant, *index)), Level::Atom)
            }
            _ => unreachable!("each language has its own form for the rest"),
        })
    }

    pub fn binary(&self, op: BinaryOp, symbol: &str, [left, right]: &[Expr; 2]) -> Printed {
        let (level, on_left, on_right) = match op {
            BinaryOp::Or => (Level::Or, Level::Or, Level::Or),
            BinaryOp::And => (Level::And, Level::And, Level::And),
            BinaryOp::Add | BinaryOp::Subtract => (Level::Sum, Level::Sum, Level::Product),
            BinaryOp::Multiply => (Level::Product, Level::Product, Level::Prefix),
            _ => (Level::Comparison, Level::Sum, Level::Sum),
        };
        (format!("{} {symbol} {}", self.operand(left, on_left), self.operand(right, on_right)), level)
    }

    fn written_out(&self, name: &str, arguments: &[Expr]) -> Printed {
        let form = self.page.dialect.short_form(name).expect("the dialect has this short form");
        let mut pieces = form.split('$');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for (place, after) in pieces.map(|piece| piece.split_at(1)) {
            let argument = &arguments[usize::from(place.as_bytes()[0] - b'0')];
            let argument = if let Kind::Changed(id) = argument.kind {
                (self.name(id).into(), Level::Atom)
            } else {
                self.print(argument)
            };
            let is_enclosed =
                (text.ends_with(['(', '[']) || text.ends_with(", ")) && after.starts_with([')', ']', ',']);
            text += &at_least(argument, if is_enclosed { Level::Loose } else { Level::Atom });
            text += after;
        }
        let outside = form.split(['(', '[']).next().unwrap_or_default();
        let level = match outside {
            "" if form.starts_with('(') => Level::Prefix,
            _ if outside.contains(" in ") => Level::Comparison,
            _ if outside.contains(' ') && !outside.starts_with("new ") => Level::Loose,
            _ => Level::Atom,
        };
        (text, level)
    }
}
