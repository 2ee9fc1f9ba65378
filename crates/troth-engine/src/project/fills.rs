//! The files that fill holes: where each is, what it was written for, and whether that still holds.

use std::path::{Path, PathBuf};

use troth_evidence::{Diagnostic, digest, store};
use troth_sema::Compilation;
use troth_sema::program::{Binding, Fill, Fills, FunctionId, Hole, Language, Program};
use troth_syntax::{FileId, Sources, Span, TokenKind, lex};
use troth_targets::Seal;

use super::Project;

/// What follows a spec's stem in the name of the folder of its fills.
const FOLDER: &str = "fills";
const MARK: &str = "Written by `troth generate`";
const FACT_KEYS: [&str; 6] = ["for", "prompt", "author", "attempts", "accepted", "checks"];
const DIGEST_KEYS: [&str; 3] = ["prompt-digest", "contract-digest", "code-digest"];

/// The place for one hole's Troth code, or for one function's code in another language.
#[derive(Clone, Debug)]
pub(crate) struct Slot {
    /// `None` for Troth.
    pub language: Option<Language>,
    /// In another language, the first of its function's holes.
    pub hole: Hole,
    pub path: PathBuf,
    /// The file's text, if there is one.
    pub text: Option<String>,
    /// Why that text is not to be used.
    pub staleness: Option<String>,
    /// Whether a person wrote or changed it.
    pub is_edited: bool,
    /// Where a candidate that stands in for the file is.
    pub candidate: Option<PathBuf>,
    /// Of the prompt and of the contract, as they are now.
    digests: [String; 2],
}

/// Code that is on trial. Nothing of a project that is opened with it is written outside `scratch`.
pub(crate) struct Candidates<'d> {
    pub scratch: &'d Path,
    /// By the paths of their slots.
    pub code: Vec<(&'d Path, &'d str)>,
}

impl Candidates<'_> {
    pub const FOLDER: &'static str = "candidates";
}

pub(crate) fn is_fill(path: &Path) -> bool {
    path.ancestors().nth(2).and_then(Path::extension).is_some_and(|ending| ending == FOLDER)
}

pub(super) fn beside(sources: &Sources, file: FileId, ending: &str) -> PathBuf {
    sources[file].path.as_ref().expect("a spec has a path").with_extension(ending)
}

/// Of the words alone, so that layout and comments make no difference.
fn digest_of(texts: &[&str]) -> String {
    let words = texts.iter().flat_map(|text| {
        let tokens = lex(FileId(0), text, &mut Vec::new()).tokens.into_iter();
        let words = tokens.filter(|token| !matches!(token.kind, TokenKind::Comma | TokenKind::Semicolon));
        words.map(|token| &text[token.start as usize..token.end as usize])
    });
    digest::short(&digest::of_json(&words.collect::<Vec<_>>())).into()
}

fn code_digest(code: &str) -> String {
    digest::short(&digest::of_text(code.trim())).into()
}

/// A slot for each hole, and for each function with holes in each language, with what is on disk.
pub(super) fn slots(program: &Program, sources: &Sources) -> Vec<Slot> {
    let mut slots = Vec::new();
    for holes in program.holes.chunk_by(|a, b| a.owner.1 == b.owner.1) {
        let first = &holes[0];
        let mut contract: Vec<_> = first.contract.iter().map(|&span| sources.text(span)).collect();
        contract.sort_by_cached_key(|text| digest_of(&[text]));
        contract.push(sources.text(first.head));
        let name = first.owner.0.as_str().replace(|letter: char| !letter.is_alphanumeric(), "_");
        let (folder, contract) = (beside(sources, first.owner.1.file, FOLDER).join(&*name), digest_of(&contract));
        let mut add = |language, hole: &Hole, file: String, prompt: String| {
            let (hole, path, digests) = (hole.clone(), folder.join(file), [prompt, contract.clone()]);
            let slot =
                Slot { language, hole, path, text: None, staleness: None, is_edited: false, candidate: None, digests };
            slots.push(slot.read());
        };
        for (number, hole) in (1..).zip(holes) {
            let file = if number == 1 { format!("{name}.fill") } else { format!("{name}.{number}.fill") };
            add(None, hole, file, code_digest(&[&*hole.prompt, &hole.ty, &hole.scope.join("\n")].join("\n")));
        }
        for language in troth_emit::LANGUAGES {
            let file = match language {
                Language::Python => format!("{name}_fill.py"),
                Language::TypeScript => format!("{name}_fill.ts"),
                Language::Go => format!("{name}_fill.go"),
                Language::Java => format!("{}.java", class(&name)),
                _ => format!("{}.cs", class(&name)),
            };
            add(Some(language), first, file, digest_of(&[sources.text(first.body)]));
        }
    }
    slots
}

fn class(function: &str) -> String {
    let words = function.split('_').flat_map(|word| {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters)
    });
    words.chain("Fill".chars()).collect()
}

