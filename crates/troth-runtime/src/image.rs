//! Compiled code, and the tables that its instructions point into.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use troth_library::{Text, Value};
use troth_sema::program::{ConditionKind, Expr, Function, FunctionId, LocalId, Program, TypeId};
use troth_syntax::Span;

use crate::op::{Extent, Op, Register};
use crate::{Frame, Tracing, Watchlist};

/// One set of implementations, such as the Python that a spec binds. The host gives the numbers their meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LaneId(pub u8);

/// The functions that each lane runs as real code.
pub type Externals = FxHashSet<(FunctionId, LaneId)>;

/// One of the ways in which the same function can be compiled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flavor {
    /// Whose implementations stand in for the model.
    pub lane: Option<LaneId>,
    /// Assertions note their operands, which is slower.
    pub explain: bool,
    /// It has the probes of the machine's watchlist.
    pub(crate) watched: bool,
    pub(crate) tracing: Tracing,
    /// Called from an `ensures`. It skips its own, or `ensures f(result) == result` would never end.
    pub(crate) in_contract: bool,
    /// A decision that gives the name of its rule.
    pub(crate) rule_name: bool,
}

impl Flavor {
    pub fn on(lane: Option<LaneId>) -> Flavor {
        Flavor { lane, ..Flavor::default() }
    }

    pub fn explained(self) -> Flavor {
        Flavor { explain: true, ..self }
    }

    pub fn traced(tracing: Tracing) -> Flavor {
        Flavor { tracing, ..Flavor::default() }
    }

    pub fn watched(self) -> Flavor {
        Flavor { watched: true, ..self }
    }

    /// For what is asked of the model on every lane.
    pub(crate) fn on_model(self) -> Flavor {
        Flavor { watched: self.watched, ..Flavor::default() }
    }
}

/// Something that a [`Machine`](crate::Machine) can run.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub(crate) code: u32,
    pub(crate) checked: bool,
}

impl Entry {
    /// For arguments that are known to meet the function's refinements and `requires`.
    pub fn unchecked(self) -> Entry {
        Entry { checked: false, ..self }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Code {
    pub start: u32,
    /// The first instruction after the preconditions.
    pub body: u32,
    pub cost: u32,
    pub registers: Extent,
    pub parameters: Vec<Register>,
    pub result: Option<Register>,
    /// Whether its caller reads a scalar parameter back.
    pub changes_a_word: bool,
    pub is_closure: bool,
}

/// What a piece of code is compiled from.
pub(crate) enum Unit<'p> {
    Function,
    /// Part of the function, with these locals as parameters.
    Fragment {
        expr: &'p Expr,
        parameters: Vec<LocalId>,
    },
    Closure {
        parameters: &'p [LocalId],
        body: &'p Expr,
        captures: Vec<LocalId>,
        result: TypeId,
    },
}

/// What code is compiled from.
#[derive(Clone, Copy)]
pub(crate) struct Source<'p> {
    pub program: &'p Program,
    pub externals: &'p Externals,
    pub watchlist: Option<&'p Watchlist>,
    /// Functions that stand in for the program's own.
    pub patches: &'p [(FunctionId, Function)],
    /// Whether a constant's value may be written into the code that uses it, where no probe or patch can reach it.
    pub folds_constants: bool,
}

impl<'p> Source<'p> {
    pub fn function(&self, id: FunctionId) -> &'p Function {
        self.patches.iter().find(|(patched, _)| *patched == id).map_or(&self.program[id], |(_, patch)| patch)
    }

    /// Whether a call of `function` may lead to one of the lane's implementations.
    pub fn leaves_model(&self, function: FunctionId, lane: LaneId) -> bool {
        self.program.reached_from([function]).into_iter().any(|reached| self.externals.contains(&(reached, lane)))
    }
}

pub(crate) struct Pending<'p> {
    pub code: u32,
    pub function: FunctionId,
    pub flavor: Flavor,
    pub unit: Unit<'p>,
}

/// A call that always gives the same value.
pub(crate) struct Memo {
    pub code: u32,
    pub arguments: Vec<Value>,
}

