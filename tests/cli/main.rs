//! The binary, as users and CI run it. Tests that render fail where there is no adapter.

mod binding;
#[cfg(feature = "engine")]
mod blobs;
mod ci;
mod commands;
mod compare;
#[cfg(feature = "engine")]
mod effects;
mod engines;
mod falsify;
mod features;
mod findings;
mod formats;
#[cfg(feature = "engine")]
mod gaps;
mod identify;
mod init;
mod known;
#[cfg(all(feature = "engine", target_os = "linux"))]
mod loss;
#[cfg(feature = "engine")]
mod membership;
#[cfg(feature = "engine")]
mod merge;
mod models;
mod node;
mod page;
#[cfg(feature = "engine")]
mod run;
#[cfg(feature = "engine")]
mod sequences;
mod source;
mod support;
mod validate;
