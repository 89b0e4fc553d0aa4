//! Ambient light and the environment, as light and as the background.

use std::sync::{Arc, LazyLock};

use bytemuck::{Pod, Zeroable};
use glam::DMat3;

use super::prefilter::{self, Prefiltered};
use crate::asset::RadianceImage;
use crate::extract::{Ambient, Detail, Snapshot, Surroundings};
use crate::view::View;
use crate::{Binding, Call, Graph};

/// As in `lighting/surroundings.wgsl` and `lighting/environment.wgsl`.
const SURROUNDINGS_BINDING: u32 = 7;
const LEVELS_BINDING: u32 = 8;
const PREFILTERED_BINDING: u32 = 9;
const SHARP_BINDING: u32 = 10;

/// The image of a constant environment, whose colour is in its gain.
static WHITE: LazyLock<Arc<RadianceImage>> =
    LazyLock::new(|| Arc::new(RadianceImage { size: [1, 1], texels: vec![[1.0; 4]], signature: 0 }));

/// `Placement` of `lighting/placement.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct PlacementUniform {
    pub to_source: [[f32; 4]; 3],
    pub gain: [f32; 4],
}

/// `Surroundings` of `lighting/surroundings.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct SurroundingsUniform {
    pub ambient: [f32; 4],
    pub ambient_slope: [[f32; 4]; 3],
    pub environment: PlacementUniform,
}

pub(super) fn append(graph: &mut Graph, snapshot: &Snapshot) {
    if !snapshot.shading_needs().has_indirect_light {
        return;
    }
    let Snapshot { view, lights, surroundings, .. } = snapshot;
    let ambient = lights.ambient.unwrap_or(Ambient::DARK);
    let placement = surroundings.as_ref().map_or(Zeroable::zeroed(), |own| PlacementUniform::new(own, view));
    let contents = SurroundingsUniform {
        ambient: ambient.mean.as_vec3().extend(0.0).into(),
        ambient_slope: columns(ambient.slope * view.rotation.transpose()),
        environment: placement,
    };
    let uniform = graph.uniform("surroundings", &contents);
    graph.bind_for_lighting(SURROUNDINGS_BINDING, uniform);

    let Some(Surroundings { detail, is_background, .. }) = surroundings else { return };
    let mut seen = Binding::radiance(&WHITE);
    if let Some(detail) = detail {
        let Prefiltered { sharp, levels, layout } = prefilter::append(graph, detail);
        let layout = graph.uniform("environment-levels", &layout);
        graph.bind_for_lighting(LEVELS_BINDING, layout);
        graph.bind_for_lighting(PREFILTERED_BINDING, levels);
        graph.bind_for_lighting(SHARP_BINDING, sharp);
        // An image may have more texels than its sharp copy.
        seen = if let Detail::Image(image) = detail { Binding::radiance(image) } else { sharp.into() };
    }
    if *is_background {
        let placement = graph.uniform("background", &placement);
        graph.sky = Some(Call::full_screen("lighting/background_pass").reading(placement).reading(seen));
    }
}

impl PlacementUniform {
    fn new(surroundings: &Surroundings, view: &View) -> Self {
        let to_view = view.rotation * DMat3::from_quat(surroundings.rotation);
        Self { to_source: columns(to_view.transpose()), gain: surroundings.gain.extend(0.0).into() }
    }
}

fn columns(matrix: DMat3) -> [[f32; 4]; 3] {
    matrix.as_mat3().to_cols_array_2d().map(|[x, y, z]| [x, y, z, 0.0])
}
