// A material's layers, set as GLTFLoader sets glTF's material extensions.

import * as THREE from "three";
import { texture } from "./texture.mjs";

/** @import {Mesh, Scene} from "../../host/src/job.mjs" */

/**
 * @param {THREE.MeshPhysicalMaterial} made
 * @param {Mesh} mesh
 * @param {Scene} scene
 */
export async function addLayers(made, { material, tangents }, scene) {
  const { ior, specular, clearcoat, sheen, anisotropy, iridescence } = material.layers ?? {};
  // GLTFLoader turns an index of 0 into 1000, whose F0 is 0.996. With 0 itself F0 is 1, as glTF asks.
  if (ior !== undefined) made.ior = ior;
  if (specular) {
    made.specularIntensity = specular.factor;
    made.specularIntensityMap = await texture(specular.texture, scene);
    made.specularColor.setRGB(...specular.color);
    made.specularColorMap = await texture(specular.colorTexture, scene);
  }
  if (clearcoat) {
    made.clearcoat = clearcoat.factor;
    made.clearcoatMap = await texture(clearcoat.texture, scene);
    made.clearcoatRoughness = clearcoat.roughness;
    made.clearcoatRoughnessMap = await texture(clearcoat.roughnessTexture, scene);
    made.clearcoatNormalMap = await texture(clearcoat.normalTexture, scene);
    // As for the base's map, a derived frame has green the other way.
    made.clearcoatNormalScale.set(clearcoat.normalScale, tangents ? clearcoat.normalScale : -clearcoat.normalScale);
  }
  if (sheen) {
    made.sheen = 1;
    made.sheenColor.setRGB(...sheen.color);
    made.sheenColorMap = await texture(sheen.colorTexture, scene);
    made.sheenRoughness = sheen.roughness;
    made.sheenRoughnessMap = await texture(sheen.roughnessTexture, scene);
  }
  if (anisotropy) {
    made.anisotropy = anisotropy.strength;
    made.anisotropyRotation = THREE.MathUtils.degToRad(anisotropy.rotationDeg);
    made.anisotropyMap = await texture(anisotropy.texture, scene);
  }
  if (iridescence) {
    made.iridescence = iridescence.factor;
    made.iridescenceMap = await texture(iridescence.texture, scene);
    made.iridescenceIOR = iridescence.ior;
    made.iridescenceThicknessMap = await texture(iridescence.thicknessTexture, scene);
    // r187 split the range into two properties.
    const [iridescenceThicknessMinimum, iridescenceThicknessMaximum] = iridescence.thickness;
    Object.assign(
      made,
      "iridescenceThicknessMinimum" in made
        ? { iridescenceThicknessMinimum, iridescenceThicknessMaximum }
        : { iridescenceThicknessRange: iridescence.thickness },
    );
  }
}
