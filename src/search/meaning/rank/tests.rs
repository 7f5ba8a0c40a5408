use super::*;

/// A vector whose similarity to `near(1.0)` is `similarity`.
fn near(similarity: f32) -> Vector {
    let mut values = [0.0; _];
    values[0] = similarity;
    values[1] = (1.0 - similarity * similarity).sqrt();
    Vector::quantize(&values)
}

fn question() -> Question {
    Question::new(near(1.0), &near(0.6))
}

fn texts(similarities: &[(&'static str, f32)]) -> BTreeMap<&'static str, Embedding> {
    let text = |&(key, similarity)| (key, Embedding::from_iter([near(similarity)]));
    similarities.iter().map(text).collect()
}

fn all(key: &str, share: f32) -> WordHit<&str> {
    WordHit {
        key,
        share,
        has_all_words: true,
    }
}

fn some(key: &str, share: f32) -> WordHit<&str> {
    WordHit {
        key,
        share,
        has_all_words: false,
    }
}

fn keys(hits: Vec<Hit<&str>>) -> Vec<&str> {
    hits.into_iter().map(|hit| hit.key).collect()
}

#[test]
fn each_hit_comes_once_and_says_how_it_was_found() {
    let texts = texts(&[("all", 0.75), ("some", 0.6), ("near", 0.78), ("far", 0.55)]);
    let hits = mix(&question(), &[all("all", 0.6), some("some", 0.2)], &texts);
    let found: Vec<_> = hits.iter().map(|hit| (hit.key, hit.found_by)).collect();
    let expected = [
        ("all", FoundBy::AllWords),
        ("near", FoundBy::Meaning),
        ("some", FoundBy::SomeWords),
    ];
    assert_eq!(found, expected);
}

#[test]
fn a_strong_match_by_words_beats_a_nearer_text_and_a_weak_one_does_not() {
    let texts = texts(&[("words", 0.58), ("near", 0.75)]);
    assert_eq!(
        keys(mix(&question(), &[all("words", 0.6)], &texts)),
        ["words", "near"]
    );
    assert_eq!(
        keys(mix(&question(), &[some("words", 0.1)], &texts)),
        ["near", "words"]
    );
}

#[test]
fn the_model_reorders_close_matches_but_not_a_clear_lead() {
    let texts = texts(&[("first", 0.62), ("second", 0.72)]);
    let close = [some("first", 0.3), some("second", 0.28)];
    assert_eq!(keys(mix(&question(), &close, &texts)), ["second", "first"]);
    let clear = [some("first", 0.3), some("second", 0.15)];
    assert_eq!(keys(mix(&question(), &clear, &texts)), ["first", "second"]);
}

#[test]
fn a_hit_by_words_stays_however_far_its_meaning() {
    let texts = texts(&[("far", 0.3)]);
    assert_eq!(keys(mix(&question(), &[some("far", 0.1)], &texts)), ["far"]);
}

#[test]
fn without_embeddings_the_order_is_that_by_words() {
    let words = [
        all("c", 0.3),
        some("a", 0.9),
        some("d", 0.2),
        some("b", 0.2),
    ];
    assert_eq!(
        keys(mix(&question(), &words, &texts(&[]))),
        ["c", "a", "d", "b"]
    );
}

#[test]
fn a_text_not_yet_embedded_keeps_its_lead_by_words() {
    let words = [all("new", 0.6), all("old", 0.5)];
    let hits = mix(&question(), &words, &texts(&[("old", 0.85)]));
    assert_eq!(hits[0].passage, None);
    assert_eq!(keys(hits), ["new", "old"]);
}

#[test]
fn a_question_nearer_to_gibberish_than_to_any_text_finds_nothing() {
    let texts = texts(&[("near", 0.69)]);
    assert_eq!(keys(mix(&question(), &[], &texts)), ["near"]);
    let gibberish = Question::new(near(1.0), &near(0.8));
    assert!(mix(&gibberish, &[], &texts).is_empty());
}

#[test]
fn distant_texts_are_no_hits_even_when_they_are_the_nearest() {
    assert!(mix(&question(), &[], &texts(&[("far", 0.6)])).is_empty());
}

#[test]
fn a_good_answer_is_not_followed_by_poor_ones() {
    let texts = texts(&[("best", 0.85), ("good", 0.8), ("poor", 0.68)]);
    assert_eq!(keys(mix(&question(), &[], &texts)), ["best", "good"]);
}

#[test]
fn related_notes_are_near_as_wholes() {
    let mut texts = texts(&[("close", 0.8), ("closest", 0.9), ("other", 0.65)]);
    texts.insert(
        "aside",
        [0.9, 0.1, 0.1, 0.1].map(near).into_iter().collect(),
    );
    texts.insert("empty", Embedding::default());
    assert_eq!(related(&near(1.0), &texts), ["closest", "close"]);
}
