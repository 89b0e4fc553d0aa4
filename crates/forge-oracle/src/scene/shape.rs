//! Shapes, and the faces that every producer must draw for them.

use std::f64::consts::{PI, TAU};

use arrayvec::ArrayVec;
use glam::{DVec3, dvec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Object;

/// A parallelogram that faces `u × v`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Quad {
    /// Its middle.
    pub center: [f64; 3],
    /// Half of one edge.
    pub u: [f64; 3],
    /// Half of the other edge.
    pub v: [f64; 3],
}

/// A box with flat, outward faces.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Cuboid {
    /// Its middle.
    pub center: [f64; 3],
    /// Whole edge lengths along x, y and z, before rotation.
    pub size: [f64; 3],
    /// Euler angles in degrees, in three.js's default XYZ order.
    #[serde(default)]
    pub rotation_deg: [f64; 3],
}

/// A latitude-longitude mesh with its poles on the y axis and radial normals.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Sphere {
    /// Its middle.
    pub center: [f64; 3],
    /// The distance of every vertex from the middle.
    pub radius: f64,
    /// Divisions around the equator, at least 3.
    #[serde(default = "default_segments")]
    #[schemars(range(min = 3))]
    pub segments: u32,
    /// Divisions from pole to pole, at least 2.
    #[serde(default = "default_rings")]
    #[schemars(range(min = 2))]
    pub rings: u32,
}

/// Triangles whose front is the side from which they wind counter-clockwise.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Mesh {
    /// Vertices, in world space.
    pub positions: Vec<[f64; 3]>,
    /// One for each position, of any length. Without them the triangles are flat.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub normals: Option<Vec<[f64; 3]>>,
    /// Three positions for each triangle, counted from 0. Without them, positions are taken in threes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub indices: Option<Vec<[u32; 3]>>,
}

fn default_segments() -> u32 {
    32
}

fn default_rings() -> u32 {
    16
}

/// An object as a renderer receives it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Triangles {
    /// Vertices, in world space.
    pub positions: Vec<[f64; 3]>,
    /// A unit normal for each position.
    pub normals: Vec<[f64; 3]>,
    /// Counter-clockwise triangles.
    pub indices: Vec<[u32; 3]>,
}

/// The vertices of a flat convex polygon. A quad stays whole, since either diagonal may split it.
pub(crate) type Face = ArrayVec<u32, 4>;

#[derive(Default)]
pub(crate) struct Shape {
    pub positions: Vec<DVec3>,
    /// Unit normals for each position, where the shape is smooth.
    pub normals: Option<Vec<DVec3>>,
    pub faces: Vec<Face>,
}

impl Shape {
    /// The unit normal of a face, unless it has no area.
    pub fn face_normal(&self, face: &Face) -> Option<DVec3> {
        let [a, b, c] = [0, 1, 2].map(|corner| self.positions[face[corner] as usize]);
        (b - a).cross(c - a).try_normalize()
    }
}

impl Object {
    /// The triangles to draw. The object must come from a valid scene.
    pub fn triangles(&self) -> Triangles {
        let shape = self.shape();
        let mut triangles = Triangles::default();
        if let Some(normals) = &shape.normals {
            triangles.positions.extend(shape.positions.iter().map(DVec3::to_array));
            triangles.normals.extend(normals.iter().map(DVec3::to_array));
        }
        for face in &shape.faces {
            let Some(normal) = shape.face_normal(face) else { continue };
            let mut corners = face.clone();
            if shape.normals.is_none() {
                for corner in &mut corners {
                    triangles.positions.push(shape.positions[*corner as usize].into());
                    triangles.normals.push(normal.into());
                    *corner = triangles.positions.len() as u32 - 1;
                }
            }
            triangles.indices.extend(corners[1..].windows(2).map(|edge| [corners[0], edge[0], edge[1]]));
        }
        triangles
    }

