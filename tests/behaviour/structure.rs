//! The rules of `docs/architecture.md` that the compiler cannot hold.

use std::collections::BTreeSet;

use crate::{layers::sources, support::*};

/// The folder or file of `features` that `path` is in.
fn feature_of(path: &str) -> Option<&str> {
    let name = path.strip_prefix("features/")?.split(['/', '.']).next()?;
    (name != "mod" && name != "registry").then_some(name)
}

/// The first names after `start`, also inside braces: `a::{b::c, d}` gives `b` and `d` after `a::`.
pub fn names_after(code: &str, start: &str) -> Vec<String> {
    let name = |text: &str| -> String {
        let letters = text.trim_start().chars();
        letters
            .take_while(|c| c.is_alphanumeric() || *c == '_')
            .collect()
    };
    let mut names = Vec::new();
    for path in code.split(start).skip(1) {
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

/// What the file at `path` names directly under `features`, by either way of spelling it.
fn named_in_features(path: &str, code: &str) -> Vec<String> {
    let depth = path.matches('/').count() - usize::from(path.ends_with("/mod.rs"));
    let mut names = names_after(code, "features::");
    names.extend(names_after(code, &"super::".repeat(depth)));
    names
}

#[test]
fn no_feature_imports_another() {
    let sources = sources();
    let features: BTreeSet<&str> = sources
        .iter()
        .filter_map(|(path, _)| feature_of(path))
        .collect();
    assert!(features.contains("til") && features.contains("upkeep"));

    let mut crossings = Vec::new();
    for (path, code) in &sources {
        let Some(own) = feature_of(path) else {
            continue;
        };
        let names = named_in_features(path, code);
        let others = names
            .iter()
            .filter(|name| *name != own && features.contains(name.as_str()));
        crossings.extend(others.map(|other| format!("{path} imports {other}")));
    }
    assert_eq!(crossings, [""; 0]);
}

#[test]
fn an_import_of_another_feature_would_be_found() {
    for (path, code) in [
        (
            "features/til/today.rs",
            "use crate::{db::Db, features::{Registry, search::find}};",
        ),
        ("features/til/mod.rs", "use super::{Registry, search};"),
        ("features/til/today.rs", "super::super::search::find()"),
        ("features/upkeep.rs", "use super::search;"),
    ] {
        assert!(
            named_in_features(path, code).contains(&"search".into()),
            "{code}"
        );
    }
    assert!(named_in_features("features/til/today.rs", "use super::search;").is_empty());
}

#[test]
fn in_a_feature_only_stores_build_statements() {
    let is_store = |path: &str| path.contains("store") || path.contains("/entities/");
    let builds = |code: &str| {
        ["db::prelude", "db::expr", "sea_query"]
            .iter()
            .any(|name| code.contains(name))
    };
    let sources = sources();
    let in_features = sources
        .iter()
        .filter(|(path, _)| feature_of(path).is_some());
    let builders: Vec<&String> = in_features
        .filter(|(_, code)| builds(code))
        .map(|(path, _)| path)
        .collect();

    assert!(builders.len() > 3);
    assert_eq!(
        builders
            .into_iter()
            .filter(|path| !is_store(path))
            .collect::<Vec<_>>(),
        [""; 0]
    );
}

/// `table.column` for each field of each entity.
fn columns_of_entities() -> BTreeSet<String> {
    let mut columns = BTreeSet::new();
    for (_, code) in sources() {
        let Some((_, model)) = code.split_once("#[sea_orm(table_name = \"") else {
            continue;
        };
        let (table, model) = model.split_once('"').unwrap();
        let lines = model.lines().take_while(|line| *line != "}");
        let fields = lines.filter_map(|line| line.strip_prefix("    pub ")?.split_once(':'));
        columns.extend(fields.map(|(field, _)| format!("{table}.{field}")));
    }
    columns
}

#[tokio::test]
async fn every_table_is_an_entity_with_all_of_its_columns() {
    // The migrator's own, and what is left of 0.1.0's search index for its pods to run on.
    const NOT_OURS: [&str; 5] = [
        "seaql_migrations.",
        "sqlite_",
        "search_entries.",
        "search_backlog.",
        "search_terms",
    ];
    let world = World::untouched().await;
    let columns = if world.store.is_embedded() {
        "SELECT t.name || '.' || c.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'"
    } else {
        "SELECT table_name || '.' || column_name FROM information_schema.columns
         JOIN information_schema.tables USING (table_schema, table_name)
         WHERE table_schema = current_schema() AND table_type = 'BASE TABLE'"
    };
    let stored: Vec<String> = world.ctx.db.values(sql!(columns)).await.unwrap();
    let is_ours = |column: &String| !NOT_OURS.iter().any(|start| column.starts_with(start));

    let declared = columns_of_entities();
    let stored: BTreeSet<String> = stored.into_iter().filter(is_ours).collect();
    assert!(stored.contains("notes.body"));
    assert_eq!(stored.difference(&declared).collect::<Vec<_>>(), [""; 0]);
}
