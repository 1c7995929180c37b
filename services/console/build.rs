fn main() {
    // The compiler watches each embedded file, but would not see a new one.
    let is_embedded = std::env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_none();
    println!("cargo::rerun-if-changed={}", if is_embedded { "web" } else { "build.rs" });
}
