//! Writes a WebAssembly module and its JavaScript for a page: `bindgen MODULE FOLDER`

fn main() -> anyhow::Result<()> {
    let [_, module, folder] = &Vec::from_iter(std::env::args_os())[..] else {
        anyhow::bail!("usage: bindgen MODULE FOLDER")
    };
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(module).web(true)?.omit_default_module_path(false).generate(folder)
}
