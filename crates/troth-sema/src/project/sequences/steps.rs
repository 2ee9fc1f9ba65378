//! The type of a sequence's steps. Its validators are what steer generation.

use rustc_hash::FxHashMap;
use troth_library::Text;

use super::declared;
use super::driver::{add_function, blank};
use crate::program::*;

/// Makes each type once, since most sequences share most of their moves.
#[derive(Default)]
pub(super) struct StepTypes {
    caller: Option<TypeId>,
    variants: FxHashMap<Move, Variant>,
    enums: FxHashMap<Vec<Move>, TypeId>,
}

impl StepTypes {
    pub fn of(&mut self, program: &mut Program, moves: &[Move]) -> TypeId {
        let caller = *self.caller.get_or_insert_with(|| caller_type(program));
        *self.enums.entry(moves.to_vec()).or_insert_with(|| {
            let variants = moves
                .iter()
                .map(|&step| self.variants.entry(step).or_insert_with(|| variant(program, step, caller)).clone())
                .collect();
            step_type(program, variants)
        })
    }
}

fn variant(program: &mut Program, step: Move, caller: TypeId) -> Variant {
    let (name, values) = match step {
        Move::Seed(store) => (format!("given {}", program[store].name).into(), vec![seed_type(program, store)]),
        Move::Act(action) => (program[action].name.clone(), act_types(program, action, caller, true)),
        Move::Misuse(action) => {
            (format!("malformed {}", program[action].name).into(), act_types(program, action, caller, false))
        }
    };
    Variant { name, outside_name: None, values, validator: None }
}

fn step_type(program: &mut Program, mut variants: Vec<Variant>) -> TypeId {
    if variants.is_empty() {
        variants.push(Variant {
            name: "nothing".into(),
            outside_name: None,
            values: vec![TypeId::UNIT],
            validator: None,
        });
    }
    add_enum(program, "Step", variants)
}

fn add(program: &mut Program, ty: Type) -> TypeId {
    program.types.push(ty);
    TypeId(program.types.len() as u32 - 1)
}

/// Equal types must have one id.
pub(super) fn intern(program: &mut Program, ty: Type) -> TypeId {
    let is_same = |other: &Type| match (&ty, other) {
        (Type::List(a), Type::List(b)) => a == b,
        (Type::Function { parameters: a, result: x }, Type::Function { parameters: b, result: y }) => (a, x) == (b, y),
        _ => false,
    };
    program.types.iter().position(is_same).map(|index| TypeId(index as u32)).unwrap_or_else(|| add(program, ty))
}

/// It has no span, since no spec declares it.
fn add_enum(program: &mut Program, name: &str, variants: Vec<Variant>) -> TypeId {
    let (name, kind) = (name.into(), EnumKind::Declared);
    add(program, Type::Enum(Enum { name, kind, type_arguments: Vec::new(), variants, doc: None, span: None }))
}

fn caller_type(program: &mut Program) -> TypeId {
    let variant = |name: Text, values| Variant { name, outside_name: None, values, validator: None };
    let roles = program.state.roles.iter().zip(0..).map(|(&ty, role)| {
        let record = program.role(role);
        variant(record.name.clone(), if record.fields.is_empty() { Vec::new() } else { vec![ty] })
    });
    let variants = [variant("anonymous".into(), Vec::new())].into_iter().chain(roles).collect();
    add_enum(program, "Caller", variants)
}

fn act_types(program: &mut Program, action: FunctionId, caller: TypeId, is_refined: bool) -> Vec<TypeId> {
    let function = program[action].clone();
    let parameters: Vec<_> = function.parameters.iter().map(|parameter| parameter.local).collect();
    let conditions = function.requires.iter().filter(|condition| condition.kind == ConditionKind::Refinement);
    // Most steps should get past the preconditions, but the refusals must be tried too.
    let arguments = record_of(program, &function, &parameters, conditions.filter(|_| is_refined));
    let mut types = vec![caller, arguments];
    for slot in declared(program, action).slots(Verb::Calls).collect::<Vec<_>>() {
        let SlotKind::Calls(operation) = program[slot].kind else { continue };
        let mut operation = program[operation].clone();
        let result = operation.result_local.unwrap_or_else(|| {
            operation.locals.push(Local { name: "result".into(), ty: operation.result });
            LocalId(operation.locals.len() as u32 - 1)
        });
        let reply = record_of(program, &operation, &[result], operation.ensures.iter());
        types.extend([reply, add(program, Type::List(reply))]);
    }
    types
}

/// A record that the store admits, with its flows at their starts, in a record.
fn seed_type(program: &mut Program, store: SlotId) -> TypeId {
    let Slot { name, item, kind, validator } = program[store].clone();
    let Type::Record(Record { span, .. }) = program[item] else { unreachable!("a store holds records") };
    let holder = validator.map(|validator| program[validator].clone()).unwrap_or_else(|| Function {
        locals: vec![Local { name: "record".into(), ty: item }],
        ..blank(name, FunctionKind::Validator, span)
    });
    let node = |kind, ty| Expr { kind, ty, span };
    let SlotKind::Store { flows, .. } = kind else { unreachable!("only a store is seeded") };
    let at_start = flows.iter().filter_map(|flow| {
        let state = flow.path.iter().fold(node(ExprKind::Local(LocalId(0)), item), |of, &index| {
            let ty = program[of.ty].parts(0)[index as usize];
            node(ExprKind::Field { of: of.into(), index }, ty)
        });
        let binary = |op, left: Expr, right: Expr| {
            node(ExprKind::Binary { op, left: left.into(), right: right.into() }, TypeId::BOOL)
        };
        let start = |&variant| node(ExprKind::Construct { variant, fields: Vec::new() }, flow.ty);
        let each = flow.starts.iter().map(|variant| binary(BinaryOp::Equal, state.clone(), start(variant)));
        Some(Condition {
            kind: ConditionKind::Refinement,
            holds: each.reduce(|a, b| binary(BinaryOp::Or, a, b))?,
            span,
        })
    });
    let conditions: Vec<_> = at_start.collect();
    record_of(program, &holder, &[LocalId(0)], conditions.iter().chain(&holder.requires))
}

/// A record of some of a function's locals, which meet those of `conditions` that need nothing else.
fn record_of<'c>(
    program: &mut Program,
    of: &Function,
    locals: &[LocalId],
    conditions: impl Iterator<Item = &'c Condition>,
) -> TypeId {
    let stands_alone = |condition: &&Condition| {
        let mut uses_state = false;
        condition.holds.walk(&mut |expr| match expr.kind {
            ExprKind::State { .. } => uses_state = true,
            ExprKind::Call { function, .. } => uses_state |= program.uses_state(function),
            _ => {}
        });
        !uses_state && condition.holds.free_locals().iter().all(|local| locals.contains(local))
    };
    let requires: Vec<_> = conditions.filter(stands_alone).cloned().collect();
    let validator = (!requires.is_empty()).then(|| {
        let parameters = locals.iter().map(|&local| Parameter { local, mutable: false }).collect();
        let blank = blank(of.name.clone(), FunctionKind::Validator, of.span);
        add_function(program, Function { parameters, requires, locals: of.locals.clone(), ..blank })
    });
    let fields = locals.iter().map(|&local| of.local(local)).map(|local| Field {
        name: local.name.clone(),
        ty: local.ty,
        doc: None,
    });
    let (name, span) = (of.name.clone(), of.span);
    add(
        program,
        Type::Record(Record { name, type_arguments: Vec::new(), fields: fields.collect(), validator, doc: None, span }),
    )
}
