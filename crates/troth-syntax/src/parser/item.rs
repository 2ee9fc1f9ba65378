//! Items.

use super::{Failed, Mode, Parsed, Parser};
use crate::TokenKind;
use crate::tree::*;

const ITEM_WORDS: &[&str] = &[
    "pub",
    "use",
    "type",
    "enum",
    "const",
    "fn",
    "decision",
    "impl",
    "fixture",
    "test",
    "shadow",
    "property",
    "fuzz",
    "guarantee",
    "never",
    "goal",
    "requirement",
    "targets",
    "role",
    "flow",
    "store",
    "event",
    "integration",
    "action",
    "scenario",
    "evaluation",
];

pub(super) fn is_item_word(word: &str) -> bool {
    ITEM_WORDS.contains(&word)
}

impl<'a> Parser<'a> {
    pub(super) fn items(&mut self) -> &'a [Item<'a>] {
        let mut items = Vec::new();
        loop {
            while self.eat(TokenKind::Semicolon) {}
            if self.kind() == TokenKind::End {
                return self.arena.alloc_slice_copy(&items);
            }
            let start = self.at;
            self.height = 0;
            match self.item() {
                Ok(item) => items.push(item),
                Err(Failed) => self.skip_item(start),
            }
        }
    }

    fn item(&mut self) -> Parsed<Item<'a>> {
        let (start, doc) = (self.span(), self.doc());
        let public = self.eat_word("pub");
        let parse: fn(&mut Self) -> Parsed<ItemKind<'a>> = match self.word() {
            "use" => Self::use_item,
            "type" => Self::type_item,
            "enum" => Self::enum_item,
            "const" => Self::const_item,
            "fn" => |parser| parser.function(Keyword::Fn),
            "action" => |parser| parser.function(Keyword::Action),
            "role" => Self::roles,
            "flow" => Self::flow,
            "store" => Self::store,
            "event" => Self::event,
            "integration" => Self::integration,
            "scenario" => Self::scenario,
            "decision" => |parser| parser.function(Keyword::Decision),
            "impl" => Self::impl_item,
            "fixture" => Self::fixture,
            "test" => |parser| parser.check(CheckKind::Test),
            "shadow" => |parser| parser.check(CheckKind::Shadow),
            "property" => |parser| parser.check(CheckKind::Property),
            "fuzz" => |parser| parser.check(CheckKind::Fuzz),
            "guarantee" => |parser| parser.check(CheckKind::Guarantee),
            "never" => |parser| parser.check(CheckKind::Never),
            "evaluation" => |parser| parser.check(CheckKind::Evaluation),
            "goal" => Self::goal,
            "requirement" => Self::requirement,
            "targets" => |parser| Ok(ItemKind::Targets(parser.joined(TokenKind::Comma, |p| p.name("a language"))?)),
            _ => return Err(self.unknown_item()),
        };
        self.bump();
        Ok(Item { kind: parse(self)?, public, doc, span: self.since(start) })
    }

    fn unknown_item(&mut self) -> Failed {
        let (word, span) = (self.word(), self.span());
        let help = match word {
            "function" | "def" | "func" | "fun" => "write `fn`",
            "struct" | "record" | "class" | "interface" => "a record is `type Name { field: Type }`",
            "import" | "from" => "write `use module.{name}`",
            "let" | "var" | "val" => "outside a function, write `const`",
            "export" | "public" => "write `pub`",
            "assert" => "put it in a check: `test \"name\" { assert ... }`",
            _ => "an item starts with a word such as `fn`, `type`, `decision`, `test`, `property` or `guarantee`",
        };
        if self.kind() != TokenKind::Name {
            return self.expected_with_help("an item", Some(help));
        }
        self.error("unknown-item", span, format!("`{word:.40}` does not start an item")).help(help).suggest(
            word,
            ITEM_WORDS.iter().chain(super::clause::CLAUSE_WORDS).chain(super::clause::ACTION_WORDS).copied(),
        );
        Failed
    }

    fn use_item(&mut self) -> Parsed<ItemKind<'a>> {
        let mut path = self.list();
        while path.is_empty() || self.kind() != TokenKind::OpenBrace {
            path.push(self.any_word("a module's name")?);
            if !self.eat(TokenKind::Dot) {
                return Err(self.expected_with_help("`.{`", Some("name what to import: `use pricing.{fee, Tier}`")));
            }
        }
        let imports = self.braced(TokenKind::Comma, |parser| {
            let name = parser.name("a name to import")?;
            let alias = parser.eat_word("as").then(|| parser.name("a name")).transpose()?;
            Ok(Import { name, alias })
        })?;
        Ok(ItemKind::Use(self.alloc(Use { path: path.into_bump_slice(), imports })))
    }

    fn generics(&mut self) -> Parsed<&'a [Name<'a>]> {
        self.refuse_angle_brackets()?;
        let names = |parser: &mut Self| parser.separated(TokenKind::CloseBracket, |p| p.name("a type parameter"));
        Ok(self.after(TokenKind::OpenBracket, names)?.unwrap_or_default())
    }

    fn type_item(&mut self) -> Parsed<ItemKind<'a>> {
        let (name, generics) = (self.name("the type's name")?, self.generics()?);
        let definition = match self.kind() {
            TokenKind::OpenBrace => Definition::Record(self.braced(TokenKind::Comma, Self::field)?),
            TokenKind::Assign if self.ahead(1).kind == TokenKind::OpenBrace => {
                return Err(self.expected_with_help("`{`", Some("a record has no `=`: `type Name { field: Type }`")));
            }
            _ => {
                self.expect(TokenKind::Assign, "`=` or `{`")?;
                Definition::Alias(self.ty()?)
            }
        };
        Ok(ItemKind::Type(self.alloc(TypeDeclaration { name, generics, definition, nature: Nature::Data })))
    }

    pub(super) fn field(&mut self) -> Parsed<Field<'a>> {
        let (doc, name) = (self.doc(), self.any_word("a field's name")?);
        self.expect(TokenKind::Colon, "`:` and the field's type")?;
        Ok(Field { name, ty: self.ty()?, doc })
    }

    fn enum_item(&mut self) -> Parsed<ItemKind<'a>> {
        let (name, generics) = (self.name("the enum's name")?, self.generics()?);
        let definition = Definition::Enum(self.braced(TokenKind::Comma, Self::variant)?);
        Ok(ItemKind::Type(self.alloc(TypeDeclaration { name, generics, definition, nature: Nature::Data })))
    }

    fn variant(&mut self) -> Parsed<Variant<'a>> {
        let (doc, name) = (self.doc(), self.name("a variant's name")?);
        let has_labels = self.kind() == TokenKind::OpenParen && self.ahead(2).kind == TokenKind::Colon;
        if has_labels || self.kind() == TokenKind::OpenBrace {
            self.error("foreign-syntax", name.span, "a variant's values have no names")
                .help("write `Rect(Int, Int)`, or let the variant carry a record");
            return Err(Failed);
        }
        let values = self.after(TokenKind::OpenParen, |parser| parser.separated(TokenKind::CloseParen, Self::ty))?;
        let spelling = self.after(TokenKind::Assign, |parser| parser.plain_text("its outside spelling, in quotes"))?;
        Ok(Variant { name, values: values.unwrap_or_default(), spelling, doc })
    }

    fn const_item(&mut self) -> Parsed<ItemKind<'a>> {
        let name = self.name("the constant's name")?;
        let ty = self.after(TokenKind::Colon, Self::ty)?;
        self.expect(TokenKind::Assign, "`=`")?;
        let value = self.expression()?;
        Ok(ItemKind::Const(self.alloc(Const { name, ty, value })))
    }

    fn function_body(&mut self, keyword: Keyword) -> Parsed<Body<'a>> {
        match keyword {
            Keyword::Decision => self.braced(TokenKind::Comma, Self::rule).map(Body::Decision),
            Keyword::Fn | Keyword::Action => self.block().map(Body::Block),
        }
    }

    fn function(&mut self, keyword: Keyword) -> Parsed<ItemKind<'a>> {
        let is_action = keyword == Keyword::Action;
        let signature = self.signature(!is_action)?;
        let clauses = match is_action {
            true => self.clauses("an action", super::clause::ACTION_WORDS)?,
            false => self.clauses("a function", &["requires", "ensures", "id", "covers", "because"])?,
        };
        let body = (self.kind() == TokenKind::OpenBrace).then(|| self.function_body(keyword)).transpose()?;
        Ok(ItemKind::Function(self.alloc(Function { clauses, body, keyword, ..signature })))
    }

    pub(super) fn signature(&mut self, may_be_generic: bool) -> Parsed<Function<'a>> {
        let name = self.name("the function's name")?;
        let generics = if may_be_generic { self.generics()? } else { &[] };
        self.expect(TokenKind::OpenParen, "`(`")?;
        let parameters = self.parameters()?;
        if self.kind() == TokenKind::Colon {
            return Err(self.expected("`->` before the result's type"));
        }
        let result = self.after(TokenKind::Arrow, |parser| parser.in_mode(Mode::CONDITION, Self::ty))?;
        Ok(Function { name, generics, parameters, result, clauses: &[], body: None, keyword: Keyword::Fn })
    }

    fn parameters(&mut self) -> Parsed<&'a [Parameter<'a>]> {
        self.separated(TokenKind::CloseParen, |parser| {
            let mutable = parser.eat(TokenKind::Var);
            let name = parser.name("a parameter's name")?;
            parser.expect(TokenKind::Colon, "`:` and the parameter's type")?;
            Ok(Parameter { name, ty: parser.ty()?, mutable })
        })
    }

    fn rule(&mut self) -> Parsed<Rule<'a>> {
        let (name, condition) = if self.word() == "default" {
            (self.bump(), None)
        } else {
            let shape = Some("a rule is `rule name when condition => value`, and the last may be `default => value`");
            if !self.eat_word("rule") {
                return Err(self.expected_with_help("`rule` or `default`", shape));
            }
            let name = self.any_word("the rule's name")?;
            if !self.eat_word("when") {
                return Err(self.expected_with_help("`when`", shape));
            }
            (name, Some(self.in_mode(Mode::BRACKETED, Self::expression)?))
        };
        self.expect(TokenKind::FatArrow, "`=>`")?;
        Ok(Rule { name, condition, value: self.expression()? })
    }

    fn fixture(&mut self) -> Parsed<ItemKind<'a>> {
        let name = self.name("the fixture's name")?;
        let clauses = self.clauses("a fixture", &["using"])?;
        let body = self.block()?;
        Ok(ItemKind::Fixture(self.alloc(Fixture { name, clauses, body })))
    }

    fn check(&mut self, kind: CheckKind) -> Parsed<ItemKind<'a>> {
        let name = match kind {
            CheckKind::Shadow => self.name("a function's name")?,
            _ => self.plain_text("a name in quotes")?,
        };
        if matches!(kind, CheckKind::Test | CheckKind::Shadow) && self.kind() == TokenKind::OpenParen {
            return Err(self.expected_with_help("`{`", Some("a check with parameters is a `property`")));
        }
        let parameters = self.after(TokenKind::OpenParen, Self::parameters)?.unwrap_or_default();
        let clauses = match kind {
            CheckKind::Evaluation => {
                self.clauses("an evaluation", &["dataset", "require", "id", "covers", "because", "using", "replay"])?
            }
            _ if kind.is_claim() => {
                self.clauses("a claim", &["id", "covers", "because", "using", "verify", "replay"])?
            }
            _ => self.clauses("this check", &["id", "covers", "because", "using", "replay"])?,
        };
        let needs_body = !kind.is_claim() && kind != CheckKind::Evaluation;
        let body = (needs_body || self.kind() == TokenKind::OpenBrace).then(|| self.block()).transpose()?;
        Ok(ItemKind::Check(self.alloc(Check { kind, name, parameters, clauses, body, steps: &[] })))
    }

    fn goal(&mut self) -> Parsed<ItemKind<'a>> {
        let text = self.plain_text("the goal, in quotes")?;
        let clauses = self.clauses("a goal", &["id", "covers", "because"])?;
        Ok(ItemKind::Goal(self.alloc(Goal { text, clauses })))
    }

    fn requirement(&mut self) -> Parsed<ItemKind<'a>> {
        let id = self.plain_text("the requirement's id, in quotes")?;
        let priority = match self.word() {
            "must" => Priority::Must,
            "should" => Priority::Should,
            "may" => Priority::May,
            _ => return Err(self.expected("`must`, `should` or `may`")),
        };
        self.bump();
        let text = self.plain_text("the requirement, in quotes")?;
        Ok(ItemKind::Requirement(self.alloc(Requirement { id, priority, text })))
    }
}
