// A whole web engine for the host: opaque unlit and Lambert surfaces under one directional light, in WebGL 2.

/** @import {Task} from "../src/job.mjs" */

const VERTEX = `#version 300 es
uniform vec3 eye, target, up;
uniform vec2 halfSize; // In perspective, at a depth of 1 m.
uniform float near, far;
uniform bool isPerspective;
in vec3 position, normal;
out vec3 surfaceNormal;
void main() {
  vec3 forward = normalize(target - eye), right = normalize(cross(forward, up));
  vec3 view = (position - eye) * mat3(right, cross(right, forward), forward);
  gl_Position = isPerspective
    ? vec4(view.xy / halfSize, (view.z * (far + near) - 2.0 * far * near) / (far - near), view.z)
    : vec4(view.xy / halfSize, (2.0 * view.z - far - near) / (far - near), 1.0);
  surfaceNormal = normal;
}`;

const FRAGMENT = `#version 300 es
precision highp float;
uniform vec3 color, lightDirection, irradiance;
uniform bool isLit;
in vec3 surfaceNormal;
out vec4 radiance;
void main() {
  float cosine = max(dot(normalize(surfaceNormal), -normalize(lightDirection)), 0.0);
  radiance = vec4(isLit ? color / 3.14159265 * irradiance * cosine : color, 1.0);
}`;

const gl = /** @type {WebGL2RenderingContext} */ (new OffscreenCanvas(1, 1).getContext("webgl2"));
gl.getExtension("EXT_color_buffer_float");
gl.enable(gl.DEPTH_TEST);
gl.enable(gl.CULL_FACE);

const program = gl.createProgram();
addShader(gl.VERTEX_SHADER, VERTEX);
addShader(gl.FRAGMENT_SHADER, FRAGMENT);
gl.linkProgram(program);
gl.useProgram(program);

export const bottomUp = true;

/** @param {Task} task */
export function whyUnsupported({ colorDomain, scene, meshes }) {
  const isPlain = meshes.every(({ material: { type, texture, alpha } }) => {
    return ["unlit", "lambert"].includes(type) && !texture && !alpha;
  });
  const isSimplyLit = scene.lights.length <= 1 && scene.lights.every((light) => light.type === "directional");
  const hasEffects = scene.fog || scene.skybox || scene.lights[0]?.atmosphere || colorDomain !== "linearHdr";
  if (!isPlain || !isSimplyLit || hasEffects) return "the tiny engine draws plain surfaces under one directional light";
}

/** @param {Task} task */
export function draw({ scene, meshes }) {
  const { width, height, camera, lights } = scene;
  gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
  attach(gl.COLOR_ATTACHMENT0, gl.RGBA32F, width, height);
  attach(gl.DEPTH_ATTACHMENT, gl.DEPTH_COMPONENT32F, width, height);
  gl.viewport(0, 0, width, height);
  gl.clearColor(...scene.background);
  gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);

  const halfHeight = camera.halfHeight ?? Math.tan((camera.fovYDeg * Math.PI) / 360);
  gl.uniform3fv(uniform("eye"), camera.position);
  gl.uniform3fv(uniform("target"), camera.target);
  gl.uniform3fv(uniform("up"), camera.up);
  gl.uniform2f(uniform("halfSize"), (halfHeight * width) / height, halfHeight);
  gl.uniform1f(uniform("near"), camera.near);
  gl.uniform1f(uniform("far"), camera.far);
  gl.uniform1i(uniform("isPerspective"), Number(camera.type === "perspective"));
  const [sun = { direction: [0, -1, 0], color: [0, 0, 0], intensity: 0 }] = lights;
  const irradiance = sun.color.map((channel) => channel * sun.intensity);
  gl.uniform3fv(uniform("lightDirection"), sun.direction);
  gl.uniform3fv(uniform("irradiance"), irradiance);

  for (const { material, positions, normals, indices } of meshes) {
    const corners = indices.flat();
    gl.uniform3fv(uniform("color"), material.color);
    gl.uniform1i(uniform("isLit"), Number(material.type === "lambert"));
    setAttribute("position", new Float32Array(corners.flatMap((corner) => positions[corner])));
    setAttribute("normal", new Float32Array(corners.flatMap((corner) => normals[corner])));
    gl.drawArrays(gl.TRIANGLES, 0, corners.length);
  }
  const pixels = new Float32Array(width * height * 4);
  gl.readPixels(0, 0, width, height, gl.RGBA, gl.FLOAT, pixels);
  return pixels;
}

/**
 * @param {GLenum} stage
 * @param {string} source
 */
function addShader(stage, source) {
  const shader = /** @type {WebGLShader} */ (gl.createShader(stage));
  gl.shaderSource(shader, source);
  gl.compileShader(shader);
  gl.attachShader(program, shader);
}

/**
 * @param {GLenum} attachment
 * @param {GLenum} format
 * @param {number} width
 * @param {number} height
 */
function attach(attachment, format, width, height) {
  const buffer = gl.createRenderbuffer();
  gl.bindRenderbuffer(gl.RENDERBUFFER, buffer);
  gl.renderbufferStorage(gl.RENDERBUFFER, format, width, height);
  gl.framebufferRenderbuffer(gl.FRAMEBUFFER, attachment, gl.RENDERBUFFER, buffer);
}

/** @param {string} name */
function uniform(name) {
  return gl.getUniformLocation(program, name);
}

/**
 * @param {string} name
 * @param {Float32Array} triples
 */
function setAttribute(name, triples) {
  const location = gl.getAttribLocation(program, name);
  gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
  gl.bufferData(gl.ARRAY_BUFFER, triples, gl.STATIC_DRAW);
  gl.enableVertexAttribArray(location);
  gl.vertexAttribPointer(location, 3, gl.FLOAT, false, 0, 0);
}
