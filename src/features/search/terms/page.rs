//! The Admin tab's page for the company's terms, and its form. It also shows how far the model has
//! read.

use slack_morphism::prelude::{SlackBlock, SlackModalView};

use super::{count_groups, read, replace};
use crate::{
    error::Result,
    features::{
        Registry,
        search::{Progress, progress},
    },
    home::{self, admin::Page},
    i18n::Locale,
    ingress::{Ack, Click, Submission},
    slack::{blocks, markup::utf16_len},
    t,
    workspace::{Ctx, Person, Role, audit::Actor},
};

/// The button, and the form that it opens.
const EDIT: &str = "search:terms";
/// Slack's limit for one input.
const CHARS_IN_INPUT: usize = 3000;
/// An input with more than this is followed by an empty one.
const NEARLY_FULL_CHARS: usize = 2000;
const FIRST_FIELD: &str = "terms-0";

pub fn register(registry: &mut Registry) {
    registry.admin_pages.push(Page {
        name: "search",
        label: "search-terms-page",
        draw: home::draw_with(draw),
    });
    registry.router.action(EDIT, Role::Admin, open_form);
    registry.router.submission(EDIT, Role::Admin, save);
}

async fn draw(ctx: Ctx, person: Person, _state: String) -> Result<Vec<SlackBlock>> {
    let progress = match ctx.config.model_dir {
        Some(_) => Some(progress(&ctx.db).await?),
        None => None,
    };
    let mut view = vec![meaning_status(person.locale, progress), blocks::divider()];
    view.extend(page(person.locale, &read(&ctx.db).await?));
    Ok(view)
}

async fn open_form(ctx: Ctx, person: Person, _click: Click) -> Result<Ack> {
    Ok(Ack::Open(form(person.locale, &read(&ctx.db).await?)))
}

async fn save(ctx: Ctx, person: Person, submission: Submission) -> Result<Ack> {
    let form = &submission.modal.form;
    let parts = submission.fields.iter().map(|field| form.text(field));
    let parts: Vec<_> = parts.filter(|part| !part.is_empty()).collect();
    let saved = replace(&ctx, &Actor::Slack(person.id.clone()), &parts.join("\n")).await;
    saved.map_err(|error| error.in_field(FIRST_FIELD))?;
    home::refresh(&ctx, &person.id);
    Ok(Ack::Done)
}

/// `progress` is `None` without a model.
fn meaning_status(locale: Locale, progress: Option<Progress>) -> SlackBlock {
    blocks::words(&match progress {
        Some(Progress { embedded, total }) => {
            t!(
                locale,
                "search-meaning-on",
                embedded = embedded,
                total = total
            )
        }
        None => t!(locale, "search-meaning-off"),
    })
}

fn page(locale: Locale, lines: &str) -> Vec<SlackBlock> {
    let about = t!(locale, "search-terms-about", count = count_groups(lines));
    let edit = blocks::button(&t!(locale, "search-terms-edit"), EDIT, "");
    let mut view = vec![blocks::words(&about), blocks::actions([edit])];
    if !lines.is_empty() {
        view.push(blocks::words(lines));
    }
    view
}

fn form(locale: Locale, lines: &str) -> SlackModalView {
    let mut view = vec![blocks::words(&t!(locale, "search-terms-how"))];
    for (number, part) in split_into_inputs(lines).iter().enumerate() {
        let label = match number {
            0 => t!(locale, "search-terms-label"),
            _ => t!(locale, "search-terms-more"),
        };
        let editor = blocks::text_input("value", part).with_multiline(true);
        let input = blocks::input(&format!("terms-{number}"), &label, editor);
        view.push(input.with_optional(true).into());
    }
    let title = t!(locale, "search-terms-page");
    blocks::form(locale, EDIT, &title, &t!(locale, "button-save"), view)
}

/// Whole lines to each input, and always room for more.
fn split_into_inputs(lines: &str) -> Vec<String> {
    let mut inputs = Vec::new();
    let mut input = String::new();
    for line in lines.split_inclusive('\n') {
        if utf16_len(&input) + utf16_len(line) > CHARS_IN_INPUT {
            inputs.push(std::mem::take(&mut input));
        }
        input.push_str(line);
    }
    let is_nearly_full = utf16_len(&input) > NEARLY_FULL_CHARS;
    inputs.push(input);
    inputs.extend(is_nearly_full.then(String::new));
    inputs
}
