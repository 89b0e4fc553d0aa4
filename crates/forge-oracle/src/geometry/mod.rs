//! Which surfaces a pixel may show. Everything here is in view space: the eye looks down −Z.

mod drift;
mod facet;
mod frame;
mod interpolant;
mod polygon;
mod quad;
mod shadow;
mod sheet;
mod sole;
mod variants;
mod view;
mod visibility;

pub(crate) use facet::{Body, Facet, Geometry};
pub(crate) use frame::{Framing, NormalCone, Normals, TangentFrame};
pub(crate) use interpolant::Interpolant;
pub(crate) use polygon::Polygon;
pub(crate) use quad::diagonals;
pub(crate) use shadow::{Obstacles, Receiver, Shade, ShadowMap};
pub(crate) use sheet::{Sheet, blended_sheets, sheets};
pub(crate) use sole::Sole;
pub(crate) use variants::Variants;
pub(crate) use view::View;
pub(crate) use visibility::{CORNERS, Cursor, Patch, Scanline, Sight};
