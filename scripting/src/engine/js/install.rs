//! Puts the prelude and the API table into a fresh context.

use boa_engine::object::builtins::JsArray;
use boa_engine::object::{FunctionObjectBuilder, ObjectInitializer};
use boa_engine::property::PropertyDescriptor;
use boa_engine::{
    Context, JsArgs, JsObject, JsResult, JsString, JsValue, NativeFunction, Script, Source,
    js_string,
};
use whipcord_resources::Language;
use whipcord_scripting_values::{Budget, Result, Value};

use super::{Held, Js, interruption};
use crate::api::{Entry, Group, Kind};
use crate::host::Copying;

type Service = fn(&Js, &[JsValue], &mut Context) -> JsResult<JsValue>;

fn text(arguments: &[JsValue], index: usize, context: &mut Context) -> JsResult<String> {
    Ok(arguments
        .get_or_undefined(index)
        .to_string(context)?
        .to_std_string_lossy())
}

/// The host's functions that the prelude can call.
const SERVICES: [(&str, Service); 6] = [
    ("nextCall", |js, _, context| {
        Ok(JsArray::from_iter(js.next_call.take(), context).into())
    }),
    ("random", |js, _, _| Ok(js.random.borrow_mut().f64().into())),
    ("isHandle", |_, arguments, _| {
        Ok(arguments
            .get_or_undefined(0)
            .as_object()
            .is_some_and(|object| object.is::<Held>())
            .into())
    }),
    ("missing", |js, arguments, context| {
        let (namespace, name) = (text(arguments, 0, context)?, text(arguments, 1, context)?);
        js.lend(context, || js.bridge.warn_missing(&namespace, &name));
        Ok(JsValue::undefined())
    }),
    ("locate", |js, arguments, context| {
        let path = js.modules.locate(
            &text(arguments, 0, context)?,
            &text(arguments, 1, context)?,
            &text(arguments, 2, context)?,
        );
        Ok(JsString::from(path.map_err(|error| js.throw(&error, context))?).into())
    }),
    ("compile", |js, arguments, context| {
        let script = js
            .bridge
            .read(text(arguments, 0, context)?)
            .map_err(|error| js.throw(&error, context))?;
        js.compile(&script, context)
    }),
];

impl Js {
    pub(super) fn install(&self, context: &mut Context) -> JsResult<()> {
        let mut services = ObjectInitializer::new(context);
        for (name, service) in SERVICES {
            let call = move |_: &JsValue, arguments: &[JsValue], context: &mut Context| {
                service(&*Self::of(context)?, arguments, context)
            };
            services.function(
                NativeFunction::from_copy_closure(call),
                JsString::from(name),
                0,
            );
        }
        let services: JsValue = services.build().into();
        let modules = context
            .eval(Source::from_bytes(include_str!("../javascript/modules.js")))?
            .to_object(context)?
            .call(
                &JsValue::undefined(),
                std::slice::from_ref(&services),
                context,
            )?;
        let prelude = context
            .eval(Source::from_bytes(include_str!("prelude.js")))?
            .to_object(context)?;
        let helpers = prelude
            .call(&JsValue::undefined(), &[services, modules], context)?
            .to_object(context)?;
        _ = self.prelude.set((
            helpers,
            Script::parse(Source::from_bytes("__whipcord()"), None, context)?,
        ));
        self.bridge
            .groups(Language::JavaScript)
            .try_for_each(|group| self.install_group(group, context))
    }

