//! NanoLang's arrays, lists and maps are references, and Troth's are values. This finds where that would show.
//!
//! Each value has a bit for every piece of storage that it may hold. A change in place is made through one variable,
//! as a `var` argument if need be. Every other variable that may hold that storage has then missed it, and a later use
//! of one is refused.

use std::collections::BTreeSet;

use troth_syntax::Span;
use troth_syntax::tree::{Expr, ExprKind};

use super::Nano;
use crate::kit::{Head, Meaning, Parsed, Reader, SymbolId, Ty, Value, shared_change, unsupported};

/// The low bits are the parameters'.
const FIRST_LOCAL: u32 = 32;
const PARAMETERS: u128 = (1 << FIRST_LOCAL) - 1;
pub(super) const GLOBAL: u128 = 1 << 127;

/// What a function does that its signature does not say.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Effects {
    /// The parameters that it changes through another name, so that the caller's variable misses the change.
    spoils: u128,
    /// What its result may share.
    returns: u128,
    /// Those that it uses and that can change.
    globals: BTreeSet<SymbolId>,
    changes_global_storage: bool,
}

/// What is known within one item.
#[derive(Default)]
pub(super) struct Sharing<'a> {
    /// How many of the variables are the function's parameters.
    pub parameters: usize,
    /// Each variable that holds storage and has been read, with what it shared.
    pub reads: Vec<(usize, u128)>,
    /// How often a global that can change has been used, directly or by a call.
    pub global_uses: u32,
    /// What had been missed at each `break` and `continue`.
    jumps: Vec<Missed>,
    changes: Vec<Change<'a>>,
    allocated: u32,
}

type Missed = Vec<Option<Span>>;

#[derive(Clone)]
struct Change<'a> {
    shares: u128,
    /// The types of the storage that may have changed.
    kinds: Vec<Ty<'a>>,
    span: Span,
}

fn parameter_bit(index: usize) -> u128 {
    1 << index.min(FIRST_LOCAL as usize - 1)
}

fn may_equal(first: Ty, second: Ty) -> bool {
    first == Ty::UNKNOWN
        || second == Ty::UNKNOWN
        || first.head == second.head && first.arguments.iter().zip(second.arguments).all(|(a, b)| may_equal(*a, *b))
}

/// Whether these are different fields of one variable.
fn are_apart(first: &Expr, second: &Expr) -> bool {
    match (first.kind, second.kind) {
        (ExprKind::Field(a, one), ExprKind::Field(b, other)) => {
            matches!((a.kind, b.kind), (ExprKind::Name(a), ExprKind::Name(b)) if a == b && one.text != other.text)
        }
        _ => false,
    }
}

