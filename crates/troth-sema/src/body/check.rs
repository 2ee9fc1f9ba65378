//! The bodies of checks and claims, with their fixtures.

use rustc_hash::FxHashMap;
use troth_syntax::Span;
use troth_syntax::tree::{self, CheckKind, Clause, Name, StepKind};

use super::expression::not;
use super::function::blank;
use super::{Body, Exit, Template, Variable, node, take};
use crate::declare::{Context, Environment, NamedId};
use crate::program::{Expr, ExprKind, FunctionKind, TypeId};

/// How long a chain of fixtures may be, since each check inlines all of its own.
const MAX_FIXTURE_DEPTH: u32 = 100;

/// The fixtures of one check.
#[derive(Default)]
struct Setup<'a> {
    statements: Vec<Expr>,
    /// The variables that each gives its users. `None` while it is being inlined.
    inlined: FxHashMap<usize, Option<Vec<Variable<'a>>>>,
    depth: u32,
}

/// `None` for a claim with no body.
pub(crate) fn check_check<'a>(
    context: &mut Context<'a>,
    check: &'a tree::Check<'a>,
    doc: Option<&str>,
    environment: &'a Environment<'a>,
) -> Option<Template<'a>> {
    let mut function = blank(check.name, FunctionKind::Check, doc);
    let mut body = Body::new(context, environment);
    body.check = Some(check.kind);
    for (parameter, &written) in check.parameters.iter().zip(body.context.parameters(check.parameters, environment)) {
        if parameter.mutable || body.context.holds_function(written.ty) {
            body.error("invalid-parameter", parameter.name.span, "a check's parameter is generated data")
                .help("it can be neither `var` nor a function");
        }
        body.parameter(parameter, written, &mut function);
    }
    let (parameters, mut setup) = (std::mem::take(&mut body.variables), Setup::default());
    body.variables = body.fixtures(check.clauses, &mut setup);
    setup.statements.iter().for_each(|statement| note_assertions(statement, &mut function.setup));
    for parameter in parameters {
        if let Some(hidden) =
            body.variable(parameter.name.text).filter(|other| other.value.local.0 as usize >= check.parameters.len())
        {
            body.context.report_repeat("a fixture's variable", parameter.name, hidden.name.span);
        }
        body.variables.push(parameter);
    }
    function.body = check.body.map(|block| {
        let is_scenario = check.kind == CheckKind::Scenario;
        let own = if is_scenario { body.scenario(check.steps, block.span) } else { body.check_body(check.kind, block) };
        super::preceded(setup.statements, own)
    });
    Some(body.finish(function)).filter(|template| template.function.body.is_some())
}

/// Those in a closure are left out, since they run where the check calls it.
fn note_assertions(expr: &Expr, conditions: &mut Vec<Span>) {
    match &expr.kind {
        ExprKind::Assert { condition, .. } => conditions.push(condition.span),
        ExprKind::Lambda { .. } => {}
        _ => expr.each_child(&mut |child| note_assertions(child, conditions)),
    }
}

/// Finds the mistakes in those that nothing uses.
pub(crate) fn check_aliases_and_fixtures(context: &mut Context) {
    for id in (0..context.named.len() as u32).map(NamedId) {
        let named = context[id];
        if let Some(alias) = named.alias.filter(|alias| alias.refinement.is_some()) {
            let mut body = Body::new(context, named.environment);
            let local = body.new_local("", alias.ty);
            body.refinements(alias, local, named.tree.name.span);
            body.diagnostics.retain(|diagnostic| diagnostic.is_error());
            body.context.diagnostics.append(&mut body.diagnostics);
        }
    }
    for index in 0..context.fixtures.len() {
        let mut body = Body::new(context, context.fixtures[index].1);
        body.check = Some(CheckKind::Test);
        body.fixture(index, &mut Setup::default());
        body.context.diagnostics.append(&mut body.diagnostics);
    }
}

pub(super) fn assert_claim(value: Expr, negated: bool) -> Expr {
    let span = value.span;
    let condition = if negated { not(value, span) } else { value };
    node(ExprKind::Assert { condition: condition.into(), message: None }, TypeId::UNIT, span)
}

