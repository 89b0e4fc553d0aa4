// A whole producer: a ray caster for unlit and Lambert surfaces that writes PFM files.
//
//   forge-parity run --case lambert-only --producer-cmd "node producers/example/render.mjs"

import { readFileSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";

/** @import {Job, Light, Task} from "../three/src/job.mjs" */
/** @typedef {number[]} Vector */

/** @type {(a: Vector, b: Vector, scale: number) => Vector} */
const plus = (a, b, scale) => a.map((value, axis) => value + b[axis] * scale);
/** @type {(a: Vector, b: Vector) => number} */
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
/** @type {(a: Vector, b: Vector) => Vector} */
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
/** @type {(a: Vector) => Vector} */
const unit = (a) => a.map((value) => value / Math.sqrt(dot(a, a)));
/** @type {(value: number) => number} */
const saturate = (value) => Math.min(Math.max(value, 0), 1);
/** @type {(degrees: number) => number} */
const radians = (degrees) => (degrees * Math.PI) / 180;

/** @type {(light: Light, point: Vector, normal: Vector) => number} */
function illuminance(light, point, normal) {
  if (light.type === "directional") return light.intensity * saturate(-dot(normal, unit(light.direction)));
  const offset = plus(light.position, point, -1);
  const squared = dot(offset, offset);
  let share = saturate(dot(normal, unit(offset))) / Math.max(squared, 0.01);
  if (light.range) share *= saturate(1 - (squared / light.range ** 2) ** 2) ** 2;
  if (light.type === "spot") {
    const [inner, outer] = [light.innerConeDeg, light.outerConeDeg].map((angle) => Math.cos(radians(angle)));
    const t = saturate((-dot(unit(offset), unit(light.direction)) - outer) / (inner - outer));
    share *= t * t * (3 - 2 * t);
  }
  return light.intensity * share;
}

/**
 * `ray` advances one metre of view depth for each unit of its length.
 * @type {(task: Task, origin: Vector, ray: Vector) => Vector}
 */
function trace({ scene, meshes }, origin, ray) {
  let [color, nearest] = [scene.background.slice(0, 3), scene.camera.far];
  for (const { positions, normals, indices, material } of meshes) {
    for (const [a, b, c] of indices) {
      const [ab, ac, from] = [positions[b], positions[c], origin].map((point) => plus(point, positions[a], -1));
      const facing = dot(ab, cross(ray, ac));
      const [u, v, depth] = [dot(from, cross(ray, ac)), dot(ray, cross(from, ab)), dot(ac, cross(from, ab))].map(
        (term) => term / facing,
      );
      if (facing <= 0 || Math.min(u, v, 1 - u - v) < -1e-9 || depth < scene.camera.near || depth > nearest) continue;
      const normal = unit(plus(plus(plus(normals[a], normals[a], -u - v), normals[b], u), normals[c], v));
      const lit = scene.lights.reduce(
        (sum, light) => plus(sum, light.color, illuminance(light, plus(origin, ray, depth), normal)),
        [0, 0, 0],
      );
      const { type, color: albedo } = material;
      [color, nearest] = [
        albedo.map((value, channel) => (type === "unlit" ? value : (value * lit[channel]) / Math.PI)),
        depth,
      ];
    }
  }
  return color;
}

/** @type {(task: Task) => Buffer} */
function render(task) {
  const { width, height, camera } = task.scene;
  const ahead = unit(plus(camera.target, camera.position, -1));
  const right = unit(cross(ahead, camera.up));
  const isPerspective = camera.type === "perspective";
  const pitch = (2 * (isPerspective ? Math.tan(radians(camera.fovYDeg) / 2) : camera.halfHeight)) / height;
  const pixels = new Float32Array(width * height * 3);
  // PFM's first row is the bottom one.
  for (let at = 0; at < width * height; at++) {
    const [x, y] = [(at % width) + 0.5 - width / 2, Math.floor(at / width) + 0.5 - height / 2];
    const moved = plus(plus(isPerspective ? ahead : camera.position, right, x * pitch), cross(right, ahead), y * pitch);
    pixels.set(isPerspective ? trace(task, camera.position, moved) : trace(task, moved, ahead), at * 3);
  }
  return Buffer.concat([Buffer.from(`PF\n${width} ${height}\n-1.0\n`), Buffer.from(pixels.buffer)]);
}

const jobFile = process.argv[process.argv.length - 1];
/** @type {Job} */
const job = JSON.parse(readFileSync(jobFile, "utf8"));
/** @type {Record<string, string>} */
const unsupported = {};
for (const task of job.cases) {
  const { fog, textures } = task.scene;
  const isPlain = task.meshes.every(({ material }) => ["unlit", "lambert"].includes(material.type) && !material.alpha);
  const hasSky = task.scene.lights.some((light) => light.atmosphere);
  if (fog || textures || hasSky || task.colorDomain !== "linearHdr" || !isPlain) {
    unsupported[task.caseId] =
      "the example draws only plain unlit and Lambert surfaces, with no sky, fog or tone curve";
  } else {
    writeFileSync(resolve(dirname(jobFile), task.image.replace(/\.exr$/, ".pfm")), render(task));
  }
}
const description = { name: "example", version: "1", adapter: "JavaScript", backend: "cpu", unsupported };
writeFileSync(resolve(dirname(jobFile), "producer.json"), JSON.stringify(description));
