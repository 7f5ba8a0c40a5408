//! Telling the admin what a change of times does to the occurrences around it.

pub use super::edit::Notice;
use crate::{
    i18n::Locale,
    slack::{Content, blocks},
    t,
};

/// A modal holds 100 blocks.
const MAX_SHOWN: usize = 50;

/// One notice, as plain text.
pub fn in_words(locale: Locale, notice: &Notice) -> String {
    let local_time = locale.moment(notice.zone.local(notice.time));
    t!(
        locale,
        "schedule-notice",
        name = notice.schedule.as_str(),
        effect = <&str>::from(notice.effect),
        moment = format!("{local_time} ({})", notice.zone)
    )
}

/// The answer to a form that has changed the workspace's zone. `None` if there is nothing to tell.
pub fn summary(locale: Locale, notices: &[Notice]) -> Option<Content> {
    if notices.is_empty() {
        return None;
    }
    let lead = t!(locale, "schedule-notices-lead");
    let mut shown = vec![blocks::words(&lead)];
    for notice in notices.iter().take(MAX_SHOWN) {
        shown.push(blocks::words(&in_words(locale, notice)));
    }
    if notices.len() > MAX_SHOWN {
        let count = notices.len() - MAX_SHOWN;
        shown.push(blocks::context(&t!(
            locale,
            "schedule-notices-more",
            count = count
        )));
    }
    Some(Content::new(&lead, shown))
}
