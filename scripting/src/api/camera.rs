//! `Camera`, and finding places on the screen.

use glam::DVec3;
use whipcord_entities::presentation::{CameraKey, CameraPath, CueKind};
use whipcord_entities::ranges::{self, Range};
use whipcord_entities::text::quote;
use whipcord_scripting_boundary::{Audience, CameraPose, ThirdPerson};
use whipcord_scripting_values::read::{self, Reader};
use whipcord_scripting_values::{Result, Value};

use super::input::change_controls;
use super::items::give_cue;
use super::params::{Position, VECTOR3};
use super::table::{Call, Nullable, Options, Output, Param, Type, api};

/// What is assumed of a game that doesn't report its camera.
const USUAL_VIEW: ThirdPerson = ThirdPerson {
    distance: 5.0,
    height: 1.25,
};
const EYE_HEIGHT: f64 = 1.65;

pub(super) struct Camera;

/// The game's camera. Each setting holds until the resource that made it stops.
#[api(namespace = "kcds.ui.Camera")]
impl Camera {
    /// Shows the player from behind. `null` gives the camera back to the game.
    fn set_third_person(call: &Call, options: Nullable<CameraSettings>) {
        let Some(CameraSettings { options, ignored }) = options.0 else {
            return call.host.client.set_camera(call.run.id, None);
        };
        for name in ignored {
            let (subject, label) = (format!("camera {name}"), call.label);
            let text = || format!("{label}: {name} is ignored; only distance and height apply");
            call.host.logger.warn_once_about(call.run, &subject, text);
        }
        let camera = ThirdPerson {
            distance: options.distance.0,
            height: options.height.0,
        };
        call.host.client.set_camera(call.run.id, Some(camera));
    }

    /// Whether a script has set the camera.
    fn is_third_person(call: &Call) -> bool {
        call.host.client.camera().is_some()
    }

    /// Puts the camera at the player's eyes.
    fn set_first_person(call: &Call, on: bool) -> Result<()> {
        change_controls(call, |controls| controls.first_person = on)
    }

    /// While aiming, the mouse is captured and the body turns with the camera.
    fn set_aiming(call: &Call, on: bool) -> Result<()> {
        change_controls(call, |controls| controls.aiming = on)
    }

    /// Where the camera was in the last frame, its axes, and its vertical field of view in degrees.
    fn get_pose(call: &Call) -> Pose {
        let pose = pose(call);
        let vectors = [
            ("position", pose.position),
            ("forward", pose.forward),
            ("right", right(&pose)),
            ("up", pose.up),
        ];
        let fields = vectors.map(|(name, vector)| (name, vector.into_value()));
        Pose(Value::object(
            fields.into_iter().chain([("fov", pose.fov.into())]),
        ))
    }

    /// The ray through a point of the screen, ready for `World.raycast(ray.from, ray.to)`.
    fn ray_from_screen(call: &Call, point: Option<ScreenRayOptions>) -> ScreenRay {
        let (pose, ScreenRayOptions { x, y, range }) = (pose(call), point.unwrap_or_default());
        let across = right(&pose) * x.0 * pose.aspect + pose.up * y.0;
        let direction = (pose.forward + across * half_height(&pose)).normalize_or_zero();
        let vectors = [
            ("from", pose.position),
            ("to", pose.position + direction * range.0),
            ("origin", pose.position),
            ("direction", direction),
        ];
        ScreenRay(Value::object(
            vectors.map(|(name, vector)| (name, vector.into_value())),
        ))
    }

    /// Shakes the camera, less and less.
    fn shake(call: &Call, options: Option<ShakeOptions>) -> bool {
        let ShakeOptions { angle, duration } = options.unwrap_or_default();
        give_cue(
            call,
            CueKind::Shake(angle.0, duration.0),
            &Audience::default(),
            None,
        )
    }

    /// Flies the camera smoothly through the points, and then gives it back. `null` gives it back at once.
    fn play_path(call: &Call, points: Nullable<PathPoints>) -> Result<()> {
        let path = points.0.map(|points| CameraPath {
            start: call.host.now(),
            keys: points.0,
        });
        change_controls(call, |controls| controls.path = path)
    }
}

pub(super) struct HudCalls;

#[api]
impl HudCalls {
    /// Where a point of the world is on the screen: from −1 to 1, rightward and upward. It is `null`
    /// for a point behind the camera.
    fn world_to_screen(call: &Call, point: Position) -> Option<ScreenPoint> {
        let pose = pose(call);
        let offset = point.0 - pose.position;
        let half =
            Some(offset.dot(pose.forward)).filter(|depth| *depth > 0.0)? * half_height(&pose);
        let (x, y) = (
            offset.dot(right(&pose)) / (half * pose.aspect),
            offset.dot(pose.up) / half,
        );
        Some(ScreenPoint(Value::object([
            ("x", x.into()),
            ("y", y.into()),
        ])))
    }
}

