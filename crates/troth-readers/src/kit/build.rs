//! Short ways to make the nodes of Troth's tree.

use troth_syntax::tree::*;
use troth_syntax::{Arena, Span};

#[derive(Clone, Copy)]
pub struct Build<'a>(pub &'a Arena);

/// Whether Troth takes this as a name.
pub fn is_identifier(text: &str) -> bool {
    const RESERVED: [&str; 20] = [
        "and", "assert", "assume", "break", "continue", "else", "false", "for", "if", "implies", "in", "it", "let",
        "match", "not", "or", "return", "true", "var", "while",
    ];
    text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && !RESERVED.contains(&text)
}

impl<'a> Build<'a> {
    pub fn one<T>(self, node: T) -> &'a T {
        self.0.alloc(node)
    }

    pub fn all<T: Copy>(self, nodes: &[T]) -> &'a [T] {
        self.0.alloc_slice_copy(nodes)
    }

    pub fn each<T: Copy>(self, nodes: impl IntoIterator<Item = T>) -> &'a [T] {
        self.all(&nodes.into_iter().collect::<Vec<_>>())
    }

    pub fn text(self, text: String) -> &'a str {
        self.0.alloc_str(&text)
    }

    /// The nearest name that Troth takes.
    pub fn identifier(self, text: &'a str) -> &'a str {
        if is_identifier(text) {
            return text;
        }
        let words = text.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let joined = words.collect::<Vec<_>>().join("_");
        let spellings = [format!("{joined}_"), format!("_{joined}_")];
        let found = [joined].into_iter().chain(spellings).find(|name| is_identifier(name) && name != "_");
        self.text(found.unwrap_or_default())
    }

    /// As [`Self::identifier`], and none that is taken.
    pub fn distinct(self, text: &'a str, is_taken: impl Fn(&str) -> bool) -> &'a str {
        let mut text = self.identifier(text);
        while is_taken(text) {
            text = self.text(format!("{text}_"));
        }
        text
    }

    pub fn name(self, text: &'a str, span: Span) -> Expr<'a> {
        Expr { kind: ExprKind::Name(text), span }
    }

    pub fn string(self, text: &'a str, span: Span) -> Expr<'a> {
        Expr { kind: ExprKind::Text(text), span }
    }

    pub fn boolean(self, value: bool, span: Span) -> Expr<'a> {
        Expr { kind: ExprKind::Bool(value), span }
    }

    /// Its digits may start with a minus.
    pub fn number(self, digits: &'a str, span: Span) -> Expr<'a> {
        let kind = match digits.strip_prefix('-') {
            Some(size) => ExprKind::Negate(self.one(self.number(size, span))),
            None if digits.contains(['.', 'e', 'E']) => ExprKind::Fraction(digits),
            None => ExprKind::Whole(digits),
        };
        Expr { kind, span }
    }

    pub fn whole(self, value: i64, span: Span) -> Expr<'a> {
        self.number(self.text(value.to_string()), span)
    }

    pub fn list(self, items: &[Expr<'a>], span: Span) -> Expr<'a> {
        Expr { kind: ExprKind::List(self.all(items)), span }
    }

    pub fn binary(self, operator: Operator, left: Expr<'a>, right: Expr<'a>, span: Span) -> Expr<'a> {
        Expr { kind: ExprKind::Binary(operator, self.one(left), self.one(right)), span }
    }

    pub fn not(self, operand: Expr<'a>, span: Span) -> Expr<'a> {
        Expr { kind: ExprKind::Not(self.one(operand)), span }
    }

    pub fn negate(self, operand: Expr<'a>, span: Span) -> Expr<'a> {
        Expr { kind: ExprKind::Negate(self.one(operand)), span }
    }

    pub fn apply(self, callee: Expr<'a>, arguments: &[Expr<'a>], span: Span) -> Expr<'a> {
        Expr { kind: ExprKind::Call(self.one(callee), self.all(arguments)), span }
    }

    pub fn call(self, name: &'a str, arguments: &[Expr<'a>], span: Span) -> Expr<'a> {
        self.apply(self.name(name, span), arguments, span)
    }

    pub fn method(self, text: &'a str, arguments: &[Expr<'a>], span: Span) -> Expr<'a> {
        Expr { kind: ExprKind::Method(self.one(Name { text, span }), self.all(arguments)), span }
    }

    pub fn field(self, owner: Expr<'a>, name: Name<'a>, span: Span) -> Expr<'a> {
        Expr { kind: ExprKind::Field(self.one(owner), self.one(name)), span }
    }

    pub fn index(self, owner: Expr<'a>, index: Expr<'a>, span: Span) -> Expr<'a> {
        Expr { kind: ExprKind::Index(self.one(owner), self.all(&[index])), span }
    }

    /// `Owner.Name`, with any values.
    pub fn variant(self, owner: &'a str, name: Name<'a>, values: &[Expr<'a>], span: Span) -> Expr<'a> {
        let owner = self.name(owner, span);
        if values.is_empty() {
            self.field(owner, name, span)
        } else {
            self.method(name.text, &[&[owner], values].concat(), span)
        }
    }

    pub fn record(
        self,
        name: Name<'a>,
        base: Option<Expr<'a>>,
        fields: &[(Name<'a>, Expr<'a>)],
        span: Span,
    ) -> Expr<'a> {
        Expr { kind: ExprKind::Record(self.one(Record { name, base, fields: self.all(fields) })), span }
    }

    pub fn block(self, statements: &[Statement<'a>], span: Span) -> Expr<'a> {
        Expr { kind: ExprKind::Block(self.all(statements)), span }
    }

    pub fn body(self, statements: &[Statement<'a>], span: Span) -> Block<'a> {
        Block { statements: self.all(statements), span }
    }

    pub fn as_body(self, value: Expr<'a>) -> Block<'a> {
        match value.kind {
            ExprKind::Block(statements) => Block { statements, span: value.span },
            _ => self.body(&[Statement::Expr(value)], value.span),
        }
    }

    /// The value, once the statements have run.
    pub fn preceded(self, statements: &[Statement<'a>], value: Expr<'a>) -> Expr<'a> {
        match value.kind {
            _ if statements.is_empty() => value,
            ExprKind::Block(own) => self.block(&[statements, own].concat(), value.span),
            _ => self.block(&[statements, &[Statement::Expr(value)]].concat(), value.span),
        }
    }

    pub fn conditional(self, condition: Expr<'a>, then: Expr<'a>, otherwise: Option<Expr<'a>>, span: Span) -> Expr<'a> {
        Expr { kind: ExprKind::If(self.one(condition), self.one(then), otherwise.map(|it| self.one(it))), span }
    }

    pub fn choice(self, subject: Expr<'a>, arms: &[Arm<'a>], span: Span) -> Expr<'a> {
        Expr { kind: ExprKind::Match(self.one(subject), self.all(arms)), span }
    }

    pub fn assign(self, place: Expr<'a>, value: Expr<'a>, span: Span) -> Expr<'a> {
        Expr { kind: ExprKind::Assign(None, self.one(place), self.one(value)), span }
    }

    pub fn assert(self, condition: Expr<'a>, message: Option<&'a str>, span: Span) -> Expr<'a> {
        Expr {
            kind: ExprKind::Assert(self.one(condition), message.map(|text| self.one(self.string(text, span)))),
            span,
        }
    }

    pub fn leave(self, value: Option<Expr<'a>>, span: Span) -> Expr<'a> {
        Expr { kind: ExprKind::Return(value.map(|value| self.one(value))), span }
    }

    pub fn closure(
        self,
        parameters: &[(Name<'a>, Option<Type<'a>>)],
        result: Option<Type<'a>>,
        body: Expr<'a>,
        span: Span,
    ) -> Expr<'a> {
        let parameters = self.each(parameters.iter().map(|&(name, ty)| (self.binder(name), ty)));
        Expr { kind: ExprKind::Closure(self.one(Closure { parameters, result, body })), span }
    }

    pub fn binder(self, Name { text, span }: Name<'a>) -> Pattern<'a> {
        Pattern { kind: if text == "_" { PatternKind::Wildcard } else { PatternKind::Name(text) }, span }
    }

    pub fn variant_pattern(
        self,
        owner: Option<&'a str>,
        name: Name<'a>,
        values: &[Pattern<'a>],
        span: Span,
    ) -> Pattern<'a> {
        let owner = owner.map(|text| Name { text, span: name.span });
        match (owner, values) {
            (None, []) => self.binder(name),
            _ => Pattern { kind: PatternKind::Variant(self.one(VariantPath { owner, name }), self.all(values)), span },
        }
    }

    /// An arm for all that is left.
    pub fn last_arm(self, value: Expr<'a>) -> Arm<'a> {
        Arm { pattern: Pattern { kind: PatternKind::Wildcard, span: value.span }, guard: None, value }
    }

    pub fn binding(self, mutable: bool, name: Name<'a>, ty: Option<Type<'a>>, value: Expr<'a>) -> Statement<'a> {
        Statement::Let(self.one(Let { mutable, pattern: self.binder(name), ty, value }))
    }

    /// `let _ = value`.
    pub fn ignore(self, value: Expr<'a>) -> Statement<'a> {
        self.binding(false, Name { text: "_", span: value.span }, None, value)
    }

    pub fn ty(self, text: &'a str, arguments: &[Type<'a>], span: Span) -> Type<'a> {
        Type { kind: TypeKind::Named(self.one(Name { text, span }), self.all(arguments)), span }
    }

    pub fn refined(self, base: Type<'a>, condition: Expr<'a>) -> Type<'a> {
        let span = Span { end: base.span.end.max(condition.span.end), ..base.span };
        Type { kind: TypeKind::Refined(self.one(base), self.one(condition)), span }
    }

    /// `value in low..=high`.
    pub fn within(self, value: Expr<'a>, low: Expr<'a>, high: Expr<'a>, span: Span) -> Expr<'a> {
        self.binary(Operator::In, value, self.binary(Operator::RangeInclusive, low, high, span), span)
    }

    pub fn data(
        self,
        name: Name<'a>,
        generics: &[Name<'a>],
        definition: Definition<'a>,
        nature: Nature<'a>,
    ) -> ItemKind<'a> {
        ItemKind::Type(self.one(TypeDeclaration { name, generics: self.all(generics), definition, nature }))
    }

    pub fn plain_variant(self, name: Name<'a>) -> Variant<'a> {
        Variant { name, values: &[], spelling: None, doc: None }
    }

    /// With no generics, clauses or body.
    pub fn function(self, name: Name<'a>, parameters: &[Parameter<'a>], result: Option<Type<'a>>) -> Function<'a> {
        let parameters = self.all(parameters);
        Function { name, generics: &[], parameters, result, clauses: &[], body: None, keyword: Keyword::Fn }
    }

    /// With no parameters, clauses or steps.
    pub fn check(self, kind: CheckKind, name: Name<'a>, body: Option<Block<'a>>) -> Check<'a> {
        Check { kind, name, parameters: &[], clauses: &[], body, steps: &[] }
    }
}
