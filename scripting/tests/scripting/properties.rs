//! What holds for any input: getters feed their setters, and a call that throws leaves no trace.

use std::cell::RefCell;

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value as Json, json};

use crate::cases::{cases, with_subjects};
use crate::support::{LANGUAGES, Prompt, literal, on_each_engine};

fn runner(cases: u32) -> TestRunner {
    TestRunner::new(Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })
}

/// Whole ones are integers, as they are when a getter's result is read back.
fn number(min: f64, max: f64) -> BoxedStrategy<Json> {
    let number = |n: f64| {
        if n.fract() == 0.0 {
            json!(n as i64)
        } else {
            json!(n)
        }
    };
    prop_oneof![4 => min..=max, 1 => select(vec![min, max])]
        .prop_map(number)
        .boxed()
}

fn word(words: &[&str]) -> BoxedStrategy<Json> {
    select(words.iter().map(|word| json!(word)).collect::<Vec<_>>()).boxed()
}

fn list(item: BoxedStrategy<Json>, count: std::ops::RangeInclusive<usize>) -> BoxedStrategy<Json> {
    prop::collection::vec(item, count)
        .prop_map(Json::from)
        .boxed()
}

type Fields = Vec<(&'static str, BoxedStrategy<Json>)>;

fn object(required: Fields, optional: Fields) -> BoxedStrategy<Json> {
    let required = required
        .into_iter()
        .map(|(name, value)| (Just(name), value.prop_map(Some).boxed()));
    let optional = optional
        .into_iter()
        .map(|(name, value)| (Just(name), prop::option::of(value).boxed()));
    let fields: Vec<_> = required.chain(optional).collect();
    fields
        .prop_map(|fields| {
            fields
                .into_iter()
                .filter_map(|(name, value)| Some((name, value?)))
                .collect()
        })
        .boxed()
}

fn physical_prop() -> BoxedStrategy<Json> {
    let physics = vec![
        ("gravity", number(0.0, 30.0)),
        ("damping", number(0.0, 5.0)),
        ("mass", number(0.05, 10.0)),
        ("air", number(0.0, 2.0)),
        ("bend", number(0.0, 90.0)),
        ("stiffness", number(0.0, 500.0)),
        ("collide", (0..=2).prop_map(Json::from).boxed()),
        ("shape", number(0.001, 1.0)),
        ("curl", number(-540.0, 540.0)),
        ("sway", number(-540.0, 540.0)),
        ("friction", number(0.0, 2.0)),
        ("thickness", number(0.005, 0.2)),
        ("wind", number(0.001, 20.0)),
    ];
    let length = (20..2000)
        .prop_filter("whole metres", |cm| cm % 100 != 0)
        .prop_map(|cm| json!(f64::from(cm) / 100.0));
    let optional = vec![
        ("segments", (2..=64).prop_map(Json::from).boxed()),
        ("length", length.boxed()),
        ("hand", word(&["RightHand", "LeftHand"])),
        (
            "grip",
            object(
                vec![],
                vec![
                    ("pitch", number(0.0, 180.0)),
                    ("twist", number(-180.0, 180.0)),
                ],
            ),
        ),
        ("physics", object(vec![], physics)),
    ];
    object(vec![("kind", word(&["rope", "whip", "chain"]))], optional)
}

fn animation() -> BoxedStrategy<Json> {
    let triple = |most: f64| list(number(-most, most), 3..=3);
    let pose = object(
        vec![],
        vec![
            ("Head", triple(720.0)),
            ("RightArm", triple(720.0)),
            ("Tail", triple(720.0)),
        ],
    );
    let prop = object(
        vec![("hand", word(&["RightHand", "LeftHand"]))],
        vec![("curl", number(-540.0, 540.0))],
    );
    let mesh = object(vec![("at", triple(5.0)), ("turn", triple(360.0))], vec![]);
    let extras = vec![
        ("lift", number(-2.0, 2.0)),
        ("prop", prop),
        ("lash", list(triple(20.0), 1..=3)),
        ("mesh", mesh),
    ];
    let keys = list(object(vec![("pose", pose)], extras), 1..=4).prop_map(|mut keys| {
        for (key, time) in
            keys.as_array_mut()
                .unwrap()
                .iter_mut()
                .zip([json!(0), json!(0.1), json!(7), json!(60)])
        {
            key["time"] = time;
        }
        keys
    });
    let event = object(
        vec![
            ("time", number(0.0, 60.0)),
            ("kind", word(&["effect", "sound"])),
            ("name", word(&["Fx.dust.small"])),
        ],
        vec![("joint", word(&["Head"])), ("scale", number(0.01, 100.0))],
    );
    let frames = list(list(number(-360.0, 360.0), 6..=6), 1..=3);
    let track = object(
        vec![
            ("rate", number(1.0, 60.0)),
            ("length", number(0.1, 6.0)),
            ("frames", frames),
        ],
        vec![("space", word(&["handle", "body"]))],
    );
    let optional = vec![
        ("blend", word(&["spline", "smooth", "linear"])),
        ("loop", any::<bool>().prop_map(Json::from).boxed()),
        ("events", list(event, 1..=2)),
        ("lashTrack", track),
    ];
    object(vec![("keys", keys.boxed())], optional)
}

fn overlaid(mut defaults: Json, given: &Json) -> Json {
    let Some(fields) = given.as_object() else {
        return given.clone();
    };
    for (name, value) in fields {
        defaults[name] = overlaid(defaults[name].take(), value);
    }
    defaults
}

fn reads_back(
    values: BoxedStrategy<Json>,
    setter: &str,
    getter: &str,
    defaults: impl Fn(&Json) -> Json,
) {
    let prompts = RefCell::new(LANGUAGES.map(|language| Prompt::new(language, &[])));
    let check = |given: Json| {
        let expected = overlaid(defaults(&given), &given);
        for prompt in prompts.borrow_mut().iter_mut() {
            for source in [literal(&given), getter.to_owned()] {
                prop_assert_eq!(
                    prompt.attempt(&format!("{setter}({source})")),
                    Ok(json!(true))
                );
                prop_assert_eq!(&prompt.run(getter), &expected, "in {:?}", prompt.language);
            }
        }
        Ok(())
    };
    runner(100).run(&values, check).unwrap();
}

#[test]
fn a_physical_prop_reads_back_as_given_and_can_be_set_again() {
    on_each_engine(|| {
        reads_back(
            physical_prop(),
            "player.setPhysicalProp",
            "player.physicalProp",
            |given| {
                let (segments, length) = match given["kind"].as_str() {
                    Some("rope") => (16, 1.2),
                    Some("whip") => (20, 1.6),
                    _ => (24, 1.5),
                };
                json!({
                    "segments": segments, "length": length, "hand": "RightHand", "grip": { "pitch": 90, "twist": 0 },
                    "physics": { "gravity": 9.8, "damping": 0.3, "mass": 0.5, "air": 0.1, "bend": 0, "stiffness": 0, "collide": 1 },
                })
            },
        );
    });
}

#[test]
fn a_pose_animation_reads_back_as_given_and_can_be_set_again() {
    on_each_engine(|| {
        let defaults = |_: &Json| json!({ "blend": "spline", "loop": true });
        reads_back(
            animation(),
            "player.setPoseAnimation",
            "player.poseAnimation",
            defaults,
        );
    });
}

/// Two servers run the same calls, but one only answers the prompt where the other makes a call
/// that throws.
#[test]
fn calls_that_throw_change_nothing_and_send_nothing() {
    on_each_engine(|| {
        const WORLD: &str = "[player.physicalProp, player.poseAnimation, player.animation, player.animationSpeed,
        player.position, player.rotation, player.dimension, player.state.keys(), each(player.layers, 'time'),
        layer.weight, Animations.defined(), each(Prop.all(), 'position'), prop.rotation, prop.scale, prop.physics,
        Events.listenerCount('a'), Prop.spawn('marker', origin, {}, 1, 'none', 7).id]";
        let mut cases = cases();
        // The huge values are slow to build, and never reach a call.
        cases.retain(|case| !case.source.contains("'unheard'"));
        let calls = subsequence((0..cases.len()).collect::<Vec<_>>(), 400)
            .prop_shuffle()
            .no_shrink();
        let check = |(language, calls): (_, Vec<usize>)| {
            let [mut tried, mut spared] =
                [language; 2].map(|language| with_subjects(Prompt::new(language, &[])));
            for case in calls.into_iter().map(|index| &cases[index]) {
                let source = format!("noop({})", case.source);
                let threw = tried.attempt(&source).is_err();
                spared.run(if threw { "noop()" } else { &source });
                let [a, b] = [&tried, &spared]
                    .map(|prompt| prompt.harness.client(prompt.client).bytes_received);
                prop_assert_eq!(a, b, "{} in {:?}", source, language);
                prop_assert_eq!(
                    tried.run(WORLD),
                    spared.run(WORLD),
                    "{} in {:?}",
                    source,
                    language
                );
                prop_assert_eq!(
                    tried.run("player.state.get('key')"),
                    spared.run("player.state.get('key')")
                );
                [&mut tried, &mut spared]
                    .into_iter()
                    .for_each(|prompt| _ = prompt.run("Prop.destroyAll(7)"));
            }
            Ok(())
        };
        for language in LANGUAGES {
            runner(2)
                .run(&(Just(language), calls.clone()), check)
                .unwrap();
        }
    });
}
