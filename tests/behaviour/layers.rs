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

/// The top-level names after each `crate::`, also inside braces.
fn imports(source: &str) -> Vec<String> {
    let code: String = source
        .lines()
        .filter(|line| !line.trim_start().starts_with("//"))
        .collect::<Vec<_>>()
        .join("\n");
    let name = |text: &str| {
        text.trim_start()
            .chars()
            .take_while(|c| c.is_alphanumeric() || *c == '_')
            .collect()
    };
    let mut names = Vec::new();
    for path in code.split("crate::").skip(1) {
        names.push(name(path));
        let mut depth = 0;
        for (at, letter) in path.char_indices().filter(|_| path.starts_with('{')) {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            match (depth, letter) {
                (0, _) => break,
                (1, '{' | ',') => names.push(name(&path[at + 1..])),
                _ => {}
            }
        }
    }
    names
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
    let src = format!("{}/src", env!("CARGO_MANIFEST_DIR"));
    let mut upward = Vec::new();
    for file in walkdir::WalkDir::new(&src)
        .into_iter()
        .map(|entry| entry.unwrap().into_path())
    {
        let relative = file.strip_prefix(&src).unwrap().to_str().unwrap();
        if !relative.ends_with(".rs") || relative == "lib.rs" {
            continue;
        }
        let module = relative.split(['/', '.']).next().unwrap();
        assert!(row_of(module).is_some(), "{module} belongs to no layer");
        let forbidden = |other: &String| row_of(other).is_some() && !may_import(module, other);
        let found = imports(&std::fs::read_to_string(&file).unwrap())
            .into_iter()
            .filter(forbidden);
        upward.extend(found.map(|other| format!("{relative} imports {other}")));
    }
    assert_eq!(upward, [""; 0]);
}

#[test]
fn an_upward_import_would_be_found() {
    let found = imports("use crate::{db::{Db, Sql}, features::til};\nfn f() { crate::app::run() }");
    assert_eq!(found, ["", "db", "features", "app"]);
    assert!(may_import("outbox", "db") && !may_import("outbox", "features"));
}
