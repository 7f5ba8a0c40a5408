use tilbot::{db::Tx, features::drops, workspace::audit::Actor};

use crate::{assert_contains, support::*};

/// Runs `tilbot drop ARGS --codes FILE --json` with a file that holds `list`.
async fn with_codes(world: &World, args: &[&str], list: &str) -> Output {
    std::fs::write(world.folder.path().join("codes.csv"), list).unwrap();
    world
        .cli(&[&["drop"], args, &["--codes", "codes.csv", "--json"]].concat())
        .await
}

async fn create(world: &World, list: &str, more: &[&str]) -> Output {
    with_codes(
        world,
        &[&["create", "--title", "Coffee"], more].concat(),
        list,
    )
    .await
}

fn id(created: Output) -> String {
    created.json()["id"].to_string()
}

#[tokio::test]
async fn pods_that_answer_from_memory_follow_a_top_up_and_a_close_by_the_time_the_command_ends() {
    let world = World::new().await;
    let [gasan, pangyo] = Api::of(&world);
    let drop = id(world
        .cli(&[
            "drop",
            "create",
            "--title",
            "Coffee",
            "--quantity",
            "1",
            "--json",
        ])
        .await);
    assert_eq!(gasan.outcome(&drop, "first").await, "won");
    // A winner who keeps asking keeps the pod's memory warm.
    let while_busy = async |args: &[&str]| {
        let asking = async {
            loop {
                assert_eq!(pangyo.outcome(&drop, "first").await, "won");
            }
        };
        tokio::select! { done = world.cli(args) => done.ok(), never = asking => never }
    };

    assert_eq!(pangyo.outcome(&drop, "second").await, "sold_out");
    while_busy(&["drop", "top-up", &drop, "--to", "2"]).await;
    assert_eq!(pangyo.outcome(&drop, "second").await, "won");
    assert_eq!(pangyo.outcome(&drop, "third").await, "sold_out");
    while_busy(&["drop", "close", &drop]).await;
    assert_eq!(pangyo.outcome(&drop, "third").await, "closed");
    assert_eq!(
        world.cli(&["drop", "list", "--json"]).await.json()[0]["status"],
        "closed"
    );
}

#[tokio::test]
async fn winners_come_as_a_table_as_json_and_as_csv_whose_cells_stay_text() {
    let world = World::new().await;
    let [api, _] = Api::of(&world);
    let drop = id(create(&world, "code\n00123\n12E45\n", &[]).await);
    for user in ["=1+1", "0100"] {
        api.claim(&drop, user).await;
    }

    assert_contains!(world.cli(&["drop", "winners", &drop]).await.ok(), "00123");
    let winners = world
        .cli(&["drop", "winners", &drop, "--json"])
        .await
        .json();
    assert_eq!(
        (&winners[1]["user_id"], &winners[1]["code"]),
        (&json!("0100"), &json!("12E45"))
    );
    let csv = world.cli(&["drop", "winners", &drop, "--csv"]).await.ok();
    assert_contains!(
        csv,
        "\u{feff}\"user_id\",\"name\",\"code\",\"won_at\"\r\n\"'=1+1\",\"\",\"\t00123\",\"\t2027-01-06T10:00"
    );
    assert_contains!(csv, "\"\t0100\",\"\",\"\t12E45\"");
    assert_eq!(
        world
            .count(sql!(
                "SELECT count(*) FROM audit WHERE action = 'drop winners'"
            ))
            .await,
        3
    );
}

#[tokio::test]
async fn a_list_that_cannot_be_used_is_refused_with_its_row_or_cause_and_leaves_nothing() {
    let world = World::without_pods().await;
    let earlier = id(create(&world, "AB12\nCD34\n", &[]).await);
    let two_columns = "first,second\nEF56,GH78\nIJ90,KL12\n";

    for (list, more, cause) in [
        (
            "code\nEF56\n\nEF56\n",
            &[][..],
            "row 4 is a duplicate of row 2",
        ),
        (
            "code\nEF56\nCD34\n",
            &[],
            &format!("row 3 is already in drop {earlier}"),
        ),
        (
            "code\nEF56\n",
            &["--quantity", "2"],
            "Too few codes: 1 for 2",
        ),
        (two_columns, &[], "which column"),
    ] {
        assert_contains!(create(&world, list, more).await.error(), cause);
    }
    assert_eq!(world.count(sql!("SELECT count(*) FROM codes")).await, 2);
    assert_eq!(
        create(&world, two_columns, &["--column", "second"])
            .await
            .json()["quantity"],
        2
    );
}

