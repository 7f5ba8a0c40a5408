## Mistakes

cron-field-count = A cron expression has 5 fields (minute, hour, day, month, weekday), or 6 with seconds first. This has { $found }.
cron-field = The { $field } field cannot be "{ $value }". It takes { $allowed }, as *, a list, a range or a step like */2.
cron-never-fires = "{ $value }" never fires: no such day of the month occurs in that month.
cron-too-long = A cron expression is at most { $most } bytes long.
cron-stepped-days = With "{ $value }", some crons fire when both the day and the weekday match, and others when either does. Leave one of the two as *, or for either write a range like 1-31/2.
cron-long-step = The step of "{ $value }" is longer than its field, and a step starts again in each hour, day or month. List the times instead.
cron-ends-on-sunday = In cron SUN is 0, so the range "{ $value }" runs backwards. Write Sunday as 7, or list the days like SAT,SUN.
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
schedule-in-year = { $moment } ({ $year })
schedule-weekday = { $weekday ->
    [1] Monday
    [2] Tuesday
    [3] Wednesday
    [4] Thursday
    [5] Friday
    [6] Saturday
   *[7] Sunday
}
schedule-week = { $week ->
    [first] first
    [second] second
    [third] third
    [fourth] fourth
   *[last] last
}
schedule-once = Once, on { $moment }
schedule-every-day = Every day at { $time }
schedule-weekdays = Weekdays at { $time }
schedule-weekly = Every { $days } at { $time }
schedule-monthly = Day { $day } of every month at { $time }
schedule-month-end = The last day of every month at { $time }
schedule-nth = The { $week } { $weekday } of every month at { $time }
schedule-on-days-off = { $choice ->
    [skip] Skips days off
    [move] Moves to the next working day
   *[run] Runs as usual
}
schedule-next-times = Next times
schedule-fate-skipped = ~{ $moment }~ skipped: a day off
schedule-fate-moved = { $moment }, moved from the day off on { $from }
schedule-fate-set-aside = ~{ $moment }~ skipped by Skip next
schedule-catches-up = After an outage it runs up to { $span } late. Later than that, it is recorded as missed.

## Changing times

schedule-notice = { $effect ->
    [not-repeated] { $name } does not run on { $moment }, since that occurrence has had its turn at the old time.
    [carried] { $name } runs once on { $moment }, since the new time of that occurrence has passed.
    [missed] { $name } is recorded as missed on { $moment }, which has passed too.
    [skip-moved] { $name } still skips the same occurrence, now on { $moment }.
   *[skip-dropped] { $name } no longer skips anything, since it has no occurrence in place of { $moment }.
}
schedule-notices-lead = Saved. The new time zone changes these runs. Under Schedules, Run now adds a run and Skip next leaves one out.
schedule-notices-more = And { $count } more. Schedules shows each one's next run.
schedule-field-from-now = Changing over
schedule-from-now = { $chosen ->
    [true] New times from now, even if one repeats or drops out
   *[false] Run each occurrence once, as said above
}

## The Schedules page

admin-page-schedules = Schedules
schedule-about = Posts that tilbot makes for you, and its own jobs. Times are in each schedule's zone.
schedule-new = New scheduled post
schedule-built-in-jobs = Built-in jobs
schedule-posts = Scheduled posts
schedule-no-posts = There are no scheduled posts here.
schedule-next = Next run: { $moment }
schedule-last = Last run: { $moment } · { $outcome }
schedule-never-ran = Last run: none yet
schedule-skips = Will skip { $moment }
schedule-paused = :double_vertical_bar: Paused
schedule-paused-until = :double_vertical_bar: Paused until { $moment }
schedule-finished = Finished: it has no next time.
schedule-broken = :warning: Broken, so it does not run. Edit it to mend it. { $why }
schedule-run-now = Run now
schedule-skip-next = Skip next
schedule-undo-skip = Undo skip
schedule-pause = Pause
schedule-pause-until = Pause until…
schedule-resume = Resume
schedule-edit = Edit
schedule-remove = Remove
schedule-remove-question = { $name } and its history will be removed. What it has already posted stays.
schedule-run-post = This goes to { $channel } now, and notifies only those who are named above its text.
schedule-run-job = { $job ->
    [til-reminder] Everyone with unfinished notes gets a DM now, saying when those will be deleted.
    [til-cleanup] Drafts whose reminder named a time that has passed are deleted now, unless they have changed. Their owners can restore them for 30 days.
    [weekly-digest] The posts shared since the last digest go to the digest channel now. The next digest starts from here.
   *[other] The job { $job } runs now.
}
schedule-run-besides = Its regular times stay as they are.

