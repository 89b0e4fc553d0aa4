//! Which term of the shading is wrong, from the colour of the error.
//!
//! A wrong term adds some multiple of its own colour at each pixel. Three channels and one multiple leave room to be refuted.

use std::array::from_fn;

use forge_case::case::ColorDomain;
use forge_oracle::{Explanation, LightTerms, Reflectance};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::super::Accepted;
use super::Failure;

const WITNESSES: usize = 32;
/// The share of them that a term must account for. The rest may be at a highlight's or a shadow's edge.
const MOST: f64 = 0.8;
/// An allowance for how far a term's colour may turn when its size is wrong, as a share of the error.
const TURN: f64 = 0.01;
/// A term whose misfit is this many times the best one's is not named.
const FAR_WORSE: f64 = 25.0;

type Color = [f64; 3];

/// A part of what a pixel shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Term {
    /// All that the punctual lights give, as when their strength, their falloff or the normal is wrong.
    DirectLight,
    Diffuse,
    Specular,
    Sheen,
    Clearcoat,
    Shadow,
    AmbientOrEnvironment,
    AreaLight,
    Emission,
    UnlitColor,
    Fog,
    Blending,
    Background,
}

/// One term at one pixel. It may be wrong by any multiple of `color` from `least` up.
struct Share {
    term: Term,
    color: Color,
    least: f64,
}

impl Failure<'_> {
    /// The terms of which any one, being wrong alone, would give the colours of the wrong pixels. The closest comes first.
    pub fn terms(&self) -> Vec<Term> {
        if self.picture.chain.domain != ColorDomain::LinearHdr {
            return Vec::new();
        }
        let correct = self.story(Vec::new());
        let (mut heard, mut fits) = (0, Vec::<(Term, f64)>::new());
        for pixel @ [x, y] in self.wrong_pixels(WITNESSES) {
            let (expected, observed) = (correct.expects(pixel), correct.observed(pixel).unwrap_or_default());
            let is_color_wrong = !expected.holds([observed[0], observed[1], observed[2], expected.value[3]]);
            if is_color_wrong && observed.iter().all(|channel| channel.is_finite()) {
                heard += 1;
                let shares = shares(&self.picture.chain.oracle.explain(x, y), expected.value);
                fits.extend(shares.iter().filter_map(|share| Some((share.term, share.misfit(&expected, observed)?))));
            }
        }
        fits.sort_by_key(|(term, _)| *term);
        let often =
            fits.chunk_by(|one, next| one.0 == next.0).filter(|own| own.len() as f64 >= MOST * f64::from(heard));
        let mut terms =
            Vec::from_iter(often.map(|own| (own[0].0, own.iter().map(|fit| fit.1).sum::<f64>() / own.len() as f64)));
        terms.sort_by(|one, other| one.1.total_cmp(&other.1));
        // No fit can be trusted to leave less than the capture's own rounding.
        let step = self.picture.chain.stores.iter().map(|store| store.format.grid().step).fold(0.0, f64::max);
        let worst_named = terms.first().map_or(0.0, |best| FAR_WORSE * best.1.max(step * step / 12.0));
        terms.into_iter().filter(|(_, misfit)| *misfit <= worst_named).map(|(term, _)| term).collect()
    }
}

