//! Measures the memory that a case holds.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use troth_library::{Fault, List, Value};

/// Text shorter than this is counted again wherever it is shared, which saves remembering it.
const SHORT_TEXT: usize = 256;

/// The bytes reachable from `roots`, with shared values counted once.
pub(crate) fn measure(roots: [&[Value]; 2], depth_limit: usize) -> Result<usize, Fault> {
    let mut heap = Heap { seen: FxHashSet::default(), bytes: roots.into_iter().map(size_of_val).sum() };
    roots.into_iter().flatten().try_for_each(|root| heap.visit(root, depth_limit))?;
    Ok(heap.bytes)
}

struct Heap {
    seen: FxHashSet<*const u8>,
    bytes: usize,
}

impl Heap {
    fn visit(&mut self, value: &Value, depth_left: usize) -> Result<(), Fault> {
        let shared_at = match value {
            Value::Word(_) | Value::Float(_) | Value::Decimal(_) => return Ok(()),
            Value::Text(text) => (text.len() >= SHORT_TEXT).then(|| text.as_ptr()),
            Value::Bytes(bytes) => address_if_shared(bytes),
            Value::List(list) => address_if_shared(list),
            Value::Set(set) => address_if_shared(set),
            Value::Map(map) => address_if_shared(map),
            Value::Data(_, fields) => address_if_shared(fields),
        };
        if shared_at.is_some_and(|address| !self.seen.insert(address)) {
            return Ok(());
        }
        self.bytes += value.shallow_size();
        let depth_left = depth_left.checked_sub(1).ok_or(Fault::TooDeep)?;
        let mut visit = |part: &Value| self.visit(part, depth_left);
        match value {
            Value::List(list) => match &**list {
                List::Values(items) => items.iter().try_for_each(visit),
                List::Words(_) => Ok(()),
            },
            Value::Set(set) => set.iter().try_for_each(visit),
            Value::Map(map) => map.iter().try_for_each(|(key, value)| visit(key).and_then(|()| visit(value))),
            other => other.fields().iter().try_for_each(visit),
        }
    }
}

fn address_if_shared<T: ?Sized>(shared: &Rc<T>) -> Option<*const u8> {
    (Rc::strong_count(shared) > 1).then(|| Rc::as_ptr(shared).cast())
}
