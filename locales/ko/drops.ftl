## The announcement

drop-left = { $quantity }개 중 { $left }개 남음
drop-ended-sold-out = 소진: { $quantity }개가 모두 나갔어요.
drop-ended-closed = 마감: { $quantity }개 중 { $issued }개가 나갔어요.
drop-paused = 일시 중지: 지금까지 { $quantity }개 중 { $issued }개가 나갔어요.
drop-terms = 선착순, 한 사람에 하나씩이에요.
drop-terms-audience = { $period }에 공유한 분만 받을 수 있어요.
drop-terms-closes = { $time }({ $zone })에 마감해요.
drop-claim = 받기
drop-dm = { $title } 쿠폰 코드예요.

## Answers to a click

claim-won = 당첨됐어요! 코드는 아래와 같고, DM으로도 보내 드릴게요.
claim-won-before = 이미 받으셨어요. 코드는 그대로예요.
claim-sold-out = 아쉽게도 모두 소진됐어요.
claim-not-open = 아직 시작 전이에요. { $time }({ $zone })에 열려요.
claim-closed = 마감된 이벤트예요.
claim-paused = 관리자가 확인하는 동안 이벤트를 잠시 멈췄어요. 나중에 다시 시도해 주세요.
claim-pending = 아직 결과를 알 수 없어요. 잠시 뒤에 받기를 다시 눌러 주세요.
claim-not-listed = 대상이 아니에요. { $period }에 공유한 분을 위한 이벤트인데, 명단에 없으세요.
claim-erased = 대상이 아니에요. 이벤트가 시작된 뒤에 데이터가 삭제되어, 이미 쿠폰을 받으셨는지 확인할 수 없어요.
claim-outsider = 대상이 아니에요. 이벤트를 연 워크스페이스의 멤버만 받을 수 있어요.
claim-in-channel = 쿠폰은 채널에 올라온 공지의 버튼으로 받을 수 있어요.

## Home

tab-coupons = 내 쿠폰
coupons-none = 아직 쿠폰이 없어요. 당첨되면 코드를 여기에 보관해 드려요.
coupons-about = 이 코드는 나와 tilbot 관리자만 볼 수 있어요.
drops-newest = 처음으로
drops-older = 이전 기록

## The Admin tab

drops-page = 선착순 이벤트
drops-about = 쿠폰이나 자리를 선착순으로 나눠 줘요.
drops-count = { $quantity }개 중 { $issued }개 지급
drops-status-not-open = 시작 전
drops-status-open = 진행 중
drops-status-sold-out = 소진
drops-status-closed = 마감
drops-status-cancelled = 취소됨
drops-status-review = 코드 보류, 검토 필요
drops-status-paused = 일시 중지: 최근 당첨 기록이 사라졌을 수 있음
drops-new = 새 이벤트
drops-edit = 이벤트 수정
drops-preview = 미리 보기
drops-audience = 대상 명단
drops-extend = 기간 연장
drops-top-up = 수량 추가
drops-reopen = 다시 열기
drops-resume = 재개
drops-resume-question = 남아 있던 코드로 이벤트를 이어 가요. 당첨 기록이 사라진 코드가 있다면 다른 사람에게 한 번 더 나가요.
drops-withhold = 코드 보류
drops-withhold-question = 남은 코드는 앞으로 지급하지 않아요. 이벤트는 새 코드로 다시 열 수 있어요. 보류는 되돌릴 수 없어요.
drops-paused-notice = 데이터베이스가 전환되거나 복원되어 최근 쿠폰 당첨 기록이 사라졌을 수 있어요. 이벤트 { $count }개를 잠시 멈췄어요. 홈의 관리 탭에서 재개하거나 코드를 보류해 주세요.
drops-winners = 당첨자 명단
drops-withheld = 보류된 코드
drops-unclaimed = 남은 코드 회수
drops-unclaimed-question = 아무도 받지 않은 코드를 돌려받아요. 그 뒤에는 기간을 연장하거나 수량을 추가할 수 없어요.
drops-cancel = 이벤트 취소
drops-cancel-question = 이 이벤트는 열리지 않게 돼요.
drops-close = 지금 마감
drops-close-question = 이미 받은 쿠폰은 그대로이고, 더는 아무도 받을 수 없어요. 되돌릴 수 없어요.
drops-file-coming = 파일을 DM으로 보내 드릴게요.
drops-title = 제목
drops-quantity = 수량
drops-new-total = 새 총수량
drops-still-to-give = 앞으로 나눠 줄 수량
drops-channel = 채널
drops-channel-hint = 공지를 올리고 쿠폰을 받는 곳이에요. 비워 두면 API로만 받을 수 있어요.
drops-opens = 시작 시각
drops-opens-hint = 비워 두면 저장하자마자 시작해요.
drops-closes = 마감 시각
drops-closes-hint = 비워 두면 소진될 때까지 열려 있어요.
drops-from = 공유한 사람만: 기간 첫날
drops-from-hint = 비워 두면 누구나 받을 수 있어요. 다이제스트와 같은 기준으로 세요.
drops-to = 공유한 사람만: 기간 마지막 날
drops-to-hint = 명단은 시작 전까지 확인하고 고칠 수 있어요.
drops-codes = 코드 목록
drops-codes-hint = CSV나 한 줄에 코드 하나인 파일이에요. 올리지 않으면 코드를 자동으로 만들어요.
drops-codes-replace = 파일을 올리면 지금 있는 코드를 모두 바꿔요.
drops-codes-more = 새 코드만 CSV나 한 줄에 하나씩 담아 올려 주세요.
drops-column = 코드가 있는 열
drops-column-hint = 열 제목이나 번호예요. 자동으로 찾지 못할 때만 필요해요.
drops-spare = 먼저 쓰이는 여분 코드: { $spare }개
drops-review-about = 데이터베이스에는 { $title } 쿠폰이 { $issued }개 지급된 것으로 남아 있어요. 전환이나 복원 전에 더 나갔을 수 있어 나머지 코드는 모두 보류하고, 새 코드로 다시 열어요. 기록이 사라진 당첨자는 한 번 더 받을 수 있어요.
drops-audience-about = 명단에 { $count }명이 있어요. { $period }에 공유한 사람에 직접 고친 내용을 반영했어요.
drops-audience-more = 나머지는 `tilbot drop audience { $id }` 명령으로 볼 수 있어요.
drops-add = 추가
drops-add-hint = 공유하지 않아도 받을 수 있어요.
drops-remove = 제외
drops-remove-hint = 공유해도 받을 수 없어요.

