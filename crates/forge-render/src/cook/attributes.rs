//! Gives a mesh's vertices tangents, colours, joints and morph targets.

use glam::{Vec3, Vec4};

use crate::asset::{Bounds, Influences, Morph};
use crate::{Mesh, MorphTarget, RenderError};

impl Mesh {
    /// Gives each vertex the tangent of its normal map. As in glTF, the bitangent is `w · normal × xyz`, and w is ±1.
    ///
    /// Without tangents, a normal map's frame comes from how its UVs change across the screen.
    ///
    /// # Errors
    /// `mesh-invalid`, naming the first bad element.
    pub fn with_tangents(mut self, tangents: Vec<[f32; 4]>) -> Result<Self, RenderError> {
        self.check_each("tangents", &tangents, |tangent| Vec4::from(tangent).is_finite() && tangent[3].abs() == 1.0)?;
        self.attributes.tangents = tangents;
        Ok(self)
    }

    /// Gives each vertex a linear RGBA, not negative, which multiplies the colour and alpha of any material.
    ///
    /// # Errors
    /// `mesh-invalid`, naming the first bad element.
    pub fn with_colors(mut self, colors: Vec<[f32; 4]>) -> Result<Self, RenderError> {
        self.check_each("colors", &colors, |color| color.iter().all(|channel| (0.0..=f32::MAX).contains(channel)))?;
        self.attributes.colors = colors;
        Ok(self)
    }

    /// Binds each vertex to four joints of its entity's [`Skin`](crate::Skin). Weights are used as given, whatever their sum.
    ///
    /// # Errors
    /// `mesh-invalid`, naming the first bad element.
    pub fn with_joints(mut self, joints: Vec<[u32; 4]>, weights: Vec<[f32; 4]>) -> Result<Self, RenderError> {
        self.check_each("joints", &joints, |_| true)?;
        self.check_each("weights", &weights, |weights| Vec4::from(weights).is_finite())?;
        let weight_sums = [Vec4::max, Vec4::min].map(|of_one_sign| {
            let sums = weights.iter().map(|&weights| of_one_sign(weights.into(), Vec4::ZERO).element_sum());
            sums.fold([f32::MAX, f32::MIN], |[least, most], sum| [least.min(sum), most.max(sum)])
        });
        let last_joint = joints.as_flattened().iter().copied().max().unwrap_or_default();
        self.attributes.influences = Some(Influences { joints, weights, last_joint, weight_sums });
        Ok(self)
    }

    /// Adds a target, for the next of its entity's [`MorphWeights`](crate::MorphWeights).
    ///
    /// # Errors
    /// `mesh-invalid`, naming the first bad element.
    pub fn with_morph_target(mut self, target: MorphTarget) -> Result<Self, RenderError> {
        let lists = [
            ("morph target's positions", &target.positions),
            ("morph target's normals", &target.normals),
            ("morph target's tangents", &target.tangents),
        ];
        for (field, moves) in lists.into_iter().filter(|(_, moves)| !moves.is_empty()) {
            self.check_each(field, moves, |moved| Vec3::from(moved).is_finite())?;
        }
        let reach = Bounds::of(target.positions.iter().copied().map(Vec3::from));
        self.attributes.morphs.push(Morph { target, reach });
        Ok(self)
    }

    fn check_each<T: Copy>(&self, field: &'static str, list: &[T], is_valid: fn(T) -> bool) -> Result<(), RenderError> {
        let unmatched = (list.len() != self.vertices.len()).then(|| list.len().min(self.vertices.len()));
        match unmatched.or_else(|| list.iter().position(|&element| !is_valid(element))) {
            Some(index) => Err(RenderError::MeshInvalid { field, index }),
            None => Ok(()),
        }
    }
}