/// Why an [`Op::Stop`] stops.
pub(crate) enum Stop {
    Assertion { condition: Span, notes: Range<u32>, message: Option<Register> },
    Condition { kind: ConditionKind, span: Span, locals: Vec<(Text, TypeId, Register)> },
    Fail { message: Register },
    NoRule(FunctionId),
    NoBody(FunctionId),
    TooLarge,
}

pub(crate) struct Image<'p> {
    pub program: &'p Program,
    pub ops: Vec<Op>,
    /// Where each instruction came from.
    pub origins: Vec<Frame>,
    pub codes: Vec<Code>,
    pub constants: Vec<Value>,
    pub stops: Vec<Stop>,
    pub notes: Vec<(Span, TypeId)>,
    /// Rules about a list's items. Rule `n` has probe `2n` where it meets a list, and `2n + 1` where it meets an item.
    pub item_rules: Vec<(Frame, Flavor)>,
    pub memos: Vec<Memo>,
    pub edges: u32,
    pub constant_memos: FxHashMap<(FunctionId, Flavor), u32>,
    functions: FxHashMap<(FunctionId, Flavor), u32>,
}

impl<'p> Image<'p> {
    pub fn new(program: &'p Program) -> Image<'p> {
        Image {
            program,
            ops: Vec::new(),
            origins: Vec::new(),
            codes: Vec::new(),
            constants: Vec::new(),
            stops: Vec::new(),
            notes: Vec::new(),
            item_rules: Vec::new(),
            memos: Vec::new(),
            edges: 0,
            constant_memos: FxHashMap::default(),
            functions: FxHashMap::default(),
        }
    }

    /// The function's code, which is added to `pending` if it is new.
    pub fn function(&mut self, function: FunctionId, flavor: Flavor, pending: &mut Vec<Pending>) -> u32 {
        if let Some(&code) = self.functions.get(&(function, flavor)) {
            return code;
        }
        let code = self.queue(function, flavor, Unit::Function, pending);
        self.functions.insert((function, flavor), code);
        code
    }

    pub fn queue<'u>(
        &mut self,
        function: FunctionId,
        flavor: Flavor,
        unit: Unit<'u>,
        pending: &mut Vec<Pending<'u>>,
    ) -> u32 {
        let code = add(&mut self.codes, Code::default());
        pending.push(Pending { code, function, flavor, unit });
        code
    }

    /// The code that the function has so far on the model, to be compiled again.
    pub fn compiled(&self, function: FunctionId) -> impl Iterator<Item = Pending<'static>> {
        let flavors = (0..8).map(|bits| Flavor {
            lane: None,
            watched: false,
            tracing: Tracing::Off,
            explain: bits & 1 != 0,
            in_contract: bits & 2 != 0,
            rule_name: bits & 4 != 0,
        });
        flavors.filter_map(move |flavor| {
            Some(Pending { code: *self.functions.get(&(function, flavor))?, function, flavor, unit: Unit::Function })
        })
    }

    pub fn size(&self) -> Size {
        let Image { ops, codes, constants, stops, notes, item_rules, functions, .. } = self;
        Size {
            tables: [ops.len(), codes.len(), constants.len(), stops.len(), notes.len(), item_rules.len()],
            functions: functions.len(),
            memos: self.memos.len(),
        }
    }

    /// Forgets all that was compiled since it had this size.
    pub fn shrink_to(
        &mut self,
        Size { tables: [ops, codes, constants, stops, notes, item_rules], functions, memos }: Size,
    ) {
        self.ops.truncate(ops);
        self.origins.truncate(ops);
        self.codes.truncate(codes);
        self.constants.truncate(constants);
        self.stops.truncate(stops);
        self.notes.truncate(notes);
        self.item_rules.truncate(item_rules);
        if self.functions.len() > functions {
            self.functions.retain(|_, code| (*code as usize) < codes);
        }
        if self.memos.len() > memos {
            self.memos.truncate(memos);
            self.constant_memos.retain(|_, memo| (*memo as usize) < memos);
        }
    }
}

pub(crate) struct Size {
    tables: [usize; 6],
    functions: usize,
    memos: usize,
}

/// Adds to a table, and gives the index.
pub(crate) fn add<T>(table: &mut Vec<T>, item: T) -> u32 {
    table.push(item);
    table.len() as u32 - 1
}
