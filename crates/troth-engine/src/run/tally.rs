//! Counts the cases that did not fail, and says what they add up to.

use std::collections::BTreeMap;

use troth_evidence::{Basis, Kind, Origin, Row, Status};
use troth_library::Value;
use troth_syntax::{Sources, Span};

/// With fewer than one case in this many, a run shows nothing.
pub(crate) const DRAWS_PER_CASE: u64 = 100;

pub(super) const NO_ASSERTION: &str = "it ran no assertion, or only one whose `implies` never applied";

#[derive(Default)]
pub(crate) struct Tally {
    pub held: u64,
    /// Of those that held, how many reached an assertion, and how many called an implementation.
    pub asserted: u64,
    pub called: u64,
    /// By `assume` or a refinement.
    pub rejected: u64,
    /// Left out, since an implementation is not blamed where the model faults.
    pub model_faults: u64,
    pub out_of_range: u64,
    /// The least of the reasons given, so that it does not depend on which thread came first.
    pub range_reason: Option<String>,
    /// Why a refinement could not say whether some input is in its type.
    pub obstacle: Option<String>,
    /// Results that were near enough to the model's to be replaced by it.
    pub snapped: u64,
    /// Exceptions that were read as whichever `Err` the model gave.
    pub borrowed: u64,
    /// Whether real code has given an `Err`, and whether it has given anything else.
    pub has_refused: bool,
    pub has_accepted: bool,
    /// Each rule about a list's items, and whether it has met an item.
    pub item_rules: BTreeMap<Span, bool>,
    /// For each kind of step of a sequence, how often it was tried and how often it succeeded.
    pub moves: Vec<[u64; 2]>,
    sampled: u64,
    sampled_size: u64,
}

impl Tally {
    pub fn merge(&mut self, other: Tally) {
        self.held += other.held;
        self.asserted += other.asserted;
        self.called += other.called;
        self.rejected += other.rejected;
        self.model_faults += other.model_faults;
        self.out_of_range += other.out_of_range;
        self.range_reason = self.range_reason.take().into_iter().chain(other.range_reason).min();
        self.obstacle = self.obstacle.take().into_iter().chain(other.obstacle).min();
        self.snapped += other.snapped;
        self.borrowed += other.borrowed;
        self.has_refused |= other.has_refused;
        self.has_accepted |= other.has_accepted;
        other.item_rules.into_iter().for_each(|(rule, met)| self.note_item_rule(rule, met));
        other.moves.into_iter().enumerate().for_each(|(variant, counts)| self.note_moves(variant, counts));
        self.sampled += other.sampled;
        self.sampled_size += other.sampled_size;
    }

    pub fn note_out_of_range(&mut self, reason: String) {
        self.out_of_range += 1;
        self.range_reason = self.range_reason.take().into_iter().chain([reason]).min();
    }

    pub fn note_moves(&mut self, variant: usize, [tried, succeeded]: [u64; 2]) {
        self.moves.resize(self.moves.len().max(variant + 1), [0; 2]);
        self.moves[variant][0] += tried;
        self.moves[variant][1] += succeeded;
    }

    pub fn note_item_rule(&mut self, rule: Span, met: bool) {
        *self.item_rules.entry(rule).or_default() |= met;
    }

    pub fn note_size(&mut self, arguments: &[Value]) {
        self.sampled += 1;
        self.sampled_size += arguments.iter().map(Value::size).sum::<usize>() as u64;
    }

    /// Gives the row its verdict. `is_whole` says that the cases were all that there are.
    pub fn conclude(self, row: &mut Row, is_whole: bool, sources: &Sources) {
        let left_out = self.model_faults + self.out_of_range;
        let lost = left_out + if is_whole { 0 } else { self.rejected };
        let tried = self.held + left_out + self.rejected;
        row.cases = self.held;
        row.mean_size = (self.sampled_size > 0).then(|| (self.sampled_size * 10 / self.sampled) as f64 / 10.0);
        if let Some(cause) = self.obstacle {
            return row.ends(Status::Inconclusive, format!("a refinement could not be checked on the model: {cause}"));
        }
        let mut reasons = Vec::new();
        if self.snapped > 0 {
            reasons.push(format!("{} results were only `within` the model's, which stood in for them", self.snapped));
        }
        if self.borrowed > 0 && (!row.kind.is_derived() || row.kind == Kind::Conformance) {
            reasons
                .push("what the `Err` holds came from the model; `raises Error => Variant` tests its variant".into());
        }
        if self.asserted > 0 && self.asserted * 10 < self.held && !row.kind.is_derived() {
            reasons.push(format!("only {} of {} cases reached an assertion that applied", self.asserted, self.held));
        }
        if self.has_refused && !self.has_accepted && row.kind.is_derived() {
            reasons
                .push("the code refused every input, so little of it ran; narrow the types to what it accepts".into());
        }
        if self.model_faults > 0 {
            reasons.push(format!("the model faults on {} of {tried} cases, so they were left out", self.model_faults));
        }
        if let Some(reason) = &self.range_reason {
            reasons.push(format!("the code's types cannot hold {} of {tried} inputs: {reason}", self.out_of_range));
        }
        let idle_rules = self.item_rules.iter().filter(|(_, met)| !**met).map(|(rule, _)| {
            format!("the rule on line {} was never exercised: it only met empty lists", sources.line(*rule))
        });
        let mut idle_rules: Vec<_> = idle_rules.collect();

        if self.held == 0 || self.held * DRAWS_PER_CASE < self.held + lost {
            if self.rejected > 0 || reasons.is_empty() {
                reasons.push(match tried {
                    0 => "no input meets its refinements".into(),
                    _ => format!("`assume` and the refinements rejected {} of {tried} cases", self.rejected),
                });
            }
            return row.ends(Status::Inconclusive, reasons.join("\n"));
        }
        row.notes.extend(reasons);
        if self.asserted == 0 && !row.kind.is_derived() && row.kind != Kind::Fuzz {
            row.ends(Status::Inconclusive, NO_ASSERTION);
        } else if !idle_rules.is_empty() && !row.kind.is_example() {
            row.ends(Status::Inconclusive, idle_rules.join("\n"));
        } else if self.called == 0 && row.origin != Origin::Model {
            row.ends(Status::NotApplicable, format!("no case called the {} code", row.target));
        } else {
            row.notes.append(&mut idle_rules);
            let is_proof = is_whole && row.origin == Origin::Model && !row.kind.is_example();
            row.passes(if is_proof { Basis::Proved } else { Basis::Tested });
        }
    }
}

#[cfg(test)]
mod tests;
