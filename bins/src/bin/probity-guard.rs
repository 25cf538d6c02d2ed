//! The `guard` filter.

fn main() -> std::process::ExitCode {
    probity_core::cli::main(probity_core::guard::run)
}
