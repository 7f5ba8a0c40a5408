//! The tokens, the scopes and the channels.

use futures::{StreamExt, stream};

use super::{Lead, Report, stores::Stored};
use crate::{
    app::SCOPES,
    config::Config,
    ids::ChannelId,
    slack::{Channel, Inspection, Slack, SlackError, SlackResult},
};

const CHECK_THE_WAY: &str =
    "Check the way to Slack (DNS, HTTPS_PROXY, egress rules) and Slack's status page.";
const CHANNELS_AT_ONCE: usize = 8;

/// Returns how far Slack's clock is ahead.
pub(super) async fn examine(config: &Config, stored: &Stored, report: &mut Report) -> Option<Lead> {
    let slack = Slack::new(config)
        .map_err(|error| report.fail("token", error.to_string(), CHECK_THE_WAY))
        .ok()?;
    if let Some(app_token) = &config.app_token {
        let fix = "Under Basic Information in the app's settings, make an app-level token with the scope \
                   connections:write, and put it in SLACK_APP_TOKEN.";
        match slack.check_app_token(app_token).await {
            Ok(()) => report.ok("app token", "Slack offers a Socket Mode connection."),
            Err(error) => refused("app token", &error, fix, report),
        }
    }
    config.bot_token.as_ref()?;
    let fix =
        "Reinstall the app to the workspace, and put its Bot User OAuth Token in SLACK_BOT_TOKEN.";
    let Inspection { me, scopes, time } = slack
        .inspect()
        .await
        .map_err(|error| refused("token", &error, fix, report))
        .ok()?;
    let lead = time.map(Lead::of);
    match stored.team.as_ref().filter(|team| **team != me.team_id) {
        None => report.ok(
            "token",
            format!("Slack knows it as {} at {}", me.user_id, me.url),
        ),
        Some(team) => {
            let finding = format!(
                "The token is for workspace {}, and the database for {team}.",
                me.team_id
            );
            report.fail(
                "token",
                finding,
                "Use the token and the database that belong together.",
            );
            return lead;
        }
    }
    check_scopes(scopes, report);
    check_channels(&slack, stored, report).await;
    lead
}

fn refused(check: &'static str, error: &SlackError, fix: &str, report: &mut Report) {
    let is_about_the_token = matches!(error, SlackError::AppRefused(_) | SlackError::Rejected(_));
    report.fail(
        check,
        error.to_string(),
        if is_about_the_token {
            fix
        } else {
            CHECK_THE_WAY
        },
    );
}

fn check_scopes(granted: Option<Vec<String>>, report: &mut Report) {
    const FIX: &str = "Paste the output of `tilbot manifest` into the app's App Manifest page, and reinstall the app.";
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
    let used = |channel, purpose: &str, public_only, internal_only| Use {
        channel,
        purpose: purpose.into(),
        public_only,
        internal_only,
    };
    let tech = stored
        .settings
        .tech_channels
        .iter()
        .map(|id| used(id, "tech-channels", true, true));
    let digest = stored
        .settings
        .digest_channel
        .iter()
        .map(|id| used(id, "digest-channel", false, true));
    let mut posts: Vec<_> = stored.post_channels.iter().collect();
    posts.sort_by_key(|(_, channel)| &channel.0);
    posts.dedup_by_key(|(_, channel)| channel);
    let posts = posts
        .into_iter()
        .map(|(name, id)| used(id, &format!("the schedule {name}"), false, false));
    let uses: Vec<Use<'_>> = tech.chain(digest).chain(posts).collect();
    let answers: Vec<_> = stream::iter(&uses)
        .map(|used| slack.channel(used.channel))
        .buffered(CHANNELS_AT_ONCE)
        .collect()
        .await;
    uses.iter()
        .zip(answers)
        .for_each(|(used, answer)| judge(used, answer, report));
}

fn judge(used: &Use<'_>, answer: SlackResult<Channel>, report: &mut Report) {
    let (id, purpose) = (used.channel, &used.purpose);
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
