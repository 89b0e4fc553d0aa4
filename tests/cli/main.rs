//! The binary, as users and CI run it. Tests that render fail where there is no adapter.

mod commands;
mod formats;
#[cfg(feature = "engine")]
mod membership;
#[cfg(feature = "engine")]
mod run;
mod support;
mod validate;
