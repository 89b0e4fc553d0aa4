//! Faults in how a mesh's normals, tangents and winding reach the shader.

use forge_case::case::{Case, Pipeline};
use forge_oracle::Fault;
use forge_oracle::scene::{Material, Object, Scene, Slip};
use serde_json::json;

use super::record::{draws, draws_lit};
use super::{Context, Model, Plant, Record, Step};

pub(super) fn records() -> Vec<Record> {
    let unnormalised = "
        var surface = original(fragment, painted, is_front);
        if !HAS_NORMAL_MAP { surface.normal *= length(fragment.normal); }
        return surface;";
    // The G-buffer would normalise it again.
    let unnormalised = Plant { pipeline: Pipeline::Urp, ..Plant::hook("mesh", "surface_at", unnormalised) };
    let translated = "
        var fragment = original(vertex, row);
        let moved = posed(vertex).normal * normal_matrix(row) + vec3f(row.model_x.w, row.model_y.w, row.model_z.w);
        fragment.normal = normalize(view.rotation * moved);
        return fragment;";
    let unskinned = "
        var vertex = original(rest, index, pose);
        if HAS_SKIN && !MORPHS_NORMALS { vertex.normal = rest.normal; }
        return vertex;";
    let first_set = "return original(fragment, fragment.uvs.xy, normal, is_front);";
    let inside_out = "
        var fragment = original(vertex, row);
        if IS_DOUBLE_SIDED && determinant(direction_matrix(row)) < 0.0 { fragment.normal = -fragment.normal; }
        return fragment;";
    let identity = "return mat3x3f(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0);";
    vec![
        Record::new("normal-unnormalised", "an interpolated normal is too short; normalise it in the fragment shader")
            .confined_to(is_smooth, Fault::NormalUnnormalised, unnormalised),
        slip(
            Record::new("normals-untransformed", "the object's matrix moves its positions, and not its normals"),
            (Slip::NormalsUnplaced, is_placed),
            Plant::hook("mesh", "normal_matrix", identity),
        ),
        slip(
            Record::new("normals-translated", "a normal is a direction, so its w is 0"),
            (Slip::NormalsTranslated, is_placed),
            Plant::hook("mesh", "fragment_of", translated),
        ),
        slip(
            Record::new("tangents-untransformed", "a tangent goes through the object's matrix, as an edge does"),
            (Slip::TangentsUnplaced, has_placed_tangents),
            Plant::hook("mesh", "direction_matrix", identity),
        ),
        slip(
            Record::new("normals-unskinned", "the joints move positions, and leave normals in the bind pose"),
            (Slip::NormalsUnskinned, |case| draws_lit(case, |object, _| !object.skin.is_empty())),
            Plant::hook("geometry/attributes", "deformed", unskinned),
        ),
        Record::new("mirror-winding-kept", "a matrix whose determinant is negative reverses which side is the front")
            .models(windings)
            .planted(Plant::hook("mesh", "fragment_of", inside_out).only(is_mirrored)),
        Record::new("morph-normals-whole", "a morph target holds what is added to a normal, and not the normal itself")
            .misreading(morphs_normals, add_whole_normals),
        Record::new("tangent-frame-uv-set", "a frame from derivatives follows the UVs that the normal map reads")
            .confined_to(
                maps_normals_by_second_set,
                Fault::FrameFromFirstUvSet,
                Plant::hook("mesh", "tangent_frame", first_set),
            ),
    ]
}

fn slip(record: Record, (slip, touches): (Slip, fn(&Case) -> bool), plant: Plant) -> Record {
    record
        .models(move |context| touches(context.case).then(|| Model::new(Step::Prepared(slip))))
        .planted(plant.only(touches))
}

fn windings(context: &Context) -> Vec<Model> {
    let model = |(is_culling_right, faces)| {
        Model::new(Step::Prepared(Slip::WindingUnmirrored { is_culling_right })).form(json!({ "faces": faces }))
    };
    [(false, "all"), (true, "double-sided")].into_iter().filter(|_| is_mirrored(context.case)).map(model).collect()
}

fn is_smooth(case: &Case) -> bool {
    draws_lit(case, |object, _| {
        object.sphere.is_some() || object.mesh.as_ref().is_some_and(|mesh| mesh.normals.is_some())
    })
}

fn has_placement(object: &Object) -> bool {
    object.pose != Default::default() || object.matrix.is_some() || object.copies.is_some()
}

fn is_placed(case: &Case) -> bool {
    draws_lit(case, |object, _| has_placement(object))
}

fn has_placed_tangents(case: &Case) -> bool {
    draws_lit(case, |object, _| has_placement(object) && object.mesh.as_ref().is_some_and(|own| own.tangents.is_some()))
}

fn is_mirrored(case: &Case) -> bool {
    case.traits().contains("mirrored-objects")
}

fn maps_normals_by_second_set(case: &Case) -> bool {
    draws_lit(
        case,
        |_, material| matches!(material, Material::Standard { normal_texture: Some(map), .. } if map.uv_set == 1),
    )
}

fn morphs_normals(case: &Case) -> bool {
    draws(case, |object, _| object.mesh.iter().flat_map(|mesh| &mesh.morph_targets).any(|own| own.normals.is_some()))
}

fn add_whole_normals(scene: &mut Scene) {
    let unit = |vector: [f64; 3]| vector.map(|axis| axis / vector.iter().map(|axis| axis * axis).sum::<f64>().sqrt());
    for mesh in scene.objects.iter_mut().filter_map(|object| object.mesh.as_mut()) {
        for offsets in mesh.morph_targets.iter_mut().filter_map(|target| target.normals.as_mut()) {
            for (offset, base) in offsets.iter_mut().zip(mesh.normals.iter().flatten().copied().map(unit)) {
                *offset = unit([0, 1, 2].map(|axis| base[axis] + offset[axis]));
            }
        }
    }
}
