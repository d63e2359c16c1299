//! The fields and variants that version 1 has, in order. **Never change these lists.**

use glam::{DQuat, DVec2, DVec3};
use serde::{Deserialize, Serialize};
use whipcord_entities as entities;
use whipcord_motion as motion;

use super::Layout;

/// Declares a copy of each struct with exactly these fields, and the conversions to and from it.
macro_rules! structs {
    ($($home:tt::$name:ident { $($field:ident: $type:ty),* $(,)? })*) => {$(
        #[derive(Serialize, Deserialize)]
        pub struct $name {
            $($field: <$type as Layout>::V1,)*
        }

        impl Layout for $home::$name {
            type V1 = $name;
            fn to_v1(&self) -> $name {
                $name { $($field: self.$field.to_v1(),)* }
            }
            fn from_v1(copy: $name) -> Self {
                Self { $($field: Layout::from_v1(copy.$field),)* }
            }
        }
    )*};
}

/// The same for enums. A variant may hold one value.
macro_rules! enums {
    ($($home:tt::$name:ident { $($variant:ident $(($value:ident: $type:ty))?),* $(,)? })*) => {$(
        #[derive(Serialize, Deserialize)]
        pub enum $name {
            $($variant $((<$type as Layout>::V1))?,)*
        }

        impl Layout for $home::$name {
            type V1 = $name;
            fn to_v1(&self) -> $name {
                match self {
                    $(Self::$variant $(($value))? => $name::$variant $(($value.to_v1()))?,)*
                }
            }
            fn from_v1(copy: $name) -> Self {
                match copy {
                    $($name::$variant $(($value))? => Self::$variant $((Layout::from_v1($value)))?,)*
                }
            }
        }
    )*};
}

// The session.
structs! {
    crate::Hello { nickname: String, join_token: Option<String>, password: Option<String> }
    crate::Welcome {
        id: u64, server_name: Option<String>, send_rate: u32,
        skeleton: Option<motion::SkeletonSpec>,
    }
    crate::ChatLine { author: String, text: String, color: Option<String> }
    crate::FileEntry { path: String, size: u64, hash: [u8; 32] }
    crate::ResourceListing {
        name: String, run: u64, files: Vec<crate::FileEntry>, client: Option<crate::ClientSide>,
    }
    crate::ClientSide {
        is_lua: bool, scripts: Vec<String>, exports: Vec<String>, on_error: crate::OnError,
    }
}
enums! {
    crate::OnError { Stop, Restart, Continue }
}

// Places.
structs! {
    entities::Movement { time: f64, position: DVec3, heading: f64, velocity: DVec3, stride: f64 }
    entities::LookLimits { yaw: f64, up: f64, down: f64 }
    entities::Placement {
        epoch: u32, tag: u32, movement: entities::Movement, dimension: u32, lock: entities::Lock,
    }
    entities::Attachment { holder: u64, joint: u16 }
    motion::Leg { seconds: f64, position: DVec3, rotation: DQuat, arc: f64 }
    motion::Glide {
        start: f64, position: DVec3, rotation: DQuat, smooth: bool, legs: Vec<motion::Leg>,
    }
}
enums! {
    entities::Lock { Free, Place, PlaceAndHeading(limits: Option<entities::LookLimits>) }
    entities::PropPhysics { Static, Rigid, None }
}

// What a body holds and plays.
structs! {
    motion::AnimationState {
        held: Option<motion::PhysicalProp>, actions: Vec<motion::Action>,
        layers: Vec<motion::Layer>, pose: Option<motion::Playing>, aims: motion::Aims,
    }
    motion::PhysicalProp {
        kind: motion::PropKind, segments: u8, length: f64, hand: motion::Hand, grip: motion::Grip,
        physics: motion::Physics,
    }
    motion::Grip { pitch: f64, twist: f64 }
    motion::Physics {
        gravity: f64, damping: f64, mass: f64, air: f64, bend: f64, stiffness: f64,
        collide: motion::Collide, shape: f64, curl: f64, sway: f64, friction: f64, thickness: f64,
        wind: f64,
    }
    motion::Playhead { start: f64, offset: f64, speed: f64 }
    motion::Playing {
        take: u32, definition: Option<motion::DefinitionId>, head: motion::Playhead, looped: bool,
        blend_at: DVec2,
    }
    motion::Action {
        playing: motion::Playing, upper_body: bool, began: f64, fade_in: f64, ends: Option<f64>,
        fade_out: f64, clip: Option<String>, tags: Option<String>, gravity: Option<bool>,
    }
    motion::Fade { from: f64, to: f64, start: f64, duration: f64, easing: motion::Easing }
    motion::Layer {
        id: u64, playing: motion::Playing, priority: u8, weight: motion::Fade, additive: bool,
        mask: Option<motion::JointMask>, stopped: Option<f64>,
    }
    motion::Aims {
        look: Option<motion::Target>, aim: Option<motion::Target>,
        reach: [Option<motion::Target>; 2],
    }
}
enums! {
    motion::PropKind { Rope, Whip, Chain }
    motion::Hand { Right, Left }
    motion::Collide { Nothing, FloorAndBodies, Floor }
    motion::Easing { Linear, EaseIn, EaseOut, EaseInOut, Step }
    motion::Target { Point(point: DVec3), Player(id: u64), Prop(id: u64) }
}

// Animations.
structs! {
    motion::Definition { name: String, members: Vec<(motion::Animation, DVec2)> }
    motion::Animation {
        keys: Vec<motion::Key>, blend: motion::Blend, looped: bool,
        events: Vec<motion::TimedEvent>, lash_track: Option<motion::LashTrack>,
    }
    motion::Key {
        time: f64, pose: Vec<(String, [f64; 3])>, lift: Option<f64>,
        prop: Vec<(motion::PropSetting, f64)>, lash: Vec<[f64; 3]>, mesh: Option<motion::MeshKey>,
    }
    motion::MeshKey { at: [f64; 3], turn: [f64; 3] }
    motion::TimedEvent {
        time: f64, kind: motion::EventKind, name: String, joint: Option<String>, scale: Option<f64>,
    }
    motion::LashTrack {
        rate: f64, length: f64, frames: Vec<Vec<f64>>, space: Option<motion::TrackSpace>,
    }
}
enums! {
    motion::Blend { Spline, Smooth, Linear }
    motion::EventKind { Effect, Sound }
    motion::TrackSpace { Handle, Body }
    motion::PropSetting {
        Hand, Pitch, Twist, Gravity, Damping, Mass, Air, Bend, Stiffness, Collide, Shape, Curl,
        Sway, Friction, Thickness, Wind,
    }
}

// Skeletons.
structs! {
    motion::SkeletonSpec {
        joints: Vec<motion::JointSpec>, capsules: Vec<motion::CapsuleSpec>,
        gait: Option<motion::GaitSpec>,
    }
    motion::JointSpec {
        name: String, parent: Option<String>, offset: [f64; 3], rotation: Option<[f64; 4]>,
    }
    motion::CapsuleSpec { from: String, to: String, radius: f64 }
    motion::GaitSpec {
        idle: Option<motion::Animation>, walk: Option<motion::Animation>,
        run: Option<motion::Animation>,
    }
}
