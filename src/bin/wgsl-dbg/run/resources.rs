//! A resource for each variable that the run uses or the arguments name.

use std::{collections::BTreeMap, num::NonZeroU32};

use anyhow::{Result, bail};
use naga::{AddressSpace, ArraySize, GlobalVariable, Handle, ImageClass, ScalarKind, StorageAccess, TypeInner};
use wgsl_dbg::wgpu::{self, BindingType, BufferBindingType, SamplerBindingType};

use super::{
    buffers::{self, Buffer},
    interface, part,
    plan::Plan,
    setup::Setup,
    textures::{self, Image, Texture},
};
use crate::args::{Named, RunArgs, check_names};

/// The length of a `binding_array` that declares none.
const UNSIZED_BINDING_ARRAY: NonZeroU32 = NonZeroU32::new(4).unwrap();

#[derive(Default)]
pub struct Resources {
    pub bound: BTreeMap<Handle<GlobalVariable>, Resource>,
    pub immediates: BTreeMap<Handle<GlobalVariable>, Vec<u8>>,
}

/// What is bound to one variable: one object, or one for each element of a binding array.
pub struct Resource {
    name: String,
    pub ty: BindingType,
    pub count: Option<NonZeroU32>,
    pub objects: Objects,
}

pub enum Objects {
    Buffers(Vec<Buffer>),
    Textures(Vec<Texture>),
    Samplers(Vec<wgpu::Sampler>),
    Scenes(Vec<wgpu::Tlas>),
}

impl Resources {
    pub fn new(setup: &Setup, plan: &Plan) -> Result<Self> {
        check_arguments(setup, plan)?;
        let args = setup.args;
        let mut resources = Self::default();
        for (handle, name, global) in setup.globals() {
            let named = names(&args.buffer).chain(names(&args.len)).any(|given| given == name)
                || fetched(args).any(|(_, given)| given == name);
            if !named && !plan.entries().any(|entry| setup.uses(entry, handle)) {
                continue;
            }
            if global.space == AddressSpace::Immediate {
                resources.immediates.insert(handle, buffers::immediates(setup, name, global.ty)?);
            } else if global.binding.is_some() {
                resources.bound.insert(handle, Resource::new(setup, plan, handle, name)?);
            }
        }
        Ok(resources)
    }

    /// Gives every buffer and texture its starting contents.
    pub fn reset(&self, queue: &wgpu::Queue, encoder: &mut wgpu::CommandEncoder) {
        for resource in self.bound.values() {
            match &resource.objects {
                Objects::Buffers(buffers) => buffers.iter().for_each(|buffer| buffer.reset(queue, encoder)),
                Objects::Textures(textures) => textures.iter().for_each(|texture| texture.reset(queue)),
                Objects::Scenes(scenes) => encoder.build_acceleration_structures([], scenes),
                Objects::Samplers(_) => {}
            }
        }
    }

