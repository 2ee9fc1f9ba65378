//! What a file declares.

use super::{Bar, Block, Expr, Name, Nature, Resource, Step, Type, Verb};
use crate::Span;

#[derive(Clone, Copy, Debug)]
pub struct Item<'a> {
    pub kind: ItemKind<'a>,
    pub public: bool,
    pub doc: Option<&'a str>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum ItemKind<'a> {
    Use(&'a Use<'a>),
    Type(&'a TypeDeclaration<'a>),
    Roles(&'a [TypeDeclaration<'a>]),
    Const(&'a Const<'a>),
    Function(&'a Function<'a>),
    Impl(&'a Impl<'a>),
    Fixture(&'a Fixture<'a>),
    Check(&'a Check<'a>),
    Goal(&'a Goal<'a>),
    Requirement(&'a Requirement<'a>),
    Targets(&'a [Name<'a>]),
}

#[derive(Clone, Copy, Debug)]
pub struct Use<'a> {
    /// Folders, then the file without its extension.
    pub path: &'a [Name<'a>],
    pub imports: &'a [Import<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Import<'a> {
    pub name: Name<'a>,
    pub alias: Option<Name<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct TypeDeclaration<'a> {
    pub name: Name<'a>,
    pub generics: &'a [Name<'a>],
    pub definition: Definition<'a>,
    pub nature: Nature<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum Definition<'a> {
    Alias(Type<'a>),
    Record(&'a [Field<'a>]),
    Enum(&'a [Variant<'a>]),
}

#[derive(Clone, Copy, Debug)]
pub struct Field<'a> {
    pub name: Name<'a>,
    pub ty: Type<'a>,
    pub doc: Option<&'a str>,
}

#[derive(Clone, Copy, Debug)]
pub struct Variant<'a> {
    pub name: Name<'a>,
    pub values: &'a [Type<'a>],
    /// How bound code spells it.
    pub spelling: Option<Name<'a>>,
    pub doc: Option<&'a str>,
}

#[derive(Clone, Copy, Debug)]
pub struct Const<'a> {
    pub name: Name<'a>,
    pub ty: Option<Type<'a>>,
    pub value: Expr<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Function<'a> {
    pub name: Name<'a>,
    pub generics: &'a [Name<'a>],
    pub parameters: &'a [Parameter<'a>],
    pub result: Option<Type<'a>>,
    pub clauses: &'a [Clause<'a>],
    pub body: Option<Body<'a>>,
    pub keyword: Keyword,
}

impl Function<'_> {
    pub fn is_action(&self) -> bool {
        self.keyword == Keyword::Action
    }
}

/// The word that declares a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keyword {
    Fn,
    Decision,
    Action,
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter<'a> {
    pub name: Name<'a>,
    pub ty: Type<'a>,
    pub mutable: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Body<'a> {
    Block(Block<'a>),
    Decision(&'a [Rule<'a>]),
}

/// The default rule has the name `default` and no condition.
#[derive(Clone, Copy, Debug)]
pub struct Rule<'a> {
    pub name: Name<'a>,
    pub condition: Option<Expr<'a>>,
    pub value: Expr<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum Clause<'a> {
    Requires(&'a Expr<'a>),
    Ensures(&'a Expr<'a>),
    Id(Name<'a>),
    Because(Name<'a>),
    Covers(Name<'a>),
    Using(Name<'a>),
    Verify(Evidence<'a>),
    Allow(Name<'a>),
    Effect(Verb, Resource<'a>),
    /// The file that holds a check's snapshots: beside the spec, or else from the project's root.
    Replay(Name<'a>),
    Dataset(Name<'a>),
    Bar(&'a Bar<'a>),
}

#[derive(Clone, Copy, Debug)]
pub enum Evidence<'a> {
    Test(Name<'a>),
    Command(Name<'a>),
    Review(Name<'a>),
    Proof(Span),
}

#[derive(Clone, Copy, Debug)]
pub struct Impl<'a> {
    pub function: Name<'a>,
    pub bindings: &'a [Binding<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Binding<'a> {
    pub language: Name<'a>,
    pub location: Name<'a>,
    pub receiver: Option<Name<'a>>,
    pub raises: &'a [Raises<'a>],
    /// A number as it is written.
    pub tolerance: Option<Name<'a>>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Raises<'a> {
    /// Each may hold dots.
    pub exceptions: &'a [Name<'a>],
    pub variant: Option<VariantPath<'a>>,
}

/// `Gold` or `Tier.Gold`.
#[derive(Clone, Copy, Debug)]
pub struct VariantPath<'a> {
    pub owner: Option<Name<'a>>,
    pub name: Name<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Fixture<'a> {
    pub name: Name<'a>,
    pub clauses: &'a [Clause<'a>],
    pub body: Block<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CheckKind {
    Test,
    Shadow,
    Property,
    Fuzz,
    Guarantee,
    Never,
    Scenario,
    /// With no body it only states its bars.
    Evaluation,
}

impl CheckKind {
    pub fn word(self) -> &'static str {
        match self {
            CheckKind::Test => "test",
            CheckKind::Shadow => "shadow",
            CheckKind::Property => "property",
            CheckKind::Fuzz => "fuzz",
            CheckKind::Guarantee => "guarantee",
            CheckKind::Never => "never",
            CheckKind::Scenario => "scenario",
            CheckKind::Evaluation => "evaluation",
        }
    }

    pub fn is_claim(self) -> bool {
        matches!(self, CheckKind::Guarantee | CheckKind::Never)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Check<'a> {
    pub kind: CheckKind,
    /// For a shadow, its function.
    pub name: Name<'a>,
    pub parameters: &'a [Parameter<'a>],
    pub clauses: &'a [Clause<'a>],
    /// A scenario has one if any of its steps has, and it holds no statements.
    pub body: Option<Block<'a>>,
    pub steps: &'a [Step<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Goal<'a> {
    pub text: Name<'a>,
    pub clauses: &'a [Clause<'a>],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Priority {
    Must,
    Should,
    May,
}

impl Priority {
    pub fn word(self) -> &'static str {
        match self {
            Priority::Must => "must",
            Priority::Should => "should",
            Priority::May => "may",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Requirement<'a> {
    pub id: Name<'a>,
    pub priority: Priority,
    pub text: Name<'a>,
}
