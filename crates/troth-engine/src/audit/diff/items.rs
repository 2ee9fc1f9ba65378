//! The items of a version, and which of one version is which of the other.

use rustc_hash::FxHashMap;
use troth_sema::program::{Check, FunctionId, FunctionKind};
use troth_syntax::Span;

use crate::Project;
use crate::plan::{kind_of, label};

pub(super) struct Item<'p> {
    pub project: &'p Project,
    pub id: Option<String>,
    pub kind: &'static str,
    pub name: String,
    pub span: Span,
    pub content: Content<'p>,
}

#[derive(Clone, Copy)]
pub(super) enum Content<'p> {
    Function(FunctionId),
    Check(&'p Check),
    /// A goal or a requirement is its words alone.
    Words,
}

impl Item<'_> {
    pub fn is_chosen(&self) -> bool {
        self.project.is_chosen(self.span.file)
    }

    /// Ways to know an item again, surest first.
    fn keys(&self) -> [Option<String>; 3] {
        let class = match self.content {
            Content::Function(_) => "function",
            Content::Check(_) => "check",
            Content::Words => "words",
        };
        let name = format!("{:?}", (if class == "check" { self.kind } else { class }, &self.name));
        [
            self.id.as_ref().map(|id| format!("{class} {id}")),
            Some(name.clone() + &self.project.spec_name(self.span.file)),
            Some(name),
        ]
    }
}

/// In source order.
pub(super) fn of(project: &Project) -> Vec<Item<'_>> {
    let program = &project.program;
    let functions = program.function_ids().filter_map(|id| {
        let function = &program[id];
        let kind = match function.kind {
            FunctionKind::Function if function.action.is_some() => "action",
            FunctionKind::Function | FunctionKind::Integration => "fn",
            FunctionKind::Decision => "decision",
            FunctionKind::Constant => "const",
            FunctionKind::Check
            | FunctionKind::Request(_)
            | FunctionKind::Hole
            | FunctionKind::Validator
            | FunctionKind::Library => return None,
        };
        let (name, stable_id) =
            (label(program, id, &function.name).into(), function.id.as_ref().map(|own| label(program, id, own).into()));
        let item = Item { project, id: stable_id, kind, name, span: function.span, content: Content::Function(id) };
        project.sources[function.span.file].path.is_some().then_some(item)
    });
    let item = |id: &str, kind, name: &str, span, content| Item {
        project,
        id: Some(id.into()),
        kind,
        name: name.into(),
        span,
        content,
    };
    let checks = program
        .checks
        .iter()
        .map(|check| item(&check.id, kind_of(check).name(), &check.name, check.span, Content::Check(check)));
    let goals = program.goals.iter().map(|goal| item(&goal.id, "goal", &goal.text, goal.span, Content::Words));
    let requirements = program.requirements.iter().map(|requirement| {
        item(&requirement.id, requirement.strength.word(), &requirement.text, requirement.span, Content::Words)
    });
    let mut items: Vec<_> = functions.chain(checks).chain(goals).chain(requirements).collect();
    items.sort_by_key(|item| item.span);
    items
}

/// Each new item with its old self, if it has one, and then the old items that are left.
pub(super) fn pair<'p>(old: Vec<Item<'p>>, new: Vec<Item<'p>>) -> Vec<(Option<Item<'p>>, Option<Item<'p>>)> {
    let mut old: Vec<_> = old.into_iter().map(Some).collect();
    let mut pairs: Vec<_> = new.into_iter().map(|item| (None, item)).collect();
    for pass in 0..3 {
        let mut places: FxHashMap<String, Vec<usize>> = FxHashMap::default();
        for (place, item) in old.iter().enumerate().rev() {
            item.iter()
                .filter_map(|item| item.keys()[pass].take())
                .for_each(|key| places.entry(key).or_default().push(place));
        }
        for (before, after) in pairs.iter_mut().filter(|(before, _)| before.is_none()) {
            let place = after.keys()[pass].take().and_then(|key| places.get_mut(&key)?.pop());
            *before = place.and_then(|place| old[place].take());
        }
    }
    let left = old.into_iter().flatten().map(|before| (Some(before), None));
    pairs.into_iter().map(|(before, after)| (before, Some(after))).chain(left).collect()
}
