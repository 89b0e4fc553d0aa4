//! Wrong lobes.

use super::Reflection;
use crate::number::{Color, Real, Rgb};
use crate::shading::bounds::Microfacet;
use crate::shading::brdf::{Lobe, alpha, surface_reflection};
use crate::shading::microfacet::{fresnel, masking};
use crate::shading::terms::{LobeTerm, Terms};
use crate::surface::LobeInputs;

/// Removes the lobe as it stands, for a replacement to call. It must not be one that reads the lobe before it.
fn take(terms: &mut Terms, lobe: Lobe) -> LobeTerm {
    let Terms { convention, subtexel_step, .. } = *terms;
    match terms.lobes.iter().position(|(replaced, _)| *replaced == lobe) {
        Some(index) => terms.lobes.remove(index).1,
        None => Box::new(move |inputs, angles| {
            let unread = Rgb::constant(Color::ZERO, inputs.roughness);
            lobe.reflectance(inputs, angles, unread, &convention, subtexel_step)
        }),
    }
}

pub(super) fn dim_diffuse(terms: &mut Terms) {
    let convention = terms.convention;
    let undimmed = take(terms, Lobe::Diffuse);
    let dimmed: LobeTerm = Box::new(move |inputs, angles| {
        let grazing = Microfacet::grazing(angles.v_dot_h, convention.fresnel);
        undimmed(inputs, angles) * fresnel(inputs, convention.f90, grazing).one_minus()
    });
    terms.lobes.push((Lobe::Diffuse, dimmed));
}

/// Smith's masking times his shadowing, over 4 (N·L)(N·V).
fn separable<T: Real>(alpha_squared: T, n_dot_l: T, n_dot_v: T) -> T {
    ((n_dot_l + masking(alpha_squared, n_dot_l)) * (n_dot_v + masking(alpha_squared, n_dot_v))).recip()
}

pub(super) fn separate_masking(terms: &mut Terms) {
    let convention = terms.convention;
    let specular: LobeTerm = Box::new(move |inputs, angles| {
        let alpha_squared = alpha(inputs.roughness, angles, &convention).square();
        let visibility = alpha_squared.falling_in_all(angles.n_dot_l, angles.n_dot_v, separable);
        surface_reflection(inputs, angles, &convention, visibility)
    });
    terms.lobes.retain(|(replaced, _)| *replaced != Lobe::Specular);
    terms.lobes.push((Lobe::Specular, specular));
}

pub(super) fn leave_roughness_unsquared(terms: &mut Terms) {
    let squaring = take(terms, Lobe::Specular);
    let specular: LobeTerm =
        Box::new(move |inputs, angles| squaring(&LobeInputs { roughness: inputs.roughness.sqrt(), ..*inputs }, angles));
    terms.lobes.push((Lobe::Specular, specular));
}

pub(super) fn scale(terms: &mut Terms, part: Reflection, gain: f64) {
    let lobes: &[Lobe] = match part {
        Reflection::Diffuse => &[Lobe::Lambert, Lobe::Diffuse],
        Reflection::SingleScattering => &[Lobe::Specular],
        Reflection::MultipleScattering => &[Lobe::Multiscatter],
        Reflection::Specular => &[Lobe::Specular, Lobe::Multiscatter],
    };
    terms.lobe_gains.extend(lobes.iter().map(|&lobe| (lobe, gain)));
}
