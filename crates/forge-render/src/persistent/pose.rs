//! An entity's morph weights and joints, held to its mesh, and the box that they keep its vertices in.

use std::sync::Arc;

use glam::Affine3A;

use crate::asset::Bounds;
use crate::world::Checker;
use crate::{Entity, Mesh, MorphWeights, RenderError, Skin, World};

/// A list is empty if the mesh has no use for it, or the entity has none.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Pose {
    pub morph_weights: Arc<[f32]>,
    pub joints: Arc<[Affine3A]>,
}

/// A pose, and for TAA the one before it, whose lists are as long.
#[derive(Debug)]
pub(crate) struct Deformation {
    pub now: Pose,
    pub before: Pose,
    /// As in a `TransformRow`.
    pub moved_at: u32,
    born_at: u32,
}

impl Pose {
    /// None if nothing deforms the mesh.
    pub fn of(world: &World, entity: Entity, mesh: &Mesh) -> Result<Option<Self>, RenderError> {
        let checker = Checker(entity);
        let targets = mesh.attributes.morphs.len();
        let mut pose = Self::default();
        if targets > 0
            && let Some(MorphWeights(weights)) = world.get(entity)
        {
            let counts = format_args!("{} weights for {targets} targets", weights.len());
            checker.require(weights.len() == targets, "MorphWeights", &counts, "a weight for each morph target")?;
            for weight in weights.iter() {
                checker.require(weight.is_finite(), "MorphWeights", weight, "finite weights")?;
            }
            pose.morph_weights = weights;
        }
        if let Some(influences) = &mesh.attributes.influences
            && let Some(Skin(joints)) = world.get(entity)
        {
            let last = influences.last_joint as usize;
            let counts = format_args!("{} joints, and the mesh names joint {last}", joints.len());
            checker.require(last < joints.len(), "Skin", &counts, "a matrix for each joint of the mesh")?;
            for joint in joints.iter() {
                checker.require(joint.is_finite(), "Skin", joint, "finite matrices")?;
            }
            pose.joints = joints;
        }
        Ok(Some(pose).filter(|pose| pose.lengths() != [0, 0]))
    }

    /// Holds every vertex that is within `rest` when the mesh is at rest.
    ///
    /// A vertex's positive weights give a mean of where its joints take it, times their sum. So do its negative ones.
    pub fn bounds(&self, mesh: &Mesh, rest: Bounds) -> Bounds {
        let moves = mesh.attributes.morphs.iter().zip(&*self.morph_weights);
        let morphed = moves.fold(rest, |bounds, (morph, &weight)| bounds.plus(morph.reach.scaled(weight)));
        let by_any_joint = self.joints.iter().map(|joint| morphed.transformed(joint)).reduce(Bounds::union);
        let Some((skinned, influences)) = by_any_joint.zip(mesh.attributes.influences.as_ref()) else { return morphed };
        let [added, taken] =
            influences.weight_sums.map(|[least, most]| skinned.scaled(least).union(skinned.scaled(most)));
        added.plus(taken)
    }

    fn lengths(&self) -> [usize; 2] {
        [self.morph_weights.len(), self.joints.len()]
    }
}

impl Deformation {
    /// It is `earlier` itself if the pose has not changed.
    pub fn following(earlier: Option<Arc<Self>>, now: Pose, frame: u32) -> Arc<Self> {
        let earlier = earlier.filter(|earlier| earlier.now.lengths() == now.lengths());
        let (before, moved_at) = match &earlier {
            None => (now.clone(), 0),
            Some(earlier) if earlier.now == now => return Arc::clone(earlier),
            // An attempt at this frame was aborted, and does not count.
            Some(earlier) if earlier.born_at == frame => (now.clone(), 0),
            Some(earlier) if earlier.moved_at == frame => (earlier.before.clone(), frame),
            Some(earlier) => (earlier.now.clone(), frame),
        };
        Arc::new(Self { now, before, moved_at, born_at: earlier.map_or(frame, |earlier| earlier.born_at) })
    }
}
