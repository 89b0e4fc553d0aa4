use std::fs;

use serde_json::{Value, json};

use crate::support::*;

/// Rewrites the file of a record to agree with the report, as a careful forger would.
fn refile(desk: &Desk, record: &mut Value) {
    let path = record["artifacts"]["record"]["path"].as_str().unwrap().to_owned();
    record["artifacts"].as_object_mut().unwrap().remove("record");
    desk.write(&format!("out/{path}"), record);
    record["artifacts"]["record"] = describe(&desk.path("out"), &path);
}

fn edit_file(desk: &Desk, record: &mut Value, name: &str, edit: impl FnOnce(&mut Value)) {
    let path = record["artifacts"][name]["path"].as_str().unwrap().to_owned();
    desk.edit(&format!("out/{path}"), edit);
    record["artifacts"][name] = describe(&desk.path("out"), &path);
}

/// `forge` edits the report's `membership` in a copy of the evidence.
#[track_caller]
fn assert_named(honest: &Desk, code: &str, forge: impl FnOnce(&Desk, &mut Value)) {
    let desk = Desk::new();
    desk.copy_in(&honest.path("out"), "out");
    desk.edit("out/report.json", |report| {
        let membership = &mut report["membership"];
        forge(&desk, membership);
        for list in ["records", "references"] {
            membership[list].as_array_mut().unwrap().iter_mut().for_each(|record| refile(&desk, record));
        }
    });
    let errors = desk.run("validate out --json").exits(4).json()["errors"].take();
    assert!(errors.as_array().unwrap().iter().any(|error| error["code"] == code), "{errors:#}");
}

