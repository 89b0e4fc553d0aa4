// Writes NumPy files, which need no more than a header.

/** @import {Pixels, Scene} from "./job.mjs" */

/** @type {Record<number, string>} */
const TYPE_BY_BYTES = { 1: "|u1", 2: "<f2", 4: "<f4" };

/**
 * @param {Pixels} pixels
 * @param {Scene} scene
 * @returns {Buffer}
 */
export function npy(pixels, { width, height }) {
  const type = TYPE_BY_BYTES[pixels.BYTES_PER_ELEMENT];
  const header = `${`{'descr': '${type}', 'fortran_order': False, 'shape': (${height}, ${width}, 4)}`.padEnd(117)}\n`;
  return Buffer.concat([
    Buffer.from(`\x93NUMPY\x01\x00${String.fromCharCode(header.length)}\x00${header}`, "latin1"),
    new Uint8Array(pixels.buffer, pixels.byteOffset, pixels.byteLength),
  ]);
}
