//! Finds what a language cannot say with Troth's meaning.

use rustc_hash::{FxHashMap, FxHashSet};
use troth_library::Native;
use troth_sema::program::{EnumKind, Expr, ExprKind, FunctionId, FunctionKind, Literal, Program, Type, TypeId};

use crate::dialect::{Dialect, Key};
use crate::regex;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Item {
    Function(FunctionId),
    Type(TypeId),
    /// A type, as all or part of a key.
    Key(TypeId),
}

pub struct Obstacles<'p> {
    program: &'p Program,
    dialect: &'p Dialect,
    /// For each item, what it needs or what is wrong with it.
    known: FxHashMap<Item, Result<Vec<Item>, String>>,
    clear: FxHashSet<Item>,
}

impl<'p> Obstacles<'p> {
    pub fn new(program: &'p Program, dialect: &'p Dialect) -> Self {
        Obstacles { program, dialect, known: FxHashMap::default(), clear: FxHashSet::default() }
    }

    pub fn of_function(&mut self, function: FunctionId) -> Option<String> {
        self.search(Item::Function(function))
    }

    pub fn of_type(&mut self, ty: TypeId) -> Option<String> {
        self.search(Item::Type(ty))
    }

    fn search(&mut self, first: Item) -> Option<String> {
        let (mut pending, mut seen) = (vec![first], FxHashSet::default());
        while let Some(item) = pending.pop() {
            if self.clear.contains(&item) || !seen.insert(item) {
                continue;
            }
            if !self.known.contains_key(&item) {
                self.known.insert(item, self.needs(item));
            }
            match &self.known[&item] {
                Ok(needed) => pending.extend(needed),
                Err(reason) => return Some(reason.clone()),
            }
        }
        self.clear.extend(seen);
        None
    }

    fn needs(&self, item: Item) -> Result<Vec<Item>, String> {
        match item {
            Item::Function(function) => self.needs_of_function(function),
            Item::Type(id) if self.program.secret(id).is_some() => Err("a `Secret` is not emitted".into()),
            Item::Type(id) => {
                let ty = &self.program[id];
                let key = if let &(Type::Set(key) | Type::Map(key, _)) = ty { Some(Item::Key(key)) } else { None };
                let parts = match ty {
                    Type::Function { parameters, result } => [&parameters[..], &[*result]].concat(),
                    _ => ty.contents(),
                };
                Ok(parts.into_iter().map(Item::Type).chain(key).chain(ty.validators().map(Item::Function)).collect())
            }
            Item::Key(id) => {
                let lacks = |key| !self.dialect.keys.contains(&key);
                let name = match &self.program[id] {
                    Type::Float => "a Float",
                    Type::Bytes if lacks(Key::Bytes) => "Bytes",
                    Type::List(_) | Type::Set(_) | Type::Map(..) if lacks(Key::Collection) => "a list, set or map",
                    Type::Enum(option) if option.kind == EnumKind::Option && lacks(Key::Option) => "an Option",
                    ty => return Ok(ty.contents().into_iter().map(Item::Key).collect()),
                };
                Err(format!("a set's item or a map's key cannot hold {name} there"))
            }
        }
    }

    fn needs_of_function(&self, id: FunctionId) -> Result<Vec<Item>, String> {
        let function = &self.program[id];
        if function.is_question() {
            return Err("it asks a language model, which emitted code cannot do".into());
        }
        if function.kind == FunctionKind::Hole {
            return Err("it needs a hole that is not filled in Troth; run `troth generate`".into());
        }
        if function.body.is_none() {
            return Err(format!("it needs `{}`, which has no body", function.name));
        }
        if function.action.is_some() || !function.state_ops().is_empty() {
            return Err(format!("`{}` uses state, which is not emitted", function.name));
        }
        let types = function.locals.iter().map(|local| local.ty).chain([function.result]);
        let mut needed: FxHashSet<Item> = types.map(Item::Type).collect();
        let mut problem = None;
        function.walk(&mut |expr| {
            needed.insert(Item::Type(expr.ty));
            match &expr.kind {
                ExprKind::Call { function, .. } | ExprKind::MatchedRule { decision: function, .. } => {
                    needed.insert(Item::Function(*function));
                }
                ExprKind::Native { native: Native::Matches, arguments } => {
                    let found = match written_text(self.program, &arguments[1]) {
                        Some(pattern) => regex::translate(&pattern, &self.dialect.regex).err(),
                        None => Some("no literal or constant as its text".into()),
                    };
                    problem = problem.take().or(found);
                }
                _ => {}
            }
        });
        match problem {
            Some(problem) => Err(format!("a regular expression in `{}` has {problem}", function.name)),
            None => Ok(needed.into_iter().collect()),
        }
    }
}

/// The text of a literal, or of a constant that is one.
pub fn written_text(program: &Program, expr: &Expr) -> Option<String> {
    match &expr.kind {
        ExprKind::Literal(Literal::String(text)) => Some(text.to_string()),
        ExprKind::Interpolate(parts) => parts.iter().map(|part| written_text(program, part)).collect(),
        ExprKind::Call { function, .. } if program[*function].kind == FunctionKind::Constant => {
            written_text(program, program[*function].body.as_ref()?)
        }
        _ => None,
    }
}
