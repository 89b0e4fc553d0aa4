//! Which surfaces a pixel may show. Everything here is in view space: the eye looks down −Z.

mod drift;
mod facet;
mod polygon;
mod view;
mod visibility;

pub(crate) use facet::{Body, Facet, Stage};
pub(crate) use polygon::Polygon;
pub(crate) use view::View;
pub(crate) use visibility::{Patch, Scanline, Sight, sheets};
