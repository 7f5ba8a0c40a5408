//! Connections that stall in the middle of a body keep nobody else out.

use tilbot::ingress::{http::MAX_BODY_BYTES, server::MAX_CONNECTIONS};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

use crate::{assert_contains, support::*};

/// Sends `sent` bytes of a body of `length`, unsigned, on a new connection.
async fn begin_request(pod: &Process, length: usize, sent: usize) -> TcpStream {
    let mut stream = TcpStream::connect(pod.url.trim_start_matches("http://"))
        .await
        .unwrap();
    let head =
        format!("POST /slack/events HTTP/1.1\r\nhost: x\r\ncontent-length: {length}\r\n\r\n");
    stream
        .write_all((head + &"x".repeat(sent)).as_bytes())
        .await
        .ok();
    stream
}

/// A body must be read whole before its signature can be found wrong.
async fn assert_read_whole(pod: &Process, length: usize) {
    let mut status = [0; 12];
    begin_request(pod, length, length)
        .await
        .read_exact(&mut status)
        .await
        .expect("the pod hung up");
    assert_eq!(
        String::from_utf8_lossy(&status),
        "HTTP/1.1 401",
        "{length} bytes"
    );
}

#[tokio::test]
async fn bodies_that_fill_the_memory_make_way_for_requests_of_any_size() {
    let world = World::without_pods().await;
    let pod = world.spawn("gasan").await;
    let mina = world.member("mina");

    let mut stalled = Vec::new();
    for _ in 0..2 {
        let stall = |_| begin_request(&pod, MAX_BODY_BYTES, MAX_BODY_BYTES - 1);
        stalled.extend(futures::future::join_all((0..16).map(stall)).await);
        // The pod reads what the kernel has buffered.
        tokio::time::sleep(std::time::Duration::from_millis(500)).await;

        assert_contains!(mina.command("/til still here").await.body, "Saved");
        for length in [100, 300_000, MAX_BODY_BYTES] {
            assert_read_whole(&pod, length).await;
        }
    }
}

#[tokio::test]
async fn bodies_that_take_every_connection_make_way_for_new_ones() {
    rlimit::increase_nofile_limit(8 * MAX_CONNECTIONS as u64).unwrap();
    let world = World::without_pods().await;
    let pod = world.spawn("gasan").await;

    let mut stalled = Vec::new();
    for number in 0..MAX_CONNECTIONS + 500 {
        stalled.push(begin_request(&pod, MAX_BODY_BYTES, 100).await);
        // Often enough that the queue of connections to accept never overflows.
        if number % 50 == 0 {
            assert_read_whole(&pod, 100).await;
        }
    }

    assert_read_whole(&pod, 300_000).await;
    assert_contains!(
        world.member("mina").command("/til still here").await.body,
        "Saved"
    );
}
