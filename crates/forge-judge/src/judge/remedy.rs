//! What would settle a doubt. Each change is tried on the oracle, at one of the doubtful pixels.

use forge_oracle::scene::Scene;
use forge_oracle::{Convention, Oracle, Role, Sampling};

use super::Pixel;

/// Odd, so that a pixel of the larger image has the same central ray.
const ZOOMS: [u32; 3] = [3, 9, 27];
/// What Direct3D 11 requires, and so what desktop GPUs have.
const USUAL_SUBPIXEL_BITS: u32 = 8;
/// The clip planes are tried at this factor from the doubtful surface.
const CLIP_MARGIN: f64 = 4.0;

/// A change after which only the central ray's surface is accepted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Remedy {
    ClipPlanes {
        near: f64,
        far: f64,
    },
    /// So many times the pixels, each way.
    Zoom(u32),
    SubpixelBits(u32),
}

pub(super) fn remedies(scene: &Scene, convention: Convention, sampling: Sampling, pixel: Pixel) -> Vec<Remedy> {
    let settles = |&remedy: &Remedy| {
        let mut scene = scene.clone();
        let mut sampling = sampling;
        let Pixel { mut x, mut y } = pixel;
        match remedy {
            Remedy::ClipPlanes { near, far } => (scene.camera.near, scene.camera.far) = (near, far),
            Remedy::Zoom(zoom) => {
                (scene.width, scene.height) = (scene.width * zoom, scene.height * zoom);
                (x, y) = (x * zoom + zoom / 2, y * zoom + zoom / 2);
            }
            Remedy::SubpixelBits(bits) => sampling.subpixel_step = Sampling::declared(Some(bits), None).subpixel_step,
        }
        // A scene that is too large is no remedy.
        let Ok(oracle) = Oracle::with_sampling(&scene, convention, sampling) else { return false };
        let mut is_settled = false;
        oracle.scan(y, x..x + 1, |_, candidates| is_settled = candidates.iter().all(|one| one.role == Role::Central));
        is_settled
    };
    let surface = Oracle::new(scene, convention).ok().and_then(|oracle| oracle.explain(pixel.x, pixel.y).surface);
    let clip_planes = surface.map(|surface| Remedy::ClipPlanes {
        near: scene.camera.near.max(surface.view_depth / CLIP_MARGIN),
        far: scene.camera.far.min(surface.view_depth * CLIP_MARGIN),
    });
    let zoom = ZOOMS.map(Remedy::Zoom).into_iter().find(settles);
    let bits = Some(Remedy::SubpixelBits(USUAL_SUBPIXEL_BITS)).filter(settles);
    [clip_planes.filter(settles), zoom, bits].into_iter().flatten().collect()
}
