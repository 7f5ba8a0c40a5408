//! No role is trusted past a stated age.

use crate::{assert_contains, assert_lacks, support::*};

/// A member who has found a post in a channel that they are not in.
async fn searcher(world: &World) -> Member {
    world
        .member("jun")
        .say(
            &world.channel("dev"),
            "A post about how zanzibar indexes speed up queries",
        )
        .await;
    world.settle().await;
    let mina = world.member("mina");
    assert_contains!(search(&mina).await, "zanzibar");
    mina
}

async fn search(member: &Member) -> String {
    member.command("/til search indexes").await.body
}

#[tokio::test]
async fn a_member_who_became_a_guest_unannounced_is_a_guest_within_an_hour() {
    let world = World::new().await;
    let mina = searcher(&world).await;
    world.add(Person::new("mina").guest());

    world.advance(TimeDelta::minutes(61)).await;

    assert_lacks!(search(&mina).await, "zanzibar");
}

#[tokio::test]
async fn a_member_whom_slack_cannot_confirm_is_a_guest_after_a_day_until_it_can() {
    let world = World::new().await;
    let mina = searcher(&world).await;
    world
        .slack
        .on("users.info")
        .always()
        .inject(Fault::Fail(Failure::Status(503)));

    world.advance(TimeDelta::hours(23)).await;
    assert_contains!(search(&mina).await, "zanzibar");
    world.advance(TimeDelta::hours(2)).await;
    assert_lacks!(search(&mina).await, "zanzibar");

    world.slack.heal();
    assert_contains!(search(&mina).await, "zanzibar");
}
