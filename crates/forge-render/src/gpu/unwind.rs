//! Catches the panics with which wgpu meets some errors of the driver.
//!
//! wgpu 31 unwraps the driver's answer when it begins a command buffer for uploads, makes a render pass or a
//! framebuffer, or flushes mapped memory. A lost device can refuse any of them, at any moment, so no check beforehand
//! would do.

use std::any::Any;
use std::cell::Cell;
use std::future::poll_fn;
use std::ops::Deref;
use std::panic::{self, AssertUnwindSafe};
use std::pin::pin;
use std::sync::Once;
use std::task::Poll;

/// How `unwrap` prints wgpu-hal's `DeviceError`. Wherever wgpu does handle one of them, it loses the device.
const DEVICE_ERRORS: [&str; 3] = ["Lost", "Unexpected", "OutOfMemory"];
/// How wgpu-hal objects to discarding a Vulkan command buffer that the driver has refused to end.
const NO_COMMAND_BUFFER: &str = "assertion `left != right` failed\n  left: 0x0\n right: 0x0";

thread_local! {
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
}

/// A queue that can be dropped whatever the driver has refused. wgpu's own then panics over its pending uploads.
#[derive(Clone)]
pub(crate) struct Queue(Option<wgpu::Queue>);

impl From<wgpu::Queue> for Queue {
    fn from(queue: wgpu::Queue) -> Self {
        Self(Some(queue))
    }
}

impl Deref for Queue {
    type Target = wgpu::Queue;

    fn deref(&self) -> &wgpu::Queue {
        self.0.as_ref().expect("only `drop` takes it")
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        catch_driver_error(|| drop(self.0.take()));
    }
}

/// Runs `work`, and returns none if wgpu panicked at a driver's error. Any other panic is printed and goes on.
///
/// After none, the device must not be used again.
pub(super) fn catch_driver_error<T>(work: impl FnOnce() -> T) -> Option<T> {
    install_hook();
    let was_catching = IS_CATCHING.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    IS_CATCHING.set(was_catching);
    match outcome {
        Ok(value) => Some(value),
        Err(payload) if is_driver_error(&*payload) => None,
        Err(payload) => panic::resume_unwind(payload),
    }
}

/// The same of a future.
pub(super) async fn catching_driver_errors<T>(work: impl Future<Output = T>) -> Option<T> {
    let mut work = pin!(work);
    poll_fn(|context| {
        catch_driver_error(|| work.as_mut().poll(context)).map_or(Poll::Ready(None), |poll| poll.map(Some))
    })
    .await
}

/// Keeps the panics that will be caught from the application's hook, which would print them or end the process.
fn install_hook() {
    static INSTALLED: Once = Once::new();
    // A thread that is unwinding may not change the hook.
    if cfg!(panic = "unwind") && !std::thread::panicking() {
        INSTALLED.call_once(|| {
            let previous = panic::take_hook();
            panic::set_hook(Box::new(move |info| {
                if !(IS_CATCHING.get() && is_driver_error(info.payload())) {
                    previous(info);
                }
            }));
        });
    }
}

fn is_driver_error(payload: &(dyn Any + Send)) -> bool {
    let Some(message) = payload.downcast_ref::<String>() else { return false };
    match message.strip_prefix("called `Result::unwrap()` on an `Err` value: ") {
        // The second form is a bare `VkResult`.
        Some(error) => DEVICE_ERRORS.contains(&error) || error.starts_with("ERROR_"),
        None => message == NO_COMMAND_BUFFER,
    }
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;

    use wgpu::hal::DeviceError;

    use super::*;

    #[test]
    fn an_unwrapped_error_of_the_driver_is_caught() {
        for error in [DeviceError::Lost, DeviceError::Unexpected, DeviceError::OutOfMemory] {
            assert_eq!(catch_driver_error(|| black_box(Err::<u8, _>(error)).unwrap()), None);
        }
        assert_eq!(catch_driver_error(|| 7), Some(7));
    }

    #[test]
    #[should_panic(expected = "InvalidDigit")]
    fn any_other_panic_goes_on() {
        catch_driver_error(|| "seven".parse::<u8>().unwrap());
    }
}
