// A job's material as PlayCanvas's StandardMaterial.

import * as pc from "playcanvas";
import { gltfTransform, levelsOf, textureOf } from "../../host/src/texture.mjs";

/** @import {Material, Mesh, Scene, Slot, Triple} from "../../host/src/job.mjs" */

/** @type {Record<string, number>} */
const WRAPS = { repeat: pc.ADDRESS_REPEAT, clamp: pc.ADDRESS_CLAMP_TO_EDGE, mirror: pc.ADDRESS_MIRRORED_REPEAT };

/**
 * By the filter within a level, and then the one between levels.
 * @type {Record<string, Record<string, number>>}
 */
const FILTERS = {
  nearest: {
    none: pc.FILTER_NEAREST,
    nearest: pc.FILTER_NEAREST_MIPMAP_NEAREST,
    linear: pc.FILTER_NEAREST_MIPMAP_LINEAR,
  },
  linear: { none: pc.FILTER_LINEAR, nearest: pc.FILTER_LINEAR_MIPMAP_NEAREST, linear: pc.FILTER_LINEAR_MIPMAP_LINEAR },
};

/**
 * PlayCanvas decodes the colours of materials, lights and fog.
 * @param {Triple} linear
 */
export function encoded(linear) {
  return new pc.Color(...linear).gamma();
}

/** @param {Material} surface */
export function isBlended({ alpha }) {
  return alpha?.mode === "blend" || alpha?.mode === "additive";
}

/**
 * @param {Mesh} mesh
 * @param {Scene} scene
 * @param {pc.GraphicsDevice} device
 */
export function material({ material: surface, tints }, scene, device) {
  const made = new pc.StandardMaterial();
  // As in the glTF loader, an unlit colour is emitted.
  const colorInput = surface.type === "unlit" ? "emissive" : "diffuse";
  made.useLighting = surface.type !== "unlit";
  made.useSkybox = false;
  made.diffuse = new pc.Color(0, 0, 0);
  made[colorInput] = encoded(surface.type === "standard" ? surface.baseColor : surface.color);
  if (surface.type === "standard") {
    // Its default lobe is Blinn-Phong, which only laws can judge.
    made.useMetalness = true;
    made.metalness = surface.metalness;
    made.gloss = 1 - surface.roughness;
  }
  made[`${colorInput}VertexColor`] = tints.length > 0;

  const image = surface.texture && texture(surface.texture, scene, device);
  if (surface.texture && image) setMap(made, colorInput, image, surface.texture);
  if (surface.alpha && surface.alpha.mode !== "opaque") {
    setAlpha(made, surface.alpha);
    made.opacityVertexColor = tints.length > 0;
    if (surface.texture && image) setMap(made, "opacity", image, surface.texture);
  }
  made.update();
  return {
    made,
    dispose() {
      made.destroy();
      image?.destroy();
    },
  };
}

/**
 * @param {pc.StandardMaterial} made
 * @param {NonNullable<Material["alpha"]>} alpha
 */
function setAlpha(made, { mode, opacity, cutoff }) {
  made.opacity = opacity;
  if (mode === "mask") {
    made.alphaTest = cutoff;
    return;
  }
  made.depthWrite = false;
  made.blendType = pc.BLEND_NORMAL;
  if (mode === "additive") {
    // BLEND_ADDITIVEALPHA also adds to the target's alpha.
    const add = pc.BLENDEQUATION_ADD;
    const { BLENDMODE_ONE, BLENDMODE_SRC_ALPHA, BLENDMODE_ZERO } = pc;
    made.blendState = new pc.BlendState(
      true,
      add,
      BLENDMODE_SRC_ALPHA,
      BLENDMODE_ONE,
      add,
      BLENDMODE_ZERO,
      BLENDMODE_ONE,
    );
  }
}

/**
 * @param {pc.StandardMaterial} made
 * @param {"diffuse" | "emissive" | "opacity"} input
 * @param {pc.Texture} image
 * @param {Slot} slot
 */
function setMap(made, input, image, slot) {
  const { scale, rotationDeg, offset } = gltfTransform(slot);
  made[`${input}Map`] = image;
  made[`${input}MapUv`] = slot.uvSet;
  made[`${input}MapTiling`] = new pc.Vec2(...scale);
  // PlayCanvas measures an offset from the bottom, and turns the other way.
  made[`${input}MapOffset`] = new pc.Vec2(offset[0], 1 - scale[1] - offset[1]);
  made[`${input}MapRotation`] = -rotationDeg;
}

/**
 * @param {Slot} slot
 * @param {Scene} scene
 * @param {pc.GraphicsDevice} device
 */
function texture(slot, scene, device) {
  const { filter, minFilter = filter, mipFilter = "none", anisotropy = 1 } = slot;
  const levels = levelsOf(textureOf(slot, scene));
  const { width, height } = levels[0];
  const codes = levels.map((level) => level.codes);
  // A colour map of plain bytes would be decoded in the shader, so linear texels go as floats.
  const isSrgb = slot.colorSpace === "srgb";
  return new pc.Texture(device, {
    width,
    height,
    format: isSrgb ? pc.PIXELFORMAT_SRGBA8 : pc.PIXELFORMAT_RGBA32F,
    levels: isSrgb ? codes : codes.map((level) => Float32Array.from(level, (code) => code / 255)),
    mipmaps: mipFilter !== "none",
    minFilter: FILTERS[minFilter][mipFilter],
    magFilter: FILTERS[filter].none,
    anisotropy,
    addressU: WRAPS[slot.wrapU],
    addressV: WRAPS[slot.wrapV],
  });
}
