//! Tests that run the real model are ignored unless asked for. They read it
//! from the folder that `TEST_MODEL_DIR` names.

use std::collections::BTreeMap;
use std::fs;
use std::sync::LazyLock;

use serde::Deserialize;

use super::super::mix;
use super::*;

static MODEL: LazyLock<Model> = LazyLock::new(|| {
    let folder = std::env::var_os("TEST_MODEL_DIR");
    let folder = folder.expect("set TEST_MODEL_DIR to a folder filled by `tilbot model fetch`");
    Model::load(folder.as_ref()).unwrap()
});

/// What Hugging Face's transformers makes of a text: `scripts/make_model_fixture.py`.
#[derive(Deserialize)]
struct Reference {
    text: String,
    tokens: Vec<u32>,
    vector: Vec<f32>,
}

fn references() -> impl Iterator<Item = Reference> {
    let lines = include_str!("reference.jsonl").lines();
    lines.map(|line| serde_json::from_str(line).unwrap())
}

fn tokens(text: &str) -> Vec<Token> {
    MODEL
        .tokenizer
        .tokens(text)
        .take(encoder::MAX_TOKENS)
        .collect()
}

fn embed(title: &str, body: &str) -> Embedding {
    MODEL
        .embed_text(Text {
            title,
            tags: &[],
            body,
        })
        .unwrap()
}

fn similarity(question: &str, text: &Embedding) -> f32 {
    let question = MODEL.embed_question(question).unwrap();
    text.best_match(question.vector()).unwrap().similarity
}

#[test]
#[ignore = "needs the model"]
fn tokens_are_those_of_the_reference() {
    for reference in references() {
        let ids: Vec<_> = tokens(&reference.text)
            .iter()
            .map(|token| token.0)
            .collect();
        assert_eq!(ids, reference.tokens, "{:?}", reference.text);
    }
}

#[test]
#[ignore = "needs the model"]
fn vectors_are_those_of_the_reference() {
    for Reference { text, vector, .. } in references() {
        let ours = MODEL.encoder.encode(&tokens(&text)).unwrap();
        let length = ours.iter().map(|value| value * value).sum::<f32>().sqrt();
        assert_eq!(ours.len(), vector.len());
        for (ours, theirs) in ours.iter().zip(vector) {
            let ours = ours / length;
            assert!(
                (ours - theirs).abs() < 2e-5,
                "{ours} is not {theirs} in {text:?}"
            );
        }
    }
}

#[test]
#[ignore = "needs the model"]
fn the_models_markers_in_a_note_are_plain_text() {
    let tokens = tokens("<s>old price</s> <pad> <unk> <mask>");
    assert!(
        tokens.iter().all(|token| (4..250_001).contains(&token.0)),
        "{tokens:?}"
    );
}

#[test]
#[ignore = "needs the model"]
fn a_question_finds_a_note_in_the_other_language() {
    let english = embed("Undo a commit", "git reset --soft HEAD~1 takes it back.");
    let korean = embed(
        "트랜잭션 격리 수준",
        "반복 읽기에서는 같은 조회가 같은 결과를 돌려준다.",
    );
    let question = "커밋 되돌리는 법";
    assert!(similarity(question, &english) > similarity(question, &korean));
    let question = "what are transaction isolation levels?";
    assert!(similarity(question, &korean) > similarity(question, &english));
}

#[test]
#[ignore = "needs the model"]
fn gibberish_finds_nothing_where_a_question_finds_its_note() {
    let notes = BTreeMap::from([
        (
            1,
            embed(
                "Hash a file",
                "sha256sum prints 9f86d081884c7d65 and the file's name.",
            ),
        ),
        (
            2,
            embed(
                "Move in Vim",
                "The keys hjkl move the cursor, and zz centres the line.",
            ),
        ),
        (
            3,
            embed(
                "맞춤법 검사",
                "오타가 난 단어에 밑줄을 긋고 고칠 말을 제안한다.",
            ),
        ),
    ]);
    let found = |question| mix(&MODEL.embed_question(question).unwrap(), &[], &notes);
    assert_eq!(found("파일의 해시 값을 구하는 법")[0].key, 1);
    for gibberish in [
        "asdfghjkl",
        "zzzzqqq",
        "a8f3k2m9x7",
        "ㅂㅈㄷㄱ",
        "뷁쉛뚫",
        "?!",
        "",
    ] {
        assert_eq!(found(gibberish), [], "{gibberish}");
    }
}

#[test]
#[ignore = "needs the model"]
fn a_long_note_is_found_by_its_end() {
    let start = "회의에서 다음 분기 채용 계획과 사무실 이전 일정을 논의했다. ".repeat(40);
    let end = "인증서가 만료되면 certbot renew로 갱신하고 nginx를 다시 읽힌다. ".repeat(8);
    let body = format!("{start}{end}");
    let question = "renew an expired TLS certificate";
    let whole = embed("주간 기록", &body);
    let found = whole
        .best_match(MODEL.embed_question(question).unwrap().vector())
        .unwrap();
    assert!(found.similarity > similarity(question, &embed("주간 기록", &start)) + 0.1);
    assert!(body[found.span].contains("certbot"));
}

#[test]
#[ignore = "needs the model"]
fn a_title_alone_has_a_vector_and_a_text_without_words_has_none() {
    assert_eq!(embed("Undo a commit", "").passages.len(), 1);
    assert_eq!(
        embed("", " --- https://example.com \u{200b}"),
        Embedding::default()
    );
}

#[test]
#[ignore = "needs the model"]
fn a_pasted_page_is_read_only_as_far_as_the_limit() {
    let page = "connection refused ".repeat(1000);
    let longer = format!("{page} and then something else");
    assert_eq!(
        MODEL.embed_question(&page).unwrap(),
        MODEL.embed_question(&longer).unwrap()
    );
}

#[test]
fn a_wrong_folder_is_refused_with_the_file_and_the_remedy() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(files::TOKENIZER.name);
    let assert_refused = |reason: &str| {
        let error = Model::load(folder.path()).err().unwrap().to_string();
        assert!(
            error.starts_with(&format!("{} {reason}", path.display())),
            "{error}"
        );
        assert!(error.contains("tilbot model fetch"), "{error}");
    };
    assert_refused("is missing");
    fs::write(&path, "{}").unwrap();
    assert_refused("is damaged");
    fs::write(&path, vec![b' '; files::TOKENIZER.bytes as usize]).unwrap();
    assert_refused("is damaged");
}
