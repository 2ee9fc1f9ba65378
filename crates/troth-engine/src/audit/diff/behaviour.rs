//! Whether two versions of a function behave alike: by the solver, and then by running both.

use troth_library::Value;
use troth_runtime::json::{from_json, to_json};
use troth_runtime::{Cause, Entry, Externals, Flavor, Machine, Step, show};
use troth_search::{Generator, Verdict};
use troth_sema::program::{Program, TypeId};
use troth_solver::{Comparison, Z3, signature};

use super::{ChangeKind, Finding, Version};
use crate::admission::Admission;
use crate::plan::DEFAULT_SEED;

/// From each version's inputs. A domain no larger than this is run whole.
const CASES: u64 = 10_000;
/// The most of one result that a message shows, in bytes.
const ROOM: usize = 200;

pub(super) fn compare<'p>(old: Version<'p>, new: Version<'p>, z3: Option<&Z3>) -> Finding<'p> {
    let parameters = |(project, id): Version<'p>| &project.program[id].parameters;
    if parameters(old).len() != parameters(new).len() {
        return Finding::new(ChangeKind::Unknown, "the number of its parameters changed");
    }
    if old.0.program.uses_state(old.1) || new.0.program.uses_state(new.1) {
        return Finding::new(ChangeKind::Unknown, "its code changed, and what it does to state is not compared");
    }
    if old.0.program.asks(old.1) || new.0.program.asks(new.1) {
        return Finding::new(ChangeKind::Unknown, "its code changed, and what it gives rests on a language model");
    }
    let (lead, why) = match z3.map(|z3| z3.solver().compare(&old.0.program, old.1, &new.0.program, new.1)) {
        Some(Comparison::Equivalent) => return Finding::new(ChangeKind::Equivalent, "proved"),
        Some(Comparison::Differs(arguments)) => {
            (Some(arguments), "the solver's example shows no difference when it is run".into())
        }
        Some(Comparison::Unknown(reason)) => (None, reason),
        None => (None, "there is no solver".to_owned()),
    };
    let externals = Externals::default();
    let is_alike = signature(&old.0.program, old.1) == signature(&new.0.program, new.1);
    let mut pair =
        Pair { sides: [old, new].map(|version| Side::new(version, &externals)), is_alike, is_blind: false, cases: 0 };
    let mut is_whole = is_alike && parameters(old).iter().all(|parameter| !parameter.mutable);
    for (side, (project, function)) in [old, new].into_iter().enumerate() {
        let mut machine = Machine::new(&project.program, &externals, project.config.limits);
        let reached = project.program.reached_from([function]);
        let Ok(generator) = Generator::new(&mut machine, function, &reached) else {
            return Finding::new(ChangeKind::Unknown, why);
        };
        let domain = generator.domain(&mut machine, CASES);
        is_whole &= domain.is_some();
        let draw = |case| {
            let mut arguments = Vec::new();
            match &domain {
                Some(domain) => generator.unrank(&mut machine, domain, case, &mut arguments),
                None => generator.draw(&mut machine, DEFAULT_SEED, case, &mut arguments),
            }
            .then_some(arguments)
        };
        let drawn = (0..domain.as_ref().map_or(CASES, |domain| domain.ranks)).filter_map(draw);
        let mut inputs = lead.clone().into_iter().chain(drawn);
        if let Some(found) = inputs.find(|arguments| pair.is_blind || pair.differ(side, arguments).is_some()) {
            if pair.is_blind {
                return Finding::new(ChangeKind::Unknown, why);
            }
            let mut judge = |_: &mut Machine, smaller: &[Value]| match pair.differ(side, smaller) {
                _ if pair.is_blind => Verdict::Spent { fails: false },
                Some(_) => Verdict::Fails,
                None => Verdict::Passes,
            };
            let is_own = generator.accepts(&mut machine, &found);
            let simplest = if is_own { generator.shrink(&mut machine, found, &mut judge).arguments } else { found };
            let message = pair.differ(side, &simplest).unwrap_or_default();
            return Finding { change: ChangeKind::Behaviour, message, input: Some(([old, new][side], simplest)) };
        }
        is_whole &= generator.obstacle().is_none();
    }
    match is_whole && !pair.is_blind {
        true => Finding::new(ChangeKind::Equivalent, "proved on every input"),
        false => {
            Finding::new(ChangeKind::Unknown, format!("{} cases showed no difference; not proved: {why}", pair.cases))
        }
    }
}

