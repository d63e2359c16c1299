//! Exports and messages between resources.

use std::rc::Rc;

use whipcord_protocol::{Result, ScriptError, Value, quote, suggestion};

use super::{Call, Group};
use crate::host::{Copying, Returns};
use crate::host::{Function, Host, Promise, Run, not_available};

impl Call<'_> {
    fn other_resource(&self) -> Result<Rc<Run>> {
        let name = self.arg(0).string()?;
        self.host
            .running
            .get(name)
            .filter(|run| run.is_available())
            .ok_or_else(|| not_available(name))
    }
}

pub(super) fn exports() -> Group {
    Group::namespace("kcds.core.Exports", "Functions and data for other resources, in either language. Data is copied; players, props and functions stay themselves.")
        .function("register(name: string, value: any): void", "Offers a value. Its name belongs in the manifest's `exports`.", |call| {
            let (name, value) = (call.name(0)?, call.arg(1));
            value.or_clear()?;
            value.passable()?;
            if !call.run.resource.exports.iter().any(|listed| listed == name) {
                let text = || format!("the export {} is not listed under kcds.exports in package.json", quote(name));
                call.host.logger.warn_once_about(call.run, &format!("export {} {name}", call.run.id), text);
            }
            call.run.exports.borrow_mut().insert(name.to_owned(), value.value().clone());
            Ok(Value::Undefined)
        })
        .function("get(resource: string, name: string): any", "One export of a running resource.", |call| {
            let (name, run) = (call.name(1)?, call.other_resource()?);
            let exports = run.exports.borrow();
            exports.get(name).cloned().ok_or_else(|| {
                let hint = suggestion(name, exports.keys().map(String::as_str));
                ScriptError::plain(format!("Export not found: {} has no {}{hint}", run.name(), quote(name)))
            })
        })
}

pub(super) fn imports() -> Group {
    Group::namespace("kcds.core.Imports", "").function(
        "get(resource: string): object",
        "All that a running resource has registered so far.",
        |call| {
            Ok(Value::object(
                call.other_resource()?.exports.borrow().clone(),
            ))
        },
    )
}

pub(super) fn messages() -> Group {
    Group::namespace(
        "kcds.core.Messages",
        "Requests between resources. A message is delivered after the current handler returns.",
    )
    .function(
        "handle(type: string, handler: (payload: any, reply: (value?: any) => void) => void): void",
        "Sets this resource's handler for a type of message.",
        |call| {
            call.run.message_handlers.borrow_mut().insert(call.name(0)?.to_owned(), Function::read(&call.arg(1))?);
            Ok(Value::Undefined)
        },
    )
    .function(
        "request(resource: string, type: string, payload?: any): Promise<any>",
        "Resolves with the reply. It rejects if there is no handler, the handler throws, or its resource stops.",
        |call| send(call).map(|reply| Value::Host(reply)),
    )
    .function(
        "send(resource: string, type: string, payload?: any): void",
        "The same, without waiting for a reply. A message that nobody handles is dropped.",
        |call| send(call).map(|_| Value::Undefined),
    )
}

fn send(call: &Call) -> Result<Rc<Promise>> {
    let (kind, payload) = (call.name(1)?.to_owned(), call.arg(2).passable()?.clone());
    call.arg(0).string()?;
    let run = match call.other_resource() {
        Ok(run) => run,
        Err(error) => return Ok(Promise::ready(call.host, Err(error))),
    };
    let promise = Promise::new(call.host, Some(&run));
    let answer = promise.clone();
    call.host
        .scheduler
        .defer(move |host| deliver(host, &run, &kind, payload, answer));
    Ok(promise)
}

fn deliver(host: &Host, run: &Rc<Run>, kind: &str, payload: Value, answer: Rc<Promise>) {
    let Some(handler) = run.message_handlers.borrow().get(kind).cloned() else {
        let unhandled = ScriptError::plain(format!(
            "{} has no handler for the message {}",
            run.name(),
            quote(kind)
        ));
        return answer.settle(
            host,
            Err(if run.is_available() {
                unhandled
            } else {
                not_available(run.name())
            }),
        );
    };
    let replied = answer.clone();
    let reply = Function::native(Copying::Strict, move |host, values| {
        replied.settle(host, Ok(values.into_iter().next().unwrap_or_default()));
        Ok(Value::Undefined)
    });
    let result = host.call(
        &handler,
        &[payload, reply.into()],
        Returns::PromiseOnly,
        kind,
    );
    let (run, kind) = (Rc::downgrade(run), kind.to_owned());
    host.on_failure(result, move |host, error| {
        run.upgrade()
            .inspect(|run| host.logger.report(run, &kind, &error));
        answer.settle(host, Err(error));
    });
}
