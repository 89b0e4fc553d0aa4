// A producer for forge-parity: a small WebGL 2 renderer for unlit and Lambert surfaces. Replace `draw` with your engine.
//
// `forge-parity web-host` runs it in headless Chromium. To import a package, add: --import NAME=node_modules/NAME

/**
 * One case of the job. The manual's page on producers lists its fields.
 * @typedef {{colorDomain: string, scene: Record<string, any>, meshes: Record<string, any>[]}} Task
 */

const MOST_LIGHTS = 16;

const VERTEX = `#version 300 es
uniform vec3 eye, target, up;
uniform vec2 halfSize; // In perspective, at a depth of 1 m.
uniform float near, far;
uniform bool isPerspective;
in vec3 position, normal;
out vec3 point, surfaceNormal;
void main() {
  vec3 forward = normalize(target - eye), right = normalize(cross(forward, up));
  vec3 view = (position - eye) * mat3(right, cross(right, forward), forward);
  gl_Position = isPerspective
    ? vec4(view.xy / halfSize, (view.z * (far + near) - 2.0 * far * near) / (far - near), view.z)
    : vec4(view.xy / halfSize, (2.0 * view.z - far - near) / (far - near), 1.0);
  point = position;
  surfaceNormal = normal;
}`;

const FRAGMENT = `#version 300 es
precision highp float;
struct Light {
  bool isDirectional, isSpot;
  vec3 position, direction, intensity;
  float inverseRange, cosInner, cosOuter;
};
uniform Light lights[${MOST_LIGHTS}];
uniform int lightCount;
uniform vec3 color;
uniform bool isLit;
in vec3 point, surfaceNormal;
out vec4 radiance;

vec3 illuminance(Light light, vec3 normal) {
  if (light.isDirectional) return light.intensity * max(dot(normal, -light.direction), 0.0);
  vec3 offset = light.position - point, towardLight = normalize(offset);
  float distanceSquared = dot(offset, offset), reach = distanceSquared * light.inverseRange * light.inverseRange;
  float window = max(1.0 - reach * reach, 0.0);
  float share = max(dot(normal, towardLight), 0.0) * window * window / max(distanceSquared, 0.01);
  if (light.isSpot) {
    float cosine = -dot(towardLight, light.direction);
    bool isSoft = light.cosInner > light.cosOuter;
    share *= isSoft ? smoothstep(light.cosOuter, light.cosInner, cosine) : step(light.cosOuter, cosine);
  }
  return light.intensity * share;
}

void main() {
  vec3 lit = vec3(0.0);
  for (int at = 0; at < lightCount; at++) lit += illuminance(lights[at], normalize(surfaceNormal));
  radiance = vec4(isLit ? color * lit / 3.14159265 : color, 1.0);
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

export const description = { name: "my-renderer", version: "0" };
// As readPixels gives them.
export const bottomUp = true;

/** @param {Task} task */
export function whyUnsupported({ scene, meshes }) {
  const isPlain = meshes.every(({ material }) => ["unlit", "lambert"].includes(material.type));
  if (!isPlain || scene.lights.length > MOST_LIGHTS)
    return "render.mjs draws unlit and Lambert materials, and few lights";
}

/**
 * Returns linear RGBA.
 * @param {Task} task
 */
export function draw({ scene, meshes }) {
  const { width, height, camera, lights } = scene;
  gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
  attach(gl.COLOR_ATTACHMENT0, gl.RGBA32F, width, height);
  attach(gl.DEPTH_ATTACHMENT, gl.DEPTH_COMPONENT32F, width, height);
  gl.viewport(0, 0, width, height);
  const [red, green, blue, alpha] = scene.background;
  gl.clearColor(red, green, blue, alpha);
  gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);

  const halfHeight = camera.halfHeight ?? Math.tan((camera.fovYDeg * Math.PI) / 360);
  gl.uniform3fv(uniform("eye"), camera.position);
  gl.uniform3fv(uniform("target"), camera.target);
  gl.uniform3fv(uniform("up"), camera.up);
  gl.uniform2f(uniform("halfSize"), (halfHeight * width) / height, halfHeight);
  gl.uniform1f(uniform("near"), camera.near);
  gl.uniform1f(uniform("far"), camera.far);
  gl.uniform1i(uniform("isPerspective"), Number(camera.type === "perspective"));
  gl.uniform1i(uniform("lightCount"), lights.length);
  lights.forEach(setLight);

  for (const { material, positions, normals, indices } of meshes) {
    /** @type {number[]} */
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
 * @param {{type: string, color: number[], intensity: number, position?: number[], direction?: number[], range?: number,
 *   innerConeDeg?: number, outerConeDeg?: number}} light
 * @param {number} index
 */
function setLight({ type, color, intensity, position = [0, 0, 0], direction = [0, 0, 1], ...light }, index) {
  /** @type {(name: string) => WebGLUniformLocation | null} */
  const field = (name) => uniform(`lights[${index}].${name}`);
  /** @type {(vector: number[], scale: number) => number[]} */
  const scaled = (vector, scale) => vector.map((axis) => axis * scale);
  gl.uniform1i(field("isDirectional"), Number(type === "directional"));
  gl.uniform1i(field("isSpot"), Number(type === "spot"));
  gl.uniform3fv(field("position"), position);
  gl.uniform3fv(field("direction"), scaled(direction, 1 / Math.hypot(...direction)));
  gl.uniform3fv(field("intensity"), scaled(color, intensity));
  gl.uniform1f(field("inverseRange"), light.range ? 1 / light.range : 0);
  gl.uniform1f(field("cosInner"), Math.cos(((light.innerConeDeg ?? 0) * Math.PI) / 180));
  gl.uniform1f(field("cosOuter"), Math.cos(((light.outerConeDeg ?? 0) * Math.PI) / 180));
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
