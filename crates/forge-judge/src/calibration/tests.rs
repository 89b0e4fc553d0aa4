use forge_case::case::Case;
use serde_json::{Value, json};

use super::*;

fn bundled(name: &str) -> Value {
    serde_json::from_slice(&CalibrationStore::default().read(name).unwrap()).unwrap()
}

/// What backs `case` under an edited authority: "paired", "oracle", or the code of a reason.
fn backing(case: &Case, edit: impl FnOnce(&mut Value)) -> String {
    let mut authority = bundled(AUTHORITY_FILE);
    edit(&mut authority);
    let calibration = Calibration::new(Some(authority.to_string().as_bytes()), AUTHORITY_FILE);
    match calibration.back(&Judge::new(case), Standing { producer: "engine", is_bound: case.paired }, |pair| {
        CalibrationStore::default().read(&pair.path)
    }) {
        Backing::Paired(_) => "paired".into(),
        Backing::Oracle => "oracle".into(),
        Backing::Missing(reason) => reason.code,
    }
}

fn pair<'a>(authority: &'a mut Value, id: &str) -> &'a mut Value {
    authority["captures"].as_array_mut().unwrap().iter_mut().find(|pair| pair["caseId"] == id).unwrap()
}

#[test]
fn an_authority_is_ready_only_if_the_oracle_reproduces_all_of_it() {
    let case = Case::bundled("fog-uniform");
    assert_eq!(backing(&case, |_| ()), "paired");
    let unsquared = bundled("three-r184-khr-calibration.json")["windowSamples"].take();
    for (pointer, wrong) in [
        ("/windowSamples", unsquared),
        ("/distanceSamples", json!([])),
        ("/litSamples/0/pixels/0/expected/0", json!(9)),
        ("/toneSamples/0/camera/exposure", json!(2.51)),
        ("/revision", json!("183")),
        ("/source/sha256", json!("00")),
        ("/config/decayExponent", json!(1)),
        ("/status", json!("blocked")),
    ] {
        let edit = |authority: &mut Value| *authority.pointer_mut(pointer).unwrap() = wrong;
        assert_eq!(backing(&case, edit), "authority-not-ready", "{pointer}");
    }
}

#[test]
fn a_capture_backs_only_the_scene_that_it_was_made_for() {
    let mut case = Case::bundled("grazing");
    case.about = "Other words.".into();
    assert_eq!(backing(&case, |_| ()), "paired");
    assert_eq!(
        backing(&case, |authority| pair(authority, "grazing")["sha256"] = json!("00")),
        "paired-capture-missing"
    );
    case.scene.camera.far += 1.0;
    assert_eq!(backing(&case, |_| ()), "paired-capture-stale");
    case.case_id = "my-own".into();
    assert_eq!(backing(&case, |_| ()), "paired-capture-missing");
    case.paired = false;
    assert_eq!(backing(&case, |_| ()), "oracle");
}

#[test]
fn a_capture_that_does_not_fit_the_oracle_backs_nothing() {
    let case = Case::bundled("glossy-metal");
    let swap = |authority: &mut Value| {
        pair(authority, "glossy-metal")["sceneHash"] = json!("");
        pair(authority, "many-lights")["sceneHash"] = json!(case.scene_hash());
    };
    assert_eq!(backing(&case, swap), "paired-capture-rejected");
}
