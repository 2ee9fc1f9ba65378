//! Finds where two values of one type first differ.

use troth_library::Value;
use troth_runtime::show;
use troth_sema::program::{Program, Type, TypeId};

/// How far apart floats may be, relative to their size, unless a binding says.
const FLOAT_TOLERANCE: f64 = 1e-9;

pub(crate) struct Difference {
    /// From the whole value to the part, such as `.items[2].price`.
    pub path: String,
    pub ty: TypeId,
    /// `None` where that side lacks the item or key.
    pub sides: [Option<Value>; 2],
}

/// `within` widens the comparison of floats, and extends it to decimals.
pub(crate) fn difference(
    program: &Program,
    ty: TypeId,
    a: &Value,
    b: &Value,
    within: Option<f64>,
) -> Option<Difference> {
    if a == b {
        return None;
    }
    let here = || Some(Difference { path: String::new(), ty, sides: [Some(a.clone()), Some(b.clone())] });
    let inside = |step: &dyn Fn() -> String, ty: TypeId, a: Option<Value>, b: Option<Value>| {
        let mut found = match (&a, &b) {
            (Some(a), Some(b)) => difference(program, ty, a, b, within)?,
            _ => Difference { path: String::new(), ty, sides: [a, b] },
        };
        found.path.insert_str(0, &step());
        Some(found)
    };
    match (&program[ty], within) {
        _ if program.secret(ty).is_some() => here(),
        (Type::Float, _) if is_close(a.float(), b.float(), within) => None,
        (Type::Decimal, Some(f64::MIN_POSITIVE..))
            if is_close(a.decimal().to_float(), b.decimal().to_float(), within) =>
        {
            None
        }
        (&Type::List(item), _) => (0..a.list().len().max(b.list().len()))
            .find_map(|index| inside(&|| format!("[{index}]"), item, a.list().get(index), b.list().get(index))),
        (&Type::Set(item), _) if a.set().len() == b.set().len() => {
            a.set().iter().zip(b.set()).find_map(|(a, b)| difference(program, item, a, b, within)).and_then(|_| here())
        }
        (&Type::Map(key_type, item), _) => a.map().keys().chain(b.map().keys()).find_map(|key| {
            let step = || format!("[{}]", show::abridged(program, key_type, key, 60));
            inside(&step, item, a.map().get(key).cloned(), b.map().get(key).cloned())
        }),
        (whole @ (Type::Tuple(_) | Type::Record(_) | Type::Enum(_)), _) if a.variant() == b.variant() => {
            whole.parts(a.variant()).into_iter().enumerate().find_map(|(index, part)| {
                let step = || match whole {
                    Type::Record(record) => format!(".{}", record.fields[index].name),
                    Type::Enum(_) if a.fields().len() == 1 => String::new(),
                    _ => format!(".{index}"),
                };
                inside(&step, part, Some(a.fields()[index].clone()), Some(b.fields()[index].clone()))
            })
        }
        _ => here(),
    }
}

fn is_close(a: f64, b: f64, within: Option<f64>) -> bool {
    // Nothing is relatively close to zero, so there a stated tolerance is absolute.
    let size = if within.is_some() && (a == 0.0 || b == 0.0) { 1.0 } else { a.abs().max(b.abs()) };
    a.is_finite() && b.is_finite() && (a - b).abs() <= within.unwrap_or(FLOAT_TOLERANCE) * size
}
