//! An action does only what it declares, and what is computed once or run elsewhere touches no state.

use troth_syntax::Span;

use crate::declare::Context;
use crate::program::{Action, Expr, ExprKind, FunctionId, FunctionKind, Program, Seen, StateOp, Verb};

pub(super) fn enforce(context: &mut Context, program: &Program) {
    for id in program.function_ids() {
        let function = &program[id];
        for condition in &function.ensures {
            condition.holds.walk(&mut |expr| refuse_change(context, program, expr));
        }
        let what = match (&function.action, function.kind) {
            (Some(action), _) => {
                require_declared(context, program, id, action);
                continue;
            }
            (_, FunctionKind::Constant) => "a constant",
            (_, FunctionKind::Validator) if program.state.slots.iter().any(|slot| slot.validator == Some(id)) => {
                continue;
            }
            (_, FunctionKind::Validator) => "a type's refinement",
            _ if !function.bindings.is_empty() => "a function with an `impl`",
            _ => continue,
        };
        if program.uses_state(id) {
            context
                .error("misplaced-state", function.span, format!("{what} cannot use state"))
                .help("make it an `action`, or pass it the values that it needs");
        }
    }
}

/// An `ensures` that changed state would do so past any action's declared effects.
fn refuse_change(context: &mut Context, program: &Program, expr: &Expr) {
    let is_change = |op: StateOp| {
        op.verb().is_some_and(|verb| verb != Verb::Reads)
            || matches!(op, StateOp::Given(_) | StateOp::Mock(..) | StateOp::Become(_))
    };
    let makes_change = |id: FunctionId| {
        let mut declared = program[id].action.iter().flat_map(|action| &action.effects);
        declared.any(|(verb, _)| *verb != Verb::Reads) || program[id].state_ops().into_iter().any(is_change)
    };
    let changes = match expr.kind {
        ExprKind::State { op, .. } => is_change(op),
        ExprKind::Call { function, .. } | ExprKind::MatchedRule { decision: function, .. } => {
            program.reached_from([function]).into_iter().any(makes_change)
        }
        _ => false,
    };
    if changes {
        context
            .error("misplaced-state", expr.span, "an `ensures` may read state, but not change it")
            .help("make this call in a test or a claim");
    }
}

/// An `ensures` is about an action and no part of it, so it may read anything.
fn require_declared(context: &mut Context, program: &Program, id: FunctionId, action: &Action) {
    // Each function, and the place in the action from which it is reached.
    let (mut seen, mut sites) = (Seen::of([id]), vec![(id, None)]);
    while let Some(next) = seen.take() {
        let site: Option<Span> = sites.iter().find(|(function, _)| *function == next).and_then(|(_, site)| *site);
        let mut visit = |expr: &Expr| {
            let mut error = |code, message: String, help: String| {
                let reported = context.error(code, site.unwrap_or(expr.span), message).help(help);
                if site.is_some() && program[next].kind != FunctionKind::Integration {
                    reported.label(expr.span, "it happens here");
                }
            };
            let mut effects = Vec::new();
            match expr.kind {
                ExprKind::Call { function, .. } | ExprKind::MatchedRule { decision: function, .. } => {
                    seen.extend([function]);
                    sites.push((function, site.or(Some(expr.span))));
                    effects.extend(program[function].action.iter().flat_map(|inner| inner.effects.clone()));
                }
                ExprKind::State { op, .. } if is_for_checks(program, op) => {
                    let help = "`given`, `mock`, `caller Role`, `status`, `emitted` and `calls` belong in checks";
                    error("misplaced-state", "an action cannot do this".into(), help.into());
                }
                ExprKind::State { op, .. } => effects.extend(op.verb().zip(op.slot())),
                _ => {}
            }
            for (verb, slot) in effects.into_iter().filter(|effect| !action.effects.contains(effect)) {
                let clause = format!("{} {}", verb.word(), program[slot].name);
                error(
                    "undeclared-effect",
                    format!("`{}` does not declare `{clause}`", program[id].name),
                    format!("add `{clause}` before its body"),
                );
            }
        };
        let requires = program[next].requires.iter().map(|condition| &condition.holds);
        requires.chain(&program[next].body).for_each(|expr| expr.walk(&mut visit));
    }
}

fn is_for_checks(program: &Program, op: StateOp) -> bool {
    let reads_log = op.verb() == Some(Verb::Reads) && op.slot().is_some_and(|slot| !program[slot].is_store());
    reads_log || matches!(op, StateOp::Given(_) | StateOp::Mock(..) | StateOp::Become(_) | StateOp::Status(_))
}
