use serde_json::{Value, json};

use super::*;

type Files = HashMap<String, Vec<u8>>;

/// 200 triangles, whose coordinates no f32 holds.
fn strip() -> Value {
    let positions = (0..600).map(|at| json!([f64::from(at) / 7.0, f64::from(at % 3) / 3.0, 0]));
    json!({ "positions": Value::from_iter(positions), "uvs1": vec![[0.1, 0.2]; 600] })
}

fn case(rows: &[&str]) -> Case {
    let object = json!({ "mesh": strip(), "material": { "type": "unlit" } });
    let case = json!({
        "schemaVersion": 1,
        "caseId": "strips",
        "scene": {
            "camera": { "position": [0, 0, 4], "fovYDeg": 40 },
            "objects": [object, object],
            "textures": [{ "name": "paint", "rows": rows }],
        },
        "phases": [{ "name": "more", "steps": [{ "type": "spawn", "name": "third", "object": object }] }],
    });
    document::from_value(case).unwrap()
}

fn packed(mut case: Case) -> (Case, Files) {
    let mut files = Files::new();
    let store = |path, contents: &[u8]| {
        files.insert(path, contents.to_vec());
        Ok(())
    };
    pack([&mut case], "blobs", store).unwrap();
    (case, files)
}

fn unpacked(mut case: Case, files: &Files) -> Result<Case> {
    unpack([&mut case], |path| Ok(files[path].clone())).map(|()| case)
}

/// Puts `contents`, under its own hash, in place of the case's blob at `index`.
fn substitute(case: &mut Case, files: &mut Files, index: usize, contents: Vec<u8>) {
    let blob = &mut case.blobs.as_mut().unwrap().files[index];
    blob.file.replace_range(..64, &sha256(&contents));
    files.insert(format!("blobs/{}", blob.file), contents);
}

fn black_png(width: u32, height: u32) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    image::RgbaImage::new(width, height).write_to(&mut file, image::ImageFormat::Png).unwrap();
    file.into_inner()
}

#[test]
fn equal_meshes_share_a_file_and_every_spelling_of_a_texture_keeps_its_hash() {
    for (rows, file_count) in [
        (["ff000080 00ff0000", "0000ffff 01020304"], 2),
        (["ff0000 00ff00", "0000ff 010203"], 2),
        (["FF0000 00ff00", "0000ff 010203"], 1),
        (["ff0000 00ff00", "0000ff 01020304"], 1),
        (["#ff0000  00ff00", "0000ff 010203"], 1),
    ] {
        let original = case(&rows);
        let (stored, files) = packed(original.clone());
        assert_eq!(files.len(), file_count, "{rows:?}");
        assert!(document::to_text(&stored).len() < 4000);
        let back = unpacked(stored, &files).unwrap();
        assert!(back == original && back.hash() == original.hash(), "{rows:?}");
    }
}

#[test]
fn a_mesh_file_is_laid_out_as_the_manual_says() {
    let triangle = json!({ "positions": [[1, 0, 0], [0, 0, 0], [0, 0, -2]], "indices": [[2, 1, 0]] });
    let file = mesh::take(&mut serde_json::from_value(triangle).unwrap());
    let header = "46504d4553483031 03000000 00000000 00000000 00000000 01000000";
    let positions = format!("000000000000f03f {} 00000000000000c0", "00".repeat(7 * 8));
    assert_eq!(hex::encode(file), format!("{header} {positions} 02000000 01000000 00000000").replace(' ', ""));
}

#[test]
fn a_blob_that_lies_about_itself_is_refused_though_its_hash_is_right() {
    let (honest, files) = packed(case(&["ff0000"]));
    let mesh = files.iter().find(|(path, _)| path.ends_with(".mesh")).unwrap().1.clone();
    for (index, contents, said) in [
        (0, Vec::new(), "does not start as a mesh"),
        (0, mesh[..20].to_vec(), "header is cut short"),
        (0, mesh[..mesh.len() - 1].to_vec(), "promises 24000 bytes, and 23999 follow"),
        (0, [&mesh[..8], &[0xff; 20]].concat(), "promises 395136991140 bytes"),
        (3, mesh.clone(), "is damaged"),
        (3, black_png(4097, 1), "4097×1"),
        (3, black_png(64, 64)[..60].to_vec(), "is damaged"),
    ] {
        let (mut stored, mut files) = (honest.clone(), files.clone());
        substitute(&mut stored, &mut files, index, contents);
        let reason = unpacked(stored, &files).unwrap_err().reason;
        assert!(reason.code == "blob-invalid" && reason.detail.contains(said), "{}", reason.detail);
    }
}

#[test]
fn a_blob_needs_a_hash_for_a_name_and_an_empty_field_to_fill() {
    let (honest, files) = packed(case(&["ff0000"]));
    let refusal = |edit: fn(&mut Blob)| {
        let mut stored = honest.clone();
        edit(&mut stored.blobs.as_mut().unwrap().files[1]);
        unpacked(stored, &files).unwrap_err().reason.detail
    };
    assert!(refusal(|blob| blob.file = "../other.mesh".into()).contains("must be a SHA-256"));
    assert!(refusal(|blob| blob.field = "scene.objects[9].mesh".into()).contains("no empty mesh"));
    assert!(refusal(|blob| blob.field = "scene.objects[0].mesh".into()).contains("no empty mesh"));
}

#[test]
fn one_small_file_named_many_times_is_refused_before_it_is_decoded() {
    let (mut stored, mut files) = packed(case(&["ff0000"]));
    // Only its header is left, so decoding it would be another error.
    substitute(&mut stored, &mut files, 3, black_png(2048, 2048)[..60].to_vec());
    let named_by = |textures: usize| {
        let mut case = stored.clone();
        case.scene.textures = vec![case.scene.textures[0].clone(); textures];
        let blobs = &mut case.blobs.as_mut().unwrap().files;
        let file = blobs[3].file.clone();
        blobs.extend((1..textures).map(|at| Blob { field: format!("scene.textures[{at}]"), file: file.clone() }));
        case
    };
    assert_eq!(unpacked(named_by(15), &files).unwrap_err().reason.code, "case-too-large");
    let many = unpack(&mut vec![named_by(14); 9], |path| Ok(files[path].clone()));
    assert_eq!(many.unwrap_err().reason.code, "manifest-too-large");
}
