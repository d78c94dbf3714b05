//! `foreshock lsp`: the loader's knowledge of a pack, served over the language server protocol.
//!
//! It keeps nothing but the open documents. A pack is read and compiled afresh for each answer,
//! which takes less time than a keystroke and cannot go stale.

mod diagnostics;
mod hover;
mod project;
mod protocol;
mod requests;
mod workspace;

use std::collections::BTreeSet;
use std::path::PathBuf;

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use crate::failure::Failure;
use diagnostics::Publisher;
use protocol::to_path;
use workspace::Workspace;

#[derive(clap::Args)]
pub struct Args {
    /// The pack's folder [default: found from each file]
    #[arg(value_name = "DIR")]
    pack: Option<PathBuf>,
    /// Some editors always pass this. Standard input and output are the only transport.
    #[arg(long, hide = true)]
    stdio: bool,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let (connection, threads) = Connection::stdio();
    let capabilities = json!({
        "textDocumentSync": { "openClose": true, "change": 1, "save": true },
        "completionProvider": { "triggerCharacters": [".", "\"", "'", "("] },
        "definitionProvider": true,
        "referencesProvider": true,
        "renameProvider": true,
        "hoverProvider": true,
    });
    let params = connection
        .initialize(capabilities)
        .map_err(Failure::input)?;
    let folders = params["workspaceFolders"].as_array().into_iter().flatten();
    let uris = folders
        .map(|folder| &folder["uri"])
        .chain([&params["rootUri"]]);
    let mut server = Server {
        workspace: Workspace::new(
            uris.filter_map(|uri| to_path(uri.as_str()?)).collect(),
            args.pack.as_deref(),
        ),
        publisher: Publisher::default(),
        changed: BTreeSet::new(),
    };
    server.serve(&connection)?;
    drop(connection);
    Ok(threads.join()?)
}

struct Server {
    workspace: Workspace,
    publisher: Publisher,
    /// The files whose packs have not been checked since they changed.
    changed: BTreeSet<PathBuf>,
}

impl Server {
    fn serve(&mut self, connection: &Connection) -> Result<(), Failure> {
        let send = |message: Message| connection.sender.send(message).map_err(Failure::input);
        for message in &connection.receiver {
            match message {
                Message::Request(request)
                    if connection
                        .handle_shutdown(&request)
                        .map_err(Failure::input)? =>
                {
                    break;
                }
                Message::Request(request) => send(self.answer(request).into())?,
                Message::Notification(notification) => self.note(&notification),
                Message::Response(_) => {}
            }
            // Keystrokes that have queued up are checked together, after any requests among them.
            if connection.receiver.is_empty() {
                let changed = std::mem::take(&mut self.changed);
                for params in self.publisher.check(&mut self.workspace, &changed) {
                    send(
                        Notification::new("textDocument/publishDiagnostics".into(), params).into(),
                    )?;
                }
            }
        }
        Ok(())
    }

    fn note(&mut self, Notification { method, params }: &Notification) {
        let uri = params["textDocument"]["uri"].as_str().unwrap_or_default();
        let last_change = params["contentChanges"]
            .as_array()
            .and_then(|all| all.last());
        let text = last_change.unwrap_or(&params["textDocument"])["text"].as_str();
        match (method.as_str(), to_path(uri), text) {
            ("textDocument/didOpen" | "textDocument/didChange", Some(path), Some(text)) => {
                self.workspace.set_text(&path, uri, text);
                self.changed.insert(path);
            }
            ("textDocument/didClose", Some(path), _) => {
                self.workspace.close(&path);
                self.changed.insert(path);
            }
            ("textDocument/didSave" | "workspace/didChangeWatchedFiles", ..) => {
                self.changed.extend(self.workspace.open_paths());
            }
            _ => {}
        }
    }

    fn answer(&mut self, Request { id, method, params }: Request) -> Response {
        let handler: fn(&requests::Query<'_>, &Value) -> Result<Value, String> =
            match method.as_str() {
                "textDocument/completion" => requests::completion,
                "textDocument/definition" => requests::definition,
                "textDocument/references" => requests::references,
                "textDocument/rename" => requests::rename,
                "textDocument/hover" => hover::hover,
                _ => return Response::new_err(id, ErrorCode::MethodNotFound as i32, method),
            };
        let is_exhaustive = matches!(
            method.as_str(),
            "textDocument/references" | "textDocument/rename"
        );
        let query = requests::Query::new(&mut self.workspace, &params, is_exhaustive);
        match query.map_or(Ok(Value::Null), |query| handler(&query, &params)) {
            Ok(result) => Response::new_ok(id, result),
            Err(reason) => Response::new_err(id, ErrorCode::RequestFailed as i32, reason),
        }
    }
}
