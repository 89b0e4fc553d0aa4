// Reads a task's environment map, in the browser or in Node.

/** A NumPy file's magic number, version and header length. */
const PREFIX_BYTES = 10;

/** @param {string} address A task's `environmentMap`: a URL in the browser, and a path in Node. */
export async function readEnvironmentMap(address) {
  if ("document" in globalThis) return decodeEnvironmentMap(await (await fetch(address)).arrayBuffer());
  const { readFile } = await import("node:fs/promises");
  return decodeEnvironmentMap(new Uint8Array(await readFile(address)).buffer);
}

/**
 * The equirectangular map as RGBA, with +Y in its first row.
 * @param {ArrayBuffer} file
 */
export function decodeEnvironmentMap(file) {
  const start = PREFIX_BYTES + new DataView(file).getUint16(PREFIX_BYTES - 2, true);
  const shape = new TextDecoder().decode(file.slice(PREFIX_BYTES, start)).match(/'<f4'.*\((\d+), (\d+), 3\b/);
  if (!shape) throw new Error("The environment map is not a .npy file of f32 RGB.");

  const [height, width] = shape.slice(1).map(Number);
  const rgb = new Float32Array(file, start, width * height * 3);
  const texels = new Float32Array(width * height * 4).fill(1);
  for (let at = 0; at < width * height; at++) texels.set(rgb.subarray(at * 3, at * 3 + 3), at * 4);
  return { width, height, texels };
}
