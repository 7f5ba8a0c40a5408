//! A drop's codes: generated or the admin's own, and never the same in two drops.

use rand::seq::IndexedRandom;

use super::{
    code_list::{self, Code, CodeListError, MAX_CODE_CHARS, MAX_CODES},
    model::CouponDrop,
    store,
};
use crate::{
    db::{Conn, Write},
    error::{Error, Result},
    refusal,
};

const FIELD: &str = "codes";

/// 80 random bits as `7KQ2-M9XD-4TWA-H3ZC`, without the letters that pass for digits.
fn generate() -> String {
    const ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";
    let mut random = rand::rng();
    let mut letter = || {
        char::from(
            *ALPHABET
                .choose(&mut random)
                .expect("the alphabet is not empty"),
        )
    };
    (1..20)
        .map(|at| if at % 5 == 0 { '-' } else { letter() })
        .collect()
}

/// The write that gives `drop` the admin's `own` codes, or as many generated ones as its
/// quantity needs. With own codes, `db` must be a transaction.
pub(super) async fn restock(
    db: &Conn,
    drop: &mut CouponDrop,
    own: Option<&[Code]>,
) -> Result<Option<Write>> {
    let codes: Vec<String> = match own {
        Some(own) => own.iter().map(|code| code.code.clone()).collect(),
        None if drop.own_codes => Vec::new(),
        None => (drop.stock..drop.quantity).map(|_| generate()).collect(),
    };
    let first_place = drop.stock;
    drop.stock += codes.len() as i64;
    if drop.stock < drop.quantity {
        let have = drop.stock - drop.issued;
        return Err(
            refusal!("drop-too-few-codes", have = have, need = drop.left()).in_field(FIELD),
        );
    }
    if drop.stock > MAX_CODES as i64 {
        return Err(explain(CodeListError::TooManyCodes { limit: MAX_CODES }));
    }
    if let Some(own) = own {
        require_unused(db, &codes, own).await?;
    }
    Ok((!codes.is_empty()).then(|| store::codes::insert(db, drop.id, first_place, &codes)))
}

/// Refuses codes that another drop has, after freeing those that their drops have given up. `own`
/// has the row of each.
async fn require_unused(db: &Conn, codes: &[String], own: &[Code]) -> Result<()> {
    let release = store::codes::release_returned(db, codes);
    db.execute("free returned codes", release).await?;
    match store::codes::first_in_use(db, codes).await? {
        Some((index, earlier)) => {
            let row = own[usize::try_from(index)?].row;
            Err(refusal!("drop-code-used", row = row, id = earlier.to_string()).in_field(FIELD))
        }
        None => Ok(()),
    }
}

/// The codes in a vendor's file.
pub fn from_file(bytes: &[u8], column: Option<&str>) -> Result<Vec<Code>> {
    checked(code_list::read(bytes, column).map_err(explain)?)
}

/// Codes that come one by one, and so are taken as they are.
pub fn from_strings(codes: Vec<String>) -> Result<Vec<Code>> {
    let codes: Vec<Code> = codes
        .into_iter()
        .zip(1..)
        .map(|(code, row)| Code { row, code })
        .collect();
    code_list::check_together(&codes).map_err(explain)?;
    checked(codes)
}

/// Each code must be one line, without spaces around it.
fn checked(codes: Vec<Code>) -> Result<Vec<Code>> {
    let is_bad = |code: &str| {
        code.is_empty()
            || code.trim() != code
            || code.contains(char::is_control)
            || code.chars().count() > MAX_CODE_CHARS
    };
    match codes.iter().find(|code| is_bad(&code.code)) {
        Some(bad) => Err(
            refusal!("drop-code-malformed", row = bad.row, limit = MAX_CODE_CHARS).in_field(FIELD),
        ),
        None => Ok(codes),
    }
}

pub(super) fn explain(error: CodeListError) -> Error {
    use CodeListError::*;
    let refusal = match error {
        TooLarge { limit } => refusal!("codes-too-large", megabytes = limit >> 20),
        TooManyCodes { limit } => refusal!("codes-too-many", limit = limit),
        TooManyCells { columns, cells } => {
            refusal!("codes-too-many-cells", columns = columns, cells = cells)
        }
        Workbook => refusal!("codes-workbook"),
        NotText(error) => refusal!("codes-not-text", row = error.line),
        UnclosedQuote { row } => refusal!("codes-unclosed-quote", row = row),
        Empty => refusal!("codes-empty"),
        AmbiguousColumn { columns } => {
            refusal!("codes-ambiguous-column", columns = columns.join(", "))
        }
        NoSuchColumn { column, columns } => {
            refusal!(
                "codes-no-such-column",
                column = column,
                columns = columns.join(", ")
            )
        }
        HeadingOrCode { row, text } => refusal!("codes-heading-or-code", row = row, text = text),
        MissingCode { row } => refusal!("codes-missing", row = row),
        SeveralCodes { row } => refusal!("codes-several", row = row),
        NotACode { row, text } => refusal!("codes-not-a-code", row = row, text = text),
        CodeTooLong { row, limit } => refusal!("drop-code-malformed", row = row, limit = limit),
        Ruined { row, text } => refusal!("codes-ruined", row = row, text = text),
        Duplicate { row, first_row } => refusal!("codes-duplicate", row = row, first = first_row),
    };
    refusal.in_field(FIELD)
}
