//! A Bevy plugin that joins a Whipcord server and shows its world.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use whipcord_bevy::client::ConnectOptions;
//! use whipcord_bevy::{Connection, WhipcordPlugin};
//!
//! App::new()
//!     .add_plugins((WhipcordPlugin, DefaultPlugins))
//!     .insert_resource(Connection::start(&ConnectOptions::new("localhost", "Ada"))?)
//!     .run();
//! # Ok::<(), whipcord_bevy::client::ConnectError>(())
//! ```
//!
//! Components are in Bevy's axes. The [`client`] library's own values have z up, and [`axes`] converts them.
#![warn(missing_docs)]

pub mod axes;
mod characters;
mod connection;
mod files;
mod meshes;
mod models;
mod props;
mod replication;
mod ropes;

use bevy::prelude::*;
pub use whipcord_client_sync as client;

pub use self::characters::{Character, Joints, OwnPlayer};
pub use self::connection::{ClientEvent, Connection};
pub use self::models::Model;
pub use self::props::Prop;
pub use self::ropes::Rope;

/// Shows the world of the [`Connection`] resource. Add it before `DefaultPlugins`, because it has an asset source.
pub struct WhipcordPlugin;

/// The systems in `PreUpdate` that bring the entities up to date.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct WhipcordSystems;

impl Plugin for WhipcordPlugin {
    fn build(&self, app: &mut App) {
        assert!(
            !app.is_plugin_added::<AssetPlugin>(),
            "add WhipcordPlugin before DefaultPlugins"
        );
        files::register(app);
        app.add_message::<ClientEvent>()
            .init_resource::<replication::Replicas>()
            .register_type::<models::NodeIndex>()
            .add_observer(models::find_nodes)
            .add_systems(PreUpdate, replication::update.in_set(WhipcordSystems));
    }

    fn finish(&self, app: &mut App) {
        models::number_nodes(app);
    }
}
