// A job's environment as Babylon's, which turns it into a cube, prefilters that and fits nine harmonics to it.

import { PBRMaterial } from "@babylonjs/core/Materials/PBR/pbrMaterial.js";
import { HDRCubeTexture } from "@babylonjs/core/Materials/Textures/hdrCubeTexture.js";
import { Texture } from "@babylonjs/core/Materials/Textures/texture.js";
import { CreateBox } from "@babylonjs/core/Meshes/Builders/boxBuilder.js";
import { PanoramaToCubeMapTools } from "@babylonjs/core/Misc/HighDynamicRange/panoramaToCubemap.js";
import { decodeEnvironmentMap } from "../../host/src/environment.mjs";

/** @import {Scene} from "@babylonjs/core/scene.js" */
/** @import {Task} from "../../host/src/job.mjs" */

const CUBE_SIZE = 128;
/** Prefiltering takes seconds in software, and a constant needs no detail. */
const CONSTANT_CUBE_SIZE = 16;

/** HDRCubeTexture, but for the file's format. */
class NpyCubeTexture extends HDRCubeTexture {
  /**
   * @param {ArrayBuffer} file
   * @param {number} size
   * @param {boolean} supersample
   */
  async _getCubeMapTextureDataAsync(file, size, supersample) {
    const { width, height, texels } = decodeEnvironmentMap(file);
    return PanoramaToCubeMapTools.ConvertPanoramaToCubemap(texels, width, height, size, supersample);
  }
}

/**
 * @param {Scene} scene
 * @param {Task} task
 */
export function addEnvironment(scene, { scene: { environment, camera }, environmentMap }) {
  if (!environment || !environmentMap) return;
  const size = environment.color ? CONSTANT_CUBE_SIZE : CUBE_SIZE;
  const [noMipmap, harmonics, gammaSpace, prefilter] = [false, true, false, true];
  const cube = () => {
    const made = new NpyCubeTexture(environmentMap, scene, size, noMipmap, harmonics, gammaSpace, prefilter);
    // In a right-handed scene, the middle of the image is at −Z, and this angle turns it clockwise.
    made.rotationY = ((90 - environment.rotationDeg) * Math.PI) / 180;
    return made;
  };
  scene.environmentTexture = cube();
  scene.environmentIntensity = environment.intensity;
  if (!environment.background) return;

  // As `createDefaultSkybox` has it, with no blur.
  const material = new PBRMaterial("skybox", scene);
  material.reflectionTexture = cube();
  material.reflectionTexture.coordinatesMode = Texture.SKYBOX_MODE;
  material.microSurface = 1;
  material.disableLighting = true;
  material.backFaceCulling = false;
  material.twoSidedLighting = true;
  // It is drawn first, and hides nothing.
  material.disableDepthWrite = true;
  const box = CreateBox("skybox", { size: camera.far }, scene);
  box.material = material;
  box.infiniteDistance = true;
}
