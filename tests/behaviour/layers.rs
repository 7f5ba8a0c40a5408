//! A module imports only from the rows below its own.

const ROWS: [&[&str]; 12] = [
    &["main", "cli"],
    &["app"],
    &["features"],
    &["content"],
    &["search"],
    &["home"],
    &["ingress"],
    &["scheduler"],
    &["outbox"],
    &["workspace"],
    &["slack", "db", "cache"],
    &[
        "config",
        "clock",
        "error",
        "i18n",
        "ids",
        "telemetry",
        "sheet",
        "text_file",
        "sim",
    ],
];

fn row_of(module: &str) -> Option<usize> {
    ROWS.iter().position(|row| row.contains(&module))
}

/// Each file of `src` by its path there, without its comments.
pub fn sources() -> Vec<(String, String)> {
    let src = format!("{}/src", env!("CARGO_MANIFEST_DIR"));
    let mut sources = Vec::new();
    for entry in walkdir::WalkDir::new(&src) {
        let file = entry.unwrap().into_path();
        if file.extension().is_some_and(|extension| extension == "rs") {
            let text = std::fs::read_to_string(&file).unwrap();
            let code: Vec<&str> = text
                .lines()
                .filter(|line| !line.trim_start().starts_with("//"))
                .collect();
            let path = file.strip_prefix(&src).unwrap().to_str().unwrap();
            sources.push((path.to_owned(), code.join("\n")));
        }
    }
    sources
}

fn imports(code: &str) -> Vec<String> {
    crate::structure::names_after(code, "crate::")
}

fn may_import(module: &str, other: &str) -> bool {
    match (module, other) {
        _ if module == other => true,
        // The local Slack checks the bot, so it shares nothing with it; only the demo uses it.
        ("sim", _) => false,
        (_, "sim") => module == "app",
        _ => row_of(module) <= row_of(other),
    }
}

#[test]
fn imports_follow_the_layers() {
    let mut upward = Vec::new();
    for (path, code) in sources().iter().filter(|(path, _)| path != "lib.rs") {
        let module = path.split(['/', '.']).next().unwrap();
        assert!(row_of(module).is_some(), "{module} belongs to no layer");
        let forbidden = |other: &String| row_of(other).is_some() && !may_import(module, other);
        let found = imports(code).into_iter().filter(forbidden);
        upward.extend(found.map(|other| format!("{path} imports {other}")));
    }
    assert_eq!(upward, [""; 0]);
}

#[test]
fn an_upward_import_would_be_found() {
    let found = imports("use crate::{db::{Db, Sql}, features::til};\nfn f() { crate::app::run() }");
    assert_eq!(found, ["", "db", "features", "app"]);
    assert!(may_import("outbox", "db") && !may_import("outbox", "features"));
}
