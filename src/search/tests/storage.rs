//! The index on disk: commits, readers, damage and erasure.

use std::{fs, path::PathBuf};

use super::*;

fn files(folder: &TempDir) -> Vec<PathBuf> {
    fs::read_dir(folder.path())
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect()
}

/// The folder of a closed index.
fn closed() -> TempDir {
    Fixture::notes(&["Title\nzebra yak", "walrus"]).folder
}

#[test]
fn the_last_change_to_a_key_counts() {
    let index = Fixture::notes(&["alpha", "alpha"]);
    let changes = [
        note(0, "beta").into(),
        note(0, "gamma").into(),
        note(1, "gamma").into(),
        Change::Delete(key(1)),
        Change::Delete(key(2)),
        note(2, "gamma").into(),
    ];
    index.writer.apply(&changes, "").unwrap();
    assert_eq!(index.ids("gamma"), [2, 0]);
    assert!(index.finds_nothing("alpha") && index.finds_nothing("beta"));
}

#[test]
fn a_reader_follows_the_one_writer_and_its_payload() {
    let Fixture { writer, folder, .. } = Fixture::notes(&["zebra"]);
    assert!(matches!(
        Writer::open(folder.path()),
        Err(IndexError::Locked)
    ));
    assert!(matches!(
        Writer::create(folder.path()),
        Err(IndexError::Locked)
    ));
    let reader = Reader::open(folder.path()).unwrap();

    writer.apply(&[note(1, "yak").into()], "feed:41").unwrap();
    assert_eq!(
        (reader.snapshot().documents(), reader.snapshot().payload()),
        (1, "")
    );
    reader.reload().unwrap();
    assert_eq!(
        (reader.snapshot().documents(), reader.snapshot().payload()),
        (2, "feed:41")
    );

    writer.apply(&[], "feed:42").unwrap();
    drop(writer);
    assert_eq!(
        Writer::open(folder.path())
            .unwrap()
            .reader()
            .snapshot()
            .payload(),
        "feed:42"
    );
}

#[test]
fn a_missing_index_or_one_of_another_format_is_rebuilt() {
    let empty = tempfile::tempdir().unwrap();
    assert!(matches!(
        Writer::open(empty.path()),
        Err(IndexError::Missing)
    ));
    assert!(matches!(
        Reader::open(&empty.path().join("none")),
        Err(IndexError::Missing)
    ));

    let folder = closed();
    let meta = folder.path().join("meta.json");
    fs::write(
        &meta,
        fs::read_to_string(&meta)
            .unwrap()
            .replace("\"payload\": \"", "\"payload\": \"0"),
    )
    .unwrap();
    assert!(matches!(
        Writer::open(folder.path()),
        Err(IndexError::OtherFormat)
    ));
}

#[test]
fn damage_to_any_file_asks_for_a_rebuild_which_mends_it() {
    let harms: [fn(&PathBuf); 4] = [
        |file| fs::remove_file(file).unwrap(),
        |file| fs::write(file, "").unwrap(),
        |file| fs::write(file, &fs::read(file).unwrap()[..9]).unwrap(),
        |file| {
            let mut bytes = fs::read(file).unwrap();
            bytes[0] ^= 0xff;
            fs::write(file, bytes).unwrap();
        },
    ];
    for (number, harm) in harms.iter().enumerate() {
        for name in [
            ".term",
            ".idx",
            ".pos",
            ".fast",
            ".fieldnorm",
            ".store",
            "meta.json",
        ] {
            let folder = closed();
            harm(
                files(&folder)
                    .iter()
                    .find(|file| file.to_string_lossy().ends_with(name))
                    .unwrap(),
            );
            let error = Writer::open(folder.path()).err();
            assert!(
                error.as_ref().is_some_and(IndexError::needs_rebuild),
                "harm {number} to {name}: {error:?}"
            );
            assert_eq!(
                Writer::create(folder.path())
                    .unwrap()
                    .reader()
                    .snapshot()
                    .documents(),
                0
            );
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_keeps_the_last_commit_and_writing_resumes_afterwards() {
    let index = Fixture::notes(&["zebra", "walrus"]);
    let draft = index.folder.path().join("meta.draft");
    std::os::unix::fs::symlink("/dev/full", &draft).unwrap();
    let changes = [note(0, "yak").into()];
    let result = index.writer.apply(&changes, "1");
    assert!(matches!(result, Err(IndexError::DiskFull)), "{result:?}");
    assert_eq!(
        (index.ids("zebra"), index.snapshot().payload()),
        (vec![0], "")
    );

    fs::remove_file(draft).unwrap();
    index.writer.apply(&changes, "1").unwrap();
    assert_eq!((index.ids("yak"), index.ids("zebra")), (vec![0], vec![]));
}

/// Whether any segment in the folder has the term, even of a deleted document.
fn is_on_disk(folder: &TempDir, term: &str) -> bool {
    // The dictionary holds the middle of a rare term backwards, with a byte of its own after each
    // of the term's.
    let middle: Vec<u8> = term.bytes().rev().skip(2).take(10).collect();
    let holds = |bytes: Vec<u8>| {
        bytes
            .windows(2 * middle.len())
            .any(|run| run.iter().step_by(2).eq(&middle))
    };
    files(folder)
        .iter()
        .filter_map(|file| fs::read(file).ok())
        .any(holds)
}

#[test]
fn a_purge_takes_deleted_terms_off_the_disk() {
    let secret = "щфхцчшэю";
    let index = Fixture::notes(&[secret, "zebra"]);
    index.writer.apply(&[Change::Delete(key(0))], "7").unwrap();
    assert!(index.snapshot().has_deleted_terms() && is_on_disk(&index.folder, secret));

    index.writer.purge().unwrap();
    assert!(!index.snapshot().has_deleted_terms() && !is_on_disk(&index.folder, secret));
    assert_eq!(
        (index.ids("zebra"), index.snapshot().payload()),
        (vec![1], "7")
    );
}

#[test]
fn purges_writes_and_searches_run_side_by_side() {
    let index = Fixture::of((0..50).map(|id| note(id, "zebra")));
    std::thread::scope(|scope| {
        let writing = scope.spawn(|| {
            for id in 0..50 {
                index.add([note(id, "zebra yak"), note((id + 1) % 50, "zebra yak")]);
            }
        });
        while !writing.is_finished() {
            index.writer.purge().unwrap();
            assert_eq!(index.search("zebra").total, 50);
        }
    });
    assert_eq!(index.search("yak").total, 50);
    index.writer.reader().verify().unwrap();
}
