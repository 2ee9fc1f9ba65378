//! A scripted model server on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value as Json, json};

use crate::support::{Folder, Run};

#[derive(Clone, Debug)]
pub struct Seen {
    /// The request line and the headers, in lower case.
    pub head: String,
    pub body: Json,
}

impl Seen {
    pub fn last_message(&self) -> &str {
        self.body["messages"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap()
    }
}

/// A status with any headers after it, and a body.
pub type Response = (&'static str, Json);

pub fn completion(text: &str) -> Response {
    let choice = json!({"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": text}});
    (
        "200 OK",
        json!({"model": "scripted", "choices": [choice], "usage": {"prompt_tokens": 50, "completion_tokens": 10}}),
    )
}

pub struct Server {
    pub url: String,
    seen: Arc<Mutex<Vec<Seen>>>,
}

impl Server {
    /// Gives these replies in order, and then repeats the last.
    pub fn replying(replies: &[&str]) -> Server {
        let replies: Vec<String> = replies.iter().map(|&reply| reply.into()).collect();
        Server::with(move |number, _| completion(&replies[number.min(replies.len() - 1)]))
    }

    /// `answer` is given each request's number, from 0.
    pub fn with(answer: impl Fn(usize, &Seen) -> Response + Send + Sync + 'static) -> Server {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Server { url: format!("http://{}", listener.local_addr().unwrap()), seen: Arc::default() };
        let (log, answer) = (server.seen.clone(), Arc::new(answer));
        let serve = move |mut stream: TcpStream| {
            let seen = receive(&stream);
            let number = {
                let mut log = log.lock().unwrap();
                log.push(seen.clone());
                log.len() - 1
            };
            let (status, body) = answer(number, &seen);
            let (body, headers) = (body.to_string(), "content-type: application/json\r\nconnection: close");
            _ = stream.write_all(
                format!("HTTP/1.1 {status}\r\n{headers}\r\ncontent-length: {}\r\n\r\n{body}", body.len()).as_bytes(),
            );
        };
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let serve = serve.clone();
                thread::spawn(move || serve(stream));
            }
        });
        server
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().clone()
    }

    pub fn command(&self, folder: &Folder, arguments: &str) -> Command {
        let mut command = offline(folder, arguments);
        command.env("TROTH_MODEL", "openai/scripted").env("TROTH_BASE_URL", &self.url);
        command
    }

    #[track_caller]
    pub fn troth(&self, folder: &Folder, arguments: &str) -> Run {
        Run::of(&mut self.command(folder, arguments))
    }
}

/// With no model and no key, whatever the tests' own environment holds.
pub fn offline(folder: &Folder, arguments: &str) -> Command {
    let mut command = folder.command(arguments);
    for name in
        ["TROTH_MODEL", "TROTH_BASE_URL", "TROTH_API_KEY", "ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY"]
    {
        command.env_remove(name);
    }
    command
}

fn receive(stream: &TcpStream) -> Seen {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while reader.read_line(&mut head).unwrap() > 2 {}
    let head = head.to_lowercase();
    let mut body =
        vec![0; head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap().parse().unwrap()];
    reader.read_exact(&mut body).unwrap();
    Seen { head, body: serde_json::from_slice(&body).unwrap() }
}
