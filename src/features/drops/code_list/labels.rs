//! The words that head a vendor's columns.

use super::{
    shape,
    table::{Row, Table},
};

/// How far down a header may stand.
const MAX_TITLE_ROWS: usize = 30;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Label {
    /// Says that the column holds the codes.
    Code,
    /// Heads codes in some lists, and row numbers or product names in others.
    Vague,
    /// Heads something else.
    Other,
}

const KINDS: &str = "coupon coupons voucher vouchers gift giftcard card promo promotion discount redeem redemption claim \
    access activation license licence ticket serial unique your bar 쿠폰 상품권 기프티콘 교환권 교환 할인 프로모션 인증 시리얼 \
    이용권 모바일 일련 바";
const CODES: &str = "code codes pin pins key keys 코드 핀 난수 コード";
const NUMBERS: &str =
    "number numbers no num nr id index row seq list value link url 번호 순번 연번 순서 목록";
const OTHERS: &str = "price amount cost currency expiry expires expiration expire valid validity until from date at on \
    name title product item sku order batch brand status description note notes memo quantity qty user email phone \
    customer country zip postal created issued type 금액 가격 단가 유효 기간 기한 만료 만료일 발행일 일자 날짜 상품 명 \
    이름 주문 브랜드 상태 비고 수량 사용 여부 전화 휴대폰 사용자";

/// What a heading says, if it is made of known words alone: `Coupon code`, `coupon_no`,
/// `쿠폰번호(16자리)`.
pub fn label(cell: &str) -> Option<Label> {
    let heading = cell
        .split(['(', '['])
        .next()
        .filter(|heading| heading.len() <= 60)?;
    let heading = squeeze(heading);
    let mut rest = heading.as_str();
    // Which of the four groups of words it uses.
    let mut seen = [false; 4];
    while !rest.is_empty() {
        let words = [KINDS, CODES, NUMBERS, OTHERS].into_iter().enumerate();
        let words =
            words.flat_map(|(group, words)| words.split(' ').map(move |word| (group, word)));
        let (group, word) = words
            .filter(|(_, word)| rest.starts_with(word))
            .max_by_key(|(_, word)| word.len())?;
        seen[group] = true;
        rest = &rest[word.len()..];
    }
    let is_counter =
        heading.contains("serial") || heading.contains("일련") || heading.ends_with("id");
    let [has_kind, has_code, has_number, has_other] = seen;
    if has_other {
        Some(Label::Other)
    } else if has_code || has_kind && has_number && !is_counter {
        Some(Label::Code)
    } else if has_kind || has_number {
        Some(Label::Vague)
    } else {
        None
    }
}

/// The letters and digits alone, in lower case.
pub fn squeeze(text: &str) -> String {
    text.chars()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

pub fn is_total(cell: &str) -> bool {
    let word = cell
        .split([' ', ':', '('])
        .next()
        .unwrap_or_default()
        .to_lowercase();
    [
        "total", "totals", "subtotal", "grand", "sum", "count", "합계", "총계", "소계", "총", "계",
    ]
    .contains(&word.as_str())
}

/// The index of the header: the row that has `wanted`, or else the last of those with the most
/// known headings.
pub fn find_header(table: &Table, wanted: Option<&str>) -> Option<usize> {
    let top = &table.rows[..table.rows.len().min(MAX_TITLE_ROWS)];
    let wanted = wanted
        .filter(|wanted| wanted.parse::<usize>().is_err())
        .map(squeeze);
    let score = |row: &Row| {
        // "Gift card" heads a column once, but names a product in row after row.
        let is_value = |column| {
            top.iter()
                .any(|other| other.cell(column) == row.cell(column) && !other.repeats(row))
        };
        let labels: Vec<_> = (0..row.width())
            .filter_map(|column| {
                label(row.cell(column)).filter(|_| !(table.is_wide && is_value(column)))
            })
            .collect();
        let has_wanted = row.filled().any(|cell| Some(squeeze(cell)) == wanted);
        let has_figures = row
            .filled()
            .any(|cell| shape::is_figure(cell) && label(cell).is_none());
        let is_title = table.is_wide && row.filled().count() == 1 && top.len() > 3;
        let is_header = has_wanted || !labels.is_empty() && !has_figures && !is_title;
        is_header.then(|| (has_wanted, labels.len(), labels.contains(&Label::Code)))
    };
    let (_, best) = top
        .iter()
        .filter_map(|row| Some((score(row)?, row)))
        .max_by_key(|(score, _)| *score)?;
    top.iter().position(|row| row.repeats(best))
}
