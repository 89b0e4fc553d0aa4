// A task's .glb file, as Babylon's own loader reads it.

import "@babylonjs/core/Animations/animatable.js";
import "@babylonjs/loaders/glTF/2.0/index.js";
import { Constants } from "@babylonjs/core/Engines/constants.js";
import { ImportMeshAsync } from "@babylonjs/core/Loading/sceneLoader.js";
import { PBRMaterial } from "@babylonjs/core/Materials/PBR/pbrMaterial.js";
import { DracoDecoder } from "@babylonjs/core/Meshes/Compression/dracoDecoder.js";
import { MeshoptCompression } from "@babylonjs/core/Meshes/Compression/meshoptCompression.js";
import { KHR_materials_variants } from "@babylonjs/loaders/glTF/2.0/Extensions/KHR_materials_variants.js";
import { GLTFLoaderAnimationStartMode } from "@babylonjs/loaders/glTF/glTFFileLoader.js";
import { emptyScene } from "./scene.mjs";

/** @import {Engine} from "@babylonjs/core/Engines/engine.js" */
/** @import {Gltf, Task} from "../../host/src/job.mjs" */

/** The loader turns seconds into frames. */
const FRAMES_PER_SECOND = 60;

// By default the decoders come from Babylon's CDN. Its package has them too.
const assets = import.meta.resolve("@babylonjs/core/assets/");
DracoDecoder.DefaultConfiguration = {
  wasmUrl: `${assets}Draco/draco_wasm_wrapper_gltf.js`,
  wasmBinaryUrl: `${assets}Draco/draco_decoder_gltf.wasm`,
  numWorkers: 0,
};
MeshoptCompression.Configuration = { decoder: { url: `${assets}meshopt/meshopt_decoder.js` } };

/**
 * @param {Task} task
 * @param {Engine} engine
 */
export async function load(task, engine) {
  const { url, animations, time, variant } = /** @type {Gltf} */ (task.gltf);
  const scene = emptyScene(task, engine);
  try {
    /** @type {string[]} */
    let variants = [];
    const gltf = {
      animationStartMode: GLTFLoaderAnimationStartMode.NONE,
      targetFps: FRAMES_PER_SECOND,
      onParsed: (/** @type {{json: any}} */ { json }) => {
        variants = json.extensions?.KHR_materials_variants?.variants.map((/** @type {any} */ one) => one.name);
      },
    };
    const { meshes, animationGroups } = await ImportMeshAsync(url, scene, { pluginOptions: { gltf } });
    if (variant !== null) KHR_materials_variants.SelectVariant(meshes[0], variants[variant]);
    for (const index of animations) {
      const group = animationGroups[index].start().pause();
      group.goToFrame(time * FRAMES_PER_SECOND);
    }
    for (const material of scene.materials) {
      if (material instanceof PBRMaterial) switchOffExtras(material);
    }

    const camera = scene.getCameraByName("forge-parity-camera");
    if (!camera) throw new Error("The model has no camera named forge-parity-camera.");
    scene.activeCamera = camera;
    return { scene, camera };
  } catch (error) {
    scene.dispose();
    throw error;
  }
}

/**
 * The same settings as a material that is built from a job's mesh has.
 * @param {PBRMaterial} material
 */
function switchOffExtras(material) {
  material.enableSpecularAntiAliasing = false;
  for (const texture of material.getActiveTextures()) texture.anisotropicFilteringLevel = 1;
  if (material.transparencyMode === PBRMaterial.PBRMATERIAL_ALPHABLEND) {
    material.alphaMode = Constants.ALPHA_LAYER_ACCUMULATE;
  }
}
