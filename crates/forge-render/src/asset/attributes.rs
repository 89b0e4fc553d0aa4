//! What a mesh's vertices may have beside a position, a normal and UVs.

use glam::{Affine3A, Vec3};

/// One shape that a mesh can blend towards: how far each vertex moves at a weight of 1.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MorphTarget {
    /// Added to each position. Empty means no change, as for the other two.
    pub positions: Vec<[f32; 3]>,
    /// Added to each unit normal.
    pub normals: Vec<[f32; 3]>,
    /// Added to each tangent.
    pub tangents: Vec<[f32; 3]>,
}

/// Each list is empty, or has an element for each vertex.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Attributes {
    pub tangents: Vec<[f32; 4]>,
    pub colors: Vec<[f32; 4]>,
    pub influences: Option<Influences>,
    pub morphs: Vec<Morph>,
    /// Each three vertices are a triangle, whose normal follows it as it is deformed.
    pub is_faceted: bool,
}

/// The joints that move each vertex.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Influences {
    pub joints: Vec<[u32; 4]>,
    pub weights: Vec<[f32; 4]>,
    pub last_joint: u32,
    /// The least and the greatest sum of one vertex's positive weights, and the same of its negative ones.
    pub weight_sums: [[f32; 2]; 2],
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Morph {
    pub target: MorphTarget,
    /// Of the moves of its positions.
    pub reach: Bounds,
}

/// A box along the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bounds {
    pub least: Vec3,
    pub most: Vec3,
}

impl Bounds {
    /// With no points, it is the origin.
    pub fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        let boxes = points.into_iter().map(|point| Self { least: point, most: point });
        boxes.reduce(Self::union).unwrap_or(Self { least: Vec3::ZERO, most: Vec3::ZERO })
    }

    pub fn union(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), most: self.most.max(other.most) }
    }

    /// Holds every sum of a point of each.
    pub fn plus(self, other: Self) -> Self {
        Self { least: self.least + other.least, most: self.most + other.most }
    }

    pub fn scaled(self, factor: f32) -> Self {
        Self::of([self.least * factor, self.most * factor])
    }

    pub fn transformed(self, matrix: &Affine3A) -> Self {
        let center = matrix.transform_point3(self.center());
        let half_size = matrix.matrix3.abs().mul_vec3(self.half_size());
        Self { least: center - half_size, most: center + half_size }
    }

    pub fn center(self) -> Vec3 {
        self.least.midpoint(self.most)
    }

    pub fn half_size(self) -> Vec3 {
        self.most / 2.0 - self.least / 2.0
    }
}
