//! JSON that people edit. The text is kept so that an error message can name the line.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, ast, parse_to_ast};
use whipcord_entities::ranges::MAX_DEPTH;
use whipcord_entities::text::{escape_controls, quote};
use whipcord_resources::{Problem, Severity, read_text};
use whipcord_scripting_values::Value;
use whipcord_scripting_values::read::Reader;

/// Some JSON, and the file or the option that it came from.
pub(crate) struct Source {
    name: PathBuf,
    text: String,
    pub value: Value,
}

/// Makes a problem that is about a whole file and has no line number.
pub(crate) fn problem(file: &Path, message: impl AsRef<str>) -> Problem {
    let message = escape_controls(message.as_ref()).into_owned();
    Problem {
        severity: Severity::Error,
        resource: None,
        file: file.into(),
        line: None,
        column: None,
        message,
    }
}

impl Source {
    pub fn file(path: &Path) -> Result<Self, Problem> {
        Self::text(path, read_text(path)?)
    }

    pub fn text(name: &Path, text: String) -> Result<Self, Problem> {
        let mut source = Self {
            name: name.into(),
            text,
            value: Value::Undefined,
        };
        source.value = source.convert(&source.tree()?, 0)?;
        if let Value::Object(fields) = &mut source.value {
            // `$schema` is only a hint for text editors.
            fields.retain(|(name, _)| name != "$schema");
        }
        Ok(source)
    }

    /// Reads the value with the same validation as for scripts. `noun` is what error messages call
    /// the whole value.
    pub fn read<T>(
        &self,
        noun: &str,
        read: impl FnOnce(&Reader) -> whipcord_scripting_values::Result<T>,
    ) -> Result<T, Problem> {
        read(&Reader::new(noun, &self.value, 0).as_options()).map_err(|error| {
            // Every such message starts with the path to the value at fault.
            let path = error
                .message
                .strip_prefix(noun)
                .filter(|rest| rest.starts_with('['))
                .unwrap_or(&error.message);
            self.at(
                self.tree().map_or(0, |tree| locate(&tree, path)),
                &error.message,
            )
        })
    }

    pub fn has(&self, field: &str) -> bool {
        self.value
            .fields()
            .is_some_and(|fields| fields.iter().any(|(name, _)| name == field))
    }

    fn tree(&self) -> Result<ast::Value<'_>, Problem> {
        // The defaults allow what a script would, such as comments, bare names and trailing commas.
        let options = ParseOptions {
            allow_missing_commas: false,
            allow_hexadecimal_numbers: false,
            ..ParseOptions::default()
        };
        let parsed =
            parse_to_ast(&self.text, &CollectOptions::default(), &options).map_err(|error| {
                let start = self.text.floor_char_boundary(error.range().start);
                let advice = match self.text[start..].chars().next() {
                    Some('“' | '”' | '„' | '‘' | '’') => {
                        "replace the curly quotes with straight ones".into()
                    }
                    Some('`') => "remove the ``` lines that were pasted with it".into(),
                    _ => error.kind().to_string().to_lowercase(),
                };
                self.at(start, &format!("invalid JSON: {advice}"))
            })?;
        parsed
            .value
            .ok_or_else(|| self.at(0, "it is empty, and should hold JSON"))
    }

    fn convert(&self, node: &ast::Value, depth: usize) -> Result<Value, Problem> {
        Ok(match node {
            _ if depth > MAX_DEPTH => {
                return Err(self.at(node.start(), "this is nested too deeply"));
            }
            ast::Value::NullKeyword(_) => Value::Null,
            ast::Value::BooleanLit(literal) => literal.value.into(),
            ast::Value::NumberLit(literal) => literal.value.parse().unwrap_or(f64::NAN).into(),
            ast::Value::StringLit(literal) => literal.value.as_ref().into(),
            ast::Value::Array(list) => Value::List(
                list.elements
                    .iter()
                    .map(|item| self.convert(item, depth + 1))
                    .collect::<Result<_, _>>()?,
            ),
            ast::Value::Object(object) => {
                let (mut seen, mut fields) = (HashSet::new(), Vec::new());
                for property in &object.properties {
                    let name = property.name.as_str();
                    if !seen.insert(name) {
                        return Err(self.at(
                            property.start(),
                            &format!("{} is given twice; keep only one", quote(name)),
                        ));
                    }
                    fields.push((
                        Cow::Owned(name.to_owned()),
                        self.convert(&property.value, depth + 1)?,
                    ));
                }
                Value::Object(fields)
            }
        })
    }

    fn at(&self, offset: usize, message: &str) -> Problem {
        let before = &self.text[..self.text.floor_char_boundary(offset)];
        let line = before.matches('\n').count() + 1;
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        Problem {
            line: line.try_into().ok(),
            column: column.try_into().ok(),
            ..problem(&self.name, message)
        }
    }
}

/// The offset of the deepest value that a path such as `keys[2].time …` leads to.
fn locate(root: &ast::Value, mut path: &str) -> usize {
    let (mut node, mut offset) = (root, root.start());
    loop {
        let (step, rest) = match path.strip_prefix('[') {
            Some(inner) => inner.split_once(']').unwrap_or_default(),
            None => {
                let path = path.strip_prefix('.').unwrap_or(path);
                path.split_at(path.find(['.', '[', ' ']).unwrap_or(path.len()))
            }
        };
        let next = match node {
            ast::Value::Array(list) => step
                .parse()
                .ok()
                .and_then(|index: usize| list.elements.get(index))
                .map(|item| (item, item.start())),
            ast::Value::Object(object) => {
                let named = object
                    .properties
                    .iter()
                    .find(|own| own.name.as_str() == step.trim_matches('\''));
                named.map(|property| (&property.value, property.start()))
            }
            _ => None,
        };
        match next {
            Some(next) if !step.is_empty() => ((node, offset), path) = (next, rest),
            _ => return offset,
        }
    }
}
