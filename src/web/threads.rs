//! A server has threads of its own, so that setting a lab up never delays a report, a key press or a learner's kubectl.

use tokio::net::TcpListener;
use tokio::runtime::{Builder, Runtime};

use crate::error::{Doing, Result};

/// It serves until it is dropped.
pub struct Threads(Option<Runtime>);

impl Threads {
    pub fn serve<F>(listener: std::net::TcpListener, serve: impl FnOnce(TcpListener) -> F) -> Result<Self>
    where
        F: Future<Output: Send + 'static> + Send + 'static,
    {
        const ACTIVITY: &str = "start the server";
        let runtime = Builder::new_multi_thread().worker_threads(2).enable_all().build().doing(ACTIVITY)?;
        let handle = runtime.handle().clone();
        let threads = Self(Some(runtime));
        let _within = handle.enter();
        listener.set_nonblocking(true).doing(ACTIVITY)?;
        handle.spawn(serve(TcpListener::from_std(listener).doing(ACTIVITY)?));
        Ok(threads)
    }
}

impl Drop for Threads {
    fn drop(&mut self) {
        // A runtime that is simply dropped waits for its tasks, which is not allowed within another.
        self.0.take().into_iter().for_each(Runtime::shutdown_background);
    }
}
