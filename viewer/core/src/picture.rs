//! What there is to draw at one moment.

use glam::DVec3;
use serde::Serialize;
use whipcord_client_sync::{ClothView, PlayerView, PropView, RopeView, Scene};
use whipcord_entities::Id;
use whipcord_motion::{Body, Skeleton, Stance};

use crate::models::Models;
use crate::skins::Skin;

/// Posed bodies and placed props.
#[derive(Debug)]
pub struct Picture<'a> {
    pub(crate) skeleton: &'a Skeleton,
    pub(crate) own: Id,
    pub(crate) has_floor: bool,
    pub(crate) figures: Vec<Figure<'a>>,
    /// The characters that the figures show, in the same order. It is empty in a preview.
    pub(crate) characters: &'a [PlayerView],
    pub(crate) skins: Vec<Skin<'a>>,
    pub(crate) time: f64,
    /// Sorted by id.
    pub(crate) props: Vec<&'a PropView>,
    pub(crate) ropes: Vec<&'a RopeView>,
    pub(crate) cloths: &'a [ClothView],
    pub(crate) models: Option<&'a Models>,
    pub(crate) camera_room: Option<f64>,
    /// It is absent in a preview.
    pub(crate) scene: Option<&'a Scene>,
}

/// One body.
#[derive(Debug)]
pub struct Figure<'a> {
    /// The player's id, which decides the body's colours.
    pub id: Id,
    /// The text of its name tag.
    pub name: &'a str,
    /// Where it stands.
    pub stance: Stance,
    /// Its joints, and how it holds its prop.
    pub body: &'a Body,
    /// Its rope, chain or lash, in the world.
    pub lash: &'a [DVec3],
    /// What it plays, for the inspector.
    pub tracks: Vec<Track<'a>>,
}

/// Something that a body plays.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Track<'a> {
    /// `animation`, `clip`, `pose` or `layer`.
    #[cfg_attr(test, ts(type = r#""animation" | "clip" | "pose" | "layer""#))]
    pub kind: &'static str,
    /// The name of the animation or the layer. It is empty for a pose animation.
    pub name: &'a str,
    /// The seconds since the start of the current loop.
    pub time: f64,
    /// The weight of a layer, from 0 to 100. The other kinds have none.
    pub weight: Option<f64>,
}

impl<'a> Picture<'a> {
    /// Makes a picture of one body on an empty floor.
    ///
    /// ```
    /// use whipcord_motion::{Body, Skeleton, Stance};
    /// use whipcord_viewer_core::{Figure, Picture};
    ///
    /// let skeleton = Skeleton::humanoid();
    /// let body = Body {
    ///     joints: skeleton.joints().iter().map(|joint| joint.rest).collect(),
    ///     holding: None,
    ///     lash: Vec::new(),
    /// };
    /// let figure = Figure {
    ///     id: 1,
    ///     name: "Ada",
    ///     stance: Stance::default(),
    ///     body: &body,
    ///     lash: &[],
    ///     tracks: Vec::new(),
    /// };
    /// let picture = Picture::of_one(&skeleton, figure);
    /// ```
    pub fn of_one(skeleton: &'a Skeleton, figure: Figure<'a>) -> Self {
        Self {
            skeleton,
            own: figure.id,
            has_floor: true,
            figures: vec![figure],
            characters: &[],
            skins: Vec::new(),
            time: 0.0,
            props: Vec::new(),
            ropes: Vec::new(),
            cloths: &[],
            models: None,
            scene: None,
            camera_room: None,
        }
    }

    /// Makes a picture of a client's scene.
    pub fn of_scene(scene: &'a Scene, models: &'a Models) -> Self {
        Self {
            skeleton: scene.skeleton(),
            own: scene.own_id(),
            has_floor: scene.has_floor(),
            figures: scene.characters().iter().map(Figure::of_player).collect(),
            characters: scene.characters(),
            skins: skins_of(scene).collect(),
            time: scene.server_time(),
            props: scene.props().collect(),
            ropes: scene.ropes().collect(),
            cloths: scene.cloths(),
            models: Some(models),
            scene: Some(scene),
            camera_room: None,
        }
    }

    /// Keeps the page's camera within this distance, which [`CameraWish::room`](crate::CameraWish::room) gives.
    #[must_use]
    pub fn with_camera_room(self, camera_room: Option<f64>) -> Self {
        Self {
            camera_room,
            ..self
        }
    }
}

fn skins_of(scene: &Scene) -> impl Iterator<Item = Skin<'_>> {
    let visible = scene
        .characters()
        .iter()
        .filter(|view| view.entity.look.visible);
    let characters = visible.flat_map(|view| {
        let appearance = view.entity.appearance();
        let own = appearance
            .model
            .iter()
            .map(|model| ("", &model.name, &view.model));
        let worn = appearance
            .worn
            .iter()
            .zip(&view.worn)
            .map(|(worn, pose)| (worn.slot.as_str(), &worn.model, pose));
        own.chain(worn).map(|(slot, model, pose)| Skin {
            id: view.id,
            slot,
            model,
            entity: &view.entity,
            pose,
        })
    });
    let props = scene.props().filter_map(|prop| {
        Some(Skin {
            id: prop.id,
            slot: "",
            model: prop.model(),
            entity: &prop.entity,
            pose: scene.prop_model(prop.id)?,
        })
    });
    characters.chain(props)
}

impl<'a> Figure<'a> {
    fn of_player(player: &'a PlayerView) -> Self {
        let animation = player.animation.iter().map(|animation| Track {
            kind: if animation.is_clip {
                "clip"
            } else {
                "animation"
            },
            name: &animation.name,
            time: animation.time,
            weight: None,
        });
        let layers = player.layers.iter().map(|layer| Track {
            kind: "layer",
            name: &layer.name,
            time: layer.time,
            weight: Some(layer.weight),
        });
        let pose = player.pose_time.map(|time| Track {
            kind: "pose",
            name: "",
            time,
            weight: None,
        });
        let tracks = animation.chain(layers).chain(pose).collect();
        let PlayerView {
            id,
            nickname,
            stance,
            body,
            lash,
            ..
        } = player;
        Self {
            id: *id,
            name: nickname,
            stance: *stance,
            body,
            lash,
            tracks,
        }
    }
}
