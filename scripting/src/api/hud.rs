//! `Hud`, and what is shown above characters.

use whipcord_entities::presentation::CueKind;
use whipcord_entities::ranges;
use whipcord_entities::text::is_control;
use whipcord_scripting_values::Result;

use super::color::HexColor;
use super::items::{audience_of, give_cue};
use super::looks::dress;
use super::params::{Line, Name, PlayerId, PlayerIds};
use super::table::{Call, Nullable, Param, api};
use super::widgets::{Caption, Widget};
use crate::world::Aspect;

const USUAL_MS: f64 = 3000.0;

pub(super) struct ServerHud;

/// What is drawn over the world. Every text is plain, and all of it goes when its resource stops.
#[api(namespace = "kcds.ui.Hud")]
impl ServerHud {
    /// Shows a widget to a player or, with `null`, to everyone, late joiners too. Setting an id again
    /// changes the widget in place, and a `null` widget removes it. A player's own takes the place of
    /// everyone's, until that is set again.
    fn set(
        call: &Call,
        player: Nullable<PlayerId>,
        id: Name,
        widget: Nullable<Widget>,
    ) -> Result<bool> {
        let widget = widget
            .0
            .map(|widget| widget.named(call, id.0))
            .transpose()?;
        call.world_mut()
            .set_widget(call.run.id, player.0.map(|player| player.0), id.0, widget)
    }

    /// Shows a large text for a while, to these players or else to everyone. The default is 3000 ms.
    fn show_banner(
        call: &Call,
        text: Caption,
        ms: Option<ShownMs>,
        players: Option<PlayerIds>,
    ) -> bool {
        give_cue(
            call,
            CueKind::Banner(text.0, seconds(ms)),
            &audience_of(players),
            None,
        )
    }
}

pub(super) struct ClientHud;

/// What is drawn over the world. Every text is plain, and all of it goes when its resource stops.
#[api(namespace = "kcds.ui.Hud")]
impl ClientHud {
    /// Shows a widget. Setting an id again changes it in place, and `null` removes it.
    fn set(call: &Call, id: Name, widget: Nullable<Widget>) -> Result<bool> {
        ServerHud::set(call, Nullable(None), id, widget)
    }

    /// Shows a large text for a while. The default is 3000 ms.
    fn show_banner(call: &Call, text: Caption, ms: Option<ShownMs>) -> bool {
        ServerHud::show_banner(call, text, ms, None)
    }

    /// Shows plain text of up to 1024 bytes for a moment.
    fn show_notification(call: &Call, text: Line) {
        call.host.client.notify(&text.0.replace(is_control, " "));
    }
}

/// Each setting lasts until the resource that made it stops.
pub(super) struct CharacterCalls;

#[api]
impl CharacterCalls {
    /// Shows plain text above them in place of their name. `null` brings the name back.
    #[method]
    fn set_nameplate_text(call: &Call, text: Nullable<Caption>) -> bool {
        dress(call, Aspect::NameplateText, |own| {
            own.nameplate.text = text.0.map(|text| text.0)
        })
    }

    /// Colours their nameplate. `null` brings the usual colour back.
    #[method]
    fn set_nameplate_color(call: &Call, color: Nullable<HexColor>) -> bool {
        dress(call, Aspect::NameplateColor, |own| {
            own.nameplate.color = color.0.and_then(|color| color.number())
        })
    }

    /// Shows or hides their nameplate.
    #[method]
    fn set_nameplate_visible(call: &Call, visible: bool) -> bool {
        dress(call, Aspect::NameplateVisible, |own| {
            own.nameplate.is_hidden = !visible
        })
    }

    /// Shows or hides the health on their nameplate. At first, and with `null`, it shows once they are hurt.
    #[method]
    fn set_nameplate_health_visible(call: &Call, visible: Nullable<bool>) -> bool {
        dress(call, Aspect::NameplateHealth, |own| {
            own.nameplate.shows_health = visible.0
        })
    }

    /// Shows plain text above them for a while, even without a nameplate. The default is 3000 ms.
    #[method]
    fn show_overhead_text(call: &Call, text: Caption, ms: Option<ShownMs>) -> bool {
        let until = call.host.now() + seconds(ms);
        dress(call, Aspect::Speech, |own| {
            own.speech = (!text.0.is_empty()).then_some((text.0, until))
        })
    }
}

fn seconds(ms: Option<ShownMs>) -> f64 {
    ms.map_or(USUAL_MS, |ms| ms.0) / 1000.0
}

#[derive(Param)]
#[param(number = ranges::SHOWN_MS)]
struct ShownMs(f64);
