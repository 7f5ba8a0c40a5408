//! What converting a text costs, for each of its bytes.

use std::time::Duration;

use nix::time::{ClockId, clock_gettime};
use proptest::{collection::vec, prelude::*, sample::select, test_runner::Config};
use serde_json::json;

use super::{
    super::pages::MAX_PAGE_BYTES,
    Markdown, displayed, leaves, names,
    properties::{FRAGMENTS, config},
};

const PAGE_CHARS: usize = 6000;
const VIEW_BYTES: usize = 250_000;
/// Counted as part of every input, for what any conversion costs.
const FIXED_BYTES: usize = 256;

/// The most for each byte of input. One-letter paragraphs come closest, since the writer parses
/// each of its spellings.
pub(super) const LIMITS: Cost = Cost {
    held: 800.0,
    allocated: 35_000.0,
    output: 80.0,
    cpu_nanos: 150_000.0,
};

#[derive(Clone, Copy, Debug)]
pub(super) struct Cost {
    /// The peak of memory.
    pub held: f64,
    /// All memory ever asked for, which counts work exactly where the work allocates.
    pub allocated: f64,
    pub output: f64,
    /// This thread's own time, which a busy machine hardly changes.
    pub cpu_nanos: f64,
}

impl Cost {
    /// Converts `input` in every direction, and checks that each page and the editor fit.
    pub fn of(input: &str) -> Self {
        let started = cpu_time();
        let mut output = 0;
        let memory = allocation_counter::measure(|| output = convert(input));
        let per_byte = |total: u128| total as f64 / (input.len() + FIXED_BYTES) as f64;
        Self {
            held: per_byte(memory.bytes_max.into()),
            allocated: per_byte(memory.bytes_total.into()),
            output: per_byte(output as u128),
            cpu_nanos: per_byte((cpu_time() - started).as_nanos()),
        }
    }

    /// Each measure as a share of its limit.
    pub fn shares(self) -> [f64; 4] {
        [
            self.held / LIMITS.held,
            self.allocated / LIMITS.allocated,
            self.output / LIMITS.output,
            self.cpu_nanos / LIMITS.cpu_nanos,
        ]
    }

    pub fn is_within_limits(self) -> bool {
        self.shares().iter().all(|share| *share <= 1.0)
    }
}

fn cpu_time() -> Duration {
    clock_gettime(ClockId::CLOCK_THREAD_CPUTIME_ID)
        .unwrap()
        .into()
}

/// Returns the bytes of the largest output.
fn convert(input: &str) -> usize {
    let note = Markdown::new(input);
    let names = names();
    let pages = note.to_pages(&names, PAGE_CHARS);
    let pages: Vec<usize> = pages
        .into_iter()
        .map(|page| serde_json::to_vec(&page).unwrap().len())
        .collect();
    assert!(
        pages.iter().all(|bytes| *bytes <= MAX_PAGE_BYTES),
        "pages of {pages:?} bytes"
    );
    let mut outputs = vec![
        pages.iter().sum(),
        note.title(&names).len() + note.excerpt(&names, 200).len(),
        note.tags().len() + note.mentions().len(),
        note.with_names(&names).len(),
        Markdown::from_mrkdwn(input).as_str().len(),
        Markdown::from_plain(input).as_str().len(),
    ];
    if note.survives_editing() {
        let editor = serde_json::to_string(&note.to_editable()).unwrap();
        assert!(
            editor.len() < VIEW_BYTES,
            "an editor of {} bytes",
            editor.len()
        );
        outputs.push(editor.len());
    }
    outputs.push(Markdown::join([note]).as_str().len());
    outputs.into_iter().max().unwrap()
}

/// Each part is repeated to its share of `bytes`, or written once if its share is 0.
pub(super) fn spell(parts: &[(String, usize)], bytes: usize) -> String {
    let shares = parts.iter().map(|(_, share)| share).sum::<usize>().max(1);
    parts
        .iter()
        .map(|(text, share)| text.repeat((bytes * share / shares / text.len().max(1)).max(1)))
        .collect()
}

fn address(bytes: usize) -> String {
    format!("https://a.io/{}", "x".repeat(bytes))
}

fn sparse_table() -> String {
    format!(
        "{}|\n{}|\n{}\n",
        "|a".repeat(300),
        "|-".repeat(300),
        "|b\n".repeat(600)
    )
}

