//! Search as its callers see it, on real indexes in temporary folders.

mod access;
mod excerpts;
mod finding;
mod ranking;
mod storage;
mod syntax;

use chrono::DateTime;
use proptest::test_runner::{Config, RngSeed};
use tempfile::TempDir;

use super::*;

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    }
}

fn key(id: i64) -> Key {
    Key { kind: 0, id }
}

fn member(name: &str) -> Viewer {
    Viewer {
        person: PersonKey(name.into()),
        channels: Channels::All,
        hidden: Vec::new(),
    }
}

/// Mina's private note. A first line is its title, and a higher id is newer.
fn note(id: i64, text: &str) -> Document {
    let (title, body) = text.split_once('\n').unwrap_or(("", text));
    Document {
        key: key(id),
        owner: Some(PersonKey("mina".into())),
        at: DateTime::from_timestamp(id, 0).unwrap(),
        title: title.into(),
        body: body.into(),
        ..Document::default()
    }
}

/// An index, and the rest of a request to it.
struct Fixture {
    writer: Writer,
    folder: TempDir,
    viewer: Viewer,
    filter: Filter,
    thesaurus: Thesaurus,
    all_words: bool,
}

impl Fixture {
    fn of(documents: impl IntoIterator<Item = Document>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let fixture = Self {
            writer: Writer::create(folder.path()).unwrap(),
            folder,
            viewer: member("mina"),
            filter: Filter::default(),
            thesaurus: Thesaurus::default(),
            all_words: false,
        };
        fixture.add(documents);
        fixture
    }

    /// Notes whose ids count from 0.
    fn notes(texts: &[&str]) -> Self {
        Self::of((0..).zip(texts).map(|(id, text)| note(id, text)))
    }

    fn add(&self, documents: impl IntoIterator<Item = Document>) {
        let changes: Vec<Change> = documents.into_iter().map(Change::from).collect();
        self.writer.apply(&changes, "").unwrap();
    }

    fn snapshot(&self) -> Snapshot {
        self.writer.reader().snapshot()
    }

    fn request<'a>(&'a self, query: &'a Query) -> Request<'a> {
        Request {
            query,
            viewer: &self.viewer,
            filter: &self.filter,
            thesaurus: &self.thesaurus,
            all_words: self.all_words,
            offset: 0,
            limit: 1_000,
        }
    }

    fn search(&self, typed: &str) -> Results {
        self.snapshot()
            .search(&self.request(&Query::parse(typed).unwrap()))
            .unwrap()
    }

    fn ids(&self, typed: &str) -> Vec<i64> {
        self.search(typed)
            .hits
            .iter()
            .map(|hit| hit.key.id)
            .collect()
    }

    fn finds_nothing(&self, typed: &str) -> bool {
        self.search(typed).total == 0
    }
}
