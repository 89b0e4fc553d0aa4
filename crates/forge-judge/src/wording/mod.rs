//! One judgement, in words.

mod caveats;
mod failure;

pub use crate::judge::titles::{explanations, label, title};
pub use caveats::{caveats, percent};
pub use failure::failure;
