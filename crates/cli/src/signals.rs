//! The signals that ask a command to stop. Catching them lets it close its recording first.

use std::io;

/// Calls `stop` on each Ctrl-C, SIGTERM or closing of the terminal. Call it inside a runtime.
pub fn on_stop(stop: impl Fn() + Clone + Send + 'static) -> io::Result<()> {
    // On Windows each signal has a type of its own.
    macro_rules! forward {
        ($signal:expr) => {{
            let (mut signal, stop) = ($signal?, stop.clone());
            tokio::spawn(async move {
                while signal.recv().await.is_some() {
                    stop();
                }
            });
        }};
    }
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        forward!(signal(SignalKind::interrupt()));
        forward!(signal(SignalKind::terminate()));
        if !is_under_nohup() {
            forward!(signal(SignalKind::hangup()));
        }
        // A write past `ulimit -f` kills the process by default. With a handler it only fails, as
        // on a full disk. Tokio keeps the handler after the listener is dropped.
        drop(signal(SignalKind::from_raw(libc::SIGXFSZ))?);
    }
    #[cfg(windows)]
    {
        use tokio::signal::windows;
        forward!(windows::ctrl_c());
        forward!(windows::ctrl_break());
        // Windows kills the process five seconds after either of these, and nobody is left to send
        // the second signal that cuts a long drain short.
        let (mut close, mut shutdown) = (windows::ctrl_close()?, windows::ctrl_shutdown()?);
        tokio::spawn(async move {
            tokio::select! {
                _ = close.recv() => stop(),
                _ = shutdown.recv() => stop(),
            }
            tokio::time::sleep(std::time::Duration::from_secs(2)).await;
            stop();
        });
    }
    Ok(())
}

/// Whether SIGHUP was set to be ignored, which a handler would undo.
///
/// Asking `sigaction` needs `unsafe`. Linux lists the ignored signals in `/proc`. Elsewhere the
/// only clue is that `nohup` never leaves standard output on a terminal.
#[cfg(unix)]
fn is_under_nohup() -> bool {
    use std::io::IsTerminal;

    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    match mask.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok()) {
        Some(ignored) => ignored & (1 << (libc::SIGHUP - 1)) != 0,
        None => !io::stdout().is_terminal(),
    }
}
