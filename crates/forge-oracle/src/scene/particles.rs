//! Particles at one instant, and the faces that each way of drawing them makes.

use glam::{DVec3, DVec4, dvec2};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Camera, Mesh, Projection, Shape, is_default, one, white};

/// They are drawn after every blended object, in the order of their objects.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Particles {
    /// How they are drawn.
    pub path: ParticlePath,
    /// The particles.
    pub points: Vec<Particle>,
    /// For the path `mesh`: what each is, about the origin and at a size of 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mesh: Option<Mesh>,
    /// For the path `ribbon`: the way that its flat side faces.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub facing: Option<[f64; 3]>,
    /// For billboards and meshes that fly. They are then drawn in the order given, and the engine moves them on the GPU.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub motion: Option<ParticleMotion>,
}

/// A particle that has been alive for t seconds is at position + velocity · t + acceleration · t² / 2.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
#[non_exhaustive]
pub struct ParticleMotion {
    /// The time that is shown.
    pub seconds: f64,
    /// Metres a second squared.
    pub acceleration: [f64; 3],
}

/// How particles are drawn. On a strip, u runs from 0 to 1 along it, and v across.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ParticlePath {
    /// Each is a square in the view's plane. They are drawn from far to near.
    Billboard,
    /// Each is a copy of a mesh. They are drawn from far to near.
    Mesh,
    /// One strip through them all, which faces a fixed way.
    Ribbon,
    /// One strip through them all, which faces the eye and narrows to nothing at the last.
    Trail,
    /// Each two are the ends of a strip that faces the eye.
    Beam,
}

/// One particle.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Particle {
    /// Its middle.
    pub position: [f64; 3],
    /// The side of its square, the scale of its mesh, or the width of its strip.
    #[serde(default = "one")]
    pub size: f64,
    /// Multiplies the material's.
    #[serde(default = "white")]
    pub color: [f64; 3],
    /// Multiplies the material's.
    #[serde(default = "one")]
    pub opacity: f64,
    /// With a `motion`: metres a second as it is born.
    #[serde(default, skip_serializing_if = "is_default")]
    pub velocity: [f64; 3],
    /// With a `motion`: the second at which it appears.
    #[serde(default, skip_serializing_if = "is_default")]
    pub born: f64,
    /// With a `motion`: for how many seconds it is drawn; none means for ever.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lifetime: Option<f64>,
}

impl Particle {
    fn tint(&self) -> DVec4 {
        DVec3::from(self.color).extend(self.opacity)
    }

    /// None unless it is alive.
    pub(super) fn moved(&self, motion: ParticleMotion) -> Option<Self> {
        let age = motion.seconds - self.born;
        let flight = DVec3::from(self.velocity) * age + DVec3::from(motion.acceleration) * (age * age / 2.0);
        let is_alive = age >= 0.0 && self.lifetime.is_none_or(|lifetime| age < lifetime);
        is_alive.then(|| Self { position: (DVec3::from(self.position) + flight).into(), ..*self })
    }
}

impl Particles {
    fn in_order_of_drawing(&self, eye: DVec3) -> Vec<Particle> {
        if let Some(motion) = self.motion {
            return self.points.iter().filter_map(|particle| particle.moved(motion)).collect();
        }
        let mut far_first = self.points.clone();
        far_first
            .sort_by(|one, other| eye.distance(other.position.into()).total_cmp(&eye.distance(one.position.into())));
        far_first
    }

    pub(super) fn shape(&self, camera: &Camera) -> Shape {
        let (eye, mut shape) = (DVec3::from(camera.position), Shape::default());
        let back = (eye - DVec3::from(camera.target)).normalize();
        let right = DVec3::from(camera.up).cross(back).normalize();
        let toward_eye = |point: DVec3| if camera.projection == Projection::Perspective { eye - point } else { back };
        let in_order = self.in_order_of_drawing(eye);

        match (self.path, &self.mesh) {
            (ParticlePath::Billboard, _) => in_order.iter().for_each(|particle| {
                let uvs = [dvec2(0.0, 1.0), dvec2(1.0, 1.0), dvec2(1.0, 0.0), dvec2(0.0, 0.0)];
                let corners = uvs.map(|uv| {
                    DVec3::from(particle.position)
                        + (right * (uv.x - 0.5) + back.cross(right) * (0.5 - uv.y)) * particle.size
                });
                shape.push_face(&corners, &uvs);
                shape.tints.extend([particle.tint(); 4]);
            }),
            (ParticlePath::Mesh, Some(mesh)) => {
                let model = mesh.shape();
                for (particle, (at, face)) in in_order
                    .iter()
                    .flat_map(|particle| model.faces.iter().enumerate().map(move |face| (particle, face)))
                {
                    let corners = [0, 1, 2].map(|corner| {
                        DVec3::from(particle.position) + model.positions[face[corner] as usize] * particle.size
                    });
                    shape.push_face(&corners, &model.uvs[0].get(at).copied().unwrap_or_default()[..3]);
                    shape.tints.extend([particle.tint(); 3]);
                }
            }
            (ParticlePath::Beam, _) => {
                self.points.chunks_exact(2).for_each(|ends| strip(ends, |_| 1.0, toward_eye, &mut shape))
            }
            (ParticlePath::Trail, _) => strip(&self.points, |u| 1.0 - u, toward_eye, &mut shape),
            _ => strip(&self.points, |_| 1.0, |_| self.facing.unwrap_or_default().into(), &mut shape),
        }
        shape
    }
}

/// At each point it spreads across both the line between that point's neighbours and the way that it faces.
fn strip(points: &[Particle], taper: impl Fn(f64) -> f64, facing: impl Fn(DVec3) -> DVec3, shape: &mut Shape) {
    let (last, place) = (points.len() - 1, |at: usize| DVec3::from(points[at].position));
    let corner = |(at, v): (usize, f64)| {
        let (u, along) = (at as f64 / last as f64, place((at + 1).min(last)) - place(at.saturating_sub(1)));
        let across = along.cross(facing(place(at))).normalize_or_zero();
        (place(at) + across * (v - 0.5) * points[at].size * taper(u), dvec2(u, v), points[at].tint())
    };
    for at in 0..last {
        for [a, b, c] in [[(at, 0.0), (at, 1.0), (at + 1, 0.0)], [(at + 1, 0.0), (at, 1.0), (at + 1, 1.0)]] {
            for corners in [[a, b, c], [c, b, a]].map(|side| side.map(corner)) {
                shape.push_face(&corners.map(|corner| corner.0), &corners.map(|corner| corner.1));
                shape.tints.extend(corners.map(|corner| corner.2));
            }
        }
    }
}
