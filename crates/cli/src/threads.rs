//! The `--threads` of the commands that run one server.

use std::sync::Arc;

use foreshock::Executor;
use foreshock::limits::THREADS_MAX;

use crate::failure::Failure;

#[derive(clap::Args)]
pub struct Threads {
    /// How many threads write the players' snapshots. It changes nothing of the match
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=THREADS_MAX as i64))]
    threads: u16,
}

impl Threads {
    pub fn start(&self) -> Result<Arc<dyn Executor>, Failure> {
        if self.threads == 1 {
            return Ok(Arc::new(()));
        }
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.into());
        let pool =
            (pool.build()).map_err(|e| Failure::Input(format!("cannot start threads: {e}")))?;
        Ok(Arc::new(pool))
    }
}
