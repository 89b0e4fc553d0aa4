// Holds a task to a list of what a producer can draw, so that nothing in a scene is silently left out.

/** @import {Task} from "./job.mjs" */

/**
 * @typedef {object} Abilities
 * @property {string} engine Its name, for messages.
 * @property {string[]} materials
 * @property {string[]} fogKinds
 * @property {string[]} toneCurves
 * @property {string[]} colorDomains
 * @property {boolean} decay Whether lights can fall off by a power other than 2.
 */

/**
 * What an engine lacks to draw a task, if anything.
 * @param {Task} task
 * @param {Abilities} abilities
 * @returns {string | undefined}
 */
export function firstLack({ colorDomain, scene, meshes }, abilities) {
  const { engine } = abilities;
  const { camera, fog, lights } = scene;
  if (scene.skybox || scene.overlay || lights.some((light) => light.atmosphere)) {
    return "this producer draws no sky or overlay";
  }
  if ((camera.antialias ?? "none") !== "none" || camera.bloom) {
    return "this producer draws no anti-aliasing or bloom";
  }
  const foreign = meshes.find((mesh) => !abilities.materials.includes(mesh.material.type));
  if (foreign) return `this producer draws no ${foreign.material.type} material`;

  const fogKind = fog?.kind ?? "height";
  if (fog && !abilities.fogKinds.includes(fogKind)) return `${engine} has no ${fogKind} fog`;
  if (fog && fogKind !== "height" && (fog.maxOpacity ?? 1) !== 1) return `${engine}'s fog has no limit on its opacity`;

  if (!abilities.colorDomains.includes(colorDomain)) return `${engine} has no ${colorDomain} output`;
  if (colorDomain !== "linearHdr" && !abilities.toneCurves.includes(camera.tonemap)) {
    return `${engine} has no ${camera.tonemap} tone curve`;
  }
  if (!abilities.decay && lights.some((light) => (light.decay ?? 2) !== 2)) return `${engine}'s lights have no decay`;
}
