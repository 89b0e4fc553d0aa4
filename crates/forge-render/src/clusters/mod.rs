//! Which point and spot lights may reach each cell of the view.

mod boxes;
mod lists;
#[cfg(test)]
mod tests;

#[cfg(test)]
pub(crate) use boxes::GridUniform;
pub(crate) use boxes::LightBoxes;
pub use lists::{Binner, ClusterMembership};
pub(crate) use lists::{CAPACITY, bin_on_cpu, word_count};
