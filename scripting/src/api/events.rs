//! Events: the host's, between resources, and to and from clients.

use whipcord_entities::text::quote;
use whipcord_entities::{Id, ranges};
use whipcord_scripting_boundary::Change;
use whipcord_scripting_values::{Result, ScriptError, Value};

use super::params::{JsonPayload, Name, PLAYER, Passable, Unchanged, Unsubscribe};
use super::raised;
use super::table::{Call, Param, PromiseOf, Rest, Type, api};
use crate::host::{Channel, Function, Promise, not_available};
use crate::run_id::RunId;

pub(super) struct Events;

/// Handlers run in the order they were added. One that throws is logged, and the others still run.
#[api(namespace = "kcds.core.Events")]
impl Events {
    /// Listens for one of the server's events or another resource's. It returns a function that
    /// stops listening.
    fn on(call: &Call, name: Name, handler: Function) -> Unsubscribe {
        listen(call, shared(&name), handler, false)
    }

    /// Like `on`, but the handler is called only for the next event.
    fn once(call: &Call, name: Name, handler: Function) -> Unsubscribe {
        listen(call, shared(&name), handler, true)
    }

    /// Removes a handler that this resource added with `on`, `once` or `listen`.
    fn off(call: &Call, name: Result<Name>, handler: Function) -> Result<bool> {
        let name = name?;
        let remove = |channel| call.host.listeners.remove(call.run.id, &channel, &handler);
        Ok(remove(shared(&name)) || remove(local(call, &name)))
    }

    /// How many `on` and `once` handlers all resources have for the event.
    fn listener_count(call: &Call, name: Name) -> usize {
        call.host.listeners.count(&shared(&name))
    }

    /// Runs every resource's handlers now, each with a copy of the values. It resolves when they
    /// have finished.
    fn emit(call: &Call, name: Name, values: Rest<Passable>) -> PromiseOf<()> {
        emit(call, &shared(&name), values.all, None)
    }

    /// Like `emit`, but it runs only one resource's handlers.
    fn to_resource(
        call: &Call,
        resource: &str,
        name: Name,
        values: Rest<Passable>,
    ) -> Result<PromiseOf<()>> {
        let run = call.host.running.get(resource);
        let run = run.ok_or_else(|| not_available(resource))?;
        Ok(emit(call, &shared(&name), values.all, Some(run.id)))
    }

    /// Listens for an event that this resource itself raises with `fire`.
    fn listen(call: &Call, name: Name, handler: Function) -> Unsubscribe {
        listen(call, local(call, &name), handler, false)
    }

    /// Runs this resource's `listen` handlers. The values are not copied.
    fn fire(call: &Call, name: Name, values: Rest<Unchanged>) -> PromiseOf<()> {
        emit(call, &local(call, &name), values.all, None)
    }

    /// Listens for an event from clients. Their events reach no other kind of handler.
    fn from_client(call: &Call, name: Name, handler: ClientHandler) -> Unsubscribe {
        listen(call, Channel::Client(name.0.to_owned()), handler.0, false)
    }

    /// Like `fromClient`, but the handler is called only for the next event.
    fn once_from_client(call: &Call, name: Name, handler: ClientHandler) -> Unsubscribe {
        listen(call, Channel::Client(name.0.to_owned()), handler.0, true)
    }

    /// Removes a handler that this resource added with `fromClient` or `onceFromClient`.
    fn off_from_client(call: &Call, name: Name, handler: Function) -> bool {
        let channel = Channel::Client(name.0.to_owned());
        call.host.listeners.remove(call.run.id, &channel, &handler)
    }

    /// Sends JSON data of up to 32 KiB to every client.
    fn broadcast(call: &Call, name: Name, payload: JsonPayload) -> Result<bool> {
        send(call, None, name, payload)
    }
}

pub(super) struct PlayerCalls;

#[api]
impl PlayerCalls {
    /// Sends JSON data of up to 32 KiB to their client.
    #[method]
    fn emit(call: &Call, name: Name, payload: JsonPayload) -> Result<bool> {
        send(call, Some(call.id()), name, payload)
    }
}

#[derive(Param)]
#[param(read = Function::read, ty = client_handler_type())]
struct ClientHandler(Function);

fn client_handler_type() -> Type {
    Type::function([("player", PLAYER), ("payload", Type::Any)], Type::Void)
}

fn shared(name: &Name) -> Channel {
    Channel::shared(name.0.to_owned())
}

fn local(call: &Call, name: &Name) -> Channel {
    Channel::Local(call.run.id, name.0.to_owned())
}

fn listen(call: &Call, channel: Channel, handler: Function, once: bool) -> Unsubscribe {
    if let Channel::Shared(name) = &channel
        && let Some(meant) = raised::misspelt(call.host.mode.side, name)
    {
        // Scripts may raise any name of their own, so this is no error.
        call.advise(&format!("event {name}"), || {
            let name = quote(name);
            format!("Whipcord raises no event {name} (did you mean {meant}?)")
        });
    }
    let remove = call.host.listeners.add(call.run, channel, handler, once);
    Unsubscribe(remove.into())
}

/// Runs the handlers now. The promise resolves when all have finished, whether or not they threw.
fn emit(call: &Call, channel: &Channel, arguments: &[Value], only: Option<RunId>) -> PromiseOf<()> {
    let finished = Promise::new(call.host, None);
    let waiting = call.host.dispatch(channel, arguments, only).promises;
    let settled = finished.clone();
    Promise::all(call.host, waiting).then(call.host, move |host, _| {
        settled.settle(host, Ok(Value::Undefined))
    });
    PromiseOf::new(Value::Host(finished))
}

/// Sends an event over the network: to one client, to all, or from a client to the server.
pub(super) fn send(
    call: &Call,
    player: Option<Id>,
    name: Name,
    payload: JsonPayload,
) -> Result<bool> {
    let event = Change::Event(player, name.0.to_owned(), within_limit(payload)?);
    Ok(call.world_mut().send(call.run.id, player, event))
}

pub(super) fn within_limit(payload: JsonPayload) -> Result<String> {
    let (most, bytes) = (ranges::PAYLOAD_BYTES, payload.0.len());
    if bytes > most {
        return Err(ScriptError::range_error(format!(
            "Event payload too long: at most {most} bytes of JSON, got {bytes}"
        )));
    }
    Ok(payload.0)
}
