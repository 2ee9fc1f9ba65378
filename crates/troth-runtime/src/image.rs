//! Compiled code, and the tables that its instructions point into.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use troth_library::{Text, Value};
use troth_sema::program::{ConditionKind, Expr, FunctionId, LocalId, Program, TypeId};
use troth_syntax::Span;

use crate::Frame;
use crate::op::{Extent, Op, Register};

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

pub(crate) struct Pending<'p> {
    pub code: u32,
    pub function: FunctionId,
    pub flavor: Flavor,
    pub unit: Unit<'p>,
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
    pub externals: &'p Externals,
    pub ops: Vec<Op>,
    /// Where each instruction came from.
    pub origins: Vec<Frame>,
    pub codes: Vec<Code>,
    pub constants: Vec<Value>,
    pub stops: Vec<Stop>,
    pub notes: Vec<(Span, TypeId)>,
    /// Rules about a list's items. Rule `n` has probe `2n` where it meets a list, and `2n + 1` where it meets an item.
    pub item_rules: Vec<(Frame, Flavor)>,
    pub memo_count: u32,
    pub constant_memos: FxHashMap<FunctionId, u32>,
    pub pending: Vec<Pending<'p>>,
    functions: FxHashMap<(FunctionId, Flavor), u32>,
}

impl<'p> Image<'p> {
    pub fn new(program: &'p Program, externals: &'p Externals) -> Image<'p> {
        Image {
            program,
            externals,
            ops: Vec::new(),
            origins: Vec::new(),
            codes: Vec::new(),
            constants: Vec::new(),
            stops: Vec::new(),
            notes: Vec::new(),
            item_rules: Vec::new(),
            memo_count: 0,
            constant_memos: FxHashMap::default(),
            pending: Vec::new(),
            functions: FxHashMap::default(),
        }
    }

    /// The function's code, which is queued for compiling if it is new.
    pub fn function(&mut self, function: FunctionId, flavor: Flavor) -> u32 {
        if let Some(&code) = self.functions.get(&(function, flavor)) {
            return code;
        }
        let code = self.queue(function, flavor, Unit::Function);
        self.functions.insert((function, flavor), code);
        code
    }

    pub fn queue(&mut self, function: FunctionId, flavor: Flavor, unit: Unit<'p>) -> u32 {
        let code = add(&mut self.codes, Code::default());
        self.pending.push(Pending { code, function, flavor, unit });
        code
    }
}

/// Adds to a table, and gives the index.
pub(crate) fn add<T>(table: &mut Vec<T>, item: T) -> u32 {
    table.push(item);
    table.len() as u32 - 1
}
