//! Where each node is, at rest or at one moment of a model's animations.

use anyhow::{Result, bail, ensure};
use glam::{DAffine3, DMat4, DQuat, DVec4};

use super::data::Data;
use super::format::{Animation, Keyframes, Node, item};

/// What an animation can change of a node.
#[derive(Clone)]
pub(super) struct NodeState {
    matrix: Option<[f64; 16]>,
    translation: [f64; 3],
    rotation: [f64; 4],
    scale: [f64; 3],
    pub weights: Option<Vec<f64>>,
}

impl NodeState {
    pub fn at_rest(node: &Node) -> Self {
        Self {
            matrix: node.matrix,
            translation: node.translation.unwrap_or_default(),
            rotation: node.rotation.unwrap_or([0.0, 0.0, 0.0, 1.0]),
            scale: node.scale.unwrap_or([1.0; 3]),
            weights: node.weights.clone(),
        }
    }

    pub fn to_parent(&self) -> DAffine3 {
        match self.matrix {
            Some(matrix) => DAffine3::from_mat4(DMat4::from_cols_array(&matrix)),
            None => placed(self.translation, self.rotation, self.scale),
        }
    }
}

pub(super) fn placed(translation: [f64; 3], rotation: [f64; 4], scale: [f64; 3]) -> DAffine3 {
    let rotation = DQuat::from_vec4(DVec4::from(rotation).normalize_or(DVec4::W));
    DAffine3::from_scale_rotation_translation(scale.into(), rotation, translation.into())
}

/// Moves `nodes` to where `animation` has them at `time` seconds.
pub(super) fn play(animation: &Animation, time: f64, data: &Data, nodes: &mut [NodeState]) -> Result<()> {
    for channel in &animation.channels {
        let Some(index) = channel.target.node else { continue };
        item(nodes, index, "node")?;
        let node = &mut nodes[index];
        let path = channel.target.path.as_str();
        let value =
            sample(item(&animation.samplers, channel.sampler, "animation sampler")?, time, path == "rotation", data)?;
        match (path, &value[..]) {
            ("translation", &[x, y, z]) => node.translation = [x, y, z],
            ("rotation", &[x, y, z, w]) => node.rotation = [x, y, z, w],
            ("scale", &[x, y, z]) => node.scale = [x, y, z],
            ("weights", _) => node.weights = Some(value),
            _ => bail!("an animation gives {} numbers for a node's {path:.20}", value.len()),
        }
    }
    Ok(())
}

/// Appendix C of the specification. Before the first keyframe and after the last, it holds still.
fn sample(keyframes: &Keyframes, time: f64, is_rotation: bool, data: &Data) -> Result<Vec<f64>> {
    let times = data.numbers(keyframes.input)?;
    let output = data.numbers(keyframes.output)?;
    let interpolation = keyframes.interpolation.as_deref().unwrap_or("LINEAR");
    // A cubic keyframe is its in-tangent, its value and its out-tangent.
    let parts = if interpolation == "CUBICSPLINE" { 3 } else { 1 };
    let width = output.len() / (parts * times.len()).max(1);
    ensure!(width > 0 && width * parts * times.len() == output.len(), "an animation's times and values do not match");
    let part = |key: usize, part: usize| &output[(key * parts + part) * width..][..width];
    let value = |key| part(key, parts / 2);

    let next = times.partition_point(|&key| key <= time);
    let key = next.saturating_sub(1);
    if next == 0 || next == times.len() || interpolation == "STEP" {
        return Ok(value(key).into());
    }
    let span = times[next] - times[key];
    let t = (time - times[key]) / span;
    let terms = match interpolation {
        "CUBICSPLINE" => vec![
            (value(key), (2.0 * t - 3.0) * t * t + 1.0),
            (part(key, 2), span * t * (t - 1.0) * (t - 1.0)),
            (value(next), (3.0 - 2.0 * t) * t * t),
            (part(next, 0), span * t * t * (t - 1.0)),
        ],
        "LINEAR" => {
            let [from, to] = if is_rotation { slerp_weights(value(key), value(next), t) } else { [1.0 - t, t] };
            vec![(value(key), from), (value(next), to)]
        }
        other => bail!("{other:.20} is not an interpolation"),
    };
    Ok((0..width).map(|axis| terms.iter().map(|(term, weight)| term[axis] * weight).sum()).collect())
}

/// Along the shorter arc.
fn slerp_weights(from: &[f64], to: &[f64], t: f64) -> [f64; 2] {
    let cosine: f64 = from.iter().zip(to).map(|(one, other)| one * other).sum();
    let angle = libm::acos(cosine.abs().min(1.0));
    let weight = |share: f64| if angle < 1e-9 { share } else { libm::sin(share * angle) / libm::sin(angle) };
    [weight(1.0 - t), weight(t).copysign(cosine)]
}