impl<'a> Reader<'a, Nano<'a>> {
    /// The types of the arrays, lists and maps in a value. A function may hold any.
    fn storage(&self, ty: Ty<'a>) -> Vec<Ty<'a>> {
        if ty.arguments.is_empty() && matches!(ty.head, Head::Built(_)) {
            return Vec::new();
        }
        let (mut found, mut waiting, mut seen) = (Vec::new(), vec![ty], Vec::new());
        while let Some(ty) = waiting.pop().map(|ty| self.base(ty)) {
            match ty.head {
                Head::Built("List" | "Map") => {
                    found.push(Ty { arguments: self.build.each(ty.arguments.iter().map(|it| self.base(*it))), ..ty })
                }
                Head::Function | Head::Unknown => return vec![Ty::UNKNOWN],
                Head::Declared(id) if !seen.contains(&id) => {
                    seen.push(id);
                    let parts =
                        self.cases(ty).iter().flat_map(|case| case.parts).chain(self.fields(ty).unwrap_or_default());
                    waiting.extend(parts.map(|part| part.1));
                }
                _ => {}
            }
            waiting.extend(ty.arguments);
        }
        found
    }

    pub(super) fn holds_storage(&self, ty: Ty<'a>) -> bool {
        !self.storage(ty).is_empty()
    }

    fn holds_any(&self, ty: Ty<'a>, kinds: &[Ty<'a>]) -> bool {
        self.storage(ty).into_iter().any(|own| kinds.iter().any(|&kind| may_equal(own, kind)))
    }

    fn is_touched(&self, value: &Value<'a>, change: &Change<'a>) -> bool {
        value.shares & change.shares != 0 && self.holds_any(value.ty, &change.kinds)
    }

    /// A value that is made from storage with these bits.
    pub(super) fn sharing(&self, value: Value<'a>, shares: u128) -> Value<'a> {
        Value { shares: if shares != 0 && self.holds_storage(value.ty) { shares } else { 0 }, ..value }
    }

    /// The bit of the parameter that is bound next.
    pub(super) fn parameter_storage(&mut self, ty: Ty<'a>) -> u128 {
        match self.state.result {
            None if self.holds_storage(ty) => parameter_bit(self.locals.len()),
            _ => self.new_storage(ty),
        }
    }

    /// Bits come round again in a very long function, which can only refuse more.
    pub(super) fn new_storage(&mut self, ty: Ty<'a>) -> u128 {
        if ty.head == Head::Function || !self.holds_storage(ty) {
            return 0;
        }
        self.state.sharing.allocated += 1;
        1 << (FIRST_LOCAL + self.state.sharing.allocated % (127 - FIRST_LOCAL))
    }

    fn learn(&mut self, fact: impl FnOnce(&mut Effects)) {
        let effects = self.state.effects.entry(self.current).or_default();
        let before = effects.clone();
        fact(effects);
        self.is_unsettled |= *effects != before;
    }

    pub(super) fn globals_of(&self, user: SymbolId) -> Vec<SymbolId> {
        self.state.effects.get(&user).map_or(Vec::new(), |effects| effects.globals.iter().copied().collect())
    }

    pub(super) fn note_returned(&mut self, value: Value) {
        if value.shares & (PARAMETERS | GLOBAL) != 0 {
            self.learn(|effects| effects.returns |= value.shares & (PARAMETERS | GLOBAL));
        }
    }

    /// A global, or a function that is not called.
    pub(super) fn global_value(&mut self, id: SymbolId, span: Span) -> Parsed<Value<'a>> {
        let value = self.value_of_symbol(id, span)?;
        match self.meaning(id) {
            Meaning::Function(signature) => {
                let effects = self.state.effects.get(&id).cloned().unwrap_or_default();
                if signature.changes.contains(&true) || effects.spoils != 0 || !effects.globals.is_empty() {
                    return Err(unsupported(
                        span,
                        "passing a function that changes an argument or uses a `mut` global",
                    ));
                }
                return Ok(Value { shares: effects.returns & GLOBAL, ..value });
            }
            Meaning::Variable(_) => {
                self.state.sharing.global_uses += 1;
                self.learn(|effects| _ = effects.globals.insert(id));
            }
            _ => {}
        }
        Ok(self.sharing(value, GLOBAL))
    }

    /// Values that are worked out in order, and then used together.
    pub(super) fn together<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Parsed<Vec<T>>,
        value: fn(&T) -> &Value<'a>,
    ) -> Parsed<Vec<T>> {
        let first = self.state.sharing.changes.len();
        let all = read(self)?;
        for change in &self.state.sharing.changes[first..] {
            let mut earlier = all.iter().map(value).filter(|value| value.span().end <= change.span.start);
            if let Some(value) = earlier.find(|value| self.is_touched(value, change)) {
                return Err(shared_change(&self.source().0[value.span().range()], value.span(), change.span));
            }
        }
        Ok(all)
    }

    /// A record, variant, tuple or array of these parts, or the result of a call that may be one.
    pub(super) fn composed(&mut self, whole: Value<'a>, parts: &[Value<'a>]) -> Value<'a> {
        let is_twice = |(index, part): (usize, &Value<'a>)| {
            let change = Change { shares: part.shares, kinds: self.storage(part.ty), span: part.span() };
            parts[..index].iter().any(|other| self.is_touched(other, &change) && !are_apart(&other.expr, &part.expr))
        };
        let sharing: u128 = parts.iter().fold(0, |all, part| all | part.shares);
        if sharing != 0 && parts.iter().enumerate().any(is_twice) {
            self.tangle(whole.ty);
        }
        self.sharing(whole, whole.shares | sharing)
    }

    /// A struct or tuple of this type may hold one array twice.
    fn tangle(&mut self, ty: Ty<'a>) {
        if matches!(ty.head, Head::Declared(_) | Head::Tuple) && !self.state.tangled.contains(&ty.head) {
            self.state.tangled.push(ty.head);
            self.is_unsettled = true;
        }
    }

    /// Every variable that may hold the storage misses the change, but the one that it is made `through`.
    fn spread(&mut self, change: Change<'a>, through: Option<usize>) {
        for index in (0..self.locals.len()).filter(|&index| Some(index) != through) {
            let local = self.locals[index];
            if local.shares & change.shares != 0 && self.holds_any(local.ty, &change.kinds) {
                self.locals[index].missed = Some(change.span);
                if index < self.state.sharing.parameters {
                    self.learn(|effects| effects.spoils |= parameter_bit(index));
                }
            }
        }
        self.state.sharing.changes.push(change);
    }

    /// The global that this is, or is a field of.
    fn global_root(&self, place: &Expr<'a>) -> Option<SymbolId> {
        self.root(place).filter(|_| self.root_local(place).is_none()).and_then(|root| self.owner(root)?)
    }

    fn change_in_place(&mut self, target: Value<'a>, change: Change<'a>, is_seen: bool) -> Parsed<()> {
        let (local, global) = (self.root_local(&target.expr), self.global_root(&target.expr));
        if target.shares & GLOBAL != 0 && (global.is_none() || !is_seen) {
            return Err(unsupported(change.span, "a change to a global's array through another name"));
        }
        if let ExprKind::Field(..) = target.expr.kind {
            let root = match (local, global.map(|id| self.meaning(id))) {
                (Some(local), _) => self.locals[local].ty,
                (_, Some(Meaning::Variable(ty))) => ty,
                _ => Ty::UNIT,
            };
            let owners = [root].into_iter().chain(self.fields(root).unwrap_or_default().iter().map(|part| part.1));
            if owners.chain(root.arguments.iter().copied()).any(|ty| self.state.tangled.contains(&ty.head)) {
                return Err(unsupported(change.span, "a change in a struct that may hold one array in two fields"));
            }
        }
        if let Some(id) = global {
            self.mark_changed(self.symbol(id).name.span);
            self.learn(|effects| effects.changes_global_storage = true);
        }
        self.spread(change, local.filter(|_| is_seen));
        Ok(())
    }

    /// `value` is now held by `place` too.
    pub(super) fn store(&mut self, place: &Expr<'a>, value: Value<'a>, span: Span) {
        if let Some(local) = self.root_local(place) {
            // As in `set p.items (array_push p.items 1)`.
            let is_put_back = self.source().0[value.span().range()].contains(&self.source().0[place.span.range()]);
            if matches!(place.kind, ExprKind::Field(..))
                && self.locals[local].shares & value.shares != 0
                && !is_put_back
            {
                self.tangle(self.locals[local].ty);
            }
            self.locals[local].shares |= value.shares;
        } else if self.global_root(place).is_some() {
            // Any function may change it from now on.
            self.spread(Change { shares: value.shares & !GLOBAL, kinds: self.storage(value.ty), span }, None);
        }
    }

    /// Accounts for a call that changes one of its arguments. A built-in changes only the outermost array.
    pub(super) fn change_argument(
        &mut self,
        arguments: &[Value<'a>],
        index: usize,
        effects: Option<&Effects>,
        span: Span,
    ) -> Parsed<()> {
        let (target, mut kinds) = (arguments[index], self.storage(arguments[index].ty));
        let items: Vec<_> = kinds.iter().flat_map(|kind| kind.arguments).flat_map(|item| self.storage(*item)).collect();
        kinds.truncate(if effects.is_some() { usize::MAX } else { 1 });
        let change = Change { shares: target.shares, kinds, span };
        let others = || arguments.iter().enumerate().filter(|(other, _)| *other != index).map(|(_, other)| *other);
        if let Some(other) =
            others().find(|other| self.is_touched(other, &change) && !are_apart(&other.expr, &target.expr))
        {
            return Err(shared_change(&self.source().0[other.span().range()], other.span(), span));
        }
        self.change_in_place(target, change, effects.is_none_or(|effects| effects.spoils & parameter_bit(index) == 0))?;
        for other in others().filter(|other| other.shares != 0) {
            if self.holds_any(other.ty, &items) {
                self.store(&target.expr, other, span);
            }
        }
        Ok(())
    }

    /// What a built-in gives is new, though its items may not be.
    pub(super) fn derived(&self, result: Value<'a>, arguments: &[Value<'a>]) -> Value<'a> {
        let shares = arguments.iter().fold(0, |all, argument| all | argument.shares);
        let is_flat = result.ty.is("List") && !self.holds_storage(result.ty.argument(0));
        self.sharing(result, if is_flat { 0 } else { shares })
    }

    pub(super) fn call_function(&mut self, id: SymbolId, arguments: &[Value<'a>], span: Span) -> Parsed<Value<'a>> {
        let Meaning::Function(signature) = self.meaning(id) else {
            let callee = self.global_value(id, span)?;
            return Ok(self.call_value(callee, arguments, span));
        };
        let effects = (!self.is_helper(id)).then(|| self.state.effects.get(&id).cloned().unwrap_or_default());
        let globals = self.hidden_parameters(id, span);
        let hidden: Vec<_> = globals.iter().map(|(name, _)| self.build.name(name.text, span)).collect();
        let result = self.call_with(id, arguments, &hidden, span)?;
        for index in 0..arguments.len() {
            if signature.changes[index] || effects.as_ref().is_some_and(|it| it.spoils & parameter_bit(index) != 0) {
                self.change_argument(arguments, index, effects.as_ref(), span)?;
            }
        }
        let Some(effects) = effects else {
            let takes_out = matches!(signature.result.head, Head::Parameter(_));
            return Ok(if takes_out {
                self.composed(result, &arguments[..1])
            } else {
                self.derived(result, arguments)
            });
        };
        if !effects.globals.is_empty() {
            self.state.sharing.global_uses += 1;
            self.learn(|own| {
                own.globals.extend(&effects.globals);
                own.changes_global_storage |= effects.changes_global_storage;
            });
        }
        if effects.changes_global_storage {
            let change =
                Change { shares: GLOBAL, kinds: globals.iter().flat_map(|(_, ty)| self.storage(*ty)).collect(), span };
            if let Some(argument) = arguments.iter().find(|argument| self.is_touched(argument, &change)) {
                return Err(shared_change(&self.source().0[argument.span().range()], argument.span(), span));
            }
            self.spread(change, None);
        }
        let is_returned = |(index, _): &(usize, _)| effects.returns & parameter_bit(*index) != 0;
        let returned: Vec<_> = arguments.iter().copied().enumerate().filter(is_returned).map(|(_, it)| it).collect();
        Ok(self.composed(Value { shares: effects.returns & GLOBAL, ..result }, &returned))
    }

    pub(super) fn call_value(&mut self, callee: Value<'a>, arguments: &[Value<'a>], span: Span) -> Value<'a> {
        let result = self.apply(callee, arguments, span);
        self.composed(Value { shares: callee.shares, ..result }, arguments)
    }

    fn missed(&self) -> Missed {
        self.locals.iter().map(|local| local.missed).collect()
    }

    fn miss_too(&mut self, missed: Missed) {
        self.locals.iter_mut().zip(missed).for_each(|(local, missed)| local.missed = local.missed.or(missed));
    }

    /// Code that may not run, so that a `set` in it does not make up for a change that was missed before.
    pub(super) fn perhaps<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let (before, read) = (self.missed(), read(self)?);
        self.miss_too(before);
        Ok(read)
    }

    pub(super) fn note_jump(&mut self) {
        let missed = self.missed();
        self.state.sharing.jumps.push(missed);
    }

    /// Which variables may share with each other or with a global, and which have missed a change.
    fn relations(&self) -> Vec<bool> {
        let holders = || self.locals.iter().map(|local| local.shares).filter(|&shares| shares != 0);
        let pairs = holders().flat_map(|one| holders().chain([GLOBAL]).map(move |other| one & other != 0));
        pairs.chain(self.locals.iter().map(|local| local.missed.is_some())).collect()
    }

    /// Reads a loop again for as long as its next turn would start from other facts than its last.
    pub(super) fn repeatedly<T>(&mut self, read: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let facts = |reader: &Self| reader.locals.iter().map(|local| (local.shares, local.missed)).collect::<Vec<_>>();
        let (start, before, returned) = (self.at, facts(self), self.state.returned.len());
        let turn = |reader: &mut Self| {
            let outer = std::mem::take(&mut reader.state.sharing.jumps);
            let read = read(reader);
            std::mem::replace(&mut reader.state.sharing.jumps, outer)
                .into_iter()
                .for_each(|jump| reader.miss_too(jump));
            read
        };
        let first = turn(self)?;
        if facts(self) == before {
            return Ok(first);
        }
        loop {
            let before = self.relations();
            self.at = start;
            self.state.returned.truncate(returned);
            let last = turn(self)?;
            if self.relations() == before {
                return Ok(last);
            }
        }
    }
}
