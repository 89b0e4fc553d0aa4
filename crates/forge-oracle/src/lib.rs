//! A scene description, and what a correct renderer draws for it.
//!
//! [`Oracle`] casts rays in f64 through lights, materials and fog, by the rules of a [`Convention`].
//! For each pixel it gives the exact value, and the range that a correct f32 rasteriser may produce.
//! Results are bit-identical on every machine. Nothing here needs a GPU.
//!
//! ```
//! use forge_oracle::scene::{Camera, Light, Material, Object, Scene};
//! use forge_oracle::{Convention, Oracle};
//!
//! let mut scene = Scene::new(Camera::perspective([0.0, 0.0, 5.0], [0.0; 3], 40.0));
//! scene.objects.push(Object::quad([0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], Material::lambert([1.0; 3])));
//! scene.lights.push(Light::directional([0.0, 0.0, -1.0], 2.0));
//!
//! let oracle = Oracle::new(&scene, Convention::THREE_WEBGPU)?;
//! let [red, ..] = oracle.radiance(32, 32);
//! assert!((red - 2.0 / std::f64::consts::PI).abs() < 1e-12);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod candidate;
mod convention;
mod estimate;
mod explain;
mod fault;
mod footprint;
mod geometry;
mod layers;
mod model;
mod motion;
mod number;
mod oracle;
mod paint;
mod picture;
pub mod post;
mod rounding;
mod row;
mod sampling;
pub mod scene;
mod shading;
mod shadowing;
pub mod srgb;
mod surface;
mod tone;
mod witness;

pub use candidate::{Candidate, Role};
pub use convention::*;
pub use estimate::Estimate;
pub use explain::{
    Explanation, FogTerms, IndirectTerms, LayerTerms, LevelTerms, LightTerms, MaterialLayerTerms, Reflectance,
    StockFogTerms, SurfaceTerms,
};
pub use fault::{Aimed, Fault, Reflection};
pub use layers::Blending;
pub use motion::{Motion, Poses};
pub use number::Interval;
pub use oracle::{Oracle, Sample};
#[expect(deprecated, reason = "they were released")]
pub use row::{Row, Stretch};
pub use sampling::{COARSEST_SUBPIXEL_STEP, Sampling};
pub use shading::environment::environment_map;
pub use tone::ToneMapper;
pub use tone::matrices::ToneMatrix;
#[doc(hidden)]
pub use witness::Viewer;
