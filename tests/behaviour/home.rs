use crate::{assert_contains, assert_lacks, support::*};

#[tokio::test]
async fn a_tab_chosen_on_one_pod_is_kept_by_the_other() {
    let world = World::new().await;
    let mina = world.member("mina");
    mina.open_home().await;

    mina.via("gasan").click("My archive").await;
    let home = mina.via("pangyo").open_home().await;

    assert_eq!(home.selected_tab(), "My archive");
}

#[tokio::test]
async fn the_later_click_stays_on_screen_when_the_earlier_ones_view_lands_last() {
    let world = World::new().await;
    let mina = world.admin("mina");
    mina.open_home().await;
    world.settle().await;

    let mut slow = world.slack.on("views.publish").hold_before_effect();
    mina.via("gasan").click("My archive").await;
    slow.arrived().await;
    mina.via("pangyo").click("Admin").await;
    if !world.store.is_embedded() {
        mina.sees_tab("Admin").await;
    }
    slow.release().await;
    world.settle().await;

    assert_eq!(mina.home().selected_tab(), "Admin");
}

#[tokio::test]
async fn a_click_that_arrives_after_a_later_one_changes_nothing() {
    let world = World::new().await;
    let mina = world.member("mina");
    mina.open_home().await;
    let earlier = format!("{}.000001", world.now().timestamp() - 1);

    mina.via("gasan").click("My archive").await;
    mina.via("pangyo")
        .forge_action(
            json!({ "type": "button", "action_id": "home:tab:today", "action_ts": earlier }),
        )
        .await;
    world.settle().await;

    assert_eq!(mina.home().selected_tab(), "My archive");
}

#[tokio::test]
async fn a_note_saved_while_an_older_view_is_on_its_way_ends_up_on_screen() {
    let world = World::new().await;
    let mina = world.member("mina");

    let mut slow = world.slack.on("views.publish").hold_before_effect();
    mina.via("gasan").open_tab("home").await;
    slow.arrived().await;
    mina.via("pangyo").command("/til written meanwhile").await;
    if !world.store.is_embedded() {
        mina.sees_home("written meanwhile").await;
    }
    slow.release().await;
    world.settle().await;

    assert_contains!(mina.home().text(), "written meanwhile");
}

#[tokio::test]
async fn a_click_costs_one_slack_call_and_a_burst_hardly_more() {
    let world = World::new().await;
    let mina = world.member("mina").via("gasan");
    mina.open_home().await;
    world.settle().await;
    world.slack.take_calls();

    mina.click("My archive").await;
    world.settle().await;
    assert_eq!(world.slack.take_calls().len(), 1);

    let mut slow = world.slack.on("views.publish").hold_before_effect();
    for tab in ["Today I learned", "My archive"].repeat(10) {
        mina.click(tab).await;
    }
    slow.arrived().await;
    slow.release().await;
    world.settle().await;
    assert_eq!(
        (world.slack.calls().len(), mina.home().selected_tab()),
        (2, "My archive")
    );
}

#[tokio::test]
async fn a_rate_limited_view_is_published_after_the_wait() {
    let world = World::new().await;
    let mina = world.member("mina");
    mina.open_home().await;

    world
        .slack
        .on("views.publish")
        .inject(Fault::Fail(Failure::RateLimited(1)));
    mina.click("My archive").await;

    mina.sees_tab("My archive").await;
}

#[tokio::test]
async fn home_draws_and_keeps_its_tab_while_redis_is_down() {
    let mut world = World::without_pods().await;
    let Some(redis_url) = world.store.redis_url.clone() else {
        return;
    };
    let redis = Proxy::before(&redis_url).await;
    world.store.redis_url = Some(redis.url.clone());
    world.start_pods().await;
    let mina = world.member("mina");

    redis.go_down();
    mina.via("gasan").open_home().await;
    mina.via("gasan").click("My archive").await;

    assert_eq!(
        mina.via("pangyo").open_home().await.selected_tab(),
        "My archive"
    );
}

#[tokio::test]
async fn pods_with_no_redis_in_common_notice_and_still_agree() {
    let world = World::without_pods().await;
    let mut apart = world.env("pangyo");
    // Another numbered database is as good as another server.
    apart.entry("REDIS_URL".into()).and_modify(|url| {
        *url = if url.is_empty() {
            String::new()
        } else {
            format!("{url}/1")
        }
    });
    let gasan = world.spawn("gasan").await;
    let _pangyo = world.spawn_with("pangyo", &apart).await;
    let mina = world.member("mina");

    mina.via("gasan").open_home().await;
    mina.via("gasan").click("My archive").await;

    assert_eq!(
        mina.via("pangyo").open_home().await.selected_tab(),
        "My archive"
    );
    assert_contains!(gasan.log(), "not one Redis");
    assert_contains!(
        gasan.ops("/metrics").await.1,
        "tilbot_cache_split{region=\"gasan\"} 1"
    );
}

#[tokio::test]
async fn people_get_their_own_language_and_only_admins_the_admin_tab() {
    let world = World::new().await;

    let korean = world
        .add(Person::new("jun").locale("ko-KR").admin())
        .open_home()
        .await
        .text();
    let french = world
        .add(Person::new("zoe").locale("fr-FR"))
        .open_home()
        .await
        .text();

    assert_contains!(korean, "[오늘 배운 것] [내 보관함]");
    assert_contains!(korean, "[관리]");
    assert_contains!(french, "[Today I learned] [My archive]");
    assert_lacks!(french, "Admin");
}

#[tokio::test]
async fn a_busy_day_is_paged() {
    let world = World::new().await;
    let mina = world.member("mina");
    let started = std::time::Instant::now();
    for number in 1..=12 {
        mina.via("gasan")
            .command(&format!("/til note {number}."))
            .await;
    }
    assert_lacks!(mina.sees_home("note 12.").await.text(), "note 1.");
    assert!(mina.home_publishes() as u64 <= 2 + started.elapsed().as_secs());

    mina.on_home().click("Next").await;

    assert_lacks!(mina.sees_home("note 1.").await.text(), "note 12.");
}
