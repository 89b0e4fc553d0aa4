// What a pipeline knows of its materials as it is compiled. The engine writes this module anew for each.

const ALPHA_MODE = 0u;
// The built-in material's. Lavapipe 22 crashes if the lighting branches on a material's uniform.
const SHADING = 0u;
// A bit for each texture slot that holds a texture.
const FILLED_SLOTS = 0u;
// And for each that is read differently where a pixel covers more than a texel.
const MINIFIED_SLOTS = 0u;
const HAS_NORMAL_MAP = false;
// For a normal map, or for a layer.
const NEEDS_TANGENTS = false;
const IS_DOUBLE_SIDED = false;
