// A task's .glb file, as three's stock GLTFLoader reads it. It runs only in the browser.

import * as THREE from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { DRACOLoader } from "three/addons/loaders/DRACOLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { stage } from "./scene.mjs";

/** @import {GLTF} from "three/addons/loaders/GLTFLoader.js" */
/** @import {Gltf, Task} from "../../host/src/job.mjs" */

const draco = new DRACOLoader().setDecoderPath(import.meta.resolve("three/addons/libs/draco/gltf/"));
const loader = new GLTFLoader().setDRACOLoader(draco).setMeshoptDecoder(MeshoptDecoder);

/** @param {Task} task */
export async function load(task) {
  const { url, animations, time, variant } = /** @type {Gltf} */ (task.gltf);
  const model = await loader.loadAsync(url);
  if (variant !== null) await selectVariant(model, variant);

  const mixer = new THREE.AnimationMixer(model.scene);
  for (const index of animations) {
    const action = mixer.clipAction(model.animations[index]).setLoop(THREE.LoopOnce, 1);
    action.clampWhenFinished = true;
    action.play();
  }
  mixer.update(time);
  model.scene.updateMatrixWorld();

  const camera = model.scene.getObjectByName("forge-parity-camera");
  if (!(camera instanceof THREE.Camera)) throw new Error("The model has no camera named forge-parity-camera.");
  return stage([model.scene], camera, task);
}

/**
 * GLTFLoader leaves KHR_materials_variants to the application.
 * @param {GLTF} model
 * @param {number} variant
 */
async function selectVariant({ scene, parser }, variant) {
  for (const mesh of /** @type {THREE.Mesh[]} */ (scene.getObjectsByProperty("isMesh", true))) {
    /** @type {{material: number, variants: number[]}[]} */
    const mappings = mesh.userData.gltfExtensions?.KHR_materials_variants?.mappings ?? [];
    const chosen = mappings.find((mapping) => mapping.variants.includes(variant));
    if (!chosen) continue;
    mesh.material = await parser.getDependency("material", chosen.material);
    parser.assignFinalMaterial(mesh);
  }
}
