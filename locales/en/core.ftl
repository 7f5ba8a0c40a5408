language-name = English

format-month = { $month ->
    [1] Jan
    [2] Feb
    [3] Mar
    [4] Apr
    [5] May
    [6] Jun
    [7] Jul
    [8] Aug
    [9] Sep
    [10] Oct
    [11] Nov
   *[12] Dec
}
format-weekday = { $weekday ->
    [1] Mon
    [2] Tue
    [3] Wed
    [4] Thu
    [5] Fri
    [6] Sat
   *[7] Sun
}
format-day = { format-weekday }, { format-month } { $day }
format-date = { format-month } { $day }, { $year }
format-moment = { $day }, { $time }

button-save = Save
button-cancel = Cancel
button-close = Close
button-previous = Previous
button-next = Next
confirm-title = Are you sure?

error-fault = That did not work, through no fault of yours. Please try again in a moment.
error-stale = That is out of date. Open tilbot's Home and try from there.
error-outsider = tilbot serves only the members of its own workspace.
error-admins-only = Only tilbot's admins can do that.
error-members-only = Guests cannot do that.
error-no-modal = Slack could not open the window in time. Please press again.
error-slow-command = This is taking longer than it should. I will tell you how it went; until then, here is what you typed.
error-slow-form = This is taking longer than it should, and may not have been saved. Please submit again in a moment.

channel-unseen = I cannot see the channel { $channel }. Check that it exists, and if it is private, invite @tilbot to it.
channel-archived = #{ $channel } is archived.
channel-private = #{ $channel } is private. Tech channels must be public.
channel-external = #{ $channel } is shared with another company.
channel-cannot-join = I cannot join #{ $channel }. Invite @tilbot to it.

setting-bad-zone = "{ $value }" is not a time zone. Use a name such as Asia/Seoul.
setting-bad-locale = "{ $value }" is not one of the languages: en or ko.
setting-bad-channel = "{ $value }" is not a channel id such as C012AB3CD. Slack shows the id at the bottom of a channel's details.
setting-bad-member = "{ $value }" is not a member id such as U012AB3CD.
setting-too-many-channels = Too many channels: the most is { $most }.
setting-bad-retention = "{ $value }" is not a retention period. Use days or years, such as 90d or 2y, up to { $most }y; or forever.
setting-bad-pace = The pace is a percentage from 1 to { $most }.

schedule-unknown = There is no schedule named "{ $name }".
schedule-name-taken = There is already a schedule named "{ $name }".
schedule-never-fires = That time would never come: it is in the past, or always on a day off.
schedule-time-past = That time has passed.
schedule-nothing-to-skip = It has no next time to skip.
schedule-built-in = { $name } is built in. It can be paused, but not removed.

outbox-unknown = There is no message { $id } in the outbox.
outbox-not-parked = Message { $id } is not parked.
outbox-not-waiting = Message { $id } is no longer waiting, so it cannot be cancelled.
outbox-cannot-move = Only a post to a channel can be sent to another channel.

manifest-description = Share what you learned today
manifest-command = Save what you learned today
manifest-command-hint = [what you learned | search WORDS | help]
manifest-shortcut = Bookmark
manifest-shortcut-description = Keep this message in My archive
