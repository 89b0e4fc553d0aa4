//! A glTF primitive as a mesh in its node's space.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use forge_oracle::scene::{Mesh, MorphTarget};
use glam::DVec3;

use super::compression::DracoMesh;
use super::data::Data;
use super::format::{Attributes, Draco, Primitive, Root, extension, item};

const TRIANGLES: u32 = 4;
const TRIANGLE_STRIP: u32 = 5;
const TRIANGLE_FAN: u32 = 6;

/// What a primitive's node and material use of it. The rest is not read.
pub(super) struct Usage<'a> {
    /// The primitive's UV sets that become sets 0 and 1.
    pub uv_sets: &'a [u32],
    pub has_colors: bool,
    pub has_tangents: bool,
    pub is_skinned: bool,
    /// The morph targets whose weight is not 0.
    pub targets: &'a [usize],
}

impl Primitive {
    pub fn is_triangles(&self) -> bool {
        matches!(self.mode, None | Some(TRIANGLES | TRIANGLE_STRIP | TRIANGLE_FAN))
    }

    /// As its accessors state it, so that nothing need be read.
    pub fn triangle_count(&self, root: &Root) -> u64 {
        let accessor = self.indices.or(self.attributes.get("POSITION").copied());
        let corners = accessor.and_then(|index| root.accessors.get(index)).map_or(0, |accessor| accessor.count as u64);
        match self.mode.unwrap_or(TRIANGLES) {
            TRIANGLES => corners / 3,
            TRIANGLE_STRIP | TRIANGLE_FAN => corners.saturating_sub(2),
            _ => 0,
        }
    }
}

struct Reader<'a> {
    data: &'a Data<'a>,
    attributes: &'a Attributes,
    draco: Option<(Draco, DracoMesh)>,
}

impl Reader<'_> {
    /// An attribute's numbers, and how many each vertex has.
    fn numbers(&self, name: &str) -> Result<Option<(Vec<f64>, usize)>> {
        let Some(&index) = self.attributes.get(name) else { return Ok(None) };
        let accessor = item(&self.data.root.accessors, index, "accessor")?;
        let width = accessor.width()?;
        let compressed = self.draco.as_ref().and_then(|(draco, mesh)| Some((*draco.attributes.get(name)?, mesh)));
        let Some((id, mesh)) = compressed else { return Ok(Some((self.data.numbers(index)?, width))) };
        let mut numbers = mesh.attribute(id, width)?;
        accessor.normalize(&mut numbers)?;
        Ok(Some((numbers, width)))
    }

    fn get<const WIDTH: usize>(&self, name: &str) -> Result<Option<Vec<[f64; WIDTH]>>> {
        let Some((numbers, width)) = self.numbers(name)? else { return Ok(None) };
        ensure!(width == WIDTH, "its {name} has {width} components, and must have {WIDTH}");
        Ok(Some(numbers.as_chunks().0.to_vec()))
    }

    fn colors(&self) -> Result<Option<Vec<[f64; 4]>>> {
        let Some((numbers, width)) = self.numbers("COLOR_0")? else { return Ok(None) };
        ensure!(matches!(width, 3 | 4), "its COLOR_0 has {width} components, and must have 3 or 4");
        Ok(Some(
            numbers.chunks(width).map(|color| [color[0], color[1], color[2], *color.get(3).unwrap_or(&1.0)]).collect(),
        ))
    }
}

