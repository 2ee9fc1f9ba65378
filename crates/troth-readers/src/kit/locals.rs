//! Variables, and which of them have to be `var`.

use troth_syntax::tree::{Expr, ExprKind, Name, Statement};
use troth_syntax::{Diagnostic, Span};

use super::{Format, Head, Meaning, Parsed, Reader, Ty, Value, unsupported, with_help};

#[derive(Clone, Copy)]
pub struct Local<'a> {
    pub written: &'a str,
    /// In Troth.
    pub name: Name<'a>,
    pub ty: Ty<'a>,
    /// It is declared so that it can change.
    pub is_variable: bool,
    /// Where there is no such variable, but one for each of its fields.
    pub parts: Option<&'a [Local<'a>]>,
    /// See [`Value::shares`].
    pub shares: u128,
    /// A change through another name that this variable does not reflect.
    pub missed: Option<Span>,
}

/// For a variable that is used after a change that, in the original, it would see.
pub fn shared_change(name: &str, used: Span, change: Span) -> Diagnostic {
    let mut error = unsupported(used, format_args!("a use of `{name}` after a change to storage that it shares"));
    error.label(change, "changed here, through another name");
    with_help(error, "arrays, lists and maps are values in Troth; change a copy, or use only one name after the change")
}

impl<'a, F: Format<'a>> Reader<'a, F> {
    pub fn local(&self, written: &str) -> Option<Local<'a>> {
        self.locals.iter().rev().find(|local| local.written == written).copied()
    }

    pub fn bind(&mut self, name: Name<'a>, ty: Ty<'a>) -> &mut Local<'a> {
        let is_function = self.base(ty).head == Head::Function;
        let hides = match self.owner(name.text) {
            Some(Some(id)) if matches!(self.meaning(id), Meaning::Variable(_)) => true,
            _ => is_function && (self.find_helper(name.text).is_some() || !self.signatures(name.text).is_empty()),
        };
        let text = if hides || !super::is_identifier(name.text) { self.unused(name.text) } else { name.text };
        self.bind_as(name, text, ty)
    }

    /// In Troth's `ensures`, `result` is taken.
    pub fn bind_parameter(&mut self, name: Name<'a>, ty: Ty<'a>) -> &mut Local<'a> {
        if name.text != "result" {
            return self.bind(name, ty);
        }
        let text = self.unused(name.text);
        self.bind_as(name, text, ty)
    }

    pub fn bind_as(&mut self, name: Name<'a>, text: &'a str, ty: Ty<'a>) -> &mut Local<'a> {
        let (written, name) = (name.text, Name { text, ..name });
        self.locals.push_mut(Local { written, name, ty, is_variable: false, parts: None, shares: 0, missed: None })
    }

    pub fn scoped<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let count = self.locals.len();
        let read = self.nested(rule);
        self.locals.truncate(count);
        read
    }

    /// The variable whose name was just taken. If it has parts, the field that follows is taken too.
    pub fn read(&mut self, mut local: Local<'a>, span: Span) -> Parsed<Value<'a>> {
        if let Some(parts) = local.parts {
            let whole = || unsupported(span, format_args!("a use of `{}` other than for a field", local.written));
            let field = self.after(".", Self::word)?.ok_or_else(whole)?;
            let part = parts.iter().find(|part| part.written == field.text).ok_or_else(|| self.unknown(field))?;
            local = *self.locals.iter().rev().find(|other| other.name.text == part.name.text).unwrap_or(part);
        }
        if let Some(change) = local.missed {
            return Err(shared_change(local.written, span, change));
        }
        Ok(Value { shares: local.shares, ..Value::new(self.build.name(local.name.text, self.since(span)), local.ty) })
    }

    /// Whether an earlier round saw a change to the variable that is declared here.
    pub fn is_changed(&self, declared: Span) -> bool {
        self.changed.contains(&declared)
    }

    pub fn mark_changed(&mut self, declared: Span) {
        self.is_unsettled |= self.changed.insert(declared);
    }

    /// The variable that this is, or is a field of.
    pub fn root(&self, mut place: &Expr<'a>) -> Option<&'a str> {
        while let ExprKind::Field(owner, _) = place.kind {
            place = owner;
        }
        if let ExprKind::Name(root) = place.kind { Some(root) } else { None }
    }

    pub fn root_local(&self, place: &Expr<'a>) -> Option<usize> {
        let root = self.root(place)?;
        self.locals.iter().rposition(|local| local.name.text == root && local.parts.is_none())
    }

    /// Sees to it that `place` can change. False if it is no place.
    pub fn change(&mut self, place: &Expr<'a>) -> bool {
        let Some(local) = self.root_local(place).map(|index| self.locals[index]) else {
            let symbol = self.root(place).and_then(|root| self.owner(root)?);
            return symbol.is_some_and(|id| matches!(self.meaning(id), Meaning::Variable(_)));
        };
        if !local.is_variable {
            self.mark_changed(local.name.span);
        }
        true
    }

    /// `var x = x` for each variable from `first` on that changes, but was bound where it cannot.
    pub fn copies(&self, first: usize) -> Vec<Statement<'a>> {
        let changed = self.locals[first..].iter().filter(|local| !local.is_variable && local.parts.is_none());
        let copy = |Local { name, .. }: &Local<'a>| {
            self.build.binding(true, *name, None, self.build.name(name.text, name.span))
        };
        changed.filter(|local| self.is_changed(local.name.span)).map(copy).collect()
    }

    /// Reads a body in the scope of the variables that `head` binds.
    pub fn under<T>(
        &mut self,
        head: impl FnOnce(&mut Self) -> Parsed<T>,
        body: impl FnOnce(&mut Self) -> Parsed<Value<'a>>,
    ) -> Parsed<(T, Value<'a>)> {
        self.scoped(|reader| {
            let first = reader.locals.len();
            let (head, copies) = (head(reader)?, reader.copies(first));
            let body = body(reader)?;
            Ok((head, Value { expr: reader.build.preceded(&copies, body.expr), ..body }))
        })
    }
}
