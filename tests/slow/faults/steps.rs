//! Stopping a pod at a chosen write, from outside: triggers in the test's database wait for locks
//! that the test holds.

use tilbot::db::{Db, Tx};

use crate::support::{RawSql, Value, eventually, sql};

/// The writes between a schedule coming due and its message being recorded as sent, in order.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    InsertRun = 1,
    MoveSchedule,
    CommitClaim,
    StartRun,
    QueueMessage,
    LeaseMessage,
    RecordSent,
}

pub async fn install(db: &Db) {
    // The number in `wait_at` is the step's. The second key of a lock is a pod's role, or 0 for
    // every pod.
    let statements = [
        "CREATE FUNCTION wait_at() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN
             PERFORM pg_advisory_xact_lock_shared(CAST(TG_ARGV[0] AS int), 0);
             PERFORM pg_advisory_xact_lock_shared(CAST(TG_ARGV[0] AS int), hashtext(current_user));
             RETURN NULL;
         END'",
        "CREATE TRIGGER insert_run AFTER INSERT ON runs FOR EACH ROW EXECUTE FUNCTION wait_at(1)",
        "CREATE TRIGGER move_schedule AFTER UPDATE ON schedules FOR EACH ROW EXECUTE FUNCTION wait_at(2)",
        "CREATE CONSTRAINT TRIGGER commit_claim AFTER UPDATE ON schedules INITIALLY DEFERRED
         FOR EACH ROW EXECUTE FUNCTION wait_at(3)",
        "CREATE TRIGGER start_run AFTER UPDATE ON runs
         FOR EACH ROW WHEN (NEW.attempt > OLD.attempt) EXECUTE FUNCTION wait_at(4)",
        "CREATE TRIGGER queue_message AFTER INSERT ON outbox
         FOR EACH ROW WHEN (NEW.op = 'post') EXECUTE FUNCTION wait_at(5)",
        "CREATE TRIGGER lease_message AFTER UPDATE ON outbox
         FOR EACH ROW WHEN (NEW.op = 'post' AND NEW.attempt > OLD.attempt) EXECUTE FUNCTION wait_at(6)",
        "CREATE TRIGGER record_sent AFTER UPDATE ON outbox
         FOR EACH ROW WHEN (NEW.op = 'post' AND NEW.state = 'sent' AND OLD.state <> 'sent') EXECUTE FUNCTION wait_at(7)",
        // Slack cannot tell which pod is calling.
        "ALTER TABLE outbox ADD COLUMN leased_by TEXT",
        "CREATE FUNCTION sign() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.leased_by = current_user; RETURN NEW; END'",
        "CREATE TRIGGER sign BEFORE UPDATE ON outbox FOR EACH ROW WHEN (NEW.attempt > OLD.attempt) EXECUTE FUNCTION sign()",
    ];
    for statement in statements {
        db.run(sql!(statement)).await.unwrap();
    }
}

/// The pod that is making this call to `chat.postMessage`.
pub async fn sender_of(db: &Db, arguments: &Value) -> String {
    let key = arguments["metadata"]["event_payload"]["key"]
        .as_str()
        .unwrap();
    db.value(sql!(
        "SELECT max(leased_by) FROM outbox WHERE key = $1",
        key
    ))
    .await
    .unwrap()
}

/// A pod whose statement has done its work and has yet to return.
pub struct Caught {
    pub pod: String,
    backend: i64,
    lock: Tx,
}

/// Waits until `pod`, or else any pod, is at the step.
pub async fn catch(db: &Db, step: Step, pod: Option<&str>) -> Caught {
    let lock = db.begin().await.unwrap();
    lock.run(sql!("SET LOCAL idle_in_transaction_session_timeout = 0"))
        .await
        .unwrap();
    let take = sql!(
        "SELECT pg_advisory_xact_lock(CAST($1 AS int), coalesce(hashtext($2), 0))",
        step as i64,
        pod
    );
    lock.run(take).await.unwrap();
    let holder: i64 = lock
        .value(sql!("SELECT CAST(pg_backend_pid() AS bigint)"))
        .await
        .unwrap();
    let waiting = sql!(
        "SELECT CAST(usename AS text), CAST(pid AS bigint) FROM pg_stat_activity
         WHERE wait_event = 'advisory' AND CAST($1 AS int) = ANY (pg_blocking_pids(pid))",
        holder
    );
    let what = format!("a pod is at {step:?}");
    let (pod, backend) = eventually(&what, async || db.first(waiting.clone()).await.unwrap()).await;
    Caught { pod, backend, lock }
}

impl Caught {
    /// The statement ends, and unless it is in a transaction it commits, whether or not its pod is
    /// there to hear.
    pub async fn release(self) {
        self.lock.commit().await.unwrap();
    }

    /// As if the statement had never reached the database.
    pub async fn abort(self) {
        self.lock
            .run(sql!(
                "SELECT pg_terminate_backend(CAST($1 AS int), 5000)",
                self.backend
            ))
            .await
            .unwrap();
        self.release().await;
    }
}
