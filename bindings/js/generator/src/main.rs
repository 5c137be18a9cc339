//! Usage: hookstamp-js-generator MODULE FOLDER NAME

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let [module, folder, name] = &std::env::args().skip(1).collect::<Vec<_>>()[..] else {
        return Err("usage: hookstamp-js-generator MODULE FOLDER NAME".into());
    };
    Ok(wasm_bindgen_cli_support::Bindgen::new()
        .input_path(module)
        .out_name(name)
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .remove_name_section(true)
        .remove_producers_section(true)
        .generate(folder)?)
}
