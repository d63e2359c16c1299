//! A server in a scratch folder, and an app that is stepped by hand.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::settings::WgpuSettings;
use bevy::winit::WinitPlugin;
use tempfile::TempDir;
use whipcord_bevy::client::{ConnectOptions, Scene};
use whipcord_bevy::{Connection, WhipcordPlugin};

fn whipcord() -> Command {
    Command::new(std::env::var_os("WHIPCORD").expect("run these tests with scripts/test-bevy"))
}

pub struct Server {
    process: Child,
    address: String,
    folder: TempDir,
}

impl Server {
    pub fn with_script(script: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let resource = folder.path().join("game/resources/yard");
        fs::create_dir_all(resource.join("stream")).unwrap();
        let manifest =
            r#"{ "name": "yard", "kcds": { "edition": 2, "serverScripts": ["server.js"] } }"#;
        fs::write(resource.join("package.json"), manifest).unwrap();
        fs::write(resource.join("server.js"), script).unwrap();
        let figure = whipcord_retarget::figure::Figure {
            roll_seed: 7,
            ..default()
        };
        fs::write(resource.join("stream/figure.glb"), figure.glb()).unwrap();
        Self::start(folder)
    }

    pub fn ranch() -> Self {
        let folder = tempfile::tempdir().unwrap();
        assert!(
            whipcord()
                .args(["new", "game", "--template"])
                .current_dir(&folder)
                .output()
                .unwrap()
                .status
                .success()
        );
        Self::start(folder)
    }

    fn start(folder: TempDir) -> Self {
        let mut command = whipcord();
        command
            .args(["serve", "game", "--port", "0"])
            .current_dir(&folder);
        let mut process = command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(process.stdout.take().unwrap())
            .lines()
            .map(Result::unwrap)
            .inspect(|line| println!("{line}"));
        let address = lines
            .find_map(|line| {
                Some(
                    line.split_once("listening on ")?
                        .1
                        .split(' ')
                        .next()?
                        .into(),
                )
            })
            .unwrap();
        std::thread::spawn(move || lines.count());
        Self {
            process,
            address,
            folder,
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

pub struct Game {
    pub app: App,
}

impl Game {
    pub fn join(server: &Server) -> Self {
        let mut options = ConnectOptions::new(&server.address, "Ada");
        options.home = Some(server.folder.path().join("home"));
        let no_gpu = RenderPlugin {
            render_creation: WgpuSettings {
                backends: None,
                ..default()
            }
            .into(),
            ..default()
        };
        let mut app = App::new();
        app.add_plugins((
            WhipcordPlugin,
            DefaultPlugins
                .set(no_gpu)
                .disable::<WinitPlugin>()
                .disable::<LogPlugin>(),
        ));
        app.insert_resource(Connection::start(&options).unwrap());
        app.finish();
        app.cleanup();
        Self { app }
    }

    /// Runs frames until `is_done` accepts one. It isn't asked while the client is still joining, unless that has failed.
    pub fn until(&mut self, what: &str, mut is_done: impl FnMut(&mut Self) -> bool) {
        let started = Instant::now();
        loop {
            self.app.update();
            let has_events = !self
                .world()
                .resource::<Messages<whipcord_bevy::ClientEvent>>()
                .is_empty();
            if (has_events || self.world().resource::<Connection>().client().is_some())
                && is_done(self)
            {
                return;
            }
            assert!(
                started.elapsed() < Duration::from_secs(60),
                "never happened: {what}"
            );
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    pub fn world(&self) -> &World {
        self.app.world()
    }

    pub fn scene(&self) -> &Scene {
        self.world()
            .resource::<Connection>()
            .client()
            .unwrap()
            .scene()
    }

    pub fn all<T: Component + Clone>(&self) -> Vec<(Entity, T)> {
        let Some(mut query) = self.world().try_query::<(Entity, &T)>() else {
            return Vec::new();
        };
        query
            .iter(self.world())
            .map(|(entity, found)| (entity, found.clone()))
            .collect()
    }

    pub fn place(&self, entity: Entity) -> GlobalTransform {
        *self.world().get(entity).unwrap()
    }

    pub fn vertices(&self, entity: Entity) -> Vec<Vec3> {
        let mesh = self
            .world()
            .resource::<Assets<Mesh>>()
            .get(self.world().get::<Mesh3d>(entity).unwrap())
            .unwrap();
        let positions = mesh
            .attribute(Mesh::ATTRIBUTE_POSITION)
            .unwrap()
            .as_float3()
            .unwrap();
        positions.iter().copied().map(Vec3::from).collect()
    }
}
