// The layers at one fragment. The textures' channels and factors are those of glTF's extensions.
#import layers/parameters
#import layers/stack
#import layers/variant
#import mesh

struct LayerInputs {
    specular: f32,
    specular_color: vec3f,
    clearcoat: f32,
    clearcoat_roughness: f32,
    clearcoat_tangent_normal: vec3f,
    sheen_color: vec3f,
    sheen_roughness: f32,
    anisotropy: f32,
    // In tangent space, of unit length or none.
    anisotropy_direction: vec2f,
    iridescence: f32,
    // Nanometres.
    iridescence_thickness: f32,
}

fn anisotropy_direction(texel: vec4f) -> vec2f {
    let turn = layer_parameters.anisotropy_turn;
    if !HAS_ANISOTROPY_MAP {
        return turn;
    }
    let drawn = unit_or_zero(vec3f(texel.rg * 2.0 - 1.0, 0.0));
    return turn * drawn.x + vec2f(-turn.y, turn.x) * drawn.y;
}

fn layer_inputs(texels: LayerTexels) -> LayerInputs {
    let bump = texels.clearcoat_normal.rgb * 2.0 - 1.0;
    let thickness = layer_parameters.iridescence_thickness;
    var inputs: LayerInputs;
    inputs.specular = layer_parameters.specular * texels.specular.a;
    inputs.specular_color = layer_parameters.specular_color * texels.specular_color.rgb;
    inputs.clearcoat = layer_parameters.clearcoat * texels.clearcoat.r;
    inputs.clearcoat_roughness = layer_parameters.clearcoat_roughness * texels.clearcoat_roughness.g;
    inputs.clearcoat_tangent_normal = vec3f(bump.xy * layer_parameters.clearcoat_normal_scale, bump.z);
    inputs.sheen_color = layer_parameters.sheen_color * texels.sheen_color.rgb;
    inputs.sheen_roughness = layer_parameters.sheen_roughness * texels.sheen_roughness.a;
    inputs.anisotropy = layer_parameters.anisotropy * texels.anisotropy.b;
    inputs.anisotropy_direction = anisotropy_direction(texels.anisotropy);
    inputs.iridescence = layer_parameters.iridescence * texels.iridescence.r;
    inputs.iridescence_thickness = mix(thickness.x, thickness.y, texels.iridescence_thickness.g);
    return inputs;
}

// With no map of its own, the coat is smooth over the base's bumps.
fn smooth_coat_normal(surface: Surface) -> vec3f {
    return surface.unmapped_normal;
}

fn with_layers(base: Reflector, fragment: Fragment, is_front: bool) -> Reflector {
    let surface = base.surface;
    let side = side_of(is_front);
    let front_normal = normalize(fragment.normal);
    let place = MaterialPoint(fragment.position, surface.unmapped_normal, fragment.uvs);
    let inputs = layer_inputs(layer_texels(place));

    var point = base;
    point.layers.dielectric_f0 = dielectric_f0(layer_parameters.ior, inputs.specular_color, inputs.specular);
    point.lobe.f0 = mix(point.layers.dielectric_f0, surface.inputs.color, surface.inputs.metalness);
    point.lobe.f90 = grazing_reflectance(inputs.specular, surface.inputs.metalness);
    if HAS_CLEARCOAT {
        var normal = smooth_coat_normal(surface);
        if HAS_CLEARCOAT_NORMAL_MAP {
            let frame = tangent_frame(fragment, layer_uv(CLEARCOAT_NORMAL_SLOT, place), front_normal, is_front);
            normal = mapped_normal(frame, front_normal, inputs.clearcoat_tangent_normal) * side;
        }
        let roughness = roughened(inputs.clearcoat_roughness, front_normal);
        point.layers.coat = Coat(inputs.clearcoat, roughness, normal, saturate(dot(normal, base.toward_eye)));
    }
    if HAS_SHEEN {
        point.layers.sheen = sheen_of(inputs.sheen_color, inputs.sheen_roughness, base.lobe.n_dot_v);
    }
    if HAS_ANISOTROPY {
        var frame = tangent_frame(fragment, uv_of_set(TANGENT_UV_SET, place), front_normal, is_front);
        if HAS_TANGENTS {
            // The bitangent is square to the mapped normal, as in three.js's WebGPURenderer.
            let hand = sign(dot(cross(front_normal, frame.tangent), frame.bitangent));
            frame.bitangent = unit_or_zero(cross(surface.normal * side, frame.tangent)) * hand;
        }
        point.layers.grain = grain_of(frame, inputs.anisotropy_direction * side, inputs.anisotropy);
    }
    if HAS_IRIDESCENCE {
        let film = film_of(layer_parameters.iridescence_ior, inputs.iridescence_thickness, base.lobe.n_dot_v);
        point.layers.iridescence = inputs.iridescence;
        point.layers.film_on_dielectric = film_reflectance(film, point.layers.dielectric_f0);
        point.layers.film_on_metal = film_reflectance(film, surface.inputs.color);
    }
    return point;
}
