//! Tangents by Mikkelsen's MikkTSpace, for a shape that gives none.

use bevy_mikktspace::{Geometry, Ops, TangentSpace};
use glam::{DVec4, dvec4};

use super::Shape;

/// It gives the same bits on every machine.
struct Portable;

impl Ops for Portable {
    fn sqrt(x: f32) -> f32 {
        x.sqrt()
    }

    fn acos(x: f32) -> f32 {
        libm::acos(x.into()) as f32
    }
}

struct Generation<'a> {
    shape: &'a Shape,
    uv_set: usize,
    /// For each position. Where its faces disagree, the last decides, as in Bevy.
    tangents: Vec<DVec4>,
}

impl Generation<'_> {
    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.shape.faces[face][corner] as usize
    }
}

impl Geometry<Portable> for Generation<'_> {
    fn num_faces(&self) -> usize {
        self.shape.faces.len()
    }

    fn num_vertices_of_face(&self, face: usize) -> usize {
        self.shape.faces[face].len()
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.shape.positions[self.vertex(face, corner)].as_vec3().into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        let smooth = self.shape.normals.as_ref().map(|normals| normals[self.vertex(face, corner)]);
        smooth.or_else(|| self.shape.face_normal(&self.shape.faces[face])).unwrap_or_default().as_vec3().into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        self.shape.uvs[self.uv_set][face][corner].as_vec2().into()
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        let [x, y, z, w] = space.unwrap_or_default().tangent_encoded().map(f64::from);
        let vertex = self.vertex(face, corner);
        // MikkTSpace's bitangent follows v, and glTF's is up the image.
        self.tangents[vertex] = dvec4(x, y, z, -w);
    }
}

impl Shape {
    pub(super) fn generate_tangents(&mut self, uv_set: usize) {
        let mut generation = Generation { shape: self, uv_set, tangents: vec![DVec4::W; self.positions.len()] };
        // Its error type has no values.
        _ = bevy_mikktspace::generate_tangents(&mut generation);
        self.tangents = generation.tangents;
    }

    /// Gives each face vertices of its own, so that each corner can have its own tangent.
    pub(super) fn unshare_vertices(&mut self) {
        let shared = Vec::from_iter(self.faces.iter().flatten().map(|&vertex| vertex as usize));
        self.faces.iter_mut().flatten().zip(0..).for_each(|(vertex, own)| *vertex = own);
        self.positions = shared.iter().map(|&vertex| self.positions[vertex]).collect();
        self.normals = self.normals.take().map(|normals| shared.iter().map(|&vertex| normals[vertex]).collect());
        self.tints = shared.iter().filter_map(|&vertex| self.tints.get(vertex).copied()).collect();
    }
}
