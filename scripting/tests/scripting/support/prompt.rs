//! Evaluates expressions that are written once, in JavaScript's notation, in either language.

use serde_json::Value as Json;
use whipcord_harness::{ClientId, Harness, LinkConditions};
use whipcord_resources::Runtime;
use whipcord_scripting_boundary::Input;

use super::{Language, logged, node_manifest, on_each_engine, server};

/// A server with one `player`, Anna, the animation `wave`, and the helpers of `prompt.js` or
/// `prompt.lua`.
pub struct Prompt {
    pub language: Language,
    pub harness: Harness,
    pub client: ClientId,
    /// Every line that was not an answer.
    pub log: Vec<String>,
}

pub fn in_both(test: impl Fn(&mut Prompt)) {
    on_each_engine(|| test(&mut Prompt::new(Language::Js, &[])));
    test(&mut Prompt::new(Language::Lua, &[]));
}

/// Also runs it in Node.js and C# when the ignored tests run, since those need programs that may be missing.
pub fn in_all(test: impl Fn(&mut Prompt)) {
    in_both(&test);
    if cfg!(unix) && std::env::args().any(|argument| argument == "--include-ignored") {
        for runtime in [Runtime::Node, Runtime::DotNet] {
            println!("in {runtime}");
            test(&mut Prompt::trusted(runtime));
        }
    }
}

impl Prompt {
    /// Both take JavaScript's notation.
    pub fn trusted(runtime: Runtime) -> Self {
        match runtime {
            Runtime::Node => Self::new(
                Language::Js,
                &[("main/package.json", &node_manifest("main"))],
            ),
            _ => Self::of(
                Language::Js,
                server(&[("main/server.cs", include_str!("prompt.cs"))]),
            ),
        }
    }

    pub fn new(language: Language, more_files: &[(&str, &str)]) -> Self {
        let path = format!("main/server.{}", language.extension());
        let script = language.pick(include_str!("prompt.js"), include_str!("prompt.lua"));
        Self::of(
            language,
            server(&[&[(path.as_str(), script)], more_files].concat()),
        )
    }

    fn of(language: Language, mut harness: Harness) -> Self {
        let client = harness.join("Anna", LinkConditions::LOOPBACK);
        let mut prompt = Self {
            language,
            harness,
            client,
            log: Vec::new(),
        };
        prompt.run("Animations.define('wave', { keys: keys(3) })");
        prompt
    }

    /// The expression's value, or what it threw as `Class: message`.
    #[track_caller]
    pub fn attempt(&mut self, source: &str) -> Result<Json, String> {
        let source = self.language.pick(source.to_owned(), as_lua(source));
        let id = self.harness.client(self.client).id();
        self.harness.send_input(Input::ClientEvent(
            id,
            "run".into(),
            Json::from(source.as_str()).to_string(),
        ));
        self.harness.advance(0.1);
        self.log.extend(logged(&mut self.harness));
        let answer = self
            .log
            .iter()
            .position(|line| line.starts_with("= ") || line.starts_with("! "));
        let answer = self
            .log
            .remove(answer.unwrap_or_else(|| panic!("no answer to {source}: {:?}", self.log)));
        match answer.split_at(2) {
            ("= ", value) => Ok(serde_json::from_str(value).unwrap()),
            (_, error) => Err(error.to_owned()),
        }
    }

    #[track_caller]
    pub fn run(&mut self, source: &str) -> Json {
        match self.attempt(source) {
            Ok(value) => value,
            Err(error) => panic!("{source} threw in {:?}: {error}", self.language),
        }
    }

    #[track_caller]
    pub fn gives(&mut self, source: &str, expected: impl Into<Json>) {
        assert_eq!(
            self.run(source),
            expected.into(),
            "{source} in {:?}",
            self.language
        );
    }

    /// For a number, or an object's numbers in the order of their names.
    #[track_caller]
    pub fn gives_about(&mut self, source: &str, expected: &[f64]) {
        let mut value = self.run(source);
        value.sort_all_objects();
        let parts = value
            .as_object()
            .map_or_else(|| vec![&value], |fields| fields.values().collect());
        let is_near =
            |(part, expected): (&&Json, &f64)| (part.as_f64().unwrap() - expected).abs() < 1e-9;
        let agrees = parts.len() == expected.len() && parts.iter().zip(expected).all(is_near);
        assert!(
            agrees,
            "{source} in {:?} gave {value}, not {expected:?}",
            self.language
        );
    }

    #[track_caller]
    pub fn throws(&mut self, source: &str, start: &str) {
        let result = self.attempt(source);
        let agrees = result.as_ref().is_err_and(|error| error.starts_with(start));
        assert!(
            agrees,
            "{source} in {:?} gave {result:?}, not {start}",
            self.language
        );
    }
}

/// JSON in the notation that a prompt takes.
pub fn literal(value: &Json) -> String {
    match value {
        Json::String(text) => format!("'{text}'"),
        Json::Array(items) => format!(
            "[{}]",
            items.iter().map(literal).collect::<Vec<_>>().join(", ")
        ),
        Json::Object(fields) => {
            let fields: Vec<_> = fields
                .iter()
                .map(|(name, value)| format!("{name}: {}", literal(value)))
                .collect();
            format!("{{ {} }}", fields.join(", "))
        }
        other => other.to_string(),
    }
}

fn as_lua(source: &str) -> String {
    let code = |code: &str| {
        let mut parts = code.split("new ");
        let start = parts.next().unwrap_or_default().to_owned();
        let code = parts.fold(start, |code, part| code + &part.replacen('(', ".new(", 1));
        code.replace('[', "{")
            .replace(']', "}")
            .replace(':', "=")
            .replace("undefined", "nil")
    };
    let parts = source.split('\'').enumerate();
    parts
        .map(|(index, part)| {
            if index % 2 == 0 {
                code(part)
            } else {
                part.into()
            }
        })
        .collect::<Vec<_>>()
        .join("'")
}
