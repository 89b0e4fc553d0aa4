// False in a frame with no point light, spot or standard material. Software rasterisers run both sides of every branch,
// and such a frame is several times quicker without them. The engine writes this module anew for each pipeline.

const HAS_FULL_LIGHTING = true;
