## Mistakes

cron-field-count = cron 식은 5칸(분, 시, 일, 월, 요일)이거나 맨 앞에 초를 더한 6칸이어야 해요. 지금은 { $found }칸이에요.
cron-field = { $field ->
    [second] 초
    [minute] 분
    [hour] 시
    [day-of-month] 일
    [month] 월
   *[day-of-week] 요일
} 칸에는 "{ $value }" 값을 쓸 수 없어요. { $allowed } 안에서 *, 목록, 범위, 또는 */2 같은 간격으로 적어 주세요.
cron-never-fires = "{ $value }" 식은 한 번도 실행되지 않아요. 그 달에는 그런 날짜가 없어요.
cron-too-long = cron 식은 { $most }바이트까지 쓸 수 있어요.
cron-stepped-days = "{ $value }" 형식은 일과 요일이 둘 다 맞아야 하는지, 하나만 맞아도 되는지가 cron마다 달라요. 둘 중 하나는 *로 두세요. 하나만 맞아도 되면 1-31/2처럼 범위로 써 주세요.
cron-long-step = "{ $value }"의 간격이 그 칸의 범위보다 커요. 간격은 시, 일, 월이 바뀔 때마다 처음부터 다시 세니, 시각을 직접 나열해 주세요.
cron-ends-on-sunday = cron에서 SUN은 0이라 "{ $value }" 범위는 순서가 거꾸로예요. 일요일을 7로 쓰거나 SAT,SUN처럼 나열해 주세요.
schedule-not-a-date = "{ $value }": 날짜로 읽을 수 없어요. 2027-01-08처럼 적어 주세요.
schedule-no-such-day = "{ $value }": 달력에 없는 날이에요.
schedule-ambiguous-date = "{ $value }": 월과 일 중 어느 쪽이 먼저인지 알 수 없어요. 2027-01-08처럼 적어 주세요.
schedule-not-a-time = "{ $value }": 시각으로 읽을 수 없어요. 19:00처럼 적어 주세요.
schedule-bad-name = 이름은 글자나 숫자로 시작하고, 글자, 숫자, 공백, 하이픈, 밑줄, 마침표로 { $most }자까지 쓸 수 있어요.
schedule-bad-catch-up = "{ $value }": 1m부터 7d 사이에서 15m, 4h, 2d처럼 적어 주세요.
schedule-bad-days-off = "{ $value }": run, skip, move 중 하나여야 해요.
schedule-bad-notify = "{ $value }": @here, @channel, 또는 U012AB3CD 같은 멤버 ID여야 해요.
schedule-too-many-notified = 알릴 사람은 { $most }명까지 고를 수 있어요. 더 많으면 @channel을 써 주세요.
schedule-text-long = 내용이 { $length }자예요. { $most }자까지 쓸 수 있어요.
schedule-text-empty = 내용이 비어 있어요.
schedule-needs-time = cron 식이나 한 번 보낼 시각이 필요해요.
schedule-needs-field = 예약 글에 꼭 필요한 항목이에요.
schedule-must-repeat = 기본 작업은 반복 일정이어야 해요.
schedule-not-a-post = { $name } 일정은 기본 작업이라 시간만 바꿀 수 있어요.
schedule-is-broken = { $name } 일정이 손상됐어요. 수정해서 고쳐 주세요.
schedule-nothing-to-retract = 이 회차에는 회수할 채널 글이 남아 있지 않아요.
days-off-too-large = 휴일 목록은 { $most }MB까지 올릴 수 있어요.
days-off-too-many = 휴일은 { $most }일까지 등록할 수 있어요.
days-off-bad-line = { $line }번째 줄: { $reason }
days-off-several-dates = { $line }번째 줄: 날짜를 한 줄에 하나씩 적거나 2027-09-14 ~ 2027-09-16처럼 기간으로 적어 주세요.
days-off-bad-range = { $first } ~ { $last }: 기간은 1일부터 { $most }일까지여야 해요.
days-off-not-text = { $line }번째 줄이 UTF-8 텍스트가 아니에요. 파일을 UTF-8로 저장해 주세요.
days-off-not-a-calendar = BEGIN:VCALENDAR부터 END:VCALENDAR까지 갖춘 .ics 파일이 아니에요.
days-off-bad-event = "{ $name }" 일정의 { $property } 값이 없거나 읽을 수 없어요.
days-off-none-given = 날짜가 하나도 없어요.
days-off-not-listed = 휴일 목록에 없는 날이에요.
days-off-left-out = "{ $name }" ({ $date }): { $reason ->
    [cancelled] 취소된 일정이에요.
    [part-of-a-day] 종일 일정이 아니에요.
    [observance] 공휴일이 아닌 기념일로 표시돼 있어요.
   *[recurrence] 읽을 수 없는 반복 규칙이에요. 날짜를 직접 적어 주세요.
}

