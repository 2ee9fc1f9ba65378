//! State: what a case holds besides its variables, and the operations on it.

use troth_library::Text;
use troth_syntax::Span;
pub use troth_syntax::tree::{StepKind, Verb};

use super::{ExprKind, Function, FunctionId, Program, Record, Type, TypeId};

#[derive(Clone, Debug, Default)]
pub struct State {
    pub slots: Vec<Slot>,
    /// Each is a record. A caller is a value of an enum: variant 0 is anonymous, and `n + 1` is role `n`, with its
    /// record if that has fields.
    pub roles: Vec<TypeId>,
    pub sequences: Vec<Sequence>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SlotId(pub u32);

/// A store, or the log of an event or of the calls of an integration's function.
#[derive(Clone, Debug)]
pub struct Slot {
    /// Such as `Sales` or `Bank.pay`.
    pub name: Text,
    /// A record, or a call's argument, or the tuple of its arguments.
    pub item: TypeId,
    pub kind: SlotKind,
    /// For a store of a refined type, what its records must meet.
    pub validator: Option<FunctionId>,
}

#[derive(Clone, Debug)]
pub enum SlotKind {
    Store { key: u32, flows: Vec<Flow> },
    Event,
    Calls(FunctionId),
}

impl Slot {
    pub fn is_store(&self) -> bool {
        matches!(self.kind, SlotKind::Store { .. })
    }
}

/// A part of a stored record that moves only along arrows.
#[derive(Clone, Debug)]
pub struct Flow {
    /// The fields that lead to it.
    pub path: Vec<u32>,
    pub ty: TypeId,
    pub starts: Vec<u32>,
    pub arrows: Vec<(u32, u32)>,
}

/// What makes a function an action: it admits only some callers, and a failure undoes its writes and events.
#[derive(Clone, Debug, Default)]
pub struct Action {
    /// Empty if it is public.
    pub roles: Vec<u32>,
    /// Sorted.
    pub effects: Vec<(Verb, SlotId)>,
}

impl Action {
    pub fn slots(&self, verb: Verb) -> impl Iterator<Item = SlotId> {
        self.effects.iter().filter(move |(own, _)| *own == verb).map(|&(_, slot)| slot)
    }

