//! The scenes whose light binning is timed: nine cubes under seeded point lights.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Case;

pub const GROUP: &str = "membership-timing";
pub const LIGHT_COUNTS: [u32; 4] = [32, 64, 128, 256];

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum ProfileName {
    /// Small enough for software adapters.
    #[default]
    Standard,
    /// 512×512 for 300 frames.
    Heavy,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Profile {
    pub name: ProfileName,
    /// Pixels along each side.
    pub side: u32,
    /// Frames whose timings are dropped, since a first sample can be 50 times too long.
    pub warm_up_frames: u32,
    /// Frames that are sampled.
    pub frames: u32,
}

impl ProfileName {
    pub fn profile(self) -> Profile {
        let (side, warm_up_frames, frames) = match self {
            Self::Standard => (128, 3, 15),
            Self::Heavy => (512, 10, 300),
        };
        Profile { name: self, side, warm_up_frames, frames }
    }

    pub fn cases(self) -> [Case; 4] {
        LIGHT_COUNTS.map(|lights| case(lights, self.profile().side))
    }
}

pub fn case_id(lights: u32) -> String {
    format!("membership-{lights}-lights")
}

pub fn case(lights: u32, side: u32) -> Case {
    // The generator of the C standard's sample `rand`, so that other toolchains place the same lights.
    let mut state = 13_u32;
    let mut draw = || {
        state = state.wrapping_mul(1_103_515_245).wrapping_add(12_345) & 0x7fff_ffff;
        f64::from((state >> 16) % 100)
    };
    let light = |_| {
        let position = [(); 3].map(|()| (draw() * 6.0 - 300.0) / 100.0);
        let color = [(); 3].map(|()| (draw() + 100.0) / 200.0);
        json!({ "type": "point", "position": position, "color": color, "range": 6 })
    };
    let cube = |index: i32| {
        let material = json!({ "type": "standard", "baseColor": [0.8, 0.8, 0.8], "roughness": 0.5 });
        let center = json!([index % 3 * 3 - 3, -0.5, index / 3 * 3 - 3]);
        json!({ "box": { "center": center, "size": [0.5, 0.5, 0.5] }, "material": material })
    };
    let case = json!({
        "schemaVersion": 1,
        "caseId": case_id(lights),
        "about": format!("The frame that is timed with {lights} lights is a right one."),
        "clusterGrid": [16, 9, 64],
        "scene": {
            "width": side,
            "height": side,
            "camera": { "position": [0, 1.5, 6], "target": [0, 1.5, 0], "fovYDeg": 45, "near": 0.1, "far": 50 },
            "objects": (0..9).map(cube).collect::<Vec<_>>(),
            "lights": (0..lights).map(light).collect::<Vec<_>>(),
        },
    });
    serde_json::from_value(case).expect("the workload is a case")
}
