//! A producer for forge-parity. It is given a job's path, and writes one image for each case of that job.
//!
//! `render` is a small ray caster for unlit and Lambert surfaces. Replace it with a call to your own renderer.

use std::collections::BTreeMap;
use std::f64::consts::PI;
use std::fs;
use std::path::PathBuf;

use glam::{DVec3, DVec4};
use serde::Deserialize;

#[derive(Deserialize)]
struct Job {
    cases: Vec<Case>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Case {
    case_id: String,
    image: PathBuf,
    scene: Scene,
    meshes: Vec<Mesh>,
}

#[derive(Deserialize)]
struct Scene {
    width: u32,
    height: u32,
    background: DVec4,
    camera: Camera,
    lights: Vec<Light>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Camera {
    position: DVec3,
    target: DVec3,
    up: DVec3,
    /// In perspective. An orthographic camera has the next in its place.
    fov_y_deg: Option<f64>,
    half_height: Option<f64>,
    near: f64,
    far: f64,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Light {
    r#type: String,
    color: DVec3,
    intensity: f64,
    position: DVec3,
    direction: DVec3,
    range: Option<f64>,
    inner_cone_deg: f64,
    outer_cone_deg: f64,
}

#[derive(Deserialize)]
struct Mesh {
    material: Material,
    positions: Vec<DVec3>,
    normals: Vec<DVec3>,
    indices: Vec<[usize; 3]>,
}

#[derive(Deserialize)]
struct Material {
    r#type: String,
    #[serde(default)]
    color: DVec3,
}

/// Lux on the surface.
fn illuminance(light: &Light, point: DVec3, normal: DVec3) -> f64 {
    if light.r#type == "directional" {
        return light.intensity * normal.dot(-light.direction.normalize()).max(0.0);
    }
    let (toward_light, distance) = ((light.position - point).normalize(), light.position.distance(point));
    let mut share = normal.dot(toward_light).max(0.0) / distance.powi(2).max(0.01);
    if let Some(range) = light.range {
        let window = (1.0 - (distance / range).powi(4)).max(0.0);
        share *= window * window;
    }
    if light.r#type == "spot" {
        let [inner, outer] = [light.inner_cone_deg, light.outer_cone_deg].map(|angle| angle.to_radians().cos());
        let t = ((-toward_light.dot(light.direction.normalize()) - outer) / (inner - outer).max(1e-12)).clamp(0.0, 1.0);
        share *= t * t * (3.0 - 2.0 * t);
    }
    light.intensity * share
}

/// `ray` advances one metre of view depth for each unit of its length.
fn trace(Case { scene, meshes, .. }: &Case, origin: DVec3, ray: DVec3) -> DVec3 {
    let (mut color, mut nearest) = (scene.background.truncate(), scene.camera.far);
    for Mesh { material, positions, normals, indices } in meshes {
        for &[a, b, c] in indices {
            let [ab, ac, start] = [positions[b], positions[c], origin].map(|point| point - positions[a]);
            let (across, along) = (ray.cross(ac), start.cross(ab));
            let facing = ab.dot(across);
            let [u, v, depth] = [start.dot(across), ray.dot(along), ac.dot(along)].map(|term| term / facing);
            if facing <= 0.0 || u.min(v).min(1.0 - u - v) < -1e-9 || !(scene.camera.near..=nearest).contains(&depth) {
                continue;
            }
            let normal = (normals[a] * (1.0 - u - v) + normals[b] * u + normals[c] * v).normalize();
            let lit = scene.lights.iter().map(|light| light.color * illuminance(light, origin + ray * depth, normal));
            color = if material.r#type == "unlit" { material.color } else { material.color * lit.sum::<DVec3>() / PI };
            nearest = depth;
        }
    }
    color
}

/// Linear RGB at the centre of each pixel, from the bottom row up.
fn render(case: &Case) -> Vec<DVec3> {
    let Scene { width, height, ref camera, .. } = case.scene;
    let ahead = (camera.target - camera.position).normalize();
    let right = ahead.cross(camera.up).normalize();
    let slope = camera.fov_y_deg.map(|angle| (angle.to_radians() / 2.0).tan());
    let pitch = 2.0 * slope.or(camera.half_height).unwrap_or(1.0) / f64::from(height);
    let from_middle = |at: u32, side: u32| (f64::from(at) + 0.5 - f64::from(side) / 2.0) * pitch;
    let pixel = |at: u32| {
        let offset = right * from_middle(at % width, width) + right.cross(ahead) * from_middle(at / width, height);
        match slope {
            Some(_) => trace(case, camera.position, ahead + offset),
            None => trace(case, camera.position + offset, ahead),
        }
    };
    (0..width * height).map(pixel).collect()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let job_file = PathBuf::from(std::env::args_os().nth(1).ok_or("give the path of a job.json")?);
    let job: Job = serde_json::from_slice(&fs::read(&job_file)?)?;
    let mut unsupported = BTreeMap::new();
    for case in &job.cases {
        if case.meshes.iter().any(|mesh| !["unlit", "lambert"].contains(&&*mesh.material.r#type)) {
            unsupported.insert(&case.case_id, "this producer draws only unlit and Lambert materials");
            continue;
        }
        // PFM is a short header and then floats. EXR, NPY and PNG are read too.
        let mut image = format!("PF\n{} {}\n-1.0\n", case.scene.width, case.scene.height).into_bytes();
        image.extend(render(case).iter().flat_map(|color| color.as_vec3().to_array()).flat_map(f32::to_le_bytes));
        fs::write(job_file.with_file_name("").join(&case.image).with_extension("pfm"), image)?;
    }
    let description =
        serde_json::json!({ "name": "my-renderer", "version": "0", "adapter": "Rust", "unsupported": unsupported });
    Ok(fs::write(job_file.with_file_name("producer.json"), description.to_string())?)
}
