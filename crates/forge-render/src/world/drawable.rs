//! What every component that draws a mesh comes to.

use std::sync::Arc;

use crate::{Handle, Material, Mesh};

/// A mesh and its overrides, whichever component they come from.
pub(crate) struct Drawable {
    pub mesh: Arc<Mesh>,
    pub overrides: Vec<Option<Handle<Material>>>,
    pub drop_to_foot: f32,
}
