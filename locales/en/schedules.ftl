## Mistakes

cron-field-count = A cron expression has 5 fields (minute, hour, day, month, weekday), or 6 with seconds first. This has { $found }.
cron-field = The { $field } field cannot be "{ $value }". It takes { $allowed }, as *, a list, a range or a step like */2.
cron-never-fires = "{ $value }" never fires: no such day of the month occurs in that month.
cron-too-long = A cron expression is at most { $most } bytes long.
schedule-not-a-date = "{ $value }" is not a date. Write it like 2027-01-08.
schedule-no-such-day = "{ $value }" is not a day in the calendar.
schedule-ambiguous-date = "{ $value }" could have the day or the month first. Write it like 2027-01-08.
schedule-not-a-time = "{ $value }" is not a time of day. Write it like 19:00.
schedule-bad-name = A name has 1 to { $most } letters, digits, spaces, hyphens, underscores or dots, and starts with a letter or digit.
schedule-bad-catch-up = "{ $value }" is not a span from 1m to 7d. Write it like 15m, 4h or 2d.
schedule-bad-days-off = "{ $value }" is not one of run, skip and move.
schedule-bad-notify = "{ $value }" is not @here, @channel or a member id such as U012AB3CD.
schedule-too-many-notified = A post names at most { $most } people. For more, use @channel.
schedule-text-long = The text has { $length } characters, and the most is { $most }.
schedule-text-empty = The text is empty.
schedule-needs-time = It needs a cron expression, or a single time.
schedule-needs-field = A post needs this.
schedule-must-repeat = A built-in job must repeat.
schedule-not-a-post = { $name } is built in, so only its times can be changed.
schedule-is-broken = { $name } is broken. Edit it to mend it.
schedule-nothing-to-retract = That occurrence has no channel post left to take back.
days-off-too-large = A list of days off is at most { $most } MB.
days-off-too-many = The list holds at most { $most } days off.
days-off-bad-line = Line { $line }: { $reason }
days-off-several-dates = Line { $line }: put each date on its own line, or write a range like 2027-09-14 ~ 2027-09-16.
days-off-bad-range = { $first } to { $last } is not a range of 1 to { $most } days.
days-off-not-text = Line { $line } is not UTF-8 text. Save the file as UTF-8.
days-off-not-a-calendar = This is not a whole .ics file, from BEGIN:VCALENDAR to END:VCALENDAR.
days-off-bad-event = The { $property } of the event "{ $name }" is missing or cannot be read.
days-off-none-given = There are no days in that.
days-off-not-listed = That is not on the list of days off.
days-off-left-out = "{ $name }" ({ $date }) { $reason ->
    [cancelled] is cancelled.
    [part-of-a-day] does not last whole days.
    [observance] is marked as an observance, not a public holiday.
   *[recurrence] repeats by a rule that I cannot follow. Type its days instead.
}

## Times in words

schedule-span = { $count } { $unit ->
    [d] day
    [h] hour
    [m] minute
   *[s] second
}{ $count ->
    [1] {""}
   *[other] s
}
