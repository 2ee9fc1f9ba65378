//! Answers the questions of one run, and keeps its snapshots.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use troth_evidence::{Diagnostic, Judgement, Usage};
use troth_library::Value;
use troth_syntax::ImportReplies;

use crate::snapshots::{Entry, File};
use crate::{Answer, Client, Question, Reader, Reply, Request, Settings, Tape, lock};

/// A run that is interrupted loses no more than this much of what it paid for.
const SAVING: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Replay,
    Record,
    RecordMissing,
    Live,
}

pub struct Session {
    pub mode: Mode,
    pub settings: Settings,
    model: Option<String>,
    client: OnceLock<Result<Client, String>>,
    shelf: Mutex<Shelf>,
}

struct Shelf {
    files: BTreeMap<PathBuf, Result<File, String>>,
    saved: Instant,
}

/// What was asked in one case, or in several.
#[derive(Default)]
pub struct Transcript {
    entries: Vec<Entry>,
    pub usage: Usage,
    pub judgements: Vec<Judgement>,
}

impl Transcript {
    pub fn append(&mut self, mut later: Transcript) {
        self.entries.append(&mut later.entries);
        self.judgements.append(&mut later.judgements);
        self.usage += later.usage;
    }
}

pub enum Unanswered {
    /// No reply fitted the type.
    Unfit(String),
    Missed(Box<Request>),
    /// The model could not be asked.
    Blocked(String),
}

impl Session {
    pub fn new(settings: Settings, mode: Mode) -> Session {
        let shelf = Shelf { files: BTreeMap::new(), saved: Instant::now() }.into();
        Session { mode, model: settings.model(), settings, client: OnceLock::new(), shelf }
    }

    pub fn is_live(&self) -> bool {
        self.mode != Mode::Replay
    }

    fn records(&self) -> bool {
        matches!(self.mode, Mode::Record | Mode::RecordMissing)
    }

    pub fn tape(&self, path: &Path, key: String, import: Option<ImportReplies>) -> Result<Tape, String> {
        let mut shelf = lock(&self.shelf);
        let file = shelf.files.entry(path.into()).or_insert_with(|| File::read(path, import));
        file.as_ref().map(|file| file.tape(path, key)).map_err(String::clone)
    }

    pub fn ask(
        &self,
        (tape, repeat): (&Tape, u32),
        question: &Question,
        reader: &mut Reader,
        transcript: &mut Transcript,
    ) -> Result<Value, Unanswered> {
        let request = question.request(reader, self.model.clone(), self.settings.temperature);
        let replays = matches!(self.mode, Mode::Replay | Mode::RecordMissing);
        let answer = if let Some(entry) = replays.then(|| tape.take(repeat, &request)).flatten() {
            transcript.entries.extend(self.records().then(|| entry.clone()));
            self.replay(entry.request.model.as_deref(), &entry.replies, question, reader, transcript)
        } else if self.is_live() {
            self.ask_afresh(tape, Entry { repeat, request, replies: Vec::new() }, question, reader, transcript)
        } else if let Some(imported) = tape.take_imported(&request) {
            let (input_tokens, output_tokens) = (imported.input_tokens, imported.output_tokens);
            let reply = Reply { text: imported.text.clone(), input_tokens, output_tokens, ..Reply::default() };
            self.replay(imported.model.as_deref(), &[reply], question, reader, transcript)
        } else {
            Err(Unanswered::Missed(request.into()))
        }?;
        transcript.judgements.extend(answer.judgement);
        Ok(answer.value)
    }

    /// A snapshot is validated like any reply, since it or the type may have been edited.
    fn replay(
        &self,
        model: Option<&str>,
        replies: &[Reply],
        question: &Question,
        reader: &mut Reader,
        transcript: &mut Transcript,
    ) -> Result<Answer, Unanswered> {
        let price = model.and_then(|model| self.settings.price(model));
        replies.iter().for_each(|reply| transcript.usage += reply.usage(price, true));
        let last = replies.last().ok_or_else(|| Unanswered::Blocked("a snapshot has no replies".into()))?;
        question.answer(reader, last).map_err(|flaw| unfit(replies.len(), &flaw))
    }

    fn ask_afresh(
        &self,
        tape: &Tape,
        mut entry: Entry,
        question: &Question,
        reader: &mut Reader,
        transcript: &mut Transcript,
    ) -> Result<Answer, Unanswered> {
        let client = self.client.get_or_init(|| Client::new(&self.settings));
        let (client, mut chat) =
            (client.as_ref().map_err(|cause| Unanswered::Blocked(cause.clone()))?, entry.request.chat());
        let answer = loop {
            let reply = entry.replies.push_mut(client.complete(&chat).map_err(Unanswered::Blocked)?);
            transcript.usage += client.usage(reply);
            let flaw = match question.answer(reader, reply) {
                Ok(answer) => break Ok(answer),
                Err(flaw) => flaw,
            };
            // Providers refuse an empty turn.
            let said = if reply.text.trim().is_empty() { "(nothing)".into() } else { reply.text.clone() };
            chat.turns.extend([said, format!("That reply does not fit: {flaw}. Reply again, with JSON alone.")]);
            if entry.replies.len() >= self.settings.attempts.get().into() {
                break Err(unfit(entry.replies.len(), &flaw));
            }
        };
        if self.records() {
            self.record(tape, |file| file.add(&tape.key, entry.clone()));
        }
        transcript.entries.push(entry);
        answer
    }

    /// Makes these the check's snapshots. Only a whole new recording drops the old ones that nothing replaces.
    pub fn keep(&self, tape: &Tape, transcript: &mut Transcript, is_finished: bool) {
        let mut entries = std::mem::take(&mut transcript.entries);
        if !self.records() || entries.is_empty() && !is_finished {
            return;
        }
        if !is_finished || self.mode == Mode::RecordMissing {
            tape.rewind();
            entries.iter().for_each(|entry| _ = tape.take(entry.repeat, &entry.request));
            entries.extend(tape.unused().cloned());
        }
        self.record(tape, |file| file.replace(&tape.key, entries));
    }

    fn record(&self, tape: &Tape, change: impl FnOnce(&mut File)) {
        let mut shelf = lock(&self.shelf);
        if let Some(Ok(file)) = shelf.files.get_mut(&tape.path) {
            change(file);
        }
        if shelf.saved.elapsed() > SAVING {
            // What cannot be written is tried again, and reported, at the end.
            shelf.save();
        }
    }

    /// Writes what was recorded. `is_gone` says whether a file's check no longer exists.
    pub fn finish(&self, is_gone: impl Fn(&Path, &str) -> bool) -> Vec<Diagnostic> {
        let mut shelf = lock(&self.shelf);
        for (path, file) in shelf.files.iter_mut().filter(|_| self.records()) {
            let Ok(file) = file else { continue };
            let gone: Vec<_> = file.checks.keys().filter(|key| is_gone(path, key)).cloned().collect();
            gone.iter().for_each(|key| file.replace(key, Vec::new()));
        }
        shelf.save()
    }
}

impl Shelf {
    fn save(&mut self) -> Vec<Diagnostic> {
        let files = self.files.iter_mut().filter_map(|(path, file)| Some((path, file.as_mut().ok()?)));
        let errors = files.filter_map(|(path, file)| file.save(path).err()).collect();
        self.saved = Instant::now();
        errors
    }
}

fn unfit(replies: usize, flaw: &str) -> Unanswered {
    let tries = if replies > 1 { format!(", after {replies} tries") } else { String::new() };
    Unanswered::Unfit(format!("the language model's reply does not fit its type{tries}: {flaw}"))
}
