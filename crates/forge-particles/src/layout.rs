//! An emitter's particles as the floats that each path's shader takes. Positions are from the eye, which keeps their precision.

use forge_render::glam::{Affine2, DAffine3, DVec3, Vec3};

use crate::{Emitter, Particle, Path};

pub(crate) struct Layout {
    pub module: &'static str,
    /// `Emitter` of `particle.wgsl`.
    pub uniform: Vec<f32>,
    pub vertices: Vec<f32>,
    /// Empty for a strip.
    pub instances: Vec<f32>,
}

impl Layout {
    pub fn new(
        Emitter { path, particles, texture, is_additive, .. }: &Emitter,
        placement: DAffine3,
        eye: DVec3,
    ) -> Result<Self, &'static str> {
        let from_eye = |particle: &Particle| Particle {
            position: (placement.transform_point3(particle.position.as_dvec3()) - eye).as_vec3(),
            ..*particle
        };
        let mut particles = Vec::from_iter(particles.iter().map(from_eye));
        if matches!(path, Path::Billboard | Path::Mesh(_)) {
            particles.sort_by(|one, other| other.position.length_squared().total_cmp(&one.position.length_squared()));
        }
        let each = || particles.iter().flat_map(floats).collect();
        let (module, vertices, instances) = match path {
            Path::Billboard => {
                ("particle_billboard", vec![0.0, 1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 0.0], each())
            }
            Path::Mesh(triangles) => {
                let corners = triangles.iter().flatten().flat_map(|(at, uv)| [at.x, at.y, at.z, uv.x, uv.y]);
                ("particle_mesh", corners.collect(), each())
            }
            Path::Ribbon(_) => ("particle_ribbon", strip(&particles), Vec::new()),
            Path::Trail => ("particle_trail", strip(&particles), Vec::new()),
            Path::Beam if particles.len().is_multiple_of(2) => {
                ("particle_beam", particles.chunks(2).flat_map(strip).collect(), Vec::new())
            }
            Path::Beam => return Err("a beam has an odd number of ends"),
        };
        let (mapping, facing) = (
            texture.as_ref().map_or(Affine2::IDENTITY, |slot| slot.uv_mapping()),
            if let Path::Ribbon(facing) = path { *facing } else { Vec3::ZERO },
        );
        let [u, v] = [0, 1].map(|axis| Vec3::from(mapping.to_cols_array_2d().map(|column| column[axis])));
        let uniform = [u.extend(f32::from(*is_additive)), v.extend(f32::from(texture.is_some())), facing.extend(0.0)]
            .map(|row| row.to_array())
            .concat();
        let is_sound = |particle: &Particle| particle.size >= 0.0 && particle.color.min_element() >= 0.0;
        if !particles.iter().all(is_sound)
            || ![&uniform, &vertices, &instances].into_iter().flatten().all(|float| float.is_finite())
        {
            return Err("a value is not finite, or a size or colour is negative");
        }
        Ok(Self { module, uniform, vertices, instances })
    }
}

fn floats(Particle { position, size, color }: &Particle) -> [f32; 8] {
    [position.x, position.y, position.z, *size, color.x, color.y, color.z, color.w]
}

/// `StripVertex` of `particle.wgsl`, for two triangles between each particle and the next.
fn strip(particles: &[Particle]) -> Vec<f32> {
    let last = particles.len().saturating_sub(1);
    let vertex = |(at, v): (usize, f32)| {
        let along = particles[(at + 1).min(last)].position - particles[at.saturating_sub(1)].position;
        floats(&particles[at]).into_iter().chain(along.to_array()).chain([at as f32 / last as f32, v])
    };
    (0..last)
        .flat_map(|at| [(at, 0.0), (at, 1.0), (at + 1, 0.0), (at + 1, 0.0), (at, 1.0), (at + 1, 1.0)])
        .flat_map(vertex)
        .collect()
}
