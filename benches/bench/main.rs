//! The benchmarks of `docs/benchmarks.md`. `scripts/bench` provides the servers.

#[path = "../../tests/support/mod.rs"]
mod support;

mod bot;
mod client;
mod contender;
mod corpus;
mod deadlines;
mod distance;
mod drops;
mod measure;
mod requests;
mod schedules;
mod search;
mod size;
mod soak;
mod stand_in;

#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: tikv_jemallocator::Jemalloc = tikv_jemallocator::Jemalloc;

const ALL: [&str; 7] = [
    "bot",
    "drops",
    "deadlines",
    "schedules",
    "distance",
    "size",
    "soak",
];

/// One thread, so that the load leaves the most to the servers.
#[tokio::main(flavor = "current_thread")]
async fn main() {
    let asked: Vec<String> = std::env::args()
        .skip(1)
        .filter(|arg| !arg.starts_with('-'))
        .collect();
    if let Some(("search", arguments)) = asked.split_first().map(|(name, rest)| (&**name, rest)) {
        return search::run(arguments).await;
    }
    let chosen = if asked.is_empty() {
        ALL.map(String::from).to_vec()
    } else {
        asked
    };
    for name in chosen {
        println!("\n## {name}\n");
        match name.as_str() {
            "bot" => bot::run().await,
            "drops" => drops::run().await,
            "deadlines" => deadlines::run().await,
            "schedules" => schedules::run().await,
            "distance" => distance::run().await,
            "size" => size::run().await,
            "soak" => soak::run().await,
            _ => panic!("the benchmarks are {ALL:?}, and search"),
        }
    }
}
