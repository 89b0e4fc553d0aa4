// Tells software rasterisers from GPUs, by name.

/**
 * WARP is "Microsoft Basic Render Driver" to ANGLE, and "microsoft-basic-render-driver" to Dawn.
 * @param {string} name
 */
export function adapterClass(name) {
  return /swiftshader|llvmpipe|basic[ -]render/i.test(name) ? "software" : "hardware";
}
