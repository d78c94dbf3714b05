//! Standard output and error. A reader that leaves early, as `| head` does, changes nothing: the
//! command still finishes its files and exits with its verdict.

use std::io::{self, Write};

/// A stream that discards its output once the pipe is closed.
struct IgnoreClosedPipe<W>(W);

impl<W: Write> Write for IgnoreClosedPipe<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        or_if_closed(self.0.write(bytes), bytes.len())
    }

    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        or_if_closed(self.0.write_all(bytes), ())
    }

    fn flush(&mut self) -> io::Result<()> {
        or_if_closed(self.0.flush(), ())
    }
}

fn or_if_closed<T>(result: io::Result<T>, instead: T) -> io::Result<T> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(instead),
        other => other,
    }
}

/// For results.
pub fn stdout() -> impl Write {
    IgnoreClosedPipe(anstream::stdout())
}

/// For problems and progress.
pub fn stderr() -> impl Write {
    IgnoreClosedPipe(anstream::stderr())
}

/// Writes a line to standard error. If that fails there is nobody left to tell, so it cannot panic.
macro_rules! tell {
    ($($words:tt)*) => {{
        _ = std::io::Write::write_fmt(
            &mut $crate::output::stderr(),
            format_args!("{}\n", format_args!($($words)*)),
        );
    }};
}
pub(crate) use tell;
