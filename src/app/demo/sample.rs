//! The demo's workspace. Its members and their words are made up, and all of it goes in the way
//! people would put it.

use chrono::TimeDelta;

use crate::{
    error::Result,
    features::{
        admin,
        transfer::{import::Import, note_file::NoteFile, source::Entry},
    },
    sim::{Draft, LocalSlack, Member, Person},
    workspace::{Ctx, audit::Actor, people, settings::Key},
};

/// Hours ago, author, channel, text, and how many colleagues reacted.
const POSTS: [(i64, &str, &str, &str, usize); 7] = [
    (
        46,
        "jun",
        "backend",
        "`SELECT … FOR UPDATE SKIP LOCKED` 를 쓰면 큐 테이블을 여러 워커가 기다림 없이 나눠 읽을 수 있어요. #postgres",
        3,
    ),
    (
        44,
        "alex",
        "frontend",
        "`text-wrap: balance` evens out the lines of a heading with no JavaScript at all. #css",
        2,
    ),
    (
        28,
        "sora",
        "backend",
        "Redis는 failover 때 이미 응답한 쓰기도 잃을 수 있어요. 쿠폰처럼 중요한 값은 SQL에 먼저 남기세요. #redis",
        2,
    ),
    (27, "alex", "backend", "thanks!", 0),
    (
        23,
        "mina",
        "backend",
        "A `preStop` wait matters because Kubernetes removes a pod's endpoints and sends SIGTERM at the same time. #kubernetes",
        1,
    ),
    (
        5,
        "sora",
        "frontend",
        "한글 입력 중에는 `keydown` 이 두 번 올 수 있어요. `event.isComposing` 을 확인하면 됩니다. #javascript",
        3,
    ),
    (
        2,
        "jun",
        "backend",
        "`git rebase --update-refs` moves a whole stack of branches along in one go. #git",
        1,
    ),
];

/// Days ago, title and body. Each member gets these in their own language.
const NOTES: [(i64, [(&str, &str); 2]); 6] = [
    (
        1,
        [
            (
                "Partial indexes stay small",
                "`CREATE INDEX … WHERE state = 'open'` covers only the rows that a queue reads. #postgres",
            ),
            (
                "부분 인덱스는 작게 유지된다",
                "`CREATE INDEX … WHERE state = 'open'` 은 큐가 읽는 행만 담는다. #postgres",
            ),
        ],
    ),
    (
        2,
        [
            (
                "git worktree for quick reviews",
                "A second checkout without a second clone:\n\n```\ngit worktree add ../review main\n```\n\n#git",
            ),
            (
                "리뷰할 때는 git worktree",
                "clone 없이 작업 폴더를 하나 더 만든다.\n\n```\ngit worktree add ../review main\n```\n\n#git",
            ),
        ],
    ),
    (
        5,
        [
            (
                "Monotonic clocks for timeouts",
                "The wall clock can jump, so measure durations with `Instant`. #rust",
            ),
            (
                "타임아웃에는 단조 시계",
                "벽시계는 건너뛸 수 있으니 경과 시간은 `Instant` 로 잰다. #rust",
            ),
        ],
    ),
    (
        6,
        [
            (
                "jq can edit deep paths",
                "`jq '.spec.replicas = 3'` prints the whole document with one value changed. #shell",
            ),
            (
                "jq로 깊은 값 바꾸기",
                "`jq '.spec.replicas = 3'` 은 값 하나만 바꾼 문서 전체를 출력한다. #shell",
            ),
        ],
    ),
    (
        12,
        [
            (
                "EXPLAIN with BUFFERS",
                "`EXPLAIN (ANALYZE, BUFFERS)` tells a cold cache from a bad plan. #postgres",
            ),
            (
                "EXPLAIN에는 BUFFERS",
                "`EXPLAIN (ANALYZE, BUFFERS)` 로 캐시 문제와 실행 계획 문제를 구분한다. #postgres",
            ),
        ],
    ),
    (
        20,
        [
            (
                "Hangul has two spellings",
                "macOS stores file names decomposed, so normalise before comparing. #unicode",
            ),
            (
                "한글은 표기가 두 가지",
                "macOS는 파일 이름을 자모로 풀어 저장하므로 비교 전에 정규화한다. #unicode",
            ),
        ],
    ),
];

/// Today's finished note and open draft, in English and in Korean.
const TODAY: [(&str, &str); 2] = [
    (
        "`now()` in PostgreSQL is the start of the transaction; `clock_timestamp()` is the real time. #postgres",
        "Why our retries piled up on Tuesday",
    ),
    (
        "PostgreSQL의 `now()` 는 트랜잭션 시작 시각이고, 실제 시각은 `clock_timestamp()` 다. #postgres",
        "화요일에 재시도가 쌓인 이유",
    ),
];

pub async fn populate(ctx: &Ctx, slack: &LocalSlack) -> Result<()> {
    let members = [
        Person::new("mina").real_name("Mina").admin(),
        Person::new("jun").real_name("준").locale("ko-KR").admin(),
        Person::new("sora").real_name("소라").locale("ko-KR"),
        Person::new("alex").real_name("Alex"),
    ]
    .map(|person| slack.add_member(person));
    let channels = ["backend", "frontend", "digest", "general"].map(|name| slack.channel(name));
    for (channel, member) in channels
        .iter()
        .flat_map(|channel| members.iter().map(move |member| (channel, member)))
    {
        channel.add(member);
    }
    let settings = [
        (
            Key::TechChannels,
            format!("{},{}", channels[0].id(), channels[1].id()),
        ),
        (Key::DigestChannel, channels[2].id().to_string()),
        (Key::Locale, "en".into()),
        // The local Slack has no rate limits to wait for.
        (Key::Pace, "10000".into()),
    ];
    admin::settings::change(ctx, &Actor::CommandLine("demo".into()), &settings).await?;

    for (hours_ago, author, channel, text, reactions) in POSTS {
        let author = slack.member(author);
        let draft = Draft::new(text).at(slack.now() - TimeDelta::hours(hours_ago));
        let post = author.say(&slack.channel(channel), draft).await;
        for colleague in members
            .iter()
            .filter(|member| member.id() != author.id())
            .take(reactions)
        {
            colleague.react(&post, "+1").await;
        }
    }
    for member in &members {
        write_notes(ctx, member).await?;
    }
    slack.idle().await;
    Ok(())
}

async fn write_notes(ctx: &Ctx, member: &Member) -> Result<()> {
    let person = people::find(ctx, &member.id().to_string().into()).await?;
    let language = person.locale as usize;
    let now = ctx.now();
    let earlier = NOTES.map(|(days_ago, texts)| {
        let (title, body) = texts[language];
        let created = Some(now - TimeDelta::days(days_ago));
        Entry {
            path: String::new(),
            note: Ok(NoteFile {
                title: title.into(),
                body: body.into(),
                created,
                ..NoteFile::default()
            }),
        }
    });
    Import::new(ctx, &person, earlier.into_iter())
        .step()
        .await?;
    let (note, draft) = TODAY[language];
    member.command(&format!("/til {note}")).await;
    member.dm(draft).await;
    Ok(())
}
