use crate::{
    assert_contains,
    digest::add_infra,
    digest_admin::{file_sent_to, open_page},
    support::*,
};

/// December: mina twice in #dev. January: mina in both channels, and joon for the first time.
async fn two_months() -> World {
    let world = World::new().await;
    let dev = world.channel("dev");
    let infra = add_infra(&world).await;
    let [mina, joon, sora] = ["mina", "joon", "sora"].map(|name| world.member(name));
    let say = async |author: &Member, channel, text: &str, time| {
        author.say(channel, Draft::new(text).at(seoul(time))).await
    };
    say(&mina, &dev, "An early tip", "2026-12-01 00:00").await;
    say(&joon, &dev, "thanks!", "2026-12-02 10:00").await;
    say(&mina, &dev, "A late tip", "2026-12-31 23:59").await;
    let liked = say(&mina, &dev, "A new year's tip", "2027-01-01 00:00").await;
    say(&mina, &infra, "An infra tip", "2027-01-04 10:00").await;
    say(&joon, &infra, "A first tip", "2027-01-05 10:00").await;
    sora.command("/til a private note").await;
    sora.react(&liked, "tada").await;
    joon.react(&liked, "eyes").await;
    world.advance(TimeDelta::minutes(1)).await;
    world
}

#[tokio::test]
async fn the_report_counts_by_month_and_channel_beside_the_period_before() {
    let world = two_months().await;

    let csv = world
        .cli(&[
            "report",
            "--from",
            "2026-12-01",
            "--to",
            "2027-01-31",
            "--csv",
        ])
        .await
        .ok();

    let csv = csv.replace(['\u{feff}', '"', '\t'], "");
    let expected = [
        "month,from,to,channel,sharers,sharers_before,first_time_sharers,first_time_sharers_before,posts,posts_before,\
         reactions,reactions_before",
        "2026-12,2026-12-01,2026-12-31,all,1,0,1,0,2,0,0,0",
        "2026-12,2026-12-01,2026-12-31,#dev,1,0,1,0,2,0,0,0",
        "2027-01,2027-01-01,2027-01-31,all,2,1,1,1,3,2,2,0",
        "2027-01,2027-01-01,2027-01-31,#dev,1,1,0,1,1,2,2,0",
        "2027-01,2027-01-01,2027-01-31,#infra,2,0,1,0,2,0,0,0",
        "total,2026-12-01,2027-01-31,all,2,0,2,0,5,0,2,0",
        "total,2026-12-01,2027-01-31,#dev,1,0,1,0,3,0,2,0",
        "total,2026-12-01,2027-01-31,#infra,2,0,1,0,2,0,0,0",
    ];
    assert_eq!(csv.lines().collect::<Vec<_>>(), expected);
    assert_contains!(world.cli(&["audit"]).await.ok(), "report export");
    assert_contains!(world.cli(&["report"]).await.ok(), "3 (2)");
}

#[tokio::test]
async fn any_span_of_days_stands_beside_as_many_days_before_it() {
    let world = two_months().await;

    let report = world
        .cli(&[
            "report",
            "--from",
            "2027-01-03",
            "--to",
            "2027-01-05",
            "--json",
        ])
        .await
        .json();

    let total = &report["totals"][0];
    assert_eq!(
        total["period_before"],
        json!({"from": "2026-12-31", "to": "2027-01-02"})
    );
    assert_eq!(
        (
            &total["posts"],
            &total["before"]["posts"],
            &total["before"]["reactions"]
        ),
        (&json!(2), &json!(2), &json!(2))
    );
}

#[tokio::test]
async fn a_period_that_makes_no_sense_is_refused() {
    let world = World::without_pods().await;
    let refusal = async |from, to| {
        world
            .cli(&["report", "--from", from, "--to", to])
            .await
            .error()
    };

    assert_contains!(
        refusal("2027-02-01", "2027-01-01").await,
        "is after the last"
    );
    assert_contains!(
        refusal("2001-01-01", "2027-01-01").await,
        "60 months at most"
    );
    assert_contains!(
        refusal("2027-02-30", "2027-03-01").await,
        "not a day in the calendar"
    );
    assert_contains!(
        refusal("03/04/2027", "2027-05-01").await,
        "day or the month first"
    );
}

#[tokio::test]
async fn admins_see_it_in_their_tab_and_get_it_as_csv() {
    let world = two_months().await;
    let admin = world.admin("ada");

    open_page(&admin, "Participation").await;
    let page = admin.home().text().replace('*', "");
    assert_contains!(
        page,
        "All channels\nSharers 2 (1) · first-time 1 (1) · posts 3 (2) · reactions 2 (0)"
    );
    assert_contains!(page, "#infra\nSharers 2 (0)");
    admin.click("Earlier month").await;
    admin.sees_home("Later month").await;
    admin.click("as CSV").await;

    let (name, csv) = file_sent_to(&world, &admin).await;
    assert_eq!(name, "participation-2026-12.csv");
    assert_eq!(
        csv,
        world
            .cli(&[
                "report",
                "--from",
                "2026-01-01",
                "--to",
                "2026-12-31",
                "--csv"
            ])
            .await
            .ok()
    );
    assert_eq!(
        world
            .count(sql!(
                "SELECT count(*) FROM audit WHERE action = 'report export'"
            ))
            .await,
        2
    );

    let mina = world.member("mina");
    mina.open_home().await;
    mina.forge_click("report:csv", "0").await;
    mina.sees_modal("admins").await;
}
