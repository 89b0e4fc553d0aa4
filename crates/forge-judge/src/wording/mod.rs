//! One judgement, in words.

mod causes;
mod caveats;
mod failure;

pub use causes::{explanations, label, title};
pub use caveats::{caveats, percent};
pub use failure::failure;
