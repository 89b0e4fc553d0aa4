//! Checks shapes, and which materials they may have.

use std::collections::HashMap;

use glam::DVec3;

use super::vertices::{self, is_bounded};
use super::{Checked, Fields, MAX_MAGNITUDE, MIN_DIRECTION, MIN_SIZE, SceneError, materials};
use crate::scene::placing::from_rows;
use crate::scene::{Copies, Material, Mesh, Object, ParticlePath, Particles, Pose, Scene};

const MAX_DEPTH: usize = 64;
const MAX_SUBMESHES: usize = 64;
const MAX_SHEET_SIDE: u32 = 1024;

pub(super) fn check_hierarchy(objects: &[Object]) -> Checked {
    let (fields, mut named) = (|index: usize| Fields(format!("objects[{index}]")), HashMap::new());
    for (index, (object, name)) in
        objects.iter().enumerate().filter_map(|(index, object)| Some((index, (object, object.name.as_ref()?))))
    {
        fields(index).require(
            named.insert(name, object).is_none(),
            "name",
            name,
            "a name that no other object has",
            "rename one",
        )?;
    }
    for (index, (object, parent)) in
        objects.iter().enumerate().filter_map(|(index, object)| Some((index, (object, object.parent.as_ref()?))))
    {
        fields(index).require(
            named.contains_key(parent),
            "parent",
            parent,
            "the name of an object",
            "give the parent that name",
        )?;
        let mut ancestry = std::iter::successors(Some(object), |child| named.get(child.parent.as_ref()?).copied());
        let allowed = format!("within {MAX_DEPTH} steps of an object with no parent");
        fields(index).require(ancestry.nth(MAX_DEPTH + 1).is_none(), "parent", parent, &allowed, "look for a cycle")?;
    }
    Ok(())
}

/// Returns the object's triangle count, without building its triangles.
pub(super) fn check(scene: &Scene, object: &Object, path: &str) -> Result<u64, SceneError> {
    let Object { quad, cuboid, sphere, mesh, sprite, text, tilemap, particles, .. } = object;
    let shapes = [
        quad.is_some(),
        cuboid.is_some(),
        sphere.is_some(),
        mesh.is_some(),
        sprite.is_some(),
        text.is_some(),
        tilemap.is_some(),
        particles.is_some(),
    ];
    let (count, fields) = (shapes.into_iter().filter(|&present| present).count(), Fields(path.into()));
    let (found, hint) = (format_args!("an object with {count} shapes"), "give each shape an object of its own");
    fields.require(
        count == 1,
        "",
        &found,
        "exactly one of quad, box, sphere, mesh, sprite, text, tilemap and particles",
        hint,
    )?;
    check_materials(scene, object, &fields)?;
    let copies = check_placing(object, &fields)?;
    let triangles = match (mesh, particles) {
        (Some(mesh), _) => check_whole_mesh(mesh, &fields.at("mesh")),
        (_, Some(particles)) => check_particles(particles, &fields.at("particles")),
        _ => Ok(check_solid(object, path)? + check_flat(object, &fields)?),
    };
    let triangles = triangles?;
    vertices::check_deformation(object, &fields)?;
    Ok(triangles.max(1).saturating_mul(copies))
}

