//! Faults that no scene or convention can express. Each replaces one step of the model.

use std::sync::OnceLock;

use super::{Fault, clusters, fog, indirect, layers, lights, lobes, shadows};
use crate::convention::{AgxMatrices, FogDistance};
use crate::geometry::{Shade, View};
use crate::model::{Model, Settings};
use crate::number::Real;
use crate::rounding::ALPHA_ALLOWANCE;
use crate::scene::{ColorSpace, Projection};
use crate::shading::fog::Path;
use crate::srgb;
use crate::tone::matrices::{Matrices, ToneMatrix};

/// With `only` that one transposed, or else all of them.
fn transposed(agx: AgxMatrices, only: Option<ToneMatrix>) -> &'static Matrices {
    static MADE: [[OnceLock<Matrices>; 7]; 2] = [const { [const { OnceLock::new() }; 7] }; 2];
    MADE[agx as usize][only.map_or(0, |matrix| matrix as usize + 1)].get_or_init(|| {
        let is_chosen = |matrix| only.is_none_or(|only| only == matrix);
        Matrices::of(agx).map(|matrix, own| if is_chosen(matrix) { own.transposed() } else { own })
    })
}

/// Whether it must come after any other fault in the same step, so that the order of a list does not matter.
pub(super) fn is_outermost(fault: Fault) -> bool {
    matches!(fault, Fault::RoughnessUnsquared | Fault::FogOverflow(_) | Fault::Encodings(_))
}

