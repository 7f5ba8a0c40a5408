//! The blocks of the Today tab.

use slack_morphism::prelude::SlackBlock;

use super::{TAB, activity::Activity};
use crate::{
    clock::Time,
    content::notes::views::note_row,
    features::{
        HomeSections,
        til::{
            action,
            store::today::{Draft, Page, Pages, Today, Trashed},
            views,
        },
    },
    home,
    slack::blocks::{self, Span},
    t,
    workspace::{Identity, Person},
};

/// Room for all the blocks that are not rows of a list, and for the tab bar.
const OTHER_BLOCKS: usize = 16;

pub struct TodayView<'a> {
    pub person: &'a Person,
    pub identity: &'a Identity,
    pub sections: &'a HomeSections,
    pub now: Time,
    pub pages: Pages,
}

#[derive(Clone, Copy)]
enum List {
    Drafts,
    Notes,
    Trash,
}

impl List {
    /// The key of its heading in the locale files.
    fn heading(self) -> &'static str {
        match self {
            Self::Drafts => "today-drafts",
            Self::Notes => "today-notes",
            Self::Trash => "today-trash",
        }
    }

    /// The pages with this list's moved by `step`. `None` before the first page.
    fn turn(self, mut pages: Pages, step: i16) -> Option<Pages> {
        let page = match self {
            Self::Drafts => &mut pages.drafts,
            Self::Notes => &mut pages.notes,
            Self::Trash => &mut pages.trash,
        };
        *page = page.checked_add_signed(step)?;
        Some(pages)
    }
}

impl TodayView<'_> {
    pub fn blocks(&self, today: &Today, activity: &Activity) -> Vec<SlackBlock> {
        let locale = self.person.locale;
        let rows = today.drafts.items.len() + today.notes.items.len() + today.trash.items.len();
        // Blocks are large, so the list is allocated once rather than copied as it grows.
        let mut view = Vec::with_capacity(2 * rows + OTHER_BLOCKS);

        view.extend(self.sections.headers.iter().map(|header| header(locale)));
        let streak = t!(locale, "today-streak", days = activity.streak());
        let write = blocks::button(&t!(locale, "today-write"), action::WRITE, "");
        view.push(blocks::section_with(&streak, blocks::primary(write)));
        view.push(blocks::section(&activity.grid()));
        if today.drafts.items.is_empty() && today.notes.items.is_empty() {
            view.push(blocks::context(&t!(locale, "today-empty")));
        }

        self.add_list(&mut view, List::Drafts, &today.drafts, |draft| {
            self.draft_row(draft)
        });
        self.add_list(&mut view, List::Notes, &today.notes, |note| {
            note_row(self.person, note)
        });
        self.add_list(&mut view, List::Trash, &today.trash, |trashed| {
            self.trash_row(trashed)
        });
        self.add_footer(&mut view, today);
        view
    }

    /// An empty first page is left out, heading and all.
    fn add_list<T>(
        &self,
        view: &mut Vec<SlackBlock>,
        list: List,
        page: &Page<T>,
        row: impl Fn(&T) -> [SlackBlock; 2],
    ) {
        let pager = self.pager(list, page.has_more);
        if page.items.is_empty() && pager.is_none() {
            return;
        }
        view.push(blocks::header(&t!(self.person.locale, list.heading())));
        view.extend(page.items.iter().flat_map(row));
        view.extend(pager);
    }

    fn add_footer(&self, view: &mut Vec<SlackBlock>, today: &Today) {
        let locale = self.person.locale;
        let reminders_on = today.preferences.reminders;
        view.push(blocks::divider());
        view.push(blocks::section_with(
            &views::reminder_status(locale, reminders_on),
            views::reminder_switch(locale, reminders_on),
        ));
        for switch in &self.sections.switches {
            view.push(switch(locale, &today.preferences));
        }
        // Slack refuses a row without buttons.
        if !self.sections.buttons.is_empty() {
            let buttons = self.sections.buttons.iter().map(|button| button(locale));
            view.push(blocks::actions(buttons));
        }
    }

    fn draft_row(&self, draft: &Draft) -> [SlackBlock; 2] {
        let person = self.person;
        let locale = person.locale;
        let link = views::draft_link(
            self.identity,
            locale,
            &draft.dm,
            &draft.thread_ts,
            &draft.excerpt,
        );
        let when = match draft.delete_at {
            Some(delete_at) if delete_at > self.now => {
                let time = person.moment(delete_at);
                t!(locale, "today-draft-doomed", time = time)
            }
            _ => {
                let time = person.moment(draft.created_at);
                t!(locale, "today-draft-started", time = time)
            }
        };
        [
            blocks::section(&format!("{link}\n_{when}_")),
            views::draft_buttons(locale, Some(draft.id)),
        ]
    }

    fn trash_row(&self, trashed: &Trashed) -> [SlackBlock; 2] {
        let locale = self.person.locale;
        let time = self.person.moment(trashed.kept_until);
        let text = blocks::rich([
            Span::Plain(&views::draft_label(locale, &trashed.excerpt)),
            Span::Plain("\n"),
            Span::Italic(&t!(locale, "today-trash-until", time = time)),
        ]);
        let restore = blocks::button(&t!(locale, "draft-restore"), action::RESTORE, trashed.id);
        [text, blocks::actions([restore])]
    }

    fn pager(&self, list: List, has_more: bool) -> Option<SlackBlock> {
        let button = |label: &'static str, step| {
            let state = serde_json::to_string(&list.turn(self.pages, step)?).ok()?;
            Some(home::link(
                &t!(self.person.locale, label),
                TAB,
                label,
                state,
            ))
        };
        let mut buttons = Vec::from_iter(button("button-previous", -1));
        if has_more {
            buttons.extend(button("button-next", 1));
        }
        (!buttons.is_empty()).then(|| blocks::actions(buttons))
    }
}