## History

schedule-history = History
schedule-history-about = The latest { $shown } occurrences. History is kept for { $days } days, and `tilbot schedule history` shows all of it.
schedule-back = All schedules
schedule-status = { $status ->
    [pending] Waiting to run
    [running] Running
    [succeeded] Succeeded
    [failed] Failed
    [missed] Missed
   *[skipped] Skipped
}
schedule-delivery = { $count } { $fate ->
    [delivered] delivered
    [waiting] waiting
    [parked] parked
   *[gone] expired or taken back
}
schedule-ran = Ran { $moment } in { $region }
schedule-retract = Retract
schedule-cancel-post = Cancel post
schedule-retract-question = The post will not be sent or, if it is already in the channel, will be deleted.
schedule-retracting = The post is being taken back.

## The editor

schedule-field-repeat = Repeat
schedule-repeat = { $repeat ->
    [daily] Every day
    [weekdays] Weekdays
    [weekly] Chosen days of the week
    [monthly] Monthly, on a date
    [nth] Monthly, such as the first Monday
    [once] Once
   *[cron] Cron expression
}
schedule-field-weekdays = Days of the week
schedule-field-day = Day of the month
schedule-hint-day = A month without this day is passed over.
schedule-day-of-month = { $day }
schedule-last-day = The last day
schedule-field-week = Which one in the month
schedule-field-weekday = Day of the week
schedule-field-date = Date
schedule-field-time = Time
schedule-field-cron = Expression
schedule-hint-cron = Minute, hour, day, month and weekday, such as 30 9 * * MON-FRI.
schedule-hint-zone = A name such as Europe/Berlin. Left empty, it follows the workspace's zone, now { $zone }.
schedule-field-days-off = On a day off
schedule-field-catch-up = Catch-up window
schedule-hint-catch-up = How late it may still run after an outage.
schedule-preview = Preview
schedule-change-times = Back
schedule-stays-paused = It stays paused, so times within the pause do not run.
schedule-field-name = Name
schedule-field-channel = Channel
schedule-field-text = Text
schedule-hint-text = Up to { $most } characters. Mentions in the text notify nobody.
schedule-field-people = Notify people
schedule-field-crowd = Notify the channel
schedule-crowd-nobody = No

## The Days off page

admin-page-days-off = Days off
days-off-about = Each schedule runs on these days, skips them or moves to the next working day.
days-off-none = No days off lie ahead here.
days-off-add = Add days off
days-off-field-days = Days
days-off-hint-days = A date or a range on each line, then its name: 2027-09-14 ~ 2027-09-16 Chuseok
days-off-field-file = Or a calendar file
days-off-hint-file = An .ics file of up to 4 MB. Its whole-day events become days off. A .csv of dates and names works too.
days-off-no-download = I could not fetch that file from Slack. Please try again.
days-off-added = Days off added: { $added }. Already listed: { $known }.
days-off-left-out-count = Events left out: { $count }
days-off-left-out-more = `tilbot days-off import` names all of them.

## The Outbox page

admin-page-outbox = Outbox
outbox-counts = Waiting: *{ $waiting }* · Parked: *{ $parked }*
outbox-about = Messages that have not arrived, oldest first. A parked one stays until you retry or cancel it. Their text is never shown.
outbox-entry = { $state ->
    [parked] :warning: *Parked*
    [queued] *Queued*
    [sending] *Sending*
   *[unsure] *Checking whether it arrived*
} · message { $id } to { $to } · { $moment }
outbox-reason = { $reason ->
    [is_archived] The channel is archived.
    [channel_not_found] The conversation is gone, or I was removed from it.
    [not_in_channel] I am not in the channel. Invite @tilbot to it.
    [restricted_action] The workspace does not let me post there.
    [user_disabled] The account is deactivated.
    [parent_parked] It waits for the first message of its thread.
   *[other] The reason given: { $shown }
}
outbox-retry = Retry
outbox-retry-about = It goes out now, however late that is.
outbox-field-channel = Send to another channel
outbox-hint-channel = This moves only this message. To move a schedule's later posts, edit the schedule.
outbox-cancel = Cancel message
outbox-cancel-question = This message will never be sent.
outbox-notice-summary = A message could not be delivered
outbox-notice = :warning: A message to { $to } could not be delivered, and is parked. { $reason }
outbox-notice-once = Until it is retried or cancelled, others that fail there in the same way are parked without a notice. Home › Admin › Outbox lists them all.
outbox-notice-many = More messages cannot be delivered, and are parked. I will not tell you of each within this hour: Home › Admin › Outbox lists them all.
