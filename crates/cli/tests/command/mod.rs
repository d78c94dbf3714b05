//! Runs the `foreshock` command to its end.

use std::process::Command;

pub struct Run {
    pub status: i32,
    pub out: String,
    pub err: String,
}

pub fn foreshock(args: &[&str]) -> Run {
    let output = Command::new(env!("CARGO_BIN_EXE_foreshock"))
        .args(args)
        .output()
        .unwrap();
    Run {
        status: output.status.code().unwrap(),
        out: String::from_utf8(output.stdout).unwrap(),
        err: String::from_utf8(output.stderr).unwrap(),
    }
}
