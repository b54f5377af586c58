//! Rebuilds a dispatch or draw from some of its records, or from their parts as a saved log has them.

use std::sync::Arc;

use super::{Command, Invocation, Kind, Pass, Pipeline, Record, wire};

impl<'a> Record<'a> {
    /// The words of its values, without what says who logged them.
    pub(crate) fn value_words(self) -> &'a [u32] {
        &self.words()[self.shader().values_at(self.site())..]
    }
}

impl Command {
    pub(crate) fn empty(index: u32, pipeline: Arc<Pipeline>, hung: bool) -> Self {
        Self { index, pipeline, hung, words: Arc::default(), offsets: Vec::new() }
    }

    /// The same command with only the records to `keep`, holding on to the words of no others.
    pub(crate) fn filtered(&self, pass: &Pass, keep: impl FnMut(&Record) -> bool) -> Self {
        self.with_records(self.records(pass, 0..self.record_count()).filter(keep))
    }

    /// The same command with the records of `earlier` too, each before the others of its invocation.
    pub(crate) fn after(&self, earlier: &Self) -> Self {
        let pass = Pass::default();
        let mut records: Vec<_> =
            [earlier, self].iter().flat_map(|of| of.records(&pass, 0..of.record_count())).collect();
        records.sort_by_key(|record| record.invocation());
        self.with_records(records.into_iter())
    }

    fn with_records<'a>(&self, records: impl Iterator<Item = Record<'a>>) -> Self {
        let (mut words, mut offsets) = (Vec::new(), Vec::new());
        for record in records {
            offsets.push(words.len() as u32);
            words.extend(record.words());
        }
        Self { words: Arc::new(words), offsets, ..Self::empty(self.index, self.pipeline.clone(), self.hung) }
    }

    /// Gives the latest record its [depth](Record::depth) again.
    pub(crate) fn set_last_depth(&mut self, depth: u16) {
        if let Some(&at) = self.offsets.last() {
            let record = &mut Arc::make_mut(&mut self.words)[at as usize..];
            (record[0], record[1]) = (record[0] | wire::STEPPED, depth.into());
        }
    }

    /// Adds a record, if the decoder could have made it and put it here.
    pub(crate) fn push(
        &mut self,
        site_index: usize,
        invocation: Invocation,
        unit: Option<i64>,
        mark: Option<i64>,
        values: &[u32],
    ) -> Result<(), &'static str> {
        let shader = self.pipeline.shader(invocation.stage).ok_or("the record's stage has no shader")?;
        let site = shader.sites().get(site_index).filter(|_| site_index < 1 << wire::STAGE_SHIFT);
        let site = site.ok_or("the record's shader has no such site")?;
        if matches!(site.kind, Kind::Count | Kind::Note) {
            return Err("the record's site is a counted block, which makes no records");
        }

        let sign = |unit: i64| if unit < 0 { wire::SIGNED_UNIT } else { 0 };
        let flags = unit.map_or(0, |unit| wire::HAS_UNIT | sign(unit));
        let head = site_index as u32 | (invocation.stage as u32) << wire::STAGE_SHIFT | flags;
        let [x, y, z] = invocation.id;
        let mut words = vec![head, 0, x, y, z, unit.unwrap_or(0) as u32];
        words.truncate(shader.values_at(site) - usize::from(site.mark.is_some()));
        let holds_unit = words.len() > wire::RECORD_HEAD_WORDS;
        words.extend(site.mark.map(|_| mark.unwrap_or(0) as u32));
        words.extend(values);
        if shader.measure(site_index, &words) != Some(words.len()) {
            return Err("the record's words do not fit the types of its site");
        }

        let pass = Pass::default();
        let read_back = Record::new(&pass, self, &words).map(|record| (record.unit(), record.mark()));
        if read_back != Some((unit, mark)) || (unit.is_some() && !holds_unit) {
            return Err("the record's unit or mark does not fit its site");
        }
        let count = self.record_count();
        if self.records(&pass, count.saturating_sub(1)..count).any(|before| before.invocation() > invocation) {
            return Err("its records are out of order");
        }
        self.offsets.push(self.words.len().try_into().map_err(|_| "a command has more records than a log holds")?);
        Arc::make_mut(&mut self.words).extend(words);
        Ok(())
    }
}
