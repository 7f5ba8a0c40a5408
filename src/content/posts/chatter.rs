//! Telling a post from a "thanks!". In doubt it is a post.

use crate::{ids::UserId, slack::markup::Markdown};

/// Nobody says thanks at such length, so longer messages are not looked into.
const LONGEST_CHATTER_BYTES: usize = 1000;

const FILLERS: &str = "1 a agree agreed all amazing awesome bye channel cheers congrats congratulations cool done \
    everyone for good got great hello here hey hi hmm indeed interesting is it k lgtm lmao lol lot love morning much \
    neat nice no nope noted np oh ok okay omg one same sharing so sure thank thanks that the this thx too ty very \
    welcome wow yay yeah yep yes you \
    공유 굳 굿 네 네네 넵 넵넵 넹 너무 다들 대박 맞습니다 맞아요 멋져요 멋지네요 모두 아 아침 아침입니다 아하 알겠습니다 예 \
    오 오오 오케이 와 우와 응 저도 정말 좋네요 좋습니다 좋아요 좋은 진짜 짱 하하 하하하 헐 고마워 고마워요 고맙습니다 님";
/// With one of the endings, these are Korean set phrases.
const STEMS: [&str; 10] = [
    "감사",
    "고생",
    "동의",
    "수고",
    "안녕",
    "최고",
    "축하",
    "화이팅",
    "확인",
    "환영",
];
const ENDINGS: [&str; 13] = [
    "",
    "드려요",
    "드립니다",
    "예요",
    "요",
    "입니다",
    "하세요",
    "하셨습니다",
    "하셨어요",
    "합니다",
    "해요",
    "했습니다",
    "했어요",
];

/// Whether nothing is there but emoji, mentions, laughter and stock phrases.
pub(super) fn is_chatter(body: &Markdown, mentioned: &[UserId]) -> bool {
    let source = body.as_str();
    if source.len() > LONGEST_CHATTER_BYTES || source.contains('`') || source.contains("://") {
        return false;
    }
    // Every mention reads as "you", which is a filler, also with the Korean honorific after it.
    let nameless = mentioned
        .iter()
        .map(|id| (id.clone(), "you".to_owned()))
        .collect();
    let text = without_emoji(&body.plain_text(&nameless)).to_lowercase();
    // Lone Korean letters, as in ㅋㅋ, are laughter or tears.
    let is_jamo = |letter| ('ㄱ'..='ㅣ').contains(&letter);
    let mut words = text.split(|letter: char| !letter.is_alphanumeric() || is_jamo(letter));
    words.all(|word| word.is_empty() || word.starts_with("you님") || is_filler(word))
}

fn is_filler(word: &str) -> bool {
    let is_laughter = ["ha", "he"]
        .iter()
        .any(|laugh| word.len() > 2 && word.replace(laugh, "").is_empty());
    let is_set_phrase = STEMS
        .iter()
        .filter_map(|stem| word.strip_prefix(stem))
        .any(|rest| ENDINGS.contains(&rest));
    is_laughter || is_set_phrase || FILLERS.split_whitespace().any(|filler| filler == word)
}

/// Drops each `:name:`.
fn without_emoji(text: &str) -> String {
    let parts: Vec<&str> = text.split(':').collect();
    let is_name = |index: usize| {
        (1..parts.len() - 1).contains(&index) && !parts[index].contains(char::is_whitespace)
    };
    (0..parts.len())
        .filter(|index| !is_name(*index))
        .map(|index| parts[index])
        .collect::<Vec<_>>()
        .join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chatter(mrkdwn: &str) -> bool {
        let body = Markdown::from_mrkdwn(mrkdwn);
        is_chatter(&body, &body.mentions())
    }

    #[test]
    fn thanks_laughter_and_emoji_are_chatter() {
        let english = [
            "thanks!",
            "Thank you so much <@U1> :pray:",
            "+1",
            "hahaha",
            "<!here> good morning",
            "👍👍",
            "?!",
        ];
        let korean = [
            "ㅋㅋㅋ",
            "감사합니다ㅎㅎ",
            "<@U1>님 공유 감사드려요~",
            "오 좋네요",
            ":+1::skin-tone-3: :tada:",
            "",
        ];
        for text in english.into_iter().chain(korean) {
            assert!(chatter(text), "{text}");
        }
    }

    #[test]
    fn anything_more_is_a_post() {
        let short = [
            "git has worktrees",
            "감사 로그는 따로 둔다",
            "감사로그",
            "thanks, VACUUM fixed it",
            "std::mem::take",
            "C++20",
        ];
        for text in short.into_iter().chain([
            "`yes`",
            "<https://example.com|this>",
            "ㅋㅋ 인덱스가 없었다",
        ]) {
            assert!(!chatter(text), "{text}");
        }
    }
}
