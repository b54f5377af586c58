//! `wgsl-dbg layout`: where each member of a buffer lies, to compare with the host's struct.

use std::fmt::Write as _;

use anyhow::{Context, Result};
use naga::{
    AddressSpace, ArraySize, GlobalVariable, Handle, Module, StorageAccess, Type, TypeInner, common::wgsl::TypeContext,
    proc::Layouter,
};

use crate::{args::LayoutArgs, files, output};

pub fn layout(args: &LayoutArgs) -> Result<()> {
    let options = "off".parse()?;
    let shader = wgsl_dbg::instrument_wgsl_with(&files::name(&args.file), &files::read_text(&args.file)?, &options)?;
    let (module, _) = shader.module();
    let mut layouter = Layouter::default();
    layouter.update(module.to_ctx()).context("cannot lay out the shader's types")?;
    let mut listing = Listing { module, layouter, structs: Vec::new(), text: String::new() };

    for (_, global) in module.global_variables.iter() {
        if let Some(name) = shader.user_name(global) {
            listing.variable(name, global);
        }
    }
    if listing.text.is_empty() {
        // A file that other shaders include has only the types.
        let declared =
            module.types.iter().filter(|(_, ty)| ty.name.as_ref().is_some_and(|name| !name.starts_with("__")));
        declared.for_each(|(ty, _)| listing.mention(ty));
    }
    let mut next = 0;
    while let Some(&ty) = listing.structs.get(next) {
        listing.structure(ty);
        next += 1;
    }
    if listing.text.is_empty() {
        output::note("the shader has no buffer and no struct");
    }
    output::to_stdout(|out| out.write_all(listing.text.trim_start().as_bytes()))
}

struct Listing<'a> {
    module: &'a Module,
    layouter: Layouter,
    /// The structs to list, each once, in order of first mention.
    structs: Vec<Handle<Type>>,
    text: String,
}

impl Listing<'_> {
    fn variable(&mut self, name: &str, global: &GlobalVariable) {
        let space = match global.space {
            AddressSpace::Uniform => "uniform",
            AddressSpace::Storage { access: StorageAccess::LOAD } => "storage",
            AddressSpace::Storage { .. } => "storage, read_write",
            AddressSpace::Immediate => "immediate",
            _ => return,
        };
        let bound = global.binding.map(|at| format!("@group({}) @binding({}) ", at.group, at.binding));
        let declared = self.name(global.ty);
        let ty = match self.module.types[global.ty].inner {
            TypeInner::BindingArray { base, .. } => base,
            _ => global.ty,
        };
        let mut facts = self.size_and_alignment(ty);
        facts.extend(self.strides(ty));
        _ = writeln!(self.text, "{}var<{space}> {name}: {declared}", bound.unwrap_or_default());
        _ = writeln!(self.text, "    {}", facts.join("; "));
        self.mention(ty);
    }

    fn structure(&mut self, ty: Handle<Type>) {
        let TypeInner::Struct { members, span } = &self.module.types[ty].inner else { return };
        _ = writeln!(self.text, "\nstruct {}: {}", self.name(ty), self.size_and_alignment(ty).join("; "));
        self.row(["offset", "size", "align"].map(String::from), "member");
        let ends = members.iter().skip(1).map(|next| next.offset).chain([*span]);
        for (member, end) in members.iter().zip(ends) {
            let layout = self.layouter[member.ty];
            let has_tail = self.tail(member.ty).is_some();
            let size = if has_tail { "-".to_owned() } else { layout.size.to_string() };
            let mut text = format!("{}: {}", member.name.as_deref().unwrap_or_default(), self.name(member.ty));
            let strides = self.strides(member.ty);
            if !strides.is_empty() {
                _ = write!(text, "  ({})", strides.join("; "));
            }
            self.row([member.offset.to_string(), size, layout.alignment.to_string()], &text);
            let used = member.offset + layout.size;
            if used < end && !has_tail {
                self.row([used.to_string(), (end - used).to_string(), String::new()], "(padding)");
            }
            self.mention(member.ty);
        }
    }

    fn row(&mut self, [offset, size, align]: [String; 3], text: &str) {
        _ = writeln!(self.text, "{offset:>10} {size:>7} {align:>6}  {text}");
    }

    fn name(&self, ty: Handle<Type>) -> String {
        self.module.to_ctx().type_to_string(ty)
    }

    /// Has the struct that a type is, or is an array of, listed later.
    fn mention(&mut self, ty: Handle<Type>) {
        match self.module.types[ty].inner {
            TypeInner::Array { base, .. } => self.mention(base),
            TypeInner::Struct { .. } if !self.structs.contains(&ty) => self.structs.push(ty),
            _ => {}
        }
    }

    /// The offset and stride of the runtime-sized array that ends a type.
    fn tail(&self, ty: Handle<Type>) -> Option<(u32, u32)> {
        match &self.module.types[ty].inner {
            &TypeInner::Array { size: ArraySize::Dynamic, stride, .. } => Some((0, stride)),
            TypeInner::Struct { members, .. } => {
                let last = members.last()?;
                Some((last.offset, self.tail(last.ty)?.1))
            }
            _ => None,
        }
    }

    fn size_and_alignment(&self, ty: Handle<Type>) -> Vec<String> {
        let layout = self.layouter[ty];
        let size = match self.tail(ty) {
            None => format!("size {}", layout.size),
            Some((0, stride)) => format!("size {stride} * n"),
            Some((offset, stride)) => format!("size {offset} + {stride} * n"),
        };
        vec![size, format!("align {}", layout.alignment)]
    }

    /// The stride of each level of an array or matrix, from the outside in, with the padding that it holds.
    fn strides(&self, ty: Handle<Type>) -> Vec<String> {
        let describe = |what: &str, stride: u32, used: u32| match stride - used {
            0 => format!("{what} {stride}"),
            padding => format!("{what} {stride}, with {padding} of padding"),
        };
        match self.module.types[ty].inner {
            TypeInner::Array { base, stride, .. } => {
                [vec![describe("stride", stride, self.layouter[base].size)], self.strides(base)].concat()
            }
            TypeInner::Matrix { columns, rows, scalar } => {
                let used = u32::from(rows) * u32::from(scalar.width);
                vec![describe("column stride", self.layouter[ty].size / u32::from(columns), used)]
            }
            _ => Vec::new(),
        }
    }
}
