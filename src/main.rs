//! The `jvmem` command.

fn main() -> std::process::ExitCode {
    jvmem::cli::main()
}
