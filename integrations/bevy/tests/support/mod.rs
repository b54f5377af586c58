//! A headless app that draws to an image.

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use bevy::camera::RenderTarget;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::render::gpu_readback::{Readback, ReadbackComplete};
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::render_resource::{CachedPipelineState, PipelineCache, PollType, TextureFormat, TextureUsages};
use bevy::render::renderer::RenderDevice;
use bevy::render::{RenderApp, RenderPlugin};
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
use bevy_wgsl_dbg::wgsl_dbg::Log;
use bevy_wgsl_dbg::{ShaderLog, WgslDbgPlugin};

pub const SIDE: u32 = 64;
const PATIENCE: Duration = Duration::from_secs(900);

pub struct Headless {
    pub app: App,
    pub camera: Entity,
    image: Arc<Mutex<Vec<u8>>>,
    log: Arc<Mutex<Log>>,
}

impl Headless {
    /// With no `settings`, there is no plugin. `build` adds to the app before it is finished.
    pub fn new(settings: Option<&str>, assets: &Path, build: impl FnOnce(&mut App)) -> Self {
        let mut app = App::new();
        let plugins = DefaultPlugins
            .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
            .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
            .set(AssetPlugin { file_path: assets.display().to_string(), ..default() })
            .disable::<WinitPlugin>()
            .disable::<PipelinedRenderingPlugin>();
        // A process can have one logger.
        app.add_plugins(if std::env::var_os("RUST_LOG").is_some() { plugins } else { plugins.disable::<LogPlugin>() });
        let log = Arc::<Mutex<Log>>::default();
        if let Some(settings) = settings {
            let all = log.clone();
            app.add_plugins(WgslDbgPlugin { options: settings.parse().unwrap() });
            app.add_systems(Update, move |mut logs: MessageReader<ShaderLog>| {
                logs.read().for_each(|log| all.lock().unwrap().append(log.0.clone()));
            });
        }
        build(&mut app);
        app.finish();
        app.cleanup();

        let mut target = Image::new_target_texture(SIDE, SIDE, TextureFormat::Rgba8UnormSrgb, None);
        target.texture_descriptor.usage |= TextureUsages::COPY_SRC;
        let world = app.world_mut();
        let target = world.resource_mut::<Assets<Image>>().add(target);
        let eye = Transform::from_xyz(0.0, 0.0, 5.0);
        let camera = world
            .spawn((Camera3d::default(), Tonemapping::Reinhard, Msaa::Off, RenderTarget::from(target.clone()), eye))
            .id();
        let image = Arc::<Mutex<Vec<u8>>>::default();
        let latest = image.clone();
        let keep = move |read: On<ReadbackComplete>| latest.lock().unwrap().clone_from(&read.data);
        world.spawn(Readback::texture(target)).observe(keep);
        Self { app, camera, image, log }
    }

    /// A sphere on a floor, in the light of a sun that casts shadows.
    pub fn spawn_pbr_scene(&mut self) {
        let world = self.app.world_mut();
        let material = MeshMaterial3d(world.resource_mut::<Assets<StandardMaterial>>().add(Color::srgb(0.9, 0.2, 0.1)));
        for (mesh, y) in [(Mesh::from(Sphere::new(1.0)), 0.0), (Cuboid::new(6.0, 0.1, 6.0).into(), -1.2)] {
            let mesh = Mesh3d(world.resource_mut::<Assets<Mesh>>().add(mesh));
            world.spawn((mesh, material.clone(), Transform::from_xyz(0.0, y, 0.0)));
        }
        let sun = DirectionalLight { shadow_maps_enabled: true, ..default() };
        world.spawn((sun, Transform::from_xyz(1.0, 2.0, 2.0).looking_at(Vec3::ZERO, Vec3::Y)));
    }

    /// Runs a frame to its end on the GPU, and fails if a pipeline could not be made.
    pub fn frame(&mut self) {
        self.app.update();
        self.app.world().resource::<RenderDevice>().poll(PollType::wait_indefinitely()).unwrap();
        for pipeline in self.pipelines().pipelines() {
            use bevy::shader::ShaderCacheError::{CreateShaderModule, ProcessShaderError};
            if let CachedPipelineState::Err(CreateShaderModule(error) | ProcessShaderError(error)) = &pipeline.state {
                panic!("{error}");
            }
        }
        assert_eq!(self.app.should_exit(), None);
    }

    fn pipelines(&self) -> &PipelineCache {
        self.app.sub_app(RenderApp).world().resource()
    }

    pub fn run_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        let start = Instant::now();
        while !is_done(self) {
            assert!(start.elapsed() < PATIENCE, "it never came; the log is:\n{}", self.log());
            self.frame();
            // Until the assets have loaded a frame is empty, and their threads need the core.
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// Runs until every pipeline is made and the image has something in its middle.
    pub fn run_to_first_picture(&mut self) {
        self.run_until(|this| {
            let (image, middle) = (this.image(), (4 * (SIDE * SIDE / 2 + SIDE / 2)) as usize);
            this.pipelines().waiting_pipelines().next().is_none() && image.get(middle..middle + 4) != image.get(..4)
        });
    }

    pub fn image(&self) -> Vec<u8> {
        self.image.lock().unwrap().clone()
    }

    /// All that a system has read so far.
    pub fn log(&self) -> Log {
        self.log.lock().unwrap().clone()
    }
}