## Times in words

schedule-span = { $count }{ $unit ->
    [d] 일
    [h] 시간
    [m] 분
   *[s] 초
}
schedule-in-year = { $year }년 { $moment }
schedule-weekday = { $weekday ->
    [1] 월요일
    [2] 화요일
    [3] 수요일
    [4] 목요일
    [5] 금요일
    [6] 토요일
   *[7] 일요일
}
schedule-week = { $week ->
    [first] 첫째
    [second] 둘째
    [third] 셋째
    [fourth] 넷째
   *[last] 마지막
}
schedule-once = { $moment }에 한 번
schedule-every-day = 매일 { $time }
schedule-weekdays = 평일 { $time }
schedule-weekly = 매주 { $days } { $time }
schedule-monthly = 매월 { $day }일 { $time }
schedule-month-end = 매월 말일 { $time }
schedule-nth = 매월 { $week } { $weekday } { $time }
schedule-on-days-off = { $choice ->
    [skip] 휴일에는 건너뜀
    [move] 휴일이면 다음 근무일로 미룸
   *[run] 평소대로 실행
}
schedule-next-times = 다음 실행 시각
schedule-fate-skipped = ~{ $moment }~ 휴일이라 건너뜀
schedule-fate-moved = { $moment }, { $from } 휴일에서 미룸
schedule-fate-set-aside = ~{ $moment }~ 건너뛰기로 한 회차
schedule-catches-up = 장애로 늦어져도 { $span } 안에는 실행해요. 그보다 늦으면 놓친 것으로 기록해요.

## Changing times

schedule-notice = { $name }: { $effect ->
    [not-repeated] { $moment } 회차는 바꾸기 전 시각에 이미 처리해서 다시 실행하지 않아요.
    [carried] 바뀐 시각이 이미 지난 회차는 { $moment }에 한 번 실행해요.
    [missed] { $moment } 회차도 이미 지나서 놓친 것으로 기록해요.
    [skip-moved] 건너뛰기로 한 회차는 { $moment }에 그대로 건너뛰어요.
   *[skip-dropped] 건너뛰기로 한 { $moment } 회차가 없어져서 건너뛰기를 취소해요.
}
schedule-notices-lead = 저장했어요. 시간대가 바뀌어 아래 회차가 달라져요. 일정 화면에서 지금 실행하거나 다음 회차를 건너뛸 수 있어요.
schedule-notices-more = 이 밖에 { $count }건이 더 있어요. 다음 실행 시각은 일정 화면에서 볼 수 있어요.
schedule-field-from-now = 적용 방식
schedule-from-now = { $chosen ->
    [true] 회차가 겹치거나 빠지더라도 지금부터 새 시각으로
   *[false] 위 안내대로 회차마다 한 번씩 실행
}

## The Schedules page

