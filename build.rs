//! The lessons, the labs and the kits are embedded, so a change to them must rebuild the binary.

fn main() {
    println!("cargo::rerun-if-changed=lessons");
    println!("cargo::rerun-if-changed=labs");
    println!("cargo::rerun-if-changed=kits");
}