/// None if it has no position or no triangle, and so draws nothing.
pub(super) fn read(
    primitive: &Primitive,
    usage: &Usage,
    data: &Data,
    notes: &mut BTreeSet<String>,
) -> Result<Option<Mesh>> {
    let draco = extension::<Draco>(&primitive.extensions, "KHR_draco_mesh_compression")?;
    let draco =
        draco.map(|draco| DracoMesh::decode(data.view(draco.buffer_view)?).map(|mesh| (draco, mesh))).transpose()?;
    let reader = Reader { data, attributes: &primitive.attributes, draco };
    let Some(positions) = reader.get("POSITION")? else { return Ok(None) };
    let count = positions.len();

    let mut mesh = Mesh::new(positions);
    let triangles = triangles(primitive, &reader, count)?;
    if triangles.is_empty() {
        return Ok(None);
    }
    mesh.indices = Some(triangles);
    mesh.normals = reader.get("NORMAL")?;
    // The specification has tangents ignored where there are no normals.
    if usage.has_tangents && mesh.normals.is_some() {
        mesh.tangents = reader.get("TANGENT")?;
    }
    if usage.has_colors {
        mesh.colors = reader.colors()?;
    }
    for (own, set) in [&mut mesh.uvs, &mut mesh.uvs1].into_iter().zip(usage.uv_sets) {
        // A GPU reads an attribute that is not there as zeros.
        *own = Some(reader.get(&format!("TEXCOORD_{set}"))?.unwrap_or_else(|| vec![[0.0; 2]; count]));
    }
    if usage.is_skinned {
        read_influences(&mut mesh, &reader, notes)?;
    }
    for &index in usage.targets {
        let displacements = Reader { data, attributes: &primitive.targets[index], draco: None };
        let mut target = MorphTarget::default();
        target.positions = displacements.get("POSITION")?;
        target.normals = displacements.get("NORMAL")?.zip(mesh.normals.as_deref()).map(for_unit_normals);
        target.tangents = displacements.get("TANGENT")?.filter(|_| mesh.tangents.is_some());
        mesh.morph_targets.push(target);
    }
    Ok(Some(mesh))
}

/// glTF adds offsets to a normal as it is stored, which when quantised is not quite of length 1. A case adds them to the unit normal.
fn for_unit_normals((mut offsets, normals): (Vec<[f64; 3]>, &[[f64; 3]])) -> Vec<[f64; 3]> {
    for (offset, &normal) in offsets.iter_mut().zip(normals) {
        *offset = (DVec3::from(*offset) / DVec3::from(normal).length().max(f64::MIN_POSITIVE)).into();
    }
    offsets
}

fn triangles(primitive: &Primitive, reader: &Reader, vertex_count: usize) -> Result<Vec<[u32; 3]>> {
    if let Some((_, mesh)) = &reader.draco {
        return Ok(mesh.corners().as_chunks().0.to_vec());
    }
    let corners: Vec<u32> = match primitive.indices {
        Some(indices) => reader.data.elements::<1>(indices)?.into_iter().map(|[corner]| corner as u32).collect(),
        None => (0..vertex_count as u32).collect(),
    };
    ensure!(corners.iter().all(|&corner| (corner as usize) < vertex_count), "its indices name a vertex that it lacks");
    let runs = corners.windows(3);
    Ok(match primitive.mode {
        Some(TRIANGLE_STRIP) => runs.enumerate().map(|(at, run)| [run[0], run[1 + at % 2], run[2 - at % 2]]).collect(),
        Some(TRIANGLE_FAN) => runs.map(|run| [corners[0], run[1], run[2]]).collect(),
        _ => corners.as_chunks().0.to_vec(),
    })
}

/// Weights should sum to 1, and quantised ones only nearly do. Loaders scale them so that they do.
fn read_influences(mesh: &mut Mesh, reader: &Reader, notes: &mut BTreeSet<String>) -> Result<()> {
    // Two steps of 8 bits, which rounding four weights may lose.
    const QUANTISED: f64 = 2.0 / 255.0;
    let (Some(joints), Some(mut weights)) = (reader.get::<4>("JOINTS_0")?, reader.get::<4>("WEIGHTS_0")?) else {
        return Ok(());
    };
    for own in &mut weights {
        let sum: f64 = own.iter().sum();
        if (sum - 1.0).abs() > QUANTISED {
            notes.insert(
                "some skin weights do not sum to 1, as glTF requires; they are scaled to, which not every loader does"
                    .into(),
            );
        }
        *own = if sum > 0.0 { own.map(|weight| weight / sum) } else { [1.0, 0.0, 0.0, 0.0] };
    }
    let used = |(joints, weights): (&[f64; 4], &[f64; 4])| {
        [0, 1, 2, 3].map(|at| if weights[at] == 0.0 { 0 } else { joints[at] as u32 })
    };
    mesh.joints = Some(joints.iter().zip(&weights).map(used).collect());
    mesh.weights = Some(weights);
    Ok(())
}
