// A Lambert material under a rectangle or an environment, for WebGPURenderer.

import { LAMBERT_STAND_IN } from "./material.mjs";

/**
 * r184's node material keeps a highlight at grazing angles even with no specular intensity, so lamps are left to the
 * lighting model of MeshLambertNodeMaterial.
 * @param {typeof import("three/webgpu")} THREE
 * @param {import("three").Material[]} materials
 */
export function removeHighlights({ PhongLightingModel, PhysicalLightingModel }, materials) {
  const lambert = new PhongLightingModel(false);
  const setupLightingModel = () => Object.assign(new PhysicalLightingModel(), { direct: lambert.direct.bind(lambert) });
  for (const material of materials) {
    if (material.name === LAMBERT_STAND_IN) Object.assign(material, { setupLightingModel });
  }
}