impl Share {
    /// The mean square of what the best multiple leaves, as shares of the pixel. None if that is beyond its tolerance.
    fn misfit(&self, expected: &Accepted, observed: [f64; 4]) -> Option<f64> {
        let error: Color = from_fn(|channel| observed[channel] - expected.value[channel]);
        // A value's tolerance grows with it.
        let growth = |channel: usize| (observed[channel] / expected.value[channel].max(1e-30)).clamp(1.0, 1e3);
        let tolerance: Color =
            from_fn(|at| (expected.high[at] - expected.low[at]) / 2.0 * growth(at) + TURN * error[at].abs());
        let [error, color]: [Color; 2] =
            [error, self.color].map(|own| from_fn(|at| own[at] / tolerance[at].max(1e-30)));
        let dot = |one: Color, other: Color| (0..3).map(|channel| one[channel] * other[channel]).sum::<f64>();
        let multiple = (dot(error, color) / dot(color, color)).max(self.least);
        let left: Color = from_fn(|channel| error[channel] - multiple * color[channel]);
        let shares: Color =
            from_fn(|at| left[at] * tolerance[at] / observed[at].abs().max(expected.high[at]).max(1e-30));
        (self.color != [0.0; 3] && left.iter().all(|left| left.abs() <= 1.5)).then(|| dot(shares, shares) / 3.0)
    }
}

fn shares(pixel: &Explanation, expected: [f64; 4]) -> Vec<Share> {
    let either_way = |term, color| Share { term, color, least: f64::NEG_INFINITY };
    let behind = pixel.surface.as_ref().map(|surface| surface.radiance);
    let mut shares = Vec::new();
    let toward = |color: Color, from: Color| from_fn(|channel| color[channel] - from[channel]);
    let shown = [expected[0], expected[1], expected[2]];
    shares.extend(pixel.fog.iter().map(|fog| either_way(Term::Fog, toward(fog.color, behind.unwrap_or(shown)))));
    shares.extend(pixel.layers.last().map(|layer| either_way(Term::Blending, toward(layer.color, shown))));
    let Some(surface) = &pixel.surface else {
        shares.push(either_way(Term::Background, shown));
        return shares;
    };

    // A term cannot lose more than all of itself.
    let mut add = |term, color| shares.push(Share { term, color, least: -1.0 });
    let unshadowed = |light: &LightTerms| light.falloff * light.window * light.cone;
    let arriving = |light: &LightTerms| unshadowed(light) * light.shadow.map_or(1.0, |[exact, ..]| exact);
    let reflected = |lobe: &dyn Fn(&LightTerms, usize) -> f64| {
        sum(pixel.lights.iter().map(|light| from_fn(|at| light.strength[at] * arriving(light) * lobe(light, at))))
    };
    add(Term::DirectLight, sum(pixel.lights.iter().map(|light| light.radiance)));
    add(Term::Diffuse, reflected(&|light, at| light.n_dot_l * light.diffuse[at]));
    add(Term::Specular, reflected(&|light, at| light.n_dot_l * (light.specular[at] + light.multiscatter[at])));
    add(Term::Sheen, reflected(&|light, at| light.sheen.map_or(0.0, |sheen| light.n_dot_l * sheen[at])));
    add(Term::Clearcoat, reflected(&|light, at| light.clearcoat.map_or(0.0, |(lobe, n_dot_l)| n_dot_l * lobe[at])));
    let indirect =
        |is_rect| sum(pixel.indirect.iter().filter(|own| own.light.is_some() == is_rect).map(|own| own.radiance));
    add(Term::AmbientOrEnvironment, indirect(false));
    add(Term::AreaLight, indirect(true));
    add(Term::Emission, surface.emission.unwrap_or_default());
    let color = match surface.material {
        Reflectance::Unlit { color, .. } => {
            add(Term::UnlitColor, color);
            color
        }
        Reflectance::Lambert { color, .. } | Reflectance::Standard { base_color: color, .. } => color,
        _ => [1.0; 3],
    };
    // In a shadow the lobes are not worked out, so the surface's colour stands for them.
    let hidden = pixel.lights.iter().filter(|light| light.shadow.is_some_and(|[exact, ..]| exact == 0.0));
    add(
        Term::Shadow,
        sum(hidden.map(|light| from_fn(|at| light.strength[at] * unshadowed(light) * light.n_dot_l * color[at]))),
    );
    shares
}

fn sum(colors: impl Iterator<Item = Color>) -> Color {
    colors.fold([0.0; 3], |sum, color| from_fn(|channel| sum[channel] + color[channel]))
}
