// The CPU's time for three.js to submit the still field of the engine's `scene` benchmark. `benches/scene` runs both.

import { connect } from "../src/webgpu.mjs";

const [MATERIALS, FRAMES, OBJECTS] = [8, 5, Number(process.argv[2] ?? 100_000)];
const { THREE, adapter, device, renderer } = await connect("f16");
const side = Math.ceil(Math.sqrt(OBJECTS));
const geometry = new THREE.BoxGeometry(0.5, 0.5, 0.5);
const paints = Array.from({ length: MATERIALS }, (_, at) => {
  return new THREE.MeshLambertMaterial({ color: new THREE.Color().setScalar(0.2 + 0.1 * at) });
});

/** @param {number} at */
function place(at) {
  return new THREE.Matrix4().makeTranslation((at % side) - side / 2, Math.floor(at / side) - side / 2, 0);
}

/**
 * @param {string} name
 * @param {import("three").Object3D[]} objects
 */
async function measure(name, objects) {
  const [scene, half] = [new THREE.Scene(), 0.6 * side];
  /** @type {number[]} */
  const times = [];
  const [camera, sun] = [
    new THREE.OrthographicCamera(-half, half, half, -half, 0.1, 100),
    new THREE.DirectionalLight(0xffffff, 3),
  ];
  camera.position.z = 10;
  sun.position.setScalar(1);
  for (const object of [sun, ...objects]) scene.add(object);
  // Nothing moves, and three is told so.
  scene.updateMatrixWorld();
  scene.matrixWorldAutoUpdate = false;
  for (let frame = 0; frame <= FRAMES; frame++) {
    const started = performance.now();
    renderer.render(scene, camera);
    times.push(performance.now() - started);
    await device.queue.onSubmittedWorkDone();
  }
  const median = times.slice(1).sort((one, other) => one - other)[Math.floor(FRAMES / 2)];
  console.log(
    `three.js r${THREE.REVISION} on ${adapter.info.device}, ${OBJECTS} objects, ${name}: ${median.toFixed(2)} ms`,
  );
}

renderer.setRenderTarget(new THREE.RenderTarget(256, 256, { type: THREE.HalfFloatType }));
const batches = paints.map((paint) => new THREE.InstancedMesh(geometry, paint, Math.ceil(OBJECTS / MATERIALS)));
for (let at = 0; at < OBJECTS; at++) batches[at % MATERIALS].setMatrixAt(Math.floor(at / MATERIALS), place(at));
await measure("an InstancedMesh for each material, with no culling of instances", batches);

const meshes = Array.from({ length: OBJECTS }, (_, at) => new THREE.Mesh(geometry, paints[at % MATERIALS]));
for (const [at, mesh] of meshes.entries()) mesh.applyMatrix4(place(at));
await measure("a Mesh for each", meshes);
process.exit(0);