/// Returns how many times it is drawn.
fn check_placing(object: &Object, fields: &Fields) -> Result<u64, SceneError> {
    fields.point("pose.translation", object.pose.translation)?;
    fields.point("pose.rotationDeg", object.pose.rotation_deg)?;
    let may_be_posed = object.particles.is_none() || object.pose == Pose::default();
    fields.require(may_be_posed, "pose", &format_args!("given"), "left out of particles", "move their points")?;
    let scale = object.pose.scale;
    fields.require(
        scale.iter().all(|factor| (MIN_SIZE..=MAX_MAGNITUDE).contains(&factor.abs())),
        "pose.scale",
        &scale,
        "three numbers of either sign, from 0.000001 to 1000000 in size",
        "to draw nothing, make the object hidden",
    )?;
    if let Some(rows) = &object.matrix {
        let given = format_args!("given");
        fields.require(object.particles.is_none(), "matrix", &given, "left out of particles", "move their points")?;
        fields.matrix("matrix", rows)?;
        let has_inverse = from_rows(rows).matrix3.determinant().is_normal();
        let hint = "a flattened shape has no normals; to draw nothing, make the object hidden";
        fields.require(has_inverse, "matrix", rows, "one that has an inverse", hint)?;
    }
    let Some(Copies { count, step, .. }) = object.copies else { return Ok(1) };
    let is_solid = object.quad.is_some() || object.cuboid.is_some() || object.sphere.is_some() || object.mesh.is_some();
    fields.require(
        is_solid,
        "copies",
        &format_args!("given"),
        "left out of all but a quad, box, sphere or mesh",
        "list each as an object",
    )?;
    fields.require(
        !count.contains(&0),
        "copies.count",
        &count,
        "three whole numbers >= 1",
        "use 1 along an axis that does not repeat",
    )?;
    fields.point("copies.step", step)?;
    let (span, allowed) = (
        DVec3::from(step).abs() * DVec3::from(count.map(|along| f64::from(along - 1))),
        "such that the grid spans at most 1000000",
    );
    fields.require(span.max_element() <= MAX_MAGNITUDE, "copies.step", &step, allowed, "lengths are metres")?;
    Ok(count.into_iter().map(u64::from).fold(1, u64::saturating_mul))
}

fn check_materials(scene: &Scene, object: &Object, fields: &Fields) -> Checked {
    let submeshes = object.mesh.as_ref().map_or(&[][..], |mesh| &mesh.submeshes);
    match &object.material {
        None => fields.require(
            !submeshes.is_empty(),
            "material",
            &format_args!("missing"),
            "given",
            "such as {\"type\": \"lambert\"}",
        )?,
        Some(_) => fields.require(
            submeshes.is_empty(),
            "material",
            &format_args!("given"),
            "left out of a mesh with submeshes",
            "use overrides",
        )?,
    }
    let (found, allowed) =
        (object.overrides.len(), format!("at most one for each of the {} submeshes", submeshes.len()));
    fields.require(
        found <= submeshes.len(),
        "overrides",
        &format_args!("a list of {found}"),
        &allowed,
        "remove the rest",
    )?;

    let mesh = object.mesh.as_ref().or(object.particles.as_ref().and_then(|particles| particles.mesh.as_ref()));
    let has_set = mesh.map_or([true, false], |mesh| [mesh.uvs.is_some(), mesh.uvs1.is_some()]);
    let overrides =
        object.overrides.iter().enumerate().map(|(slot, material)| (format!("overrides[{slot}]"), material));
    let defaults = submeshes
        .iter()
        .enumerate()
        .map(|(slot, submesh)| (format!("mesh.submeshes[{slot}].material"), &submesh.material));
    for (name, material) in [("material".into(), &object.material)].into_iter().chain(overrides).chain(defaults) {
        let Some(material) = material else { continue };
        let resolved = materials::check(scene, material, &scene.materials, &fields.at(&name))?;
        if let Some(set) = resolved.uv_sets().find(|&set| !has_set[set]) {
            let hint = "a mesh has the sets that its uvs and uvs1 give, and other shapes have set 0";
            fields.require(
                false,
                &name,
                &format_args!("one that reads UV set {set}"),
                "one whose UV sets the shape has",
                hint,
            )?;
        }
        let suits_particles = matches!(resolved, Material::Unlit { .. })
            && resolved.alpha().is_blended()
            && resolved.uv_sets().all(|set| set == 0);
        let (allowed, hint) = (
            "unlit and blended, on UV set 0",
            "particles need {\"type\": \"unlit\", \"alpha\": {\"mode\": \"blend\"}}, or additive",
        );
        fields.require(
            object.particles.is_none() || suits_particles,
            &name,
            &format_args!("not for particles"),
            allowed,
            hint,
        )?;
        fields.require(
            object.particles.is_none() || !resolved.is_double_sided(),
            &name,
            &format_args!("double-sided"),
            "one-sided, for particles",
            "strips show both sides already",
        )?;
        let has_glyphs = object.text.is_none() || resolved.textures()[0].is_some();
        fields.require(
            has_glyphs,
            &name,
            &format_args!("untextured"),
            "one with a texture",
            "text takes its glyphs from it",
        )?;
    }
    Ok(())
}

