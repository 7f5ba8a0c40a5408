## The announcement

drop-left = { $quantity }개 중 { $left }개 남음
drop-ended-sold-out = 소진: { $quantity }개가 모두 나갔어요.
drop-ended-closed = 마감: { $quantity }개 중 { $issued }개가 나갔어요.
drop-terms = 선착순, 한 사람에 하나씩이에요.
drop-terms-audience = { $period }에 공유한 분만 받을 수 있어요.
drop-terms-closes = { $time }({ $zone })에 마감해요.
drop-claim = 받기
drop-dm = { $title } 쿠폰 코드예요.

## Refusals

drop-unknown = { $id }번 이벤트가 없어요.
drop-bad-title = 제목은 1~{ $most }자, 한 줄로 써 주세요.
drop-bad-quantity = 수량은 1부터 { $most }까지의 정수여야 해요.
drop-bad-closing = 마감 시각은 지금과 시작 시각보다 뒤여야 해요.
drop-bad-period = 기간의 끝이 시작보다 앞서요.
drop-audience-needs-channel = 대상은 채널이 있는 이벤트에만 정할 수 있어요.
drop-keeps-door = 채널 이벤트와 API 이벤트는 서로 바꿀 수 없어요. 취소하고 새로 만들어 주세요.
drop-has-opened = 이미 시작한 이벤트예요. 연장, 수량 추가, 마감만 할 수 있어요.
drop-is-over = 이미 마감했거나 취소한 이벤트예요.
drop-in-review = 백업을 복원하면서 닫힌 이벤트예요. 검토한 뒤 다시 열거나 마감해 주세요.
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