impl<'a> Body<'a, '_> {
    fn check_body(&mut self, kind: CheckKind, block: tree::Block<'a>) -> Expr {
        let negated = kind == CheckKind::Never;
        if !kind.is_claim() {
            (self.frame.what, self.frame.exit) = ("a check", Exit::Value(TypeId::UNIT));
            return self.block(block.statements, Some(TypeId::UNIT), block.span);
        }
        (self.frame.what, self.frame.exit) = ("a claim", Exit::Claim { negated });
        self.claim(block, negated)
    }

    /// Its steps share one scope, and none may skip the rest.
    fn scenario(&mut self, steps: &[tree::Step<'a>], span: Span) -> Expr {
        (self.frame.what, self.frame.exit) = ("a scenario", Exit::Forbidden);
        // A `never` above every `when` is about them all.
        let first_when = steps.iter().position(|step| step.kind == StepKind::When && step.block.is_some()).unwrap_or(0);
        let (early, given): (Vec<_>, Vec<_>) =
            steps[..first_when].iter().partition(|step| step.kind == StepKind::Never);
        let steps: &Vec<_> = &given.into_iter().chain(&steps[first_when..]).chain(early).copied().collect();
        let mut statements = Vec::new();
        for step in steps {
            let (Some(block), first) = (step.block, statements.len()) else { continue };
            match step.kind {
                StepKind::Never => statements.push(self.claim(block, true)),
                _ => self.statements(block.statements, &mut statements),
            }
            let may_assert = statements[first..].iter().any(|statement| self.may_assert(statement));
            if step.kind == StepKind::Then && !may_assert && !self.has_errors_since(0) {
                self.error("missing-body", block.span, "this `then` asserts nothing")
                    .help("add an `assert`, or leave out the braces to declare it unverified");
            }
        }
        self.refuse_early_never(steps);
        node(ExprKind::Block(statements), TypeId::UNIT, span)
    }

    /// A `never` is judged where it stands, so it says nothing of a `when` that no outcome follows.
    fn refuse_early_never(&mut self, steps: &[tree::Step]) {
        let last_of = |steps: &[tree::Step], kind| {
            steps.iter().rev().find(|step| step.kind == kind && step.block.is_some()).map(|step| step.span)
        };
        let judged = steps.iter().rposition(|step| step.kind.is_outcome()).map_or(0, |last| last + 1);
        if let (Some(never), Some(when)) = (last_of(steps, StepKind::Never), last_of(&steps[judged..], StepKind::When))
        {
            self.error("misplaced-step", never, "this `never` is judged before the `when` below it runs")
                .label(when, "nothing is judged after this")
                .help("move the `never` to the end");
        }
    }

    fn claim(&mut self, block: tree::Block<'a>, negated: bool) -> Expr {
        let mut value = self.block(block.statements, Some(TypeId::BOOL), block.span);
        let reported = self.diagnostics.len();
        self.coerce(&mut value, TypeId::BOOL);
        if let Some(mismatch) = self.diagnostics.get_mut(reported) {
            mismatch.help("a claim's body ends in the condition itself, with no `assert`");
        }
        if value.ty != TypeId::NEVER
            && let ExprKind::Block(statements) = &mut value.kind
            && let Some(last) = statements.last_mut()
        {
            *last = assert_claim(take(last), negated);
            value.ty = TypeId::UNIT;
        }
        value
    }

    /// Inlines the fixtures that `clauses` use, each once, and gives their variables.
    fn fixtures(&mut self, clauses: &[Clause<'a>], setup: &mut Setup<'a>) -> Vec<Variable<'a>> {
        let mut variables: Vec<Variable> = Vec::new();
        for clause in clauses {
            let Clause::Using(name) = *clause else { continue };
            let Some(index) = self.find_fixture(name) else { continue };
            let mut added = self.fixture(index, setup);
            let is_among = |all: &[Variable], one: &Variable| all.iter().any(|it| it.value.local == one.value.local);
            // A fixture may hide a variable of one that it uses, but not of one beside it.
            let strangers: Vec<_> = variables.iter().filter(|old| !is_among(&added, old)).map(|old| old.name).collect();
            added.retain(|new| !is_among(&variables, new));
            for new in &mut added {
                new.rival = strangers.iter().find(|old| old.text == new.name.text).map(|old| old.span).or(new.rival);
            }
            variables.extend(added);
        }
        variables
    }

    fn find_fixture(&mut self, name: Name) -> Option<usize> {
        let fixtures = &self.context[self.environment.module].fixtures;
        let found = fixtures.get(name.text).map(|entry| entry.meaning);
        if found.is_none() {
            let names: Vec<_> = fixtures.keys().copied().collect();
            self.error("unknown-fixture", name.span, format!("there is no fixture `{}`", name.text))
                .suggest(name.text, names);
            self.lacks_fixture = true;
        }
        found.inspect(|&index| self.context.mention(name.span, self.context.fixtures[index].0.name.span))
    }

    fn fixture(&mut self, index: usize, setup: &mut Setup<'a>) -> Vec<Variable<'a>> {
        let (fixture, environment) = self.context.fixtures[index];
        if let Some(inlined) = setup.inlined.get(&index) {
            return inlined.clone().unwrap_or_else(|| {
                self.context.report_cycle(fixture.name);
                Vec::new()
            });
        }
        if setup.depth == MAX_FIXTURE_DEPTH {
            self.error("too-deep", fixture.name.span, format!("more than {MAX_FIXTURE_DEPTH} fixtures are in a chain"));
            self.lacks_fixture = true;
            return Vec::new();
        }
        setup.inlined.insert(index, None);
        let outer = std::mem::replace(&mut self.environment, environment);
        setup.depth += 1;
        self.variables = self.fixtures(fixture.clauses, setup);
        setup.depth -= 1;
        self.frame.what = "a fixture";
        self.statements(fixture.body.statements, &mut setup.statements);
        self.environment = outer;
        let variables = std::mem::take(&mut self.variables);
        setup.inlined.insert(index, Some(variables.clone()));
        variables
    }
}
