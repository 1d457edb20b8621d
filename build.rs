//! The lessons, the labs and the kits are embedded, so a change to them must rebuild the binary.

fn main() {
    println!("cargo::rerun-if-changed=lessons");
    println!("cargo::rerun-if-changed=labs");
    println!("cargo::rerun-if-changed=kits");
    // The limits on nesting count on the 8 MiB of stack that other systems give a main thread.
    match ["OS", "ENV"]
        .map(|part| std::env::var(format!("CARGO_CFG_TARGET_{part}")).unwrap_or_default())
        .join("-")
        .as_str()
    {
        "windows-msvc" => println!("cargo::rustc-link-arg=/STACK:8388608"),
        "windows-gnu" => println!("cargo::rustc-link-arg=-Wl,--stack,8388608"),
        _ => {}
    }
}
