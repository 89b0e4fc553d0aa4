//! Draws `forge-parity`'s cases with `forge-render`, through its public API as any application would.
//!
//! A [`Session`] is one renderer, which answers [`protocol::Request`]s. They can be sent as JSON, so the same code
//! draws in a native program and in a browser. This crate is a part of `forge-parity`, and has no stable API.

#![expect(missing_docs, reason = "it has no stable API")]

mod facts;
mod features;
mod playback;
pub mod protocol;
mod session;
mod timing;
mod world;

pub use session::Session;

/// Tells one build of the engine from another.
pub const BUILD: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("ENGINE_SOURCES"));
