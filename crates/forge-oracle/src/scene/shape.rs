//! Shapes, and the faces that every producer must draw for them.

use std::f64::consts::{PI, TAU};

use arrayvec::ArrayVec;
use glam::{DMat3, DVec2, DVec3, DVec4, dvec2, dvec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Assembly, Material, MorphTarget, Object, Part, Scene};

/// A parallelogram that faces `u × v`. UV set 0 covers it, with v at the top.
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

/// A box with flat, outward faces. UV set 0 covers each.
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

/// A latitude-longitude mesh with its poles on the y axis and radial normals. UV set 0 runs round it from +Z, and down.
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
    /// Vertices. They are in world space unless the object has a pose, a matrix or a skin.
    pub positions: Vec<[f64; 3]>,
    /// One for each position, of any length. Without them the triangles are flat.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub normals: Option<Vec<[f64; 3]>>,
    /// Three positions for each triangle, counted from 0. Without them, positions are taken in threes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub indices: Option<Vec<[u32; 3]>>,
    /// UV set 0: one for each position. v runs down a texture.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub uvs: Option<Vec<[f64; 2]>>,
    /// UV set 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub uvs1: Option<Vec<[f64; 2]>>,
    /// Runs of triangles that each have a material.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub submeshes: Vec<Submesh>,
    /// Linear RGBA for each position, which multiplies the material's colour and alpha.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub colors: Option<Vec<[f64; 4]>>,
    /// For each position, the direction in which u rises, and then w = ±1. The bitangent is w · normal × tangent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tangents: Option<Vec<[f64; 4]>>,
    /// For each position, four joints of the object's skin.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub joints: Option<Vec<[u32; 4]>>,
    /// The weight of each of those joints. They are used as given, whatever their sum.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub weights: Option<Vec<[f64; 4]>>,
    /// Offsets that the object's `morphWeights` add.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub morph_targets: Vec<MorphTarget>,
}

/// A run of a mesh's triangles.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Submesh {
    /// How many.
    pub triangles: u32,
    /// Its default. With neither this nor an override, it is Lambert in mid grey.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub material: Option<Material>,
}

pub(super) fn default_segments() -> u32 {
    32
}

pub(super) fn default_rings() -> u32 {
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
    /// For each UV set that a material reads, one for each position.
    pub uvs: [Vec<[f64; 2]>; 2],
    /// Of particles, and of a mesh with colours: RGBA for each position, which multiplies the material's.
    pub tints: Vec<[f64; 4]>,
    /// Of a mesh that gives them: a unit tangent for each position, and the sign of its bitangent.
    pub tangents: Vec<[f64; 4]>,
    /// Of a mesh: for each position, its index in the mesh.
    pub vertices: Vec<u32>,
}

/// The corners of a quad, from its bottom left.
const WHOLE_TEXTURE: [DVec2; 4] = [dvec2(0.0, 1.0), dvec2(1.0, 1.0), dvec2(1.0, 0.0), dvec2(0.0, 0.0)];

/// The vertices of a flat convex polygon. A quad stays whole, since either diagonal may split it.
pub(crate) type Face = ArrayVec<u32, 4>;

#[derive(Default)]
pub(crate) struct Shape {
    pub positions: Vec<DVec3>,
    /// Unit normals for each position, where the shape is smooth.
    pub normals: Option<Vec<DVec3>>,
    pub faces: Vec<Face>,
    /// For each set that the shape has, the UV at each corner of each face.
    pub uvs: [Vec<[DVec2; 4]>; 2],
    /// For each position, where the shape is particles or has vertex colours.
    pub tints: Vec<DVec4>,
    /// For each position, where they are given: a unit tangent, and the sign of the bitangent.
    pub tangents: Vec<DVec4>,
    /// How far f32 morphing and skinning may move a vertex, before it is placed.
    pub deformation_error: f64,
}

impl Shape {
    /// Adds a face with corners of its own, and their UVs in set 0.
    pub fn push_face(&mut self, corners: &[DVec3], uvs: &[DVec2]) {
        self.faces.push((self.positions.len() as u32..).take(corners.len()).collect());
        self.positions.extend(corners);
        self.uvs[0].push(std::array::from_fn(|corner| uvs.get(corner).copied().unwrap_or_default()));
    }

    /// The unit normal of a face, unless it has no area.
    pub fn face_normal(&self, face: &Face) -> Option<DVec3> {
        let [a, b, c] = [0, 1, 2].map(|corner| self.positions[face[corner] as usize]);
        (b - a).cross(c - a).try_normalize()
    }
}

impl Scene {
    /// The fronts to draw for a part of this scene: morphed, skinned, and placed in the world.
    pub fn triangles(&self, part: &Part) -> Triangles {
        let mut shape = self.local_shape(part, Assembly::default());
        shape.place(part);
        shape.triangles(|set| part.material.uv_sets().any(|read| read == set), false)
    }

