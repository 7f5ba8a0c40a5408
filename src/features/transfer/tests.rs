use std::{
    collections::HashSet,
    io::{Cursor, Write},
};

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use unicode_normalization::UnicodeNormalization;
use zip::write::SimpleFileOptions;

use super::{
    folder::Folder,
    naming::FileNames,
    note_file::*,
    source::Entry,
    zipped::{MAX_ENTRIES, MAX_UNPACKED_BYTES, ZipError, Zipped},
};
use crate::clock::{Time, Zone};

fn seoul() -> Zone {
    "Asia/Seoul".parse().unwrap()
}

fn read(path: &str, text: &str) -> Result<NoteFile, NoteError> {
    NoteFile::read(path, text.as_bytes(), &seoul())
}

fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        writer
            .start_file(*name, SimpleFileOptions::default())
            .unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn outline(entries: impl Iterator<Item = Entry>) -> Vec<String> {
    let line = |Entry { path, note }| match note {
        Ok(note) => format!("{path}: {} {:?}", note.title, note.tags),
        Err(error) => format!("{path}: {error:?}"),
    };
    entries.map(line).collect()
}

#[test]
fn a_note_reads_the_same_however_it_is_kept() {
    let expected = NoteFile {
        title: "행 잠금".into(),
        body: "one\n\ntwo".into(),
        tags: vec!["디비".into(), "sql".into()],
        created: seoul().parse_time("2027-01-08").ok(),
        ..NoteFile::default()
    };
    for (path, top) in [
        ("디비/SQL/2027-01-08-행-잠금.md", ""),
        ("디비/2027/sql/20270108.md", "# 행 `잠금` #\n"),
        (
            "디비/a.md",
            "---\ntitle: 행 잠금\ntags: [SQL, 디비]\ndate: 2027-01-08\n---\n# 행 잠금\n",
        ),
        (
            "a.md",
            "\n--- \nTags:\n- '#디비'\n- sql\ncreated_at: &d 2027/1/8\nx: *d\nupdated:\n...\n행 잠금\n===\n",
        ),
        (
            "_posts/a.md",
            "---\ntitle: >\n  행\n  잠금\ncategories: 디비 sql\nauthor:\n  title: Dr\ndate: Jan 8, 2027\n---\n",
        ),
        (
            "a.md",
            "+++\ntitle = '행 잠금'\ndate = 2027-01-07T15:00:00Z\n[taxonomies]\ntags = ['디비', 'sql']\n+++\n",
        ),
    ] {
        let text = format!("{top}\none\n\ntwo\n");
        assert_eq!(read(path, &text).as_ref(), Ok(&expected), "{text}");
        let elsewhere: String = format!("\u{feff}{}", text.replace('\n', "\r\n"))
            .nfd()
            .collect();
        assert_eq!(
            read(&path.nfd().collect::<String>(), &elsewhere).as_ref(),
            Ok(&expected),
            "{text}"
        );
    }
}

#[test]
fn finding_a_title_loses_no_text() {
    for (text, title) in [
        ("```sh\n# comment\n```", "file name"),
        ("---\nA rule, not front matter.\n\n---", "file name"),
        ("Intro\n\n## Step one\n\ntext", "Step one"),
        ("# See [Vec<T>](https://example.com)", "See Vec<T>"),
    ] {
        let note = read("file_name.md", text).unwrap();
        assert_eq!((note.title.as_str(), note.body.as_str()), (title, text));
    }
}