admin-page-schedules = 일정
schedule-about = tilbot이 대신 올리는 예약 글과 기본 작업이에요. 시각은 각 일정의 시간대 기준이에요.
schedule-new = 새 예약 글
schedule-built-in-jobs = 기본 작업
schedule-posts = 예약 글
schedule-no-posts = 예약 글이 없어요.
schedule-next = 다음 실행: { $moment }
schedule-last = 마지막 실행: { $moment } · { $outcome }
schedule-never-ran = 마지막 실행: 아직 없음
schedule-skips = { $moment } 회차는 건너뛰어요
schedule-paused = :double_vertical_bar: 일시 중지됨
schedule-paused-until = :double_vertical_bar: { $moment }까지 일시 중지됨
schedule-finished = 끝남: 다음 실행이 없어요.
schedule-broken = :warning: 손상되어 실행되지 않아요. 수정해서 고쳐 주세요. { $why }
schedule-run-now = 지금 실행
schedule-skip-next = 다음 회차 건너뛰기
schedule-undo-skip = 건너뛰기 취소
schedule-pause = 일시 중지
schedule-pause-until = 다시 시작할 날…
schedule-resume = 다시 시작
schedule-edit = 수정
schedule-remove = 삭제
schedule-remove-question = { $name } 일정과 실행 기록을 삭제해요. 이미 올린 글은 그대로 남아요.
schedule-run-post = 아래 글을 지금 { $channel } 채널에 올려요. 글 위에 적힌 대상에게만 알림이 가요.
schedule-run-job = { $job ->
    [til-reminder] 작성 중인 노트가 있는 모든 사람에게 언제 삭제되는지 지금 DM으로 알려요.
    [til-cleanup] 알림에서 예고한 시각이 지났고 그 뒤로 바뀌지 않은 초안을 지금 삭제해요. 작성자는 30일 동안 복원할 수 있어요.
    [weekly-digest] 지난 다이제스트 이후 공유된 글을 지금 다이제스트 채널에 올려요. 다음 다이제스트는 이 시점부터 모아요.
   *[other] { $job } 작업을 지금 실행해요.
}
schedule-run-besides = 원래 일정은 그대로 유지돼요.

## History

schedule-history = 실행 기록
schedule-history-about = 최근 { $shown }회까지 보여요. 기록은 { $days }일 동안 보관하고, 전체는 `tilbot schedule history`로 볼 수 있어요.
schedule-back = 전체 일정
schedule-status = { $status ->
    [pending] 실행 대기
    [running] 실행 중
    [succeeded] 성공
    [failed] 실패
    [missed] 놓침
   *[skipped] 건너뜀
}
schedule-delivery = { $fate ->
    [delivered] 전달
    [waiting] 대기
    [parked] 보류
   *[gone] 만료 또는 회수
} { $count }건
schedule-ran = { $moment }에 { $region }에서 실행
schedule-retract = 회수
schedule-cancel-post = 보내기 취소
schedule-retract-question = 아직 보내지 않았으면 보내지 않고, 이미 채널에 올라갔으면 삭제해요.
schedule-retracting = 글을 회수하고 있어요.

## The editor

schedule-field-repeat = 반복
schedule-repeat = { $repeat ->
    [daily] 매일
    [weekdays] 평일
    [weekly] 매주 고른 요일
    [monthly] 매월 같은 날짜
    [nth] 매월 같은 요일 (예: 첫째 월요일)
    [once] 한 번만
   *[cron] cron 식
}
schedule-field-weekdays = 요일
schedule-field-day = 날짜
schedule-hint-day = 그 날짜가 없는 달은 건너뛰어요.
schedule-day-of-month = { $day }일
schedule-last-day = 말일
schedule-field-week = 몇째
schedule-field-weekday = 요일
schedule-field-date = 날짜
schedule-field-time = 시각
schedule-field-cron = 식
schedule-hint-cron = 분, 시, 일, 월, 요일 순서예요. 예: 30 9 * * MON-FRI
schedule-hint-zone = Europe/Berlin 같은 이름이에요. 비워 두면 워크스페이스 시간대(지금은 { $zone })를 따라요.
schedule-field-days-off = 휴일일 때
schedule-field-catch-up = 지연 허용 시간
schedule-hint-catch-up = 장애가 끝난 뒤 얼마나 늦게까지 실행해도 되는지 정해요.
schedule-preview = 미리 보기
schedule-change-times = 뒤로
schedule-stays-paused = 일시 중지는 그대로라서, 중지 기간에 든 회차는 실행되지 않아요.
schedule-field-name = 이름
schedule-field-channel = 채널
schedule-field-text = 내용
schedule-hint-text = { $most }자까지 쓸 수 있어요. 내용에 적은 멘션으로는 알림이 가지 않아요.
schedule-field-people = 알림 받을 사람
schedule-field-crowd = 채널 전체 알림
schedule-crowd-nobody = 안 함

