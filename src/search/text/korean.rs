//! Korean particles, endings and syllables, by rule and without a dictionary.

use std::{
    collections::{HashMap, HashSet},
    sync::LazyLock,
};

const PARTICLES: &str = "\
    이 가 을 를 은 는 의 에 와 과 로 도 만 란 랑 나 에서 에게 한테 으로 부터 까지 처럼 보다 마다 \
    이나 이란 이랑 밖에 조차 대로 만큼 끼리 에는 에도 에만 에의 에선 에서는 에서도 에서만 에서의 \
    에게는 에서부터 으로는 으로도 으로만 으로의 으로서 으로써 으로부터 로는 로도 로만 로의 로서 \
    로써 로부터 와는 과는 와의 과의 만을 만이 만으로 부터는 까지는 까지의 보다는 이다 이고 이며 \
    이면 이라 이라는 이라고 이라면 이라서 라는 라고 라면 이야 야 인 인가 인가요 인지 인데 일까 \
    일까요 일때 입니다 입니까 이에요 예요 이었다 였다 이지만 별 별로 용 적 적인 적으로";
/// What follows a verb's stem.
const VERB_ENDINGS: &str = "\
    다 기 는 고 게 지 면 며 니 냐 자 던 기가 기를 기는 기에 기도 는데 는지 는가 는법 는다 다가 \
    다고 다는 다면 려면 려고 려는 면서 거나 도록 지만 나요 세요 습니다 으면 으려면 으려고 어서 \
    아서 어야 아야 어요 아요 었다 았다 을까 을까요 을때 더니";
/// Verbs that are added to nouns, as in 배포하다, and their past stems.
const LIGHT_VERBS: &str = "하 되 시키 했 됐 되었 하였 시켰 해보 해주 해봤";
/// Their forms in which the ending has merged with the stem.
const MERGED_FORMS: &str = "\
    한 할 함 해 한다 한다면 한다는 한가 한가요 한지 한데 할까 할까요 할지 할때 할수 합니다 \
    합니까 해서 해야 해요 해도 해줘 하여 된 될 됨 돼 된다 된다면 될까 될까요 될때 됩니다 돼서 \
    돼요 되어 되어야 시켜 시킨 시킬 시킨다 했어 했어요 됐어 됐어요 했을 됐을";

/// Grammar, and the words that a question is wrapped in.
const STOP_WORDS: &str = "\
    것 거 건 걸 게 수 때 법 방법 좀 왜 뭐 뭘 뭔 뭐야 뭐지 뭐예요 뭔가 뭔가요 뭔지 무엇 무슨 어떤 \
    어떻게 어떡해 어디 어디서 언제 어느 누가 이 그 저 내 제 나 우리 이거 이것 그것 이런 그런 및 \
    등 또는 그리고 하지만 대한 대해 대해서 관한 관련 위한 위해 위해서 통해 통한 있 없 않 싶 싶다 \
    싶어 싶어요 싶은데 있어 있어요 하 되 안 잘 더 중 알려줘 알려주세요 궁금 경우";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Ending {
    AfterNoun,
    AfterVerb,
}

static ENDINGS: LazyLock<HashMap<String, Ending>> = LazyLock::new(|| {
    let mut after_noun = vec!["들".to_owned()];
    for particle in PARTICLES.split_whitespace() {
        after_noun.extend([particle.to_owned(), format!("들{particle}")]);
    }
    for verb in LIGHT_VERBS.split_whitespace() {
        after_noun.extend(
            VERB_ENDINGS
                .split_whitespace()
                .map(|ending| format!("{verb}{ending}")),
        );
    }
    after_noun.extend(MERGED_FORMS.split_whitespace().map(str::to_owned));
    let after_verb = VERB_ENDINGS
        .split_whitespace()
        .map(|ending| (ending.to_owned(), Ending::AfterVerb));
    after_noun
        .into_iter()
        .map(|ending| (ending, Ending::AfterNoun))
        .chain(after_verb)
        .collect()
});

/// One way to read a word as a stem and an ending.
#[derive(Clone, Copy, Debug)]
pub struct Reading<'a> {
    pub stem: &'a str,
    /// The ending may as well be the word's own last syllable, as in 재시도 and 고양이.
    pub is_doubtful: bool,
    /// The stem may be a verb's, whose last syllable changes with its ending.
    pub may_be_verb: bool,
}

pub fn is_ending(text: &str) -> bool {
    ENDINGS.contains_key(text)
}

pub fn is_stop_word(word: &str) -> bool {
    static SET: LazyLock<HashSet<&str>> = LazyLock::new(|| STOP_WORDS.split_whitespace().collect());
    let is_bare_verb =
        is_ending(word) && word.starts_with(['하', '했', '할', '해', '되', '된', '될', '돼', '합']);
    SET.contains(word)
        || is_bare_verb
        || readings(word).any(|reading| !reading.is_doubtful && SET.contains(reading.stem))
}

