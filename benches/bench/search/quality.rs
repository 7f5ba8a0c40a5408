//! nDCG@10 of `tilbot search`, beside plain BM25 on the same notes.

use std::collections::BTreeMap;

use tilbot::features::transfer::note_file::NoteFile;

use super::{Question, bm25::Bm25};
use crate::{
    contender::Contender,
    measure::{header, row},
    requests::person,
    stand_in::StandIn,
    support,
};

#[derive(Default)]
struct Sums {
    questions: f64,
    bm25: f64,
    tilbot: f64,
    unanswered: f64,
}

pub async fn run(folder: &str, notes: &[NoteFile], questions: &[Question]) {
    let slack = StandIn::start().await;
    let bot = Contender::tilbot(&slack).await;
    let cli = async |arguments: &[&str]| support::run(bot.folder.path(), &bot.env, arguments).await;
    let user = person(0);
    let folder = std::fs::canonicalize(folder).unwrap();
    // It fails for the few files that are no notes, which `notes` lacks too.
    cli(&["import", folder.to_str().unwrap(), "--user", &user]).await;
    cli(&["index"]).await.ok();
    let bm25 = Bm25::new(notes);

    let mut by_language: BTreeMap<&str, Sums> = BTreeMap::new();
    for question in questions {
        let hits = cli(&["search", "--user", &user, "--json", "--", &question.text])
            .await
            .json();
        let hits = hits.as_array().unwrap();
        let ours = hits
            .iter()
            .position(|hit| hit["title"] == notes[question.answer].title);
        let plain = bm25
            .search(&question.text)
            .into_iter()
            .position(|note| note == question.answer);
        let sums = by_language.entry(&question.language).or_default();
        sums.questions += 1.0;
        sums.bm25 += gain(plain);
        sums.tilbot += gain(ours);
        sums.unanswered += f64::from(hits.is_empty());
    }

    println!("nDCG@10 on {} notes\n", notes.len());
    header(&[
        "Asked in",
        "Questions",
        "Plain BM25",
        "tilbot",
        "Found nothing",
    ]);
    for (language, sums) in by_language {
        let percent = |sum: f64| 100.0 * sum / sums.questions;
        row(
            language,
            &[
                sums.questions,
                percent(sums.bm25),
                percent(sums.tilbot),
                sums.unanswered,
            ],
        );
    }
    println!();
}

/// With one right answer, the ideal gain is 1.
fn gain(rank: Option<usize>) -> f64 {
    rank.map_or(0.0, |rank| 1.0 / (rank as f64 + 2.0).log2())
}
