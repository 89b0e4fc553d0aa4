use crate::support::*;

#[test]
fn committed_schemas_are_current() {
    for format in
        ["case", "manifest", "report", "authority", "convention", "job", "producer", "falsification", "expectations"]
    {
        let printed = Desk::new().run(&format!("schema {format}")).exits(0).json();
        let file = format!("schemas/{format}.schema.json");
        assert!(printed == read(&project(&file)), "run: forge-parity schema {format} > {file}");
    }
}

#[test]
fn an_independent_validator_accepts_our_files_and_rejects_an_unknown_field() {
    for (format, file) in [
        ("case", "cases/fog/fog-lit-surfaces.json"),
        ("manifest", "reports/v1/manifest.json"),
        ("report", "reports/v1/report.json"),
        ("manifest", "reports/v2/manifest.json"),
        ("report", "reports/v2/report.json"),
        ("authority", "calibration/three-r184-finite-range-authority.json"),
    ] {
        let schema = jsonschema::validator_for(&read(&project(&format!("schemas/{format}.schema.json")))).unwrap();
        let mut document = read(&project(file));
        schema.validate(&document).unwrap();
        document["surprise"] = 1.into();
        assert!(!schema.is_valid(&document), "{format}");
    }
}

#[test]
fn the_evidence_of_each_format_validates() {
    for version in ["v1", "v2"] {
        let desk = Desk::new();
        desk.copy_in(&project("reports").join(version), "out");
        desk.run("validate out").exits(0);
    }
}
