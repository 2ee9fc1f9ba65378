//! Where native code and Rust meet. All of this crate's unsafe code is here.
//!
//! Its soundness rests on the translator: compiled code passes on the pointers that it is given, moved only by the
//! offsets of the VM's own frames, and touches a list only within a [`View`] that no instruction has disturbed since.

#![allow(unsafe_code, reason = "calling generated code, and being called by it")]

use std::ptr;

use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::FunctionBuilderContext;
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};
use troth_library::{List, Meter, Value};

use super::Held;
use super::flow::{Flow, MOST_WORDS};
use super::translate::{signature, translate};
use crate::apply::{Next, apply, clear};
use crate::fiber::{Fiber, Position, Registers, make_room};
use crate::image::Image;
use crate::interpret::{Memory, Pause};
use crate::op::{Bank, Op};
use crate::watch::{Sightings, Tables};

/// Native frames are on the thread's own stack, so past this many the interpreter makes the next call.
const DEEPEST: usize = 10_000;
/// The fuel that a function gives back when it has left its frame to the interpreter.
pub(super) const LEFT: i64 = i64::MIN;
/// [`Shared::entry`] while no function is being resumed.
pub(super) const CALLED: u32 = u32::MAX;
/// How many arguments go in the processor's registers. The rest go in [`Shared::words`].
pub(super) const ARGUMENTS: u16 = 3;

#[repr(C)]
pub(super) struct Returned {
    fuel: i64,
    result: i64,
}

/// It takes its frame's values, the fuel, how much deeper it may call, and its first arguments.
pub(super) type Function = unsafe extern "C" fn(*mut Value, i64, i64, i64, i64, i64) -> Returned;
/// It runs one instruction on a frame's values and [`Shared::words`]. Not zero means a jump, or else a pause.
pub(super) type Helper = unsafe extern "C" fn(*mut Shared, *const Op, *mut Value, usize) -> u32;

/// What native code reads and writes, at an address that is compiled into it.
#[repr(C)]
pub(super) struct Shared {
    pub words: [i64; MOST_WORDS],
    pub meter: Meter,
    pub entry: u32,
    pub asserted: bool,
    pub view: View,
    /// By code. Null where there is none yet.
    pub functions: *const Option<Function>,
    pub values_end: *const Value,
    pub edges: *mut u8,
    pub tables: Tables,
    image: *const (),
    memory: *mut Memory,
    pause: Option<Pause>,
    /// The frames that have been left, innermost first: the next instruction of each, and how many of `saved` are its.
    frames: Vec<(u32, usize)>,
    saved: Vec<i64>,
}

/// The items of a slot, for as long as nothing disturbs it.
#[repr(C)]
pub(super) struct View {
    pub items: *const u8,
    pub count: usize,
    /// The count, if the items are what was asked for and can be read or written in place. Otherwise zero.
    pub readable: usize,
    pub writable: usize,
}

pub(super) struct Host {
    shared: *mut Shared,
    module: Option<JITModule>,
    functions: Vec<Option<Function>>,
    /// Compiled code points at its instructions, and the image's own may move.
    ops: Vec<Vec<Op>>,
}

impl Host {
    pub fn new() -> Option<Host> {
        let mut flags = settings::builder();
        let verifies = if cfg!(debug_assertions) { "true" } else { "false" };
        for (name, value) in
            [("opt_level", "speed"), ("enable_verifier", verifies), ("unwind_info", "false"), ("is_pic", "false")]
        {
            flags.set(name, value).expect("Cranelift has this setting");
        }
        let is_known = cfg!(all(unix, any(target_arch = "x86_64", target_arch = "aarch64")));
        let isa = cranelift_native::builder().ok().filter(|_| is_known)?.finish(settings::Flags::new(flags)).ok()?;
        let shared = Shared {
            words: [0; MOST_WORDS],
            meter: Meter { fuel: 0, memory_limit: 0 },
            entry: CALLED,
            asserted: false,
            view: View { items: ptr::null(), count: 0, readable: 0, writable: 0 },
            functions: ptr::null(),
            values_end: ptr::null(),
            edges: ptr::null_mut(),
            tables: Sightings::default().tables(),
            image: ptr::null(),
            memory: ptr::null_mut(),
            pause: None,
            frames: Vec::new(),
            saved: Vec::new(),
        };
        let module = Some(JITModule::new(JITBuilder::with_isa(isa, default_libcall_names())));
        Some(Host { shared: Box::into_raw(shared.into()), module, functions: Vec::new(), ops: Vec::new() })
    }

    pub fn count(&self) -> usize {
        self.ops.len()
    }

    pub fn make_room(&mut self, codes: usize) {
        self.functions.resize(codes, None);
    }

