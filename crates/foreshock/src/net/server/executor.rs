//! Threads that the host lends to a server. The library starts none itself.

/// Runs the parts of a tick that are independent of each other: each peer's snapshot, and in
/// `foreshock-udp` its encryption. Give one to [`Server::set_executor`](crate::Server::set_executor).
///
/// With the `rayon` feature, a `rayon::ThreadPool` is one. A game with a job system of its own can
/// use that instead:
///
/// ```
/// struct Scoped(usize);
///
/// impl foreshock::Executor for Scoped {
///     fn threads(&self) -> usize {
///         self.0
///     }
///
///     fn run(&self, job: &(dyn Fn(usize) + Sync)) {
///         std::thread::scope(|scope| {
///             for index in 0..self.0 {
///                 scope.spawn(move || job(index));
///             }
///         });
///     }
/// }
/// ```
pub trait Executor: Send + Sync {
    /// How many jobs the work should be split into.
    fn threads(&self) -> usize;

    /// Calls `job` once with each index below [`threads`](Self::threads), in any order and on any
    /// thread, and returns when all of those calls have.
    fn run(&self, job: &(dyn Fn(usize) + Sync));
}

/// Runs everything on the calling thread.
impl Executor for () {
    fn threads(&self) -> usize {
        1
    }

    fn run(&self, job: &(dyn Fn(usize) + Sync)) {
        job(0);
    }
}

#[cfg(feature = "rayon")]
impl Executor for rayon_core::ThreadPool {
    fn threads(&self) -> usize {
        self.current_num_threads()
    }

    /// The calling thread takes the first job, so that a pool of one costs no switch.
    fn run(&self, job: &(dyn Fn(usize) + Sync)) {
        self.in_place_scope(|scope| {
            for index in 1..self.threads() {
                scope.spawn(move |_| job(index));
            }
            job(0);
        });
    }
}