#[test]
fn a_file_that_cannot_be_read_says_why() {
    let refusal = |matter: &str| read("a.md", &format!("---\n{matter}\n---\ntext")).unwrap_err();
    assert!(matches!(
        refusal("a: 1\ntitle: Rust: a tour"),
        NoteError::FrontMatter { line: 3, .. }
    ));
    assert!(matches!(
        refusal("date: 01/02/2027"),
        NoteError::Date { key: "date", .. }
    ));
    assert_eq!(refusal("title: \"\\0\""), NoteError::Nul);
    assert_eq!(
        refusal("a: &a [x, x]\nb: &b [*a, *a]"),
        NoteError::FrontMatterAliases
    );
    assert_eq!(
        refusal(&format!("a: &a x\ntags: [{}]", "*a,".repeat(99))),
        NoteError::FrontMatterAliases
    );
    assert!(matches!(
        refusal(&format!("a:\n{}x", "- ".repeat(9000))),
        NoteError::FrontMatterTooDeep { .. }
    ));
    assert!(matches!(
        refusal(&"a: b\n".repeat(9000)),
        NoteError::FrontMatterTooLarge { .. }
    ));
    let deep_toml = format!("+++\na = {}\n+++", "[".repeat(9000));
    assert!(matches!(
        read("a.md", &deep_toml),
        Err(NoteError::FrontMatter { line: 2, .. })
    ));
    assert_eq!(
        read("a.md", "---\ntitle: a\ntext"),
        Err(NoteError::FrontMatterUnclosed)
    );
    assert_eq!(read("a.md", " \n"), Err(NoteError::Empty));
    assert_eq!(
        read("a.md", &"a".repeat(MAX_NOTE_BYTES + 1)),
        Err(NoteError::TooLarge {
            limit: MAX_NOTE_BYTES
        })
    );
}

fn awkward_text(rng: &mut StdRng) -> String {
    let pieces = [
        "a",
        "B",
        "한",
        "\u{1112}\u{1161}",
        "\u{301}",
        "\u{1e}",
        " ",
        "\n",
        "\r\n",
        "\t",
        "---",
        "+++",
        "...",
        "# ",
        ": ",
        "\"",
        "'",
        "\\",
        ",",
        "[",
        "null",
        "\u{85}",
        "\u{2028}",
        "\u{feff}",
        "😀",
        "../",
        "CON",
        "ß",
        "ss",
        "_2",
        "tilbot: x",
    ];
    (0..rng.random_range(0..6))
        .map(|_| *pieces.choose(rng).unwrap())
        .collect()
}

#[test]
fn a_written_note_reads_back_exactly() {
    let largest = NoteFile {
        body: "a".repeat(MAX_NOTE_BYTES),
        ..NoteFile::default()
    };
    assert!(read("a.md", &largest.write()) == Ok(largest));
    for seed in 0..3000 {
        let rng = &mut StdRng::seed_from_u64(seed);
        let note = NoteFile {
            title: awkward_text(rng),
            body: awkward_text(rng),
            tags: (0..rng.random_range(0..3))
                .map(|_| awkward_text(rng))
                .collect(),
            created: Time::from_timestamp_millis(rng.random_range(0..1 << 42))
                .filter(|_| rng.random()),
            updated: Time::from_timestamp(rng.random_range(0..1 << 32), 0).filter(|_| rng.random()),
            id: Some(awkward_text(rng)).filter(|_| rng.random()),
        };
        assert_eq!(
            read("folder/2027-01-08.md", &note.write()),
            Ok(note),
            "seed {seed}"
        );
    }
}

#[test]
fn file_names_are_safe_short_and_distinct() {
    let mut names = FileNames::default();
    let titles = [
        "Row locks",
        "row LOCKS!",
        "../../etc/passwd",
        "..",
        "NUL",
        "행 잠금",
    ];
    let expected = [
        "row-locks.md",
        "row-locks_2.md",
        "etc-passwd.md",
        "note.md",
        "nul-note.md",
        "행-잠금.md",
    ];
    assert_eq!(titles.map(|title| names.for_title(title)), expected);
    let rng = &mut StdRng::seed_from_u64(1);
    let mut seen = HashSet::new();
    for _ in 0..3000 {
        let name = names.for_title(&awkward_text(rng).repeat(*[1, 200].choose(rng).unwrap()));
        let decomposed: String = name.nfd().collect();
        assert!(
            decomposed.len() <= 255 && !name.starts_with('.') && !name.contains(['/', '\\', ':']),
            "{name}"
        );
        assert!(seen.insert(decomposed.to_uppercase()), "{name}");
    }
}

