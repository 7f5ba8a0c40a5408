use super::*;

fn show(days: &[Holiday]) -> Vec<String> {
    days.iter()
        .map(|day| format!("{} {}", day.date, day.name))
        .collect()
}

fn import(bytes: &[u8]) -> Result<Imported, HolidayError> {
    from_ics(
        bytes,
        &"Asia/Seoul".parse().unwrap(),
        NaiveDate::from_ymd_opt(2027, 1, 2).unwrap(),
    )
}

/// Each event's properties are separated by spaces.
fn file(events: &[&str]) -> String {
    let event = |lines: &&str| {
        format!(
            "BEGIN:VEVENT\r\n{}\r\nEND:VEVENT\r\n",
            lines.replace(' ', "\r\n")
        )
    };
    format!(
        "BEGIN:VCALENDAR\r\n{}END:VCALENDAR\r\n",
        events.iter().map(event).collect::<String>()
    )
}

fn dates(events: &[&str]) -> String {
    let imported = import(file(events).as_bytes()).unwrap();
    assert_eq!(imported.left_out, []);
    imported
        .days
        .iter()
        .map(|day| day.date.format("%y%m%d").to_string())
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn typed_dates_read_the_same_in_any_spelling() {
    for line in [
        "2027-09-14 추석",
        "\u{feff}# 휴일\r\n\r\n- 2027.9.14 - 추석\r\n",
        "2027. 9. 14. (화) 추석",
        "2027/09/14,추석",
        "2027년 9월 14일(화요일): 추석",
        "14/09/2027\t추석",
    ] {
        assert_eq!(
            show(&from_lines(line).unwrap()),
            ["2027-09-14 추석"],
            "{line}"
        );
    }
}

#[test]
fn a_typed_range_includes_both_ends() {
    for mark in ["~", " ~ ", " - ", "..", " to ", " – "] {
        let days = from_lines(&format!(
            "2027.12.31{mark}2028.1.1 Break\n2028-01-01 New Year"
        ))
        .unwrap();
        assert_eq!(
            show(&days),
            ["2027-12-31 Break", "2028-01-01 Break, New Year"],
            "{mark}"
        );
    }
}

#[test]
fn a_doubtful_line_is_refused_with_its_number() {
    let refusal = |line| from_lines(&format!("2027-01-01\n{line}")).unwrap_err();
    let ambiguous = TimeError::Ambiguous {
        text: "01/02/2027".into(),
    };
    assert_eq!(
        refusal("01/02/2027 Day"),
        HolidayError::Date {
            line: 2,
            reason: ambiguous
        }
    );
    for line in [
        "2027-09-14~16",
        "2027-09-14 - 16",
        "2027-09-14 ~",
        "2027-02-30",
        "Chuseok",
    ] {
        assert!(
            matches!(refusal(line), HolidayError::Date { line: 2, .. }),
            "{line}"
        );
    }
    for line in [
        "2027-09-14, 2027-09-15",
        "2027-09-14, 15, 16 Chuseok",
        "2027년 9월 14일, 15일",
    ] {
        assert_eq!(
            refusal(line),
            HolidayError::SeveralDates { line: 2 },
            "{line}"
        );
    }
    for line in ["2027-09-14 ~ 2027-09-13", "2027-09-14 ~ 2072-09-16"] {
        assert!(
            matches!(refusal(line), HolidayError::Range { .. }),
            "{line}"
        );
    }
}

#[test]
fn an_event_covers_the_days_before_its_end() {
    for event in [
        "DTSTART;VALUE=DATE:20270914 DTEND;VALUE=DATE:20270916",
        "dtstart:20270914 duration:P2D",
        "DTSTART;TZID=\"UTC+09:00\":20270914T000000 DTEND;TZID=Asia/Seoul:20270915T235959",
        "DTSTART:20270913T150000Z DTEND:20270915T150000Z",
        "BEGIN:VALARM DURATION:PT5M END:VALARM DTSTART:20270914T000000 DURATION:PT48H",
    ] {
        assert_eq!(dates(&[event]), "270914 270915", "{event}");
    }
    assert_eq!(
        dates(&["DTSTART:20270101", "DTSTART:20270301 DTEND:20270301"]),
        "270101 270301"
    );
}

#[test]
fn a_name_survives_a_fold_at_any_byte() {
    let whole = file(&["DTSTART:20270914 SUMMARY:추석_연휴\\,_1"]).replace('_', " ");
    for fold in whole.find("SUMMARY").unwrap() + 1..whole.find("\r\nEND:VEVENT").unwrap() {
        let (head, tail) = whole.as_bytes().split_at(fold);
        assert_eq!(
            show(&import(&[head, b"\r\n ", tail].concat()).unwrap().days),
            ["2027-09-14 추석 연휴, 1"]
        );
    }
}

#[test]
fn yearly_events_are_listed_for_the_coming_years() {
    for (event, expected) in [
        (
            "DTSTART:19491009 RRULE:FREQ=YEARLY",
            "271009 281009 291009 301009 311009 321009",
        ),
        ("DTSTART:20240229 RRULE:FREQ=YEARLY;COUNT=2", "280229"),
        (
            "DTSTART:20260101 RRULE:FREQ=YEARLY;INTERVAL=2;UNTIL=20300101",
            "280101 300101",
        ),
        (
            "DTSTART:20261126 RRULE:FREQ=YEARLY;BYMONTH=11;BYDAY=4TH;COUNT=3",
            "271125 281123",
        ),
        (
            "DTSTART:20260525 RRULE:FREQ=YEARLY;BYMONTH=5;BYDAY=MO;BYSETPOS=-1;COUNT=3",
            "270531 280529",
        ),
        (
            "DTSTART:20270505 RRULE:FREQ=YEARLY;COUNT=3 EXDATE:20280505 RDATE:20280508",
            "270505 280508 290505",
        ),
    ] {
        assert_eq!(dates(&[event]), expected, "{event}");
    }
    let series = "UID:a DTSTART:20270505 RRULE:FREQ=YEARLY;COUNT=2";
    assert_eq!(
        dates(&[series, "UID:a RECURRENCE-ID:20280505 DTSTART:20280508"]),
        "270505 280508"
    );
}

#[test]
fn an_event_that_is_no_day_off_is_named_with_the_reason() {
    for (properties, reason) in [
        ("DTSTART:20270914 STATUS:CANCELLED", Reason::Cancelled),
        (
            "DTSTART:20270914T090000 DTEND:20270914T180000",
            Reason::PartOfADay,
        ),
        (
            "DTSTART:20270914 DESCRIPTION:Observance\\nMore",
            Reason::Observance,
        ),
        ("DTSTART:20270914 RRULE:FREQ=WEEKLY", Reason::Recurrence),
        (
            "DTSTART:20270914 RRULE:RSCALE=DANGI;FREQ=YEARLY",
            Reason::Recurrence,
        ),
        (
            "DTSTART:20270914 RRULE:FREQ=YEARLY;BYDAY=2TU",
            Reason::Recurrence,
        ),
    ] {
        let left_out = LeftOut {
            name: "X".into(),
            date: NaiveDate::from_ymd_opt(2027, 9, 14).unwrap(),
            reason,
        };
        let imported = import(file(&[&format!("SUMMARY:X {properties}")]).as_bytes());
        assert_eq!(
            imported,
            Ok(Imported {
                days: vec![],
                left_out: vec![left_out]
            }),
            "{properties}"
        );
    }
}

#[test]
fn a_broken_or_oversized_list_is_refused() {
    let whole = file(&["DTSTART:20270914"]);
    for text in [
        "",
        "<html>",
        whole.trim_end().trim_end_matches("END:VCALENDAR"),
    ] {
        assert_eq!(
            import(text.as_bytes()),
            Err(HolidayError::NotACalendar),
            "{text}"
        );
    }
    let undated = import(file(&["SUMMARY:X DTSTART:soon"]).as_bytes());
    assert_eq!(
        undated,
        Err(HolidayError::Event {
            name: "X".into(),
            property: "DTSTART"
        })
    );
    assert_eq!(
        import(&vec![b' '; MAX_BYTES + 1]),
        Err(HolidayError::TooLarge { limit: MAX_BYTES })
    );
    assert_eq!(
        from_lines(&"2027-01-01 ~ 2027-12-31\n".repeat(28)),
        Err(HolidayError::TooManyDays { limit: MAX_DAYS })
    );
}