enum Ending {
    Refuses,
    Faults,
    Gives(Value),
    /// It hit a limit, or needs a function that has no body.
    Unseen,
}

struct Side<'p> {
    machine: Machine<'p>,
    admission: Admission,
    entry: Entry,
    parameters: Vec<TypeId>,
    result: TypeId,
}

impl<'p> Side<'p> {
    fn new((project, function): Version<'p>, externals: &'p Externals) -> Side<'p> {
        let mut machine = Machine::new(&project.program, externals, project.config.limits);
        let (admission, entry) = (Admission::to(&mut machine, function), machine.function(function, Flavor::default()));
        let declared = &project.program[function];
        Side {
            machine,
            admission,
            entry,
            parameters: declared.parameter_locals().map(|local| local.ty).collect(),
            result: declared.result,
        }
    }

    fn program(&self) -> &'p Program {
        self.machine.program()
    }

    fn run(&mut self, arguments: Option<Vec<Value>>) -> Ending {
        let Some(arguments) = arguments.filter(|arguments| self.admission.accepts(&mut self.machine, arguments)) else {
            return Ending::Refuses;
        };
        match self.machine.evaluate(self.entry, &arguments) {
            Step::Done(value) => Ending::Gives(value),
            Step::Failed(failure) => match failure.cause {
                Cause::Fault(fault, _) if fault.is_limit() => Ending::Unseen,
                Cause::NoBody(_) => Ending::Unseen,
                _ => Ending::Faults,
            },
            Step::Rejected | Step::Waiting(_) => Ending::Refuses,
        }
    }

    fn say(&self, ending: &Ending) -> String {
        match ending {
            Ending::Gives(value) => format!("gives {}", show::abridged(self.program(), self.result, value, ROOM)),
            Ending::Refuses => "does not accept it".into(),
            Ending::Faults | Ending::Unseen => "faults".into(),
        }
    }
}

struct Pair<'p> {
    sides: [Side<'p>; 2],
    /// Whether their values are laid out alike. If not, they pass from one to the other as JSON.
    is_alike: bool,
    /// Whether some run's end was not seen. More would be slow, and could prove nothing.
    is_blind: bool,
    cases: u64,
}

impl Pair<'_> {
    /// How the two differ on the arguments of one side, if they do.
    fn differ(&mut self, owner: usize, arguments: &[Value]) -> Option<String> {
        let given = [0, 1].map(|side| {
            let (from, to) = (&self.sides[owner], &self.sides[side]);
            if self.is_alike || side == owner {
                return Some(arguments.to_vec());
            }
            let types = from.parameters.iter().zip(&to.parameters);
            types
                .zip(arguments)
                .map(|((&a, &b), value)| from_json(to.program(), b, &to_json(from.program(), a, value)))
                .collect()
        });
        let ([old, new], [for_old, for_new]) = (&mut self.sides, given);
        let (before, after) = (old.run(for_old), new.run(for_new));
        self.cases += 1;
        let is_same = match (&before, &after) {
            (Ending::Unseen, _) | (_, Ending::Unseen) => {
                self.is_blind = true;
                return None;
            }
            (Ending::Gives(a), Ending::Gives(b)) if self.is_alike => a == b,
            (Ending::Gives(a), Ending::Gives(b)) => {
                to_json(old.program(), old.result, a) == to_json(new.program(), new.result, b)
            }
            (Ending::Refuses, Ending::Refuses) | (Ending::Faults, Ending::Faults) => true,
            _ => false,
        };
        (!is_same).then(|| format!("the old version {}, and the new one {}", old.say(&before), new.say(&after)))
    }
}
