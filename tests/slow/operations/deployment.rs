//! The binary, started as each rendered Deployment would start it.

use std::{
    fs,
    path::Path,
    time::{Duration, Instant},
};

use nix::sys::signal::Signal;
use tokio::process::Command;
use yaml_rust2::{Yaml, YamlLoader};

use crate::{
    assert_contains,
    networks::{does_its_work, until_readiness},
    support::*,
};

/// The pod's spec. `folder` gets a copy of the manifests, edited as `docs/deploying.md` says.
async fn render(folder: &Path, region: &str, socket_mode: bool) -> Yaml {
    let manifests = Path::new(env!("CARGO_MANIFEST_DIR")).join("manifests");
    assert!(
        Command::new("cp")
            .arg("-R")
            .arg(manifests)
            .arg(folder)
            .status()
            .await
            .unwrap()
            .success()
    );
    let overlay = folder.join("manifests/overlays").join(region);
    if socket_mode {
        let file = overlay.join("kustomization.yaml");
        fs::write(
            &file,
            fs::read_to_string(&file)
                .unwrap()
                .replace("# components:\n#   - ", "components:\n  - "),
        )
        .unwrap();
    }
    let rendered = Command::new("kubectl")
        .arg("kustomize")
        .arg(overlay)
        .output()
        .await
        .unwrap();
    let objects = YamlLoader::load_from_str(str::from_utf8(&rendered.stdout).unwrap()).unwrap();
    let deployment = objects
        .iter()
        .find(|object| object["kind"].as_str() == Some("Deployment"))
        .unwrap();
    deployment["spec"]["template"]["spec"].clone()
}

fn items(list: &Yaml) -> &[Yaml] {
    list.as_vec().unwrap()
}

fn text(value: &Yaml) -> &str {
    value.as_str().unwrap()
}

/// Mounts the Secret and starts the container. Only the mounts' paths, the listening addresses and
/// Slack's differ.
async fn start(world: &World, region: &str, spec: &Yaml, socket_mode: bool) -> Process {
    let container = &spec["containers"][0];
    let local = world.env(region);
    let way_in = match socket_mode {
        true => ("SLACK_APP_TOKEN", world.slack.app_token(region)),
        false => (
            "SLACK_SIGNING_SECRET",
            local["SLACK_SIGNING_SECRET"].clone(),
        ),
    };
    let mount = world.folder.path().join(format!("secret-{region}"));
    let index = world.folder.path().join(format!("index-{region}"));
    fs::create_dir(&mount).unwrap();
    fs::create_dir(&index).unwrap();
    for (key, value) in ["SLACK_BOT_TOKEN", "DATABASE_URL", "REDIS_URL"]
        .map(|key| (key, local[key].clone()))
        .into_iter()
        .chain([way_in])
    {
        fs::write(mount.join(key), value + "\n").unwrap();
    }
    let mut env = Env::from([
        ("KUBERNETES_SERVICE_HOST".into(), "127.0.0.1".into()),
        ("SLACK_API_URL".into(), world.slack.api_url()),
    ]);
    for variable in items(&container["env"]) {
        match variable["value"].as_str() {
            Some(value) => {
                let mounted_at =
                    |index: usize| text(&container["volumeMounts"][index]["mountPath"]);
                let value = value
                    .replace(mounted_at(0), mount.to_str().unwrap())
                    .replace(mounted_at(1), index.to_str().unwrap());
                env.insert(text(&variable["name"]).into(), value);
            }
            None => assert_eq!(
                variable["valueFrom"]["secretKeyRef"]["optional"].as_bool(),
                Some(true)
            ),
        }
    }
    for (variable, name) in [("TILBOT_LISTEN", "http"), ("TILBOT_OPS_LISTEN", "ops")] {
        let port = items(&container["ports"])
            .iter()
            .find(|port| text(&port["name"]) == name)
            .unwrap();
        let wanted = format!("0.0.0.0:{}", port["containerPort"].as_i64().unwrap());
        assert_eq!(
            env.insert(variable.into(), "127.0.0.1:0".into()),
            Some(wanted)
        );
    }
    assert_eq!(
        items(&container["args"])
            .iter()
            .map(text)
            .collect::<Vec<_>>(),
        ["serve"]
    );
    let pod = world.spawn_with(region, &env).await;
    assert_contains!(
        run(world.folder.path(), &env, &["doctor"]).await.ok(),
        "every running pod uses it"
    );
    pod
}

