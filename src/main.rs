//! The forge-parity command.

fn main() -> std::process::ExitCode {
    // Mesa's device-select layer looks for a Wayland session, and prints an error where there is none.
    if std::env::var_os("XDG_RUNTIME_DIR").is_none() && std::env::var_os("NODEVICE_SELECT").is_none() {
        #[expect(unsafe_code, reason = "no other thread exists yet to read the environment")]
        unsafe {
            std::env::set_var("NODEVICE_SELECT", "1");
        }
    }
    forge_parity::run(std::env::args_os())
}
