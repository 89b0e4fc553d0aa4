//! Draws a forge-parity job with unmodified Bevy: `forge-parity-bevy JOB`.

mod gltf;
mod job;
mod material;
mod npy;
mod order;
mod render;
mod scene;
mod support;

use std::collections::BTreeMap;
use std::error::Error;
use std::path::{self, Path};
use std::process::ExitCode;
use std::{env, fs};

use serde_json::json;

use crate::job::Job;
use crate::render::Renderer;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const LOCKFILE: &str = include_str!("../Cargo.lock");

fn main() -> ExitCode {
    let Some(job_file) = env::args_os().nth(1) else {
        eprintln!("usage: forge-parity-bevy JOB");
        return ExitCode::from(2);
    };
    produce(Path::new(&job_file)).unwrap_or_else(|error| {
        eprintln!("{error}");
        ExitCode::FAILURE
    })
}

fn produce(job_file: &Path) -> Result<ExitCode> {
    let text = fs::read(job_file).map_err(|cause| format!("cannot read {}: {cause}", job_file.display()))?;
    let job: Job =
        serde_json::from_slice(&text).map_err(|cause| format!("{} is no job: {cause}", job_file.display()))?;
    let folder = path::absolute(job_file)?.with_file_name("");
    let mut renderer = Renderer::open(&folder)?;

    let unsupported: BTreeMap<&str, String> = job
        .cases
        .iter()
        .filter_map(|task| Some((task.case_id.as_str(), support::first_lack(task, &folder)?)))
        .collect();
    fs::write(folder.join("producer.json"), describe(&renderer, &unsupported).to_string())?;

    let mut status = ExitCode::SUCCESS;
    for task in job.cases.iter().filter(|task| !unsupported.contains_key(task.case_id.as_str())) {
        match renderer.draw(task) {
            Ok(frame) => fs::write(folder.join(&task.image).with_extension("npy"), npy::encode(&frame))?,
            Err(error) => {
                eprintln!("{}: {error}", task.case_id);
                status = ExitCode::FAILURE;
            }
        }
    }
    Ok(status)
}

fn describe(renderer: &Renderer, unsupported: &BTreeMap<&str, String>) -> serde_json::Value {
    let adapter = renderer.adapter();
    let version = locked("bevy_pbr", "version");
    let hash = locked("bevy_pbr", "checksum").filter(|_| is_release());
    let source = hash.map(|hash| json!({ "revision": version, "path": "bevy_pbr", "hash": hash }));
    json!({
        "name": "bevy",
        "version": version,
        "backend": adapter.backend.to_str(),
        "adapter": adapter.name,
        "driver": format!("{} {}", adapter.driver, adapter.driver_info),
        "adapterClass": if format!("{:?}", adapter.device_type) == "Cpu" { "software" } else { "hardware" },
        "source": source,
        "unsupported": unsupported,
    })
}

/// A crate that `[patch]` replaces has no checksum, so a changed Bevy cannot pass for the release.
fn is_release() -> bool {
    let mut crates = LOCKFILE.split("[[package]]").filter(|entry| entry.contains("name = \"bevy"));
    crates.all(|entry| entry.contains("checksum = "))
}

/// A field of a package in the lockfile that this program was built from.
fn locked(package: &str, field: &str) -> Option<&'static str> {
    let entry = LOCKFILE.split("[[package]]").find(|entry| entry.contains(&format!("name = \"{package}\"")))?;
    entry.lines().find_map(|line| line.strip_prefix(field)?.strip_prefix(" = \"")?.strip_suffix('"'))
}
