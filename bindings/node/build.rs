// This crate's declarations are gathered in the same way.
#[path = "../js/build.rs"]
mod declarations;

fn main() {
    napi_build::setup();
    declarations::main();
}
