//! Runs each example as a user would.

mod plain_visitor;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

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
    let shared = ["Ground speed in km/h", r#"["has gaps", "has outliers"]"#];
    let replaced = ["Replacing", "released \"km/h\"", "released \"m/s\""];
    let lent = ["still readable", "released \"from GPS (copy)\""];
    let by_itself = ["by themselves", "released \"chart\"", "the subscription has ended"];
    assert_prints("quickstart", &[&shared[..], &replaced, &lent, &by_itself].concat());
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

/// The folder of the `syn` that the examples are built with.
fn source_of_syn() -> PathBuf {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--format-version=1", "--filter-platform=host-tuple"]);
    let metadata: Value = serde_json::from_slice(&cargo.output().unwrap().stdout).unwrap();
    let is_syn =
        |package: &&Value| package["name"] == "syn" && package["version"].as_str() >= Some("3");
    let syn = metadata["packages"].as_array().unwrap().iter().find(is_syn).unwrap();
    Path::new(syn["manifest_path"].as_str().unwrap()).with_file_name("src")
}

#[test]
fn the_passes_over_syn_agree_with_a_plain_visitor() {
    let folder = source_of_syn();
    let output = run("syntax_passes", &[folder.to_str().unwrap()]);
    assert!(output.status.success(), "{output:?}");
    let expected = plain_visitor::report(&folder);
    assert!(["too large", "in a loop"].iter().all(|finding| expected.contains(finding)));
    assert_eq!(String::from_utf8(output.stdout).unwrap(), expected);
}

#[test]
fn the_passes_report_in_a_steady_order_and_then_rewrite() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("syntax_passes");
    let source = "#![doc = \"An expression before the first item.\"]
        fn untouched() { (f)(1 * (2 + 3)); }
        fn wrapped() { f((g((1)), 2), (3 + 4));
            loop { return (a).b((c), (d).e) } }";
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("sample.rs"), source).unwrap();
    let expected = [
        "  line 4: a return in a loop",
        "  line 3: needless parentheses around an argument",
        "  line 3: needless parentheses around an argument",
        "  line 4: needless parentheses around an argument",
        "  rewritten: fn wrapped () { f ((g (1) , 2) , 3 + 4) ; loop { return (a) . b (c , (d) . e) } }",
    ];
    for _ in 0..3 {
        let output = run("syntax_passes", &[folder.to_str().unwrap()]);
        let printed = String::from_utf8(output.stdout).unwrap();
        assert_eq!(Vec::from_iter(printed.lines().skip(1)), expected);
    }
}

#[test]
fn column_types_follow_the_catalogue_and_aliases() {
    let typed = ["large: Boolean", "total: Real", "quantity + 1: Integer", "item: Text"];
    let faulty = ["twice: error: no type is known for `item * 2`", "there is no column `colour`"];
    assert_prints("column_types", &[&typed[..], &faulty].concat());
}

#[test]
fn column_types_report_a_cycle_and_type_the_other_columns() {
    let output = run("column_types", &["select b+1 as a, a+1 as b, 2 as c, -c as d"]);
    let expected = [
        "  a: error: a cycle: `a` depends on itself",
        "  b: error: a cycle: `b` depends on itself",
        "  c: Integer",
        "  d: Integer",
    ];
    assert!(!output.status.success());
    assert_eq!(Vec::from_iter(String::from_utf8_lossy(&output.stdout).lines().skip(1)), expected);
}

/// Without the memo, the last column would take 2 to the 60 steps.
#[test]
fn column_types_infer_each_alias_once() {
    let columns = (0..60).map(|last| format!(", c{last} + c{last} as c{}", last + 1));
    let output = run("column_types", &[&format!("select 0.5 as c0{}", String::from_iter(columns))]);
    assert!(output.status.success() && output.stdout.ends_with(b"c60: Real\n"), "{output:?}");
}

#[test]
fn the_passes_name_a_folder_that_they_cannot_read() {
    let output = run("syntax_passes", &["missing"]);
    assert!(!output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("missing"));
}

#[cfg(unix)]
#[test]
fn the_server_serves_everyone_with_few_descriptors() {
    let limited = r#"target.'cfg(unix)'.runner = ["sh", "-c", 'ulimit -n 256 && exec "$0"']"#;
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["run", "--quiet", "--example", "server", "--config", limited]);
    let output = cargo.output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");

    let printed = String::from_utf8(output.stdout).unwrap();
    let expected = [
        "Served 5000 connections with 8 permits, while one client did not read.\n",
        "were open:\n  #2\nSent 20000 queries, and got 20000 log lines.\n",
        "The slow client then got all 67108864 bytes.\n",
    ];
    assert!(expected.iter().all(|part| printed.contains(part)), "{printed}");
    assert!(!printed.contains("after 0 broken"), "no connection broke, so this shows nothing");
}

#[test]
fn no_database_inherits_the_tenant_of_the_last_one_at_its_address() {
    let output = run("sqlite_tenant", &[]);
    let printed = String::from_utf8_lossy(&output.stdout);
    let ending = "100 saw their tenant in SQL, and 0 inherited one.\n0 values are left.\n";
    assert!(output.status.success() && printed.ends_with(ending), "{output:?}");
    assert!(!printed.contains(", 0 of them"), "no address was used again, so this shows nothing");
}

#[test]
fn a_write_after_the_end_of_a_thread_or_task_leaves_nothing() {
    let ended = ["has finished: None", "after a late write: None"];
    let running = ["compressing a.log", "compressing b.log"];
    assert_prints(
        "thread_data",
        &[&running[..], &ended, &ended, &["\n0 values are left"]].concat(),
    );
    assert_prints("task_data", &["GET /slow", "now has None", "after a late write: None"]);
}

#[test]
fn the_other_examples_run() {
    assert_prints("crashes", &["after its death: None", r#"["logger", "sound"]"#]);
    assert_prints("graph_data", &["Lisbon: 0 km", "Madrid: 625 km", "Paris: 1895 km, via Madrid"]);
    assert_prints("cache_id", &["#0 rendered", "#0 cached", "#1 rendered"]);
}
