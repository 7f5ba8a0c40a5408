//! A new pod's start, its memory and its answers' times, with the notes repeated up to `BENCH_ITEMS`.

use std::time::Instant;

use tilbot::{
    features::{search::fill_vectors, transfer::note_file::NoteFile},
    search::meaning::{Embedding, Vector},
};

use super::Question;
use crate::{
    client::drive,
    contender::Contender,
    measure::{header, megabytes, number_from_env, percentile, row},
    requests,
    stand_in::StandIn,
    support::{RawSql, sql},
};

const NOTES_A_PERSON: usize = 50;
/// Longer notes are cut, or the few that are whole books would make up most of the text.
const MAX_BODY_BYTES: usize = 2000;
const SAMPLES: usize = 1000;

pub async fn run(notes: &[NoteFile], questions: &[Question]) {
    let items = number_from_env("BENCH_ITEMS", 100_000);
    let slack = StandIn::start().await;
    let mut bot = Contender::tilbot(&slack).await;
    let ctx = bot.ctx().await;
    // Until its first check the channel is not open, and nothing in it would be found.
    bot.until_counted(sql!("SELECT count(*) FROM tech_channels"), 1)
        .await;
    bot.stop();
    for who in 0..items / NOTES_A_PERSON {
        let own = (0..NOTES_A_PERSON).map(|number| {
            let mut note = notes[(who * NOTES_A_PERSON + number) % notes.len()].clone();
            note.body
                .truncate(note.body.floor_char_boundary(MAX_BODY_BYTES));
            note.id = None;
            note
        });
        crate::corpus::import_notes(&ctx, who, own.collect()).await;
    }
    // Everyone may see everything, which is the most work for a search.
    let share = sql!(
        "UPDATE notes SET share_channel = $1, share_ts = CAST(id AS TEXT)",
        requests::CHANNEL
    );
    bot.db.run(share).await.unwrap();
    if bot.env.contains_key("TILBOT_MODEL_DIR") {
        fill_vectors(&ctx.db, |_| synthetic_embedding())
            .await
            .unwrap();
    }
    bot.db.run(sql!("ANALYZE")).await.unwrap();

    let started = Instant::now();
    bot.start_anew().await;
    bot.until_indexed().await;
    let ready = started.elapsed();
    let answered = std::cell::Cell::new(0);
    let ask = async |connection: &mut crate::client::Connection, number: usize| {
        let command = format!("search {}", questions[number % questions.len()].text);
        let (status, reply) = connection.send(&requests::command(0, &command)).await;
        assert_eq!(status, 200);
        answered.set(answered.get() + usize::from(reply.contains(requests::CHANNEL)));
    };
    drive(&bot.url, 1, questions.len(), ask).await;
    let took = drive(&bot.url, 1, SAMPLES, ask).await;
    assert!(answered.get() > SAMPLES / 2, "most searches found nothing");

    header(&[
        "Notes",
        "Ready, s",
        "p50, ms",
        "p99, ms",
        "Peak MB",
        "Now, MB",
        "Of that not files, MB",
    ]);
    let memory = |field| megabytes(bot.pid, field).unwrap();
    row(
        &items.to_string(),
        &[
            ready.as_secs_f64(),
            percentile(&took, 50),
            percentile(&took, 99),
            memory("VmHWM"),
            memory("VmRSS"),
            memory("RssAnon"),
        ],
    );
}

/// Embedding this many texts would take hours. Real notes have two passages on average.
fn synthetic_embedding() -> Embedding {
    let passage = |_| Vector::quantize(&std::array::from_fn(|_| rand::random_range(-1.0..1.0)));
    (0..2).map(passage).collect()
}
