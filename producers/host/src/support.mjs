// Holds a task to a list of what a producer can draw, so that nothing in a scene is silently left out.

import { slotsOf } from "./texture.mjs";

/** @import {Task} from "./job.mjs" */

/**
 * @typedef {object} Abilities
 * @property {string} engine Its name, for messages.
 * @property {string[]} materials
 * @property {string[]} fogKinds
 * @property {string[]} toneCurves
 * @property {string[]} colorDomains
 * @property {boolean} decay Whether lights can fall off by a power other than 2.
 * @property {boolean} [loader] Whether it draws from a .glb file.
 * @property {string[]} [surfaces] Which of the features that `surfaceNeeds` names it has.
 * @property {string[]} [lighting] The same for `lightingNeeds`.
 * @property {string[]} [layers] Which fields of a material's `layers` it draws.
 */

/**
 * What an engine lacks to draw a task, if anything.
 * @param {Task} task
 * @param {Abilities} abilities
 * @returns {string | undefined}
 */
export function firstLack(task, abilities) {
  const { colorDomain, scene, meshes } = task;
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

  if (task.drawFrom === "gltf" && !abilities.loader) return "this producer has no glTF loader";
  if (task.drawFrom === "gltf" && !task.gltf) return "glTF cannot express this scene";
  const lacking =
    surfaceNeeds(task).find((feature) => !abilities.surfaces?.includes(feature)) ??
    lightingNeeds(task).find((feature) => !abilities.lighting?.includes(feature)) ??
    layerNeeds(task).find((feature) => !abilities.layers?.includes(feature));
  if (lacking) return `this producer lacks the feature ${lacking}`;
  if (scene.environment?.background && (fog || camera.type !== "perspective")) {
    return "this producer draws an environment as the background only in perspective, with no fog";
  }

  const fogKind = fog?.kind ?? "height";
  if (fog && !abilities.fogKinds.includes(fogKind)) return `${engine} has no ${fogKind} fog`;
  if (fog && fogKind !== "height" && (fog.maxOpacity ?? 1) !== 1) return `${engine}'s fog has no limit on its opacity`;

  if (!abilities.colorDomains.includes(colorDomain)) return `${engine} has no ${colorDomain} output`;
  if (colorDomain !== "linearHdr" && !abilities.toneCurves.includes(camera.tonemap)) {
    return `${engine} has no ${camera.tonemap} tone curve`;
  }
  if (!abilities.decay && lights.some((light) => (light.decay ?? 2) !== 2)) return `${engine}'s lights have no decay`;
}

/**
 * The features of textures and surfaces that a task needs.
 * @param {Task} task
 */
function surfaceNeeds({ scene: { textures = [] }, meshes }) {
  const materials = meshes.map((mesh) => mesh.material);
  const slots = materials.flatMap(slotsOf);
  const isNeeded = {
    "image-files": textures.some((texture) => texture.data),
    "given-mipmaps": textures.some((texture) => texture.levels),
    mipmaps: slots.some((slot) => slot.minFilter || slot.mipFilter),
    "anisotropic-filtering": slots.some((slot) => slot.anisotropy),
    "normal-maps": materials.some((material) => material.normalTexture ?? material.layers?.clearcoat?.normalTexture),
    emission: materials.some((material) => material.emissive),
    "double-sided": materials.some((material) => material.doubleSided),
  };
  return thoseThatHold(isNeeded);
}

/** @param {Task} task */
function lightingNeeds({ scene: { lights, environment } }) {
  return thoseThatHold({
    shadows: lights.some((light) => light.shadow),
    "ambient-light": lights.some(({ type }) => type === "ambient" || type === "hemisphere"),
    "area-lights": lights.some(({ type }) => type === "rect"),
    environment: environment !== undefined,
  });
}

/** @param {Task} task */
function layerNeeds({ meshes }) {
  return meshes.flatMap((mesh) => Object.keys(mesh.material.layers ?? {}));
}

/** @param {Record<string, boolean>} isNeeded */
function thoseThatHold(isNeeded) {
  return Object.keys(isNeeded).filter((feature) => isNeeded[feature]);
}
