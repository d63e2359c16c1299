//! The options of the HUD, sound, effects, input and commands.

use crate::api::table::{Options, Shape};
use crate::api::{
    audio, camera, commands, input, interactions, particles, scenery, web_views, widgets,
};

pub(super) fn shapes() -> Vec<Shape> {
    vec![
        widgets::Widget::shape(),
        interactions::InteractionOptions::shape(),
        audio::SoundOptions::shape(),
        particles::EffectOptions::shape(),
        scenery::LightOptions::shape(),
        scenery::MarkerOptions::shape(),
        commands::CommandOptions::shape(),
        camera::CameraOptions::shape(),
        camera::ScreenRayOptions::shape(),
        camera::ShakeOptions::shape(),
        input::KeyOptions::shape(),
        web_views::WebOptions::shape(),
    ]
}
