//! Made-up notes whose words are as unevenly common as real ones: the word of rank N turns up 1/N
//! as often as the first.

use chrono::TimeDelta;
use rand::{RngExt, SeedableRng, rngs::SmallRng};
use tilbot::{
    features::transfer::{import::Import, note_file::NoteFile, source::Entry},
    workspace::{Ctx, Role, people},
};

use crate::requests::person;

const VOCABULARY: f64 = 50_000.0;

/// Every third word is Korean.
pub fn word(rank: usize) -> String {
    if rank.is_multiple_of(3) {
        return [rank * 37, rank / 7 * 101 + 5]
            .iter()
            .map(|n| char::from_u32(0xAC00 + (n % 11_172) as u32).unwrap())
            .collect();
    }
    const SYLLABLES: [&str; 16] = [
        "ba", "ce", "di", "fo", "gu", "ha", "ke", "li", "mo", "nu", "pa", "re", "ti", "vo", "wu",
        "za",
    ];
    (0..4)
        .map(|place| SYLLABLES[((rank * 40_503) >> (4 * place)) % 16])
        .collect()
}

/// The same `seed` gives the same text.
pub fn text(seed: usize, words: usize) -> String {
    let mut random = SmallRng::seed_from_u64(seed as u64);
    (0..words)
        .map(|_| word(VOCABULARY.powf(random.random()) as usize))
        .collect::<Vec<_>>()
        .join(" ")
}

pub fn note(seed: usize, days_ago: usize) -> NoteFile {
    let created = Some(tilbot::clock::Time(chrono::Utc::now()) - TimeDelta::days(days_ago as i64));
    NoteFile {
        title: text(!seed, 5),
        body: text(seed, 20 + seed % 120),
        created,
        ..NoteFile::default()
    }
}

/// Gives a person `count` notes, one for each earlier day.
pub async fn import(ctx: &Ctx, who: usize, count: usize) {
    let notes = (0..count).map(|index| note(who * 1_000_003 + index, 1 + index % 3650));
    assert_eq!(import_notes(ctx, who, notes.collect()).await, count);
}

/// Returns how many were new.
pub async fn import_notes(ctx: &Ctx, who: usize, notes: Vec<NoteFile>) -> usize {
    let owner = people::stand_in(ctx, &person(who).into(), Role::Member);
    let entries = notes.into_iter().map(|note| Entry {
        path: String::new(),
        note: Ok(note),
    });
    let mut import = Import::new(ctx, &owner, entries);
    while import.step().await.unwrap() {}
    import.tally.added
}
