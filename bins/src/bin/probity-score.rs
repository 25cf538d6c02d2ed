//! The `score` filter.

fn main() -> std::process::ExitCode {
    probity_core::cli::main(probity_core::score::run)
}
