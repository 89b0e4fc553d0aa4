//! The first stage of forge-parity: documents, cases, conventions and imports.
//!
//! Its hidden modules serve the other crates of forge-parity, and may change in any release.

#[doc(hidden)]
pub mod case;
#[doc(hidden)]
pub mod convention;
#[doc(hidden)]
pub mod document;
#[doc(hidden)]
pub mod error;
#[doc(hidden)]
pub mod layout;
#[doc(hidden)]
pub mod text;

pub use case::ColorDomain;