#[tokio::test]
async fn each_rendered_deployment_starts_the_binary_and_passes_its_probes() {
    for socket_mode in [false, true] {
        let world = World::on(Store::postgres().await).await;
        let mut pods = Vec::new();
        for region in ["gasan", "pangyo"] {
            let spec = render(world.folder.path(), region, socket_mode).await;
            let pod = start(&world, region, &spec, socket_mode).await;
            for probe in ["startupProbe", "livenessProbe", "readinessProbe"] {
                let request = &spec["containers"][0][probe]["httpGet"];
                assert_eq!(
                    (
                        text(&request["port"]),
                        pod.ops(text(&request["path"])).await.0
                    ),
                    ("ops", 200)
                );
            }
            assert_contains!(
                pod.ops("/metrics").await.1,
                format!("tilbot_up{{region=\"{region}\"}} 1")
            );
            assert_eq!(
                http()
                    .get(format!("{}/metrics", pod.url))
                    .send()
                    .await
                    .unwrap()
                    .status(),
                404
            );
            // What the page tells a load balancer to expect.
            let unsigned = http()
                .post(format!("{}/slack/events", pod.url))
                .send()
                .await
                .unwrap();
            assert_eq!(unsigned.status(), if socket_mode { 404 } else { 401 });
            pods.push(pod);
        }
        let sockets = if socket_mode { 2 } else { 0 };
        world
            .slack
            .until("the sockets", || {
                (world.slack.sockets().len() == sockets).then_some(())
            })
            .await;
        does_its_work(&world, "mina").await;
    }
}

#[tokio::test]
async fn on_sigterm_a_pod_fails_readiness_serves_on_finishes_its_send_and_leaves_within_the_grace_period()
 {
    let world = World::on(Store::postgres().await).await;
    let spec = render(world.folder.path(), "gasan", false).await;
    let mut pod = start(&world, "gasan", &spec, false).await;
    let mina = world.member("mina");

    let signalled = Instant::now();
    pod.signal(Signal::SIGTERM);
    until_readiness(&pod, 503).await;
    assert!(signalled.elapsed() < Duration::from_secs(2));

    let probe = &spec["containers"][0]["readinessProbe"];
    let until_noticed =
        probe["periodSeconds"].as_i64().unwrap() * probe["failureThreshold"].as_i64().unwrap();
    tokio::time::sleep_until((signalled + Duration::from_secs(2)).into()).await;
    let mut send = world.slack.on("chat.postMessage").hold_after_effect();
    let draft = mina.dm("Taken while the balancer catches up").await;
    send.arrived().await;
    eventually("the door is closed", async || {
        http().get(&pod.url).send().await.err()
    })
    .await;
    assert!(signalled.elapsed().as_secs() > until_noticed as u64);
    assert_eq!(pod.ops("/healthz").await.0, 200);
    send.release().await;
    pod.terminate().await;

    assert!(
        signalled.elapsed().as_secs()
            < spec["terminationGracePeriodSeconds"].as_i64().unwrap() as u64
    );
    assert_eq!(draft.replies().len(), 1);
    assert_eq!(
        world
            .count(sql!("SELECT count(*) FROM outbox WHERE state <> 'sent'"))
            .await,
        0
    );
    assert_eq!(world.count(sql!("SELECT count(*) FROM pods")).await, 0);
}