    pub(crate) fn shape(&self) -> Shape {
        (self.quad.as_ref().map(Quad::shape))
            .or_else(|| self.cuboid.as_ref().map(Cuboid::shape))
            .or_else(|| self.sphere.as_ref().map(Sphere::shape))
            .or_else(|| self.mesh.as_ref().map(Mesh::shape))
            .unwrap_or_default()
    }
}

fn triangle(corners: [u32; 3]) -> Face {
    corners.into_iter().collect()
}

fn sin_cos(radians: f64) -> (f64, f64) {
    (libm::sin(radians), libm::cos(radians))
}

impl Quad {
    fn shape(&self) -> Shape {
        let [center, u, v] = [self.center, self.u, self.v].map(DVec3::from);
        let positions = vec![center - u - v, center + u - v, center + u + v, center - u + v];
        Shape { positions, normals: None, faces: vec![[0, 1, 2, 3].into()] }
    }
}

impl Cuboid {
    fn shape(&self) -> Shape {
        const FACES: [[u32; 4]; 6] =
            [[1, 3, 7, 5], [0, 4, 6, 2], [2, 6, 7, 3], [0, 1, 5, 4], [4, 5, 7, 6], [0, 2, 3, 1]];
        let corner = |bits: u32| {
            let side = |axis: u32| if bits >> axis & 1 == 1 { 0.5 } else { -0.5 };
            DVec3::from(self.center) + self.rotate(dvec3(side(0), side(1), side(2)) * DVec3::from(self.size))
        };
        Shape { positions: (0..8).map(corner).collect(), normals: None, faces: FACES.map(Face::from).into() }
    }

    fn rotate(&self, mut point: DVec3) -> DVec3 {
        for axis in [2, 1, 0] {
            let (sin, cos) = sin_cos(self.rotation_deg[axis].to_radians());
            let (a, b) = ((axis + 1) % 3, (axis + 2) % 3);
            (point[a], point[b]) = (cos * point[a] - sin * point[b], sin * point[a] + cos * point[b]);
        }
        point
    }
}

impl Sphere {
    fn shape(&self) -> Shape {
        let (segments, rings) = (self.segments, self.rings);
        let mut normals = vec![DVec3::Y, DVec3::NEG_Y];
        for ring in 1..rings {
            let (girth, height) = sin_cos(PI * f64::from(ring) / f64::from(rings));
            normals.extend((0..segments).map(|segment| {
                let (x, z) = sin_cos(TAU * f64::from(segment) / f64::from(segments));
                dvec3(girth * x, height, girth * z)
            }));
        }
        let vertex = |ring: u32, segment: u32| match ring {
            0 => 0,
            _ if ring == rings => 1,
            _ => 2 + (ring - 1) * segments + segment % segments,
        };
        let mut faces = Vec::new();
        for ring in 0..rings {
            for segment in 0..segments {
                let (first, opposite) = (vertex(ring, segment), vertex(ring + 1, segment + 1));
                if ring + 1 < rings {
                    faces.push(triangle([first, vertex(ring + 1, segment), opposite]));
                }
                if ring > 0 {
                    faces.push(triangle([first, opposite, vertex(ring, segment + 1)]));
                }
            }
        }
        let positions = normals.iter().map(|&normal| DVec3::from(self.center) + normal * self.radius).collect();
        Shape { positions, normals: Some(normals), faces }
    }
}

impl Mesh {
    fn shape(&self) -> Shape {
        let faces = match &self.indices {
            Some(indices) => indices.iter().copied().map(triangle).collect(),
            None => (0..self.positions.len() as u32 / 3).map(|at| triangle([3 * at, 3 * at + 1, 3 * at + 2])).collect(),
        };
        let unit = |normals: &Vec<[f64; 3]>| normals.iter().map(|&normal| DVec3::from(normal).normalize()).collect();
        Shape {
            positions: self.positions.iter().copied().map(DVec3::from).collect(),
            normals: self.normals.as_ref().map(unit),
            faces,
        }
    }
}
