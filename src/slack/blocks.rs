//! Short ways to write Block Kit, each held to Slack's length limit.
//!
//! Parameters named `mrkdwn` are markup: pass people's text through [`escape`] first. All others
//! are plain text.

use serde::{Deserialize, Serialize};
use slack_morphism::prelude::*;

use super::markup::{escape, shorten};
use crate::{i18n::Locale, ids::ChannelId, t};

/// The most characters that Slack takes in a [`text_input`].
pub const MAX_INPUT_CHARS: usize = 3000;
/// The most choices that Slack takes in a [`select`].
pub const MAX_CHOICES: usize = 100;

pub type Choice = SlackBlockChoiceItem<SlackBlockPlainTextOnly>;

/// A message: its blocks, and the line that notifications show.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Content {
    pub text: String,
    pub blocks: Vec<SlackBlock>,
}

impl Content {
    /// `summary` is plain text.
    pub fn new(summary: &str, blocks: Vec<SlackBlock>) -> Self {
        Self {
            text: escape(&shorten(summary, 300)),
            blocks,
        }
    }

    /// Plain text and nothing else. As a rich text block, since an update may replace one only with
    /// another.
    pub fn words(text: &str) -> Self {
        Self::new(text, vec![rich([Span::Plain(&shorten(text, 3000))])])
    }
}

impl From<Content> for SlackMessageContent {
    fn from(content: Content) -> Self {
        Self::new()
            .with_text(content.text)
            .with_blocks(content.blocks)
    }
}

pub fn plain(text: &str, limit: usize) -> SlackBlockPlainTextOnly {
    SlackBlockPlainText::new(non_empty(text, limit)).into()
}

/// Marked verbatim, because Slack would otherwise turn a bare `@here` into a mention.
fn markup(mrkdwn: &str) -> SlackBlockMarkDownText {
    SlackBlockMarkDownText::new(non_empty(mrkdwn, 3000)).with_verbatim(true)
}

fn non_empty(text: &str, limit: usize) -> String {
    if text.is_empty() {
        " ".to_owned()
    } else {
        shorten(text, limit).into_owned()
    }
}

pub fn header(text: &str) -> SlackBlock {
    SlackHeaderBlock::new(plain(text, 150)).into()
}

pub fn section(mrkdwn: &str) -> SlackBlock {
    SlackSectionBlock::new()
        .with_text(markup(mrkdwn).into())
        .into()
}

pub fn section_with(mrkdwn: &str, accessory: impl Into<SlackSectionBlockElement>) -> SlackBlock {
    SlackSectionBlock::new()
        .with_text(markup(mrkdwn).into())
        .with_accessory(accessory.into())
        .into()
}

/// A section of plain text.
pub fn words(text: &str) -> SlackBlock {
    SlackSectionBlock::new()
        .with_text(plain(text, 3000).into())
        .into()
}

pub fn context(mrkdwn: &str) -> SlackBlock {
    SlackContextBlock::new(vec![markup(mrkdwn).into()]).into()
}

pub fn divider() -> SlackBlock {
    SlackDividerBlock::new().into()
}

/// Action ids must differ within a block. The router ignores a `#suffix`, which serves for that.
pub fn actions(
    elements: impl IntoIterator<Item = impl Into<SlackActionBlockElement>>,
) -> SlackBlock {
    SlackActionsBlock::new(elements.into_iter().map(Into::into).collect()).into()
}

pub fn button(label: &str, action: &str, value: impl ToString) -> SlackBlockButtonElement {
    let value = Some(value.to_string()).filter(|value| !value.is_empty());
    SlackBlockButtonElement::new(plain(label, 75))
        .with_action_id(action.into())
        .opt_value(value)
}

/// Slack reports a click on a link too; the router acknowledges this action and does nothing.
pub const LINK_ACTION: &str = "link";

pub fn link_button(label: &str, url: &str) -> SlackBlockButtonElement {
    button(label, LINK_ACTION, "").opt_url(url.parse().ok())
}

pub fn primary(button: SlackBlockButtonElement) -> SlackBlockButtonElement {
    button.with_style(SlackBlockButtonStyle::Primary)
}

/// Asks `question` before the click counts.
pub fn confirmed(
    locale: Locale,
    button: SlackBlockButtonElement,
    question: &str,
) -> SlackBlockButtonElement {
    let title = plain(&t!(locale, "confirm-title"), 100);
    let cancel = plain(&t!(locale, "button-cancel"), 30);
    let confirm = SlackBlockConfirmItem::new(
        title,
        plain(question, 300).into(),
        button.text.clone(),
        cancel,
    );
    button.with_confirm(confirm)
}

