//! Every action and form, tried by everyone who should get nothing from it.

use std::collections::BTreeSet;

use crate::{assert_contains, assert_lacks, support::*};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Route {
    Click(&'static str),
    Form(&'static str),
}
use Route::{Click, Form};

/// Its handler turns other companies' people away itself.
const FOR_ANYONE: &[Route] = &[Click("drop:claim")];

const FOR_GUESTS_AND_MEMBERS: &[Route] = &[
    Click("archive:post"),
    Click("archive:remark"),
    Click("archive:remove"),
    Click("digest:hall-of-fame"),
    Click("home:tab:archive"),
    Click("home:tab:coupons"),
    Click("home:tab:search"),
    Click("home:tab:today"),
    Click("privacy:erase"),
    Click("search:open"),
    Click("search:page"),
    Click("search:words"),
    Click("til:discard"),
    Click("til:done"),
    Click("til:follow-thread"),
    Click("til:keep"),
    Click("til:menu"),
    Click("til:open"),
    Click("til:reminders"),
    Click("til:restore"),
    Click("til:save-text"),
    Click("til:share"),
    Click("til:write"),
    Click("transfer:export"),
    Form("archive:remark"),
    Form("privacy:erase"),
    Form("til:delete"),
    Form("til:edit"),
    Form("til:share"),
];

const FOR_ADMINS: &[Route] = &[
    Click("admin:setup"),
    Click("days-off:add"),
    Click("days-off:remove"),
    Click("digest:file"),
    Click("digest:preview"),
    Click("drop:audience"),
    Click("drop:cancel"),
    Click("drop:close"),
    Click("drop:create"),
    Click("drop:download"),
    Click("drop:edit"),
    Click("drop:extend"),
    Click("drop:preview"),
    Click("drop:reopen"),
    Click("drop:resume"),
    Click("drop:top-up"),
    Click("drop:withhold"),
    Click("home:tab:admin"),
    Click("outbox:cancel"),
    Click("outbox:retry"),
    Click("posts:remove"),
    Click("posts:remove-by-link"),
    Click("privacy:erase-other"),
    Click("report:csv"),
    Click("schedule:edit"),
    Click("schedule:pause"),
    Click("schedule:pause-until"),
    Click("schedule:remove"),
    Click("schedule:repeat"),
    Click("schedule:resume"),
    Click("schedule:retract"),
    Click("schedule:run"),
    Click("schedule:skip"),
    Click("search:terms"),
    Form("admin:setup"),
    Form("days-off:add"),
    Form("drop:audience"),
    Form("drop:create"),
    Form("drop:edit"),
    Form("drop:extend"),
    Form("drop:reopen"),
    Form("drop:top-up"),
    Form("outbox:retry"),
    Form("posts:remove-by-link"),
    Form("privacy:erase-other"),
    Form("schedule:edit"),
    Form("schedule:run"),
    Form("schedule:save"),
    Form("search:terms"),
];

const SECRET: &str = "zanzibar";

/// Everything that the caller was told or sent because of it.
async fn attempt(world: &World, caller: &Member, route: Route, value: &str) -> String {
    world.slack.take_calls();
    let ack = match route {
        Click(action) => caller.forge_click(action, value).await,
        Form(callback) => caller.forge_submission(callback, value, json!({})).await,
    };
    assert!(ack.is_ok(), "{route:?} with {value:?}: {ack:?}");
    while world.pods.iter().any(|pod| !pod.ctx.work.is_empty()) {
        tokio::time::sleep(std::time::Duration::from_millis(1)).await;
    }
    world
        .slack
        .take_calls()
        .iter()
        .map(|call| call.args.to_string())
        .chain([ack.body])
        .collect()
}

/// A world with one of everything, and the values that name those things.
async fn with_things_to_take() -> (World, Vec<String>) {
    let world = World::new().await;
    let owner = world.member("owner");
    let aside = owner
        .say(
            &world.channel("secret").make_private(),
            format!("A {SECRET} aside"),
        )
        .await;
    owner.shortcut("archive:bookmark", &aside).await;
    owner.command(&format!("/til A {SECRET} note")).await;
    owner.dm(format!("A {SECRET} draft")).await;
    let channel = world.channel("dev").id().to_string();
    world
        .cli(&[
            "schedule",
            "add",
            "standup",
            "--cron",
            "0 9 * * *",
            "--channel",
            &channel,
            "--text",
            SECRET,
        ])
        .await
        .ok();
    world
        .cli(&[
            "drop",
            "create",
            "--title",
            "Coffee",
            "--quantity",
            "5",
            "--channel",
            &channel,
        ])
        .await
        .ok();
    world.settle().await;
    let names = sql!(
        "SELECT CAST(id AS TEXT) FROM notes UNION ALL SELECT CAST(id AS TEXT) FROM bookmarks
         UNION ALL SELECT CAST(id AS TEXT) FROM drops UNION ALL SELECT 'standup'"
    );
    let names = world.ctx.db.values(names).await.unwrap();
    (world, names)
}

async fn state_of_things(world: &World, owner: &Member) -> Vec<String> {
    let state = sql!(
        "SELECT state || body || CAST(revision AS TEXT) FROM notes WHERE author = $1
         UNION ALL SELECT remark || body FROM bookmarks WHERE owner = $1
         UNION ALL SELECT CAST(revision AS TEXT) FROM schedules WHERE name = 'standup'
         UNION ALL SELECT action FROM audit WHERE action NOT IN ('notes export', 'person erase')",
        owner.id().to_string()
    );
    world.ctx.db.values(state).await.unwrap()
}

#[test]
fn the_table_has_every_action_and_form() {
    let router = tilbot::app::registry_for_command().router;
    let registered: BTreeSet<Route> = router
        .action_ids()
        .map(Click)
        .chain(router.submission_ids().map(Form))
        .collect();
    let listed: BTreeSet<Route> = [FOR_ANYONE, FOR_GUESTS_AND_MEMBERS, FOR_ADMINS]
        .concat()
        .into_iter()
        .collect();

    assert_eq!(
        registered.symmetric_difference(&listed).collect::<Vec<_>>(),
        [&Click(""); 0]
    );
}

#[tokio::test]
async fn those_without_the_role_are_refused_and_change_nothing() {
    let (world, names) = with_things_to_take().await;
    let owner = world.slack.member("owner");
    let before = state_of_things(&world, &owner).await;
    let inside = [FOR_GUESTS_AND_MEMBERS, FOR_ADMINS].concat();
    let table = [
        (
            Person::new("partner").external().admin(),
            &inside[..],
            "only the members of its own workspace",
        ),
        (
            Person::new("leaver").deactivated().admin(),
            &inside[..],
            "only the members of its own workspace",
        ),
        (
            Person::new("guest").guest(),
            FOR_ADMINS,
            "Only tilbot's admins",
        ),
        (Person::new("member"), FOR_ADMINS, "Only tilbot's admins"),
    ];

    for (person, routes, refusal) in table {
        let caller = world.add(person);
        for (route, value) in routes.iter().zip(names.iter().cycle()) {
            assert_contains!(attempt(&world, &caller, *route, value).await, refusal);
        }
    }
    let partner = world.slack.member("partner");
    for value in &names {
        attempt(&world, &partner, FOR_ANYONE[0], value).await;
    }

    assert_eq!(state_of_things(&world, &owner).await, before);
    assert_eq!(
        world
            .count(sql!("SELECT CAST(sum(issued) AS BIGINT) FROM drops"))
            .await,
        0
    );
}

#[tokio::test]
async fn a_stranger_with_the_role_learns_and_changes_nothing_of_someone_elses() {
    let (world, names) = with_things_to_take().await;
    let owner = world.slack.member("owner");
    let before = state_of_things(&world, &owner).await;

    for caller in [
        world.add(Person::new("guest").guest()),
        world.member("stranger"),
    ] {
        for route in FOR_GUESTS_AND_MEMBERS {
            for value in &names {
                let heard = attempt(&world, &caller, *route, value).await;
                assert_lacks!(heard, SECRET);
                assert_lacks!(heard, "Only tilbot's admins");
            }
        }
    }

    assert_eq!(state_of_things(&world, &owner).await, before);
}
