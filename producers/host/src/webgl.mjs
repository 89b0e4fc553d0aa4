// A check for engines that draw with WebGL, which reports its errors only when asked.

/**
 * Throws if any call since the last check failed. The pixels of such a frame prove nothing.
 * @param {WebGLRenderingContext | WebGL2RenderingContext} gl
 */
export function throwOnError(gl) {
  const error = gl.getError();
  if (error || gl.isContextLost()) throw new Error(`WebGL error ${error}`);
}