fn check_solid(object: &Object, path: &str) -> Result<u64, SceneError> {
    if let Some(quad) = &object.quad {
        let fields = Fields(format!("{path}.quad"));
        fields.point("center", quad.center)?;
        fields.direction("u", quad.u)?;
        fields.direction("v", quad.v)?;
        let sine = DVec3::from(quad.u).normalize().cross(DVec3::from(quad.v).normalize()).length();
        let hint = "u and v are half of two edges that meet";
        fields.require(sine >= 1e-6, "v", &quad.v, "a direction that is not parallel to u", hint)?;
        return Ok(2);
    }
    if let Some(cuboid) = &object.cuboid {
        let fields = Fields(format!("{path}.box"));
        fields.point("center", cuboid.center)?;
        fields.point("rotationDeg", cuboid.rotation_deg)?;
        for (axis, &length) in cuboid.size.iter().enumerate() {
            fields.within(&format!("size[{axis}]"), length, MIN_SIZE, MAX_MAGNITUDE, "for a flat shape, use a quad")?;
        }
        return Ok(12);
    }
    if let Some(sphere) = &object.sphere {
        let fields = Fields(format!("{path}.sphere"));
        fields.point("center", sphere.center)?;
        fields.within("radius", sphere.radius, MIN_SIZE, MAX_MAGNITUDE, "lengths are metres")?;
        fields.require(sphere.segments >= 3, "segments", &sphere.segments, "at least 3", "the default is 32")?;
        fields.require(sphere.rings >= 2, "rings", &sphere.rings, "at least 2", "the default is 16")?;
        return Ok((u64::from(sphere.segments) * u64::from(sphere.rings - 1)).saturating_mul(2));
    }
    Ok(0)
}

fn check_flat(object: &Object, fields: &Fields) -> Result<u64, SceneError> {
    let placed = |name: &str, position, sheet: [u32; 2]| {
        let (fields, allowed) = (fields.at(name), format!("two numbers from 1 to {MAX_SHEET_SIDE}"));
        fields.point("position", position)?;
        let fits = sheet.iter().all(|side| (1..=MAX_SHEET_SIDE).contains(side));
        fields.require(fits, "sheet", &sheet, &allowed, "it is the cells across and down the texture")?;
        Ok((fields, sheet[0] * sheet[1], format!("a cell from 0 to {}", sheet[0] * sheet[1] - 1)))
    };
    let counted = "cells are counted from 0";
    if let Some(sprite) = &object.sprite {
        let (fields, cells, a_cell) = placed("sprite", sprite.position, sprite.sheet)?;
        fields.pair("size", sprite.size, MIN_SIZE)?;
        fields.pair("pivot", sprite.pivot, -MAX_MAGNITUDE)?;
        fields.require(sprite.first_frame < cells, "firstFrame", &sprite.first_frame, &a_cell, counted)?;
        fields.within("framesPerSecond", sprite.frames_per_second, 0.0, MAX_MAGNITUDE, "0 holds it still")?;
        fields.within("seconds", sprite.seconds, 0.0, MAX_MAGNITUDE, "0 shows the first frame")?;
        return Ok(2);
    }
    if let Some(text) = &object.text {
        let (fields, cells, _) = placed("text", text.position, text.sheet)?;
        fields.within("lineHeight", text.line_height, MIN_SIZE, MAX_MAGNITUDE, "lengths are metres")?;
        let count = text.characters.chars().count();
        let allowed = format!("at most {} different characters", cells.min(MAX_SHEET_SIDE));
        let is_sound = count <= cells.min(MAX_SHEET_SIDE) as usize
            && text.characters.chars().zip(0..).all(|(character, cell)| text.cell_of(character) == Some(cell));
        fields.require(
            is_sound,
            "characters",
            &format_args!("{count} characters"),
            &allowed,
            "give one for each cell",
        )?;
        if let Some(stray) = text
            .string
            .lines()
            .flat_map(str::chars)
            .find(|&character| character != ' ' && text.cell_of(character).is_none())
        {
            fields.require(
                false,
                "string",
                &format_args!("text with {stray:?}"),
                "made of the characters",
                "add its glyph",
            )?;
        }
        return Ok(2 * text.string.chars().count() as u64);
    }
    let Some(tilemap) = &object.tilemap else { return Ok(0) };
    let (fields, cells, a_cell) = placed("tilemap", tilemap.position, tilemap.sheet)?;
    fields.pair("tileSize", tilemap.tile_size, MIN_SIZE)?;
    for (y, row) in tilemap.tiles.iter().enumerate() {
        let (found, allowed) = (format_args!("a list of {}", row.len()), "as long as the first, and not empty");
        fields.require(
            !row.is_empty() && row.len() == tilemap.tiles[0].len(),
            &format!("tiles[{y}]"),
            &found,
            allowed,
            "use null for a gap",
        )?;
        if let Some((x, cell)) =
            row.iter().enumerate().find_map(|(x, cell)| Some((x, cell.filter(|&cell| cell >= cells)?)))
        {
            fields.require(false, &format!("tiles[{y}][{x}]"), &cell, &a_cell, counted)?;
        }
    }
    Ok(2 * tilemap.tiles.iter().map(Vec::len).sum::<usize>() as u64)
}

