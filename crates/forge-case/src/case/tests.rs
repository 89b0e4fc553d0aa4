use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const CLEAN: &str = r#"{
  "schemaVersion": 1,
  "caseId": "lamp",
  "scene": {
    "camera": {"position": [0, 0, 4], "fovYDeg": 40, "tonemap": "aces-filmic"},
    "objects": [{"quad": {"center": [0, 0, 0], "u": [1, 0, 0], "v": [0, 1, 0]}, "material": {"type": "lambert"}}],
    "lights": [{"type": "spot", "position": [0, 0, 2], "direction": [0, 0, -1], "range": null}],
    "fog": {"density": 0.2}
  }
}"#;

fn parse(bytes: impl AsRef<[u8]>) -> Result<Case> {
    document::parse(bytes.as_ref(), "lamp.json")
}

#[test]
fn files_as_people_save_them_read_and_hash_as_the_clean_one() {
    let clean = parse(CLEAN).unwrap();
    let utf16 = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let respelled = [
        ("{\n  \"schemaVersion", "\u{feff}// a lamp\n{\n  \"$schema\": \"case.json\", /* v1 */ \"schemaVersion"),
        ("\n", "\r\n"),
        ("0.2}", "2e-1,},"),
        ("null", "Infinity"),
        ("null", "0"),
        ("aces-filmic", "ACESFilmic"),
        ("spot", "Spot"),
        ("\"fog\"", "\"width\": 64.0, \"background\": [0, -0.0, 0], \"fog\""),
    ];
    for file in respelled.map(|(from, to)| CLEAN.replace(from, to).into_bytes()).into_iter().chain([utf16]) {
        let case = parse(&file).unwrap();
        assert_eq!((case.hash(), &case), (clean.hash(), &clean), "{}", String::from_utf8_lossy(&file));
    }
    assert_ne!(parse(CLEAN.replace("0.2", "0.20000001")).unwrap().hash(), clean.hash());
}

#[test]
fn each_slip_is_refused_with_its_code_place_and_cause() {
    let deep = "[".repeat(100);
    for (from, to, code, place, said) in [
        ("0.2", "-0.2", "fog-parameters-invalid", "8:24", "fog.density is -0.2, but must be a finite number >= 0"),
        ("0.2", "NaN", "fog-parameters-invalid", "8:24", "is NaN"),
        ("0.2", "\"0.2\"", "fog-parameters-invalid", "8:24", "remove the quotes"),
        ("density", "densty", "case-field-unknown", "8:13", "did you mean \"density\"?"),
        ("0.2", "0.2, \"density\": 1", "case-field-repeated", "8:29", "\"density\" is repeated"),
        ("\"caseId\": \"lamp\",", "", "case-field-missing", "1:1", "caseId is missing"),
        ("[0, 0, -1]", "[0, 0, 0]", "case-value-invalid", "7:69", "not zero"),
        ("\"range\": null", "\"innerConeDeg\": 50", "case-value-invalid", "7:97", "from 0 to outerConeDeg"),
        ("40", "40, \"up\": [0, 0, 2]", "case-value-invalid", "5:60", "not along the view"),
        ("40", "40, \"near\": 100", "case-value-invalid", "5:62", "less than camera.far"),
        ("\"fog\"", "\"width\": 8193, \"fog\"", "case-value-invalid", "8:14", "from 1 to 8192"),
        ("aces-filmic", "aces", "case-value-invalid", "5:65", "did you mean \"aces-filmic\" or \"aces-hill\" or"),
        ("Version\": 1", "Version\": 3", "case-value-invalid", "2:20", "later forge-parity"),
        ("0.2", &deep, "case-too-deep", "8:85", "more than 64 deep"),
        ("\"lamp\",", "\"lamp\"", "case-syntax-invalid", "4:3", "comma"),
    ] {
        let error = parse(CLEAN.replace(from, to)).unwrap_err();
        let text = format!("error[{}]: {error}; {}", error.reason.code, error.reason.hint);
        assert_eq!((&*error.reason.code, error.place.unwrap()), (code, format!("lamp.json:{place}")), "{text}");
        assert!(text.contains(said), "{text}");
    }
}

#[test]
fn bundled_cases_are_described_named_for_their_files_and_unchanged_by_being_stored() {
    for Entry { case, file, .. } in bundled().unwrap() {
        assert_eq!(file.file_stem().unwrap(), &*case.case_id);
        assert!(case.about.ends_with('.'), "{}", case.case_id);
        assert_eq!(parse(document::to_text(case)).unwrap(), *case);
    }
}

#[test]
fn selectors_name_groups_ids_tags_and_globs_and_a_slip_gets_a_hint() {
    let count = |selectors: &[&str]| {
        select(&Vec::from_iter(selectors.iter().map(|&word| word.into())), Default::default()).map(|all| all.len())
    };
    assert_eq!(count(&["tone-map"]).unwrap(), 43);
    assert_eq!(count(&["agx", "tone-agx-unit-ldr", "box"]).unwrap(), 7);
    assert_eq!(count(&["fog-rays-*"]).unwrap(), 3);
    assert_eq!(count(&["direct-lihgt"]).unwrap_err().reason.hint, "did you mean direct-light?");
    assert_eq!(count(&["fgo"]).unwrap_err().reason.hint, "did you mean fog?");
    assert_eq!(count(&["fog", "none-*"]).unwrap_err().reason.code, "selection-empty");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 1000, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_file_is_refused_with_a_place_or_is_a_case_that_can_be_judged(
        at in 0..CLEAN.len(),
        cut in 0..8_usize,
        inserted in r#"[-0-9e.,:"{}\[\]/é ]{0,4}|null|1e999|1e-320"#,
    ) {
        let file = [&CLEAN[..at], &inserted, &CLEAN[(at + cut).min(CLEAN.len())..]].concat();
        match parse(file) {
            Ok(case) => {
                let radiance = forge_oracle::Oracle::new(&case.scene, forge_oracle::Convention::THREE_WEBGPU).unwrap().radiance(30, 30);
                prop_assert!(radiance.iter().all(|channel| channel.is_finite()));
            }
            Err(error) => prop_assert!(error.place.unwrap().starts_with("lamp.json:")),
        }
    }
}
