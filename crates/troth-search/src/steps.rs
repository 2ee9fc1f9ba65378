//! The steps of a [`Sequence`]: drawn so that most get past the gate and find their keys, or listed whole.

use troth_library::{List, Value};
use troth_runtime::Machine;
use troth_sema::program::{Move, Program, Sequence, TypeId};

use crate::Generator;
use crate::build::Builder;
use crate::node::{Node, NodeId};
use crate::random::{Random, Recurring};
use crate::spoil::Twins;

const USUAL_LENGTH: usize = 24;
const LONG_LENGTH: usize = 100;
/// One case in so many starts with a marathon: at first, and once there has been one of each kind.
const MARATHON_EVERY: [usize; 2] = [8, 512];

pub(crate) struct Script {
    moves: Vec<Way>,
    /// The types that keys and callers are made of.
    keys: Vec<TypeId>,
    no_replies: Value,
    capacities: Vec<usize>,
}

/// One move, made over and over until something may be full.
struct Marathon {
    variant: usize,
    length: usize,
    /// Whether each step has keys of its own.
    is_fresh: bool,
}

/// One variant of the steps.
struct Way {
    /// Those that the action allows.
    callers: Vec<u32>,
    /// Whether any other is drawn now and then.
    strays: bool,
    fields: Vec<NodeId>,
    /// Of a [`Move::Misuse`]: the node of the action's valid arguments.
    valid: Option<NodeId>,
}

/// All that a small sequence can be made of.
pub struct Repertoire {
    /// Of the check's other parameters.
    pub arguments: Vec<Vec<Value>>,
    /// With no later replies.
    pub steps: Vec<Value>,
    /// For each variant, the replies of each function that it calls.
    pub replies: Vec<Vec<Vec<Value>>>,
}

impl Script {
    pub fn of(program: &Program, sequence: &Sequence, nodes: &[Node], capacities: &[usize]) -> Script {
        let step = nodes.iter().find(|node| node.ty == sequence.step).expect("the steps are a parameter");
        let way = |(kind, fields): (&Move, &Vec<NodeId>)| {
            let action = kind.action().and_then(|action| program[action].action.as_deref());
            let callers = (0..=program.state.roles.len() as u32)
                .filter(|&caller| action.is_some_and(|action| action.admits(caller)));
            let is_proper = |other: &Move| matches!((kind, other), (Move::Misuse(a), Move::Act(b)) if a == b);
            let valid = sequence.moves.iter().position(is_proper).map(|proper| step.shape.variants()[proper][1]);
            Way { callers: callers.collect(), strays: matches!(kind, Move::Act(_)), fields: fields.clone(), valid }
        };
        let keys = program.slot_ids().filter(|&slot| program[slot].is_store()).map(|store| program.key_type(store));
        let mut keys: Vec<_> = keys.chain(program.state.roles.iter().copied()).collect();
        keys.extend(keys.clone().into_iter().flat_map(|ty| program[ty].contents()));
        Script {
            moves: sequence.moves.iter().zip(step.shape.variants()).map(way).collect(),
            keys,
            no_replies: List::default().into(),
            capacities: capacities.into(),
        }
    }

    fn marathon(&self, case: usize) -> Option<Marathon> {
        let kinds = 2 * self.moves.len() * self.capacities.len();
        let every = MARATHON_EVERY[usize::from(case >= kinds * MARATHON_EVERY[0])];
        let kind = (case % every == every - 1).then_some(case / every)?.checked_rem(kinds)?;
        let capacity = self.capacities[kind / 2 / self.moves.len()];
        Some(Marathon { variant: kind / 2 % self.moves.len(), length: capacity * 3 / 2 + 8, is_fresh: kind % 2 == 0 })
    }

