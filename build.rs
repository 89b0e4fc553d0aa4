//! Makes a changed, added or removed producer script re-embed.

fn main() {
    println!("cargo::rerun-if-changed=producers/three/src");
}