impl Slot {
    fn read(mut self) -> Slot {
        let text = match store::read_text(&self.path) {
            Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => return self,
            Err(cause) => {
                return Slot { staleness: Some(format!("it cannot be read: {cause}")), is_edited: true, ..self };
            }
            Ok(text) => text,
        };
        let (header, code) = self.split(&text);
        let [prompt, contract, written] = DIGEST_KEYS
            .map(|key| header.lines().find_map(|line| Some(line.split_once(key)?.1.trim_start_matches(':').trim())));
        let changed = [("prompt", prompt), ("contract", contract)].into_iter().zip(&self.digests);
        let changed = changed.filter(|((_, then), now)| then.is_some_and(|then| then != *now));
        let changed: Vec<_> = changed.map(|((what, _), _)| what).collect();
        self.staleness = (!changed.is_empty()).then(|| format!("its {} changed", changed.join(" and ")));
        let is_stamp = |line: &str| {
            let key = line.trim_start_matches(self.comment()).split(':').next().unwrap_or_default().trim();
            line.trim().is_empty() || key.starts_with(MARK) || FACT_KEYS.contains(&key) || DIGEST_KEYS.contains(&key)
        };
        self.is_edited = written != Some(&code_digest(code)) || !header.lines().all(is_stamp);
        Slot { text: Some(text), ..self }
    }

    fn comment(&self) -> &'static str {
        if self.language == Some(Language::Python) { "#" } else { "//" }
    }

    /// Into the comments up to the last digest, and the rest.
    fn split<'t>(&self, text: &'t str) -> (&'t str, &'t str) {
        let is_header = |line: &&str| line.starts_with(self.comment()) || line.trim().is_empty();
        let comments = &text[..text.split_inclusive('\n').take_while(is_header).map(str::len).sum()];
        let last = DIGEST_KEYS.iter().filter_map(|key| comments.find(&format!("{} {key}:", self.comment()))).max();
        text.split_at(last.map_or(0, |start| comments[start..].find('\n').map_or(comments.len(), |end| start + end)))
    }

    /// The file for accepted code, with a fact for each of [`FACT_KEYS`].
    pub fn stamped(&self, code: &str, facts: &[String; 6]) -> String {
        let [prompt, contract] = self.digests.clone();
        let digests = DIGEST_KEYS.into_iter().zip([prompt, contract, code_digest(code)]);
        let facts =
            FACT_KEYS.into_iter().zip(facts.iter().map(|text| text.replace("-digest", " digest"))).chain(digests);
        // In some languages a backslash or an unusual line end would close the comment.
        let plain = |text: String| {
            text.replace(|letter: char| !letter.is_alphanumeric() && !letter.is_ascii_graphic() || letter == '\\', " ")
        };
        let comment = self.comment();
        let header: String = facts.map(|(key, text)| format!("{comment} {key}: {}\n", plain(text))).collect();
        format!("{comment} {MARK}. Review it like any code; your edits are never overwritten.\n{header}\n{code}\n")
    }

    /// Each file that the code needs, the code's own first.
    pub fn files(&self, folder: &Path, text: String) -> Vec<(PathBuf, String)> {
        let mut files = vec![(folder.join(self.path.file_name().unwrap_or_default()), text)];
        if self.language == Some(Language::Go) {
            let module = crate::lane::GO_MODULE.iter().map(|(name, text)| (folder.join(name), text.to_string()));
            files.extend(module.filter(|(path, _)| !path.exists()));
        }
        files
    }

    /// What a binding calls the function.
    pub fn entry(&self) -> String {
        let class = self.path.file_stem().unwrap_or_default().to_string_lossy();
        let has_class = matches!(self.language, Some(Language::Java | Language::CSharp));
        if has_class { format!("{class}.{}", self.hole.owner.0) } else { self.hole.owner.0.to_string() }
    }

    pub fn is_filled(&self) -> bool {
        self.text.is_some() && self.staleness.is_none()
    }

    /// What to do about a stale one.
    pub fn advice(&self) -> String {
        let target = self.language.map(|language| format!(" --target {}", language.name())).unwrap_or_default();
        match self.is_edited {
            true => format!(
                "it has been edited: bring it up to date and remove its header, or delete it and run `troth generate{target}`"
            ),
            false => format!("run `troth generate{target}`"),
        }
    }

    /// Takes a candidate in place of what is on disk.
    fn take(&mut self, candidates: &Candidates, index: usize) -> std::io::Result<()> {
        let Some(&(_, code)) = candidates.code.iter().find(|(path, _)| *path == self.path) else { return Ok(()) };
        // Each text has a folder of its own, so that no build of an earlier one is taken for it.
        let folder = candidates.scratch.join(Candidates::FOLDER).join(format!("{index}-{}", code_digest(code)));
        if self.language.is_some() && !folder.exists() {
            self.files(&folder, format!("{code}\n"))
                .iter()
                .try_for_each(|(path, text)| store::write(path, text.as_bytes()))?;
        }
        (self.text, self.staleness, self.candidate) = (Some(code.into()), None, Some(folder));
        Ok(())
    }
}

