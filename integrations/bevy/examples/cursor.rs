//! A material that prints, for the pixel under the cursor alone.

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy::render::render_resource::AsBindGroup;
use bevy::shader::ShaderRef;
use bevy_wgsl_dbg::wgsl_dbg::{Filter, record::Region};
use bevy_wgsl_dbg::{ShaderLog, WgslDbg, WgslDbgPlugin};

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, WgslDbgPlugin::default(), MaterialPlugin::<Rings>::default()))
        .add_systems(Startup, spawn)
        .add_systems(Update, (follow_cursor, show_in_title))
        .run();
}

#[derive(Asset, TypePath, AsBindGroup, Clone)]
struct Rings {}

impl Material for Rings {
    fn fragment_shader() -> ShaderRef {
        "shaders/rings.wesl".into()
    }
}

fn spawn(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>, mut materials: ResMut<Assets<Rings>>) {
    commands.spawn((Mesh3d(meshes.add(Rectangle::new(4.0, 4.0))), MeshMaterial3d(materials.add(Rings {}))));
    commands.spawn((Camera3d::default(), Tonemapping::None, Transform::from_xyz(0.0, 0.0, 5.0)));
}

fn follow_cursor(window: Single<&Window>, dbg: Res<WgslDbg>) {
    let nowhere = Region::spanning([0..0, 0..0]);
    let pixel = window.physical_cursor_position().map_or(nowhere, |at| Region::at(at.as_uvec2().to_array()));
    dbg.set_filter(Filter { pixel: Some(pixel), ..default() });
}

fn show_in_title(mut logs: MessageReader<ShaderLog>, mut window: Single<&mut Window>) {
    if let Some(record) = logs.read().flat_map(|log| log.records()).last() {
        window.title = record.to_string();
    }
}
