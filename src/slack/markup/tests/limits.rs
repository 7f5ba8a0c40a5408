use std::time::{Duration, Instant};

use serde_json::json;

use super::{super::MAX_LIST_DEPTH, Markdown, displayed, names};

#[test]
fn lists_past_the_depth_limit_are_flattened_and_keep_their_text() {
    let source: String = (0..20)
        .map(|depth| format!("{}- x\n", "  ".repeat(depth)))
        .collect();
    let lists = displayed(&source);
    assert_eq!(lists.as_array().unwrap().len(), MAX_LIST_DEPTH);
    assert_eq!(
        lists[MAX_LIST_DEPTH - 1]["indent"],
        json!(MAX_LIST_DEPTH - 1)
    );
    assert_eq!(
        Markdown::new(source).plain_text(&names()),
        ["x"; 20].join("\n")
    );
}

#[test]
fn long_runs_of_markup_take_little_time_and_stack() {
    let convert = || {
        for unit in [
            "> ", "- ", "*a ", "[", "![a](", "<", "`a", "&", "http://", ":a", "#a",
        ] {
            let input = unit.repeat(60_000 / unit.len()) + "end";
            let started = Instant::now();
            for note in [Markdown::new(&input), Markdown::from_mrkdwn(&input)] {
                assert!(
                    json!(note.to_pages(&names(), 3000).last())
                        .to_string()
                        .contains("nd"),
                    "{unit}"
                );
            }
            assert!(started.elapsed() < Duration::from_secs(10), "{unit}");
        }
    };
    std::thread::Builder::new()
        .stack_size(256 * 1024)
        .spawn(convert)
        .unwrap()
        .join()
        .unwrap();
}

#[test]
fn only_the_first_thousand_tags_are_read() {
    let source: String = (0..1001).map(|number| format!("#tag{number} ")).collect();
    let tags = Markdown::new(source).tags();
    assert_eq!(tags.len(), 1000);
    assert_eq!(tags[999], "tag999");
}
