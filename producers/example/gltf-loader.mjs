// A whole producer for an engine that has a glTF loader. Here it is three.js, in the browser host.

import * as THREE from "three";
import { GLTFLoader } from "three/examples/jsm/loaders/GLTFLoader.js";

const renderer = new THREE.WebGLRenderer({ premultipliedAlpha: false });
export const bottomUp = true;

/** @param {import("../host/src/job.mjs").Task} task */
export async function draw({ gltf, scene: { width, height, background } }) {
  if (!gltf) throw new Error("Run this with --scene gltf.");
  const model = await new GLTFLoader().loadAsync(gltf.url);
  const camera = /** @type {THREE.Camera} */ (model.scene.getObjectByName("forge-parity-camera"));

  const mixer = new THREE.AnimationMixer(model.scene);
  for (const index of gltf.animations) {
    mixer.clipAction(model.animations[index]).setLoop(THREE.LoopOnce, 1).play().clampWhenFinished = true;
  }
  mixer.update(gltf.time);

  const [red, green, blue, alpha] = background;
  const target = new THREE.WebGLRenderTarget(width, height, { type: THREE.FloatType });
  renderer.setRenderTarget(target);
  renderer.setClearColor(new THREE.Color(red, green, blue), alpha);
  renderer.render(model.scene, camera);

  const pixels = new Float32Array(width * height * 4);
  renderer.readRenderTargetPixels(target, 0, 0, width, height, pixels);
  target.dispose();
  return pixels;
}
