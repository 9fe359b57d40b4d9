//! What only a whole process can show: its threads, its exit, its stderr and its children.
//!
//! The standard harness has threads of its own and never returns from `main`. So this program starts
//! itself again for each case, which is then all that this process does.

mod allocator;
mod backlog;
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
mod clock;
mod destructors;
mod exit;
#[cfg(unix)]
mod fork;
mod panic_lines;
mod panics;
mod runner;
mod support;
#[cfg(target_os = "linux")]
mod threads;

fn main() -> std::process::ExitCode {
    let mut cases = Vec::new();
    cases.extend(allocator::CASES);
    cases.extend(backlog::CASES);
    #[cfg(all(target_os = "linux", target_pointer_width = "64"))]
    cases.extend(clock::CASES);
    cases.extend(destructors::CASES);
    cases.extend(exit::CASES);
    #[cfg(unix)]
    cases.extend(fork::CASES);
    cases.extend(panic_lines::CASES);
    cases.extend(panics::CASES);
    #[cfg(target_os = "linux")]
    cases.extend(threads::CASES);
    runner::run(&cases)
}
