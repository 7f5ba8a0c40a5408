//! Past a limit comes a quick refusal, and the pod stays small and well.

use std::time::Duration;

use proptest::{prelude::*, strategy::ValueTree, test_runner::TestRunner};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
    time::timeout,
};

use crate::{assert_contains, support::*};

const QUICK: Duration = Duration::from_secs(3);
/// Half the memory limit of the manifests.
const MEMORY_CAP_MEGABYTES: u64 = 256;

async fn connect(pod: &Process) -> TcpStream {
    TcpStream::connect(pod.url.trim_start_matches("http://"))
        .await
        .unwrap()
}

async fn status_line(stream: &mut TcpStream) -> String {
    let mut line = [0; 12];
    stream.read_exact(&mut line).await.map_or_else(
        |_| "closed".into(),
        |_| String::from_utf8_lossy(&line).into(),
    )
}

async fn assert_small_and_well(world: &World, pod: &Process) {
    assert_contains!(
        world
            .member("afterwards")
            .command("/til still here")
            .await
            .body,
        "Saved"
    );
    if let Ok(status) = std::fs::read_to_string(format!("/proc/{}/status", pod.pid())) {
        let peak: u64 = status
            .split("VmHWM:")
            .nth(1)
            .unwrap()
            .split_whitespace()
            .next()
            .unwrap()
            .parse()
            .unwrap();
        assert!(peak / 1024 < MEMORY_CAP_MEGABYTES, "{peak} kB");
    }
}

#[tokio::test]
async fn an_oversized_body_or_header_is_refused_before_it_is_read() {
    let world = World::without_pods().await;
    let pod = world.spawn("gasan").await;
    let head = |rest: &str| format!("POST /slack/events HTTP/1.1\r\nhost: x\r\n{rest}\r\n\r\n");
    let requests = [
        (head("content-length: 5000000000"), "413"),
        (
            head("transfer-encoding: chunked")
                + &format!("100000\r\n{}\r\n", "x".repeat(1 << 20)).repeat(5),
            "413",
        ),
        (head(&format!("x-long: {}", "x".repeat(100_000))), "431"),
    ];

    for (request, status) in requests {
        let (mut from, mut to) = connect(&pod).await.into_split();
        let mut line = [0; 12];
        let (_, read) = timeout(QUICK, async {
            tokio::join!(to.write_all(request.as_bytes()), from.read_exact(&mut line))
        })
        .await
        .unwrap();
        // A reset can overtake the answer while the client is still writing.
        assert!(
            read.is_err() || line.ends_with(status.as_bytes()),
            "{}",
            String::from_utf8_lossy(&line)
        );
    }
    assert_small_and_well(&world, &pod).await;
}

#[tokio::test]
async fn many_large_bodies_that_never_end_are_cut_off_within_a_fixed_memory() {
    let world = World::without_pods().await;
    let pod = world.spawn("gasan").await;
    let most_of_a_body = format!(
        "POST /slack/events HTTP/1.1\r\nhost: x\r\ncontent-length: 4000000\r\n\r\n{}",
        "x".repeat(3_900_000)
    );

    let stall = async |_| {
        let mut stream = connect(&pod).await;
        stream.write_all(most_of_a_body.as_bytes()).await.ok();
        status_line(&mut stream).await
    };
    let answers = timeout(
        Duration::from_secs(15),
        futures::future::join_all((0..120).map(stall)),
    )
    .await
    .unwrap();

    assert!(
        answers.iter().any(|answer| answer.ends_with("408")),
        "{answers:?}"
    );
    assert_small_and_well(&world, &pod).await;
}

#[tokio::test]
async fn more_idle_and_slow_connections_than_a_pod_takes_do_not_starve_it() {
    let crowd = tilbot::ingress::server::MAX_CONNECTIONS + 200;
    rlimit::increase_nofile_limit(4 * crowd as u64).unwrap();
    let world = World::without_pods().await;
    let pod = world.spawn("gasan").await;

    let mut loiterers = Vec::new();
    for number in 0..crowd {
        let mut stream = connect(&pod).await;
        if number % 2 == 0 {
            stream
                .write_all(b"POST /slack/events HTTP/1.1\r\nhost:")
                .await
                .ok();
        }
        loiterers.push(stream);
    }

    assert_small_and_well(&world, &pod).await;
    assert_eq!(
        timeout(QUICK, status_line(&mut loiterers[1]))
            .await
            .unwrap(),
        "closed"
    );
}

#[tokio::test]
async fn a_draft_past_the_size_of_a_note_is_refused_and_kept() {
    let world = World::new().await;
    let mina = world.member("mina");
    let root = mina.dm("An epic").await;
    for _ in 0..8 {
        mina.reply(&root, "word ".repeat(7000)).await;
    }

    mina.on(&mina.sees_dm("This is now a draft").await)
        .click("Done")
        .await;

    mina.sees_ephemeral("A note holds up to 256 KB").await;
    assert_contains!(mina.open_home().await.text(), "An epic");
}

#[tokio::test]
async fn any_command_text_gets_a_valid_answer_that_keeps_it() {
    let world = World::new().await;
    let mina = world.member("mina");
    let pieces = [
        "search", "help", "검색", "HELP", " ", "\n", "\u{3000}", "```", "`", "*", "_", "~", ">",
        "<", "&", "#", "@here", ":+1:",
    ];
    let piece = prop_oneof![4 => proptest::sample::select(pieces.to_vec()).prop_map(String::from), 2 => "\\PC{1,6}", 1 => "[가-힣&]{300,700}"];
    let texts = proptest::collection::vec(piece, 0..7).prop_map(|pieces| pieces.concat());
    let mut runner = TestRunner::deterministic();

    for _ in 0..std::env::var("PROPTEST_CASES").map_or(150, |cases| cases.parse().unwrap()) {
        let text = format!("{} tail", texts.new_tree(&mut runner).unwrap().current());
        let answer = mina.command(&format!("/til {text}")).await.body;
        assert!(
            answer.contains("Saved.") || answer.contains("Save as a note"),
            "{text:?} got {answer}"
        );
    }
    world.settle().await;
}
