//! A project in a temporary folder, and a short notation for signatures and replies.

use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::value::RawValue;
use tempfile::TempDir;
use troth_targets::{Batch, Callable, Field, Language, Reply, Settings, Shape, ShapeId, Target, Variant, Worker};

/// The named types that signatures may use. A variant is `Name`, `Name=spelling` or `Name(payload)`.
const TYPES: &[(&str, &str)] = &[
    ("Tier", "enum Standard, Gold"),
    ("Standing", "enum Active, PastDue=overdue"),
    ("Grade", "enum Top=A, Near=A-, Large=MB, B"),
    ("Metal", "enum Standard, Gold, Platinum"),
    ("Figure", "enum Dot, Circle(int), Rectangle(int, int)"),
    ("Item", "unit_price: decimal, quantity: int"),
    ("Order", "order_id: string, tier: Tier, items: list(Item)"),
    ("Person", "full_name: string, nickname: option(string)"),
    ("Stranger", "full_name: string, nickname: option(string), shoe_size: int"),
    ("Tree", "label: int, children: list(Tree)"),
    ("Summary", "line_count: int"),
    ("Wider", "line_count: int, page_count: int"),
];

pub fn tools() -> PathBuf {
    let default = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../.tools");
    let tools = env::var_os("TROTH_TOOLS").map_or_else(default, PathBuf::from);
    tools.canonicalize().expect("run scripts/install-tools first")
}

pub struct Project {
    pub root: PathBuf,
    pub language: Language,
    pub settings: Settings,
    shapes: Vec<Shape>,
    callables: Vec<Callable>,
    _folder: TempDir,
}

impl Project {
    pub fn new(language: Language) -> Self {
        let folder = TempDir::new().unwrap();
        let root = folder.path().canonicalize().unwrap().join("café project");
        fs::create_dir(&root).unwrap();
        let runtime = match language {
            Language::Python => Some("python/bin/python"),
            Language::Go => Some("go/bin/go"),
            Language::CSharp => Some("dotnet/lib/dotnet/dotnet"),
            _ => None,
        };
        let runtime = runtime.map(|path| tools().join(path));
        let settings = Settings { runtime, call_seconds: 20.0, ..Settings::default() };
        let shapes = vec![Shape::Unit; TYPES.len()];
        let mut project = Self { root, language, settings, shapes, callables: Vec::new(), _folder: folder };
        for (index, (name, body)) in TYPES.iter().enumerate() {
            project.shapes[index] = project.named(name, body);
        }
        project
    }

