//! The documents that one viewer may see, and where patterns occur in them.
//!
//! Ranking reads postings here, rather than through tantivy's scorers, because those take their
//! statistics from the whole index: from other people's private notes, and from deleted ones that
//! this pod has not yet merged away.

use std::{ops::ControlFlow, sync::Arc};

use tantivy::{
    DocSet, InvertedIndexReader, Searcher, SegmentReader, TERMINATED,
    columnar::Column,
    fieldnorm::FieldNormReader,
    postings::{Postings, TermInfo},
    schema::{Field, IndexRecordOption},
};

use super::{
    Channels, IndexError, Key, Viewer,
    index::schema::{self, FIELDS, Label},
    pattern::{self, Pattern, Slot},
};

/// A document's number in one snapshot, counted through all its segments.
pub type Doc = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zone {
    /// Everything, the other two included.
    Text,
    Title,
    Tags,
}

impl Zone {
    const ALL: [Self; 3] = [Self::Text, Self::Title, Self::Tags];

    fn field(self) -> Field {
        match self {
            Self::Text => FIELDS.text,
            Self::Title => FIELDS.title,
            Self::Tags => FIELDS.tags,
        }
    }
}

pub struct Corpus<'a> {
    segments: Vec<Segment<'a>>,
    /// By [`Doc`].
    pub visible: Vec<bool>,
}

struct Segment<'a> {
    reader: &'a SegmentReader,
    first: Doc,
    /// By [`Zone`].
    zones: Vec<Arc<InvertedIndexReader>>,
    kinds: Column<u64>,
    ids: Column<i64>,
    times: Column<i64>,
}

impl<'a> Corpus<'a> {
    pub fn new(searcher: &'a Searcher, viewer: &Viewer) -> Result<Self, IndexError> {
        let mut segments = Vec::new();
        let mut first = 0;
        for reader in searcher.segment_readers() {
            let columns = reader.fast_fields();
            segments.push(Segment {
                reader,
                first,
                zones: Zone::ALL
                    .iter()
                    .map(|zone| reader.inverted_index(zone.field()))
                    .collect::<Result<_, _>>()?,
                kinds: columns.u64(schema::KIND)?,
                ids: columns.i64(schema::ID)?,
                times: columns.i64(schema::AT)?,
            });
            first += reader.max_doc() as usize;
        }
        let mut labels = vec![Label::Owner(&viewer.person)];
        match &viewer.channels {
            Channels::All => labels.push(Label::Shared),
            Channels::Only(channels) => labels.extend(channels.iter().map(Label::SharedIn)),
        }
        let mut corpus = Self {
            segments,
            visible: vec![true; first],
        };
        corpus.visible = corpus.labelled(&labels)?;
        if !viewer.hidden.is_empty() {
            let keys: Vec<_> = viewer.hidden.iter().copied().map(Label::Key).collect();
            let hidden = corpus.labelled(&keys)?;
            for (is_visible, is_hidden) in corpus.visible.iter_mut().zip(hidden) {
                *is_visible &= !is_hidden;
            }
        }
        Ok(corpus)
    }

