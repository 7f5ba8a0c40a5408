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
