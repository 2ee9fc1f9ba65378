//! What to say of the name under the pointer.

use troth_runtime::show::type_name;
use troth_sema::program::{Expr, ExprKind, Function};
use troth_syntax::Span;

use crate::analysis::Analysis;

/// Of a declaration that goes on over several.
const MOST_LINES: usize = 12;

impl Analysis {
    /// As Markdown.
    pub fn describe(&self, word: Span) -> Option<String> {
        let definition = self.definition(word);
        let uses = self.uses(definition);
        let (before, after) = self.sources[definition.file].text.split_at(definition.start as usize);
        let (above, start) = before.rsplit_once('\n').unwrap_or(("", before));
        let is_item = start.starts_with(char::is_lowercase)
            && start.split(' ').count() <= 3
            && start.chars().all(|it| it.is_lowercase() || it == ' ');
        let typed = self.type_of(uses.first().copied().unwrap_or(word), definition);
        if uses.is_empty() && typed.is_none() && !is_item {
            return None;
        }
        let code = match typed {
            Some(ty) => format!("{}: {ty}", self.sources.text(word)),
            None => declaration(&format!("{start}{}", after.lines().take(MOST_LINES).collect::<Vec<_>>().join("\n"))),
        };
        let documentation = above.lines().rev().map_while(|line| line.trim().strip_prefix("///"));
        let has_own_line = is_item || start.trim().is_empty();
        let documentation: Vec<_> = documentation.filter(|_| has_own_line).map(str::trim).collect();
        let fence = "`".repeat(3 + code.matches('`').count());
        Some(format!(
            "{fence}troth\n{code}\n{fence}\n{}",
            documentation.into_iter().rev().collect::<Vec<_>>().join("\n")
        ))
    }

    /// That of a variable or field, from one of its uses.
    fn type_of(&self, used: Span, definition: Span) -> Option<String> {
        let program = &self.project.as_ref()?.program;
        let is_in_function =
            |function: &&Function| function.span.file == used.file && function.span.start <= used.start;
        let function = program.functions.iter().filter(is_in_function).max_by_key(|function| function.span.start)?;
        let mut found = None;
        function.walk(&mut |expr: &Expr| match expr.kind {
            ExprKind::Local(local) if expr.span == used && function.local(local).name == self.sources.text(used) => {
                found = Some(expr.ty)
            }
            ExprKind::Field { .. } if expr.span.end == used.end && used != definition => {
                found = found.or(Some(expr.ty))
            }
            _ => {}
        });
        found.map(|ty| type_name(program, ty))
    }
}

/// The start of `text`: a function's head, or a type whole, or else one line.
fn declaration(text: &str) -> String {
    let is_function =
        ["fn ", "decision ", "action "].iter().any(|word| text.trim_start_matches("pub ").starts_with(word));
    let mut lines = text.lines();
    let first = lines.next().unwrap_or_default();
    let is_open = !first.starts_with(' ') && (is_function && !first.contains('{') || first.ends_with(['{', '(']));
    let rest = lines.take_while(|line| is_open && line.starts_with([' ', ')', '}']));
    let whole = [first.trim_start()].into_iter().chain(rest).collect::<Vec<_>>().join("\n");
    if is_function { whole.split(" {").next().unwrap_or_default().into() } else { whole }
}