/// Compiles again with the fills that are usable, if there are any. One that no longer compiles is stale.
pub(super) fn fill(
    slots: &mut [Slot],
    unfilled: &Program,
    candidates: Option<&Candidates>,
    mut compile: impl FnMut(&Fills) -> Compilation,
) -> Result<Option<Compilation>, Diagnostic> {
    for (candidates, (index, slot)) in candidates.into_iter().cycle().zip(slots.iter_mut().enumerate()) {
        slot.take(candidates, index).map_err(|cause| Diagnostic::unwritable(candidates.scratch, cause))?;
    }
    loop {
        let fills = usable(slots, unfilled);
        if fills.code.is_empty() && fills.bindings.is_empty() {
            return Ok(None);
        }
        let compilation = compile(&fills);
        let Compilation { sources, diagnostics, .. } = &compilation;
        let broken = slots.iter_mut().filter(|slot| slot.is_filled() && slot.candidate.is_none()).find_map(|slot| {
            let is_in_it = |span: Span| sources[span.file].path.as_ref() == Some(&slot.path);
            let error = diagnostics.iter().find(|found| found.is_error() && is_in_it(found.span))?;
            Some((slot, format!("line {} does not compile: {}", sources.line(error.span), error.message)))
        });
        let Some((slot, why)) = broken else { return Ok(Some(compilation)) };
        slot.staleness = Some(why);
    }
}

/// Stale code in another language is bound too, so that it has rows to be stale in. A written `impl` comes first.
fn usable(slots: &[Slot], program: &Program) -> Fills {
    let mut fills = Fills::default();
    for slot @ Slot { hole, path, .. } in slots {
        match (slot.language, &slot.text) {
            (None, Some(text)) if slot.is_filled() => {
                fills.code.push(Fill { hole: hole.span, path: path.clone(), text: text.clone() })
            }
            (Some(language), Some(_)) if unbindable(program, hole.owner.1, language).is_none() => {
                let file = path.file_name().unwrap_or_default().display();
                let (reference, span) = (format!("./{file}:{}", slot.entry()).into(), hole.owner.1);
                let binding = Binding { language, reference, receiver: None, raises: Vec::new(), within: None, span };
                fills.bindings.push((span, binding));
            }
            _ => {}
        }
    }
    fills
}

/// Why the function with this name cannot be filled in that language.
pub(crate) fn unbindable(program: &Program, name: Span, language: Language) -> Option<&'static str> {
    let is_own =
        |function: &&troth_sema::program::Function| function.span == name && function.type_arguments.is_empty();
    let Some(function) = program.functions.iter().find(is_own) else { return Some("is generic") };
    if function.kind == troth_sema::program::FunctionKind::Constant {
        return Some("is a constant");
    }
    let is_bound = function.bindings.iter().any(|binding| binding.language == language && binding.span != name);
    is_bound.then_some("has an `impl` in that language").or_else(|| crate::lane::uncallable(program, function))
}

impl Project {
    /// A file that has a spec's stem and this ending.
    pub(crate) fn beside(&self, file: FileId, ending: &str) -> PathBuf {
        beside(&self.sources, file, ending)
    }

    /// Those of every function that a call of this one may lead to.
    pub(crate) fn slots_reached(&self, function: FunctionId) -> impl Iterator<Item = &Slot> {
        let reached = self.program.reached_from((!self.slots.is_empty()).then_some(function));
        self.slots.iter().filter(move |slot| reached.iter().any(|&id| self.program[id].span == slot.hole.owner.1))
    }

    /// What keeps candidates from the project.
    pub(crate) fn seal(&self) -> Option<Seal> {
        let folder = self.scratch.as_ref()?.join(Candidates::FOLDER);
        let specs = self.program.modules.iter().filter_map(|module| self.sources[module.file].path.as_ref());
        Some(Seal { folder, hidden: specs.chain([&self.root]).flat_map(|path| path.canonicalize()).collect() })
    }

    /// The slot that a binding comes from, if no `impl` wrote it.
    pub(crate) fn slot_of(&self, binding: &Binding) -> Option<&Slot> {
        self.slots.iter().find(|slot| slot.language == Some(binding.language) && slot.hole.owner.1 == binding.span)
    }

    /// The folder that a binding's reference is relative to.
    pub(crate) fn code_folder(&self, binding: &Binding) -> &Path {
        let folder = self.slot_of(binding).and_then(|slot| slot.candidate.as_deref().or(slot.path.parent()));
        folder.unwrap_or_else(|| self.folder(binding.span))
    }
}