    /// A copy of a folder under `tests/fixtures`.
    pub fn from_fixture(language: Language, name: &str) -> Self {
        let project = Self::new(language);
        copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name), &project.root);
        project
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// Adds a callable with a signature such as `a: int, b: list(Item) -> int`, or `-> int?` if it is fallible.
    pub fn bind(&mut self, reference: &str, signature: &str) -> &mut Callable {
        let (parameters, result) = signature.split_once("->").unwrap();
        let callable = Callable {
            name: reference.rsplit([':', '.']).next().unwrap().to_owned(),
            reference: reference.to_owned(),
            folder: self.root.clone(),
            parameters: self.fields(parameters),
            result: self.shape(result.trim().trim_end_matches('?')),
            fallible: result.ends_with('?'),
            ..Callable::default()
        };
        self.callables.push_mut(callable)
    }

    pub fn target(&self) -> Target {
        let cache = self.root.join(".troth");
        Target::prepare(self.language, &self.shapes, &self.callables, &self.settings, &self.root, &cache).unwrap()
    }

    /// Binds each `(reference, signature, arguments, reply)`, makes the call, and checks what comes of it.
    pub fn check(&mut self, rows: &[(&str, &str, &str, &str)]) {
        let first = self.callables.len();
        for (reference, signature, ..) in rows {
            self.bind(reference, signature);
        }
        let mut worker = self.target().connect();
        let mismatches = rows.iter().enumerate().filter_map(|(row, (reference, _, arguments, expected))| {
            let reply = call(&mut worker, first + row, &[arguments], true).remove(0);
            (!matches(&reply, expected))
                .then(|| format!("{reference}({arguments}): expected {expected}, got {reply}\n"))
        });
        let mismatches: String = mismatches.collect();
        assert!(mismatches.is_empty(), "\n{mismatches}");
        self.callables.truncate(first);
    }

    fn named(&mut self, name: &str, body: &str) -> Shape {
        let name = name.to_owned();
        let Some(variants) = body.strip_prefix("enum ") else {
            return Shape::Record { name, fields: self.fields(body) };
        };
        let variant = |text: &str| {
            let (head, payload) = self.applied(text);
            let (name, spelling) = head.split_once('=').map_or((head, None), |(name, spelling)| (name, Some(spelling)));
            Variant { name: name.to_owned(), spelling: spelling.map(str::to_owned), payload }
        };
        Shape::Enum { name, variants: split(variants).map(variant).collect() }
    }

    fn fields(&mut self, text: &str) -> Vec<Field> {
        let pairs = split(text).map(|field| field.split_once(": ").unwrap());
        pairs.map(|(name, shape)| Field { name: name.to_owned(), shape: self.shape(shape) }).collect()
    }

    fn applied<'a>(&mut self, text: &'a str) -> (&'a str, Vec<ShapeId>) {
        let (head, rest) = text.strip_suffix(')').and_then(|text| text.split_once('(')).unwrap_or((text, ""));
        (head, split(rest).map(|item| self.shape(item)).collect())
    }

    fn shape(&mut self, text: &str) -> ShapeId {
        if let Some(index) = TYPES.iter().position(|(name, _)| *name == text) {
            return index;
        }
        let shape = match self.applied(text) {
            ("tuple", items) => serde_json::json!({ "kind": "tuple", "items": items }),
            ("map", items) => serde_json::json!({ "kind": "map", "key": items[0], "value": items[1] }),
            (kind, items) => serde_json::json!({ "kind": kind, "item": items.first() }),
        };
        self.shapes.push(serde_json::from_value(shape).unwrap());
        self.shapes.len() - 1
    }
}

/// Splits at the commas outside parentheses.
fn split(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let is_separator = move |character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        character == ',' && depth == 0
    };
    text.split(is_separator).map(str::trim).filter(|part| !part.is_empty())
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let destination = to.join(entry.file_name());
        if entry.path().is_dir() {
            copy(&entry.path(), &destination);
        } else {
            fs::copy(entry.path(), destination).unwrap();
        }
    }
}

/// Makes one call for each list of arguments. A value comes back as its JSON, and anything else as `kind: message`.
pub fn call(worker: &mut Worker, callable: usize, calls: &[impl AsRef<str>], new_case: bool) -> Vec<String> {
    let mut batch = Batch::default();
    for arguments in calls {
        batch.begin_call();
        for argument in serde_json::from_str::<Vec<&RawValue>>(&format!("[{}]", arguments.as_ref())).unwrap() {
            batch.argument().extend_from_slice(argument.get().as_bytes());
        }
    }
    let describe = |reply| match reply {
        Reply::Value(json) => {
            serde_json::from_str::<serde_json::Value>(json).unwrap().to_string().replace("+00:00", "Z")
        }
        Reply::Refused { raises, message } => format!("refused: {raises:?} {message}"),
        Reply::Failed(message) => format!("failed: {message}"),
        Reply::OutOfRange(message) => format!("out of range: {message}"),
        Reply::Unfit(message) => format!("unfit: {message}"),
        Reply::Hung => "hung".to_owned(),
        Reply::Exited(how) => format!("exited: {how}"),
        Reply::Unrepeatable(what) => format!("unrepeatable: {what}"),
    };
    match worker.call(callable, &batch, new_case) {
        Ok(replies) => replies.iter().map(describe).collect(),
        Err(cause) => vec![format!("blocked: {cause}")],
    }
}

/// Whether a reply is the expected text, in which `*` stands for anything.
pub fn matches(reply: &str, expected: &str) -> bool {
    let Some((start, rest)) = expected.split_once('*') else { return reply == expected };
    let Some(reply) = reply.strip_prefix(start) else { return false };
    (0..=reply.len()).filter_map(|skipped| reply.get(skipped..)).any(|tail| matches(tail, rest))
}

#[track_caller]
pub fn assert_replies(replies: &[String], expected: &[&str]) {
    let agree =
        replies.len() == expected.len() && replies.iter().zip(expected).all(|(reply, want)| matches(reply, want));
    assert!(agree, "expected {expected:#?}, got {replies:#?}");
}
