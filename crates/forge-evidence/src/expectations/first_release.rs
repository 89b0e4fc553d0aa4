//! A file of version 1 may say that a failure has no cause. That stays true of it however the catalogue grows.

use forge_judge::judge::Cause;
use forge_judge::wording::explanations;

const FAULTS: &str = "\
    gain channel-gain channel-swap offset window-unsquared window-missing decay near-clamp-missing \
    attenuation-cutoff attenuation-half-precision light-missing cone-linear cone-squared cone-angle \
    penumbra-inverted direction-unnormalised direction-flipped multiscatter-missing fresnel-schlick \
    diffuse-fresnel smith-separable roughness-unsquared roughness-floor ortho-view-from-eye other-convention \
    fog-missing fog-twice fog-view-depth fog-squared fog-height-ignored fog-max-opacity-ignored fog-alters-alpha \
    fog-after-tone fog-colour-encoded fog-overflow texture-srgb-as-linear uv-set-wrong tone-other-curve exposure \
    aces-prescale-missing matrix-transposed tone-clamp-missing gamma-2.2 srgb-missing srgb-twice y-flip x-flip \
    pixel-offset row-padding non-finite black-frame precision cluster-xy-dropped cluster-count-8bit \
    cluster-near-slice";
const CONVENTIONS: [&str; 3] = ["three-webgpu", "three-webgl", "gltf"];

/// Those explanations that the first release could have given.
pub(super) fn named_of(causes: &[Cause]) -> Vec<Cause> {
    let was_known = |Cause { id, parameters, .. }: &Cause| {
        let is_old_convention =
            parameters.get("convention").is_none_or(|name| CONVENTIONS.iter().any(|old| name == old));
        FAULTS.split(' ').any(|old| old == id) && is_old_convention
    };
    explanations(causes).filter(|own| own.iter().all(was_known)).flatten().cloned().collect()
}
