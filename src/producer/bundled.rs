//! What runs each kind of producer. A bundled one is a folder of `producers/` and a row here.

use forge_evidence::adapter::ProducerKind;
use include_dir::include_dir;

use super::node::Package;

/// How a kind of producer is started.
#[derive(Clone, Copy)]
pub enum Launch {
    /// In this process.
    Engine,
    /// By the `produce.mjs` of a built-in package.
    Node(&'static Package),
    /// By the user's own command.
    Command,
}

/// There is no default, so that a new kind does not compile until it has a row.
pub fn launch(kind: ProducerKind) -> Launch {
    match kind {
        ProducerKind::Engine => Launch::Engine,
        ProducerKind::ThreeWebgpu | ProducerKind::ThreeWebgl => Launch::Node(&THREE),
        ProducerKind::External => Launch::Command,
    }
}

pub static THREE: Package = Package {
    folder: "three",
    title: "three.js",
    downloads: "three.js, Dawn and playwright-core",
    other_needs: "three-webgl also needs Chromium",
    sources: include_dir!("$CARGO_MANIFEST_DIR/producers/three/src"),
    package_json: include_str!("../../producers/three/package.json"),
    lockfile: include_str!("../../producers/three/package-lock.json"),
};
