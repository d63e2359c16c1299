//! Every range's edges and every error rule, through both engines.

mod table;

pub use self::table::cases;
use crate::support::{LANGUAGES, Prompt, on_each_engine};

pub struct Case {
    pub source: String,
    /// The class that it throws, if it does.
    pub throws: Option<&'static str>,
}

/// A prompt with the `prop` and the `layer` that cases use.
pub fn with_subjects(mut prompt: Prompt) -> Prompt {
    prompt.run("keep('prop', Prop.spawn('barrel', origin))");
    prompt.run("keep('layer', player.playLayer('wave'))");
    prompt
}

/// A JavaScript message as Lua should word it.
fn counted_from_one(message: &str) -> String {
    let mut parts = message.split('[');
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |text, part| {
        match part
            .split_once(']')
            .map(|(index, rest)| (index.parse::<usize>(), rest))
        {
            Some((Ok(index), rest)) => format!("{text}[{}]{rest}", index + 1),
            _ => format!("{text}[{part}"),
        }
    })
}

#[test]
fn both_languages_accept_and_refuse_the_same_cases_in_the_same_words() {
    on_each_engine(|| {
        let mut prompts = LANGUAGES.map(|language| with_subjects(Prompt::new(language, &[])));
        let mut wrong = Vec::new();
        for Case { source, throws } in cases() {
            let [js, lua] = prompts
                .each_mut()
                .map(|prompt| prompt.attempt(&format!("noop({source})")).err());
            let class = js.as_ref().and_then(|error| error.split(':').next());
            if class != throws || js.as_deref().map(counted_from_one) != lua {
                wrong.push(format!(
                    "{source}\n  should throw {throws:?}\n  JavaScript: {js:?}\n  Lua: {lua:?}"
                ));
            }
            for prompt in &prompts {
                assert_eq!(
                    prompt.harness.client(prompt.client).session.closed(),
                    None,
                    "a client refused {source}"
                );
            }
        }
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    });
}

#[test]
fn messages_name_the_call_the_path_the_value_and_what_is_allowed() {
    on_each_engine(|| {
        for language in LANGUAGES {
            let (mut prompt, third) = (Prompt::new(language, &[]), language.pick(2, 3));
            let mut says =
                |source, message: &str| assert_eq!(prompt.attempt(source), Err(message.to_owned()));
            says(
                "player.setPhysicalProp({ kind: 'rope', physics: { gravty: 1 } })",
                "TypeError: setPhysicalProp: physics.gravty is not a setting (did you mean gravity?)",
            );
            says(
                "player.setPoseAnimation({ keys: [{ time: 0, pose: {} }, { time: 0.6, pose: {} }, { time: 0.4, pose: {} }] })",
                &format!(
                    "RangeError: setPoseAnimation: keys[{third}].time must be later than 0.6, got 0.4"
                ),
            );
            says(
                "player.setPhysicalProp({ kind: 'wihp' })",
                "TypeError: setPhysicalProp: kind must be 'rope', 'whip' or 'chain', got 'wihp' (did you mean whip?)",
            );
            says(
                "player.emit('score', { rounds: [1, 2, noop] })",
                &format!(
                    "TypeError: emit: payload.rounds[{third}] must be JSON data, got a function"
                ),
            );
            says(
                "player.state.set('aim', { x: NaN })",
                "RangeError: set: value.x must be a finite number, got NaN",
            );
            let mut mentions = |source, words| {
                assert!(
                    prompt.attempt(source).unwrap_err().contains(words),
                    "{source}"
                )
            };
            mentions("player.emit('big', text(40000))", "Event payload too long");
            mentions(
                "player.setPoseAnimation({ keys: [{ time: 0, pose: {}, lash: times(32, [0, 0, 0]) }], lashTrack: { rate: 1, length: 1, frames: times(600, [0, 0, 0, 0]) } })",
                "Animations.define",
            );
        }
    });
}
