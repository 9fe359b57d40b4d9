//! Each case makes one mistake. Its first lines say how to fix it, as `// fix: old => new`, and with
//! that done it must compile. So it fails for the reason in its name.
//!
//! `TRYBUILD=overwrite cargo test -p assoc-ui-tests` records the errors anew.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

/// Errors that the attribute raises itself.
const ATTRIBUTE: &str = "attribute";
/// Errors in the compiler's own words, which change with its version.
const COMPILER: &str = "compiler";

#[test]
fn mistakes_fail_and_their_fixes_compile() {
    let twins = Path::new(env!("CARGO_TARGET_TMPDIR")).join("twins.rs");
    fs::write(&twins, all_twins()).unwrap();

    let cases = trybuild::TestCases::new();
    cases.pass(twins);
    cases.compile_fail(format!("{ATTRIBUTE}/*.rs"));
}

#[rustversion::attr(
    not(stable(1.95)),
    ignore = "skipped: these errors were recorded with Rust 1.95"
)]
#[test]
fn the_compilers_errors_are_as_recorded() {
    trybuild::TestCases::new().compile_fail(format!("{COMPILER}/*.rs"));
}

/// Rust itself refuses these types, in each signature that has them. Only it can tell them from a
/// user's own `Path` or `Object`.
const REFUSED_IN_SIGNATURES: [&str; 4] = [
    "lent_of_std_path",
    "object_of_unsized_as_host",
    "object_of_unsized_as_value",
    "scope_lends_std_path",
];

/// A mistake about a host is reported for each of its properties, in the same words.
#[test]
fn one_mistake_gives_up_to_three_different_errors_and_the_first_is_the_helpful_one() {
    for case in cases() {
        let name = case.file_stem().unwrap().to_str().unwrap();
        let snapshot = fs::read_to_string(case.with_extension("stderr")).unwrap();
        let is_headline = |line: &&str| line.starts_with("error") || line.starts_with("warning");
        let headlines: Vec<_> = snapshot.lines().filter(is_headline).collect();
        let different = BTreeSet::from_iter(&headlines).len();
        assert!(different <= 3 || REFUSED_IN_SIGNATURES.contains(&name), "{name}");

        // Without our advice, the compiler says only that some trait bound is not satisfied.
        assert!(!headlines[0].contains("trait bound"), "{name}: {}", headlines[0]);
    }
}

fn cases() -> impl Iterator<Item = PathBuf> {
    let files = [ATTRIBUTE, COMPILER].into_iter().flat_map(|folder| fs::read_dir(folder).unwrap());
    files.map(|file| file.unwrap().path()).filter(|path| path.extension().unwrap() == "rs")
}

fn all_twins() -> String {
    let mut twins = String::from("#![allow(warnings)]\nfn main() {}\n");
    for case in cases() {
        let source = fs::read_to_string(&case).unwrap();
        let fixes: Vec<_> =
            source.lines().map_while(|line| line.strip_prefix("// fix: ")).collect();
        let mut twin = source.lines().skip(fixes.len()).collect::<Vec<_>>().join("\n");
        assert!(!fixes.is_empty(), "{} has no fix", case.display());
        for fix in fixes {
            let (old, new) = fix.split_once(" =>").unwrap();
            assert!(twin.contains(old), "{} lacks `{old}`", case.display());
            twin = twin.replacen(old, new.trim_start(), 1);
        }
        writeln!(twins, "mod {} {{\n{twin}\n}}", case.file_stem().unwrap().to_str().unwrap())
            .unwrap();
    }
    twins
}
