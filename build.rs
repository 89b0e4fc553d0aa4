//! Makes a changed, added or removed case or calibration file re-embed.

fn main() {
    println!("cargo::rerun-if-changed=cases");
    println!("cargo::rerun-if-changed=calibration");
}
