//! The editor's end of `foreshock lsp`, for its tests and its benchmark.

use std::collections::BTreeMap;
use std::io::BufReader;
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};
use tempfile::TempDir;

pub struct Editor {
    pub folder: PathBuf,
    /// The latest diagnostics of each file, by its URI.
    pub diagnostics: BTreeMap<String, Vec<Value>>,
    server: Child,
    output: BufReader<ChildStdout>,
    _scratch: TempDir,
}

impl Editor {
    /// Writes these files to a folder, and starts a server there.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let folder = scratch.path().canonicalize().unwrap();
        for (name, text) in files {
            std::fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
            std::fs::write(folder.join(name), text).unwrap();
        }
        let mut command = Command::new(env!("CARGO_BIN_EXE_foreshock"));
        let mut server = command
            .arg("lsp")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        let mut editor = Self {
            folder,
            diagnostics: BTreeMap::new(),
            server,
            output,
            _scratch: scratch,
        };
        let params = json!({ "rootUri": editor.uri(""), "capabilities": {} });
        editor.request("initialize", params).unwrap();
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn uri(&self, name: &str) -> String {
        format!("file://{}", self.folder.join(name).display())
    }

    fn send(&mut self, message: Message) {
        message.write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    fn notify(&mut self, method: &str, params: Value) {
        self.send(Notification::new(method.into(), params).into());
    }

    /// The next message, after any diagnostics in it have been kept.
    fn receive(&mut self) -> Value {
        let message = json!(
            Message::read(&mut self.output)
                .unwrap()
                .expect("the server has ended")
        );
        if let Some(list) = message["params"]["diagnostics"].as_array() {
            let uri = message["params"]["uri"].as_str().unwrap();
            self.diagnostics.insert(uri.to_owned(), list.clone());
        }
        message
    }

    /// The result, or the error's message.
    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, String> {
        self.send(Request::new(1.into(), method.into(), params).into());
        loop {
            let message = self.receive();
            if message["id"] == 1 {
                return match message["error"]["message"].as_str() {
                    Some(reason) => Err(reason.to_owned()),
                    None => Ok(message["result"].clone()),
                };
            }
        }
    }

    /// Gives a file this text, and waits for the diagnostics of its whole pack. Returns the
    /// parameters of a request at the `|` in it.
    pub fn type_in(&mut self, name: &str, text: &str) -> Value {
        let (uri, before) = (self.uri(name), text.split('|').next().unwrap());
        let document = json!({ "uri": uri, "text": text.replace('|', "") });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
        while self.receive()["params"]["uri"] != uri {}
        // The answer to any request comes after the other files' diagnostics.
        _ = self.request("foreshock/none", Value::Null);
        let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let position = json!({ "line": before.matches('\n').count(), "character": column });
        json!({ "textDocument": { "uri": uri }, "position": position })
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        _ = self.server.wait();
    }
}