    /// For each [`Doc`], whether it is visible and has any of the labels.
    pub fn labelled(&self, labels: &[Label<'_>]) -> Result<Vec<bool>, IndexError> {
        let terms: Vec<_> = labels.iter().map(Label::term).collect();
        let mut chosen = vec![false; self.visible.len()];
        for segment in &self.segments {
            let index = segment.reader.inverted_index(FIELDS.labels)?;
            let alive = segment.reader.alive_bitset();
            for term in &terms {
                let Some(mut blocks) = index.read_block_postings(term, IndexRecordOption::Basic)?
                else {
                    continue;
                };
                while !blocks.docs().is_empty() {
                    for &local in blocks.docs() {
                        let doc = segment.first + local as usize;
                        chosen[doc] =
                            self.visible[doc] && alive.is_none_or(|alive| alive.is_alive(local));
                    }
                    blocks.advance();
                }
            }
        }
        Ok(chosen)
    }

    /// Each [`Doc`]'s number of terms in the zone, in tantivy's one-byte code.
    pub fn length_codes(&self, zone: Zone) -> Result<Vec<u8>, IndexError> {
        let mut codes = Vec::with_capacity(self.visible.len());
        for segment in &self.segments {
            let lengths: FieldNormReader = segment.reader.get_fieldnorms_reader(zone.field())?;
            codes.extend((0..segment.reader.max_doc()).map(|local| lengths.fieldnorm_id(local)));
        }
        Ok(codes)
    }

    pub fn key(&self, doc: Doc) -> Key {
        let (segment, local) = self.locate(doc);
        Key {
            kind: segment.kinds.values.get_val(local) as u8,
            id: segment.ids.values.get_val(local),
        }
    }

    /// In microseconds since 1970.
    pub fn time(&self, doc: Doc) -> i64 {
        let (segment, local) = self.locate(doc);
        segment.times.values.get_val(local)
    }

    fn locate(&self, doc: Doc) -> (&Segment<'a>, u32) {
        let segment = &self.segments[self
            .segments
            .partition_point(|segment| segment.first <= doc)
            - 1];
        (segment, (doc - segment.first) as u32)
    }

    pub fn has(&self, pattern: &Pattern) -> Result<bool, IndexError> {
        Ok(self
            .scan(pattern, Zone::Text, |_, _| ControlFlow::Break(()))?
            .is_break())
    }

    /// How many visible documents have a sequence.
    pub fn count(&self, pattern: &Pattern) -> Result<usize, IndexError> {
        let mut count = 0;
        self.each(pattern, Zone::Text, |_, _| count += 1)?;
        Ok(count)
    }

    /// Visits each visible document that has the pattern, with how often. A prefix visits once for
    /// each term.
    pub fn each(
        &self,
        pattern: &Pattern,
        zone: Zone,
        mut visit: impl FnMut(Doc, u32),
    ) -> Result<(), IndexError> {
        let visit_all = |doc, frequency| {
            visit(doc, frequency);
            ControlFlow::Continue(())
        };
        self.scan(pattern, zone, visit_all).map(drop)
    }

    fn scan(
        &self,
        pattern: &Pattern,
        zone: Zone,
        mut visit: impl FnMut(Doc, u32) -> Flow,
    ) -> Result<Flow, IndexError> {
        for segment in &self.segments {
            let postings = Scan {
                index: &segment.zones[zone as usize],
                visible: &self.visible[segment.first..],
            };
            let mut visit =
                |local: u32, frequency| visit(segment.first + local as usize, frequency);
            let flow = match pattern {
                Pattern::Prefix(prefix) => postings.prefix(prefix, &mut visit)?,
                Pattern::Sequence(slots) => postings.sequence(slots, &mut visit)?,
            };
            if flow.is_break() {
                return Ok(flow);
            }
        }
        Ok(GO_ON)
    }
}

type Flow = ControlFlow<()>;
const GO_ON: Flow = ControlFlow::Continue(());

/// Reads the postings of one zone of one segment, in the segment's own numbering.
struct Scan<'a> {
    index: &'a InvertedIndexReader,
    visible: &'a [bool],
}

impl Scan<'_> {
    fn term(
        &self,
        term: &TermInfo,
        visit: &mut impl FnMut(u32, u32) -> Flow,
    ) -> Result<Flow, IndexError> {
        let mut blocks = self
            .index
            .read_block_postings_from_terminfo(term, IndexRecordOption::WithFreqs)?;
        while !blocks.docs().is_empty() {
            for (&doc, &frequency) in blocks.docs().iter().zip(blocks.freqs()) {
                if self.visible[doc as usize] && visit(doc, frequency).is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
            blocks.advance();
        }
        Ok(GO_ON)
    }

    fn prefix(
        &self,
        prefix: &str,
        visit: &mut impl FnMut(u32, u32) -> Flow,
    ) -> Result<Flow, IndexError> {
        // No UTF-8 text has this byte, so it sorts after every continuation.
        let end = [prefix.as_bytes(), &[0xff]].concat();
        let mut terms = self
            .index
            .terms()
            .range()
            .ge(prefix)
            .lt(end)
            .into_stream()?;
        while terms.advance() {
            if self.term(terms.value(), visit)?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(GO_ON)
    }

    fn sequence(
        &self,
        slots: &[Slot],
        visit: &mut impl FnMut(u32, u32) -> Flow,
    ) -> Result<Flow, IndexError> {
        let mut terms = Vec::new();
        for slot in slots {
            let Some(term) = self.index.terms().get(&slot.term)? else {
                return Ok(GO_ON);
            };
            terms.push(term);
        }
        let rarest = match &terms[..] {
            [] => return Ok(GO_ON),
            [term] => return self.term(term, visit),
            _ => (0..terms.len())
                .min_by_key(|&index| terms[index].doc_freq)
                .unwrap_or(0),
        };
        let open = |term| {
            self.index
                .read_postings_from_terminfo(term, IndexRecordOption::WithFreqsAndPositions)
        };
        let mut cursors = terms.iter().map(open).collect::<Result<Vec<_>, _>>()?;
        let mut positions = vec![Vec::new(); slots.len()];
        let mut doc = cursors[rarest].doc();
        while doc != TERMINATED {
            let mut reached = cursors.iter_mut().map(|cursor| {
                if cursor.doc() < doc {
                    cursor.seek(doc)
                } else {
                    cursor.doc()
                }
            });
            if let Some(later) = reached.find(|other| *other > doc) {
                doc = cursors[rarest].seek(later);
                continue;
            }
            if self.visible[doc as usize] {
                for (cursor, positions) in cursors.iter_mut().zip(&mut positions) {
                    cursor.positions(positions);
                }
                let frequency = pattern::starts(slots, &positions).count() as u32;
                if frequency > 0 && visit(doc, frequency).is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
            doc = cursors[rarest].advance();
        }
        Ok(GO_ON)
    }
}