/// The game's camera or, if it has not reported one, a level one behind the player.
fn pose(call: &Call) -> CameraPose {
    call.host.input.camera.get().unwrap_or_else(|| {
        let mut view = call.host.client.camera().unwrap_or(USUAL_VIEW);
        if super::input::own_controls(call).first_person {
            view = ThirdPerson {
                distance: 0.0,
                height: EYE_HEIGHT,
            };
        }
        let own = call
            .world()
            .characters
            .find_last(call.host.client.own_id())
            .map(|own| own.placement().movement)
            .unwrap_or_default();
        let forward = own.stance().frame().rotation * DVec3::Y;
        CameraPose {
            position: own.position + DVec3::Z * view.height - forward * view.distance,
            forward,
            up: DVec3::Z,
            fov: 45.0,
            aspect: 16.0 / 9.0,
        }
    })
}

fn right(pose: &CameraPose) -> DVec3 {
    pose.forward.cross(pose.up)
}

/// Of the screen, one metre before the camera.
fn half_height(pose: &CameraPose) -> f64 {
    (pose.fov.to_radians() / 2.0).tan()
}

#[derive(Output)]
#[output(ty = Type::object([("position", VECTOR3), ("forward", VECTOR3), ("right", VECTOR3), ("up", VECTOR3), ("fov", Type::Number)]))]
struct Pose(Value);

#[derive(Output)]
#[output(ty = Type::object([("from", VECTOR3), ("to", VECTOR3), ("origin", VECTOR3), ("direction", VECTOR3)]))]
struct ScreenRay(Value);

#[derive(Output)]
#[output(ty = Type::object([("x", Type::Number), ("y", Type::Number)]))]
struct ScreenPoint(Value);

/// A point of the screen, whose middle is 0, 0.
#[derive(Options)]
pub(super) struct ScreenRayOptions {
    /// Rightward.
    #[field(default = 0.0)]
    x: Across,
    /// Upward.
    #[field(default = 0.0)]
    y: Across,
    /// The ray's length in metres.
    #[field(default = 100.0)]
    range: RayLength,
}

#[derive(Param)]
#[param(number = Range::new(-1.0, 1.0))]
struct Across(f64);

#[derive(Param)]
#[param(number = Range::new(0.0, 10_000.0))]
struct RayLength(f64);

/// How the camera shakes.
#[derive(Options)]
pub(super) struct ShakeOptions {
    /// In degrees, at its start.
    #[field(default = 1.0)]
    angle: ShakeAngle,
    /// In seconds.
    #[field(default = 0.3)]
    duration: ShakeSeconds,
}

#[derive(Param)]
#[param(number = ranges::SHAKE_ANGLE)]
struct ShakeAngle(f64);

#[derive(Param)]
#[param(number = ranges::SHAKE_SECONDS)]
struct ShakeSeconds(f64);

#[derive(Param)]
#[param(read = path_points, ty = Type::list(Type::object([("ms", Type::Number), ("position", VECTOR3), ("lookAt", VECTOR3)]), ranges::CAMERA_KEYS))]
struct PathPoints(Vec<CameraKey>);

/// Each `ms` counts from the path's start.
fn path_points(reader: &Reader) -> Result<Vec<CameraKey>> {
    let mut last = -1.0;
    reader.list(ranges::CAMERA_KEYS, "points", |point| {
        let fields = point.object(["ms", "position", "lookAt"])?;
        let ms = fields.field("ms").number(ranges::SHOWN_MS)?;
        if std::mem::replace(&mut last, ms) >= ms {
            return Err(fields
                .field("ms")
                .out_of_range("later than the point before"));
        }
        let place = |name| read::position(&fields.field(name)).map(Into::into);
        Ok(CameraKey {
            seconds: ms / 1000.0,
            position: place("position")?,
            look_at: place("lookAt")?,
        })
    })
}

/// Where the camera is. Any other field is ignored, with a warning.
#[derive(Options)]
pub(super) struct CameraOptions {
    /// Metres behind the player.
    #[field(default = 3.0)]
    distance: Distance,
    /// Metres above their feet.
    #[field(default = 1.5)]
    height: Height,
}

#[derive(Param)]
#[param(number = ranges::CAMERA_DISTANCE)]
struct Distance(f64);

#[derive(Param)]
#[param(number = ranges::CAMERA_HEIGHT)]
struct Height(f64);

/// KCDS's camera has more settings than ours, so unknown fields are no error here.
struct CameraSettings {
    options: CameraOptions,
    /// The quoted names of the unknown fields.
    ignored: Vec<String>,
}

impl Param<'_> for CameraSettings {
    fn ty() -> Type {
        CameraOptions::ty()
    }

    fn read(call: &Call, reader: &Reader) -> Result<Self> {
        let reader = reader.as_options();
        let fields = reader.any_object()?;
        let names = fields.entries().map(|(name, _)| name);
        let ignored = names.filter(|name| !CameraOptions::NAMES.contains(name));
        Ok(Self {
            options: CameraOptions::from_fields(call, &fields)?,
            ignored: ignored.map(quote).collect(),
        })
    }
}