    /// Whether it admits a caller of this variant.
    pub fn admits(&self, caller: u32) -> bool {
        self.roles.is_empty() || caller.checked_sub(1).is_some_and(|role| self.roles.contains(&role))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StateOp {
    /// An `Option`, by key.
    Get(SlotId),
    /// The record with a key, or 404.
    Fetch(SlotId),
    /// A list of a store's records by key, or of a log's entries.
    All(SlotId),
    Insert(SlotId),
    Update(SlotId),
    Delete(SlotId),
    /// Stores a record whatever its state, and gives it back.
    Given(SlotId),
    Emit(SlotId),
    /// Logs a call, and says whether a closure answers it.
    Call(SlotId),
    /// That closure, or else the next reply.
    Reply(SlotId),
    Mock(SlotId, Mocking),
    /// Gives an integration the value in a `Secret`.
    Reveal,
    /// Makes the caller this variant, of any arguments.
    Become(u32),
    CallerIs(u32),
    /// The caller's field that has the name of this one.
    Attribute {
        role: u16,
        field: u16,
    },
    Reject(u16),
    /// Evaluates its argument, and gives the status of that.
    Status(Catching),

    /// Whether a call of this action goes to real code.
    IsReal(FunctionId),
    /// Takes the caller and the replies from a step of this action.
    Stage(FunctionId),
    /// Notes the status of a step of this variant.
    Settle(u32),
    /// Stores a record unless its key is taken.
    Introduce(SlotId),
    /// Copies the stores and logs, drops the caller and mocks, and gives the copy's number.
    Save,
    /// Takes that number, and whether to go back to the copy.
    Release,

    /// The VM puts these around an action: before its preconditions, after them, and at its end.
    Enter(FunctionId),
    Admit,
    Leave,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mocking {
    Value,
    Sequence,
    Closure,
}

/// Which failures become a status. Each takes in those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Catching {
    /// A value that is outside its type.
    Malformed,
    /// Those below 500, and any that an action chose.
    Refusals,
    Faults,
    Assertions,
}

impl StateOp {
    pub fn slot(self) -> Option<SlotId> {
        use StateOp::*;
        match self {
            Get(slot)
            | Fetch(slot)
            | All(slot)
            | Insert(slot)
            | Update(slot)
            | Delete(slot)
            | Given(slot)
            | Emit(slot)
            | Call(slot)
            | Reply(slot)
            | Mock(slot, _)
            | Introduce(slot) => Some(slot),
            _ => None,
        }
    }

    pub fn verb(self) -> Option<Verb> {
        Some(match self {
            StateOp::Get(_) | StateOp::Fetch(_) | StateOp::All(_) => Verb::Reads,
            StateOp::Insert(_) => Verb::Creates,
            StateOp::Update(_) => Verb::Updates,
            StateOp::Delete(_) => Verb::Deletes,
            StateOp::Emit(_) => Verb::Emits,
            StateOp::Call(_) => Verb::Calls,
            _ => return None,
        })
    }
}

/// A check whose last parameter is a list of steps, which it takes in turn.
#[derive(Clone, Debug)]
pub struct Sequence {
    pub function: FunctionId,
    /// The action that it is derived from. `None` for an invariant.
    pub subject: Option<FunctionId>,
    /// The enum of its steps.
    pub step: TypeId,
    /// What each variant of that does.
    pub moves: Vec<Move>,
    /// The moves of which one must succeed for the check to have shown anything.
    pub telling: Vec<u32>,
    /// The slots on which its verdict, or any later one, can depend.
    pub watched: Vec<SlotId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Move {
    /// Its values are the caller, a record of the arguments and, for each function that the action `calls`, a reply
    /// and a list of later ones, of which the last repeats. Each reply is in a record of its own.
    Act(FunctionId),
    /// The same, with arguments that need not meet their refinements, nor their records' validators. Only real code is
    /// given these: on the model the step is a 400, and calls nothing.
    Misuse(FunctionId),
    /// Adds to a store that no action creates in. Its value is a record that holds the one to store.
    Seed(SlotId),
}

impl Move {
    pub fn action(self) -> Option<FunctionId> {
        if let Move::Act(action) | Move::Misuse(action) = self { Some(action) } else { None }
    }
}

/// A line of a scenario.
#[derive(Clone, Debug)]
pub struct ScenarioStep {
    pub kind: StepKind,
    pub text: Text,
    pub span: Span,
    pub has_block: bool,
}

impl Record {
    /// What it hides, if it is a `Secret`.
    pub fn secret(&self) -> Option<TypeId> {
        if let [only] = self.fields.as_slice()
            && only.name.is_empty()
        {
            Some(only.ty)
        } else {
            None
        }
    }
}

impl Function {
    pub fn state_ops(&self) -> Vec<StateOp> {
        let mut ops = Vec::new();
        self.walk(&mut |expr| ops.extend(if let ExprKind::State { op, .. } = expr.kind { Some(op) } else { None }));
        ops
    }
}

impl Program {
    pub fn sequence(&self, function: FunctionId) -> Option<&Sequence> {
        self.state.sequences.iter().find(|sequence| sequence.function == function)
    }

    /// The function that the checks derived from `function` run.
    pub fn harness(&self, function: FunctionId) -> FunctionId {
        let derived = self.state.sequences.iter().find(|sequence| sequence.subject == Some(function));
        derived.map_or(function, |sequence| sequence.function)
    }

    /// The reverse of [`Program::harness`].
    pub fn subject(&self, function: FunctionId) -> FunctionId {
        self.sequence(function).and_then(|sequence| sequence.subject).unwrap_or(function)
    }

    /// Whether what a call of `function` does may depend on more than its arguments, or show in more than its result.
    pub fn uses_state(&self, function: FunctionId) -> bool {
        let is_stateful = |id: FunctionId| self[id].action.is_some() || !self[id].state_ops().is_empty();
        self.reached_from([function]).into_iter().any(is_stateful)
    }

    pub fn slot_ids(&self) -> impl Iterator<Item = SlotId> + use<> {
        (0..self.state.slots.len() as u32).map(SlotId)
    }

    pub fn key_type(&self, store: SlotId) -> TypeId {
        let SlotKind::Store { key, .. } = self[store].kind else { unreachable!("only a store has keys") };
        self[self[store].item].parts(0)[key as usize]
    }

    pub fn role(&self, role: u32) -> &Record {
        let Type::Record(record) = &self[self.state.roles[role as usize]] else { unreachable!("a role is a record") };
        record
    }

    pub fn secret(&self, ty: TypeId) -> Option<TypeId> {
        if let Type::Record(record) = &self[ty] { record.secret() } else { None }
    }
}

impl std::ops::Index<SlotId> for Program {
    type Output = Slot;

    fn index(&self, id: SlotId) -> &Slot {
        &self.state.slots[id.0 as usize]
    }
}
