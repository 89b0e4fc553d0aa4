//! Checks what a mesh gives each vertex beyond its position, and the morph weights and skin that move it.

use super::{Checked, Fields, MAX_MAGNITUDE};
use crate::scene::{Mesh, Object};

const MAX_JOINTS: usize = 4096;
const MAX_MORPH_TARGETS: usize = 256;

impl Fields {
    /// Requires one entry for each of `count` positions. `check` is run, for its message, on the first that is not `sound`.
    pub(super) fn per_vertex<T: Copy>(
        &self,
        name: &str,
        (entries, count): (Option<&[T]>, usize),
        hint: &'static str,
        sound: impl Fn(T) -> bool,
        check: impl Fn(&str, T) -> Checked,
    ) -> Checked {
        let Some(entries) = entries else { return Ok(()) };
        let (found, allowed) =
            (format_args!("a list of {}", entries.len()), format!("one for each of the {count} positions"));
        self.require(entries.len() == count, name, &found, &allowed, hint)?;
        let unsound = entries.iter().position(|&entry| !sound(entry));
        unsound.map_or(Ok(()), |at| check(&format!("{name}[{at}]"), entries[at]))
    }

    pub(super) fn matrix(&self, name: &str, rows: &[[f64; 4]; 3]) -> Checked {
        let allowed = "three rows of four numbers within ±1000000";
        self.require(rows.iter().copied().all(is_bounded), name, rows, allowed, "the last of each row is the move")
    }
}

pub(super) fn is_bounded<const N: usize>(entry: [f64; N]) -> bool {
    entry.iter().all(|number| number.abs() <= MAX_MAGNITUDE)
}

pub(super) fn check_attributes(mesh: &Mesh, fields: &Fields) -> Checked {
    let count = mesh.positions.len();
    let fours = |name, entries: &Option<Vec<[f64; 4]>>, sound: fn([f64; 4]) -> bool, allowed, hint| {
        let refuse = |name: &str, entry| fields.require(false, name, &entry, allowed, hint);
        fields.per_vertex(name, (entries.as_deref(), count), hint, sound, refuse)
    };
    let is_color = |color: [f64; 4]| color.iter().all(|channel| (0.0..=1.0).contains(channel));
    fours("colors", &mesh.colors, is_color, "four numbers from 0 to 1", "write each as linear [r, g, b, a]")?;
    let is_tangent = |tangent: [f64; 4]| is_bounded(tangent) && tangent[3].abs() == 1.0;
    fours("tangents", &mesh.tangents, is_tangent, "a direction, and then 1 or -1", "write each as [x, y, z, w]")?;
    fours("weights", &mesh.weights, is_bounded, "four numbers within ±1000000", "give one for each of four joints")?;
    fields.per_vertex(
        "joints",
        (mesh.joints.as_deref(), count),
        "write each as [a, b, c, d]",
        |_| true,
        |_, _| Ok(()),
    )?;

    let needs = |name: &str, is_given: bool, other: &str, has_other: bool| {
        let allowed = format!("left out of a mesh with no {other}");
        fields.require(!is_given || has_other, name, &format_args!("given"), &allowed, "give both, or neither")
    };
    needs("tangents", mesh.tangents.is_some(), "normals", mesh.normals.is_some())?;
    needs("joints", mesh.joints.is_some(), "weights", mesh.weights.is_some())?;
    needs("weights", mesh.weights.is_some(), "joints", mesh.joints.is_some())?;

    let targets = mesh.morph_targets.len();
    let (found, allowed) = (format_args!("a list of {targets}"), format!("at most {MAX_MORPH_TARGETS}"));
    fields.require(targets <= MAX_MORPH_TARGETS, "morphTargets", &found, &allowed, "drop those of weight 0")?;
    for (index, target) in mesh.morph_targets.iter().enumerate() {
        for (attribute, offsets, has_base) in [
            ("positions", &target.positions, true),
            ("normals", &target.normals, mesh.normals.is_some()),
            ("tangents", &target.tangents, mesh.tangents.is_some()),
        ] {
            let (name, hint) = (format!("morphTargets[{index}].{attribute}"), "write each as [x, y, z]");
            needs(&name, offsets.is_some(), attribute, has_base)?;
            fields
                .per_vertex(&name, (offsets.as_deref(), count), hint, is_bounded, |name, at| fields.point(name, at))?;
        }
    }
    Ok(())
}

pub(super) fn check_deformation(object: &Object, fields: &Fields) -> Checked {
    let targets = object.mesh.as_ref().map_or(0, |mesh| mesh.morph_targets.len());
    let weights = object.morph_weights.len();
    let (found, allowed) =
        (format_args!("a list of {weights}"), format!("left out, or one for each of the {targets} morph targets"));
    fields.require(weights == 0 || weights == targets, "morphWeights", &found, &allowed, "0 turns a target off")?;
    for (index, &weight) in object.morph_weights.iter().enumerate() {
        let hint = "1 adds the whole target";
        fields.within(&format!("morphWeights[{index}]"), weight, -MAX_MAGNITUDE, MAX_MAGNITUDE, hint)?;
    }

    let count = object.skin.len();
    if count == 0 {
        return Ok(());
    }
    let (found, allowed) = (format_args!("a list of {count}"), format!("at most {MAX_JOINTS} joints"));
    fields.require(count <= MAX_JOINTS, "skin", &found, &allowed, "split the mesh")?;
    object.skin.iter().enumerate().try_for_each(|(index, rows)| fields.matrix(&format!("skin[{index}]"), rows))?;
    let Some(joints) = object.mesh.as_ref().and_then(|mesh| mesh.joints.as_ref()) else {
        let allowed = "left out of all but a mesh with joints and weights";
        return fields.require(false, "skin", &format_args!("given"), allowed, "use matrix to move a whole object");
    };
    joints.iter().position(|four| four.iter().any(|&joint| joint as usize >= count)).map_or(Ok(()), |at| {
        let allowed = format!("four numbers from 0 to {}", count - 1);
        fields.require(false, &format!("mesh.joints[{at}]"), &joints[at], &allowed, "the skin's joints count from 0")
    })
}
