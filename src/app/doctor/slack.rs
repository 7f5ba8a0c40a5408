//! The tokens, the scopes and the channels.

use futures::{StreamExt, stream};
use secrecy::SecretString;

use super::{ClockOffset, Report, database::Stored};
use crate::{
    app::SCOPES,
    config::Config,
    ids::ChannelId,
    slack::{Channel, Inspection, Slack, SlackError, SlackResult},
};

const CHECK_THE_WAY: &str =
    "Check the way to Slack (DNS, HTTPS_PROXY, egress rules) and Slack's status page.";
const CHANNELS_AT_ONCE: usize = 8;

/// Returns how far Slack's clock is ahead, if Slack answers.
pub(super) async fn examine(
    config: &Config,
    stored: &Stored,
    report: &mut Report,
) -> Option<ClockOffset> {
    let slack = match Slack::new(config) {
        Ok(slack) => slack,
        Err(error) => {
            report.fail("token", error.to_string(), CHECK_THE_WAY);
            return None;
        }
    };
    if let Some(app_token) = &config.app_token {
        check_app_token(&slack, app_token, report).await;
    }
    config.bot_token.as_ref()?;
    let Inspection { me, scopes, time } = inspect_bot_token(&slack, report).await?;
    let clock = time.map(ClockOffset::of);
    if let Some(team) = stored.team.as_ref().filter(|team| **team != me.team_id) {
        let theirs = me.team_id;
        let finding = format!("The token is for workspace {theirs}, and the database for {team}.");
        let fix = "Use the token and the database that belong together.";
        report.fail("token", finding, fix);
        return clock;
    }
    let finding = format!("Slack knows it as {} at {}", me.user_id, me.url);
    report.ok("token", finding);
    check_scopes(scopes, report);
    check_channels(&slack, stored, report).await;
    clock
}

async fn check_app_token(slack: &Slack, app_token: &SecretString, report: &mut Report) {
    const FIX: &str = "Under Basic Information in the app's settings, make an app-level token \
                       with the scope connections:write, and put it in SLACK_APP_TOKEN.";
    match slack.check_app_token(app_token).await {
        Ok(()) => report.ok("app token", "Slack offers a Socket Mode connection."),
        Err(error) => report.fail("app token", error.to_string(), fix_for(&error, FIX)),
    }
}

async fn inspect_bot_token(slack: &Slack, report: &mut Report) -> Option<Inspection> {
    const FIX: &str =
        "Reinstall the app to the workspace, and put its Bot User OAuth Token in SLACK_BOT_TOKEN.";
    let inspection = slack.inspect().await;
    if let Err(error) = &inspection {
        report.fail("token", error.to_string(), fix_for(error, FIX));
    }
    inspection.ok()
}

/// A new token helps only if Slack has refused this one.
fn fix_for(error: &SlackError, if_refused: &'static str) -> &'static str {
    match error {
        SlackError::AppRefused(_) | SlackError::Rejected(_) => if_refused,
        _ => CHECK_THE_WAY,
    }
}

fn check_scopes(granted: Option<Vec<String>>, report: &mut Report) {
    const FIX: &str = "Paste the output of `tilbot manifest` into the app's App Manifest \
                       page, and reinstall the app.";
    let Some(granted) = granted else {
        return report.warn(
            "scopes",
            "Slack's reply does not list them.",
            "Let x-oauth-scopes through your proxy.",
        );
    };
    let missing: Vec<&str> = SCOPES
        .into_iter()
        .filter(|scope| !granted.iter().any(|has| has == scope))
        .collect();
    if missing.is_empty() {
        report.ok("scopes", format!("All {} are granted.", SCOPES.len()));
    } else {
        report.fail("scopes", format!("Missing: {}.", missing.join(", ")), FIX);
    }
}

/// What a channel is used for, and what that asks of it.
struct Use<'a> {
    channel: &'a ChannelId,
    purpose: String,
    public_only: bool,
    internal_only: bool,
}

async fn check_channels(slack: &Slack, stored: &Stored, report: &mut Report) {
    let uses = channel_uses(stored);
    let answers: Vec<_> = stream::iter(&uses)
        .map(|used| slack.channel(used.channel))
        .buffered(CHANNELS_AT_ONCE)
        .collect()
        .await;
    for (used, answer) in uses.iter().zip(answers) {
        judge(used, answer, report);
    }
}

fn channel_uses(stored: &Stored) -> Vec<Use<'_>> {
    let tech = stored.settings.tech_channels.iter().map(|channel| Use {
        channel,
        purpose: "tech-channels".into(),
        public_only: true,
        internal_only: true,
    });
    let digest = stored.settings.digest_channel.iter().map(|channel| Use {
        channel,
        purpose: "digest-channel".into(),
        public_only: false,
        internal_only: true,
    });
    // A channel with several schedules is checked once.
    let mut schedules: Vec<_> = stored.post_channels.iter().collect();
    schedules.sort_by_key(|(_, channel)| channel);
    schedules.dedup_by_key(|(_, channel)| channel);
    let posts = schedules.into_iter().map(|(name, channel)| Use {
        channel,
        purpose: format!("the schedule {name}"),
        public_only: false,
        internal_only: false,
    });
    tech.chain(digest).chain(posts).collect()
}

fn judge(used: &Use<'_>, answer: SlackResult<Channel>, report: &mut Report) {
    let id = used.channel;
    let purpose = &used.purpose;
    let another = format!("choose another channel for {purpose}.");
    let channel = match answer {
        Ok(channel) => channel,
        Err(SlackError::Rejected(_)) => {
            let fix =
                format!("If it is private, type `/invite @tilbot` there. If it is gone, {another}");
            return report.fail("channels", format!("The bot cannot see {id}."), fix);
        }
        Err(error) => {
            return report.warn(
                "channels",
                format!("{id} was not checked: {error}"),
                "Run this again in a minute.",
            );
        }
    };
    let name = format!("#{} ({id})", channel.name);
    let (trouble, fix) = match &channel.flags {
        flags if flags.is_archived => ("is archived", "Unarchive it"),
        _ if used.public_only && !channel.is_public() => {
            ("is private, so it is not read", "Make it public")
        }
        _ if used.internal_only && channel.is_external() => {
            ("is shared with another company", "Stop sharing it")
        }
        flags if !flags.is_member => (
            "does not have the bot in it",
            "Type `/invite @tilbot` there",
        ),
        _ => return report.ok("channels", format!("The bot is in {name}, for {purpose}.")),
    };
    report.fail(
        "channels",
        format!("{name} {trouble}."),
        format!("{fix}, or {another}"),
    );
}
