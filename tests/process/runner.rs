//! Runs each case in a process of its own, and takes the usual arguments of a test program.

use std::fs::{self, File};
use std::path::Path;
use std::process::{self, Command, ExitCode, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

/// Tells a process which case it is.
const CASE_VARIABLE: &str = "ASSOC_TEST_CASE";
/// Tells a process the file that its standard error goes to.
const STDERR_VARIABLE: &str = "ASSOC_TEST_STDERR";
/// Only against a hang.
const LIMIT: Duration = Duration::from_secs(240);
const CASES_AT_ONCE: usize = 4;

pub struct Case {
    /// With the program's name in front.
    pub path: &'static str,
    /// The `main` of its process.
    pub main: fn(),
    /// Runs in the parent, once that process has ended.
    pub check: fn(&Outcome),
}

#[derive(Debug)]
pub struct Outcome {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

/// Without a check of its own, a case must succeed and print nothing.
macro_rules! case {
    ($main:ident) => {
        case!($main, |outcome| outcome.assert_prints(""))
    };
    ($main:ident, $check:expr) => {
        $crate::runner::Case {
            path: concat!(module_path!(), "::", stringify!($main)),
            main: $main,
            check: $check,
        }
    };
}
pub(crate) use case;

#[derive(Default)]
struct Arguments {
    filters: Vec<String>,
    skips: Vec<String>,
    is_exact: bool,
    only_lists: bool,
    only_ignored: bool,
}

pub fn run(cases: &[&Case]) -> ExitCode {
    if let Ok(name) = env::var(CASE_VARIABLE) {
        let case = cases.iter().find(|case| case.name() == name).expect("there is such a case");
        (case.main)();
        return ExitCode::SUCCESS;
    }

    let arguments = Arguments::parse();
    let chosen = Vec::from_iter(cases.iter().filter(|case| arguments.chooses(case.name())));
    if arguments.only_lists {
        for case in chosen {
            println!("{}: test", case.name());
        }
        return ExitCode::SUCCESS;
    }

    println!("\nrunning {} tests", chosen.len());
    let mut failed = 0;
    for group in chosen.chunks(CASES_AT_ONCE) {
        thread::scope(|scope| {
            let checks = group.iter().map(|case| scope.spawn(|| (case.check)(&case.start())));
            for (case, check) in group.iter().zip(Vec::from_iter(checks)) {
                let has_passed = check.join().is_ok();
                failed += usize::from(!has_passed);
                println!("test {} ... {}", case.name(), if has_passed { "ok" } else { "FAILED" });
            }
        });
    }
    println!("\n{} passed, {failed} failed", chosen.len() - failed);
    if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

impl Case {
    fn name(&self) -> &'static str {
        self.path.split_once("::").unwrap().1
    }

    /// Its output goes to files, as nobody would read a pipe meanwhile.
    fn start(&self) -> Outcome {
        let stem = format!("process-{}-{}", process::id(), self.name().replace("::", "-"));
        let stem = Path::new(env!("CARGO_TARGET_TMPDIR")).join(stem);
        let stdout = stem.with_extension("stdout");
        let stderr = stem.with_extension("stderr");
        let mut child = Command::new(env::current_exe().unwrap())
            .env(CASE_VARIABLE, self.name())
            .env(STDERR_VARIABLE, &stderr)
            .stdin(Stdio::null())
            .stdout(File::create(&stdout).unwrap())
            .stderr(File::create(&stderr).unwrap())
            .spawn()
            .unwrap();

        let start = Instant::now();
        while child.try_wait().unwrap().is_none() {
            if start.elapsed() > LIMIT {
                child.kill().unwrap();
                child.wait().unwrap();
                panic!("{} hangs", self.name());
            }
            thread::sleep(Duration::from_millis(5));
        }
        let status = child.wait().unwrap();
        Outcome { status, stdout: read_and_remove(&stdout), stderr: read_and_remove(&stderr) }
    }
}

/// What the case that calls this has written to standard error.
pub fn stderr_so_far() -> String {
    fs::read_to_string(env::var(STDERR_VARIABLE).unwrap()).unwrap()
}

fn read_and_remove(path: &Path) -> String {
    let text = fs::read_to_string(path).unwrap();
    fs::remove_file(path).unwrap();
    text
}

impl Outcome {
    /// This is for a case that blocks all releasers, which on a slow machine is reported on standard error.
    pub fn assert_succeeds(&self) {
        assert!(self.status.success() && !self.stderr.contains("panicked"), "{self:#?}");
    }

    /// The case has succeeded, with this on stdout and nothing on stderr.
    #[track_caller]
    pub fn assert_prints(&self, stdout: &str) {
        assert!(self.status.success() && self.stderr.is_empty(), "{self:#?}");
        assert_eq!(self.stdout, stdout);
    }
}

impl Arguments {
    fn parse() -> Self {
        let mut parsed = Self::default();
        let mut arguments = env::args().skip(1);
        while let Some(argument) = arguments.next() {
            match argument.as_str() {
                "--exact" => parsed.is_exact = true,
                "--list" => parsed.only_lists = true,
                "--ignored" => parsed.only_ignored = true,
                "--skip" => parsed.skips.extend(arguments.next()),
                // Their values are no filters.
                "--test-threads" | "--color" | "--format" | "--logfile" | "-Z" => {
                    arguments.next();
                }
                option if option.starts_with('-') => {
                    parsed.skips.extend(option.strip_prefix("--skip=").map(str::to_owned));
                }
                _ => parsed.filters.push(argument),
            }
        }
        parsed
    }

    fn chooses(&self, name: &str) -> bool {
        let matches =
            |filter: &String| if self.is_exact { name == filter } else { name.contains(filter) };
        let is_wanted = self.filters.is_empty() || self.filters.iter().any(matches);
        is_wanted && !self.skips.iter().any(matches) && !self.only_ignored
    }
}
