//! Generates an export's scripts. All user data goes into constants at the top, and the rest is
//! fixed text.

mod csharp;
mod javascript;
mod lua;

use serde_json::{Value as Json, json};

pub(super) use self::csharp::CSHARP;
pub(super) use self::javascript::{JAVASCRIPT, TYPESCRIPT};
pub(super) use self::lua::LUA;
use crate::literal::Syntax;

pub(super) struct Script<'a> {
    pub prop: Option<Json>,
    /// The animation, with the name that it is defined by.
    pub animation: Option<(&'a str, Json)>,
    pub mesh: Option<Json>,
    /// A project's scene, with the name of its character's base.
    pub scene: Option<(&'a str, Json)>,
    /// Whether the mesh is one of the scene's objects, which has a look of its own.
    pub finishes_mesh: bool,
    pub upper_body: bool,
    /// The camera's options, if the player is locked in place to watch the animation.
    pub camera: Option<Json>,
    /// Whether the animation comes to an end, so that it can be played again.
    pub ends: bool,
    /// The time from one start of the animation to the next, if it repeats by itself.
    pub repeat_ms: Option<u32>,
}

/// The fixed text in one language.
pub(super) struct Dialect {
    pub extension: &'static str,
    syntax: Syntax,
    heading: &'static str,
    /// What comes before a constant's name, and after its value.
    constant: [&'static str; 2],
    /// Whether it keeps the type annotations in the text.
    is_typed: bool,
    define: &'static str,
    /// The two forms of the function `play`.
    play_once: &'static str,
    play_repeatedly: &'static str,
    replay_on_request: &'static str,
    meshes: &'static str,
    mesh_motion: &'static str,
    /// The functions that make a scene's things, and the code that calls them.
    scene: &'static str,
    build_scene: &'static str,
    places: &'static str,
    take_place: &'static str,
    equip: &'static str,
    finish_mesh: &'static str,
    /// The text before and after the lines that give a player things.
    welcome: [&'static str; 2],
    give_prop: &'static str,
    play: &'static str,
    give_mesh: &'static str,
    client_heading: &'static str,
    camera: &'static str,
    replay_key: &'static str,
}

impl Dialect {
    /// Clients don't run C#.
    pub fn for_clients(&self) -> &Self {
        if self.syntax == Syntax::CSharp {
            &JAVASCRIPT
        } else {
            self
        }
    }

    /// Declares each constant that has a value. Each comes with its type in TypeScript, if it needs one.
    fn constants(&self, constants: &[(&str, &str, Option<&Json>)]) -> String {
        let [before, after] = self.constant;
        let declare = |&(name, kind, value): &(&str, &str, Option<&Json>)| {
            let is_typed = self.is_typed && !kind.is_empty();
            let annotation = if is_typed {
                format!(": {kind}")
            } else {
                String::new()
            };
            let value = self.syntax.literal(value?);
            Some(format!("{before} {name}{annotation} = {value}{after}\n"))
        };
        constants.iter().filter_map(declare).collect()
    }

    /// Keeps or drops what stands between « and » in the fixed text.
    fn code(&self, text: &str) -> String {
        let parts = text.split(['«', '»']);
        parts.step_by(if self.is_typed { 1 } else { 2 }).collect()
    }
}

impl Script<'_> {
    pub fn server(&self, dialect: &Dialect) -> String {
        let plays = self.animation.is_some();
        let options = if self.upper_body {
            json!({ "upperBody": true })
        } else {
            json!({ "lockMovement": true })
        };
        let name = self.animation.as_ref().map(|(name, _)| json!(name));
        let (repeat_ms, replay_event) = (self.repeat_ms.map(Json::from), self.replay_event());
        let (base, scene) = self
            .scene
            .as_ref()
            .map(|(base, scene)| (json!(base), scene))
            .unzip();
        let has_things = scene.is_some_and(|scene| {
            scene.get("target").is_some()
                || scene["objects"].get(0).or(scene["ropes"].get(0)).is_some()
        });
        let constants = dialect.constants(&[
            ("PROP", "Whipcord.PhysicalProp", self.prop.as_ref()),
            ("SCENE", "Scene", scene),
            ("BASE", "", base.as_ref()),
            ("MESH", "Mesh", self.mesh.as_ref()),
            ("NAME", "", name.as_ref()),
            ("OPTIONS", "", plays.then_some(&options)),
            ("REPEAT_MS", "", repeat_ms.as_ref()),
            ("REPLAY_EVENT", "", replay_event.as_ref()),
            (
                "ANIMATION",
                "Whipcord.Animation",
                self.animation.as_ref().map(|(_, animation)| animation),
            ),
        ]);
        let parts = [
            (plays, dialect.define),
            (plays && repeat_ms.is_none(), dialect.play_once),
            (repeat_ms.is_some(), dialect.play_repeatedly),
            (replay_event.is_some(), dialect.replay_on_request),
            (self.mesh.is_some(), dialect.meshes),
            (
                self.mesh
                    .as_ref()
                    .is_some_and(|mesh| mesh["keys"].get(1).is_some()),
                dialect.mesh_motion,
            ),
            (scene.is_some(), dialect.scene),
            (scene.is_some(), dialect.build_scene),
            (has_things && plays, dialect.places),
            (true, dialect.welcome[0]),
            (has_things && plays, dialect.take_place),
            (scene.is_some(), dialect.equip),
            (self.prop.is_some(), dialect.give_prop),
            (plays, dialect.play),
            (self.mesh.is_some(), dialect.give_mesh),
            (self.finishes_mesh, dialect.finish_mesh),
            (true, dialect.welcome[1]),
        ];
        let code: String = parts
            .into_iter()
            .filter(|(is_needed, _)| *is_needed)
            .map(|(_, text)| text)
            .collect();
        let body = constants + &dialect.code(&code);
        dialect.heading.to_owned()
            + &if dialect.syntax == Syntax::CSharp {
                csharp::in_class(&body)
            } else {
                body
            }
    }

    /// Returns a client script with a third-person camera, if the player is locked in place to
    /// watch the animation.
    pub fn client(&self, dialect: &Dialect) -> Option<String> {
        let replay_event = self.replay_event();
        let constants = dialect.constants(&[
            ("BEHIND", "", Some(self.camera.as_ref()?)),
            ("REPLAY_EVENT", "", replay_event.as_ref()),
        ]);
        let replay_key = replay_event.map_or("", |_| dialect.replay_key);
        Some(
            [
                dialect.client_heading,
                &constants,
                dialect.camera,
                replay_key,
            ]
            .concat(),
        )
    }

    /// The event by which the client script asks for the animation again.
    fn replay_event(&self) -> Option<Json> {
        let (name, _) = self.animation.as_ref()?;
        (self.ends && self.camera.is_some()).then(|| format!("{name}:replay").into())
    }
}

/// Returns the script that builds a scene for the editor. `clip` is one to play, or `null`.
pub(crate) fn stage_script(scene: &Json, clip: &Json) -> String {
    let constants = JAVASCRIPT.constants(&[
        ("SCENE", "", Some(scene)),
        ("BASE", "", Some(&"stage".into())),
        ("CLIP", "", Some(clip)),
    ]);
    constants + &JAVASCRIPT.code(JAVASCRIPT.scene) + javascript::STAGE
}
