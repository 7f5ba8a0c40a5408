//! Plain BM25 over English stems and Hangul pairs, with the title counted three times. It shares no
//! code with ours.

use std::collections::HashMap;

use frostem::{Algorithm, Stemmer};

use tilbot::features::transfer::note_file::NoteFile;

const K1: f64 = 1.2;
const B: f64 = 0.75;

pub struct Bm25 {
    /// For each term, how often each note has it.
    postings: HashMap<String, HashMap<usize, f64>>,
    lengths: Vec<f64>,
}

impl Bm25 {
    pub fn new(notes: &[NoteFile]) -> Self {
        let mut index = Self {
            postings: HashMap::new(),
            lengths: Vec::new(),
        };
        for (
            number,
            NoteFile {
                title, tags, body, ..
            },
        ) in notes.iter().enumerate()
        {
            let terms = terms(&format!(
                "{} {title} {title} {title} {body}",
                tags.join(" ")
            ));
            index.lengths.push(terms.len() as f64);
            for term in terms {
                *index
                    .postings
                    .entry(term)
                    .or_default()
                    .entry(number)
                    .or_default() += 1.0;
            }
        }
        index
    }

    /// The numbers of the ten best notes.
    pub fn search(&self, question: &str) -> Vec<usize> {
        let notes = self.lengths.len() as f64;
        let average = self.lengths.iter().sum::<f64>() / notes;
        let mut scores: HashMap<usize, f64> = HashMap::new();
        for counts in terms(question)
            .iter()
            .filter_map(|term| self.postings.get(term))
        {
            let having = counts.len() as f64;
            let rarity = (1.0 + (notes - having + 0.5) / (having + 0.5)).ln();
            for (&note, count) in counts {
                let norm = 1.0 - B + B * self.lengths[note] / average;
                *scores.entry(note).or_default() += rarity * count / (count + K1 * norm);
            }
        }
        let mut ranked: Vec<_> = scores.into_iter().collect();
        ranked.sort_by(|left, right| right.1.total_cmp(&left.1).then(left.0.cmp(&right.0)));
        ranked.into_iter().take(10).map(|(note, _)| note).collect()
    }
}

fn terms(text: &str) -> Vec<String> {
    let stemmer = Stemmer::new(Algorithm::English);
    let is_hangul = |letter: &char| ('가'..='힣').contains(letter);
    let letters: Vec<char> = text.to_lowercase().chars().collect();
    let mut terms = Vec::new();
    for word in letters.split(|letter| !letter.is_alphanumeric()) {
        for run in word.chunk_by(|left, right| is_hangul(left) == is_hangul(right)) {
            if is_hangul(&run[0]) {
                terms.extend(run.windows(run.len().min(2)).map(String::from_iter));
            } else {
                terms.push(stemmer.stem(&String::from_iter(run)).into_owned());
            }
        }
    }
    terms
}
