//! A scene description, and what a correct renderer draws for it.
//!
//! [`Oracle`] casts rays in f64 through three.js r184's lights and materials and through height fog.
//! For each pixel it gives the exact value, and the range that a correct f32 rasteriser may produce.
//! Results are bit-identical on every machine. Nothing here needs a GPU.
//!
//! ```
//! use forge_oracle::{Convention, Oracle, scene::Scene};
//!
//! let scene: Scene = serde_json::from_str(r#"{
//!     "camera": {"position": [0, 0, 5], "fovYDeg": 40},
//!     "objects": [{
//!         "quad": {"center": [0, 0, 0], "u": [1, 0, 0], "v": [0, 1, 0]},
//!         "material": {"type": "lambert", "color": [1, 1, 1]}
//!     }],
//!     "lights": [{"type": "directional", "direction": [0, 0, -1], "intensity": 2}]
//! }"#)?;
//! let oracle = Oracle::new(&scene, Convention::THREE_WEBGPU)?;
//! let [red, ..] = oracle.radiance(32, 32);
//! assert!((red - 2.0 / std::f64::consts::PI).abs() < 1e-12);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod convention;
mod estimate;
mod explain;
mod fault;
mod footprint;
mod geometry;
mod layers;
mod motion;
mod oracle;
mod paint;
pub mod post;
mod row;
mod sampling;
pub mod scene;
mod shading;
pub mod srgb;
mod stretch;
mod tone;

pub use convention::{AcesFit, ConeCurve, Convention, Fresnel, Multiscatter, RangeWindow};
pub use estimate::Estimate;
pub use explain::{Explanation, FogTerms, LayerTerms, LightTerms, SurfaceTerms};
pub use fault::{Aimed, Fault};
pub use motion::{Motion, Poses};
pub use oracle::{Candidate, Oracle, Role, Sample};
pub use paint::Reflectance;
pub use row::Row;
pub use sampling::{COARSEST_SUBPIXEL_STEP, Sampling};
#[expect(deprecated, reason = "it was released")]
pub use stretch::Stretch;
pub use tone::ToneMapper;