#[tokio::test]
async fn each_change_is_allowed_only_at_its_time() {
    let world = World::without_pods().await;
    let drop = id(create(
        &world,
        "AB12\nCD34\n",
        &[
            "--opens-at",
            "2027-01-06 12:00",
            "--closes-at",
            "2027-01-06 13:00",
        ],
    )
    .await);
    let refused = async |args: &[&str]| {
        world
            .cli(&[&["drop", args[0], &drop], &args[1..]].concat())
            .await
            .error()
    };

    with_codes(
        &world,
        &["edit", &drop, "--title", "Tea", "--quantity", "2"],
        "CD34\nEF56\nGH78\n",
    )
    .await
    .ok();
    assert_contains!(
        world.cli(&["drop", "preview", &drop]).await.ok(),
        "Tea\n2 of 2 left"
    );
    assert_contains!(
        refused(&["edit", "--channel", &world.channel("dev").id().to_string()]).await,
        "Cancel it and create"
    );
    world.jump(TimeDelta::minutes(121)).await;

    assert_contains!(refused(&["edit", "--title", "Cocoa"]).await, "has opened");
    assert_contains!(refused(&["cancel"]).await, "has opened");
    assert_contains!(refused(&["unclaimed"]).await, "Close or cancel it first");
    assert_contains!(refused(&["reopen", "--left", "1"]).await, "awaits review");
    assert_contains!(
        refused(&["extend", "--closes-at", "2027-01-06 12:30"]).await,
        "sooner"
    );
    assert_contains!(
        refused(&["top-up", "--to", "4"]).await,
        "Too few codes: 3 for 4"
    );
    world
        .cli(&["drop", "top-up", &drop, "--to", "3"])
        .await
        .ok();
    world.jump(TimeDelta::hours(1)).await;

    assert_eq!(
        world
            .cli(&["drop", "unclaimed", &drop, "--json"])
            .await
            .json(),
        json!(["CD34", "EF56", "GH78"])
    );
    assert_contains!(
        refused(&["extend", "--closes-at", "never"]).await,
        "for good"
    );
}

#[tokio::test]
async fn after_a_restore_a_drop_stays_closed_until_reopened_and_no_doubtful_code_is_given_again() {
    let world = World::new().await;
    let [api, _] = Api::of(&world);
    let drop = id(create(&world, "AB12\nCD34\nEF56\n", &[]).await);
    let next_week = id(create(&world, "XY99\n", &["--opens-at", "2027-01-13"]).await);
    for user in ["remembered", "forgotten"] {
        assert_eq!(api.outcome(&drop, user).await, "won");
    }

    let restore = |tx: Tx| async move {
        tx.run(sql!("DELETE FROM claims WHERE claimant = 'forgotten'"))
            .await?;
        tx.run(sql!("UPDATE drops SET issued = 1 WHERE issued = 2"))
            .await?;
        drops::close_for_review(&tx, &Actor::CommandLine("test".into())).await
    };
    world
        .ctx
        .db
        .transaction("restore a backup", restore)
        .await
        .unwrap();

    assert_eq!(api.outcome(&drop, "new").await, "closed");
    assert_eq!(api.outcome(&next_week, "new").await, "not_open");
    assert_eq!(
        world
            .cli(&["drop", "withheld", &drop, "--json"])
            .await
            .json(),
        json!(["CD34", "EF56"])
    );
    assert_contains!(
        world.cli(&["drop", "unclaimed", &drop]).await.error(),
        "Review it"
    );
    assert_contains!(
        create(&world, "CD34\n", &[]).await.error(),
        "already in drop"
    );
    let reopen = ["reopen", &drop, "--left", "1"];
    assert_contains!(
        world.cli(&[&["drop"], &reopen[..]].concat()).await.error(),
        "Too few codes"
    );
    assert_contains!(
        with_codes(&world, &reopen, "EF56\n").await.error(),
        "already in drop"
    );

    with_codes(&world, &reopen, "GH78\n").await.ok();
    assert_eq!(api.claim(&drop, "new").await.1["code"], "GH78");
    assert_eq!(api.claim(&drop, "remembered").await.1["code"], "AB12");
    assert_eq!(api.outcome(&drop, "late").await, "sold_out");
}

#[tokio::test]
async fn a_finished_drop_is_deleted_after_two_years_and_an_open_one_is_not() {
    let world = World::new().await;
    let [api, _] = Api::of(&world);
    for quantity in [1, 2] {
        api.claim(
            &api.create(json!({ "title": "Coffee", "quantity": quantity }))
                .await,
            "mina",
        )
        .await;
    }

    world
        .ctx
        .db
        .run(sql!(
            "UPDATE drops SET touched_at = touched_at - $1",
            TimeDelta::days(732)
        ))
        .await
        .unwrap();
    world.advance(TimeDelta::hours(1)).await;

    let counts = sql!(
        "SELECT quantity, (SELECT count(*) FROM codes), (SELECT count(*) FROM claims) FROM drops"
    );
    assert_eq!(
        world.ctx.db.all::<(i64, i64, i64)>(counts).await.unwrap(),
        [(2, 2, 1)]
    );
}
