//! Makes a changed, added or removed case, calibration file or producer script re-embed.

fn main() {
    println!("cargo::rerun-if-changed=cases");
    println!("cargo::rerun-if-changed=calibration");
    println!("cargo::rerun-if-changed=producers/three/src");
}
