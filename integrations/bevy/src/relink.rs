//! Turns WESL's output into WGSL that names the user's own files, lines and names.
//!
//! Each tag says which token of which file its statement starts at. From there the two are read side by side, so
//! that a statement of several lines gets its lines back. No token is added, changed or left out but the tags.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use wgsl_dbg::preprocess::{Linked, Tokens, restore_calls};

use crate::tags::{SourceFile, TAG, after_attribute};

/// A token of one of the files.
#[derive(Clone, Copy)]
struct Origin {
    file: usize,
    token: usize,
}

struct Relinker<'a> {
    files: &'a [SourceFile],
    output: &'a Tokens<&'a str>,
    linked: Linked,
    /// The file and line being written, and whether that line is still empty.
    place: Option<(usize, u32)>,
    at_line_start: bool,
    /// Where the next token is expected, unless the two texts have parted.
    next: Option<Origin>,
    /// For each brace that is open, where it closes.
    closings: Vec<Option<Origin>>,
    names: BTreeMap<&'a str, &'a str>,
    files_with_code: BTreeSet<usize>,
    entry_file: Option<usize>,
}

/// The name of the file that holds the entry points, and the text to rewrite. `None` if WESL did not make this text.
pub fn relink(text: &str, files: &[SourceFile]) -> Option<(String, String)> {
    let output = &Tokens::new(text);
    let mut relinker = Relinker {
        files,
        output,
        linked: Linked::default(),
        place: None,
        at_line_start: true,
        next: None,
        closings: Vec::new(),
        names: BTreeMap::new(),
        files_with_code: BTreeSet::new(),
        entry_file: None,
    };
    let mut index = 0;
    while index < output.spans().len() {
        index = match relinker.find_tag(index) {
            Some((tag, origin)) => {
                relinker.start_statement(index..tag.start, origin);
                tag.end
            }
            None => {
                relinker.copy(index);
                index + 1
            }
        };
    }
    relinker.end_line();
    let Relinker { mut linked, names, files_with_code, entry_file, place, .. } = relinker;
    let root = entry_file.or(place.map(|(file, _)| file))?;
    names.iter().for_each(|(renamed, written)| linked.add_name(renamed, written));
    files_with_code.iter().for_each(|&file| linked.add_source(&files[file].name, &files[file].text));
    Some((files[root].name.clone(), restore_calls(&linked.finish()).into_owned()))
}

impl<'a> Relinker<'a> {
    /// The tokens of the tag among the attributes that start at `index`, and what it says.
    fn find_tag(&self, mut index: usize) -> Option<(Range<usize>, Origin)> {
        loop {
            let end = after_attribute(self.output, index)?;
            if self.output.get(index + 1) == TAG {
                let [file, token] = [3, 5].map(|offset| self.output.get(index + offset).parse().ok());
                let (file, token): (usize, usize) = file.zip(token)?;
                let source = &self.files.get(file)?.tokens;
                source.spans().get(token)?;
                let end = if source.get(token) == "(" { end + ["{", "}"].len() } else { end };
                return Some((index..end, Origin { file, token }));
            }
            index = end;
        }
    }

    /// Goes to a statement's line, and writes its other attributes there.
    fn start_statement(&mut self, attributes: Range<usize>, origin: Origin) {
        let file = &self.files[origin.file];
        let (line, _) = file.place(origin.token);
        if !self.closings.is_empty() {
            self.files_with_code.insert(origin.file);
        }
        // A comment on a line of its own, above the statement and its attributes.
        let above = (1..line).rev().map(|line| file.line(line).trim()).find(|text| !text.starts_with('@'));
        if let Some(allow) = above.filter(|&text| allowance(text) == Some(text))
            && self.place != Some((origin.file, line))
        {
            self.end_line();
            self.linked.move_to(&file.name, line - 1);
            self.linked.push(allow);
            self.place = None;
        }
        self.move_to(origin, true);
        self.next = None;
        for index in attributes {
            if matches!(self.output.get(index), "vertex" | "fragment" | "compute") {
                self.entry_file = Some(origin.file);
            }
            self.write(index);
        }
        self.next = Some(origin);
    }

    fn copy(&mut self, index: usize) {
        let token = self.output.get(index);
        if token == "}" {
            self.next = self.closings.pop().flatten();
        }
        let origin = self.next.and_then(|origin| self.counterpart(token, origin));
        if let Some(origin) = origin {
            let written = self.files[origin.file].tokens.get(origin.token);
            if token != written && token.ends_with(written) && !token.starts_with(|c: char| c.is_ascii_digit()) {
                self.names.insert(token, written);
            }
            // Signs that touch, such as those of `<=`, may be one operator.
            let is_sign = |token: &str| token.starts_with(|c| "+-*/%&|^<>=!".contains(c));
            if self.has_space_before(index) || !is_sign(token) {
                self.move_to(origin, token == "}");
            }
        }
        if token == "{" {
            let closing = |at: Origin| Some(Origin { token: self.files[at.file].tokens.closing(at.token)?, ..at });
            self.closings.push(origin.and_then(closing));
        }
        self.next = origin.map(|origin| Origin { token: origin.token + 1, ..origin });
        self.write(index);
    }

    /// The source's token for `token`, at `origin` or after what WESL leaves out there.
    fn counterpart(&self, token: &str, mut origin: Origin) -> Option<Origin> {
        let source = &self.files[origin.file].tokens;
        while source.get(origin.token + 1) == "::" {
            origin.token += 2;
        }
        if matches!((source.get(origin.token), token), (",", ")" | ">" | "}") | (":", "{")) {
            origin.token += 1;
        }
        // A name may have been changed, and a number spelled anew.
        let is_word = |text: &str| text != "." && text.starts_with(|c: char| c.is_alphanumeric() || "_.".contains(c));
        let written = source.get(origin.token);
        (written == token || (is_word(written) && is_word(token))).then_some(origin)
    }

    /// Goes to the line and column of a token. A marker may stand only `between_statements`.
    fn move_to(&mut self, origin: Origin, between_statements: bool) {
        let file = &self.files[origin.file];
        let (line, column) = file.place(origin.token);
        match self.place {
            Some(place) if place == (origin.file, line) => return,
            _ if between_statements => {
                self.end_line();
                self.linked.move_to(&file.name, line);
            }
            Some((current, now)) if current == origin.file && now < line => {
                self.end_line();
                self.linked.push(&"\n".repeat((line - now) as usize));
            }
            _ => return,
        }
        self.linked.push(&" ".repeat(column));
        (self.place, self.at_line_start) = (Some((origin.file, line)), true);
    }

    /// Puts back the `// dbg: allow` at the end of the line being written.
    fn end_line(&mut self) {
        if let Some(allow) = self.place.and_then(|(file, line)| allowance(self.files[file].line(line))) {
            self.linked.push(" ");
            self.linked.push(allow);
        }
    }

    fn has_space_before(&self, index: usize) -> bool {
        let spans = self.output.spans();
        index > 0 && spans[index - 1].end < spans[index].start
    }

    fn write(&mut self, index: usize) {
        if !std::mem::take(&mut self.at_line_start) && self.has_space_before(index) {
            self.linked.push(" ");
        }
        self.linked.push(self.output.get(index));
    }
}

/// The `// dbg: allow(…)` comment that ends a line.
fn allowance(line: &str) -> Option<&str> {
    let comment = line[line.find("//")?..].trim_end();
    comment[2..].trim_start().strip_prefix("dbg:")?.trim_start().starts_with("allow").then_some(comment)
}
