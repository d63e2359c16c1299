//! Joins a ranch that `whipcord new --template` made. Give its address: `cargo run --example ranch -- 127.0.0.1:7777`.
//!
//! W, A, S and D walk, the space bar jumps, C cracks the whip, F throws the lasso, and E uses what is in reach.

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use whipcord_bevy::client::{ConnectError, ConnectOptions, Event};
use whipcord_bevy::{ClientEvent, Connection, OwnPlayer, WhipcordPlugin, axes};

const RUNNING_SPEED: f32 = 4.0;

fn main() -> Result<AppExit, ConnectError> {
    let address = std::env::args().nth(1).unwrap_or("127.0.0.1:7777".into());
    Ok(App::new()
        .add_plugins((WhipcordPlugin, DefaultPlugins))
        .insert_resource(Connection::start(&ConnectOptions::new(address, "Bevy"))?)
        .insert_resource(ClearColor(Color::srgb(0.55, 0.74, 0.92)))
        .add_systems(Startup, set_up)
        .add_systems(Update, (steer, follow, listen))
        .run())
}

fn set_up(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    // The server's floor is at a height of 0, and the paths lie on it.
    commands.spawn((
        Mesh3d(meshes.add(Plane3d::new(Vec3::Y, Vec2::splat(500.0)))),
        MeshMaterial3d(materials.add(Color::srgb(0.45, 0.6, 0.32))),
        Transform::from_xyz(0.0, -0.01, 0.0),
    ));
    let ambient = AmbientLight {
        brightness: 500.0,
        ..default()
    };
    commands.spawn((Camera3d::default(), Tonemapping::None, ambient));
    let sun = DirectionalLight {
        illuminance: 2500.0,
        ..default()
    };
    commands.spawn((
        sun,
        Transform::from_xyz(1.0, 3.0, 2.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
}

fn steer(connection: Res<Connection>, keys: Res<ButtonInput<KeyCode>>) -> Result {
    let Some(client) = connection.client() else {
        return Ok(());
    };
    let axis = |less, more| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    let direction = Vec3::new(
        axis(KeyCode::KeyA, KeyCode::KeyD),
        0.0,
        axis(KeyCode::KeyW, KeyCode::KeyS),
    );
    client.walk(axes::to_whipcord(direction.normalize_or_zero() * RUNNING_SPEED).truncate());
    for key in keys.get_just_pressed() {
        match key {
            KeyCode::Space => client.jump(),
            KeyCode::KeyE => _ = client.interact("e"),
            KeyCode::KeyC => client.emit("crack", &Default::default())?,
            KeyCode::KeyF => client.emit("lasso", &Default::default())?,
            _ => {}
        }
    }
    Ok(())
}

fn follow(
    player: Single<&Transform, (With<OwnPlayer>, Without<Camera>)>,
    mut camera: Single<&mut Transform, With<Camera>>,
) {
    let target = player.translation + Vec3::Y * 1.5;
    **camera =
        Transform::from_translation(target + Vec3::new(0.0, 3.0, 7.5)).looking_at(target, Vec3::Y);
}

fn listen(mut events: MessageReader<ClientEvent>, mut exit: MessageWriter<AppExit>) {
    for ClientEvent(event) in events.read() {
        match event {
            Event::Chat(line) => info!("{:?} says {:?}", line.author, line.text),
            Event::Closed(reason) => {
                error!("{reason:?}");
                exit.write(AppExit::error());
            }
            _ => {}
        }
    }
}
