//! Runs the binary as a server and as its clients. Tests wait for lines of the log, not for time.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use serde_json::Value;
use tempfile::TempDir;

/// Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Two slots, each of which has a number to predict five times a second.
const SCENARIO: &str = r#"
unit.gunner = { stats = { max_health = 1000000 }, abilities = ["zap"] }
ability.zap = { cooldown = "200ms", on_cast = [{ damage = "roll(1, 9)", to = { area = 30 } }] }
match = { size = [10, 10], duration = "1s" }
spawn = [
  { name = "red", unit = "gunner", team = 1, at = [-1, 0, 0], player = true },
  { name = "blue", unit = "gunner", team = 2, at = [1, 0, 0], player = true },
]
"#;

/// A folder that holds `key` and `match.toml`.
pub struct Site(pub TempDir);

impl Site {
    pub fn new() -> Self {
        let site = Self(TempDir::new().unwrap());
        site.write("match.toml", SCENARIO);
        assert_eq!(site.run("token --new-key key").status, 0);
        site
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_foreshock"));
        command.args(line.split_whitespace()).current_dir(&self.0);
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn start(&self, line: &str) -> Process {
        Process::start(&mut self.command(line))
    }

    pub fn run(&self, line: &str) -> Ended {
        self.start(line).wait()
    }

    pub fn serve_command(&self, flags: &str) -> Command {
        let addresses = "--listen 127.0.0.1:0 --http 127.0.0.1:0";
        self.command(&format!(
            "serve match.toml --key key --log-format json {addresses} {flags}"
        ))
    }

    pub fn serve(&self, flags: &str) -> Server {
        Server::start(&mut self.serve_command(flags))
    }

    pub fn bots(&self, server: &Server, flags: &str) -> Process {
        let line = format!("bots --connect {} --key key --json {flags}", server.address);
        self.start(&line)
    }
}

/// A child that is killed when dropped.
pub struct Process {
    child: Child,
    lines: Receiver<String>,
}

pub struct Ended {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Ended {
    #[track_caller]
    pub fn assert(&self, status: i32, message: &str) {
        assert_eq!(self.status, status, "{}", self.err);
        assert!(self.err.contains(message), "{}", self.err);
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).expect(&self.err)
    }
}

impl Process {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.spawn().unwrap();
        let (sender, lines) = mpsc::channel();
        let log = BufReader::new(child.stderr.take().unwrap()).lines();
        thread::spawn(move || {
            log.map_while(Result::ok)
                .try_for_each(|line| sender.send(line))
        });
        Self { child, lines }
    }

    #[cfg(unix)]
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    #[cfg(unix)]
    pub fn signal(&self, name: &str) {
        let line = format!("kill -{name} {}", self.id());
        let status = Command::new("sh").args(["-c", &line]).status();
        assert!(status.unwrap().success());
    }

    /// Waits for a line of standard error that has this text.
    #[cfg(unix)]
    pub fn said(&self, text: &str) {
        while !self
            .lines
            .recv_timeout(PATIENCE)
            .expect(text)
            .contains(text)
        {}
    }

    pub fn wait(mut self) -> Ended {
        let lines = std::iter::from_fn(|| self.lines.recv_timeout(PATIENCE).ok());
        let err = lines.collect::<Vec<_>>().join("\n");
        assert_eq!(
            self.lines.try_recv(),
            Err(mpsc::TryRecvError::Disconnected),
            "it hung: {err}"
        );
        let out = std::io::read_to_string(self.child.stdout.take().unwrap()).unwrap();
        let status = self.child.wait().unwrap().code().expect(&err);
        Ended { status, out, err }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

pub struct Server {
    pub process: Process,
    pub address: String,
    pub http: String,
}

impl Server {
    pub fn start(command: &mut Command) -> Self {
        let (process, address, http) = (Process::start(command), String::new(), String::new());
        let mut server = Self {
            process,
            address,
            http,
        };
        let line = server.logged("listening");
        server.address = line["address"].as_str().unwrap().to_owned();
        server.http = line["http"].as_str().unwrap().to_owned();
        server
    }

    /// The next line of the log with this message.
    #[track_caller]
    pub fn logged(&self, message: &str) -> Value {
        loop {
            let line = self.process.lines.recv_timeout(PATIENCE).expect(message);
            let line: Value = serde_json::from_str(&line).expect(&line);
            if line["message"] == message {
                return line;
            }
        }
    }

    /// The whole response, from its status line on.
    pub fn get(&self, path: &str) -> String {
        let (mut stream, mut response) = (TcpStream::connect(&self.http).unwrap(), String::new());
        stream
            .write_all(format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes())
            .unwrap();
        stream.read_to_string(&mut response).unwrap();
        response
    }

    /// The value of one series, such as `ticks_total`.
    #[track_caller]
    pub fn metric(&self, series: &str) -> f64 {
        let (response, prefix) = (self.get("/metrics"), format!("foreshock_{series} "));
        let value = response.lines().find_map(|line| line.strip_prefix(&prefix));
        value.expect(series).parse().unwrap()
    }

    #[cfg(unix)]
    pub fn terminate(&self) {
        self.process.signal("TERM");
    }
}
