//! Telling the admin what a change of times does to the occurrences around it.

use crate::{
    i18n::Locale,
    ingress::Ack,
    scheduler::edit::Notice,
    slack::{Content, blocks},
    t,
};

/// A modal holds 100 blocks.
const MOST_SHOWN: usize = 50;

/// Plain text.
pub fn in_words(locale: Locale, notice: &Notice) -> String {
    let moment = format!(
        "{} ({})",
        locale.moment(notice.zone.local(notice.time)),
        notice.zone
    );
    t!(
        locale,
        "schedule-notice",
        name = notice.schedule.as_str(),
        effect = <&str>::from(notice.effect),
        moment = moment
    )
}

/// The answer to a form that has moved the workspace's zone.
pub fn tell(locale: Locale, notices: &[Notice]) -> Ack {
    if notices.is_empty() {
        return Ack::Done;
    }
    let lead = t!(locale, "schedule-notices-lead");
    let mut shown = vec![blocks::words(&lead)];
    shown.extend(
        notices
            .iter()
            .take(MOST_SHOWN)
            .map(|notice| blocks::words(&in_words(locale, notice))),
    );
    if notices.len() > MOST_SHOWN {
        shown.push(blocks::context(&t!(
            locale,
            "schedule-notices-more",
            count = notices.len() - MOST_SHOWN
        )));
    }
    Ack::Tell(Content::new(&lead, shown))
}
