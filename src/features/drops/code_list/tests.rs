use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use super::*;
use crate::sheet::Sheet;

fn codes(text: &str, column: Option<&str>) -> Result<Vec<String>, CodeListError> {
    read(text.as_bytes(), column).map(|codes| codes.into_iter().map(|code| code.code).collect())
}

#[test]
fn a_list_as_vendors_send_it_reads_like_a_clean_one() {
    for text in [
        "00123456\n00987654",
        "\u{feff}Code\r\n\r\n 00123456 \r\n,,\r\n\u{a0}00987654\u{200b}\r\n",
        "Coupon codes\nIssued on 2 January, for you\n\ncode\n00123456\ncode\n00987654\nTotal: 2",
        "January coffee\n00123456\n00987654\n* 유효기간 30일",
        "sep=;\nNo;PIN;Price\n1;00123456;4,50\n2;00987654;4,50\nTotal;2;9,00",
        "커피 쿠폰,,,\n순번,상품명,쿠폰번호(8자리),유효기간\n1,라떼,=\"00123456\",2027-03-01\n2,라떼,'00987654,2027-03-02\n합계,,,",
        "1\t00123456\t4500\t2027-03-01\n2\t00987654\t5000\t2027-03-02",
        "00123456;4,50\n00987654;5,50",
        "00123456,Gift card\n00987654,Gift card",
        "Lfd,Gutschein\n1,00123456\n2,00987654",
        "product code,voucher code\nP1,00123456\nP2,00987654",
        "00123456,\n00987654,",
        "Order 27\n00123456\n00987654\nThank you for your order",
    ] {
        assert_eq!(
            codes(text, None),
            Ok(vec!["00123456".into(), "00987654".into()]),
            "{text}"
        );
    }
}

#[test]
fn a_first_code_is_not_taken_for_a_heading() {
    for list in [
        "ALPHA\nBETA\nGAMMA",
        "ABCDEF\nAB12CD",
        "1234 5678\n2345 6789",
        "커피-001\n커피-002",
        "CODE1\nCODE2",
        "X",
    ] {
        assert_eq!(codes(list, None).unwrap().join("\n"), list);
    }
}

#[test]
fn a_title_or_total_as_long_as_a_spaced_code_is_not_one() {
    assert_eq!(
        codes("Order 127\n3709 3879\naXa0 a3e0\nTotal: 12", None).unwrap(),
        ["3709 3879", "aXa0 a3e0"]
    );
    assert_eq!(
        codes("Order 127\n1;KKHH BHNH;4500\nTotal: 1", None).unwrap(),
        ["KKHH BHNH"]
    );
    assert_eq!(
        codes("code\nSeat 9\nSeat 10", None).unwrap(),
        ["Seat 9", "Seat 10"]
    );
}

#[test]
fn rows_are_numbered_as_an_editor_shows_them() {
    let rows: Vec<_> = read(b"\r\ncode\r\nA1\r\n\r\n\r\nB2\r\n", None)
        .unwrap()
        .iter()
        .map(|code| code.row)
        .collect();
    assert_eq!(rows, [3, 6]);
}

#[test]
fn two_columns_of_codes_need_a_choice() {
    let text = "no,barcode,PIN\n1,880001,A1\n2,880002,B2";
    assert_eq!(
        codes(text, None),
        Err(CodeListError::AmbiguousColumn {
            columns: vec!["barcode".into(), "PIN".into()]
        })
    );
    assert_eq!(codes(text, Some("pin")).unwrap(), ["A1", "B2"]);
    assert_eq!(codes(text, Some("2")).unwrap(), ["880001", "880002"]);
    assert!(
        matches!(codes(text, Some("key")), Err(CodeListError::NoSuchColumn { columns, .. }) if columns.len() == 3)
    );
    assert_eq!(
        codes("Gutschein\nA1\nB2", Some("gutschein")).unwrap(),
        ["A1", "B2"]
    );
}

#[test]
fn a_doubt_names_its_row() {
    use CodeListError::*;
    let rounded: String = (1..=5).map(|n| format!("12345678901234{n}0\n")).collect();
    for (text, error) in [
        (
            "code\nA1\nB2\n\nA1",
            Duplicate {
                row: 5,
                first_row: 2,
            },
        ),
        ("no,code\n1,A1\n2,\n3,C3\n4,D4", MissingCode { row: 3 }),
        (
            "1,1.23E+12\n2,1.23E+12",
            Ruined {
                row: 1,
                text: "1.23E+12".into(),
            },
        ),
        (
            &rounded,
            Ruined {
                row: 1,
                text: "1234567890123410".into(),
            },
        ),
        (
            "code\nA1\n#N/A\nB2",
            NotACode {
                row: 3,
                text: "#N/A".into(),
            },
        ),
        (
            "code\nA1\n<b>B2</b>",
            NotACode {
                row: 3,
                text: "<b>B2</b>".into(),
            },
        ),
        (
            "code\nA1\nB2\nFREE TEA",
            NotACode {
                row: 4,
                text: "FREE TEA".into(),
            },
        ),
        (
            "Gutschein\nA1\nB2",
            HeadingOrCode {
                row: 1,
                text: "Gutschein".into(),
            },
        ),
        (
            "A1\ncode\nB2",
            HeadingOrCode {
                row: 1,
                text: "A1".into(),
            },
        ),
        ("A1\nB2,C3\nD4", SeveralCodes { row: 2 }),
        ("code,memo\nA1,\"open\nB2,x", UnclosedQuote { row: 2 }),
        ("code\n", Empty),
        ("", Empty),
        ("PK\x03\x04", Workbook),
    ] {
        assert_eq!(codes(text, None), Err(error), "{text}");
    }
    assert_eq!(
        read(b"code\n\xc4\xed\xc6\xf9", None),
        Err(NotText(crate::text_file::NotText { line: 2 }))
    );
}

