pub(crate) fn main() {
    // napi-rs writes the TypeScript declarations there, and node/build/declarations.mjs reads them.
    let folder = std::env::var("OUT_DIR").expect("Cargo sets OUT_DIR");
    println!("cargo::rustc-env=NAPI_TYPE_DEF_TMP_FOLDER={folder}");
    println!("cargo::rerun-if-changed=build.rs");
}
