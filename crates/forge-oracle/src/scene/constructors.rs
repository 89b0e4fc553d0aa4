//! Scenes made in Rust. Whatever a constructor does not take is as a case file leaves it, and most is a public field.

use super::{
    Alpha, Camera, Cuboid, Fog, FogKind, INVERSE_SQUARE, Light, Material, Mesh, Object, Projection, Quad, Scene,
    Shadow, Sphere, default_far, default_near, default_side, default_white_point, opaque_black, shape, white, world_up,
};

impl Scene {
    /// An empty scene of 64×64 pixels, on black.
    pub fn new(camera: Camera) -> Self {
        Self {
            width: default_side(),
            height: default_side(),
            background: opaque_black(),
            camera,
            objects: Vec::new(),
            lights: Vec::new(),
            fog: None,
            textures: Vec::new(),
            materials: Vec::new(),
            skybox: None,
            overlay: None,
            environment: None,
        }
    }
}

impl Camera {
    /// At `position`, looking at `target`, with a vertical field of view in degrees.
    pub fn perspective(position: [f64; 3], target: [f64; 3], fov_y_deg: f64) -> Self {
        Self { fov_y_deg: Some(fov_y_deg), ..Self::looking(Projection::Perspective, position, target) }
    }

    /// At `position`, looking at `target`, and seeing `half_height` metres above and below it.
    pub fn orthographic(position: [f64; 3], target: [f64; 3], half_height: f64) -> Self {
        Self { half_height: Some(half_height), ..Self::looking(Projection::Orthographic, position, target) }
    }

    fn looking(projection: Projection, position: [f64; 3], target: [f64; 3]) -> Self {
        Self {
            projection,
            position,
            target,
            up: world_up(),
            fov_y_deg: None,
            half_height: None,
            near: default_near(),
            far: default_far(),
            tonemap: Default::default(),
            exposure: 1.0,
            white_point: default_white_point(),
            sort: Default::default(),
            yz_alpha: 1.0,
            antialias: Default::default(),
            history_version: 0,
            bloom: None,
            jitter: [0.0; 2],
        }
    }
}

impl Light {
    /// White light that travels along `direction`.
    pub fn directional(direction: [f64; 3], lux: f64) -> Self {
        Self::Directional { color: white(), intensity: lux, direction, atmosphere: None, shadow: None }
    }

    /// A white point light with no range.
    pub fn point(position: [f64; 3], candela: f64) -> Self {
        Self::Point { color: white(), intensity: candela, position, range: None, decay: INVERSE_SQUARE, shadow: None }
    }

    /// A white spot with no range. It fades from the inner angle to the outer, in degrees from its axis.
    pub fn spot(
        position: [f64; 3],
        direction: [f64; 3],
        [inner_cone_deg, outer_cone_deg]: [f64; 2],
        candela: f64,
    ) -> Self {
        Self::Spot {
            color: white(),
            intensity: candela,
            position,
            direction,
            range: None,
            decay: INVERSE_SQUARE,
            inner_cone_deg,
            outer_cone_deg,
            shadow: None,
        }
    }

    /// White light that falls equally on every surface.
    pub fn ambient(lux: f64) -> Self {
        Self::Ambient { color: white(), intensity: lux }
    }

    /// A white rectangle that shines towards `u × v`, each of which is half an edge.
    pub fn rect(center: [f64; 3], u: [f64; 3], v: [f64; 3], nits: f64) -> Self {
        Self::Rect { color: white(), intensity: nits, center, u, v }
    }

    /// The same light, casting shadows. Only a directional light, a point or a spot can, and others are unchanged.
    #[must_use]
    pub fn with_shadow(mut self, map: Shadow) -> Self {
        if let Self::Directional { shadow, .. } | Self::Point { shadow, .. } | Self::Spot { shadow, .. } = &mut self {
            *shadow = Some(map);
        }
        self
    }

    /// The same light in this linear RGB.
    #[must_use]
    pub fn with_color(mut self, rgb: [f64; 3]) -> Self {
        *self.emission_mut().0 = rgb;
        self
    }

    /// The same light, fading out at `metres`. Only a point or a spot has a range, and others are unchanged.
    #[must_use]
    pub fn with_range(mut self, metres: f64) -> Self {
        match &mut self {
            Self::Directional { .. } | Self::Ambient { .. } | Self::Hemisphere { .. } | Self::Rect { .. } => {}
            Self::Point { range, .. } | Self::Spot { range, .. } => *range = super::light::finite_range(metres),
        }
        self
    }

    /// The same light, fading by this power of distance. Only a point or a spot fades so, and others are unchanged.
    #[must_use]
    pub fn with_decay(mut self, exponent: f64) -> Self {
        match &mut self {
            Self::Directional { .. } | Self::Ambient { .. } | Self::Hemisphere { .. } | Self::Rect { .. } => {}
            Self::Point { decay, .. } | Self::Spot { decay, .. } => *decay = exponent,
        }
        self
    }
}

impl Material {
    /// Shows this radiance whatever the lights.
    pub fn unlit(color: [f64; 3]) -> Self {
        Self::Unlit { color, texture: None, alpha: Alpha::default(), double_sided: false }
    }

    /// Perfectly diffuse, with this albedo.
    pub fn lambert(color: [f64; 3]) -> Self {
        Self::Lambert { color, texture: None, alpha: Alpha::default(), double_sided: false }
    }

    /// The metallic-roughness model. Every argument is from 0 to 1.
    pub fn standard(base_color: [f64; 3], metalness: f64, roughness: f64) -> Self {
        Self::Standard {
            base_color,
            metalness,
            roughness,
            texture: None,
            metalness_roughness_texture: None,
            alpha: Alpha::default(),
            double_sided: false,
            emissive: [0.0; 3],
            emissive_texture: None,
            normal_texture: None,
            normal_scale: 1.0,
            occlusion_texture: None,
            occlusion_strength: 1.0,
            layers: None,
        }
    }
}

