"""pygfx's renderer, with no canvas."""

import logging
import sys
from typing import Any

import numpy as np
import pygfx as gfx
import wgpu
from numpy.typing import NDArray
from pygfx.renderers.wgpu.engine.blender import default_targets
from scene import build_camera, build_scene
from support import Json

STOCK_TARGET, TARGET_USAGE = default_targets["color"]


class RaiseErrors(logging.Handler):
    """pygfx only logs some errors, and draws the frame without the object that caused them."""

    def emit(self, record: logging.LogRecord) -> None:
        raise RuntimeError(record.getMessage())


def open_adapter() -> Json:
    """Starts pygfx, and describes the adapter that it chose."""
    logging.getLogger("pygfx").addHandler(RaiseErrors(logging.ERROR))
    try:
        return dict(gfx.renderers.wgpu.get_shared().adapter.info)
    except RuntimeError as error:
        print(error, file=sys.stderr)
        sys.exit("pygfx found no adapter. Install a Vulkan driver (sudo apt-get install mesa-vulkan-drivers).")


def draw(task: Json) -> NDArray[Any]:
    """RGBA rows from the top: sRGB codes for `displayEncoded`, and otherwise half floats."""
    # pygfx draws into 8-bit sRGB, which clips radiance at 1. This table is the only setting for another format.
    is_encoded = task["colorDomain"] == "displayEncoded"
    default_targets["color"] = (STOCK_TARGET if is_encoded else wgpu.TextureFormat.rgba16float, TARGET_USAGE)

    width, height = task["scene"]["width"], task["scene"]["height"]
    target = gfx.Texture(dim=2, size=(width, height, 1), format="rgba8unorm")
    renderer = gfx.WgpuRenderer(target, pixel_scale=1, ppaa="none", enable_events=False)
    renderer.render(build_scene(task), build_camera(task["scene"]["camera"], width / height))
    return np.asarray(renderer.snapshot())