    /// `None` if the system will not map the code.
    pub fn compile(&mut self, image: &Image, flow: &Flow) -> Option<()> {
        let module = self.module.as_mut()?;
        let (mut context, ops) = (module.make_context(), flow.ops.to_vec());
        context.func.signature = signature(module, 6, 2);
        let id = module.declare_anonymous_function(&context.func.signature).ok()?;
        translate(
            image,
            flow,
            (&ops, self.shared),
            (module, id),
            &mut context.func,
            &mut FunctionBuilderContext::new(),
        );
        module.define_function(id, &mut context).expect("the translation is valid");
        module.finalize_definitions().ok()?;
        // SAFETY: the function was compiled with this signature, in the platform's own convention.
        let function = unsafe { std::mem::transmute::<*const u8, Function>(module.get_finalized_function(id)) };
        self.functions[flow.index as usize] = Some(function);
        self.ops.push(ops);
        Some(())
    }

    #[inline]
    fn lend(&mut self, image: &Image, memory: &mut Memory, values_end: *mut Value) -> &mut Shared {
        // SAFETY: nothing else refers to `shared` while no native code is running.
        let shared = unsafe { &mut *self.shared };
        (shared.functions, shared.values_end) = (self.functions.as_ptr(), values_end);
        (shared.image, shared.memory) = (ptr::from_ref(image).cast(), memory);
        // SAFETY: it was borrowed just above. What is taken from it has to come through that pointer too.
        let memory = unsafe { &mut *shared.memory };
        (shared.edges, shared.tables) = (memory.trace.edges.as_mut_ptr(), memory.sightings.tables());
        shared
    }

    /// Calls a function on each row of words, for as long as it returns with no help from the interpreter.
    pub fn run_each(
        &mut self,
        image: &Image,
        memory: &mut Memory,
        fiber: &mut Fiber,
        index: u32,
        table: &[i64],
    ) -> Held {
        let (code, mut held) = (&image.codes[index as usize], Held::default());
        let takes_words = code.parameters.iter().all(|parameter| parameter.bank == Bank::Word);
        let is_plain = takes_words && code.result.is_none_or(|result| result.bank != Bank::Value);
        let Some(function) = self.functions.get(index as usize).copied().flatten().filter(|_| is_plain) else {
            return held;
        };
        let was_clean = fiber.clean;
        fiber.reset(code.start, code.registers);
        let (values, depth, meter) =
            (fiber.values.as_mut_ptr_range(), DEEPEST.min(fiber.limits.depth), fiber.meter.clone());
        let shared = self.lend(image, memory, values.end);
        (shared.meter, shared.entry, fiber.clean) = (meter.clone(), CALLED, was_clean);
        for row in table.chunks_exact(code.parameters.len()) {
            // SAFETY: as in `run`. This is a call, which takes its first arguments in registers and the rest as words.
            let (fuel, asserted) = unsafe {
                (*self.shared).asserted = false;
                (ARGUMENTS.into()..row.len()).for_each(|at| (*self.shared).words[at + 1] = row[at]);
                let [a, b, c] = [0, 1, 2].map(|at| row.get(at).copied().unwrap_or(0));
                (function(values.start, meter.fuel, depth as i64, a, b, c).fuel, (*self.shared).asserted)
            };
            if fuel == LEFT {
                // SAFETY: no native code is running.
                let shared = unsafe { &mut *self.shared };
                shared.frames.clear();
                shared.saved.clear();
                (shared.pause, fiber.clean) = (None, false);
                break;
            }
            held = Held { cases: held.cases + 1, asserted: held.asserted + u64::from(asserted) };
        }
        held
    }

    /// Resumes the fiber's innermost frame. `None` if the interpreter is to run the next instruction.
    #[inline]
    pub fn run(
        &mut self,
        image: &Image,
        memory: &mut Memory,
        fiber: &mut Fiber,
        index: u32,
        entry: u16,
    ) -> Option<Pause> {
        let (code, function) = (&image.codes[index as usize], self.functions[index as usize]?);
        let (words, depth) =
            (usize::from(code.registers.words), DEEPEST.min(fiber.limits.depth.saturating_sub(fiber.callers.len())));
        assert!(fiber.at.values as usize + usize::from(code.registers.values) <= fiber.values.len());
        let values = fiber.values.as_mut_ptr_range();
        let shared = self.lend(image, memory, values.end);
        shared.words[..words].copy_from_slice(&fiber.frame().words[..words]);
        (shared.meter, shared.entry, shared.asserted) = (fiber.meter.clone(), entry.into(), fiber.asserted);
        // SAFETY: the frame is within the values, and all that `shared` points at is borrowed until this returns.
        // Negative fuel sends the function to its entry.
        let Returned { fuel, result } =
            unsafe { function(values.start.add(fiber.at.values as usize), -1, depth as i64, 0, 0, 0) };
        // SAFETY: nothing else refers to `shared` while no native code is running.
        let shared = unsafe { &mut *self.shared };
        fiber.asserted = shared.asserted;
        if fuel == LEFT {
            shared.restore(image, fiber);
            return shared.pause.take();
        }
        fiber.meter.fuel = fuel;
        if code.result.is_some_and(|result| result.bank != Bank::Value) {
            fiber.frame().words[0] = result;
        }
        let Some(caller) = fiber.callers.pop() else { return Some(Pause::Returned) };
        fiber.at = caller;
        Some(Pause::Offered)
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        // SAFETY: no native code is running, and the only pointers to it and to `shared` go with `self`.
        unsafe {
            self.module.take().into_iter().for_each(|module| module.free_memory());
            drop(Box::from_raw(self.shared));
        }
    }
}

