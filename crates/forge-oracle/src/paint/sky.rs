//! The skybox: a cube map, filtered across its seams.

use std::sync::Arc;

use glam::{DVec2, DVec3, I64Vec2, dvec2};

use super::sampler::{Decoding, Image};
use super::{Images, Swatch};
use crate::scene::{ColorSpace, Skybox};

/// For each face: its outward axis, and the world directions of u and v. From the Vulkan specification's cube map face selection.
const FACES: [[DVec3; 3]; 6] = [
    [DVec3::X, DVec3::NEG_Z, DVec3::NEG_Y],
    [DVec3::NEG_X, DVec3::Z, DVec3::NEG_Y],
    [DVec3::Y, DVec3::X, DVec3::Z],
    [DVec3::NEG_Y, DVec3::X, DVec3::NEG_Z],
    [DVec3::Z, DVec3::X, DVec3::NEG_Y],
    [DVec3::NEG_Z, DVec3::NEG_X, DVec3::NEG_Y],
];

pub(crate) struct Sky {
    faces: [Arc<Image>; 6],
    decoding: Decoding,
    pub intensity: f64,
}

impl Sky {
    pub fn new(skybox: &Skybox, images: &Images) -> Self {
        Self {
            faces: skybox.faces.each_ref().map(|name| Arc::clone(&images[&**name])),
            decoding: Decoding { color_space: skybox.color_space, filter: skybox.filter },
            intensity: skybox.intensity,
        }
    }

    /// The value in `direction`, and the range among `around`.
    pub fn read(&self, direction: DVec3, around: &[DVec3], is_read_as_linear: bool) -> Swatch {
        let decoding = Decoding {
            color_space: if is_read_as_linear { ColorSpace::Linear } else { self.decoding.color_space },
            ..self.decoding
        };
        // A pixel so wide that its box leaves a face's half of the sky keeps to the face's neighbours.
        let (face, side) = (face_of(direction), self.side());
        let place = |direction: DVec3| self.place(face, direction).clamp(DVec2::splat(-side), DVec2::splat(2.0 * side));
        let bounds = around
            .iter()
            .map(|&other| place(other))
            .fold([place(direction); 2], |[least, most], point| [least.min(point), most.max(point)]);
        decoding.read(place(direction), bounds, |texel| self.texel(face, texel, decoding.color_space))
    }

    fn side(&self) -> f64 {
        self.faces[0].size.x as f64
    }

    /// In texels of `face`, which may be past its edge.
    fn place(&self, face: usize, direction: DVec3) -> DVec2 {
        let [out, u, v] = FACES[face].map(|axis| axis.dot(direction));
        (dvec2(u, v) / out + 1.0) / 2.0 * self.side()
    }

    /// Past an edge is the neighbour's texel. Past a corner is any mix of the three that meet there.
    fn texel(&self, face: usize, at: I64Vec2, color_space: ColorSpace) -> Swatch {
        let image = &self.faces[face];
        let inside = at.clamp(I64Vec2::ZERO, image.size - 1);
        if at.x != inside.x && at.y != inside.y {
            let [own, beside, below] =
                [inside, inside.with_x(at.x), inside.with_y(at.y)].map(|at| self.texel(face, at, color_space));
            let mut mixed = Swatch::exact((own.value + beside.value + below.value) / 3.0);
            [own, beside, below].iter().for_each(|texel| mixed.include(texel));
            return mixed;
        }
        if at == inside {
            return image.texel(at, color_space);
        }
        // Folded over the edge.
        let (point, [out, u, v]) = ((at.as_dvec2() + 0.5) / self.side() * 2.0 - 1.0, FACES[face]);
        let (on_edge, beyond) = (point.clamp(DVec2::NEG_ONE, DVec2::ONE), point.abs().max_element() - 1.0);
        let direction = out * (1.0 - beyond.min(1.9)) + u * on_edge.x + v * on_edge.y;
        let neighbour = face_of(direction);
        let texel = self.place(neighbour, direction).floor().as_i64vec2().clamp(I64Vec2::ZERO, image.size - 1);
        self.faces[neighbour].texel(texel, color_space)
    }
}

fn face_of(direction: DVec3) -> usize {
    let axis = direction.abs().max_position();
    2 * axis + usize::from(direction[axis] < 0.0)
}
