//! Checks that a renderer's lighting, fog and tone mapping are numerically right.
//!
//! Data flows one way: cases → manifest → producer → capture → judge → evidence → validate.
//! The command line and its files are the stable interface. To use the reference or the engine
//! from Rust, see the `forge-oracle` and `forge-render` crates.

mod calibration;
mod capture;
mod case;
mod cli;
mod convention;
mod document;
mod error;
mod evidence;
mod falsify;
mod judge;
mod membership;
mod present;
mod producer;
mod suite;

pub use cli::run;
