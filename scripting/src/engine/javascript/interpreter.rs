//! What the adapter needs from a JavaScript engine.

use std::borrow::Cow;
use std::rc::Rc;

use whipcord_resources::Column;
use whipcord_scripting_values::{Result, ScriptError, Value};

use super::Modules;
use crate::api::Group;
use crate::engine::bridge::Bridge;

/// The result of something that can throw.
pub(in crate::engine) type Outcome<I, T = <I as Interpreter>::Value> =
    std::result::Result<T, <I as Interpreter>::Thrown>;

/// The body of a host function. It gets `this` and the arguments. Under `new`, `this` is the class.
pub(in crate::engine) type Body<I> =
    Box<dyn Fn(&<I as Interpreter>::Value, &[<I as Interpreter>::Value]) -> Outcome<I>>;

/// What an object of the host's making carries.
#[derive(Clone)]
pub(in crate::engine) enum Data {
    /// The host's value behind it: a handle, or a function from outside this resource.
    Held(Value),
    /// It is an instance of one of the API's classes whose fields are plain properties.
    Record(&'static Group),
}

/// What kind of value something is.
pub(in crate::engine) enum Shape {
    /// `undefined`, `null`, a boolean or a number.
    Simple(Value),
    String,
    /// A symbol or a bigint, with what `typeof` says.
    Primitive(&'static str),
    /// An object literal, or an instance of a script's class.
    Plain,
    Array,
    Proxy,
    Function,
    Error,
    Promise,
    Host(Data),
    /// Any other object, such as a `Map` or a typed array.
    BuiltIn,
}

/// A property to define.
pub(in crate::engine) enum Property<V> {
    /// An ordinary property, as assignment makes it.
    Field(V),
    /// One that is not enumerable, like a method.
    Hidden(V),
    /// One that is not enumerable and can't be changed.
    Constant(V),
    /// A getter and a setter.
    Accessor(V, V),
}

/// What a host function is for.
pub(in crate::engine) enum Role {
    Function,
    Constructor,
    /// It calls this function from outside the resource, and has it as its [`Data::Held`].
    StandsFor(Value),
}

/// Why a text did not compile.
pub(in crate::engine) struct ParseError {
    pub message: String,
    /// It is past the last line if the text ends too soon.
    pub line: Option<usize>,
}

/// One resource's instance of a JavaScript engine. Any method may be called from inside another.
///
/// Its values must be dropped before it is.
pub(in crate::engine) trait Interpreter: Sized + 'static {
    type Value: Clone;
    /// The name of a property.
    type Key;
    /// An exception on its way up.
    type Thrown;

    /// The source of a function that adapts the engine's built-ins before anything else runs. It
    /// gets the host's services.
    const SET_UP: &str;
    /// What the columns in its stacks count.
    const COLUMN: fn(u32) -> Column;

    fn new(bridge: Bridge, modules: Rc<Modules>) -> Result<Rc<Self>>;
    /// Adds the services that only this engine needs.
    fn add_services(&self, _services: &Self::Value) -> Outcome<Self, ()> {
        Ok(())
    }

    // Making values.

    fn undefined(&self) -> Self::Value;
    fn null(&self) -> Self::Value;
    fn boolean(&self, value: bool) -> Self::Value;
    fn number(&self, value: f64) -> Self::Value;
    fn string(&self, text: &str) -> Outcome<Self>;
    fn array_buffer(&self, bytes: &[u8]) -> Outcome<Self>;
    fn array(&self, items: Vec<Self::Value>) -> Outcome<Self>;
    fn object(&self) -> Outcome<Self>;
    fn host_object(&self, prototype: &Self::Value, data: Data) -> Outcome<Self>;
    fn function(&self, name: &str, role: Role, body: Body<Self>) -> Outcome<Self>;
    /// An instance of the standard error class with this name, or else a plain `Error`.
    fn error(&self, class: &str, message: &str) -> Outcome<Self>;
    fn global(&self) -> Self::Value;

    // Reading values.

    fn shape(&self, value: &Self::Value) -> Shape;
    /// What tells an object from all others that are alive.
    fn address(&self, object: &Self::Value) -> usize;
    /// Converts any value to text. Half of a surrogate pair becomes U+FFFD.
    fn text(&self, value: &Self::Value) -> Outcome<Self, String>;
    /// The `length` of a string or an array.
    fn length(&self, value: &Self::Value) -> Outcome<Self, usize>;
    /// The contents of an `ArrayBuffer`.
    fn bytes(&self, buffer: &Self::Value) -> Outcome<Self, Vec<u8>>;

    // Properties.

    /// An object's own enumerable keys, without symbols.
    fn keys(&self, object: &Self::Value) -> Outcome<Self, Vec<Self::Key>>;
    fn name_of(&self, key: &Self::Key) -> Outcome<Self, Cow<'static, str>>;
    fn field(&self, object: &Self::Value, key: &Self::Key) -> Outcome<Self>;
    fn item(&self, array: &Self::Value, index: usize) -> Outcome<Self>;
    fn get(&self, object: &Self::Value, name: &str) -> Outcome<Self>;
    fn set(&self, object: &Self::Value, name: &str, value: Self::Value) -> Outcome<Self, ()>;
    fn define(
        &self,
        object: &Self::Value,
        name: &str,
        property: Property<Self::Value>,
    ) -> Outcome<Self, ()>;
    /// Gives an object the prototype of a class's instances, if `class` is a constructor.
    fn set_class(&self, object: &Self::Value, class: &Self::Value) -> Outcome<Self, ()>;

    // Running code.

    /// Runs `work`, which the host has asked for, within the engine's own limits.
    fn enter<T>(&self, work: impl FnOnce() -> T) -> T;
    /// Compiles and evaluates an expression that defines a function. The adapter's own code has no
    /// path, and is left out of traces.
    fn compile(
        &self,
        path: Option<&str>,
        source: &str,
    ) -> Outcome<Self, std::result::Result<Self::Value, ParseError>>;
    /// Calls one of the adapter's own functions.
    fn call(&self, function: &Self::Value, arguments: &[Self::Value]) -> Outcome<Self>;
    /// Calls a script's function, in such a way that it can be interrupted.
    fn run(&self, function: &Self::Value, arguments: &[Self::Value]) -> Outcome<Self> {
        self.call(function, arguments)
    }
    fn has_jobs(&self) -> bool;
    /// Runs promise jobs until there are none, or the resource must stop.
    fn run_jobs(&self) -> Outcome<Self, ()>;
    fn collect_garbage(&self);

    // Exceptions.

    fn throw(&self, value: Self::Value) -> Self::Thrown;
    /// An exception that no script can catch.
    fn interruption(&self) -> Self::Thrown;
    /// The value that was thrown, which an interruption lacks, and the stack at the throw if the
    /// engine knows it. If it is one of the engine's own limits, the resource is marked to stop.
    fn examine(&self, thrown: Self::Thrown) -> (Option<Self::Value>, String);
    /// Mends an error that the engine describes inexactly. `stack` is where its trace came from.
    fn correct(&self, error: &mut ScriptError, stack: &str);
    /// The script's call stack, with a line `    at name (file:line:column)` for each call.
    fn stack(&self) -> String;
    fn has_rejections(&self) -> bool;
    /// The reasons of the promises that were rejected and have no handler.
    fn take_rejections(&self) -> Vec<Self::Thrown>;
}