#[test]
fn the_matrix_is_complete_and_each_forgery_of_it_is_named() {
    let desk = Desk::new();
    desk.run("generate-manifest --case membership-timing --source-head abcdef0 --output m.json").exits(0);
    let report = desk.run("run --manifest m.json --output out --json").exits(0).json();
    jsonschema::validate(&read(&project("schemas/report.schema.json")), &report).unwrap();
    let membership = &report["membership"];
    let counts = json!({ "topLevel": 20, "nested": 32, "acceptedGpu": 16, "acceptedControl": 2, "refused": 2 });
    assert_eq!((&membership["counts"], &membership["blocker"]), (&counts, &Value::Null));
    let column =
        |name: &str| Value::from_iter(membership["byLights"].as_array().unwrap().iter().map(|at| at[name].clone()));
    assert_eq!(column("attemptedTotal"), json!([162_432, 342_144, 672_192, 1_340_352]));
    assert_eq!(column("overflow"), json!([false, false, false, true]));
    assert_eq!(membership["records"][19]["provenance"]["backend"], "noop");
    browse("timing", &desk.path("out/report.html"));

    desk.run("validate out --manifest m.json --require-gate completeMatrixReady").exits(0);
    if membership["adapter"]["adapterClass"] == "software" {
        let refusal = desk.run("validate out --require-gate optimizationReleaseReady").exits(3).stderr;
        assert!(refusal.contains("software-adapter"), "{refusal}");
    }

    assert_named(&desk, "reference-missing", |_, matrix| drop(matrix["references"].as_array_mut().unwrap().remove(3)));
    assert_named(&desk, "terminal-record-incomplete", |_, matrix| {
        drop(matrix["records"].as_array_mut().unwrap().pop())
    });
    assert_named(&desk, "reference-reused", |_, matrix| {
        for field in ["/provenance", "/artifacts/membership"] {
            let earlier = matrix["references"][0].pointer(field).unwrap().clone();
            *matrix["references"][2].pointer_mut(field).unwrap() = earlier;
        }
    });
    assert_named(&desk, "reference-cross-parent", |_, matrix| matrix["references"][0]["parent"] = json!("gpu-32-2"));
    assert_named(&desk, "reference-cross-parent", |_, matrix| {
        matrix["records"][0]["references"] = matrix["records"][1]["references"].clone();
    });
    for (begin, end) in [("0", "0"), ("900", "800")] {
        let rewind = |gpu: &mut Value| (gpu["beginTicks"], gpu["endTicks"]) = (json!(begin), json!(end));
        assert_named(&desk, "timestamp-range-invalid", |_, matrix| rewind(&mut matrix["records"][0]["timing"]["gpu"]));
        assert_named(&desk, "timestamp-range-invalid", |desk, matrix| {
            edit_file(desk, &mut matrix["records"][0], "profile", |file| rewind(&mut file["samples"][4]["gpu"]));
        });
    }
    assert_named(&desk, "timestamp-range-invalid", |_, matrix| {
        matrix["records"][0]["timing"]["gpu"]["durationNs"] = json!(1)
    });
    assert_named(&desk, "profile-incomplete", |desk, matrix| {
        edit_file(desk, &mut matrix["records"][0], "profile", |file| {
            drop(file["samples"].as_array_mut().unwrap().pop())
        });
    });
    assert_named(&desk, "provenance-mismatch", |_, matrix| matrix["records"][16]["status"] = json!("accepted"));
    assert_named(&desk, "provenance-mismatch", |_, matrix| {
        matrix["records"][10]["provenance"] = matrix["records"][16]["provenance"].take();
    });
    assert_named(&desk, "provenance-missing", |_, matrix| matrix["records"][0]["provenance"] = Value::Null);
    assert_named(&desk, "provenance-mismatch", |_, matrix| {
        matrix["records"][0]["identity"]["sourceHead"] = json!("1234567")
    });
    assert_named(&desk, "artifact-changed", |desk, matrix| {
        fs::write(desk.path("out").join(matrix["records"][0]["artifacts"]["pixel"]["path"].as_str().unwrap()), "")
            .unwrap();
    });
    assert_named(&desk, "pixel-output-mismatch", |_, matrix| {
        matrix["references"][1]["output"]["pixelHash"] = json!("00")
    });
    assert_named(&desk, "membership-output-mismatch", |desk, matrix| {
        // The parent and its reference are wrong together, so their hashes still agree.
        for list in ["records", "references"] {
            let record = &mut matrix[list][0];
            edit_file(desk, record, "membership", |file| file["lightIndexPrefix"][0] = json!(255));
            record["output"]["membershipHash"] = record["artifacts"]["membership"]["sha256"].clone();
        }
    });
    assert_named(&desk, "provenance-mismatch", |_, matrix| matrix["timer"]["large"] = matrix["timer"]["small"].clone());
    assert_named(&desk, "profile-incomplete", |_, matrix| matrix["timer"]["large"]["samples"] = json!([]));
    assert_named(&desk, "summary-mismatch", |_, matrix| matrix["byLights"][0]["gpu"]["medianNs"] = json!(1));

    desk.edit("m.json", |manifest| drop(manifest["membership"]["attempts"].as_array_mut().unwrap().pop()));
    desk.run("run --manifest m.json").refuses(2, "manifest-value-invalid");
}

/// Mesa lets its OpenGL driver pass for an older one.
#[cfg(target_os = "linux")]
#[test]
fn an_adapter_with_no_timestamps_gives_valid_evidence_that_is_blocked() {
    let desk = Desk::new();
    let mut run = desk.command("run --case membership-timing --backend gl --json");
    let report = finish(run.env("MESA_EXTENSION_OVERRIDE", "-GL_ARB_timer_query").env("LIBGL_ALWAYS_SOFTWARE", "1"))
        .exits(3)
        .json();
    let membership = &report["membership"];
    assert_eq!((&membership["valid"], &membership["counts"]["refused"]), (&json!(true), &json!(18)));
    assert_eq!(membership["blocker"]["code"], "accepted-gpu-matrix-incomplete");
    desk.run("validate").exits(3);
}