/// The likely readings, shortest stem first.
pub fn readings(word: &str) -> impl Iterator<Item = Reading<'_>> {
    word.char_indices().skip(1).filter_map(|(at, first)| {
        let (stem, ending) = word.split_at(at);
        let kind = ending_after(stem, ending)?;
        let is_doubtful = ending.chars().count() == 1 && !"을를은는에".contains(first);
        // After one syllable these are nearly always the rest of a noun: 속도, 결과는, 회의, 권한.
        let is_noun =
            "가의와과로도만".contains(first) || (is_doubtful && !"이기다".contains(first));
        let may_be_verb = kind == Ending::AfterVerb;
        (stem.chars().count() > 1 || !is_noun).then_some(Reading {
            stem,
            is_doubtful,
            may_be_verb,
        })
    })
}

/// Whether `rest` is nothing, or an ending that can follow `stem`.
pub fn can_follow(stem: &str, rest: &str) -> bool {
    rest.is_empty() || ending_after(stem, rest).is_some()
}

/// Many particles come in pairs, one for after a vowel and one for after a consonant. So 차이 is not
/// 차 and 이.
fn ending_after(stem: &str, ending: &str) -> Option<Ending> {
    let kind = *ENDINGS.get(ending)?;
    let tail = Syllable::of(stem.chars().next_back()?)?.tail;
    let agrees = match ending.chars().next()? {
        '이' if ending == "이" => tail != NO_TAIL,
        '을' | '은' | '과' | '으' => tail != NO_TAIL,
        '가' | '를' | '와' | '란' | '랑' | '야' => tail == NO_TAIL,
        '로' => tail == NO_TAIL || tail == TAIL_L,
        _ => true,
    };
    agrees.then_some(kind)
}

/// What a verb's stem becomes when an ending merges with it: 바꾼, 바꿀 and 바꿔 for 바꾸.
pub fn conjugations(stem: &str) -> Vec<String> {
    let Some((at, last)) = stem.char_indices().next_back() else {
        return Vec::new();
    };
    let Some(last) = Syllable::of(last) else {
        return Vec::new();
    };
    if last.tail != NO_TAIL && last.tail != TAIL_L {
        return Vec::new();
    }
    let mut forms = [TAIL_N, TAIL_L, TAIL_M, TAIL_B]
        .map(|tail| Syllable { tail, ..last })
        .to_vec();
    if last.tail == NO_TAIL {
        let merged = MERGED_VOWELS.iter().find(|(plain, _)| *plain == last.vowel);
        let vowel = merged.map_or(last.vowel, |(_, merged)| *merged);
        forms.extend([NO_TAIL, TAIL_SS].map(|tail| Syllable {
            vowel,
            tail,
            ..last
        }));
    }
    forms
        .into_iter()
        .filter(|form| *form != last)
        .map(|form| format!("{}{}", &stem[..at], form.letter()))
        .collect()
}

/// The syllables that differ from this one by one key.
pub fn near_syllables(letter: char) -> Vec<char> {
    let Some(typed) = Syllable::of(letter) else {
        return Vec::new();
    };
    let leads = (0..LEADS).map(|lead| Syllable { lead, ..typed });
    let vowels = (0..VOWELS).map(|vowel| Syllable { vowel, ..typed });
    let tails = (0..TAILS).map(|tail| Syllable { tail, ..typed });
    leads
        .chain(vowels)
        .chain(tails)
        .filter(|other| *other != typed)
        .map(Syllable::letter)
        .collect()
}

// Unicode numbers the syllables by their leading consonant, vowel and trailing consonant.
const LEADS: u32 = 19;
const VOWELS: u32 = 21;
const TAILS: u32 = 28;
const NO_TAIL: u32 = 0;
const TAIL_N: u32 = 4;
const TAIL_L: u32 = 8;
const TAIL_M: u32 = 16;
const TAIL_B: u32 = 17;
const TAIL_SS: u32 = 20;
/// ㅗ to ㅘ, ㅜ to ㅝ, ㅡ to ㅓ and ㅣ to ㅕ.
const MERGED_VOWELS: [(u32, u32); 4] = [(8, 9), (13, 14), (18, 4), (20, 6)];

#[derive(Clone, Copy, PartialEq, Eq)]
struct Syllable {
    lead: u32,
    vowel: u32,
    tail: u32,
}

impl Syllable {
    fn of(letter: char) -> Option<Self> {
        let number = ('가'..='힣')
            .contains(&letter)
            .then(|| letter as u32 - '가' as u32)?;
        Some(Self {
            lead: number / TAILS / VOWELS,
            vowel: number / TAILS % VOWELS,
            tail: number % TAILS,
        })
    }

    fn letter(self) -> char {
        let number = (self.lead * VOWELS + self.vowel) * TAILS + self.tail;
        char::from_u32('가' as u32 + number).expect("every combination is a syllable")
    }
}
