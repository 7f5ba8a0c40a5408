use crate::{assert_contains, assert_lacks, drops_slack::claim, support::*};

async fn on_the_page(world: &World) -> Member {
    let admin = world.admin("admin");
    admin.open_home().await;
    admin.click("Admin").await;
    admin.sees_home("[Drops]").await;
    admin.click("Drops").await;
    admin.sees_home("New drop").await;
    admin
}

/// Presses a button on Home that opens a form, and fills it in.
async fn fill_in(admin: &Member, button: &str, fields: &[(&str, &str)]) {
    admin.sees_home(&format!("[{button}]")).await;
    admin.on_home().click(button).await;
    admin.sees_modal(button).await;
    for (label, text) in fields {
        admin.fill(label, text).await;
    }
}

async fn download(world: &World, admin: &Member, button: &str) -> String {
    admin.sees_home(&format!("[{button}]")).await;
    admin.on_home().click(button).await;
    admin.sees_modal("sending you the file").await;
    admin.close_modal().await;
    world.settle().await;
    let file = admin
        .dm_channel()
        .bot_messages()
        .last()
        .unwrap()
        .files()
        .remove(0);
    String::from_utf8(file.bytes.to_vec()).unwrap()
}

#[tokio::test]
async fn an_admin_runs_a_drop_with_a_vendors_codes_from_start_to_end_in_slack() {
    let world = World::new().await;
    let admin = on_the_page(&world).await;
    let mina = world.member("mina");
    let dev = world.channel("dev");
    let fields = [
        ("Title", "Coffee"),
        ("Quantity", "3"),
        ("Channel", "dev"),
        ("Closes", "2027-01-06T18:00:00+09:00"),
    ];
    fill_in(&admin, "New drop", &fields).await;
    admin
        .attach(
            "Code list",
            &[Upload::new("codes.csv", "code\n0071\n0072\n")],
        )
        .await;
    assert_contains!(admin.submit().await.body, "Too few codes: 2 for 3");
    let list = "\u{feff}Order 77;\r\n\r\nNo;Coupon code\r\n1;0071\r\n2;0072\r\n3;0073\r\n";
    admin
        .attach("Code list", &[Upload::new("codes.csv", list)])
        .await;
    admin.submit().await;
    assert_contains!(
        claim(&world, &mina, &dev.shows("3 of 3 left").await).await,
        "0071"
    );

    fill_in(&admin, "Top up", &[("New total", "4")]).await;
    admin
        .attach("Code list", &[Upload::new("more.csv", "code\n0071\n")])
        .await;
    assert_contains!(admin.submit().await.body, "row 2 is already in drop");
    admin
        .attach("Code list", &[Upload::new("more.csv", "code\n0074\n")])
        .await;
    admin.submit().await;
    fill_in(&admin, "Extend", &[("Closes", "2027-01-07T18:00:00+09:00")]).await;
    admin.submit().await;
    assert_contains!(dev.shows("Thu, Jan 7, 18:00").await.text(), "3 of 4 left");
    assert_lacks!(
        admin.sees_home("1 of 4 claimed").await.text(),
        "Unclaimed codes"
    );
    admin.on_home().click("Close now").await;
    dev.shows("Closed: 1 of 4").await;

    assert_contains!(
        download(&world, &admin, "Winners").await,
        format!("\"{}\",\"mina\",\"\t0071\"", mina.id())
    );
    let unclaimed = download(&world, &admin, "Unclaimed codes").await;
    assert_eq!(
        unclaimed,
        "\u{feff}\"code\"\r\n\"\t0072\"\r\n\"\t0073\"\r\n\"\t0074\"\r\n"
    );
    let trail = world.cli(&["audit"]).await.ok();
    for action in [
        "create",
        "top-up",
        "extend",
        "close",
        "winners",
        "unclaimed codes",
    ] {
        assert_contains!(trail, format!("drop {action}"));
    }

    fill_in(
        &admin,
        "New drop",
        &[("Title", "Leftovers"), ("Quantity", "3")],
    )
    .await;
    admin
        .attach("Code list", &[Upload::new("unclaimed.csv", unclaimed)])
        .await;
    admin.submit().await;
    admin.sees_home("Leftovers").await;
}

