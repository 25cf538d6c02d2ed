//! The pipes between the filters of a pipeline.

/// Asks for room for a few chunks in standard input and output, where they are pipes. With the
/// usual 64 KiB, neighbours spend much of their time waking each other.
pub fn widen_standard_pipes() {
    #[cfg(target_os = "linux")]
    {
        use rustix::pipe::fcntl_setpipe_size;
        // The most that Linux grants by default. A refusal only costs speed.
        const BYTES: usize = 1 << 20;
        fcntl_setpipe_size(std::io::stdin(), BYTES).ok();
        fcntl_setpipe_size(std::io::stdout(), BYTES).ok();
    }
}
