//! `foreshock schema`.

use std::io::Write;

use crate::failure::Failure;
use crate::output::stdout;

pub fn run() -> Result<(), Failure> {
    Ok(writeln!(stdout(), "{}", foreshock::content::schema())?)
}
