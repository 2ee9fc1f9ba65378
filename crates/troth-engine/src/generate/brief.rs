//! What an author is told: the hole, what its code must keep to, and what went wrong with its last try.

use std::fmt::Write;

use troth_ai::Chat;
use troth_evidence::Row;
use troth_runtime::show::type_name;
use troth_sema::program::{CheckKind, FunctionId, Hole, Language};
use troth_syntax::Span;

use crate::Project;
use crate::project::Slot;

const MOST_EXAMPLES: usize = 5;
const TROTH: &str = include_str!("troth.md");

fn conventions(language: Language) -> &'static str {
    match language {
        Language::Python => {
            "Annotate every type. Int is int, Decimal is decimal.Decimal, Float is float, Date is datetime.date, Instant \
             is datetime, Duration is timedelta, Uuid is UUID, Option[T] is `T | None`, a record is a dataclass, a plain \
             enum is an Enum, and an enum with values is a union of dataclasses. A Result is returned as one of your \
             own dataclasses `Ok(value)` and `Err(error)`."
        }
        Language::TypeScript => {
            "Export the function, and annotate every type. Int is number, or bigint if it may pass 2^53. Decimal is a \
             string of digits, Date and Instant are Date, Duration is a number of milliseconds, Option[T] is \
             `T | undefined`, a record is an interface, a plain enum is a union of string literals, and an enum with \
             values is a union of objects with a `kind`. A Result is `{ ok: true, value }` or `{ ok: false, error }`."
        }
        Language::Java => {
            "Use no package, make the method public and static, and nest other types in its class. Int is long, Decimal \
             is BigDecimal, Float is double, Date is LocalDate, Option is Optional, a record is a record, a plain enum \
             is an enum, and an enum with values is a sealed interface of records, as is a Result, with `Ok` and `Err`."
        }
        Language::CSharp => {
            "Use no namespace, write every `using`, make the method public and static, and nest other types in its class. \
             Int is long, Float is double, Date is DateOnly, Instant is DateTimeOffset, Duration is TimeSpan, Uuid is \
             Guid, Option[T] is `T?`, a record is a record, a plain enum is an enum, and an enum with values is an \
             abstract record with a subclass for each variant, as is a Result, with `Ok` and `Err`."
        }
        _ => {
            "Use `package fill`. Int is int64, Decimal is *big.Rat, Float is float64, Date and Instant are time.Time, \
             Option[T] is *T, a record is a struct with exported fields, and a plain enum is a string that holds the \
             variant's name. A Result is `(T, error)`, where the error's text is the variant's name."
        }
    }
}

pub(super) fn opening(project: &Project, slot: &Slot) -> Chat {
    let (Project { program, sources, .. }, hole) = (project, &slot.hole);
    let function = program.function_ids().find(|&id| program[id].span == hole.owner.1);
    let mut text = String::new();
    let mut section = |title: &str, parts: Vec<&str>| {
        if !parts.is_empty() {
            _ = write!(text, "{title}\n```\n{}\n```\n\n", parts.join("\n\n"));
        }
    };
    let all = |spans: &[Span]| spans.iter().map(|&span| sources.text(span)).collect();
    let doc = function.and_then(|id| program[id].doc.as_ref()).into_iter().flat_map(|doc| doc.lines());
    let own: String =
        doc.map(|line| format!("/// {line}\n")).chain([sources.text(hole.head.to(hole.body)).into()]).collect();
    section("The function, with its contract and the only effects that it may have:", vec![&own]);
    section("The declarations that those rest on:", all(&hole.contract));
    section("Others that it mentions:", all(&hole.helpers));
    section("Examples that must pass:", function.map(|id| examples(project, id)).unwrap_or_default());
    let system = match slot.language {
        None => {
            text += &task_in_troth(hole);
            let library = troth_library::sections().flat_map(|(_, all)| all).map(|declaration| declaration.name());
            let library: std::collections::BTreeSet<_> = library.collect();
            format!("{TROTH}\nThe library: {}", Vec::from_iter(library).join(" "))
        }
        Some(language) => {
            let (file, entry) = (slot.path.file_name().unwrap_or_default().display(), slot.entry());
            _ = write!(
                text,
                "Write all of `{file}`, which defines `{entry}` by exactly that name, with the same parameters in order."
            );
            text.extend(function.filter(|&id| program[id].action.is_some()).map(|id| context(project, id)));
            format!(
                "You implement a function of a Troth spec in {}. `@(\"...\")` says what the code there must do. In Troth \
                 `/` truncates, and `%` keeps the dividend's sign. Use only the standard library, and no files, network, \
                 clock or randomness. Define every type that you need, and write no tests. {} Reply with one code block and nothing else.",
                language.name(),
                conventions(language)
            )
        }
    };
    Chat { system, turns: vec![text], schema: None }
}

fn task_in_troth(hole: &Hole) -> String {
    let ty = if hole.ty.is_empty() { String::new() } else { format!(" Its type is `{}`.", hole.ty) };
    let scope = if hole.scope.is_empty() { "nothing".into() } else { format!("`{}`", hole.scope.join("`, `")) };
    format!("Write the code for the hole `@({:?})`.{ty} In scope: {scope}.", &*hole.prompt)
}

/// The first few tests that call the function themselves.
fn examples(project: &Project, function: FunctionId) -> Vec<&str> {
    let program = &project.program;
    let tests = program.checks.iter().filter(|check| matches!(check.kind, CheckKind::Test | CheckKind::Shadow));
    let calling = tests.filter(|test| test.function.is_some_and(|body| program.called_by(body).contains(&function)));
    calling.filter_map(|test| Some(project.sources.text(test.body?))).take(MOST_EXAMPLES).collect()
}

fn context(project: &Project, action: FunctionId) -> String {
    let name = |ty| type_name(&project.program, ty);
    let methods = crate::lane::methods(&project.program, action).into_iter().map(|method| {
        let parameters: Vec<_> = method.parameters.iter().map(|&ty| name(ty)).collect();
        let result = method.result.map(|returns| match returns {
            crate::lane::Returns::One(ty) => format!(" -> {}", name(ty)),
            crate::lane::Returns::Option(ty) => format!(" -> Option[{}]", name(ty)),
            crate::lane::Returns::List(ty) => format!(" -> List[{}]", name(ty)),
        });
        format!("\n  {}({}){}", method.name, parameters.join(", "), result.unwrap_or_default())
    });
    format!(
        " Before those it takes a context, its only way to have effects. Declare the methods that you use, as a Protocol, \
         an interface or in Go a struct of functions:{}\nIt is its own gatekeeper: `reject` with 401 when `allow` needs a \
         caller and there is none, 403 for another role, 400 for an argument outside its type or a broken `requires`, \
         and 409 for a move that a flow has no arrow for.",
        methods.collect::<String>()
    )
}

/// A check that did not pass, with its shrunk input and its trace. It names no file.
pub(super) fn critique(row: &Row, slot: &Slot) -> String {
    let mut text = format!("The {} check \"{}\" is {}:\n", row.kind.name(), row.name, row.status.name());
    text += row.message.as_deref().unwrap_or_default();
    if !row.input.is_empty() {
        _ = write!(text, "\nThe simplest input that fails:\n  {}", row.input.join("\n  "));
    }
    for place in &row.stack {
        let is_own = slot.path.as_os_str() == place.file.as_str();
        let line = if is_own { format!(", on line {} of your code", place.line) } else { String::new() };
        _ = write!(text, "\nin `{}`{line}", place.function);
    }
    text
}