## Refusals

drop-unknown = { $id }번 이벤트가 없어요.
drop-bad-title = 제목은 1~{ $most }자, 한 줄로 써 주세요.
drop-bad-quantity = 수량은 1부터 { $most }까지의 정수여야 해요.
drop-bad-closing = 마감 시각은 지금과 시작 시각보다 뒤여야 해요.
drop-bad-period = 기간의 끝이 시작보다 앞서요.
drop-half-period = 기간의 첫날과 마지막 날을 모두 고르거나 모두 비워 주세요.
drop-audience-needs-channel = 대상은 채널이 있는 이벤트에만 정할 수 있어요.
drop-keeps-door = 채널 이벤트와 API 이벤트는 서로 바꿀 수 없어요. 취소하고 새로 만들어 주세요.
drop-has-opened = 이미 시작한 이벤트예요. 연장, 수량 추가, 마감만 할 수 있어요.
drop-is-over = 이미 마감했거나 취소한 이벤트예요.
drop-in-review = 데이터베이스가 전환되거나 복원되면서 멈춘 이벤트예요. 검토한 뒤 다시 열거나 마감해 주세요.
drop-is-paused = 일시 중지된 이벤트예요. 먼저 재개하거나 코드를 보류해 주세요.
drop-not-paused = 일시 중지된 이벤트가 아니에요.
drop-awaits-recovery = 데이터베이스가 전환되거나 복원되었어요. 파드나 `tilbot recover`가 점검을 마친 뒤에 이벤트를 바꿀 수 있어요.
drop-not-in-review = 검토를 기다리는 이벤트만 다시 열 수 있어요.
drop-not-later = 지금보다 일찍 마감하게 되는 시각이에요.
drop-not-more = 이미 수량이 { $quantity }개예요. 더 큰 총수량을 입력해 주세요.
drop-close-first = 아직 받을 수 있는 코드예요. 먼저 마감하거나 취소해 주세요.
drop-open-to-everyone = 누구나 받을 수 있는 이벤트라 명단이 없어요.
drop-added-and-removed = 추가와 제외에 모두 들어간 사람이 있어요.
drop-audience-frozen = 명단은 시작할 때 확정되어 더는 바꿀 수 없어요.
drop-codes-are-generated = 코드를 자동으로 만드는 이벤트라 목록을 올릴 수 없어요.
drop-too-few-codes = 코드가 모자라요. 쿠폰은 { $need }개인데 코드는 { $have }개예요.
drop-code-used = { $row }행의 코드는 이미 { $id }번 이벤트에 있어요.
drop-code-malformed = { $row }행: 코드는 앞뒤 공백 없이 1~{ $limit }자, 한 줄이어야 해요.

## Code lists

codes-too-large = 코드 목록은 { $megabytes }MB까지 올릴 수 있어요.
codes-too-many = 이벤트 하나에 코드는 { $limit }개까지 넣을 수 있어요.
codes-too-many-cells = 코드 목록은 { $columns }열, { $cells }칸까지 읽을 수 있어요. 한 행에 코드를 하나씩 넣어 주세요.
codes-workbook = 엑셀 통합 문서나 압축 파일이에요. 시트를 CSV UTF-8로 저장해 주세요.
codes-not-text = { $row }행이 UTF-8 텍스트가 아니에요. 파일을 UTF-8로 저장해 주세요.
codes-unclosed-quote = { $row }행에서 연 따옴표가 닫히지 않았어요.
codes-empty = 목록에 코드가 없어요.
codes-ambiguous-column = 어느 열이 코드인지 알 수 없어요. 다음 중 하나를 지정해 주세요: { $columns }
codes-no-such-column = "{ $column }" 열이 없어요. 다음 중 하나를 지정해 주세요: { $columns }
codes-heading-or-code = { $row }행: "{ $text }" 값이 제목인지 코드인지 알 수 없어요. 코드 바로 위에 "코드"라고 쓴 행을 넣어 주세요.
codes-missing = { $row }행에 코드가 없어요.
codes-several = { $row }행에 코드가 여러 개 있는 것 같아요. 한 행에 하나씩 넣어 주세요.
codes-not-a-code = { $row }행: "{ $text }" 값은 코드로 보이지 않아요.
codes-ruined = { $row }행: 스프레드시트가 코드를 숫자({ $text })로 바꿔 버렸어요. 열 서식을 텍스트로 해서 다시 내보내 주세요.
codes-duplicate = { $row }행의 코드가 { $first }행과 중복돼요.
