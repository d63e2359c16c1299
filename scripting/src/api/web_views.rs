//! `Web`: a resource's own HTML.

use whipcord_entities::presentation::{CueKind, Item, WebView};
use whipcord_entities::text::{model_key, quote, suggestion};
use whipcord_entities::{Id, Place, ranges};
use whipcord_scripting_boundary::Audience;
use whipcord_scripting_values::{Result, ScriptError};

use super::items::give_cue;
use super::params::{AnyId, JsonPayload, Name, Unsubscribe};
use super::table::{Call, Options, Param, Type, api};
use crate::host::{Channel, Function};

const SCHEME: &str = "kcds://resources/";

pub(super) struct Web;

/// A resource's own HTML, in a frame that can reach nothing else. Each call that takes an id returns
/// `false` unless it is one of this resource's open views.
#[api(namespace = "kcds.ui.Web")]
impl Web {
    /// Shows `kcds://resources/RESOURCE/ui/index.html`, or just `ui/index.html`, and returns the view's id.
    /// The manifest's `files` must include the page's folder.
    fn open(call: &Call, url: &str, options: Option<WebOptions>) -> Result<u64> {
        let WebOptions {
            x,
            y,
            width,
            height,
            focus,
        } = options.unwrap_or_default();
        let view = WebView {
            resource: call.run.name().into(),
            path: page(call, url)?,
            corner: [x, y].map(|edge| edge.map(|edge| edge.0)),
            size: [width, height].map(|size| size.map(|size| size.0)),
            visible: true,
            focused: focus.unwrap_or(false),
        };
        call.world_mut()
            .add_item(call.run.id, Item::WebView(view), Place::Nowhere, None)
    }

    /// Removes a view, with its handlers.
    fn close(call: &Call, id: AnyId) -> bool {
        is_own(call, id.0) && call.world_mut().destroy(id.0)
    }

    /// Shows a view that was hidden.
    fn show(call: &Call, id: AnyId) -> bool {
        change(call, id, |view| view.visible = true)
    }

    /// Hides a view, which keeps running.
    fn hide(call: &Call, id: AnyId) -> bool {
        change(call, id, |view| view.visible = false)
    }

    /// Gives a view the mouse and the keyboard or, with `false`, gives them back to the game.
    fn focus(call: &Call, id: AnyId, on: Option<bool>) -> bool {
        change(call, id, |view| view.focused = on.unwrap_or(true))
    }

    /// Puts a view's top left corner there, in CSS pixels.
    #[name = "move"]
    fn move_to(call: &Call, id: AnyId, x: Edge, y: Edge) -> bool {
        change(call, id, |view| view.corner = [Some(x.0), Some(y.0)])
    }

    /// Sets a view's size, in CSS pixels.
    fn resize(call: &Call, id: AnyId, width: Size, height: Size) -> bool {
        change(call, id, |view| view.size = [Some(width.0), Some(height.0)])
    }

    /// Listens for the view's `window.sendToGame(name, jsonText)`. The handler gets the parsed data.
    /// It returns a function that stops listening.
    fn on(call: &Call, id: AnyId, name: Name, handler: WebHandler) -> Unsubscribe {
        if !is_own(call, id.0) {
            return Unsubscribe(false.into());
        }
        Unsubscribe(
            call.host
                .listeners
                .add(
                    call.run,
                    Channel::Item(id.0, name.0.into()),
                    handler.0,
                    false,
                )
                .into(),
        )
    }

    /// Raises an event on the view's `window`, with up to 32 KiB of JSON data as its `detail`. It waits
    /// until the page has loaded.
    fn emit(call: &Call, id: AnyId, name: Name, payload: JsonPayload) -> Result<bool> {
        let json = super::events::within_limit(payload)?;
        Ok(is_own(call, id.0)
            && give_cue(
                call,
                CueKind::WebEvent(id.0, name.0.into(), json),
                &Audience::default(),
                None,
            ))
    }
}

/// The path of the file that an address stands for.
fn page(call: &Call, url: &str) -> Result<String> {
    let (own, media) = (call.run.name(), call.host.media());
    let path = match url.strip_prefix(SCHEME) {
        Some(rest) => rest
            .strip_prefix(own)
            .and_then(|path| path.strip_prefix('/')),
        None => Some(url).filter(|url| !url.contains(':')),
    };
    let not_own = || {
        ScriptError::range_error(format!(
            "url must start with {SCHEME}{own}/, got {}",
            quote(url)
        ))
    };
    let path = path.ok_or_else(not_own)?;
    let found = media
        .paths_of(own)
        .find(|known| model_key(known) == model_key(path));
    found.map(String::from).ok_or_else(|| {
        let hint = suggestion(path, media.paths_of(own));
        ScriptError::range_error(format!(
            "clients don't get the file {}{hint}; list its folder in the manifest's \"files\"",
            quote(path)
        ))
    })
}

fn is_own(call: &Call, id: Id) -> bool {
    let world = call.world();
    world.owner_of(id) == Some(call.run.id)
        && world
            .items
            .table
            .get(id)
            .is_some_and(|found| matches!(found.item(), Item::WebView(_)))
}

fn change(call: &Call, AnyId(id): AnyId, change: impl FnOnce(&mut WebView)) -> bool {
    is_own(call, id)
        && call.world_mut().change_item(id, |item| {
            if let Item::WebView(view) = item {
                change(view);
            }
        })
}

/// A new view. Its numbers are CSS pixels.
#[derive(Options)]
pub(super) struct WebOptions {
    /// Its left edge. Without one, it is centred.
    x: Option<Edge>,
    /// Its top edge. Without one, it is centred.
    y: Option<Edge>,
    /// Without one, it is as wide as the screen.
    width: Option<Size>,
    /// Without one, it is as high as the screen.
    height: Option<Size>,
    /// Whether it takes the mouse and the keyboard. Otherwise they pass through it.
    focus: Option<bool>,
}

#[derive(Param)]
#[param(read = Function::read, ty = Type::function([("payload", Type::Any)], Type::Void))]
struct WebHandler(Function);

#[derive(Param)]
#[param(number = ranges::VIEW_CORNER)]
struct Edge(f64);

#[derive(Param)]
#[param(number = ranges::VIEW_SIZE)]
struct Size(f64);
