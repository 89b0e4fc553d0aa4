//! Faults in how an environment is placed.

use glam::{DMat3, DVec3};

use crate::scene::Environment;
use crate::shading::Shader;
use crate::shading::environment::Surroundings;

pub(super) fn edit_environment(shader: &mut Shader, edit: impl FnMut(&mut Surroundings)) {
    shader.indirect.environment.iter_mut().for_each(edit);
}

pub(super) fn mirror(shader: &mut Shader, axis: usize) {
    let mirror = DMat3::from_diagonal(DVec3::ONE - 2.0 * DVec3::AXES[axis % 3]);
    edit_environment(shader, |own| own.to_source = mirror * own.to_source);
}

pub(super) fn turn(shader: &mut Shader, degrees: f64) {
    let turned = Environment { rotation_deg: degrees, ..Environment::constant([0.0; 3]) };
    edit_environment(shader, |own| own.to_source *= turned.to_source());
}