    /// Leaves the arguments on the builder's stack.
    pub fn draw(&self, mut builder: Builder, random: Random, case: u64, parameters: &[NodeId]) -> Option<()> {
        let mut source = Recurring::new(random, &self.keys);
        builder.group(&mut source, &parameters[..parameters.len() - 1])?;
        let longest = if source.below(16) == 0 { LONG_LENGTH } else { USUAL_LENGTH };
        let length = if self.moves.is_empty() { 0 } else { 1 + source.below(longest) };
        let (mut steps, first) = (Vec::with_capacity(length), builder.stack.len());
        let marathon = self.marathon(case as usize);
        let opening = marathon.iter().flat_map(|marathon| std::iter::repeat_n(Some(marathon), marathon.length));
        for marathon in opening.chain(std::iter::repeat_n(None, length)) {
            source.is_fresh = marathon.is_some_and(|marathon| marathon.is_fresh);
            let variant = marathon.map_or_else(|| source.below(self.moves.len()), |marathon| marathon.variant);
            let is_built = self.step(&mut builder, &mut source, &self.moves[variant]).is_some();
            let fields = builder.stack.drain(first..);
            steps.extend(is_built.then(|| Value::data(variant as u32, fields)));
        }
        builder.stack.push(steps.into_iter().collect::<List>().into());
        Some(())
    }

    fn step(&self, builder: &mut Builder, source: &mut Recurring, way: &Way) -> Option<()> {
        let [caller, arguments, replies @ ..] = way.fields.as_slice() else {
            return builder.group(source, &way.fields);
        };
        if way.strays && source.below(6) == 0 {
            builder.group(source, &[*caller])?;
        } else {
            let (variant, first) = (way.callers[source.below(way.callers.len())], builder.stack.len());
            builder.group(
                source,
                builder.nodes[*caller].shape.variants().get(variant as usize).map_or(&[], Vec::as_slice),
            )?;
            let record = (builder.stack.len() > first).then(|| builder.stack.pop()).flatten();
            builder.stack.push(record.map_or(Value::Word(variant.into()), |record| Value::data(variant, [record])));
        }
        if let Some(strict) = way.valid {
            let malformed = builder.malformed(source, Twins { strict, lax: *arguments })?;
            builder.stack.push(malformed);
        } else {
            builder.group(source, &[*arguments])?;
        }
        for &reply in replies.iter().step_by(2) {
            let (later, first) = (source.below(8).saturating_sub(5), builder.stack.len() + 1);
            (0..=later).try_for_each(|_| builder.group(source, &[reply]))?;
            let list = if later == 0 {
                self.no_replies.clone()
            } else {
                builder.stack.drain(first..).collect::<List>().into()
            };
            builder.stack.push(list);
        }
        Some(())
    }
}

impl Generator {
    /// For a sequence, unless it has more than `limit` steps, or arguments, to choose from.
    pub fn repertoire(mut self, machine: &mut Machine, limit: u64) -> Option<Repertoire> {
        let script = self.script.take()?;
        let others = self.parameters[..self.parameters.len() - 1].to_vec();
        let mut all = |nodes: Vec<NodeId>| {
            self.parameters = nodes;
            let domain = self.domain(machine, limit)?;
            let values = (0..domain.ranks).filter_map(|rank| {
                let mut values = Vec::new();
                self.unrank(machine, &domain, rank, &mut values).then_some(values)
            });
            Some(values.collect::<Vec<_>>())
        };
        let mut repertoire = Repertoire { arguments: all(others)?, steps: Vec::new(), replies: Vec::new() };
        // A misuse comes last, and does nothing to the model.
        for (way, variant) in script.moves.iter().take_while(|way| way.valid.is_none()).zip(0..) {
            let (leading, replies) = way.fields.split_at(way.fields.len().min(2));
            let firsts: Vec<_> = replies.iter().step_by(2).copied().collect();
            for values in all([leading, &firsts].concat())? {
                let (own, replies) = values.split_at(leading.len());
                let replies = replies.iter().flat_map(|reply| [reply.clone(), script.no_replies.clone()]);
                repertoire.steps.push(Value::data(variant, own.iter().cloned().chain(replies)));
            }
            let replies = firsts.into_iter().map(|reply| all(vec![reply]).map(|all| all.concat()));
            repertoire.replies.push(replies.collect::<Option<_>>()?);
        }
        (repertoire.steps.len() as u64 <= limit && self.obstacle().is_none()).then_some(repertoire)
    }
}