fn check_particles(
    Particles { path, points, mesh, facing, motion }: &Particles,
    fields: &Fields,
) -> Result<u64, SceneError> {
    if let Some(motion) = motion {
        let may_move = matches!(path, ParticlePath::Billboard | ParticlePath::Mesh) && !points.is_empty();
        let allowed = "left out, but for one or more billboards or meshes";
        fields.require(may_move, "motion", &format_args!("given"), allowed, "a strip cannot be simulated")?;
        fields.within("motion.seconds", motion.seconds, 0.0, MAX_MAGNITUDE, "time starts at 0")?;
        fields.point("motion.acceleration", motion.acceleration)?;
    }
    for (index, particle) in points.iter().enumerate() {
        let fields = fields.at(format_args!("points[{index}]"));
        fields.point("position", particle.position)?;
        fields.within("size", particle.size, MIN_SIZE, MAX_MAGNITUDE, "lengths are metres")?;
        fields.color("color", particle.color, MAX_MAGNITUDE)?;
        fields.within("opacity", particle.opacity, 0.0, 1.0, "1 changes nothing")?;
        fields.point("velocity", particle.velocity)?;
        fields.within("born", particle.born, -MAX_MAGNITUDE, MAX_MAGNITUDE, "it is in seconds")?;
        fields.within("lifetime", particle.lifetime.unwrap_or(0.0), 0.0, MAX_MAGNITUDE, "leave it out for ever")?;
        for (name, is_given) in [
            ("velocity", particle.velocity != [0.0; 3]),
            ("born", particle.born != 0.0),
            ("lifetime", particle.lifetime.is_some()),
        ] {
            let hint = "add \"motion\": {\"seconds\": 1} beside the points";
            fields.require(
                motion.is_some() || !is_given,
                name,
                &format_args!("given"),
                "left out with no motion",
                hint,
            )?;
        }
        if let Some(moved) = motion.and_then(|motion| particle.moved(motion)) {
            fields.point("position after its motion", moved.position)?;
        }
    }
    let (holds, allowed) = match path {
        ParticlePath::Billboard | ParticlePath::Mesh => (true, ""),
        ParticlePath::Ribbon | ParticlePath::Trail => (points.len() >= 2, "a list of 2 or more"),
        ParticlePath::Beam => (points.len().is_multiple_of(2), "a list of an even length"),
    };
    fields.require(holds, "points", &format_args!("a list of {}", points.len()), allowed, "a strip has two ends")?;
    for (name, is_given, user) in
        [("mesh", mesh.is_some(), ParticlePath::Mesh), ("facing", facing.is_some(), ParticlePath::Ribbon)]
    {
        let (found, allowed) =
            if is_given { ("given", "left out for this path") } else { ("missing", "given for this path") };
        fields.require(
            is_given == (*path == user),
            name,
            &format_args!("{found}"),
            allowed,
            "the path mesh has a mesh, and ribbon a facing",
        )?;
    }
    facing.map_or(Ok(()), |facing| fields.direction("facing", facing))?;
    let each = mesh.as_ref().map_or(Ok(4), |mesh| {
        fields.require(
            mesh.submeshes.is_empty(),
            "mesh.submeshes",
            &format_args!("given"),
            "left out",
            "particles have one material",
        )?;
        fields.require(
            mesh.colors.is_none() && mesh.tangents.is_none() && mesh.joints.is_none() && mesh.morph_targets.is_empty(),
            "mesh",
            &format_args!("one with colors, tangents, joints or morphTargets"),
            "one with none of those",
            "particles are rigid, and each has a colour of its own",
        )?;
        check_whole_mesh(mesh, &fields.at("mesh"))
    })?;
    Ok(each * points.len() as u64)
}

