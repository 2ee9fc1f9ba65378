//! How small each node's values can be, and whether they can grow without end.

use troth_library::Value;
use troth_runtime::Limits;
use troth_sema::program::{Program, Seen, TypeId};

use crate::build::{DEEPEST, MOST_ITEMS};
use crate::dictionary::LONGEST;
use crate::node::{Node, NodeId, Sequence, Shape};

/// Of a node's least value. Both stay at their highest for a type that contains itself with no way out.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Least {
    depth: u32,
    bytes: usize,
}

/// Marks the shallowest variants and the unruly nodes. Fails with a type that no value can be built of, and the reason.
pub(crate) fn measure(program: &Program, nodes: &mut [Node], limits: Limits) -> Result<(), (TypeId, String)> {
    let least = find_least(nodes);
    // Parts mostly come after what holds them, and the innermost is the one to blame.
    for (node, least) in nodes.iter().zip(&least).rev().filter(|(_, least)| least.depth < u32::MAX) {
        let why = if node.shape.lengths().is_some_and(|(low, high)| (MOST_ITEMS + 1..=high).contains(&low)) {
            format!("it must have more than {MOST_ITEMS} items")
        } else if least.bytes > limits.memory_mb.saturating_mul(1 << 20) {
            format!("its smallest value needs more than the limit on memory, {} MB", limits.memory_mb)
        } else if least.depth >= DEEPEST {
            format!("it is nested {DEEPEST} deep or more")
        } else {
            continue;
        };
        return Err((node.ty, why));
    }
    let mut breadths = vec![None; nodes.len()];
    (0..nodes.len()).for_each(|id| _ = breadth(program, nodes, &mut breadths, id));
    Ok(())
}

fn find_least(nodes: &mut [Node]) -> Vec<Least> {
    const NONE: Least = Least { depth: u32::MAX, bytes: usize::MAX };
    const WORD: usize = size_of::<i64>();
    let (mut all, mut changed) = (vec![NONE; nodes.len()], true);
    while std::mem::take(&mut changed) {
        for (id, node) in nodes.iter_mut().enumerate().rev() {
            // Bounds that leave no length are left for drawing to reject.
            let length = node.shape.lengths().filter(|(low, high)| low <= high).map_or(0, |(low, _)| low as usize);
            let least = match &mut node.shape {
                Shape::Data { variants, shallowest, .. } => {
                    let of_variant = |fields: &Vec<NodeId>| {
                        fields.iter().fold(Least { depth: 0, bytes: size_of::<Value>() }, |least, &field| Least {
                            depth: least.depth.max(all[field].depth.saturating_add(1)),
                            bytes: least.bytes.saturating_add(all[field].bytes.max(size_of::<Value>())),
                        })
                    };
                    let (least, variant) = variants.iter().map(of_variant).zip(0..).min().unwrap_or((NONE, 0));
                    *shallowest = variant;
                    least
                }
                Shape::Text { .. } | Shape::Sequence { kind: Sequence::Bytes, .. } => Least { depth: 0, bytes: length },
                &mut Shape::Sequence { item, .. } if length > 0 => Least {
                    depth: all[item].depth.saturating_add(1),
                    bytes: all[item].bytes.max(WORD).saturating_mul(length),
                },
                _ => Least { depth: 0, bytes: WORD },
            };
            if least < all[id] {
                (all[id], changed) = (least, true);
            }
        }
    }
    all
}

/// How many nodes it would be with none of them shared. One that contains itself counts as one, since room keeps it in check.
fn breadth(program: &Program, nodes: &mut [Node], known: &mut [Option<i64>], id: NodeId) -> i64 {
    if let Some(breadth) = known[id] {
        return breadth;
    }
    known[id] = Some(1);
    let parts = match &nodes[id].shape {
        Shape::Sequence { item, .. } => vec![*item],
        shape => shape.variants().concat(),
    };
    let sum = parts.into_iter().map(|part| breadth(program, nodes, known, part)).fold(1, i64::saturating_add);
    let is_recursive = contains_itself(program, nodes[id].ty);
    nodes[id].is_unruly = is_recursive || sum > LONGEST;
    *known[id].insert(if is_recursive { 1 } else { sum })
}

fn contains_itself(program: &Program, ty: TypeId) -> bool {
    let mut within = Seen::of(program[ty].contents());
    while let Some(part) = within.take() {
        if part == ty {
            return true;
        }
        within.extend(program[part].contents());
    }
    false
}
