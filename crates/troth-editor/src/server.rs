//! The messages of the Language Server Protocol.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde::Deserialize;
use serde_json::{Value as Json, json};
use troth_engine::Project;
use troth_evidence::Row;
use troth_syntax::Span;
use url::Url;

use crate::analysis::{Analysis, Extent, Texts};
use crate::places::{Position, Range, location};
use crate::{completion, names, preview};

/// An open file, as it was last compiled.
struct Document {
    uri: Url,
    analysis: Analysis,
    last_project: Option<Arc<Project>>,
    /// Of this very text. Empty until its checks have run.
    rows: Vec<Row>,
}

/// What the thread that runs checks shares with the one that answers.
struct Shared {
    documents: Mutex<BTreeMap<PathBuf, Document>>,
    send: Box<dyn Fn(Message) + Send + Sync>,
}

struct Server {
    shared: Arc<Shared>,
    texts: Texts,
    /// Changed since they were last compiled.
    changed: BTreeSet<PathBuf>,
    previews: mpsc::Sender<(PathBuf, Arc<Project>)>,
}

/// Speaks on standard input and output until the editor leaves.
pub fn serve() -> Result<(), Box<dyn Error>> {
    let (connection, _threads) = Connection::stdio();
    let (id, client) = connection.initialize_start()?;
    // With no `troth.toml` the current folder is the project.
    if let Some(root) = path_of(&client["rootUri"]).or_else(|| path_of(&client["workspaceFolders"][0]["uri"])) {
        std::env::set_current_dir(root)?;
    }
    let capabilities = json!({
        "textDocumentSync": {"openClose": true, "change": 1, "save": true},
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "renameProvider": true,
        "completionProvider": {"triggerCharacters": ["."]},
        "documentFormattingProvider": true,
        "codeLensProvider": {},
    });
    let info = json!({"name": "troth", "version": env!("CARGO_PKG_VERSION")});
    connection.initialize_finish(id, json!({"capabilities": capabilities, "serverInfo": info}))?;

    let (sender, (previews, requests)) = (connection.sender.clone(), mpsc::channel());
    let shared = Arc::new(Shared { documents: Mutex::default(), send: Box::new(move |it| _ = sender.send(it)) });
    let mut server = Server { shared: Arc::clone(&shared), texts: Texts::new(), changed: BTreeSet::new(), previews };
    let refreshes = client["capabilities"]["workspace"]["codeLens"]["refreshSupport"] == true;
    // It is not joined, so that a long check does not keep the process alive.
    std::thread::spawn(move || {
        preview::work(&requests, |path, project, rows| shared.show(&path, &project, rows, refreshes))
    });
    for message in &connection.receiver {
        match message {
            Message::Request(request) if connection.handle_shutdown(&request)? => return Ok(()),
            Message::Request(request) => server.answer(request),
            Message::Notification(notification) => _ = server.note(&notification),
            Message::Response(_) => {}
        }
        // Of several keystrokes that are waiting, only the last is compiled.
        if connection.receiver.is_empty() {
            server.compile();
        }
    }
    Err("the editor left without a shutdown request".into())
}

fn path_of(uri: &Json) -> Option<PathBuf> {
    Url::deserialize(uri).ok()?.to_file_path().ok()
}

impl Shared {
    fn documents(&self) -> MutexGuard<'_, BTreeMap<PathBuf, Document>> {
        self.documents.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn publish(&self, uri: &Url, diagnostics: Vec<Json>) {
        let parameters = json!({"uri": uri, "diagnostics": diagnostics});
        (self.send)(Notification::new("textDocument/publishDiagnostics".into(), parameters).into());
    }

    /// Results are dropped if the text has changed meanwhile.
    fn show(&self, path: &Path, project: &Arc<Project>, rows: Vec<Row>, refreshes: bool) {
        let mut documents = self.documents();
        let is_current = |it: &&mut Document| it.analysis.project.as_ref().is_some_and(|own| Arc::ptr_eq(own, project));
        let Some(document) = documents.get_mut(path).filter(is_current) else { return };
        let failures = rows.iter().filter_map(preview::diagnostic);
        self.publish(&document.uri, document.analysis.diagnostics.iter().cloned().chain(failures).collect());
        document.rows = rows;
        if refreshes {
            let id = format!("{:?}", std::time::Instant::now());
            (self.send)(Request::new(id.into(), "workspace/codeLens/refresh".into(), ()).into());
        }
    }
}

