//! One of each everyday interaction, in an order in which one person can do them. A test counts
//! what each costs, and a benchmark times them.

use tilbot::sim::Ack;

use super::{Member, World};

/// Calls `measure` with each interaction's name and the act itself, once the screen is ready for
/// it.
pub async fn everyday(
    world: &World,
    person: &Member,
    mut measure: impl AsyncFnMut(&'static str, std::pin::Pin<Box<dyn Future<Output = Ack> + '_>>),
) {
    let dev = world.channel("dev");
    let home = person.on_home();
    let text = format!(
        "Partial indexes cover only the matching rows, said {}",
        person.id()
    );
    let mut posted = None;
    macro_rules! measure {
        ($name:literal, $act:expr) => {
            measure($name, Box::pin(async { $act })).await
        };
    }

    measure!("open Home", person.open_tab("home").await);
    measure!("/til TEXT", person.command(&format!("/til {text}")).await);
    measure!("/til help", person.command("/til help").await);
    measure!(
        "/til search",
        person.command("/til search partial indexes").await
    );
    measure!("Open", home.click("Open").await);
    person.sees_modal(&text).await;
    person.close_modal().await;
    measure!("Share", home.click("Share").await);
    measure!("Edit", home.click("Edit").await);
    person
        .fill("Note", &format!("{text}, and stay small"))
        .await;
    measure!("save an edit", person.submit().await);
    measure!("Unshare", home.click("Unshare").await);
    home.click("Delete").await;
    person.sees_modal("for good").await;
    measure!("confirm a deletion", person.submit().await);

    measure!(
        "message to the bot",
        posted.insert(person.dm("Half an idea").await).ack.clone()
    );
    let root = posted.take().unwrap();
    measure!(
        "thread reply",
        person.reply(&root, "and the other half").await.ack
    );
    measure!("Done", home.click("Done").await);
    measure!("bare /til", person.command("/til").await);
    measure!("Discard", home.click("Discard").await);
    measure!("Turn reminders off", home.click("Turn reminders off").await);

    measure!(
        "channel post",
        posted
            .insert(person.say(&dev, text.as_str()).await)
            .ack
            .clone()
    );
    let post = posted.take().unwrap();
    measure!("reaction", person.react(&post, "+1").await);
    measure!(
        "bookmark shortcut",
        person.shortcut("archive:bookmark", &post).await
    );
    measure!("archive tab", home.click("My archive").await);
    measure!("today tab", home.click("Today I learned").await);
}
