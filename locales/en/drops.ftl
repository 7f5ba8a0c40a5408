## The announcement

drop-left = { $left } of { $quantity } left
drop-ended-sold-out = Sold out: all { $quantity } have been claimed.
drop-ended-closed = Closed: { $issued } of { $quantity } were claimed.
drop-paused = Paused: { $issued } of { $quantity } have been claimed so far.
drop-terms = First come, first served. One each.
drop-terms-audience = For those who shared in { $period }.
drop-terms-closes = Closes { $time } ({ $zone }).
drop-claim = Claim
drop-dm = Your code for { $title }:

## Answers to a click

claim-won = You won! Your code is below, and I am sending it by DM too.
claim-won-before = You have already won. Your code is still:
claim-sold-out = Sold out. Others were quicker this time.
claim-not-open = Not open yet. It opens { $time } ({ $zone }).
claim-closed = This drop is closed.
claim-paused = This drop is paused while an admin checks it. Please try again later.
claim-pending = I cannot tell yet whether you won. Please press Claim again in a moment.
claim-not-listed = You are not eligible: this drop is for those who shared in { $period }, and you are not on its list.
claim-erased = You are not eligible: your data was erased after this drop opened, so I cannot tell whether you already have a coupon.
claim-outsider = You are not eligible: this drop is only for members of the workspace that runs it.
claim-in-channel = A coupon is claimed with the button on its announcement.

## Home

tab-coupons = My coupons
coupons-none = No coupons yet. When you win one, its code is kept here.
coupons-about = Only you and tilbot's admins can see these codes.
drops-newest = Newest
drops-older = Older

## The Admin tab

drops-page = Drops
drops-about = Give out coupons or seats, first come, first served.
drops-count = { $issued } of { $quantity } claimed
drops-status-not-open = Not open yet
drops-status-open = Open
drops-status-sold-out = Sold out
drops-status-closed = Closed
drops-status-cancelled = Cancelled
drops-status-review = Needs review: its codes are withheld
drops-status-paused = Paused: the database may have lost its latest wins
drops-new = New drop
drops-edit = Edit drop
drops-preview = Preview
drops-audience = Audience
drops-extend = Extend
drops-top-up = Top up
drops-reopen = Reopen
drops-resume = Resume
drops-resume-question = The drop goes on with the codes that it had. If the database lost a win, that code will go to a second person.
drops-withhold = Withhold codes
drops-withhold-question = Its unclaimed codes will never be given out. You can then reopen the drop with new ones. This cannot be undone.
drops-paused-notice = The database failed over or was restored, and may have lost the latest coupon wins. Drops paused: { $count }. Resume them or withhold their codes under Admin › Drops on Home.
drops-winners = Winners
drops-withheld = Withheld codes
drops-unclaimed = Unclaimed codes
drops-unclaimed-question = You get the codes that nobody won. The drop can then no longer be extended or topped up.
drops-cancel = Cancel drop
drops-cancel-question = It will never open.
drops-close = Close now
drops-close-question = Winners keep their coupons, and nobody else can win. This cannot be undone.
drops-file-coming = I am sending you the file by DM.
drops-title = Title
drops-quantity = Quantity
drops-new-total = New total
drops-still-to-give = Coupons still to give out
drops-channel = Channel
drops-channel-hint = Where it is announced and claimed. Without a channel it is claimed only over the API.
drops-opens = Opens
drops-opens-hint = Left empty, it opens as soon as you save.
drops-closes = Closes
drops-closes-hint = Left empty, it stays open until it is sold out.
drops-from = Only for those who shared from
drops-from-hint = Left empty, it is for everyone. Posts count as they do for the digest.
drops-to = Up to and including
drops-to-hint = You can review and amend the list until the drop opens.
drops-codes = Code list
drops-codes-hint = CSV, or one code a line. Without a file, codes are generated.
drops-codes-replace = A file replaces all the codes that the drop has now.
drops-codes-more = New codes only, as CSV or one a line.
drops-column = Column with the codes
drops-column-hint = Its heading or number. Needed only if I cannot tell.
drops-spare = Spare codes, which are used first: { $spare }
drops-review-about = The database knows of { $issued } coupons given out for { $title }. More may have gone before a failover or a restore, so all its other codes are withheld and it reopens with new ones. Someone whose win was forgotten can win again.
drops-audience-about = On the list: { $count }. It holds those who shared in { $period }, with your amendments.
drops-audience-more = For the rest, run `tilbot drop audience { $id }`.
drops-add = Add
drops-add-hint = They may claim even if they do not share.
drops-remove = Remove
drops-remove-hint = They may not claim even if they share.

## Refusals

drop-unknown = There is no drop { $id }.
drop-bad-title = A title is one line of 1 to { $most } characters.
drop-bad-quantity = The quantity is a whole number from 1 to { $most }.
drop-bad-closing = The closing time must be in the future, and after the opening time.
drop-bad-period = The period ends before it begins.
drop-half-period = Give both days of the period, or neither.
drop-audience-needs-channel = Only a drop with a channel can have an audience.
drop-keeps-door = A drop with a channel keeps one, and a drop for the API gets none. Cancel it and create another.
drop-has-opened = This drop has opened. It can be extended, topped up or closed.
drop-is-over = This drop has been closed or cancelled for good.
drop-in-review = This drop was stopped after a failover or a restore of the database. Review it, then reopen or close it.
drop-is-paused = This drop is paused. Resume it or withhold its codes first.
drop-not-paused = This drop is not paused.
drop-awaits-recovery = The database has failed over or been restored. Drops can be changed again once a pod or `tilbot recover` has checked it.
drop-not-in-review = Only a drop that awaits review can be reopened.
drop-not-later = That would close it sooner than it closes now.
drop-not-more = It already has { $quantity } coupons. Give a larger total.
drop-close-first = Its codes can still be won. Close or cancel it first.
drop-open-to-everyone = This drop is for everyone, so it has no list.
drop-added-and-removed = Someone is both added and removed.
drop-audience-frozen = The list can no longer be changed: it freezes at the opening.
drop-codes-are-generated = This drop's codes are generated, so it takes no list.
drop-too-few-codes = Too few codes: { $have } for { $need } coupons.
drop-code-used = The code in row { $row } is already in drop { $id }.
drop-code-malformed = In row { $row }, a code must be one line of 1 to { $limit } characters, with no space around it.

## Code lists

codes-too-large = A code list is at most { $megabytes } MB.
codes-too-many = A drop holds at most { $limit } codes.
codes-too-many-cells = A code list has at most { $columns } columns and { $cells } cells. Put each code on its own row.
codes-workbook = This is a workbook or an archive. Save the sheet as CSV UTF-8.
codes-not-text = The text in row { $row } is not UTF-8. Save the file as UTF-8.
codes-unclosed-quote = A quotation mark opens in row { $row } and is never closed.
codes-empty = The list holds no codes.
codes-ambiguous-column = It is not clear which column holds the codes. Name one of: { $columns }
codes-no-such-column = There is no column "{ $column }". Name one of: { $columns }
codes-heading-or-code = In row { $row }, "{ $text }" could be a heading or a code. Start the codes with a row that says "code".
codes-missing = There is no code in row { $row }.
codes-several = There seems to be more than one code in row { $row }. Put each on its own row.
codes-not-a-code = In row { $row }, "{ $text }" does not look like a code.
codes-ruined = In row { $row }, a spreadsheet turned the code into the number { $text }. Export it again with the column as text.
codes-duplicate = The code in row { $row } is a duplicate of row { $first }.
