//! From the typed program to [`code`](crate::code).
//!
//! Troth's collections are values, and a target's are references. So a collection never changes, except through a
//! variable that [owns](crate::code::Variable::is_owner) it: that takes a copy of what it is given, and gives out copies.
//!
//! What lowers an expression adds statements to the current block, and gives `None` if they never run to their end.

mod builder;
mod call;
mod closure;
mod control;
mod derived;
mod expr;
mod function;
mod native;
mod operator;
mod pattern;
mod place;
mod tidy;
mod types;

use std::collections::VecDeque;
use std::path::Path;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use troth_sema::program::{self as sema, FunctionId, FunctionKind, Program, TypeId};
use troth_sema::{Compilation, compile};
use troth_syntax::Sources;

pub use types::declared_in;

use crate::Request;
use crate::code::{Block, Callee, Expr, Form, Function, Type, Unit, Variable};
use crate::dialect::Dialect;
use crate::names::Globals;
use derived::Derived;

static SHARED: LazyLock<Compilation> = LazyLock::new(|| {
    compile(&["shared.troth".into()], Path::new(""), &mut |_| Ok(include_str!("../../support/shared.troth").into()))
});

pub struct Lowered {
    /// Its first functions are the roots, in order.
    pub unit: Unit,
    pub members: FxHashMap<TypeId, Vec<String>>,
}

/// Which program an id belongs to.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
enum Origin {
    #[default]
    Model,
    Shared,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
enum Flavor {
    #[default]
    Checked,
    /// Called from an `ensures`, so it checks no `ensures` itself.
    InContract,
    /// A decision that gives the name of the rule that matches.
    RuleName,
}

/// What a function of the unit is made from.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Source {
    Written(Origin, FunctionId, Flavor),
    Derived(Derived, Type),
}

struct Lowerer<'p> {
    request: &'p Request<'p>,
    dialect: &'p Dialect,
    globals: Globals,
    unit: Unit,
    types: FxHashMap<(Origin, TypeId), Type>,
    /// The types that are known by their form and parts alone.
    anonymous: FxHashMap<(Form, Vec<Type>), Type>,
    /// For each record or variant that has one, its validator.
    validators: FxHashMap<(Type, usize), FunctionId>,
    /// What each validator builds.
    validated: FxHashMap<FunctionId, (Type, usize)>,
    instances: FxHashMap<Source, usize>,
    pending: VecDeque<(usize, Source)>,
    frame: Frame,
}

/// The function being lowered.
#[derive(Default)]
struct Frame {
    origin: Origin,
    function: Option<FunctionId>,
    flavor: Flavor,
    changes: place::Changes,
    /// What stands for each of the typed program's locals.
    locals: FxHashMap<sema::LocalId, Expr>,
    variables: Vec<Variable>,
    scope: Vec<usize>,
    out: Block,
}

pub fn unit(request: &Request, dialect: &Dialect, globals: Globals, types: &[TypeId], roots: &[FunctionId]) -> Lowered {
    let mut lowerer = Lowerer {
        request,
        dialect,
        globals,
        unit: Unit::default(),
        types: FxHashMap::default(),
        anonymous: FxHashMap::default(),
        validators: FxHashMap::default(),
        validated: FxHashMap::default(),
        instances: FxHashMap::default(),
        pending: VecDeque::new(),
        frame: Frame::default(),
    };
    lowerer.all_types(types);
    let program = request.program;
    let helpers = &request.index.helpers;
    for &root in roots {
        let is_public =
            program[root].public || program[root].kind == FunctionKind::Decision || !helpers.contains(&root);
        lowerer.add_written(root, Flavor::Checked, is_public);
    }
    for validator in types.iter().flat_map(|&ty| program[ty].validators()) {
        lowerer.instance(validator, Flavor::Checked);
    }
    while let Some((index, source)) = lowerer.pending.pop_front() {
        lowerer.define(index, source);
    }
    lowerer.globals.name_variables(dialect.variable, &mut lowerer.unit);
    Lowered { members: lowerer.members(), unit: lowerer.unit }
}

impl<'p> Lowerer<'p> {
    fn program(&self) -> &'p Program {
        match self.frame.origin {
            Origin::Model => self.request.program,
            Origin::Shared => shared(),
        }
    }

    fn sources(&self) -> &'p Sources {
        match self.frame.origin {
            Origin::Model => self.request.sources,
            Origin::Shared => &SHARED.sources,
        }
    }

    /// The function being lowered, if it is a written one.
    fn written(&self) -> &'p sema::Function {
        &self.program()[self.frame.function.expect("only a written function has locals")]
    }

    /// A part of the language's support library, or else the function of that name in `shared.troth`.
    fn support(&mut self, name: &'static str) -> Callee {
        if self.dialect.short_form(name).is_some() {
            return Callee::Inline(name);
        }
        if (self.dialect.library)().has(&self.dialect.private.apply(name)) {
            return Callee::Support(name);
        }
        let is_it = |id: &FunctionId| shared()[*id].name == name && shared()[*id].kind == FunctionKind::Function;
        let id = shared().function_ids().find(is_it).unwrap_or_else(|| panic!("{} lacks `{name}`", self.dialect.title));
        let origin = std::mem::replace(&mut self.frame.origin, Origin::Shared);
        let index = self.instance(id, Flavor::Checked);
        self.frame.origin = origin;
        Callee::Own(index)
    }

    /// Gives a function its place and name. Its code comes later.
    fn add(&mut self, source: Source, name: String, result: Type) -> usize {
        let index = self.unit.functions.len();
        self.instances.insert(source.clone(), index);
        self.pending.push_back((index, source));
        self.unit.functions.push(Function {
            name,
            doc: None,
            is_public: false,
            is_constant: false,
            parameters: Vec::new(),
            result,
            variables: Vec::new(),
            body: Block::new(),
        });
        index
    }

    fn define(&mut self, index: usize, source: Source) {
        let parameters = match source {
            Source::Written(origin, function, flavor) => {
                self.frame = Frame { origin, function: Some(function), flavor, ..Frame::default() };
                self.define_written(self.unit.functions[index].is_public)
            }
            Source::Derived(derived, ty) => self.define_derived(derived, ty),
        };
        let Frame { variables, out: body, .. } = std::mem::take(&mut self.frame);
        let function = &mut self.unit.functions[index];
        (function.parameters, function.variables, function.body) = (parameters, variables, body);
        tidy::tidy(function);
    }
}

fn shared() -> &'static Program {
    SHARED.program.as_ref().unwrap_or_else(|| panic!("shared.troth does not compile: {:?}", SHARED.diagnostics))
}
