//! One schedule's page: what it does next, and what became of its latest occurrences.

use slack_morphism::prelude::{SlackBlock, SlackBlockButtonElement};

use super::{
    action, actor,
    card::{Card, Scene},
    list::PAGE,
    redrawn,
    words::{self, Speaker},
};
use crate::{
    db::Conn,
    error::Result,
    features::schedules::standing::Standing,
    home::admin,
    i18n::Locale,
    ingress::{Ack, Click},
    refusal,
    scheduler::{
        RunId, Schedule, ScheduleName,
        history::{self, KEPT_FOR, Occurrence},
        retraction,
    },
    slack::blocks,
    t,
    workspace::{Ctx, Person},
};

const SHOWN: i64 = 30;

pub struct History {
    schedule: Schedule,
    /// Newest first.
    runs: Vec<Occurrence>,
    retractable: Vec<RunId>,
}

/// `None` once the schedule has been removed.
pub async fn load(db: &Conn, name: &ScheduleName) -> Result<Option<History>> {
    let (schedule, retractable) = tokio::try_join!(
        Schedule::find(db, name),
        retraction::retractable(db, name, SHOWN)
    )?;
    let Some(schedule) = schedule else {
        return Ok(None);
    };
    let runs = history::of(db, schedule.id, SHOWN).await?;
    Ok(Some(History {
        schedule,
        runs,
        retractable,
    }))
}

pub fn view(scene: Scene<'_>, history: &History) -> Vec<SlackBlock> {
    let locale = scene.locale;
    let schedule = &history.schedule;
    let card = Card::new(scene, schedule);
    let mut view = vec![
        blocks::actions([admin::link(&t!(locale, "schedule-back"), PAGE, "back", "")]),
        card.summary(history.runs.first()),
        blocks::actions(card.controls()),
    ];
    if let Ok(plan) = schedule.plan() {
        if card.standing == Standing::Active {
            let next_times =
                card.say
                    .preview(&plan, scene.settings, schedule.next_at, schedule.skip_at);
            view.push(blocks::section(&next_times));
        }
        view.push(blocks::context(&card.say.catch_up(&plan)));
    }
    view.push(blocks::header(&t!(locale, "schedule-history")));
    for run in &history.runs {
        let text = describe(&card.say, run);
        view.push(if history.retractable.contains(&run.id) {
            blocks::section_with(&text, retract_button(locale, &schedule.name, run))
        } else {
            blocks::section(&text)
        });
    }
    let about = t!(
        locale,
        "schedule-history-about",
        shown = SHOWN,
        days = KEPT_FOR.num_days()
    );
    view.push(blocks::context(&about));
    view
}

fn describe(say: &Speaker, run: &Occurrence) -> String {
    let locale = say.locale;
    let mut title = format!("*{}*", say.moment(run.scheduled_for));
    if run.manual {
        title += &format!(" ({})", t!(locale, "schedule-run-now"));
    }
    let mut lines = vec![format!("{title} · {}", words::outcome(locale, run))];
    if let (Some(time), Some(region)) = (run.started_at, &run.region) {
        let seconds = say.zone.local(time).format(":%S");
        let moment = format!("{}{seconds}", locale.moment(say.zone.local(time)));
        lines.push(t!(
            locale,
            "schedule-ran",
            moment = moment,
            region = words::code(region)
        ));
    }
    lines.extend(run.error.as_deref().map(words::code));
    lines.join("\n")
}

fn retract_button(
    locale: Locale,
    name: &ScheduleName,
    run: &Occurrence,
) -> SlackBlockButtonElement {
    let label = if run.delivered > 0 {
        t!(locale, "schedule-retract")
    } else {
        t!(locale, "schedule-cancel-post")
    };
    let button = blocks::button(&label, action::RETRACT, format_args!("{} {name}", run.id));
    blocks::confirmed(locale, button, &t!(locale, "schedule-retract-question"))
}

pub async fn retract(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let stale = || refusal!("error-stale");
    let (run, name) = click.value.split_once(' ').ok_or_else(stale)?;
    let run = run.parse().map_err(|_| stale())?;
    let retracted = retraction::retract(&ctx, &actor(&person), &name.into(), run).await;
    redrawn(&ctx, &person, retracted)?;
    Ok(Ack::words(t!(person.locale, "schedule-retracting")))
}