pub fn choice(label: &str, value: impl ToString) -> Choice {
    SlackBlockChoiceItem::new(plain(label, 75), value.to_string())
}

/// At most five choices.
pub fn overflow(action: &str, choices: Vec<Choice>) -> SlackBlockOverflowElement {
    SlackBlockOverflowElement::new(choices).with_action_id(action.into())
}

/// At most [`MAX_CHOICES`] choices.
pub fn select(action: &str, choices: Vec<Choice>, chosen: &str) -> SlackBlockStaticSelectElement {
    let initial = choices
        .iter()
        .find(|choice| choice.value == chosen)
        .cloned();
    SlackBlockStaticSelectElement::new()
        .with_action_id(action.into())
        .with_options(choices)
        .opt_initial_option(initial)
}

pub fn text_input(action: &str, initial: &str) -> SlackBlockPlainTextInputElement {
    let initial = Some(initial.to_owned()).filter(|text| !text.is_empty());
    SlackBlockPlainTextInputElement::new()
        .with_action_id(action.into())
        .opt_initial_value(initial)
}

/// `field` names the value in a submitted form, and is what a refusal points at.
pub fn input(
    field: &str,
    label: &str,
    element: impl Into<SlackInputBlockElement>,
) -> SlackInputBlock {
    SlackInputBlock::new(plain(label, 2000), element.into()).with_block_id(field.into())
}

/// The text under an [`input`].
pub fn hint(text: &str) -> SlackBlockPlainTextOnly {
    plain(text, 2000)
}

/// The text in an empty input or picker.
pub fn placeholder(text: &str) -> SlackBlockPlainTextOnly {
    plain(text, 150)
}

/// Slack's own editor, as an input block.
pub fn rich_input(field: &str, label: &str, initial: Option<SlackRichTextBlock>) -> SlackBlock {
    let mut block = serde_json::json!(SlackBlock::from(input(
        field,
        label,
        SlackBlockRichTextInputElement::new("value".into())
    )));
    // slack-morphism would write the initial value without its `type`, which Slack requires.
    if let Some(initial) = initial {
        block["element"]["initial_value"] = serde_json::json!(SlackBlock::from(initial));
    }
    SlackBlock::Unknown(block)
}

/// A modal to read and close.
pub fn dialog(locale: Locale, title: &str, blocks: Vec<SlackBlock>) -> SlackModalView {
    SlackModalView::new(plain(title, 24), blocks).with_close(plain(&t!(locale, "button-close"), 24))
}

/// A modal whose submission is routed by `callback`.
pub fn form(
    locale: Locale,
    callback: &str,
    title: &str,
    submit: &str,
    blocks: Vec<SlackBlock>,
) -> SlackModalView {
    SlackModalView::new(plain(title, 24), blocks)
        .with_callback_id(callback.into())
        .with_submit(plain(submit, 24))
        .with_close(plain(&t!(locale, "button-cancel"), 24))
}

/// A run of text in a [`rich`] block. Nothing in it is read as markup, so it suits people's text.
pub enum Span<'a> {
    Plain(&'a str),
    Bold(&'a str),
    Italic(&'a str),
    Link { url: &'a str, label: &'a str },
    Channel(&'a ChannelId),
}

pub fn rich<'a>(spans: impl IntoIterator<Item = Span<'a>>) -> SlackBlock {
    let text = |text: &str, style| {
        (!text.is_empty()).then(|| {
            SlackRichTextInlineElement::Text(SlackRichTextText::new(text.into()).opt_style(style))
        })
    };
    let spans = spans.into_iter();
    let mut elements = Vec::with_capacity(spans.size_hint().0);
    elements.extend(spans.filter_map(|span| match span {
        Span::Plain(words) => text(words, None),
        Span::Bold(words) => text(words, Some(SlackRichTextStyle::new().with_bold(true))),
        Span::Italic(words) => text(words, Some(SlackRichTextStyle::new().with_italic(true))),
        Span::Link { url, label } => {
            let label = Some(label.to_owned()).filter(|label| !label.is_empty());
            Some(SlackRichTextInlineElement::Link(
                SlackRichTextLink::new(url.into()).opt_text(label),
            ))
        }
        Span::Channel(id) => Some(SlackRichTextInlineElement::Channel(
            SlackRichTextChannel::new(id.into()),
        )),
    }));
    // Slack refuses an empty section.
    if elements.is_empty() {
        elements.extend(text(" ", None));
    }
    SlackRichTextBlock::new(vec![SlackRichTextElement::Section(
        SlackRichTextSection::new(elements),
    )])
    .into()
}
