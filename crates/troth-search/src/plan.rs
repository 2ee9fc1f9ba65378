//! From types and hints to the tree of nodes.

use rustc_hash::FxHashMap;
use troth_library::{Value, time};
use troth_runtime::Machine;
use troth_runtime::show::type_name;
use troth_sema::program::{BinaryOp, Expr, ExprKind, FunctionId, Literal, LocalId, Move, Type, TypeId};

use crate::dictionary::Dictionary;
use crate::extent;
use crate::hints::{Hints, Part, Reader, Subject, conjuncts};
use crate::node::{Bounds, Edge, Node, NodeId, Operand, Sequence, Shape};
use crate::random::Pattern;
use crate::range::Range;

const TIME_GRAINS: &[i64] = &[time::MICROS_PER_DAY, 3_600_000_000, 1_000_000, 1_000_000, 1_000_000, 1_000, 1_000, 1];

/// Past so many nodes, no more records are planned with hints of their own.
const MOST_NODES: usize = 50_000;

/// The nodes, and those of the function's parameters. The error says why no input can be generated.
pub(crate) fn plan(
    machine: &mut Machine,
    function: FunctionId,
    dictionary: &Dictionary,
) -> Result<(Vec<Node>, Vec<NodeId>), String> {
    let (program, limits) = (machine.program(), machine.limits());
    let malformed = program.sequence(function).and_then(|sequence| {
        let variant = sequence.moves.iter().position(|step| matches!(step, Move::Misuse(_)))?;
        Some(program[sequence.step].parts(variant as u32)[1])
    });
    let mut planner = Planner {
        machine,
        dictionary,
        nodes: Vec::new(),
        unhinted: FxHashMap::default(),
        members: Vec::new(),
        open: Vec::new(),
        twins: Vec::new(),
        malformed,
        is_lax: false,
    };
    let refusal = |ty| format!("no input can be generated for `{}`", type_name(program, ty));
    let parameters = planner.group(function, Vec::new()).map_err(refusal)?;
    for &(twin, original) in &planner.twins {
        let (variants, is_group) = (planner.nodes[original].shape.variants().to_vec(), true);
        planner.nodes[twin].shape = Shape::Data { variants, shallowest: 0, is_group };
    }
    extent::measure(program, &mut planner.nodes, limits).map_err(|(ty, why)| format!("{}: {why}", refusal(ty)))?;
    for node in &mut planner.nodes {
        let has_words = match &node.shape {
            Shape::Word { bounds: Bounds { fixed: Range::Word(low, high), .. }, .. } => low <= high,
            shape => matches!(shape, Shape::Tag { .. }),
        };
        node.is_bare_word = has_words && node.is_plain();
    }
    Ok((planner.nodes, parameters))
}

struct Planner<'m, 'p> {
    machine: &'m mut Machine<'p>,
    dictionary: &'m Dictionary,
    nodes: Vec<Node>,
    /// Sharing these is what lets a type contain itself.
    unhinted: FxHashMap<TypeId, NodeId>,
    /// The members so far of the group in hand.
    members: Vec<(LocalId, NodeId)>,
    /// The types whose shapes are being planned, outermost first.
    open: Vec<TypeId>,
    /// Nodes that are to have the shape of another, once that is finished.
    twins: Vec<(NodeId, NodeId)>,
    /// The arguments of a [`Move::Misuse`]. Within them it is lax, and reads no validators.
    malformed: Option<TypeId>,
    is_lax: bool,
}