#[tokio::test]
async fn before_it_opens_a_drop_is_previewed_edited_given_an_audience_and_cancelled() {
    let world = World::new().await;
    let admin = on_the_page(&world).await;
    let mina = world.member("mina");
    let dev = world.channel("dev");
    let fields = [
        ("Title", "Seats"),
        ("Quantity", "3"),
        ("Channel", "dev"),
        ("Opens", "2027-01-06T12:00:00+09:00"),
    ];
    fill_in(&admin, "New drop", &fields).await;
    admin.submit().await;

    let edits = [
        ("Quantity", "40"),
        ("Opens", "2027-01-07T12:00:00+09:00"),
        ("Only for those who shared from", "2027-01-01"),
    ];
    fill_in(&admin, "Edit drop", &edits).await;
    assert_contains!(admin.submit().await.body, "both days");
    admin.fill("Up to and including", "2027-01-05").await;
    admin.submit().await;
    fill_in(&admin, "Audience", &[]).await;
    admin.pick("Add", &[&mina.id().to_string()]).await;
    admin.submit().await;
    for (button, shows) in [("Audience", "On the list: 1"), ("Preview", "40 of 40 left")] {
        fill_in(&admin, button, &[]).await;
        admin.sees_modal(shows).await;
        admin.close_modal().await;
    }

    world.at("2027-01-06 12:01").await;
    admin.on_home().click("Cancel drop").await;
    admin.sees_home("Cancelled").await;
    world.at("2027-01-07 12:01").await;
    assert!(dev.bot_messages().is_empty());
}

#[tokio::test]
async fn a_form_that_arrives_twice_makes_one_drop_and_only_admins_get_anywhere() {
    let world = World::new().await;
    let admin = world.admin("admin");
    let mina = world.member("mina");
    let values = json!({ "title": { "value": { "value": "Coffee" } }, "quantity": { "value": { "value": "2" } } });

    assert_contains!(
        mina.forge_submission("drop:create", "5", values.clone())
            .await
            .body,
        "Only tilbot's admins"
    );
    for pod in ["gasan", "pangyo"] {
        admin
            .via(pod)
            .forge_submission("drop:create", "6", values.clone())
            .await;
    }
    assert_eq!(world.count(sql!("SELECT count(*) FROM codes")).await, 2);

    mina.open_home().await;
    for action in [
        "drop:download#winners",
        "drop:download#unclaimed",
        "drop:close",
        "drop:audience",
    ] {
        mina.on_home().forge_click(action, "6").await;
        mina.sees_modal("Only tilbot's admins").await;
        mina.close_modal().await;
    }
    world.settle().await;
    assert!(mina.dm_channel().bot_messages().is_empty());
}

#[tokio::test]
async fn the_page_shows_ten_drops_at_a_time() {
    let world = World::new().await;
    let [api, _] = Api::of(&world);
    for number in 1..=11 {
        api.create(json!({ "title": format!("Drop #{number:02}"), "quantity": 1 }))
            .await;
    }
    let admin = on_the_page(&world).await;
    assert_lacks!(admin.sees_home("Drop #02").await.text(), "Drop #01");

    admin.click("Older").await;

    assert_lacks!(admin.sees_home("Drop #01").await.text(), "Drop #02");
}

#[tokio::test]
async fn an_admin_withholds_a_paused_drops_codes_in_slack() {
    let world = World::new().await;
    let coffee = json!({ "title": "Coffee", "quantity": 1, "codes": ["AB12"] });
    let drop = Api::of(&world)[0].create(coffee).await;
    let admin = on_the_page(&world).await;
    let fail_over = sql!("UPDATE continuity SET lineage_id = 'another'");
    world.ctx.db.run(fail_over).await.unwrap();
    admin.sees_dm("Drops paused: 1").await;

    admin.open_home().await;
    admin.sees_home("[Withhold codes]").await;
    admin.on_home().click("Withhold codes").await;
    world.settle().await;

    let resume = world.cli(&["drop", "resume", &drop]).await;
    assert_contains!(resume.error(), "not paused");
    let withheld = world.cli(&["drop", "withheld", &drop, "--json"]).await;
    assert_eq!(withheld.json(), json!(["AB12"]));
}

#[tokio::test]
async fn a_wrong_method_without_the_token_learns_nothing_of_the_api() {
    let world = World::new().await;
    let url = format!("http://{}/api/v1/drops", world.pods[0].address);
    let status = async |token| {
        let request = http().delete(&url).bearer_auth(token);
        request.send().await.unwrap().status().as_u16()
    };
    assert_eq!([status("wrong").await, status(API_TOKEN).await], [401, 405]);
}