impl Shared {
    /// Makes the frames that were left the fiber's own, outermost first.
    #[cold]
    fn restore(&mut self, image: &Image, fiber: &mut Fiber) {
        fiber.meter.fuel = self.meter.fuel;
        while let Some((pc, code)) = self.frames.pop() {
            let registers = image.codes[code].registers;
            make_room(&mut fiber.words, &mut fiber.values, fiber.at, registers);
            let (count, start) = (usize::from(registers.words), self.saved.len() - usize::from(registers.words));
            fiber.frame().words[..count].copy_from_slice(&self.saved[start..]);
            self.saved.truncate(start);
            fiber.at.pc = pc;
            if let (false, Op::Call { base, .. } | Op::Apply { base }) =
                (self.frames.is_empty(), image.ops[pc.saturating_sub(1) as usize])
            {
                fiber.callers.push(fiber.at);
                fiber.at = Position { pc, ..fiber.at.inner(base) };
            }
        }
    }
}

/// Notes a frame that is being left. Its words are in [`Shared::words`].
pub(super) unsafe extern "C" fn leave(shared: *mut Shared, pc: u32, code: usize, words: usize) {
    // SAFETY: native code holds no reference while it calls a helper.
    let shared = unsafe { &mut *shared };
    shared.frames.push((pc, code));
    shared.saved.extend_from_slice(&shared.words[..words]);
}

pub(super) unsafe extern "C" fn run_dry(shared: *mut Shared) {
    // SAFETY: as for `leave`.
    unsafe { (*shared).pause = Some(Pause::Refuel) }
}

pub(super) unsafe extern "C" fn clear_slots(first: *mut Value, count: usize) {
    // SAFETY: they are slots of the caller's frame.
    clear(unsafe { std::slice::from_raw_parts_mut(first, count) });
}

/// The code of the closure in a slot.
pub(super) unsafe extern "C" fn closure_code(slot: *const Value) -> usize {
    // SAFETY: it is a slot of the caller's frame.
    unsafe { &*slot }.variant() as usize
}

/// Fills in [`Shared::view`] for the bytes, or else the list of words, in a slot.
pub(super) unsafe extern "C" fn look_at(shared: *mut Shared, slot: *mut Value, wants_bytes: usize) {
    // SAFETY: as for `leave`, and it is a slot of the caller's frame.
    let (view, slot) = unsafe { (&mut (*shared).view, &mut *slot) };
    let (items, count, is_wanted, is_own) = match slot {
        Value::Bytes(bytes) => (bytes.as_ptr(), bytes.len(), wants_bytes != 0, false),
        Value::List(list) => match std::rc::Rc::get_mut(list) {
            Some(List::Words(words)) => (words.as_mut_ptr().cast_const().cast(), words.len(), wants_bytes == 0, true),
            _ => match &**list {
                List::Words(words) => (words.as_ptr().cast(), words.len(), wants_bytes == 0, false),
                values => (ptr::null(), values.len(), false, false),
            },
        },
        _ => (ptr::null(), 0, false, false),
    };
    let readable = if is_wanted { count } else { 0 };
    *view = View { items, count, readable, writable: if is_own { readable } else { 0 } };
}

/// A helper that is compiled for this kind of instruction alone.
pub(super) fn helper(op: &Op) -> Helper {
    macro_rules! for_each_kind {
        ($($kind:ident)*) => {
            match op {
                $(Op::$kind { .. } => {
                    unsafe extern "C" fn run(shared: *mut Shared, op: *const Op, values: *mut Value, count: usize) -> u32 {
                        // SAFETY: as for `leave`; `run` has set the pointers, and the values are the caller's frame.
                        let (shared, op, values, image, memory) = unsafe {
                            let (image, memory) = (&*(*shared).image.cast(), &mut *(*shared).memory);
                            (&mut *shared, &*op, std::slice::from_raw_parts_mut(values, count), image, memory)
                        };
                        let op @ Op::$kind { .. } = op else { unreachable!("a helper is given its own instruction") };
                        let registers = &mut Registers { words: &mut shared.words, values };
                        let next = apply(op, registers, image, memory, &mut shared.meter);
                        // A new turn may have moved the others.
                        if matches!(op, Op::Follow { .. }) {
                            shared.tables = memory.sightings.tables();
                        }
                        shared.pause = Some(match next {
                            Ok(Next::Jump(_)) => return 1,
                            Ok(Next::Paid) if shared.meter.fuel < 0 => Pause::Refuel,
                            Ok(Next::On | Next::Paid) => return 0,
                            Ok(Next::Needs(memo)) => Pause::Needs(memo),
                            Err(fault) => Pause::Faulted(fault),
                        });
                        1
                    }
                    run
                })*
                _ => unreachable!("it is no instruction on values"),
            }
        };
    }
    for_each_kind!(Float Decimal Widen JumpValues JumpConstant Constant Clone Move Clear Construct Variant Field Len Item Entry
        Store Swap Push Append Show Native Recall Probe Mark Follow)
}