impl<'p> Planner<'_, 'p> {
    /// The nodes of a function's parameters, steered by its preconditions and by `hints` from further out.
    fn group(&mut self, id: FunctionId, mut hints: Vec<Hints<'p>>) -> Result<Vec<NodeId>, TypeId> {
        let function = &self.machine.program()[id];
        let locals: Vec<LocalId> = function.parameters.iter().map(|parameter| parameter.local).collect();
        hints.resize_with(locals.len(), Hints::default);
        for holds in function.requires.iter().flat_map(|condition| conjuncts(&condition.holds)) {
            // A condition is about the last parameter that it reads.
            let read = holds.free_locals();
            let last = locals.iter().rposition(|local| read.contains(local)).unwrap_or(0);
            if let Some(hints) = hints.get_mut(last) {
                let subject =
                    Subject { function: id, local: locals[last], earlier: &locals[..last], is_advisory: false };
                Reader { machine: self.machine }.read(hints, subject, holds);
            }
        }
        let outer = std::mem::take(&mut self.members);
        for (&local, hints) in locals.iter().zip(hints) {
            let node = self.node(function.local(local).ty, Some(hints))?;
            self.members.push((local, node));
        }
        Ok(std::mem::replace(&mut self.members, outer).into_iter().map(|(_, node)| node).collect())
    }

    fn node(&mut self, ty: TypeId, hints: Option<Hints<'p>>) -> Result<NodeId, TypeId> {
        if self.malformed == Some(ty) && !self.is_lax {
            return self.lax_node(ty);
        }
        let id = self.nodes.len();
        let is_unhinted = hints.as_ref().is_none_or(Hints::is_empty);
        if is_unhinted && *self.unhinted.entry(ty).or_insert(id) != id {
            return Ok(self.unhinted[&ty]);
        }
        let mut hints = hints.unwrap_or_default();
        self.nodes.push(Node::new(ty, Shape::Uuid));
        // A validator may hint its own type again, without end. Hints on what it checks only steer, so they can go.
        let is_spent = self.open.iter().filter(|&&open| open == ty).count() > 1 || id > MOST_NODES;
        let shape = if is_spent && !is_unhinted && self.machine.program()[ty].validators().next().is_some() {
            let original = self.node(ty, None)?;
            self.twins.push((id, original));
            Shape::Uuid
        } else {
            self.open.push(ty);
            let shape = self.shape(ty, &mut hints)?;
            self.open.pop();
            shape
        };
        // A choice or a repair takes no notice of the other hints.
        let checks_all = hints.choices.is_some() || !hints.repairs.is_empty();
        let filters = hints.conditions.into_iter().filter(|conjunct| checks_all || !conjunct.is_built);
        self.nodes[id] = Node {
            filters: filters
                .map(|conjunct| self.machine.fragment(conjunct.function, conjunct.holds, conjunct.parameters))
                .collect(),
            choices: hints.choices,
            repairs: hints.repairs,
            landmarks: self.dictionary.landmarks(ty, &shape),
            gaps: self.dictionary.gaps(ty, &shape),
            ..Node::new(ty, shape)
        };
        Ok(id)
    }

    fn lax_node(&mut self, ty: TypeId) -> Result<NodeId, TypeId> {
        let strict = std::mem::take(&mut self.unhinted);
        self.is_lax = true;
        let node = self.node(ty, None);
        (self.unhinted, self.is_lax) = (strict, false);
        node
    }

    fn shape(&mut self, ty: TypeId, hints: &mut Hints<'p>) -> Result<Shape, TypeId> {
        let word = |range: std::ops::RangeInclusive<i64>| Range::Word(*range.start(), *range.end());
        let (length, limits) = (self.bounds(Range::LENGTHS, &hints.lengths), &hints.bounds);
        let (kind, item) = match &self.machine.program()[ty] {
            Type::Unit => return Ok(Shape::Tag { count: 1 }),
            Type::Bool => return Ok(Shape::Tag { count: 2 }),
            Type::Enum(declared) if declared.is_plain() => {
                return Ok(Shape::Tag { count: declared.variants.len() as i64 });
            }
            Type::Int => return Ok(Shape::Word { bounds: self.bounds(Range::INTS, limits), grains: &[] }),
            Type::Date => return Ok(Shape::Word { bounds: self.bounds(word(time::DATES), limits), grains: &[] }),
            Type::Instant => {
                return Ok(Shape::Word { bounds: self.bounds(word(time::INSTANTS), limits), grains: TIME_GRAINS });
            }
            Type::Duration => return Ok(Shape::Word { bounds: self.bounds(Range::INTS, limits), grains: TIME_GRAINS }),
            Type::Decimal => {
                return Ok(Shape::Decimal { bounds: self.bounds(Range::decimals(), limits), places: hints.places });
            }
            Type::Float => return Ok(Shape::Float { bounds: self.bounds(Range::FLOATS, limits) }),
            Type::Uuid => return Ok(Shape::Uuid),
            Type::String => {
                let pattern = hints.pattern.take().and_then(|text| Some((text.clone(), Pattern::new(&text)?)));
                return Ok(Shape::Text { length, pattern });
            }
            Type::Record(record) if record.secret() == Some(TypeId::STRING) => {
                // Its node is shared with no other string.
                let shared = self.unhinted.remove(&TypeId::STRING);
                let text = self.node(TypeId::STRING, hints.parts.remove(&Part::Field { variant: 0, index: 0 }))?;
                self.unhinted.remove(&TypeId::STRING);
                self.unhinted.extend(shared.map(|node| (TypeId::STRING, node)));
                self.nodes[text].is_secret = true;
                return Ok(Shape::Data { variants: vec![vec![text]], shallowest: 0, is_group: false });
            }
            Type::Tuple(_) | Type::Record(_) => return self.data(ty, 1, hints),
            Type::Enum(declared) => return self.data(ty, declared.variants.len() as u32, hints),
            Type::Never | Type::Function { .. } => return Err(ty),
            Type::Bytes => {
                let byte = Shape::Word { bounds: self.bounds(word(0..=255), &[]), grains: &[] };
                let landmarks = self.dictionary.landmarks(TypeId::INT, &byte);
                (Sequence::Bytes, self.add(Node { landmarks, ..Node::new(TypeId::INT, byte) }))
            }
            &Type::List(item) => (Sequence::List, self.node(item, hints.parts.remove(&Part::Item))?),
            &Type::Set(item) => (Sequence::Set, self.node(item, hints.parts.remove(&Part::Item))?),
            &Type::Map(key, value) => {
                let pair = vec![
                    self.node(key, hints.parts.remove(&Part::Item))?,
                    self.node(value, hints.parts.remove(&Part::MapValue))?,
                ];
                (
                    Sequence::Map,
                    self.add(Node::new(ty, Shape::Data { variants: vec![pair], shallowest: 0, is_group: false })),
                )
            }
        };
        Ok(Shape::Sequence { kind, length, item })
    }

    fn add(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    fn data(&mut self, id: TypeId, variant_count: u32, hints: &mut Hints<'p>) -> Result<Shape, TypeId> {
        let ty = &self.machine.program()[id];
        let variants = (0..variant_count).map(|variant| {
            let parts = ty.parts(variant).into_iter().zip(0..);
            let parts = parts.map(|(ty, index)| (ty, hints.parts.remove(&Part::Field { variant, index })));
            match ty.validator(variant).filter(|_| !self.is_lax) {
                Some(validator) => self.group(validator, parts.map(|(_, hints)| hints.unwrap_or_default()).collect()),
                None => parts.map(|(ty, hints)| self.node(ty, hints)).collect(),
            }
        });
        let is_group = (0..variant_count).any(|variant| ty.validator(variant).is_some());
        Ok(Shape::Data { variants: variants.collect::<Result<_, _>>()?, shallowest: 0, is_group })
    }

    fn bounds(&self, mut fixed: Range, limits: &[(Edge, Operand, &Expr)]) -> Bounds {
        let mut computed = Vec::new();
        for (edge, operand, expr) in limits {
            match operand {
                Operand::Fixed(bound) => fixed.narrow(*edge, bound),
                Operand::Computed(entry) => {
                    computed.push((*edge, *entry));
                    self.loosest(expr, edge.is_low).inspect(|bound| fixed.narrow(*edge, bound));
                }
            }
        }
        Bounds { fixed, computed }
    }

    /// The lowest or highest that `member`, `member + 1` or `member - 1` can be, which lets small dependent domains be seen.
    fn loosest(&self, bound: &Expr, lowest: bool) -> Option<Value> {
        match &bound.kind {
            ExprKind::Local(local) => {
                let node = &self.nodes[self.members.iter().find(|(member, _)| member == local)?.1];
                match &node.shape {
                    Shape::Word { bounds, .. } | Shape::Decimal { bounds, .. } => {
                        Some(bounds.fixed.ends()[usize::from(!lowest)].clone())
                    }
                    _ => None,
                }
            }
            ExprKind::Binary { op: op @ (BinaryOp::Add | BinaryOp::Subtract), left, right } => {
                let ExprKind::Literal(Literal::Int(offset)) = right.kind else { return None };
                let base = self.loosest(left, lowest)?.word();
                Some(
                    if *op == BinaryOp::Add { base.saturating_add(offset) } else { base.saturating_sub(offset) }.into(),
                )
            }
            _ => None,
        }
    }
}

impl Hints<'_> {
    fn is_empty(&self) -> bool {
        let limits =
            self.bounds.len() + self.lengths.len() + self.repairs.len() + self.conditions.len() + self.parts.len();
        limits == 0 && self.places.is_none() && self.pattern.is_none() && self.choices.is_none()
    }
}