    /// The same before [`Part::matrix`]. A renderer reverses their winding if that mirrors them.
    pub fn local_triangles(&self, part: &Part) -> Triangles {
        self.local_shape(part, Assembly::default())
            .triangles(|set| part.material.uv_sets().any(|read| read == set), false)
    }

    /// The faces of one part, deformed but not placed.
    pub(crate) fn local_shape(&self, part: &Part, assembly: Assembly) -> Shape {
        let object = &self.objects[part.object];
        let mut shape = self.shape(object);
        if let Some(run) = part.triangles.clone() {
            shape.faces = shape.faces[run.clone()].into();
            shape.uvs = shape.uvs.each_ref().map(|set| set.get(run.clone()).unwrap_or_default().into());
        }
        let uv_set =
            part.material.tangent_uv_set().filter(|_| assembly.generates_tangents && shape.tangents.is_empty());
        // A smooth mesh's tangents are deformed with it. Other shapes share vertices that cannot share a tangent.
        let is_smooth_mesh = object.mesh.is_some() && shape.normals.is_some();
        if let Some(uv_set) = uv_set.filter(|_| is_smooth_mesh) {
            shape.generate_tangents(uv_set);
        }
        shape.deform(object, assembly);
        if let Some(uv_set) = uv_set.filter(|_| !is_smooth_mesh) {
            shape.unshare_vertices();
            shape.generate_tangents(uv_set);
        }
        shape
    }

    /// All the triangles of an object of this scene, hidden or not, with how many each of its submeshes has.
    ///
    /// They are neither deformed nor placed. It has each UV set that its shape has, if any material reads one.
    pub fn all_triangles(&self, object: &Object) -> (Triangles, Vec<u32>) {
        let (shape, parts) = (self.shape(object), self.parts_of(0, object));
        let is_mapped = object.materials().any(|material| self.resolve(material).uv_sets().next().is_some());
        // A face with no area may gain some when it is deformed.
        let keeps_all =
            object.mesh.as_ref().is_some_and(|mesh| mesh.joints.is_some() || !mesh.morph_targets.is_empty());
        let drawn = |run: &std::ops::Range<usize>| {
            shape.faces[run.clone()].iter().filter(|face| keeps_all || shape.face_normal(face).is_some()).count() as u32
        };
        (
            shape.triangles(|_| is_mapped, keeps_all),
            parts.iter().filter_map(|part| part.triangles.as_ref()).map(drawn).collect(),
        )
    }

    fn shape(&self, object: &Object) -> Shape {
        let atlas = || Some(self.texture(&self.resolve(object.material.as_ref()?).textures()[0]?.name)?.size());
        (object.quad.as_ref().map(Quad::shape))
            .or_else(|| object.cuboid.as_ref().map(Cuboid::shape))
            .or_else(|| object.sphere.as_ref().map(Sphere::shape))
            .or_else(|| object.mesh.as_ref().map(Mesh::shape))
            .or_else(|| Some(object.sprite?.shape()))
            .or_else(|| Some(object.text.as_ref()?.shape(atlas()?)))
            .or_else(|| Some(object.tilemap.as_ref()?.shape()))
            .or_else(|| Some(object.particles.as_ref()?.shape(&self.camera)))
            .unwrap_or_default()
    }
}

impl Shape {
    /// Moves it into the world.
    pub fn place(&mut self, part: &Part) {
        let linear = part.placement.matrix3;
        self.positions.iter_mut().for_each(|position| *position = part.placement.transform_point3(*position));
        for tangent in &mut self.tangents {
            *tangent = (linear * tangent.truncate()).normalize_or_zero().extend(tangent.w);
        }
        if part.is_rigid {
            return self.normals.iter_mut().flatten().for_each(|normal| *normal = linear * *normal);
        }
        let inverse_transpose: DMat3 = linear.inverse().transpose();
        self.normals
            .iter_mut()
            .flatten()
            .for_each(|normal| *normal = (inverse_transpose * *normal).normalize_or_zero());
        if linear.determinant() < 0.0 {
            self.reverse_faces();
        }
    }

    pub(super) fn reverse_faces(&mut self) {
        for (index, face) in self.faces.iter_mut().enumerate() {
            face[1..].reverse();
            self.uvs.iter_mut().filter_map(|set| set.get_mut(index)).for_each(|uvs| uvs[1..face.len()].reverse());
        }
    }