impl Server {
    fn note(&mut self, Notification { method, params }: &Notification) -> Option<()> {
        if method == "workspace/didChangeWatchedFiles" {
            self.changed.extend(self.texts.keys().cloned());
        }
        let (document, mut documents) = (&params["textDocument"], self.shared.documents());
        let path = path_of(&document["uri"])?;
        match method.as_str() {
            "textDocument/didOpen" => _ = self.texts.insert(path.clone(), document["text"].as_str()?.into()),
            "textDocument/didChange" => {
                self.texts.insert(path.clone(), params["contentChanges"].as_array()?.last()?["text"].as_str()?.into());
            }
            "textDocument/didClose" => {
                self.texts.remove(&path);
                self.shared.publish(&documents.remove(&path)?.uri, Vec::new());
            }
            // A file that was not on disk could not be opened as part of its project.
            "textDocument/didSave" if documents.get(&path)?.analysis.project.is_none() => {}
            _ => return None,
        }
        let concerned = documents.iter().filter(|(_, document)| document.analysis.rests_on(&path));
        self.changed.extend(concerned.map(|(other, _)| other.clone()).chain([path.clone()]));
        Some(())
    }

    fn compile(&mut self) {
        for path in std::mem::take(&mut self.changed).into_iter().filter(|path| self.texts.contains_key(path)) {
            let (analysis, uri) = (Analysis::of(&path, &self.texts, Extent::Imports), crate::places::uri(&path));
            let mut documents = self.shared.documents();
            self.shared.publish(&uri, analysis.diagnostics.clone());
            analysis.project.iter().for_each(|project| _ = self.previews.send((path.clone(), Arc::clone(project))));
            let last_project = analysis.project.clone().or_else(|| documents.remove(&path)?.last_project);
            documents.insert(path, Document { uri, analysis, last_project, rows: Vec::new() });
        }
    }

    fn answer(&mut self, Request { id, method, params }: Request) {
        self.compile();
        let response = match self.result(&method, &params) {
            Ok(result) => Response::new_ok(id, result),
            Err((code, message)) => Response::new_err(id, code as i32, message),
        };
        (self.shared.send)(response.into());
    }

    fn result(&self, method: &str, params: &Json) -> Result<Json, (ErrorCode, String)> {
        let unknown = || (ErrorCode::MethodNotFound, format!("Troth does not answer `{method}`"));
        let (what, documents) = (method.strip_prefix("textDocument/").ok_or_else(unknown)?, self.shared.documents());
        let found = path_of(&params["textDocument"]["uri"]).and_then(|path| documents.get_key_value(&path));
        let Some((path, Document { analysis, last_project, rows, .. })) = found else { return Ok(Json::Null) };
        let position = Position::deserialize(&params["position"]).unwrap_or_default();
        let (source, offset) = (analysis.source(), position.offset(analysis.source()));
        Ok(match (what, analysis.word_at(offset)) {
            // These write Troth.
            ("completion" | "formatting", _) if troth_engine::is_foreign(path) => Json::Null,
            ("codeLens", _) => rows.iter().map(preview::lens).collect(),
            ("completion", _) => {
                completion::offers(last_project.as_deref(), &source.text[..offset as usize], position.line + 1).into()
            }
            ("formatting", _) => {
                let whole =
                    Range::of(&analysis.sources, Span { file: analysis.file, start: 0, end: source.text.len() as u32 });
                let text = troth_syntax::format(analysis.file, &source.text).ok().filter(|text| *text != source.text);
                text.map(|text| json!([{"range": whole, "newText": text}])).into()
            }
            ("hover" | "definition" | "references" | "rename", None) => Json::Null,
            ("hover", Some(word)) => {
                let hover = |text| json!({"contents": {"kind": "markdown", "value": text}, "range": Range::of(&analysis.sources, word)});
                analysis.describe(word).map(hover).into()
            }
            ("definition", Some(word)) => location(&analysis.sources, analysis.definition(word)).into(),
            ("references", Some(word)) => {
                let whole = Analysis::of(path, &self.texts, Extent::Project);
                let analysis = if whole.mentions.is_empty() { analysis } else { &whole };
                let definition = analysis.definition(word);
                let mut uses = analysis.uses(definition);
                uses.extend((params["context"]["includeDeclaration"] == true).then_some(definition));
                uses.into_iter().filter_map(|span| location(&analysis.sources, span)).collect()
            }
            ("rename", Some(word)) => {
                names::rename(path, &self.texts, word, params["newName"].as_str().unwrap_or_default())
                    .map_err(|message| (ErrorCode::RequestFailed, message))?
            }
            _ => return Err(unknown()),
        })
    }
}
