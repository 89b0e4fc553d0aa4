//! Mistakes that renderers make as they prepare a mesh, before any pixel is shaded.

use glam::DVec3;

use super::{Part, Shape};

/// One such mistake. See [`Oracle::of_edited`](crate::Oracle::of_edited).
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slip {
    /// Joints move positions, and leave normals in the bind pose.
    NormalsUnskinned,
    /// An object's matrix does not turn its normals.
    NormalsUnplaced,
    /// Nor its tangents.
    TangentsUnplaced,
    /// A normal is transformed as a point.
    NormalsTranslated,
    /// A mirroring matrix does not reverse the winding: of any face, or only of those that are double-sided.
    WindingUnmirrored { is_culling_right: bool },
    /// A texture's UVs are turned and then scaled.
    UvsScaledLast,
}

impl Shape {
    /// As [`Self::place`], by a renderer that makes `slip`.
    pub fn place_with(&mut self, part: &Part, slip: Option<Slip>) {
        let linear = part.placement.matrix3;
        match slip {
            Some(Slip::NormalsUnplaced) => {
                let normals = self.vertex_normals();
                self.place(part);
                self.normals = Some(normals);
            }
            Some(Slip::TangentsUnplaced) => {
                let tangents = self.tangents.clone();
                self.place(part);
                self.tangents = tangents;
            }
            Some(Slip::NormalsTranslated) => {
                let (normals, matrix) = (self.vertex_normals(), linear.inverse().transpose());
                let as_point = |normal: DVec3| (matrix * normal + part.placement.translation).normalize_or_zero();
                self.place(part);
                self.normals = Some(normals.into_iter().map(as_point).collect());
            }
            Some(Slip::WindingUnmirrored { is_culling_right })
                if linear.determinant() < 0.0 && (part.material.is_double_sided() || !is_culling_right) =>
            {
                self.normals = Some(self.vertex_normals());
                self.place(part);
                self.reverse_faces();
            }
            _ => self.place(part),
        }
    }

    /// Those that a renderer is given. A flat shape's faces get vertices of their own to carry them.
    fn vertex_normals(&mut self) -> Vec<DVec3> {
        if let Some(normals) = &self.normals {
            return normals.clone();
        }
        let tangents = self.faces.iter().flatten().filter_map(|&vertex| self.tangents.get(vertex as usize).copied());
        self.tangents = tangents.collect();
        self.unshare_vertices();
        self.faces.iter().flat_map(|face| vec![self.face_normal(face).unwrap_or_default(); face.len()]).collect()
    }
}
