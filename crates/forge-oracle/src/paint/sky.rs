//! The skybox or the atmosphere: a cube map, filtered across its seams.

use std::sync::{Arc, OnceLock};

use glam::{DVec2, DVec3, DVec4, I64Vec2, dvec2};

use super::atmosphere::Daylight;
use super::sampler::{Decoding, decoded_range};
use super::{Binding, Images};
use crate::number::Interval;
use crate::picture::Picture;
use crate::scene::{ColorSpace, Filter, Scene, Skybox};

/// For each face: its outward axis, and the world directions of u and v. From the Vulkan specification's cube map face selection.
const FACES: [[DVec3; 3]; 6] = [
    [DVec3::X, DVec3::NEG_Z, DVec3::NEG_Y],
    [DVec3::NEG_X, DVec3::Z, DVec3::NEG_Y],
    [DVec3::Y, DVec3::X, DVec3::Z],
    [DVec3::NEG_Y, DVec3::X, DVec3::NEG_Z],
    [DVec3::Z, DVec3::X, DVec3::NEG_Y],
    [DVec3::NEG_Z, DVec3::NEG_X, DVec3::NEG_Y],
];

/// Texels along a side of the cube map that a renderer may bake an atmosphere to, in f16.
const BAKED_SIDE: usize = 128;
const HALF_MAX: f64 = 65504.0;
/// One unit in the last place of an f16, relative to its value, and its least.
const HALF_STEPS: (f64, f64) = (1.0 / 1024.0, 1.0 / 16_777_216.0);

pub(crate) struct Sky {
    source: Source,
    decoding: Decoding,
    pub intensity: f64,
}

enum Source {
    Faces([Arc<Picture>; 6]),
    /// With the texels of each row of each face, as they are asked for.
    Air(Daylight, Vec<OnceLock<Vec<OnceLock<Interval<DVec4>>>>>),
}

impl Sky {
    pub fn of(scene: &Scene, images: &Images, subtexel_step: f64) -> Option<Self> {
        let of_faces = |skybox: &Skybox| Self {
            source: Source::Faces(skybox.faces.each_ref().map(|name| Arc::clone(&images[&**name]))),
            decoding: Decoding { color_space: skybox.color_space, filter: skybox.filter, subtexel_step },
            intensity: skybox.intensity,
        };
        let of_air = |daylight| Self {
            source: Source::Air(daylight, vec![OnceLock::new(); 6 * BAKED_SIDE]),
            decoding: Decoding { color_space: ColorSpace::Linear, filter: Filter::Linear, subtexel_step },
            intensity: 1.0,
        };
        scene.skybox.as_ref().map(of_faces).or_else(|| Daylight::of(scene.sun()?).map(of_air))
    }

    /// The value in `direction`, and the range among `around`.
    pub fn read(&self, direction: DVec3, around: &[DVec3], binding: Binding) -> Interval<DVec4> {
        let decoding = Decoding { color_space: (binding.color_space)(self.decoding.color_space), ..self.decoding };
        // A pixel so wide that its box leaves a face's half of the sky keeps to the face's neighbours.
        let (face, side) = (face_of(direction), self.side());
        let place = |direction: DVec3| self.place(face, direction).clamp(DVec2::splat(-side), DVec2::splat(2.0 * side));
        let bounds = around
            .iter()
            .map(|&other| place(other))
            .fold([place(direction); 2], |[least, most], point| [least.min(point), most.max(point)]);
        let texel = |texel| self.texel(face, texel, decoding.color_space);
        let Source::Air(daylight, _) = &self.source else { return decoding.read(place(direction), bounds, texel) };

        // The model itself is right, and so is its bake, which is stored once and may be rounded after each interpolation.
        let (mut range, baked) =
            (daylight.sky(direction), decoding.filtered(place(direction), bounds, texel, HALF_MAX));
        let rounding = 3.0 * (baked.high * HALF_STEPS.0).max(DVec4::splat(HALF_STEPS.1));
        range.include(&Interval { low: (baked.low - rounding).max(DVec4::ZERO), high: baked.high + rounding, ..baked });
        let disc = daylight.disc(direction, around.iter().map(|other| other.distance(direction)).fold(0.0, f64::max));
        range + disc
    }

    fn size(&self) -> I64Vec2 {
        match &self.source {
            Source::Faces(faces) => faces[0].size,
            Source::Air(..) => I64Vec2::splat(BAKED_SIDE as i64),
        }
    }

    fn stored(&self, face: usize, at: I64Vec2, color_space: ColorSpace) -> Interval<DVec4> {
        match &self.source {
            Source::Faces(faces) => decoded_range(faces[face].base().codes(at), color_space),
            Source::Air(daylight, rows) => {
                let (point, [out, u, v]) = ((at.as_dvec2() + 0.5) / self.side() * 2.0 - 1.0, FACES[face]);
                let row = rows[face * BAKED_SIDE + at.y as usize].get_or_init(|| vec![OnceLock::new(); BAKED_SIDE]);
                *row[at.x as usize].get_or_init(|| daylight.sky((out + u * point.x + v * point.y).normalize()))
            }
        }
    }

    fn side(&self) -> f64 {
        self.size().x as f64
    }

    /// In texels of `face`, which may be past its edge.
    fn place(&self, face: usize, direction: DVec3) -> DVec2 {
        let [out, u, v] = FACES[face].map(|axis| axis.dot(direction));
        (dvec2(u, v) / out + 1.0) / 2.0 * self.side()
    }

    /// Past an edge is the neighbour's texel. Past a corner is any mix of the three that meet there.
    fn texel(&self, face: usize, at: I64Vec2, color_space: ColorSpace) -> Interval<DVec4> {
        let inside = at.clamp(I64Vec2::ZERO, self.size() - 1);
        if at.x != inside.x && at.y != inside.y {
            let [own, beside, below] =
                [inside, inside.with_x(at.x), inside.with_y(at.y)].map(|at| self.texel(face, at, color_space));
            let mut mixed = Interval::exact((own.value + beside.value + below.value) / 3.0);
            [own, beside, below].iter().for_each(|texel| mixed.include(texel));
            return mixed;
        }
        if at == inside {
            return self.stored(face, at, color_space);
        }
        // Folded over the edge.
        let (point, [out, u, v]) = ((at.as_dvec2() + 0.5) / self.side() * 2.0 - 1.0, FACES[face]);
        let (on_edge, beyond) = (point.clamp(DVec2::NEG_ONE, DVec2::ONE), point.abs().max_element() - 1.0);
        let direction = out * (1.0 - beyond.min(1.9)) + u * on_edge.x + v * on_edge.y;
        let neighbour = face_of(direction);
        let texel = self.place(neighbour, direction).floor().as_i64vec2().clamp(I64Vec2::ZERO, self.size() - 1);
        self.stored(neighbour, texel, color_space)
    }
}

fn face_of(direction: DVec3) -> usize {
    let axis = direction.abs().max_position();
    2 * axis + usize::from(direction[axis] < 0.0)
}
