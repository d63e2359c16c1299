//! The text of QuickJS's stacks, and what can be read back from it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt::Write;

use rquickjs::function::This;
use rquickjs::{Coerced, FromJs, Function, Object, Result, Value};
use whipcord_resources::Callee;
use whipcord_scripting_values::ScriptError;

use super::names;
use crate::engine::javascript::Modules;

/// The name of the adapter's own code in stacks.
pub(super) const OWN_FILE: &str = "native";
/// How far an error's line of descent is followed.
const MOST_CLASSES: usize = 16;
/// For how many places the failed call is looked up. Each look-up parses a file.
const MOST_FAILED_CALLS: usize = 64;

/// The first line of an error's `stack`.
pub(super) fn heading(error: &Object<'static>) -> Result<String> {
    let text = |name| -> Result<String> {
        let value: Value = error.get(name)?;
        value.into_string().map_or(Ok(String::new()), names::text)
    };
    let (name, message) = (text("name")?, text("message")?);
    let separator = if message.is_empty() { "" } else { ": " };
    Ok(format!("{name}{separator}{message}"))
}

/// The names of an error's class and of those that it extends.
fn class_names(thrown: &Value<'static>) -> Vec<String> {
    let first = thrown
        .as_exception()
        .and_then(|error| error.get_prototype());
    let name = |prototype: Object| prototype.get::<_, Object>("constructor")?.get("name");
    std::iter::successors(first, Object::get_prototype)
        .take(MOST_CLASSES)
        .filter_map(|prototype| name(prototype).ok())
        .collect()
}

/// As in Node.js, an error's stack starts where it was made, and not in its own constructors.
pub(super) fn format_sites(thrown: &Value<'static>, sites: &Value<'static>) -> Result<String> {
    let (mut stack, classes) = (String::new(), class_names(thrown));
    for site in sites.as_array().into_iter().flat_map(|sites| sites.iter()) {
        let site: Object = site?;
        let ask = |question| -> Result<Option<String>> {
            let method: Function = site.get(question)?;
            let answer: Value = method.call((This(site.clone()),))?;
            let text = Option::<Coerced<String>>::from_js(site.ctx(), answer)?;
            Ok(text.map(|text| text.0).filter(|text| !text.is_empty()))
        };
        let name = ask("getFunctionName")?;
        if stack.is_empty() && name.as_ref().is_some_and(|name| classes.contains(name)) {
            continue;
        }
        let name = name.as_deref().unwrap_or("<anonymous>");
        _ = match ask("getFileName")?.filter(|file| file != OWN_FILE) {
            Some(file) => {
                let line = ask("getLineNumber")?.unwrap_or_default();
                let column = ask("getColumnNumber")?.unwrap_or_default();
                write!(stack, "\n    at {name} ({file}:{line}:{column})")
            }
            None => write!(stack, "\n    at {name} ({OWN_FILE})"),
        };
    }
    Ok(stack)
}

/// The calls that may have failed at each place that has reported "not a function".
#[derive(Default)]
pub(super) struct FailedCalls(RefCell<HashMap<String, Vec<Callee>>>);

impl FailedCalls {
    /// Adds the function's name to such an error, and moves it to that name's line.
    pub(super) fn name(
        &self,
        error: &mut ScriptError,
        stack: &str,
        modules: &Modules,
    ) -> Option<()> {
        let top = stack
            .strip_prefix("TypeError: not a function\n")?
            .lines()
            .next()?;
        let place = top.split_once(" (")?.1.strip_suffix(')')?;
        let (path, position) = place.split_once(':')?;
        let (line, column) = position.split_once(':')?;
        let known = &mut *self.0.borrow_mut();
        if !known.contains_key(place) && known.len() < MOST_FAILED_CALLS {
            let code = modules.compiled(path)?;
            let callees = Callee::around(&code, line.parse().ok()?, column.parse().ok()?);
            known.insert(place.to_owned(), callees);
        }
        let callees = known.get(place)?;
        let outermost = callees.first()?;
        let names: Vec<&str> = callees.iter().map(|callee| &*callee.name).collect();
        error.message = format!("{} is not a function", names.join(" or "));
        if !modules.is_bundle(path) {
            *error.trace.first_mut()? = format!("{path}:{}", outermost.line);
        }
        Some(())
    }
}
