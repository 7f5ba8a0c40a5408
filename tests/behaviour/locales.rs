use std::collections::{BTreeMap, BTreeSet};

fn files(folder: &str) -> impl Iterator<Item = String> {
    let entries = walkdir::WalkDir::new(format!("{}/{folder}", env!("CARGO_MANIFEST_DIR")))
        .into_iter()
        .map(Result::unwrap);
    entries
        .filter(|entry| entry.file_type().is_file())
        .filter_map(|entry| std::fs::read_to_string(entry.path()).ok())
}

fn is_key_letter(letter: char) -> bool {
    letter.is_ascii_lowercase() || letter.is_ascii_digit() || letter == '-'
}

/// Each key with the variables that its text uses.
fn texts(locale: &str) -> BTreeMap<String, BTreeSet<String>> {
    let mut texts = BTreeMap::<String, BTreeSet<String>>::new();
    let mut key = String::new();
    for file in files(&format!("locales/{locale}")) {
        for line in file.lines().filter(|line| !line.starts_with('#')) {
            if let Some((name, _)) = line
                .split_once(" =")
                .filter(|(name, _)| name.chars().all(is_key_letter))
            {
                key = name.into();
            }
            let variables = line.split('$').skip(1).map(|rest| {
                rest.chars()
                    .take_while(|c| c.is_alphanumeric() || *c == '_')
                    .collect()
            });
            texts.entry(key.clone()).or_default().extend(variables);
        }
    }
    texts
}

#[test]
fn both_languages_have_the_same_texts_and_variables() {
    let english = texts("en");
    let korean = texts("ko");
    let differing: BTreeSet<_> = english
        .keys()
        .chain(korean.keys())
        .filter(|key| english.get(*key) != korean.get(*key))
        .collect();
    assert!(differing.is_empty(), "{differing:?}");
}

#[test]
fn every_key_in_the_source_has_a_text() {
    let known = texts("en");
    let mut missing = BTreeSet::new();
    for source in files("src") {
        let code: String = source
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"))
            .collect();
        let calls = ["t!(", "text!(", "refusal!("]
            .into_iter()
            .flat_map(|name| code.match_indices(name));
        for (at, _) in calls
            .filter(|(at, _)| !code[..*at].ends_with(|c: char| c.is_alphanumeric() || c == '_'))
        {
            // The keys come before the first argument; there are several where a condition picks
            // one.
            let call = &code[at..];
            let head = &call[..[call.find(" = "), call.find(')')]
                .into_iter()
                .flatten()
                .min()
                .unwrap()];
            let keys = head
                .split('"')
                .skip(1)
                .step_by(2)
                .filter(|word| word.chars().all(is_key_letter));
            missing.extend(
                keys.filter(|key| !known.contains_key(*key))
                    .map(str::to_owned),
            );
        }
    }
    assert!(missing.is_empty(), "{missing:?}");
}

#[test]
fn every_text_is_used() {
    let (source, locales): (String, String) = (files("src").collect(), files("locales").collect());
    let is_used = |key: &String| {
        source.contains(&format!("\"{key}\"")) || locales.contains(&format!("{{ {key} }}"))
    };
    let unused: Vec<String> = texts("en")
        .into_keys()
        .filter(|key| !is_used(key))
        .collect();
    assert!(unused.is_empty(), "{unused:?}");
}