    fn triangles(&self, has_set: impl Fn(usize) -> bool, keeps_all: bool) -> Triangles {
        let (mut triangles, sets) = (Triangles::default(), [0, 1].map(|set| has_set(set) && !self.uvs[set].is_empty()));
        let shared = self.normals.as_ref().filter(|_| sets == [false; 2]);
        if let Some(normals) = shared {
            triangles.positions.extend(self.positions.iter().map(DVec3::to_array));
            triangles.normals.extend(normals.iter().map(DVec3::to_array));
            triangles.tints.extend(self.tints.iter().map(DVec4::to_array));
            triangles.tangents.extend(self.tangents.iter().map(DVec4::to_array));
            triangles.vertices.extend(0..self.positions.len() as u32);
        }
        for (index, face) in self.faces.iter().enumerate() {
            let Some(normal) = self.face_normal(face).or(keeps_all.then_some(DVec3::Z)) else { continue };
            let mut corners = face.clone();
            for (at, corner) in corners.iter_mut().enumerate().filter(|_| shared.is_none()) {
                let vertex = std::mem::replace(corner, triangles.positions.len() as u32) as usize;
                triangles.positions.push(self.positions[vertex].into());
                triangles.normals.push(self.normals.as_ref().map_or(normal, |normals| normals[vertex]).into());
                triangles.tints.extend(self.tints.get(vertex).map(DVec4::to_array));
                triangles.tangents.extend(self.tangents.get(vertex).map(DVec4::to_array));
                triangles.vertices.push(vertex as u32);
                (0..2)
                    .filter(|&set| sets[set])
                    .for_each(|set| triangles.uvs[set].push(self.uvs[set][index][at].into()));
            }
            triangles.indices.extend(corners[1..].windows(2).map(|edge| [corners[0], edge[0], edge[1]]));
        }
        triangles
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
        Shape {
            positions,
            faces: vec![[0, 1, 2, 3].into()],
            uvs: [vec![WHOLE_TEXTURE], Vec::new()],
            ..Shape::default()
        }
    }
}

impl Cuboid {
    fn shape(&self) -> Shape {
        const FACES: [[u32; 4]; 6] =
            [[1, 3, 7, 5], [0, 4, 6, 2], [2, 6, 7, 3], [0, 1, 5, 4], [4, 5, 7, 6], [0, 2, 3, 1]];
        let corner = |bits: u32| {
            let side = |axis: u32| if bits >> axis & 1 == 1 { 0.5 } else { -0.5 };
            DVec3::from(self.center)
                + rotate(self.rotation_deg, dvec3(side(0), side(1), side(2)) * DVec3::from(self.size))
        };
        Shape {
            positions: (0..8).map(corner).collect(),
            faces: FACES.map(Face::from).into(),
            uvs: [vec![WHOLE_TEXTURE; 6], Vec::new()],
            ..Shape::default()
        }
    }
}

pub(super) fn rotate(rotation_deg: [f64; 3], mut point: DVec3) -> DVec3 {
    for axis in [2, 1, 0] {
        let (sin, cos) = sin_cos(rotation_deg[axis].to_radians());
        let (a, b) = ((axis + 1) % 3, (axis + 2) % 3);
        (point[a], point[b]) = (cos * point[a] - sin * point[b], sin * point[a] + cos * point[b]);
    }
    point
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
        let (mut faces, mut uvs) = (Vec::new(), Vec::new());
        for (ring, segment) in (0..rings).flat_map(|ring| (0..segments).map(move |segment| (ring, segment))) {
            let (first, opposite) = ((ring, segment), (ring + 1, segment + 1));
            let lower = (ring + 1 < rings).then_some([first, (ring + 1, segment), opposite]);
            for corners in lower.into_iter().chain((ring > 0).then_some([first, opposite, (ring, segment + 1)])) {
                faces.push(triangle(corners.map(|(ring, segment)| vertex(ring, segment))));
                let uv = |(ring, segment): (u32, u32)| {
                    dvec2(f64::from(segment) / f64::from(segments), f64::from(ring) / f64::from(rings))
                };
                uvs.push([0, 1, 2, 0].map(|corner| uv(corners[corner])));
            }
        }
        let positions = normals.iter().map(|&normal| DVec3::from(self.center) + normal * self.radius).collect();
        Shape { positions, normals: Some(normals), faces, uvs: [uvs, Vec::new()], ..Shape::default() }
    }
}

impl Mesh {
    pub(super) fn shape(&self) -> Shape {
        let faces: Vec<Face> = match &self.indices {
            Some(indices) => indices.iter().copied().map(triangle).collect(),
            None => (0..self.positions.len() as u32 / 3).map(|at| triangle([3 * at, 3 * at + 1, 3 * at + 2])).collect(),
        };
        let unit = |normals: &Vec<[f64; 3]>| normals.iter().map(|&normal| DVec3::from(normal).normalize()).collect();
        Shape {
            positions: self.positions.iter().copied().map(DVec3::from).collect(),
            normals: self.normals.as_ref().map(unit),
            uvs: [&self.uvs, &self.uvs1].map(|set| {
                let of_face =
                    |uvs: &[[f64; 2]], face: &Face| [0, 1, 2, 0].map(|corner| uvs[face[corner] as usize].into());
                set.iter().flat_map(|uvs| faces.iter().map(|face| of_face(uvs, face))).collect()
            }),
            faces,
            tints: self.colors.iter().flatten().copied().map(DVec4::from).collect(),
            tangents: (self.tangents.iter().flatten())
                .map(|&[x, y, z, sign]| dvec3(x, y, z).normalize_or_zero().extend(sign))
                .collect(),
            deformation_error: 0.0,
        }
    }
}
