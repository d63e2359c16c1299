//! The two classes of object that carry Rust data.

use rquickjs::class::{ClassKind, JsCell, JsClass, Readable, Trace, Tracer};
use rquickjs::function::{Constructor, Params};
use rquickjs::{Ctx, Function, JsLifetime, Object, Result, Value};

use crate::engine::javascript::interpreter::Data;

/// A handle, or an instance of one of the API's classes.
pub(super) struct HostObject(pub(super) Data);

type Call = dyn Fn(&Value<'static>, &[Value<'static>]) -> Result<Value<'static>>;

/// A function of the host's. Calling it takes no room on QuickJS's stack, so it works even when
/// that has overflowed.
pub(super) struct HostFunction {
    pub(super) data: Option<Data>,
    pub(super) call: Box<Call>,
}

macro_rules! holds_no_script_value {
    ($($class:ty),*) => {$(
        impl Trace<'static> for $class {
            fn trace<'a>(&self, _: Tracer<'a, 'static>) {}
        }

        // SAFETY: the type has no lifetime to change.
        unsafe impl JsLifetime<'static> for $class {
            type Changed<'to> = Self;
        }
    )*};
}

holds_no_script_value!(HostObject, HostFunction);

impl JsClass<'static> for HostObject {
    const NAME: &'static str = "HostObject";
    type Mutable = Readable;

    fn constructor(_: &Ctx<'static>) -> Result<Option<Constructor<'static>>> {
        Ok(None)
    }
}

impl JsClass<'static> for HostFunction {
    const NAME: &'static str = "HostFunction";
    const KIND: ClassKind = ClassKind::Callable;
    type Mutable = Readable;

    fn prototype(ctx: &Ctx<'static>) -> Result<Option<Object<'static>>> {
        Ok(Some(Function::prototype(ctx.clone())))
    }

    fn constructor(_: &Ctx<'static>) -> Result<Option<Constructor<'static>>> {
        Ok(None)
    }

    fn call(this: &JsCell<'static, Self>, params: Params<'_, 'static>) -> Result<Value<'static>> {
        let arguments: Vec<_> = (0..params.len())
            .filter_map(|index| params.arg(index))
            .collect();
        (this.borrow().call)(&params.this(), &arguments)
    }
}