## The Days off page

admin-page-days-off = 휴일
days-off-about = 일정마다 휴일에 그대로 실행할지, 건너뛸지, 다음 근무일로 미룰지 고를 수 있어요.
days-off-none = 다가오는 휴일이 없어요.
days-off-add = 휴일 추가
days-off-field-days = 날짜
days-off-hint-days = 한 줄에 날짜나 기간 하나와 이름을 적어 주세요. 예: 2027-09-14 ~ 2027-09-16 추석
days-off-field-file = 또는 캘린더 파일
days-off-hint-file = 4MB 이하의 .ics 파일이에요. 종일 일정이 휴일로 등록돼요. 날짜와 이름이 든 .csv 파일도 돼요.
days-off-no-download = Slack에서 파일을 가져오지 못했어요. 다시 시도해 주세요.
days-off-added = 휴일 { $added }일을 추가했어요. 이미 있던 날은 { $known }일이에요.
days-off-left-out-count = 제외한 일정 { $count }개
days-off-left-out-more = 전체 목록은 `tilbot days-off import`로 볼 수 있어요.

## The Outbox page

admin-page-outbox = 보낼 메시지
outbox-counts = 대기: *{ $waiting }* · 보류: *{ $parked }*
outbox-about = 아직 도착하지 않은 메시지를 오래된 순서로 보여요. 보류된 메시지는 다시 보내거나 취소할 때까지 남아요. 내용은 보여 주지 않아요.
outbox-entry = { $state ->
    [parked] :warning: *보류*
    [queued] *대기*
    [sending] *보내는 중*
   *[unsure] *도착 확인 중*
} · 메시지 { $id } → { $to } · { $moment }
outbox-reason = { $reason ->
    [is_archived] 채널이 보관 처리됐어요.
    [channel_not_found] 대화가 없어졌거나 tilbot이 그 대화에서 빠졌어요.
    [not_in_channel] tilbot이 채널에 없어요. @tilbot을 초대해 주세요.
    [restricted_action] 워크스페이스 설정 때문에 그곳에 글을 올릴 수 없어요.
    [user_disabled] 비활성화된 계정이에요.
    [parent_parked] 스레드의 첫 메시지를 기다리고 있어요.
   *[other] 사유: { $shown }
}
outbox-retry = 다시 보내기
outbox-retry-about = 얼마나 늦었든 지금 보내요.
outbox-field-channel = 다른 채널로 보내기
outbox-hint-channel = 이 메시지만 옮겨요. 이후의 예약 글도 옮기려면 일정을 수정해 주세요.
outbox-cancel = 메시지 취소
outbox-cancel-question = 이 메시지는 보내지 않아요.
outbox-notice-summary = 메시지를 전달하지 못했어요
outbox-notice = :warning: { $to } 앞으로 보낸 메시지를 전달하지 못해 보류했어요. { $reason }
outbox-notice-once = 다시 보내거나 취소하기 전까지, 같은 곳에서 같은 이유로 실패한 메시지는 따로 알리지 않고 보류해요. 홈 › 관리 › 보낼 메시지에서 모두 볼 수 있어요.
outbox-notice-many = 전달하지 못해 보류한 메시지가 더 있어요. 한동안은 하나씩 알리지 않을게요. 홈 › 관리 › 보낼 메시지에서 모두 볼 수 있어요.
