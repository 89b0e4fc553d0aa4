//! The last stage of forge-parity: manifests, reports, validation, merging, and the views of a report.
//!
//! Its hidden modules serve the other crates of forge-parity, and may change in any release.

#[doc(hidden)]
pub mod adapter;
#[doc(hidden)]
pub mod artifact;
#[doc(hidden)]
pub mod assemble;
#[doc(hidden)]
pub mod audit;
#[doc(hidden)]
pub mod diff;
#[doc(hidden)]
pub mod expectations;
#[doc(hidden)]
pub mod folder;
#[doc(hidden)]
pub mod membership;
#[doc(hidden)]
pub mod merge;
#[doc(hidden)]
pub mod present;
#[doc(hidden)]
pub mod problem;
#[doc(hidden)]
pub mod report;
#[doc(hidden)]
pub mod validate;
#[doc(hidden)]
pub mod weighing;
