// What a pipeline knows of its materials' layers as it is compiled. The engine writes this module anew for each.
#import layers/parameters

const HAS_CLEARCOAT = true;
const HAS_CLEARCOAT_NORMAL_MAP = true;
const HAS_SHEEN = true;
const HAS_ANISOTROPY = true;
const HAS_ANISOTROPY_MAP = true;
const HAS_IRIDESCENCE = true;
// The UVs that give anisotropy its frame on a mesh with no tangents.
const TANGENT_UV_SET = 0u;

// Only the slots that are filled have a binding. The others are white.
fn layer_texels(point: MaterialPoint) -> LayerTexels {
    return LayerTexels();
}
