//! A draft's opening message, whose arrival opens the draft.

use std::time::Duration;

use super::{
    cluster::Cluster,
    steps::{Step, catch},
};
use crate::support::{Events, Member, TimeDelta, eventually, sql};

const POD: &str = "gasan";

#[derive(Clone, Copy, Debug, strum::VariantArray)]
enum Moment {
    Queued,
    BeforeSlackHasIt,
    AfterSlackHasIt,
    BeforeItIsRecorded,
}

#[tokio::test(flavor = "multi_thread")]
async fn a_draft_opens_once_wherever_its_pod_dies() {
    let mut cluster = Cluster::start().await;
    cluster.world.slack.set_events(Events::Drop);
    for moment in <Moment as strum::VariantArray>::VARIANTS {
        let author = cluster
            .world
            .member(&format!("{moment:?}").to_lowercase())
            .via(POD);
        // The command goes unanswered if its pod dies first.
        tokio::select! {
            biased;
            () = kill_at(&mut cluster, *moment) => {}
            () = ask_for_a_draft(&author) => unreachable!(),
        }
        cluster.start_again(POD).await;
        cluster.world.jump(TimeDelta::seconds(26)).await;

        let drafts = sql!(
            "SELECT count(*) FROM notes WHERE author = $1 AND state = 'draft'",
            author.id().to_string()
        );
        eventually("the draft is open", async || {
            (cluster.world.count(drafts.clone()).await == 1).then_some(())
        })
        .await;
        assert_eq!(author.dm_channel().bot_messages().len(), 1, "{moment:?}");
    }
    assert!(cluster.world.slack.deleted_messages().is_empty());
}

async fn ask_for_a_draft(author: &Member) {
    // Until the trap is set.
    tokio::time::sleep(Duration::from_millis(500)).await;
    author.command("/til").await;
    std::future::pending().await
}

async fn kill_at(cluster: &mut Cluster, moment: Moment) {
    let posts = || cluster.world.slack.on("chat.postMessage");
    match moment {
        Moment::Queued => {
            let caught = catch(&cluster.world.ctx.db, Step::QueueMessage, Some(POD)).await;
            cluster.kill(POD).await;
            caught.release().await;
        }
        Moment::BeforeSlackHasIt | Moment::AfterSlackHasIt => {
            let has_it = matches!(moment, Moment::AfterSlackHasIt);
            let mut gate = if has_it {
                posts().hold_after_effect()
            } else {
                posts().hold_before_effect()
            };
            gate.arrived().await;
            cluster.kill(POD).await;
        }
        Moment::BeforeItIsRecorded => {
            let caught = catch(&cluster.world.ctx.db, Step::RecordSent, Some(POD)).await;
            cluster.kill(POD).await;
            caught.abort().await;
        }
    }
}
