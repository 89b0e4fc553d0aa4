//! The call that fills the background, and the bake that an atmosphere needs first.

use glam::Vec4;

use crate::extract::Sky;
use crate::{Call, Data, Graph, Pass, Skybox, TextureSlot};

pub(crate) const BAKE: &str = "atmosphere-bake";

pub(super) fn call(graph: &mut Graph, sky: &Sky) -> Call {
    let background = |air: [[f32; 4]; 3], gain: f32| {
        Call::full_screen("sky_pass").reading(&Data::of(&[air[0], air[1], air[2], [gain; 4]]))
    };
    match sky {
        Sky::Image(Skybox { cube, color_space, filter, intensity }) => background(Default::default(), *intensity)
            .reading(&TextureSlot { filter: *filter, ..TextureSlot::new(cube, *color_space) }),
        Sky::Air(sunlit) => {
            let (side, air) = (sunlit.air.resolution, sunlit.uniform());
            let cube = graph.cube("atmosphere", side, sunlit.signature());
            let face = |face: u8| {
                Call::full_screen("atmosphere_pass").reading(&Data::of(&[
                    air[0],
                    air[1],
                    air[2],
                    [face.into(), side as f32, 0.0, 0.0],
                ]))
            };
            graph.push(Pass::new(BAKE).clears(cube, Vec4::ZERO).calls((0..6).map(face)).baking(cube));
            background(air, 1.0).filtering(cube)
        }
    }
}