impl Mesh {
    /// Flat triangles, of three positions each.
    pub fn new(positions: Vec<[f64; 3]>) -> Self {
        Self {
            positions,
            normals: None,
            indices: None,
            uvs: None,
            uvs1: None,
            submeshes: Vec::new(),
            colors: None,
            tangents: None,
            joints: None,
            weights: None,
            morph_targets: Vec::new(),
        }
    }
}

impl Object {
    /// A parallelogram that faces `u × v`, each of which is half an edge.
    pub fn quad(center: [f64; 3], u: [f64; 3], v: [f64; 3], material: Material) -> Self {
        Self { quad: Some(Quad { center, u, v }), ..Self::shapeless(material) }
    }

    /// A box along the axes, with these whole edges.
    pub fn cuboid(center: [f64; 3], size: [f64; 3], material: Material) -> Self {
        Self { cuboid: Some(Cuboid { center, size, rotation_deg: [0.0; 3] }), ..Self::shapeless(material) }
    }

    /// A smooth sphere of 32 segments and 16 rings.
    pub fn sphere(center: [f64; 3], radius: f64, material: Material) -> Self {
        let sphere = Sphere { center, radius, segments: shape::default_segments(), rings: shape::default_rings() };
        Self { sphere: Some(sphere), ..Self::shapeless(material) }
    }

    /// Flat triangles, of three positions each, that wind counter-clockwise seen from the front.
    pub fn mesh(positions: Vec<[f64; 3]>, material: Material) -> Self {
        Self { mesh: Some(Mesh::new(positions)), ..Self::shapeless(material) }
    }

    fn shapeless(material: Material) -> Self {
        Self {
            name: None,
            parent: None,
            visibility: Default::default(),
            layer: 0,
            cast_shadow: true,
            receive_shadow: true,
            pose: Default::default(),
            matrix: None,
            morph_weights: Vec::new(),
            skin: Vec::new(),
            copies: None,
            quad: None,
            cuboid: None,
            sphere: None,
            mesh: None,
            sprite: None,
            text: None,
            tilemap: None,
            particles: None,
            material: Some(material),
            overrides: Vec::new(),
        }
    }
}

impl Fog {
    /// Height fog: `density` per metre at y = 0, which falls by `height_falloff` per metre of height.
    pub fn height(color: [f64; 3], density: f64, height_falloff: f64) -> Self {
        Self { color, density, height_falloff, ..Self::default() }
    }

    /// Stock fog that thickens evenly from `near` metres to `far`.
    pub fn linear(color: [f64; 3], near: f64, far: f64) -> Self {
        Self { kind: FogKind::Linear, color, near: Some(near), far: Some(far), ..Self::default() }
    }

    /// Stock fog that eases in at `near` metres and out at `far`.
    pub fn smoothstep(color: [f64; 3], near: f64, far: f64) -> Self {
        Self { kind: FogKind::Smoothstep, ..Self::linear(color, near, far) }
    }

    /// Stock fog that lets exp(−density · d) through.
    pub fn exp(color: [f64; 3], density: f64) -> Self {
        Self { kind: FogKind::Exp, color, density, ..Self::default() }
    }

    /// Stock fog that lets exp(−(density · d)²) through.
    pub fn exp2(color: [f64; 3], density: f64) -> Self {
        Self { kind: FogKind::Exp2, ..Self::exp(color, density) }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn constructors_leave_every_other_field_as_a_file_does() {
        let tint = [0.1, 0.2, 0.3];
        let [x, y, z] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
        let mut scene = Scene::new(Camera::perspective(z, x, 40.0));
        scene.objects = vec![
            Object::quad(z, x, y, Material::unlit(tint)),
            Object::cuboid(x, tint, Material::lambert(tint)),
            Object::sphere(y, 2.0, Material::standard(tint, 0.25, 0.5)),
            Object::mesh(vec![x, y, z], Material::unlit(tint)),
        ];
        scene.lights = vec![
            Light::directional(x, 2.0).with_color(tint),
            Light::point(y, 3.0).with_range(0.0),
            Light::spot(y, z, [10.0, 20.0], 4.0).with_range(5.0),
        ];
        scene.fog = Some(Fog::height(tint, 0.5, 0.25));
        let file = json!({
            "camera": { "position": z, "target": x, "fovYDeg": 40 },
            "objects": [
                { "quad": { "center": z, "u": x, "v": y }, "material": { "type": "unlit", "color": tint } },
                { "box": { "center": x, "size": tint }, "material": { "type": "lambert", "color": tint } },
                {
                    "sphere": { "center": y, "radius": 2 },
                    "material": { "type": "standard", "baseColor": tint, "metalness": 0.25, "roughness": 0.5 },
                },
                { "mesh": { "positions": [x, y, z] }, "material": { "type": "unlit", "color": tint } },
            ],
            "lights": [
                { "type": "directional", "direction": x, "intensity": 2, "color": tint },
                { "type": "point", "position": y, "intensity": 3, "range": 0 },
                {
                    "type": "spot", "position": y, "direction": z, "intensity": 4,
                    "range": 5, "innerConeDeg": 10, "outerConeDeg": 20,
                },
            ],
            "fog": { "color": tint, "density": 0.5, "heightFalloff": 0.25 },
        });
        assert_eq!(scene, serde_json::from_value(file).unwrap());
        let camera = json!({ "type": "orthographic", "position": z, "target": x, "halfHeight": 2 });
        assert_eq!(Camera::orthographic(z, x, 2.0), serde_json::from_value(camera).unwrap());
    }
}
