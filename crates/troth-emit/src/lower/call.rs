//! Calls of written functions.

use troth_library::{text, time};
use troth_sema::program::{self as sema, ExprKind, FunctionId, FunctionKind, Literal};

use super::place::Place;
use super::{Flavor, Lowerer, Origin, shared};
use crate::code::{Callee, Expr, Kind, Type};

impl<'p> Lowerer<'p> {
    pub(super) fn call(&mut self, id: FunctionId, arguments: &'p [sema::Expr], ty: Type) -> Option<Expr> {
        let function = &self.program()[id];
        if let Some((reader, text)) = spelt_out(function, arguments) {
            return Some(self.helper(reader, ty, [Expr::text(text)]));
        }
        let callee = match (self.frame.origin, function.kind, self.frame.flavor) {
            (Origin::Shared, FunctionKind::Function, _) => self.support(&shared()[id].name),
            (_, FunctionKind::Function | FunctionKind::Decision, Flavor::InContract) => {
                Callee::Own(self.instance(id, Flavor::InContract))
            }
            _ => Callee::Own(self.instance(id, Flavor::Checked)),
        };
        if function.parameters.iter().any(|parameter| parameter.mutable) {
            return self.changing_call(function, callee, arguments, ty);
        }
        if matches!(callee, Callee::Own(index) if self.unit.functions[index].is_constant) {
            return Some(Kind::Reference(callee).of(ty));
        }
        let keeps_closures = self.unit.holds_function(&ty);
        let arguments = self.in_order(arguments.iter().enumerate(), |this, (place, argument)| {
            if matches!(argument.kind, ExprKind::Lambda { .. }) {
                return Some(this.lambda(argument, keeps_closures || place + 1 < arguments.len()));
            }
            let value = this.borrowed(argument)?;
            Some(if keeps_closures || this.unit.holds(&ty, |part| *part == value.ty) {
                this.kept(value)
            } else {
                value
            })
        })?;
        Some(Kind::Call(callee, arguments).of(ty))
    }

    /// The callee takes over each `var` argument, and gives back its last value.
    fn changing_call(
        &mut self,
        function: &sema::Function,
        callee: Callee,
        arguments: &'p [sema::Expr],
        ty: Type,
    ) -> Option<Expr> {
        let (changed, plain): (Vec<_>, Vec<_>) =
            arguments.iter().enumerate().partition(|(index, _)| function.parameters[*index].mutable);
        let places: Vec<_> = changed.iter().map(|(_, place)| self.place(place)).collect::<Option<_>>()?;
        let mut given = self.in_order(plain, |this, (_, argument)| this.value(argument))?;
        for ((index, _), place) in changed.iter().zip(&places) {
            let value = self.fetch(place);
            given.insert(*index, if matches!(place, Place::Variable(_)) { value } else { self.unshared(value) });
        }
        let Callee::Own(index) = callee else { unreachable!("no support function has a `var` parameter") };
        let call = Kind::Call(callee, given).of(self.unit.functions[index].result.clone());
        let mut outcome = match self.outcome_types(function).len() {
            1 if call.ty == Type::Unit => return Some(call),
            1 if matches!(places[0], Place::Variable(_)) => vec![call],
            1 => vec![self.hold("outcome", call)],
            _ => {
                let whole = self.hold("outcome", call);
                self.all_parts(&whole, 0)
            }
        };
        let result = if ty == Type::Unit { Expr::UNIT } else { outcome.remove(0) };
        places.iter().zip(outcome).for_each(|(place, value)| self.store(place, value));
        Some(result)
    }
}

/// For `date("2027-01-31")` and its like: the support function that reads the text, and its usual spelling.
fn spelt_out(function: &sema::Function, arguments: &[sema::Expr]) -> Option<(&'static str, String)> {
    let ([sema::Expr { kind: ExprKind::Literal(Literal::String(written)), .. }], FunctionKind::Library) =
        (arguments, function.kind)
    else {
        return None;
    };
    match function.name.as_str() {
        "date" => Some(("date_of", time::show_date(time::parse_date(written)?))),
        "uuid" => Some(("uuid_of", text::parse_uuid(written)?.into())),
        "instant" => {
            let count = time::parse_plain_instant(written).filter(|count| count % 1_000_000 == 0)?;
            Some(("instant_of", time::show_instant(count)))
        }
        _ => None,
    }
}
