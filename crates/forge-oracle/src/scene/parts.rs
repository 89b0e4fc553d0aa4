//! What is drawn of a scene, with which material, and in what order.

use std::collections::HashMap;
use std::ops::Range;

use glam::DAffine3;
use serde::Serialize;

use super::placing::to_rows;
use super::{AlphaMode, Material, Object, ParticlePath, Scene, Sort, Visibility};

/// Faces of one object, or of one of its copies, that share a material.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Part {
    /// The index in the scene's objects.
    pub object: usize,
    /// Of a mesh with submeshes, the triangles as it lists them. None is the whole object.
    pub triangles: Option<Range<usize>>,
    /// With all that it inherits.
    pub material: Material,
    /// What kind of thing it is.
    pub medium: Medium,
    pub(crate) placement: DAffine3,
    /// Whether its placement only turns and moves it.
    pub(crate) is_rigid: bool,
}

impl Part {
    /// The rows of the matrix from [`Scene::local_triangles`] to the world: its copy's offset, pose and matrix together.
    pub fn matrix(&self) -> [[f64; 4]; 3] {
        to_rows(self.placement)
    }
}

/// Each way in which a renderer draws part of a scene. Each must apply fog once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is the alpha mode, shape or particle path of its name")]
pub enum Medium {
    Opaque,
    Masked,
    Transparent,
    Sprite,
    Text,
    Tilemap,
    Skybox,
    Billboard,
    MeshParticles,
    Ribbon,
    Trail,
    Beam,
}

impl Scene {
    /// The visible parts in the order of drawing: those that hide, then blended ones, then particles. The scene must be valid.
    pub fn parts(&self) -> Vec<Part> {
        let copied = |(index, object): (usize, &Object)| {
            let parts = self.parts_of(index, object);
            object
                .placements()
                .into_iter()
                .flat_map(move |placement| parts.clone().into_iter().map(move |part| Part { placement, ..part }))
        };
        let mut ranked = Vec::from_iter(self.visible().flat_map(copied).map(|part| (self.rank(&part), part)));
        ranked.sort_by(|(one, _), (other, _)| one.0.cmp(&other.0).then(one.1.total_cmp(&other.1)));
        ranked.into_iter().map(|(_, part)| part).collect()
    }

    pub(crate) fn visible(&self) -> impl Iterator<Item = (usize, &Object)> {
        let named: HashMap<&str, &Object> =
            self.objects.iter().filter_map(|object| Some((object.name.as_deref()?, object))).collect();
        let is_visible = move |object: &Object| {
            let ancestry = std::iter::successors(Some(object), |child| named.get(child.parent.as_deref()?).copied());
            ancestry.map(|object| object.visibility).find(|&state| state != Visibility::Inherited)
                != Some(Visibility::Hidden)
        };
        self.objects.iter().enumerate().filter(move |(_, object)| is_visible(object))
    }

    /// Each medium that it draws, once.
    pub fn media(&self) -> Vec<Medium> {
        let mut media =
            Vec::from_iter(self.parts().iter().map(|part| part.medium).chain(self.has_sky().then_some(Medium::Skybox)));
        media.sort_by_key(|&medium| medium as u8);
        media.dedup();
        media
    }

    pub(super) fn parts_of(&self, index: usize, object: &Object) -> Vec<Part> {
        let part = |triangles, material: Option<&Material>| {
            let material = material.map_or_else(Material::neutral, |material| self.resolve(material));
            Part {
                object: index,
                triangles,
                medium: medium(object, material.alpha().mode),
                material,
                placement: DAffine3::IDENTITY,
                is_rigid: object.matrix.is_none() && object.pose.scale == [1.0; 3],
            }
        };
        let (submeshes, mut end) = (object.mesh.as_ref().map_or(&[][..], |mesh| &mesh.submeshes), 0);
        if submeshes.is_empty() {
            return vec![part(None, object.material.as_ref())];
        }
        Vec::from_iter(submeshes.iter().enumerate().map(|(slot, submesh)| {
            let start = end;
            end += submesh.triangles as usize;
            part(Some(start..end), object.overrides.get(slot).and_then(Option::as_ref).or(submesh.material.as_ref()))
        }))
    }

    /// The pass and layer, and the key. A renderer holds the anchor in f32, so anchors that differ by less tie.
    fn rank(&self, part: &Part) -> ((u8, i32), f64) {
        let (object, narrow) = (&self.objects[part.object], |value: f64| f64::from(value as f32));
        if object.particles.is_some() || !part.material.alpha().is_blended() {
            return ((2 * u8::from(object.particles.is_some()), 0), 0.0);
        }
        let anchor = part.placement.transform_point3(object.anchor().into()).map(narrow);
        let foot =
            anchor.y - object.sprite.map_or(0.0, |sprite| narrow(narrow(sprite.pivot[1]) * narrow(sprite.size[1])));
        let (layer, key) = match self.camera.sort {
            Sort::LayerZ => (object.layer, anchor.z),
            Sort::LayerY => (object.layer, -foot),
            Sort::LayerYz => (object.layer, foot + narrow(self.camera.yz_alpha) * anchor.z),
            Sort::Distance => (0, -anchor.distance(self.camera.position.map(narrow).into())),
        };
        ((1, layer), key + 0.0)
    }
}

fn medium(object: &Object, mode: AlphaMode) -> Medium {
    match (object.particles.as_ref().map(|particles| particles.path), mode) {
        (Some(ParticlePath::Billboard), _) => Medium::Billboard,
        (Some(ParticlePath::Mesh), _) => Medium::MeshParticles,
        (Some(ParticlePath::Ribbon), _) => Medium::Ribbon,
        (Some(ParticlePath::Trail), _) => Medium::Trail,
        (Some(ParticlePath::Beam), _) => Medium::Beam,
        _ if object.sprite.is_some() => Medium::Sprite,
        _ if object.text.is_some() => Medium::Text,
        _ if object.tilemap.is_some() => Medium::Tilemap,
        (_, AlphaMode::Opaque) => Medium::Opaque,
        (_, AlphaMode::Mask) => Medium::Masked,
        (_, AlphaMode::Blend | AlphaMode::Additive) => Medium::Transparent,
    }
}