#[test]
fn each_limit_is_exact() {
    let list = |count| (0..count).map(|n| format!("C{n}\n")).collect::<String>();
    assert_eq!(codes(&list(MAX_CODES), None).unwrap().len(), MAX_CODES);
    assert_eq!(
        codes(&list(MAX_CODES + 1), None),
        Err(CodeListError::TooManyCodes { limit: MAX_CODES })
    );
    let too_long = CodeListError::CodeTooLong {
        row: 1,
        limit: MAX_CODE_CHARS,
    };
    assert_eq!(codes(&"A".repeat(MAX_CODE_CHARS + 1), None), Err(too_long));
    assert!(matches!(
        codes(&"A1,".repeat(MAX_COLUMNS), None),
        Err(CodeListError::TooManyCells { .. })
    ));
    assert_eq!(
        read(&vec![b'A'; MAX_BYTES + 1], None),
        Err(CodeListError::TooLarge { limit: MAX_BYTES })
    );
}

#[test]
fn our_own_sheets_read_back() {
    let list = [
        "007",
        "12345678901234567890",
        "=A1",
        "-5X",
        "'Q1",
        "'Q2'",
        "SEP1",
        "커피-1",
        "1E5",
    ];
    let mut sheet = Sheet::new(["user", "code", "claimed_at"]);
    for code in list {
        sheet.row(["U1", code, "2027-01-08T19:00:00+09:00"]);
    }
    assert_eq!(
        codes(&String::from_utf8(sheet.finish()).unwrap(), None).unwrap(),
        list
    );
}

/// A list in a random layout, and the codes in it.
fn vendor_list(rng: &mut StdRng) -> (String, Vec<String>) {
    let alphabet = [
        "0123456789",
        "ABCDEFGHJKMN23456789",
        "ABCDEFGHJKMN",
        "abcdefXYZ0123",
    ]
    .choose(rng)
    .unwrap()
    .as_bytes();
    let length = rng.random_range(8..15);
    let group = *["", "", "-", " "].choose(rng).unwrap();
    let codes: Vec<_> = (0..rng.random_range(1..12))
        .map(|_| {
            (0..length)
                .map(|_| char::from(*alphabet.choose(rng).unwrap()))
                .collect::<String>()
        })
        .map(|code| format!("{}{group}{}", &code[..4], &code[4..]))
        .collect();
    let separator = *[",", ";", "\t"].choose(rng).unwrap();
    let shown = [
        rng.random_bool(0.4),
        rng.random_bool(0.3),
        true,
        rng.random_bool(0.3),
        rng.random_bool(0.3),
    ];
    let row = |cells: [&str; 5]| {
        cells
            .iter()
            .zip(shown)
            .filter(|(_, shown)| *shown)
            .map(|(cell, _)| *cell)
            .collect::<Vec<_>>()
            .join(separator)
    };
    let mut lines = vec![
        [
            "",
            "",
            "Coffee for January",
            "1월 커피 쿠폰",
            "Order 2027-01",
        ]
        .choose(rng)
        .unwrap()
        .to_string(),
    ];
    let headers = [
        ["No", "Product", "Code", "Price", "Expires"],
        ["순번", "상품명", "핀번호", "금액", "유효기간"],
        [""; 5],
    ];
    lines.push(row(*headers.choose(rng).unwrap()));
    lines.extend(
        codes
            .iter()
            .zip(1..)
            .map(|(code, n)| row([&n.to_string(), "Iced latte", code, "4500", "2027-03-01"])),
    );
    lines.push(
        ["", "", "Total: 12", "Thank you for your order"]
            .choose(rng)
            .unwrap()
            .to_string(),
    );
    (
        lines.join(["\n", "\r\n", "\n\n"].choose(rng).unwrap()),
        codes,
    )
}

#[test]
fn a_random_layout_is_never_misread_and_seldom_refused() {
    let rounds = 1000;
    let mut refused = 0;
    for seed in 0..rounds {
        let (text, expected) = vendor_list(&mut StdRng::seed_from_u64(seed));
        match codes(&text, None) {
            Ok(found) => assert_eq!(found, expected, "seed {seed}:\n{text}"),
            Err(_) => refused += 1,
        }
    }
    assert!(refused < rounds / 20, "{refused} refused");
}
