//! Faults in how a material's layers are read and joined.

use super::Fault;
use crate::model::Model;
use crate::number::Interval;

pub(super) fn apply(fault: Fault, model: &mut Model) {
    const ALL: Interval = Interval::exact(1.0);
    let (binding, layering) = (&mut model.binding.layers, &mut model.shader.terms.layering);
    match fault {
        Fault::LayerIgnored(layer) => binding.is_drawn[layer as usize] = false,
        Fault::LayerTextureIgnored(slot) => binding.is_read[slot as usize] = false,
        Fault::LayerChannel(slot, channel) => binding.other_channel = Some((slot, channel)),
        Fault::AnisotropyTurned(degrees) => binding.turn += degrees.to_radians(),
        Fault::AnisotropyMirrored => binding.bitangent_sign = -1.0,
        Fault::SpecularF90Ignored { everywhere } => layering.f90[..=usize::from(everywhere)].fill(|_, _| ALL),
        Fault::SpecularDimsMetals => layering.f90.fill(|specular, _| specular),
        Fault::SpecularUnclamped => layering.limit_f0 = |f0| f0,
        Fault::CoatBaseF0 => layering.coat_f0.fill(|base| base),
        Fault::CoatGainBaseF0 => layering.coat_f0[1] = |base| base,
        Fault::CoatBaseNormal => layering.coat_normals = |_, base| base,
        Fault::CoatUnderEmission => layering.through_coat[0] = |_| ALL,
        Fault::CoatUnderSheen => layering.through_coat[1] = |_| ALL,
        Fault::SheenAddsEnergy => layering.through_sheen = |_| ALL,
        _ => unreachable!("it is not a fault of layers"),
    }
}
