//! `foreshock schema`.

use std::io::{Write, stdout};

use crate::failure::Failure;

pub fn run() -> Result<(), Failure> {
    Ok(writeln!(stdout(), "{}", foreshock::content::schema())?)
}