pub(super) fn apply(fault: Fault, model: &mut Model, settings: &Settings, view: &View) {
    let shader = &mut model.shader;
    match fault {
        Fault::PixelOffset(offset) => model.pixel_offset = offset.into(),
        Fault::SrgbTextureAsLinear => model.binding.color_space = |_| ColorSpace::Linear,
        Fault::OtherUvSet => model.binding.uv_set = |given| given ^ 1,
        Fault::MipBias(levels) => model.binding.mip_bias += levels,
        Fault::MipsAveragedEncoded => model.binding.mip_color_space = |_| ColorSpace::Linear,
        Fault::VertexColorsAsSrgb => {
            model.binding.vertex_color = |color| color.truncate().map(srgb::decode).extend(color.w)
        }
        Fault::EmissionMissing => model.binding.emission_gain = 0.0,

        Fault::WeightsReversed => model.assembly.reverses_weights = true,
        Fault::NormalMatrixPlain => model.framing.normal_matrix = Some(|body| body.to_plain_normal),
        Fault::BackFaceUnflipped => model.framing.back_sign = 1.0,
        Fault::TangentSignIgnored => model.framing.tangent_sign = |_| 1.0,
        Fault::NormalGreenFlipped => model.framing.green_sign = -1.0,
        Fault::NormalUnnormalised => model.framing.normalises = false,
        Fault::FrameFromFirstUvSet => model.framing.frame_uv_set = |_| 0,
        Fault::NormalMapMissing => model.framing.reads_normal_maps = false,

        Fault::DirectionUnnormalised(aimed) => lights::keep_lengths(shader, &settings.lights, aimed),
        Fault::AttenuationCutoff(least) => lights::cut_off(shader, least),
        Fault::AttenuationHalf { truncates, flushes } => lights::hold_in_half(shader, truncates, flushes),
        Fault::ClusterXyDropped(grid) => clusters::drop_tile(shader, grid, view),
        Fault::ClusterCount8Bit(grid) => clusters::wrap_count(shader, grid, view),
        Fault::ClusterNearSlice => clusters::lose_near_lights(shader, view),

        Fault::ShadowMissing => model.shader.lights.iter_mut().for_each(|light| light.shadow = None),
        Fault::ShadowAcne => {
            model.shadowing.outcome = |shade, _, _| if shade == Shade::Lit { shade.doubted() } else { shade }
        }
        Fault::ShadowBias(metres) => shadows::raise_bias(shader, metres),
        Fault::ShadowMapFlipped(flips) => shadows::flip(&mut model.shadowing, flips),
        Fault::ShadowMapShifted(shift) => shadows::shift(model, shift),
        Fault::ShadowCubeFace(axis) => shadows::lose_faces(&mut model.shadowing, axis),
        Fault::ShadowMaskIgnored => model.shadowing.heeds_masks = false,
        Fault::ShadowDimsIndirect => model.shadowing.dims_indirect = true,
        Fault::ShadowDimsEmission => model.shadowing.dims_emission = true,

        Fault::OcclusionOnDirect => (model.occludes_lights, model.binding.reads_occlusion) = (true, true),
        Fault::OcclusionMissing => model.binding.reads_occlusion = false,
        Fault::EnvironmentGain(gain) => indirect::edit_environment(shader, |own| own.gain *= gain.max(0.0)),
        Fault::EnvironmentMirrored(axis) => indirect::mirror(shader, axis),
        Fault::EnvironmentTurned(degrees) => indirect::turn(shader, degrees),
        Fault::EnvironmentAsSrgb => indirect::edit_environment(shader, |own| own.is_decoded = true),
        Fault::EnvironmentTableConstant(albedo) => shader.indirect.fixed_albedo = Some(albedo),

        Fault::OrthoViewFromEye => shader.projection = Projection::Perspective,
        Fault::LobeGain(part, gain) => lobes::scale(&mut shader.terms, part, gain.max(0.0)),
        Fault::DiffuseFresnel => lobes::dim_diffuse(&mut shader.terms),
        Fault::SmithSeparable => lobes::separate_masking(&mut shader.terms),
        Fault::RoughnessUnsquared => lobes::leave_roughness_unsquared(&mut shader.terms),

        Fault::FogViewDepth => shader.terms.fog_path = Path::measured(FogDistance::Planar),
        Fault::FogDistance(distance) => shader.terms.fog_path = Path::measured(distance),
        Fault::FogSquared => fog::square_depth(shader),
        Fault::FogOverflow(share) => fog::overflow(shader, share),
        Fault::FogTwice => fog::repeat(shader, |_| 2),
        Fault::FogIn(medium, times) => fog::repeat(shader, move |drawn| if drawn == medium { times } else { 1 }),
        Fault::FogAltersAlpha => model.opaque_alpha = Some(|_, fog_opacity| fog::stored(fog_opacity).one_minus()),
        Fault::OpaqueKeepsAlpha => model.opaque_alpha = Some(|alpha, _| alpha.widened_by_share(ALPHA_ALLOWANCE)),
        Fault::Blending(blending) => model.blending = blending,
        Fault::FogAfterTone => fog::put_after_tone(model),

        Fault::MatrixTransposed => model.tone.matrices = transposed(settings.convention.agx, None),
        Fault::OneMatrixTransposed(matrix) => model.tone.matrices = transposed(settings.convention.agx, Some(matrix)),
        Fault::EncodingCurve { scale, exponent, offset } => {
            model.encoding = Box::new(move |linear| srgb::with_power_segment(linear, [scale, exponent, offset]))
        }
        Fault::ToneClampMissing => model.tone.clamp = |color| color,
        Fault::Encodings(count) => {
            let once = std::mem::replace(&mut model.encoding, Box::new(|color| color));
            model.encoding = Box::new(move |linear| (0..count).fold(linear, |color, _| once(color)));
        }

        Fault::LayerIgnored(_)
        | Fault::LayerChannel(..)
        | Fault::LayerTextureIgnored(_)
        | Fault::SpecularF90Ignored { .. }
        | Fault::SpecularDimsMetals
        | Fault::SpecularUnclamped
        | Fault::CoatBaseF0
        | Fault::CoatGainBaseF0
        | Fault::CoatBaseNormal
        | Fault::CoatUnderEmission
        | Fault::CoatUnderSheen
        | Fault::SheenAddsEnergy
        | Fault::AnisotropyTurned(_)
        | Fault::AnisotropyMirrored => layers::apply(fault, model),

        Fault::LightGain(_)
        | Fault::LightMissing(_)
        | Fault::AmbientGain(_)
        | Fault::EnvironmentMultiscatterMissing
        | Fault::ConeAngle(_)
        | Fault::PenumbraInverted
        | Fault::DirectionFlipped(_)
        | Fault::FogMissing
        | Fault::FogHeightIgnored
        | Fault::FogMaxOpacityIgnored
        | Fault::FogColorEncoded
        | Fault::ToneCurve(_)
        | Fault::Exposure(_)
        | Fault::Window(_)
        | Fault::NearClampMissing
        | Fault::Cone(_)
        | Fault::Multiscatter(_)
        | Fault::Fresnel(_)
        | Fault::RoughnessFloor(_)
        | Fault::Decay(_)
        | Fault::DecayIgnored
        | Fault::DiffuseWeight(_)
        | Fault::Gamma22
        | Fault::Encoding(_)
        | Fault::FogKind(_)
        | Fault::Convention(_) => {}
    }
}
