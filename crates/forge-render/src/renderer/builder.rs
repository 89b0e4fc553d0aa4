//! Builds a replacement device in such a way that a driver which hangs can be given up on.

use std::task::Poll;
use std::time::Duration;

pub(super) use platform::Builder;

/// How long [`platform::Job::glance`] waits.
pub(super) const GLANCE: Duration = Duration::from_millis(10);

#[cfg(not(target_family = "wasm"))]
mod platform {
    use std::sync::mpsc;

    use super::*;

    /// One thread serves every job, since glibc keeps a heap for each new thread.
    #[derive(Default)]
    pub struct Builder(Option<mpsc::Sender<Box<dyn FnOnce() + Send>>>);

    pub struct Job<T>(mpsc::Receiver<T>);

    impl Builder {
        /// The thread also disposes of a result that nobody waits for any more.
        pub fn start<T: Send + 'static>(&mut self, build: impl AsyncFnOnce() -> T + Send + 'static) -> Job<T> {
            let jobs = self.0.get_or_insert_with(|| {
                let (jobs, waiting) = mpsc::channel::<Box<dyn FnOnce() + Send>>();
                std::thread::spawn(move || waiting.into_iter().for_each(|job| job()));
                jobs
            });
            let (sender, receiver) = mpsc::channel();
            drop(jobs.send(Box::new(move || drop(sender.send(pollster::block_on(build()))))));
            Job(receiver)
        }

        /// Dropping a queue waits for its work, which may never end.
        pub fn abandon(hung: impl Send + 'static) {
            std::thread::spawn(move || drop(hung));
        }
    }

    impl<T> Job<T> {
        /// Ready with none if the thread has died.
        pub async fn glance(&mut self) -> Poll<Option<T>> {
            match self.0.recv_timeout(GLANCE) {
                Err(mpsc::RecvTimeoutError::Timeout) => Poll::Pending,
                received => Poll::Ready(received.ok()),
            }
        }
    }
}

#[cfg(target_family = "wasm")]
mod platform {
    use std::pin::Pin;

    use super::*;

    /// A browser's GPU is in another process, so it cannot hold up this one.
    #[derive(Default)]
    pub struct Builder(());

    pub struct Job<T>(Pin<Box<dyn Future<Output = T>>>);

    impl Builder {
        pub fn start<T>(&mut self, build: impl AsyncFnOnce() -> T + 'static) -> Job<T> {
            Job(Box::pin(async move { build().await }))
        }

        pub fn abandon<T>(_: T) {}
    }

    impl<T> Job<T> {
        pub async fn glance(&mut self) -> Poll<Option<T>> {
            let pause = async {
                gloo_timers::future::sleep(GLANCE).await;
                Poll::Pending
            };
            futures_lite::future::or(async { Poll::Ready(Some(self.0.as_mut().await)) }, pause).await
        }
    }
}