#[test]
fn texts_that_multiply_cost_no_more_than_their_size() {
    let inputs = [
        ("sparse tables", sparse_table().repeat(4)),
        (
            "sparse table in a quote",
            sparse_table()
                .lines()
                .map(|line| format!("> {line}\n"))
                .collect(),
        ),
        (
            "styled label",
            format!("[{}]({})", "*a* ".repeat(3000), address(2900)),
        ),
        (
            "images in a label",
            format!("[{}]({})", "a![b](http://c)".repeat(1000), address(2900)),
        ),
        (
            "references",
            format!("{}\n\n[r]: {}", "[r] ".repeat(100), address(900)),
        ),
        (
            "references to a title",
            format!("{}\n\n[r]: x '{}'", "[r] ".repeat(100), "t".repeat(500)),
        ),
        ("alternating lists", "- a\n  1. b\n".repeat(1500)),
        ("alternating styles", "*a*b".repeat(2000)),
        ("control characters", "\u{1}".repeat(20_000)),
        (
            "long language",
            format!("```{}\n{}", "l".repeat(50_000), "code\n".repeat(3000)),
        ),
    ];
    for (name, input) in inputs {
        let cost = Cost::of(&input);
        assert!(cost.is_within_limits(), "{name}: {cost:?}");
    }
}

#[test]
fn deep_nesting_over_many_lines_is_shown_as_typed_and_quickly() {
    for (opening, line) in [(">", "a\n"), ("- ", "a\n"), (">-\t", "\n"), ("1. ", "a\n")] {
        let source = format!(
            "{}{}end",
            opening.repeat(130_000 / opening.len()),
            line.repeat(65_000)
        );
        let started = cpu_time();
        assert!(
            Markdown::new(&source).plain_text(&names()) == source,
            "{opening}"
        );
        assert!(cpu_time() - started < Duration::from_secs(1), "{opening}");
    }
}

#[test]
fn markup_that_costs_too_much_keeps_its_text_and_its_address() {
    assert_eq!(
        Markdown::new(sparse_table()).plain_text(&names()),
        sparse_table().trim()
    );

    let link = displayed(&format!("[{}]({})", "*a* ".repeat(3000), address(2900)));
    assert_eq!(
        link[0]["elements"],
        json!([{"type": "link", "url": address(2900), "text": "a ".repeat(3000)}])
    );

    let references = displayed(&format!("{}\n\n[r]: {}", "[r] ".repeat(100), address(900)));
    let shown = leaves(&references[0]);
    assert_eq!(shown[0]["url"], address(900));
    assert_eq!(
        shown
            .iter()
            .map(|leaf| leaf["text"].as_str().unwrap().matches('r').count())
            .sum::<usize>(),
        100
    );
}

#[test]
fn ordinary_tables_links_and_prose_are_left_alone() {
    let table = format!("|a|b|c|d|\n|-|-|-|-|\n{}", "|1|\n".repeat(500));
    assert!(
        Markdown::new(table)
            .plain_text(&names())
            .starts_with("a | b | c | d\n1 | ")
    );

    let link = displayed(&format!("[a **b** c *d* e]({})", address(2900)));
    assert_eq!(
        leaves(&link[0])
            .iter()
            .filter(|leaf| leaf["url"] == address(2900))
            .count(),
        5
    );

    assert_eq!(
        Markdown::new("긴 이야기 ".repeat(2000))
            .to_pages(&names(), PAGE_CHARS)
            .len(),
        2
    );
}

#[test]
fn a_large_text_does_not_hold_up_the_only_async_worker() {
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .build()
        .unwrap();
    let (order, finished) = std::sync::mpsc::channel();
    let note = Markdown::new("*a* b\n".repeat(40_000));
    runtime.spawn(async move {
        let other = order.clone();
        tokio::spawn(async move { other.send("other work") });
        note.to_pages(&names(), PAGE_CHARS);
        order.send("large text")
    });
    assert_eq!(
        finished.iter().collect::<Vec<_>>(),
        ["other work", "large text"]
    );
}

proptest! {
    #![proptest_config(Config { cases: config().cases / 8, max_shrink_iters: 64, ..config() })]

    #[test]
    fn any_repeated_markup_costs_no_more_than_its_size(
        parts in vec((vec(select(FRAGMENTS), 1..5).prop_map(|fragments| fragments.concat()), 0..3usize), 1..5),
    ) {
        let cost = Cost::of(&spell(&parts, 8000));
        prop_assert!(cost.is_within_limits(), "{:?}", cost);
    }
}
