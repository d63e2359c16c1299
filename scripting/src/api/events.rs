//! Events: the host's, between resources, and to and from clients.

use whipcord_protocol::{Id, Result, ScriptError, Value, quote, ranges};

use super::{Call, Group};
use crate::host::{Channel, Function, Promise, not_available};
use crate::run_id::RunId;
use whipcord_scripting_boundary::Change;

impl<'a> Call<'a> {
    pub(super) fn name(&self, index: usize) -> Result<&'a str> {
        self.arg(index).label(ranges::NAME_BYTES)
    }

    fn shared(&self, index: usize) -> Result<Channel> {
        Ok(Channel::shared(self.name(index)?.to_owned()))
    }

    fn local(&self) -> Result<Channel> {
        Ok(Channel::Local(self.run.id, self.name(0)?.to_owned()))
    }

    fn client(&self) -> Result<Channel> {
        Ok(Channel::Client(self.name(0)?.to_owned()))
    }

    fn listen(&self, channel: Channel, once: bool) -> Result<Value> {
        let handler = Function::read(&self.arg(1))?;
        if let Channel::Shared(name) = &channel
            && let Some(meant) = super::raised::slip_for(self.host.mode.side, name)
        {
            // Scripts may raise any name of their own, so this is for `check` and not for the log.
            self.host.logger.warn_without_logging(
                self.run,
                format!(
                    "Whipcord raises no event {} (did you mean {meant}?)",
                    quote(name)
                ),
            );
        }
        Ok(self
            .host
            .listeners
            .add(self.run, channel, handler, once)
            .into())
    }

    fn unlisten(&self, channel: &Channel) -> Result<Value> {
        Ok(self
            .host
            .listeners
            .remove(self.run.id, channel, &Function::read(&self.arg(1))?)
            .into())
    }

    /// The arguments from this one on, refused here so that the sender hears of it and not each listener.
    fn passable_rest(&self, index: usize) -> Result<&'a [Value]> {
        let (name, values) = (self.entry.parameters[index].name, self.rest(index));
        values
            .iter()
            .try_for_each(|value| self.reader(name, value).passable().map(drop))?;
        Ok(values)
    }

    /// Runs the handlers now. The promise resolves when all have finished, whether or not they threw.
    fn emit(&self, channel: &Channel, arguments: &[Value], only: Option<RunId>) -> Result<Value> {
        let (finished, waiting) = (
            Promise::new(self.host, None),
            self.host.dispatch(channel, arguments, only).promises,
        );
        let settled = finished.clone();
        Promise::all(self.host, waiting).then(self.host, move |host, _| {
            settled.settle(host, Ok(Value::Undefined))
        });
        Ok(Value::Host(finished))
    }

    pub(super) fn send_across(&self, player: Option<Id>) -> Result<Value> {
        let (name, payload) = (self.name(0)?.to_owned(), self.arg(1).json()?);
        if payload.len() > ranges::PAYLOAD_BYTES {
            let (most, bytes) = (ranges::PAYLOAD_BYTES, payload.len());
            return Err(ScriptError::range_error(format!(
                "Event payload too long: at most {most} bytes of JSON, got {bytes}"
            )));
        }
        Ok(self
            .world_mut()
            .send(player, Change::Event(player, name, payload))
            .into())
    }
}

pub(super) fn events() -> Group {
    Group::namespace(
        "kcds.core.Events",
        "Handlers run in the order they were added. One that throws is logged, and the others still run.",
    )
    .function(
        "on(name: string, handler: Function): Function",
        "Listens for one of the server's events or another resource's, and gives a function that stops listening.",
        |call| call.listen(call.shared(0)?, false),
    )
    .function("once(name: string, handler: Function): Function", "The same, for the next one only.", |call| {
        call.listen(call.shared(0)?, true)
    })
    .function(
        "off(name: string, handler: Function): boolean",
        "Removes a handler that this resource added with `on`, `once` or `listen`.",
        |call| {
            let handler = Function::read(&call.arg(1))?;
            Ok([call.shared(0)?, call.local()?]
                .iter()
                .any(|channel| call.host.listeners.remove(call.run.id, channel, &handler))
                .into())
        },
    )
    .function(
        "listenerCount(name: string): number",
        "How many `on` and `once` handlers all resources have for it.",
        |call| Ok(call.host.listeners.count(&call.shared(0)?).into()),
    )
    .function(
        "emit(name: string, ...values: any[]): Promise<void>",
        "Runs every resource's handlers now, each with a copy of the values. It resolves when they have finished.",
        |call| call.emit(&call.shared(0)?, call.passable_rest(1)?, None),
    )
    .function(
        "toResource(resource: string, name: string, ...values: any[]): Promise<void>",
        "The same, for one resource's handlers.",
        |call| {
            let (resource, channel) = (call.arg(0).string()?, call.shared(1)?);
            call.emit(
                &channel,
                call.passable_rest(2)?,
                Some(call.host.running.get(resource).ok_or_else(|| not_available(resource))?.id),
            )
        },
    )
    .function(
        "listen(name: string, handler: Function): Function",
        "Listens for what this resource itself fires.",
        |call| call.listen(call.local()?, false),
    )
    .function(
        "fire(name: string, ...values: Unchanged[]): Promise<void>",
        "Runs this resource's `listen` handlers with the values themselves.",
        |call| call.emit(&call.local()?, call.rest(1), None),
    )
    .function(
        "fromClient(name: string, handler: (player: Player, payload: any) => void): Function",
        "Listens for an event from clients. Nothing else hears those.",
        |call| call.listen(call.client()?, false),
    )
    .function(
        "onceFromClient(name: string, handler: (player: Player, payload: any) => void): Function",
        "The same, for the next one only.",
        |call| call.listen(call.client()?, true),
    )
    .function("offFromClient(name: string, handler: Function): boolean", "Removes such a handler.", |call| {
        call.unlisten(&call.client()?)
    })
    .function(
        "broadcast(name: string, payload?: any): boolean",
        "Sends JSON data of up to 32 KiB to every client.",
        |call| call.send_across(None),
    )
}

pub(super) fn player_calls(player: Group) -> Group {
    player.method(
        "emit(name: string, payload?: any): boolean",
        "Sends JSON data of up to 32 KiB to their client.",
        |call| call.send_across(Some(call.id())),
    )
}
