//! Runs each example as a user would.

use std::process::{Command, Output};

fn run(example: &str, arguments: &[&str]) -> Output {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["run", "--quiet", "--example", example, "--"]).args(arguments).output().unwrap()
}

fn assert_prints(example: &str, in_order: &[&str]) {
    let output = run(example, &[]);
    assert!(output.status.success(), "{output:?}");
    let printed = String::from_utf8(output.stdout).unwrap();
    let mut rest = printed.as_str();
    for part in in_order {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("no {part:?} in:\n{printed}")).1;
    }
}

#[test]
fn quickstart_shows_when_values_are_released() {
    let replaced = ["Ground speed in km/h", "Replacing", "released \"km/h\""];
    let lent = ["still readable", "released \"from GPS (copy)\""];
    assert_prints("quickstart", &[&replaced[..], &lent, &["sweep", "released \"m/s\""]].concat());
}

#[test]
fn readability_finds_the_article_and_releases_everything() {
    assert_prints(
        "readability",
        &["<article>", "two tides a day", "both sides", ", 0 values left"],
    );
}

#[test]
fn readability_names_a_file_that_it_cannot_read() {
    let output = run("readability", &["missing.html"]);
    assert!(!output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot read missing.html: "));
}

#[cfg(unix)]
#[test]
fn the_server_serves_everyone_with_few_descriptors() {
    let limited = r#"target.'cfg(unix)'.runner = ["sh", "-c", 'ulimit -n 128 && exec "$0"']"#;
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["run", "--quiet", "--example", "server", "--config", limited]);
    let output = cargo.output().unwrap();
    assert!(output.stdout.starts_with(b"Served 5000 connections with 8 permits."), "{output:?}");
}

#[test]
fn the_other_examples_run() {
    assert_prints("crashes", &["after its death: None", r#"["logger", "sound"]"#]);
    assert_prints("thread_data", &["compressing a.log", "has finished: None"]);
    assert_prints("task_data", &["GET /slow", "now has None"]);
    assert_prints("cache_id", &["#0 rendered", "#0 cached", "#1 rendered"]);
}
