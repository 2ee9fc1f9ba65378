//! Compiles hot code with Cranelift.
//!
//! Native code runs the usual path of the VM's own instructions. At anything else, such as a fault or an empty meter,
//! it writes its frames back into the fiber and leaves, and the interpreter goes on from that instruction. So faults,
//! stack traces and limits are the same in both, because only one of them handles those.

mod flow;
mod host;
mod probe;
mod translate;
mod view;

use serde::Deserialize;

use crate::fiber::Fiber;
use crate::image::Image;
use crate::interpret::{Memory, Pause, interpret};
use flow::Flow;
use host::Host;

/// Costs, in interpreted steps. Compiling takes no more time than has been spent interpreting, so it cannot slow a run
/// by more than half, and a short run compiles nothing.
const STARTING: i64 = 2_000_000;
const PER_INSTRUCTION: i64 = 10_000;
const PER_PAUSE: i64 = 10;
/// Code that is entered fewer times than this is not worth compiling.
const VISITS: u32 = 16;

/// When code is compiled to native code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tiering {
    Hot,
    Always,
    Never,
}

/// How many cases in a row returned, and how many of those reached an assertion.
#[derive(Clone, Copy, Debug, Default)]
pub struct Held {
    pub cases: u64,
    pub asserted: u64,
}

pub(crate) struct Tier {
    tiering: Tiering,
    /// Interpreted steps that have not yet been spent on compiling.
    credit: i64,
    host: Option<Host>,
    /// By instruction: the code that holds it, and which of that code's entries it is.
    places: Vec<Place>,
    /// By code.
    visits: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
struct Place {
    code: u32,
    entry: Option<u16>,
}

/// The visits of code that has been compiled, or cannot be.
const SETTLED: u32 = u32::MAX;

impl Tier {
    pub fn new(tiering: Tiering) -> Tier {
        let credit = if tiering == Tiering::Always { i64::MAX / 2 } else { 0 };
        Tier { tiering, credit, host: None, places: Vec::new(), visits: Vec::new() }
    }

    pub fn count(&self) -> usize {
        self.host.as_ref().map_or(0, Host::count)
    }

    /// Runs the fiber to its next pause.
    #[inline]
    pub fn advance(&mut self, image: &Image, memory: &mut Memory, fiber: &mut Fiber) -> Pause {
        if self.host.is_some() {
            if let Some(pause) = self.run_natively(image, memory, fiber) {
                return pause;
            }
        } else if self.credit > STARTING && self.tiering != Tiering::Never {
            return self.start();
        }
        let fuel = fiber.meter.fuel;
        let pause = interpret(image, memory, fiber, self.host.is_some());
        self.credit = self.credit.saturating_add(fuel - fiber.meter.fuel + PER_PAUSE);
        pause
    }

    pub fn run_each(
        &mut self,
        image: &Image,
        memory: &mut Memory,
        fiber: &mut Fiber,
        code: u32,
        table: &[i64],
    ) -> Held {
        // Code that was added since has no place yet among the compiled functions.
        let host = self.host.as_mut().filter(|_| self.visits.len() == image.codes.len());
        host.map(|host| host.run_each(image, memory, fiber, code, table)).unwrap_or_default()
    }

    /// On a processor that Cranelift does not know, the interpreter is all there is.
    #[cold]
    fn start(&mut self) -> Pause {
        self.host = Host::new();
        self.tiering = if self.host.is_some() { self.tiering } else { Tiering::Never };
        Pause::Offered
    }

    /// `None` if the interpreter is to run the next instruction.
    #[inline]
    fn run_natively(&mut self, image: &Image, memory: &mut Memory, fiber: &mut Fiber) -> Option<Pause> {
        if self.visits.len() < image.codes.len() {
            self.catch_up(image);
        }
        let Place { code, entry } = self.places[fiber.at.pc as usize];
        match entry {
            Some(entry) => self.host.as_mut()?.run(image, memory, fiber, code, entry),
            None => self.visit(image, code),
        }
    }

    #[cold]
    fn catch_up(&mut self, image: &Image) {
        self.places.resize(image.ops.len(), Place::default());
        for (index, code) in image.codes.iter().enumerate().skip(self.visits.len()) {
            let places = self.places[code.start as usize..].iter_mut().take(code.cost as usize);
            places.for_each(|place| place.code = index as u32);
        }
        self.visits.resize(image.codes.len(), if self.tiering == Tiering::Always { VISITS } else { 0 });
        self.host.iter_mut().for_each(|host| host.make_room(image.codes.len()));
    }

    fn visit(&mut self, image: &Image, code: u32) -> Option<Pause> {
        let (visits, price) =
            (&mut self.visits[code as usize], PER_INSTRUCTION * i64::from(image.codes[code as usize].cost));
        if *visits == SETTLED || self.credit < price {
            return None;
        }
        *visits += 1;
        (*visits > VISITS).then(|| *visits = SETTLED)?;
        let flow = Flow::of(image, code)?;
        self.credit -= price;
        self.host.as_mut()?.compile(image, &flow)?;
        flow.entries.iter().zip(0..).for_each(|(&pc, entry)| self.places[pc as usize].entry = Some(entry));
        Some(Pause::Offered)
    }
}
