//! The support code, on its own.

use std::mem::offset_of;

use naga::valid::{Capabilities, ValidationFlags, Validator};

use super::appendix::{Generated, Linkage, SlotSource};
use super::library;
use crate::instrument::plan::guards::verdict;
use crate::instrument::syntax::names::is_needed;
use crate::instrument::syntax::token::{self, Lexed, TokenKind};
use crate::instrument::syntax::{self, tree::DeclarationId};
use crate::options::Binding;
use crate::record::wire::{Slot, Who};

/// All of it, in one of its forms.
fn whole(slot: SlotSource, built_ins_are_taken: bool) -> String {
    let mut generated = Generated::default();
    verdict::define(&mut generated);
    generated.constant("STAGED_WORDS", "8u");
    generated.constant("UNITS", true);
    generated.constant("FINDING_WORDS", "8u");
    generated.constant("SITE_MASK_WORDS", "2u");
    let names = library::COMMON.iter().map(|definition| definition.name.as_str());
    let appendix = generated.appendix(names, built_ins_are_taken);
    appendix.text(Some(Linkage { binding: Binding { group: 0, binding: 0 }, slot }))
}

fn compile(code: &str) -> naga::Module {
    let text = format!("enable f16; enable wgpu_f64; enable wgpu_int16; {code}");
    let module = naga::front::wgsl::parse_str(&text).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&text)));
    let valid = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module);
    valid.unwrap_or_else(|error| panic!("{}", error.emit_to_string(&text)));
    module
}

#[test]
fn every_form_is_valid_and_uses_only_names_that_the_user_cannot_hide() {
    for code in [whole(SlotSource::Binding, false), whole(SlotSource::Immediate { stride: 256 }, true)] {
        compile(&code);
        let mut lexed = Lexed::default();
        token::lex(&code, &mut lexed).unwrap();
        let tree = syntax::parse(&code, &lexed.tokens).unwrap();
        let is_declared = |span| tree.mentions.iter().any(|(mention, _): &(_, DeclarationId)| *mention == span);
        let keywords = ["const", "else", "false", "fn", "for", "if", "let", "return", "struct", "true", "var"];
        for [before, word, after] in lexed.tokens.array_windows() {
            let (name, is_member) =
                (&code[..][word.span], matches!(&code[..][before.span], "." | "@") || &code[..][after.span] == ":");
            let is_predeclared =
                word.kind == TokenKind::Word && !is_member && !is_declared(word.span) && !keywords.contains(&name);
            assert!(!is_predeclared || is_needed(name), "`{name}` is not in the list of predeclared names");
        }
    }
}

#[test]
fn a_slot_is_laid_out_as_the_host_writes_it() {
    let module = compile(&whole(SlotSource::Binding, false));
    let offset = |ty: &str, member: &str| match &module
        .types
        .iter()
        .find(|(_, known)| known.name.as_deref() == Some(ty))
        .unwrap()
        .1
        .inner
    {
        naga::TypeInner::Struct { members, .. } => {
            members.iter().find(|known| known.name.as_deref() == Some(member)).unwrap().offset as usize
        }
        _ => unreachable!(),
    };
    let who = ["first", "level", "last", "counters"].map(|member| offset("_dbg_Who", member));
    assert_eq!(who, [offset_of!(Who, first), offset_of!(Who, level), offset_of!(Who, last), offset_of!(Who, counters)]);
    let map = ["start", "room", "id", "header"].map(|member| offset("_dbg_Slot", "map") + offset("_dbg_Map", member));
    assert_eq!(map, [offset_of!(Slot, start), offset_of!(Slot, room), offset_of!(Slot, id), offset_of!(Slot, header)]);
    let slot = ["who", "chosen", "hung", "words"].map(|member| offset("_dbg_Slot", member));
    assert_eq!(slot, [offset_of!(Slot, who), offset_of!(Slot, chosen), offset_of!(Slot, hung), size_of::<Slot>()]);
}

#[test]
fn no_name_is_declared_twice() {
    let mut names: Vec<_> = library::COMMON.iter().chain(library::RACES.iter()).map(|it| &it.name).collect();
    names.sort();
    assert_eq!(names.array_windows().find(|[first, second]| first == second), None);
}