const FILES: [(&str, &[u8]); 7] = [
    ("b.MD", b"# B"),
    ("git/a.markdown", b"# A"),
    ("git/bad.md", b"\xff"),
    ("git/picture.png", b"\xff"),
    ("git/._a.md", b"\xff"),
    (".obsidian/c.md", b"# C"),
    ("__MACOSX/d.md", b"# D"),
];
const OUTLINE: [&str; 3] = [
    "b.MD: B []",
    "git/a.markdown: A [\"git\"]",
    "git/bad.md: NotText(NotText { line: 1 })",
];

#[test]
fn a_folder_gives_its_notes_and_names_its_problems() {
    let root = tempfile::tempdir().unwrap();
    for (path, bytes) in FILES.map(|(path, bytes)| (root.path().join(path), bytes)) {
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    let folder = Folder::open(root.path()).unwrap();
    assert_eq!(folder.count(), 3);
    assert_eq!(outline(folder.notes(seoul())), OUTLINE);
    assert!(Folder::open(&root.path().join("missing")).is_err());
}

#[cfg(unix)]
#[test]
fn links_in_a_folder_are_not_followed() {
    let root = tempfile::tempdir().unwrap();
    let outside = tempfile::tempdir().unwrap();
    std::fs::write(outside.path().join("a.md"), "# A").unwrap();
    std::os::unix::fs::symlink(outside.path(), root.path().join("folder")).unwrap();
    std::os::unix::fs::symlink(outside.path().join("a.md"), root.path().join("note.md")).unwrap();
    assert_eq!(
        outline(Folder::open(root.path()).unwrap().notes(seoul())),
        ["folder: NotAFile", "note.md: NotAFile"]
    );
}

#[test]
fn a_zip_reads_like_its_folder_with_or_without_a_wrapper() {
    for wrapper in ["", "./", "til-main/", "notes\\"] {
        let paths = FILES.map(|(path, _)| format!("{wrapper}{path}"));
        let files: Vec<_> = paths
            .iter()
            .zip(FILES)
            .map(|(path, (_, bytes))| (path.as_str(), bytes))
            .collect();
        assert_eq!(
            outline(Zipped::open(zip(&files), seoul()).unwrap()),
            OUTLINE,
            "{wrapper}"
        );
    }
}

/// Overwrites the unpacked size that the directory states for every file.
fn stating(size: usize, mut zip: Vec<u8>) -> Vec<u8> {
    for start in 0..zip.len() {
        if zip[start..].starts_with(b"PK\x01\x02") {
            zip[start + 24..start + 28].copy_from_slice(&(size as u32).to_le_bytes());
        }
    }
    zip
}

#[test]
fn a_zip_is_held_to_its_limits() {
    let refusal = |bytes: Vec<u8>| Zipped::open(bytes, seoul()).err().unwrap();
    assert!(matches!(
        refusal(b"not a zip".into()),
        ZipError::Damaged { .. }
    ));
    assert_eq!(
        refusal(b"PK\x01\x02".repeat(MAX_ENTRIES + 1)),
        ZipError::TooManyEntries { limit: MAX_ENTRIES }
    );
    let names: Vec<_> = (0..1025).map(|n| format!("{n}.md")).collect();
    let many = zip(&names
        .iter()
        .map(|name| (name.as_str(), &b""[..]))
        .collect::<Vec<_>>());
    assert_eq!(
        refusal(stating(MAX_NOTE_BYTES, many)),
        ZipError::UnpacksTooLarge {
            limit: MAX_UNPACKED_BYTES
        }
    );

    let large = zip(&[("a.md", &vec![b'a'; MAX_FILE_BYTES + 1])]);
    let first = |bytes| Zipped::open(bytes, seoul()).unwrap().next().unwrap().note;
    assert_eq!(
        first(large.clone()),
        Err(NoteError::TooLarge {
            limit: MAX_NOTE_BYTES
        })
    );
    assert!(matches!(
        first(stating(10, large)),
        Err(NoteError::Unreadable { .. })
    ));
}
