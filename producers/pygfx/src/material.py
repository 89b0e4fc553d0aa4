"""A job's material as pygfx's."""

import math

import numpy as np
import pygfx as gfx
from numpy.typing import NDArray
from support import Json

WRAPS = {"repeat": "repeat", "clamp": "clamp-to-edge", "mirror": "mirror-repeat"}

# pygfx's own `add` mode also adds to the target's alpha.
ADDITIVE = {"method": "blended", "color_src": "src-alpha", "color_dst": "one", "alpha_src": "zero", "alpha_dst": "one"}


def build_material(mesh: Json, scene: Json) -> gfx.Material:
    surface = mesh["material"]
    if "layers" in surface:
        material = gfx.MeshPhysicalMaterial(metalness=surface["metalness"], roughness=surface["roughness"])
        add_layers(material, surface["layers"], scene)
    elif surface["type"] == "standard":
        material = gfx.MeshStandardMaterial(metalness=surface["metalness"], roughness=surface["roughness"])
    elif surface["type"] == "lambert":
        # pygfx has no Lambert material. With no specular intensity, only the diffuse lobe is left.
        material = gfx.MeshPhysicalMaterial(metalness=0, roughness=1, specular_intensity=0)
    else:
        material = gfx.MeshBasicMaterial()
    material.color = gfx.Color.from_physical(*surface.get("baseColor", surface.get("color")))
    material.side = "front"

    if slot := surface.get("texture"):
        material.map = build_map(slot, scene)
    if slot := surface.get("metalnessRoughnessTexture"):
        material.metalness_map = material.roughness_map = build_map(slot, scene)
    if "emissive" in surface:
        material.emissive = gfx.Color.from_physical(*surface["emissive"])
    if slot := surface.get("emissiveTexture"):
        material.emissive_map = build_map(slot, scene)
    if slot := surface.get("occlusionTexture"):
        material.ao_map = build_map(slot, scene)
        material.ao_map_intensity = surface.get("occlusionStrength", 1)
    set_alpha(material, surface.get("alpha", {"mode": "opaque"}))
    return material


def add_layers(material: gfx.MeshPhysicalMaterial, layers: Json, scene: Json) -> None:
    """Sets them as pygfx's loader sets glTF's material extensions."""

    def map_of(layer: Json, field: str) -> gfx.TextureMap | None:
        return build_map(layer[field], scene) if field in layer else None

    if "ior" in layers:
        material.ior = layers["ior"]
    if specular := layers.get("specular"):
        material.specular_intensity = specular["factor"]
        material.specular_intensity_map = map_of(specular, "texture")
        material.specular = gfx.Color.from_physical(*specular["color"])
        material.specular_map = map_of(specular, "colorTexture")
    if clearcoat := layers.get("clearcoat"):
        material.clearcoat = clearcoat["factor"]
        material.clearcoat_map = map_of(clearcoat, "texture")
        material.clearcoat_roughness = clearcoat["roughness"]
        material.clearcoat_roughness_map = map_of(clearcoat, "roughnessTexture")
    if sheen := layers.get("sheen"):
        material.sheen = 1
        material.sheen_color = gfx.Color.from_physical(*sheen["color"])
        material.sheen_color_map = map_of(sheen, "colorTexture")
        material.sheen_roughness = sheen["roughness"]
        material.sheen_roughness_map = map_of(sheen, "roughnessTexture")
    if anisotropy := layers.get("anisotropy"):
        material.anisotropy = anisotropy["strength"]
        material.anisotropy_rotation = math.radians(anisotropy["rotationDeg"])
        material.anisotropy_map = map_of(anisotropy, "texture")
    if iridescence := layers.get("iridescence"):
        material.iridescence = iridescence["factor"]
        material.iridescence_map = map_of(iridescence, "texture")
        material.iridescence_ior = iridescence["ior"]
        material.iridescence_thickness_range = iridescence["thickness"]
        material.iridescence_thickness_map = map_of(iridescence, "thicknessTexture")


def set_alpha(material: gfx.Material, alpha: Json) -> None:
    material.alpha_mode = "blend" if alpha["mode"] == "blend" else "solid"
    if alpha["mode"] != "opaque":
        material.opacity = alpha["opacity"]
    if alpha["mode"] == "mask":
        material.alpha_test = alpha["cutoff"]
    if alpha["mode"] == "additive":
        material.alpha_config = ADDITIVE


def build_map(slot: Json, scene: Json) -> gfx.TextureMap:
    rows = next(texture["rows"] for texture in scene["textures"] if texture["name"] == slot["name"])
    codes = [[list(bytes.fromhex(texel.lstrip("#").ljust(8, "f"))) for texel in row.split()] for row in rows]
    # The default, `srgb`, is decoded after it is filtered.
    colorspace = "tex-srgb" if slot["colorSpace"] == "srgb" else "physical"
    texture_map = gfx.TextureMap(
        gfx.Texture(np.array(codes, np.uint8), dim=2, colorspace=colorspace),
        uv_channel=slot["uvSet"],
        filter=slot["filter"],
        wrap_s=WRAPS[slot["wrapU"]],
        wrap_t=WRAPS[slot["wrapV"]],
    )
    # pygfx's own transform scales after it turns, and glTF's before. Its matrix is stored by columns.
    texture_map.uniform_buffer.data["transform"][:, :3] = uv_matrix(slot).T
    texture_map.uniform_buffer.update_full()
    return texture_map


def uv_matrix(slot: Json) -> NDArray[np.float64]:
    angle = math.radians(slot["rotationDeg"])
    cos, sin = math.cos(angle), math.sin(angle)
    offset_u, offset_v = slot["offset"]
    placement = np.array([[cos, sin, offset_u], [-sin, cos, offset_v], [0, 0, 1]])
    return np.asarray(np.diag([*slot["physicalUvScale"], 1]) @ placement @ np.diag([*slot["scale"], 1]))