    /// The buffers of a variable, each with a name to print it by.
    pub fn buffers_named(&self, name: &str) -> Vec<(String, &Buffer)> {
        match self.bound.values().find(|resource| resource.name == name) {
            Some(Resource { objects: Objects::Buffers(buffers), count, .. }) => {
                let label = |index| if count.is_some() { format!("{name}[{index}]") } else { name.into() };
                buffers.iter().enumerate().map(|(index, buffer)| (label(index), buffer)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The names of the buffers that a shader may write to.
    pub fn writable_buffers(&self) -> impl Iterator<Item = &str> {
        let writable = BufferBindingType::Storage { read_only: false };
        let all =
            self.bound.values().filter(move |it| matches!(it.ty, BindingType::Buffer { ty, .. } if ty == writable));
        all.map(|resource| resource.name.as_str())
    }

    pub fn storage_textures(&self) -> impl Iterator<Item = &Texture> {
        self.bound.values().filter_map(|resource| match &resource.objects {
            Objects::Textures(textures) if resource.count.is_none() => {
                textures.first().filter(|only| only.is_storage())
            }
            _ => None,
        })
    }
}

impl Resource {
    fn new(setup: &Setup, plan: &Plan, handle: Handle<GlobalVariable>, name: &str) -> Result<Self> {
        let global = &setup.module.global_variables[handle];
        let count = match setup.module.types[global.ty].inner {
            TypeInner::BindingArray { size: ArraySize::Constant(len), .. } => Some(len),
            TypeInner::BindingArray { size: ArraySize::Dynamic, .. } => Some(UNSIZED_BINDING_ARRAY),
            TypeInner::BindingArray { .. } => bail!("`run` cannot make `{name}`, whose length is an override"),
            _ => None,
        };
        let most = setup.gpu.device.limits().max_binding_array_elements_per_shader_stage;
        if let Some(count) = count.filter(|count| count.get() > most) {
            bail!("`{name}` has {count} bindings, and this device allows {most}");
        }
        let each = 0..count.map_or(1, NonZeroU32::get);
        let element = element_type(setup.module, global);

        let (ty, objects) = match setup.module.types[element].inner {
            TypeInner::Image { dim, arrayed, class } => {
                let image = Image::new(dim, arrayed, class);
                let textures = each.map(|_| Texture::new(setup, name, image));
                (image.binding_type(), Objects::Textures(textures.collect::<Result<_>>()?))
            }
            TypeInner::Sampler { comparison } => {
                let ty = if comparison { SamplerBindingType::Comparison } else { filtering(setup, plan, handle) };
                let sampler = textures::sampler(setup, name, ty)?;
                (BindingType::Sampler(ty), Objects::Samplers(vec![sampler; each.len()]))
            }
            TypeInner::AccelerationStructure { vertex_return } => {
                let scenes = each.map(|_| empty_scene(setup, name, vertex_return));
                (BindingType::AccelerationStructure { vertex_return }, Objects::Scenes(scenes.collect()))
            }
            _ => {
                let ty = match global.space {
                    AddressSpace::Storage { access } => {
                        BufferBindingType::Storage { read_only: access == StorageAccess::LOAD }
                    }
                    _ => BufferBindingType::Uniform,
                };
                let buffers = each.map(|_| Buffer::new(setup, name, element, global.space));
                let ty = BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
                (ty, Objects::Buffers(buffers.collect::<Result<_>>()?))
            }
        };
        Ok(Self { name: name.into(), ty, count, objects })
    }
}

/// A variable's type, or that of its elements if it is a binding array.
fn element_type(module: &naga::Module, global: &GlobalVariable) -> Handle<naga::Type> {
    match module.types[global.ty].inner {
        TypeInner::BindingArray { base, .. } => base,
        _ => global.ty,
    }
}

/// A sampler may filter only if every texture that it samples holds colours as floats.
fn filtering(setup: &Setup, plan: &Plan, sampler: Handle<GlobalVariable>) -> SamplerBindingType {
    let module = setup.module;
    let pairs = plan.entries().flat_map(|entry| &setup.info.get_entry_point(entry).sampling_set);
    let filterable = pairs.filter(|pair| pair.sampler == sampler).all(|pair| {
        matches!(
            module.types[element_type(module, &module.global_variables[pair.image])].inner,
            TypeInner::Image { class: ImageClass::Sampled { kind: ScalarKind::Float, .. } | ImageClass::External, .. }
        )
    });
    if filterable { SamplerBindingType::Filtering } else { SamplerBindingType::NonFiltering }
}

fn empty_scene(setup: &Setup, name: &str, vertex_return: bool) -> wgpu::Tlas {
    let mut flags = wgpu::AccelerationStructureFlags::PREFER_FAST_BUILD;
    flags.set(wgpu::AccelerationStructureFlags::ALLOW_RAY_HIT_VERTEX_RETURN, vertex_return);
    setup.gpu.device.create_tlas(&wgpu::CreateTlasDescriptor {
        label: Some(name),
        max_instances: 1,
        flags,
        update_mode: wgpu::AccelerationStructureUpdateMode::Build,
    })
}

fn names<T>(all: &[Named<T>]) -> impl Iterator<Item = &String> {
    all.iter().map(|named| &named.name)
}

/// The variables that are fetched after the run, each with the flag that names it.
fn fetched(args: &RunArgs) -> impl Iterator<Item = (&'static str, &str)> {
    let saved =
        args.save.iter().filter(|save| !save.is_image()).filter_map(|save| Some(("--save", save.name.as_ref()?)));
    args.print.iter().map(|path| ("--print", path)).chain(saved).map(|(flag, path)| (flag, part::split(path).0))
}

fn check_arguments(setup: &Setup, plan: &Plan) -> Result<()> {
    let Setup { args, module, .. } = setup;
    let globals = |keep: &dyn Fn(AddressSpace, &TypeInner) -> bool| -> Vec<&str> {
        let kept = setup
            .globals()
            .filter(|(.., global)| keep(global.space, &module.types[element_type(module, global)].inner));
        kept.map(|(_, name, _)| name).collect()
    };
    let buffers = globals(&|space, _| matches!(space, AddressSpace::Uniform | AddressSpace::Storage { .. }));
    let immediates = globals(&|space, _| space == AddressSpace::Immediate);
    let textures = globals(&|_, ty| matches!(ty, TypeInner::Image { .. }));
    let samplers = globals(&|_, ty| matches!(ty, TypeInner::Sampler { .. }));
    let inputs: Vec<_> = interface::inputs(module, plan.vertex).iter().map(|input| input.name).collect();
    let fillable = [&buffers[..], &immediates, &inputs].concat();

    check_names("--buffer", names(&args.buffer), "buffer or vertex input", &fillable)?;
    check_names("--len", names(&args.len), "buffer or vertex input", &fillable)?;
    fetched(args).try_for_each(|(flag, name)| check_names(flag, [&name.to_owned()], "buffer", &buffers))?;
    check_names("--texture", names(&args.texture), "texture", &textures)?;
    check_names("--sampler", names(&args.sampler), "sampler", &samplers)?;
    check_names("--per-instance", &args.per_instance, "vertex input", &inputs)?;
    if let Some(name) = names(&args.buffer).find(|name| fillable.iter().filter(|&known| known == name).count() > 1) {
        bail!("--buffer {name}: two things in the shader have this name; rename one");
    }
    Ok(())
}
