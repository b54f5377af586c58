//! A shader's text, files and sites.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::debug_info::{self, Variable};
use super::directive::split_lines;
use super::names::WrittenNames;
use super::site::PARTY_WORDS;
use super::source::{self, Location, SourceFile, SourceMap};
use super::{Piece, Shape, Site, wire};

/// A shader's text and its sites: all that is needed to decode what it logged.
///
/// The rewriter makes one for each module, and records point to it. Its text is what the program gave to the GPU. Where
/// a preprocessor made that text, its [files](Self::files) are the user's own sources, and sites have their places there.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Table")]
pub struct Shader {
    #[serde(flatten)]
    table: Table,
    /// The words in a record of each site, unless that depends on the record.
    #[serde(skip)]
    lengths: Vec<Option<usize>>,
    /// Whether a message can hold a character that would steer a terminal.
    #[serde(skip)]
    has_controls: bool,
    /// Whether it has a site of a failing kind.
    #[serde(skip)]
    can_fail: bool,
    /// The most characters in the `file:line` of a step.
    #[serde(skip)]
    place_width: usize,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Table {
    name: String,
    source: String,
    sites: Vec<Site>,
    marks: BTreeMap<i64, String>,
    /// Whether its records have a word for the unit.
    units: bool,
    #[serde(flatten)]
    map: SourceMap,
    /// Those that its steps tell of.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    variables: Vec<Variable>,
}

impl TryFrom<Table> for Shader {
    type Error = &'static str;

    fn try_from(table: Table) -> Result<Self, Self::Error> {
        let sound = |site: &Site| {
            site.shapes.iter().all(Shape::is_sound)
                && site.names.len() == site.shapes.len()
                && site.mark.is_none_or(|scalar| scalar.words() == 1)
        };
        if !table.sites.iter().all(sound) {
            return Err("a site has a type that no shader can have");
        }
        let files = table.map.file_count();
        let placed = |site: &Site| site.file < files && site.counted_lines().all(|(file, _)| file < files);
        if !table.map.is_sound() || !table.sites.iter().all(placed) {
            return Err("a place is in a file that the shader does not have");
        }
        if !debug_info::is_sound(&table.variables, table.sites.iter().filter_map(|site| site.step.as_ref())) {
            return Err("the debug information refers to something that the shader does not have");
        }
        let mut shader = Self::from_table(table);
        // Names in a stored table have not been through a WGSL parser.
        shader.has_controls = true;
        Ok(shader)
    }
}

impl Shader {
    /// Takes sites whose places are in `source`, and gives them the places and names that its `// dbg:` comments tell of.
    pub(crate) fn new(
        name: String,
        source: String,
        mut sites: Vec<Site>,
        marks: BTreeMap<i64, String>,
        mut variables: Vec<Variable>,
        units: bool,
    ) -> Self {
        let names = WrittenNames::read(&source);
        if !names.is_empty() {
            let lines: Vec<_> = split_lines(&source).collect();
            sites.iter_mut().for_each(|site| names.restore_site(site, &lines));
            for variable in &mut variables {
                variable.name = names.restore(&variable.name);
                names.restore_shape(&mut variable.shape);
            }
        }
        let map = SourceMap::read(&source);
        sites.iter_mut().for_each(|site| map.relocate(site));
        Self::from_table(Table { name, source, sites, marks, units, map, variables })
    }

    fn from_table(mut table: Table) -> Self {
        table.map.read_sources(&table.source);
        let texts = table.sites.iter().flat_map(|site| &site.pieces).flat_map(|piece| match piece {
            Piece::Text(text) => std::slice::from_ref(text),
            Piece::Choice(texts) => texts,
            _ => &[],
        });
        let has_controls = texts.chain(table.marks.values()).any(|text| text.contains(super::escape::steers));
        let can_fail = table.sites.iter().any(|site| site.kind.is_failure());
        let mut shader = Self { table, lengths: Vec::new(), has_controls, can_fail, place_width: 0 };
        let steps = shader.sites().iter().filter(|site| site.step.is_some());
        shader.place_width = steps.map(|site| shader.locate(site).to_string().chars().count()).max().unwrap_or(0);
        let length = |site: &Site| {
            let around = shader.values_at(site) + party_words(site);
            site.shapes.iter().try_fold(around, |sum, shape| Some(sum.saturating_add(shape.fixed_words()?)))
        };
        shader.lengths = shader.sites().iter().map(length).collect();
        shader
    }

    /// The file name or label.
    pub fn name(&self) -> &str {
        &self.table.name
    }

    /// The text that was rewritten.
    pub fn source(&self) -> &str {
        &self.table.source
    }

    /// Its files. The first is [its own text](Self::source), and the rest are those that `// dbg: line` markers name.
    pub fn files(&self) -> impl ExactSizeIterator<Item = SourceFile<'_>> {
        (0..self.table.map.file_count()).map(|index| self.file(index))
    }

    pub(crate) fn file(&self, index: usize) -> SourceFile<'_> {
        SourceFile::new(self.name(), self.source(), &self.table.map, index)
    }

    /// Where one of its sites is, in the user's own sources.
    pub fn locate(&self, site: &Site) -> Location<'_> {
        let Site { line, column, .. } = *site;
        let [end_line, end_column] = site.end.unwrap_or([line, column]);
        Location { file: self.file(site.file).name(), line, column, end_line, end_column }
    }

    /// Whether a site's place names a file that the user can open, and not only a module's label.
    pub(crate) fn knows_file(&self, site: &Site) -> bool {
        site.file > 0 || source::is_file_name(self.name())
    }

    /// Its sites. A site's number is its index here.
    pub fn sites(&self) -> &[Site] {
        &self.table.sites
    }

    /// The name that a comment gave to a mark.
    pub fn mark_name(&self, mark: i64) -> Option<&str> {
        self.table.marks.get(&mark).map(String::as_str)
    }

    pub(super) fn has_controls(&self) -> bool {
        self.has_controls
    }

    pub(crate) fn variables(&self) -> &[Variable] {
        &self.table.variables
    }

    pub(super) fn place_width(&self) -> usize {
        self.place_width
    }

    pub(super) fn unit_words(&self) -> usize {
        usize::from(self.table.units)
    }

    pub(super) fn can_fail(&self) -> bool {
        self.can_fail
    }

    /// Where the values start in a record of `site`.
    #[inline]
    pub(crate) fn values_at(&self, site: &Site) -> usize {
        wire::RECORD_HEAD_WORDS + self.unit_words() + usize::from(site.mark.is_some())
    }

    pub(crate) fn fixed_words(&self, site: usize) -> Option<usize> {
        *self.lengths.get(site)?
    }

    /// The length of the record at the start of `words`, if all of it is there.
    pub(crate) fn measure(&self, site: usize, words: &[u32]) -> Option<usize> {
        let len = self.fixed_words(site).or_else(|| {
            let site = self.sites().get(site)?;
            let after = |at: usize, shape: &Shape| Some(at + shape.measure(words.get(at..)?)?);
            Some(site.shapes.iter().try_fold(self.values_at(site), after)? + party_words(site))
        })?;
        (len <= words.len()).then_some(len)
    }
}

fn party_words(site: &Site) -> usize {
    if site.has_other { PARTY_WORDS } else { 0 }
}
