language-name = 한국어

format-month = { $month }월
format-weekday = { $weekday ->
    [1] 월
    [2] 화
    [3] 수
    [4] 목
    [5] 금
    [6] 토
   *[7] 일
}
format-day = { format-month } { $day }일 ({ format-weekday })
format-date = { $year }년 { format-month } { $day }일
format-moment = { $day } { $time }

button-save = 저장
button-cancel = 취소
button-close = 닫기
button-previous = 이전
button-next = 다음
confirm-title = 계속할까요?

error-fault = 일시적인 문제로 처리하지 못했어요. 잠시 후 다시 시도해 주세요.
error-stale = 오래된 화면이에요. tilbot 홈을 열고 다시 시도해 주세요.
error-outsider = tilbot은 이 워크스페이스의 멤버만 쓸 수 있어요.
error-admins-only = tilbot 관리자만 할 수 있어요.
error-members-only = 게스트는 할 수 없어요.
error-no-modal = 창을 제때 열지 못했어요. 다시 눌러 주세요.
error-slow-command = 처리가 늦어지고 있어요. 끝나면 알려 드릴게요. 입력하신 내용은 아래와 같아요.
error-slow-form = 처리가 늦어져 저장되지 않았을 수 있어요. 잠시 후 다시 제출해 주세요.

channel-unseen = { $channel } 채널을 찾을 수 없어요. 비공개 채널이라면 @tilbot을 초대해 주세요.
channel-archived = #{ $channel } 채널은 보관되었어요.
channel-private = #{ $channel } 채널은 비공개예요. 기술 채널은 공개 채널이어야 해요.
channel-external = #{ $channel } 채널은 다른 회사와 공유되고 있어요.
channel-cannot-join = #{ $channel } 채널에 들어갈 수 없어요. @tilbot을 초대해 주세요.

setting-bad-zone = "{ $value }" 시간대를 찾을 수 없어요. Asia/Seoul처럼 입력해 주세요.
setting-bad-locale = "{ $value }" 언어는 지원하지 않아요. en 또는 ko를 입력해 주세요.
setting-bad-channel = "{ $value }": C012AB3CD 같은 채널 ID가 아니에요. ID는 채널 정보 맨 아래에 있어요.
setting-bad-member = "{ $value }": U012AB3CD 같은 멤버 ID가 아니에요.
setting-too-many-channels = 채널은 { $most }개까지 고를 수 있어요.
setting-bad-retention = "{ $value }": 보관 기간은 90d(90일), 2y(2년)처럼 { $most }y까지 입력해 주세요. 계속 보관하려면 forever를 입력해 주세요.
setting-bad-pace = 전송 속도는 1부터 { $most }까지의 백분율이에요.

schedule-unknown = "{ $name }" 일정이 없어요.
schedule-name-taken = "{ $name }" 일정이 이미 있어요.
schedule-never-fires = 실행될 수 없는 시각이에요. 이미 지났거나 항상 휴일이에요.
schedule-time-past = 이미 지난 시각이에요.
schedule-nothing-to-skip = 건너뛸 다음 실행이 없어요.
schedule-built-in = { $name } 일정은 기본 일정이라 멈출 수는 있지만 삭제할 수는 없어요.

outbox-unknown = 발송함에 { $id }번 메시지가 없어요.
outbox-not-parked = { $id }번 메시지는 보류 상태가 아니에요.
outbox-not-waiting = { $id }번 메시지는 더 이상 대기 중이 아니라 취소할 수 없어요.
outbox-cannot-move = 채널에 보내는 글만 다른 채널로 보낼 수 있어요.

manifest-description = 오늘 배운 것을 나눠요
manifest-command = 오늘 배운 것을 기록해요
manifest-command-hint = [배운 내용 | search 검색어 | help]
manifest-shortcut = 보관함에 담기
manifest-shortcut-description = 이 메시지를 내 보관함에 담아요
