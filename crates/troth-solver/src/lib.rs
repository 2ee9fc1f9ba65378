//! Proves claims and finds inputs with z3.
//!
//! [`Z3`] is the installed solver, shared by all threads. Each thread takes a [`Solver`] from it and asks questions of
//! a typed program. Like the checker, they need a large stack.
//!
//! `encode` runs the program on symbols, `term` is the logic that it writes, `z3` talks to the process, and `ask` turns
//! each question into queries. `docs/solver.md` says what is encoded, and where a proof ends.

mod ask;
mod encode;
mod term;
mod z3;

pub use ask::{Comparison, DeadRule, DecisionAnalysis, Goal, Implication, Overlap, Proof, Search};
pub use encode::{Naming, signature};
pub use z3::{DEFAULT_LIMIT, Missing, Solver, Z3};

const USES_STATE: &str = "it uses state, which the solver does not take";
