//! Lights, and the shadow maps that they draw.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::{Atmosphere, one, white, world_up};

/// Lights with shadows in one scene.
pub(crate) const MAX_SHADOWS: usize = 8;

/// A light. Intensity carries no factor of π.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "kebab-case", rename_all_fields = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub enum Light {
    /// Parallel rays.
    #[non_exhaustive]
    Directional {
        /// Linear RGB.
        #[serde(default = "white")]
        color: [f64; 3],
        /// Lux.
        #[serde(default = "one")]
        intensity: f64,
        /// The way the light travels, of any length.
        direction: [f64; 3],
        /// A sky of which this is the sun, drawn in place of the background.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        atmosphere: Option<Atmosphere>,
        /// The shadow map that it draws, if it casts shadows: `{}` takes every default.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        shadow: Option<Shadow>,
    },
    /// Shines equally in all directions.
    #[non_exhaustive]
    Point {
        /// Linear RGB.
        #[serde(default = "white")]
        color: [f64; 3],
        /// Candela.
        #[serde(default = "one")]
        intensity: f64,
        /// Where the light is.
        position: [f64; 3],
        /// The distance at which it fades out. Null, 0 and Infinity mean never.
        #[serde(default, deserialize_with = "cut_off")]
        #[schemars(extend("x-infinity-is-null" = true))]
        range: Option<f64>,
        /// The power of distance by which it fades, 0 to 4.
        #[serde(default = "inverse_square", skip_serializing_if = "is_inverse_square")]
        decay: f64,
        /// The shadow map that it draws, if it casts shadows: `{}` takes every default.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        shadow: Option<Shadow>,
    },
    /// A point light limited to a cone.
    #[non_exhaustive]
    Spot {
        /// Linear RGB.
        #[serde(default = "white")]
        color: [f64; 3],
        /// Candela, on the axis.
        #[serde(default = "one")]
        intensity: f64,
        /// Where the light is.
        position: [f64; 3],
        /// The cone's axis, of any length.
        direction: [f64; 3],
        /// The distance at which it fades out. Null, 0 and Infinity mean never.
        #[serde(default, deserialize_with = "cut_off")]
        #[schemars(extend("x-infinity-is-null" = true))]
        range: Option<f64>,
        /// The power of distance by which it fades, 0 to 4.
        #[serde(default = "inverse_square", skip_serializing_if = "is_inverse_square")]
        decay: f64,
        /// Degrees from the axis at which it starts to fade.
        #[serde(default)]
        inner_cone_deg: f64,
        /// Degrees from the axis at which it ends, at most 90.
        #[serde(default = "default_outer_cone")]
        outer_cone_deg: f64,
        /// The shadow map that it draws, if it casts shadows: `{}` takes every default.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        shadow: Option<Shadow>,
    },
    /// Falls equally on every surface, which reflects it diffusely.
    #[non_exhaustive]
    Ambient {
        /// Linear RGB.
        #[serde(default = "white")]
        color: [f64; 3],
        /// Lux.
        #[serde(default = "one")]
        intensity: f64,
    },
    /// Ambient light that goes from one colour to another as a surface turns from the sky to the ground.
    #[non_exhaustive]
    Hemisphere {
        /// Linear RGB, on a surface that faces `up`.
        #[serde(default = "white")]
        color: [f64; 3],
        /// The same on one that faces away.
        #[serde(default)]
        ground_color: [f64; 3],
        /// Lux.
        #[serde(default = "one")]
        intensity: f64,
        /// Towards the sky, of any length.
        #[serde(default = "world_up")]
        up: [f64; 3],
    },
    /// A rectangle that shines from the side that faces u × v. It is not drawn, and casts no shadow.
    #[non_exhaustive]
    Rect {
        /// Linear RGB.
        #[serde(default = "white")]
        color: [f64; 3],
        /// Nits.
        #[serde(default = "one")]
        intensity: f64,
        /// Its middle.
        center: [f64; 3],
        /// Half of one edge.
        u: [f64; 3],
        /// Half of the other, at a right angle to it.
        v: [f64; 3],
    },
}

/// What a shadow map promises. The edge of a shadow is in doubt by as much as these numbers allow.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
#[non_exhaustive]
pub struct Shadow {
    /// Texels along a side of the map, or of each face of a point light's cube.
    #[schemars(range(min = 16, max = 8192))]
    pub map_size: u32,
    /// Texels from a point to the centre of the farthest texel that the filter reads.
    pub reach: f64,
    /// The most metres by which a point is moved towards the light before it is compared.
    pub bias: f64,
    /// The most metres by which it is moved along its normal.
    pub normal_bias: f64,
    /// For a directional light, the middle of the sphere that the map covers.
    pub center: [f64; 3],
    /// That sphere's radius.
    pub radius: f64,
    /// For a directional light, into how many maps a renderer may split the view. None may be coarser than the whole.
    #[schemars(range(min = 1, max = 4))]
    pub cascades: u32,
    /// For other lights, the least depth in the map.
    pub near: f64,
    /// The greatest.
    pub far: f64,
}

impl Default for Shadow {
    fn default() -> Self {
        Self {
            map_size: 1024,
            reach: 3.0,
            bias: 0.04,
            normal_bias: 0.04,
            center: [0.0; 3],
            radius: 5.0,
            cascades: 1,
            near: 0.1,
            far: 100.0,
        }
    }
}

impl Light {
    /// The shadow map that it draws.
    pub fn shadow(&self) -> Option<Shadow> {
        match *self {
            Self::Directional { shadow, .. } | Self::Point { shadow, .. } | Self::Spot { shadow, .. } => shadow,
            Self::Ambient { .. } | Self::Hemisphere { .. } | Self::Rect { .. } => None,
        }
    }

    /// Whether it is directional, a point or a spot, and so reaches a point from one direction.
    pub fn is_punctual(&self) -> bool {
        matches!(self, Self::Directional { .. } | Self::Point { .. } | Self::Spot { .. })
    }

    /// Its `color` and its `intensity`.
    pub(crate) fn emission_mut(&mut self) -> (&mut [f64; 3], &mut f64) {
        let (Self::Directional { color, intensity, .. }
        | Self::Point { color, intensity, .. }
        | Self::Spot { color, intensity, .. }
        | Self::Ambient { color, intensity }
        | Self::Hemisphere { color, intensity, .. }
        | Self::Rect { color, intensity, .. }) = self;
        (color, intensity)
    }
}

/// The decay of light in clear air.
pub(crate) const INVERSE_SQUARE: f64 = 2.0;

fn inverse_square() -> f64 {
    INVERSE_SQUARE
}

fn is_inverse_square(decay: &f64) -> bool {
    *decay == INVERSE_SQUARE
}

fn default_outer_cone() -> f64 {
    45.0
}

fn cut_off<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
    Ok(Option::deserialize(deserializer)?.and_then(finite_range))
}

pub(super) fn finite_range(range: f64) -> Option<f64> {
    (range != 0.0 && range != f64::INFINITY).then_some(range)
}
