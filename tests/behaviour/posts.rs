use crate::support::*;
use tilbot::features::posts;

/// The excerpts of the posts that may be shown, oldest first.
pub async fn shown(world: &World) -> Vec<String> {
    let posts = posts::store::select(&world.ctx.db, sql!("TRUE ORDER BY posts.ts")).await.unwrap();
    posts.into_iter().map(|post| post.excerpt).collect()
}

#[tokio::test]
async fn posts_follow_their_edits_and_deletions() {
    let world = World::new().await;
    let (mina, dev) = (world.member("mina"), world.channel("dev"));

    let kept = mina.say(&dev, "Partial indxes skip rows").await;
    let dropped = mina.say(&dev, "Wrong channel").await;
    mina.reply(&kept, "A reply is no post").await;
    mina.edit(&kept, "Partial indexes skip rows").await;
    mina.delete(&dropped).await;
    world.settle().await;

    assert_eq!(shown(&world).await, ["Partial indexes skip rows"]);
    assert_eq!(world.count(sql!("SELECT count(*) FROM posts WHERE body LIKE '%Wrong%'")).await, 0);
    world.advance(TimeDelta::days(1)).await;
    assert_eq!(world.count(sql!("SELECT max(replies) FROM posts")).await, 1);
}