fn check_whole_mesh(mesh: &Mesh, fields: &Fields) -> Result<u64, SceneError> {
    let triangles = check_mesh(mesh, fields)?;
    for (name, uvs) in [("uvs", &mesh.uvs), ("uvs1", &mesh.uvs1)] {
        let check = |name: &str, uv| fields.pair(name, uv, -MAX_MAGNITUDE);
        fields.per_vertex(name, (uvs.as_deref(), mesh.positions.len()), "write each as [u, v]", is_bounded, check)?;
    }
    vertices::check_attributes(mesh, fields)?;
    let (runs, held) =
        (mesh.submeshes.len(), mesh.submeshes.iter().map(|submesh| u64::from(submesh.triangles)).sum::<u64>());
    let (found, allowed) = (
        format_args!("{runs} runs of {held} triangles"),
        format!("at most {MAX_SUBMESHES} runs that hold all {triangles}"),
    );
    fields.require(
        runs == 0 || runs <= MAX_SUBMESHES && held == triangles,
        "submeshes",
        &found,
        &allowed,
        "each triangle is in one run",
    )?;
    Ok(triangles)
}

fn check_mesh(mesh: &Mesh, fields: &Fields) -> Result<u64, SceneError> {
    let vertices = mesh.positions.len();
    let found = format_args!("a list of {vertices}");
    fields.require(vertices >= 3, "positions", &found, "at least 3 points", "write each as [x, y, z]")?;
    if let Some(at) = mesh.positions.iter().position(|&position| !is_bounded(position)) {
        fields.point(&format!("positions[{at}]"), mesh.positions[at])?;
    }
    fields.per_vertex(
        "normals",
        (mesh.normals.as_deref(), vertices),
        "leave normals out for flat triangles",
        |normal| is_bounded(normal) && DVec3::from(normal).length() >= MIN_DIRECTION,
        |name, normal| fields.direction(name, normal),
    )?;
    let Some(indices) = &mesh.indices else {
        let hint = "add indices, or list three positions for each triangle";
        fields.require(vertices.is_multiple_of(3), "positions", &found, "a multiple of 3 points", hint)?;
        return Ok(vertices as u64 / 3);
    };
    fields.require(!indices.is_empty(), "indices", indices, "at least one triangle", "write each as [a, b, c]")?;
    if let Some(at) = indices.iter().position(|corners| corners.iter().any(|&corner| corner as usize >= vertices)) {
        let allowed = format!("three numbers from 0 to {}", vertices - 1);
        fields.require(false, &format!("indices[{at}]"), &indices[at], &allowed, "positions are counted from 0")?;
    }
    Ok(indices.len() as u64)
}
