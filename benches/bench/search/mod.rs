//! Search on real notes and questions, which the caller provides: how good its answers are, and how fast.
//!
//! `scripts/bench search QUESTIONS.tsv FOLDER`. The table has a note's path within the folder, and then a column of
//! questions for each language. With `TILBOT_MODEL_DIR` set, the pods use the model.

mod bm25;
mod quality;
mod speed;

use std::{collections::BTreeMap, path::Path};

use tilbot::features::transfer::{folder::Folder, note_file::NoteFile};

struct Question {
    /// The heading of its column.
    language: String,
    text: String,
    /// The place among the notes of the one that answers it.
    answer: usize,
}

pub async fn run(arguments: &[String]) {
    let [questions, folder] = arguments else {
        panic!("usage: scripts/bench search QUESTIONS.tsv FOLDER")
    };
    let entries = Folder::open(Path::new(folder))
        .unwrap()
        .notes("UTC".parse().unwrap());
    let by_path: BTreeMap<String, NoteFile> = entries
        .filter_map(|entry| Some((entry.path, entry.note.ok()?)))
        .collect();
    let questions = read_questions(questions, &by_path);
    let notes: Vec<NoteFile> = by_path.into_values().collect();

    let wanted = |part: &str| std::env::var("BENCH_PART").map_or(true, |only| only == part);
    if wanted("quality") {
        quality::run(folder, &notes, &questions).await;
    }
    if wanted("speed") {
        speed::run(&notes, &questions).await;
    }
}

fn read_questions(file: &str, notes: &BTreeMap<String, NoteFile>) -> Vec<Question> {
    let mut table = csv::ReaderBuilder::new()
        .delimiter(b'\t')
        .quoting(false)
        .from_path(file)
        .unwrap();
    let languages = table.headers().unwrap().clone();
    let mut questions = Vec::new();
    for row in table.records() {
        let row = row.unwrap();
        let answer = notes.keys().position(|path| *path == row[0]);
        let answer = answer.unwrap_or_else(|| panic!("{} is not among the notes", &row[0]));
        for (language, text) in languages
            .iter()
            .zip(&row)
            .skip(1)
            .filter(|(_, text)| !text.is_empty())
        {
            questions.push(Question {
                language: language.into(),
                text: text.into(),
                answer,
            });
        }
    }
    questions
}