    fn install_group(&self, group: &'static Group, context: &mut Context) -> JsResult<()> {
        let prototype = ObjectInitializer::new(context).build();
        let object = match group.constructor() {
            Some(constructor) => {
                let class = entry_function(constructor, context);
                define(
                    &class,
                    "prototype",
                    PropertyDescriptor::builder().value(prototype.clone()),
                    context,
                )?;
                define(&prototype, "constructor", member(class.clone()), context)?;
                self.prototypes
                    .borrow_mut()
                    .insert(group.name, prototype.clone());
                class
            }
            None if group.path.is_empty() => context.global_object(),
            None if let Some(value) = self.bridge.object(group) => {
                self.to_script(&value, context)?.to_object(context)?
            }
            None => ObjectInitializer::new(context).build(),
        };
        for entry in &group.entries {
            match entry.kind {
                Kind::Function => define(
                    &object,
                    entry.name,
                    member(entry_function(entry, context)),
                    context,
                )?,
                Kind::Method | Kind::Mutator => define(
                    &prototype,
                    entry.name,
                    member(entry_function(entry, context)),
                    context,
                )?,
                Kind::Getter => {
                    let (get, set) = (
                        entry_function(entry, context),
                        entry_function(group.setter(entry), context),
                    );
                    define(
                        &prototype,
                        entry.name,
                        PropertyDescriptor::builder()
                            .get(get)
                            .set(set)
                            .configurable(true),
                        context,
                    )?;
                }
                Kind::Constructor | Kind::Setter => {}
            }
        }
        if let Some(check) = &group.field_check {
            let arguments = [
                prototype.clone().into(),
                entry_function(check, context).into(),
            ];
            self.helper("checkFields", &arguments, context)?;
        }
        if let Some(method) = group.iterates_by {
            self.helper(
                "iterateBy",
                &[prototype.into(), JsString::from(method).into()],
                context,
            )?;
        }
        let Some((namespaces, name)) = group.place() else {
            return Ok(());
        };
        let mut parent = context.global_object();
        for (path, name) in namespaces {
            let name = JsString::from(name);
            if !parent.has_own_property(name.clone(), context)? {
                let namespace = JsObject::with_null_proto();
                namespace.set_prototype(
                    self.helper("fallback", &[JsString::from(path).into()], context)?
                        .as_object(),
                );
                parent.create_data_property_or_throw(name.clone(), namespace, context)?;
            }
            parent = parent.get(name, context)?.to_object(context)?;
        }
        define(&parent, name, member(object).enumerable(true), context)
    }

    /// Runs host code for a script. Once the resource must stop, it throws an error that no script
    /// can catch.
    pub(super) fn call_out(
        &self,
        context: &mut Context,
        work: impl FnOnce() -> Result<Value>,
    ) -> JsResult<Value> {
        let result = self.lend(context, work);
        if self.bridge.must_stop() {
            return Err(interruption());
        }
        result.map_err(|error| self.throw(&error, context))
    }

    fn invoke(
        &self,
        entry: &'static Entry,
        this: &JsValue,
        arguments: &[JsValue],
        context: &mut Context,
    ) -> JsResult<JsValue> {
        let mut budget = Budget::default();
        let mut copy = |value, copying| {
            self.copy_for(Some(&entry.label), value, copying, &mut budget, context)
        };
        let receiver = copy(
            this,
            if entry.has_receiver() {
                Copying::Strict
            } else {
                Copying::Ignore
            },
        )?;
        let given = arguments.iter().zip(entry.copying());
        let arguments: Vec<Value> = given
            .map(|(argument, copying)| copy(argument, copying))
            .collect::<JsResult<_>>()?;
        let result = self.call_out(context, || self.bridge.invoke(entry, &receiver, &arguments))?;
        match (entry.kind, &result, this.as_object()) {
            (Kind::Mutator, Value::Instance(_, fields), Some(this)) => {
                for (name, value) in fields {
                    this.set(
                        JsString::from(name.as_ref()),
                        self.to_script(value, context)?,
                        true,
                        context,
                    )?;
                }
                Ok(this.into())
            }
            (Kind::Constructor, _, Some(class)) if class.is_constructor() => {
                // Under `new`, `this` is the class, which may be a subclass of the script's own.
                let made = self.to_script(&result, context)?.to_object(context)?;
                made.set_prototype(class.get(js_string!("prototype"), context)?.as_object());
                Ok(made.into())
            }
            _ => self.to_script(&result, context),
        }
    }
}

fn entry_function(entry: &'static Entry, context: &mut Context) -> JsObject {
    let call = move |this: &JsValue, arguments: &[JsValue], context: &mut Context| {
        Js::of(context)?.invoke(entry, this, arguments, context)
    };
    let builder =
        FunctionObjectBuilder::new(context.realm(), NativeFunction::from_copy_closure(call));
    builder
        .name(JsString::from(entry.name))
        .constructor(entry.kind == Kind::Constructor)
        .build()
        .into()
}

type Descriptor = boa_engine::property::PropertyDescriptorBuilder;

fn member(value: JsObject) -> Descriptor {
    PropertyDescriptor::builder()
        .value(value)
        .writable(true)
        .configurable(true)
}

fn define(
    object: &JsObject,
    name: &str,
    descriptor: Descriptor,
    context: &mut Context,
) -> JsResult<()> {
    object
        .define_property_or_throw(JsString::from(name), descriptor, context)
        .map(drop)
}
