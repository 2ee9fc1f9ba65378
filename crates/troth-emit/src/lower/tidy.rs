//! Removes the variables that nothing reads, which Go refuses and other compilers warn of.

use crate::code::{self, Block, Expr, Function, Kind, Statement, Variable, VariableId};

pub(super) fn tidy(function: &mut Function) {
    loop {
        let mut read = vec![false; function.variables.len()];
        code::each_statement(&function.body, &mut |statement| {
            let counted = statement.parts().0.into_iter().filter(|_| !matches!(statement, Statement::Known(_)));
            counted.for_each(|expr| each_read(expr, &mut |id| read[id] = true));
        });
        let is_settled = function.variables.iter().zip(&read).all(|(variable, read)| variable.is_read == *read);
        function.variables.iter_mut().zip(read).for_each(|(variable, read)| variable.is_read = read);
        function.body = pruned(std::mem::take(&mut function.body), &function.variables);
        if is_settled {
            break;
        }
    }
    function.body.pop_if(|last| matches!(last, Statement::Return(None)));
    free_names(function);
}

/// A variable that is gone keeps no name from the others.
fn free_names(function: &mut Function) {
    let mut kept = function.parameters.clone();
    code::each_statement(&function.body, &mut |statement| match statement {
        Statement::For(item, ..) | Statement::Count { item, .. } => kept.push(*item),
        Statement::Closure { parameters, .. } => kept.extend(parameters),
        _ => {}
    });
    code::walk(&function.body, &mut |expr| {
        if let Kind::Lambda(parameters, _) = &expr.kind {
            kept.extend(parameters);
        }
    });
    let gone =
        function.variables.iter_mut().enumerate().filter(|(id, variable)| !variable.is_read && !kept.contains(id));
    gone.for_each(|(_, variable)| variable.name.clear());
}

fn each_read(expr: &Expr, visit: &mut dyn FnMut(VariableId)) {
    expr.walk(&mut |part| {
        if let Kind::Variable(id) | Kind::Changed(id) = part.kind {
            visit(id);
        }
    });
}

fn pruned(block: Block, variables: &[Variable]) -> Block {
    let mut out = Block::new();
    let prune = |block| pruned(block, variables);
    for statement in block {
        match statement {
            Statement::Let(id, value) if !variables[id].is_read => {
                value.into_iter().for_each(|value| value.discard(&mut out))
            }
            Statement::Assign(id, value) if !variables[id].is_read => value.discard(&mut out),
            Statement::Assign(id, Expr { kind: Kind::Variable(same), .. }) if id == same => {}
            Statement::Closure { name, .. } if !variables[name].is_read => {}
            Statement::Known(fact) => {
                let mut matters = true;
                each_read(&fact, &mut |id| matters &= variables[id].is_read);
                out.extend(matters.then_some(Statement::Known(fact)));
            }
            Statement::If(condition, then, otherwise) => {
                Statement::branch(condition, prune(then), prune(otherwise), &mut out)
            }
            Statement::While(condition, body) => out.push(Statement::While(condition, prune(body))),
            Statement::For(item, list, body) => out.push(Statement::For(item, list, prune(body))),
            Statement::Count { item, low, high, inclusive, body } => {
                out.push(Statement::Count { item, low, high, inclusive, body: prune(body) });
            }
            Statement::Closure { name, parameters, mut captures, body } => {
                captures.retain(|&id| variables[id].is_read);
                out.push(Statement::Closure { name, parameters, captures, body: prune(body) });
            }
            other => out.push(other),
        }
    }
    out
}
