//! Exports and messages between resources.

use std::rc::Rc;

use whipcord_entities::text::quote;
use whipcord_scripting_values::read::Reader;
use whipcord_scripting_values::{Result, ScriptError, Value, suggestion};

use super::params::{AnyObject, Name, Passable};
use super::table::{Call, Field, Param, PromiseOf, Type, api};
use crate::host::{Copying, Function, Host, Promise, Returns, Run, not_available};

pub(super) struct Exports;

/// Functions and data for other resources, in any language. Data is copied; players, props and
/// functions are passed by reference.
#[api(namespace = "kcds.core.Exports")]
impl Exports {
    /// Offers a value to other resources. List its name in the manifest's `exports`.
    fn register(call: &Call, name: Name, value: Exported) {
        let (name, run) = (name.0, call.run);
        if !run.resource.exports.iter().any(|listed| listed == name) {
            let (subject, name) = (format!("export {} {name}", run.id), quote(name));
            let text =
                || format!("the export {name} is not listed under kcds.exports in package.json");
            call.host.logger.warn_once_about(run, &subject, text);
        }
        run.exports
            .borrow_mut()
            .insert(name.to_owned(), value.0.clone());
    }

    /// One export of a running resource.
    fn get(call: &Call, resource: Result<&str>, name: Name) -> Result<Value> {
        let run = available(call, resource?)?;
        let exports = run.exports.borrow();
        exports.get(name.0).cloned().ok_or_else(|| {
            let hint = suggestion(name.0, exports.keys().map(String::as_str));
            let (resource, name) = (run.name(), quote(name.0));
            ScriptError::plain(format!("Export not found: {resource} has no {name}{hint}"))
        })
    }
}

pub(super) struct Imports;

#[api(namespace = "kcds.core.Imports")]
impl Imports {
    /// All the exports that a running resource has registered so far.
    fn get(call: &Call, resource: &str) -> Result<AnyObject> {
        let exports = available(call, resource)?.exports.borrow().clone();
        Ok(AnyObject(Value::object(exports)))
    }
}

pub(super) struct Messages;

/// Requests between resources. A message is delivered after the current handler returns.
#[api(namespace = "kcds.core.Messages")]
impl Messages {
    /// Sets this resource's handler for a type of message.
    fn handle(call: &Call, r#type: Name, handler: MessageHandler) {
        let mut handlers = call.run.message_handlers.borrow_mut();
        handlers.insert(r#type.0.to_owned(), handler.0);
    }

    /// Sends a message, and resolves with the reply. It rejects if there is no handler, the handler
    /// throws, or its resource stops.
    fn request(
        call: &Call,
        resource: Result<&str>,
        r#type: Name,
        payload: Passable,
    ) -> Result<PromiseOf<Value>> {
        let reply = send(call, resource?, r#type, payload);
        Ok(PromiseOf::new(Value::Host(reply)))
    }

    /// Sends a message without waiting for a reply. A message that nobody handles is dropped.
    fn send(call: &Call, resource: Result<&str>, r#type: Name, payload: Passable) -> Result<()> {
        send(call, resource?, r#type, payload);
        Ok(())
    }
}

#[derive(Param)]
#[param(read = exported, ty = Type::Any)]
struct Exported<'a>(&'a Value);

fn exported<'a>(reader: &Reader<'a>) -> Result<&'a Value> {
    reader.or_clear()?;
    reader.passable()
}

#[derive(Param)]
#[param(read = Function::read, ty = message_handler_type())]
struct MessageHandler(Function);

fn message_handler_type() -> Type {
    let value = Field::optional("value", Type::Any);
    let reply = Type::Function(vec![value], Box::new(Type::Void));
    Type::function([("payload", Type::Any), ("reply", reply)], Type::Void)
}

fn available(call: &Call, resource: &str) -> Result<Rc<Run>> {
    let run = call.host.running.get(resource);
    run.filter(|run| run.is_available())
        .ok_or_else(|| not_available(resource))
}

/// Queues a message, and gives the promise of its reply.
fn send(call: &Call, resource: &str, kind: Name, payload: Passable) -> Rc<Promise> {
    let run = match available(call, resource) {
        Ok(run) => run,
        Err(error) => return Promise::ready(call.host, Err(error)),
    };
    let promise = Promise::new(call.host, Some(&run));
    let (kind, payload, answer) = (kind.0.to_owned(), payload.0.clone(), promise.clone());
    call.host
        .scheduler
        .defer(move |host| deliver(host, &run, &kind, payload, answer));
    promise
}

fn deliver(host: &Host, run: &Rc<Run>, kind: &str, payload: Value, answer: Rc<Promise>) {
    let Some(handler) = run.message_handlers.borrow().get(kind).cloned() else {
        let (resource, kind) = (run.name(), quote(kind));
        let error = if run.is_available() {
            ScriptError::plain(format!("{resource} has no handler for the message {kind}"))
        } else {
            not_available(resource)
        };
        return answer.settle(host, Err(error));
    };
    let replied = answer.clone();
    let reply = Function::native(Copying::Strict, move |host, values| {
        replied.settle(host, Ok(values.into_iter().next().unwrap_or_default()));
        Ok(Value::Undefined)
    });
    let arguments = [payload, reply.into()];
    let result = host.call(&handler, &arguments, Returns::PromiseOnly, kind);
    let (run, kind) = (Rc::downgrade(run), kind.to_owned());
    host.on_failure(result, move |host, error| {
        if let Some(run) = run.upgrade() {
            host.logger.report(&run, &kind, &error);
        }
        answer.settle(host, Err(error));
    });
}
